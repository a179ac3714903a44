//! Transfers macros and files to workers, by digest. Each piece is the input of its own workflow,
//! so that it fits Temporal's payload limit and expires as the rows do.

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
use crate::{Server, sha256};

const PIECE: &str = "refrain-piece";
/// As base64, it stays under the 512 KB at which a server warns.
const PIECE_BYTES: usize = 360 << 10;
pub const MAX_BYTES: u64 = Macro::MAX_BYTES;
/// A namespace may keep a closed workflow for as little as an hour.
const FRESH_FOR: Duration = Duration::from_secs(20 * 60);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlobRef {
    pub digest: String,
    size: usize,
}

/// What has been sent, and when.
#[derive(Default)]
pub struct BlobUploader(tokio::sync::Mutex<HashMap<String, Instant>>);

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
        Self { digest: code.digest().into(), size: code.bytes().len() }
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self { digest: sha256(bytes), size: bytes.len() }
    }

    fn piece(&self, index: usize) -> String {
        format!("{PIECE}-{}-{index}", self.digest)
    }

    pub async fn fetch(&self, server: &Server) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for index in 0..self.size.min(MAX_BYTES as usize).div_ceil(PIECE_BYTES) {
            let piece = WorkflowExecution { workflow_id: self.piece(index), ..Default::default() };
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
    pub async fn send(
        &self,
        server: &Server,
        queue: &str,
        blob: &BlobRef,
        bytes: &[u8],
    ) -> Result<()> {
        let mut sent = self.0.lock().await;
        if sent.get(&blob.digest).is_some_and(|at| at.elapsed() < FRESH_FOR) {
            return Ok(());
        }
        for (index, piece) in bytes.chunks(PIECE_BYTES).enumerate() {
            server
                .start((PIECE, &blob.piece(index), queue), &BASE64_STANDARD.encode(piece), None)
                .await?;
        }
        sent.insert(blob.digest.clone(), Instant::now());
        Ok(())
    }
}
