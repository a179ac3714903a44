//! What the dashboard's page asks for. Every route takes the token.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get};
use axum::{Form, Json, Router};
use refrain_host::history::Filter;
use refrain_host::session::{SessionHandle, latest_frame};
use refrain_host::{Answer, Host, describe};
use refrain_language::http::site_rules::OfferKind;
use refrain_language::{Code, Error, Value, printable};
use serde::Deserialize;
use serde_json::json;

use super::{questions, runs};
use crate::mcp::AgentState;

const RUNS_SHOWN: u32 = 24;

pub(super) type Shared = State<Arc<Host>>;
pub(super) type ApiResult<T> = Result<T, Failure>;

pub(super) struct Failure(Error);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Choice {
    Yes,
    No,
    /// The index of a rule that the question offers.
    Always(usize),
    Rule(OfferKind),
}

pub fn routes(host: Arc<Host>) -> Router {
    Router::new()
        .route("/api/state", get(state))
        .route("/api/questions/{id}", get(ending).post(answer))
        .route("/api/questions/{id}/picture", get(question_picture))
        .route("/api/sessions/{name}/frame/{known}", get(frame))
        .route("/api/runs", get(list_runs))
        .route("/api/runs/{id}/picture", get(run_picture))
        .route("/api/runs/{id}/report", get(report))
        .route("/api/macros/{name}", get(describe_macro))
        .route("/api/always/{id}", delete(remove_saved_rule))
        .with_state(host)
}

async fn state(State(host): Shared) -> ApiResult<Json<Value>> {
    let (store, home) = (&host.store, host.home());
    let sessions = SessionHandle::all_open(home)?.into_iter().map(|(name, info)| {
        let goal = AgentState::read(home, &name).ok().and_then(|state| state.goal);
        json!({ "name": name, "run": info.run, "goal": goal })
    });
    let open = store.open_questions()?;
    Ok(Json(escaped(json!({
        "questions": open.iter().map(|asked| questions::card(store, asked)).collect::<Result<Value, _>>()?,
        "sessions": sessions.collect::<Value>(),
        "runs": store.runs(RUNS_SHOWN)?.iter().map(|run| runs::run(store, run)).collect::<Value>(),
        "macros": store.library()?,
        "always": store.saved_rules()?,
    }))))
}

/// Escapes every string, so that a page's text cannot reverse the direction of the text beside it.
pub(super) fn escaped(value: Value) -> Value {
    match value {
        Value::String(text) => printable(&text).into(),
        Value::Array(items) => items.into_iter().map(escaped).collect(),
        Value::Object(fields) => fields.into_iter().map(|(key, own)| (key, escaped(own))).collect(),
        other => other,
    }
}

async fn answer(
    State(host): Shared,
    Path(id): Path<String>,
    Json(choice): Json<Choice>,
) -> ApiResult<()> {
    let (store, by) = (&host.store, describe::person("dashboard"));
    Ok(match choice {
        Choice::Yes => host.answer_question(&id, &Answer::Yes(by)).await.map(drop),
        Choice::No => host.answer_question(&id, &Answer::No(by)).await.map(drop),
        Choice::Rule(kind) => store.answer_with_rule(&id, kind, &by).map(drop),
        Choice::Always(offer) => store.approve_always(&id, offer, &by).map(drop),
    }?)
}

pub(super) async fn ending(State(host): Shared, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    Ok(Json(escaped(json!({ "ending": questions::ending(&host.store, &id)? }))))
}

pub(super) async fn question_picture(
    State(host): Shared,
    Path(id): Path<String>,
) -> ApiResult<Response> {
    let asked = host.store.open_questions()?.into_iter().find(|asked| asked.id == id);
    Ok(picture(asked.and_then(|asked| std::fs::read(asked.screenshot?).ok())))
}

async fn list_runs(State(host): Shared, Form(filter): Form<Filter>) -> ApiResult<Json<Value>> {
    Ok(Json(escaped(runs::page(&host, &filter)?)))
}

async fn run_picture(State(host): Shared, Path(id): Path<String>) -> ApiResult<Response> {
    let latest = host.store.latest_picture(&host.store.run(&id)?);
    Ok(picture(latest.and_then(|(_, path)| std::fs::read(path).ok())))
}

/// It responds at once instead of waiting for a frame, as a browser has only six connections for all the sessions.
async fn frame(State(host): Shared, Path((name, known)): Path<(String, u64)>) -> Response {
    let (number, jpeg) = latest_frame(&SessionHandle::new(host.home(), &name), known).await.unzip();
    ([("frame", number.unwrap_or(known).to_string())], picture(jpeg)).into_response()
}

fn picture(jpeg: Option<Vec<u8>>) -> Response {
    let found = |jpeg| ([(header::CONTENT_TYPE, "image/jpeg")], jpeg).into_response();
    jpeg.map_or(StatusCode::NO_CONTENT.into_response(), found)
}

async fn report(State(host): Shared, Path(id): Path<String>) -> ApiResult<String> {
    Ok(host.report(&id)?)
}

async fn describe_macro(State(host): Shared, Path(name): Path<String>) -> ApiResult<Json<Value>> {
    let code = host.store.library_macro(&host.store.library_entry(&name)?)?;
    let is_granted = host.store.ungranted(&code)?.is_empty();
    Ok(Json(escaped(json!({ "lines": describe::summary(&code), "granted": is_granted }))))
}

async fn remove_saved_rule(State(host): Shared, Path(id): Path<String>) -> ApiResult<Json<Value>> {
    Ok(Json(escaped(json!({ "remaining": host.store.take_back(&id)? }))))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let is_input = self.0.code == Code::Input;
        let status =
            if is_input { StatusCode::CONFLICT } else { StatusCode::INTERNAL_SERVER_ERROR };
        (status, printable(&self.0.message)).into_response()
    }
}
