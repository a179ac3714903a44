//! A whole task on a stock Django admin: recorded, compiled, and replayed for another user.

use refrain_tests::real::Django;
use refrain_tests::{Browser, Refrain, recording};

use super::person::{FLOW, Person, has_lines};

const NEW_PASSWORD: &str = "kiwi-Oboe-73!";
const OTHERS: [&str; 2] = ["admin", "alice.bob"];

#[test]
fn recorded_task_adds_and_deletes_another_user_only_when_approved() {
    let (person, django) = (Person::at(""), Django::start("4.2"));
    django.add_users(&OTHERS[1..]);
    person.refrain.watch_for(Django::PASSWORD).watch_for(NEW_PASSWORD);
    person.forward_to(&django.base);

    let recording = person.record_from("/admin/auth/user/", &[]);
    person.fill("#id_username", "admin").fill("#id_password", Django::PASSWORD).click("Log in");
    person.click("Add user").sees("#id_password1");
    person.fill("#id_username", "carol").press("Tab").desktop.type_text(NEW_PASSWORD);
    person.fill("#id_password2", NEW_PASSWORD).click("Save").sees("History");
    person.click("Users").causes("POST /admin/auth/user/add/");
    wait_for_page(&person, "/admin/auth/user/", 2);
    person.fill("#searchbar", "carol").press("Return").sees("3 total");
    person.click("carol");
    wait_for_page(&person, "/admin/auth/user/3/change/", 2);
    person.desktop.scroll(person.hover("#id_email"), 30);
    person.click("Delete").click("Yes, I’m sure");
    wait_for_page(&person, "/admin/auth/user/", 4);
    let flow = person.finish(recording);
    assert_eq!(django.users(), OTHERS);
    has_lines(
        &flow,
        &[
            "POST /admin/login/",
            r#"fill: label "Username:""#,
            "value: ${login_username}",
            "gate: save",
            "POST /admin/auth/user/add/ -> 3xx",
            r#"click: link "${username}""#,
            "gate: delete",
            "POST /admin/auth/user/*/delete/ -> 3xx",
        ],
    );

    person.refrain.env("REFRAIN_BROWSER", Browser::Shell.path());
    person.refrain.call(&["compile", FLOW, "-o", "task.wasm"]).succeeds();
    adds_and_deletes_bob(&person.refrain, &django, "task.wasm");
}

#[test]
fn shipped_recording_adds_and_deletes_a_user() {
    let django = Django::start("4.2");
    django.add_users(&OTHERS[1..]);
    adds_and_deletes_bob(
        &Refrain::default(),
        &django,
        &recording("django-add-and-delete-user.yaml"),
    );
}

fn adds_and_deletes_bob(refrain: &Refrain, django: &Django, task: &str) {
    refrain.secret("password", Django::PASSWORD).secret("new_password", NEW_PASSWORD);
    let run = |options: &[&str]| {
        refrain.run(&[&[task, "--base", &django.base, "-p", "username=bob"], options].concat())
    };
    let before = history(django).len();
    run(&[]).fails(3, "E_APPROVAL_REQUIRED");
    assert_eq!(
        (django.users(), history(django).len()),
        (OTHERS.map(String::from).to_vec(), before)
    );
    run(&["--approve", "save", "--approve", "delete"]).succeeds();
    assert_eq!(django.users(), OTHERS);
    assert_eq!(history(django)[before..], ["added bob", "deleted bob"]);
}

/// Django's own log of what was done in the admin.
fn history(django: &Django) -> Vec<String> {
    let database = rusqlite::Connection::open(django.database()).unwrap();
    let query = "SELECT CASE action_flag WHEN 1 THEN 'added ' WHEN 2 THEN 'changed ' ELSE 'deleted ' END || object_repr
        FROM django_admin_log ORDER BY id";
    let mut statement = database.prepare(query).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// Waits until the page at this path has been shown so many times.
fn wait_for_page(person: &Person, path: &str, times: usize) {
    refrain_tests::wait_until(&format!("{path} to be shown"), || {
        let requests = person.site.requests();
        let reports = requests.iter().filter(|request| {
            request.path == "/layout" && request.field("page").as_deref() == Some(path)
        });
        reports.filter(|report| report.field("serial").as_deref() == Some("1")).count() >= times
    });
}
