//! Secrets and typed passwords. The harness fails a test whose output or files hold one.

use refrain_tests::{Case, Reply};

use super::{has, lacks};

const PASSWORD: &str = "plum&Tuba 41/x";
const LOGIN: &str = r#"<form method=post action=/login><input name=user aria-label=User><input name=password type=password aria-label=Password>
    <button type=button onclick="one('[name=password]').type = 'text'">Show</button><button>Sign in</button></form><iframe src="{other}/frame"></iframe>"#;

/// A site that repeats the password wherever it can.
fn careless() -> Case {
    let case = Case::new(LOGIN);
    case.site.page("/frame", "<input type=password aria-label=Foreign>");
    case.site.route("POST /login", |request| {
        let password = request.field("password").unwrap();
        let text = password.replace('&', "&amp;");
        Reply::page(&format!("<title>{text}</title><p>{text}</p><a href='/?p={text}'>x</a><script>localStorage.p = `{password}`; console.error(`{password}`); fetch('/?' + encodeURIComponent(`{password}`))</script>"))
    });
    case
}

fn look_everywhere(case: &Case) {
    case.ok("click text=Show\nsnapshot\nscreenshot --annotate\nclick 'text=Sign in'");
    let sent = case.site.requests().into_iter().find(|request| request.method == "POST").unwrap();
    assert_eq!(sent.field("password").as_deref(), Some(PASSWORD));
    let number = case.ok("--raw requests --filter login").split('.').next().unwrap().to_owned();
    has(&case.ok(&format!("request-body {number}")), &["password=••••••"]);
    case.ok(&format!("response-body {number}\nsnapshot --json\nmarkdown\nconsole\nrequests\nlocalstorage-list\ntab-list\nfind plum\ngenerate-locator p"));
    has(&case.ok("state-save"), &["keeps a secret"]);
}

#[test]
fn a_secret_is_entered_and_never_shown() {
    let case = careless();
    case.refrain.secret("pw", PASSWORD);
    case.ok("open {base}/\nfill label=Password --secret pw");
    has(&case.ok("snapshot"), &["[ref=e4]: ••••••"]);
    for line in [
        "press Backspace",
        "type x",
        "keydown Backspace",
        "mousedown",
        "eval 1",
        "route '**' --body x",
    ] {
        case.sh(&format!("{line} --json")).fails(5, "E_SANDBOX");
    }
    look_everywhere(&case);
}

#[test]
fn a_password_given_as_text_is_never_shown_either() {
    for line in ["fill label=Password --stdin", "type --stdin"] {
        let case = careless().open("");
        case.refrain.watch_for(PASSWORD).ok("click label=Password");
        case.refrain.pipe(&format!("{PASSWORD}\r\n"), line);
        case.ok("eval 'one(\"[name=password]\").value'");
        look_everywhere(&case);
    }
}

#[test]
fn a_weak_password_is_hidden_where_it_is_one() {
    let case = careless().open("--writes ask");
    case.refrain.watch_for("qwxz").ok("fill label=Password qwxz\nclick text=Show\nsnapshot");
    case.sh("click 'text=Sign in'").exits(3);
    has(&case.ok("approvals"), &["password=••••••"]);
}

#[test]
fn a_secret_goes_only_where_it_belongs() {
    let case = careless();
    case.refrain.secret("pw", PASSWORD);
    case.ok("open {base}/");
    case.sh("fill label=User --secret pw --json").fails(5, "E_SANDBOX").says("--any-field");
    case.sh("fill label=Foreign --secret pw --json").fails(5, "E_SITE_DENIED");
    case.sh("fill label=Password --secret other --json")
        .fails(1, "E_SECRET")
        .says("REFRAIN_SECRET_OTHER");
    case.ok("fill label=User --secret pw --any-field\nsecret add pw --site {other} -- false");
    case.sh("fill label=Password --secret pw --json").fails(5, "E_SITE_DENIED");
    case.ok("click label=Foreign\ntype --secret pw");
    case.ok("open {base}/\neval 1");
    case.sh("fill label=Foreign --secret pw --json").fails(5, "E_SANDBOX").says("has run `eval`");
}

#[test]
fn pictures_do_not_depend_on_the_secret_that_the_page_shows() {
    let pictures = ["iiii-Heron-quartz-1111", "iiii-Heron-quartz-2222"].map(|secret| {
        let case = Case::new("<input type=password aria-label=Password oninput=\"one('p').textContent = this.value\"><button>Away</button><p style='margin-top:2000px'></p>");
        case.refrain.secret("pw", secret);
        case.ok("open {base}/\nfill label=Password --secret pw\nclick button\nscreenshot --full-page --filename all.png\nscreenshot p --filename part.png");
        case.sh("pdf --json").fails(5, "E_SANDBOX");
        lacks(&case.ok("snapshot"), &["iiii"]);
        let read = |name| std::fs::read(case.refrain.path(name)).unwrap();
        (read("all.png"), read("part.png"))
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn pictures_do_not_depend_on_a_weak_password_that_is_shown() {
    let pictures = ["qwxz", "zxwq"].map(|password| {
        let case = careless().open("");
        case.ok(&format!("fill label=Password {password}\nclick text=Show"));
        case.ok("screenshot --filename shown.png");
        std::fs::read(case.refrain.path("shown.png")).unwrap()
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn a_part_of_a_secret_cannot_be_copied_key_by_key() {
    let case = Case::new(
        "<input type=password aria-label=Password oninput=\"one('b').textContent = this.value\"><b></b><input aria-label=Notes>",
    );
    case.refrain.secret("pw", "alpha-bravo-charlie").watch_for("bravo");
    case.ok("open {base}/\nfill label=Password --secret pw\ndblclick b\nkeydown Control\nkeydown c\nkeyup c\nkeyup Control");
    case.sh("click label=Notes middle").exits(5);
    case.ok("click label=Notes\npress Control+v\nsnapshot");
}

#[test]
fn a_question_says_when_a_mask_may_hide_something_else() {
    let case = careless().open("--writes ask");
    case.ok("fill label=Password DE89-other-account");
    let question = case
        .sh("fetch /pay --form to=DE89-other-account --form amount=9999 --form pw=999 --json")
        .json()["question"]
        .clone();
    assert_eq!(question["body"], "to=••••••\namount=9999\npw=••••••");
    has(question["reason"].as_str().unwrap(), &["Take care"]);
}
