//! What the unit tests share. None of it needs a browser.

use refrain_language::format::parse_header;
use refrain_language::{Action, Code, Error, Manifest, Step, StepOptions, Target, Value};
use tempfile::TempDir;

use crate::call::{Call, Reply};
use crate::store::{Intent, Journal, RunLock, WriteKind};
use crate::{Macro, Store, WriteOutcome};

/// A manifest for `http://shop.test`, with its `params` in YAML.
pub fn manifest(params: &str) -> Manifest {
    let mut manifest = parse_header(&format!("name: a\nparams: {params}")).unwrap();
    manifest.base = "http://shop.test".parse().ok();
    manifest
}

pub fn empty_macro() -> Macro {
    let bytes =
        refrain_compiler::attach_manifest(b"\0asm\x0d\0\x01\0".into(), &Manifest::new("empty"));
    Macro::from_component(bytes.unwrap()).unwrap()
}

pub fn button() -> Target {
    Target::new("button", Some("Pay".to_owned()))
}

pub fn step(action: Action) -> Step {
    Step { action, options: StepOptions::default() }
}

/// A run of the job `job`, in a new store.
pub struct TestRun {
    pub journal: Journal,
    /// Dropping it is what a killed process does.
    pub lock: Option<RunLock>,
    pub home: TempDir,
}

impl TestRun {
    pub fn begin() -> Self {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(home.path()).unwrap();
        let (run, lock) = store.begin_run(&empty_macro(), "job", &Value::Null, false).unwrap();
        let journal = Journal { store, run, masker: Default::default(), is_session: false };
        Self { journal, lock: Some(lock), home }
    }

    pub fn call(&self, position: u32, action: Action, succeeds: bool) {
        let id = self.journal.begin_call(position, None, &Call::Step(step(action).into())).unwrap();
        let result = succeeds.then_some(Value::Null).ok_or(Error::new(Code::NotFound, "gone"));
        self.journal.end_call(id, &Reply { result, at_ms: 0 }).unwrap();
    }

    /// Journals a form's POST. Without a status, it has had no response.
    pub fn write(&self, position: u32, kind: WriteKind, status: Option<u16>) {
        let (method, url) = ("POST".into(), "http://shop.test/pay".into());
        let (body, digest) = ("to=rent".into(), "digest".into());
        let intent = Intent {
            position,
            step: 1,
            kind,
            line: None,
            method,
            url,
            body,
            digest,
            is_navigation: true,
        };
        let id = self.journal.intend(&intent).unwrap();
        if status.is_some() {
            self.journal
                .settle(id, WriteOutcome::Answered, status, Some("/receipt"), Some(true))
                .unwrap();
        }
    }
}
