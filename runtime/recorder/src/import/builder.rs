//! What all importers keep track of: the header, the tabs, the passwords and the notes.

use std::collections::{HashMap, HashSet};

use refrain_language::format::limits::MAX_TIMEOUT_MS;
use refrain_language::http::vocabulary::has_word;
use refrain_language::statement::{End, Repeat};
use refrain_language::{
    Action, Capability, Condition, Flow, FlowStep, Input, Manifest, OptionKey, SecretRequest,
    SecretUse, SitePattern, Statement, Template, shorten,
};
use url::Url;

use super::{Imported, Note};
use crate::draft::Secrets;
use crate::names::UsedNames;

/// The statements for one step, or why there are none.
pub(super) type Converted = Result<Vec<Statement>, Skipped>;

pub(super) enum Skipped {
    Unsupported(String),
    /// The task works without the step.
    Needless(String),
}

pub(super) fn unsupported<T>(reason: impl Into<String>) -> Result<T, Skipped> {
    Err(Skipped::Unsupported(reason.into()))
}

pub(super) fn needless<T>(reason: &str) -> Result<T, Skipped> {
    Err(Skipped::Needless(reason.to_owned()))
}

pub(super) fn act(action: Action<Template>) -> Vec<Statement> {
    vec![FlowStep::new(action).into()]
}

/// Has a step know options as the recording does. A label may well be another option's value.
pub(super) fn by(key: OptionKey, action: Action<Template>) -> FlowStep {
    let mut step = FlowStep::new(action);
    step.by = Some(key);
    step
}

pub(super) fn read(action: Action<Template>, name: &str) -> Statement {
    let mut step = FlowStep::new(action);
    step.store_as = Some(name.to_owned());
    step.into()
}

/// Looks for 5 seconds, as Recorder and Playwright do by default.
pub(super) fn poll(look: Statement, until: Condition) -> Vec<Statement> {
    let between = act(Action::Pause { milliseconds: 250 });
    let (end, steps) = (Some(End::Until(until)), vec![look]);
    let repeat = Repeat { times: 21, end, index: None, timeout_ms: None, steps, between };
    vec![Statement::Repeat(Box::new(repeat))]
}

pub(super) fn milliseconds(text: &str) -> Option<u32> {
    text.trim().parse().ok().map(|time: u32| time.clamp(1, MAX_TIMEOUT_MS))
}

/// The last step that is an action which may open a tab or a dialog.
pub(super) fn last_input(statements: &mut [Statement]) -> Option<&mut FlowStep> {
    statements.iter_mut().rev().find_map(|statement| match statement {
        Statement::Act(step) if !step.action.is_observation() => Some(&mut **step),
        _ => None,
    })
}

/// No tool records a field's type, so guess it from the selectors.
fn is_named_password(selectors: &str) -> bool {
    const WORDS: &[&str] = &[
        "pass", "pw", "pwd", "psw", "pin", "passcode", "senha", "kennwort", "wachtwoord",
        "motdepasse",
    ];
    const PARTS: &[&str] = &[
        "passw",
        "passphrase",
        "contraseña",
        "de passe",
        "пароль",
        "密码",
        "密碼",
        "パスワード",
        "비밀번호",
    ];
    let lower = selectors.to_lowercase();
    has_word(selectors, WORDS) || PARTS.iter().any(|part| lower.contains(part))
}

/// A "code" or a "key" is often no secret, so such a field's value must look like one too.
pub(super) fn takes_password(selectors: &str, value: &str) -> bool {
    let kinds = [char::is_lowercase, char::is_uppercase, char::is_numeric];
    let looks_secret = value.chars().count() >= 8
        && !value.contains(char::is_whitespace)
        && kinds.iter().all(|kind| value.contains(*kind));
    is_named_password(selectors)
        || (looks_secret && has_word(selectors, &["code", "key", "secret", "token"]))
}

#[derive(Default)]
pub(super) struct Builder {
    pub header: Manifest,
    notes: Vec<Note>,
    /// The name of the secret for each password.
    passwords: HashMap<String, String>,
    /// The selectors of the fields that take one.
    password_fields: HashSet<String>,
    hidden: Secrets,
    names: UsedNames,
    pub tabs: Tabs,
}

/// The recording's tabs, by the order in which they opened.
#[derive(Default)]
pub(super) struct Tabs {
    closed: Vec<usize>,
    opened: usize,
    /// Where the recording's next step acts.
    pub wanted: usize,
    /// Where the flow's would.
    current: usize,
}

impl Tabs {
    pub fn open(&mut self) -> usize {
        self.opened += 1;
        self.current = self.opened;
        self.opened
    }

    pub fn close(&mut self) -> Vec<Statement> {
        let switch = self.switch();
        self.closed.push(std::mem::replace(&mut self.current, usize::MAX));
        [switch, act(Action::CloseTab)].concat()
    }

    /// The step, if one is needed, that makes the wanted tab the current one.
    pub fn switch(&mut self) -> Vec<Statement> {
        if std::mem::replace(&mut self.current, self.wanted) == self.wanted {
            return Vec::new();
        }
        let position = (0..=self.wanted).filter(|tab| !self.closed.contains(tab)).count();
        act(Action::SwitchTab { position: position.max(1) as u32 })
    }
}

impl Builder {
    pub fn new(title: &str) -> Self {
        let name = Some(title.trim()).filter(|title| !title.is_empty()).unwrap_or("imported");
        Self { header: Manifest::new(shorten(name, 45)), ..Self::default() }
    }

    /// Lists an address's site. The first one is the base.
    pub fn reach(&mut self, url: &Url) {
        let Some(site) = SitePattern::of(url) else { return };
        match &self.header.base {
            None => self.header.base = site.to_string().parse().ok(),
            Some(base) if site.matches(base) || self.header.sites.contains(&site) => {}
            Some(_) => self.header.sites.push(site),
        }
    }

    /// The address as a `goto` takes it: relative, if it is on the base.
    pub fn address(&mut self, url: &Url) -> Result<String, Skipped> {
        if SitePattern::of(url).is_none() {
            return match url.as_str().replace('-', "").contains("newtab")
                || url.as_str() == "about:blank"
            {
                true => needless("a run starts in a new tab anyway"),
                false => unsupported(format!(
                    "a macro opens only http and https, not `{}:`",
                    shorten(url.scheme(), 20)
                )),
            };
        }
        if url.password().is_some() || !url.username().is_empty() {
            return unsupported("its address holds a login; declare a secret with `basic: USER`");
        }
        self.reach(url);
        let is_relative =
            self.header.base.as_ref().is_some_and(|base| base.origin() == url.origin())
                && !url.path().starts_with("//");
        Ok(if is_relative { &url[url::Position::BeforePath..] } else { url.as_str() }.to_owned())
    }

    /// Called for all that is typed before any step is converted, as an earlier one may hold it too.
    pub fn spot_password(&mut self, selectors: &str, value: &str) {
        if value.is_empty() || !takes_password(selectors, value) {
            return;
        }
        self.password_fields.insert(selectors.to_owned());
        if !self.passwords.contains_key(value) {
            let name = self.names.claim("password", '_');
            self.header.secrets.push(SecretRequest::named(&name));
            self.passwords.insert(value.to_owned(), name);
            self.hidden.add(value, selectors);
        }
    }

    pub fn is_password_field(&self, selectors: &str) -> bool {
        is_named_password(selectors) || self.password_fields.contains(selectors)
    }

    pub fn is_password(&self, value: &str) -> bool {
        self.passwords.contains_key(value)
    }

    /// The secret for a value, if it is a password.
    pub fn secret(&mut self, selectors: &str, value: &str) -> Option<Input<Template>> {
        let is_meant = self.is_password_field(selectors);
        let name = self.passwords.get(value).filter(|_| is_meant || self.hidden.are_in(value))?;
        let may_be_plain = !is_named_password(selectors);
        for request in
            self.header.secrets.iter_mut().filter(|request| may_be_plain && request.name == *name)
        {
            request.into = vec![SecretUse::Field];
        }
        Some(Input::Secret(name.clone()))
    }

    pub fn need_eval(&mut self) -> Result<(), Skipped> {
        if !self.header.secrets.is_empty() {
            return unsupported(
                "it runs a script in the page, which a flow with secrets may not do",
            );
        }
        self.need(Capability::Eval);
        Ok(())
    }

    pub fn need(&mut self, capability: Capability) {
        if !self.header.can(capability) {
            self.header.capabilities.push(capability);
        }
    }

    pub fn note(&mut self, step: &str, reason: String, is_unsupported: bool) {
        self.notes.push(Note { step: step.to_owned(), reason, is_unsupported });
    }

    /// Returns the converted steps. If there are none, notes why and returns a `fail` or a `log`.
    pub fn keep(&mut self, step: &str, converted: Converted) -> Vec<Statement> {
        let steps = converted.and_then(|steps| {
            let flow = Flow { header: Manifest::default(), steps, cleanup: Vec::new() };
            let without_names = flow
                .steps_as_yaml()
                .lines()
                .filter(|line| !line.trim_start().starts_with("secret: "))
                .collect::<String>();
            match self.hidden.are_in(&without_names) {
                true => unsupported("it holds a password, which no flow may"),
                false => Ok(flow.steps),
            }
        });
        let (statement, reason, is_unsupported): (fn(Template) -> Statement, _, _) = match steps {
            Ok(steps) => return steps,
            Err(Skipped::Unsupported(reason)) => (Statement::Fail, reason, true),
            Err(Skipped::Needless(reason)) => (Statement::Log, reason, false),
        };
        let text = Template::literal(format!("{step} was not imported: {reason}"));
        self.note(step, reason, is_unsupported);
        vec![statement(text)]
    }

    pub fn finish(self, steps: Vec<Statement>) -> Imported {
        Imported {
            flow: Flow { header: self.header, steps, cleanup: Vec::new() },
            notes: self.notes,
        }
    }
}
