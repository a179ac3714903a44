//! One task: recorded in a window, then replayed with none.

use std::fmt;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use refrain_tests::{Browser, Outcome, Refrain, binary};

use crate::stage::TaskServer;

const FLOW: &str = "task.yaml";
const SOLVING_TIME: Duration = Duration::from_secs(180);

pub enum Verdict {
    /// The recorded episode had no positive reward, so a replay would show nothing.
    Unsolved(String),
    /// The run also succeeded.
    Same {
        reward: f64,
        steps: u64,
    },
    Different {
        recorded: f64,
        replayed: Option<f64>,
        evidence: String,
    },
}

pub fn record_and_replay(stage: &TaskServer, task: &str) -> Verdict {
    let refrain = Refrain::on(Browser::Full);
    stage.begin_episode(Some(task));
    let recording = record(&refrain, stage, task);
    let [asked, trouble] =
        [("/begun", "utterance"), ("/finished", "trouble")].map(|(path, field)| {
            stage.told(path, field).unwrap_or_else(|| format!("the page never sent {path}"))
        });
    let recorded = match stage.reward() {
        Some(reward) if reward > 0.0 => reward,
        reward => {
            return Verdict::Unsolved(format!(
                "{reward:?}\n{asked}\n{trouble}\n{}",
                recording.stderr
            ));
        }
    };
    if recording.status != Some(0) {
        let evidence = format!("{}{}", recording.stderr, recording.stdout);
        return Verdict::Different { recorded, replayed: None, evidence };
    }

    // A flow stores no password, so the replay is given it as a secret.
    let summary = recording.json();
    let password = stage.told("/password", "text").unwrap_or_default();
    for variable in summary["secrets"].as_array().into_iter().flatten() {
        refrain.env(variable.as_str().unwrap(), &password);
    }
    stage.begin_episode(None);
    refrain.unset("DISPLAY").env("REFRAIN_BROWSER", Browser::Shell.path());
    let run = refrain.command(binary()).args(["run", FLOW]).stdin(Stdio::null()).output().unwrap();
    stage.site.wait_until_idle();

    let replayed = stage.reward();
    if replayed == Some(recorded) && run.status.success() {
        return Verdict::Same { reward: recorded, steps: summary["steps"].as_u64().unwrap_or(0) };
    }
    let said = String::from_utf8_lossy(&run.stderr);
    let evidence = format!("{asked}\n{}{}{said}", recording.stderr, refrain.read(FLOW));
    Verdict::Different { recorded, replayed, evidence }
}

fn record(refrain: &Refrain, stage: &TaskServer, task: &str) -> Outcome {
    refrain.env("DISPLAY", stage.desktop.display());
    let url = stage.site.url(&format!("/miniwob/{task}.html"));
    let mut recording = refrain.spawn(&["record", &url, "-o", FLOW, "--json"]);
    let start = Instant::now();
    while stage.told("/finished", "trouble").is_none()
        && !recording.has_ended()
        && start.elapsed() < SOLVING_TIME
    {
        sleep(Duration::from_millis(100));
    }
    recording.interrupt()
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indented = |text: &str| text.trim_end().replace('\n', "\n    ");
        match self {
            Self::Unsolved(why) => write!(out, "UNSOLVED, with reward {}", indented(why)),
            Self::Same { reward, steps } => write!(out, "same reward, {reward}, in {steps} steps"),
            Self::Different { recorded, replayed, evidence } => {
                write!(
                    out,
                    "DIFFERENT, {recorded} and then {replayed:?}\n    {}",
                    indented(evidence)
                )
            }
        }
    }
}
