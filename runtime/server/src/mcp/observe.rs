//! The tool `observe`.

use refrain_host::files;
use refrain_host::session::command::{
    NetworkCommand, PageCommand, ReadingCommand, RequestNumber, ScreenshotArguments,
};
use refrain_language::{Code, Result, session::snapshot};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;

use super::handler::ToolCall;
use super::reply::{ToolReply, more, start_of};
use super::view::{PENDING, View};
use super::{Agent, help};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    what: What,
    target: Option<String>,
    /// What to look for; a request's number; a console level; a file's name
    text: Option<String>,
    #[serde(default)]
    interactive: bool,
    depth: Option<usize>,
    #[serde(default)]
    offset: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum What {
    Changes,
    Query,
    Snapshot,
    Markdown,
    Tables,
    Network,
    Console,
    Screenshot,
    Pdf,
    File,
    Notes,
    Help,
}

impl Agent {
    pub(super) async fn observe(&self, arguments: Arguments, call: &ToolCall) -> Result<ToolReply> {
        match (arguments.what, arguments.text.as_deref()) {
            (What::Help, topic) => return help::about(topic, self),
            (What::File, name) => {
                return self.read_file(name.unwrap_or_default(), arguments.offset);
            }
            (What::Notes, _) => return Ok(self.notes()),
            _ => {}
        }
        let (mut view, mut output) = (self.view.lock().await, ToolReply::default());
        self.recall(&mut view, &mut output);
        let result = self.look(&arguments, &mut view, &mut output, call).await;
        // Learning that the page waits on a dialog or a person counts as observing it.
        let is_seen = result
            .as_ref()
            .err()
            .is_none_or(|error| matches!(error.code, Code::Dialog | Code::ApprovalRequired));
        if is_seen && !call.context.ct.is_cancelled() {
            self.state.update(|state| state.must_observe = false)?;
        }
        match result {
            Err(error) if error.code == Code::ApprovalRequired && !view.held.is_empty() => {
                output.lead(PENDING)
            }
            Err(error) => output.fail(error, ""),
            Ok(()) if output.is_empty() => output.say("none"),
            Ok(()) => {}
        }
        Ok(output)
    }

    async fn look(
        &self,
        arguments: &Arguments,
        view: &mut View,
        output: &mut ToolReply,
        call: &ToolCall,
    ) -> Result<()> {
        let (target, text) = (arguments.target.clone(), arguments.text.clone());
        let command = match arguments.what {
            What::Markdown => {
                PageCommand::Reading(ReadingCommand::Markdown { target, filename: None })
            }
            What::Console => {
                let keys = JsonObject::from_iter([("min_level".into(), text.into())]);
                PageCommand::from_json("console", &keys)?
            }
            What::Network => {
                PageCommand::Network(match text.as_ref().and_then(|text| text.parse().ok()) {
                    Some(index) => {
                        NetworkCommand::ResponseBody(RequestNumber { index, filename: None })
                    }
                    None => {
                        NetworkCommand::Requests { with_static: false, filter: text, clear: false }
                    }
                })
            }
            What::Screenshot => {
                let (format, annotate) = (Some("jpeg".into()), arguments.interactive);
                let picture =
                    ScreenshotArguments { target, format, annotate, ..Default::default() };
                PageCommand::Reading(ReadingCommand::Screenshot(picture))
            }
            What::Pdf => PageCommand::Reading(ReadingCommand::Pdf { filename: None }),
            What::Changes => {
                return self.changes(self.max_output * 3 / 4, view, output, call).await;
            }
            _ => return self.look_at_outline(arguments, view, output, call).await,
        };
        let reply = self.command(command, None, view, output, call).await?;
        let Some(file) = reply.fields.get("file").and_then(|file| file.as_str()) else {
            reply.result.iter().for_each(|result| output.quote(result));
            return Ok(());
        };
        let path = self.folder.existing(file)?;
        output.say(format!("saved {}", path.display()));
        output.jpeg =
            (arguments.what == What::Screenshot).then(|| files::read(&path)).transpose()?;
        Ok(())
    }

    async fn look_at_outline(
        &self,
        arguments: &Arguments,
        view: &mut View,
        output: &mut ToolReply,
        call: &ToolCall,
    ) -> Result<()> {
        let mut nodes = self.outline(arguments.target.as_deref(), view, output, call).await?;
        match arguments.what {
            What::Tables => output.quote_all(snapshot::tables(&nodes)),
            What::Query => output
                .quote_all(snapshot::query(&nodes, arguments.text.as_deref().unwrap_or_default())),
            _ => {
                if arguments.target.is_none() {
                    view.saw(nodes.clone());
                }
                if let Some(depth @ 1..) = arguments.depth {
                    nodes = snapshot::to_depth(nodes, depth);
                }
                if arguments.interactive {
                    nodes = snapshot::interactive(nodes);
                }
                output.quote(snapshot::to_yaml(&nodes));
            }
        }
        Ok(())
    }

    fn read_file(&self, name: &str, offset: usize) -> Result<ToolReply> {
        let path = self.folder.existing(name)?;
        let text = files::text_of(name.as_ref(), files::read(&path)?)?;
        let from = text.floor_char_boundary(offset);
        let (part, mut output) = (start_of(&text[from..], self.max_output), ToolReply::default());
        let end = from + part.len();
        output.say(if end < text.len() {
            more(name, end, text.len())
        } else {
            "the file ends here".into()
        });
        output.quote(part);
        output.is_cut = true;
        Ok(output)
    }

    /// Notes are marked as untrusted, because the agent may have copied them from a page.
    fn notes(&self) -> ToolReply {
        let (state, mut output) = (self.state.get(), ToolReply::default());
        output.quote_all(state.goal.iter().map(|goal| format!("goal: {goal}")));
        output.quote_all(state.notes.iter().map(|note| format!("note: {note}")));
        if output.is_empty() { ToolReply::of("none") } else { output }
    }
}
