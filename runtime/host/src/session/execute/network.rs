//! Executes the commands that show, mock and make requests.

mod text;

use std::time::Duration;

use refrain_language::session::operation::{Exchange, Route};
use refrain_language::{Action, Code, Error, Operation, Result, Value};
use serde_json::json;
use text::{details, headers, listing, route_line};

use super::arguments::{split_pair, with_scheme};
use crate::session::command::{FetchArguments, NetworkCommand, NewRoute, RequestNumber};
use crate::session::context::CommandContext;

const FETCH_TIMEOUT: Duration = Duration::from_secs(30);

impl NetworkCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        match self {
            Self::Fetch(arguments) => arguments.make(cx).await,
            Self::Requests { with_static, filter, clear } => {
                let filter = regex::Regex::new(filter.as_deref().unwrap_or_default())
                    .map_err(|_| Error::input("--filter is not a valid regular expression"))?;
                let exchanges = cx.session.live.requests(*clear).await?;
                if *clear { Ok(()) } else { cx.say(listing(&exchanges, *with_static, &filter)) }
            }
            Self::Request(wanted) => wanted.show(cx, "Request", details).await,
            Self::RequestHeaders(wanted) => {
                wanted
                    .show(cx, "Request headers", |exchange| headers(&exchange.request_headers, ""))
                    .await
            }
            Self::RequestBody(wanted) => {
                wanted
                    .show(cx, "Request body", |exchange| {
                        exchange.request_body.clone().unwrap_or_default()
                    })
                    .await
            }
            Self::ResponseHeaders(wanted) => {
                wanted
                    .show(cx, "Response headers", |exchange| {
                        headers(&exchange.response_headers, "")
                    })
                    .await
            }
            Self::ResponseBody(wanted) => wanted.show_body(cx).await,
            Self::Route(route) => {
                cx.operate(Operation::AddRoute(route.route()?)).await?;
                cx.say(format!("Route added for pattern: {}", route.pattern))
            }
            Self::RouteList => {
                let routes = cx.session.live.routes();
                cx.say_bare((1..).zip(&routes).map(route_line), "No active routes".into())
            }
            Self::Unroute { pattern } => {
                let count =
                    cx.operate(Operation::RemoveRoutes { pattern: pattern.clone() }).await?;
                cx.say(
                    pattern.as_ref().map_or(format!("Removed all {count} route(s)"), |pattern| {
                        format!("Removed {count} route(s) for pattern: {pattern}")
                    }),
                )
            }
            Self::NetworkStateSet { network } => {
                cx.operate(Operation::SetOffline(network == "offline")).await?;
                cx.say(format!("Network is now {network}"))
            }
        }
    }
}

impl FetchArguments {
    async fn make(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let headers = self.header.iter().map(|header| split_pair(header, ':', "--header"));
        let mut with = json!({ "headers": headers.collect::<Result<Vec<_>>>()?.into_iter().collect::<Value>() });
        if let Some(text) = &self.body_json {
            with["json"] = serde_json::from_str(text)
                .map_err(|error| Error::input(format!("--body-json is not valid JSON: {error}")))?;
        }
        for field in &self.form {
            let (name, value) = split_pair(field, '=', "--form")?;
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
        let mut response = cx
            .act_within(Action::Fetch { method, url: with_scheme(&self.url), with }, FETCH_TIMEOUT)
            .await?;
        let text = response
            .as_object_mut()
            .and_then(|fields| fields.shift_remove("text"))
            .ok_or_else(|| {
                Error::new(
                    Code::Navigation,
                    "the page stopped to ask something before the response came",
                )
                .hint("`requests` shows what became of it.")
            })?;
        cx.reply.caption = Some(format!(
            "[{}] {}",
            response["status"],
            response["url"].as_str().unwrap_or_default()
        ));
        // Drop the parsed body: the result has its text, and it may nest too deeply for a reply's JSON.
        response.as_object_mut().and_then(|fields| fields.shift_remove("json"));
        cx.reply.fields.insert("response".into(), response);
        cx.say_or_save(
            "Response body",
            text.as_str().unwrap_or_default().into(),
            self.filename.as_ref(),
        )
    }
}

impl RequestNumber {
    async fn exchange(&self, cx: &mut CommandContext<'_>) -> Result<Exchange> {
        let mut exchanges = cx.session.live.requests(false).await?.into_iter();
        exchanges.find(|exchange| exchange.number == self.index).ok_or_else(|| {
            Error::new(Code::NotFound, format!("there is no request {}", self.index))
                .hint("`requests --static` lists them.")
        })
    }

    async fn show(
        &self,
        cx: &mut CommandContext<'_>,
        title: &str,
        part: impl Fn(&Exchange) -> String,
    ) -> Result<()> {
        let text = part(&self.exchange(cx).await?);
        cx.reply.is_bare = title != "Request";
        cx.say_or_save(title, text, self.filename.as_ref())
    }

    async fn show_body(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let Exchange { media_type, .. } = self.exchange(cx).await?;
        let text = cx.operate(Operation::ResponseBody { number: self.index }).await?;
        cx.reply.is_bare = true;
        let Some(bytes) = cx.session.live.take_file() else {
            return cx.say_or_save(
                "Response body",
                text.as_str().unwrap_or_default().into(),
                self.filename.as_ref(),
            );
        };
        let ending = media_type.rsplit('/').next().filter(|ending| {
            (1..=5).contains(&ending.len())
                && ending.chars().all(|next| next.is_ascii_alphanumeric())
        });
        let path = cx.folder().save(
            self.filename.as_deref(),
            &format!("response.{}", ending.unwrap_or("bin")),
            &bytes,
        )?;
        cx.say(path)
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
            .map(|header| split_pair(header, ':', "--header"))
            .collect::<Result<_>>()?;
        route.removed_headers =
            self.remove_header.iter().map(|name| name.trim().to_owned()).collect();
        Ok(route)
    }
}
