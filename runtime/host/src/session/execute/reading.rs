//! Commands that show the page: as an outline, as text or as a picture.

use std::path::PathBuf;
use std::time::Duration;

use refrain_host::TabInfo;
use refrain_language::operation::{ConsoleMessage, Picture};
use refrain_language::{Action, Error, Operation, Reading, Result, Target, printable, snapshot};
use regex::RegexBuilder;
use serde::{Deserialize, Serialize};

use super::input::TARGET;
use super::optional_target;
use crate::browse::reply::{self, Snapshot};
use crate::browse::session::Turn;

const CAPTURE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Show the page's roles and names, with the refs that other commands take
    Snapshot(Outline),
    /// Show the lines of the snapshot that hold a text, in any case
    Find {
        #[arg(required_unless_present = "regex", conflicts_with = "regex")]
        text: Option<String>,
        /// A regular expression in place of the text, as in `ok|done` or `/ok/i`
        #[arg(long)]
        regex: Option<String>,
        /// Save the result there
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Show the page, or an element, as Markdown
    Markdown {
        #[arg(help = TARGET)]
        target: Option<String>,
        /// Save the result there
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Save a picture of the page or of an element
    Screenshot(Screenshot),
    /// Save the page as a PDF
    Pdf {
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// List the console's messages since the page loaded
    Console {
        /// The least severe to show
        #[arg(default_value = "info", value_parser = ["error", "warning", "info", "debug"])]
        min_level: String,
        /// Forget them instead
        #[arg(long)]
        clear: bool,
    },
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Outline {
    /// Only this element and what is in it
    target: Option<String>,
    /// Only this many levels below the first
    #[arg(long)]
    depth: Option<usize>,
    /// Only what takes input, as a flat list
    #[arg(short, long)]
    interactive: bool,
    /// Only what has changed since the last `snapshot` with the same options
    #[arg(long, alias = "diff")]
    changed: bool,
    /// Add each element's place in its frame, as [box=x,y,width,height]
    #[arg(long)]
    boxes: bool,
    /// Save it there
    #[arg(long)]
    filename: Option<PathBuf>,
}

#[derive(clap::Args, Serialize, Deserialize)]
pub struct Screenshot {
    #[arg(help = TARGET)]
    target: Option<String>,
    #[arg(long)]
    filename: Option<PathBuf>,
    /// [default: by the file's name, or png]
    #[arg(long = "type", value_name = "FORMAT", value_parser = ["png", "jpeg", "webp"])]
    format: Option<String>,
    /// All of the page, and not only what is in view
    #[arg(long, conflicts_with = "target")]
    full_page: bool,
    /// In the device's pixels
    #[arg(long)]
    hires: bool,
    /// Draw the ref of all that takes input, and list those
    #[arg(long)]
    annotate: bool,
}

impl Command {
    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        match self {
            Self::Snapshot(outline) => outline.show(turn).await,
            Self::Find { text, regex, filename } => {
                let found =
                    find(turn, text.as_deref().unwrap_or_default(), regex.as_deref()).await?;
                turn.say_or_save("Find results", found, filename.as_ref())
            }
            Self::Markdown { target, filename } => {
                let mut body = Target::new("css", Some("body".into()));
                body.nth = Some(1);
                let target = optional_target(target)?.unwrap_or(body);
                let text = turn.act(Action::Read { target, what: Reading::Markdown }).await?;
                turn.say_or_save(
                    "Markdown",
                    text.as_str().unwrap_or_default().into(),
                    filename.as_ref(),
                )
            }
            Self::Screenshot(screenshot) => screenshot.take(turn).await,
            Self::Pdf { filename } => {
                let pdf = capture(turn, Operation::Pdf).await?;
                turn.save("Page as pdf", filename.as_ref(), "page.pdf", &pdf)
            }
            Self::Console { min_level, clear } => {
                let messages: Vec<ConsoleMessage> =
                    turn.ask(Operation::Console { clears: *clear }).await?;
                if *clear { Ok(()) } else { turn.say(console_text(&messages, min_level)) }
            }
        }
    }
}

impl Outline {
    async fn show(&self, turn: &mut Turn<'_>) -> Result<()> {
        let mut nodes = turn.outline(optional_target(&self.target)?, self.boxes).await?;
        if turn.request.agent.is_some() {
            let tabs = turn.session.live.tabs(true).await;
            let TabInfo { url, title, status, .. } =
                tabs.into_iter().find(|tab| tab.is_current).unwrap_or_default();
            turn.reply.outline = Some(reply::Outline { nodes, url, title, status });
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
        let before = turn.session.baseline.replace((options.clone(), yaml.clone()));
        let changes = before
            .filter(|(earlier, _)| self.changed && *earlier == options)
            .map(|(_, before)| snapshot::changes(&before, &yaml));
        let (text, language) = match changes {
            Some(changes) if changes.is_empty() => ("# Nothing has changed.".to_owned(), "diff"),
            Some(changes) => (changes, "diff"),
            None => (yaml, "yaml"),
        };
        turn.reply.snapshot = Some(match &self.filename {
            Some(file) => Snapshot::File(turn.folder().save(
                Some(file),
                "",
                turn.for_file(&text).as_bytes(),
            )?),
            None if turn.request.wants_json && !self.changed => {
                Snapshot::Tree(snapshot::to_json(&nodes).to_string())
            }
            None => Snapshot::Text(text, language.into()),
        });
        Ok(())
    }
}

async fn find(turn: &mut Turn<'_>, text: &str, regex: Option<&str>) -> Result<String> {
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
    let yaml = snapshot::to_yaml(&turn.outline(None, false).await?);
    Ok(match snapshot::search(&yaml, |line| pattern.is_match(line)) {
        (0, _) => format!("No matches found for {query}."),
        (count, stretches) => format!(
            "Found {count} match{} for {query}:\n\n{}",
            if count == 1 { "" } else { "es" },
            stretches.join("\n\n----\n\n")
        ),
    })
}

impl Screenshot {
    async fn take(&self, turn: &mut Turn<'_>) -> Result<()> {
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
            let mut nodes =
                snapshot::interactive(turn.outline(picture.target.clone(), false).await?);
            nodes.retain(|node| node.reference.is_some());
            picture.labels = nodes.iter().filter_map(|node| node.reference.clone()).collect();
            turn.reply.snapshot = Some(Snapshot::Text(snapshot::to_yaml(&nodes), "yaml".into()));
        }
        let (what, stem) = match (&self.target, self.full_page) {
            (Some(_), _) => ("element", "element"),
            (_, true) => ("full page", "page"),
            _ => ("viewport", "page"),
        };
        let like = format!("{stem}.{}", picture.format);
        let image = capture(turn, Operation::Picture(picture)).await?;
        turn.save(&format!("Screenshot of {what}"), self.filename.as_ref(), &like, &image)
    }
}

async fn capture(turn: &mut Turn<'_>, operation: Operation) -> Result<Vec<u8>> {
    match operation.target() {
        Some(_) => turn.operate(operation).await?,
        None => turn.act_within(Action::Operate(operation), CAPTURE_TIMEOUT).await?,
    };
    Ok(turn.session.live.take_file().unwrap_or_default())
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
