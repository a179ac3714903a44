//! Selenium IDE's commands, other than those of control flow.

use refrain_language::key::Chord;
use refrain_language::{
    Action, Condition, Dialog, Expression, FlowStep, Input, OptionKey, Reading, Statement, Target,
    Template,
};
use url::Url;

use super::{Command, Importer};
use crate::import::builder::{
    Converted, Skipped, act, by, last_input, milliseconds, needless, unsupported,
};
use crate::import::{field, items, selectors};

impl Command<'_> {
    /// Its locator, with the alternatives to it. Those of a command that was edited lead elsewhere.
    fn locators(&self) -> Vec<&str> {
        let listed = |key| {
            items(self.whole, key).iter().filter_map(|pair| pair[0].as_str()).collect::<Vec<_>>()
        };
        let current = ["targets", "fallbackTargets"]
            .map(listed)
            .into_iter()
            .find(|list| list.contains(&self.target.as_str()));
        [vec![self.target.as_str()], current.unwrap_or_default()].concat()
    }
}

/// Splits what `sendKeys` sends into text and the names of keys.
fn keystrokes(value: &str) -> Vec<Result<&str, &str>> {
    let mut parts = value.split("${KEY_");
    let first = parts.next().map(Ok);
    let rest = parts.flat_map(|part| {
        let (key, text) = part.split_once('}').unwrap_or((part, ""));
        [Err(key), Ok(text)]
    });
    first.into_iter().chain(rest).filter(|part| *part != Ok("")).collect()
}

fn key_named(name: &str) -> Result<Template, Skipped> {
    let capital = |word: &str| {
        word.chars().take(1).chain(word.to_lowercase().chars().skip(1)).collect::<String>()
    };
    let key = match name {
        "UP" | "DOWN" | "LEFT" | "RIGHT" => format!("Arrow{}", capital(name)),
        "ESC" => "Escape".into(),
        "BKSP" | "BACK_SPACE" => "Backspace".into(),
        "DEL" => "Delete".into(),
        "PGUP" => "PageUp".into(),
        "PGDN" => "PageDown".into(),
        "SHIFT" | "CONTROL" | "CTRL" | "ALT" | "META" | "COMMAND" => {
            return unsupported("it holds a modifier key down");
        }
        _ => name.split('_').map(capital).collect(),
    };
    key.parse::<Chord>().or_else(|_| unsupported("its key is not one that `press` knows"))?;
    Ok(Template::literal(key))
}

impl Importer<'_> {
    pub(super) fn spot_password(&mut self, command: &Command<'_>) {
        match command.verb.trim_start_matches('/') {
            "store" => {
                drop(self.stored.insert(format!("${{{}}}", command.value), command.target.clone()))
            }
            "type" | "sendKeys" => {
                for text in keystrokes(&command.value).into_iter().flatten() {
                    let text = self.stored.get(text).map_or(text, String::as_str);
                    self.builder.spot_password(&command.locators().join(" "), text);
                }
            }
            _ => {}
        }
    }

    /// `earlier` are the steps before it in its block.
    pub(super) fn command(
        &mut self,
        command: &Command<'_>,
        earlier: &mut [Statement],
    ) -> Converted {
        let Command { verb, target, value, .. } = command;
        match verb.as_str() {
            _ if verb.starts_with("//") => return needless("it is disabled"),
            "setSpeed" | "debugger" | "mouseOut" => {
                return needless("it has no effect on the task");
            }
            "store" if self.builder.is_password(target) => {
                return needless("its value is now a secret");
            }
            "store" => {
                let text = Expression::Text(self.template(target));
                return Ok(vec![Statement::Set { name: self.define(value)?, value: text }]);
            }
            "storeJson" => return self.script(&format!("return {target}"), value),
            "executeScript" | "runScript" | "executeAsyncScript" => {
                return self.script(target, value);
            }
            "echo" => return Ok(vec![Statement::Log(self.template(target))]),
            "assert" | "verify" => {
                return Ok(vec![self.check(&format!("${{{target}}}"), "==", value)]);
            }
            "storeWindowHandle" => {
                self.windows.insert(format!("handle=${{{target}}}"), self.builder.tabs.wanted);
            }
            "selectWindow" => {
                let Some(tab) = self.windows.get(target) else {
                    return unsupported("its window is not one that a command stored or opened");
                };
                self.builder.tabs.wanted = *tab;
                self.frames.clear();
            }
            "close" => return Ok(self.builder.tabs.close()),
            "selectFrame" => match target.split_once('=') {
                Some(("relative", "parent")) => drop(self.frames.pop()),
                Some(("relative", _)) => self.frames.clear(),
                Some(("index", index)) if let Ok(index) = index.parse() => {
                    self.frames.push(selectors::frame_at(index))
                }
                _ => self.frames.push(selectors::best([selectors::selenium(target)])?),
            },
            "chooseOkOnNextConfirmation" => self.dialog = Some(Dialog::Accept(None)),
            "chooseCancelOnNextConfirmation" | "chooseCancelOnNextPrompt" => {
                self.dialog = Some(Dialog::Dismiss)
            }
            "answerOnNextPrompt" => self.dialog = Some(Dialog::Accept(Some(self.template(target)))),
            _ if ["Alert", "Confirmation", "Prompt"].iter().any(|kind| verb.ends_with(kind)) => {
                self.answer(command, earlier)?
            }
            _ => return self.on_page(command),
        }
        Ok(Vec::new())
    }

    /// A flow answers a dialog in the step that opens it.
    fn answer(&mut self, command: &Command<'_>, earlier: &mut [Statement]) -> Result<(), Skipped> {
        let Some(opener) = last_input(earlier) else {
            return unsupported("no earlier step opens its dialog");
        };
        let verb = command.verb.to_lowercase();
        if verb.starts_with("assert") {
            opener.dialog.get_or_insert(Dialog::Accept(None));
            let reason = "the dialog is answered, and its text is not checked";
            self.builder.note(&command.name, reason.into(), false);
        } else if verb.contains("cancel") || verb.contains("dismiss") {
            opener.dialog = Some(Dialog::Dismiss);
        } else {
            let text = verb.contains("answer").then(|| self.template(&command.target));
            opener.dialog = Some(Dialog::Accept(text));
        }
        Ok(())
    }

    fn on_page(&mut self, command: &Command<'_>) -> Converted {
        let prefixes = ["store", "assert", "verify"];
        let mut steps = match prefixes.iter().find_map(|own| command.verb.strip_prefix(own)) {
            Some(what) => self.look(command, what)?,
            None => self.input(command)?,
        };
        let switch = self.builder.tabs.switch();
        if let Some(step) = last_input(&mut steps) {
            step.dialog = self.dialog.take();
            step.opens_tab = command.whole["opensWindow"] == true;
            if step.opens_tab {
                let handle = format!("handle=${{{}}}", field(command.whole, "windowHandleName"));
                self.windows.insert(handle, self.builder.tabs.open());
            }
        }
        Ok([switch, steps].concat())
    }

    fn input(&mut self, command: &Command<'_>) -> Converted {
        let value = command.value.as_str();
        let mut steps = act(match command.verb.as_str() {
            "open" => Action::Goto { url: self.address(&command.target)? },
            "click" | "clickAt" => Action::Click { target: self.target(command)? },
            "doubleClick" | "doubleClickAt" => {
                Action::DoubleClick { target: self.target(command)? }
            }
            "mouseOver" => Action::Hover { target: self.target(command)? },
            "check" => Action::Check { target: self.target(command)? },
            "uncheck" => Action::Uncheck { target: self.target(command)? },
            "type" | "editContent" => {
                Action::Fill { target: self.target(command)?, input: self.typed(command, value) }
            }
            "sendKeys" => {
                let target = self.target(command)?;
                let step = |part| {
                    let target = target.clone();
                    let action = match part {
                        Ok(text) => Action::Type { target, input: self.typed(command, text) },
                        Err(key) => Action::Press { target: Some(target), key: key_named(key)? },
                    };
                    Ok(FlowStep::new(action).into())
                };
                return keystrokes(value).into_iter().map(step).collect();
            }
            "select" => {
                let (key, choice) = match value.split_once('=') {
                    Some(("id" | "index", _)) => {
                        return unsupported(
                            "it names its option by id or position, and `select` needs a label or a value",
                        );
                    }
                    Some(("value", choice)) => (OptionKey::Value, choice),
                    Some(("label", choice)) => (OptionKey::Label, choice),
                    _ => (OptionKey::Label, value),
                };
                let (target, choices) = (self.target(command)?, vec![self.template(choice)]);
                return Ok(vec![by(key, Action::Select { target, choices }).into()]);
            }
            "dragAndDropToObject" => {
                Action::Drag { target: self.target(command)?, to: self.located(&[value])? }
            }
            "pause" => Action::Pause {
                milliseconds: milliseconds(&command.target).or(milliseconds(value)).unwrap_or(1),
            },
            "setWindowSize" => {
                match command.target.split_once('x').map(|(x, y)| (x.parse(), y.parse())) {
                    Some((Ok(width @ 1..=10_000), Ok(height @ 1..=10_000))) => {
                        Action::Resize { width, height }
                    }
                    _ => return unsupported("its size is not WIDTHxHEIGHT"),
                }
            }
            "waitForElementPresent" | "waitForElementVisible" | "waitForElementEditable" => {
                Action::Expect { target: self.target(command)? }
            }
            "waitForElementNotPresent" | "waitForElementNotVisible" => {
                Action::ExpectGone { target: self.target(command)? }
            }
            "waitForText" => {
                let container = self.target(command)?;
                let text = Target::new("text", Some(self.template(value)));
                Action::Expect { target: text.inside(container) }
            }
            _ => return unsupported("no step of a flow does this"),
        });
        if let [Statement::Act(step)] = &mut steps[..] {
            step.timeout_ms =
                milliseconds(value).filter(|_| command.verb.starts_with("waitForElement"));
        }
        Ok(steps)
    }

    /// `store…`, `assert…` and `verify…`. A `verify` that fails ends the flow, as an `assert` does.
    fn look(&mut self, command: &Command<'_>, what: &str) -> Converted {
        let value = command.value.as_str();
        let reading = |importer: &mut Self, what| {
            Ok(Action::Read { target: importer.target(command)?, what })
        };
        let (action, wanted) = match what {
            "ElementPresent" => return Ok(act(Action::Expect { target: self.target(command)? })),
            "ElementNotPresent" => {
                return Ok(act(Action::ExpectGone { target: self.target(command)? }));
            }
            "Title" => (Action::ReadTitle, command.target.as_str()),
            "Text" | "NotText" => (reading(self, Reading::Text)?, value),
            "Value" | "SelectedValue" | "NotSelectedValue" | "SelectedLabel" => {
                (reading(self, Reading::Value)?, value)
            }
            "Checked" | "NotChecked" => (reading(self, Reading::Value)?, "true"),
            "XpathCount" | "ElementCount" => (reading(self, Reading::Count)?, value),
            "Attribute" if let Some((locator, name)) = command.target.rsplit_once('@') => {
                let (target, name) = (self.located(&[locator])?, Template::literal(name));
                (Action::ReadAttribute { target, name }, value)
            }
            _ => return unsupported("no step of a flow does this"),
        };
        let by = what.ends_with("Value").then_some(OptionKey::Value);
        let read = |name| {
            let mut step = FlowStep::new(action);
            (step.store_as, step.by) = (Some(name), by);
            step.into()
        };
        if command.verb.starts_with("store") {
            let name = if command.value.is_empty() { &command.target } else { &command.value };
            return Ok(vec![read(self.define(name)?)]);
        }
        let operator = if what.starts_with("Not") { "!=" } else { "==" };
        Ok(vec![read(self.define("actual")?), self.check("${actual}", operator, wanted)])
    }

    fn check(&mut self, left: &str, operator: &'static str, right: &str) -> Statement {
        let [left, right] = [left, right].map(|text| Expression::Text(self.template(text)));
        Statement::Check(Condition::Compare(left, operator, right))
    }

    fn typed(&mut self, command: &Command<'_>, text: &str) -> Input<Template> {
        let value = self.stored.get(text).map_or(text, String::as_str);
        self.builder
            .secret(&command.locators().join(" "), value)
            .unwrap_or_else(|| Input::Text(self.template(text)))
    }

    fn address(&mut self, text: &str) -> Result<Template, Skipped> {
        // What follows a variable stays as it is written, since parsing would encode its braces.
        let (fixed, rest) = text.split_at(text.find("${").unwrap_or(text.len()));
        match Url::options().base_url(self.base.as_ref()).parse(fixed) {
            _ if fixed.is_empty() && !rest.is_empty() => {
                unsupported("a variable cannot hold a whole address")
            }
            Ok(url) => {
                let address = self.builder.address(&url)?;
                self.frames.clear();
                Ok(self.template(&(address + rest)))
            }
            Err(_) => unsupported("its address is not a valid URL"),
        }
    }

    fn target(&mut self, command: &Command<'_>) -> Result<Target<Template>, Skipped> {
        self.located(&command.locators())
    }

    fn located(&mut self, locators: &[&str]) -> Result<Target<Template>, Skipped> {
        let best = selectors::best(locators.iter().map(|locator| selectors::selenium(locator)))?;
        selectors::in_frames(best, &self.frames)?.try_map(&mut |text, _| Ok(self.template(text)))
    }
}
