//! `refrain record`: a person does a task once, and it becomes a flow.

pub mod file;
mod review;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use file::FlowFile;
use refrain_browser::{Browser, LaunchOptions, Progress, Proxies};
use refrain_host::{Recorded, Rehearsal, Verdict};
use refrain_language::manifest::secret_variable;
use refrain_language::site::parse_base;
use refrain_language::template::is_name;
use refrain_language::{Error, Flow, Result, Value, shorten};
use refrain_recorder::draft::Draft;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::output::{Output, Tone, say};

#[derive(clap::Args)]
pub struct Arguments {
    /// The page at which the task begins
    url: String,
    /// Where to save the flow
    #[arg(short, long, value_name = "FLOW")]
    output: PathBuf,
    #[command(flatten)]
    wishes: Wishes,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Accept this server key without a valid certificate
    #[arg(long, value_name = "BASE64_SHA256_OF_SPKI")]
    trust_key: Vec<String>,
    #[command(flatten)]
    browser: crate::profile::BrowserFlags,
}

/// What becomes of a recording, whether it was made in a window or by commands.
#[derive(clap::Args, Serialize, Deserialize)]
pub struct Wishes {
    /// Name the parameter for a value that is typed, chosen or clicked, or is a part of one
    #[arg(short = 'p', long = "param", value_name = "NAME=VALUE")]
    #[serde(default)]
    pub params: Vec<String>,
    /// Let a run go without this parameter, and leave out the step that enters it
    #[arg(long, value_name = "NAME")]
    #[serde(default)]
    optional: Vec<String>,
    /// Do not replay the flow against the responses just seen
    #[arg(long)]
    #[serde(default)]
    no_rehearsal: bool,
}

impl Wishes {
    /// Gives what is wrong with those that cannot be met.
    pub fn name_values(&self, draft: &mut Draft) -> Result<Vec<String>> {
        let named = named_values(&self.params)?;
        let mut results: Vec<_> =
            named.iter().map(|(name, value)| draft.name_value(name, value)).collect();
        results.extend(self.optional.iter().map(|name| draft.make_optional(name)));
        Ok(results.into_iter().filter_map(|result| Some(result.err()?.message)).collect())
    }

    pub async fn rehearse(&self, recorded: &mut Recorded, cancel: &CancellationToken) -> Rehearsal {
        if self.no_rehearsal { recorded.unrehearsed() } else { recorded.rehearse(cancel).await }
    }
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let start = parse_base(&self.url)?;
        named_values(&self.wishes.params)?;
        let mut file = FlowFile::check(&self.output, self.force)?;
        let store = crate::open_host()?.store;
        store.site_rules(&start)?;
        let proxies = Proxies::from_environment()?;
        // From now on, so that a signal during the launch is not missed.
        let stop = CancellationToken::new();
        crate::run::flags::cancel_on_signals(&stop);
        let mut launch = LaunchOptions::default();
        (launch.headed, launch.trusted_keys) = (true, self.trust_key);
        self.browser.apply(&mut launch)?;
        let browser = Browser::launch(&launch).await?;
        say(
            Tone::Strong,
            "Do the task in the browser, then close its window or press Ctrl-C here.",
        );
        let capture = browser.capture(&start, proxies, stop.cancelled_owned(), &mut show).await?;
        browser.close().await;

        let (mut recorded, name) = (Recorded::new(&store, capture), file::flow_name(file.path()));
        for warning in self.wishes.name_values(&mut recorded.draft)? {
            say(Tone::Notable, &format!("warning: {warning}"));
        }
        // The proposals are saved first, so that nothing is lost however the rest ends.
        file.save(&recorded.draft.to_flow(&name).to_yaml())?;
        if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
            if !tokio::task::block_in_place(|| review::review(&mut recorded.draft)) {
                say(
                    Tone::Notable,
                    "The review was left early. The proposals stand for what you did not answer.",
                );
            }
            file.save(&recorded.draft.to_flow(&name).to_yaml())?;
        }
        let skip = CancellationToken::new();
        crate::run::flags::cancel_on_signals(&skip);
        if !self.wishes.no_rehearsal {
            say(Tone::Faint, "Rehearsing it, with nothing sent. Ctrl-C skips that.");
        }
        let rehearsal = self.wishes.rehearse(&mut recorded, &skip).await;
        let flow = recorded.draft.to_flow(&name);
        file.save(&flow.to_yaml())?;
        let (fields, lines) = summary(&flow, &rehearsal, &file.path().display().to_string());
        Ok(output.succeed(fields, lines))
    }
}

pub fn named_values(params: &[String]) -> Result<Vec<(&str, &str)>> {
    let mut named: Vec<(&str, &str)> = Vec::new();
    for param in params {
        let Some((name, value)) = param.split_once('=').filter(|(name, _)| is_name(name)) else {
            let name = shorten(param.split('=').next().unwrap_or_default(), 40);
            return Err(Error::input(format!("`-p {name}` does not name a value"))
                .hint("Write `-p NAME=VALUE`, with letters, digits and `_` in the name."));
        };
        if named.iter().any(|earlier| earlier.0 == name || earlier.1 == value) {
            return Err(Error::input(format!("`-p {name}` repeats a name or a value"))
                .hint("Give each value one name."));
        }
        named.push((name, value));
    }
    Ok(named)
}

fn show(progress: Progress) {
    match progress {
        Progress::Step { number, text } => say(Tone::Plain, &format!("{number:>3}  {text}")),
        Progress::Notice(text) => say(Tone::Notable, &format!("  !  {text}")),
    }
}

/// A saved flow as fields for a program, and as lines for a person.
pub fn summary(flow: &Flow, rehearsal: &Rehearsal, path: &str) -> (Value, Vec<String>) {
    let (header, count) = (&flow.header, flow.steps.len());
    let lists: [(&str, Vec<String>); 7] = [
        ("gates", flow.acts().iter().filter_map(|step| step.gate.clone()).collect()),
        ("reads", header.reads.iter().map(ToString::to_string).collect()),
        ("allow", header.allow.iter().map(ToString::to_string).collect()),
        ("drop", header.drop.iter().map(ToString::to_string).collect()),
        ("params", header.params.keys().cloned().collect()),
        ("secrets", header.secrets.iter().map(|secret| secret_variable(&secret.name)).collect()),
        ("outputs", header.outputs.clone()),
    ];
    let mut fields = json!({ "flow": path, "steps": count, "rehearsal": rehearsal });
    let mut lines =
        vec![format!("Saved {count} step{} to {path}.", if count == 1 { "" } else { "s" })];
    for (title, items) in lists {
        lines.extend((!items.is_empty()).then(|| format!("  {title:<8} {}", items.join(", "))));
        fields[title] = items.into();
    }
    fields["rehearsal"]["summary"] = rehearsal.lines().into();
    lines.extend(rehearsal.lines());
    lines.push(match Flow::parse(&flow.to_yaml()) {
        Ok(_) if rehearsal.verdict == Verdict::Fails => {
            format!("Mend that step in {path}, or record it again.")
        }
        Ok(_) => format!("Replay it with `refrain run {path}`."),
        Err(_) => format!("It needs an edit before it runs: see `refrain lint {path}`."),
    });
    (fields, lines)
}
