//! Executes the commands that show the page as an outline, as text or as a picture.

use std::time::Duration;

use refrain_language::session::operation::{ConsoleMessage, Picture};
use refrain_language::session::selector::parse;
use refrain_language::template::{is_name, text_of};
use refrain_language::{
    Action, Error, Operation, Reading, Result, Target, printable, session::snapshot,
};
use regex::RegexBuilder;

use super::arguments::optional_target;
use crate::TabInfo;
use crate::session::command::{ReadingCommand, ScreenshotArguments, SnapshotArguments};
use crate::session::context::CommandContext;
use crate::session::reply::{PageOutline, Snapshot};

const CAPTURE_TIMEOUT: Duration = Duration::from_secs(30);

impl ReadingCommand {
    pub(in crate::session) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        match self {
            Self::Snapshot(arguments) => arguments.show(cx).await,
            Self::Find { text, regex, filename } => {
                let found = find(cx, text.as_deref().unwrap_or_default(), regex.as_deref()).await?;
                cx.say_or_save("Find results", found, filename.as_ref())
            }
            Self::Markdown { target, filename } => {
                let mut body = Target::new("css", Some("body".into()));
                body.nth = Some(1);
                let target = optional_target(target)?.unwrap_or(body);
                let text = cx.act(Action::Read { target, what: Reading::Markdown }).await?;
                cx.say_or_save(
                    "Markdown",
                    text.as_str().unwrap_or_default().into(),
                    filename.as_ref(),
                )
            }
            Self::Read { target, what, name } => {
                if !name.as_deref().is_none_or(is_name) {
                    return Err(Error::input("that is not a valid name for an output").hint(
                        "Use up to 64 letters, digits, `_` and `-`, starting with a letter.",
                    ));
                }
                let what = Reading::ALL.iter().find(|known| known.as_str() == what).copied();
                let action =
                    Action::Read { target: parse(target)?, what: what.unwrap_or_default() };
                let value = cx.read_output(action, name.clone().unwrap_or_default()).await?;
                cx.say(text_of(&value))
            }
            Self::Screenshot(screenshot) => screenshot.take(cx).await,
            Self::Pdf { filename } => {
                let pdf = capture(cx, Operation::Pdf).await?;
                cx.save("Page as pdf", filename.as_ref(), "page.pdf", &pdf)
            }
            Self::Console { min_level, clear } => {
                let messages: Vec<ConsoleMessage> =
                    cx.ask(Operation::Console { clears: *clear }).await?;
                if *clear { Ok(()) } else { cx.say(console_text(&messages, min_level)) }
            }
        }
    }
}

impl SnapshotArguments {
    async fn show(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let mut nodes = cx.outline(optional_target(&self.target)?, self.boxes).await?;
        if cx.request.agent.is_some() {
            let tabs = cx.session.live.tabs(true).await;
            let TabInfo { url, title, status, .. } =
                tabs.into_iter().find(|tab| tab.is_current).unwrap_or_default();
            cx.reply.outline = Some(PageOutline { nodes, url, title, status });
            return Ok(());
        }
        if let Some(depth @ 1..) = self.depth {
            nodes = snapshot::to_depth(nodes, depth);
        }
        if self.interactive {
            nodes = snapshot::interactive(nodes);
        }
        let (options, yaml) = (
            format!("{:?}", (&self.target, self.depth, self.interactive, self.boxes)),
            snapshot::to_yaml(&nodes),
        );
        let before = cx.session.baseline.replace((options.clone(), yaml.clone()));
        let changes = before
            .filter(|(earlier, _)| self.changed && *earlier == options)
            .map(|(_, before)| snapshot::changes(&before, &yaml));
        let (text, language) = match changes {
            Some(changes) if changes.is_empty() => ("# Nothing has changed.".to_owned(), "diff"),
            Some(changes) => (changes, "diff"),
            None => (yaml, "yaml"),
        };
        cx.reply.snapshot = Some(match &self.filename {
            Some(file) => {
                Snapshot::File(cx.folder().save(Some(file), "", cx.for_file(&text).as_bytes())?)
            }
            None if cx.request.wants_json && !self.changed => {
                Snapshot::Tree(snapshot::to_json(&nodes).to_string())
            }
            None => Snapshot::Text(text, language.into()),
        });
        Ok(())
    }
}

async fn find(cx: &mut CommandContext<'_>, text: &str, regex: Option<&str>) -> Result<String> {
    let literal = regex.and_then(|regex| regex.strip_prefix('/')?.rsplit_once('/'));
    let (query, source, ignores_case) = match (
        regex,
        literal.filter(|(_, flags)| flags.chars().all(|flag| "gimsu".contains(flag))),
    ) {
        (Some(regex), Some((source, flags))) => {
            (regex.to_owned(), source.to_owned(), flags.contains('i'))
        }
        (Some(regex), None) => (format!("/{regex}/"), regex.to_owned(), false),
        (None, _) => (format!("\"{text}\""), regex::escape(text), true),
    };
    let pattern =
        RegexBuilder::new(&source).case_insensitive(ignores_case).build().map_err(|error| {
            Error::input(format!(
                "{query} cannot be searched for: {}",
                error.to_string().lines().last().unwrap_or_default()
            ))
        })?;
    let yaml = snapshot::to_yaml(&cx.outline(None, false).await?);
    Ok(match snapshot::search(&yaml, |line| pattern.is_match(line)) {
        (0, _) => format!("No matches found for {query}."),
        (count, stretches) => format!(
            "Found {count} match{} for {query}:\n\n{}",
            if count == 1 { "" } else { "es" },
            stretches.join("\n\n----\n\n")
        ),
    })
}

impl ScreenshotArguments {
    async fn take(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        let ending = self
            .filename
            .as_ref()
            .and_then(|file| file.extension()?.to_str())
            .map(str::to_lowercase);
        let mut picture = Picture::default();
        picture.format = self.format.clone().unwrap_or_else(|| match ending.as_deref() {
            Some("jpg" | "jpeg") => "jpeg".into(),
            Some("webp") => "webp".into(),
            _ => "png".into(),
        });
        (picture.target, picture.is_full_page, picture.is_sharp) =
            (optional_target(&self.target)?, self.full_page, self.hires);
        if self.annotate {
            let mut nodes = snapshot::interactive(cx.outline(picture.target.clone(), false).await?);
            nodes.retain(|node| node.reference.is_some());
            picture.labels = nodes.iter().filter_map(|node| node.reference.clone()).collect();
            cx.reply.snapshot = Some(Snapshot::Text(snapshot::to_yaml(&nodes), "yaml".into()));
        }
        let (what, stem) = match (&self.target, self.full_page) {
            (Some(_), _) => ("element", "element"),
            (_, true) => ("full page", "page"),
            _ => ("viewport", "page"),
        };
        let like = format!("{stem}.{}", picture.format);
        let image = capture(cx, Operation::Picture(picture)).await?;
        cx.save(&format!("Screenshot of {what}"), self.filename.as_ref(), &like, &image)
    }
}

async fn capture(cx: &mut CommandContext<'_>, operation: Operation) -> Result<Vec<u8>> {
    match operation.target() {
        Some(_) => cx.operate(operation).await?,
        None => cx.act_within(Action::Operate(operation), CAPTURE_TIMEOUT).await?,
    };
    cx.session.live.take_picture()
}

fn console_text(messages: &[ConsoleMessage], least: &str) -> String {
    let severity = |message: &&ConsoleMessage| ConsoleMessage::severity(&message.level);
    let count = |wanted| messages.iter().filter(|message| severity(message) == wanted).count();
    let shown: Vec<_> = messages
        .iter()
        .filter(|message| severity(message) <= ConsoleMessage::severity(least))
        .collect();
    let mut lines = vec![format!(
        "Total messages: {} (Errors: {}, Warnings: {})",
        messages.len(),
        count(0),
        count(1)
    )];
    lines.extend(
        (shown.len() < messages.len())
            .then(|| format!("Returning {} messages for level \"{least}\"", shown.len())),
    );
    lines.push(String::new());
    for ConsoleMessage { level, text, place, .. } in shown {
        let place = if place.is_empty() { String::new() } else { format!(" @ {place}") };
        // Indented, so that a line of the page's cannot pass for one of ours.
        let text = text.lines().map(printable).collect::<Vec<_>>().join("\n  ");
        lines.push(format!("[{}] {text}{}", level.to_uppercase(), printable(&place)));
    }
    lines.join("\n")
}
