//! The soak's site: a login, two forms and a `fetch`, with a ledger of writes and approvals.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Refrain, Reply, Request, Site};

pub const GATES: [&str; 3] = ["transfer", "advise", "close"];
const PASSWORD: &str = "vault&Door 58/k";
/// Responses are delayed, so that some kills fall between a write and its response.
const RESPONSE_MILLIS: u64 = 60;

const FLOW: &str = r#"refrain: 1
name: soak
base: {base}
secrets: [password]
allow: [POST /login]
steps:
  - goto: /
  - { fill: label "Password", secret: password }
  - click: button "Log in"
  - { fill: label "Amount", value: "25" }
  - { click: button "Transfer", gate: transfer, writes: [POST /transfer amount=25 -> 3xx] }
  - expect: text "transfer"
  - { click: button "Advise", gate: advise, writes: [POST /advise] }
  - expect: text "transfer advise"
  - click: link "Leave"
  - { click: button "Close", gate: close, writes: [POST /close -> 3xx] }
  - { read: status, as: done }
outputs: [done]
"#;

pub struct Bank {
    site: Site,
    ledger: Arc<Mutex<Ledger>>,
}

#[derive(Default)]
struct Ledger {
    writes: Vec<String>,
    /// The gates that were approved for the current process, and not yet used.
    approvals: Vec<String>,
    unapproved: usize,
}

impl Bank {
    pub fn start() -> Self {
        let (site, ledger) = (Site::start(), Arc::new(Mutex::new(Ledger::default())));
        let shared = ledger.clone();
        site.route("/*", move |request| respond(request, &mut shared.lock()));
        Self { site, ledger }
    }

    pub fn set_up(&self, refrain: &Refrain) {
        refrain.secret("password", PASSWORD).write("flow.yaml", self.site.fill_in(FLOW));
        // Once, and not in each run.
        refrain.call(&["compile", "flow.yaml", "-o", "flow.wasm"]).succeeds();
    }

    /// Begins a new job, with an empty ledger.
    pub fn open_account(&self) {
        *self.ledger.lock() = Ledger::default();
    }

    pub fn expect_write(&self, gate: &str) {
        self.ledger.lock().approvals.push(gate.to_owned());
    }

    /// Waits for a dead process's last requests, then drops its unused approvals.
    pub fn revoke_approvals(&self) {
        // Connections are accepted in order, so once this one is answered, all are counted.
        let mut last = TcpStream::connect(self.site.base().trim_start_matches("http://")).unwrap();
        last.write_all(b"GET / HTTP/1.1\r\nHost: bank\r\n\r\n").unwrap();
        last.read_exact(&mut [0]).unwrap();
        drop(last);
        self.site.wait_until_idle();
        self.ledger.lock().approvals.clear();
    }

    pub fn writes(&self) -> Vec<String> {
        self.ledger.lock().writes.clone()
    }

    pub fn unapproved(&self) -> usize {
        self.ledger.lock().unapproved
    }
}

fn respond(request: &Request, ledger: &mut Ledger) -> Reply {
    let (name, is_member) = (&request.path[1..], request.cookie("session") == Some("member"));
    if request.method == "GET" {
        let body = match name {
            _ if !is_member => LOGIN,
            "leave" => "<form method=post action=/close><button>Close</button></form>",
            _ => ACCOUNT,
        };
        return Reply::page(&format!("<p role=status>{}</p>{body}", ledger.writes.join(" ")));
    }
    if name == "login" {
        let is_right = request.field("password").as_deref() == Some(PASSWORD);
        return Reply::redirect(303, "/")
            .with_cookie("session", if is_right { "member" } else { "" });
    }
    ledger.writes.push(name.to_owned());
    match ledger.approvals.iter().position(|gate| gate == name) {
        Some(index) => drop(ledger.approvals.remove(index)),
        None => ledger.unapproved += 1,
    }
    let reply = match name {
        _ if !is_member => Reply::status(403),
        "advise" => Reply::bytes("text/plain", ledger.writes.join(" ")),
        _ => Reply::redirect(303, "/"),
    };
    reply.after_millis(RESPONSE_MILLIS)
}

const LOGIN: &str = "<form method=post action=/login>
    <label>Password <input type=password name=password></label><button>Log in</button></form>";

// Each form has a token of its own, so a repeated write is never the same bytes.
const ACCOUNT: &str = r#"<form method=post action=/transfer><input type=hidden name=token>
    <label>Amount <input name=amount></label><button>Transfer</button></form>
    <script>one("[name=token]").value = Math.random()</script>
    <button onclick="send('/advise', Math.random()).then((answer) => answer.text())
        .then((text) => one('p').textContent = text)">Advise</button>
    <a href=/leave>Leave</a>"#;
