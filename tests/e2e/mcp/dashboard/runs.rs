//! Batches and runs on the dashboard: their questions, their cards, the filter and the pages.

use refrain_tests::{Case, Refrain, Reply, id_of};
use serde_json::json;

use crate::browse::{has, lacks};

const SHOP: &str =
    r#"<button onclick="send('/in')">Sign in</button><button onclick="send('/pay')">Pay</button>"#;
const PAY: &str = r#"click: button "Pay", gate: pay, writes: [POST /pay]"#;

#[test]
fn a_batch_is_asked_about_as_a_table_and_its_failure_can_be_found() {
    let case = Case::new("")
        .with("allow: [POST /in]")
        .with("params: { name: string, note: string, count: { type: number, default: 3 } }");
    case.site.page("/shop", SHOP).page("/shop/bo", &SHOP.replace("Pay", "Gone"));
    case.site.reply("/shop/al", Reply::redirect(302, "/shop"));
    case.site.reply("/shop/cy", Reply::redirect(302, "/shop"));
    case.write_flow(&[
        "goto: /shop/${name}",
        r#"click: button "Sign in""#,
        "if: '${name} == \"bo\"'\nthen: [{ expect: button \"Pay\", timeout: 200ms }]",
        PAY,
    ]);
    case.refrain.write("rows.csv", "name,count\nal,1\nbo,\ncy,\n");
    let person = case.refrain.dashboard();
    let line = "batch flow.yaml rows.csv -p note=<b>rent --ask once --wait --json";
    let batch = case.refrain.spawn(&line.split(' ').collect::<Vec<_>>());
    let table = person.run(
        "await page.setViewportSize({ width: 360, height: 700 });
        await page.getByRole('table').waitFor();
        return await page.getByRole('row').evaluateAll(rows => rows.map(row => [...row.cells].map(cell => cell.textContent).join(' ')));",
    );
    assert_eq!(
        table,
        json!(["Row name count note", "2 al 1 <b>rent", "3 bo 3 <b>rent", "4 cy 3 <b>rent"])
    );
    person.decide("these 3 rows", "Approve all these rows");
    batch.wait().exits(1);
    case.saw(&["POST /in", "POST /in", "POST /in", "POST /pay", "POST /pay"]);
    let failed = id_of(&case.refrain.runs()[1]["id"]);

    let summary = person.run(
        "await page.getByText('2 done').waitFor();
        const text = await page.locator('#runs .list').innerText();
        await page.getByRole('button', { name: 'Report of case, row 3' }).click();
        await page.frameLocator('iframe').getByText('E_EXPECT').first().waitFor();
        await page.getByRole('button', { name: 'Close' }).click();
        return text;",
    );
    has(summary.as_str().unwrap(), &["1 failed", "3 of 3 rows", "Row 3", "name bo", &failed]);
    // The failed row has only signed in.
    lacks(summary.as_str().unwrap(), &["sent", "name al"]);

    // Older copies of the failed run fill a second page.
    let store = rusqlite::Connection::open(case.refrain.home().join("refrain.db")).unwrap();
    for number in 1..=30 {
        let sql = "INSERT INTO runs (rowid, id, name, digest, job, inputs, is_simulated, started_ms, status)
            SELECT -?1, 'old' || ?1, 'old ' || ?1, digest, 'old', json_remove(inputs, '$.batch'), 0, 1, 'done' FROM runs WHERE id = ?2";
        store.execute(sql, rusqlite::params![number, failed]).unwrap();
    }
    let seen = person.run(
        "const titles = page.locator('#runs h3'), press = name => page.getByRole('button', { name, exact: true }).click();
        const shown = async count => {
            await page.waitForFunction(count => document.querySelectorAll('#runs h3').length === count, count);
            return (await titles.allInnerTexts()).slice(0, 3).join('; ');
        };
        const seen = [await shown(24)];
        await press('Next');
        seen.push(await shown(7), await page.locator('#range').innerText());
        await page.getByLabel('Status').selectOption('Failed');
        seen.push(await shown(1));
        await page.getByLabel('Status').selectOption('Any status');
        await shown(24);
        await press('All rows');
        seen.push(await shown(3));
        await page.getByRole('searchbox').fill('CY');
        await page.getByText('case, row 2').waitFor({ state: 'detached' });
        seen.push(await titles.last().innerText(), await page.locator('#runs .card').last().getByText('1 sent').count());
        return [...seen, await page.evaluate(() => document.documentElement.scrollWidth)];",
    );
    let rows = "case, row 2; case, row 3; case, row 4";
    assert_eq!(
        seen,
        json!([
            "case; old 1; old 2",
            "old 24; old 25; old 26",
            "25–31 of 31",
            "case, row 3",
            rows,
            "case, row 4",
            1,
            360
        ])
    );
}

#[test]
fn wait_asks_for_a_grant_and_a_rehearsal_is_marked() {
    let (case, receiver) = (Case::new(SHOP), Refrain::default());
    case.run_with(&[PAY], &["--yes", "--save-har", "site.har"]).succeeds();
    case.ok("compile flow.yaml -o gift.wasm");
    for file in ["gift.wasm", "site.har"] {
        std::fs::copy(case.refrain.path(file), receiver.path(file)).unwrap();
    }
    let person = receiver.dashboard();
    let rehearse = ["run", "gift.wasm", "--wait", "--from-har", "site.har", "--json"];
    let running = receiver.spawn(&rehearse);
    has(&person.decide("SHA-256", "Deny"), &["pay: POST /pay"]);
    running.wait().fails(3, "E_DENIED");

    let running = receiver.spawn(&rehearse);
    person.decide("SHA-256", "Grant");
    has(&person.decide("Will send", "Approve"), &["Rehearsal"]);
    let run = running.wait().succeeds().run_id();
    let card = person.run(&format!(
        "const card = page.locator('#runs .card', {{ hasText: '{run}' }});
        await card.getByText('done', {{ exact: true }}).waitFor();
        return await card.innerText();"
    ));
    has(card.as_str().unwrap(), &["Rehearsal"]);
    lacks(card.as_str().unwrap(), &["1 sent"]);
    case.saw(&["POST /pay"]);
}
