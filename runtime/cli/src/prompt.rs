//! Asking the person at the terminal.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, LazyLock};

use async_trait::async_trait;
use refrain_host::describe::{person, question};
use refrain_host::{Answer, Approver, Question, Secret, SecretSource, Subject, Waiting};
use refrain_language::{Code, Error, Result};
use rustix::termios::{QueueSelector, tcflush};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use crate::output::{Tone, say};

/// A read of the terminal cannot be cancelled, so the next question reuses one that is still pending.
static READING: LazyLock<Mutex<Option<JoinHandle<Option<String>>>>> = LazyLock::new(Mutex::default);

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` if the input ends. With a `default`, Enter alone gives that.
pub async fn confirm(prompt: &str, default: Option<bool>) -> Option<bool> {
    choose(prompt, default, &[]).await.map(|key| key == "y")
}

/// Gives `y`, `n` or one of the `other` keys.
async fn choose(
    prompt: &str,
    default: Option<bool>,
    other: &[&'static str],
) -> Option<&'static str> {
    let mut reading = READING.lock().await;
    // Discard what was typed before the question appeared.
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
            "y" | "yes" => return Some("y"),
            "n" | "no" => return Some("n"),
            "" if let Some(is_yes) = default => return Some(if is_yes { "y" } else { "n" }),
            typed if let Some(key) = other.iter().find(|key| **key == typed) => return Some(key),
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
        let here =
            async { if has_terminal() { ask_here(question, is_outcome).await } else { None } };
        let Some(waiting) = self.waiting.as_ref().filter(|_| !is_outcome) else {
            return here.await.unwrap_or(Ok(Answer::Absent));
        };
        say_waiting(question);
        tokio::select! {
            Some(answer) = here => answer,
            answer = waiting.ask(question) => answer,
        }
    }
}

/// `None` if the input ends.
async fn ask_here(question: &Question, is_outcome: bool) -> Option<Result<Answer>> {
    let offers = question.subject.site_rules();
    let keys: Vec<_> = offers.iter().map(|offer| question::rule_names(offer.kind).1).collect();
    for (key, offer) in keys.iter().zip(offers) {
        say(Tone::Plain, &format!("Or type {key}. {}", question::rule(offer)));
    }
    let key = match is_outcome {
        true => choose("Did it happen?", None, &[]).await?,
        false => {
            choose(&format!("{}?", question::answers(question)[0]), Some(false), &keys).await?
        }
    };
    let by = person("terminal");
    Some(match keys.iter().position(|own| *own == key) {
        Some(index) => crate::open_host()
            .and_then(|host| host.store.accept_offer(&offers[index]))
            .map(|()| Answer::Rule(by)),
        None if key == "y" => Ok(Answer::Yes(by)),
        None => Ok(Answer::No(by)),
    })
}

pub fn say_waiting(Question { id, expires_at, .. }: &Question) {
    let line =
        format!("Waiting until {expires_at} for `refrain approve {id}` or `refrain deny {id}`.");
    say(Tone::Notable, &line);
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
