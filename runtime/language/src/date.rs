//! Dates such as `today + 2 weeks`, written in a `strftime` format.

use jiff::civil::Date;
use jiff::fmt::strtime;
use jiff::{Span, ZonedDateTime};

use crate::{Code, Error, Result, shorten};

pub const DEFAULT_FORMAT: &str = "%Y-%m-%d";
const MAX_TEXT: usize = 200;
const ISO_LENGTH: usize = "2031-01-31".len();

/// `when` is `today` or a date such as `2031-01-31`, followed by any offsets.
pub fn resolve(now: &ZonedDateTime, when: &str) -> Result<ZonedDateTime> {
    let invalid = || {
        Error::new(Code::Macro, format!("`{}` is not a valid date", shorten(when, 60))).hint(
            "Write `today` or a date such as `2031-01-31`, then any offsets, as in `today + 1 month - 2 days`.",
        )
    };
    let text = Some(when.trim()).filter(|text| text.len() <= MAX_TEXT).ok_or_else(invalid)?;
    let (mut date, mut rest) = match text.strip_prefix("today") {
        Some(rest) => (now.clone(), rest),
        None => {
            let (day, rest) = text.split_at_checked(ISO_LENGTH).ok_or_else(invalid)?;
            let day =
                day.parse::<Date>().and_then(|day| day.to_zoned_datetime(now.time_zone().clone()));
            (day.map_err(|_| invalid())?, rest)
        }
    };
    while let Some(sign) = rest.trim_start().chars().next() {
        let signs = ['+', '-'];
        let term = rest.trim_start().strip_prefix(signs).ok_or_else(invalid)?.trim_start();
        // The amount may have a sign of its own, as `today + ${days} days` can give it.
        let next = term.match_indices(signs).map(|(at, _)| at).find(|at| *at > 0);
        let (amount, after) = term.split_at(next.unwrap_or(term.len()));
        let span: Span = amount.trim().parse().map_err(|_| invalid())?;
        date = date.checked_add(if sign == '-' { -span } else { span }).map_err(|_| invalid())?;
        rest = after;
    }
    Ok(date)
}

pub fn format(date: &ZonedDateTime, format: &str) -> Result<String> {
    // Without a `%`, a format such as `DD.MM.YYYY` would be entered as it is.
    let is_usable = format.contains('%') && format.len() <= MAX_TEXT;
    is_usable.then(|| strtime::format(format, date).ok()).flatten().ok_or_else(|| {
        Error::new(
            Code::Macro,
            format!("`{}` is not a valid format of a date", shorten(format, 60)),
        )
        .hint("Use the codes of strftime, as in `\"%d.%m.%Y\"` or `\"%B %-d, %Y %H:%M\"`.")
    })
}

/// Any moment, for checking a date or a format before a run.
pub(crate) fn sample() -> ZonedDateTime {
    jiff::Timestamp::UNIX_EPOCH.to_zoned_datetime(jiff::tz::TimeZone::UTC)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn offsets_follow_the_calendar() {
        let now: ZonedDateTime = "2032-01-31T23:30+01:00[+01:00]".parse().unwrap();
        for (when, wanted) in [
            ("today", "2032-01-31 23:30"),
            ("today + 1 month", "2032-02-29 23:30"),
            ("today-2w", "2032-01-17 23:30"),
            ("today + -3 days", "2032-01-28 23:30"),
            ("today + 45 minutes", "2032-02-01 00:15"),
            (" 2031-03-01 + 1 year - 1 day ", "2032-02-29 00:00"),
        ] {
            assert_eq!(format(&resolve(&now, when).unwrap(), "%F %R").unwrap(), wanted, "{when}");
        }
        for bad in [
            "",
            "tomorrow",
            "today 3 days",
            "today + 3",
            "today +",
            "2031-02-30",
            "01/02/2031",
            "today + 9999 years",
        ] {
            assert!(resolve(&now, bad).is_err(), "{bad}");
        }
        assert_eq!(format(&now, "%B %-d, %Y").unwrap(), "January 31, 2032");
        assert!(["DD.MM.YYYY", "%", "%!"].iter().all(|bad| format(&now, bad).is_err()));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn days_there_and_back_change_nothing(days in -99_999..99_999, noise in "(today|2031-0|[-+ %é0-9dmy]){0,14}") {
            prop_assert_eq!(resolve(&sample(), &format!("today + {days} days - {days}d")), Ok(sample()));
            let _ = (resolve(&sample(), &noise), format(&sample(), &noise));
        }
    }
}
