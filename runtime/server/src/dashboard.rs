//! `show`: the dashboard, where a person watches and answers.

mod api;

use std::process::ExitCode;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, header};
use axum::middleware::map_response;
use axum::response::Response;
use axum::routing::get;
use refrain_language::Result;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::loopback::Loopback;
use crate::output::{Output, Tone, say};

/// A run's report is shown in a frame without scripts, which inherits this and has its styles inline.
const POLICY: &str = "default-src 'none'; script-src 'self'; connect-src 'self'; img-src blob: data:; \
    style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html", include_str!("show/page/index.html")),
    ("/style.css", "text/css", include_str!("show/page/style.css")),
    ("/main.js", "text/javascript", include_str!("show/page/main.js")),
    ("/approvals.js", "text/javascript", include_str!("show/page/approvals.js")),
    ("/lists.js", "text/javascript", include_str!("show/page/lists.js")),
    ("/parts.js", "text/javascript", include_str!("show/page/parts.js")),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The port on loopback [default: any free one]
    #[arg(long)]
    port: Option<u16>,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let (host, stop) = (crate::open_host()?, CancellationToken::new());
        let _watching = host.store.watch()?;
        let loopback = Loopback::open(self.port.unwrap_or(0), None)?;
        crate::run::flags::cancel_on_signals(&stop);
        // A fragment is sent to no server, and is in no `Referer`.
        let url = format!("http://127.0.0.1:{}/#token={}", loopback.port, loopback.token);
        output.succeed(json!({ "url": url }), [url]);
        say(
            Tone::Faint,
            "Open that in your own browser. Whoever has the address can approve. Ctrl-C ends it.",
        );
        let files = FILES.iter().fold(Router::new(), |routes, (path, kind, text)| {
            let kind = [(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))];
            routes.route(path, get(async move || (kind, *text)))
        });
        let [open, guarded] =
            [files, api::routes(Arc::new(host))].map(|routes| routes.layer(map_response(protect)));
        loopback.serve(open, guarded, stop).await.map(|()| ExitCode::SUCCESS)
    }
}

async fn protect(mut response: Response) -> Response {
    for (name, value) in [
        ("content-security-policy", POLICY),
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
