//! Copies the bytes of one tunnel, as far as the seal allows.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use refrain_gate::Passage;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::seal::Site;
use super::{Relay, Traffic};

const CHUNK: usize = 16 << 10;
/// A blocked tunnel keeps reading, up to this much. Otherwise two could wait for each other to drain.
const MAX_UNSENT: usize = 8 << 20;
const RETRY_INTERVAL: Duration = Duration::from_millis(5);

impl Relay {
    pub(super) async fn forward(
        &self,
        mut browser: TcpStream,
        mut server: TcpStream,
        site: &Site,
        traffic: Traffic,
    ) -> Option<()> {
        // Dropped before the sockets, so the site is sealed before the browser sees a close.
        let tunnel = site.tunnel(&browser).ok()?;
        let (mut from_browser, mut to_browser) = browser.split();
        let (mut from_server, mut to_server) = server.split();
        // Counts changes of direction: odd after the browser has sent, even after the server has.
        let turns = AtomicU32::new(0);
        // A TLS handshake takes up to four turns.
        let first_answer = if traffic == Traffic::Http { 2 } else { 6 };
        let outward = async {
            let mut unsent = Vec::with_capacity(CHUNK);
            loop {
                tokio::select! {
                    read = from_browser.read_buf(&mut unsent), if unsent.len() < MAX_UNSENT => {
                        let Ok(length @ 1..) = read else { return };
                        let before = turns.fetch_or(1, Ordering::Relaxed);
                        tunnel.note_read(length, before >= first_answer && before.is_multiple_of(2));
                    }
                    () = sleep(RETRY_INTERVAL), if !unsent.is_empty() => {}
                }
                match tunnel.passage() {
                    Passage::Send if !self.closed.is_cancelled() => {}
                    Passage::Wait => continue,
                    _ => return,
                }
                if to_server.write_all(&unsent).await.is_err() {
                    // The server may have answered before it closed.
                    return std::future::pending().await;
                }
                unsent.clear();
                unsent.shrink_to(CHUNK);
            }
        };
        let inward = async {
            let mut buffer = vec![0; CHUNK];
            while let Ok(length @ 1..) = from_server.read(&mut buffer).await {
                turns.store(turns.load(Ordering::Relaxed).next_multiple_of(2), Ordering::Relaxed);
                if to_browser.write_all(&buffer[..length]).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            () = outward => {}
            () = inward => {}
        }
        Some(())
    }
}
