//! The dashboard's page, and what guards it and the MCP port.

mod clicks;
mod runs;

use refrain_tests::Case;
use refrain_tests::mcp::{ClientOptions, exchange};
use rustix::process::Signal;
use serde_json::json;

use super::{PAY_FORM, answer, arrive, click, flow, has};

#[test]
fn each_port_takes_its_own_token_host_and_origin() {
    let case = Case::new(PAY_FORM).open("--writes ask");
    case.sh("click text=Pay").exits(3);
    let (dashboard, agent) =
        (case.refrain.dashboard(), case.refrain.agent(ClientOptions::HTTP, ""));
    let served =
        ["url", "token"].map(|key| agent.served[key].as_str().unwrap().trim_end_matches("/mcp"));
    let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize",
        "params": { "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } } });
    let ports = [
        ((served[0], served[1]), dashboard.parts().1, "POST /mcp".to_owned(), hello.to_string()),
        (
            dashboard.parts(),
            served[1],
            format!("POST /api/questions/{}", case.refrain.only_question()),
            "\"yes\"".into(),
        ),
    ];
    for ((origin, token), others_token, line, body) in ports {
        let (host, bearer) = (origin.trim_start_matches("http://"), format!("Bearer {token}"));
        let status = |name: &str, value: Option<&str>| {
            let mut headers = vec![
                ("Host", host),
                ("Origin", origin),
                ("Authorization", &bearer),
                ("Content-Type", "application/json"),
                ("Accept", "application/json, text/event-stream"),
            ];
            headers.retain(|(own, _)| *own != name);
            headers.extend(value.map(|value| (name, value)));
            exchange(origin, &line, &headers, &body).0
        };
        assert_eq!(status("Authorization", None), 401);
        assert_eq!(status("Authorization", Some(&format!("Bearer {others_token}"))), 401);
        assert_eq!(status("Host", Some(&host.replace("127.0.0.1", "rebound.example"))), 403);
        assert_eq!(status("Origin", Some(case.site.base())), 403);
        assert_eq!(status("Origin", Some("null")), 403);
        assert_eq!(status("Sec-Fetch-Site", Some("same-site")), 403);
        assert_eq!(case.refrain.approvals().len(), 1);
        assert_eq!(status("", None), 200);
    }
    case.site.wait_for("POST /pay");
    let host = [("Host", dashboard.parts().0.trim_start_matches("http://"))];
    has(
        &exchange(dashboard.parts().0, "GET /", &host, "").1,
        &["frame-ancestors 'none'", "script-src 'self'"],
    );
    assert_eq!(exchange(dashboard.parts().0, "GET /api/state", &host, "").0, 401);
}

#[test]
fn it_shows_a_session_live_a_run_its_report_and_the_library() {
    let case = Case::new(
        "<body style='background:#f00'><button onclick=\"document.body.style.background = '#00f'\">Turn</button>",
    );
    let person = case.refrain.dashboard();
    case.refrain
        .write("look.yaml", flow(&case, "description: Only looks", &[]))
        .ok("macro add look.yaml\nrun task");
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    agent.ok("act", json!({ "goal": "Turn it blue" }));
    let shows = |section: &str, channel: usize| {
        person.run(&format!(
            "await page.waitForFunction(() => {{
                const [image, paper] = [document.querySelector('#{section} img[src]'), new OffscreenCanvas(9, 9).getContext('2d')];
                if (image?.complete) paper.drawImage(image, 0, 0, 9, 9);
                return paper.getImageData(4, 4, 1, 1).data.slice(0, 3).every((level, index) => level > 200 === (index === {channel}));
            }});"
        ))
    };
    shows("runs", 0);
    shows("sessions", 0);
    agent.act(json!([{ "do": "click", "target": "button" }]));
    shows("sessions", 2);
    let text = person.run(
        "await page.locator('summary').click();
        await page.getByText('Only looks').waitFor();
        await page.getByText('Turn it blue').waitFor();
        await page.getByRole('button', { name: 'Report of task' }).click();
        return await page.locator('main').innerText() + await page.frameLocator('iframe').locator('body').innerText();",
    );
    has(text.as_str().unwrap(), &["1 of 1 runs succeeded", "It has been granted", "goto"]);
}

#[test]
fn it_works_by_keyboard_on_a_dark_phone_and_keeps_a_pages_text_as_text() {
    let hostile = "<img src=x onerror=document.title=1>\u{202e}";
    let long = "x".repeat(300);
    let case = Case::new(&format!(
        "<form method=post action=/pay><input name=to value='{hostile}{long}' aria-label=To><input name=a value=b><button>Pay</button></form>"
    ));
    case.ok("open {base}/ --writes ask");
    case.sh("click text=Pay").exits(3);
    let person = case.refrain.dashboard();
    let seen = person.run(
        "await page.setViewportSize({ width: 360, height: 700 });
        const shade = () => page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)));
        const light = await shade();
        await page.emulateMedia({ colorScheme: 'dark' });
        const always = page.getByRole('button', { name: 'Always allow' });
        await always.click({ trial: true });
        const seen = { isDark: light > 200 && await shade() < 50, text: await page.locator('.question').innerText(),
            title: await page.title(), address: page.url(), width: await page.evaluate(() => document.documentElement.scrollWidth) };
        for (let presses = 0; presses < 20 && !await always.evaluate(own => own === document.activeElement); presses++) await page.keyboard.press('Tab');
        await page.keyboard.press('Enter');
        await page.getByRole('button', { name: 'Take back' }).press('Enter');
        await page.getByRole('button', { name: 'Taken back' }).waitFor();
        return seen;",
    );
    assert_eq!(
        (&seen["isDark"], &seen["title"], &seen["width"]),
        (&json!(true), &json!("(1) Refrain"), &json!(360))
    );
    assert_eq!(seen["address"], format!("{}/", person.parts().0));
    has(seen["text"].as_str().unwrap(), &["<img src=x onerror=document.title=1>\\u{202e}"]);
    case.site.wait_for("POST /pay");
    assert_eq!(case.sh("always --json").json()["always"], json!([]));
}

#[test]
fn taking_a_rule_back_names_those_that_still_pass_the_write() {
    let send = |to: &str| {
        format!("<button onclick=\"send('/pay', new URLSearchParams('to={to}'))\">{to}</button>")
    };
    let case = Case::new(&[send("alice"), send("bob")].concat());
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    for (name, rule) in [("alice", "approve --always=2"), ("bob", "approve --always")] {
        agent.pending("act", click(&format!("text={name}")));
        answer(&case, rule);
        agent.wait();
    }
    let person = case.refrain.dashboard();
    let take_back = || {
        person.run(
            "const row = await page.locator('#always .line:not(.ended)').first().elementHandle();
            await page.getByRole('button', { name: 'Take back' }).first().click();
            return await (await row.waitForSelector('.effect:not(:empty)')).innerText();",
        )
    };
    let wider = format!("by the rule POST {}/pay.", case.site.base());
    has(take_back().as_str().unwrap(), &["can still pass", &wider]);
    has(&agent.ok("act", click("text=alice")), &["Sent POST /pay"]);
    assert_eq!(take_back(), "Such writes are asked about again.");
    agent.pending("act", click("text=alice"));
    case.closes_having_seen(&["POST /pay"; 3]);
}

#[test]
fn a_phone_reads_an_agents_question_and_is_warned_of_a_frozen_server() {
    let case = Case::new(PAY_FORM);
    let mut agent = arrive(&case, ClientOptions::STDIO, "");
    agent.pending("act", click("text=Pay"));
    let mut person = case.refrain.dashboard();
    let scales = person.run(
        "await page.setViewportSize({ width: 360, height: 700 });
        await page.locator('.question .picture').click();
        const scale = () => page.locator('#viewer img').evaluate(async own => (await own.decode(), own.width / own.naturalWidth));
        const opened = await scale();
        await page.getByRole('button', { name: 'Fit' }).click();
        const fitted = await scale();
        await page.getByRole('button', { name: 'Close' }).click();
        return [opened, fitted < 0.5];",
    );
    assert_eq!(scales, json!([1, true]));
    person.signal(Signal::STOP);
    let is_inert = person.run(
        "await page.getByRole('alert').getByText('may be out of date').waitFor();
        return await page.locator('main').evaluate(own => own.inert);",
    );
    assert_eq!(is_inert, true);
    person.signal(Signal::CONT);
    person.decide("/pay", "Approve");
    agent.wait();
    case.closes_having_seen(&["POST /pay"]);
}
