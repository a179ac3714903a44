//! `mcp`: serves an agent.

use std::path::PathBuf;
use std::process::ExitCode;

use refrain_host::CancellationToken;
use refrain_host::session::OpenOptions;
use refrain_language::{Error, Result, SitePattern};
use refrain_server::{Loopback, Mcp, McpSettings};
use serde_json::json;

use crate::output::Output;

const TOKEN_VARIABLE: &str = "REFRAIN_MCP_TOKEN";
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
#[command(mut_arg("writes", |writes| writes.default_value("ask")))]
pub struct Arguments {
    /// Serve streamable HTTP on loopback, behind a token (REFRAIN_MCP_TOKEN, or a new one), and not stdio
    #[arg(long)]
    http: bool,
    /// The port for --http [default: any free one]
    #[arg(long, requires = "http")]
    port: Option<u16>,
    /// Serve these macros of the library as typed tools of their own
    #[arg(long, value_name = "NAME", num_args = 1..)]
    expose: Vec<String>,
    /// Serve no other tool
    #[arg(long, requires = "expose")]
    only: bool,
    /// The only folder whose files the agent reads and writes [default: one in Refrain's home folder]
    #[arg(long, value_name = "FOLDER")]
    folder: Option<PathBuf>,
    /// Let the agent enter this secret into password fields of that origin, or of those it is stored for (repeatable)
    #[arg(long, value_name = "NAME[=ORIGIN]")]
    secret: Vec<String>,
    /// Let the agent start signed in on this site, with your sign-in flow (repeatable)
    #[arg(long, value_name = "ORIGIN")]
    sign_in: Vec<SitePattern>,
    /// Never put a question through the MCP client
    #[arg(long)]
    no_elicitation: bool,
    /// The agent's browser session [default: one for this folder and these options]
    #[arg(short, long, value_name = "NAME")]
    session: Option<String>,
    /// Put the rest of a longer reply in a file
    #[arg(long, value_name = "BYTES", default_value_t = 8000, value_parser = clap::value_parser!(u32).range(200..))]
    max_output: u32,
    #[command(flatten, next_help_heading = "The agent's browser, as for `open`")]
    browser: OpenOptions,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let loopback = self.http.then(|| Loopback::open(self.port.unwrap_or(0), token()?));
        let (loopback, mut settings) = (loopback.transpose()?, McpSettings::default());
        (settings.expose, settings.only_exposed) = (self.expose, self.only);
        (settings.folder, settings.secrets) = (self.folder, self.secret);
        (settings.session, settings.browser) = (self.session, self.browser);
        (settings.elicits, settings.max_output) = (!self.no_elicitation, self.max_output as usize);
        settings.sign_ins = self.sign_in;
        let host = crate::open_host()?;
        crate::notify::serve_links(&host)?;
        let (server, stop) = (Mcp::open(host, settings).await?, CancellationToken::new());
        crate::run::flags::cancel_on_signals(&stop);
        let Some(loopback) = loopback else {
            return server.serve_stdio(stop).await.map(|()| ExitCode::SUCCESS);
        };
        let url = format!("http://127.0.0.1:{}/mcp", loopback.port);
        let made = token()?.is_none().then_some(&loopback.token);
        let shown = made.cloned().unwrap_or(format!("${TOKEN_VARIABLE}"));
        let lines = [format!("Serving MCP at {url}"), format!("Authorization: Bearer {shown}")];
        output.succeed(json!({ "url": url, "token": made }), lines);
        server.serve_http(loopback, stop).await.map(|()| ExitCode::SUCCESS)
    }
}

fn token() -> Result<Option<String>> {
    match std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty()) {
        Some(token)
            if token.len() < SHORTEST_TOKEN
                || !token.bytes().all(|byte| byte.is_ascii_graphic()) =>
        {
            Err(Error::input(format!(
                "{TOKEN_VARIABLE} must be at least {SHORTEST_TOKEN} visible ASCII characters"
            ))
            .hint("Make one with `openssl rand -hex 16`, or unset it."))
        }
        token => Ok(token),
    }
}
