//! Decides whether a field kept a value. An input mask may reformat it, but not lose or truncate it.

pub(crate) fn is_kept(entered: &str, kept: &str) -> bool {
    if entered.split_whitespace().eq(kept.split_whitespace()) {
        return true;
    }
    let is_amount = entered.trim().parse::<f64>().is_ok() && entered.contains(['.', '-']);
    if let (true, Ok(amount)) = (is_amount, entered.trim().parse::<f64>()) {
        return readings(kept).contains(&amount);
    }
    let core = |text: &str| {
        let kept = text.chars().filter(|character| character.is_alphanumeric());
        kept.flat_map(char::to_lowercase).collect::<String>()
    };
    let (wanted, found) = (core(entered), core(kept));
    if wanted.is_empty() {
        // An emptied mask shows its blanks.
        return found.is_empty() && entered.trim().is_empty();
    }
    if !wanted.bytes().all(|byte| byte.is_ascii_digit()) {
        // In text, a mask may change only spacing, case and grouping.
        let signs = |text: &str| {
            text.chars()
                .filter(|character| !character.is_alphanumeric() && !" -_()/".contains(*character))
                .collect::<String>()
        };
        return wanted == found && (signs(entered).is_empty() || signs(entered) == signs(kept));
    }
    if let Ok(whole) = entered.trim().parse::<f64>() {
        // A currency mask turns 1234 into 12.34, which is another amount.
        let has_cents = kept.rsplit_once(['.', ',']).is_some_and(|(_, end)| {
            (1..=2).contains(&end.bytes().filter(u8::is_ascii_digit).count())
        });
        if has_cents && kept.matches(['.', ',', '-', '/']).count() == 1
            || readings(kept).contains(&whole) && !entered.starts_with('0')
        {
            return readings(kept).contains(&whole);
        }
    }
    wanted == found
        || (kept.trim_start().starts_with('+')
            && found.strip_suffix(&wanted).is_some_and(|country| country.len() <= 3))
}

/// The amounts that a formatted text can stand for, with either decimal mark.
fn readings(text: &str) -> Vec<f64> {
    let with_mark = |mark: char| {
        let kept = text.chars().filter(|character| {
            character.is_ascii_digit() || *character == mark || *character == '-'
        });
        // The other mark groups thousands, so three digits follow it.
        let other = if mark == '.' { ',' } else { '.' };
        let has_three = |group: &str| group.chars().take_while(char::is_ascii_digit).count() == 3;
        let number: String = kept.map(|sign| if sign == mark { '.' } else { sign }).collect();
        number.parse().ok().filter(|_| text.split(other).skip(1).all(has_three))
    };
    ['.', ','].into_iter().filter_map(with_mark).collect()
}

#[cfg(test)]
mod tests {
    use super::is_kept;

    #[test]
    fn a_mask_may_reformat() {
        for (entered, kept) in [
            ("5550100", "(555) 0100"),
            ("5550100", "+1 555-0100"),
            ("4242424242424242", "4242 4242 4242 4242"),
            ("1230", "12/30"),
            ("1200", "$1,200.00"),
            ("1200.5", "1.200,50 €"),
            ("gb29nwbk", "GB29 NWBK"),
            ("two\nlines", "two\n\nlines\n"),
            ("", "(___) ___"),
        ] {
            assert!(is_kept(entered, kept), "{entered} as {kept}");
        }
    }

    #[test]
    fn nothing_may_be_lost_cut_or_changed() {
        for (entered, kept) in [
            ("tomorrow", ""),
            ("Alexandra", "Alexa"),
            ("new", "oldnew"),
            ("1.5", "15"),
            ("-5", "5"),
            ("1234", "12.34"),
            ("12", "1200"),
            ("007", "7"),
            ("a.b@example.com", "ab@example.com"),
            ("", "old"),
            ("!!", ""),
        ] {
            assert!(!is_kept(entered, kept), "{entered} as {kept}");
        }
    }
}
