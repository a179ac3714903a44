//! Reads a HAR file, whether Refrain or a browser's developer tools saved it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8};
use refrain_browser::Response;
use refrain_language::{Error, Result, shorten};
use regex::Regex;
use serde::Deserialize;

use super::playback::{is_header, split_headers};

const MAX_FILE: u64 = 512 << 20;
/// How far into a page a browser looks for its charset.
const PRESCAN: usize = 1024;

static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)charset\s*[= ]\s*["']?([\w:.-]+)"#).expect("it is a pattern")
});

pub(crate) struct Entry {
    pub method: String,
    pub url: String,
    pub body: String,
    /// Its status is 0 if there is none to give.
    pub response: Response,
    pub is_write: bool,
}

#[derive(Deserialize)]
struct File {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    #[serde(default)]
    creator: serde_json::Value,
    entries: Vec<SavedEntry>,
}

#[derive(Deserialize)]
struct SavedEntry {
    request: SavedRequest,
    response: SavedResponse,
    #[serde(rename = "_write")]
    is_write: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedRequest {
    method: String,
    url: String,
    post_data: Option<Content>,
}

#[derive(Deserialize)]
struct SavedResponse {
    status: i32,
    #[serde(default)]
    headers: Vec<Header>,
    #[serde(default)]
    content: Content,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    text: Option<String>,
    encoding: Option<String>,
    mime_type: Option<String>,
    size: Option<f64>,
}

pub(crate) fn read(path: &Path) -> Result<Vec<Entry>> {
    let bad = |why: String| {
        Error::input(format!("{} cannot be read as a HAR file: {why}", path.display()))
            .hint("Save one with `refrain run --save-har`.")
    };
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE) {
        return Err(bad(format!("it is larger than {} MB", MAX_FILE >> 20)));
    }
    let bytes = std::fs::read(path).map_err(|error| bad(error.to_string()))?;
    // HAR 1.2 lets a writer add a byte order mark, which this follows.
    let (text, _, is_damaged) = UTF_8.decode(&bytes);
    if is_damaged {
        return Err(bad("it is not UTF-8 text".into()));
    }
    let File { log } =
        serde_json::from_str(&text).map_err(|error| bad(shorten(&error.to_string(), 200)))?;
    let is_from_browser = log.creator["name"] != "Refrain";
    let (mut entries, mut bodiless) = (Vec::new(), Vec::new());
    for SavedEntry { request: SavedRequest { method, url, post_data }, response, is_write } in
        log.entries
    {
        let SavedResponse { status, content, .. } = &response;
        let lacks_body = is_from_browser
            && content.text.as_deref().is_none_or(str::is_empty)
            && (*status == 304 || (*status == 200 && method == "GET" && content.size > Some(0.0)));
        bodiless.push(lacks_body);
        let response = decode(response, is_from_browser)
            .map_err(|why| bad(format!("{why}, for {}", shorten(&url, 200))))?;
        let is_write = is_write.unwrap_or(!matches!(&*method, "GET" | "HEAD" | "OPTIONS"));
        let body = post_data.and_then(|data| data.text).unwrap_or_default();
        entries.push(Entry { method, url, body, response, is_write });
    }
    fill_from_cache(&mut entries, &bodiless);
    Ok(entries)
}

/// A browser saves text as UTF-8, whatever its charset was.
fn decode(
    SavedResponse { status, headers, content }: SavedResponse,
    is_from_browser: bool,
) -> Result<Response, String> {
    let status = match u16::try_from(status) {
        // The browser that replays it has nothing in its cache.
        Ok(304) if is_from_browser => 200,
        Ok(status @ 100..1000) => status,
        // Browsers save a request that failed with a status of 0 or -1.
        _ => return Ok(Response::default()),
    };
    let headers = split_headers(headers.into_iter().map(|own| (own.name, own.value)));
    if let Some((name, _)) = headers.iter().find(|(name, value)| !is_header(name, value)) {
        return Err(format!("the header `{}` is not valid HTTP", shorten(name, 60)));
    }
    let mut response = Response { status, headers, body: Vec::new() };
    // A 304 leaves its type out.
    let told =
        content.mime_type.filter(|kind| kind.contains('/') && !kind.contains(['\0', '\r', '\n']));
    let mut kind = response.header("content-type").map(str::to_owned).or(told);
    let text = content.text.unwrap_or_default();
    response.body = match content.encoding.as_deref() {
        Some("base64") => BASE64_STANDARD
            .decode(text)
            .map_err(|error| format!("the body is not base64: {error}"))?,
        _ if is_from_browser && !text.is_empty() => encode(text, &mut kind),
        _ => text.into_bytes(),
    };
    if let Some(kind) = kind {
        response.headers.retain(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
        response.headers.push(("Content-Type".into(), kind));
    }
    Ok(response)
}

/// Gives text its own charset back, as a page sends its forms in that. Failing that, it relabels it.
fn encode(text: String, kind: &mut Option<String>) -> Vec<u8> {
    let named = |text: &str| Encoding::for_label(CHARSET.captures(text)?[1].as_bytes());
    let is_markup =
        kind.as_deref().is_none_or(|kind| kind.contains("html") || kind.contains("css"));
    let start = if is_markup { &text[..text.floor_char_boundary(PRESCAN)] } else { "" };
    match kind
        .as_deref()
        .and_then(named)
        .or_else(|| named(start))
        .map(|own| (own, own.encode(&text)))
    {
        Some((wanted, (bytes, used, false))) if wanted == used => return bytes.into_owned(),
        None if text.is_ascii() => {}
        _ => {
            let media_type = kind.as_deref().and_then(|kind| kind.split(';').next());
            *kind = media_type.map(|media_type| format!("{media_type}; charset=utf-8"));
        }
    }
    text.into_bytes()
}

/// A response from the cache may be saved without its body. It gets that of the latest one before
/// it for its address, or else of the first.
fn fill_from_cache(entries: &mut [Entry], bodiless: &[bool]) {
    let is_source = |index: usize, own: &Entry| {
        !bodiless[index] && own.method == "GET" && own.response.status == 200
    };
    let sources = entries.iter().enumerate().rev().filter(|(index, own)| is_source(*index, own));
    let mut cache: HashMap<_, _> = sources.map(|(index, own)| (own.url.clone(), index)).collect();
    for index in 0..entries.len() {
        if is_source(index, &entries[index]) {
            cache.insert(entries[index].url.clone(), index);
        } else if bodiless[index] {
            let source =
                cache.get(&entries[index].url).map(|source| entries[*source].response.clone());
            entries[index].response = source.unwrap_or_default();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn responses(saved: &[(&str, Value)]) -> Vec<Response> {
        let entry = |(url, response): &(&str, Value)| json!({ "request": { "method": "GET", "url": url }, "response": response });
        let har = json!({ "log": { "entries": saved.iter().map(entry).collect::<Value>() } });
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, har.to_string()).unwrap();
        read(file.path()).unwrap().into_iter().map(|entry| entry.response).collect()
    }

    #[test]
    fn a_304_becomes_what_the_cache_had() {
        let with = |status: u16, text: &str| json!({ "status": status, "content": { "text": text, "mimeType": "text/css" } });
        let read = responses(&[
            ("/a", with(304, "")),
            ("/a", with(200, "1")),
            ("/a", with(304, "2")),
            ("/a", with(304, "")),
            ("/b", with(304, "")),
        ]);
        let got: Vec<_> =
            read.iter().map(|own| format!("{} {}", own.status, own.body.escape_ascii())).collect();
        assert_eq!(got, ["200 1", "200 1", "200 2", "200 2", "0 "]);
        assert_eq!(read[2].header("content-type"), Some("text/css"));
    }

    #[test]
    fn text_gets_its_charset_back_or_is_relabelled() {
        for (kind, text, bytes, label) in [
            ("text/html; charset=ISO-8859-1", "ü", &b"\xfc"[..], "text/html; charset=ISO-8859-1"),
            (
                "text/html",
                "<meta charset=shift_jis>あ",
                b"<meta charset=shift_jis>\x82\xa0",
                "text/html",
            ),
            ("text/html; charset=utf-16", "a", b"a", "text/html; charset=utf-8"),
            ("text/javascript", "ü", "ü".as_bytes(), "text/javascript; charset=utf-8"),
        ] {
            let headers = json!([{ "name": "content-type", "value": kind }]);
            let read = responses(&[(
                "/",
                json!({ "status": 200, "headers": headers, "content": { "text": text } }),
            )]);
            assert_eq!((&read[0].body[..], read[0].header("content-type")), (bytes, Some(label)));
        }
    }
}
