//! One browser context, which can reach only loopback and never asks for approval.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use refrain_browser::{
    Browser, Clearance, Context, ContextOptions, Deadline, Done, InputHook, Interceptor, Paused,
    Release, ResolvedTarget, Response, Verdict,
};
use refrain_language::{Action, Error, Input, Result, Step, StepOptions};
use refrain_tests::{checkout, real};

pub const TIMEOUT: Duration = Duration::from_secs(90);

pub struct Driver(Context);

/// Code to add to the end of one of an application's own scripts.
pub struct Addition {
    pub base: String,
    /// A part of that script's path.
    pub script: &'static str,
    pub code: String,
}

impl Driver {
    pub async fn open(browser: &Browser, addition: Option<Addition>) -> Self {
        Self(browser.open(ContextOptions::new(Arc::new(Loopback(addition)))).await.unwrap())
    }

    pub async fn perform(&self, action: Action, limit: Duration, learns: bool) -> Result<Done> {
        let step = Step { action, options: StepOptions::default() };
        self.0.perform(&step, &Deadline::after(limit), &AllowAllInput { learns }).await
    }

    async fn must(&self, action: Action) {
        if let Err(error) = self.perform(action.clone(), TIMEOUT, false).await {
            panic!("{action} at {}: {error}", self.0.url());
        }
    }

    pub async fn goto(&self, url: String) {
        self.must(Action::Goto { url }).await;
    }

    pub async fn click(&self, target: &str) {
        self.must(Action::Click { target: target.parse().unwrap() }).await;
    }

    pub async fn expect(&self, target: &str) {
        self.must(Action::Expect { target: target.parse().unwrap() }).await;
    }

    pub async fn fill(&self, target: &str, text: &str) {
        let input = Input::Text(text.to_owned());
        self.must(Action::Fill { target: target.parse().unwrap(), input }).await;
    }

    pub async fn press(&self, key: &str) {
        self.must(Action::Press { target: None, key: key.to_owned() }).await;
    }

    /// Tells the benchmark's own script in the page to do its work.
    pub async fn signal(&self) {
        self.press("F9").await;
    }
}

pub fn source(path: &str) -> String {
    std::fs::read_to_string(checkout().join(path)).unwrap()
}

struct Loopback(Option<Addition>);

#[async_trait]
impl Interceptor for Loopback {
    async fn admits(&self, host: &str, _port: u16, _is_websocket: bool) -> bool {
        host == "127.0.0.1"
    }

    async fn judge(&self, paused: Paused) -> Verdict {
        let url = paused.request.url.to_string();
        let Some(Addition { base, script, code }) = &self.0 else {
            return Verdict::Send(Release::default());
        };
        let Some(path) = url.strip_prefix(base).filter(|path| path.contains(script)) else {
            return Verdict::Send(Release::default());
        };
        let response = tokio::task::block_in_place(|| real::get(base, path)).unwrap();
        let (_, body) = response.split_once("\r\n\r\n").unwrap();
        Verdict::Answer(Response {
            status: 200,
            headers: vec![("content-type".into(), "text/javascript; charset=utf-8".into())],
            body: format!("{body}\n;{code}").into(),
        })
    }
}

struct AllowAllInput {
    learns: bool,
}

#[async_trait]
impl InputHook for AllowAllInput {
    async fn before_input(&self, _aim: &ResolvedTarget<'_>) -> Result<Clearance> {
        Ok(Clearance::Go)
    }

    async fn secret(&self, name: &str) -> Result<String> {
        Err(Error::input(format!("the benchmark has no secret {name}")))
    }

    fn mask(&self, text: &str) -> String {
        text.to_owned()
    }

    fn wants_fingerprints(&self) -> bool {
        self.learns
    }
}
