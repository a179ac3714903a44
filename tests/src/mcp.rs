//! An agent on the official TypeScript client.

mod dashboard;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub use dashboard::{Dashboard, exchange};
use serde_json::{Value, json};

use crate::real::installed;
use crate::{Refrain, Running, binary, checkout, program};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClientOptions {
    pub is_http: bool,
    /// The client supports elicitation.
    pub elicits: bool,
    /// It speaks the protocol of 2026-07-28, and not the one before.
    pub is_stateless: bool,
}

impl ClientOptions {
    pub const STDIO: Self = Self { is_http: false, elicits: false, is_stateless: false };
    pub const HTTP: Self = Self { is_http: true, ..Self::STDIO };
}

pub struct Agent<'a> {
    client: Child,
    messages: Receiver<Value>,
    /// Messages that arrived while another kind was awaited.
    unread: Vec<Value>,
    refrain: &'a Refrain,
    /// The text of every reply so far.
    pub transcript: String,
    /// Over HTTP, its address and token.
    pub served: Value,
    _server: Option<Running<'a>>,
}

impl Refrain {
    /// `refrain mcp OPTIONS`, with a client connected.
    pub fn agent(&self, client: ClientOptions, options: &str) -> Agent<'_> {
        let words = [vec!["mcp".to_owned()], shlex::split(options).unwrap()].concat();
        if !client.is_http {
            return self.client_of(client, json!({ "command": binary(), "args": words }));
        }
        let words: Vec<_> = words.iter().map(String::as_str).chain(["--http", "--json"]).collect();
        let mut server = self.spawn(&words);
        let mut agent = self.client_of(client, server.first_json());
        agent._server = Some(server);
        agent
    }

    /// A client of any server: `command` and `args`, or `url` and `token`.
    pub fn client_of(&self, client: ClientOptions, served: Value) -> Agent<'_> {
        let mut settings = served.clone();
        settings["folder"] = json!(installed("mcp-client", "--tests"));
        settings["elicits"] = json!(client.elicits);
        settings["mode"] =
            if client.is_stateless { json!({ "pin": "2026-07-28" }) } else { json!("legacy") };
        let mut command = self.command(program("node"));
        command
            .arg(checkout().join("tests/src/mcp/client.mjs"))
            .env("CLIENT", settings.to_string());
        let mut client = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, messages)) =
            (BufReader::new(client.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Agent {
            client,
            messages,
            unread: Vec::new(),
            refrain: self,
            transcript: String::new(),
            served,
            _server: None,
        }
    }
}

impl Agent<'_> {
    /// Sends the client a command: `name` and `arguments`, `list`, `cancel` or an elicitation's `answer`.
    pub fn send(&mut self, command: Value) {
        writeln!(self.client.stdin.as_ref().unwrap(), "{command}").unwrap();
    }

    /// The next `result`, `progress`, `elicitation` or `withdrawn`.
    #[track_caller]
    pub fn next(&mut self, kind: &str) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(|message| message.get(kind).is_some())
            {
                return self.unread.remove(index)[kind].take();
            }
            let message = self.messages.recv_timeout(Duration::from_secs(180));
            self.unread.push(message.unwrap_or_else(|_| panic!("no {kind} came")));
        }
    }

    #[track_caller]
    pub fn tools(&mut self) -> Value {
        self.send(json!({ "list": true }));
        self.next("result")
    }

    /// A reply's text, and whether it is an error.
    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> (String, bool) {
        self.unread.retain(|message| message.get("progress").is_none());
        self.send(json!({ "name": name, "arguments": arguments }));
        let result = self.next("result");
        let parts = result["content"].as_array().unwrap().iter();
        let text: String =
            parts.map(|part| part["text"].as_str().unwrap_or("\n(an image)")).collect();
        eprintln!("{name} {arguments}\n{text}\n");
        self.transcript += &text;
        (text, result["isError"] == true)
    }

    #[track_caller]
    pub fn ok(&mut self, name: &str, arguments: Value) -> String {
        let (text, is_error) = self.call(name, arguments);
        assert!(!is_error, "{name} failed: {text}");
        text
    }

    /// A call that must fail with this code, and a hint.
    #[track_caller]
    pub fn fails(&mut self, code: &str, name: &str, arguments: Value) -> String {
        let (text, is_error) = self.call(name, arguments);
        assert!(
            is_error && text.starts_with(code) && text.contains("\nhint: "),
            "no {code}: {text}"
        );
        text
    }

    /// A call that must stop at a question.
    #[track_caller]
    pub fn pending(&mut self, name: &str, arguments: Value) -> String {
        let text = self.ok(name, arguments);
        assert!(text.starts_with("pending"), "{name} did not stop at a question: {text}");
        text
    }

    #[track_caller]
    pub fn act(&mut self, actions: Value) -> String {
        self.ok("act", json!({ "actions": actions }))
    }

    #[track_caller]
    pub fn observe(&mut self, what: &str, text: Option<&str>) -> String {
        self.ok("observe", json!({ "what": what, "text": text }))
    }

    #[track_caller]
    pub fn wait(&mut self) -> String {
        self.ok("wait", json!({ "seconds": 160 }))
    }
}

impl Drop for Agent<'_> {
    fn drop(&mut self) {
        drop(self.client.stdin.take());
        self.client.wait().ok();
        // Saved so that it is searched for secrets like any other output.
        std::fs::write(
            self.refrain.path(&format!("agent-{}.txt", self.client.id())),
            &self.transcript,
        )
        .ok();
    }
}
