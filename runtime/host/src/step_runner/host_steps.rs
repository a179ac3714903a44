//! The steps that the host performs itself, as they need its secrets, base, responses, routes or
//! folder.

use std::time::Duration;

use refrain_browser::Deadline;
use refrain_language::http::address::{self, AddressPattern};
use refrain_language::{Action, Code, Error, Operation, Result, Step, Value};
use url::Url;

use super::{StepRunner, downloads};
use crate::Masker;
use crate::gate::{Role, Roles};

const MAX_SCREENSHOTS: u32 = 100;

impl StepRunner<'_> {
    /// Returns `None` for a step that is the browser's to perform.
    pub(super) async fn perform_in_host(
        &self,
        step: &Step,
        roles: &Roles,
        deadline: &Deadline,
    ) -> Result<Option<Value>> {
        let role = &roles.own;
        Ok(Some(match &step.action {
            Action::Pause { milliseconds } => {
                tokio::time::sleep(Duration::from_millis((*milliseconds).into())).await;
                Value::Null
            }
            Action::ReadUrl => self.context.url().into(),
            Action::ReadUrlParts => {
                self.masked(&self.context.url()).as_ref().map(address::parts).into()
            }
            Action::IsAt { pattern } => {
                let waits = step.options.timeout_ms.map(|_| deadline);
                self.is_at(pattern, role, waits).await?.into()
            }
            Action::ExpectUrl { pattern } if self.is_at(pattern, role, Some(deadline)).await? => {
                Value::Null
            }
            Action::ExpectUrl { pattern } => {
                return Err(Error::new(
                    Code::Expect,
                    format!("the address {} does not fit {pattern}", self.context.url()),
                ));
            }
            Action::ReadResponse { pattern } => tokio::select! {
                biased;
                json = self.gate.take_response(pattern, roles) => json?,
                () = deadline.passed() => return Err(no_response(pattern, roles)),
            },
            Action::MarkResponses => self.gate.mark_responses().into(),
            Action::ReadNextResponse { mark } => tokio::select! {
                biased;
                response = self.gate.next_response(*mark, roles) => response?,
                () = deadline.passed() => {
                    return Err(no_response("a request that is listed under `responses`", roles));
                }
            },
            Action::Screenshot => self.save_screenshot().await?,
            Action::Operate(Operation::AddRoute(route))
                if let Some(session) = &self.gate.rules.session =>
            {
                session.routes.lock().add(route)?.into()
            }
            Action::Operate(Operation::RemoveRoutes { pattern })
                if let Some(session) = &self.gate.rules.session =>
            {
                session.routes.lock().remove(pattern.as_deref()).into()
            }
            _ => return Ok(None),
        }))
    }

    /// Match against the masked URL, or wildcard patterns could probe for a secret in it.
    fn masked(&self, url: &str) -> Option<Url> {
        self.reply_masker().mask(url).parse().ok()
    }

    async fn is_at(&self, pattern: &str, role: &Role, waits: Option<&Deadline>) -> Result<bool> {
        let pattern: AddressPattern =
            pattern.parse().map_err(|error| Error { code: Code::Macro, ..error })?;
        loop {
            let url = self.context.url();
            let fits =
                self.masked(&url).is_some_and(|url| pattern.matches(&url, role.base.as_ref()));
            let Some(deadline) = waits.filter(|_| !fits) else { return Ok(fits) };
            tokio::select! {
                changed = self.context.url_changes(&url) => changed?,
                () = deadline.passed() => return Ok(false),
            }
        }
    }

    async fn save_screenshot(&self) -> Result<Value> {
        if self.screenshots > MAX_SCREENSHOTS {
            return Err(Error::new(
                Code::Limit,
                format!("the macro went past its limit of {MAX_SCREENSHOTS} screenshots"),
            ));
        }
        let jpeg = self.context.screenshot(&self.file_masker().visible_forms()).await;
        let jpeg = jpeg.ok_or_else(|| {
            Error::new(Code::Timeout, "the page kept changing during a screenshot")
        })?;
        Ok(downloads::keep(Ok(&jpeg[..]), "screenshot.jpg", &self.downloads)?
            .to_string_lossy()
            .into())
    }
}

fn no_response(pattern: &str, roles: &Roles) -> Error {
    let error = Error::new(Code::Expect, format!("no new response came to {pattern}"));
    match roles.callers.is_empty() {
        true => error,
        false => {
            error.hint("A callee reads only responses that also fit its callers' `responses`.")
        }
    }
}

/// Masked first, as Markdown's escapes would hide a secret from the masker.
pub(super) fn markdown(html: &Value, masker: &Masker) -> Result<Value> {
    let Some(html) = html.as_str() else { return Ok(Value::Null) };
    let markdown = htmd::convert(masker.mask(html));
    markdown.map(Value::from).map_err(|error| {
        Error::new(Code::Macro, format!("the page cannot be read as Markdown: {error}"))
    })
}
