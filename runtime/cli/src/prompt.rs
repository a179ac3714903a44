//! Asking the person at the terminal.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use refrain_flow::{Code, Error, Result};
use refrain_host::{Answer, Approver, Question, Secret, SecretSource, Subject, Waiting};
use rustix::termios::{QueueSelector, tcflush};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use crate::output::{Tone, say};
use crate::question;

/// A read cannot be cancelled, so one that a question left behind serves the next.
static READING: LazyLock<Mutex<Option<JoinHandle<Option<String>>>>> = LazyLock::new(Mutex::default);

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// Who is answering, for the journal.
pub fn person(through: &str) -> String {
    let user = std::env::var("USER")
        .or(std::env::var("LOGNAME"))
        .unwrap_or_else(|_| format!("user {}", rustix::process::getuid().as_raw()));
    format!("{user} ({through})")
}

/// `None` if the input ends. With a `default`, Enter alone gives that.
pub async fn confirm(prompt: &str, default: Option<bool>) -> Option<bool> {
    let mut reading = READING.lock().await;
    // What was typed before the question appeared is no answer to it.
    reading.take_if(|earlier| earlier.is_finished());
    let _ = tcflush(std::io::stdin(), QueueSelector::IFlush);
    loop {
        let _ = write!(
            std::io::stderr(),
            "{prompt} [{}] ",
            if default.is_some() { "y/N" } else { "y/n" }
        );
        let line = reading
            .get_or_insert_with(|| {
                tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok())
            })
            .await;
        *reading = None;
        match line.ok()??.trim().to_lowercase().as_str() {
            "y" | "yes" => return Some(true),
            "n" | "no" => return Some(false),
            "" if default.is_some() => return default,
            _ => {}
        }
    }
}

/// Asks at the terminal if there is one and, with `--wait`, through the store too.
pub struct Person {
    pub waiting: Option<Waiting>,
}

#[async_trait]
impl Approver for Person {
    async fn ask(&self, question: &Question) -> Result<Answer> {
        show(question);
        let is_outcome = matches!(question.subject, Subject::Outcome { .. });
        let here = async {
            let answer = if is_outcome {
                confirm("Did it happen?", None).await
            } else {
                confirm(&format!("{}?", question::answers(question)[0]), Some(false)).await
            };
            answer.map(|is_yes| {
                if is_yes {
                    Answer::Yes(person("terminal"))
                } else {
                    Answer::No(person("terminal"))
                }
            })
        };
        let here = async { if has_terminal() { here.await } else { None } };
        let Some(waiting) = self.waiting.as_ref().filter(|_| !is_outcome) else {
            return Ok(here.await.unwrap_or(Answer::Absent));
        };
        say(
            Tone::Notable,
            &format!(
                "Waiting until {} for `refrain approve {id}` or `refrain deny {id}`.",
                question.expires_at,
                id = question.id
            ),
        );
        tokio::select! {
            Some(answer) = here => Ok(answer),
            answer = waiting.ask(question) => answer,
        }
    }
}

pub fn show(question: &Question) {
    say(Tone::Plain, "");
    for (index, line) in question::lines(question).iter().enumerate() {
        say(if index == 0 { Tone::Strong } else { Tone::Plain }, line);
    }
}

/// Asks for a secret without showing what is typed.
pub struct HiddenPrompt;

#[async_trait]
impl SecretSource for HiddenPrompt {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        if !has_terminal() {
            return Ok(None);
        }
        let typed =
            inquire::Password::new(&format!("Secret {name}:")).without_confirmation().prompt();
        let typed = typed.map_err(|_| {
            Error::new(Code::Secret, format!("no value was given for the secret `{name}`"))
        })?;
        Ok(Some(typed).filter(|typed| !typed.is_empty()).map(Secret::from))
    }
}

/// The environment, then what is stored, then the person.
pub fn secret_sources(host: &refrain_host::Host) -> Arc<dyn SecretSource> {
    use refrain_host::{Environment, Sources, Stored};
    Arc::new(Sources(vec![
        Arc::new(Environment),
        Arc::new(Stored(host.store.clone())),
        Arc::new(HiddenPrompt),
    ]))
}
