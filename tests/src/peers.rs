//! The tools that Refrain is compared with, each on the same Chromium and in folders of its own.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::real::installed;
use crate::{Browser, Outcome, Refrain, Site, program};

/// playwright-cli. Its session is closed when this is dropped.
pub struct Playwright {
    /// Used only for its temporary folders and clean environment.
    pub folders: Refrain,
}

impl Default for Playwright {
    fn default() -> Self {
        let folders = Refrain::default();
        let launch = json!({ "executablePath": Browser::Shell.path(), "chromiumSandbox": false });
        let config = json!({ "browser": { "browserName": "chromium", "launchOptions": launch } });
        std::fs::create_dir(folders.path(".playwright")).unwrap();
        folders.write(".playwright/cli.config.json", config.to_string());
        // It would otherwise ask a registry for a newer version.
        folders.env("NO_UPDATE_NOTIFIER", "1").env("XDG_CACHE_HOME", folders.home());
        Self { folders }
    }
}

impl Playwright {
    pub fn sh(&self, line: &str) -> Outcome {
        self.node("@playwright/cli/playwright-cli.js", line)
    }

    /// `playwright trace LINE`, which must succeed.
    #[track_caller]
    pub fn trace(&self, line: &str) -> String {
        self.node("playwright-core/cli.js", &format!("trace {line}")).succeeds().stdout
    }

    /// Serves its trace viewer, whose `/index.html?trace=URL` opens a trace.
    pub fn trace_viewer() -> Site {
        let modules = installed("playwright-cli", "--tests").join("node_modules");
        Site::of_folder(modules.join("playwright-core/lib/vite/traceViewer"))
    }

    fn node(&self, script: &str, line: &str) -> Outcome {
        let script = installed("playwright-cli", "--tests").join("node_modules").join(script);
        let mut command = self.folders.command(program("node"));
        let output = command
            .arg(script)
            .args(shlex::split(line).unwrap())
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code(), stdout, stderr }
    }
}

impl Drop for Playwright {
    fn drop(&mut self) {
        self.sh("close");
    }
}

/// agent-browser's native binary. Its session is closed when this is dropped.
pub struct AgentBrowser {
    folders: Refrain,
    binary: PathBuf,
}

impl Default for AgentBrowser {
    fn default() -> Self {
        let system = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
        let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
        let name = format!("node_modules/agent-browser/bin/agent-browser-{system}-{processor}");
        let folders = Refrain::default();
        folders
            .env("HOME", folders.home())
            .env("AGENT_BROWSER_EXECUTABLE_PATH", Browser::Shell.path());
        Self { binary: installed("agent-browser", "--slow-sites").join(name), folders }
    }
}

impl AgentBrowser {
    pub fn command(&self) -> Command {
        self.folders.command(&self.binary)
    }
}

impl Drop for AgentBrowser {
    fn drop(&mut self) {
        self.command().arg("close").output().ok();
    }
}
