//! What a draft proposes for an observed session, and the flow that it becomes.

mod proposals;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use refrain_language::template::percent_encode;
use refrain_language::{Action, Body, Input, Request, Target};

use super::*;

const BASE: &str = "http://127.0.0.1:8000";

/// A recording in which each step takes three seconds, and each write 50 milliseconds.
struct Session {
    observed: Observed,
    now: Millis,
}

impl Session {
    fn at(path: &str) -> Self {
        let mut session =
            Self { observed: Observed::new(format!("{BASE}{path}").parse().unwrap()), now: 0 };
        session.step(Action::Goto { url: path.into() }).load(path);
        session
    }

    fn step(&mut self, action: Action) -> &mut Self {
        self.now += 3000;
        self.observed.steps.push(ObservedStep::new(action, self.now));
        self
    }

    fn last(&mut self) -> &mut ObservedStep {
        self.observed.steps.last_mut().unwrap()
    }

    fn click(&mut self, target: &str) -> &mut Self {
        self.step(Action::Click { target: target.parse().unwrap() })
    }

    fn fill(&mut self, label: &str, text: &str) -> &mut Self {
        let target = Target::new("label", Some(label.to_owned()));
        self.step(Action::Fill { target, input: Input::Text(text.into()) });
        self.last().field.name = label.into();
        self
    }

    fn secret(&mut self, label: &str, text: &str) -> &mut Self {
        self.observed.secrets.add(text, self.observed.start.path());
        self.fill(label, text).last().field.is_secret = true;
        self
    }

    fn wait(&mut self, time: Millis) -> &mut Self {
        self.now += time;
        self
    }

    fn load(&mut self, path: &str) -> &mut Self {
        self.now += 50;
        self.observed.pages.push((self.now, self.observed.start.join(path).unwrap()));
        self
    }

    /// `line` is `METHOD URL [BODY]`.
    fn write(&mut self, line: &str, status: u16) -> &mut Self {
        let mut parts = line.splitn(3, ' ');
        let [method, url, body] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let kind = if body.starts_with(['{', '[']) {
            "application/json"
        } else {
            "application/x-www-form-urlencoded"
        };
        let body = Body { bytes: body.into(), is_partial: false };
        let request = Request::new(
            method,
            self.observed.start.join(url).unwrap(),
            vec![("content-type".into(), kind.into())],
            body,
        );
        let at = self.now + 1;
        self.now += 50;
        self.observed.writes.push(ObservedWrite {
            at,
            request,
            answer: Some((status, self.now)),
            is_beacon: false,
            is_hop: false,
        });
        self
    }

    fn draft(&mut self) -> Draft {
        let empty = Observed::new(self.observed.start.clone());
        Draft::propose(std::mem::replace(&mut self.observed, empty))
    }

    fn flow(&mut self) -> Flow {
        saved(&self.draft())
    }
}

/// The flow, which must read back from its file as it is.
fn saved(draft: &Draft) -> Flow {
    let flow = draft.to_flow("task");
    let yaml = flow.to_yaml();
    assert_eq!(Flow::parse(&yaml).ok().as_ref(), Some(&flow), "{yaml}");
    flow
}

fn texts<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn actions(flow: &Flow) -> Vec<String> {
    texts(flow.acts().into_iter().map(|step| &step.action))
}

/// Each write of each step, after its gate's name or `-`.
fn tickets(flow: &Flow) -> Vec<String> {
    let of_step = |step: &refrain_language::FlowStep| {
        let gate = step.gate.as_deref().unwrap_or("-");
        texts(
            step.writes
                .iter()
                .map(|expected| format!("{gate}: {} x{}", expected.write, expected.max)),
        )
    };
    flow.acts().into_iter().flat_map(of_step).collect()
}

fn django() -> Session {
    let mut session = Session::at("/admin/login/");
    session.fill("Username:", "admin").secret("Password:", "plum&Tuba 41");
    session
        .click(r#"button "Log in""#)
        .write("POST /admin/login/?next=/admin/ username=admin", 302)
        .load("/admin/");
    session.fill("Username:", "bob").secret("Password:", "kiwi-Oboe-7").last().field.is_new = true;
    session.secret("Password confirmation:", "kiwi-Oboe-7");
    session
        .click(r#"button "Save""#)
        .write("POST /admin/auth/user/add/ username=bob&_save=Save", 302)
        .load("/admin/auth/user/2/change/");
    session
        .fill("Search", "bob")
        .click(r#"link "bob""#)
        .click(r#"link "alice.bob""#)
        .click(r#"link "Django admin""#);
    session
        .click(r#"button "Yes, I’m sure""#)
        .write("POST /admin/auth/user/2/delete/ post=yes", 302);
    session
}

#[test]
fn sign_in_is_allowed_and_other_writes_get_readable_gates() {
    let flow = django().flow();
    assert_eq!(texts(&flow.header.allow), ["POST /admin/login/"]);
    assert_eq!(
        tickets(&flow),
        [
            "save: POST /admin/auth/user/add/ -> 3xx x1",
            "delete: POST /admin/auth/user/*/delete/ -> 3xx x1"
        ]
    );
    assert_eq!(
        texts(flow.header.secrets.iter().map(|secret| &secret.name)),
        ["password", "new_password"]
    );
}

#[test]
fn one_value_is_one_parameter_and_a_sites_own_word_stays() {
    let flow = django().flow();
    let defaults = flow
        .header
        .params
        .iter()
        .map(|(name, param)| format!("{name}={}", param.default.as_ref().unwrap()));
    assert_eq!(texts(defaults), ["login_username=admin", "username=bob"]);
    assert_eq!(
        actions(&flow)[8..12],
        [
            r#"fill label "Search": ${username}"#,
            r#"click link "${username}""#,
            r#"click link "alice.bob""#,
            r#"click link "Django admin""#
        ]
    );
}

#[test]
fn choices_and_names_of_a_review_reach_the_flow() {
    let mut draft = django().draft();
    draft.name_value("username", "admin").unwrap();
    assert!(draft.name_value("other", "kiwi-Oboe-7").is_err());
    assert_eq!(draft.values[1].name, "username_2");
    draft.values[1].is_parameter = false;
    for (proposal, choice) in
        draft.proposals.iter_mut().zip([Choice::Ask, Choice::Pass, Choice::Drop])
    {
        proposal.choice = choice;
    }
    let flow = saved(&draft);
    assert_eq!(texts(flow.header.params.keys()), ["username"]);
    assert_eq!(
        tickets(&flow),
        ["log-in: POST /admin/login/ x1", "-: POST /admin/auth/user/add/ -> 3xx x1"]
    );
    assert_eq!(texts(&flow.header.drop), ["POST /admin/auth/user/*/delete/"]);
    assert!(actions(&flow).contains(&r#"click link "bob""#.to_owned()));
}

#[test]
fn preview_and_deletion_at_one_url_are_told_apart() {
    let mut session = Session::at("/users/");
    session
        .click(r#"button "Go""#)
        .write(
            "POST /users/ action=delete_selected&select_across=0&index=0&_selected_action=5",
            200,
        )
        .load("/users/");
    session
        .click(r#"button "Yes""#)
        .write("POST /users/ _selected_action=5&action=delete_selected&post=yes", 302);
    assert_eq!(
        tickets(&session.flow()),
        [
            "-: POST /users/ action=delete_selected !post -> 2xx x1",
            "delete-selected: POST /users/ action=delete_selected post=yes -> 3xx x1"
        ]
    );
}

#[test]
fn parameters_enter_patterns_and_addresses_and_follow_ups_pass() {
    let mut session = Session::at("/");
    session
        .fill("Repository", "my notes")
        .step(Action::Goto { url: "/maria/my%20notes/settings?q=my+notes".into() });
    session
        .click(r#"button "Update my notes""#)
        .write("POST /maria/my%20notes/settings action=update", 200);
    session.write("POST /-/fetch-redirect redirect=/maria", 303);
    session
        .click(r#"button "Label""#)
        .write("POST /my-notes/labels id=1", 200)
        .write("POST /my-notes/labels id=2", 200);
    let flow = session.flow();
    assert_eq!(
        actions(&flow)[2..4],
        [
            "goto /maria/${repository}/settings?q=${repository}",
            r#"click button "Update ${repository}""#
        ]
    );
    assert_eq!(
        tickets(&flow),
        [
            "update: POST /maria/${repository}/settings action=update -> 2xx x1",
            "label: POST /*/labels -> 2xx x2"
        ]
    );
    assert_eq!(texts(&flow.header.reads), ["POST /-/fetch-redirect"]);
}

#[test]
fn periodic_writes_are_allowed_analytics_dropped_and_messages_gated() {
    let mut session = Session::at("/lab");
    session.observed.uses_websocket = true;
    session.click(r#"button "Run""#).write("PUT /api/state/default?t=1", 204);
    session.observed.messages.push(session.now);
    session
        .write("POST https://stats.example.net/g/collect", 204)
        .wait(10_000)
        .write(r#"PUT /api/state/default?t=2 {"layout":{"tab":"notes"}}"#, 204);
    session.observed.messages.push(session.now);
    let flow = session.flow();
    assert_eq!(texts(&flow.header.allow), ["PUT /api/state/default"]);
    assert_eq!(texts(&flow.header.drop), ["POST https://stats.example.net/g/collect"]);
    assert_eq!((flow.acts()[1].gate.as_deref(), flow.acts()[1].writes.len()), (Some("run"), 0));
    assert_eq!(
        (flow.header.sites.len(), &flow.header.capabilities[..]),
        (0, &[refrain_language::Capability::Websocket][..])
    );
}

#[test]
fn late_or_confirmed_destruction_is_never_allowed() {
    let mut session = Session::at("/");
    session.click(r#"button "Archive""#).wait(20_000).write("DELETE /mail/17", 204);
    session.click(r#"button "Book""#).wait(3000).write("POST /trips", 201);
    session
        .secret("Password", "plum&Tuba 41")
        .click(r#"button "OK""#)
        .write("POST /auth/account/delete", 302);
    let flow = session.flow();
    assert_eq!(
        tickets(&flow),
        [
            "archive: DELETE /mail/* -> 2xx x1",
            "book: POST /trips -> 2xx x1",
            "delete: POST /auth/account/delete -> 3xx x1"
        ]
    );
    assert!(flow.header.allow.is_empty());
    assert_eq!((flow.acts()[1].timeout_ms, flow.acts()[2].timeout_ms), (Some(42_000), None));
}

#[test]
fn graphql_queries_are_no_writes() {
    let mut session = Session::at("/");
    session
        .click(r#"button "List""#)
        .write(r#"POST /api {"query":"query All { notes }","operationName":"All"}"#, 200);
    session
        .click(r#"button "Pin""#)
        .write(r#"POST /api {"query":"mutation Pin { pin }","operationName":"Pin"}"#, 200);
    let flow = session.flow();
    assert_eq!(tickets(&flow), ["pin: POST /api operationName=Pin -> 2xx x1"]);
    assert_eq!(flow.header.graphql, ["/api"]);
}

#[test]
fn write_that_a_gate_lists_gets_a_ticket_where_a_page_sends_it_on_load() {
    let mut session = Session::at("/");
    session.write("POST /rpc", 200).click(r#"button "Save""#).write("POST /rpc", 200);
    assert_eq!(tickets(&session.flow()), ["-: POST /rpc -> 2xx x1", "save: POST /rpc -> 2xx x1"]);
}

#[test]
fn password_finished_after_it_was_shown_is_one_secret() {
    let mut session = Session::at("/");
    session
        .secret("Password", "plum")
        .click(r#"button "Show""#)
        .secret("Password", "plum&Tuba")
        .last()
        .field
        .is_plain = true;
    let flow = session.flow();
    assert_eq!(
        actions(&flow)[1..],
        [r#"fill label "Password": secret password"#, r#"click button "Show""#]
    );
    assert_eq!(flow.header.secrets, [SecretRequest::named("password")]);
}

#[test]
fn keys_that_spell_a_secret_are_dropped() {
    let mut session = Session::at("/");
    for key in ["p", "l", "u", "m", "Space", "4", "Enter", "j"] {
        session.step(Action::Press { target: None, key: key.into() });
    }
    let flow = session.secret("Password", "plum 4").flow();
    assert_eq!(actions(&flow)[1..3], ["press Enter", "press j"]);
}

#[test]
fn row_is_named_by_the_typed_value_and_its_fingerprint_forgets_that_row() {
    let mut session = Session::at("/");
    session.fill("Name", "bob").click(r#"link "Edit" in row "Staff""#);
    let mut spare: Target = r#"link "Edit" in row "bob""#.parse().unwrap();
    let print = spare.fingerprint.insert(Default::default());
    (print.words, print.href) = ("Edit".into(), "/users/5".into());
    session.last().spares.push(spare);
    let flow = session.flow();
    assert_eq!(actions(&flow)[2], r#"click link "Edit" in row "${name}""#);
    let print = flow.acts()[2].action.target().unwrap().fingerprint.as_ref().unwrap();
    assert_eq!(print.properties().collect::<Vec<_>>(), [("words", "Edit")]);
}

#[test]
fn row_that_is_clicked_is_named_by_a_value_that_was_only_shown() {
    let mut session = Session::at("/");
    session.click(r#"row "P-104""#).last().spares.push(r#"row "Chai""#.parse().unwrap());
    let mut draft = Draft::propose(session.observed);
    draft.name_value("product", "Chai").unwrap();
    assert_eq!(actions(&draft.to_flow("task"))[1], r#"click row "${product}""#);
}

#[test]
fn link_with_a_parameter_leaves_its_row_and_a_button_does_not() {
    let mut session = Session::at("/");
    session.fill("Invoice", "A-7");
    for own in [r#"link "A-7""#, r#"button "A-7""#] {
        session.click(&format!(r#"{own} in row "Acme""#)).last().spares.push(own.parse().unwrap());
    }
    assert_eq!(
        actions(&session.flow())[2..],
        [r#"click link "${invoice}""#, r#"click button "${invoice}" in row "Acme""#]
    );
}

#[test]
fn id_that_is_a_rows_link_or_is_made_from_a_parameter_may_change() {
    let mut session = Session::at("/");
    session.fill("List", "Team-07").click(r#"link "7" in row "Team-07""#);
    session.click(r#"button "Save""#).write("POST /lists/team-07.example.test/settings", 200);
    let mut draft = session.draft();
    draft.name_value("list", "Team-07").unwrap();
    let flow = saved(&draft);
    assert_eq!(actions(&flow)[2], r#"click link "{#}" in row "${list}""#);
    assert!(flow.to_yaml().contains("POST /lists/*/settings"), "{}", flow.to_yaml());
}

#[test]
fn choice_can_be_a_parameter() {
    let mut session = Session::at("/");
    let target = r#"label "Size""#.parse().unwrap();
    session.step(Action::Select { target, choices: vec!["Large".into()] });
    let mut draft = Draft::propose(session.observed);
    draft.name_value("size", "Large").unwrap();
    let flow = draft.to_flow("task");
    assert!(flow.to_yaml().contains("${size}"), "{}", flow.to_yaml());
    assert_eq!(flow.header.params["size"].default.as_deref(), Some("Large"));
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn secret_reaches_no_part_of_a_flow(tail in "[!-~é]{0,12}") {
        let secret = format!("Zq9{tail}Xj");
        let encoded = percent_encode(&secret);
        let mut session = Session::at("/");
        session.fill("Note", &format!("is {secret}")).secret("Password", &secret).click(r#"button "Go""#);
        session.write(&format!("POST /use/{encoded}?action={encoded} op={encoded}"), 200);
        let mut echo = Target::new("button", Some(format!("Hi {}", secret.to_uppercase())));
        echo.fingerprint.insert(Default::default()).words = format!("Hi {}…", &secret[..3]);
        let mut spare = echo.clone();
        (spare.kind, spare.text) = ("css".into(), Some("#hi".into()));
        session.step(Action::Click { target: echo }).last().spares.push(spare);
        session.step(Action::Goto { url: format!("/home?key={encoded}&tab=2") }).step(Action::Goto { url: format!("/{encoded}") });
        let flow = session.flow();
        prop_assert!(!flow.to_yaml().to_lowercase().contains("zq9"), "{}", flow.to_yaml());
        prop_assert_eq!(&actions(&flow)[4..], [r##"click css "#hi""##, "goto /home?tab=2"]);
    }

    #[test]
    fn any_typed_text_makes_a_flow_that_gives_it_back(text in "[ -~é\n]{1,20}", label in "[ -~é]{1,20}") {
        let mut session = Session::at("/");
        session.fill(&label, &text).step(Action::Click { target: Target::new("link", Some(format!("$ {text} ${{x}}"))) });
        let flow = session.flow();
        let name = flow.acts()[2].action.target().unwrap().text.as_ref().unwrap();
        let rendered = name.render(refrain_language::Escape::Text, |name| flow.header.params[name].default.clone());
        prop_assert_eq!(rendered.unwrap().unwrap(), format!("$ {text} ${{x}}"));
    }
}

#[test]
fn user_whose_name_is_a_common_route_is_a_parameter_only_where_a_record_stands() {
    for (sent, saved) in
        [("/api/admin/flags", "/api/admin/flags"), ("/users/admin", "/users/${user}")]
    {
        let mut session = Session::at("/");
        session
            .fill("User", "admin")
            .click(r#"button "Delete""#)
            .write(&format!("DELETE {sent}"), 200);
        let yaml = session.flow().to_yaml();
        assert!(yaml.contains(&format!("DELETE {saved} ")), "{yaml}");
    }
}

#[test]
fn a_write_that_no_pattern_can_describe_is_pointed_out() {
    let mut draft = Session::at("/").click("button \"Send\"").write("POST /tv", 200).draft();
    assert!(draft.unwritten_rules().is_empty());
    draft.proposals[0].signature.as_mut().unwrap().method = "M-SEARCH".into();
    assert!(draft.unwritten_rules()[0].contains("no rule for M-SEARCH /tv"));
}
