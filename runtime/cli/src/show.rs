//! `show`: serves the dashboard.

use std::process::ExitCode;

use refrain_host::CancellationToken;
use refrain_language::Result;
use refrain_server::Dashboard;
use serde_json::json;

use crate::output::{Output, Tone, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// The port on loopback [default: any free one]
    #[arg(long)]
    port: Option<u16>,
    /// Also show the questions of the rows at this Temporal server
    #[arg(long, value_name = "ADDRESS")]
    temporal: Option<String>,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let host = crate::open_host()?;
        crate::notify::serve_links(&host)?;
        if let Some(address) = &self.temporal {
            crate::temporal::relay_questions(address).await?;
        }
        let dashboard = Dashboard::open(host, self.port.unwrap_or(0))?;
        let (url, stop) = (dashboard.url(), CancellationToken::new());
        crate::run::flags::cancel_on_signals(&stop);
        output.succeed(json!({ "url": url }), [url]);
        say(
            Tone::Faint,
            "Open that in your own browser. Whoever has the address can approve. Ctrl-C ends it.",
        );
        dashboard.serve(stop).await.map(|()| ExitCode::SUCCESS)
    }
}
