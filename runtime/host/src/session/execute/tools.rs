//! Commands for checks, scripts, locators and recordings.

use std::path::PathBuf;
use std::time::Duration;

use refrain_language::selector::{self, parse};
use refrain_language::{Action, Code, Error, Operation, Result, Target, Value};
use serde::{Deserialize, Serialize};

use super::input::TARGET;
use super::{optional_target, read_text};
use crate::browse::session::Turn;
use crate::record::file::FlowFile;
use crate::record::{Wishes, named_values, summary};

const LONG_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(clap::Subcommand, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Command {
    /// Wait for an element, a text, an address or a time; with none, for held writes and a quiet page
    Wait(Condition),
    /// Fail unless an element, a text or an address is there
    Expect(Condition),
    /// Evaluate JavaScript in the page, and call it if it is a function
    Eval {
        /// As in `document.title`, or `element => element.id` with a target
        #[arg(allow_negative_numbers = true)]
        func: String,
        #[arg(help = TARGET)]
        target: Option<String>,
        /// Save the result there
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Run a function in the sandbox, with the `page` of a JavaScript macro
    RunCode {
        /// As in `async page => page.title()`
        #[arg(required_unless_present = "filename", conflicts_with = "filename")]
        code: Option<String>,
        /// Take the function from this file
        #[arg(long)]
        filename: Option<PathBuf>,
    },
    /// Print a locator that finds an element alone
    GenerateLocator {
        #[arg(help = TARGET)]
        target: String,
    },
    /// Draw a box over an element
    Highlight {
        #[arg(help = TARGET, required_unless_present = "hide")]
        target: Option<String>,
        /// Remove its box or, with no target, every one
        #[arg(long)]
        hide: bool,
        /// More CSS for the box
        #[arg(long, value_name = "CSS")]
        style: Option<String>,
    },
    /// Begin to record the commands, and what a person does in the window
    RecordingStart,
    /// End the recording, and save it as a flow with gates
    RecordingStop {
        /// Where to save the flow [default: print it]
        #[arg(short, long, value_name = "FLOW")]
        output: Option<PathBuf>,
        #[command(flatten)]
        #[serde(flatten)]
        wishes: Wishes,
        /// Replace the file if it exists
        #[arg(long)]
        force: bool,
    },
}

#[derive(clap::Args, Default, Serialize, Deserialize)]
pub struct Condition {
    /// An element, as for `click`, or a time such as `500` or `2s`
    #[arg(group = "what")]
    target: Option<String>,
    /// A part of the page's text
    #[arg(long, group = "what")]
    text: Option<String>,
    /// A pattern for the address, as in `/orders/*`
    #[arg(long, group = "what", conflicts_with = "gone")]
    url: Option<String>,
    /// Until the element or the text is not there
    #[arg(long, requires = "what")]
    gone: bool,
}

impl Command {
    pub fn read_inputs(&mut self) -> Result<Option<FlowFile>> {
        match self {
            Self::RunCode { code, filename } => {
                *code = filename.as_deref().map(read_text).transpose()?.or(code.take());
                crate::open_host()?.prepare_code(code.as_deref().unwrap_or_default()).map(|()| None)
            }
            Self::RecordingStop { output, wishes, force } => {
                named_values(&wishes.params)?;
                output.as_ref().map(|path| FlowFile::check(path, *force)).transpose()
            }
            _ => Ok(None),
        }
    }

    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        match self {
            Self::Wait(condition) => {
                turn.shows_page = true;
                match condition.action()? {
                    Some(action) => turn.act_within(action, LONG_TIMEOUT).await.map(drop),
                    None => {
                        turn.session
                            .live
                            .come_to_rest(turn.request.timeout.unwrap_or(LONG_TIMEOUT))
                            .await
                    }
                }
            }
            Self::Expect(condition) => {
                let action =
                    condition.action()?.filter(|action| !matches!(action, Action::Pause { .. }));
                let action = action
                    .ok_or_else(|| Error::input("`expect` needs a target, --text or --url"))?;
                turn.act(action).await.map(drop)
            }
            Self::Eval { func, target, filename } => {
                let action = Action::Operate(Operation::Evaluate {
                    script: func.clone(),
                    target: optional_target(target)?,
                });
                let json = if target.is_some() {
                    turn.act(action).await?
                } else {
                    turn.act_within(action, LONG_TIMEOUT).await?
                };
                let pretty = |json: &str| {
                    serde_json::from_str::<Value>(json)
                        .map_or(json.to_owned(), |value| format!("{value:#}"))
                };
                turn.say_or_save(
                    "Evaluation result",
                    json.as_str().map_or("undefined".into(), pretty),
                    filename.as_ref(),
                )
            }
            Self::RunCode { code, .. } => {
                let (code, rules) = (code.as_deref().unwrap_or_default(), turn.session.rules()?);
                turn.is_cut_short = true;
                match turn.session.live.run_code(code, &turn.request.here, &rules).await? {
                    Value::Null => Ok(()),
                    value => turn.say(value.to_string()),
                }
            }
            Self::GenerateLocator { target } => {
                let names: Vec<Target> =
                    turn.ask(Operation::Name { target: parse(target)? }).await?;
                let locator = names.iter().find_map(selector::to_locator);
                turn.reply
                    .fields
                    .extend(names.first().map(|own| ("target".to_owned(), own.to_string().into())));
                turn.say(locator.ok_or_else(|| {
                    Error::new(Code::NotFound, "no locator finds that element alone")
                })?)
            }
            Self::Highlight { target: Some(target), hide: false, style } => {
                turn.operate(Operation::Highlight { target: parse(target)?, style: style.clone() })
                    .await?;
                turn.say(format!("Highlighted {target}"))
            }
            Self::Highlight { target, .. } => {
                turn.operate(Operation::Unhighlight { target: optional_target(target)? }).await?;
                turn.say(target.as_ref().map_or("Hid page highlight".into(), |target| {
                    format!("Hid highlight for {target}")
                }))
            }
            Self::RecordingStart => {
                turn.session.live.start_recording().await?;
                turn.say("Recording. `recording-stop -o FLOW` saves it.")
            }
            Self::RecordingStop { output, wishes, .. } => {
                stop_recording(turn, output.as_ref(), wishes).await
            }
        }
    }
}

impl Condition {
    fn action(&self) -> Result<Option<Action>> {
        if let Some(time) =
            self.target.as_deref().and_then(|text| crate::browse::duration(text).ok())
        {
            return Ok(Some(Action::Pause { milliseconds: time.as_millis() as u32 }));
        }
        // Playwright's patterns start with two stars, where ours start at the site.
        let pattern = self
            .url
            .as_ref()
            .map(|url| if url.starts_with("**") { format!("/{url}") } else { url.clone() });
        let target = optional_target(&self.target)?
            .or(self.text.clone().map(|text| Target::new("text", Some(text))));
        let at_element = target.map(|target| {
            if self.gone { Action::ExpectGone { target } } else { Action::Expect { target } }
        });
        Ok(at_element.or(pattern.map(|pattern| Action::ExpectUrl { pattern })))
    }
}

async fn stop_recording(
    turn: &mut Turn<'_>,
    output: Option<&PathBuf>,
    wishes: &Wishes,
) -> Result<()> {
    let mut recorded = turn.session.live.end_recording().await?;
    let mut remarks = wishes.name_values(&mut recorded.draft)?;
    let rehearsal = wishes.rehearse(&mut recorded, &Default::default()).await;
    // With no file, the flow is all that is printed.
    remarks.extend(rehearsal.lines().into_iter().filter(|_| output.is_none()));
    turn.reply.events.extend(remarks.iter().map(|remark| format!("Recording: {remark}")));
    let flow = recorded
        .draft
        .to_flow(&output.map_or("recording".into(), |path| crate::record::file::flow_name(path)));
    // A secret from before the recording is one that the recorder does not know.
    let yaml = turn.session.live.mask(&flow.to_yaml());
    let Some(path) = output else { return turn.say(yaml.trim_end()) };
    let (fields, lines) = summary(&flow, &rehearsal, &path.display().to_string());
    turn.reply.fields.extend(
        turn.session
            .live
            .mask(&fields.to_string())
            .parse::<Value>()
            .ok()
            .and_then(|fields| fields.as_object().cloned())
            .unwrap_or_default(),
    );
    turn.reply.flow = Some(yaml);
    turn.say(turn.session.live.mask(&lines.join("\n")))
}
