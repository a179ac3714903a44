//! What stands in for Temporal in the default build.

use std::sync::Arc;

use refrain_host::schedule::{ListedJob, Plan};
use refrain_host::{Answer, Dispatcher, Macro, Question, RunOptions};
use refrain_language::{Error, Result};

use super::{Settle, Worker};

pub async fn dispatcher(_: &str, _: &str) -> Result<Arc<dyn Dispatcher>> {
    absent()
}

pub async fn questions(_: &str) -> Result<Vec<Question>> {
    absent()
}

pub async fn answer(_: &str, _: &str, _: Answer) -> Result<Question> {
    absent()
}

pub async fn relay_questions(_: &str) -> Result<()> {
    absent()
}

pub async fn add_job(_: &str, _: &str, _: (&str, &Plan), _: (&Macro, &RunOptions)) -> Result<()> {
    absent()
}

pub async fn remove_job(_: &str, _: &str) -> Result<()> {
    absent()
}

pub async fn jobs(_: &str) -> Result<Vec<ListedJob>> {
    absent()
}

pub async fn settle(_: &Settle) -> Result<()> {
    absent()
}

pub async fn work(_: Worker) -> Result<()> {
    absent()
}

fn absent<T>() -> Result<T> {
    Err(Error::input("this `refrain` was built without Temporal")
        .hint("Install it again with `--features temporal`."))
}
