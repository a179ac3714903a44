//! The options of `run`, which `demo` takes too, and `batch` and `resume` in part.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use refrain_host::{Host, Progress, Proxies, RunOptions, Waiting};
use refrain_language::http::site::parse_base;
use refrain_language::{Error, Result, WritePattern, shorten};
use tokio::signal::unix::{SignalKind, signal};

use crate::output::{Tone, say};
use crate::prompt::{Person, secret_sources};
use crate::source::Source;

/// What only a single new run can be given.
#[derive(Args)]
pub struct StartFlags {
    #[command(flatten)]
    pub job: JobFlags,
    /// Start over although an earlier run with these parameters stopped after a write
    #[arg(long)]
    again: bool,
    /// Answer every request from a saved HAR file, and send nothing
    #[arg(long, value_name = "FILE", conflicts_with = "save_har")]
    from_har: Option<PathBuf>,
}

/// What a new run or a batch can be given.
#[derive(Args)]
pub struct JobFlags {
    /// A parameter (repeatable); `refrain run MACRO --help` lists them
    #[arg(short, long = "param", value_name = "NAME=VALUE")]
    params: Vec<String>,
    /// Run against another deployment
    #[arg(long, value_name = "URL")]
    pub base: Option<String>,
    /// Go as far as the first gate, and show what it would ask
    #[arg(long)]
    pub dry_run: bool,
    /// Grant this macro's manifest without asking
    #[arg(long)]
    pub trust: bool,
    /// Write what the run learns into the flow: fingerprints, repairs, accepted sites and approved writes
    #[arg(long)]
    pub update: bool,
    #[command(flatten)]
    pub shared: SharedFlags,
}

#[derive(Args)]
pub struct SharedFlags {
    /// Approve one declared gate (repeatable)
    #[arg(long, value_name = "GATE")]
    approve: Vec<String>,
    /// Approve every declared gate; never an undeclared write
    #[arg(short, long)]
    yes: bool,
    /// Let matching writes pass on this run, as in 'POST /search' (repeatable)
    #[arg(long, value_name = "PATTERN")]
    allow: Vec<String>,
    /// Wait at a question for `refrain approve`, instead of stopping
    #[arg(long)]
    pub wait: bool,
    /// Save every response as a HAR file, without secrets or cookies
    #[arg(long, value_name = "FILE")]
    save_har: Option<PathBuf>,
    /// Save a trace for Playwright's viewer, without secrets or cookies, however the run ends
    #[arg(long, value_name = "FILE.zip")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineFlags,
}

/// What belongs to the machine that has the browser.
#[derive(Args)]
pub struct MachineFlags {
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    #[command(flatten)]
    browser: crate::profile::BrowserFlags,
    /// Where to keep downloads [default: with the run, in Refrain's home folder]
    #[arg(long, value_name = "FOLDER")]
    downloads: Option<PathBuf>,
    /// An http:// or socks5:// proxy [default: from HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY]
    #[arg(long, value_name = "URL")]
    proxy: Option<String>,
    /// Accept this server key without a valid certificate: the base64 SHA-256 of its SPKI (repeatable)
    #[arg(long, value_name = "HASH")]
    trust_key: Vec<String>,
}

impl StartFlags {
    pub fn is_rehearsal(&self) -> bool {
        self.job.dry_run || self.from_har.is_some()
    }

    pub fn options(&self, host: &Host) -> Result<RunOptions> {
        let mut options = self.job.options(host)?;
        (options.again, options.from_har) = (self.again, self.from_har.clone());
        Ok(options)
    }
}

impl JobFlags {
    /// Checks that the source suits the options, and tells them where its files are.
    pub fn fit(&self, source: &Source, mut options: RunOptions) -> Result<RunOptions> {
        if self.update && source.text.is_none() {
            return Err(Error::input("--update writes into a flow, and this is not one")
                .hint("Run its flow with --update. `refrain import` makes one from a recording."));
        }
        options.files_from.clone_from(&source.folder);
        Ok(options)
    }

    pub fn options(&self, host: &Host) -> Result<RunOptions> {
        let mut options = self.shared.options(host)?;
        options.params = param_pairs(&self.params)?;
        options.base = self.base.as_deref().map(parse_base).transpose()?;
        (options.dry_run, options.learn) = (self.dry_run, self.update);
        Ok(options)
    }
}

impl SharedFlags {
    pub fn options(&self, host: &Host) -> Result<RunOptions> {
        let mut options = RunOptions::default();
        (options.approve, options.approve_all) = (self.approve.clone(), self.yes);
        options.allow = self
            .allow
            .iter()
            .map(|pattern| pattern.parse::<WritePattern>())
            .collect::<Result<_>>()?;
        options.save_har.clone_from(&self.save_har);
        options.trace.clone_from(&self.trace);
        self.machine.apply(&mut options)?;
        self.wait.then(|| crate::notify::serve_links(host)).transpose()?;
        options.approver = Arc::new(Person { waiting: self.wait.then(|| Waiting::new(host)) });
        options.secrets = secret_sources(host);
        let cancel = options.cancel.clone();
        options.progress = Arc::new(move |progress| {
            // Until a run has begun, a signal may as well end the process.
            if let Progress::Began { .. } = progress {
                cancel_on_signals(&cancel);
            }
            show(progress);
        });
        Ok(options)
    }
}

impl MachineFlags {
    pub fn apply(&self, options: &mut RunOptions) -> Result<()> {
        (options.launch.headed, options.launch.trusted_keys) =
            (self.headed, self.trust_key.clone());
        self.browser.apply(&mut options.launch)?;
        options.downloads.clone_from(&self.downloads);
        options.proxies =
            self.proxy.as_deref().map_or_else(Proxies::from_environment, Proxies::single)?;
        Ok(())
    }

    pub fn first_given(&self) -> Option<&'static str> {
        let given = [
            ("--headed", self.headed),
            ("--profile", self.browser.profile.is_some()),
            ("--cdp", self.browser.cdp.is_some()),
            ("--client-certificate", !self.browser.client_certificate.is_empty()),
            ("--downloads", self.downloads.is_some()),
            ("--proxy", self.proxy.is_some()),
            ("--trust-key", !self.trust_key.is_empty()),
        ];
        given.into_iter().find_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

pub fn param_pairs(params: &[String]) -> Result<Vec<(String, String)>> {
    let pair = |param: &String| match param.split_once('=') {
        Some((name, value)) => Ok((name.to_owned(), value.to_owned())),
        None => Err(Error::new(
            refrain_language::Code::Param,
            format!("`-p {}` has no value", shorten(param, 40)),
        )
        .hint("Write `-p NAME=VALUE`.")),
    };
    params.iter().map(pair).collect()
}

/// Makes SIGINT, SIGTERM and SIGHUP cancel the token instead of ending the process.
pub fn cancel_on_signals(cancel: &tokio_util::sync::CancellationToken) {
    for mut signals in [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
        .into_iter()
        .flat_map(signal)
    {
        let cancel = cancel.clone();
        tokio::spawn(async move {
            signals.recv().await;
            cancel.cancel();
        });
    }
}

fn show(progress: Progress) {
    match progress {
        Progress::Began { run } => say(Tone::Faint, &format!("run {run}")),
        Progress::Step { number, action } => {
            say(Tone::Plain, &format!("{number:>3}  {}", shorten(&action, 200)))
        }
        Progress::Sent { write, status } => {
            say(Tone::Good, &format!("     sent {write} -> {status}"))
        }
        Progress::Note(text) => say(Tone::Notable, &format!("     {text}")),
        Progress::Log(text) => say(Tone::Faint, &format!("     the macro says: {text}")),
        _ => {}
    }
}
