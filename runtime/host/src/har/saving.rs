//! Writes a run's traffic to a HAR file, masked and without its logins.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use refrain_browser::{Outcome, Response, Watcher};
use refrain_language::{Error, Request, Result, Value};
use serde_json::json;

use crate::{Masker, now_ms};

/// They hold logins, which a file that is meant for sharing must not.
const PRIVATE_HEADERS: &[&str] = &["cookie", "set-cookie", "authorization", "proxy-authorization"];

pub(crate) struct Saving {
    path: PathBuf,
    masker: Arc<Masker>,
    entries: Mutex<Vec<Value>>,
}

impl Saving {
    pub fn open(path: &Path, masker: &Arc<Masker>) -> Result<Self> {
        // Fail on an unwritable path now, before anything is sent.
        temporary_beside(path).map_err(|error| unwritable(path, error))?;
        Ok(Self { path: path.into(), masker: masker.clone(), entries: Mutex::default() })
    }

    pub fn watcher(self: &Arc<Self>, request: &Request) -> Box<dyn Watcher> {
        Box::new(Exchange { saving: self.clone(), request: request.clone(), began_ms: now_ms() })
    }

    pub fn finish(&self) -> Result<()> {
        let har = document(std::mem::take(&mut *self.entries.lock()));
        let write = || {
            let file = temporary_beside(&self.path)?;
            std::fs::write(&file, serde_json::to_vec_pretty(&har)?)?;
            file.persist(&self.path).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error| unwritable(&self.path, error))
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
        let times = (self.began_ms, now_ms().saturating_sub(self.began_ms));
        let entry = entry(&self.request, response, times, &self.saving.masker, PRIVATE_HEADERS);
        self.saving.entries.lock().push(entry);
    }
}

pub(crate) fn document(entries: Vec<Value>) -> Value {
    let creator = json!({ "name": "Refrain", "version": env!("CARGO_PKG_VERSION") });
    json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })
}

/// The headers that are named in `private` are left out.
pub(crate) fn entry(
    request: &Request,
    response: &Response,
    (began_ms, time): (u64, u64),
    masker: &Masker,
    private: &[&str],
) -> Value {
    let pairs = |pairs: &mut dyn Iterator<Item = (String, String)>| -> Vec<Value> {
        let public =
            pairs.filter(|(name, _)| !private.contains(&name.to_ascii_lowercase().as_str()));
        public
            .map(
                |(name, value)| json!({ "name": masker.mask(&name), "value": masker.mask(&value) }),
            )
            .collect()
    };
    let mut content = json!({ "size": response.body.len(), "mimeType": response.header("content-type").unwrap_or_default() });
    match String::from_utf8(masker.mask_bytes(&response.body)) {
        Ok(text) => content["text"] = text.into(),
        Err(binary) => {
            (content["text"], content["encoding"]) =
                (BASE64_STANDARD.encode(binary.as_bytes()).into(), "base64".into())
        }
    }
    let mut entry = json!({
        "startedDateTime": humantime::format_rfc3339_millis(std::time::UNIX_EPOCH + std::time::Duration::from_millis(began_ms)).to_string(),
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
        entry["request"]["postData"] =
            json!({ "mimeType": request.header("content-type").unwrap_or_default(), "text": text });
    }
    entry
}
