//! Real applications, each on a free port with fresh state. `scripts/setup` installs them.

mod django;
mod gitea;
mod jupyter;
mod registry;
pub mod tasks;
mod temporal;

use std::env;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use django::Django;
pub use gitea::Gitea;
pub use jupyter::JupyterLab;
use parking_lot::Mutex;
pub use registry::Registry;
pub use temporal::Temporal;

use crate::{Process, Site, wait_until};

/// TodoMVC. Each framework is at `/examples/NAME/`.
pub fn todomvc() -> Site {
    Site::of_folder(installed("todomvc", "--tests"))
}

/// MiniWoB++. Each task is at `/miniwob/NAME.html`.
pub fn miniwob() -> Site {
    Site::of_folder(miniwob_folder())
}

/// The folder that [`miniwob`] serves.
pub fn miniwob_folder() -> PathBuf {
    let python = fs::read_dir(installed("miniwob", "--slow-sites").join("lib"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    python.path().join("site-packages/miniwob/html")
}

/// The raw response to a GET, headers and body, from a server at `http://HOST:PORT`.
pub fn get(base: &str, path: &str) -> std::io::Result<String> {
    request(base, "GET", path)
}

fn request(base: &str, method: &str, path: &str) -> std::io::Result<String> {
    let host = base.trim_start_matches("http://");
    let mut socket = TcpStream::connect(host)?;
    socket.write_all(
        format!("{method} {path} HTTP/1.0\r\nHost: {host}\r\nConnection: close\r\n\r\n").as_bytes(),
    )?;
    let mut response = Vec::new();
    socket.read_to_end(&mut response)?;
    Ok(String::from_utf8_lossy(&response).into_owned())
}

/// A loopback port on which nothing listens, reserved until this process ends.
///
/// It lies below the range that the system draws from for `bind(0)` and outgoing connections, so no
/// socket takes it by chance while a server starts or restarts. A UDP socket on the same number
/// keeps other tests off it, also those of other processes.
pub fn free_port() -> u16 {
    static RESERVED: Mutex<Vec<UdpSocket>> = Mutex::new(Vec::new());
    let reserve = |&port: &u16| {
        let address = (Ipv4Addr::LOCALHOST, port);
        let Ok(reservation) = UdpSocket::bind(address) else { return false };
        RESERVED.lock().push(reservation);
        TcpListener::bind(address).is_ok()
    };
    (21_000..32_000).find(reserve).expect("no port is free")
}

/// A folder that `scripts/setup` has installed. `option` is the one that installs it.
pub fn installed(name: &str, option: &str) -> PathBuf {
    let cache =
        env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let folder = cache
        .unwrap_or_else(|| env::home_dir().unwrap().join(".cache"))
        .join("refrain/sites")
        .join(name);
    assert!(
        folder.join(".complete").exists(),
        "{name} is not installed: run scripts/setup {option}"
    );
    folder
}

/// Starts a server, with its log in this folder, and waits until it responds.
fn serve(command: &mut Command, folder: &Path, base: &str) -> Process {
    let log_path = folder.join("server.log");
    let log = File::create(&log_path).unwrap();
    let mut server = Process::start(command.stdout(log.try_clone().unwrap()).stderr(log));
    wait_until(&format!("{base} to respond"), || {
        assert!(
            !server.has_ended(),
            "{command:?} ended:\n{}",
            fs::read_to_string(&log_path).unwrap()
        );
        get(base, "/").is_ok_and(|response| response.starts_with("HTTP/"))
    });
    server
}

/// The first column of a query's rows.
fn column(database: &Path, query: &str) -> Vec<String> {
    let database = rusqlite::Connection::open(database).unwrap();
    let mut statement = database.prepare(query).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}
