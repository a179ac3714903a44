//! The one error type, with its stable codes and their exit statuses.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure with its cause and, where there is one, the fix.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: None }
    }

    /// Bad usage or input.
    pub fn input(message: impl Into<String>) -> Self {
        Self::new(Code::Input, message)
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Adds a sentence to the message.
    #[must_use]
    pub fn and(mut self, sentence: impl AsRef<str>) -> Self {
        self.message.push_str(if self.message.ends_with(['.', '?', '!']) { " " } else { ". " });
        self.message.push_str(sentence.as_ref());
        self
    }
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $text:literal, $status:literal;)*) => {
        /// The kind of a failure. Its text never changes once released.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Code {
            $($(#[$doc])* #[serde(rename = $text)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn as_str(self) -> &'static str {
                match self { $(Code::$variant => $text,)* }
            }

            pub fn exit_status(self) -> u8 {
                match self { $(Code::$variant => $status,)* }
            }
        }
    };
}

codes! {
    /// No element matches the target.
    NotFound = "E_NOT_FOUND", 1;
    /// Several elements match the target.
    Ambiguous = "E_AMBIGUOUS", 1;
    /// The element stayed hidden, disabled, moving or covered, or is of the wrong sort.
    NotActionable = "E_NOT_ACTIONABLE", 1;
    /// The page no longer is what was shown or recorded.
    Stale = "E_STALE", 1;
    /// An expected text, tab or download did not come.
    Expect = "E_EXPECT", 1;
    /// A field lost or changed what was entered.
    Value = "E_VALUE", 1;
    /// The page opened a dialog that the step does not declare.
    Dialog = "E_DIALOG", 1;
    /// A page could not be loaded.
    Navigation = "E_NAVIGATION", 1;
    /// The page stopped responding.
    Timeout = "E_TIMEOUT", 1;
    /// The page never made a write that the step expects.
    WriteMissing = "E_WRITE_MISSING", 1;
    /// A write could not be sent, or its response does not mean success.
    WriteFailed = "E_WRITE_FAILED", 1;
    /// The browser or a tab crashed, or refused a command.
    Browser = "E_BROWSER", 1;
    /// The macro reported a failure of its own, or crashed.
    Macro = "E_MACRO", 1;
    /// The store or the journal cannot be read or written.
    Store = "E_STORE", 1;
    /// The checkpoint is not enough to carry on.
    Resume = "E_RESUME", 1;
    /// A replayed macro did something other than what the journal holds.
    Diverged = "E_DIVERGED", 1;
    /// A signal or the embedder stopped the run.
    Interrupted = "E_INTERRUPTED", 1;
    /// Bad usage or input.
    Input = "E_INPUT", 2;
    /// A flow is malformed.
    Flow = "E_FLOW", 2;
    /// A file is no macro, or its manifest is malformed.
    NotAMacro = "E_NOT_A_MACRO", 2;
    /// A parameter is missing, unknown or of the wrong type.
    Param = "E_PARAM", 2;
    /// A secret cannot be had.
    Secret = "E_SECRET", 2;
    /// No browser was found, or it would not start.
    NoBrowser = "E_NO_BROWSER", 2;
    /// An earlier run of the same job failed after a write had left.
    NeedsResume = "E_NEEDS_RESUME", 2;
    /// A question had no one to answer it, or expired.
    ApprovalRequired = "E_APPROVAL_REQUIRED", 3;
    /// The decision on a question was no.
    Denied = "E_DENIED", 3;
    /// No one has granted this macro's manifest.
    GrantRequired = "E_GRANT_REQUIRED", 3;
    /// A write may or may not have reached the server.
    InDoubt = "E_IN_DOUBT", 4;
    /// A navigation or a secret was bound for a site that is not listed.
    SiteDenied = "E_SITE_DENIED", 5;
    /// The macro tried something that its manifest does not list.
    Sandbox = "E_SANDBOX", 5;
    /// The macro passed a limit of time, memory or size.
    Limit = "E_LIMIT", 5;
    /// Another browser holds the profile, or every one of the pool.
    ProfileBusy = "E_PROFILE_BUSY", 2;
    /// The browser session has not been opened, has ended, or belongs to another version.
    NotOpen = "E_NOT_OPEN", 1;
    /// An agent's last action had an unknown effect, and it has not looked at the page since.
    ObserveFirst = "E_OBSERVE_FIRST", 1;
    /// A field did not take the whole of a secret, and was emptied.
    SecretEntry = "E_SECRET_ENTRY", 1;
    /// A macro has been changed since it was signed.
    Signature = "E_SIGNATURE", 5;
    /// The site has no sign-in flow, or that flow gave no login.
    SignIn = "E_SIGN_IN", 2;
}

impl Code {
    /// Whether a macro is handed this failure. Any other ends the run at once.
    pub fn is_catchable(self) -> bool {
        use Code::*;
        matches!(
            self,
            NotFound
                | Ambiguous
                | NotActionable
                | Stale
                | Expect
                | Value
                | Dialog
                | Navigation
                | Timeout
                | WriteMissing
                | WriteFailed
                | Macro
        )
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.as_str())
    }
}
