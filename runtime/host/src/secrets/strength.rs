//! Tells which secrets could be found by trying.

use zxcvbn::{Score, zxcvbn};

/// Whether a secret may fall to ten billion guesses. Masking such a one by its content would
/// confirm a right guess, so it is not masked in what a macro or an agent is given.
pub fn is_guessable(secret: &str) -> bool {
    zxcvbn(secret.trim(), &[]).score() < Score::Four
}
