//! The run's date. It follows from the run's stored inputs alone, so it is the same at every step,
//! in a replay, after a resume and in a saved test.

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use refrain_language::{Code, Error, Manifest, Result, date};

use crate::store::Inputs;

pub(super) struct Calendar {
    started_ms: u64,
    zone: Option<String>,
}

impl Calendar {
    pub fn new(manifest: &Manifest, inputs: &Inputs) -> Self {
        let zone = manifest.browser.timezone.clone().or(inputs.timezone.clone());
        Self { started_ms: inputs.started_ms, zone }
    }

    /// `asker` is the macro that wants it, whose own time zone comes before its caller's.
    pub fn date(&self, asker: &Manifest, when: &str, format: &str) -> Result<String> {
        let name = asker.browser.timezone.as_deref().or(self.zone.as_deref()).unwrap_or("UTC");
        let zone = DateTimeParser::new().parse_time_zone(name).map_err(|_| {
            Error::input(format!("this machine does not know the time zone `{name}`"))
                .hint("Write `browser.timezone` as in `Europe/Oslo`, and install `tzdata`.")
        })?;
        let now = Timestamp::from_millisecond(self.started_ms.cast_signed()).map_err(|error| {
            Error::new(Code::Store, format!("the run has no valid time: {error}"))
        })?;
        date::format(&date::resolve(&now.to_zoned_datetime(zone), when)?, format)
    }
}

/// This machine's time zone, by its name or else by its present offset.
pub(crate) fn local_zone() -> String {
    let zone = TimeZone::system();
    match zone.iana_name() {
        Some(name) => name.to_owned(),
        None => Timestamp::now().to_zoned_datetime(zone).strftime("%:z").to_string(),
    }
}
