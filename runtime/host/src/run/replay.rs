//! Re-executes a macro from its journal, with no browser and no network.

use std::collections::VecDeque;

use async_trait::async_trait;
use refrain_language::{Code, Error, Result, Value, shorten};
use serde_json::json;

use crate::call::{Call, CallHandler, Reply};
use crate::secrets::Vault;
use crate::step_runner::RunPosition;
use crate::store::{CallRecord, Inputs};
use crate::{Host, Macro, Masker, RunStatus, SecretSource};

/// A replay in which every call was the one that the journal holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct Replayed {
    pub calls: u32,
    pub outputs: serde_json::Map<String, Value>,
    /// The outputs that are null because a resume lost them.
    pub lost_outputs: Vec<String>,
    /// How the run itself had ended.
    pub status: RunStatus,
}

impl Host {
    /// Replays a run with its own macro or, to see whether a change matters, with `other`.
    /// `secrets` is asked only if a parameter, a call or a reply held a secret's value.
    pub async fn replay(
        &self,
        run: &str,
        other: Option<&Macro>,
        secrets: &dyn SecretSource,
    ) -> Result<Replayed> {
        let summary = self.store.run(run)?;
        summary.require_macro()?;
        let (own, inputs) = self.store.inputs_of(&summary)?;
        let vault = if Masker::is_concealed(&json!([inputs, self.store.calls(run)?])) {
            let mut listed = own.manifest().clone();
            // What a sign-in flow enters is concealed too.
            if let Some(site) = inputs["base"].as_str().and_then(|base| base.parse().ok())
                && let Some(entry) = self.store.sign_in(&site).ok().filter(|_| listed.signed_in)
            {
                listed.secrets.extend(self.store.sign_in_macro(&entry)?.manifest().secrets.clone());
            }
            Vault::open(&listed, secrets, &self.store).await?
        } else {
            Vault::default()
        };
        let code = other.unwrap_or(&own);
        let mut calls = self.current_calls(run, &vault)?;
        // Calls after this marker came from the host, so the replay stops there.
        let mark = Call::DoneByHand.digest();
        let cut = calls.iter().position(|call| call.digest == mark);
        calls.truncate(cut.unwrap_or(usize::MAX));
        let mut journal = JournalReplayer {
            calls: calls.into(),
            masker: &vault.masker,
            position: RunPosition::default(),
            is_whole: cut.is_none()
                && matches!(summary.status, RunStatus::Done | RunStatus::Skipped),
            has_ended: false,
        };
        let result = self.sandbox.load(code)?.run(&reveal(&vault, inputs)?, &mut journal).await;
        let divergence = match (result, journal.calls.front()) {
            (Err(error), _) if error.code == Code::Diverged => Some(error),
            (_, Some(next)) => {
                Some(diverged(next.position, &format!("`{}`", next.summary), "ended"))
            }
            (Err(error), None) if journal.is_whole => Some(diverged(
                journal.position.next_call,
                "a successful end",
                &format!("failed: {error}"),
            )),
            (Ok(()), None)
                if summary.error.is_some_and(|error| error.code.is_catchable())
                    && !journal.has_ended =>
            {
                Some(diverged(journal.position.next_call, "a failure", "ended successfully"))
            }
            _ => None,
        };
        if cut.is_some() {
            for call in journal.position.missing_outputs(&code.manifest) {
                journal.position.count(&call);
            }
        }
        let RunPosition { next_call: calls, lost_outputs, .. } = journal.position;
        let outputs = vault.masker.mask_outputs(journal.position.outputs);
        divergence.map_or(
            Ok(Replayed { calls, outputs, lost_outputs, status: summary.status }),
            |error| Err(vault.masker.mask_error(error)),
        )
    }

    /// The calls that no resume has superseded, in order, with their secrets revealed.
    pub(super) fn current_calls(&self, run: &str, vault: &Vault) -> Result<Vec<CallRecord>> {
        let mut calls = self.store.calls(run)?;
        calls.retain(|call| !call.is_superseded);
        vault.recall_codes(&json!(calls))?;
        for call in &mut calls {
            call.reply =
                call.reply.take().map(|reply| vault.masker.reveal_reply(reply)).transpose()?;
        }
        Ok(calls)
    }
}

pub(super) fn reveal(vault: &Vault, inputs: Value) -> Result<Inputs> {
    vault.recall_codes(&inputs)?;
    serde_json::from_value(vault.masker.reveal(inputs)).map_err(|error| {
        Error::new(Code::Store, format!("the run's inputs cannot be read: {error}"))
    })
}

/// Refuses a call that is not the one in the journal.
pub(super) fn compare(record: &CallRecord, call: &Call, masker: &Masker) -> Result<()> {
    // A journal of 0.1.0 has the digest of the call as it was made.
    if record.digest == call.digest() || record.digest == call.stored_digest(masker) {
        return Ok(());
    }
    let made = shorten(&masker.mask(&call.to_string()), 500);
    let difference = if made == record.summary {
        "made it with other options".to_owned()
    } else {
        format!("made `{made}`")
    };
    Err(diverged(record.position, &format!("`{}`", record.summary), &difference))
}

fn diverged(position: u32, journalled: &str, happened: &str) -> Error {
    Error::new(
        Code::Diverged,
        format!(
            "call {} differs: the journal has {journalled}, and the macro {happened}",
            position + 1
        ),
    )
}

struct JournalReplayer<'a> {
    masker: &'a Masker,
    calls: VecDeque<CallRecord>,
    position: RunPosition,
    /// The run succeeded, so its journal holds every call.
    is_whole: bool,
    /// The macro has been stopped where the run was.
    has_ended: bool,
}

#[async_trait]
impl CallHandler for JournalReplayer<'_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let record = self.calls.pop_front();
        match &record {
            Some(record) => compare(record, &call, self.masker)?,
            None if self.is_whole => {
                return Err(diverged(
                    self.position.next_call,
                    "no more calls",
                    &format!("made `{}`", shorten(&self.masker.mask(&call.to_string()), 500)),
                ));
            }
            None => {}
        }
        if record.is_some() {
            self.position.count(&call);
        }
        let reply = record.and_then(|record| record.reply).filter(|reply| {
            reply.is_lost(&call)
                || !reply.result.as_ref().is_err_and(|error| !error.code.is_catchable())
        });
        self.has_ended = reply.is_none();
        reply.ok_or_else(|| Error::new(Code::Interrupted, "the run ended here"))
    }
}
