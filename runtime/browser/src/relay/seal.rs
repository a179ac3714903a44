//! Connects a site's [`Seal`], which decides, to the sockets of its tunnels.

use std::collections::HashMap;
use std::os::fd::{AsFd, OwnedFd};

use parking_lot::Mutex;
use refrain_gate::{Passage, Protocol, Seal, TunnelId};
use rustix::io::Errno;
use rustix::net::{RecvFlags, recv};
use tokio::net::TcpStream;
use tokio::sync::RwLock;

#[derive(Default)]
pub(crate) struct Site {
    /// A write locks this exclusively and other requests wait, so that its seal cannot block them.
    pub turn: RwLock<()>,
    /// Repeatable uploads share this lock until their response, and a write locks it exclusively.
    pub uploads: RwLock<()>,
    state: Mutex<SiteState>,
}

#[derive(Default)]
struct SiteState {
    seal: Seal,
    sockets: Sockets,
    next_tunnel: TunnelId,
    connection_error: Option<String>,
}

/// The browser's end of each open tunnel.
#[derive(Default)]
struct Sockets(HashMap<TunnelId, OwnedFd>);

pub(crate) struct Tunnel<'a> {
    site: &'a Site,
    id: TunnelId,
}

impl Site {
    pub fn arm(&self, protocol: Protocol) {
        self.state.lock().seal.arm(protocol);
    }

    pub fn answered(&self) {
        let SiteState { seal, sockets, .. } = &mut *self.state.lock();
        seal.answered(|id| sockets.is_drained(id));
    }

    /// See [`Seal::give_up`].
    pub fn give_up(&self, has_failed: bool) -> bool {
        self.state.lock().seal.give_up(has_failed)
    }

    pub fn may_connect(&self) -> bool {
        self.state.lock().seal.connect()
    }

    pub fn note_connection(&self, error: Option<&std::io::Error>) {
        self.state.lock().connection_error = error.map(ToString::to_string);
    }

    /// Why the latest connection failed. Chromium only knows that the relay said no.
    pub fn connection_error(&self) -> Option<String> {
        self.state.lock().connection_error.clone()
    }

    pub fn tunnel(&self, browser: &TcpStream) -> std::io::Result<Tunnel<'_>> {
        let (socket, mut state) = (browser.as_fd().try_clone_to_owned()?, self.state.lock());
        let id = state.next_tunnel;
        state.next_tunnel += 1;
        state.sockets.0.insert(id, socket);
        state.seal.opened(id);
        Ok(Tunnel { site: self, id })
    }
}

impl Sockets {
    /// Peeks at the socket itself, as the tunnel's task may not have run yet.
    fn is_drained(&self, id: TunnelId) -> bool {
        let peek =
            |socket| recv(socket, &mut [0_u8; 1], RecvFlags::PEEK | RecvFlags::DONTWAIT).err();
        self.0.get(&id).and_then(peek) == Some(Errno::AGAIN)
    }
}

impl Tunnel<'_> {
    pub fn note_read(&self, length: usize, is_reused: bool) {
        self.site.state.lock().seal.read(self.id, length, is_reused);
    }

    pub fn passage(&self) -> Passage {
        let SiteState { seal, sockets, .. } = &mut *self.site.state.lock();
        seal.passage(self.id, |id| sockets.is_drained(id))
    }
}

impl Drop for Tunnel<'_> {
    fn drop(&mut self) {
        let mut state = self.site.state.lock();
        state.seal.closed(self.id);
        state.sockets.0.remove(&self.id);
    }
}
