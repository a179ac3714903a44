//! Descriptions of elements, and the steps on those.

use std::time::Duration;

use crate::raw::refrain::browser::steps::Options;
use crate::raw::refrain::browser::targets::Target;
use crate::raw::refrain::browser::{files, page};
use crate::value::text_of;
use crate::{Result, Secret, Value};

/// An element's description, and how the steps on it are carried out. Texts match whole.
pub struct Locator {
    target: Target,
    how: Options,
}

/// The element with this ARIA role and name.
pub fn role(role: &str, name: &str) -> Locator {
    Locator::of(Target::new(role, Some(name)))
}

/// The elements with this ARIA role, whatever their names.
pub fn any(role: &str) -> Locator {
    Locator::of(Target::new(role, None))
}

pub fn label(text: &str) -> Locator {
    role("label", text)
}

pub fn placeholder(text: &str) -> Locator {
    role("placeholder", text)
}

pub fn text(text: &str) -> Locator {
    role("text", text)
}

pub fn test_id(id: &str) -> Locator {
    role("testid", id)
}

pub fn css(selector: &str) -> Locator {
    role("css", selector)
}

pub fn xpath(path: &str) -> Locator {
    role("xpath", path)
}

impl Locator {
    fn of(target: Target) -> Self {
        Self { target, how: Options::new() }
    }

    pub fn within(self, container: &Self) -> Self {
        self.target.within(&container.target);
        self
    }

    pub fn under(self, heading: &str) -> Self {
        self.target.under(heading);
        self
    }

    /// Counts from 1.
    pub fn nth(self, position: u32) -> Self {
        self.target.nth(position);
        self
    }

    pub fn timeout(self, time: Duration) -> Self {
        self.how.timeout(time.as_millis().try_into().unwrap_or(u32::MAX));
        self
    }

    /// A step does nothing if the element never appears.
    pub fn optional(self) -> Self {
        self.how.optional();
        self
    }

    /// A step asks first, and lets out the writes that the manifest lists for this gate.
    pub fn gate(self, name: &str) -> Self {
        self.how.gate(name);
        self
    }

    /// A step lets out the writes that the manifest lists for this pass, without asking.
    pub fn pass(self, name: &str) -> Self {
        self.how.pass(name);
        self
    }

    /// Gives `${name}` in those writes a value.
    pub fn bind(self, name: &str, value: impl Into<Value>) -> Self {
        self.how.bind(name, &value.into().to_host());
        self
    }

    /// Adds a part of the page to the gate's question.
    pub fn show(self, part: &Self) -> Self {
        self.how.show(&part.target);
        self
    }

    /// Sets any other option, as in `.with(Options::opens_tab)`.
    pub fn with(self, set: impl FnOnce(&Options)) -> Self {
        set(&self.how);
        self
    }

    pub fn click(&self) -> Result {
        page::click(&self.target, &self.how)
    }

    pub fn double_click(&self) -> Result {
        page::double_click(&self.target, &self.how)
    }

    pub fn right_click(&self) -> Result {
        page::right_click(&self.target, &self.how)
    }

    pub fn hover(&self) -> Result {
        page::hover(&self.target, &self.how)
    }

    /// Gives the keyboard focus, without a click.
    pub fn focus(&self) -> Result {
        page::focus(&self.target, &self.how)
    }

    pub fn check(&self) -> Result {
        page::check(&self.target, &self.how)
    }

    pub fn uncheck(&self) -> Result {
        page::uncheck(&self.target, &self.how)
    }

    pub fn expect(&self) -> Result {
        page::expect(&self.target, &self.how)
    }

    pub fn expect_gone(&self) -> Result {
        page::expect_gone(&self.target, &self.how)
    }

    pub fn fill(&self, text: &str) -> Result {
        page::fill(&self.target, text, &self.how)
    }

    pub fn fill_secret(&self, name: &str) -> Result {
        page::fill_secret(&self.target, &Secret::new(name), &self.how)
    }

    pub fn type_text(&self, text: &str) -> Result {
        page::type_text(&self.target, text, &self.how)
    }

    pub fn press(&self, key: &str) -> Result {
        page::press_on(&self.target, key, &self.how)
    }

    pub fn select(&self, choice: &str) -> Result {
        page::select(&self.target, &[choice.into()], &self.how)
    }

    pub fn drag_to(&self, place: &Self) -> Result {
        page::drag(&self.target, &place.target, &self.how)
    }

    pub fn upload(&self, file: &crate::File) -> Result {
        files::upload(&self.target, std::slice::from_ref(&file.0), &self.how)
    }

    pub fn is_visible(&self) -> Result<bool> {
        page::is_visible(&self.target, &self.how)
    }

    /// Each finds its own element again, wherever that has moved in the list.
    pub fn all(&self) -> Result<Vec<Self>> {
        let elements = page::find_all(&self.target, &self.how)?;
        Ok((0..).map_while(|index| elements.item(index)).map(Self::of).collect())
    }

    pub fn text(&self) -> Result<String> {
        page::read_text(&self.target, &self.how).map(text_of)
    }

    pub fn value(&self) -> Result<String> {
        page::read_value(&self.target, &self.how).map(text_of)
    }

    pub fn html(&self) -> Result<String> {
        page::read_html(&self.target, &self.how).map(text_of)
    }

    pub fn markdown(&self) -> Result<String> {
        page::read_markdown(&self.target, &self.how).map(text_of)
    }

    pub fn attribute(&self, name: &str) -> Result<Option<String>> {
        Ok(page::read_attribute(&self.target, name, &self.how)?.as_text())
    }

    /// A list with one record for each row, keyed by the column headers.
    pub fn table(&self) -> Result<Value> {
        page::read_table(&self.target, &self.how).map(Value::from_host)
    }
}
