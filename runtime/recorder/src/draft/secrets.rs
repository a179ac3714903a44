//! Keeps what was typed as a secret out of everything that is shown or saved.

use refrain_language::http::address::decoded;
use refrain_language::{Action, Dialog, Input, Target};

use super::ObservedStep;
use super::observed::targets_of;
use crate::names::name_from;

/// A shorter secret would match inside too many ordinary words.
const SHORTEST: usize = 3;

/// The secrets that have been typed, in the form in which they are compared.
#[derive(Default)]
pub struct Secrets(Vec<String>);

/// Pages change the case and the spacing of what they repeat.
fn folded(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Secrets {
    /// `site_words` is what the site said before the secret was typed: its addresses, and the
    /// field's names. A password such as `admin` on `/admin/` cannot be kept out of a flow.
    pub fn add(&mut self, secret: &str, site_words: &str) {
        let secret = folded(secret);
        let is_site_word = secret.len() <= 8
            && secret.bytes().all(|byte| byte.is_ascii_lowercase())
            && site_words.to_lowercase().contains(&secret);
        if secret.chars().count() >= SHORTEST && !is_site_word && !self.0.contains(&secret) {
            self.0.push(secret);
        }
    }

    /// Whether a text holds a secret as it is, encoded for a URL, or cut short at the text's end.
    pub fn are_in(&self, text: &str) -> bool {
        let forms = [
            text.to_owned(),
            decoded(text),
            decoded(&text.replace('+', " ")),
            text.replace('\\', ""),
        ];
        forms.iter().map(|form| folded(form)).any(|form| {
            self.0.iter().any(|secret| {
                let starts = secret.char_indices().skip(SHORTEST).map(|(end, _)| &secret[..end]);
                let is_cut = |kept: &str| starts.clone().any(|start| kept.ends_with(start));
                form.contains(secret) || form.strip_suffix('…').is_some_and(is_cut)
            })
        })
    }

    /// The step with its secrets removed, or `None` if that is impossible.
    pub fn clean(&self, step: &ObservedStep) -> Option<ObservedStep> {
        let mut step = step.clone();
        if self.are_in(&step.field.name) {
            step.field.name.clear();
        }
        step.field.is_secret |= step.typed().is_some_and(|text| self.are_in(text));
        step.field.is_secret &= step.typed().is_some_and(|text| !text.is_empty());
        let (target, end) = targets_of(&mut step.action);
        for (target, spares) in [(target, &mut step.spares), (end, &mut step.spare_ends)] {
            let Some(target) = target else { continue };
            let all = std::iter::once(&*target).chain(&*spares);
            let mut cleaned =
                all.filter_map(|target| self.clean_target(target)).collect::<Vec<_>>().into_iter();
            *target = cleaned.next()?;
            *spares = cleaned.collect();
        }
        match &mut step.action {
            Action::Fill { input, .. } | Action::Type { input, .. } if step.field.is_secret => {
                *input = Input::Secret(
                    name_from(&step.field.name, '_').unwrap_or("password".to_owned()),
                );
            }
            Action::Goto { url } | Action::ExpectUrl { pattern: url } => {
                *url = self.clean_address(url)?
            }
            Action::Select { choices, .. } if choices.iter().any(|choice| self.are_in(choice)) => {
                return None;
            }
            Action::Upload { files, .. } => {
                files
                    .iter_mut()
                    .filter(|file| self.are_in(file))
                    .for_each(|file| *file = "file".to_owned());
            }
            _ => {}
        }
        if let Some(Dialog::Accept(answer)) = &mut step.dialog {
            answer.take_if(|answer| self.are_in(answer));
        }
        step.download.iter_mut().filter(|file| self.are_in(file)).for_each(String::clear);
        Some(step)
    }

    fn clean_target(&self, target: &Target) -> Option<Target> {
        if target.texts().any(|text| self.are_in(text)) {
            return None;
        }
        // Drop the whole fingerprint: a partial one would not match its own element.
        let mut target = target.clone();
        target.fingerprint.take_if(|print| print.properties().any(|(_, value)| self.are_in(value)));
        Some(target)
    }

    fn clean_address(&self, url: &str) -> Option<String> {
        if !self.are_in(url) {
            return Some(url.to_owned());
        }
        let address = url.split('#').next()?;
        let (place, query) = address.split_once('?').unwrap_or((address, ""));
        let kept = query.split('&').filter(|pair| !self.are_in(pair)).collect::<Vec<_>>().join("&");
        let with_query = format!("{place}{}{kept}", if kept.is_empty() { "" } else { "?" });
        Some(with_query)
            .filter(|cleaned| !self.are_in(cleaned) && (kept != query || address != url))
    }

    /// Puts a star for each segment of a path that holds a secret or a part of one.
    pub(super) fn clean_path(&self, path: &str) -> String {
        let mut segments: Vec<_> = path.split('/').collect();
        let mut width = 1;
        while width <= segments.len() && self.are_in(&segments.join("/")) {
            for start in 0..=segments.len() - width {
                let run = &mut segments[start..start + width];
                if self.are_in(&run.join("/")) {
                    run.fill("*");
                }
            }
            width += 1;
        }
        segments.join("/")
    }
}
