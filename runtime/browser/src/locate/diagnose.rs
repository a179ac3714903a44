//! Adds to a failure what the page itself can tell about its cause.

use std::time::Duration;

use refrain_language::target::quote;
use refrain_language::{Code, Error, Target};
use serde::Deserialize;

use super::chain_of;
use super::prepare::tell_secrets;
use crate::context::{Context, Shared, World};

const PAGE_TIMEOUT: Duration = Duration::from_secs(2);

impl Context {
    /// Whether a step has left a key or a mouse button down.
    pub fn holds_input(&self) -> bool {
        let input = &self.shared.state.lock().input;
        input.buttons != 0 || !input.keys.is_empty()
    }

    /// Whether some frame of the tab asks for a password.
    pub async fn shows_sign_in(&self) -> bool {
        ask_every_frame(&self.shared, "looksLikeLogin", ()).await.contains(&true)
    }

    /// Adds the page's own alerts and validation messages, and says if it is a login or an error page.
    pub async fn explain(&self, mut error: Error) -> Error {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Notices {
            notices: Vec<String>,
            is_login: bool,
        }
        let pages: Vec<Notices> = ask_every_frame(&self.shared, "notices", ()).await;
        let status = self.shared.state.lock().main_frame().and_then(|frame| frame.document.status);
        let dialogs = self.shared.state.lock().step.dialogs.clone();
        let expected = dialogs.iter().filter(|(_, is_unexpected)| !is_unexpected);
        let texts =
            pages.iter().flat_map(|page| &page.notices).chain(expected.map(|(text, _)| text));
        let notices: Vec<_> = texts.take(5).map(|text| format!("“{text}”")).collect();
        if !notices.is_empty() {
            error = error.and(format!("The page says: {}.", notices.join(", ")));
        }
        if let Some(status @ 400..) = status {
            error = error.and(format!("The server responded with {status} for {}.", self.url()));
        }
        if pages.first().is_some_and(|page| page.is_login)
            && matches!(error.code, Code::NotFound | Code::Expect)
        {
            error =
                error.and(format!("The tab is on what looks like a login page, {}.", self.url()));
            error = error
                .hint("If the login failed or has expired, check the user name and the secret.");
        }
        error
    }
}

/// Says which part of a target is missing, and what comes closest.
pub(crate) async fn add_near_misses(context: &Shared, target: &Target, mut error: Error) -> Error {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Misses {
        missing: usize,
        is_hidden: bool,
        nearest: Vec<String>,
    }
    let chain = chain_of(target, error.code == Code::Expect);
    let frames: Vec<Misses> = ask_every_frame(context, "nearMisses", (&chain,)).await;
    let furthest = frames.iter().map(|frame| frame.missing).max().unwrap_or_default();
    let frames: Vec<_> = frames.iter().filter(|frame| frame.missing == furthest).collect();
    if let Some(container) = chain.get(furthest).filter(|_| furthest + 1 < chain.len()) {
        let text = container.text.as_deref().map(quote).unwrap_or("at all".into());
        error = error.and(format!("There is no {} {text}.", container.kind));
    }
    if frames.iter().any(|frame| frame.is_hidden) {
        return error
            .and("It is on the page, but hidden.")
            .hint("Add the step that reveals it, such as a `hover` or a click on its menu.");
    }
    let nearest: Vec<_> =
        frames.iter().flat_map(|frame| &frame.nearest).take(3).map(String::as_str).collect();
    if nearest.is_empty() { error } else { error.and(format!("Nearest: {}.", nearest.join(", "))) }
}

/// Calls a function in every frame, and returns the results that come in time, the main frame's first.
pub(crate) async fn ask_every_frame<T: serde::de::DeserializeOwned>(
    context: &Shared,
    function: &str,
    arguments: impl serde::Serialize + Copy,
) -> Vec<T> {
    let worlds: Vec<(World, String)> = {
        let state = context.state.lock();
        let tab = state.current().ok().filter(|_| !state.is_stalled());
        let frames = tab.map(|tab| state.subtree(&tab.id)).unwrap_or_default();
        frames.into_iter().filter_map(|frame| Some((state.world(&frame)?, frame))).collect()
    };
    let calls = worlds.iter().map(|(world, frame)| {
        tokio::time::timeout(PAGE_TIMEOUT, async move {
            tell_secrets(context, frame, world).await?;
            world.call(function, arguments).await
        })
    });
    futures_util::future::join_all(calls).await.into_iter().flatten().flatten().collect()
}
