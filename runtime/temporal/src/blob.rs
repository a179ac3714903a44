//! Transfers macros and files to workers, by digest. Each piece is the input of its own workflow,
//! so that it fits Temporal's payload limit and expires as the rows do. A scheduled job's
//! pieces wait in a queue that no worker polls, as an open workflow never expires.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use refrain_host::Macro;
use refrain_language::{Code, Error, Result};
use serde::{Deserialize, Serialize};
use temporalio_common::protos::temporal::api::common::v1::WorkflowExecution;
use temporalio_common::protos::temporal::api::history::v1::history_event::Attributes;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{WorkflowContext, WorkflowResult};

use crate::server::{failure, read};
use crate::{Server, random_id, sha256};

const PIECE: &str = "refrain-piece";
const KEPT_QUEUE: &str = "refrain-kept";
/// As base64, it stays under the 512 KB at which a server warns.
const PIECE_BYTES: usize = 360 << 10;
pub const MAX_BYTES: u64 = Macro::MAX_BYTES;
/// A namespace may keep a closed workflow for as little as an hour.
const FRESH_FOR: Duration = Duration::from_secs(20 * 60);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlobRef {
    pub digest: String,
    size: usize,
    /// The id under which it is kept until it is released.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    kept_as: Option<String>,
}

#[derive(Default)]
pub struct BlobUploader {
    sent: tokio::sync::Mutex<HashMap<String, Instant>>,
    kept_as: Option<String>,
}

#[workflow]
#[derive(Default)]
pub struct PieceWorkflow;

#[workflow_methods]
impl PieceWorkflow {
    #[run(name = "refrain-piece")]
    pub async fn run(_: &mut WorkflowContext<Self>, _piece: String) -> WorkflowResult<()> {
        Ok(())
    }
}

impl BlobRef {
    pub fn of_macro(code: &Macro) -> Self {
        Self { digest: code.digest().into(), size: code.bytes().len(), kept_as: None }
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self { digest: sha256(bytes), size: bytes.len(), kept_as: None }
    }

    fn pieces(&self) -> impl Iterator<Item = WorkflowExecution> {
        let kept_as = self.kept_as.as_ref().map(|id| format!("-{id}")).unwrap_or_default();
        (0..self.size.min(MAX_BYTES as usize).div_ceil(PIECE_BYTES)).map(move |index| {
            let workflow_id = format!("{PIECE}-{}-{index}{kept_as}", self.digest);
            WorkflowExecution { workflow_id, ..Default::default() }
        })
    }

    /// Lets a kept one expire.
    pub async fn release(&self, server: &Server) -> Result<()> {
        for piece in self.pieces() {
            server.terminate(&piece, "its scheduled job was removed").await?;
        }
        Ok(())
    }

    pub async fn fetch(&self, server: &Server) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for piece in self.pieces() {
            let (events, _) = server.history(&piece, Vec::new(), false).await?;
            let input = events.into_iter().find_map(|event| match event.attributes? {
                Attributes::WorkflowExecutionStartedEventAttributes(started) => started.input,
                _ => None,
            });
            let text: String = read(input.unwrap_or_default().payloads.first())?;
            BASE64_STANDARD.decode_vec(text, &mut bytes).map_err(failure)?;
        }
        if sha256(&bytes) != self.digest {
            let why = "a macro or a file that Temporal holds does not match its digest";
            return Err(
                Error::new(Code::NotAMacro, why).hint("Repeat the command to send it again.")
            );
        }
        Ok(bytes)
    }
}

impl BlobUploader {
    /// One whose blobs stay until they are released.
    pub fn keeping() -> Self {
        Self { kept_as: Some(random_id()), ..Self::default() }
    }

    pub async fn send(
        &self,
        server: &Server,
        queue: &str,
        blob: BlobRef,
        bytes: &[u8],
    ) -> Result<BlobRef> {
        let blob = BlobRef { kept_as: self.kept_as.clone(), ..blob };
        let queue = if blob.kept_as.is_some() { KEPT_QUEUE } else { queue };
        let mut sent = self.sent.lock().await;
        if sent.get(&blob.digest).is_none_or(|at| at.elapsed() >= FRESH_FOR) {
            for (piece, bytes) in blob.pieces().zip(bytes.chunks(PIECE_BYTES)) {
                let text = BASE64_STANDARD.encode(bytes);
                server.start((PIECE, &piece.workflow_id, queue), &text, None).await?;
            }
            sent.insert(blob.digest.clone(), Instant::now());
        }
        Ok(blob)
    }
}
