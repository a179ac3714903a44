//! Keeps a page from addresses that are more private than its own, unless the person opened them.
//!
//! Chromium cannot do this behind a proxy, as it never learns a server's IP address.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::net::IpAddr;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use url::{Origin, Url};

use super::Space;

/// A busy page may report a WebSocket only after the browser has begun to connect it.
const SOCKET_REPORT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REFUSALS_KEPT: usize = 20;

/// A host and a port.
pub(crate) type Address = (String, u16);

#[derive(Default)]
pub(crate) struct LocalNetwork {
    state: Mutex<NetworkState>,
    socket_reported: Notify,
}

#[derive(Default)]
struct NetworkState {
    opened: HashSet<Address>,
    /// The space of each address's first connection. It never changes, which stops DNS rebinding.
    pinned: HashMap<Address, Space>,
    /// The most public page that asked for a name before it was resolved.
    asked_from: HashMap<Address, Space>,
    most_public_page: Space,
    /// The WebSockets that are connecting, by id, with the space of their pages.
    sockets: HashMap<String, (Address, Space)>,
    refused: BTreeSet<Address>,
}

/// The address of a URL's origin. A `blob:` URL has one too.
pub(crate) fn address_of(url: &str) -> Option<Address> {
    match Url::parse(url).ok()?.origin() {
        Origin::Tuple(_, host, port) => Some((host.to_string(), port)),
        Origin::Opaque(_) => None,
    }
}

impl LocalNetwork {
    /// Lets every page reach a site that the person has opened.
    pub fn note_opened(&self, url: &str) {
        let Some((host, port)) = address_of(url) else { return };
        // A site that is opened by http often moves on to https.
        let secure = (port == 80).then(|| (host.clone(), 443));
        self.state.lock().opened.extend([(host, port)].into_iter().chain(secure));
    }

    /// Notes that a page or a worker has been loaded from this URL.
    pub fn note_page(&self, url: &str) {
        let space = self.space_of_page(url);
        let most = &mut self.state.lock().most_public_page;
        *most = space.max(*most);
    }

    /// What a request counts as when it is unknown which page made it.
    pub fn most_public_page(&self) -> Space {
        self.state.lock().most_public_page
    }

    /// A name that only the user's proxy has resolved is public. Any page may have made a `data:` URL.
    pub fn space_of_page(&self, url: &str) -> Space {
        let state = self.state.lock();
        address_of(url).map_or(state.most_public_page, |address| {
            state.space_of(&address).unwrap_or(Space::Public)
        })
    }

    /// Whether a page of that space may go on. An unresolved name is judged when it is connected.
    pub fn admit(&self, address: &Address, from: Space) -> bool {
        let mut state = self.state.lock();
        if let Some(space) = state.space_of(address) {
            return state.admit(address, space, from);
        }
        let asked_from = state.asked_from.entry(address.clone()).or_default();
        *asked_from = from.max(*asked_from);
        true
    }

    pub fn note_socket(&self, id: String, address: Address, from: Space) {
        self.state.lock().sockets.insert(id, (address, from));
        self.socket_reported.notify_waiters();
    }

    pub fn forget_socket(&self, id: &str) {
        self.state.lock().sockets.remove(id);
    }

    /// A connection does not identify its page, so assume the most public page that is opening one.
    pub(super) async fn admit_socket(&self, address: &Address) -> bool {
        let waiting = async {
            loop {
                let reported = self.socket_reported.notified();
                if let Some(from) = self.state.lock().most_public_socket(address) {
                    return from;
                }
                reported.await;
            }
        };
        let from = tokio::time::timeout(SOCKET_REPORT_TIMEOUT, waiting).await;
        self.admit(address, from.unwrap_or(Space::Public))
    }

    /// Whether the relay may connect to an IP address that `address` has resolved to.
    pub(super) fn check(&self, address: &Address, resolved: IpAddr) -> io::Result<()> {
        self.state.lock().check(address, Space::of(resolved))
    }

    /// Checks again once it is connected, as another page may have asked meanwhile.
    pub(super) fn pin(&self, address: &Address, resolved: IpAddr) -> io::Result<()> {
        let (mut state, space) = (self.state.lock(), Space::of(resolved));
        state.check(address, space)?;
        state.pinned.insert(address.clone(), space);
        Ok(())
    }

    /// Says what has been refused since this was last called.
    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().refused).iter().map(refusal).collect()
    }
}

impl NetworkState {
    fn space_of(&self, address: &Address) -> Option<Space> {
        Space::of_host(&address.0).or_else(|| self.pinned.get(address).copied())
    }

    fn most_public_socket(&self, address: &Address) -> Option<Space> {
        self.sockets.values().filter(|(to, _)| to == address).map(|(_, from)| *from).max()
    }

    fn admit(&mut self, address: &Address, space: Space, from: Space) -> bool {
        let is_admitted = space >= from || self.opened.contains(address);
        if !is_admitted && self.refused.len() < MAX_REFUSALS_KEPT {
            self.refused.insert(address.clone());
        }
        is_admitted
    }

    fn check(&mut self, address: &Address, space: Space) -> io::Result<()> {
        if self.pinned.get(address).is_some_and(|pinned| *pinned != space) {
            return Err(io::Error::other(format!(
                "{} has moved between a more public and a more private network, which only a new browser follows",
                address.0
            )));
        }
        let from = self.asked_from.get(address).copied().unwrap_or_default();
        match self.admit(address, space, from) {
            true => Ok(()),
            false => Err(io::Error::other(refusal(address))),
        }
    }
}

fn refusal((host, port): &Address) -> String {
    format!(
        "{host}:{port} is a local address, which a page from a more public one may reach only after you have opened it yourself"
    )
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::{Address, LocalNetwork, Space};

    const LOOPBACK: [u8; 4] = [127, 0, 0, 1];
    const PRIVATE: [u8; 4] = [10, 0, 0, 1];
    const PUBLIC: [u8; 4] = [203, 0, 113, 1];

    fn at(host: &str) -> Address {
        (host.to_owned(), 80)
    }

    #[test]
    fn a_page_reaches_its_own_space_and_more_public_ones() {
        let (network, spaces) =
            (LocalNetwork::default(), [Space::Loopback, Space::Private, Space::Public]);
        for (ip, expected) in
            [(LOOPBACK, [true, false, false]), (PRIVATE, [true, true, false]), (PUBLIC, [true; 3])]
        {
            let address = at(&IpAddr::from(ip).to_string());
            assert_eq!(spaces.map(|from| network.admit(&address, from)), expected, "{address:?}");
        }
        assert_eq!(network.take_refusals().len(), 2);
    }

    #[test]
    fn opening_a_site_admits_that_site_alone() {
        let network = LocalNetwork::default();
        network.note_opened("http://localhost:3000/start");
        let admits = |host: &str, port| network.admit(&(host.into(), port), Space::Public);
        assert!(admits("localhost", 3000));
        assert!(!admits("localhost", 3001) && !admits("127.0.0.1", 3000));
    }

    #[test]
    fn a_name_is_judged_by_what_it_resolves_to() {
        let (network, name) = (LocalNetwork::default(), at("printer.test"));
        assert!(network.admit(&name, Space::Public) && network.admit(&name, Space::Loopback));
        assert!(network.check(&name, PUBLIC.into()).is_ok());
        assert!(network.check(&name, PRIVATE.into()).is_err());
        assert!(network.pin(&name, LOOPBACK.into()).is_err());
    }

    #[test]
    fn a_name_that_a_local_page_has_connected_is_refused_to_a_public_one() {
        let (network, name) = (LocalNetwork::default(), at("wiki.test"));
        assert_eq!(network.space_of_page("http://wiki.test/"), Space::Public);
        network.pin(&name, PRIVATE.into()).unwrap();
        assert_eq!(network.space_of_page("blob:http://wiki.test/1"), Space::Private);
        assert!(network.admit(&name, Space::Private) && !network.admit(&name, Space::Public));
    }

    #[test]
    fn a_name_stays_in_its_first_space_even_if_it_was_opened() {
        for (first, later) in [(PUBLIC, LOOPBACK), (LOOPBACK, PUBLIC)] {
            let (network, name) = (LocalNetwork::default(), at("shop.test"));
            network.note_opened("http://shop.test/");
            network.pin(&name, first.into()).unwrap();
            assert!(network.check(&name, first.into()).is_ok());
            assert!(network.check(&name, later.into()).is_err());
        }
    }

    #[tokio::test]
    async fn a_socket_counts_as_that_of_the_most_public_page_that_wants_one() {
        let (network, address) = (LocalNetwork::default(), at("localhost"));
        network.note_socket("local".into(), address.clone(), Space::Loopback);
        network.note_socket("public".into(), address.clone(), Space::Public);
        assert!(!network.admit_socket(&address).await);
        network.forget_socket("public");
        assert!(network.admit_socket(&address).await);
    }
}
