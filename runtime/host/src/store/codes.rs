//! Until when each TOTP key's codes have been used. It holds times alone, never a key or a code.

use std::io::ErrorKind;

use refrain_language::Result;

use super::{Store, create_folder, write_private};
use crate::secrets::Period;

/// A time that lies further ahead was written by a clock that has since been corrected.
const MAX_AHEAD_SECONDS: u64 = 300;

impl Store {
    /// Takes this period's code, unless some process has taken it or a later one.
    pub(crate) fn claim_code(&self, tag: &str, period: &Period) -> Result<bool> {
        let folder = self.home.join("codes");
        create_folder(&folder)?;
        let lock = super::lock_folder(&folder);
        let _lock = lock.map_err(|error| self.failure(error))?;
        let used_until: u64 = match std::fs::read_to_string(folder.join(tag)) {
            Err(error) if error.kind() == ErrorKind::NotFound => 0,
            // A power cut can leave it empty.
            read => read.map_err(|error| self.failure(error))?.parse().unwrap_or(0),
        };
        if (period.start + 1..=period.end + MAX_AHEAD_SECONDS).contains(&used_until) {
            return Ok(false);
        }
        write_private(&folder.join(tag), period.end.to_string().as_bytes()).map(|()| true)
    }
}

#[cfg(test)]
mod tests {
    use crate::fixtures::TestRun;

    #[test]
    fn a_period_is_taken_once_even_if_the_clock_steps_back() {
        let run = TestRun::begin();
        for (tag, start, is_free) in [
            ("a", 9000, true),
            ("a", 9000, false),
            ("b", 9000, true),
            ("a", 8970, false),
            ("a", 9030, true),
            ("a", 30, true),
            ("a", 30, false),
        ] {
            let claimed = run.journal.store.claim_code(tag, &(start..start + 30));
            assert_eq!(claimed, Ok(is_free), "{tag} {start}");
        }
    }
}
