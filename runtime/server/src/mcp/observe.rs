//! The tool `observe`.

use refrain_language::{Code, Result, snapshot};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::said::{self, Said};
use super::server::Call;
use super::view::{PENDING, View};
use super::{Agent, actions, help};
use crate::files;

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
    pub(super) async fn observe(&self, arguments: Arguments, call: &Call) -> Result<Said> {
        match (arguments.what, arguments.text.as_deref()) {
            (What::Help, topic) => return help::about(topic, self),
            (What::File, name) => {
                return self.read_file(name.unwrap_or_default(), arguments.offset);
            }
            (What::Notes, _) => return Ok(self.notes()),
            _ => {}
        }
        let (mut view, mut said) = (self.view.lock().await, Said::default());
        self.recall(&mut view, &mut said);
        let result = self.look(&arguments, &mut view, &mut said, call).await;
        // A page that waits on a dialog or a person shows that much.
        let is_seen = result
            .as_ref()
            .err()
            .is_none_or(|error| matches!(error.code, Code::Dialog | Code::ApprovalRequired));
        if is_seen && !call.context.ct.is_cancelled() {
            self.memo.update(|memo| memo.must_observe = false)?;
        }
        match result {
            Err(error) if error.code == Code::ApprovalRequired && !view.held.is_empty() => {
                said.lead(PENDING)
            }
            Err(error) => said.fail(error, ""),
            Ok(()) if said.is_empty() => said.say("none"),
            Ok(()) => {}
        }
        Ok(said)
    }

    async fn look(
        &self,
        arguments: &Arguments,
        view: &mut View,
        said: &mut Said,
        call: &Call,
    ) -> Result<()> {
        let (target, text) = (arguments.target.as_deref(), arguments.text.as_deref());
        let (name, keys) = match arguments.what {
            What::Markdown => ("markdown", json!({ "target": target })),
            What::Console => ("console", json!({ "min_level": text })),
            What::Network => match text.and_then(|text| text.parse::<usize>().ok()) {
                Some(index) => ("response-body", json!({ "index": index })),
                None => ("requests", json!({ "filter": text })),
            },
            What::Screenshot => (
                "screenshot",
                json!({ "target": target, "format": "jpeg", "annotate": arguments.interactive }),
            ),
            What::Pdf => ("pdf", json!({})),
            What::Changes => return self.changes(self.max_output * 3 / 4, view, said, call).await,
            _ => return self.look_at_outline(arguments, view, said, call).await,
        };
        let reply = self.command(actions::command(name, keys)?, None, view, said, call).await?;
        let Some(file) = reply.fields.get("file").and_then(|file| file.as_str()) else {
            reply.result.iter().for_each(|result| said.quote(result));
            return Ok(());
        };
        let path = self.folder.existing(file)?;
        said.say(format!("saved {}", path.display()));
        said.jpeg = (arguments.what == What::Screenshot).then(|| files::read(&path)).transpose()?;
        Ok(())
    }

    async fn look_at_outline(
        &self,
        arguments: &Arguments,
        view: &mut View,
        said: &mut Said,
        call: &Call,
    ) -> Result<()> {
        let mut nodes = self.outline(arguments.target.as_deref(), view, said, call).await?;
        match arguments.what {
            What::Tables => said.quote_all(snapshot::tables(&nodes)),
            What::Query => said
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
                said.quote(snapshot::to_yaml(&nodes));
            }
        }
        Ok(())
    }

    fn read_file(&self, name: &str, offset: usize) -> Result<Said> {
        let path = self.folder.existing(name)?;
        let text = files::text_of(name.as_ref(), files::read(&path)?)?;
        let from = text.floor_char_boundary(offset);
        let (part, mut said) = (said::start_of(&text[from..], self.max_output), Said::default());
        let end = from + part.len();
        said.say(if end < text.len() {
            said::more(name, end, text.len())
        } else {
            "the file ends here".into()
        });
        said.quote(part);
        said.is_cut = true;
        Ok(said)
    }

    /// They may have been copied from a page, so they are trusted no more than that.
    fn notes(&self) -> Said {
        let (memo, mut said) = (self.memo.get(), Said::default());
        said.quote_all(memo.goal.iter().map(|goal| format!("goal: {goal}")));
        said.quote_all(memo.notes.iter().map(|note| format!("note: {note}")));
        if said.is_empty() { Said::of("none") } else { said }
    }
}
