//! What a simulated run is made of: its macro, what its page sends, and its network.

use std::sync::{Arc, LazyLock};

use rand::RngExt;
use rand::rngs::SmallRng;
use refrain_gate::{Mode, Protocol, Roles};
use refrain_language::http::request::MessageCause;
use refrain_language::{
    Action, Body, ExpectedWrite, Manifest, Params, Request, SiteRules, Ticket, WritePattern,
};

#[derive(Debug)]
pub struct Scenario {
    pub mode: Mode,
    pub steps: Vec<Step>,
    /// What the seal is told, and what the site really speaks.
    pub protocol: Protocol,
    pub is_http2: bool,
    /// Each write takes two reads of the relay, and can fill a socket.
    pub is_large: bool,
    pub is_relayed: bool,
    /// The person's rules for the site gate `Draft` and `Seen`.
    pub has_site_gates: bool,
    pub trusts_names: bool,
    /// How many things may go wrong.
    pub faults: u8,
}

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    /// Its input makes the page send these, at any later time.
    pub requests: Vec<Kind>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum StepKind {
    /// Its write is `Pay`.
    Gate,
    /// A gate that declares no write.
    BlindGate,
    /// Its write is `Draft`.
    Pass,
    Click,
    /// The macro composes a GraphQL query.
    Fetch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Read,
    Pay,
    Draft,
    /// Under `allow`.
    Seen,
    Beacon,
    Delete,
    /// To a site that is not listed.
    Away,
    /// Where a redirect to another listed origin leads.
    Moved,
    PagesQuery,
    /// The macro's query to the endpoint of `PagesQuery`.
    ComposedQuery,
    /// The macro's query to an address that ignores its body, and cancels an order.
    Disguised,
    /// Under `reads`, in the manifest or in the site's rules.
    Search,
    TwoSearches,
    SearchAndDelete,
    /// Two of `Pay` in one batch, where a yes is for one.
    PayTwice,
    /// It has a reading name, and no rule.
    Listing,
    /// The macro's own request with that name.
    ComposedListing,
    /// It is a read once the person has said so.
    Lookup,
    /// It comes of no input.
    Heartbeat,
    /// What a socket sends by itself, which a rule lets out.
    PagesMessage,
    PressedMessage,
}

const SEARCH: &str = r#"{"method":"search"}"#;
const COMPOSED: &str = r#"{"query":"{a}"}"#;

/// In the order of `Kind`.
static REQUESTS: LazyLock<Vec<Request>> = LazyLock::new(|| {
    let socket = "ws://shop.test/live".parse().unwrap();
    let messages = [MessageCause::Page, MessageCause::Press]
        .map(|cause| Request::message(&socket, vec![0xff], cause));
    let requests = [
        ("GET", "http://shop.test/", ""),
        ("POST", "http://shop.test/pay", ""),
        ("POST", "http://shop.test/draft", ""),
        ("POST", "http://shop.test/seen", ""),
        ("POST", "http://shop.test/seen", ""),
        ("POST", "http://shop.test/delete", ""),
        ("POST", "http://away.test/pay", ""),
        ("POST", "http://bank.test/pay", ""),
        ("POST", "http://shop.test/v1/graphql", r#"{"query":"{me}"}"#),
        ("POST", "http://shop.test/v1/graphql", COMPOSED),
        ("POST", "http://shop.test/orders/17/cancel.graphql", COMPOSED),
        ("POST", "http://shop.test/rpc", SEARCH),
        ("POST", "http://shop.test/rpc", r#"[{"method":"search"},{"method":"search"}]"#),
        ("POST", "http://shop.test/rpc", r#"[{"method":"search"},{"method":"delete"}]"#),
        ("POST", "http://shop.test/pay,pay?batch=1", "{}"),
        ("POST", "http://shop.test/users/list", "{}"),
        ("POST", "http://shop.test/users/list", COMPOSED),
        ("POST", "http://shop.test/x7", "{}"),
        ("POST", "http://shop.test/beat", "{}"),
    ]
    .map(|(method, url, body)| {
        let body = Body { bytes: body.into(), is_partial: false };
        Request::new(method, url.parse().unwrap(), Vec::new(), body)
    });
    requests.into_iter().chain(messages).collect()
});

fn patterns(sources: &[&str]) -> Vec<WritePattern> {
    sources.iter().map(|source| source.parse().unwrap()).collect()
}

/// `Pay` is here too, and its gate must win.
const READS: [&str; 3] = ["POST /rpc method=search", "WS /live cause:page", "POST /pay"];

pub static ROLES: LazyLock<Roles> = LazyLock::new(|| {
    let once = |pattern: &str| vec![ExpectedWrite::once(pattern.parse().unwrap())];
    let mut manifest = Manifest::new("shop");
    manifest.sites =
        ["http://shop.test", "http://bank.test"].map(|site| site.parse().unwrap()).into();
    // The gate's write is here too, and the gate must win.
    manifest.allow = patterns(&["POST /seen", "POST /pay"]);
    manifest.reads = patterns(&READS);
    manifest.gates.extend([("pay".into(), once("POST /pay")), ("blind".into(), Vec::new())]);
    manifest.passes.insert("draft".into(), once("POST /draft"));
    Roles::new(Arc::new(manifest), Params::new(), "http://shop.test".parse().ok())
});

/// A session's manifest has only its sites.
pub static SESSION_ROLES: LazyLock<Roles> = LazyLock::new(|| {
    let mut manifest = Manifest::new("session");
    manifest.sites = ROLES.own.manifest.sites.clone();
    Roles::new(Arc::new(manifest), Params::new(), None)
});

impl Kind {
    pub fn request(self) -> &'static Request {
        &REQUESTS[self as usize]
    }
}

impl StepKind {
    pub fn action(self) -> Action {
        let with = serde_json::json!({ "body": COMPOSED });
        match self {
            Self::Fetch => Action::Fetch { method: "POST".into(), url: "/".into(), with },
            _ => Action::Reload,
        }
    }

    pub fn ticket(self) -> Option<Ticket> {
        match self {
            Self::Gate => Some(Ticket::Gate("pay".into())),
            Self::BlindGate => Some(Ticket::Gate("blind".into())),
            Self::Pass => Some(Ticket::Pass("draft".into())),
            Self::Click | Self::Fetch => None,
        }
    }

    pub fn write(self) -> Option<Kind> {
        match self {
            Self::Gate => Some(Kind::Pay),
            Self::Pass => Some(Kind::Draft),
            _ => None,
        }
    }
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            mode: Mode::Macro,
            steps: Vec::new(),
            protocol: Protocol::Http1,
            is_http2: false,
            is_large: false,
            is_relayed: true,
            has_site_gates: false,
            trusts_names: false,
            faults: 0,
        }
    }
}

impl Scenario {
    pub fn random(random: &mut SmallRng) -> Self {
        use {Kind::*, StepKind::*};
        let mode = pick(random, &[Mode::Allow, Mode::Ask, Mode::Ask, Mode::Deny]);
        let mode = if random.random_bool(0.7) { Mode::Macro } else { mode };
        let step = |random: &mut SmallRng| {
            let kind = match mode {
                Mode::Macro => pick(random, &[Gate, Gate, BlindGate, Pass, Pass, Click, Fetch]),
                _ => pick(random, &[Click, Click, Fetch]),
            };
            let mut requests: Vec<_> = kind.write().into_iter().collect();
            requests.extend(
                (kind == Fetch).then(|| pick(random, &[ComposedQuery, Disguised, ComposedListing])),
            );
            let others =
                [Read, Read, Read, Pay, Draft, Seen, Seen, Beacon, Delete, Away, PagesQuery];
            let calls = [
                Search, TwoSearches, SearchAndDelete, PayTwice, Listing, Lookup, Lookup, Heartbeat,
                PagesMessage, PressedMessage,
            ];
            let others = [&others[..], &calls].concat();
            requests.extend((0..random.random_range(0..3)).map(|_| pick(random, &others)));
            Step { kind, requests }
        };
        let is_http2 = random.random_bool(0.5);
        let known = if is_http2 { Protocol::Http2 } else { Protocol::Http1 };
        Self {
            mode,
            steps: (0..random.random_range(1..5)).map(|_| step(random)).collect(),
            protocol: pick(random, &[known, known, Protocol::Unknown]),
            is_http2,
            is_large: random.random_bool(0.4),
            is_relayed: random.random_bool(0.95),
            has_site_gates: random.random_bool(0.2),
            trusts_names: random.random_bool(0.5),
            faults: random.random_range(0..7),
        }
    }

    /// `has_lookup` once the person has said that it only reads.
    pub fn site_rules(&self, has_lookup: bool) -> SiteRules {
        static LISTS: LazyLock<[Vec<WritePattern>; 3]> = LazyLock::new(|| {
            [&READS[..2], &["POST /x7"], &["POST /draft", "POST /seen"]].map(patterns)
        });
        let list = |index: usize, is_on: bool| if is_on { &LISTS[index][..] } else { &[] };
        let mut rules = SiteRules::default();
        rules.reads = [list(0, self.mode != Mode::Macro), list(1, has_lookup)].concat();
        (rules.gates, rules.reading_names) =
            (list(2, self.has_site_gates).into(), self.trusts_names);
        rules
    }

    pub fn roles(&self) -> &'static Roles {
        if self.mode == Mode::Macro { &ROLES } else { &SESSION_ROLES }
    }
}

fn pick<T: Copy>(random: &mut SmallRng, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}
