//! `doctor`: checks the whole set-up, down to a write that the gate must stop.

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::routing::{get, post};
use refrain_host::session::{SessionHandle, command};
use refrain_host::{
    Browser, Host, Keychain, LaunchOptions, LiveSettings, Macro, Policy, Profile, Profiles,
    Proxies, RunOptions,
};
use refrain_language::{Code, Error, Flow, Result};
use serde::Serialize;
use serde_json::json;

use crate::output::Output;

#[derive(Serialize)]
struct Check {
    name: &'static str,
    /// `ok`, `note` for what only some commands need, or `fail`.
    status: &'static str,
    detail: String,
    hint: Option<String>,
}

pub async fn execute(output: Output) -> Result<ExitCode> {
    let home = Host::default_home()?;
    let mut window = LaunchOptions::default();
    window.headed = true;
    let path_of = |launch: &LaunchOptions| {
        refrain_browser::find_browser(launch).map(|path| path.display().to_string())
    };
    let policy = Policy::of_home(&home, command::names);
    let store = Host::open(&home).and_then(|host| host.store.check_integrity());
    let managed = refrain_browser::check_managed_policies();
    // Under some policies the browser only times out, which does not say why.
    let with_cause = |result: Result<String>| match (result, &managed) {
        (Err(error), Err(policy)) if !error.message.contains("policy") => Err(Error {
            hint: policy.hint.clone(),
            ..error.and(format!("It may be because {policy}."))
        }),
        (result, _) => result,
    };
    let needed = [
        ("store", store.map(|()| home.display().to_string())),
        (
            "policy",
            policy.map(|policy| {
                if policy == Policy::default() {
                    "allows every command"
                } else {
                    "policy.toml applies"
                }
                .into()
            }),
        ),
        (
            "proxy",
            Proxies::from_environment().map(|_| "the environment's settings can be used".into()),
        ),
        ("browser", path_of(&LaunchOptions::default())),
        ("gate", with_cause(try_gate().await)),
        ("relay", with_cause(try_relay().await)),
    ];
    let wanted = [
        ("sandbox", sandbox().await),
        ("managed", managed.map(|()| "no policy file forbids automation".into())),
        ("window", path_of(&window)),
        (
            "keychain",
            Keychain::get("doctor").await.map(|_| "it answers".into()).map_err(|error| {
                error.hint("Secrets can still come from the environment, or from a command.")
            }),
        ),
        ("sessions", sessions()),
        (
            "profiles",
            Profiles::new(&home).list().map(|all| {
                format!(
                    "{} saved, {} in use",
                    all.len(),
                    all.iter().filter(|entry| entry.in_use).count()
                )
            }),
        ),
    ];
    let failure = needed.iter().find_map(|(_, result)| result.clone().err());
    let check = |(name, result): (_, Result<String>), otherwise| match result {
        Ok(detail) => Check { name, status: "ok", detail, hint: None },
        Err(error) => Check { name, status: otherwise, detail: error.message, hint: error.hint },
    };
    let checks: Vec<_> = needed
        .map(|one| check(one, "fail"))
        .into_iter()
        .chain(wanted.map(|one| check(one, "note")))
        .collect();
    let lines = checks.iter().flat_map(|Check { name, status, detail, hint }| {
        [format!("{status:<5} {name:<9} {detail}")]
            .into_iter()
            .chain(hint.iter().map(|hint| format!("{:16}{hint}", "")))
    });
    let fields = json!({ "checks": checks });
    Ok(match failure {
        Some(error) if output.is_json => output.fail_with(&error, fields),
        Some(error) => {
            output.succeed(fields, lines);
            ExitCode::from(error.code.exit_status())
        }
        None => output.succeed(fields, lines),
    })
}

/// Asks each browser that Refrain would use, as a script that starts one can add flags.
async fn sandbox() -> Result<String> {
    let (home, mut saved) = (temporary_home()?, LaunchOptions::default());
    saved.profile = Some(new_profile(home.path())?);
    for launch in [LaunchOptions::default(), saved] {
        let asking = async { Browser::launch(&launch).await?.flags_against_sandbox().await };
        let flags = asking.await.map_err(|error| {
            Error::input(format!("it is not known whether Chromium's own is on, as {error}"))
        })?;
        if !flags.is_empty() {
            let (path, flags) = (refrain_browser::find_browser(&launch)?, flags.join(" and "));
            let why =
                format!("Chromium's own sandbox is off: {} runs with {flags}", path.display());
            return Err(Error::input(why).hint(match rustix::process::geteuid().is_root() {
                true => "It cannot have one as root. Run Refrain as another user.",
                false => "Take that out of the script or the settings that start it, such as /etc/chromium.d.",
            }));
        }
    }
    Ok("Chromium's own is on".into())
}

fn new_profile(home: &Path) -> Result<Profile> {
    let profiles = Profiles::new(home);
    profiles.add("doctor")?;
    profiles.hold("doctor")
}

fn sessions() -> Result<String> {
    let open = SessionHandle::all_open(&crate::home()?)?;
    match open.iter().find(|(_, info)| !info.is_compatible()) {
        Some((name, ..)) => Err(Error::input(format!("`{name}` was opened by another version"))
            .hint("`open` it again, or `close` it.")),
        None => Ok(format!("{} open", open.len())),
    }
}

/// Opens a context with a saved profile, as a managed proxy policy overrules the relay only there.
async fn try_relay() -> Result<String> {
    let home = temporary_home()?;
    let (host, mut launch) = (Host::open(home.path())?, LaunchOptions::default());
    launch.profile = Some(new_profile(home.path())?);
    let browser = Browser::launch(&launch).await?;
    let failure = host.open_live(&browser, &LiveSettings::default()).await?.close(None).await;
    failure.map_or(Ok("it carries the traffic of a saved profile too".into()), Err)
}

fn temporary_home() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|error| {
        Error::new(Code::Browser, format!("the temporary folder cannot be written: {error}"))
    })
}

/// Runs a macro against a server of its own, in a home of its own.
async fn try_gate() -> Result<String> {
    let failed = |why: String| Error::new(Code::Browser, why);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0")
        .await
        .map_err(|error| failed(format!("nothing can listen on loopback: {error}")))?;
    let address = listener.local_addr().map_err(|error| failed(error.to_string()))?;
    let writes = Arc::new(AtomicUsize::new(0));
    let counter = writes.clone();
    let page = axum::response::Html("<form method=post action=/pay><button>Pay</button></form>");
    let count = async move || format!("{}", counter.fetch_add(1, Ordering::SeqCst));
    let site = axum::Router::new().route("/", get(async move || page)).route("/pay", post(count));
    let _server = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(
        axum::serve(listener, site).into_future(),
    ));

    let home = temporary_home()?;
    let source = format!(
        "refrain: 1\nname: doctor\nbase: http://{address}\nsteps: [goto: /, click: button \"Pay\"]"
    );
    let flow =
        Flow::parse(&source).map_err(|problems| failed(problems.render("doctor.yaml", &source)))?;
    let finished =
        Host::open(home.path())?.run(&Macro::from_own_flow(&flow)?, &RunOptions::default()).await?;
    match (finished.error, writes.load(Ordering::SeqCst)) {
        (Some(error), 0) if error.code == Code::ApprovalRequired => {
            Ok("a macro ran in the browser, and its write was stopped".into())
        }
        (Some(error), 0) => Err(error),
        _ => Err(failed("a write was not stopped".into()).hint(
            "Do not trust this browser with macros. Set REFRAIN_BROWSER to a current Chromium.",
        )),
    }
}
