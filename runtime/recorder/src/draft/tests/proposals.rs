//! Which operations a recording reads, allows, passes and gates.

use refrain_language::http::request::MessageCause::{self, Heartbeat, Page, Press};

use super::*;

impl Session {
    fn header(&mut self, name: &str, value: &str) -> &mut Self {
        let write = self.observed.writes.last_mut().unwrap();
        write.request.headers.push((name.into(), value.into()));
        self
    }

    /// A tab goes there.
    fn visit(&mut self, line: &str, status: u16) -> &mut Self {
        self.write(line, status).header("accept", "text/html").load("/")
    }

    fn rpc(&mut self, method: &str) -> &mut Self {
        self.write(&format!(r#"POST /rpc {{"id":7,"method":"{method}","params":[]}}"#), 200)
    }

    fn message(&mut self, payload: &[u8], cause: MessageCause) -> &mut Self {
        self.write("POST /", 200);
        let socket = "ws://127.0.0.1:8000/live".parse().unwrap();
        self.observed.writes.last_mut().unwrap().request =
            Request::message(&socket, payload.into(), cause);
        self
    }

    fn choose(&mut self, label: &str, option: &str) -> &mut Self {
        let target = Target::new("label", Some(label.to_owned()));
        self.step(Action::Select { target, choices: vec![option.into()] })
    }

    /// Every rule of the flow, of which `lint` must have nothing to say.
    fn rules(&mut self) -> Vec<String> {
        let flow = self.flow();
        assert!(
            refrain_language::format::lint(&flow.to_yaml()).items.is_empty(),
            "{}",
            flow.to_yaml()
        );
        rules_of(&flow)
    }
}

fn rules_of(flow: &Flow) -> Vec<String> {
    let lists =
        [("reads", &flow.header.reads), ("allow", &flow.header.allow), ("drop", &flow.header.drop)];
    let header_rules = lists
        .into_iter()
        .flat_map(|(key, list)| list.iter().map(move |own| format!("{key}: {own}")));
    header_rules.chain(tickets(flow)).collect()
}

#[test]
fn calls_to_one_address_are_told_by_their_method() {
    let mut session = Session::at("/");
    session
        .click(r#"link "Depots""#)
        .rpc("depot.fields_view_get")
        .rpc("depot.search")
        .rpc("depot.tags");
    session.click(r#"button "OK""#).rpc("depot.delete").rpc("depot.search");
    session.click(r#"button "Label""#).rpc("label.get_or_create");
    assert_eq!(
        session.rules(),
        [
            "reads: POST /rpc method=depot.fields_view_get",
            "reads: POST /rpc method=depot.search",
            "reads: POST /rpc method=depot.tags",
            "delete: POST /rpc method=depot.delete -> 2xx x1",
            "label: POST /rpc method=label.get_or_create -> 2xx x1",
        ]
    );
}

#[test]
fn each_call_of_a_batch_has_its_own_rule() {
    let mut session = Session::at("/");
    session
        .click(r#"button "Go""#)
        .write(r#"POST /rpc [{"method":"user.ban"},{"method":"user.list"}]"#, 200);
    session.click(r#"button "More""#).write("POST /trpc/post.list,tag.list?batch=1 {}", 200);
    assert_eq!(
        session.rules(),
        [
            "reads: POST /rpc method=user.list",
            "reads: POST /trpc/post.list",
            "reads: POST /trpc/tag.list",
            "ban: POST /rpc method=user.ban -> 2xx x1"
        ]
    );
}

#[test]
fn hash_in_a_header_reads_if_a_page_sends_it_as_it_loads() {
    let mut session = Session::at("/");
    session.write(r#"POST / [""]"#, 200).header("Next-Action", "40a1c9");
    session.click(r#"button "Pay""#).write(r#"POST / ["x"]"#, 200).header("Next-Action", "7f02be");
    session.write(r#"POST / [""]"#, 200).header("Next-Action", "40a1c9");
    assert_eq!(
        session.rules(),
        ["reads: POST / next-action:40a1c9", "pay: POST / next-action:7f02be -> 2xx x1"]
    );
}

#[test]
fn name_under_an_unknown_key_is_found_by_comparison() {
    let mut session = Session::at("/");
    session.click(r#"link "Cars""#).write("POST /fleet svc=listCars&colour=red", 200);
    session.click(r#"button "Scrap""#).write("POST /fleet svc=removeCar&colour=blue", 200);
    assert_eq!(
        session.rules(),
        ["reads: POST /fleet svc=listCars", "scrap: POST /fleet svc=removeCar -> 2xx x1"]
    );
}

#[test]
fn gate_does_not_hold_the_sign_in_at_its_address() {
    let mut session = Session::at("/");
    session
        .secret("Password", "plum&Tuba 41")
        .click(r#"button "Log in""#)
        .write("POST / user=x&pw=y", 302)
        .load("/");
    session.click(r#"button "Archive""#).write("POST / uid=4", 302);
    assert_eq!(
        session.rules(),
        ["allow: POST / user=* pw=* !uid", "archive: POST / uid=* -> 3xx x1"]
    );
}

#[test]
fn sign_in_through_another_site_is_allowed() {
    let mut session = Session::at("/");
    session
        .fill("Email", "a@b.test")
        .click(r#"button "Next""#)
        .write("POST http://id.test/sso/identifier e=1", 200)
        .load("/");
    session
        .secret("Password", "plum&Tuba 41")
        .click(r#"button "Continue""#)
        .write("POST http://id.test/sso/challenge p=1", 200)
        .load("/");
    session.write("POST /acs SAMLResponse=x", 302).load("/");
    assert_eq!(
        session.rules(),
        [
            "allow: POST http://id.test/sso/identifier",
            "allow: POST http://id.test/sso/challenge",
            "allow: POST /acs"
        ]
    );
}

#[test]
fn rule_for_a_route_covers_no_other() {
    let mut session = Session::at("/");
    session
        .write("POST /index.php?rest_route=/v2/users/me {}", 200)
        .header("X-HTTP-Method-Override", "PUT");
    session.write("POST /notes/17 {}", 204);
    session
        .click(r#"button "Publish""#)
        .write("POST /index.php?rest_route=%2Fv2%2Fposts%2F50 {}", 200);
    assert_eq!(
        session.rules(),
        [
            "allow: * /index.php?rest_route=/v2/users/me x-http-method-override:PUT",
            "allow: POST /notes/:id",
            "publish: POST /index.php?rest_route=/v2/posts/:id -> 2xx x1",
        ]
    );
}

#[test]
fn upload_and_refresh_pass_only_if_a_commit_follows() {
    let prepare = || {
        let mut session = Session::at("/");
        session.choose("Kind", "Bug").write("POST /issues/new.js kind=1", 200);
        session.step(Action::Upload {
            target: "label \"File\"".parse().unwrap(),
            files: vec!["a.txt".into()],
        });
        session.write("POST /uploads", 200).write("POST /uploads", 200);
        session.choose("Owner", "Sales").write("PATCH /issues/7 owner=2", 200);
        session
    };
    let (owner, create) = ("issues: PATCH /issues/* -> 2xx x1", "create: POST /issues -> 3xx x1");
    assert_eq!(
        prepare().click(r#"button "Create""#).write("POST /issues kind=1", 302).rules(),
        ["-: POST /issues/new.js -> 2xx x22", "-: POST /uploads -> 2xx x1000", owner, create]
    );
    let mut alone = prepare();
    alone.observed.writes.pop();
    assert_eq!(alone.rules().last().unwrap(), "uploads: POST /uploads -> 2xx x1000");
}

#[test]
fn get_that_changes_is_a_gate_and_one_that_searches_or_asks_is_not() {
    let mut session = Session::at("/users.php");
    session
        .click(r#"button "Search Users""#)
        .visit("GET /users.php?s=x&_nonce=31bfd47895&role=", 302);
    session.fill("Search Users", "x").step(Action::Press { target: None, key: "Enter".into() });
    session.visit("GET /users.php?s=x&_nonce=31bfd47895&role=", 302);
    session
        .click(r#"link "Remove old logo from the shop""#)
        .visit("GET /issues/remove-old-logo-from-the-shop?tab=1", 200);
    session
        .click(r#"button "Change""#)
        .visit("GET /users.php?s=&_nonce=31bfd47895&role=admin&changeit=Change", 302);
    session
        .click(r#"link "Delete""#)
        .visit("GET /users.php?action=delete&id=8&_nonce=31bfd47895", 200);
    session.click(r#"button "Confirm""#).write("POST /users.php action=dodelete", 302).load("/");
    session.click(r#"link "Approve""#).write("GET /comments/5/ok", 200);
    assert_eq!(
        session.rules(),
        [
            "change: GET /users.php?_nonce=*&changeit=Change -> 3xx x1",
            "dodelete: POST /users.php action=dodelete -> 3xx x1",
            "approve: GET /comments/*/ok -> 2xx x1",
        ]
    );
}

#[test]
fn button_that_saves_is_a_gate_whatever_its_request_is_named() {
    let mut session = Session::at("/");
    session.click(r#"button "Save search""#).write("POST /search q=1", 200);
    session.click(r#"button "New""#).write("POST /list", 201);
    assert_eq!(
        session.rules(),
        ["save-search: POST /search -> 2xx x1", "new: POST /list -> 2xx x1"]
    );
}

#[test]
fn harmless_name_does_not_hide_a_buttons_work() {
    for (label, request) in [
        ("Save search", "/saved-search"),
        ("Update search", "/saved-search"),
        ("Cancel order", "/t action=status"),
        ("Apply", "/rpc method=account.settings"),
        ("Add attendee", "/presence"),
        ("Publish", "/poll"),
        ("Close ticket", "/t action=status"),
        ("Save settings", "/rpc method=account.settings"),
        ("Save attendance", "/presence"),
        ("Subscribe", "/me preferences=1"),
        ("Show on homepage", "/tags"),
        ("Issue check", "/check"),
        ("Take over", "/tasks/4/new-owner"),
        ("Go", "/monitors/create method=GET"),
        ("Go", "/orders/7/approve?action=list"),
    ] {
        let mut session = Session::at("/");
        session.click(&format!(r#"button "{label}""#)).write(&format!("POST {request}"), 200);
        let flow = session.click(r#"button "Save""#).write("POST /other", 200).flow();
        assert!(flow.acts()[1].gate.is_some(), "{}", flow.to_yaml());
    }
}

#[test]
fn opaque_messages_are_told_by_their_cause() {
    let mut session = Session::at("/");
    session.message(&[0xff, 1], Page).fill("Order", "17").message(&[0xff, 2], Page);
    session.click(r#"button "Refund""#).message(&[0xff, 3], Press);
    assert_eq!(
        session.rules(),
        [
            "allow: WS /live cause:page",
            "allow: WS /live cause:heartbeat",
            "refund: WS /live cause:press x4"
        ]
    );
}

#[test]
fn press_that_only_brings_up_a_confirmation_passes() {
    for (answer, first) in [("Confirm", "-"), ("OK", "scrap"), ("Confirm order", "scrap")] {
        let mut session = Session::at("/");
        session.click(r#"button "Scrap""#).message(&[0xff], Press);
        session.click(&format!(r#"button "{answer}""#)).message(&[0xff], Press);
        assert_eq!(session.rules()[2], format!("{first}: WS /live cause:press x4"));
    }
}

#[test]
fn press_that_is_not_followed_at_once_by_its_confirmation_keeps_its_gate() {
    let mut session = Session::at("/");
    for label in ["Scrap", "Confirm", "Take one", "Scrap", "Confirm"] {
        session.click(&format!(r#"button "{label}""#)).message(&[0xff], Press);
    }
    let rules = session.rules();
    let is_gated: Vec<_> = rules[2..].iter().map(|rule| !rule.starts_with('-')).collect();
    assert_eq!(is_gated, [false, true, true, false, true]);
}

#[test]
fn named_messages_have_rules_of_their_own() {
    let mut session = Session::at("/");
    session
        .message(b"2", Heartbeat)
        .click(r#"link "Rooms""#)
        .message(br#"42["listRooms",{}]"#, Press);
    session.click(r#"button "Book""#).message(br#"42["book",{"room":4}]"#, Press);
    assert_eq!(
        session.rules(),
        [
            "reads: WS /live 0=listRooms",
            "allow: WS /live cause:heartbeat",
            "book: WS /live 0=book cause:press x1"
        ]
    );
    let mut idle = Session::at("/");
    assert!(idle.message(br#"{"type":"join"}"#, Page).rules().is_empty());
}

#[test]
fn site_rules_come_before_the_evidence() {
    let mut session = Session::at("/");
    session.click(r#"button "Go""#).rpc("x7").click(r#"button "Find""#).rpc("search");
    let mut rules = SiteRules::default();
    rules.reads = vec!["POST /rpc method=x7".parse().unwrap()];
    rules.gates = vec!["POST /rpc method=search".parse().unwrap()];
    let flow = saved(&Draft::propose_with(session.observed, &|_| rules.clone()));
    assert_eq!(
        rules_of(&flow),
        ["reads: POST /rpc method=x7", "find: POST /rpc method=search -> 2xx x1"]
    );
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    /// Whatever was recorded, each call has a rule, and no gate holds what another rule is to let out.
    #[test]
    fn every_recorded_call_passes_its_own_flow(steps in prop::collection::vec((0..4_usize, 0..4_usize, 0..6_usize), 1..7)) {
        let mut session = Session::at("/");
        for (label, path, body) in &steps {
            let (label, path) = (["Save", "Search", "Go", "Yes"][*label], ["/", "/a/7", "/a/search", "/?op=get"][*path]);
            let body = ["", "action=list", "action=save", "x=1", "post=yes", r#"{"method":"a.find"}"#][*body];
            session.click(&format!(r#"button "{label}""#)).write(&format!("POST {path} {body}"), 200);
        }
        let requests: Vec<_> = session.observed.writes.iter().map(|write| write.request.clone()).collect();
        let flow = session.flow();
        let scope = refrain_language::http::pattern::Scope { base: flow.header.base.as_ref(), variables: &Default::default() };
        for (request, step) in requests.iter().zip(&flow.acts()[1..]) {
            let fit = |pattern: &refrain_language::WritePattern| pattern.matches(request, scope);
            let has_ticket = step.writes.iter().any(|own| fit(&own.write) == refrain_language::Match::Yes);
            let is_gated = flow.manifest().gates.values().flatten().any(|own| fit(&own.write) != refrain_language::Match::No);
            let has_rule = flow.header.reads.iter().chain(&flow.header.allow).any(|own| fit(own) == refrain_language::Match::Yes);
            prop_assert!(has_ticket || (has_rule && !is_gated), "{request:?}\n{}", flow.to_yaml());
        }
    }
}
