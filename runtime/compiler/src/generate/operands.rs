//! Puts the arguments of a call on the stack, flattened as the canonical ABI has them.

use refrain_language::target::{ELEMENT, Filter};
use refrain_language::{Error, Escape, Operand, Result, Target, Template};

use super::Generator;
use crate::data::RETURN_AREA;

impl Generator<'_> {
    pub(super) fn operand(&mut self, operand: &Operand<'_, Template>) -> Result<()> {
        match operand {
            Operand::Target(target) => self.target(target),
            Operand::Text(text, escape) => self.text(text, *escape),
            Operand::Texts(texts) => {
                self.list(texts, 8, "put-text", |code, text| code.text(text, Escape::Text))
            }
            Operand::Number(number) => self.number(*number),
            Operand::Fixed(text) => self.fixed_text(text),
            Operand::Data(_) => {
                self.call("[static]value.from-nothing")?;
                self.lend_value();
                Ok(())
            }
            Operand::Secret(name) => {
                self.literal(name);
                let secret = self.construct("secret")?;
                self.program.body.get(secret);
                Ok(())
            }
        }
    }

    pub(super) fn target(&mut self, target: &Target<Template>) -> Result<()> {
        target.validate()?;
        if target.kind == ELEMENT {
            let element =
                target.text.as_ref().and_then(|name| self.elements.get(name.as_variable()?));
            self.program.body.get(
                *element
                    .ok_or_else(|| Error::input(format!("`{target}` is not an element here")))?,
            );
            return Ok(());
        }
        self.literal(&target.kind);
        self.optional_text(target.text.as_ref(), target.escape())?;
        let handle = self.construct("target")?;
        if let Some(container) = &target.within {
            self.method(handle, "target.within", |code| code.target(container))?;
        }
        if let Some(comparison) = target.comparison {
            self.method(handle, "target.compare-as", |code| code.fixed_text(comparison.as_str()))?;
        }
        for filter in &target.filters {
            let Filter::Text { text, comparison, is_wanted } = filter else {
                return Err(Error::input(format!("a flow's target cannot have `{filter}`")));
            };
            self.method(handle, "target.with-text", |code| {
                [text, comparison.as_str()].iter().try_for_each(|text| code.fixed_text(text))?;
                code.number(u32::from(*is_wanted))
            })?;
        }
        if let Some(heading) = &target.under {
            self.method(handle, "target.under", |code| code.text(heading, Escape::Text))?;
        }
        if let Some(position) = target.nth {
            self.method(handle, "target.nth", |code| code.number(position))?;
        }
        if let Some((x, y)) = target.at {
            self.method(handle, "target.at", |code| {
                [x, y].iter().try_for_each(|pixels| code.number(pixels.cast_unsigned()))
            })?;
        }
        let fingerprint = target.fingerprint.iter().filter(|_| target.is_repairable());
        for (property, value) in fingerprint.flat_map(|fingerprint| fingerprint.properties()) {
            self.method(handle, "target.remember", |code| {
                [property, value].iter().try_for_each(|text| code.fixed_text(text))
            })?;
        }
        self.program.body.get(handle);
        Ok(())
    }

    /// The host joins the data in, so the guest needs no code that escapes.
    pub(super) fn text(&mut self, text: &Template, escape: Escape) -> Result<()> {
        if let Some(literal) = text.as_literal() {
            return self.fixed_text(literal);
        }
        let literals = self.program.data.texts(text.literals());
        self.program.body.constants(literals);
        self.list(text.names(), 4, "put-handle", |code, name| code.variable(name))?;
        self.number(RETURN_AREA)?;
        self.call(match escape {
            Escape::Text => "text",
            Escape::Url => "url",
            Escape::Css => "css",
            Escape::Xpath => "xpath",
        })?;
        self.number(RETURN_AREA)?;
        self.program.body.helper("load-text");
        Ok(())
    }

    pub(super) fn optional_text(&mut self, text: Option<&Template>, escape: Escape) -> Result<()> {
        self.number(text.is_some().into())?;
        match text {
            Some(text) => self.text(text, escape),
            None => self.fixed_text(""),
        }
    }

    /// Builds a list on the heap. The helper `put` stores what `item` leaves on the stack.
    pub(super) fn list<T>(
        &mut self,
        items: &[T],
        item_size: u32,
        put: &'static str,
        item: impl Fn(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        self.number(items.len() as u32 * item_size)?;
        self.program.body.helper("allocate");
        for (index, each) in (0..).zip(items) {
            item(self, each)?;
            self.number(index)?;
            self.program.body.helper(put);
        }
        self.number(items.len() as u32)
    }

    pub(super) fn fixed_text(&mut self, text: &str) -> Result<()> {
        self.literal(text);
        Ok(())
    }

    pub(super) fn literal(&mut self, text: &str) {
        let text = self.program.data.text(text);
        self.program.body.constants(text);
    }

    pub(super) fn number(&mut self, number: u32) -> Result<()> {
        self.program.body.constants([number]);
        Ok(())
    }
}
