//! A session's screencast, on a socket of its own so that it goes on during a command.
//!
//! A client sends the number of the frame that it has, as 8 bytes. If there is a newer one, it
//! gets that one's number and its JPEG.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;

use super::handle::SessionHandle;
use super::protocol;
use crate::Viewer;

const TIMEOUT: Duration = Duration::from_secs(2);

pub(super) fn serve(
    handle: &SessionHandle,
    viewer: watch::Receiver<Option<Viewer>>,
) -> std::io::Result<()> {
    // The daemon works in the sessions' folder.
    let socket = format!("{}.cast", handle.name);
    let _ = std::fs::remove_file(&socket);
    let listener = UnixListener::bind(&socket)?;
    std::fs::set_permissions(&socket, PermissionsExt::from_mode(0o600))?;
    tokio::spawn(async move {
        loop {
            let mut client = protocol::accept(&listener).await;
            let viewer = viewer.borrow().clone();
            let responding = async move {
                protocol::is_own_user(&client).then_some(())?;
                let (number, jpeg) = viewer?.frame(client.read_u64().await.ok()?)?;
                client.write_all(&[&number.to_be_bytes(), &jpeg[..]].concat()).await.ok()
            };
            tokio::spawn(tokio::time::timeout(TIMEOUT, responding));
        }
    });
    Ok(())
}

/// A session's latest frame with its number, unless that is `known`.
pub async fn latest_frame(handle: &SessionHandle, known: u64) -> Option<(u64, Vec<u8>)> {
    crate::check_name(&handle.name, "session").ok()?;
    let socket = handle.enter().ok()?.with_extension("cast");
    let requesting = async {
        let (mut daemon, mut jpeg) = (UnixStream::connect(socket).await?, Vec::new());
        daemon.write_u64(known).await?;
        let number = daemon.read_u64().await?;
        daemon.read_to_end(&mut jpeg).await.map(|_| (number, jpeg))
    };
    tokio::time::timeout(TIMEOUT, requesting).await.ok()?.ok()
}
