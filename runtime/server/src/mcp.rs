//! `mcp`: serves an agent. No tool answers a question, grants a macro or changes what is set here.

mod act;
mod actions;
mod elicit;
mod folder;
mod guessing;
mod help;
mod jobs;
mod macros;
pub mod memo;
mod observe;
mod offers;
mod rights;
mod said;
mod server;
mod tools;
mod view;
mod wait;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use refrain_host::Host;
use refrain_language::{Error, Result};
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use server::Server;
use tokio_util::sync::CancellationToken;

use crate::browse::{Driver, Options, Visit};
use crate::loopback::Loopback;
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
    browser: Options,
}

/// All that one server has, whichever of its clients calls.
struct Agent {
    host: Host,
    driver: Driver,
    folder: folder::Folder,
    memo: memo::Kept,
    /// One call at a time uses the browser.
    view: tokio::sync::Mutex<view::View>,
    jobs: jobs::Jobs,
    exposed: BTreeMap<String, macros::Runnable>,
    serves_own_tools: bool,
    has_guessable_secret: bool,
    elicitations: Option<elicit::Elicitations>,
    max_output: usize,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let loopback = self.http.then(|| Loopback::open(self.port.unwrap_or(0), token()?));
        let loopback = loopback.transpose()?;
        let (agent, stop) = (Arc::new(self.prepare().await?), CancellationToken::new());
        crate::run::flags::cancel_on_signals(&stop);
        let server = Server(agent.clone());
        let served = match loopback {
            Some(loopback) => serve_http(server, loopback, stop, output).await,
            None => serve_stdio(server, stop).await,
        };
        agent.jobs.stop_all().await;
        served.map(|()| ExitCode::SUCCESS)
    }

    async fn prepare(self) -> Result<Agent> {
        let (host, home) = (crate::open_host()?, crate::home()?);
        let memo = memo::Kept::claim(&home, self.session)?;
        let folder = folder::Folder::open(self.folder, &home, &memo.session)?;
        let mut opening = self.browser.check(&memo.session, None)?;
        opening.rules.is_for_agent = true;
        let visit = Visit { opening, secrets: rights::lend(&host, &self.secret).await? };
        let mut exposed = BTreeMap::new();
        for name in self.expose {
            if tools::NAMES.contains(&name.as_str()) {
                return Err(Error::input(format!(
                    "`{name}` is the name of one of Refrain's own tools"
                ))
                .hint("Add the macro again with another --name."));
            }
            exposed.insert(name.clone(), macros::Runnable::of_library(&host, &name, &folder)?);
        }
        Ok(Agent {
            has_guessable_secret: visit
                .secrets
                .iter()
                .any(|lent| refrain_host::is_guessable(&lent.value)),
            driver: Driver { session: memo.session.clone(), visit, folder: folder.path().into() },
            host,
            folder,
            memo,
            view: Default::default(),
            jobs: Default::default(),
            exposed,
            serves_own_tools: !self.only,
            elicitations: (!self.no_elicitation).then(Default::default),
            max_output: self.max_output as usize,
        })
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

async fn serve_stdio(server: Server, stop: CancellationToken) -> Result<()> {
    let serving = async {
        let running = server.serve(rmcp::transport::stdio()).await.map_err(|error| {
            Error::input(format!("no MCP client began a session: {error}"))
                .hint("Give `refrain mcp` to an MCP client as the command of a server.")
        })?;
        running.waiting().await.map(drop).map_err(|error| Error::input(error.to_string()))
    };
    stop.run_until_cancelled(serving).await.unwrap_or(Ok(()))
}

async fn serve_http(
    server: Server,
    loopback: Loopback,
    stop: CancellationToken,
    output: Output,
) -> Result<()> {
    let mut sessions = LocalSessionManager::default();
    // A person may take longer over a question than a session would otherwise last.
    sessions.session_config.keep_alive = Some(std::time::Duration::from_secs(24 * 3600));
    let settings = StreamableHttpServerConfig::default().with_cancellation_token(stop.clone());
    let service = StreamableHttpService::new(move || Ok(server.clone()), sessions.into(), settings);
    let url = format!("http://127.0.0.1:{}/mcp", loopback.port);
    let made = token()?.is_none().then_some(&loopback.token);
    let shown = made.cloned().unwrap_or(format!("${TOKEN_VARIABLE}"));
    let lines = [format!("Serving MCP at {url}"), format!("Authorization: Bearer {shown}")];
    output.succeed(json!({ "url": url, "token": made }), lines);
    loopback
        .serve(axum::Router::new(), axum::Router::new().route_service("/mcp", service), stop)
        .await
}
