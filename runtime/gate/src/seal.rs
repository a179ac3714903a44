//! Keeps the browser from resending a write to one site, without reading the bytes.
//!
//! Chromium resends a write on another tunnel when it gives the first one up. While a write is
//! out, a tunnel may therefore send only if no other one can have lost the write:
//!
//! - On HTTP/2 every request shares one tunnel, so only the first that sends may go on.
//! - On HTTP/1 earlier requests may need tunnels of their own. One may send only while all the
//!   others are *drained*: read to their end, and still open.
//!
//! Neither rule waits for a close to be noticed, which unread bytes can put off for any time.

use std::collections::BTreeMap;

/// More than a handshake takes, and too little to fill a socket.
const SMALL: usize = 16 << 10;

pub type TunnelId = u64;

#[derive(Clone, Debug, Default, Hash)]
pub struct Seal {
    tunnels: BTreeMap<TunnelId, Tunnel>,
    write: Option<ArmedWrite>,
    /// The browser is known to use the relay for this site. Without that, seeing no bytes proves
    /// nothing.
    is_relayed: bool,
    /// The browser may still be trying a write that has been given up.
    is_shut: bool,
}

/// What the site's latest response came over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    Http1,
    Http2,
    /// Several handshakes may race, so tunnels share as on HTTP/1 while they have carried little.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    Send,
    /// Keep the bytes, and ask again.
    Wait,
    /// Close the tunnel, with the bytes unsent.
    Close,
}

#[derive(Clone, Debug, Hash)]
struct ArmedWrite {
    protocol: Protocol,
    has_sent: bool,
    /// A tunnel that may have carried the write has closed.
    is_sealed: bool,
}

#[derive(Clone, Copy, Debug, Default, Hash)]
struct Tunnel {
    state: TunnelState,
    /// The bytes read from the browser since the write was armed.
    length: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum TunnelState {
    #[default]
    Idle,
    /// It has sent bytes since the write was armed.
    Carrier,
    /// It may hold a copy of a write, and sends nothing more.
    Stale,
}

impl Seal {
    /// Begins a write. There is one at a time.
    pub fn arm(&mut self, protocol: Protocol) {
        self.write = Some(ArmedWrite { protocol, has_sent: false, is_sealed: false });
        self.tunnels.values_mut().for_each(|tunnel| tunnel.length = 0);
    }

    /// The browser asks for a new tunnel. Says whether it may have one.
    pub fn connect(&mut self) -> bool {
        self.is_relayed = true;
        !self.is_sealed()
    }

    pub fn opened(&mut self, id: TunnelId) {
        self.tunnels.insert(id, Tunnel::default());
    }

    pub fn closed(&mut self, id: TunnelId) {
        let was_carrier =
            self.tunnels.remove(&id).is_some_and(|own| own.state == TunnelState::Carrier);
        self.write.iter_mut().for_each(|write| write.is_sealed |= was_carrier);
    }

    /// Bytes have been read from the browser. `is_reused` if they follow a request and its response.
    pub fn read(&mut self, id: TunnelId, length: usize, is_reused: bool) {
        let (Some(write), Some(tunnel)) = (&self.write, self.tunnels.get_mut(&id)) else { return };
        tunnel.length = tunnel.length.saturating_add(length);
        // A server may close a kept-alive tunnel just as the write goes out on it, which would
        // leave the write in doubt. Closing it first makes the browser open a new one.
        if write.protocol == Protocol::Http1 && is_reused && tunnel.state == TunnelState::Idle {
            tunnel.state = TunnelState::Stale;
        }
    }

    /// What becomes of the bytes that have been read from a tunnel.
    pub fn passage(&mut self, id: TunnelId, is_drained: impl Fn(TunnelId) -> bool) -> Passage {
        let state = self.tunnels.get(&id).map_or(TunnelState::Stale, |tunnel| tunnel.state);
        match (state, self.is_sealed()) {
            (TunnelState::Stale, _) | (TunnelState::Idle, true) => return Passage::Close,
            // The response may still come on it, so it stays open.
            (TunnelState::Carrier, true) => return Passage::Wait,
            _ => {}
        }
        let Some(write) = &mut self.write else { return Passage::Send };
        let mut others = self
            .tunnels
            .iter()
            .filter(|(other, own)| **other != id && own.state != TunnelState::Stale);
        let may_send = match write.protocol {
            Protocol::Http2 if others.any(|(_, own)| own.state == TunnelState::Carrier) => {
                return Passage::Close;
            }
            Protocol::Http2 => true,
            Protocol::Http1 => others.all(|(other, _)| is_drained(*other)),
            Protocol::Unknown => {
                others.all(|(other, own)| own.length < SMALL && is_drained(*other))
            }
        };
        if !may_send {
            return Passage::Wait;
        }
        write.has_sent = true;
        self.tunnels.entry(id).and_modify(|tunnel| tunnel.state = TunnelState::Carrier);
        Passage::Send
    }

    /// Ends a write that has had its response.
    pub fn answered(&mut self, is_drained: impl Fn(TunnelId) -> bool) {
        let is_http2 = self.write.take().is_some_and(|write| write.protocol == Protocol::Http2);
        for (id, tunnel) in &mut self.tunnels {
            tunnel.state = match tunnel.state {
                TunnelState::Carrier => TunnelState::Idle,
                // An earlier copy may wait in it, behind bytes that the server has not taken.
                TunnelState::Idle if is_http2 && !is_drained(*id) => TunnelState::Stale,
                state => state,
            };
        }
    }

    /// Ends a write without a response, and returns whether it is certain that no byte of it left.
    /// `has_failed` means that the browser reported a failure, and so has stopped retrying.
    pub fn give_up(&mut self, has_failed: bool) -> bool {
        let is_unsent = self.write.take().is_some_and(|write| self.is_relayed && !write.has_sent);
        self.is_shut |= !(is_unsent && has_failed);
        // Any of them may hold its bytes, still unread.
        self.tunnels.values_mut().for_each(|tunnel| tunnel.state = TunnelState::Stale);
        is_unsent
    }

    fn is_sealed(&self) -> bool {
        self.is_shut || self.write.as_ref().is_some_and(|write| write.is_sealed)
    }
}
