//! The pages of the benchmark, each with its job. A step names its element both by role and by CSS,
//! and each driver uses what its own recorder would.

use refrain_tests::real::Django;
use refrain_tests::{Reply, Site};
use serde_json::{Value, json};

use crate::drivers::Job;

/// The page times the steps between its two buttons, and counts what they did.
const STOPWATCH: &str = r#"<button id=start onclick="began = performance.now()">Start</button>
    <button id=stop onclick="one('output').textContent = [performance.now() - began, clicks, [...document.querySelectorAll('input')].filter(own => own.value == 'tea').length].join(' ')">Stop</button>
    <output></output><script>let began, clicks = 0</script>"#;

/// Every other button has its listener from a script.
const LISTENING: &str = "<script>document.querySelectorAll('.heard').forEach(own => own.addEventListener('click', () => clicks++))</script>";

fn goto(url: String) -> Value {
    json!({ "do": "goto", "url": url })
}

fn click(role: &str, name: &str, css: &str) -> Value {
    json!({ "do": "click", "role": role, "name": name, "css": css })
}

fn follow(role: &str, name: &str, css: &str) -> Value {
    let mut step = click(role, name, css);
    step["navigates"] = true.into();
    step
}

fn submit(name: &str, css: &str, gate: &str, write: &str) -> Value {
    let mut step = follow("button", name, css);
    (step["gate"], step["write"]) = (gate.into(), write.into());
    step
}

/// Without a value, it is the password.
fn fill(name: &str, css: &str, value: Option<&str>) -> Value {
    json!({ "do": "fill", "name": name, "css": css, "value": value, "secret": value.is_none() })
}

fn read(css: &str) -> Value {
    json!({ "do": "read", "css": css })
}

fn job(site: &Site, steps: Vec<Value>) -> Job {
    Job { base: site.base().into(), steps, ..Job::default() }
}

/// Equal numbers of clicks and fills, on a page with `filler` more elements. It reads the time and both counts.
pub fn static_page(site: &Site, pairs: usize, filler: usize) -> Job {
    let pair = |number| {
        format!(
            "<div style=display:inline-block><button id=b{number} {}>Add {number}</button><label>Field {number}<input id=f{number} size=4></label></div>",
            ["onclick=clicks++", "class=heard"][number % 2]
        )
    };
    let row = |number| {
        format!(
            "<tr><td>Item {number}<td><a href=/items/{number}>Open</a><td><b>{number}</b> <i>left</i><td><span>in</span><td>stock"
        )
    };
    let (controls, rows): (String, String) =
        ((0..pairs).map(pair).collect(), (0..filler / 10).map(row).collect());
    site.page(
        "/static",
        &format!("{STOPWATCH}<div>{controls}</div><table>{rows}</table>{LISTENING}"),
    );
    let both = |number| {
        [
            click("button", &format!("Add {number}"), &format!("#b{number}")),
            fill(&format!("Field {number}"), &format!("#f{number}"), Some("tea")),
        ]
    };
    let (start, end) = (
        [goto(site.url("/static")), click("button", "Start", "#start")],
        [click("button", "Stop", "#stop"), read("output")],
    );
    job(site, start.into_iter().chain((0..pairs).flat_map(both)).chain(end).collect())
}

pub fn one_step(site: &Site) -> Job {
    job(site.page("/one", "<p>Hello</p>"), vec![goto(site.url("/one"))])
}

/// Loads a page of 100 resources many times, and reads the median time to its load event.
pub fn resources(site: &Site, is_warm: bool) -> Job {
    for number in 0..100 {
        let (kind, body) = [
            ("text/css", "p { color: teal }"),
            ("text/javascript", "0"),
            ("image/svg+xml", "<svg xmlns='http://www.w3.org/2000/svg'/>"),
        ][number % 3];
        site.reply(
            &format!("/parts/{number}"),
            Reply::bytes(kind, body).with_header("cache-control", "max-age=3600"),
        );
    }
    let loads = if is_warm { 22 } else { 8 };
    for load in 0..loads {
        let part = |number: usize| {
            let url = format!("/parts/{number}?{}", if is_warm { 0 } else { load });
            [
                format!("<link rel=stylesheet href={url}>"),
                format!("<script src={url}></script>"),
                format!("<img src={url}>"),
            ][number % 3]
                .clone()
        };
        // The first load fills the cache, and is left out.
        let timing = "<output></output><script>onload = () => {
            const times = JSON.parse(sessionStorage.times = JSON.stringify([...JSON.parse(sessionStorage.times ?? '[]'), performance.now()])).slice(1);
            one('output').textContent = times.sort((a, b) => a - b)[times.length >> 1] }</script>";
        site.page(
            &format!("/many/{load}"),
            &format!("{timing}{}", (0..100).map(part).collect::<String>()),
        );
    }
    job(
        site,
        (0..loads)
            .map(|load| goto(site.url(&format!("/many/{load}"))))
            .chain([read("output")])
            .collect(),
    )
}

/// Signs in, adds a user, finds them and deletes them.
pub fn django(django: &Django) -> Job {
    let steps = vec![
        goto(format!("{}/admin/auth/user/", django.base)),
        fill("Username:", "#id_username", Some("admin")),
        fill("Password:", "#id_password", None),
        follow("button", "Log in", "[type=submit]"),
        follow("link", "Add user", ".object-tools .addlink"),
        fill("Username:", "#id_username", Some("carol")),
        fill("Password:", "#id_password1", None),
        fill("Password confirmation:", "#id_password2", None),
        submit("Save", "[name=_save]", "save", "POST /admin/auth/user/add/ -> 3xx"),
        goto(format!("{}/admin/auth/user/", django.base)),
        fill("Search", "#searchbar", Some("carol")),
        follow("button", "Search", "#changelist-search [type=submit]"),
        follow("link", "carol", ".field-username a"),
        follow("link", "Delete", ".deletelink"),
        submit(
            "Yes, I’m sure",
            "#content [type=submit]",
            "delete",
            "POST /admin/auth/user/*/delete/ -> 3xx",
        ),
        read(".messagelist .success"),
    ];
    Job {
        base: django.base.clone(),
        header: "secrets: [password]\nallow: [POST /admin/login/]",
        steps,
        ..Job::default()
    }
}

/// One sign-in, and for each row a form of four fields behind a gate.
pub fn rows(site: &Site, rows: usize, jobs: usize) -> Job {
    let fields = ["Name", "Street", "City", "Amount"];
    let form: String =
        fields.iter().map(|name| format!("<p><label>{name}<input name={name}></label>")).collect();
    site.page("/in", "<form method=post><label>Password<input type=password name=password></label><button>Sign in</button></form>")
        .reply("POST /in", Reply::redirect(303, "/done").with_cookie("user", "ada"))
        .page("/new", &format!("<form method=post action=/orders>{form}<button>Order</button></form>"))
        .route("POST /orders", |request| request.cookie("user").map_or(Reply::status(403), |_| Reply::redirect(303, "/done")))
        .page("/done", "<output>Done</output>");
    let steps = vec![
        goto(site.url("/in")),
        fill("Password", "", None),
        follow("button", "Sign in", ""),
        read("output"),
    ];
    let filling = fields.map(|name| fill(name, "", Some("row ${row}")));
    let each = [
        &[goto(site.url("/new"))],
        &filling[..],
        &[submit("Order", "", "order", "POST /orders -> 3xx"), read("output")],
    ]
    .concat();
    Job {
        header: "params: { row: string }\nsecrets: [password]\nallow: [POST /in]",
        each,
        rows,
        jobs,
        ..job(site, steps)
    }
}
