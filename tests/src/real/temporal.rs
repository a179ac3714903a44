//! Temporal's development server, with its state in a file so that it can be restarted.

use std::fs::File;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustix::process::Signal;
use serde_json::Value;
use tempfile::TempDir;

use super::{free_port, installed};
use crate::{Process, output_of, wait_until};

pub struct Temporal {
    /// As HOST:PORT.
    pub address: String,
    server: Option<Process>,
    folder: TempDir,
}

impl Temporal {
    pub fn start() -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let mut temporal = Self { address, server: None, folder: TempDir::new().unwrap() };
        temporal.resume();
        temporal
    }

    pub fn pid(&self) -> i32 {
        self.server.as_ref().unwrap().0.id() as i32
    }

    /// Kills the server with SIGKILL.
    pub fn kill(&mut self) {
        self.server.take().unwrap().signal(Signal::KILL);
    }

    /// Starts it on the same port and file, and waits until it can be used.
    pub fn resume(&mut self) {
        // The server picks ports for its inner services and binds them later, so another socket can
        // take one in between. No option sets them.
        self.server = (0..3).find_map(|_| self.try_start());
        assert!(self.server.is_some(), "Temporal did not start");
    }

    /// Prints the server's log and returns `None` if it ends while starting.
    fn try_start(&self) -> Option<Process> {
        let log_path = self.folder.path().join("server.log");
        let (log, port) =
            (File::create(&log_path).unwrap(), self.address.split(':').nth(1).unwrap());
        let mut command = self.command();
        command.args(["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port]);
        for option in ["--http-port", "--metrics-port"] {
            command.args([option, &free_port().to_string()]);
        }
        // Temporal Cloud's limit.
        command.args(["--dynamic-config-value", "limit.memoSize.error=40960"]);
        command.args(["--db-filename", "state.db"]).stdout(log.try_clone().unwrap()).stderr(log);
        let mut server = Process::start(&mut command);
        let read_log = || std::fs::read_to_string(&log_path).unwrap();
        wait_until("Temporal to start", || server.has_ended() || read_log().contains("Server:"));
        if server.has_ended() {
            eprintln!("Temporal ended while starting:\n{}", read_log());
            return None;
        }
        Some(server)
    }

    /// `temporal ARGUMENTS`, and what it prints.
    pub fn call(&self, arguments: &[&str]) -> String {
        output_of(self.command().args(arguments).args(["--address", &self.address]))
    }

    /// The ids of the workflows that match a query.
    pub fn workflows(&self, query: &str) -> Vec<String> {
        let listed = self.call(&["workflow", "list", "--query", query, "--output", "jsonl"]);
        let id =
            |line| serde_json::from_str::<Value>(line).unwrap()["execution"]["workflowId"].take();
        listed.lines().map(|line| id(line).as_str().unwrap().to_owned()).collect()
    }

    /// A workflow's history as JSON, with its payloads as text.
    pub fn history(&self, id: &str) -> Value {
        let shown = self.call(&["workflow", "show", "--workflow-id", id, "--output", "json"]);
        let mut history = serde_json::from_str(&shown).unwrap();
        decode(&mut history);
        history
    }

    /// Whether anything in the server's files has this text. Payloads are stored unencoded.
    pub fn holds(&self, text: &str) -> bool {
        let has = |bytes: Vec<u8>| bytes.windows(text.len()).any(|part| part == text.as_bytes());
        crate::files_under(self.folder.path()).iter().any(|file| has(std::fs::read(file).unwrap()))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(installed("temporal", "--tests").join("bin/temporal"));
        command.current_dir(self.folder.path()).env_clear().env("HOME", self.folder.path());
        // Collecting garbage less often saves a quarter of the CPU time of its start.
        command.env("GOGC", "400");
        command
    }
}

fn decode(value: &mut Value) {
    if let Some(bytes) = value["data"].as_str().and_then(|data| BASE64_STANDARD.decode(data).ok()) {
        value["data"] = String::from_utf8_lossy(&bytes).into();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(decode),
        Value::Object(fields) => fields.values_mut().for_each(decode),
        _ => {}
    }
}
