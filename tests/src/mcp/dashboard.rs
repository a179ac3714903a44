//! The person at the dashboard, and raw requests to its port.

use std::io::Write;

use rustix::process::Signal;
use serde_json::Value;

use crate::peers::Playwright;
use crate::{Refrain, Running};

/// `refrain show`. The person's browser is Playwright's, as Refrain's own browsers may not reach it.
pub struct Dashboard<'a> {
    pub url: String,
    person: std::cell::OnceCell<Playwright>,
    server: Running<'a>,
}

impl Refrain {
    pub fn dashboard(&self) -> Dashboard<'_> {
        let mut server = self.spawn(&["show", "--json"]);
        let url = server.first_json()["url"].as_str().unwrap().to_owned();
        Dashboard { url, person: Default::default(), server }
    }
}

impl Dashboard<'_> {
    /// Its origin and its token.
    pub fn parts(&self) -> (&str, &str) {
        self.url.split_once("/#token=").unwrap()
    }

    /// Runs the body of a function of Playwright's `page`, and returns what it returns.
    #[track_caller]
    pub fn run(&self, body: &str) -> Value {
        let person = self.person.get_or_init(|| {
            let person = Playwright::default();
            person.sh(&format!("open '{}'", self.url)).succeeds();
            person
        });
        person.folders.write(
            "code.js",
            format!("async page => {{ page.setDefaultTimeout(120000); {body} }}"),
        );
        let ran = person.sh("--raw run-code --filename code.js");
        assert_eq!(ran.status, Some(0), "{}{}", ran.stdout, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap_or_default()
    }

    /// Sends its server a signal, as in `STOP` to freeze it.
    pub fn signal(&mut self, signal: Signal) {
        self.server.signal(signal);
    }

    /// Clicks a button of the question that shows this text, and returns all that it showed.
    #[track_caller]
    pub fn decide(&self, showing: &str, button: &str) -> String {
        let [showing, button] = [showing, button].map(Value::from);
        let shown = self.run(&format!(
            "const card = page.locator('.question:not(.ended)', {{ hasText: {showing} }});
            const answer = card.getByRole('button', {{ name: {button}, exact: true }});
            await answer.click({{ trial: true }});
            const [text, held] = [await card.innerText(), await card.elementHandle()];
            const hasPicture = await card.locator('img').count() && await card.locator('img[src]').evaluate(async image => (await image.decode(), true));
            await answer.click();
            await page.waitForFunction(card => card.matches('.ended'), held);
            return text + (hasPicture ? '(a picture)' : '');"
        ));
        shown.as_str().unwrap().to_owned()
    }
}

/// The status of a request to `http://HOST:PORT`, with exactly these headers, and the raw response.
pub fn exchange(origin: &str, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
    let mut socket = std::net::TcpStream::connect(origin.trim_start_matches("http://")).unwrap();
    let headers: String =
        headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let length = body.len();
    write!(
        socket,
        "{line} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    let response = std::io::read_to_string(socket).unwrap();
    (response[9..12].parse().unwrap(), response)
}
