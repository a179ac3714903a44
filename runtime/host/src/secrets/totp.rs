//! One-time codes: reading a seed, and making sure that no code is entered twice.
//!
//! A site accepts each code once (RFC 6238, section 5.2), and counts a repeat as a failed sign-in.

use std::time::Duration;

use refrain_language::{Code, Error, Result};
use totp_rs::{Algorithm, Builder, Totp};
use url::Url;

use crate::{Store, now_ms, sha256};

const SCHEME: &str = "otpauth://";
/// A code that is about to expire would be stale by the time that it is submitted.
const MIN_CODE_LIFE_MS: u64 = 3000;
const MAX_PERIOD: u64 = 3600;

pub(super) struct Seed {
    totp: Totp,
    /// Names the key in the store. It is too short to tell the key by, and two keys that share it only wait longer.
    tag: String,
    store: Store,
    /// Keeps the rows of a batch in order, so that none waits for ever.
    queue: tokio::sync::Mutex<()>,
}

/// The time for which one code is valid, in seconds since 1970.
pub(crate) type Period = std::ops::Range<u64>;

pub(super) fn is_address(text: &str) -> bool {
    text.trim_start().get(..SCHEME.len()).is_some_and(|start| start.eq_ignore_ascii_case(SCHEME))
}

impl Seed {
    pub fn new(name: &str, text: &str, store: &Store) -> Result<Self> {
        let totp = parse(text).map_err(|why| {
            Error::new(Code::Secret, format!("the secret `{name}` is not a valid TOTP seed: {why}"))
                .hint("Give the base32 key or the otpauth:// address from the site's QR code.")
        })?;
        let tag = sha256(totp.secret().as_bytes())[..4].to_owned();
        Ok(Self { totp, tag, store: store.clone(), queue: Default::default() })
    }

    pub fn period_at(&self, seconds: u64) -> Period {
        let start = seconds - seconds % self.totp.step();
        start..start + self.totp.step()
    }

    pub fn code(&self, period: &Period) -> String {
        self.totp.generate(period.start).to_string()
    }

    /// Waits for a period whose code no other run has had, and takes it. If another has had the
    /// current one, it calls `on_wait` first.
    pub async fn claim(&self, on_wait: impl FnOnce()) -> Result<Period> {
        let mut on_wait = Some(on_wait);
        let _turn = match self.queue.try_lock() {
            Ok(turn) => turn,
            Err(_) => {
                on_wait.take().into_iter().for_each(|tell| tell());
                self.queue.lock().await
            }
        };
        loop {
            let now = now_ms();
            let period = self.period_at(now / 1000);
            let life = period.end * 1000 - now;
            if life >= MIN_CODE_LIFE_MS.min(self.totp.step() * 500) {
                if self.store.claim_code(&self.tag, &period)? {
                    return Ok(period);
                }
                on_wait.take().into_iter().for_each(|tell| tell());
            }
            tokio::time::sleep(Duration::from_millis(life)).await;
        }
    }
}

/// The error never quotes the seed. An address's label and issuer are ignored: they do not affect
/// the codes, and Microsoft's contradict each other.
fn parse(text: &str) -> Result<Totp, &'static str> {
    if !is_address(text) {
        return Ok(with_key(text)?.build_noncompliant());
    }
    let url = Url::parse(text.trim()).map_err(|_| "its address is malformed")?;
    if !url.host_str().is_some_and(|kind| kind.eq_ignore_ascii_case("totp")) {
        return Err("only time-based codes, from otpauth://totp/, are supported");
    }
    // A label may have an unescaped `#`, which would hide the query from a URL parser.
    let query = text.trim().rsplit_once('?').map_or("", |(_, query)| query);
    let value = |key: &str| {
        let mut pairs = url::form_urlencoded::parse(query.as_bytes());
        pairs.find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value.into_owned())
    };
    let algorithm = value("algorithm").map(|name| name.replace('-', "").to_ascii_uppercase());
    let algorithm = match algorithm.as_deref() {
        None | Some("SHA1") => Algorithm::SHA1,
        Some("SHA256") => Algorithm::SHA256,
        Some("SHA512") => Algorithm::SHA512,
        Some(_) => return Err("its algorithm is not SHA1, SHA256 or SHA512"),
    };
    let digits = value("digits").map_or(Some(6), |digits| digits.parse().ok());
    let digits = digits.filter(|own| (6..=8).contains(own)).ok_or("it must have 6 to 8 digits")?;
    let period = value("period").map_or(Some(30), |period| period.parse().ok());
    let period = period
        .filter(|own| (1..=MAX_PERIOD).contains(own))
        .ok_or("its period must be 1 to 3600 seconds")?;
    let builder = with_key(&value("secret").ok_or("its address has no `secret`")?)?;
    let builder = builder.with_algorithm(algorithm).with_digits(digits).with_step_duration(period);
    Ok(builder.build_noncompliant())
}

/// Sites show keys in groups, in lower case and padded, and many are shorter than the RFC asks.
fn with_key(text: &str) -> Result<Builder, &'static str> {
    let plain = text.replace(|own: char| own.is_whitespace() || "-=".contains(own), "");
    let key = totp_rs::Secret::try_from_base32(plain.to_ascii_uppercase());
    let key = key.ok().filter(|key| !key.as_bytes().is_empty());
    Ok(Builder::new().with_secret(key.ok_or("its key is not base32")?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// "12345678901234567890", the key of RFC 6238's examples.
    const KEY: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn every_spelling_gives_the_rfcs_code() {
        let (lower, long) = (KEY.to_lowercase(), format!("{KEY}GEZDGNBVGY3TQOJQGEZA"));
        for (text, code) in [
            (KEY.to_owned(), "287082"),
            (" gezd gnbv-gy3t\u{a0}qojq gezd gnbv gy3t qojq\r\n".into(), "287082"),
            (
                format!(
                    "otpauth://totp/Contoso%3Aal%40contoso.com?secret={lower}&issuer=Microsoft"
                ),
                "287082",
            ),
            (
                format!("otpauth://totp/Contoso:al@contoso.com?secret={KEY}&issuer=Microsoft\n"),
                "287082",
            ),
            (format!("OTPAUTH://TOTP/Shop #2: al?Secret={KEY}&DIGITS=8"), "94287082"),
            (format!("otpauth://totp/a?secret={long}====&algorithm=sha256&digits=8"), "46119246"),
            (
                format!("otpauth://totp/a?algorithm=SHA-256&digits=8&secret={long}%3D%3D%3D%3D"),
                "46119246",
            ),
            (format!("otpauth://totp/a?secret={KEY}&period=60"), "755224"),
        ] {
            assert_eq!(parse(&text).unwrap().generate(59).to_string(), code, "{text}");
        }
    }

    #[test]
    fn a_bad_seed_is_refused_with_its_cause() {
        for (text, cause) in [
            ("plum-41-Tuba!".to_owned(), "base32"),
            ("====".into(), "base32"),
            ("otpauth://totp/a?issuer=b".into(), "no `secret`"),
            (format!("otpauth://hotp/a?secret={KEY}&counter=1"), "time-based"),
            (format!("otpauth://totp/a?secret={KEY}&algorithm=MD5"), "algorithm"),
            (format!("otpauth://totp/a?secret={KEY}&digits=10"), "digits"),
            (format!("otpauth://totp/a?secret={KEY}&period=0"), "period"),
        ] {
            assert!(parse(&text).is_err_and(|why| why.contains(cause)), "{text}");
        }
    }

    #[tokio::test]
    async fn two_spellings_of_a_key_never_get_the_same_period() {
        let home = tempfile::tempdir().unwrap();
        let seed = |key: &str| {
            let address = format!("otpauth://totp/a?period=1&secret={key}");
            Seed::new("code", &address, &Store::open(home.path()).unwrap()).unwrap()
        };
        let (one, other) = (seed(KEY), seed(&KEY.to_lowercase()));
        let claims = [&one, &one, &other].map(|seed| seed.claim(|| ()));
        let periods = futures_util::future::try_join_all(claims).await.unwrap();
        assert_eq!(periods.iter().collect::<std::collections::HashSet<_>>().len(), 3);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_label_changes_the_key(label in "\\PC{0,20}", key in any::<[u8; 11]>()) {
            let base32 = totp_rs::Secret::from(key.to_vec()).to_base32().to_lowercase();
            let totp = parse(&format!("otpauth://totp/{label}?secret={base32}%3D&issuer=Other")).unwrap();
            prop_assert_eq!(totp.secret().as_bytes(), &key[..]);
        }
    }
}
