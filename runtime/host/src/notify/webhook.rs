//! Posts a notification in the shape that a service takes.

use std::time::Duration;

use refrain_language::http::is_loopback;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Notification, NotifyOn};

const TIMEOUT: Duration = Duration::from_secs(10);
const RETRY_AFTER: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum WebhookFormat {
    #[default]
    Ntfy,
    /// Also that of Mattermost, Rocket.Chat and Google Chat.
    Slack,
    Discord,
    /// What the `notify` command gets.
    Json,
}

#[derive(Clone)]
struct Post {
    url: Url,
    content_type: &'static str,
    body: String,
}

/// The address is as good as a password, so the error does not quote it.
pub(super) async fn post(
    url: &Url,
    format: WebhookFormat,
    notification: &Notification,
) -> Result<(), String> {
    let (post, mut pauses) = (Post::new(url, format, notification), RETRY_AFTER.into_iter());
    loop {
        let own = post.clone();
        let sent = tokio::task::spawn_blocking(move || own.send()).await;
        let Err(error) = sent.map_err(|error| error.to_string())? else { return Ok(()) };
        let is_refused = matches!(error, ureq::Error::StatusCode(status @ ..500) if status != 429);
        match pauses.next().filter(|_| !is_refused) {
            Some(pause) => tokio::time::sleep(pause).await,
            None => return Err(error.to_string().replace(post.url.as_str(), "its address")),
        }
    }
}

impl Post {
    fn new(url: &Url, format: WebhookFormat, notification: &Notification) -> Self {
        let Notification { event, title, text, link, json } = notification;
        let (mut url, link_line) = (url.clone(), link.as_ref().map(|link| format!("\n{link}")));
        // In a code block, a page's text can neither mention anyone nor pose as the link.
        let chat = |escape: fn(String) -> String| {
            let quoted = escape(format!("{title}\n{text}").replace('`', "'"));
            format!("```\n{quoted}\n```{}", link_line.as_deref().unwrap_or_default())
        };
        let body = match format {
            WebhookFormat::Ntfy => {
                // Unlike a header, the query can hold any character.
                let priority = if *event == NotifyOn::Done { "low" } else { "high" };
                let pairs = [("title", &**title), ("priority", priority)].into_iter();
                let click = link.as_deref().map(|link| ("click", link));
                url.query_pairs_mut().extend_pairs(pairs.chain(click));
                let body = text.clone() + link_line.as_deref().unwrap_or_default();
                return Self { url, content_type: "text/plain; charset=utf-8", body };
            }
            WebhookFormat::Slack => {
                json!({ "text": chat(|text| quick_xml::escape::partial_escape(text).into_owned()) })
            }
            WebhookFormat::Discord => {
                json!({ "content": chat(|text| text), "allowed_mentions": { "parse": [] } })
            }
            WebhookFormat::Json => json.clone(),
        };
        Self { url, content_type: "application/json", body: body.to_string() }
    }

    fn send(self) -> Result<(), ureq::Error> {
        // A redirect would turn the POST into a GET, which succeeds and tells no one.
        let settings = ureq::Agent::config_builder().timeout_global(Some(TIMEOUT)).max_redirects(0);
        let settings = if is_loopback(&self.url) { settings.proxy(None) } else { settings };
        let request = settings.build().new_agent().post(self.url.as_str());
        match request.content_type(self.content_type).send(self.body)?.status() {
            status if status.is_success() => Ok(()),
            status => Err(ureq::Error::StatusCode(status.as_u16())),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pages_text_stays_text_in_each_format() {
        let notification = Notification {
            event: NotifyOn::Question,
            title: "Tea & 茶".into(),
            text: "``` <!channel>".into(),
            link: Some("https://a.test/#1.2".into()),
            json: json!({ "event": "question" }),
        };
        let url = "https://chat.test/in?auth=x".parse().unwrap();
        let post = |format| Post::new(&url, format, &notification);
        assert_eq!(
            post(WebhookFormat::Ntfy).url.query().unwrap(),
            "auth=x&title=Tea+%26+%E8%8C%B6&priority=high&click=https%3A%2F%2Fa.test%2F%231.2"
        );
        assert_eq!(
            post(WebhookFormat::Slack).body,
            r#"{"text":"```\nTea &amp; 茶\n''' &lt;!channel&gt;\n```\nhttps://a.test/#1.2"}"#
        );
        assert_eq!(
            post(WebhookFormat::Discord).body,
            r#"{"content":"```\nTea & 茶\n''' <!channel>\n```\nhttps://a.test/#1.2","allowed_mentions":{"parse":[]}}"#
        );
        assert_eq!(post(WebhookFormat::Json).body, r#"{"event":"question"}"#);
    }
}
