//! The JavaScript and TypeScript that Playwright's codegen writes, for its test runner or its library.

mod actions;
mod arguments;
mod assertions;
mod events;
mod locators;
mod outline;
mod passwords;
mod syntax;

use std::collections::HashMap;

use refrain_language::format::limits::MAX_STEPS;
use refrain_language::{Result, Statement, shorten};
use url::Url;

use self::arguments::{Arguments, pair, unknown};
use self::events::Events;
use self::outline::Outline;
use self::syntax::{Arg, Call, Line};
use super::builder::{Builder, Converted, Skipped, unsupported};
use super::{Imported, unreadable};

const PACKAGES: &[&str] = &["@playwright/test", "playwright", "playwright/test", "playwright-core"];
/// Playwright's default. A page of another size may show other controls.
const VIEWPORT: (u32, u32) = (1280, 720);

struct Importer {
    builder: Builder,
    steps: Vec<Statement>,
    /// The tab of each variable that holds a page.
    pages: HashMap<String, usize>,
    events: Events,
    base_url: Option<Url>,
}

pub(super) fn import(text: &str, wanted: Option<&str>) -> Result<Imported> {
    let mut outline = Outline::default();
    outline.add(syntax::parse(text).map_err(|why| unreadable(&why))?);
    let test = outline.choose(wanted)?;
    let mut builder = Builder::new(test.as_ref().map_or("", |test| &test.title));
    let pages = test.iter().map(|_| ("page".to_owned(), 0)).collect();
    // What stands outside a test takes effect before it, wherever it is written.
    let mut lines = [outline.outside, test.map(|test| test.lines).unwrap_or_default()].concat();
    // The end of a run closes everything.
    while lines.pop_if(|line| matches!(line.names()[..], [_, "close()"])).is_some() {}
    if lines.len() > MAX_STEPS {
        return Err(unreadable(&format!("it has more than {MAX_STEPS} statements")));
    }
    let lines = passwords::without_drafts(lines);
    passwords::spot(&lines, &mut builder);
    builder.header.browser.viewport = Some(VIEWPORT);
    let mut importer =
        Importer { builder, steps: Vec::new(), pages, events: Events::default(), base_url: None };
    for (index, line) in lines.iter().enumerate() {
        if lines.get(index + 1).is_some_and(|next| opens_file_chooser(line, next)) {
            continue;
        }
        let converted = importer.line(line);
        importer.steps.extend(importer.builder.keep(&format!("line {}", line.number), converted));
    }
    match importer.steps.iter().any(|step| step.as_act().is_some()) {
        true => Ok(importer.builder.finish(importer.steps)),
        false => Err(unreadable(&match importer.builder.finish(Vec::new()).notes.first() {
            Some(note) => format!("it has no steps; {}: {}", note.step, note.reason),
            None => "it has no steps".to_owned(),
        })),
    }
}

/// Codegen writes the click on a file field too, which an `upload` does not need.
fn opens_file_chooser(line: &Line, next: &Line) -> bool {
    let [Some((click, field)), Some((upload, same))] =
        [line, next].map(|line| line.calls.split_last())
    else {
        return false;
    };
    click.name == "click()" && upload.name == "setInputFiles()" && field == same
}

impl Importer {
    fn line(&mut self, line: &Line) -> Converted {
        let Some(last) = line.calls.last() else {
            return unsupported("it is code, and only calls of Playwright are imported");
        };
        let is_at_start = self.pages.is_empty();
        match (&line.names()[..], &line.binds) {
            (["require()"], _) => match line.args() {
                [Arg::Text(package)] if PACKAGES.contains(&package.as_str()) => {}
                _ => return unsupported("it loads a module that is not Playwright"),
            },
            (["chromium" | "firefox" | "webkit", "launch()"], _) if is_at_start => {
                let mut arguments = Arguments::of(last);
                let _ = (arguments.flag("headless"), arguments.text_option("channel"));
                arguments.finish()?;
            }
            (["test", "use()"], _) => self.configure(last)?,
            ([_, "newContext()"], _) if is_at_start => self.configure(last)?,
            ([_, "newPage()"], Some(name)) if is_at_start => {
                self.pages.insert(name.clone(), 0);
                self.configure(last)?;
            }
            ([_, "newPage()" | "newContext()"], _) => {
                return unsupported("a flow gets a second tab only from a page that opens one");
            }
            ([promise], name) if !promise.ends_with("()") => {
                let tab = self.events.awaited(promise)?;
                self.pages.extend(name.clone().zip(tab));
            }
            ([page, "once()" | "waitForEvent()"], name) => {
                self.events.expect(self.tab_of(page)?, last, name.as_deref())?;
            }
            (_, Some(_)) => return unsupported("it sets a variable, which is not followed"),
            (["expect()", ..], _) => return self.assertion(&line.calls),
            (["test", ..] | [_], _) => return unknown(last),
            _ => return self.action(&line.calls),
        }
        Ok(Vec::new())
    }

    fn tab_of(&self, page: &str) -> Result<usize, Skipped> {
        let unknown = || unsupported(format!("`{}` is not a known page", shorten(page, 40)));
        self.pages.get(page).copied().map_or_else(unknown, Ok)
    }

    /// Makes the page that a chain starts with the current tab, and returns the rest of the chain.
    fn enter<'a>(&mut self, calls: &'a [Call]) -> Result<&'a [Call], Skipped> {
        let Some((page, rest)) = calls.split_first() else { return Ok(calls) };
        self.builder.tabs.wanted = self.tab_of(&page.name)?;
        self.steps.extend(self.builder.tabs.switch());
        Ok(rest)
    }

    fn configure(&mut self, call: &Call) -> Result<(), Skipped> {
        let (mut arguments, mut browser) =
            (Arguments::of(call), self.builder.header.browser.clone());
        let viewport = arguments.option("viewport", |size| pair(size, ["width", "height"]));
        let mut text = |key| arguments.text_option(key).map(str::to_owned);
        browser.viewport = viewport.or(browser.viewport);
        browser.languages = text("locale").map_or(browser.languages, |tag| vec![tag]);
        browser.timezone = text("timezoneId").or(browser.timezone);
        browser.agent = text("userAgent").or(browser.agent);
        self.base_url = text("baseURL").and_then(|url| url.parse().ok()).or(self.base_url.take());
        browser.validate().or_else(|error| unsupported(error.message))?;
        self.builder.header.browser = browser;
        if arguments.option("storageState", Some).is_some() {
            return unsupported("it loads a saved login; run the flow with --profile");
        }
        arguments.finish()
    }
}
