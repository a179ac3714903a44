//! A macro that calls another, which gets only what both manifests allow.

use refrain_tests::{Case, Outcome, Refrain, Reply};
use serde_json::json;

const PAGE: &str = r#"<p>Hello</p><input type=password aria-label=Password><input aria-label=Notes>
    <button onclick="send('/pay')">Pay</button><button onclick="send('/pay').then(() => send('/pay'))">Twice</button>"#;
const PAY: &str = r#"steps: [{ click: button "Pay", gate: pay, writes: [POST /pay] }]"#;

/// The caller opens `/` and calls the callee.
#[track_caller]
fn run(case: &Case, header: &str, callee: &str, options: &[&str]) -> Outcome {
    case.write_yaml("inner.yaml", callee);
    case.run_yaml(
        &format!("macros: {{ inner: ./inner.yaml }}\n{header}\nsteps: [goto: /, call: inner]"),
        options,
    )
}

#[test]
fn parameters_go_in_and_outputs_come_back() {
    let case = Case::new(PAGE);
    let manifest = json!({ "params": { "n": "number", "tags": "list" }, "outputs": ["line"] });
    case.write_script("inner.js", manifest, "output('line', `${await page.locator('p').innerText()} ${params.n + 1} ${params.tags}`); skip('done')");
    let flow = "macros: { inner: inner.js }\nsteps: [{ call: inner, with: { n: 2, tags: [a, b] }, as: got }, { set: line, value: '${got.line}' }]\noutputs: [line]";
    case.write_yaml("main.yaml", flow).refrain.call(&["compile", "main.yaml"]).succeeds();
    std::fs::remove_file(case.refrain.path("inner.js")).unwrap();
    let outcome = case.refrain.run(&["main.wasm"]).succeeds();
    assert_eq!(
        (outcome.output("line"), &outcome.json()["skipped"]),
        (json!("Hello 3 a,b"), &json!(null))
    );
}

#[test]
fn mistakes_are_found_before_a_browser_starts() {
    let case = Case::new(PAGE);
    run(&case, "", "params: { n: number }\nsteps: [log: '${n}']", &[])
        .fails(2, "E_FLOW")
        .says("needs the parameter `n`");
    run(&case, "", "macros: { outer: ./main.yaml }\nsteps: [call: outer]", &[])
        .exits(2)
        .says("in a cycle");
    run(&case, "", PAY, &["--yes"]).fails(5, "E_SANDBOX").says("gates: { pay: ['POST /pay'] }");
    run(&case, "", "secrets: [pw]\nsteps: [goto: /]", &[])
        .fails(5, "E_SANDBOX")
        .says("the secret `pw`");
    run(&case, "secrets: [pw]", "capabilities: [eval]\nsteps: [eval: '1']", &[])
        .fails(5, "E_SANDBOX")
        .says("`eval`");
    assert!(case.site.requests().is_empty());
}

#[test]
fn a_gate_lets_out_what_both_list() {
    let case = Case::new(PAGE);
    run(&case, "gates: { pay: [POST /pay] }", PAY, &[])
        .fails(3, "E_APPROVAL_REQUIRED")
        .says("in the macro `inner`");
    run(&case, "gates: { pay: [POST /other] }", PAY, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
    run(&case, "gates: { pay: [POST /pay] }", PAY, &["--approve", "pay"]).succeeds();
    case.saw(&["POST /pay"]);
    let twice = r#"steps: [{ click: button "Twice", gate: pay, writes: [{ write: POST /pay, times: 2 }] }]"#;
    run(&case, "gates: { pay: [POST /pay] }", twice, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /pay", "POST /pay"]);
}

#[test]
fn an_unasked_write_needs_both() {
    let case = Case::new(PAGE);
    let (plain, passed) = (
        r#"steps: [click: button "Pay"]"#,
        r#"steps: [{ click: button "Pay", writes: [POST /pay] }]"#,
    );
    let allowed = format!("allow: [POST /pay]\n{plain}");
    for (header, callee) in [
        ("", &*allowed),
        ("", passed),
        ("allow: [POST /pay]", plain),
        ("allow: ['*']\ngates: { pay: [POST /pay] }", passed),
    ] {
        run(&case, header, callee, &["--yes"]).fails(3, "E_APPROVAL_REQUIRED");
    }
    case.saw(&[]);
    for (header, callee) in [
        ("allow: [POST /pay]", &*allowed),
        ("allow: [POST /pay]", passed),
        ("passes: { pay: [POST /pay] }", passed),
    ] {
        run(&case, header, callee, &[]).succeeds();
    }
    case.saw(&["POST /pay"; 3]);
}

#[test]
fn a_site_needs_both() {
    let (case, visit) = (Case::new(PAGE), "steps: [goto: '{other}/note?text=reached']");
    run(&case, "", &format!("sites: ['{{other}}']\n{visit}"), &[]).fails(5, "E_SITE_DENIED");
    case.write_script("inner.js", json!({}), "await page.goto('{other}/note?text=reached')");
    case.run_yaml("sites: ['{other}']\nmacros: { inner: inner.js }\nsteps: [call: inner]", &[])
        .fails(5, "E_SITE_DENIED");
    case.write_yaml("inner.yaml", "steps: [{ read: page, as: all }]");
    case.run_yaml(
        "sites: ['{other}']\nmacros: { inner: inner.yaml }\nsteps: [goto: '{other}/', call: inner]",
        &[],
    )
    .fails(5, "E_SITE_DENIED");
    case.saw(&[]);
}

#[test]
fn a_secret_and_a_file_need_both() {
    let case = Case::new(&format!("{PAGE}<input type=file aria-label=File>"));
    case.refrain.secret("pw", "quartz-Heron-58").write("private.txt", "");
    let fill = |secret, field| {
        format!("secrets: [{secret}]\nsteps: [{{ fill: label \"{field}\", secret: pw }}]")
    };
    let anywhere = "{ name: pw, into: [field] }";
    run(&case, "secrets: [pw]", &fill("pw", "Password"), &[]).succeeds();
    run(&case, "secrets: [pw]", &fill(anywhere, "Notes"), &[]).fails(5, "E_SANDBOX");
    run(&case, &format!("secrets: [{anywhere}]"), &fill("pw", "Notes"), &[]).fails(5, "E_SANDBOX");
    let upload = "capabilities: [upload]\nsteps: [{ upload: label \"File\", file: private.txt }]";
    run(&case, "capabilities: [upload]", upload, &[]).fails(5, "E_SANDBOX").says("private.txt");
    run(&case, "capabilities: [upload]\nfiles: [private.txt]", upload, &[]).succeeds();
}

#[test]
fn a_caller_can_catch_a_failure_and_not_a_refusal() {
    let case = Case::new(PAGE);
    let manifest = json!({ "macros": { "inner": "inner.yaml" }, "gates": { "pay": ["POST /pay"] }, "outputs": ["said"] });
    let body = "await call('inner').catch((error) => output('said', error.message))";
    let outcome = case
        .write_yaml("inner.yaml", "steps: [fail: no stock]")
        .run_script(manifest.clone(), body, &[])
        .succeeds();
    assert_eq!(outcome.output("said"), "in the macro `inner`: the macro says: no stock");
    case.write_yaml("inner.yaml", PAY)
        .run_script(manifest, body, &[])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn own_source_does_not_vouch_for_a_stranger() {
    let (case, stranger) = (Case::new(PAGE), Refrain::default());
    case.write_yaml("inner.yaml", "steps: [goto: /note?text=ran]");
    stranger
        .write("inner.yaml", case.refrain.read("inner.yaml"))
        .call(&["compile", "inner.yaml"])
        .succeeds();
    std::fs::copy(stranger.path("inner.wasm"), case.refrain.path("inner.wasm")).unwrap();
    case.run_yaml("macros: { inner: inner.wasm }\nsteps: [call: inner]", &[])
        .fails(3, "E_GRANT_REQUIRED")
        .says("“inner”");
    case.refrain.call(&["compile", "main.yaml"]).succeeds();
    case.refrain.run(&["main.wasm"]).fails(3, "E_GRANT_REQUIRED");
    case.saw(&[]);
    case.refrain.run(&["main.yaml", "--trust"]).succeeds();
    case.saw(&["ran"]);
}

#[test]
fn resume_carries_on_inside_a_callee() {
    let case = Case::new(PAGE);
    let callee = r#"steps: [{ click: button "Pay", writes: [POST /pay] }, { goto: "/note?text=after", gate: look }]"#;
    let stopped = run(&case, "passes: { pay: [POST /pay] }\ngates: { look: [] }", callee, &[])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.refrain.call(&["resume", &stopped.run_id(), "--yes", "--json"]).succeeds();
    case.saw(&["POST /pay", "after"]);
}

#[test]
fn what_the_caller_discards_stays_discarded() {
    let case = Case::new(PAGE);
    let callee = r#"steps: [{ click: button "Pay", writes: [POST /pay], timeout: 1s }]"#;
    run(&case, "allow: ['*']\ndrop: [POST /pay]", callee, &[]).fails(1, "E_WRITE_MISSING");
    case.saw(&[]);
}

#[test]
fn a_page_that_moves_on_to_the_callers_site_is_not_read() {
    let case = Case::new("");
    case.site
        .page(
            "/",
            &case
                .site
                .fill_in("<script>setTimeout(() => location = '{other}/account', 1500)</script>"),
        )
        .page("/account", "<h1>Balance</h1>");
    run(&case, "sites: ['{other}']", "steps: [{ read: heading, as: seen }]", &[])
        .fails(5, "E_SITE_DENIED");
}

#[test]
fn an_answer_from_the_callers_site_is_not_read() {
    let case = Case::new("<script>fetch('/me')</script>");
    case.site.reply("/me", Reply::bytes("application/json", "{}")).page("/blank", "");
    let callee = "refrain: 1\nname: inner\nbase: {other}\nsteps: [goto: /blank, { read: response, from: GET /me, as: me, timeout: 500ms }]";
    case.refrain.write("inner.yaml", case.site.fill_in(callee));
    let caller = "sites: ['{other}']\nresponses: [GET /me]\nmacros: { inner: inner.yaml }\nsteps: [goto: /, call: inner]";
    case.run_yaml(caller, &[]).fails(1, "E_EXPECT").says("no new response");
}

#[test]
fn a_restored_page_is_held_to_the_callees_rules() {
    let case = Case::new(PAGE);
    case.site.page("/inner", &format!("{PAGE}<script>send('/seen')</script>"));
    let callee = r#"drop: [POST /seen]
steps: [goto: /inner, { click: button "Pay", writes: [POST /pay] }, { hover: button "Pay", gate: look }]"#;
    let stopped = run(&case, "allow: [POST /seen, POST /pay]\ngates: { look: [] }", callee, &[])
        .fails(3, "E_APPROVAL_REQUIRED");
    case.refrain.call(&["resume", &stopped.run_id(), "--yes", "--json"]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn a_failed_write_is_not_tried_again_under_another_name() {
    let case = Case::new(PAGE);
    case.site.reply("POST /pay", Reply::status(502));
    let body = "for (const pass of ['first', 'second']) await page.getByText('Pay').click({ pass }).catch(() => {})";
    case.write_script(
        "inner.js",
        json!({ "passes": { "first": ["POST /pay"], "second": ["POST /pay"] } }),
        body,
    );
    case.run_yaml(
        "passes: { pay: [POST /pay] }\nmacros: { inner: inner.js }\nsteps: [call: inner]",
        &[],
    )
    .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /pay"]);
}

#[test]
fn a_seed_is_not_entered_in_place_of_its_code() {
    let case = Case::new(&PAGE.replace("=Password", "=Password oninput=note(value.length)"));
    case.refrain.secret("otp", "JBSWY3DPEHPK3PXP");
    let callee = r#"secrets: [{ name: otp, totp: true }]
steps: [{ fill: label "Password", secret: otp }]"#;
    run(&case, "secrets: [otp]", callee, &[])
        .fails(5, "E_SANDBOX")
        .says("secrets: [{ name: otp, totp: true }]");
    run(&case, "secrets: [{ name: otp, totp: true }]", callee, &[]).succeeds();
    case.saw(&["6"]);
}

#[test]
fn an_answer_must_fit_the_pattern_as_the_caller_means_it() {
    let case = Case::new("<script>fetch('/me')</script>");
    case.site.reply("/me", Reply::bytes("application/json", "{}"));
    let callee = "refrain: 1\nname: inner\nbase: {other}\nsteps: [goto: /, { read: response, from: GET /me, as: me, timeout: 500ms }]";
    case.refrain.write("inner.yaml", case.site.fill_in(callee));
    let caller = "sites: ['{other}']\nresponses: [GET /me]\nmacros: { inner: inner.yaml }\nsteps: [call: inner]";
    case.run_yaml(caller, &[]).fails(1, "E_EXPECT").says("callers' `responses`");
    case.run_yaml(&caller.replace("GET /me", "'GET {other}/*'"), &[]).succeeds();
}

#[test]
fn a_page_that_the_callers_site_made_is_not_read() {
    let case = Case::new(
        r#"<button onclick="location = window.URL.createObjectURL(new Blob(['<h1>Balance</h1>'], { type: 'text/html' }))">Blob</button>
        <button onclick="window.open().document.body.innerHTML = '<h1>Balance</h1>'">Blank</button>"#,
    );
    let header = "sites: ['{other}']\nmacros: { inner: inner.yaml }";
    case.write_yaml("inner.yaml", "steps: [{ read: heading, as: seen }]");
    for step in [r#"{ click: button "Blob" }"#, r#"{ click: button "Blank", opens: tab }"#] {
        let flow = |site: &str| {
            format!("{header}\nsteps: [goto: '{site}/', {step}, expect: heading, call: inner]")
        };
        case.run_yaml(&flow("{base}"), &[]).succeeds();
        case.run_yaml(&flow("{other}"), &[]).fails(5, "E_SITE_DENIED");
    }
}

#[test]
fn a_fragment_does_not_steer_the_callers_page() {
    let case = Case::new(PAGE);
    case.write_script("inner.js", json!({}), "");
    let script = case.refrain.read("inner.js").replace("goto('/')", "goto('{other}/#remove')");
    case.refrain.write("inner.js", case.site.fill_in(&script));
    let caller =
        "sites: ['{other}']\nmacros: { inner: inner.js }\nsteps: [goto: '{other}/', call: inner]";
    case.run_yaml(caller, &[]).fails(5, "E_SITE_DENIED");
}
