//! A macro's SSH signature, in the format of `ssh-keygen -Y sign`. It covers every byte before it.

use std::path::Path;

use refrain_language::{Code, Error, Result};
use secrecy::ExposeSecret;
use ssh_key::{Fingerprint, HashAlg, LineEnding, PrivateKey, PublicKey, SshSig};

use super::Macro;
use crate::{SecretSource, files, missing_secret};

/// So that a signature of a Git commit or a file cannot pass for a macro's.
const NAMESPACE: &str = "refrain-macro";
const PASSPHRASE: &str = "key_passphrase";

/// The fingerprint of the key that signed a component, if one did.
pub(super) fn verify(component: &[u8]) -> Result<Option<String>> {
    let (signed, Some(armoured)) = refrain_compiler::split_signature(component)? else {
        return Ok(None);
    };
    let verified = SshSig::from_pem(armoured).and_then(|signature| {
        let key = PublicKey::from(signature.public_key().clone());
        key.verify(NAMESPACE, signed, &signature).map(|()| fingerprint(&key))
    });
    verified.map(Some).map_err(|_| {
        Error::new(
            Code::Signature,
            "the signature does not fit: the macro has been changed since it was signed",
        )
        .hint("Do not run it. Get it again from its author.")
    })
}

fn fingerprint(key: &PublicKey) -> String {
    key.fingerprint(HashAlg::Sha256).to_string()
}

/// Takes a fingerprint, or the path of a public key.
pub fn signer_named(name: &str) -> Result<String> {
    if let Ok(given @ Fingerprint::Sha256(_)) = name.parse() {
        return Ok(given.to_string());
    }
    let key = PublicKey::from_openssh(&read_key(name.as_ref())?);
    key.map(|key| fingerprint(&key)).map_err(|_| {
        Error::input(format!("{name} is not an SSH public key"))
            .hint("Give a .pub file, or the fingerprint that `refrain inspect` shows.")
    })
}

fn read_key(path: &Path) -> Result<String> {
    let hint = "Give the path of an SSH key. `ssh-keygen -t ed25519` makes one.";
    let text = files::text_of(path, files::read(path).map_err(|error| error.hint(hint))?)?;
    Ok(text.trim_start_matches('\u{feff}').trim().to_owned())
}

impl Macro {
    /// The SHA-256 fingerprint of the key that signed it, as `ssh-keygen -l` prints it.
    pub fn signer(&self) -> Option<&str> {
        self.signer.as_deref()
    }

    /// Signs it with an OpenSSH private key, in place of any earlier signature. A key's passphrase
    /// is the secret `key_passphrase`.
    pub async fn signed(&self, key: &Path, secrets: &dyn SecretSource) -> Result<Self> {
        let unusable = |why: &str| Error::input(format!("{} {why}", key.display()));
        let mut private = PrivateKey::from_openssh(read_key(key)?).map_err(|_| {
            unusable("is not an OpenSSH private key").hint(
                "Give the file without .pub. `ssh-keygen -p -f KEY` converts an older format.",
            )
        })?;
        if private.is_encrypted() {
            let passphrase = secrets.get(PASSPHRASE).await?;
            let passphrase = passphrase.ok_or_else(|| missing_secret(PASSPHRASE))?;
            private = private
                .decrypt(passphrase.expose_secret())
                .map_err(|_| unusable("does not open with that passphrase"))?;
        }
        let unsigned = refrain_compiler::split_signature(self.bytes())?.0;
        let signature = private.sign(NAMESPACE, HashAlg::Sha512, unsigned);
        let armoured = signature.and_then(|own| own.to_pem(LineEnding::LF)).map_err(|error| {
            unusable(&format!("cannot sign: {error}"))
                .hint("Use an Ed25519, ECDSA or RSA key that lies in its file, not on a token.")
        })?;
        let mut component = unsigned.to_vec();
        refrain_compiler::attach_signature(&mut component, armoured.as_bytes());
        Self::from_component(component)
    }
}
