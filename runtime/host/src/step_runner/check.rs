//! Checks a step against its manifest before it runs.

use refrain_language::{
    Action, Capability, Code, Error, ExpectedWrite, Operation, ParamType, Result, Step, Ticket,
    shorten,
};
use url::Url;

use crate::gate::{Role, Roles, RunRules, SessionGate};

const MAX_TIMEOUT_MS: u32 = 24 * 3600 * 1000;

/// Returns the step with its URL and paths made absolute, and the writes of its ticket.
pub(super) fn check<'a>(
    rules: &RunRules,
    roles: &'a Roles,
    step: &Step,
) -> Result<(Step, &'a [ExpectedWrite])> {
    let own = &roles.own;
    let require = |capability: Capability| match roles.can(capability) {
        true => Ok(()),
        false => Err(violation(format!(
            "the manifest does not list the capability `{}`",
            capability.as_str()
        ))),
    };
    let mut step = step.clone();
    if let Some(session) = &rules.session {
        check_in_session(session, &mut step.action)?;
    }
    let is_session = rules.session.is_some();
    match &mut step.action {
        // These belong to no site, and their requests still pass the gate.
        Action::Goto { url }
            if is_session && (url == "about:blank" || url.starts_with("data:")) => {}
        Action::Upload { .. } if is_session => {}
        Action::Operate(_) if !is_session => {
            return Err(violation("only a live session can do that".into()));
        }
        Action::Fetch { url, .. } => {
            require(Capability::Fetch)?;
            *url = resolve_url(roles, url)?.into();
        }
        Action::Goto { url } => *url = resolve_url(roles, url)?.into(),
        Action::Upload { files, .. } => {
            require(Capability::Upload)?;
            *files =
                files.iter().map(|file| resolve_file(rules, roles, file)).collect::<Result<_>>()?;
        }
        Action::Evaluate { .. } => require(Capability::Eval)?,
        Action::ReadResponse { pattern }
            if !own.manifest.responses.iter().any(|listed| listed.to_string() == *pattern) =>
        {
            return Err(violation(format!(
                "the manifest does not list `{}` under `responses`",
                shorten(pattern, 200)
            )));
        }
        Action::MarkResponses | Action::ReadNextResponse { .. }
            if own.manifest.responses.is_empty() =>
        {
            return Err(violation("the manifest lists nothing under `responses`".into())
                .hint("List the request whose response is awaited, as in `responses: [\"GET /api/orders\"]`."));
        }
        Action::Pause { milliseconds } => step.options.timeout_ms = Some(*milliseconds),
        _ => {}
    }
    if step.options.downloads {
        require(Capability::Download)?;
    }
    if step.options.timeout_ms > Some(MAX_TIMEOUT_MS) {
        return Err(Error::new(Code::Limit, "a step's timeout may be at most 24 hours"));
    }
    let writes = match &step.options.ticket {
        None => &[],
        Some(_) if step.action.is_observation() => {
            return Err(violation(
                "a step that only looks at the page cannot have a gate or writes".into(),
            ));
        }
        Some(ticket @ (Ticket::Gate(name) | Ticket::Pass(name))) => {
            own.manifest.writes(ticket).ok_or_else(|| {
                violation(format!(
                    "the manifest does not list the gate or pass `{}`",
                    shorten(name, 64)
                ))
            })?
        }
    };
    Ok((step, writes))
}

/// The person's own command may name any file. A snippet's have been checked already.
fn check_in_session(session: &SessionGate, action: &mut Action) -> Result<()> {
    match action {
        Action::Evaluate { .. }
        | Action::Operate(Operation::Evaluate { .. } | Operation::AddRoute(_)) => {
            session.admit_script()
        }
        Action::Upload { files, .. }
        | Action::Operate(Operation::ChooseFiles { files } | Operation::Drop { files, .. }) => {
            files.iter_mut().try_for_each(|file| {
                let found = crate::run::existing_file(file.as_ref());
                *file = found.map_err(|error| Error { hint: None, ..error })?;
                Ok(())
            })
        }
        _ => Ok(()),
    }
}

fn violation(rule: String) -> Error {
    Error::new(Code::Sandbox, rule)
}

/// The gate checks the run's site list per request, where it also sees redirects.
fn resolve_url(roles: &Roles, text: &str) -> Result<Url> {
    let base = roles.own.base.as_ref();
    let url = Url::options().base_url(base).parse(text).map_err(|error| match error {
        url::ParseError::RelativeUrlWithoutBase => {
            Error::input(format!("`{}` is relative, and there is no base", shorten(text, 80)))
                .hint("Pass --base, or add `base:` to the flow.")
        }
        other => Error::new(
            Code::Navigation,
            format!("`{}` is not a valid address: {other}", shorten(text, 80)),
        ),
    })?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(violation(format!(
            "only http and https addresses may be opened, not `{}:`",
            shorten(url.scheme(), 20)
        )));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(violation("an address must not hold a user name or a password".into())
            .hint("Declare a secret with `basic: USER`."));
    }
    roles.check_address(&url).map(|()| url)
}

fn resolve_file(rules: &RunRules, roles: &Roles, path: &str) -> Result<String> {
    let may_read = |role: &Role| {
        let mut file_params =
            role.manifest.params.iter().filter(|(_, param)| param.kind == ParamType::File);
        file_params.any(|(name, _)| role.params.get(name).is_some_and(|value| value == path))
            || role.manifest.files.iter().any(|listed| listed == path)
    };
    if !roles.all().all(may_read) {
        return Err(violation(format!(
            "`{}` is neither a file parameter nor a file that the manifest lists",
            shorten(path, 200)
        )));
    }
    crate::run::existing_file(&rules.inputs.files_from.join(path))
}

#[cfg(test)]
mod tests {
    use refrain_language::{Manifest, Params, Value};

    use super::*;
    use crate::RunOptions;
    use crate::fixtures::{button, empty_macro, manifest, step};
    use crate::run::prepare;

    fn roles(capabilities: &[Capability]) -> Roles {
        let mut manifest = manifest("{ name: string }");
        manifest.capabilities = capabilities.into();
        manifest
            .gates
            .insert("pay".into(), vec![ExpectedWrite::once("POST /pay".parse().unwrap())]);
        let base = manifest.base.clone();
        Roles::new(manifest.into(), Params::new(), base)
    }

    fn checked(roles: &Roles, step: &Step) -> Result<(Action, usize)> {
        let options = RunOptions { base: roles.own.base.clone(), ..RunOptions::default() };
        let code = empty_macro();
        let rules = RunRules::new(&code, &prepare::inputs(code.manifest(), &options)?, &options);
        check(&rules, roles, step).map(|(step, writes)| (step.action, writes.len()))
    }

    fn goto(url: &str) -> Step {
        step(Action::Goto { url: url.into() })
    }

    fn gated(action: Action, gate: &str) -> Step {
        let mut step = step(action);
        step.options.ticket = Some(Ticket::Gate(gate.into()));
        step
    }

    fn evaluate() -> Step {
        step(Action::Evaluate { script: "1".into(), argument: Value::Null })
    }

    #[test]
    fn a_step_gets_an_absolute_url_and_the_writes_of_its_gate() {
        let (roles, click) = (roles(&[]), Action::Click { target: button() });
        assert_eq!(checked(&roles, &goto("/a?b")), Ok((goto("http://shop.test/a?b").action, 0)));
        assert_eq!(checked(&roles, &gated(click.clone(), "pay")), Ok((click, 1)));
    }

    #[test]
    fn what_the_manifest_does_not_allow_is_refused() {
        let fetch = Action::Fetch { method: "GET".into(), url: "/".into(), with: Value::Null };
        let upload = Action::Upload { target: button(), files: vec!["unlisted.txt".into()] };
        let mut download = step(Action::Click { target: button() });
        download.options.downloads = true;
        for (step, code, cause) in [
            (goto("chrome://version"), Code::Sandbox, "`chrome:`"),
            (goto("javascript:pay()"), Code::Sandbox, "`javascript:`"),
            (goto("file:///notes.txt"), Code::Sandbox, "`file:`"),
            (goto("data:text/html,a"), Code::Sandbox, "`data:`"),
            (goto("http://al:pw@shop.test"), Code::Sandbox, "user name"),
            (goto("http://"), Code::Navigation, "`http://`"),
            (evaluate(), Code::Sandbox, "`eval`"),
            (step(fetch), Code::Sandbox, "`fetch`"),
            (download, Code::Sandbox, "`download`"),
            (step(upload), Code::Sandbox, "`unlisted.txt`"),
            (step(Action::ReadResponse { pattern: "GET /a".into() }), Code::Sandbox, "`responses`"),
            (step(Action::ReadNextResponse { mark: 0 }), Code::Sandbox, "`responses`"),
            (step(Action::Operate(Operation::Settle)), Code::Sandbox, "session"),
            (step(Action::Pause { milliseconds: MAX_TIMEOUT_MS + 1 }), Code::Limit, "24 hours"),
            (gated(Action::Click { target: button() }, "other"), Code::Sandbox, "`other`"),
            (gated(Action::Expect { target: button() }, "pay"), Code::Sandbox, "only looks"),
        ] {
            let error = checked(&roles(&[Capability::Upload]), &step).unwrap_err();
            assert!(error.code == code && error.message.contains(cause), "{cause}: {error:?}");
        }
    }

    #[test]
    fn a_callee_gets_only_what_it_lists_too() {
        let (mut roles, away) = (roles(&[Capability::Eval]), goto("http://away.test"));
        checked(&roles, &evaluate()).and(checked(&roles, &away)).unwrap();
        roles.enter("inner", Manifest::new("inner").into(), Params::new());
        assert_eq!(checked(&roles, &evaluate()).unwrap_err().code, Code::Sandbox);
        assert_eq!(checked(&roles, &away).unwrap_err().code, Code::SiteDenied);
        checked(&roles, &goto("/")).unwrap();
    }
}
