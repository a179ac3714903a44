//! Stops Chromium from resending a write when its connection drops.
//!
//! While a write is out, the site is *armed*. If a tunnel that has carried bytes since then is
//! closed by either end, the site is *sealed*: nothing more goes out, while answers still come in.
//!
//! A server may close a kept-alive connection just as a write goes out on it, which would leave
//! the write in doubt. So on HTTP/1 an armed site turns used tunnels away, unsent, and the
//! browser takes a fresh one.

use std::collections::HashMap;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustix::net::RecvFlags;
use tokio::net::TcpStream;
use tokio::sync::{Notify, RwLock};

#[derive(Default)]
pub(crate) struct Site {
    /// A write holds this alone, and other requests wait their turn, so that a seal harms none.
    pub turn: RwLock<()>,
    state: Mutex<State>,
    unsealed: Notify,
    next_tunnel: AtomicU64,
}

#[derive(Default)]
struct State {
    is_armed: bool,
    wants_fresh_tunnel: bool,
    is_sealed: bool,
    /// Whether any byte has gone out since arming.
    has_carried: bool,
    /// The browser's end of each open tunnel that has.
    carriers: HashMap<u64, Arc<OwnedFd>>,
    connection_error: Option<String>,
}

pub(crate) struct Tunnel<'a> {
    site: &'a Site,
    id: u64,
    browser: Arc<OwnedFd>,
}

impl Site {
    /// An HTTP/2 tunnel is never turned away, as other requests may be sharing it.
    pub fn arm(&self, is_http1: bool) {
        let mut state = self.state.lock();
        (state.is_armed, state.wants_fresh_tunnel) = (true, is_http1);
    }

    /// Ends a write that was answered.
    pub fn disarm(&self) {
        *self.state.lock() = State::default();
        self.unsealed.notify_waiters();
    }

    /// Ends a write that was not answered, and says whether any of it can have left. The site
    /// stays sealed, as the browser may still be trying.
    pub fn abandon(&self) -> bool {
        let mut state = self.state.lock();
        state.is_sealed = true;
        state.has_carried
    }

    pub fn is_sealed(&self) -> bool {
        self.state.lock().check_seal()
    }

    pub fn note_connection(&self, error: Option<&std::io::Error>) {
        self.state.lock().connection_error = error.map(ToString::to_string);
    }

    /// Why the latest connection failed. Chromium only knows that the relay said no.
    pub fn connection_error(&self) -> Option<String> {
        self.state.lock().connection_error.clone()
    }

    pub fn tunnel(&self, browser: &TcpStream) -> std::io::Result<Tunnel<'_>> {
        let browser = Arc::new(browser.as_fd().try_clone_to_owned()?);
        Ok(Tunnel { site: self, id: self.next_tunnel.fetch_add(1, Ordering::Relaxed), browser })
    }
}

impl State {
    /// The browser closes a tunnel just before it resends on another, and that tunnel's own task
    /// may not have run yet. So this asks the sockets.
    fn check_seal(&mut self) -> bool {
        let is_closed = |socket: &Arc<OwnedFd>| match rustix::net::recv(
            socket,
            &mut [0_u8; 1],
            RecvFlags::PEEK | RecvFlags::DONTWAIT,
        ) {
            Ok((length, _)) => length == 0,
            Err(error) => error != rustix::io::Errno::AGAIN,
        };
        self.is_sealed = self.is_sealed || self.carriers.values().any(is_closed);
        self.is_sealed
    }
}

impl Tunnel<'_> {
    /// Whether bytes just read from the browser may go on. If not, the tunnel must close.
    /// `is_reused` if they follow a whole request and its answer.
    pub async fn may_send(&self, is_reused: bool) -> bool {
        loop {
            let unsealed = self.site.unsealed.notified();
            {
                let mut state = self.site.state.lock();
                let is_carrier = state.carriers.contains_key(&self.id);
                if state.wants_fresh_tunnel && is_reused && !is_carrier {
                    return false;
                }
                if !state.check_seal() {
                    if state.is_armed {
                        state.has_carried = true;
                        state.carriers.insert(self.id, self.browser.clone());
                    }
                    return true;
                }
                if !is_carrier {
                    return false;
                }
            }
            // This tunnel may be the one on which the answer is coming, so it stays open.
            unsealed.await;
        }
    }
}

impl Drop for Tunnel<'_> {
    fn drop(&mut self) {
        let mut state = self.site.state.lock();
        state.is_sealed |= state.carriers.remove(&self.id).is_some();
    }
}
