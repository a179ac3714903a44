//! Saves a run's traffic as HAR 1.2, and answers a run from such a file.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use refrain_browser::{Outcome, Response, Watcher};
use refrain_flow::{Error, Request, Result, Value, shorten};
use serde::Deserialize;
use serde_json::json;

use crate::{Masker, RunOptions, now_ms};

const MAX_FILE: u64 = 512 << 20;
/// They hold logins, which a file that is meant for sharing must not.
const PRIVATE_HEADERS: &[&str] = &["cookie", "set-cookie", "authorization", "proxy-authorization"];
/// They describe the body as it was on the wire, and we keep it decoded.
const WIRE_HEADERS: &[&str] = &["content-encoding", "content-length", "transfer-encoding"];

pub(crate) enum Har {
    Off,
    Saving(Arc<Saving>),
    Playback(Playback),
}

pub(crate) struct Saving {
    path: PathBuf,
    masker: Arc<Masker>,
    entries: Mutex<Vec<Value>>,
}

pub(crate) struct Playback {
    masker: Arc<Masker>,
    /// By method and URL, and again by method and URL without its query.
    responses: Mutex<HashMap<String, VecDeque<Arc<Response>>>>,
}

impl Har {
    pub fn open(options: &RunOptions, masker: &Arc<Masker>) -> Result<Self> {
        match (&options.save_har, &options.from_har) {
            (None, None) => Ok(Self::Off),
            (Some(path), None) => {
                // A place that cannot be written must be found before anything is sent.
                temporary_beside(path).map_err(|error| unwritable(path, error))?;
                Ok(Self::Saving(Arc::new(Saving {
                    path: path.clone(),
                    masker: masker.clone(),
                    entries: Mutex::default(),
                })))
            }
            (None, Some(path)) => Ok(Self::Playback(Playback {
                masker: masker.clone(),
                responses: Mutex::new(read(path)?),
            })),
            (Some(_), Some(_)) => {
                Err(Error::input("a run cannot both save responses and be answered from them"))
            }
        }
    }

    pub fn is_playback(&self) -> bool {
        matches!(self, Self::Playback(_))
    }

    /// Responses to one request come in their saved order, and the last one repeats.
    pub fn answer(&self, request: &Request) -> Option<Response> {
        let Self::Playback(playback) = self else { return None };
        let mut responses = playback.responses.lock();
        let key = keys(&request.method, &playback.masker.mask(request.url.as_str()))
            .into_iter()
            .find(|key| responses.contains_key(key))?;
        let queue = responses.get_mut(&key)?;
        let response = if queue.len() > 1 { queue.pop_front() } else { queue.front().cloned() };
        response.map(Arc::unwrap_or_clone)
    }

    pub fn watcher(&self, request: &Request) -> Option<Box<dyn Watcher>> {
        let Self::Saving(saving) = self else { return None };
        Some(Box::new(Exchange {
            saving: saving.clone(),
            request: request.clone(),
            began_ms: now_ms(),
        }))
    }

    pub fn finish(&self) -> Result<()> {
        let Self::Saving(saving) = self else { return Ok(()) };
        let creator = json!({ "name": "Refrain", "version": env!("CARGO_PKG_VERSION") });
        let har = json!({ "log": { "version": "1.2", "creator": creator, "entries": std::mem::take(&mut *saving.entries.lock()) } });
        let write = || {
            let file = temporary_beside(&saving.path)?;
            std::fs::write(&file, serde_json::to_vec_pretty(&har)?)?;
            file.persist(&saving.path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| unwritable(&saving.path, error))
    }
}

fn temporary_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    if path.is_dir() {
        return Err(std::io::ErrorKind::IsADirectory.into());
    }
    tempfile::NamedTempFile::new_in(std::path::absolute(path)?.parent().unwrap_or(Path::new("/")))
}

fn unwritable(path: &Path, error: std::io::Error) -> Error {
    Error::input(format!("{} cannot be written: {}", path.display(), error.kind()))
        .hint("Give --save-har a file in a folder that exists.")
}

/// Queries often hold a time or a nonce, so the second key does without.
fn keys(method: &str, url: &str) -> [String; 2] {
    let url = url.split('#').next().unwrap_or_default();
    [format!("{method} {url}"), format!("{method} {}?*", url.split('?').next().unwrap_or_default())]
}

struct Exchange {
    saving: Arc<Saving>,
    request: Request,
    began_ms: u64,
}

impl Watcher for Exchange {
    fn wants_body(&self) -> bool {
        true
    }

    fn settled(self: Box<Self>, outcome: &Outcome) {
        let Outcome::Answered(response) = outcome else { return };
        let (request, masker) = (&self.request, &self.saving.masker);
        let pairs = |pairs: &mut dyn Iterator<Item = (String, String)>| -> Vec<Value> {
            let public = pairs
                .filter(|(name, _)| !PRIVATE_HEADERS.contains(&name.to_ascii_lowercase().as_str()));
            public.map(|(name, value)| json!({ "name": masker.mask(&name), "value": masker.mask(&value) })).collect()
        };
        let mut content = json!({ "size": response.body.len(), "mimeType": response.header("content-type").unwrap_or_default() });
        match String::from_utf8(masker.mask_bytes(&response.body)) {
            Ok(text) => content["text"] = text.into(),
            Err(binary) => {
                (content["text"], content["encoding"]) =
                    (BASE64_STANDARD.encode(binary.as_bytes()).into(), "base64".into())
            }
        }
        let time = now_ms().saturating_sub(self.began_ms);
        let mut entry = json!({
            "startedDateTime": humantime::format_rfc3339_millis(std::time::UNIX_EPOCH + std::time::Duration::from_millis(self.began_ms)).to_string(),
            "time": time,
            "request": {
                "method": request.method, "url": masker.mask(request.url.as_str()), "httpVersion": "", "cookies": [],
                "headers": pairs(&mut request.headers.iter().cloned()), "queryString": pairs(&mut request.url.query_pairs().into_owned()),
                "headersSize": -1, "bodySize": request.body().bytes.len(),
            },
            "response": {
                "status": response.status, "statusText": "", "httpVersion": "", "cookies": [], "headers": pairs(&mut response.headers.iter().cloned()),
                "content": content, "redirectURL": masker.mask(response.header("location").unwrap_or_default()), "headersSize": -1, "bodySize": -1,
            },
            "cache": {},
            "timings": { "send": 0, "wait": time, "receive": 0 },
        });
        if !request.body().bytes.is_empty() {
            let text = masker.mask(&String::from_utf8_lossy(&request.body().bytes));
            entry["request"]["postData"] = json!({ "mimeType": request.header("content-type").unwrap_or_default(), "text": text });
        }
        self.saving.entries.lock().push(entry);
    }
}

fn read(path: &Path) -> Result<HashMap<String, VecDeque<Arc<Response>>>> {
    #[derive(Deserialize)]
    struct File {
        log: Log,
    }
    #[derive(Deserialize)]
    struct Log {
        entries: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        request: SavedRequest,
        response: SavedResponse,
    }
    #[derive(Deserialize)]
    struct SavedRequest {
        method: String,
        url: String,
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
    struct Content {
        text: Option<String>,
        encoding: Option<String>,
    }
    let bad = |why: String| {
        Error::input(format!("{} cannot be read as a HAR file: {why}", path.display()))
            .hint("Save one with `refrain run --save-har`.")
    };
    if path.metadata().is_ok_and(|file| file.len() > MAX_FILE) {
        return Err(bad(format!("it is larger than {} MB", MAX_FILE >> 20)));
    }
    let text = std::fs::read_to_string(path).map_err(|error| bad(error.to_string()))?;
    // HAR 1.2 lets a writer add a byte order mark.
    let file: File = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| bad(shorten(&error.to_string(), 200)))?;
    let mut responses: HashMap<_, VecDeque<_>> = HashMap::new();
    for Entry { request, response } in file.log.entries {
        // Browsers save a request that failed with a status of 0 or -1.
        let Ok(status @ 100..1000) = u16::try_from(response.status) else { continue };
        let text = response.content.text.unwrap_or_default();
        let body = match response.content.encoding.as_deref() {
            Some("base64") => BASE64_STANDARD
                .decode(text)
                .map_err(|error| bad(format!("the body for {}: {error}", request.url)))?,
            _ => text.into_bytes(),
        };
        let headers = response.headers.into_iter().filter(|header| {
            !header.name.starts_with(':')
                && !WIRE_HEADERS.contains(&header.name.to_ascii_lowercase().as_str())
        });
        // DevTools joins the values of a repeated header with line breaks.
        let headers: Vec<_> = headers
            .flat_map(|Header { name, value }| {
                value.split('\n').map(|line| (name.clone(), line.to_owned())).collect::<Vec<_>>()
            })
            .collect();
        if let Some((name, _)) = headers.iter().find(|(name, value)| !is_header(name, value)) {
            let (name, url) = (shorten(name, 60), shorten(&request.url, 200));
            return Err(bad(format!("the header `{name}` for {url} is not valid HTTP")));
        }
        let response = Arc::new(Response { status, headers, body });
        keys(&request.method, &request.url)
            .into_iter()
            .for_each(|key| responses.entry(key).or_default().push_back(response.clone()));
    }
    Ok(responses)
}

/// The browser would refuse the whole response, and leave its request waiting.
fn is_header(name: &str, value: &str) -> bool {
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !name.is_empty() && name.bytes().all(is_token) && !value.contains(['\0', '\r'])
}
