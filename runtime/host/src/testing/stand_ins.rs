//! What a test has in place of secrets and of a person.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use refrain_language::{Manifest, Result};
use secrecy::ExposeSecret;

use crate::{Answer, Approver, Question, Secret, SecretSource, sha256};

const TOTP_SEED: &str = "otpauth://totp/test?secret=AAAABBBBCCCCDDDDEEEEFFFFGGGGHHHH";

/// By the secrets' names.
pub(super) struct StandIns(BTreeMap<String, String>);

impl StandIns {
    /// A secret that the source has gained since the test was saved gets one too.
    pub fn new(saved: &BTreeMap<String, String>, manifest: &Manifest) -> Self {
        let stand_ins = manifest.secrets.iter().map(|secret| {
            let text = match saved.get(&secret.name) {
                Some(text) if !secret.totp => text.clone(),
                _ => stand_in(&secret.name, if secret.totp { TOTP_SEED } else { "" }),
            };
            (secret.name.clone(), text)
        });
        Self(stand_ins.collect())
    }
}

/// It takes only its kind from the real value, as a field for a PIN refuses anything else.
fn stand_in(name: &str, real: &str) -> String {
    let digest = sha256(name);
    if real.starts_with("otpauth://") {
        TOTP_SEED.to_owned()
    } else if !real.is_empty() && real.bytes().all(|byte| byte.is_ascii_digit()) {
        digest.bytes().cycle().take(real.len()).map(|byte| char::from(b'1' + byte % 9)).collect()
    } else {
        format!("Stand-in-7{}!", &digest[..5])
    }
}

#[async_trait]
impl SecretSource for StandIns {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        Ok(self.0.get(name).map(|text| text.as_str().into()))
    }
}

/// Passes the real secrets on, and notes a stand-in for each.
pub(super) struct NotingSecrets {
    pub real: Arc<dyn SecretSource>,
    pub stand_ins: Mutex<BTreeMap<String, String>>,
}

#[async_trait]
impl SecretSource for NotingSecrets {
    async fn get(&self, name: &str) -> Result<Option<Secret>> {
        let secret = self.real.get(name).await?;
        let noted =
            secret.iter().map(|real| (name.to_owned(), stand_in(name, real.expose_secret())));
        self.stand_ins.lock().extend(noted);
        Ok(secret)
    }
}

/// Nothing is sent, and a write that the source does not declare shows in the diff.
pub(super) struct Agreeing;

#[async_trait]
impl Approver for Agreeing {
    async fn ask(&self, _: &Question) -> Result<Answer> {
        Ok(Answer::Yes("a test".into()))
    }
}
