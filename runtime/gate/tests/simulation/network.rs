//! A model browser that resends, the relay's tunnels, and a server that stalls and hangs up.

use std::collections::{BTreeMap, VecDeque};

use refrain_gate::{Passage, Protocol, Seal, TunnelId};

use crate::scenario::Kind;
use crate::world::World;

/// Chromium tries a request this often.
const MAX_TRIES: u8 = 3;

#[derive(Clone, Default, Hash)]
pub struct Network {
    pub seal: Seal,
    tunnels: BTreeMap<TunnelId, Tunnel>,
}

#[derive(Clone, Default, Hash)]
struct Tunnel {
    /// In the socket from the browser, and then in the relay.
    unread: VecDeque<Chunk>,
    unsent: Vec<Chunk>,
    /// The relay is blocked, as the server takes no bytes.
    is_stalled: bool,
    has_had_response: bool,
    is_given_up: bool,
    /// The relay sees this only once it has read all the rest.
    is_closed: bool,
}

#[derive(Clone, Copy, Hash)]
struct Chunk {
    call: usize,
    is_last: bool,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Attempt {
    tries: u8,
    tunnel: Option<TunnelId>,
    has_arrived: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum NetworkMove {
    /// On an open tunnel, or else on a new one.
    BrowserSends(usize, Option<TunnelId>),
    BrowserCloses(TunnelId),
    RelayReads(TunnelId),
    RelayRetries(TunnelId),
    ServerResumes(TunnelId),
    ServerResponds(usize),
    ServerRejects(usize),
    ServerRedirects(usize, Kind),
    ServerStalls(TunnelId),
    ServerHangsUp(TunnelId),
    /// After a ping that had no answer, a GOAWAY or a 408.
    BrowserGivesUp(TunnelId),
    /// It cannot connect, or its network process has died.
    BrowserFails(usize),
}

impl NetworkMove {
    pub fn is_fault(self) -> bool {
        use NetworkMove::*;
        matches!(
            self,
            ServerRejects(_)
                | ServerRedirects(..)
                | ServerStalls(_)
                | ServerHangsUp(_)
                | BrowserGivesUp(_)
                | BrowserFails(_)
        )
    }
}

fn is_drained(tunnels: &BTreeMap<TunnelId, Tunnel>, id: TunnelId) -> bool {
    tunnels[&id].unread.is_empty() && !tunnels[&id].is_closed
}

impl Network {
    pub fn answered(&mut self) {
        self.seal.answered(|id| is_drained(&self.tunnels, id));
    }

    fn would_wait(&self, id: TunnelId) -> bool {
        self.seal.clone().passage(id, |id| is_drained(&self.tunnels, id)) == Passage::Wait
    }
}

impl World {
    fn calls_on(&self, id: TunnelId) -> Vec<usize> {
        let is_on =
            |index: &usize| self.calls[*index].attempt.is_some_and(|own| own.tunnel == Some(id));
        (0..self.calls.len()).filter(is_on).collect()
    }

    pub fn network_moves(&self) -> Vec<NetworkMove> {
        use NetworkMove::*;
        let (mut moves, tunnels) = (Vec::new(), &self.network.tunnels);
        for (index, call) in self.calls.iter().enumerate() {
            let Some(attempt) = call.attempt else { continue };
            moves.push(BrowserFails(index));
            if attempt.has_arrived {
                moves.push(ServerResponds(index));
                if call.is_once {
                    let redirects = [call.kind, Kind::Moved].map(|to| ServerRedirects(index, to));
                    moves.extend(redirects.into_iter().chain([ServerRejects(index)]));
                }
            } else if attempt.tunnel.is_none() {
                let is_free = |id: TunnelId| self.scenario.is_http2 || self.calls_on(id).is_empty();
                let open = tunnels.iter().filter(|(id, own)| !own.is_given_up && is_free(**id));
                let open: Vec<_> = open.map(|(id, _)| Some(*id)).collect();
                let choices = if open.is_empty() { vec![None] } else { open };
                moves.extend(choices.into_iter().map(|id| BrowserSends(index, id)));
            }
        }
        for (&id, tunnel) in tunnels {
            moves.push(ServerHangsUp(id));
            moves.extend(match tunnel.is_given_up {
                true => (!tunnel.is_closed).then_some(BrowserCloses(id)),
                false => Some(BrowserGivesUp(id)),
            });
            if tunnel.is_stalled {
                moves.push(ServerResumes(id));
                continue;
            }
            moves.push(ServerStalls(id));
            moves.extend((!is_drained(tunnels, id)).then_some(RelayReads(id)));
            let may_retry = !tunnel.unsent.is_empty() && !self.network.would_wait(id);
            moves.extend(may_retry.then_some(RelayRetries(id)));
        }
        moves
    }

    pub fn make_network_move(&mut self, one: NetworkMove) {
        use NetworkMove::*;
        match one {
            BrowserSends(call, id) => self.send(call, id),
            BrowserCloses(id) => self.tunnel(id).is_closed = true,
            RelayReads(id) => match self.tunnel(id).unread.pop_front() {
                Some(chunk) => {
                    let length = if self.is_large(chunk.call) { 16 << 10 } else { 500 };
                    let is_reused = self.tunnel(id).has_had_response;
                    self.network.seal.read(id, length, is_reused);
                    self.tunnel(id).unsent.push(chunk);
                    self.pass_on(id);
                }
                None => self.close(id),
            },
            RelayRetries(id) => self.pass_on(id),
            ServerStalls(id) => self.tunnel(id).is_stalled = true,
            ServerResumes(id) => self.tunnel(id).is_stalled = false,
            ServerHangsUp(id) => self.close(id),
            ServerResponds(call) => self.answer(call, 200, None),
            ServerRejects(call) => self.answer(call, 500, None),
            ServerRedirects(call, to) => self.answer(call, 307, Some(to)),
            BrowserGivesUp(id) => {
                // On HTTP/2 it resends first, and closes once it has written all that it had queued.
                // Where the protocol is not known, the seal counts on that being at once for little.
                let has_large = self.calls_on(id).into_iter().any(|call| self.is_large(call));
                let closes_late = self.scenario.is_http2
                    && (self.scenario.protocol == Protocol::Http2 || has_large);
                (self.tunnel(id).is_given_up, self.tunnel(id).is_closed) = (true, !closes_late);
                self.resend_all_on(id);
            }
            BrowserFails(call) => {
                // On HTTP/2 only its stream is reset.
                let id = self.calls[call].attempt.and_then(|attempt| attempt.tunnel);
                if let Some(id) = id.filter(|_| !self.scenario.is_http2) {
                    (self.tunnel(id).is_given_up, self.tunnel(id).is_closed) = (true, true);
                }
                self.fail(call, true);
            }
        }
    }

    fn tunnel(&mut self, id: TunnelId) -> &mut Tunnel {
        self.network.tunnels.get_mut(&id).unwrap()
    }

    /// A real write waits for uploads. Here it does so only where it would otherwise be stuck.
    fn is_large(&self, call: usize) -> bool {
        let (call, is_known) = (&self.calls[call], self.scenario.protocol != Protocol::Unknown);
        self.scenario.is_large && (call.is_once || (is_known && call.kind != Kind::Read))
    }

    fn send(&mut self, call: usize, id: Option<TunnelId>) {
        let mut attempt = self.calls[call].attempt.unwrap();
        if !self.scenario.is_relayed {
            self.calls[call].attempt = Some(Attempt { has_arrived: true, ..attempt });
            return self.deliver(call, true);
        }
        if id.is_none() && !self.network.seal.connect() {
            return self.fail(call, true);
        }
        let id = id.unwrap_or_else(|| {
            let id = (0..).find(|id| !self.network.tunnels.contains_key(id)).unwrap();
            self.network.seal.opened(id);
            self.network.tunnels.insert(id, Tunnel::default());
            id
        });
        (attempt.tries, attempt.tunnel) = (attempt.tries + 1, Some(id));
        self.calls[call].attempt = Some(attempt);
        let first = self.is_large(call).then_some(Chunk { call, is_last: false });
        self.tunnel(id).unread.extend(first.into_iter().chain([Chunk { call, is_last: true }]));
    }

    fn pass_on(&mut self, id: TunnelId) {
        let Network { seal, tunnels } = &mut self.network;
        match seal.passage(id, |id| is_drained(tunnels, id)) {
            Passage::Wait => {}
            Passage::Close => self.close(id),
            Passage::Send => {
                for Chunk { call, is_last } in std::mem::take(&mut self.tunnel(id).unsent) {
                    self.deliver(call, is_last);
                    let attempt = self.calls[call].attempt.as_mut();
                    if let Some(attempt) = attempt.filter(|own| own.tunnel == Some(id)) {
                        attempt.has_arrived = is_last;
                    }
                }
            }
        }
    }

    fn close(&mut self, id: TunnelId) {
        self.network.seal.closed(id);
        self.network.tunnels.remove(&id);
        self.resend_all_on(id);
    }

    fn resend_all_on(&mut self, id: TunnelId) {
        for call in self.calls_on(id) {
            match self.calls[call].attempt.unwrap().tries {
                MAX_TRIES => self.fail(call, true),
                tries => self.calls[call].attempt = Some(Attempt { tries, ..Attempt::default() }),
            }
        }
    }

    fn answer(&mut self, call: usize, status: u16, moved_to: Option<Kind>) {
        if let Some(id) = self.calls[call].attempt.unwrap().tunnel {
            self.tunnel(id).has_had_response = true;
        }
        self.calls[call].took_effect = status == 200;
        self.respond(call, status, moved_to);
    }
}
