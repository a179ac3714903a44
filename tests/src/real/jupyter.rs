//! JupyterLab.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{free_port, installed, request, serve};
use crate::Process;

/// It starts with no files. Its sign-in page takes [`Self::TOKEN`].
pub struct JupyterLab {
    pub base: String,
    _server: Process,
    folder: TempDir,
}

/// These would ask the internet for news, updates and extensions.
const OFFLINE: [&str; 3] = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
];

impl JupyterLab {
    pub const TOKEN: &str = "quince-viola-5820";

    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (files, port) = (folder.path().join("files"), free_port());
        fs::create_dir(&files).unwrap();
        let mut command =
            Command::new(installed("jupyterlab", "--slow-sites").join("bin/jupyter-lab"));
        command.args([
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            "--port-retries=0",
            &format!("--port={port}"),
        ]);
        command.args(OFFLINE).current_dir(files).env("JUPYTER_TOKEN", Self::TOKEN);
        for name in ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
        {
            command.env(name, folder.path().join(name));
        }
        let base = format!("http://127.0.0.1:{port}");
        Self { _server: serve(&mut command, folder.path(), &base), base, folder }
    }

    /// Ends every notebook's kernel, which outlives the browser.
    pub fn end_sessions(&self) {
        let call = |method: &str, path: &str| {
            request(&self.base, method, &format!("/api/sessions{path}?token={}", Self::TOKEN))
                .unwrap()
        };
        let response = call("GET", "");
        let sessions: Vec<Value> =
            serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap();
        for session in sessions {
            call("DELETE", &format!("/{}", session["id"].as_str().unwrap()));
        }
    }

    /// A path in the folder that it shows, which is also where its kernels work.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("files").join(name)
    }
}
