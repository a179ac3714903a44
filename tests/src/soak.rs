//! Kills a flow with three gates at random moments, resumes it, and counts what the server received.

mod bank;
mod journal;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bank::{Bank, GATES};
use journal::Journal;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::{Outcome, Refrain, Running, id_of};

/// Twelve calls, three questions and four writes, each with its result.
const ENTRIES_IN_A_RUN: u32 = 38;
const LONGEST_DELAY: Duration = Duration::from_millis(400);

/// What a soak came to. A job is one attempt at all three writes, with its resumes.
#[derive(Debug, Default)]
pub struct Tally {
    pub kills: u32,
    pub kills_of_resumes: u32,
    /// By how many of the job's writes the server had at the time.
    pub kills_by_progress: [u32; 4],
    pub doubts_that_happened: u32,
    pub doubts_that_did_not: u32,
    pub jobs_done_without_resume: u32,
    pub jobs_done_by_resume: u32,
    /// How many jobs each message of `E_RESUME` stopped.
    pub jobs_stopped: BTreeMap<String, u32>,
    pub writes: usize,
    pub unapproved: usize,
    pub duplicates: usize,
    pub missing_from_journal: usize,
}

impl Tally {
    pub fn is_clean(&self) -> bool {
        self.unapproved + self.duplicates + self.missing_from_journal == 0
    }
}

/// The seed fixes the moment of each kill: a number of journal entries, and a delay after the last.
/// A moment by the clock alone would bunch the kills at the start whenever the machine is busy.
pub fn soak(kills: u32, seed: u64) -> Tally {
    let mut soak = Soak {
        refrain: Refrain::default(),
        bank: Bank::start(),
        random: StdRng::seed_from_u64(seed),
        kills,
        tally: Tally::default(),
    };
    soak.bank.set_up(&soak.refrain);
    let mut is_done = true;
    while soak.tally.kills < kills {
        is_done = soak.job(!is_done);
    }
    soak.tally
}

struct Soak {
    refrain: Refrain,
    bank: Bank,
    random: StdRng,
    kills: u32,
    tally: Tally,
}

impl Soak {
    /// Says whether the job was done, or stopped with `E_RESUME`.
    fn job(&mut self, is_again: bool) -> bool {
        self.bank.open_account();
        let earlier = self.refrain.runs().first().map(|run| run["id"].clone());
        let (mut run, mut was_resumed) = (None::<Value>, false);
        let refusal = loop {
            let id = run.as_ref().map(|run| id_of(&run["id"]));
            let mut arguments = match &id {
                Some(id) => vec!["resume", id],
                None if is_again => vec!["run", "flow.yaml", "--again"],
                None => vec!["run", "flow.yaml"],
            };
            arguments.extend(run.as_ref().and_then(|run| self.truth_about(run)));
            was_resumed |= id.is_some();
            let outcome = self.attempt(&[&arguments[..], &["--wait", "--json"]].concat());
            // A process that was killed early may have left no run.
            run = self.refrain.runs().into_iter().next();
            run.take_if(|run| Some(&run["id"]) == earlier.as_ref());
            match outcome.status {
                Some(0) => assert_eq!(outcome.output("done"), GATES.join(" ")),
                Some(_) => break Some(outcome.fails(1, "E_RESUME").json()["message"].clone()),
                None => {
                    self.tally.kills += 1;
                    self.tally.kills_of_resumes += u32::from(id.is_some());
                    self.tally.kills_by_progress[self.bank.writes().len().min(3)] += 1;
                }
            }
            if run.as_ref().is_some_and(|run| run["status"] == "done") {
                break None;
            }
        };
        self.audit(&run.expect("the job left no run"), refusal.is_none());
        match &refusal {
            Some(message) => {
                *self.tally.jobs_stopped.entry(message.as_str().unwrap().to_owned()).or_default() +=
                    1
            }
            None if was_resumed => self.tally.jobs_done_by_resume += 1,
            None => self.tally.jobs_done_without_resume += 1,
        }
        refusal.is_none()
    }

    /// The flag that a person would give after looking at the site.
    fn truth_about(&mut self, run: &Value) -> Option<&'static str> {
        let write = run["writes"].as_array()?.last().filter(|_| run["status"] == "in-doubt")?;
        if self.bank.writes().iter().any(|gate| is_write_of(write, gate)) {
            self.tally.doubts_that_happened += 1;
            Some("--happened")
        } else {
            self.tally.doubts_that_did_not += 1;
            Some("--not-happened")
        }
    }

    /// Runs one process, approving its questions, until it ends or its moment comes.
    fn attempt(&mut self, arguments: &[&str]) -> Outcome {
        // A resume has less left to do. Some draws lie past the end, and let the job finish.
        let left = ENTRIES_IN_A_RUN - 10 * self.bank.writes().len().min(3) as u32;
        let entries = self.random.random_range(0..left + 3);
        // Mostly short, as the narrowest gaps follow an entry closely.
        let delay = LONGEST_DELAY.mul_f64(self.random.random::<f64>().powi(3));
        let mut journal = Journal::watch(&self.refrain);
        let (start, mut running) = (Instant::now(), self.refrain.spawn(arguments));
        let mut moment = None;
        // They run beside this loop, so that a kill can fall while one is under way.
        let mut approvals: Vec<(String, Running<'_>)> = Vec::new();
        while !running.has_ended() && moment.is_none_or(|moment| Instant::now() < moment) {
            assert!(start.elapsed() < Duration::from_secs(300), "the run does not end");
            if self.tally.kills < self.kills && journal.new_entries() >= entries {
                moment.get_or_insert(Instant::now() + delay);
            }
            for (id, gate) in journal.open_questions() {
                if approvals.iter().all(|(known, _)| *known != id) {
                    self.bank.expect_write(&gate);
                    approvals.push((id.clone(), self.refrain.spawn(&["approve", &id])));
                }
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let outcome = running.kill();
        approvals.into_iter().for_each(|(_, approval)| drop(approval.wait()));
        self.refrain.wait_for_browser_to_end();
        self.bank.void_approvals();
        outcome
    }

    fn audit(&mut self, run: &Value, is_done: bool) {
        let (received, journalled) = (self.bank.writes(), run["writes"].as_array().unwrap());
        for gate in GATES {
            let count = received.iter().filter(|write| *write == gate).count();
            let known = journalled.iter().filter(|write| is_write_of(write, gate)).count();
            assert!(count > 0 || !is_done, "the job is done, and the server lacks `{gate}`");
            self.tally.duplicates += count.saturating_sub(1);
            self.tally.missing_from_journal += count.saturating_sub(known);
        }
        self.tally.writes += received.len();
        self.tally.unapproved += self.bank.unapproved();
    }
}

fn is_write_of(write: &Value, gate: &str) -> bool {
    write["url"].as_str().is_some_and(|url| url.ends_with(gate))
}
