//! Where secrets come from, and where they may go. The harness searches all files for them afterwards.

mod codes;
mod echoes;

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use base64::prelude::{BASE64_STANDARD, Engine};
use refrain_tests::{Case, Process, Refrain, Reply, binary, program};
use sha2::{Digest, Sha256};

const PASSWORD: &str = "yew&Root (3)/ü!";
const LOGIN: &str = "<form method=post action=/login><label>User <input name=user></label>
    <label>Password <input type=password name=password></label><button>Log in</button></form>";
const STEPS: [&str; 2] =
    [r#"fill: label "Password", secret: password"#, r#"click: button "Log in""#];

fn login_with(secret: &str) -> Case {
    let case = Case::new(LOGIN).with(&format!("secrets: [{secret}]")).with("allow: [POST /login]");
    case.refrain.watch_for(PASSWORD);
    case
}

fn passwords_received(case: &Case) -> Vec<String> {
    case.site.requests().iter().filter_map(|request| request.field("password")).collect()
}

#[test]
fn from_the_environment() {
    let case = login_with("password");
    case.refrain.secret("password", PASSWORD);
    case.run(&STEPS).succeeds();
    assert_eq!(passwords_received(&case), [PASSWORD]);
}

#[test]
fn from_the_first_line_of_a_command() {
    let case = login_with("password");
    case.refrain.env("VAULT", format!("{PASSWORD}\r\nnotes"));
    case.refrain.call(&["secret", "add", "password", "--", "printenv", "VAULT"]).succeeds();
    case.run(&STEPS).succeeds();
    case.refrain.unset("VAULT");
    case.run(&STEPS).fails(2, "E_SECRET").says("printenv VAULT");
    case.refrain.call(&["secret", "remove", "password"]).succeeds();
    case.run(&STEPS).fails(2, "E_SECRET").says("is missing");
    assert_eq!(passwords_received(&case), [PASSWORD]);
}

#[test]
fn from_a_hidden_prompt() {
    let case = login_with("password");
    let terminal = case.write_flow(&STEPS).refrain.in_terminal(&["run", "flow.yaml"]);
    terminal.wait_for("Secret password:");
    terminal.type_line(PASSWORD);
    assert!(!terminal.wait().succeeds().stdout.contains("Root"));
    assert_eq!(passwords_received(&case), [PASSWORD]);
}

/// A session bus of the test's own, with an unlocked keyring on it.
fn start_keychain(refrain: &Refrain) -> Process {
    let script = "echo unlock | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
        until dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner \
            string:org.freedesktop.secrets >/dev/null; do kill -0 $! || exit; sleep 0.05; done
        echo $DBUS_SESSION_BUS_ADDRESS; wait";
    let mut command = refrain.command(program("dbus-run-session"));
    command
        .args(["--", "sh", "-c", script])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .process_group(0);
    for name in ["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"] {
        command.env(name, refrain.temporary());
    }
    let (mut bus, mut address) = (Process::start(&mut command), String::new());
    BufReader::new(bus.0.stdout.take().unwrap()).read_line(&mut address).unwrap();
    assert!(address.starts_with("unix:"), "the keyring did not start");
    refrain.env("DBUS_SESSION_BUS_ADDRESS", address.trim());
    bus
}

#[test]
fn from_the_keychain() {
    let case = login_with("password");
    let _keychain = start_keychain(&case.refrain);
    let mut add = case.refrain.command(binary());
    let mut adding = add
        .args(["secret", "add", "password"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    writeln!(adding.stdin.take().unwrap(), "{PASSWORD}").unwrap();
    assert!(adding.wait().unwrap().success());
    case.refrain.call(&["secret", "list"]).says("password: in the keychain");
    case.run(&STEPS).succeeds();
    case.refrain.call(&["secret", "remove", "password"]).succeeds();
    case.run(&STEPS).fails(2, "E_SECRET");
    assert_eq!(passwords_received(&case), [PASSWORD]);
}

#[test]
fn with_no_keychain_the_other_ways_are_named() {
    let refrain = Refrain::default();
    let terminal = refrain.watch_for(PASSWORD).in_terminal(&["secret", "add", "password"]);
    terminal.wait_for("Secret password:");
    terminal.type_line(PASSWORD);
    terminal.wait().exits(2).says("REFRAIN_SECRET_PASSWORD");
    refrain.call(&["secret", "add", "password", PASSWORD]).exits(2).says("must not be an argument");
    refrain.call(&["secret", "list"]).says("No secrets");
}

#[test]
fn stored_site_beats_the_manifest() {
    let case =
        login_with("{ name: password, sites: ['{base}', '{other}'] }").with("sites: ['{other}']");
    case.refrain.env("VAULT", PASSWORD);
    case.refrain
        .call(&["secret", "add", "password", "--site", case.site.base(), "--", "printenv", "VAULT"])
        .succeeds();
    case.run(&["goto: '{other}/'", STEPS[0]]).fails(5, "E_SITE_DENIED");
    case.run_with(&STEPS, &["--base", case.site.other()]).fails(5, "E_SITE_DENIED");
    case.run(&STEPS).succeeds();
    assert_eq!(passwords_received(&case), [PASSWORD]);
}

#[test]
fn ordinary_field_must_be_asked_for() {
    let steps = [r#"fill: label "User", secret: password"#, STEPS[1]];
    let [refused, asked] = ["password", "{ name: password, into: [field] }"].map(login_with);
    refused.refrain.secret("password", PASSWORD);
    refused.run(&steps).fails(5, "E_SANDBOX");
    refused.saw(&[]);
    asked.refrain.secret("password", PASSWORD);
    asked.run(&steps).succeeds();
    assert!(
        asked
            .site
            .requests()
            .iter()
            .any(|request| request.field("user").as_deref() == Some(PASSWORD))
    );
}

/// RFC 6238 with SHA-256 and eight digits, written apart from the library that makes the codes.
fn code_at(key: &[u8], seconds: u64) -> String {
    let pad =
        |with: u8| (0..64).map(|index| key.get(index).unwrap_or(&0) ^ with).collect::<Vec<_>>();
    let inner =
        Sha256::new().chain_update(pad(0x36)).chain_update((seconds / 30).to_be_bytes()).finalize();
    let hash = Sha256::new().chain_update(pad(0x5c)).chain_update(inner).finalize();
    let word = hash[usize::from(hash[31] & 15)..][..4].try_into().unwrap();
    format!("{:08}", (u32::from_be_bytes(word) & 0x7fff_ffff) % 100_000_000)
}

#[test]
fn totp_code_is_one_that_the_server_accepts() {
    let case = login_with("{ name: password, totp: true }").with("outputs: [verdict]");
    let seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    case.refrain.watch_for(seed).secret(
        "password",
        &format!("otpauth://totp/shop?secret={seed}&algorithm=SHA256&digits=8"),
    );
    case.site.route("/login", |request| {
        let (now, code) = (
            std::time::UNIX_EPOCH.elapsed().unwrap().as_secs(),
            request.field("password").unwrap(),
        );
        let is_right = [now, now - 30]
            .iter()
            .any(|seconds| code_at(b"12345678901234567890", *seconds) == code);
        Reply::page(&format!("<b>{code} is {is_right}</b>"))
    });
    let steps = [STEPS[0], STEPS[1], r#"read: css "b", as: verdict"#];
    assert_eq!(case.run(&steps).succeeds().output("verdict"), "•••••• is true");

    case.refrain.secret("password", "gezd gnbv gy3t qojq");
    case.run(&steps).succeeds();
    let code = passwords_received(&case).pop().unwrap();
    assert!(code.len() == 6 && code.parse::<u32>().is_ok(), "{code}");
    case.refrain.secret("password", PASSWORD);
    case.run(&steps).fails(2, "E_SECRET").says("not a valid TOTP seed");
}

#[test]
fn basic_goes_to_its_own_site_alone() {
    let case = login_with("{ name: password, basic: dana }").with("sites: ['{other}']");
    let token = BASE64_STANDARD.encode(format!("dana:{PASSWORD}"));
    case.refrain.secret("password", PASSWORD).watch_for(&token);
    let challenge = Reply::status(401).with_header("www-authenticate", "Basic realm=\"shop\"");
    case.site
        .page("/", "<img src={other}/picture><a href=/away>Away</a>")
        .reply("/picture", challenge);
    case.site
        .reply("/away", Reply::redirect(302, &format!("{}/landing", case.site.other())))
        .page("/landing", "Landed");
    case.run_with(
        &[r#"click: link "Away""#, r#"expect: text "Landed""#],
        &["--save-har", "site.har"],
    )
    .succeeds();
    let requests = case.site.requests();
    assert!(requests.iter().filter(|request| request.is_to_other()).count() >= 2);
    for request in requests {
        let expected = (!request.is_to_other()).then(|| format!("Basic {token}"));
        assert_eq!(request.header("authorization"), expected.as_deref(), "{}", request.path);
    }
}
