//! Rows that share a sign-in take over one another's context, and find nothing of the row before.

use refrain_tests::{Browser, Reply, Request, on_both_browsers};

use super::{STEPS, Shop, accept};

const NAMES: [&str; 5] = ["al", "bo", "cy", "di", "ed"];

/// The form sends all that its page could find of an earlier row, and how it is being shown.
const FORM: &str = r#"<form method=post action=/orders><label>Name<input name=name></label>
    <input type=hidden name=found><input type=hidden name=shown><input type=hidden name=cached><button disabled>Order</button></form>
    <script>(async () => {
        new BroadcastChannel('rows').onmessage = (event) => one('[name=found]').value += event.data;
        const [databases, stores, locks, files] = await Promise.all([indexedDB.databases(), caches.keys(), navigator.locks.query(),
            navigator.storage.getDirectory().then((folder) => Array.fromAsync(folder.keys()))]);
        const workers = await navigator.serviceWorker.getRegistrations();
        one('[name=found]').value += [...Object.keys(localStorage), ...Object.keys(sessionStorage), window.name, opener ? 'opener' : '', document.referrer,
            ...databases.map((own) => own.name), ...stores, ...files, ...locks.held.map((own) => own.name), ...workers.map((own) => own.scope)].join('');
        one('[name=shown]').value = [history.length, innerWidth, innerHeight, document.hasFocus(), navigator.language, new Date(0).toLocaleString()];
        one('[name=cached]').value = [count, await (await fetch('/count.js')).text()];
        one('button').disabled = false;
    })()</script>"#;

/// A shop whose last page runs `leaving`, and is ready once that has.
fn shop_that_leaves(browser: Browser, leaving: &str) -> Shop {
    let (shop, loads) = (Shop::on(browser, &NAMES), std::sync::atomic::AtomicU32::new(0));
    let count = move |_: &Request| {
        let count = loads.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        Reply::script(&format!("var count = {count}")).with_header("cache-control", "max-age=600")
    };
    let thanks = format!(
        "<body><script>(async () => {{ {leaving}; document.body.innerHTML += '<output>done</output>' }})()</script>"
    );
    shop.site
        .page("/", &format!("<script src=/count.js></script>{FORM}"))
        .route("/count.js", count)
        .page("/thanks", &thanks);
    shop.flow(&format!("{STEPS}browser: {{ languages: [de-DE], timezone: Asia/Tokyo }}\n"));
    shop.refrain.env("REFRAIN_LOG", "debug");
    shop
}

/// Runs the rows, and returns how many took over a context.
fn run_isolated(shop: &Shop) -> usize {
    let outcome = shop.batch("--yes").succeeds();
    shop.site.wait_until_idle();
    assert_eq!((shop.sign_ins(), shop.orders()), (1, NAMES.map(String::from).into()));
    let mut orders = shop.site.requests();
    orders.retain(|request| request.path == "/orders");
    let all = |name| orders.iter().map(|order| order.field(name).unwrap()).collect::<Vec<_>>();
    assert_eq!(all("found"), [""; 5]);
    assert!(orders.iter().all(|order| order.header("cookie") == Some("epoch=0")));
    let (shown, mut cached) = (all("shown"), all("cached"));
    assert!(shown[1].ends_with("true,de-DE,1.1.1970, 09:00:00"), "{shown:?}");
    // The first row has signed in, so its history is longer. The second has a new context.
    assert!(shown[1..].iter().all(|own| *own == shown[1]), "{shown:?}");
    cached = cached.iter().flat_map(|own| own.split(',').map(String::from)).collect();
    assert_eq!(cached.iter().collect::<std::collections::HashSet<_>>().len(), 10, "{cached:?}");
    outcome.stderr.matches("took over a kept context").count()
}

fn storage_cookies_and_the_cache_are_wiped(browser: Browser) {
    let leaving = "localStorage.local = sessionStorage.session = window.name = 'name';
        document.cookie = 'script=1';
        navigator.locks.request('lock', () => new Promise(() => {}));
        await new Promise((done) => indexedDB.open('database').onsuccess = done);
        await caches.open('cache');
        await (await navigator.storage.getDirectory()).getFileHandle('file', { create: true })";
    let shop = shop_that_leaves(browser, leaving);
    shop.site.route("POST /orders", |request| accept(request).with_cookie("ordered", "yes"));
    assert!(run_isolated(&shop) > 0);
}

on_both_browsers!(storage_cookies_and_the_cache_are_wiped);

#[test]
fn a_timer_and_an_unload_handler_store_nothing_for_the_next_row() {
    let leaving = "const store = () => {
            localStorage.late = sessionStorage.late = 1;
            document.cookie = 'late=1';
            new BroadcastChannel('rows').postMessage('message');
        };
        setInterval(store);
        onpagehide = store";
    assert!(run_isolated(&shop_that_leaves(Browser::Shell, leaving)) > 0);
}

#[test]
fn a_write_that_outlives_its_page_gets_no_ticket() {
    let leaving = "const order = { method: 'POST', body: 'name=late' };
        window.fetchLater?.('/orders', order);
        onpagehide = () => (fetch('/orders', { ...order, keepalive: true }), navigator.sendBeacon('/orders', order.body))";
    assert!(run_isolated(&shop_that_leaves(Browser::Shell, leaving)) > 0);
}

#[test]
fn a_late_response_sets_no_cookie_for_the_next_row() {
    let leaving = "await new Promise((done) => onload = () => setTimeout(done));
        new Image().src = '/late';
        await fetch('/asked')";
    let shop = shop_that_leaves(Browser::Shell, leaving);
    let late = Reply::status(204).with_cookie("late", "yes").after_millis(30_000);
    shop.site.reply("/late", late).page("/asked", "");
    let outcome = shop.batch("--yes").succeeds();
    assert!(!outcome.stderr.contains("took over"));
    assert!(shop.site.requests().iter().all(|request| request.cookie("late").is_none()));
}

#[test]
fn a_row_with_a_worker_a_popup_or_a_second_origin_passes_nothing_on() {
    for leaving in [
        "await new Promise((done) => new Worker('/worker.js').onmessage = done)",
        "await new Promise((done) => new SharedWorker('/worker.js').port.onmessage = done)",
        "await navigator.serviceWorker.register('/worker.js')",
        "open().close()",
        "await fetch('/worker.js'); new WebSocket(`ws://ada:word@${location.host}/live`)",
        "await new Promise((onload) => document.body.append(Object.assign(document.createElement('iframe'), { src: 'data:,', onload })))",
    ] {
        let shop = shop_that_leaves(Browser::Shell, leaving);
        let worker = "setInterval(() => new BroadcastChannel('rows').postMessage('worker'), 5);
            self.postMessage?.(1); self.onconnect = (event) => event.ports[0].postMessage(1)";
        shop.site.reply("/worker.js", Reply::script(worker));
        assert_eq!(run_isolated(&shop), 0, "{leaving}");
    }
}

#[test]
fn a_page_whose_headers_outlast_it_passes_nothing_on() {
    for (name, value) in [
        ("content-security-policy", "sandbox allow-scripts allow-same-origin allow-popups"),
        ("accept-ch", "device-memory"),
    ] {
        let shop = shop_that_leaves(Browser::Shell, "");
        shop.site.reply("/thanks", Reply::page("<output>done</output>").with_header(name, value));
        assert_eq!(run_isolated(&shop), 0, "{name}");
    }
}

#[test]
fn a_page_cannot_close_a_reused_tab_and_may_start_a_worker_in_it() {
    let leaving = "close();
        if (location.search.includes('di')) await navigator.serviceWorker.register('/worker.js');
        await fetch('/worker.js')";
    let shop = shop_that_leaves(Browser::Shell, leaving);
    shop.site.reply("/worker.js", Reply::script(""));
    assert_eq!(run_isolated(&shop), 2);
    // A row that had lost its tab would have loaded its last page again.
    assert_eq!(shop.site.requests().iter().filter(|request| request.path == "/thanks").count(), 5);
}

fn a_row_cannot_paste_what_the_one_before_has_copied(browser: Browser) {
    let shop = Shop::on(browser, &NAMES);
    let copy =
        "navigator.clipboard.writeText('copied').then(() => one('output').textContent = 'done')";
    shop.site
        .page("/thanks", &format!(r#"<button onclick="{copy}">Copy</button><output></output>"#));
    let (order, read) = (r#"  - { click: button "Order""#, "  - { read:");
    let copying = format!("  - click: button \"Copy\"\n  - expect: text \"done\"\n{read}");
    shop.flow(
        &STEPS.replace(order, &format!("  - press: Control+v\n{order}")).replace(read, &copying),
    );
    shop.batch("--yes").succeeds();
    assert_eq!(shop.orders(), NAMES);
}

on_both_browsers!(a_row_cannot_paste_what_the_one_before_has_copied);

#[test]
fn a_page_that_hangs_after_its_row_costs_the_next_only_a_new_context() {
    let shop = shop_that_leaves(Browser::Shell, "onpagehide = () => { for (;;); }");
    assert_eq!(run_isolated(&shop), 0);
}

#[test]
fn a_row_after_a_failed_one_gets_a_new_context() {
    let shop = shop_that_leaves(Browser::Shell, "");
    shop.site.route("POST /orders", |request| match request.field("name").as_deref() {
        Some("cy") => Reply::status(500).with_cookie("failed", "yes"),
        _ => accept(request),
    });
    let outcome = shop.batch("--yes").fails(1, "E_WRITE_FAILED");
    assert_eq!(shop.results("status"), ["done", "done", "failed", "done", "done"]);
    // Only `cy` has reused one: `al` signs in, and so leaves none for `bo`.
    assert_eq!(outcome.stderr.matches("took over a kept context").count(), 1);
    assert!(shop.site.requests().iter().all(|request| request.cookie("failed").is_none()));
}
