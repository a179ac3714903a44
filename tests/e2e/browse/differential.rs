//! One script through playwright-cli and through Refrain.

use std::collections::BTreeSet;

use refrain_tests::peers::Playwright;
use refrain_tests::real::{self, Django};
use refrain_tests::{Outcome, Refrain, ref_in};
use regex::Regex;
use similar::{ChangeTag, TextDiff};

type Tool<'a> = &'a dyn Fn(&str) -> Outcome;

/// `<text>` stands for the ref on the line that holds it, in the tool's own latest snapshot.
const DJANGO: &str = r#"
    open {base}/admin/
    snapshot
    fill <textbox "Username:"> admin
    fill <textbox "Password:"> 'plum&Tuba 41/x' --submit
    snapshot
    goto {base}/admin/auth/user/add/
    snapshot
    fill <textbox "Username:"> carol
    fill <textbox "Password:"> Vivid-otter-77
    fill <textbox "Password confirmation:"> Vivid-otter-77
    click <button "Save and continue editing">
    snapshot
    click <textbox "First name:">
    type Carol
    check <checkbox "Staff status">
    uncheck <checkbox "Active">
    dblclick <option "auth | user | Can view user">
    snapshot
    click "getByRole('button', { name: 'Save', exact: true })"
    snapshot
    click e99999
    snapshot --depth 3
    check 'input[name=_selected_action][value="2"]'
    select select[name=action] delete_selected
    snapshot
    click <button "Go">
    snapshot
    click <button "Yes, I’m sure">
    go-back
    go-forward
    tab-new {base}/admin/auth/group/add/
    snapshot
    tab-close
    dialog-accept
    close
    snapshot"#;

const TODOMVC: &str = r#"
    open {base}/examples/{framework}/
    snapshot
    fill <textbox "What needs> 'Buy milk' --submit
    type 'Walk the dog'
    press Enter
    type 'Call Ines' --submit
    snapshot
    check '#todo-list li:nth-child(1) .toggle'
    dblclick 'text="Walk the dog"'
    snapshot
    fill '.editing .edit' 'Walk the cat' --submit
    hover 'text="Call Ines"'
    snapshot
    click '#todo-list li:nth-child(3) .destroy'
    click <link "Active">
    snapshot
    reload
    snapshot
    close"#;

/// Gives what each line did. `at_end` is called before the browser closes.
fn perform(script: &str, tool: Tool<'_>, mut at_end: impl FnMut()) -> Vec<Outcome> {
    let (placeholder, mut snapshot) = (Regex::new("<([^>]+)>").unwrap(), String::new());
    let perform_line = |line: &str| {
        let mut line = line.to_owned();
        if let Some(found) = placeholder.captures(&line) {
            // A select's options have no refs.
            let target = match found[1].strip_prefix("option ") {
                Some(name) => format!("'role=option[name={name}]'"),
                None => ref_in(&snapshot, &found[1]),
            };
            line = line.replace(&found[0], &target);
        }
        if line == "close" {
            at_end();
        }
        let outcome = tool(&line);
        if line == "snapshot" {
            snapshot.clone_from(&outcome.stdout);
        }
        outcome
    };
    script.trim().lines().map(str::trim).map(perform_line).collect()
}

/// Asserts the same statuses and sections, and enough equal lines.
fn compare(name: &str, script: &str, theirs: &[Outcome], ours: &[Outcome]) {
    let interactive = Regex::new(r"^\s*- '?(button|checkbox|combobox|link|listbox|menuitem|option|radio|searchbox|slider|spinbutton|switch|tab|textbox|treeitem)\b").unwrap();
    let varying = Regex::new(r"ref=\w+|\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|127\.0\.0\.1:\d+").unwrap();
    let lines = |outcome: &Outcome| -> Vec<String> {
        let yaml = outcome
            .stdout
            .split("```yaml\n")
            .nth(1)
            .unwrap_or_default()
            .split("\n```")
            .next()
            .unwrap();
        yaml.lines().map(|line| varying.replace_all(line, "…").into_owned()).collect()
    };
    let sections = |outcome: &Outcome| -> Vec<String> {
        let titles = ["Error", "Result", "Open tabs", "Modal state", "Snapshot"];
        outcome
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("### "))
            .filter(|title| titles.contains(title))
            .map(str::to_owned)
            .collect()
    };
    // For the interactive lines and for all: how many are equal, and of how many.
    let mut counts = [(0, 0); 2];
    for ((line, theirs), ours) in script.trim().lines().zip(theirs).zip(ours) {
        let shown = format!(
            "{line}\nplaywright-cli:\n{}{}\nRefrain:\n{}",
            theirs.stdout, theirs.stderr, ours.stdout
        );
        assert_eq!((theirs.status, sections(theirs)), (ours.status, sections(ours)), "{shown}");
        for (index, (equal, total)) in counts.iter_mut().enumerate() {
            let [theirs, ours] = [theirs, ours].map(lines);
            let [theirs, ours]: [Vec<&str>; 2] = [&theirs, &ours].map(|all| {
                all.iter()
                    .map(String::as_str)
                    .filter(|line| index == 1 || interactive.is_match(line))
                    .collect()
            });
            *total += theirs.len().max(ours.len());
            for change in TextDiff::from_slices(&theirs, &ours).iter_all_changes() {
                match change.tag() {
                    ChangeTag::Equal => *equal += 1,
                    tag if index == 1 => println!("{tag} {}", change.value()),
                    _ => {}
                }
            }
        }
    }
    let [(equal, total), (all_equal, all)] = counts;
    println!(
        "{name}: {equal} of {total} interactive lines are equal, and {all_equal} of all {all}"
    );
    assert!(total > 25 && equal * 100 >= total * 98);
}

#[test]
fn django_admin_takes_the_same_script() {
    let (playwright, refrain) = (Playwright::default(), Refrain::default());
    let tools: [Tool<'_>; 2] = [&|line| playwright.sh(line), &|line| refrain.sh(line)];
    let [(theirs, their_rows), (ours, our_rows)] = tools.map(|tool| {
        let django = Django::start("4.2");
        django.add_users(&["bob", "alice.bob"]);
        let outcomes = perform(&DJANGO.replace("{base}", &django.base), tool, || ());
        let queries = [
            "SELECT username || ' ' || first_name || ' ' || is_staff || is_active FROM auth_user ORDER BY id",
            "SELECT user_id || ' ' || codename FROM auth_user_user_permissions JOIN auth_permission ON auth_permission.id = permission_id",
            "SELECT object_repr || ' ' || action_flag || ' ' || change_message FROM django_admin_log ORDER BY id",
        ];
        (outcomes, queries.map(|query| django.rows(query)))
    });
    assert_eq!(our_rows, their_rows);
    assert_eq!(our_rows[0], ["admin  11", "alice.bob  01", "carol Carol 10"]);
    assert_eq!(our_rows[1], ["4 view_user"]);
    compare("Django", DJANGO, &theirs, &ours);
}

#[test]
fn todomvc_takes_the_same_script() {
    let (playwright, refrain) = (Playwright::default(), Refrain::default());
    let tools: [Tool<'_>; 2] = [&|line| playwright.sh(line), &|line| refrain.sh(line)];
    let [(theirs, their_effects), (ours, our_effects)] = tools.map(|tool| {
        let (site, mut stored) = (real::todomvc(), String::new());
        let script = TODOMVC.replace("{base}", site.base()).replace("{framework}", "angularjs");
        let outcomes = perform(&script, tool, || stored = tool("localstorage-list").stdout);
        let requests = site
            .requests()
            .into_iter()
            .map(|request| format!("{} {}", request.method, request.path));
        (outcomes, (requests.collect::<BTreeSet<_>>(), stored))
    });
    assert_eq!(our_effects, their_effects);
    super::has(
        &our_effects.1,
        &[r#"{"title":"Buy milk","completed":true},{"title":"Walk the cat","completed":false}]"#],
    );
    compare("TodoMVC", TODOMVC, &theirs, &ours);
}

#[test]
fn each_loads_the_state_that_the_other_saved() {
    let (playwright, refrain, site) =
        (Playwright::default(), Refrain::default(), refrain_tests::Site::start());
    site.page("/", "<script>note(`${localStorage.who} ${document.cookie}`)</script>")
        .page("/quiet", "");
    let tools: [(&str, Tool<'_>); 2] =
        [("theirs", &|line| playwright.sh(line)), ("ours", &|line| refrain.sh(line))];
    let folders = [playwright.folders.path(""), refrain.path("")];
    for (name, tool) in tools {
        for line in [
            "open {base}/quiet",
            "cookie-set a {name}",
            "cookie-set b {name} --httpOnly --expires 4000000000",
            "localstorage-set who {name}",
            "state-save {name}.json",
        ] {
            tool(&site.fill_in(&line.replace("{name}", name))).succeeds();
        }
    }
    for (own, other) in [(0, 1), (1, 0)] {
        let ((_, tool), (name, _)) = (tools[own], tools[other]);
        std::fs::copy(folders[other].join(format!("{name}.json")), folders[own].join("given.json"))
            .unwrap();
        for line in ["open", "state-load given.json", "goto {base}/"] {
            tool(&site.fill_in(line)).succeeds();
        }
        site.wait_for(&format!("{name} a={name}"));
        assert_eq!(site.requests().last().unwrap().cookie("b"), Some(name));
    }
}

#[test]
fn each_of_its_commands_is_there_or_says_what_to_use() {
    let (help, refrain) = (Playwright::default().sh("--help").stdout, Refrain::default());
    let manual =
        std::fs::read_to_string(refrain_tests::checkout().join("docs/browsing.md")).unwrap();
    let names: Vec<_> = help
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !name.starts_with('-'))
        .collect();
    assert!(names.len() > 90, "{help}");
    for name in names {
        let outcome = refrain.sh(&format!("-s=a {name} --help"));
        if outcome.status != Some(0) {
            outcome.exits(1).says("is unsupported");
        }
        assert!(
            manual.contains(&format!("`{name}`")) || manual.contains(&format!("`{name} ")),
            "{name} is not in the manual"
        );
    }
}
