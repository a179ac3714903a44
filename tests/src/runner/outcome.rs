//! How a command ended, and assertions on that.

use std::path::Path;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    /// In a terminal, this is the screen, and `stderr` is empty.
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub(crate) fn read(status: Option<i32>, output: &Path) -> Self {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| {
            String::from_utf8_lossy(&std::fs::read(output.with_extension(name)).unwrap_or_default())
                .into_owned()
        });
        Self { status, stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "wrong exit status");
        self
    }

    /// Asserts the exit status and the JSON's error code.
    #[track_caller]
    pub fn fails(self, status: i32, code: &str) -> Self {
        let json = self.json();
        assert_eq!(
            (self.status, json["code"].as_str()),
            (Some(status), Some(code)),
            "wrong exit status or code"
        );
        assert_eq!(json["ok"], false);
        self
    }

    /// Asserts that the JSON's message or hint has this text or, with no JSON, that the output has.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = match serde_json::from_str::<Value>(&self.stdout) {
            Ok(json) if json["ok"] == false => {
                ["message", "hint"].map(|key| json[key].as_str().unwrap_or_default()).join("\n")
            }
            _ => format!("{}{}", self.stdout, self.stderr),
        };
        assert!(said.contains(text), "{text:?} is not in:\n{said}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect("stdout is not one JSON value")
    }

    #[track_caller]
    pub fn output(&self, name: &str) -> Value {
        self.json()["outputs"][name].clone()
    }

    #[track_caller]
    pub fn run_id(&self) -> String {
        super::id_of(&self.json()["run"])
    }

    /// A failure's `sent`, each as `METHOD /path OUTCOME`.
    #[track_caller]
    pub fn sent(&self) -> Vec<String> {
        let json = self.json();
        let writes =
            json["sent"].as_array().expect("there is no list of sent writes").iter().map(|write| {
                let [method, url, outcome] =
                    ["method", "url", "outcome"].map(|key| write[key].as_str().unwrap());
                format!("{method} {} {outcome}", url::Url::parse(url).unwrap().path())
            });
        writes.collect()
    }
}
