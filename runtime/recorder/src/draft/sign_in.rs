//! Recognises the requests of a sign-in, on the site itself or at an identity provider.

use refrain_language::http::vocabulary::{has_word, is_writing};

use super::Observed;
use super::calls::{ObservedCall, Timing};

const SIGNING_IN: &[&str] = &["login", "signin", "logon", "logout", "signout", "authenticate"];
/// These words indicate a sign-in only if a secret was typed nearby.
const PROVING: &[&str] = &[
    "2fa", "auth", "authn", "authorize", "callback", "challenge", "identifier", "identify", "idp",
    "mfa", "oauth", "oauth2", "oidc", "openid", "otp", "saml", "session", "sessions", "sso",
    "token", "totp", "twofactor",
];
/// The fields in which SAML and OpenID Connect hand a login from one site to another.
const ASSERTIONS: &[&[&str]] = &[
    &["SAMLRequest"],
    &["SAMLResponse"],
    &["id_token"],
    &["grant_type"],
    &["code", "state"],
    &["wresult"],
];
/// How many steps a sign-in's forms are taken to span.
const REACH: usize = 4;

/// `is_drastic` if its words are those of a deletion or a payment.
pub(super) fn is_one(observed: &Observed, own: &ObservedCall<'_>, is_drastic: bool) -> bool {
    let verbs = own.signature.verbs();
    let ends_in = |words| verbs.iter().any(|(verb, _)| has_word(verb, words));
    let is_change = verbs.iter().any(|(verb, _)| {
        is_writing(verb) && !has_word(verb, &["create", "submit", "start", "post"])
    });
    if ends_in(SIGNING_IN) && !is_change {
        return true;
    }
    let Some(index) = own.step.filter(|_| !is_drastic && !is_change) else { return false };
    let has =
        |name: &&str| own.call.fields().is_some_and(|fields| fields.get(name).next().is_some());
    let is_assertion = ASSERTIONS.iter().any(|names| {
        // A postal address also has `code` and `state` fields.
        names.iter().all(has) && (names.len() == 1 || own.timing == Timing::OnLoad)
    });
    let secrets = |from: usize, to: usize| {
        let steps = &observed.steps[from..to.min(observed.steps.len())];
        steps.iter().filter(|step| step.action.secret().is_some()).collect::<Vec<_>>()
    };
    let step = &observed.steps[index];
    let page_began =
        observed.pages.iter().map(|(at, _)| *at).rfind(|at| *at <= step.at).unwrap_or_default();
    let mut typed = secrets((index + 1).saturating_sub(REACH), index + 1);
    typed.retain(|earlier| earlier.at >= page_began);
    let has_proof = matches!(&typed[..], [only] if !only.field.is_new);
    // Many ask for the name on one page, and for the password on the next.
    let awaits_proof = typed.is_empty()
        && matches!(secrets(index + 1, index + 3)[..], [only] if !only.field.is_new);
    let text = own.signature.text();
    let is_labelled = own.timing == Timing::Prompt && has_word(&own.control.label, SIGNING_IN);
    is_assertion
        || (has_proof && (is_labelled || ends_in(PROVING) || has_word(&text, SIGNING_IN)))
        || (awaits_proof
            && !own.control.commits()
            && (has_word(&text, PROVING) || has_word(&text, SIGNING_IN)))
}
