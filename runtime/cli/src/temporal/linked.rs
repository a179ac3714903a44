//! The Temporal commands, in a build with that feature.

use std::sync::Arc;

use refrain_host::schedule::{ListedJob, Plan};
use refrain_host::{
    Answer, Dispatcher, Environment, Macro, Question, RowOutcome, RunOptions, Sources, Stored,
};
use refrain_language::Result;
use refrain_language::http::site::parse_base;
use refrain_temporal::{Server, Submitter};

use super::{Settle, Worker};
use crate::output::{Tone, say};
use crate::run::flags::cancel_on_signals;

pub async fn dispatcher(address: &str, queue: &str) -> Result<Arc<dyn Dispatcher>> {
    Ok(Arc::new(Submitter::new(Server::connect(address).await?, queue)))
}

pub async fn questions(address: &str) -> Result<Vec<Question>> {
    Server::connect(address).await?.questions().await
}

pub async fn answer(address: &str, id: &str, answer: Answer) -> Result<Question> {
    Server::connect(address).await?.answer(id, answer).await
}

pub async fn relay_questions(address: &str) -> Result<()> {
    let (server, host) = (Server::connect(address).await?, crate::open_host()?);
    tokio::spawn(async move { server.relay_questions(host.into()).await });
    Ok(())
}

pub async fn add_job(
    address: &str,
    queue: &str,
    job: (&str, &Plan),
    run: (&Macro, &RunOptions),
) -> Result<()> {
    Server::connect(address).await?.add_job(job, queue, run).await
}

pub async fn remove_job(address: &str, name: &str) -> Result<()> {
    Server::connect(address).await?.remove_job(name).await
}

pub async fn jobs(address: &str) -> Result<Vec<ListedJob>> {
    Server::connect(address).await?.jobs().await
}

pub async fn settle(flags: &Settle) -> Result<()> {
    let by = refrain_host::describe::person("command line");
    Server::connect(&flags.temporal).await?.settle(&flags.run, flags.done, by).await
}

pub async fn work(flags: Worker) -> Result<()> {
    let (host, mut options) = (crate::open_host()?, RunOptions::default());
    flags.machine.apply(&mut options)?;
    // No one is there to type a secret.
    options.secrets =
        Arc::new(Sources(vec![Arc::new(Environment), Arc::new(Stored(host.store.clone()))]));
    let bases = flags.base.iter().map(|base| parse_base(base)).collect::<Result<_>>()?;
    let server = Server::connect(&flags.temporal).await?;
    cancel_on_signals(&options.cancel);
    crate::notify::serve_links(&host)?;
    let mut worker = refrain_temporal::Worker::new(server, &flags.queue, host.into(), options);
    (worker.jobs, worker.trusts_all, worker.bases) = (flags.jobs.into(), flags.trust, bases);
    worker.tell = Arc::new(|outcome: &RowOutcome| {
        let (word, message) = (outcome.status.as_str(), outcome.message());
        let run = outcome.run.as_ref().map_or("a row".into(), |run| format!("run {run}"));
        let tone = if outcome.error.is_some() { Tone::Bad } else { Tone::Plain };
        say(tone, format!("{run}: {word} {message}").trim_end());
    });
    let queue = &flags.queue;
    worker
        .run(|name| {
            say(Tone::Good, &format!("The worker {name} takes rows from the queue “{queue}”."))
        })
        .await
}
