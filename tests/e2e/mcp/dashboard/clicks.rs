//! Clicks that come late or twice, which must not land on another question or rule.

use refrain_tests::mcp::{ClientOptions, Dashboard};
use refrain_tests::{Case, id_of};
use serde_json::{Value, json};

use crate::browse::lacks;
use crate::mcp::{answer, arrive, click, has};

const PAGE: &str = "<script>
    for (const name of ['Rent', 'Gas', 'Water', 'Phone']) {
        const button = document.documentElement.appendChild(document.createElement('button'));
        button.textContent = name;
        button.onclick = () => send('/' + name.toLowerCase(), new URLSearchParams({ to: 'al' }));
    }
</script>";

/// Waits for `count` buttons of this name to take clicks, and returns the middle of each.
fn places(person: &Dashboard<'_>, name: &str, count: usize) -> Value {
    person.run(&format!(
        "await page.setViewportSize({{ width: 1200, height: 3600 }});
        const buttons = page.getByRole('button', {{ name: '{name}', exact: true }});
        await buttons.nth({count} - 1).click({{ trial: true }});
        const boxes = await Promise.all((await buttons.all()).map(own => own.boundingBox()));
        return boxes.map(box => [box.x + box.width / 2, box.y + box.height / 2]);"
    ))
}

/// Clicks at one place, again after 300 ms, and once more when no button is held any longer.
/// Returns the text of the page.
fn click_repeatedly(person: &Dashboard<'_>, place: &Value) -> String {
    let text = person.run(&format!(
        "await page.mouse.click(...{place});
        await page.waitForTimeout(300);
        await page.mouse.click(...{place});
        await page.waitForFunction(() => !document.querySelector('[aria-busy=true], button:enabled[aria-disabled]:not([hidden])'));
        await page.mouse.click(...{place});
        return await page.locator('body').innerText();"
    ));
    text.as_str().unwrap().to_owned()
}

#[test]
fn a_question_that_ends_keeps_its_place() {
    let case = Case::new(PAGE);
    let pay = [r#"click: button "Rent", gate: pay, writes: [POST /rent]"#];
    let mut running = case.spawn(&pay, &["--wait"]);
    running.question();
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    for name in ["Gas", "Water", "Phone"] {
        agent.pending("act", click(&format!("text={name}")));
    }
    let ids: Vec<_> = case.refrain.approvals().iter().map(|own| id_of(&own["id"])).collect();
    let person = case.refrain.dashboard();
    let approve = places(&person, "Approve", 4);
    let click_once_ended = |index: usize, ending: &str| {
        person.run(&format!(
            "await page.locator('.question').nth({index}).getByText({ending}).waitFor();"
        ));
        click_repeatedly(&person, &approve[index]);
        assert_eq!(case.refrain.approvals().len(), 3 - index);
    };

    running.kill();
    click_once_ended(0, "'its run has stopped'");
    let store = rusqlite::Connection::open(case.refrain.home().join("refrain.db")).unwrap();
    store.execute("UPDATE questions SET expires_ms = 1 WHERE id = ?", [&ids[1]]).unwrap();
    click_once_ended(1, "'Expired without an answer'");
    case.ok(&format!("deny {}", ids[2]));
    click_once_ended(2, r"/Answered by .*\(command line\): Deny/");
    assert_eq!(places(&person, "Approve", 1), json!([approve[3]]));
    assert!(case.site.seen().is_empty());

    // Clearing moves the last card, whose buttons then ignore the pointer for a moment.
    let cleared = person.run(
        "return await page.evaluate(async () => {
            document.querySelector('#clear').click();
            await new Promise(requestAnimationFrame);
            await new Promise(requestAnimationFrame);
            document.querySelector('.yes').dispatchEvent(new MouseEvent('click', { detail: 1 }));
            return [...document.querySelectorAll('.question')].map(card => card.ariaBusy);
        });",
    );
    assert_eq!(cleared, json!([null]));
    person.decide("/phone", "Approve");
    case.site.wait_for("POST /phone");
    case.closes_having_seen(&["POST /phone"]);
}

#[test]
fn a_second_click_has_no_effect() {
    let case = Case::new(PAGE);
    let mut agent = arrive(&case, ClientOptions::HTTP, "");
    for name in ["Rent", "Gas", "Water"] {
        agent.pending("act", click(&format!("text={name}")));
    }
    let person = case.refrain.dashboard();
    let (deny, approve) = (places(&person, "Deny", 3), places(&person, "Approve", 3));
    has(&click_repeatedly(&person, &deny[0]), &["You answered: Deny"]);
    assert_eq!(case.refrain.approvals().len(), 2);
    let shown = click_repeatedly(&person, &approve[1]);
    has(&shown, &["You answered: Approve"]);
    lacks(&shown, &["did not work"]);
    answer(&case, "approve --always");
    agent.fails("E_DENIED", "wait", json!({}));

    agent.pending("act", click("text=Phone"));
    person.decide("/phone", "Always allow");
    agent.wait();
    let shown = click_repeatedly(&person, &places(&person, "Take back", 2)[0]);
    lacks(&shown, &["did not work"]);
    let left = case.ok("always");
    has(&left, &["/phone"]);
    lacks(&left, &["/water"]);
    case.closes_having_seen(&["POST /gas", "POST /water", "POST /phone"]);
}
