//! Runs with a gate and a journal but no macro: sessions, and requests for a grant.

use std::sync::Arc;

use refrain_language::{Code, Error, Manifest, Result, shorten};

use crate::gate::{Asker, Gate, RunRules, SessionGate};
use crate::har::Har;
use crate::secrets::Vault;
use crate::store::{Inputs, Journal, RunLock, SESSION_JOB};
use crate::{Answer, Host, Macro, RunOptions, RunStatus, Subject, now_ms, requests};

impl Host {
    pub(crate) fn begin_without_macro(
        &self,
        manifest: &Manifest,
        options: &RunOptions,
        session: Option<Arc<SessionGate>>,
    ) -> Result<(Gate, RunLock)> {
        let code = Macro::without_code(manifest)?;
        let inputs = Inputs { started_ms: now_ms(), ..Inputs::default() };
        let (run, lock) =
            self.store.begin_run(&code, SESSION_JOB, &serde_json::json!(inputs), false)?;
        let (vault, mut rules) = (Vault::default(), RunRules::new(&code, &inputs, options));
        rules.session = session;
        let journal = Journal {
            store: self.store.clone(),
            run,
            masker: vault.masker.clone(),
            is_session: true,
        };
        let asker = Asker::new(options, &self.config);
        Ok((Gate::new(rules, journal, vault, asker, Har::Off), lock))
    }

    /// Asks the approver for each grant that a macro lacks, and stores those that are given. The
    /// macro does not run, and its secrets are not fetched.
    pub async fn request_grants(&self, code: &Macro, options: &RunOptions) -> Result<()> {
        for ungranted in self.store.ungranted(code)? {
            let manifest = ungranted.manifest();
            let name = Manifest::new(format!("grant of {}", shorten(&manifest.name, 40)));
            let (gate, _lock) = self.begin_without_macro(&name, options, None)?;
            let subject = Subject::Grant {
                name: manifest.name.clone(),
                digest: ungranted.digest().to_owned(),
                requests: requests(manifest)
                    .into_iter()
                    .chain(crate::describe::since_last_grant(&self.store, ungranted)?)
                    .map(|(heading, entries)| (heading.to_owned(), entries))
                    .collect(),
            };
            let what = subject.summary();
            let answer = options.cancel.run_until_cancelled(gate.ask(subject, None, None)).await;
            let result = match answer.transpose()? {
                Some(Some(Answer::Yes(_))) => self.store.grant(ungranted),
                Some(Some(Answer::No(by))) => {
                    Err(Error::new(Code::Denied, format!("{what} was denied by {by}")))
                }
                Some(_) => {
                    Err(Error::new(Code::GrantRequired, format!("no one answered about {what}")))
                }
                None => Err(Error::new(Code::Interrupted, "the request was withdrawn")),
            };
            let status = if result.is_ok() { RunStatus::Done } else { RunStatus::Failed };
            self.store.end_run(&gate.journal.run, status, result.as_ref().err(), None)?;
            result?;
        }
        Ok(())
    }
}
