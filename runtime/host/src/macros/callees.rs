//! The macros that are packed into a macro, and what their caller must list for them.

use indexmap::IndexMap;
use refrain_compiler::Parts;
use refrain_language::{Code, Error, Manifest, Result, SecretRequest};

use super::Macro;

pub(super) fn unpack(caller: &Parts<'_>, depth: usize) -> Result<IndexMap<String, Macro>> {
    let packed: IndexMap<_, _> = caller.callees.iter().copied().collect();
    let unpack = |(name, digest): (&String, &String)| {
        if depth == Macro::MAX_DEPTH {
            return Err(Error::new(
                Code::NotAMacro,
                format!("its macros call each other more than {} deep", Macro::MAX_DEPTH),
            ));
        }
        let callee =
            packed.get(name.as_str()).map(|bytes| Macro::unpack(bytes, depth + 1)).transpose()?;
        let callee = callee
            .filter(|callee| digest.strip_prefix("sha256:") == Some(callee.digest()))
            .ok_or_else(|| {
                Error::new(
                    Code::NotAMacro,
                    format!("the macro `{name}` that its manifest lists is not packed into it"),
                )
                .hint("Compile it again from its source.")
            })?;
        match lacking(&caller.manifest, callee.manifest()) {
            Some((what, fix)) => Err(Error::new(Code::Sandbox, format!("the macro `{name}` needs {what}, which its caller does not list"))
                .hint(format!("A callee gets only what both list. If it should have this, add `{fix}` to the caller."))),
            None => Ok((name.clone(), callee)),
        }
    };
    caller.manifest.macros.iter().map(unpack).collect()
}

/// What the callee needs but its caller does not list, and the fix. Sites, writes and responses are
/// checked per request instead.
fn lacking(caller: &Manifest, callee: &Manifest) -> Option<(String, String)> {
    let capability =
        callee.capabilities.iter().find(|capability| !caller.can(**capability)).map(|capability| {
            let name = capability.as_str();
            (format!("the capability `{name}`"), format!("capabilities: [{name}]"))
        });
    // The top-level macro decides what is entered, and would type the TOTP seed instead of its code.
    let secret = callee.secrets.iter().find(|wanted| {
        caller.secret(&wanted.name).is_none_or(|listed| {
            (wanted.totp && !listed.totp)
                || (wanted.basic.is_some() && wanted.basic != listed.basic)
        })
    });
    let gate = callee.gates.iter().find(|(name, _)| !caller.gates.contains_key(*name)).map(
        |(name, writes)| {
            let writes: Vec<_> =
                writes.iter().map(|expected| format!("'{}'", expected.write)).collect();
            (format!("the gate `{name}`"), format!("gates: {{ {name}: [{}] }}", writes.join(", ")))
        },
    );
    let response = callee.responses.first().filter(|_| caller.responses.is_empty());
    let site = |own: &Manifest| own.base.as_ref().map(url::Url::origin);
    let is_elsewhere = callee.base.is_some() && site(callee) != site(caller);
    let login = (callee.signed_in && (!caller.signed_in || is_elsewhere)).then(|| {
        let base = callee.base.as_ref().map(|base| format!(", base: {base}")).unwrap_or_default();
        ("to start signed in to its site".to_owned(), format!("signed_in: true{base}"))
    });
    capability.or(login).or(secret.map(lacking_secret)).or(gate).or(response.map(|pattern| {
        (format!("the responses to {pattern}"), format!("responses: ['{pattern}']"))
    }))
}

fn lacking_secret(SecretRequest { name, totp, basic, .. }: &SecretRequest) -> (String, String) {
    let (kind, entry) = match basic {
        _ if *totp => (" as a TOTP seed", format!("{{ name: {name}, totp: true }}")),
        Some(user) => (" for HTTP Basic", format!("{{ name: {name}, basic: {user:?} }}")),
        None => ("", name.clone()),
    };
    (format!("the secret `{name}`{kind}"), format!("secrets: [{entry}]"))
}
