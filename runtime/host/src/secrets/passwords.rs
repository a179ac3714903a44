//! Passwords in a live session that were typed as plain text, and never declared as secrets.

use refrain_flow::operation::Exchange;
use refrain_flow::{Body, Request};

use super::Masker;

impl Masker {
    /// One that is short, or may be a word, would blot out too much of a page. Its field still hides it.
    pub(crate) fn add_typed_password(&self, password: &str) {
        let may_be_word =
            password.len() <= 8 && password.bytes().all(|byte| byte.is_ascii_lowercase());
        if password.len() >= 6 && !may_be_word && self.mask(password) != "••••••" {
            // One that is too long to be masked is no password.
            let _ = self.add("a typed password", password);
        }
    }
}

/// A request's body as `text`, with the values of its password fields masked.
pub(crate) fn without_passwords(request: &Request, text: String) -> String {
    let masker = Masker::default();
    // Whatever is past the first few is no login.
    request
        .passwords()
        .iter()
        .take(8)
        .for_each(|password| drop(masker.add("a password", password)));
    masker.mask(&text)
}

pub(crate) fn hide_passwords_in(exchange: &mut Exchange) {
    if let (Some(text), Ok(url)) = (exchange.request_body.take(), exchange.url.parse()) {
        let body = Body { bytes: text.clone().into(), is_partial: false };
        let request = Request::new(&exchange.method, url, exchange.request_headers.clone(), body);
        exchange.request_body = Some(without_passwords(&request, text));
    }
}
