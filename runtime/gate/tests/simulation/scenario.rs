//! What a simulated run is made of: its macro, what its page sends, and its network.

use std::sync::{Arc, LazyLock};

use rand::RngExt;
use rand::rngs::SmallRng;
use refrain_flow::{Action, Body, ExpectedWrite, Manifest, Params, Request, Ticket};
use refrain_gate::{Mode, Protocol, Roles};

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
}

const COMPOSED: &str = r#"{"query":"{a}"}"#;

/// In the order of `Kind`.
static REQUESTS: LazyLock<[Request; 11]> = LazyLock::new(|| {
    [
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
    ]
    .map(|(method, url, body)| {
        let body = Body { bytes: body.into(), is_partial: false };
        Request::new(method, url.parse().unwrap(), Vec::new(), body)
    })
});

pub static ROLES: LazyLock<Roles> = LazyLock::new(|| {
    let once = |pattern: &str| vec![ExpectedWrite::once(pattern.parse().unwrap())];
    let mut manifest = Manifest::new("shop");
    manifest.sites =
        ["http://shop.test", "http://bank.test"].map(|site| site.parse().unwrap()).into();
    // The gate's write is here too, and the gate must win.
    manifest.allow = ["POST /seen", "POST /pay"].map(|pattern| pattern.parse().unwrap()).into();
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
            requests.extend((kind == Fetch).then(|| pick(random, &[ComposedQuery, Disguised])));
            let others =
                [Read, Read, Read, Pay, Draft, Seen, Seen, Beacon, Delete, Away, PagesQuery];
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
            faults: random.random_range(0..7),
        }
    }

    pub fn roles(&self) -> &'static Roles {
        if self.mode == Mode::Macro { &ROLES } else { &SESSION_ROLES }
    }
}

fn pick<T: Copy>(random: &mut SmallRng, choices: &[T]) -> T {
    choices[random.random_range(0..choices.len())]
}
