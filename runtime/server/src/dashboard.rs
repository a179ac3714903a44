//! The dashboard, where a person watches and decides.

mod api;
mod links;
mod questions;
mod runs;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
pub use links::serve_links;
use refrain_host::{CancellationToken, Host, Watching};
use refrain_language::Result;

use crate::loopback::Loopback;

/// A run's report is shown in a frame without scripts, which inherits this and has its styles inline.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src blob: data:; \
    style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html", include_str!("dashboard/page/index.html")),
    ("/main.js", "text/javascript", include_str!("dashboard/page/main.js")),
    ("/lists.js", "text/javascript", include_str!("dashboard/page/lists.js")),
    ("/rules.js", "text/javascript", include_str!("dashboard/page/rules.js")),
    ("/runs.js", "text/javascript", include_str!("dashboard/page/runs.js")),
];
/// Those that the page of a link has too.
const SHARED_FILES: &[(&str, &str, &str)] = &[
    ("/style.css", "text/css", include_str!("dashboard/page/style.css")),
    ("/approvals.js", "text/javascript", include_str!("dashboard/page/approvals.js")),
    ("/facts.js", "text/javascript", include_str!("dashboard/page/facts.js")),
    ("/guard.js", "text/javascript", include_str!("dashboard/page/guard.js")),
    ("/parts.js", "text/javascript", include_str!("dashboard/page/parts.js")),
    ("/viewer.js", "text/javascript", include_str!("dashboard/page/viewer.js")),
];

/// A web page on loopback with the sessions, questions, runs and library of one home folder.
pub struct Dashboard {
    host: Host,
    loopback: Loopback,
    _watching: Watching,
}

impl Dashboard {
    /// Port 0 is any free one.
    pub fn open(host: Host, port: u16) -> Result<Self> {
        Ok(Self { _watching: host.store.watch()?, loopback: Loopback::open(port, None)?, host })
    }

    /// Whoever has this address can approve.
    pub fn url(&self) -> String {
        // The token is in the fragment, which is sent to no server and is in no `Referer`.
        format!("http://127.0.0.1:{}/#token={}", self.loopback.port, self.loopback.token)
    }

    pub async fn serve(self, stop: CancellationToken) -> Result<()> {
        let files = file_routes(&[FILES, SHARED_FILES].concat());
        let [open, guarded] = [files, api::routes(Arc::new(self.host))]
            .map(|routes| routes.layer(map_response(protect)));
        self.loopback.serve(open, guarded, stop).await
    }
}

fn file_routes(files: &[(&str, &str, &'static str)]) -> Router {
    files.iter().fold(Router::new(), |routes, &(path, kind, text)| {
        let kind = [(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))];
        routes.route(path, get(async move || (kind, text)))
    })
}

async fn protect(mut response: Response) -> Response {
    for (name, value) in [
        ("content-security-policy", CONTENT_SECURITY_POLICY),
        ("cache-control", "no-store"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
