//! What 0.1.0 made, and what was written against it, still works. Its fixtures never change.

#[path = "../fixtures/released/0.1.0/program.rs"]
mod program;

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::{fs, thread};

use refrain_language::Code;
use refrain_tests::mcp::ClientOptions;
use refrain_tests::{Refrain, Reply, Site, checkout, files_under, id_of};
use regex::Regex;
use serde_json::{Value, json};

const PASSWORD: &str = "another-password";

fn fixture(name: &str) -> PathBuf {
    checkout().join("tests/fixtures/released/0.1.0").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap()
}

struct Shop {
    refrain: Refrain,
    site: Site,
    proxy: String,
}

impl Shop {
    /// The released flow and macro, in an empty home.
    fn new() -> Self {
        let (refrain, site) = (Refrain::default(), Site::start());
        site.reply("GET /", Reply::bytes("text/html", text("shop.html")));
        site.reply("POST /*", Reply::redirect(303, "/"));
        site.reply("POST /login", Reply::redirect(303, "/").with_cookie("visit", "new"));
        for name in ["order.yaml", "order.wasm"] {
            fs::copy(fixture(name), refrain.path(name)).unwrap();
        }
        let proxy = proxy_to(&site);
        refrain.env("HTTP_PROXY", &proxy).env("SHOP_PASSWORD", PASSWORD).watch_for(PASSWORD);
        Self { refrain, site, proxy }
    }

    /// With a copy of the released store, whose paths lead into this test's folders.
    fn with_store() -> Self {
        let shop = Self::new();
        for file in files_under(&fixture("home")) {
            let copy = shop.refrain.home().join(file.strip_prefix(fixture("home")).unwrap());
            fs::create_dir_all(copy.parent().unwrap()).unwrap();
            fs::copy(file, copy).unwrap();
        }
        let database = rusqlite::Connection::open(shop.refrain.home().join("refrain.db")).unwrap();
        for (table, column) in [
            ("runs", "inputs"),
            ("runs", "screenshot"),
            ("questions", "question"),
            ("library", "origin"),
        ] {
            let sql = format!("UPDATE {table} SET {column} = replace({column}, ?, ?)");
            for place in shop.places() {
                database.execute(&sql, place).unwrap();
            }
        }
        shop
    }

    fn places(&self) -> [(&'static str, String); 2] {
        [("{home}", self.refrain.home()), ("{work}", self.refrain.path(""))]
            .map(|(mark, path)| (mark, path.to_str().unwrap().trim_end_matches('/').into()))
    }

    /// The stored run that has paid for this customer, or may have.
    fn run_for(&self, customer: &str) -> String {
        let database = rusqlite::Connection::open(self.refrain.home().join("refrain.db")).unwrap();
        let sql = "SELECT id FROM runs WHERE inputs ->> '$.params.customer' = ?";
        database.query_row(sql, [customer], |row| row.get(0)).unwrap()
    }

    /// Each write but a sign-in, with its body and its cookies.
    fn orders(&self) -> Vec<String> {
        self.site.wait_until_idle();
        let mut writes = self.site.requests();
        writes.retain(|request| request.method == "POST" && request.path != "/login");
        let cookies = |write: &refrain_tests::Request| {
            ["visit", "member"]
                .iter()
                .filter_map(|name| write.cookie(name))
                .collect::<Vec<_>>()
                .join(" ")
        };
        writes
            .iter()
            .map(|write| format!("{} {} {}", write.path, write.text(), cookies(write)))
            .collect()
    }
}

/// A stored run keeps its base, `http://shop.test`. This takes every tunnel to the site in its place.
fn proxy_to(site: &Site) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let site = site.base().trim_start_matches("http://").to_owned();
    let join = move |mut client: TcpStream| -> io::Result<()> {
        BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
        let server = TcpStream::connect(&site)?;
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        for (from, to) in [(&client, &server), (&server, &client)] {
            let (mut from, mut to) = (from.try_clone()?, to.try_clone()?);
            thread::spawn(move || (io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
        }
        Ok(())
    };
    thread::spawn(move || listener.incoming().flatten().for_each(|client| drop(join(client))));
    address
}

fn whole_order(customer: &str, cookies: &str) -> [String; 2] {
    [
        format!("/pay customer={customer}&packs=2 {cookies}"),
        format!("/ship customer={customer}&speed=Express {cookies}"),
    ]
}

/// Whether `now` has all that `then` had. It may have more, and words for people may differ.
fn keeps(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().all(|(key, then)| {
            now.get(key).is_some_and(|now| match key.as_str() {
                "message" | "hint" | "description" => then.is_string() == now.is_string(),
                _ => keeps(then, now),
            })
        }),
        (Value::Array(then), Value::Array(now)) => {
            let mut rest = now.iter();
            then.iter().all(|then| rest.any(|now| keeps(then, now)))
        }
        _ => then == now,
    }
}

#[test]
fn macro_runs() {
    let shop = Shop::new();
    shop.refrain.secret("password", PASSWORD);
    let line = "run order.wasm -p customer=eve --approve pay --approve ship --json";
    shop.refrain.sh(line).fails(3, "E_GRANT_REQUIRED");
    let outcome = shop.refrain.sh(&format!("{line} --trust")).succeeds();
    assert_eq!(
        outcome.json()["outputs"],
        json!({ "teas": ["Sencha", "Assam"], "shop": "Tea shop" })
    );
    assert_eq!(shop.orders(), whole_order("eve", "new"));
}

#[test]
fn flow_compiles_and_runs() {
    let shop = Shop::new();
    shop.refrain.secret("password", PASSWORD).ok("compile order.yaml -o new.wasm");
    let outcome = shop.refrain.sh("run new.wasm -p customer=eve --yes --json").succeeds();
    assert_eq!(outcome.output("teas"), json!(["Sencha", "Assam"]));
    assert_eq!(shop.orders(), whole_order("eve", "new"));
}

#[test]
fn store_lists_and_replays_as_it_did() {
    let shop = Shop::with_store();
    let printed = shop
        .places()
        .iter()
        .fold(text("printed.json"), |text, (mark, path)| text.replace(mark, path));
    for then in serde_json::from_str::<Vec<Value>>(&printed).unwrap() {
        let now = shop.refrain.sh(&format!("{} --json", id_of(&then["command"])));
        assert_eq!(json!(now.status), then["status"], "{}", then["command"]);
        assert!(keeps(&then["json"], &now.json()), "this was printed:\n{then}");
    }
    assert!(shop.site.requests().is_empty());
}

#[test]
fn stopped_run_is_reported_and_resumes_with_its_login() {
    let shop = Shop::with_store();
    let run = shop.run_for("bob");
    shop.refrain.ok(&format!("report {run} -o report.html"));
    let report = shop.refrain.read("report.html");
    for part in ["customer=bob", "--approve pay", "data:image/jpeg"] {
        assert!(report.contains(part), "the report lacks {part}");
    }
    shop.refrain.sh("run order -p customer=bob --yes --json").fails(2, "E_NEEDS_RESUME");
    let outcome = shop.refrain.sh(&format!("resume {run} --yes --json")).succeeds();
    assert_eq!(outcome.output("teas"), json!(["Sencha", "Assam"]));
    assert_eq!(shop.orders(), whole_order("bob", "released")[1..]);
}

#[test]
fn write_in_doubt_stays_so_until_it_is_settled() {
    let shop = Shop::with_store();
    let resume = format!("resume {} --yes --json", shop.run_for("cy"));
    shop.refrain.sh(&resume).fails(4, "E_IN_DOUBT");
    shop.refrain.sh(&format!("{resume} --happened")).succeeds();
    assert_eq!(shop.orders(), whole_order("cy", "released")[1..]);
}

#[test]
fn library_grant_secret_and_profile_serve_a_new_run() {
    let shop = Shop::with_store();
    shop.refrain.ok("run order -p customer=eve --profile member --yes");
    assert_eq!(shop.orders(), whole_order("eve", "new gold"));
    let sent = shop.site.requests().into_iter().find_map(|request| request.field("password"));
    assert_eq!(sent.unwrap(), PASSWORD);
}

#[test]
fn finished_rows_of_a_batch_stay_finished() {
    let shop = Shop::with_store();
    shop.refrain.write("rows.csv", "customer\ndan\neve\ndee\n");
    shop.refrain.ok("batch order.yaml rows.csv --yes -o results.csv");
    assert_eq!(shop.orders(), whole_order("eve", "new"));
    let results = shop.refrain.read("results.csv");
    assert_eq!(results.matches(r#","done","#).count(), 3, "{results}");
    assert!(results.contains(&shop.run_for("dan")), "{results}");
}

#[tokio::test(flavor = "multi_thread")]
async fn program_compiles_and_runs() {
    let shop = tokio::task::block_in_place(Shop::new);
    let headings =
        program::run(&shop.refrain.home(), &fixture("order.wasm"), &shop.proxy, PASSWORD)
            .await
            .unwrap();
    assert_eq!(headings, ["Tea shop"; 2]);
    assert_eq!(shop.orders(), whole_order("eve", "new"));
    assert_eq!(shop.site.seen().iter().filter(|write| *write == "POST /login").count(), 2);
}

#[test]
fn commands_flags_and_exit_statuses_remain() {
    let refrain = Refrain::default();
    for line in text("commands.txt").lines() {
        let (flags, command): (Vec<_>, Vec<_>) =
            line.split(' ').partition(|word| word.starts_with('-'));
        let help = refrain.ok(&format!("{} --help", command.join(" ")));
        let words: Vec<_> = help.split([' ', '\n', ',', '[', '=', '.']).collect();
        for flag in flags {
            assert!(words.contains(&flag), "{command:?} has lost {flag}");
        }
    }
    let codes: Vec<_> =
        Code::ALL.iter().map(|code| format!("{code} {}", code.exit_status())).collect();
    for line in text("codes.txt").lines() {
        assert!(codes.iter().any(|code| code == line), "{line} is gone");
    }
}

#[test]
fn mcp_tools_take_what_they_took() {
    let tools = Refrain::default().agent(ClientOptions::STDIO, "").tools();
    for then in serde_json::from_str::<Vec<Value>>(&text("tools.json")).unwrap() {
        let now = tools["tools"].as_array().unwrap().iter().find(|now| keeps(&then, now));
        let now = now.unwrap_or_else(|| panic!("this tool has changed: {then}"));
        assert_eq!(now["inputSchema"]["required"], then["inputSchema"]["required"]);
    }
}

#[test]
fn wit_is_only_added_to() {
    // A type with cases or fields is one item, as a new one of those breaks old macros.
    let item = Regex::new(r"(record|variant|enum|flags) [^}]*\}|[\w@][^;{]*[;{]").unwrap();
    let noise = Regex::new(r"(//.*|\s)+").unwrap();
    let items = |wit: String| -> Value {
        item.find_iter(&noise.replace_all(&wit, " ")).map(|item| item.as_str()).collect()
    };
    let (then, now) =
        (items(text("browser.wit")), fs::read_to_string(checkout().join("wit/browser.wit")));
    assert!(then.as_array().unwrap().len() > 100);
    assert!(keeps(&then, &items(now.unwrap())), "wit/browser.wit has lost or changed an item");
}
