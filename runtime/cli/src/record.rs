//! `refrain record`: a person does a task once, and it becomes a flow.

pub mod file;
mod review;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use file::FlowFile;
use refrain_browser::{Browser, LaunchOptions, Progress, Proxies};
use refrain_host::session::command::RecordingOptions;
use refrain_host::session::recording::{flow_name, named_values, summary};
use refrain_host::{CancellationToken, Recorded, RunOptions};
use refrain_language::Result;
use refrain_language::http::site::parse_base;

use crate::output::{Output, Tone, say};
use crate::prompt::secret_sources;

#[derive(clap::Args)]
pub struct Arguments {
    /// The page at which the task begins
    url: String,
    /// Where to save the flow
    #[arg(short, long, value_name = "FLOW")]
    output: PathBuf,
    #[command(flatten)]
    options: RecordingOptions,
    /// Begin signed in, with the site's sign-in flow from `refrain login add`
    #[arg(long, conflicts_with_all = ["profile", "cdp"])]
    signed_in: bool,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Accept this server key without a valid certificate
    #[arg(long, value_name = "BASE64_SHA256_OF_SPKI")]
    trust_key: Vec<String>,
    #[command(flatten)]
    browser: crate::profile::BrowserFlags,
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let start = parse_base(&self.url)?;
        named_values(&self.options.params)?;
        let mut file = FlowFile::check(&self.output, self.force)?;
        let host = crate::open_host()?;
        let store = &host.store;
        store.site_rules(&start)?;
        let proxies = Proxies::from_environment()?;
        // Listen before the launch, so that a signal during it is not missed.
        let stop = CancellationToken::new();
        crate::run::flags::cancel_on_signals(&stop);
        let mut launch = LaunchOptions::default();
        launch.trusted_keys = self.trust_key;
        self.browser.apply(&mut launch)?;
        let mut login = None;
        if self.signed_in {
            let mut options = RunOptions::default();
            (options.launch, options.proxies) = (launch.clone(), proxies.clone());
            (options.secrets, options.cancel) = (secret_sources(&host), stop.clone());
            login = Some(host.login(&start, &options).await?);
        }
        launch.headed = true;
        let browser = Browser::launch(&launch).await?;
        say(
            Tone::Strong,
            "Do the task in the browser, then close its window or press Ctrl-C here.",
        );
        let capture = browser
            .capture_from(login.as_ref(), &start, proxies, stop.cancelled_owned(), &mut show)
            .await?;
        browser.close().await;

        let (mut recorded, name) = (Recorded::new(store, capture), flow_name(file.path()));
        for warning in self.options.name_values(&mut recorded.draft)? {
            say(Tone::Notable, &format!("warning: {warning}"));
        }
        // The proposals are saved first, so that nothing is lost however the rest ends.
        file.save(&recorded.draft.to_flow(&name).to_yaml())?;
        if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
            if !tokio::task::block_in_place(|| review::review(&mut recorded.draft)) {
                say(
                    Tone::Notable,
                    "The review was left early. The proposals apply where you did not answer.",
                );
            }
            file.save(&recorded.draft.to_flow(&name).to_yaml())?;
        }
        let skip = CancellationToken::new();
        crate::run::flags::cancel_on_signals(&skip);
        if !self.options.no_rehearsal {
            say(Tone::Faint, "Rehearsing it, with nothing sent. Ctrl-C skips that.");
        }
        let rehearsal = self.options.rehearse(&mut recorded, &skip).await;
        let flow = recorded.draft.to_flow(&name);
        file.save(&flow.to_yaml())?;
        let (fields, lines) = summary(&flow, &rehearsal, &file.path().display().to_string());
        Ok(output.succeed(fields, lines))
    }
}

fn show(progress: Progress) {
    match progress {
        Progress::Step { number, text } => say(Tone::Plain, &format!("{number:>3}  {text}")),
        Progress::Notice(text) => say(Tone::Notable, &format!("  !  {text}")),
    }
}
