//! `worker`, `settle` and `--temporal`. Every build knows them, so that one without Temporal can say so.
#![cfg_attr(not(feature = "temporal"), allow(dead_code))]

#[cfg_attr(feature = "temporal", path = "temporal/linked.rs")]
#[cfg_attr(not(feature = "temporal"), path = "temporal/absent.rs")]
mod backend;

use std::process::ExitCode;
use std::sync::Arc;

use async_trait::async_trait;
pub use backend::{add_job, answer, jobs, questions, relay_questions, remove_job};
use clap::Args;
use refrain_host::{Answer, Approver, Host, Question, RunOptions};
use refrain_language::{Error, Result};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::prompt::Person;
use crate::run::flags::{JobFlags, MachineFlags};

const QUEUE: &str = "refrain";

/// What `run`, `batch` and `schedule add` take.
#[derive(Args)]
pub struct Submit {
    /// Have workers do it, through the Temporal server at HOST:PORT
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
    /// With --temporal, the workers' task queue
    #[arg(long, value_name = "NAME", default_value = QUEUE, requires = "temporal")]
    pub queue: String,
}

#[derive(Args)]
pub struct Worker {
    /// The Temporal server, as HOST:PORT
    #[arg(long, value_name = "ADDRESS")]
    temporal: String,
    /// The task queue to take rows from
    #[arg(long, value_name = "NAME", default_value = QUEUE)]
    queue: String,
    /// How many rows run at once
    #[arg(short, long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// Run every macro that is submitted, with any --base, any --allow and this machine's secrets
    #[arg(long)]
    trust: bool,
    /// A deployment that a submitter may choose with --base (repeatable)
    #[arg(long, value_name = "URL")]
    base: Vec<String>,
    #[command(flatten)]
    machine: MachineFlags,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("verdict").required(true))]
pub struct Settle {
    /// The row's run, from the results
    run: String,
    /// The Temporal server, as HOST:PORT
    #[arg(long, value_name = "ADDRESS")]
    temporal: String,
    /// The row needs nothing more
    #[arg(long, group = "verdict")]
    done: bool,
    /// None of its writes took effect, so it may run again
    #[arg(long, group = "verdict")]
    not_happened: bool,
}

impl Submit {
    /// With --temporal, makes the run go to a worker.
    pub async fn apply(&self, flags: &JobFlags, options: &mut RunOptions) -> Result<()> {
        let Some(address) = &self.temporal else { return Ok(()) };
        check_remote(flags, options)?;
        options.courier = Some(backend::dispatcher(address, &self.queue).await?);
        if flags.shared.wait {
            options.approver =
                Arc::new(Relayed { address: address.clone(), host: crate::open_host()? });
        }
        Ok(())
    }
}

/// Refuses the options that a worker cannot be given.
pub fn check_remote(flags: &JobFlags, options: &RunOptions) -> Result<()> {
    if let Some(flag) = flags.shared.machine.first_given() {
        return Err(Error::input(format!(
            "{flag} is about this machine's browser, which --temporal does not use"
        ))
        .hint("Give it to `refrain worker`."));
    }
    let local = [
        ("--trace", options.trace.is_some()),
        ("--update", options.learn),
        ("--save-har", options.save_har.is_some()),
        ("--from-har", options.from_har.is_some()),
    ];
    local.iter().find(|(_, is_given)| *is_given).map_or(Ok(()), |(flag, _)| {
        Err(Error::input(format!("{flag} works only on this machine"))
            .hint("Leave out --temporal for that run."))
    })
}

/// For `--wait`: asks at the terminal and through this machine's store, while the question stays
/// open in its workflow.
struct Relayed {
    address: String,
    host: Host,
}

#[async_trait]
impl Approver for Relayed {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        let at_terminal = async {
            let answer = Person { waiting: None }.ask(question).await?;
            if answer != Answer::Absent {
                return Ok(answer);
            }
            let (Question { id, expires_at, .. }, address) = (question, &self.address);
            let line = format!(
                "Waiting until {expires_at} for `refrain approve {id} --temporal {address}`, or `deny`."
            );
            say(Tone::Notable, &line);
            std::future::pending().await
        };
        let (address, id) = (self.address.clone(), question.id.clone());
        let deliver = |given| async move { answer(&address, &id, given).await.map(drop) };
        tokio::select! {
            biased;
            answer = at_terminal => answer,
            Err(error) = self.host.relay_question(question, None, true, deliver) => Err(error),
        }
    }
}

impl Worker {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        backend::work(self).await?;
        Ok(output.succeed(json!({}), ["The worker has ended.".into()]))
    }
}

impl Settle {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        backend::settle(&self).await?;
        let line = match self.done {
            true => {
                "The row counts as done. Give its command again to bring the results up to date."
            }
            false => "The row will run when its command is given again.",
        };
        Ok(output.succeed(json!({ "run": self.run, "done": self.done }), [line.into()]))
    }
}
