//! Answers a run's requests from a HAR file.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use refrain_browser::Response;
use refrain_language::{Request, Result};

use crate::Masker;

/// They describe the body as it was on the wire, and we keep it decoded.
const WIRE_HEADERS: &[&str] = &["content-encoding", "content-length", "transfer-encoding"];

pub(crate) struct Playback {
    masker: Arc<Masker>,
    /// By method and URL, and again by method and URL without its query.
    responses: Mutex<HashMap<String, VecDeque<Arc<Response>>>>,
}

impl Playback {
    pub fn open(path: &Path, masker: &Arc<Masker>) -> Result<Self> {
        Ok(Self { masker: masker.clone(), responses: Mutex::new(read(path)?) })
    }

    /// Responses to one request come in their saved order, and the last one repeats.
    pub fn answer(&self, request: &Request) -> Option<Response> {
        let mut responses = self.responses.lock();
        let key = keys(&request.method, &self.masker.mask(request.url.as_str()))
            .into_iter()
            .find(|key| responses.contains_key(key))?;
        let queue = responses.get_mut(&key)?;
        let response = if queue.len() > 1 { queue.pop_front() } else { queue.front().cloned() };
        response.map(Arc::unwrap_or_clone)
    }
}

/// Queries often hold a time or a nonce, so the second key does without.
fn keys(method: &str, url: &str) -> [String; 2] {
    let url = url.split('#').next().unwrap_or_default();
    [format!("{method} {url}"), format!("{method} {}?*", url.split('?').next().unwrap_or_default())]
}

fn read(path: &Path) -> Result<HashMap<String, VecDeque<Arc<Response>>>> {
    let mut responses: HashMap<_, VecDeque<_>> = HashMap::new();
    for entry in super::read(path)?.into_iter().filter(|entry| entry.response.status != 0) {
        let response = Arc::new(entry.response);
        for key in keys(&entry.method, &entry.url) {
            responses.entry(key).or_default().push_back(response.clone());
        }
    }
    Ok(responses)
}

/// The headers with which a body that DevTools has kept can be given to a page again.
pub(crate) fn fit_headers(saved: Vec<(String, String)>) -> Vec<(String, String)> {
    let mut headers = split_headers(saved.into_iter());
    headers.retain(|(name, value)| is_header(name, value));
    headers
}

/// DevTools joins the values of a repeated header with line breaks.
pub(super) fn split_headers(
    saved: impl Iterator<Item = (String, String)>,
) -> Vec<(String, String)> {
    let kept = saved.filter(|(name, _)| {
        !name.starts_with(':') && !WIRE_HEADERS.contains(&name.to_ascii_lowercase().as_str())
    });
    let lines = |(name, value): (String, String)| -> Vec<_> {
        value.split('\n').map(|line| (name.clone(), line.to_owned())).collect()
    };
    kept.flat_map(lines).collect()
}

/// The browser would refuse the whole response, and leave its request waiting.
pub(super) fn is_header(name: &str, value: &str) -> bool {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(is_token) && !value.contains(['\0', '\r'])
}

#[cfg(test)]
mod tests {
    use refrain_language::{Body, Code};
    use serde_json::{Value, json};

    use super::*;

    fn open(text: &str) -> Result<Playback> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Playback::open(file.path(), &Arc::default())
    }

    fn har(responses: &[(&str, Value)]) -> String {
        let entry = |(path, response): &(&str, Value)| {
            let request = json!({ "method": "GET", "url": format!("http://a.test{path}") });
            json!({ "request": request, "response": response })
        };
        json!({ "log": { "entries": responses.iter().map(entry).collect::<Value>() } }).to_string()
    }

    fn respond(playback: &Playback, method: &str, path: &str) -> Option<Response> {
        let url = format!("http://a.test{path}").parse().unwrap();
        playback.answer(&Request::new(method, url, Vec::new(), Body::default()))
    }

    #[test]
    fn responses_match_by_url_then_by_path_and_the_last_repeats() {
        let text =
            |status: i32, text: &str| json!({ "status": status, "content": { "text": text } });
        let saved = [
            ("/", text(0, "failed")),
            ("/", text(200, "1")),
            ("/", text(200, "2")),
            ("/find?q=a", text(200, "a")),
            ("/find?q=b", text(200, "b")),
        ];
        let playback = open(&har(&saved)).unwrap();
        for (method, path, body) in [
            ("GET", "/", Some("1")),
            ("GET", "/#top", Some("2")),
            ("GET", "/", Some("2")),
            ("GET", "/find?q=b", Some("b")),
            ("GET", "/find?q=c", Some("a")),
            ("POST", "/", None),
            ("GET", "/other", None),
        ] {
            let found = respond(&playback, method, path).map(|response| response.body);
            assert_eq!(found.as_deref(), body.map(str::as_bytes), "{method} {path}");
        }
    }

    #[test]
    fn a_file_from_a_browser_is_decoded() {
        let headers = [("Content-Encoding", "gzip"), (":status", "200"), ("Vary", "A\nB")];
        let headers = headers.map(|(name, value)| json!({ "name": name, "value": value }));
        let content = json!({ "text": "if8A", "encoding": "base64" });
        let text = har(&[("/", json!({ "status": 200, "headers": headers, "content": content }))]);
        let response = respond(&open(&format!("\u{feff}{text}")).unwrap(), "GET", "/").unwrap();
        assert_eq!(response.headers, ["A", "B"].map(|value| ("Vary".to_owned(), value.to_owned())));
        assert_eq!(response.body, [0x89, 0xff, 0]);
    }

    #[test]
    fn a_bad_file_is_refused() {
        let header = json!({ "status": 200, "headers": [{ "name": "Content Type", "value": "" }] });
        let body = json!({ "status": 200, "content": { "text": "%", "encoding": "base64" } });
        for text in [r#"{"log":{"entries":["#, "{}", &har(&[("/", header)]), &har(&[("/", body)])] {
            assert_eq!(open(text).err().map(|error| error.code), Some(Code::Input), "{text}");
        }
    }
}
