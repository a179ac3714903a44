//! Why an attempt at a step failed, and whether to try again.

use refrain_language::{Code, Error};

use crate::protocol::CdpError;

pub(crate) type Attempt<T = ()> = std::result::Result<T, RetryReason>;

/// Why an attempt did not end its step.
pub(crate) enum RetryReason {
    /// No input has landed, and waiting may help.
    NotYet(Error),
    /// No input has landed, and the page should be read again at once.
    LookAgain,
    Final(Error),
}

impl RetryReason {
    pub fn not_yet(code: Code, message: impl Into<String>) -> Self {
        Self::NotYet(Error::new(code, message))
    }
}

impl From<Error> for RetryReason {
    fn from(error: Error) -> Self {
        Self::Final(error)
    }
}

impl From<CdpError> for RetryReason {
    fn from(error: CdpError) -> Self {
        match error {
            CdpError::Refused(_) => {
                Self::not_yet(Code::Stale, "the page kept changing under the step")
            }
            other => Self::Final(other.into()),
        }
    }
}
