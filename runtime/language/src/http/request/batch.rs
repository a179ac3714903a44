//! Takes a batch apart into its calls, each of which is judged as a request of its own.

use serde_json::value::RawValue;

use super::{Body, Request};
use crate::http::fields::Entries;
use crate::http::vocabulary::is_naming_field;

/// A longer or larger batch is one request whose fields cannot be read.
const MAX_CALLS: usize = 200;
const MAX_BODY: usize = 4 << 20;

impl Request {
    /// The calls of a batch, or else the request itself.
    pub fn calls(&self) -> &[Request] {
        if self.batch().is_empty() { std::slice::from_ref(self) } else { self.batch() }
    }

    /// Empty for a request that is no batch.
    pub fn batch(&self) -> &[Request] {
        self.batch.get_or_init(|| {
            let is_readable = !self.body.is_partial && self.body.bytes.len() <= MAX_BODY;
            let calls = is_readable.then(|| self.calls_in_path().or_else(|| self.calls_in_body()));
            calls.flatten().unwrap_or_default()
        })
    }

    /// As in JSON-RPC: a list of objects that each name their operation, perhaps under one key.
    fn calls_in_body(&self) -> Option<Vec<Request>> {
        let label = self.header("content-type").unwrap_or_default().to_ascii_lowercase();
        (!label.contains("form")).then_some(())?;
        let json = std::str::from_utf8(&self.body.bytes).ok()?;
        let list = match serde_json::from_str::<Entries<'_>>(json).ok().map(|object| object.0) {
            Some(entries) => <[_; 1]>::try_from(entries).ok()?[0].1.get(),
            None => json,
        };
        let items: Vec<&RawValue> = serde_json::from_str(list).ok()?;
        (items.len() <= MAX_CALLS).then_some(())?;
        let call = |item: &&RawValue| {
            let call = self.with(self.url.clone(), item.get());
            let is_named = call.fields()?.0.iter().any(|field| is_naming_field(&field.name));
            (is_named && item.get().starts_with('{')).then_some(call)
        };
        items.iter().map(call).collect()
    }

    /// As in tRPC: `/trpc/a,b?batch=1`, with the inputs under `0` and `1`.
    fn calls_in_path(&self) -> Option<Vec<Request>> {
        self.url.query_pairs().find(|(key, _)| key == "batch")?;
        let (folder, names) = self.url.path().rsplit_once('/')?;
        let names = names.replace("%2C", ",").replace("%2c", ",");
        (2..=MAX_CALLS).contains(&names.split(',').count()).then_some(())?;
        // Calls without their unreadable body would pass a rule that asks for a field's absence.
        let body = if self.body.bytes.is_empty() { b"{}" } else { &self.body.bytes[..] };
        let inputs: Entries<'_> = serde_json::from_slice(body).ok()?;
        let call = |(index, name): (usize, &str)| {
            let mut url = self.url.clone();
            url.set_path(&format!("{folder}/{name}"));
            let own = inputs.0.iter().filter(|(key, _)| *key == index.to_string());
            let own: Vec<_> = own.map(|(_, input)| format!(r#""0":{}"#, input.get())).collect();
            self.with(url, &format!("{{{}}}", own.join(",")))
        };
        Some(names.split(',').enumerate().map(call).collect())
    }

    fn with(&self, url: url::Url, body: &str) -> Request {
        let body = Body { bytes: body.into(), is_partial: false };
        let call = Self::new(self.method.clone(), url, self.headers.clone(), body);
        Self { cause: self.cause, batch: Vec::new().into(), ..call }
    }
}
