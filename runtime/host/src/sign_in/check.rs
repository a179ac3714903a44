//! Tells whether a login works: the page on which the sign-in ended loads, stays, and asks for no password.

use refrain_browser::Checkpoint;
use refrain_language::{Action, Code, Error, Flow, FlowStep, Result, Statement, Target, Template};
use url::Url;

use super::SignIn;
use crate::store::Evidence;
use crate::{Host, Macro, RunOptions};

/// A login that has expired costs this much.
const TIMEOUT_MS: u32 = 5000;
const SIGN_IN_LINKS: &str =
    "a:is([href*=login i], [href*=signin i], [href*=sign-in i], [href*=sign_in i])";

impl SignIn {
    /// Gives the login as it is afterwards, or the reason why it does not work.
    pub(super) async fn check(
        &self,
        host: &Host,
        options: &RunOptions,
        login: Checkpoint,
    ) -> Result<Result<Checkpoint, Error>> {
        let limited = |all: Checkpoint| all.login_for(&self.entry.page, &self.entry.other_hosts);
        let before = limited(login);
        Ok(match self.run_check(host, options, before.clone()).await? {
            (Some(refusal), _) => Err(refusal),
            (None, after) if after.has_storage() => Ok(limited(after)),
            (None, _) => Ok(before),
        })
    }

    /// Gives the check's failure, and the browser's state at its end.
    pub(super) async fn run_check(
        &self,
        host: &Host,
        options: &RunOptions,
        login: Checkpoint,
    ) -> Result<(Option<Error>, Checkpoint)> {
        let code = match Macro::from_own_flow(&self.check_flow()) {
            Ok(code) => code,
            Err(error) => return Ok((Some(error), login)),
        };
        let (finished, after) = self.run(host, &code, options, login).await?;
        // An expired login is no failure that anyone need look into.
        if finished.sent.is_empty() && !finished.is_sent_unknown {
            host.store.remove_run(&finished.run, code.digest())?;
        }
        Ok((finished.error, after))
    }

    /// Whether this is where the site sends those who are signed out. It may be a page for everyone too.
    pub fn is_signed_out_page(&self, address: &str) -> bool {
        let signed_out = self.entry.signed_out_page.as_ref();
        signed_out.is_some_and(|page| address.parse().map(without_query).as_ref() == Ok(page))
    }

    /// Fails a run that has ended well, if its login no longer works.
    pub async fn confirm(
        &self,
        host: &Host,
        options: &RunOptions,
        state: Checkpoint,
    ) -> Result<()> {
        self.check(host, options, state).await?.map(drop).map_err(|_| {
            Error::new(Code::SignIn, format!("the run was signed out of {} before its end", self.entry.site()))
                .hint("The site may have ignored its writes, so look before you run it again. If a step signs out, remove it.")
        })
    }

    fn check_flow(&self) -> Flow {
        let mut header = self.code.manifest().clone();
        header.name = "check of a login".into();
        (header.gates, header.passes, header.macros, header.outputs) = Default::default();
        header.secrets.retain(|secret| secret.basic.is_some());
        let place = without_query(self.entry.page.clone());
        let gone = |selector: &str| {
            let target = Target::new("css", Some(Template::literal(selector)));
            FlowStep::new(Action::ExpectGone { target })
        };
        let checks = [
            FlowStep::new(Action::ExpectUrl { pattern: Template::literal(place.as_str()) }),
            gone("input[type=password]"),
        ];
        let own = match self.entry.evidence {
            Evidence::Page => Vec::new(),
            Evidence::LastExpects => self.last_expects(),
            Evidence::NoSignInLink => vec![gone(SIGN_IN_LINKS)],
        };
        let checks = own.into_iter().chain(checks).map(|mut step| {
            step.timeout_ms.get_or_insert(TIMEOUT_MS);
            step
        });
        let goto = FlowStep::new(Action::Goto { url: Template::literal(self.entry.page.as_str()) });
        let steps = [goto].into_iter().chain(checks).map(Statement::from).collect();
        Flow { header, steps, cleanup: Vec::new() }
    }

    pub(super) fn last_expects(&self) -> Vec<FlowStep> {
        let steps = self.code.flow().map(|flow| flow.steps).unwrap_or_default();
        let acts = steps.iter().filter(|step| **step != Statement::SetUpDone).rev();
        let expects = acts.map_while(Statement::as_act).take_while(|step| {
            matches!(step.action, Action::Expect { .. } | Action::ExpectGone { .. })
        });
        expects.map(|step| step.clone().without_ticket()).collect()
    }
}

/// A query often holds a token, or the page to return to.
pub(super) fn without_query(mut url: Url) -> Url {
    url.set_query(None);
    let route = url.fragment().and_then(|own| own.split('?').next()).map(str::to_owned);
    url.set_fragment(route.as_deref());
    url
}
