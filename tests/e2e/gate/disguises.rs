//! Writes that look like something else, or whose fate is decided elsewhere.

use refrain_tests::{Case, Reply, Site, id_of};

use super::{GO, LINGER, PAY, PAY_PAGE, go};

#[test]
fn method_field_does_not_carry_a_gated_write_through_allow() {
    let page = "<form method=post action=/posts/7><input type=hidden name=_method value=delete><button>Go</button></form>";
    let case = Case::new(page).with("allow: [POST /posts/*]");
    case.run_with(
        &[GO, r#"click: link "Remove", gate: remove, writes: [DELETE /posts/*]"#],
        &["--yes"],
    )
    .fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn stored_graphql_operation_is_held_unless_it_is_the_text() {
    let page = r#"<button onclick="run()">Go</button><script>
        const ask = sha256Hash => fetch('/graphql', { method: 'POST', headers: { 'content-type': 'application/json' },
            body: JSON.stringify({ query: '{a}', extensions: { persistedQuery: { version: 1, sha256Hash } } }) });
        async function run() {
            const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode('{a}'));
            await ask([...new Uint8Array(digest)].map(byte => byte.toString(16).padStart(2, 0)).join(''));
            await ask('0'.repeat(64));
        }</script>"#;
    let case = Case::new(page);
    case.run(&[GO, LINGER]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&["POST /graphql"]);
}

#[test]
fn write_redirected_to_an_unlisted_site_is_no_success() {
    let (case, elsewhere) = (
        Case::new(
            "<iframe name=f></iframe><form method=post action=/pay target=f><button>Pay</button></form>",
        ),
        Site::start(),
    );
    case.site.reply("/pay", Reply::redirect(307, &elsewhere.url("/pay")));
    case.run_with(&[PAY], &["--yes"]).fails(1, "E_WRITE_FAILED").says("redirected");
    case.saw(&["POST /pay"]);
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn hidden_change_to_what_is_submitted_asks_again() {
    let page = r#"<form method=post action=/pay><select name=to aria-label=To><option value=1>Ann</select><button>Pay</button></form>
        <script>const poll = setInterval(async () => {
            if (!(await fetch('/swap')).ok || window.isSwapped) return;
            window.isSwapped = true, clearInterval(poll);
            one('option').value = 2;
            note('swapped');
        }, 100)</script>"#;
    let case = Case::new(page);
    case.site.reply("/swap", Reply::status(404));
    let mut run = case.spawn(&[PAY], &["--wait"]);
    let first = id_of(&run.question()["id"]);
    case.site.reply("/swap", Reply::status(200)).wait_for("swapped");
    case.refrain.call(&["approve", &first]).succeeds();
    assert_eq!(run.deny()["is_repeat"], true);
    run.wait().fails(3, "E_DENIED");
    case.saw(&["swapped"]);
}

#[test]
fn late_write_of_a_repaired_step_is_held_despite_allow() {
    let case = Case::new("<button id=go>Go</button><p>Done</p>").with("allow: [POST /save]");
    case.run_with(&[GO, super::DONE], &["--update"]).succeeds();
    case.site.page(
        "/",
        &go("setTimeout(() => send('/save').then(() => show('Done')), 1500)")
            .replace(">Go", " id=go>Go ahead"),
    );
    case.refrain.run(&["flow.yaml"]).fails(3, "E_APPROVAL_REQUIRED");
    case.saw(&[]);
}

#[test]
fn write_to_a_server_that_has_gone_is_known_not_to_have_left() {
    let gone = Site::start().base().to_owned();
    let page = PAY_PAGE.replace("send('/pay')", &format!("send('{gone}/pay')"));
    let case = Case::new(&page).with(&format!("sites: ['{gone}']"));
    let outcome =
        case.run_with(&[&PAY.replace("POST /pay", &format!("'POST {gone}/pay'"))], &["--yes"]);
    assert_eq!(outcome.fails(1, "E_WRITE_FAILED").says("could not be sent").sent(), [""; 0]);
}

#[test]
fn change_beside_or_in_a_closed_field_asks_again() {
    for (changed, shown) in [("Amount", "9000"), ("Password", "250")] {
        let page = r#"<script>customElements.define('x-input', class extends HTMLElement { connectedCallback() {
                this.attachShadow({ mode: 'open' }).innerHTML = `<input id=input aria-label=${this.title} type=${this.lang} value=250>`;
            } });
            const poll = setInterval(async () => {
                if (!(await fetch('/swap')).ok || window.isSwapped) return;
                window.isSwapped = true, clearInterval(poll);
                const { shadowRoot } = one('[title=CHANGED]');
                shadowRoot.innerHTML = shadowRoot.innerHTML.replace(250, 9000);
                note('swapped');
            }, 50)</script>
            <x-input title=Amount lang=text></x-input><x-input title=Password lang=password></x-input>
            <button onclick="send('/pay')">Pay</button>"#;
        let case = Case::new(&page.replace("CHANGED", changed));
        case.site.reply("/swap", Reply::status(404));
        let mut running = case.spawn(&[PAY], &["--wait"]);
        let first = running.question();
        case.site.reply("/swap", Reply::status(200)).wait_for("swapped");
        case.refrain.call(&["approve", first["id"].as_str().unwrap()]).succeeds();
        let second = running.deny();
        assert_eq!(second["is_repeat"], true);
        assert_eq!(second["scene"]["fields"][0]["value"], shown);
        running.wait().fails(3, "E_DENIED");
        case.saw(&["swapped"]);
    }
}
