//! Times warm browser commands beside agent-browser's, each as a whole process, and measures the daemon's memory.

use std::process::{Command, Stdio};
use std::time::Instant;

use refrain_tests::peers::AgentBrowser;
use refrain_tests::real::Django;
use refrain_tests::{Case, binary, output_of, ref_in};

const WARM_UP: usize = 10;
const ROUNDS: usize = 201;
/// Like playwright-cli, Refrain saves a snapshot after a click. agent-browser takes none.
const BARE_CLICK: &str = "click, no snapshot";
const FORM: &str = r#"<title>Form</title><h1>Order</h1><label>Name <input></label>
    <button onclick="this.nextElementSibling.textContent++">Add</button><output>0</output>"#;

fn main() {
    let (case, peer, django) = (Case::new(FORM), AgentBrowser::default(), Django::start("4.2"));
    let tools: [&dyn Fn() -> Command; 2] = [&|| case.refrain.command(binary()), &|| peer.command()];
    let run = |tool: usize, words: &[&str]| output_of(tools[tool]().args(words));
    let users: Vec<_> = (1..=50).map(|number| format!("user{number}")).collect();
    django.add_users(&users.iter().map(String::as_str).collect::<Vec<_>>());

    println!("medians of {ROUNDS}, in ms, with the 10th and 90th percentiles");
    (0..2).for_each(|tool| drop(run(tool, &["open", case.site.base()])));
    compare("a small form", &tools, "button \"Add\"", "textbox \"Name");
    for tool in 0..2 {
        // Each click added one.
        assert!(run(tool, &["snapshot"]).contains(&(2 * (WARM_UP + ROUNDS)).to_string()));
        run(tool, &[["goto", "open"][tool], &format!("{}/admin/auth/user/", django.base)]);
        run(tool, &["fill", "#id_username", "admin"]);
        run(tool, &["fill", "#id_password", Django::PASSWORD]);
        run(tool, &["click", "[type=submit]"]);
        run(tool, &["wait", "#result_list"]);
    }
    compare("Django's list of 51 users", &tools, "heading \"Select user", "textbox \"Search");

    let pid = &case.sh("list --json").json()["browsers"][0]["pid"];
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let memory =
        status.lines().filter(|line| line.starts_with("VmRSS") || line.starts_with("VmHWM"));
    memory.for_each(|line| {
        println!("the daemon's {}", line.split_whitespace().collect::<Vec<_>>().join(" "))
    });
}

/// The two take turns, so that machine noise affects both alike.
fn compare(page: &str, tools: &[&dyn Fn() -> Command; 2], clicked: &str, filled: &str) {
    let refs = tools.map(|tool| {
        // agent-browser puts a ref among a line's other attributes.
        let snapshot = output_of(tool().arg("snapshot")).replace(", ref=", "] [ref=");
        [clicked, filled].map(|text| format!("@{}", ref_in(&snapshot, text)))
    });
    println!("{page}");
    for name in ["click", BARE_CLICK, "fill", "snapshot"] {
        let mut times = [Vec::new(), Vec::new()];
        for (round, tool) in
            (0..WARM_UP + ROUNDS).flat_map(|round| [(round, round % 2), (round, 1 - round % 2)])
        {
            let mut command = tools[tool]();
            match name {
                "click" => command.args([name, &refs[tool][0]]),
                BARE_CLICK => command
                    .args(["click", &refs[tool][0]])
                    .args((tool == 0).then_some("--no-snapshot")),
                "fill" => command.args([name, &refs[tool][1], &format!("text {round}")]),
                _ => command.arg(name),
            };
            let began = Instant::now();
            assert!(command.stdin(Stdio::null()).output().unwrap().status.success(), "{command:?}");
            times[tool].extend((round >= WARM_UP).then(|| began.elapsed().as_secs_f64() * 1000.0));
        }
        let [ours, theirs] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            format!(
                "{:5.1} ({:.1} to {:.1})",
                times[ROUNDS / 2],
                times[ROUNDS / 10],
                times[ROUNDS * 9 / 10]
            )
        });
        println!("  {name:<19} Refrain {ours:<24} agent-browser {theirs}");
    }
}
