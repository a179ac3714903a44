//! Commands that show, mock and make requests.

mod text;

use std::path::PathBuf;
use std::time::Duration;

use refrain_language::operation::{Exchange, Route};
use refrain_language::{Action, Code, Error, Operation, Result, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;
use text::{details, headers, listing, route_line};

use super::navigation::completed;
use super::pair;
use super::storage::say_bare;
use crate::browse::session::Turn;

const FETCH_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Make an HTTP call with the page's cookies, through the gate
    Fetch(Call),
    /// List the tab's requests since the last `goto`
    Requests {
        /// Also the pages, images, styles and scripts that loaded well
        #[arg(long = "static")]
        with_static: bool,
        /// Only those whose address fits this regular expression
        #[arg(long, value_name = "REGEX")]
        filter: Option<String>,
        /// Forget them instead
        #[arg(long)]
        clear: bool,
    },
    /// Show a request and its answer
    Request(Numbered),
    /// Show a request's headers
    RequestHeaders(Numbered),
    /// Show a request's body
    RequestBody(Numbered),
    /// Show the headers of a request's answer
    ResponseHeaders(Numbered),
    /// Show the body of a request's answer, or save it if it is no text
    ResponseBody(Numbered),
    /// Answer the requests that fit a pattern or, with no status and no body, change their headers
    Route(NewRoute),
    /// List the routes
    RouteList,
    /// Remove the routes with this pattern, or all of them
    Unroute { pattern: Option<String> },
    /// Take the browser offline, or back online
    NetworkStateSet {
        #[arg(value_name = "STATE", value_parser = ["online", "offline"])]
        network: String,
    },
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Numbered {
    /// Its number in `requests`
    index: usize,
    /// Save the result there
    #[arg(long)]
    filename: Option<PathBuf>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct NewRoute {
    /// A glob for the whole address, as in `**/api/users`
    pattern: String,
    #[arg(long, value_parser = clap::value_parser!(u16).range(200..600))]
    status: Option<u16>,
    #[arg(long)]
    body: Option<String>,
    #[arg(long)]
    content_type: Option<String>,
    /// A header to add, as in `name: value` (repeatable)
    #[arg(long)]
    header: Vec<String>,
    /// The names of headers to leave out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    remove_header: Vec<String>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Call {
    /// An address, or a path of the current site
    url: String,
    /// [default: GET, or POST with a body]
    #[arg(short = 'X', long)]
    method: Option<String>,
    /// A header, as in `name: value` (repeatable)
    #[arg(short = 'H', long)]
    header: Vec<String>,
    /// Send this text
    #[arg(long, group = "content")]
    body: Option<String>,
    /// Send this JSON
    #[arg(long, group = "content", value_name = "JSON")]
    body_json: Option<String>,
    /// Send this field of a form (repeatable)
    #[arg(long, group = "content", value_name = "NAME=VALUE")]
    form: Vec<String>,
    /// Save the answer's text there
    #[arg(long)]
    filename: Option<PathBuf>,
}

impl Command {
    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        match self {
            Self::Fetch(call) => call.make(turn).await,
            Self::Requests { with_static, filter, clear } => {
                let filter = regex::Regex::new(filter.as_deref().unwrap_or_default())
                    .map_err(|_| Error::input("--filter is no regular expression"))?;
                let exchanges = turn.session.live.requests(*clear).await?;
                if *clear { Ok(()) } else { turn.say(listing(&exchanges, *with_static, &filter)) }
            }
            Self::Request(wanted) => wanted.show(turn, "Request", details).await,
            Self::RequestHeaders(wanted) => {
                wanted.show(turn, "Request headers", |own| headers(&own.request_headers, "")).await
            }
            Self::RequestBody(wanted) => {
                wanted
                    .show(turn, "Request body", |own| own.request_body.clone().unwrap_or_default())
                    .await
            }
            Self::ResponseHeaders(wanted) => {
                wanted
                    .show(turn, "Response headers", |own| headers(&own.response_headers, ""))
                    .await
            }
            Self::ResponseBody(wanted) => wanted.show_body(turn).await,
            Self::Route(route) => {
                turn.operate(Operation::AddRoute(route.route()?)).await?;
                turn.say(format!("Route added for pattern: {}", route.pattern))
            }
            Self::RouteList => {
                let routes = turn.session.live.routes();
                say_bare(turn, (1..).zip(&routes).map(route_line), "No active routes".into())
            }
            Self::Unroute { pattern } => {
                let count =
                    turn.operate(Operation::RemoveRoutes { pattern: pattern.clone() }).await?;
                turn.say(
                    pattern.as_ref().map_or(format!("Removed all {count} route(s)"), |pattern| {
                        format!("Removed {count} route(s) for pattern: {pattern}")
                    }),
                )
            }
            Self::NetworkStateSet { network } => {
                turn.operate(Operation::SetOffline(network == "offline")).await?;
                turn.say(format!("Network is now {network}"))
            }
        }
    }
}

impl Call {
    async fn make(&self, turn: &mut Turn<'_>) -> Result<()> {
        let headers = self.header.iter().map(|header| pair(header, ':', "--header"));
        let mut with = json!({ "headers": headers.collect::<Result<Vec<_>>>()?.into_iter().collect::<Value>() });
        if let Some(text) = &self.body_json {
            with["json"] = serde_json::from_str(text)
                .map_err(|error| Error::input(format!("--body-json is no JSON: {error}")))?;
        }
        for field in &self.form {
            let (name, value) = pair(field, '=', "--form")?;
            let values = with["form"][&name]
                .as_array()
                .into_iter()
                .flatten()
                .cloned()
                .chain([value.into()])
                .collect();
            with["form"][name] = values;
        }
        self.body.iter().for_each(|body| with["body"] = json!(body));
        let has_body = with.as_object().is_some_and(|parts| parts.len() > 1);
        let method = self
            .method
            .as_deref()
            .unwrap_or(if has_body { "POST" } else { "GET" })
            .to_ascii_uppercase();
        let mut answer = turn
            .act_within(Action::Fetch { method, url: completed(&self.url), with }, FETCH_TIMEOUT)
            .await?;
        let text = answer
            .as_object_mut()
            .and_then(|fields| fields.shift_remove("text"))
            .ok_or_else(|| {
                Error::new(
                    Code::Navigation,
                    "the page stopped to ask something before the answer came",
                )
                .hint("`requests` shows what became of it.")
            })?;
        turn.reply.caption =
            Some(format!("[{}] {}", answer["status"], answer["url"].as_str().unwrap_or_default()));
        // The result has it as text, and it may be nested more deeply than a reply can be.
        answer.as_object_mut().and_then(|fields| fields.shift_remove("json"));
        turn.reply.fields.insert("response".into(), answer);
        turn.say_or_save(
            "Response body",
            text.as_str().unwrap_or_default().into(),
            self.filename.as_ref(),
        )
    }
}

impl Numbered {
    async fn exchange(&self, turn: &mut Turn<'_>) -> Result<Exchange> {
        let mut exchanges = turn.session.live.requests(false).await?.into_iter();
        exchanges.find(|exchange| exchange.number == self.index).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no request {}", self.index))
                .hint("`requests --static` lists them.")
        })
    }

    async fn show(
        &self,
        turn: &mut Turn<'_>,
        title: &str,
        part: impl Fn(&Exchange) -> String,
    ) -> Result<()> {
        let text = part(&self.exchange(turn).await?);
        turn.reply.is_bare = title != "Request";
        turn.say_or_save(title, text, self.filename.as_ref())
    }

    async fn show_body(&self, turn: &mut Turn<'_>) -> Result<()> {
        let Exchange { media_type, .. } = self.exchange(turn).await?;
        let text = turn.operate(Operation::ResponseBody { number: self.index }).await?;
        turn.reply.is_bare = true;
        let Some(bytes) = turn.session.live.take_file() else {
            return turn.say_or_save(
                "Response body",
                text.as_str().unwrap_or_default().into(),
                self.filename.as_ref(),
            );
        };
        let ending = media_type.rsplit('/').next().filter(|ending| {
            (1..=5).contains(&ending.len())
                && ending.chars().all(|next| next.is_ascii_alphanumeric())
        });
        let path = turn.folder().save(
            self.filename.as_deref(),
            &format!("response.{}", ending.unwrap_or("bin")),
            &bytes,
        )?;
        turn.say(path)
    }
}

impl NewRoute {
    fn route(&self) -> Result<Route> {
        let mut route = Route::default();
        (route.pattern, route.status, route.body) =
            (self.pattern.clone(), self.status, self.body.clone());
        route.content_type.clone_from(&self.content_type);
        route.added_headers = self
            .header
            .iter()
            .map(|header| pair(header, ':', "--header"))
            .collect::<Result<_>>()?;
        route.removed_headers =
            self.remove_header.iter().map(|name| name.trim().to_owned()).collect();
        Ok(route)
    }
}
