//! Executes the commands that wait, check, run scripts, make locators, record and trace.

use std::path::PathBuf;
use std::time::Duration;

use refrain_language::session::selector::{self, parse};
use refrain_language::{Action, Code, Error, Operation, Result, Target, Value};

use super::arguments::optional_target;
use crate::session::command::{Condition, RecordingOptions, ToolCommand};
use crate::session::context::CommandContext;
use crate::session::options::parse_duration;
use crate::session::recording::{flow_name, summary};

const LONG_TIMEOUT: Duration = Duration::from_secs(30);

impl ToolCommand {
    pub(super) async fn execute(&self, cx: &mut CommandContext<'_>) -> Result<()> {
        match self {
            Self::Wait(condition) => {
                cx.shows_page = true;
                match condition.action()? {
                    Some(action) => cx.act_within(action, LONG_TIMEOUT).await.map(drop),
                    None => {
                        cx.session
                            .live
                            .come_to_rest(cx.request.timeout.unwrap_or(LONG_TIMEOUT))
                            .await
                    }
                }
            }
            Self::Expect(condition) => {
                let action =
                    condition.action()?.filter(|action| !matches!(action, Action::Pause { .. }));
                let action = action
                    .ok_or_else(|| Error::input("`expect` needs a target, --text or --url"))?;
                cx.act(action).await.map(drop)
            }
            Self::Eval { func, target, filename } => {
                let action = Action::Operate(Operation::Evaluate {
                    script: func.clone(),
                    target: optional_target(target)?,
                });
                let json = if target.is_some() {
                    cx.act(action).await?
                } else {
                    cx.act_within(action, LONG_TIMEOUT).await?
                };
                let pretty = |json: &str| {
                    serde_json::from_str::<Value>(json)
                        .map_or(json.to_owned(), |value| format!("{value:#}"))
                };
                cx.say_or_save(
                    "Evaluation result",
                    json.as_str().map_or("undefined".into(), pretty),
                    filename.as_ref(),
                )
            }
            Self::RunCode { code, .. } => {
                let (code, policies) =
                    (code.as_deref().unwrap_or_default(), cx.session.policies()?);
                let rules = |name: &str| policies.rule_for(name);
                cx.is_cut_short = true;
                match cx.session.live.run_code(code, &cx.request.here, &rules).await? {
                    Value::Null => Ok(()),
                    value => cx.say(value.to_string()),
                }
            }
            Self::GenerateLocator { target } => {
                let names: Vec<Target> = cx.ask(Operation::Name { target: parse(target)? }).await?;
                let locator = names.iter().find_map(selector::to_locator);
                cx.reply
                    .fields
                    .extend(names.first().map(|own| ("target".to_owned(), own.to_string().into())));
                cx.say(locator.ok_or_else(|| {
                    Error::new(Code::NotFound, "no locator finds that element alone")
                })?)
            }
            Self::Highlight { target: Some(target), hide: false, style } => {
                cx.operate(Operation::Highlight { target: parse(target)?, style: style.clone() })
                    .await?;
                cx.say(format!("Highlighted {target}"))
            }
            Self::Highlight { target, .. } => {
                cx.operate(Operation::Unhighlight { target: optional_target(target)? }).await?;
                cx.say(target.as_ref().map_or("Hid page highlight".into(), |target| {
                    format!("Hid highlight for {target}")
                }))
            }
            Self::Continue(arguments) => arguments.execute(cx).await,
            Self::RecordingStart if let Some(paused) = &mut cx.session.paused => {
                paused.recorded = None;
                cx.session.live.restart_recording().await?;
                cx.say("Recording anew. `continue --recorded` puts it into the flow.")
            }
            Self::RecordingStart => {
                cx.session.live.start_recording().await?;
                cx.say("Recording. `recording-stop -o FLOW` saves it.")
            }
            Self::RecordingStop { output, options, .. } => {
                stop_recording(cx, output.as_ref(), options).await
            }
            Self::TracingStart => {
                cx.session.live.start_tracing(&cx.folder().new_path("trace", "zip")?)?;
                cx.say("Tracing. `tracing-stop` saves it.")
            }
            Self::TracingStop { filename } => {
                let named = filename.as_ref().map(|name| cx.request.here.join(name));
                let path = cx.session.live.stop_tracing(named.as_deref()).await?;
                let path =
                    path.strip_prefix(&cx.request.here).unwrap_or(&path).display().to_string();
                cx.reply.fields.insert("file".into(), path.clone().into());
                cx.say(format!("- [Trace]({path})"))
            }
        }
    }
}

impl Condition {
    fn action(&self) -> Result<Option<Action>> {
        if let Some(time) = self.target.as_deref().and_then(|text| parse_duration(text).ok()) {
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
    cx: &mut CommandContext<'_>,
    output: Option<&PathBuf>,
    options: &RecordingOptions,
) -> Result<()> {
    let mut recorded = cx.session.live.end_recording().await?;
    let mut remarks = options.name_values(&mut recorded.draft)?;
    let rehearsal = options.rehearse(&mut recorded, &Default::default()).await;
    // With no file, the flow is all that is printed.
    remarks.extend(rehearsal.lines().into_iter().filter(|_| output.is_none()));
    cx.reply.events.extend(remarks.iter().map(|remark| format!("Recording: {remark}")));
    let flow = recorded.draft.to_flow(&output.map_or("recording".into(), |path| flow_name(path)));
    // The recorder does not know the secrets that were entered before it started, so mask again.
    let yaml = cx.session.live.mask(&flow.to_yaml());
    let Some(path) = output else { return cx.say(yaml.trim_end()) };
    let (fields, lines) = summary(&flow, &rehearsal, &path.display().to_string());
    // Masking a secret that looks like JSON can break the JSON. The lines below still say it all.
    if let Ok(Value::Object(masked)) = cx.session.live.mask(&fields.to_string()).parse() {
        cx.reply.fields.extend(masked);
    }
    cx.reply.flow = Some(yaml);
    cx.say(cx.session.live.mask(&lines.join("\n")))
}
