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
    if let Some(session) = &rules.browsing {
        check_in_session(session, &mut step.action)?;
    }
    let is_session = rules.browsing.is_some();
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
        other => {
            Error::new(Code::Navigation, format!("`{}` is no address: {other}", shorten(text, 80)))
        }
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
