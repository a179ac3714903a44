//! A trace's requests, which are entries of HAR with their bodies in files.

use std::io;
use std::time::{Duration, UNIX_EPOCH};

use refrain_browser::MonitoredRequest;
use refrain_language::Value;
use serde_json::json;

use super::events::Events;
use super::masking::{mask_header, mask_request_body, mask_response_body, mask_url};

impl Events {
    pub(super) fn request(&mut self, request: MonitoredRequest) -> io::Result<()> {
        let is_asset = request.is_asset();
        let MonitoredRequest { at_ms, tab, frame, exchange, response_body, .. } = request;
        let url = mask_url(&self.masker, &exchange.url);
        self.tokens.learn_fields(url.split_once('?').unwrap_or_default().1);
        let parsed = url::Url::parse(&url);
        let query = parsed.iter().flat_map(|url| url.query_pairs());
        let query: Vec<_> =
            query.map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let mut sent = json!({
            "method": exchange.method, "url": url, "httpVersion": "", "cookies": [],
            "headers": self.headers(&exchange.request_headers), "queryString": query,
            "headersSize": -1, "bodySize": -1,
        });
        if let Some(body) = &exchange.request_body {
            let body = mask_request_body(&self.masker, body);
            self.tokens.learn_fields(&body);
            sent["postData"] = json!({
                "mimeType": self.header(&exchange.request_headers, "content-type"), "text": "", "params": [],
                "_sha1": self.archive.add_resource(body.as_bytes(), "txt")?,
            });
        }

        let kind = self.masker.mask(&exchange.media_type);
        let size = response_body.as_ref().map_or(-1, |body| body.len() as i64);
        let mut content = json!({ "size": size, "mimeType": kind });
        if let Some(body) = response_body.filter(|body| !body.is_empty()) {
            if kind.contains("html") {
                self.tokens.learn_markup(&String::from_utf8_lossy(&body));
            }
            let body = mask_response_body(&self.masker, &body, is_asset);
            if let (Ok(text), true) = (std::str::from_utf8(&body), kind.contains("json")) {
                self.tokens.learn_fields(text);
            }
            let name = self.archive.add_resource(&body, ending_of(&kind))?;
            self.assets.extend(is_asset.then(|| (url.clone(), name.clone())));
            content["_sha1"] = name.into();
        } else if let Some(name) = self.assets.get(&url) {
            // A repeated asset comes without its body, and the viewer uses the latest entry.
            content["_sha1"] = name.as_str().into();
        }
        let mut received = json!({
            "status": exchange.status.map_or(-1, i32::from), "httpVersion": "", "cookies": [],
            "statusText": self.masker.mask(&exchange.status_text), "content": content,
            "headers": self.headers(&exchange.response_headers), "headersSize": -1, "bodySize": size,
            "redirectURL": self.header(&exchange.response_headers, "location"), "_transferSize": size,
        });
        if is_asset {
            let headers = received["headers"].as_array_mut().into_iter().flatten();
            headers.filter_map(Value::as_object_mut).flatten().for_each(|own| to_ascii(own.1));
        }
        if let Some(failure) = exchange.failure {
            received["_failureText"] = failure.into();
        }

        let began = UNIX_EPOCH + Duration::from_millis(at_ms as u64);
        let took = exchange.milliseconds.map_or(-1, |time| time as i64);
        let entry = json!({
            "pageref": tab, "_frameref": frame, "_resourceType": exchange.kind,
            "startedDateTime": humantime::format_rfc3339_millis(began).to_string(),
            "_monotonicTime": self.time(at_ms), "time": took, "request": sent, "response": received,
            "cache": {}, "timings": { "send": -1, "wait": took, "receive": -1 },
        });
        self.archive
            .add_request(&json!({ "type": "resource-snapshot", "snapshot": entry }).to_string())
    }

    fn headers(&mut self, headers: &[(String, String)]) -> Vec<Value> {
        let masked = headers.iter().map(|(name, value)| {
            self.tokens.learn_header(name, value);
            json!({ "name": self.masker.mask(name), "value": mask_header(&self.masker, name, value) })
        });
        masked.collect()
    }

    fn header(&self, headers: &[(String, String)], wanted: &str) -> String {
        let found = headers.iter().find(|(name, _)| name == wanted);
        found.map_or(String::new(), |(name, value)| mask_header(&self.masker, name, value))
    }
}

/// The viewer serves an asset with its headers, and fails on a mask or a line break in one.
fn to_ascii(text: &mut Value) {
    let line = text.as_str().unwrap_or_default().replace('\n', ", ");
    *text = line.replace(|own: char| !own.is_ascii(), "*").into();
}

fn ending_of(media_type: &str) -> &'static str {
    let endings = ["css", "html", "json", "svg", "png"];
    endings.into_iter().find(|ending| media_type.contains(ending)).unwrap_or("dat")
}
