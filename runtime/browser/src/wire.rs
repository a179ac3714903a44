//! Carries out the warden's verdict on each request that the browser pauses.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    ContinueRequestParams, FailRequestParams, FulfillRequestParams, GetResponseBodyParams,
    HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use parking_lot::Mutex;
use refrain_gate::Protocol;
use refrain_language::{Body, Request};
use serde::Deserialize;
use tokio::sync::oneshot;
use tokio::time::Instant;
use url::Url;

use crate::context::Shared;
use crate::router::{Owner, Router};
use crate::state::State;
use crate::transport::{Event, Session};
use crate::{Outcome, Paused, Purpose, Release, Response, Verdict};

/// How long a write lets earlier requests clear the site, so that their closes cannot seal it in.
const CLEARING_TIME: Duration = Duration::from_secs(1);
/// A smaller body fits the sockets' buffers, and so holds no write up.
const MIN_UPLOAD: usize = 64 << 10;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
const BODY_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Wire {
    /// Who waits for the second pause of a request, which brings its answer.
    awaiting: Mutex<HashMap<String, oneshot::Sender<Pause>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pause {
    request_id: String,
    request: RawRequest,
    frame_id: String,
    resource_type: String,
    network_id: Option<String>,
    redirected_request_id: Option<String>,
    response_error_reason: Option<String>,
    response_status_code: Option<u16>,
    #[serde(default)]
    response_headers: Vec<HeaderEntry>,
    #[serde(skip)]
    is_upload: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawRequest {
    url: Url,
    method: String,
    headers: BTreeMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
    #[serde(default)]
    post_data_entries: Vec<BodyPart>,
}

#[derive(Deserialize)]
struct BodyPart {
    bytes: Option<String>,
}

impl Wire {
    pub fn paused(&self, router: &Arc<Router>, event: &Event<'_>) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Unreadable {
            request_id: String,
        }
        let Some(pause) = event.read::<Pause>() else {
            return event
                .read()
                .into_iter()
                .for_each(|Unreadable { request_id }| refuse(&event.session, request_id, false));
        };
        if pause.response_status_code.is_none() && pause.response_error_reason.is_none() {
            tokio::spawn(decide(router.clone(), event.session.clone(), pause));
            return;
        }
        let id = pause.request_id.clone();
        if self.awaiting.lock().remove(&id).is_none_or(|waiter| waiter.send(pause).is_err()) {
            refuse(&event.session, id, false);
        }
    }
}

/// A navigation is aborted, which leaves the old page in place of an error page.
fn refuse(browser: &Session, id: String, is_navigation: bool) {
    browser.fire(FailRequestParams::new(
        id,
        if is_navigation { ErrorReason::Aborted } else { ErrorReason::BlockedByClient },
    ));
}

async fn decide(router: Arc<Router>, browser: Session, mut pause: Pause) {
    let context = match router.attribute(&pause.frame_id).await {
        Some(Owner::Context(context)) => context,
        Some(Owner::Stranger) => return browser.fire(ContinueRequestParams::new(pause.request_id)),
        None => {
            tracing::debug!("refused a request that belongs to no run");
            return refuse(&browser, pause.request_id, false);
        }
    };
    let purpose = match pause.resource_type.as_str() {
        "Document" if context.state.lock().tabs.iter().any(|tab| tab.id == pause.frame_id) => {
            Purpose::Navigation
        }
        "Document" => Purpose::Frame,
        "Ping" | "CSPViolationReport" => Purpose::Beacon,
        _ => Purpose::Other,
    };
    let (id, raw) = (pause.request_id.clone(), &mut pause.request);
    let request = (raw.method.as_str(), &raw.url, &raw.headers);
    if context.closed.run_until_cancelled(context.ready.cancelled()).await.is_none()
        || !crate::initiator::may_reach(&context, request, &pause.frame_id, purpose).await
    {
        return refuse(&browser, id, purpose == Purpose::Navigation);
    }
    let mut watchers = Vec::new();
    let mut verdict =
        if context.state.lock().blank_page.take_if(|blank| *blank == raw.url).is_some() {
            Some(Verdict::Answer(Response {
                status: 200,
                headers: vec![("content-type".into(), "text/html".into())],
                body: Vec::new(),
            }))
        } else {
            let body = raw.take_body();
            pause.is_upload = body.is_partial || body.bytes.len() >= MIN_UPLOAD;
            let request = Request::new(
                raw.method.clone(),
                raw.url.clone(),
                raw.headers.clone().into_iter().collect(),
                body,
            );
            let paused = Paused {
                id: id.clone(),
                request,
                purpose,
                redirected_from: pause.redirected_request_id.take(),
                is_asset: !matches!(&*pause.resource_type, "Document" | "XHR" | "Fetch" | "Ping"),
            };
            watchers.extend(context.live.and_then(|_| context.state.lock().backlog.note(&paused)));
            watchers.extend(
                context
                    .recording
                    .lock()
                    .as_ref()
                    .and_then(|listener| listener.note(paused.clone())),
            );
            context.closed.run_until_cancelled(context.warden.judge(paused)).await
        };
    if let Some(Verdict::Later(later)) = verdict {
        verdict = hold(&context, &pause, later).await;
    }
    match verdict.unwrap_or(Verdict::Refuse) {
        Verdict::Refuse | Verdict::Later(_) => refuse(&browser, id, purpose == Purpose::Navigation),
        Verdict::Answer(response) => browser.fire(FulfillRequestParams {
            response_headers: Some(
                response
                    .headers
                    .into_iter()
                    .map(|(name, value)| HeaderEntry { name, value })
                    .collect(),
            ),
            body: Some(BASE64_STANDARD.encode(response.body).into()),
            ..FulfillRequestParams::new(id, response.status)
        }),
        Verdict::Send(mut release) => {
            release.watchers.extend(watchers);
            send(&router.wire, &context, pause, release).await
        }
    }
}

/// Waits for a person's verdict, and keeps steps from waiting with it.
async fn hold(
    context: &Shared,
    pause: &Pause,
    later: impl Future<Output = Verdict>,
) -> Option<Verdict> {
    let key = pause.network_id.as_ref().unwrap_or(&pause.request_id);
    let (holds, (failure, failed)) =
        (u32::from(pause.resource_type == "Document"), oneshot::channel());
    context.update(|state| {
        state.held.insert(key.clone());
        state.on_failure.insert(key.clone(), failure);
        state.live.stalls += u64::from(holds);
        state.frames.get_mut(&pause.frame_id).into_iter().for_each(|frame| frame.holds += holds);
    });
    let is_orphaned = |state: &mut State| {
        (holds > 0 && !state.frames.contains_key(&pause.frame_id)).then_some(())
    };
    let verdict = tokio::select! {
        biased;
        Ok(()) = failed => None,
        _ = context.wait(is_orphaned) => None,
        verdict = later => Some(verdict),
    };
    context.update(|state| {
        state.held.remove(key);
        state.on_failure.remove(key);
        state.requests.get_mut(key).into_iter().for_each(|request| request.heard = Instant::now());
        if let Some(frame) = state.frames.get_mut(&pause.frame_id) {
            frame.holds = frame.holds.saturating_sub(holds);
        }
    });
    verdict
}

impl RawRequest {
    fn take_body(&mut self) -> Body {
        let mut body = Body {
            bytes: Vec::new(),
            is_partial: self.has_post_data && self.post_data_entries.is_empty(),
        };
        for part in self.post_data_entries.drain(..) {
            body.is_partial |= part
                .bytes
                .is_none_or(|bytes| BASE64_STANDARD.decode_vec(bytes, &mut body.bytes).is_err());
        }
        body
    }
}

async fn send(wire: &Wire, context: &Shared, pause: Pause, mut release: Release) {
    let (id, url) = (pause.request_id.clone(), &pause.request.url);
    let site = context.relay.site_of(url);
    // The seal cannot tell an upload's tunnel from one that has lost the write, so uploads finish first.
    let (mut _upload, mut _no_uploads) = (None, None);
    if release.once.is_some() && protocol_of(context, url) != Protocol::Http2 {
        _no_uploads = tokio::time::timeout(UPLOAD_TIMEOUT, site.uploads.write()).await.ok();
    } else if release.once.is_none() && pause.is_upload {
        _upload = Some(site.uploads.read().await);
    }
    let _turn = if release.once.is_some() {
        let turn = site.turn.write().await;
        let is_fresh = |(other, at): &(Url, Instant)| {
            other.origin() == url.origin() && at.elapsed() < CLEARING_TIME
        };
        let _ = context
            .wait_at_most(CLEARING_TIME, |state| {
                (!state.released.values().any(is_fresh)).then_some(())
            })
            .await;
        Some(turn)
    } else {
        drop(site.turn.read().await);
        None
    };
    let mut may_leave = !context.closed.is_cancelled();
    for watcher in &mut release.watchers {
        may_leave = may_leave && watcher.before_leaving().await;
    }
    if !may_leave || context.closed.is_cancelled() {
        release
            .watchers
            .into_iter()
            .for_each(|watcher| watcher.settled(&Outcome::NotSent("the run had stopped".into())));
        return refuse(&context.browser, id, false);
    }

    let mut command = ContinueRequestParams::new(id.clone());
    context.relay.expect(url);
    if !release.headers.is_empty() || !release.removed_headers.is_empty() {
        let replaced = release.headers.iter().map(|(name, _)| name).chain(&release.removed_headers);
        let is_replaced =
            |name: &str| replaced.clone().any(|other| other.eq_ignore_ascii_case(name));
        let own = pause.request.headers.iter().filter(|(name, _)| !is_replaced(name));
        command.headers = Some(
            own.chain(release.headers.iter().map(|(name, value)| (name, value)))
                .map(|(name, value)| HeaderEntry::new(name, value))
                .collect(),
        );
    }
    if let (Some(network_id), None) = (&pause.network_id, release.once) {
        let mut state = context.state.lock();
        if state.released.len() % 256 == 255 {
            state.released.retain(|_, (_, at)| at.elapsed() < CLEARING_TIME);
        }
        state.released.insert(network_id.clone(), (url.clone(), Instant::now()));
    }
    if release.watchers.is_empty() && release.once.is_none() {
        return context.browser.fire(command);
    }

    if release.once.is_some() {
        site.arm(protocol_of(context, url));
    }
    let answer = exchange(wire, context, &pause, command, release.once).await;
    let outcome = match &answer {
        // Chromium itself takes this for no answer, and would resend. A proxy may say it of a write that it passed on.
        Ok(Pause { response_status_code: Some(408), .. }) if release.once.is_some() => {
            site.give_up(false);
            Outcome::Unknown("the server answered 408, that it had timed out".into())
        }
        Ok(Pause { response_status_code: Some(status), response_headers, .. }) => {
            if release.once.is_some() {
                site.answered();
            }
            let headers = response_headers
                .iter()
                .map(|header| (header.name.clone(), header.value.clone()))
                .collect();
            let mut response = Response { status: *status, headers, body: Vec::new() };
            if release.watchers.iter().any(|watcher| watcher.wants_body()) {
                response.body = read_body(context, &id, &response).await.unwrap_or_default();
            }
            Outcome::Answered(response)
        }
        _ => {
            let why =
                answer.as_ref().err().copied().unwrap_or("the connection ended without an answer");
            match release.once.is_some() && site.give_up(answer.is_ok()) {
                true => Outcome::NotSent(site.connection_error().unwrap_or(why.to_owned())),
                false => Outcome::Unknown(why.to_owned()),
            }
        }
    };
    release.watchers.into_iter().for_each(|watcher| watcher.settled(&outcome));
    if answer.is_ok() {
        context.browser.fire(ContinueRequestParams::new(id));
    }
}

fn protocol_of(context: &Shared, url: &Url) -> Protocol {
    match (url.scheme(), context.state.lock().speaks_http1.get(&url.origin())) {
        ("http", _) | (_, Some(true)) => Protocol::Http1,
        (_, Some(false)) => Protocol::Http2,
        (_, None) => Protocol::Unknown,
    }
}

/// Lets a request go, and waits for it to pause again with its answer or its error.
async fn exchange(
    wire: &Wire,
    context: &Shared,
    pause: &Pause,
    command: ContinueRequestParams,
    patience: Option<Duration>,
) -> Result<Pause, &'static str> {
    let ((answer, answered), (failure, failed)) = (oneshot::channel(), oneshot::channel());
    wire.awaiting.lock().insert(pause.request_id.clone(), answer);
    let key = pause.network_id.as_ref().unwrap_or(&pause.request_id);
    context.state.lock().on_failure.insert(key.clone(), failure);
    let continued =
        context.browser.send(ContinueRequestParams { intercept_response: Some(true), ..command });
    let result = tokio::select! {
        biased;
        Ok(answer) = answered => Ok(answer),
        Err(_) = continued => Err("the page gave it up"),
        Ok(()) = failed => Err("the page gave it up before the answer came"),
        () = context.closed.cancelled() => Err("the browser closed before the answer came"),
        () = tokio::time::sleep(patience.unwrap_or_default()), if patience.is_some() => Err("no answer came in time"),
    };
    wire.awaiting.lock().remove(&pause.request_id);
    context.state.lock().on_failure.remove(key);
    result
}

async fn read_body(context: &Shared, id: &str, response: &Response) -> Option<Vec<u8>> {
    if (300..400).contains(&response.status)
        || response.header("content-type").is_some_and(|kind| kind.contains("event-stream"))
    {
        return None;
    }
    let reply = tokio::time::timeout(
        BODY_TIMEOUT,
        context.browser.send(GetResponseBodyParams::new(id.to_owned())),
    )
    .await
    .ok()?
    .ok()?;
    if reply.base64_encoded {
        BASE64_STANDARD.decode(reply.body).ok()
    } else {
        Some(reply.body.into_bytes())
    }
}
