//! Commands that show, mock and make requests.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NetworkCommand {
    /// Make an HTTP call with the page's cookies, through the gate
    Fetch(FetchArguments),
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
    Request(RequestNumber),
    /// Show a request's headers
    RequestHeaders(RequestNumber),
    /// Show a request's body
    RequestBody(RequestNumber),
    /// Show the headers of a request's answer
    ResponseHeaders(RequestNumber),
    /// Show the body of a request's answer, or save it if it is no text
    ResponseBody(RequestNumber),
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
pub struct RequestNumber {
    /// Its number in `requests`
    pub index: usize,
    /// Save the result there
    #[arg(long)]
    pub filename: Option<PathBuf>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct NewRoute {
    /// A glob for the whole address, as in `**/api/users`
    pub pattern: String,
    #[arg(long, value_parser = clap::value_parser!(u16).range(200..600))]
    pub status: Option<u16>,
    #[arg(long)]
    pub body: Option<String>,
    #[arg(long)]
    pub content_type: Option<String>,
    /// A header to add, as in `name: value` (repeatable)
    #[arg(long)]
    pub header: Vec<String>,
    /// The names of headers to leave out
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub remove_header: Vec<String>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct FetchArguments {
    /// An address, or a path of the current site
    pub url: String,
    /// [default: GET, or POST with a body]
    #[arg(short = 'X', long)]
    pub method: Option<String>,
    /// A header, as in `name: value` (repeatable)
    #[arg(short = 'H', long)]
    pub header: Vec<String>,
    /// Send this text
    #[arg(long, group = "content")]
    pub body: Option<String>,
    /// Send this JSON
    #[arg(long, group = "content", value_name = "JSON")]
    pub body_json: Option<String>,
    /// Send this field of a form (repeatable)
    #[arg(long, group = "content", value_name = "NAME=VALUE")]
    pub form: Vec<String>,
    /// Save the answer's text there
    #[arg(long)]
    pub filename: Option<PathBuf>,
}
