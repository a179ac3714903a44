//! Masking confirms no guess at a weak secret, and such a secret is still never stored.

use refrain_tests::mcp::ClientOptions;
use refrain_tests::{Case, Reply, files_under};
use serde_json::json;
use sha2::{Digest, Sha256};

const PINS: [&str; 2] = ["739184", "739207"];
const LOGIN: &str = "<form method=post action=/login><input type=password name=code aria-label=PIN>
    <button>Go</button></form><input aria-label=Notes>";

#[test]
fn masking_confirms_no_guess() {
    let case = Case::new(LOGIN);
    case.refrain.secret("pin", PINS[0]);
    let body = "const guesses = Array.from({ length: 1000 }, (_, n) => 739000 + n).join('-');
        await page.getByLabel('PIN').fill(secrets.pin);
        await page.getByLabel('Notes').fill(guesses);
        await page.goto('/#' + guesses);
        const seen = [page.url().split('#')[1], await page.getByLabel('Notes').inputValue()];
        await page.goto('/note?text=' + seen.map((text) => text == guesses))";
    case.run_script(json!({ "secrets": ["pin"] }), body, &[]).succeeds();
    case.saw(&["true,true"]);
}

#[test]
fn field_that_is_filled_again_on_a_later_page_stays_closed() {
    let case = Case::new("<input name=key aria-label=Key>")
        .with("secrets: [{ name: pin, into: [field] }]");
    case.refrain.secret("pin", PINS[0]);
    case.site.page("/next", &format!("<input type=password aria-label=PIN value={}>", PINS[0]));
    let begin = [r#"fill: label "Key", secret: pin"#, "goto: /next"];
    for rest in [
        &["go: back", r#"read: label "Key", as: seen"#][..],
        &[r#"press: Backspace, on: label "PIN""#],
    ] {
        case.run(&[&begin[..], rest].concat()).fails(5, "E_SANDBOX");
    }
}

#[test]
fn replay_fills_in_a_result_that_held_a_secret_and_resume_does_not() {
    let case = Case::new(&format!(
        "<p>{}</p><button onclick=send('/pay')>Pay</button><button onclick=send('/ship')>Ship</button>",
        PINS[0]
    ));
    case.refrain.secret("pin", PINS[0]).secret("pw", super::SECRET);
    case.site.reply("/data", Reply::bytes("application/json", format!(r#"{{"pin":{}}}"#, PINS[0])));
    let mark = format!("[concealed:{}:0]", &hex(&Sha256::digest("pw"))[..8]);
    let body = format!(
        "await page.goto('/#{mark}');
        const seen = [await page.locator('p').innerText(), (await page.fetch('/data')).json.pin, page.url().split('#')[1]];
        await page.getByText('Pay').click({{ gate: 'pay' }});
        await page.goto('/');
        await page.getByText('Ship').click({{ gate: 'ship' }});
        await page.goto('/note?text=' + seen);
        return {{ pin: seen[1] }}"
    );
    let manifest = json!({
        "secrets": ["pin", "pw"], "capabilities": ["fetch"], "outputs": ["pin"],
        "gates": { "pay": ["POST /pay"], "ship": ["POST /ship"] },
    });
    let done = case.run_script(manifest.clone(), &body, &["--yes"]).succeeds();
    assert_eq!(done.output("pin"), "••••••");
    case.saw(&["POST /pay", "POST /ship", &format!("{0},{0},{mark}", PINS[0])]);
    case.site.forget();

    let run = case.run_script(manifest, &body, &["--approve", "pay"]).exits(3).run_id();
    case.refrain.secret("pin", PINS[1]);
    case.refrain.call(&["resume", &run, "--yes", "--json"]).fails(1, "E_RESUME").says("guessable");
    case.saw(&["POST /pay"]);
    case.refrain.call(&["report", &run]).succeeds();
}

#[test]
fn address_that_carries_a_pin_is_hidden_from_errors_and_logs() {
    let page = r#"<input type=password id=pin aria-label=PIN><button onclick="send(`/check/${pin.value}`)">Go</button>"#;
    let case = Case::new(page);
    case.site.reply("/check/*", Reply::status(401));
    case.refrain.secret("pin", PINS[0]);
    let body = "await page.getByLabel('PIN').fill(secrets.pin);
        const error = await page.getByText('Go').click({ gate: 'go' }).catch((error) => error);
        await page.goto('/note?text=' + [/401/, /7391/].map((part) => part.test(error.message)))";
    let manifest = json!({ "secrets": ["pin"], "gates": { "go": ["POST /check/*"] } });
    case.run_script(manifest, body, &["--yes"]).succeeds();
    case.saw(&[&format!("POST /check/{}", PINS[0]), "true,false"]);
    // The harness searches what these print for the PIN.
    case.ok("open {base}/\nfill label=PIN --secret pin\nclick text=Go");
    case.sh("requests").says("/••••••");
    case.sh("console").says("401");
}

#[test]
fn field_that_shows_its_last_character_takes_a_secret() {
    let page = r#"<input aria-label=PIN oninput="window.pin = (window.pin ?? '') + value.at(-1);
        value = '•'.repeat(pin.length - 1) + pin.at(-1); note(pin.length)">"#;
    let case = Case::new(page).with("secrets: [{ name: pin, into: [field] }]");
    case.refrain.secret("pin", PINS[0]);
    case.run(&[r#"type: label "PIN", secret: pin"#]).succeeds();
    case.site.wait_for("6");
}

#[test]
fn field_that_a_component_draws_anew_under_another_label_stays_closed() {
    let page = r#"<p id=host></p><button onclick="draw('text', 'Shown', root.firstChild.value)">Show</button><script>
        const root = one('#host').attachShadow({ mode: 'open' });
        function draw(type, label, value) {
            root.innerHTML = `<input id=input type=${type} aria-label=${label}>`;
            root.firstChild.value = value;
        }
        draw('password', 'PIN', '');
    </script>"#;
    let case = Case::new(page).with("secrets: [pin]");
    case.refrain.secret("pin", PINS[0]);
    let steps = [
        r#"fill: label "PIN", secret: pin"#,
        r#"click: button "Show""#,
        r#"read: label "Shown", as: seen"#,
    ];
    case.run(&steps).fails(5, "E_SANDBOX");
}

#[test]
fn field_of_a_nameless_component_that_is_made_anew_stays_closed() {
    let page = r#"<p id=place></p><button onclick="draw('text', root.firstChild.value)">Show</button><script>
        var root;
        function draw(type, value) {
            place.innerHTML = '<x-input></x-input>';
            (root = place.firstChild.attachShadow({ mode: 'open' })).innerHTML = `<input id=input type=${type}>`;
            root.firstChild.value = value;
        }
        draw('password', '');
    </script>"#;
    let case = Case::new(page).with("secrets: [pin]");
    case.refrain.secret("pin", PINS[0]);
    let steps = [
        r#"fill: css "input", secret: pin"#,
        r#"click: button "Show""#,
        r#"read: css "input", as: seen"#,
    ];
    case.run(&steps).fails(5, "E_SANDBOX");
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn session_stores_no_weak_secret_that_the_page_shows() {
    let case = Case::new("<input type=password aria-label=PIN oninput=\"show(value)\">");
    case.refrain.secret("pin", PINS[0]);
    case.ok("open {base}/\nfill label=PIN --secret pin\nclick p\nsnapshot --filename page.yml");
    let is_masked = |line: &str| line.contains("paragraph") && line.contains("••••••");
    assert!(case.refrain.read("page.yml").lines().any(is_masked));
}

#[test]
fn agent_sees_the_same_whichever_pin_it_was_lent() {
    let guesses = PINS.join("-");
    let [one, other] = PINS.map(|pin| {
        let case = Case::new(LOGIN);
        case.site.page("/login", LOGIN);
        // Not watched for, as the agent's own guesses are in its transcript.
        case.refrain.env("REFRAIN_SECRET_PIN", pin);
        let options = case.site.fill_in("--folder files --writes allow --secret pin={base}");
        let mut agent = case.refrain.agent(ClientOptions::STDIO, &options);
        agent.act(json!([
            { "do": "goto", "url": case.site.url(&format!("/#{guesses}")) },
            { "do": "fill", "target": "label=PIN", "secret": "pin" },
            { "do": "fill", "target": "label=Notes", "text": guesses },
        ]));
        agent.observe("snapshot", None);
        let script = "async page => [page.url(), await page.getByLabel('Notes').inputValue()]";
        assert_eq!(agent.ok("act", json!({ "script": script })).matches(&guesses).count(), 2);
        agent.act(json!([{ "do": "click", "target": "text=Go" }]));
        agent.act(json!([{ "do": "fetch", "url": format!("/login?{guesses}"), "method": "POST" }]));
        agent.observe("network", None);
        agent.fails("E_SANDBOX", "macro", json!({ "op": "record" }));

        let source = case.site.fill_in(
            "refrain: 1\nname: task\nbase: {base}\nparams: { text: string }\nsecrets: [pin]\noutputs: [seen]\n\
            steps:\n  - goto: /\n  - fill: label \"Notes\"\n    value: ${text}\n  - { read: label \"Notes\", as: seen }",
        );
        let run = json!({ "op": "run", "file": "task.yaml", "source": source, "params": { "text": guesses } });
        agent.pending("macro", run);
        case.ok(&format!("approve {}", case.refrain.only_question()));
        assert!(agent.wait().contains(&guesses));

        let sent = case.site.requests().into_iter().find_map(|request| request.field("code"));
        assert_eq!(sent.as_deref(), Some(pin));
        for file in files_under(&case.refrain.home()) {
            let stored = std::fs::read(&file).unwrap_or_default();
            assert!(!String::from_utf8_lossy(&stored).contains(pin), "{file:?} holds the PIN");
        }
        agent.transcript.replace(case.site.base(), "")
    });
    assert_eq!(one, other);
}
