//! The page behind a notification's link, which shows and answers one question.
//!
//! It has a port of its own, so that a reverse proxy exposes nothing of the dashboard.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::extract::{Path, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use refrain_host::{Answer, CancellationToken, Host, ReservedPort};
use refrain_language::Value;
use serde::Deserialize;
use serde_json::json;

use super::api::{self, ApiResult, Shared};
use super::{SHARED_FILES, file_routes, protect, questions};
use crate::loopback::Loopback;

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html", include_str!("page/link.html")),
    ("/link.js", "text/javascript", include_str!("page/link.js")),
];
const RETRY: Duration = Duration::from_millis(300);
const MAX_GUESSES: u32 = 10;
const GUESS_WINDOW: Duration = Duration::from_secs(60);
const BY: &str = "the holder of its link";

struct Guard {
    host: Arc<Host>,
    origin: String,
    /// By question, since when its wrong tokens are counted, and how many there were.
    guesses: Mutex<HashMap<String, (Instant, u32)>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Yes,
    No,
}

/// Serves the links of a home folder's questions at its `public_port`, until it is dropped.
///
/// Any number of processes may call it. One has the port and serves for all, and another takes over when it ends.
pub async fn serve_links(host: Host) {
    let (Some(url), Some(port)) = (&host.config.public_url, host.config.public_port) else {
        return;
    };
    let (origin, mut has_warned) = (url.origin().ascii_serialization(), false);
    let routes = routes(Arc::new(host), origin);
    loop {
        let serving = async {
            Loopback::open(port.get(), None)?
                .serve_as_is(routes.clone(), CancellationToken::new())
                .await
        };
        if let Err(error) = serving.await
            && !ReservedPort::exists(port.get())
            && !std::mem::replace(&mut has_warned, true)
        {
            tracing::warn!("the links in notifications will not work, as {error}");
        }
        tokio::time::sleep(RETRY).await;
    }
}

fn routes(host: Arc<Host>, origin: String) -> Router {
    let guard = Arc::new(Guard { host: host.clone(), origin, guesses: Mutex::default() });
    Router::new()
        .route("/api/questions/{id}", get(api::ending).post(answer))
        .route("/api/questions/{id}/card", get(card))
        .route("/api/questions/{id}/picture", get(api::question_picture))
        .route_layer(from_fn_with_state(guard, require_token))
        .with_state(host)
        .merge(file_routes(&[FILES, SHARED_FILES].concat()))
        .layer(map_response(protect))
}

async fn require_token(
    State(guard): State<Arc<Guard>>,
    Path(id): Path<String>,
    request: Request,
    next: Next,
) -> ApiResult<Response> {
    let headers = request.headers();
    // `Host` is whatever the proxy makes it, but `Origin` is the browser's own word.
    if headers.get_all(header::ORIGIN).iter().any(|origin| *origin != *guard.origin) {
        let why = "This page was not opened at the address that `public_url` names.";
        return Ok((StatusCode::FORBIDDEN, why).into_response());
    }
    let bearer = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let token = bearer.and_then(|bearer| bearer.strip_prefix("Bearer ")).unwrap_or_default();
    let is_right = guard.host.store.is_link_token(&id, token)?;
    let refusal = match is_right {
        // The right token is refused too, or the limit would not slow a search for it.
        Some(is_right) if guard.is_limited(id, is_right) => {
            (StatusCode::TOO_MANY_REQUESTS, "There have been too many wrong links. Wait a minute.")
        }
        Some(true) => return Ok(next.run(request).await),
        _ => (StatusCode::UNAUTHORIZED, "This link is not whole, or its run has been removed."),
    };
    Ok(refusal.into_response())
}

impl Guard {
    fn is_limited(&self, id: String, is_right: bool) -> bool {
        let mut guesses = self.guesses.lock().unwrap_or_else(PoisonError::into_inner);
        guesses.retain(|_, (since, _)| since.elapsed() < GUESS_WINDOW);
        let (_, wrong) = guesses.entry(id).or_insert((Instant::now(), 0));
        let is_limited = *wrong >= MAX_GUESSES;
        *wrong += u32::from(!is_right && !is_limited);
        is_limited
    }
}

/// Null once the question has ended. A link answers only this question, so it offers no rule.
async fn card(State(host): Shared, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    let open = host.store.open_questions()?.into_iter().find(|asked| asked.id == id);
    let Some(asked) = open else { return Ok(Json(Value::Null)) };
    let mut card = questions::card(&host.store, &asked)?;
    (card["always"], card["rules"]) = (json!([]), json!([]));
    Ok(Json(api::escaped(card)))
}

async fn answer(
    State(host): Shared,
    Path(id): Path<String>,
    Json(choice): Json<Choice>,
) -> ApiResult<()> {
    let answer = match choice {
        Choice::Yes => Answer::Yes(BY.into()),
        Choice::No => Answer::No(BY.into()),
    };
    Ok(host.answer_question(&id, &answer).await.map(drop)?)
}
