use std::os::unix::ffi::OsStrExt;

use refrain_language::Action;
use serde_json::json;

use super::*;
use crate::fixtures::{TestRun, empty_macro};
use crate::{Answer, Question, now_ms};

#[test]
fn a_killed_runs_status_follows_from_its_writes() {
    for (kind, response, status, needs_resume) in [
        (WriteKind::Ticket, None, RunStatus::InDoubt, true),
        (WriteKind::Ticket, Some(200), RunStatus::Interrupted, true),
        (WriteKind::Input, None, RunStatus::Interrupted, true),
        (WriteKind::Allowed, None, RunStatus::Interrupted, false),
        (WriteKind::Refused, None, RunStatus::Interrupted, false),
    ] {
        let mut run = TestRun::begin();
        run.write(0, kind, response);
        let Journal { store, run: id, .. } = &run.journal;
        assert_eq!(store.run(id).unwrap().status, RunStatus::Running);
        assert_eq!(store.prune(Duration::ZERO, true), Ok((0, 1)));
        drop(run.lock.take());
        let summary = store.run(id).unwrap();
        assert_eq!((summary.status, summary.needs_resume), (status, needs_resume), "{kind:?}");
        let (removed, _) = store.prune(Duration::ZERO, false).unwrap();
        assert_eq!(removed == 0, needs_resume, "{kind:?}");
    }
}

#[test]
fn a_journal_reads_back_masked() {
    let (run, secret) = (TestRun::begin(), "plum-41-Tuba");
    let Journal { run: id, masker, .. } = &run.journal;
    masker.add("pin", secret).unwrap();
    run.call(0, Action::Goto { url: format!("/?pin={secret}") }, false);
    run.write(0, WriteKind::Ticket, Some(303));
    run.journal.note(secret).unwrap();

    let store = Store::open(run.home.path()).unwrap();
    let (call, write) = (store.calls(id).unwrap().remove(0), store.writes(id).unwrap().remove(0));
    assert!(call.summary.contains("pin=••••••"), "{}", call.summary);
    assert_eq!(call.reply.unwrap().result.unwrap_err().code, Code::NotFound);
    assert_eq!((&*write.body, write.status, write.took_effect), ("to=rent", Some(303), Some(true)));
    assert_eq!(store.notes(id).unwrap()[0].1, "••••••");
}

#[test]
fn the_first_decision_on_an_open_question_stands() {
    let run = TestRun::begin();
    let Journal { store, run: id, .. } = &run.journal;
    let ask = |name: &str, expires_ms| {
        let question = json!({
            "id": name, "run": id, "macro": "a", "step": 1, "page": "", "expires_at": "",
            "kind": "site", "site": "http://shop.test",
        });
        let question: Question = serde_json::from_value(question).unwrap();
        store.add_question(&question, expires_ms).and(store.open_question(name)).unwrap();
        question
    };
    let (open, _) = (ask("open", now_ms() + 600_000), ask("old", 1));
    assert_eq!(store.open_questions(), Ok(vec![open]));
    let (yes, no) = (Answer::Yes("al".into()), Answer::No("bo".into()));
    store.answer("open", &no).unwrap();
    for (name, cause) in [("open", "answered already"), ("old", "expired"), ("none", "not exist")] {
        assert!(store.answer(name, &yes).unwrap_err().message.contains(cause), "{name}");
    }
    assert_eq!(store.close_question("open", Some(yes)), Ok(Some(no)));
}

#[test]
fn a_grant_of_an_earlier_release_can_be_compared_with() {
    let run = TestRun::begin();
    let manifest = r#"{"refrain":1,"name":"tea","allow":["POST /a"],"macros":{"b":"sha256:0"}}"#;
    let store = &run.journal.store;
    store.execute("INSERT INTO grants VALUES ('0', 'tea', ?, 0)", [manifest]).unwrap();
    assert_eq!(store.last_granted_macro("tea").unwrap().unwrap().manifest().allow.len(), 1);
}

#[test]
fn the_library_grants_nothing_and_notices_a_changed_file() {
    let (run, code) = (TestRun::begin(), empty_macro());
    let store = &run.journal.store;
    store.add_to_library("tea", "/tea.wasm", &code).unwrap();
    assert_eq!(store.ungranted(&code).unwrap().len(), 1);
    store.grant(&code).unwrap();
    assert!(store.ungranted(&code).unwrap().is_empty());

    let entry = store.library_entry("tea").unwrap();
    assert_eq!(store.library_macro(&entry).unwrap().bytes(), code.bytes());
    std::fs::write(run.home.path().join(format!("library/{}.wasm", entry.digest)), "x").unwrap();
    assert_eq!(store.library_macro(&entry).unwrap_err().code, Code::Store);
}

#[test]
fn a_store_of_a_newer_version_is_left_alone() {
    let home = tempfile::tempdir().unwrap();
    let database = Connection::open(home.path().join("refrain.db")).unwrap();
    database.pragma_update(None, "user_version", 999).unwrap();
    let error = Store::open(home.path()).err().unwrap();
    assert!(error.code == Code::Store && error.message.contains("newer Refrain"), "{error:?}");
    assert_eq!(database.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(999));
}

#[test]
fn a_value_that_cannot_be_serialized_is_an_error() {
    let (run, path) = (TestRun::begin(), Path::new(std::ffi::OsStr::from_bytes(b"\xff")));
    let stored = run.journal.store.query_one("SELECT ?", [Json(path)], |_| Ok(()));
    assert_eq!(stored.unwrap_err().code, Code::Store);
}
