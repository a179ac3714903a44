//! The times at which a job is due, by the local clock.

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, ZonedDateTime};
use refrain_language::{Error, Result, shorten};

const WEEKDAYS: [&str; 7] =
    ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
/// Every month has it.
const LAST_DAY: i8 = 28;

/// The fields of a crontab's line. One that is empty is any.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct When {
    pub minute: Option<i8>,
    pub hour: Option<i8>,
    pub day: Option<i8>,
    /// From 0 for Sunday.
    pub weekdays: Vec<i8>,
}

impl When {
    pub fn parse(every: &str, at: Option<&str>) -> Result<Self> {
        let (every, mut when) = (every.trim().to_lowercase(), Self::default());
        match (&*every, at) {
            ("minute", None) => return Ok(when),
            ("minute", Some(_)) => return Err(Error::input("`--every minute` takes no --at")),
            ("hour", _) => {
                let minute = at.unwrap_or("0").trim_start_matches(':').parse().ok();
                let minute = minute.filter(|minute| (0..60).contains(minute));
                let wrong = Error::input("with `--every hour`, --at is a minute, such as `:15`");
                return Ok(Self { minute: Some(minute.ok_or(wrong)?), ..when });
            }
            ("day", _) => {}
            ("weekday", _) => when.weekdays = (1..=5).collect(),
            ("month", _) => when.day = Some(1),
            _ if every.starts_with(|own: char| own.is_ascii_digit()) => {
                let digits =
                    ["st", "nd", "rd", "th"].iter().find_map(|end| every.strip_suffix(end));
                let day = digits.and_then(|digits| digits.parse().ok());
                let day = day.filter(|day| (1..=LAST_DAY).contains(day));
                when.day = Some(day.ok_or_else(|| unknown(&every))?);
            }
            _ => {
                let weekdays = every.split(',').map(|name| weekday(name.trim()));
                when.weekdays = weekdays.collect::<Option<_>>().ok_or_else(|| unknown(&every))?;
            }
        }
        let time = at.and_then(|at| Time::strptime("%H:%M", at).ok()).ok_or_else(|| {
            Error::input(format!("`--every {every}` needs a time of day"))
                .hint("Give one on the 24-hour clock, as in `--at 03:00`.")
        })?;
        Ok(Self { minute: Some(time.minute()), hour: Some(time.hour()), ..when })
    }

    /// Names the latest time that was due, so that a start which is late or repeated gets the same key.
    pub fn period(&self, now: &ZonedDateTime) -> String {
        let due = self.search(now.datetime(), -1).strftime("%Y-%m-%dT%H:%M");
        // When the clocks go back, a daily job must not run twice, and an hourly one must.
        if self.hour.is_some() { due.to_string() } else { format!("{due}{}", now.offset()) }
    }

    pub fn next(&self, now: &ZonedDateTime) -> DateTime {
        self.search(now.datetime() + SignedDuration::from_mins(1), 1)
    }

    /// A due time of day, in the next ten years, that a change of the clocks repeats or leaves out.
    pub fn ambiguous_time(&self, now: &ZonedDateTime) -> Option<DateTime> {
        let first = now.date().at(self.hour?, self.minute?, 0, 0);
        let mut days = (0..3653).map(|days| first + SignedDuration::from_hours(24 * days));
        days.find(|time| {
            self.is_due(*time) && now.time_zone().to_ambiguous_timestamp(*time).is_ambiguous()
        })
    }

    fn search(&self, from: DateTime, minutes: i64) -> DateTime {
        let mut time = from.date().at(from.hour(), from.minute(), 0, 0);
        while !self.is_due(time) {
            time += SignedDuration::from_mins(minutes);
        }
        time
    }

    fn is_due(&self, time: DateTime) -> bool {
        let fields =
            [(self.minute, time.minute()), (self.hour, time.hour()), (self.day, time.day())];
        let weekday = time.weekday().to_sunday_zero_offset();
        fields.iter().all(|(wanted, own)| wanted.is_none_or(|wanted| wanted == *own))
            && (self.weekdays.is_empty() || self.weekdays.contains(&weekday))
    }

    pub fn as_crontab(&self) -> String {
        let weekdays: Vec<_> = self.weekdays.iter().map(i8::to_string).collect();
        let weekdays = if weekdays.is_empty() { "*".into() } else { weekdays.join(",") };
        let [minute, hour, day] = [self.minute, self.hour, self.day].map(field);
        format!("{minute} {hour} {day} * {weekdays}")
    }

    /// As systemd.time(7) writes a calendar event.
    pub fn as_calendar_event(&self) -> String {
        let names: Vec<_> = self.weekdays.iter().map(|own| &WEEKDAYS[*own as usize][..3]).collect();
        let [minute, hour, day] = [self.minute, self.hour, self.day].map(field);
        format!("{} *-*-{day} {hour}:{minute}:00", names.join(",")).trim().into()
    }
}

fn field(value: Option<i8>) -> String {
    value.map_or("*".into(), |value| value.to_string())
}

fn weekday(name: &str) -> Option<i8> {
    let found = (0..).zip(WEEKDAYS).find(|(_, own)| name.len() >= 3 && own.starts_with(name));
    found.map(|(number, _)| number)
}

fn unknown(every: &str) -> Error {
    Error::input(format!("`{}` is not a period that --every knows", shorten(every, 40))).hint(
        "Give minute, hour, day, weekday or month, days such as `mon,thu`, or a day of the month from `1st` to `28th`.",
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn at(time: &str, hours: i8) -> ZonedDateTime {
        let zone = jiff::tz::offset(hours).to_time_zone();
        time.parse::<DateTime>().unwrap().to_zoned_datetime(zone).unwrap()
    }

    #[test]
    fn each_period_has_its_line_its_key_and_its_next_time() {
        // A Saturday.
        let now = at("2027-01-02T03:00:20", 1);
        for (every, time, expected) in [
            ("minute", None, "* * * * *|*-*-* *:*:00|2027-01-02T03:00+01|2027-01-02T03:01"),
            ("hour", Some(":15"), "15 * * * *|*-*-* *:15:00|2027-01-02T02:15+01|2027-01-02T03:15"),
            ("Day", Some("3:00"), "0 3 * * *|*-*-* 3:0:00|2027-01-02T03:00|2027-01-03T03:00"),
            (
                "15th",
                Some("23:59"),
                "59 23 15 * *|*-*-15 23:59:00|2026-12-15T23:59|2027-01-15T23:59",
            ),
            (
                "mon, Thursday",
                Some("09:30"),
                "30 9 * * 1,4|mon,thu *-*-* 9:30:00|2026-12-31T09:30|2027-01-04T09:30",
            ),
        ] {
            let when = When::parse(every, time).unwrap();
            let next = when.next(&now).strftime("%Y-%m-%dT%H:%M").to_string();
            let found = [when.as_crontab(), when.as_calendar_event(), when.period(&now), next];
            assert_eq!(found.join("|"), expected);
        }
    }

    #[test]
    fn an_hour_that_comes_twice_is_one_period_of_a_daily_job_and_two_of_an_hourly_one() {
        let (first, second) = (at("2027-10-31T02:30", 2), at("2027-10-31T02:30", 1));
        let daily = When::parse("day", Some("02:30")).unwrap();
        let hourly = When::parse("hour", Some("30")).unwrap();
        assert_eq!(daily.period(&first), daily.period(&second));
        assert_ne!(hourly.period(&first), hourly.period(&second));
    }

    #[test]
    fn only_a_due_time_in_the_changing_hour_is_ambiguous() {
        let zone = jiff::tz::TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = at("2027-06-01T12:00", 2).with_time_zone(zone);
        let first = |every, time| {
            let found = When::parse(every, Some(time)).unwrap().ambiguous_time(&now);
            found.map(|time| time.to_string())
        };
        assert_eq!(first("day", "02:30").unwrap(), "2027-10-31T02:30:00");
        assert_eq!(
            [first("day", "03:00"), first("weekday", "02:30"), first("hour", "30")],
            [None, None, None]
        );
    }

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn whatever_is_accepted_comes_within_a_month(
            every in "[0-9]{1,2}(st|th)|mon|t|sun,,|hour|day|.{0,6}",
            time in proptest::option::of("-?[0-9]{0,2}:[0-9]{0,2}"),
        ) {
            let now = at("2027-01-31T12:00", 0);
            if let Ok(when) = When::parse(&every, time.as_deref()) {
                let wait = when.next(&now).duration_since(now.datetime());
                prop_assert!(wait.is_positive() && wait.as_hours() <= 31 * 24);
            }
        }
    }
}
