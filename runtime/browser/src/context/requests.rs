//! Carries out the interceptor's verdict on each request that the browser pauses.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::OptionFuture;
use parking_lot::Mutex;
use refrain_gate::Protocol;
use refrain_language::Request;
use tokio::sync::oneshot;
use tokio::time::Instant;
use url::Url;

use super::initiator::may_reach;
use super::router::Owner;
use super::{Router, Shared, State};
use crate::interceptor::{Outcome, Paused, Purpose, Release, Response, Verdict};
use crate::protocol::{CdpSession, Event, EventIds, Headers, RequestPaused};

/// How long a write waits for earlier requests to finish, as a connection that closes would seal the site.
const DRAIN_TIME: Duration = Duration::from_secs(1);
/// A smaller body fits in the socket buffers, so it cannot delay a write.
const MIN_UPLOAD: usize = 64 << 10;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
const BODY_TIMEOUT: Duration = Duration::from_secs(10);
/// The browser reports no raw headers for some responses, such as those to a worker.
const COOKIES_TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct PendingResponses {
    /// The tasks that wait for a request's second pause, which brings its response.
    awaiting: Mutex<HashMap<String, oneshot::Sender<RequestPaused>>>,
}

impl PendingResponses {
    pub fn paused(&self, router: &Arc<Router>, event: &Event<'_>) {
        let Some(pause) = event.read::<RequestPaused>() else {
            let id = event.read().and_then(|ids: EventIds| ids.request_id);
            return id.into_iter().for_each(|id| event.session.fail_request(id, false));
        };
        if pause.response_status_code.is_none() && pause.response_error_reason.is_none() {
            tokio::spawn(decide(router.clone(), event.session.clone(), pause));
            return;
        }
        let id = pause.request_id.clone();
        if self.awaiting.lock().remove(&id).is_none_or(|waiter| waiter.send(pause).is_err()) {
            event.session.fail_request(id, false);
        }
    }
}

async fn decide(router: Arc<Router>, browser: CdpSession, mut pause: RequestPaused) {
    let context = match router.attribute(&pause.frame_id).await {
        Some(Owner::Context(context)) => context,
        Some(Owner::Foreign) => {
            return drop(browser.continue_request(&pause.request_id, None, false));
        }
        None => {
            tracing::debug!("refused a request that belongs to no run");
            return browser.fail_request(pause.request_id, false);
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
        || !may_reach(&context, request, &pause.frame_id, purpose).await
    {
        return browser.fail_request(id, purpose == Purpose::Navigation);
    }
    let (mut watchers, mut is_upload) = (Vec::new(), false);
    let is_blank = context.state.lock().blank_page.take_if(|blank| *blank == raw.url).is_some();
    let mut verdict = if is_blank {
        let headers = vec![("content-type".into(), "text/html".into())];
        Some(Verdict::Answer(Response { status: 200, headers, body: Vec::new() }))
    } else {
        let body = raw.take_body();
        is_upload = body.is_partial || body.bytes.len() >= MIN_UPLOAD;
        let headers = raw.headers.clone().into_iter().collect();
        let request = Request::new(raw.method.clone(), raw.url.clone(), headers, body);
        let paused = Paused {
            id: id.clone(),
            request,
            purpose,
            redirected_from: pause.redirected_request_id.take(),
            is_asset: !matches!(&*pause.resource_type, "Document" | "XHR" | "Fetch" | "Ping"),
        };
        if let Some(observer) = &context.config.observer {
            watchers = observer.request(&context, &paused);
        }
        context.closed.run_until_cancelled(context.config.interceptor.judge(paused)).await
    };
    if let Some(Verdict::Later(later)) = verdict {
        verdict = hold(&context, &pause, later).await;
    }
    match verdict.unwrap_or(Verdict::Refuse) {
        Verdict::Refuse | Verdict::Later(_) => {
            browser.fail_request(id, purpose == Purpose::Navigation)
        }
        Verdict::Answer(Response { status, headers, body }) => {
            browser.fulfill_request(id, status, headers, &body)
        }
        Verdict::Send(mut release) => {
            release.watchers.extend(watchers);
            send(&router.responses, &context, pause, is_upload, release).await
        }
    }
}

/// Waits for a person's decision. Meanwhile no step waits for this request.
async fn hold(
    context: &Shared,
    pause: &RequestPaused,
    later: impl Future<Output = Verdict>,
) -> Option<Verdict> {
    let key = pause.network_id.as_ref().unwrap_or(&pause.request_id);
    let (holds, (failure, failed)) =
        (u32::from(pause.resource_type == "Document"), oneshot::channel());
    context.update(|state| {
        state.held.insert(key.clone());
        state.on_failure.insert(key.clone(), failure);
        state.stalls += u64::from(holds);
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
        if let Some(request) = state.requests.get_mut(key) {
            request.last_data = Instant::now();
        }
        if let Some(frame) = state.frames.get_mut(&pause.frame_id) {
            frame.holds = frame.holds.saturating_sub(holds);
        }
    });
    verdict
}

async fn send(
    responses: &PendingResponses,
    context: &Shared,
    pause: RequestPaused,
    is_upload: bool,
    mut release: Release,
) {
    let (id, url) = (pause.request_id.clone(), &pause.request.url);
    let site = context.relay.site_of(url);
    // The seal cannot tell an upload's tunnel from one that has lost the write, so uploads finish first.
    let (mut _upload, mut _no_uploads) = (None, None);
    if release.once.is_some() && protocol_of(context, url) != Protocol::Http2 {
        _no_uploads = tokio::time::timeout(UPLOAD_TIMEOUT, site.uploads.write()).await.ok();
    } else if release.once.is_none() && is_upload {
        _upload = Some(site.uploads.read().await);
    }
    let _turn = if release.once.is_some() {
        let turn = site.turn.write().await;
        let is_fresh = |(other, at): &(Url, Instant)| {
            other.origin() == url.origin() && at.elapsed() < DRAIN_TIME
        };
        let is_drained = |state: &mut State| (!state.released.values().any(is_fresh)).then_some(());
        let _ = context.wait_at_most(DRAIN_TIME, is_drained).await;
        Some(turn)
    } else {
        drop(site.turn.read().await);
        None
    };
    {
        let mut state = context.state.lock();
        state.reuse.releasing(pause.network_id.as_ref().unwrap_or(&id));
        super::takeover::note_address(&mut state, url);
    }
    let mut may_leave = !context.closed.is_cancelled();
    for watcher in &mut release.watchers {
        may_leave = may_leave && watcher.before_leaving().await;
    }
    if !may_leave || context.closed.is_cancelled() {
        let outcome = Outcome::NotSent("the run had stopped".into());
        release.watchers.into_iter().for_each(|watcher| watcher.settled(&outcome));
        return context.browser.fail_request(id, false);
    }

    context.relay.expect(url);
    let changes_headers = !release.headers.is_empty() || !release.removed_headers.is_empty();
    let headers = changes_headers.then(|| {
        let replaced = release.headers.iter().map(|(name, _)| name).chain(&release.removed_headers);
        let is_replaced =
            |name: &str| replaced.clone().any(|other| other.eq_ignore_ascii_case(name));
        let own = pause.request.headers.iter().filter(|(name, _)| !is_replaced(name));
        let own = own.map(|(name, value)| (name.clone(), value.clone()));
        own.chain(release.headers.iter().cloned()).collect()
    });
    if let (Some(network_id), None) = (&pause.network_id, release.once) {
        let mut state = context.state.lock();
        if state.released.len() % 256 == 255 {
            state.released.retain(|_, (_, at)| at.elapsed() < DRAIN_TIME);
        }
        state.released.insert(network_id.clone(), (url.clone(), Instant::now()));
    }
    if release.watchers.is_empty() && release.once.is_none() {
        return drop(context.browser.continue_request(&id, headers, false));
    }

    if release.once.is_some() {
        site.arm(protocol_of(context, url));
    }
    let wants_cookies = release.watchers.iter().any(|watcher| watcher.wants_cookies());
    let cookies = pause.network_id.as_ref().filter(|_| wants_cookies);
    let cookies = cookies.map(|network_id| watch_cookies(context, network_id));
    let second_pause = exchange(responses, context, &pause, headers, release.once).await;
    let cookies = OptionFuture::from(cookies).await.flatten();
    let outcome = match &second_pause {
        // Chromium treats a 408 as no response and would resend. A proxy may return it for a write that it forwarded.
        Ok(RequestPaused { response_status_code: Some(408), .. }) if release.once.is_some() => {
            site.give_up(false);
            Outcome::Unknown("the server responded with 408 (Request Timeout)".into())
        }
        Ok(RequestPaused { response_status_code: Some(status), response_headers, .. }) => {
            if release.once.is_some() {
                site.answered();
            }
            let headers = response_headers
                .iter()
                .map(|header| (header.name.clone(), header.value.clone()))
                .chain(cookies.map(|lines| ("Set-Cookie".to_owned(), lines)))
                .collect();
            let mut response = Response { status: *status, headers, body: Vec::new() };
            if release.watchers.iter().any(|watcher| watcher.wants_body()) {
                response.body = read_body(context, &id, &response).await.unwrap_or_default();
            }
            Outcome::Answered(response)
        }
        _ => {
            let why = second_pause.as_ref().err().copied();
            let why = why.unwrap_or("the connection ended without an answer");
            match release.once.is_some() && site.give_up(second_pause.is_ok()) {
                true => Outcome::NotSent(site.connection_error().unwrap_or(why.to_owned())),
                false => Outcome::Unknown(why.to_owned()),
            }
        }
    };
    release.watchers.into_iter().for_each(|watcher| watcher.settled(&outcome));
    if second_pause.is_ok() {
        drop(context.browser.continue_request(&id, None, false));
    }
}

fn protocol_of(context: &Shared, url: &Url) -> Protocol {
    match (url.scheme(), context.state.lock().speaks_http1.get(&url.origin())) {
        ("http", _) | (_, Some(true)) => Protocol::Http1,
        (_, Some(false)) => Protocol::Http2,
        (_, None) => Protocol::Unknown,
    }
}

/// Sends a request, and waits for it to pause again with its response or its error.
async fn exchange(
    responses: &PendingResponses,
    context: &Shared,
    pause: &RequestPaused,
    headers: Option<Headers>,
    limit: Option<Duration>,
) -> Result<RequestPaused, &'static str> {
    let ((second_pause, answered), (failure, failed)) = (oneshot::channel(), oneshot::channel());
    responses.awaiting.lock().insert(pause.request_id.clone(), second_pause);
    let key = pause.network_id.as_ref().unwrap_or(&pause.request_id);
    context.state.lock().on_failure.insert(key.clone(), failure);
    let continued = context.browser.continue_request(&pause.request_id, headers, true);
    let result = tokio::select! {
        biased;
        Ok(second_pause) = answered => Ok(second_pause),
        Err(_) = continued => Err("the page cancelled it"),
        Ok(()) = failed => Err("the page cancelled it before the response came"),
        () = context.closed.cancelled() => Err("the browser closed before the response came"),
        () = tokio::time::sleep(limit.unwrap_or_default()), if limit.is_some() => Err("no response came in time"),
    };
    responses.awaiting.lock().remove(&pause.request_id);
    context.state.lock().on_failure.remove(key);
    result
}

/// A paused response lacks its `Set-Cookie` lines, which come in an event of their own.
fn watch_cookies(context: &Shared, network_id: &str) -> impl Future<Output = Option<String>> {
    let (waiter, cookies) = oneshot::channel();
    context.state.lock().on_cookies.insert(network_id.to_owned(), waiter);
    async move {
        let cookies = tokio::time::timeout(COOKIES_TIMEOUT, cookies).await;
        context.state.lock().on_cookies.remove(network_id);
        cookies.ok()?.ok()?
    }
}

async fn read_body(context: &Shared, id: &str, response: &Response) -> Option<Vec<u8>> {
    if (300..400).contains(&response.status)
        || response.header("content-type").is_some_and(|kind| kind.contains("event-stream"))
    {
        return None;
    }
    let reply = context.browser.paused_response_body(id);
    tokio::time::timeout(BODY_TIMEOUT, reply).await.ok()?.ok()?.into_bytes()
}
