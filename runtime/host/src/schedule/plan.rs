//! What a scheduled job does and when, wherever it is kept.

use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use refrain_language::{Error, Result};
use serde::{Deserialize, Serialize};

use super::when::When;
use super::{has_login, is_in};

/// These need a person, belong to `schedule add`, or would repeat a write or grant new code unseen.
const REFUSED: &str = "--trust --again --once --debug --pause-at --keep-open --headed --dry-run \
    --from-har --check --temporal";
const MINUTE: &str = "%Y-%m-%d %H:%M";

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub every: String,
    pub at: Option<String>,
    /// The arguments of `refrain`, from `run` or `batch` on.
    pub command: Vec<String>,
}

/// A job's latest start.
#[derive(Serialize, Deserialize)]
pub struct LastRun {
    pub started: String,
    /// It has not if it is still going, or was killed.
    pub has_ended: bool,
    pub run: Option<String>,
    pub error: Option<Error>,
}

/// A job, as `schedule list` shows it.
#[derive(Serialize)]
pub struct ListedJob {
    pub name: String,
    #[serde(flatten)]
    pub plan: Plan,
    pub scheduler: String,
    /// By the local clock. `None` if its scheduler will not start it.
    pub next: Option<String>,
    pub last: Option<LastRun>,
    pub log: Option<String>,
}

impl Plan {
    pub fn new(every: String, at: Option<String>, mut command: Vec<String>) -> Result<Self> {
        When::parse(&every, at.as_deref())?;
        if !matches!(command.first().map(String::as_str), Some("run" | "batch")) {
            return Err(Error::input("only `run` and `batch` can be scheduled")
                .hint("End the command as in `-- run pay.yaml -p to=rent`."));
        }
        let mut options = command.iter().filter_map(|word| word.split('=').next());
        if let Some(option) = options.find(|word| is_in(REFUSED, word)) {
            let hint = match option {
                "--temporal" => "Give it to `schedule add`, before the `--`.",
                _ => "Leave it out. A macro that needs a grant gets it when you run it yourself.",
            };
            return Err(Error::input(format!("a scheduled job cannot have {option}")).hint(hint));
        }
        let (words, previous) = (command.iter().skip(1), command.iter());
        let mut proxies = words
            .zip(previous)
            .filter(|(word, previous)| word.starts_with("--proxy=") || *previous == "--proxy");
        if proxies.any(|(word, _)| word.contains('@')) {
            return Err(has_login("--proxy"));
        }
        command.retain(|word| word != "--wait" && word != "--json");
        Ok(Self { every, at, command })
    }

    /// By the local clock.
    pub fn next_time(&self) -> Result<String> {
        Ok(self.when()?.next(&ZonedDateTime::now()).strftime(MINUTE).to_string())
    }

    /// A crontab's five fields and this machine's time zone, for a scheduler that would start the
    /// job twice in an hour that comes twice. Such a time is refused.
    pub fn in_local_zone(&self) -> Result<(String, String)> {
        let (when, now) = (self.when()?, ZonedDateTime::now());
        if let Some(time) = when.ambiguous_time(&now) {
            let time = time.strftime(MINUTE);
            return Err(Error::input(format!(
                "the clocks change at {time}, so the job would start twice or not at all"
            ))
            .hint("Choose another hour."));
        }
        let zone = TimeZone::system().iana_name().map(str::to_owned).ok_or_else(|| {
            Error::input("this machine's time zone has no name")
                .hint("Set TZ to one, such as `Europe/Berlin`.")
        })?;
        Ok((when.as_crontab(), zone))
    }

    pub(super) fn when(&self) -> Result<When> {
        When::parse(&self.every, self.at.as_deref())
    }
}

/// Seconds since 1970, by the local clock.
pub fn local_time(seconds: i64) -> Option<String> {
    let time = TimeZone::system().to_datetime(jiff::Timestamp::from_second(seconds).ok()?);
    Some(time.strftime(MINUTE).to_string())
}
