//! The search for secrets in what was stored and printed.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode;

use super::files_under;

/// The files that hold one of the secrets: plain, URL-encoded or as a JSON string.
pub(super) fn files_holding(folder: &Path, secrets: &[String]) -> Vec<PathBuf> {
    if secrets.is_empty() {
        return Vec::new();
    }
    let forms: Vec<String> = secrets.iter().flat_map(|secret| forms_of(secret)).collect();
    let mut files = files_under(folder);
    files.retain(|file| {
        let bytes = std::fs::read(file).unwrap_or_default();
        // Encoders differ in what they escape, so the file is decoded, not the secret encoded.
        let texts = [String::from_utf8_lossy(&bytes), percent_decode(&bytes).decode_utf8_lossy()];
        texts.iter().any(|text| forms.iter().any(|form| text.contains(form)))
    });
    files
}

fn forms_of(secret: &str) -> [String; 3] {
    let quoted = serde_json::Value::from(secret).to_string();
    [secret.to_owned(), secret.replace(' ', "+"), quoted[1..quoted.len() - 1].to_owned()]
}
