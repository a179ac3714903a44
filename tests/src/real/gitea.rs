//! Gitea, on SQLite.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use tempfile::TempDir;

use super::{column, free_port, installed, serve};
use crate::{Process, output_of};

const NOBODY: u32 = 65534;

/// It has one user, an administrator, and no repositories.
pub struct Gitea {
    pub base: String,
    _server: Process,
    folder: TempDir,
}

impl Gitea {
    pub const USER: &str = "maria";
    pub const PASSWORD: &str = "Fig&Oboe 77/y";

    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let (home, port) = (folder.path(), free_port());
        // Gitea refuses to run as root, and another user cannot reach root's cache.
        let is_root = rustix::process::geteuid().is_root();
        output_of(
            Command::new("cp").arg(installed("gitea", "--slow-sites").join("bin/gitea")).arg(home),
        );
        fs::write(home.join("app.ini"), settings(port, &home.display().to_string())).unwrap();
        if is_root {
            output_of(Command::new("chown").args(["-R", &format!("{NOBODY}:{NOBODY}")]).arg(home));
        }
        let gitea = |arguments: &[&str]| {
            let mut command = Command::new(home.join("gitea"));
            command
                .env_clear()
                .env("PATH", "/usr/local/bin:/usr/bin:/bin")
                .env("HOME", home)
                .env("GITEA_WORK_DIR", home);
            command.current_dir(home).arg("--config").arg(home.join("app.ini")).args(arguments);
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        output_of(&mut gitea(&["migrate"]));
        let mut create =
            gitea(&["admin", "user", "create", "--admin", "--must-change-password=false"]);
        output_of(create.args([
            "--username",
            Self::USER,
            "--password",
            Self::PASSWORD,
            "--email",
            "maria@example.com",
        ]));
        let base = format!("http://127.0.0.1:{port}");
        Self { _server: serve(&mut gitea(&["web"]), home, &base), base, folder }
    }

    /// The first column of a query on its database, which must be text.
    pub fn query(&self, query: &str) -> Vec<String> {
        column(&self.folder.path().join("gitea.db"), query)
    }

    pub fn repositories(&self) -> Vec<String> {
        self.query("SELECT name FROM repository ORDER BY name")
    }
}

fn settings(port: u16, folder: &str) -> String {
    format!(
        "[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
"
    )
}
