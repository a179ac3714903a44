//! The commands of playwright-cli that Refrain does not have, each with what to use instead.

use refrain_language::Error;

const VIDEO: &str = "Take pictures with `screenshot`, or watch with `refrain show`.";
const DEBUGGING: &str = "There is no test runner to step through. `refrain run --dry-run` goes as far as a macro's first gate.";
const WEB_MCP: &str = "Use `snapshot` and `click` on the page, or `eval`.";
const INSTALLING: &str =
    "Refrain uses the machine's Chromium or Chrome. `refrain doctor` checks the set-up.";

/// `resume` and `show` are also Refrain's own commands, which take no session.
pub fn explain(command: &str, has_session: bool) -> Option<Error> {
    let instead = match command {
        "video-start" | "video-stop" | "video-chapter" | "video-show-actions"
        | "video-hide-actions" => VIDEO,
        "pause-at" | "step-over" => DEBUGGING,
        "resume" if has_session => DEBUGGING,
        "show" if has_session => "Leave the session out: `refrain show` has them all.",
        "webmcp-list" | "webmcp-call" => WEB_MCP,
        "install" | "install-browser" | "config-print" | "tray" => INSTALLING,
        _ => return None,
    };
    Some(Error::input(format!("playwright-cli's `{command}` is unsupported")).hint(instead))
}
