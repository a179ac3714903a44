//! Runs the transport against a mock browser at the other end of an in-memory pipe.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};

use super::{CdpError, CdpSession, Event, EventHandler, Reply};

/// The events that have been handled, and `closed` at the end.
#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl EventHandler for Log {
    fn event(&self, event: &Event<'_>) {
        self.0.lock().push(format!("{} {}", event.session.id().unwrap_or("root"), event.method));
    }

    fn closed(&self) {
        self.0.lock().push("closed".into());
    }
}

struct MockBrowser(BufReader<DuplexStream>);

impl MockBrowser {
    async fn next_command(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.0.read_until(0, &mut bytes).await.unwrap();
        assert_eq!(bytes.pop(), Some(0));
        serde_json::from_slice(&bytes).unwrap()
    }

    async fn write(&mut self, text: &str) {
        self.0.write_all(text.as_bytes()).await.unwrap();
    }

    /// Replies with the command's own expression.
    async fn echo(&mut self, command: &Value) {
        let reply = json!({ "id": command["id"], "result": command["params"]["expression"] });
        self.write(&format!("{reply}\0")).await;
    }
}

fn connect() -> (CdpSession, MockBrowser, Arc<Log>) {
    let ((ours, theirs), log) = (tokio::io::duplex(1 << 16), Arc::new(Log::default()));
    let (reader, writer) = tokio::io::split(ours);
    (CdpSession::connect(reader, writer, log.clone()), MockBrowser(BufReader::new(theirs)), log)
}

impl CdpSession {
    /// A session for other modules' tests, whose browser has gone.
    pub fn disconnected() -> Self {
        connect().0
    }
}

fn call(session: &CdpSession, expression: &str) -> Reply<Value> {
    session.evaluate(expression.to_owned(), None)
}

async fn outcome(reply: Reply<Value>) -> String {
    match reply.await {
        Ok(value) => value.as_str().unwrap().to_owned(),
        Err(error) => format!("{error:?}"),
    }
}

#[tokio::test]
async fn commands_leave_in_order_unawaited_and_replies_find_their_callers() {
    let (root, mut browser, _) = connect();
    let (first, second) = (call(&root, "a"), call(&root.child("tab"), "b"));
    let (a, b) = (browser.next_command().await, browser.next_command().await);
    assert_eq!((a.get("sessionId"), &a["method"]), (None, &json!("Runtime.evaluate")));
    assert_eq!(b["sessionId"], "tab");
    browser.echo(&b).await;
    browser.echo(&a).await;
    assert_eq!([outcome(first).await, outcome(second).await], ["a", "b"]);
}

#[tokio::test]
async fn a_refusal_fails_only_the_nth_call() {
    for nth in 0..3 {
        let (root, mut browser, _) = connect();
        for index in 0..3 {
            let (reply, command) = (call(&root, "ok"), browser.next_command().await);
            let refusal = json!({ "id": command["id"], "error": { "message": "no" } });
            match index == nth {
                true => browser.write(&format!("{refusal}\0")).await,
                false => browser.echo(&command).await,
            }
            assert_eq!(outcome(reply).await, if index == nth { r#"Refused("no")"# } else { "ok" });
        }
    }
}

#[tokio::test]
async fn a_close_at_the_nth_call_fails_it_and_all_later_ones() {
    for nth in 0..3 {
        let (root, mut browser, log) = connect();
        let replies = [(); 3].map(|()| call(&root, "ok"));
        for _ in 0..nth {
            let command = browser.next_command().await;
            browser.echo(&command).await;
        }
        // It dies in the middle of a message.
        browser.write(r#"{"id":"#).await;
        drop(browser);
        for (index, reply) in replies.into_iter().enumerate() {
            assert_eq!(outcome(reply).await, if index < nth { "ok" } else { "Closed" });
        }
        assert_eq!(outcome(call(&root, "late")).await, "Closed");
        assert_eq!(*log.0.lock(), ["closed"]);
    }
}

#[tokio::test]
async fn a_malformed_message_ends_the_connection() {
    for malformed in ["", "not JSON", r#"{"id":"one"}"#, r#"{"method":"A.b","params":{"#] {
        let (root, mut browser, log) = connect();
        let (reply, later) = (call(&root, "a"), json!({ "method": "A.later", "params": {} }));
        browser.write(&format!("{malformed}\0{later}\0")).await;
        assert_eq!(outcome(reply).await, "Closed", "{malformed}");
        assert_eq!(*log.0.lock(), ["closed"]);
    }
}

#[tokio::test]
async fn a_reply_of_the_wrong_shape_fails_only_its_call() {
    let (root, mut browser, _) = connect();
    let (history, next) = (root.history(), call(&root, "next"));
    for _ in 0..2 {
        let id = browser.next_command().await["id"].take();
        browser.write(&format!("{}\0", json!({ "id": id, "result": "text" }))).await;
    }
    let names_method = |why: &str| why.starts_with("Page.getNavigationHistory: ");
    assert!(matches!(history.await, Err(CdpError::Broken(why)) if names_method(&why)));
    assert_eq!(outcome(next).await, "text");
}

#[tokio::test]
async fn a_reply_that_no_one_waits_for_is_dropped() {
    let (root, mut browser, _) = connect();
    drop(call(&root, "given up"));
    let reply = call(&root, "next");
    let (old, new) = (browser.next_command().await, browser.next_command().await);
    for command in [&old, &old, &new] {
        browser.echo(command).await;
    }
    assert_eq!(outcome(reply).await, "next");
    assert!(root.connection.waiting.lock().as_ref().unwrap().is_empty());
}

#[tokio::test]
async fn abandoning_a_target_fails_only_its_own_calls() {
    let (root, mut browser, _) = connect();
    let (lost, kept) = (call(&root.child("gone"), "a"), call(&root.child("other"), "b"));
    root.child("gone").abandon();
    for _ in 0..2 {
        let command = browser.next_command().await;
        browser.echo(&command).await;
    }
    assert!(matches!(lost.await, Err(CdpError::Refused(_))));
    assert_eq!(outcome(kept).await, "b");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn events_are_handled_in_order_before_the_reply_that_follows_them() {
    let (root, mut browser, log) = connect();
    let (reply, command) = (call(&root, "done"), browser.next_command().await);
    let waiting = tokio::spawn(async move { (outcome(reply).await, log.0.lock().clone()) });
    for number in 0..100 {
        let event = json!({ "method": format!("A.{number}"), "sessionId": "tab", "params": {} });
        browser.write(&format!("{event}\0")).await;
    }
    browser.echo(&command).await;
    let events: Vec<_> = (0..100).map(|number| format!("tab A.{number}")).collect();
    assert_eq!(waiting.await.unwrap(), ("done".to_owned(), events));
}
