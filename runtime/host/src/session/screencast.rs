//! A session's screencast, on a socket of its own so that it goes on during a command.
//!
//! A client sends the number of the frame that it has, as 8 bytes. If there is a newer one, it
//! gets that one's number and its JPEG.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use refrain_host::Viewer;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;

use super::place::Place;

const TIMEOUT: Duration = Duration::from_secs(2);

pub(super) fn serve(place: &Place, viewer: watch::Receiver<Option<Viewer>>) -> std::io::Result<()> {
    // The daemon works in the sessions' folder.
    let socket = format!("{}.cast", place.name);
    let _ = std::fs::remove_file(&socket);
    let mut listener = UnixListener::bind(&socket)?;
    std::fs::set_permissions(&socket, PermissionsExt::from_mode(0o600))?;
    tokio::spawn(async move {
        loop {
            // Unlike the listener's own, this waits after an error and tries again.
            let (mut client, _) = axum::serve::Listener::accept(&mut listener).await;
            let viewer = viewer.borrow().clone();
            let answering = async move {
                super::wire::is_own_user(&client).then_some(())?;
                let (number, jpeg) = viewer?.frame(client.read_u64().await.ok()?)?;
                client.write_all(&[&number.to_be_bytes(), &jpeg[..]].concat()).await.ok()
            };
            tokio::spawn(tokio::time::timeout(TIMEOUT, answering));
        }
    });
    Ok(())
}

/// A session's latest frame with its number, unless that is `known`.
pub async fn frame(session: &str, known: u64) -> Option<(u64, Vec<u8>)> {
    refrain_host::check_name(session, "session").ok()?;
    let socket = Place::new(session.to_owned()).ok()?.enter().ok()?.with_extension("cast");
    let asking = async {
        let (mut daemon, mut jpeg) = (UnixStream::connect(socket).await?, Vec::new());
        daemon.write_u64(known).await?;
        let number = daemon.read_u64().await?;
        daemon.read_to_end(&mut jpeg).await.map(|_| (number, jpeg))
    };
    tokio::time::timeout(TIMEOUT, asking).await.ok()?.ok()
}
