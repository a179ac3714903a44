//! The commands that a command or a step counts as. A policy's rules are about those names.

use refrain_language::session::operation::Area;
use refrain_language::{Action, Dialog, Operation, Step, Value};

/// The commands that show what a trace holds.
const IN_A_TRACE: &[&str] = &[
    "snapshot",
    "screenshot",
    "console",
    "requests",
    "request",
    "request-headers",
    "request-body",
    "response-headers",
    "response-body",
];

/// A command's own name, and the names of those whose work it also does. It takes the command as JSON.
pub fn names_of_command(command: &Value) -> Vec<&str> {
    let (name, url) = (command["command"].as_str().unwrap_or_default(), command["url"].as_str());
    let implied = [
        ("goto", matches!(name, "tab-new" | "sign-in") && url.is_some()),
        ("eval", runs_script(name, url)),
        ("press", command["submit"] == true),
        ("snapshot", matches!(name, "find" | "read") || command["annotate"] == true),
    ];
    let implied = implied.into_iter().filter_map(|(name, applies)| applies.then_some(name));
    let traced = IN_A_TRACE.iter().copied().filter(|_| name == "tracing-start");
    [name].into_iter().chain(implied).chain(traced).collect()
}

/// The names of the commands that would do what a step does.
pub fn names_of_step(Step { action, options }: &Step) -> Vec<&'static str> {
    let name = match action {
        Action::Operate(operation) => operation_name(operation),
        action => action.command(),
    };
    let url = if let Action::Goto { url } = action { Some(url.as_str()) } else { None };
    let dialog = options.dialog.as_ref().map(|dialog| match dialog {
        Dialog::Accept(_) => "dialog-accept",
        Dialog::Dismiss => "dialog-dismiss",
    });
    // The list of requests holds what these commands show.
    let details = ["request", "request-headers", "request-body", "response-headers"];
    let details = details.into_iter().filter(|_| name == "requests");
    let script = runs_script(name, url).then_some("eval");
    let raw = if let Action::Raw { input } = action { &input.commands()[1..] } else { &[] };
    let others = dialog.into_iter().chain(script).chain(details).chain(raw.iter().copied());
    [name].into_iter().chain(others).collect()
}

/// A mocked response or a `data:` page can hold any script.
fn runs_script(name: &str, url: Option<&str>) -> bool {
    name == "route" || url.is_some_and(|url| url.trim_start().starts_with("data:"))
}

/// Most operations have the name of their command.
fn operation_name(operation: &Operation) -> &'static str {
    let storage = |area: &Area, [local, session]: [&'static str; 2]| {
        if *area == Area::LocalStorage { local } else { session }
    };
    match operation {
        Operation::Describe { .. } => "snapshot",
        Operation::Click { count: 2.., .. } => "dblclick",
        Operation::DeleteCookies { name: None } => "cookie-clear",
        Operation::ReadStorage { area } => {
            storage(area, ["localstorage-list", "sessionstorage-list"])
        }
        Operation::WriteStorage { area, key: None, .. } => {
            storage(area, ["localstorage-clear", "sessionstorage-clear"])
        }
        Operation::WriteStorage { area, value: None, .. } => {
            storage(area, ["localstorage-delete", "sessionstorage-delete"])
        }
        Operation::WriteStorage { area, .. } => {
            storage(area, ["localstorage-set", "sessionstorage-set"])
        }
        Operation::Emulate { feature, value } => {
            let [set, clear] = match feature.as_str() {
                "prefers-color-scheme" => ["set-color-scheme", "clear-color-scheme"],
                "prefers-reduced-motion" => ["set-reduced-motion", "clear-reduced-motion"],
                "forced-colors" => ["set-forced-colors", "clear-forced-colors"],
                "prefers-contrast" => ["set-contrast", "clear-contrast"],
                _ => ["set-media", "clear-media"],
            };
            if value.is_some() { set } else { clear }
        }
        other => other.name(),
    }
}
