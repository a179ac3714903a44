//! Runs a snippet of JavaScript in the sandbox, with its steps made in a live session.

use std::path::Path;

use async_trait::async_trait;
use refrain_language::{Action, Code, Dialog, Error, Reading, Result, Step, Value, shorten};

use super::{Live, Rule};
use crate::call::{Answerer, Call, Reply};
use crate::sandbox::Sandbox;
use crate::store::Inputs;
use crate::{Host, Macro, now_ms};

const MAX_SCREENSHOTS: u32 = 100;

struct Snippet<'a> {
    live: &'a mut Live,
    rule_for: &'a (dyn Fn(&str) -> Rule + Sync),
    /// The folder whose files it may upload.
    here: &'a Path,
    screenshots: u32,
    result: Value,
}

/// The snippet keeps its line numbers. Its manifest grants nothing, as the session's own rules apply.
fn build(code: &str) -> Result<Macro> {
    let source = format!(
        "const code = ({}\n);\nexport const manifest = {{ name: 'run-code', outputs: ['result'] }};\n\
         export default async ({{ page, expect }}) => ({{ result: await code(page, expect) }});",
        code.trim_start_matches('\u{feff}').trim_end().trim_end_matches(';')
    );
    let built = refrain_compiler::build_script("code.ts", |path| {
        Ok((path == "code.ts").then(|| source.clone()))
    });
    let built = built
        .map_err(|error| error.hint("Give one function, as in `async page => page.title()`."))?;
    Macro::from_built(built, |_| Err(Error::input("a snippet calls no macro")))
}

impl Host {
    /// Compiles the engine for a snippet into the cache, so that its session need not hold the
    /// memory that this takes.
    pub fn prepare_code(&self, code: &str) -> Result<()> {
        self.sandbox.load(&build(code)?).map(drop)
    }
}

impl Live {
    /// Calls `code` with the page, and gives what it returns. Each of its steps counts as the
    /// command that does the same, and needs `rule_for` to allow that.
    pub async fn run_code(
        &mut self,
        code: &str,
        here: &Path,
        rule_for: &(dyn Fn(&str) -> Rule + Sync),
    ) -> Result<Value> {
        let loaded = Sandbox::new(self.cache.clone())?.load(&build(code)?)?;
        let inputs =
            Inputs { seed: rand::random(), started_ms: now_ms(), ..self.gate.rules.inputs.clone() };
        let mut snippet =
            Snippet { live: self, rule_for, here, screenshots: 0, result: Value::Null };
        let ended = loaded.run(&inputs, &mut snippet).await;
        let (result, masker) = (snippet.result, self.gate.journal.masker.for_guest());
        ended.map(|()| masker.mask_value(result)).map_err(|error| masker.mask_error(error))
    }
}

#[async_trait]
impl Answerer for Snippet<'_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let result = match call {
            Call::Step(mut step) => {
                self.check(&mut step)?;
                self.live.act(*step).await.map_err(|error| match error.code {
                    Code::ApprovalRequired => error.and("The rest of the snippet was not run."),
                    _ => error,
                })
            }
            Call::Output { value, .. } => {
                self.result = value;
                Ok(Value::Null)
            }
            Call::Log(_) => self.live.pass_on(call).await,
            _ => Ok(Value::Null),
        };
        match result {
            Err(error) if !error.code.is_catchable() => Err(error),
            result => Ok(Reply { result, at_ms: now_ms() }),
        }
    }
}

impl Snippet<'_> {
    fn check(&mut self, Step { action, options }: &mut Step) -> Result<()> {
        let dialog = options.dialog.as_ref().map(|answer| match answer {
            Dialog::Accept(_) => "dialog-accept",
            Dialog::Dismiss => "dialog-dismiss",
        });
        let script =
            matches!(action, Action::Goto { url } if url.starts_with("data:")).then_some("eval");
        let mut commands = [Some(command_for(action)), dialog, script].into_iter().flatten();
        if let Some(command) = commands.find(|command| (self.rule_for)(command) != Rule::Allow) {
            let why =
                format!("the policy does not simply allow `{command}`, so a snippet may not do it");
            return Err(Error::new(Code::Denied, why));
        }
        self.screenshots += u32::from(*action == Action::Screenshot);
        if self.screenshots > MAX_SCREENSHOTS {
            return Err(Error::new(
                Code::Limit,
                format!("a snippet takes at most {MAX_SCREENSHOTS} screenshots"),
            ));
        }
        if action.secret().is_some() {
            return Err(Error::new(Code::Sandbox, "a snippet enters no secret")
                .hint("Use `fill --secret`."));
        }
        let Action::Upload { files, .. } = action else { return Ok(()) };
        for file in files {
            let inside = self.here.join(&*file).canonicalize().ok();
            let inside = inside
                .filter(|path| self.here.canonicalize().is_ok_and(|here| path.starts_with(here)));
            *file = inside.map(|path| path.to_string_lossy().into_owned()).ok_or_else(|| {
                let why = format!("`{}` is no file in the current folder", shorten(file, 200));
                Error::new(Code::Sandbox, why).hint("A snippet uploads only those.")
            })?;
        }
        Ok(())
    }
}

fn command_for(action: &Action) -> &'static str {
    match action {
        Action::Goto { .. } => "goto",
        Action::Back => "go-back",
        Action::Forward => "go-forward",
        Action::Reload => "reload",
        Action::Click { .. } | Action::RightClick { .. } => "click",
        Action::DoubleClick { .. } => "dblclick",
        Action::Hover { .. } => "hover",
        Action::Drag { .. } => "drag",
        Action::Scroll { .. } => "mousewheel",
        Action::Fill { .. } => "fill",
        Action::Type { .. } => "type",
        Action::Select { .. } => "select",
        Action::Check { .. } => "check",
        Action::Uncheck { .. } => "uncheck",
        Action::Press { .. } => "press",
        Action::Upload { .. } => "upload",
        Action::SwitchTab { .. } => "tab-select",
        Action::CloseTab => "tab-close",
        Action::Resize { .. } => "resize",
        Action::Screenshot => "screenshot",
        Action::Evaluate { .. } => "eval",
        Action::Fetch { .. } => "fetch",
        Action::Pause { .. } => "wait",
        Action::Read { what: Reading::Markdown, .. } => "markdown",
        Action::Expect { .. } | Action::ExpectGone { .. } | Action::ExpectUrl { .. } => "expect",
        other if other.is_observation() => "snapshot",
        _ => "eval",
    }
}
