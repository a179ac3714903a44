//! The MCP server. No tool decides a question, grants a macro or changes the settings.

mod act;
mod actions;
mod elicit;
mod folder;
mod handler;
mod help;
mod jobs;
mod library;
mod limits;
mod macros;
mod observe;
mod paused;
mod redaction;
mod reply;
mod state;
mod tools;
mod view;
mod wait;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use handler::Handler;
use refrain_host::session::{AgentClient, AgentScope, OpenOptions, SessionHandle};
use refrain_host::{CancellationToken, Host, Writes, is_guessable};
use refrain_language::{Error, Result, SitePattern};
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
pub(crate) use state::AgentState;

use crate::loopback::Loopback;

/// What an agent may do. The default is that of `refrain mcp`.
#[non_exhaustive]
pub struct McpSettings {
    /// The macros of the library to serve as tools of their own.
    pub expose: Vec<String>,
    /// Serve no other tool.
    pub only_exposed: bool,
    /// The only folder whose files the agent reads and writes. By default it is in the home folder.
    pub folder: Option<PathBuf>,
    /// The secrets that the agent may enter, each as `NAME` or `NAME=ORIGIN`.
    pub secrets: Vec<String>,
    /// The sites on which the agent may start signed in, with the person's sign-in flows.
    pub sign_ins: Vec<SitePattern>,
    /// Also put questions to the person through their MCP client.
    pub elicits: bool,
    /// By default, the name follows from the process's folder and arguments.
    pub session: Option<String>,
    /// The rest of a reply with more bytes than this goes to a file.
    pub max_output: usize,
    pub browser: OpenOptions,
}

impl Default for McpSettings {
    fn default() -> Self {
        let (expose, folder, secrets, session) = Default::default();
        let mut browser = OpenOptions::default();
        browser.writes = Writes::Ask;
        Self {
            expose,
            only_exposed: false,
            folder,
            secrets,
            sign_ins: Vec::new(),
            elicits: true,
            session,
            max_output: 8000,
            browser,
        }
    }
}

/// An MCP server for one agent. It needs a multi-threaded Tokio runtime.
pub struct Mcp(Arc<Agent>);

/// The state that all of a server's clients share.
struct Agent {
    host: Host,
    client: AgentClient,
    folder: folder::AgentFolder,
    state: state::StateFile,
    /// One call at a time uses the browser.
    view: tokio::sync::Mutex<view::View>,
    jobs: jobs::Jobs,
    exposed: BTreeMap<String, macros::Runnable>,
    sign_ins: Vec<SitePattern>,
    serves_own_tools: bool,
    has_guessable_secret: bool,
    elicitations: Option<elicit::Elicitations>,
    max_output: usize,
}

impl Mcp {
    /// Checks the settings, claims the session and fetches the secrets. No browser starts yet.
    pub async fn open(host: Host, settings: McpSettings) -> Result<Self> {
        let state = state::StateFile::claim(host.home(), settings.session)?;
        let folder = folder::AgentFolder::open(settings.folder, host.home(), &state.session)?;
        let mut session = settings.browser.check(host.home(), &state.session, None)?;
        session.rules.is_for_agent = true;
        let scope = AgentScope {
            settings: session,
            secrets: limits::lend(&host, &settings.secrets).await?,
        };
        let mut exposed = BTreeMap::new();
        for name in settings.expose {
            if tools::NAMES.contains(&name.as_str()) {
                return Err(Error::input(format!(
                    "`{name}` is the name of one of Refrain's own tools"
                ))
                .hint("Add the macro again with another --name."));
            }
            exposed.insert(name.clone(), macros::Runnable::of_library(&host, &name, &folder)?);
        }
        let handle = SessionHandle::new(host.home(), &state.session);
        Ok(Self(Arc::new(Agent {
            has_guessable_secret: scope.secrets.iter().any(|lent| is_guessable(&lent.value)),
            client: AgentClient { handle, scope, folder: folder.path().into() },
            host,
            folder,
            state,
            view: Default::default(),
            jobs: Default::default(),
            exposed,
            sign_ins: settings.sign_ins,
            serves_own_tools: !settings.only_exposed,
            elicitations: settings.elicits.then(Default::default),
            max_output: settings.max_output,
        })))
    }

    /// Serves one client on standard input and output, until it leaves or `stop` is cancelled.
    pub async fn serve_stdio(self, stop: CancellationToken) -> Result<()> {
        let serving = async {
            let running =
                Handler(self.0.clone()).serve(rmcp::transport::stdio()).await.map_err(|error| {
                    Error::input(format!("no MCP client began a session: {error}"))
                        .hint("Give `refrain mcp` to an MCP client as the command of a server.")
                })?;
            running.waiting().await.map(drop).map_err(|error| Error::input(error.to_string()))
        };
        let served = stop.run_until_cancelled(Box::pin(serving)).await.unwrap_or(Ok(()));
        self.0.jobs.stop_all().await;
        served
    }

    /// Serves streamable HTTP at `/mcp`, until `stop` is cancelled.
    pub async fn serve_http(self, loopback: Loopback, stop: CancellationToken) -> Result<()> {
        let (handler, mut sessions) = (Handler(self.0.clone()), LocalSessionManager::default());
        // A person may take longer over a question than a session would otherwise last.
        sessions.session_config.keep_alive = Some(std::time::Duration::from_secs(24 * 3600));
        let config = StreamableHttpServerConfig::default().with_cancellation_token(stop.clone());
        let service =
            StreamableHttpService::new(move || Ok(handler.clone()), sessions.into(), config);
        let routes = axum::Router::new().route_service("/mcp", service);
        let served = loopback.serve(axum::Router::new(), routes, stop).await;
        self.0.jobs.stop_all().await;
        served
    }
}
