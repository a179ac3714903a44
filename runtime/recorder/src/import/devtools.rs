//! Chrome DevTools Recorder's JSON, whose schema is that of `@puppeteer/replay`.

use std::collections::HashMap;

use refrain_language::format::limits::MAX_STEPS;
use refrain_language::key::Chord;
use refrain_language::{
    Action, Condition, Expression, Input, OptionKey, Reading, Result, Statement, Target, Template,
    Value, shorten,
};
use url::Url;

use super::builder::{
    Builder, Converted, Skipped, act, by, last_input, milliseconds, needless, poll, read,
    unsupported,
};
use super::{Imported, field, items, selectors, unreadable};

const MODIFIERS: &[&str] = &["Control", "Alt", "Meta", "Shift"];

struct Importer {
    builder: Builder,
    steps: Vec<Statement>,
    /// The modifiers that are down.
    held: Vec<String>,
    /// Recorder names a tab by its address at the time.
    tabs: HashMap<String, usize>,
    timeout_ms: Option<u32>,
}

pub(super) fn import(file: Value) -> Result<Imported> {
    let steps = items(&file, "steps");
    if steps.len() > 4 * MAX_STEPS {
        return Err(unreadable(&format!("it has more than {} steps", 4 * MAX_STEPS)));
    }
    let mut importer = Importer {
        builder: Builder::new(&field(&file, "title")),
        steps: Vec::new(),
        held: Vec::new(),
        tabs: HashMap::from([(String::new(), 0), ("main".to_owned(), 0)]),
        timeout_ms: milliseconds(&field(&file, "timeout")),
    };
    let whole: Vec<_> =
        (0..steps.len()).filter(|index| !leads_up_to_a_change(&steps[*index..])).collect();
    for step in whole.iter().map(|index| &steps[*index]).filter(|step| step["type"] == "change") {
        importer.builder.spot_password(&field(step, "selectors"), &field(step, "value"));
    }
    for index in whole {
        let step = &steps[index];
        let converted = importer.step(step);
        let name = format!("step {} ({})", index + 1, shorten(&field(step, "type"), 40));
        importer.steps.extend(importer.builder.keep(&name, converted));
    }
    Ok(importer.builder.finish(importer.steps))
}

/// A click into a field, and each value on the way to its last, are all one `fill`.
fn leads_up_to_a_change(steps: &[Value]) -> bool {
    let is_silent = |step: &&Value| {
        step["type"] == "keyUp" || (step["type"] == "keyDown" && step["key"] == "Shift")
    };
    let step = &steps[0];
    let is_part = step["type"] == "change" || (step["type"] == "click" && step["button"].is_null());
    is_part
        && steps[1..].iter().find(|next| !is_silent(next)).is_some_and(|next| {
            next["type"] == "change"
                && alternatives(step) == alternatives(next)
                && step["frame"] == next["frame"]
        })
}

fn alternatives(step: &Value) -> Vec<Vec<&str>> {
    fn listed(value: &Value) -> &[Value] {
        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
    }
    listed(&step["selectors"])
        .iter()
        .map(|parts| listed(parts).iter().filter_map(Value::as_str).collect())
        .collect()
}

fn target(step: &Value) -> Result<Target<Template>, Skipped> {
    let best = selectors::best(alternatives(step).iter().map(|parts| selectors::devtools(parts)))?;
    in_frame(best, step)
}

fn in_frame(target: Target, step: &Value) -> Result<Target<Template>, Skipped> {
    let frames: Vec<_> =
        items(step, "frame").iter().filter_map(Value::as_u64).map(selectors::frame_at).collect();
    selectors::in_frames(target, &frames).map(|target| selectors::literal(&target))
}

impl Importer {
    fn step(&mut self, step: &Value) -> Converted {
        self.follow_tab(step)?;
        let mut statements = self.convert(step)?;
        if let Some(Statement::Act(action)) = statements.last_mut() {
            action.timeout_ms = milliseconds(&field(step, "timeout")).or(self.timeout_ms);
        }
        for address in items(step, "assertedEvents").iter().map(|event| field(event, "url")) {
            address.parse().into_iter().for_each(|url| self.builder.reach(&url));
            self.tabs.insert(address, self.builder.tabs.wanted);
        }
        Ok(statements)
    }

    /// Recorder does not say what opened a tab, so it is taken to be the last step that acted.
    fn follow_tab(&mut self, step: &Value) -> Result<(), Skipped> {
        // Steps such as `navigate` name no tab, and stay where they are.
        let Some(name) = step["target"].as_str() else { return Ok(()) };
        let known = self.tabs.get(name).copied().filter(|tab| *tab > 0 || name == "main");
        self.builder.tabs.wanted = match (known, last_input(&mut self.steps)) {
            (Some(tab), _) => tab,
            _ if name.parse::<Url>().is_err() => {
                return unsupported("its `target` is neither `main` nor a tab's address");
            }
            (None, Some(opener)) if !opener.opens_tab => {
                opener.opens_tab = true;
                name.parse().into_iter().for_each(|url| self.builder.reach(&url));
                let tab = self.builder.tabs.open();
                self.tabs.insert(name.to_owned(), tab);
                tab
            }
            _ => return unsupported("no earlier step opens its tab"),
        };
        self.steps.extend(self.builder.tabs.switch());
        Ok(())
    }

    fn convert(&mut self, step: &Value) -> Converted {
        let number = |key: &str| step[key].as_f64().unwrap_or_default() as u32;
        let is_modified = !self.held.is_empty();
        Ok(act(match field(step, "type").as_str() {
            "navigate" => {
                let Ok(url) = field(step, "url").parse::<Url>() else {
                    return unsupported("its address is not a valid URL");
                };
                Action::Goto { url: Template::literal(self.builder.address(&url)?) }
            }
            "click" | "doubleClick" if is_modified => {
                // A key-up is often missing, and must not spoil every later click.
                let held = std::mem::take(&mut self.held).join("+");
                return unsupported(format!("it clicks with {held} held down"));
            }
            "click" => match step["button"].as_str().unwrap_or("primary") {
                "primary" => Action::Click { target: target(step)? },
                "secondary" => Action::RightClick { target: target(step)? },
                "back" => Action::Back,
                "forward" => Action::Forward,
                _ => return unsupported("it clicks with the middle button"),
            },
            "doubleClick" => Action::DoubleClick { target: target(step)? },
            "hover" => Action::Hover { target: target(step)? },
            "change" => {
                self.held.retain(|modifier| modifier != "Shift");
                let value = field(step, "value");
                let secret = self.builder.secret(&field(step, "selectors"), &value);
                let target = target(step)?;
                let Some(input) = secret else {
                    // The field may be a `<select>`, of which Recorder keeps the value.
                    let input = Input::Text(Template::literal(value));
                    return Ok(vec![by(OptionKey::Value, Action::Fill { target, input }).into()]);
                };
                Action::Fill { target, input }
            }
            "keyDown" => return self.key_down(field(step, "key")),
            "keyUp" => {
                self.held.retain(|modifier| step["key"] != **modifier);
                return Ok(Vec::new());
            }
            "scroll" if number("x") > 0 => return unsupported("it scrolls sideways"),
            "scroll" => {
                let whole = || in_frame(Target::new("css", Some("body".into())), step);
                let target = if step["selectors"].is_null() { whole() } else { target(step) }?;
                Action::Scroll { target, to: Template::literal(number("y").to_string()) }
            }
            "setViewport" => Action::Resize {
                width: number("width").clamp(1, 10_000),
                height: number("height").clamp(1, 10_000),
            },
            "close" => return Ok(self.builder.tabs.close()),
            "waitForElement" => return wait_for_element(step),
            "waitForExpression" if !items(step, "frame").is_empty() => {
                return unsupported("it runs a script inside a frame");
            }
            "waitForExpression" => {
                self.builder.need_eval()?;
                let script =
                    Action::Evaluate { script: field(step, "expression"), argument: Value::Null };
                return Ok(poll(read(script, "result"), Condition::True("result".into())));
            }
            "emulateNetworkConditions" => return needless("it only slows the network down"),
            "customStep" => {
                let name = shorten(&field(step, "name"), 40);
                return unsupported(format!("`{name}` is a custom step of another tool"));
            }
            _ => return unsupported("Recorder itself has no such step"),
        }))
    }

    fn key_down(&mut self, key: String) -> Converted {
        if MODIFIERS.contains(&key.as_str()) {
            self.held.retain(|modifier| *modifier != key);
            self.held.push(key);
            return Ok(Vec::new());
        }
        let key = if key == " " { "Space".to_owned() } else { key };
        let chord = [&self.held[..], &[key]].concat().join("+");
        match chord.parse::<Chord>() {
            Ok(_) => Ok(act(Action::Press { target: None, key: Template::literal(chord) })),
            Err(_) if chord.ends_with("Lock") => {
                needless("a `fill` enters its text whatever the lock keys are")
            }
            Err(_) => unsupported("its key is not one that `press` knows"),
        }
    }
}

fn wait_for_element(step: &Value) -> Converted {
    let has = |key: &str| step[key].as_object().is_some_and(|map| !map.is_empty());
    if has("attributes") || has("properties") {
        return unsupported("it tests the element's attributes or properties");
    }
    let (target, count) = (target(step)?, step["count"].as_u64().unwrap_or(1));
    let operator =
        ["==", "<="].into_iter().find(|known| step["operator"] == *known).unwrap_or(">=");
    Ok(match (step["visible"] == false, operator, count) {
        (false, ">=", 1) => act(Action::Expect { target }),
        (true, ">=", 1) | (false, "==" | "<=", 0) => act(Action::ExpectGone { target }),
        (true, ..) => return unsupported("it counts hidden elements"),
        _ => poll(
            read(Action::Read { target, what: Reading::Count }, "count"),
            Condition::Compare(
                Expression::Text(Template::variable("count")),
                operator,
                Expression::Number(count as f64),
            ),
        ),
    })
}
