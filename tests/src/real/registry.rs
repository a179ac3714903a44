//! The reference OCI registry, which takes one user's login.

use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tempfile::TempDir;

use super::{free_port, installed, serve};
use crate::{Process, Refrain};

/// The bcrypt hash is that of [`Registry::PASSWORD`].
const USERS: &str = "team:$2b$04$VtO7XYUOhdBq8/gKIB9IZ.YkpGOpUMYjCeQM4Oys/5RGZLHcd7ap6\n";

pub struct Registry {
    /// As HOST:PORT.
    pub address: String,
    _server: Process,
    _folder: TempDir,
}

impl Registry {
    pub const PASSWORD: &str = "push-and-pull-9f3k";

    pub fn start() -> Self {
        let (folder, address) = (TempDir::new().unwrap(), format!("127.0.0.1:{}", free_port()));
        let path = |name: &str| folder.path().join(name);
        let settings = json!({
            "version": 0.1,
            "storage": { "filesystem": { "rootdirectory": path("data") } },
            "http": { "addr": address },
            "auth": { "htpasswd": { "realm": "test", "path": path("users") } },
        });
        std::fs::write(path("users"), USERS).unwrap();
        std::fs::write(path("config.yml"), settings.to_string()).unwrap();
        let mut command =
            Command::new(installed("registry", "--tests").join("bin/docker-registry"));
        command.arg("serve").arg(path("config.yml"));
        let server = serve(&mut command, folder.path(), &format!("http://{address}"));
        Self { address, _server: server, _folder: folder }
    }

    /// Stores the login for a registry as `docker login` does, outside the folders that are searched for secrets.
    pub fn log_in(refrain: &Refrain, address: &str) -> TempDir {
        let (folder, auth) =
            (TempDir::new().unwrap(), BASE64_STANDARD.encode(format!("team:{}", Self::PASSWORD)));
        let config = json!({ "auths": { address: { "auth": auth } } });
        std::fs::write(folder.path().join("config.json"), config.to_string()).unwrap();
        refrain.env("DOCKER_CONFIG", folder.path()).watch_for(Self::PASSWORD).watch_for(&auth);
        folder
    }
}
