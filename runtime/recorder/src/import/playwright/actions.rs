//! The methods of a page and of a locator, as steps.

use refrain_language::format::limits::MAX_TIMEOUT_MS;
use refrain_language::key::Chord;
use refrain_language::{Action, Capability, FlowStep, Input, OptionKey, Target, Template};
use url::Url;

use super::arguments::{Arguments, pair, unknown, whole};
use super::syntax::{Arg, Call};
use super::{Importer, locators, passwords};
use crate::import::builder::{Converted, Skipped, by, needless, unsupported};

impl Importer {
    pub(super) fn action(&mut self, calls: &[Call]) -> Converted {
        let Some((last, owner)) = self.enter(calls)?.split_last() else { return Ok(Vec::new()) };
        let mut arguments = Arguments::of(last);
        let timeout_ms = timeout(&mut arguments);
        let mut step = match (owner, last.name.as_str()) {
            ([], "close()") => return Ok(self.builder.tabs.close()),
            ([], _) => FlowStep::new(self.page_action(last, &mut arguments)?),
            ([keyboard], "press()") if keyboard.name == "keyboard" => {
                FlowStep::new(Action::Press { target: None, key: key(arguments.text()?, true)? })
            }
            _ => self.element_action(owner, last, &mut arguments)?,
        };
        arguments.finish()?;
        step.timeout_ms = timeout_ms;
        if !step.action.is_observation() {
            self.events.attach(&mut step, &mut self.builder);
        }
        Ok(vec![step.into()])
    }

    fn page_action(
        &mut self,
        call: &Call,
        arguments: &mut Arguments,
    ) -> Result<Action<Template>, Skipped> {
        Ok(match call.name.as_str() {
            "goto()" => {
                let url = self.url(arguments.text()?)?;
                Action::Goto { url: Template::literal(self.builder.address(&url)?) }
            }
            "goBack()" => Action::Back,
            "goForward()" => Action::Forward,
            "reload()" => Action::Reload,
            "waitForTimeout()" => {
                Action::Pause { milliseconds: arguments.count()?.clamp(1, MAX_TIMEOUT_MS) }
            }
            "waitForLoadState()" => return needless("each step waits for the page by itself"),
            _ => return unknown(call),
        })
    }

    pub(super) fn url(&self, text: &str) -> Result<Url, Skipped> {
        Url::options().base_url(self.base_url.as_ref()).parse(text).or_else(|_| {
            unsupported("its address is not a whole URL; give a `baseURL` in `test.use`")
        })
    }

    fn element_action(
        &mut self,
        locator: &[Call],
        call: &Call,
        arguments: &mut Arguments,
    ) -> Result<FlowStep, Skipped> {
        let (target, words) = (locators::target(locator)?, passwords::words(locator));
        let templates = |texts: Vec<&str>| texts.into_iter().map(Template::literal).collect();
        Ok(FlowStep::new(match call.name.as_str() {
            "click()" => {
                let target = aimed(target, arguments);
                let right = |button: &Arg| (*button == Arg::Text("right".to_owned())).then_some(());
                match arguments.option("button", right) {
                    Some(()) => Action::RightClick { target },
                    None => Action::Click { target },
                }
            }
            "dblclick()" => Action::DoubleClick { target: aimed(target, arguments) },
            "hover()" => Action::Hover { target: aimed(target, arguments) },
            "focus()" => Action::Focus { target },
            "check()" => Action::Check { target },
            "uncheck()" => Action::Uncheck { target },
            "fill()" => Action::Fill { target, input: self.input(&words, arguments.text()?) },
            "clear()" => Action::Fill { target, input: self.input(&words, "") },
            "pressSequentially()" => {
                Action::Type { target, input: self.input(&words, arguments.text()?) }
            }
            "press()" => {
                let key = key(arguments.text()?, !self.builder.is_password_field(&words))?;
                Action::Press { target: Some(target), key }
            }
            "selectOption()" => {
                // Codegen writes an option's value.
                let (key, choices) = match arguments.text_option("label") {
                    Some(label) => (OptionKey::Label, vec![label]),
                    None => (OptionKey::Value, arguments.texts()?),
                };
                return Ok(by(key, Action::Select { target, choices: templates(choices) }));
            }
            "setInputFiles()" => {
                let files = arguments.texts()?;
                if files.contains(&"") {
                    return arguments.needs("a file's name");
                }
                let target = locators::file_field(locator)?;
                self.builder.need(Capability::Upload);
                Action::Upload { target, files: templates(files) }
            }
            _ => return unknown(call),
        }))
    }

    fn input(&mut self, words: &str, text: &str) -> Input<Template> {
        self.builder.secret(words, text).unwrap_or_else(|| Input::Text(Template::literal(text)))
    }
}

pub(super) fn timeout(arguments: &mut Arguments) -> Option<u32> {
    // To Playwright, 0 is no limit.
    let limit = |time| if time == 0 { MAX_TIMEOUT_MS } else { MAX_TIMEOUT_MS.min(time) };
    arguments.option("timeout", whole).map(limit)
}

fn aimed(mut target: Target<Template>, arguments: &mut Arguments) -> Target<Template> {
    target.at = arguments.option("position", |point| {
        let (x, y) = pair(point, ["x", "y"])?;
        x.try_into().ok().zip(y.try_into().ok())
    });
    target
}

fn key(name: &str, may_type: bool) -> Result<Template, Skipped> {
    match name.parse::<Chord>() {
        Ok(chord) if !may_type && types_a_character(&chord) => {
            unsupported("it types a part of a password")
        }
        Ok(_) => Ok(Template::literal(name)),
        Err(_) if name.ends_with("Lock") => {
            needless("a `fill` enters its text whatever the lock keys are")
        }
        Err(_) => unsupported("its key is not one that `press` knows"),
    }
}

fn types_a_character(chord: &Chord) -> bool {
    chord.key.text.is_some_and(|character| !character.is_control())
        && chord.modifiers.iter().all(|modifier| modifier.name == "Shift")
}
