//! The commands that begin, list and end sessions.

use std::process::ExitCode;

use refrain_host::Profiles;
use refrain_host::session::{OpenOptions, RequestKind, SessionHandle, persistent_profile};
use refrain_language::{Error, Result};
use serde_json::json;

use super::client;
use super::flags::Flags;
use super::print::print_opened;
use crate::output::{Output, Tone, say};

#[derive(clap::Subcommand)]
pub enum SessionCommand {
    /// Open the browser, in place of any that the session has
    Open(Box<OpenArguments>),
    /// Open a context of its own in a running Chrome, as `open --cdp` does
    Attach(Box<OpenArguments>),
    /// Close the browser
    Close,
    /// Close the session's context in a running Chrome, and leave that running
    Detach,
    /// List the open sessions
    List {
        /// Has no effect, as sessions belong to no workspace
        #[arg(long)]
        all: bool,
    },
    /// Close every session
    CloseAll,
    /// Kill every session's daemon, and with it its browser
    KillAll,
    /// Close the browser, and delete the login that --persistent has kept
    DeleteData,
}

#[derive(clap::Args)]
pub struct OpenArguments {
    /// The page to go to
    url: Option<String>,
    #[command(flatten)]
    options: OpenOptions,
}

impl SessionCommand {
    pub(super) fn execute(self, flags: &Flags, output: Output) -> Result<ExitCode> {
        let handle = flags.session()?;
        let name = &handle.name;
        let ending = |was_open: bool, [done, undone]: [&str; 2]| {
            let status = if was_open { done.to_owned() } else { format!("not-{undone}") };
            let line = if was_open {
                format!("Browser '{name}' {done}")
            } else {
                format!("Browser '{name}' is not {undone}.")
            };
            output.succeed(json!({ "session": name, "status": status }), [line])
        };
        Ok(match self {
            Self::Attach(arguments) if arguments.options.cdp.is_none() => {
                return Err(Error::input("attaching by name is unsupported")
                    .hint("Pass --cdp with the address of a running Chrome."));
            }
            Self::Open(arguments) | Self::Attach(arguments) => open(*arguments, &handle, flags)?,
            Self::Close => ending(handle.close()?.is_some(), ["closed", "open"]),
            Self::Detach
                if handle.is_alive() && handle.info().is_some_and(|info| !info.attached) =>
            {
                return Err(Error::input(format!("session '{name}' was not attached"))
                    .hint("Use `close` to stop it."));
            }
            Self::Detach => ending(handle.close()?.is_some(), ["detached", "attached"]),
            Self::List { .. } => list(output)?,
            Self::CloseAll => {
                let closed: Vec<_> =
                    stop_all(SessionHandle::close)?.into_iter().map(|(name, _)| name).collect();
                output.succeed(json!({ "closed": closed }), [])
            }
            Self::KillAll => {
                let pids: Vec<_> =
                    stop_all(SessionHandle::kill)?.into_iter().map(|(_, pid)| pid).collect();
                let total = match pids.len() {
                    0 => "No daemon processes found.".to_owned(),
                    count => format!(
                        "Killed {count} daemon process{}.",
                        if count == 1 { "" } else { "es" }
                    ),
                };
                let lines =
                    pids.iter().map(|pid| format!("Killed daemon process {pid}")).chain([total]);
                output.succeed(json!({ "killed": pids.len(), "pids": pids }), lines)
            }
            Self::DeleteData => {
                handle.close()?;
                let (profiles, profile) = (Profiles::new(&handle.home), persistent_profile(name));
                let deleted = profiles
                    .has(&profile)
                    .then(|| profiles.remove(&profile))
                    .transpose()?
                    .is_some();
                let line = format!(
                    "{} for browser '{name}'.",
                    if deleted { "Deleted user data" } else { "No user data found" }
                );
                output.succeed(json!({ "session": name, "deleted": deleted }), [line])
            }
        })
    }
}

fn open(arguments: OpenArguments, handle: &SessionHandle, flags: &Flags) -> Result<ExitCode> {
    let settings = arguments.options.check(&handle.home, &handle.name, arguments.url)?;
    let is_ours = settings.setup.cdp.is_none();
    let mut request = client::request(RequestKind::Open(settings.into()), flags)?;
    let reply = client::ask_until_answered(handle, &mut request, flags)?;
    if is_ours && reply.pid.is_some() && rustix::process::geteuid().is_root() {
        say(Tone::Faint, "running as root, so Chromium's own sandbox is off");
    }
    Ok(print_opened(&reply, &handle.name, flags.style()))
}

fn stop_all(stop: fn(&SessionHandle) -> Result<Option<i32>>) -> Result<Vec<(String, i32)>> {
    let stop = |handle: SessionHandle| Ok(stop(&handle)?.map(|pid| (handle.name, pid)));
    SessionHandle::all(&crate::home()?)?
        .into_iter()
        .map(stop)
        .filter_map(Result::transpose)
        .collect()
}

fn list(output: Output) -> Result<ExitCode> {
    let sessions = SessionHandle::all_open(&crate::home()?)?;
    let mut lines =
        vec![if sessions.is_empty() { "  (no browsers)" } else { "### Browsers" }.to_owned()];
    let mut browsers = Vec::new();
    for (name, info) in sessions {
        let is_compatible = info.is_compatible();
        let version = info.build.split(' ').next().unwrap_or_default();
        lines.extend([format!("- {name}:"), "  - status: open".to_owned()]);
        lines.extend(
            (!is_compatible)
                .then(|| format!("  - version: v{version} [incompatible please re-open]")),
        );
        lines.push(format!(
            "  - browser-type: chromium{}",
            if info.attached { " (attached)" } else { "" }
        ));
        if !info.attached {
            let folder = info
                .profile
                .as_ref()
                .map_or("<in-memory>".into(), |folder| folder.to_string_lossy());
            lines.extend([
                format!("  - user-data-dir: {folder}"),
                format!("  - headed: {}", info.headed),
            ]);
        }
        browsers.push(json!({
            "name": name, "workspace": info.workspace, "status": "open", "browserType": "chromium",
            "userDataDir": info.profile, "headed": info.headed, "persistent": info.profile.is_some(),
            "attached": info.attached, "compatible": is_compatible, "version": version,
            "pid": info.pid, "run": info.run,
        }));
    }
    Ok(output.succeed(json!({ "browsers": browsers }), lines))
}
