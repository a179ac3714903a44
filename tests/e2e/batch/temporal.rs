//! Rows and runs on workers, through a real Temporal server.

mod asking;
mod losses;
mod rights;
mod schedules;

use refrain_tests::real::Temporal;
use refrain_tests::{Outcome, Refrain, Reply, Running, id_of, wait_for};
use serde_json::Value;

use super::{STEPS, Shop, accept, has};

const WORD: &str = "plum-41-Tuba";

/// A shop whose own Refrain only submits, and has neither the secret nor a browser.
struct Team {
    shop: Shop,
    temporal: Temporal,
    /// A worker's machine.
    machine: Refrain,
}

impl Team {
    fn with(names: &[&str]) -> Self {
        let shop = Shop::with(names);
        shop.refrain.unset("REFRAIN_SECRET_WORD").env("REFRAIN_BROWSER", "/no/browser");
        Self { shop, temporal: Temporal::start(), machine: machine() }
    }

    fn worker(&self, options: &str) -> Running<'_> {
        worker(&self.machine, &self.temporal, options)
    }

    /// A command of the submitter's, with --temporal and --json.
    fn spawn(&self, command: &str) -> Running<'_> {
        let words: Vec<_> = command.split_whitespace().collect();
        self.refrain
            .spawn(&[&words[..], &["--json", "--temporal", &self.temporal.address]].concat())
    }

    fn begin(&self, options: &str) -> Running<'_> {
        self.spawn(&format!("batch order.yaml rows.csv -o out.jsonl {options}"))
    }

    fn submit(&self, options: &str) -> Outcome {
        self.begin(options).wait()
    }
}

impl std::ops::Deref for Team {
    type Target = Shop;

    fn deref(&self) -> &Shop {
        &self.shop
    }
}

fn machine() -> Refrain {
    let machine = Refrain::default();
    machine.secret("word", WORD);
    machine
}

fn worker<'a>(machine: &'a Refrain, temporal: &Temporal, options: &str) -> Running<'a> {
    let words: Vec<_> = options.split_whitespace().collect();
    let mut worker =
        machine.spawn(&[&["worker", "--temporal", &temporal.address], &words[..]].concat());
    worker.wait_for_text("takes rows");
    worker
}

/// Waits for a question that fits, as a machine with an empty home folder sees it.
fn question(temporal: &Temporal, fits: impl Fn(&Value) -> bool) -> Value {
    let third = Refrain::default();
    wait_for("a question", || {
        let listed = third.ok(&format!("approvals --json --temporal {}", temporal.address));
        let listed: Value = serde_json::from_str(&listed).unwrap();
        listed["approvals"].as_array().unwrap().iter().find(|own| fits(own)).cloned()
    })
}

fn answer(temporal: &Temporal, verb: &str, question: &Value) {
    Refrain::default().ok(&format!(
        "{verb} {} --temporal {}",
        id_of(&question["id"]),
        temporal.address
    ));
}

#[test]
fn a_batch_gives_the_results_of_a_local_one_and_no_machine_repeats_it() {
    let team = Team::with(&["al", "bo", "007", "al"]);
    let worker = team.worker("--trust");
    team.submit("--dry-run").succeeds().says("\"question\"");
    team.submit("--yes --jobs 3").succeeds();
    assert_eq!(team.results("status"), ["done"; 4]);
    assert_eq!((team.results("receipt"), team.sign_ins()), (team.results("Name"), 2));
    team.machine.ok(&format!("replay {}", team.results("run")[0]));

    // One that has only Temporal to go by, and a local batch that has only the store.
    let results = team.refrain.read("out.jsonl");
    let other = Refrain::default();
    other
        .write("order.yaml", team.refrain.read("order.yaml"))
        .write("rows.csv", team.refrain.read("rows.csv"));
    other.ok(&format!(
        "batch order.yaml rows.csv -o out.jsonl --yes --temporal {}",
        team.temporal.address
    ));
    team.refrain.secret("word", WORD).env("REFRAIN_BROWSER", refrain_tests::Browser::Shell.path());
    team.batch("--yes").succeeds();
    assert_eq!(
        [other.read("out.jsonl"), team.refrain.read("out.jsonl")],
        [results.clone(), results]
    );
    assert_eq!(team.orders(), ["007", "al", "al", "bo"]);
    worker.interrupt().succeeds();
    team.machine.wait_for_browser_to_end();
    assert!(team.temporal.holds("POST /orders") && !team.temporal.holds(WORD));
}

#[test]
fn a_run_is_made_each_time_unless_the_last_stopped_after_a_write() {
    let team = Team::with(&[]);
    let _worker = team.worker("--trust");
    let run = |options: &str| team.spawn(&format!("run order.yaml -p name=al {options}")).wait();
    let stopped = run("").fails(3, "E_APPROVAL_REQUIRED").json();
    assert_eq!(stopped["step"], 7);
    let resume = format!("resume {} --yes --json", id_of(&stopped["run"]));
    team.machine
        .call(&resume.split(' ').collect::<Vec<_>>())
        .fails(2, "E_INPUT")
        .says("a worker's");
    for _ in 0..2 {
        assert_eq!(run("--approve order").succeeds().output("receipt"), "al");
    }
    team.site.reply("POST /orders", Reply::status(500));
    for _ in 0..2 {
        run("--yes").fails(1, "E_WRITE_FAILED").says("refrain settle");
    }
    assert_eq!(team.orders().len(), 3);
    team.site.route("POST /orders", accept);
    run("--yes --again").succeeds();
    assert_eq!(team.orders().len(), 4);
}

#[test]
fn files_and_outputs_may_be_larger_than_a_payload() {
    let team = Team::with(&[]);
    let _worker = team.worker("--trust");
    let page = "<form method=post action=/files enctype=multipart/form-data><input type=file name=one aria-label=One><input type=file name=two aria-label=Two><button>Send</button></form>";
    team.site
        .page("/upload", page)
        .page("POST /files", &format!("<title>Sent</title><p hidden>{}</p>", "word ".repeat(1000)));
    let flow =
        "refrain: 1\nname: files\nbase: {base}\nparams: { scan: file }\ncapabilities: [upload]\noutputs: [title]\nsteps:
  - goto: /upload
  - { upload: label \"One\", file: \"${scan}\" }
  - { upload: label \"Two\", file: terms.txt }
  - { click: button \"Send\", gate: send, writes: [POST /files] }
  - { read: title, as: title }";
    let scan: String = (0..500_000).map(|number| format!("{number} ")).collect();
    team.refrain
        .write("files.yaml", team.site.fill_in(flow))
        .write("scan.txt", &scan)
        .write("terms.txt", "the terms");
    let sent = team.spawn("run files.yaml -p scan=scan.txt --yes").wait().succeeds();
    let body = team.site.requests().into_iter().find(|own| own.path == "/files").unwrap().text();
    assert!(scan.len() > 3 << 20 && body.contains(&scan) && sent.output("title") == "Sent");
    has(&body[..400], &["filename=\"scan.txt\""]);
    assert!(body.contains("the terms"));

    // A row is the same wherever its file lies.
    team.site.forget();
    for submitter in [Refrain::default(), Refrain::default()] {
        submitter.write("files.yaml", team.refrain.read("files.yaml")).write("terms.txt", "terms");
        submitter.write("rows.csv", "scan\nscan.txt\n").write("scan.txt", "small");
        submitter
            .ok(&format!("batch files.yaml rows.csv --yes --temporal {}", team.temporal.address));
    }
    assert_eq!(team.site.requests().iter().filter(|own| own.path == "/files").count(), 1);

    let script = "export const manifest = { name: 'large', base: '{base}', outputs: ['a', 'b', 'c', 'small'] };
export default function ({ output }) { for (const name of 'abc') output(name, 'x'.repeat(900000)); output('small', 1); }";
    team.machine.share_compiled_code();
    team.refrain.share_compiled_code().write("large.js", team.site.fill_in(script));
    let large = team.spawn("run large.js").wait().succeeds();
    has(large.output("a").as_str().unwrap(), &["too large for Temporal"]);
    assert_eq!(large.output("small"), 1);
}
