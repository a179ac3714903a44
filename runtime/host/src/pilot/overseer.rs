//! Gives the browser the gate's overseer, with the masking that suits a step's reader.

use async_trait::async_trait;
use refrain_browser::{Aim, Clearance, Overseer};
use refrain_flow::Result;

use crate::Masker;

pub(super) struct GuestOverseer<T> {
    pub gate: T,
    /// For the text that goes into a step's answer.
    pub replies: Masker,
    pub pictures: Masker,
}

#[async_trait]
impl<T: Overseer> Overseer for GuestOverseer<T> {
    async fn before_input(&self, aim: &Aim<'_>) -> Result<Clearance> {
        self.gate.before_input(aim).await
    }

    async fn secret(&self, name: &str) -> Result<String> {
        self.gate.secret(name).await
    }

    fn mask(&self, text: &str) -> String {
        self.replies.mask(text)
    }

    fn is_guessable(&self, secret: &str) -> bool {
        self.replies.is_guessable(secret)
    }

    fn secret_forms(&self) -> Vec<regex::bytes::Regex> {
        self.pictures.visible_forms()
    }

    fn wants_scene(&self) -> bool {
        self.gate.wants_scene()
    }

    fn wants_fingerprints(&self) -> bool {
        self.gate.wants_fingerprints()
    }
}
