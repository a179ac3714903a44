//! Runs a snippet of JavaScript in the sandbox, with its steps made in a session.

use std::path::Path;

use async_trait::async_trait;
use refrain_language::{Action, Code, Error, Result, Step, Value, shorten};

use super::Live;
use crate::call::{Call, CallHandler, Reply};
use crate::sandbox::Sandbox;
use crate::session::policy::{Rule, names_of_step, require_allowed};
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
    /// command that does the same, and needs both `rule_for` and `policy.toml` to allow that.
    pub async fn run_code(
        &mut self,
        code: &str,
        here: &Path,
        rule_for: &(dyn Fn(&str) -> Rule + Sync),
    ) -> Result<Value> {
        self.permit_call("run-code", code).await?;
        let policies = self.policies()?;
        let rule_for = &|name: &str| rule_for(name).max(policies.rule_for(name));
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
impl CallHandler for Snippet<'_> {
    async fn answer(&mut self, call: Call) -> Result<Reply> {
        let result = match call {
            Call::Step(mut step) => {
                self.check(&mut step)?;
                self.live.act_unchecked(*step).await.map_err(|error| match error.code {
                    Code::ApprovalRequired => error.and("The rest of the snippet was not run."),
                    _ => error,
                })
            }
            Call::Output { value, .. } => {
                self.result = value;
                Ok(Value::Null)
            }
            Call::Log(_) => self.live.dispatch(call).await,
            _ => Ok(Value::Null),
        };
        match result {
            Err(error) if !error.code.is_catchable() => Err(error),
            result => Ok(Reply { result, at_ms: now_ms() }),
        }
    }
}

impl Snippet<'_> {
    fn check(&mut self, step: &mut Step) -> Result<()> {
        require_allowed(&names_of_step(step), self.rule_for, "a snippet may not do it")?;
        let action = &mut step.action;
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
                let why = format!("`{}` is not a file in the current folder", shorten(file, 200));
                Error::new(Code::Sandbox, why).hint("A snippet uploads only those.")
            })?;
        }
        Ok(())
    }
}
