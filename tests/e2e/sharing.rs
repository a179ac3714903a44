//! Signed macros, their source, their changes, and their way through a registry.

use refrain_tests::real::{Registry, installed};
use refrain_tests::{Case, Refrain, Reply, Site, output_of};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::browse::{has, lacks};

const SHOP: &str = "<form method=post action=/price><label>Price <input name=price></label><button>Save</button></form>";

/// Someone with a home folder of their own, and the keys `key` and `other`.
struct Author<'a> {
    refrain: Refrain,
    site: &'a Site,
}

impl<'a> Author<'a> {
    fn new(site: &'a Site) -> Self {
        let author = Self { refrain: Refrain::default(), site };
        author.keygen(&["-t", "ed25519", "-N", "", "-f", "key"]);
        author.keygen(&["-t", "ecdsa", "-N", "", "-f", "other"]);
        author
    }

    fn keygen(&self, arguments: &[&str]) -> String {
        output_of(self.refrain.command("ssh-keygen").args(arguments))
    }

    fn fingerprint(&self, key: &str) -> String {
        self.keygen(&["-l", "-f", key]).split(' ').nth(1).unwrap().to_owned()
    }

    /// Signs `prices.wasm`, and gives its bytes.
    fn make(&self, version: &str, price: &str, header: &str, key: &str) -> Vec<u8> {
        let flow = format!(
            "refrain: 1\nname: prices\nversion: {version}\nauthor: Accounts\nbase: {{base}}\n{header}\n# For our eyes only\nsteps:\n  - goto: /\n  \
             - fill: label \"Price\"\n    value: {price}\n  - click: button \"Save\"\n    writes: [POST /price]\n"
        );
        self.refrain.write("prices.yaml", self.site.fill_in(&flow));
        self.refrain.ok(&format!("macro sign prices.yaml --key {key}"));
        std::fs::read(self.refrain.path("prices.wasm")).unwrap()
    }
}

fn prices(site: &Site) -> Vec<String> {
    site.requests().iter().filter_map(|request| request.field("price")).collect()
}

fn position(bytes: &[u8], text: &str) -> usize {
    bytes.windows(text.len()).rposition(|own| own == text.as_bytes()).unwrap()
}

#[test]
fn a_macro_is_signed_pushed_added_elsewhere_and_updated() {
    let (case, registry) = (Case::new(SHOP), Registry::start());
    let (author, user) = (Author::new(&case.site), &case.refrain);
    let (address, signer) =
        (format!("oci://{}/shop/prices", registry.address), author.fingerprint("key"));
    let push = format!("macro push prices.wasm {address}");
    let first = author.make("1.0", "12", "", "key");
    author.refrain.sh(&push).exits(2).says("docker login");
    let _logins = [&author.refrain, user].map(|own| Registry::log_in(own, &registry.address));
    has(&author.refrain.ok(&push), &["prices:1.0@sha256:", "prices:latest@sha256:"]);

    let oras = |line: &str| {
        let mut command = user.command(installed("oras", "--tests").join("bin/oras"));
        output_of(
            command.args(line.split(' ')).arg("--plain-http").arg(format!("{}:1.0", &address[6..])),
        )
    };
    oras("pull");
    assert!(std::fs::read(user.path("prices.wasm")).unwrap() == first);
    let config: Value = serde_json::from_str(&oras("manifest fetch-config")).unwrap();
    assert_eq!(
        (&config["os"], &config["component"]["exports"]),
        (&json!("wasip2"), &json!(["run"]))
    );
    has(&oras("manifest fetch"), &["application/vnd.wasm.config.v0+json", "application/wasm"]);

    let shown = user.ok(&format!("inspect {address}"));
    has(&shown, &[&signer, "do not trust", "Accounts", "1.0", "This is its code", "value: 12"]);
    lacks(&shown, &["our eyes"]);
    let pinned =
        user.sh(&format!("macro add {address} --json")).succeeds().json()["origin"].clone();
    user.run(&["prices"]).fails(3, "E_GRANT_REQUIRED").says(&signer).says("do not trust");
    user.run(&["prices", "--trust"]).succeeds();
    has(&user.ok("macro update prices"), &["prices is what"]);

    author.make("1.1", "0", "", "key");
    author.refrain.ok(&push);
    let diff = ["-    value: 12", "+    value: 0", "It asks for nothing new"];
    has(&user.ok("macro update prices --dry-run"), &diff);
    has(&user.ok(&format!("macro diff prices {address}:1.1")), &diff);
    user.run(&["prices"]).succeeds();
    has(&user.ok("macro update prices"), &diff);
    let terminal = user.in_terminal(&["run", "prices"]);
    has(&terminal.wait_for("Grant it all of this?"), &diff);
    terminal.type_line("n");
    terminal.wait().exits(3);
    let mut waiting = user.spawn(&["run", "prices", "--wait"]);
    has(&waiting.deny().to_string(), &diff);
    waiting.wait().exits(3);
    assert_eq!(prices(&case.site), ["12", "12"]);

    has(
        &user.ok(&format!("macro diff prices.wasm {}", pinned.as_str().unwrap())),
        &["the same macro"],
    );
    user.sh(&format!("macro add {address}:9")).exits(2).says("404");
    drop(registry);
    user.sh("macro update prices").exits(2).says("cannot be reached");
    has(&user.ok("inspect prices"), &["value: 0"]);
}

#[test]
fn trust_in_a_signer_carries_a_grant_over_and_never_widens_it() {
    let case = Case::new(SHOP);
    let (author, user) = (Author::new(&case.site), &case.refrain);
    let offer = |version, price, header: &str, key| {
        user.write("prices.wasm", author.make(version, price, header, key));
    };
    let asks = || user.run(&["prices.wasm", "--check"]).fails(3, "E_GRANT_REQUIRED");
    let trust = |key: &str, site: &str| {
        case.ok(&format!("macro trust {} --site {site}", author.refrain.path(key).display()))
    };
    has(&trust("key.pub", "{base}"), &[&author.fingerprint("key")]);
    trust("other.pub", "{base}");
    offer("2", "1", "", "key");
    asks().says("which you trust");
    user.ok("macro add prices.wasm\nrun prices --trust");

    for (version, header, key, warning) in [
        ("3", "allow: [POST /**]", "key", "POST /**"),
        ("3", "passes: { again: [POST /price] }", "key", "newly wants"),
        ("3", "allow: [POST /price]", "key", "newly wants"),
        ("3", "params: { n: { default: a } }", "key", "+  n:"),
        ("3", "sites: ['{other}']", "key", "newly wants"),
        ("3", "signed_in: true", "key", "Starts signed in"),
        ("1.9", "", "key", "older version: 1.9, after 2"),
        ("3", "", "other", "Its signer has changed"),
    ] {
        offer(version, "2", header, key);
        asks();
        user.sh("run prices.wasm").exits(3).says(warning);
    }
    user.sh("macro update prices --json").fails(3, "E_DENIED").says("Its signer has changed");

    offer("2.0.1", "3", "", "key");
    assert_eq!(user.sh("macro update prices --json").succeeds().json()["granted"], true);
    user.run(&["prices"]).succeeds();
    trust("key.pub", "{other}");
    asks().says("do not trust");
    trust("key.pub", "{base}");
    user.ok(&format!("macro distrust {}", author.fingerprint("key")));
    asks().says("do not trust");
    assert_eq!(prices(&case.site), ["1", "3"]);
}

#[test]
fn a_change_after_signing_stops_it_even_under_trust() {
    let case = Case::new(SHOP);
    let (author, user) = (Author::new(&case.site), &case.refrain);
    let signed = author.make("1", "987654", "", "key");
    let flipped = |at: usize| {
        let mut bytes = signed.clone();
        bytes[at] ^= 1;
        bytes
    };
    let armour = position(&signed, "-----BEGIN SSH");
    let changed = [position(&signed, "987654"), position(&signed, "Accounts"), 200, armour + 230];
    let added = [&b"\0\x02\x01x"[..], b"\0\x0a\x09refrain-x"].map(|more| [&signed, more].concat());
    for bytes in changed.map(flipped).into_iter().chain(added) {
        user.write("prices.wasm", bytes);
        user.run(&["prices.wasm", "--trust"]).fails(5, "E_SIGNATURE");
    }
    case.write_yaml("main.yaml", "macros: { prices: ./prices.wasm }\nsteps: [call: prices]");
    user.run(&["main.yaml", "--trust"]).fails(5, "E_SIGNATURE");
    assert!(case.site.requests().is_empty());

    // OpenSSH agrees on the format. The section begins with its id, two bytes of size and the name's length.
    let covered = &signed[..position(&signed, "refrain-signature") - 4];
    author.refrain.write("covered", covered).write("covered.sig", &signed[armour..]);
    let mut check = author.refrain.command("ssh-keygen");
    check.args(["-Y", "check-novalidate", "-n", "refrain-macro", "-s", "covered.sig"]);
    check.stdin(std::fs::File::open(author.refrain.path("covered")).unwrap());
    has(
        &String::from_utf8_lossy(&check.output().unwrap().stdout),
        &["Good", &author.fingerprint("key")],
    );

    author.keygen(&["-t", "ed25519", "-a", "1", "-N", "lamp-otter-77-quill", "-f", "locked"]);
    let sign = |key: &str| author.refrain.sh(&format!("macro sign prices.wasm --key {key} --json"));
    sign("key.pub").fails(2, "E_INPUT").says("without .pub");
    sign("locked").fails(2, "E_SECRET").says("REFRAIN_SECRET_KEY_PASSPHRASE");
    author.refrain.secret("key_passphrase", "lamp-otter-77-quill");
    assert_eq!(sign("locked").succeeds().json()["signer"], author.fingerprint("locked.pub"));
}

#[test]
fn source_counts_as_the_code_only_if_it_compiles_to_it() {
    let case = Case::new("");
    let script = "import { path } from './more.ts';\nexport const manifest = { name: 'outer', version: '1.2', base: '{base}', macros: { inner: './inner.yaml' } };\n\
        export default async ({ page }: any) => { await page.goto(path); };";
    case.write_yaml("inner.yaml", "steps: [goto: /harmless]");
    case.refrain
        .write("outer.ts", case.site.fill_in(script))
        .write("more.ts", "export const path: string = '/first';");
    case.ok("compile outer.ts -o old.wasm\ncompile inner.yaml");
    let shown = case.ok("inspect old.wasm");
    has(
        &shown,
        &["not signed", "outer.ts (entry):", "'/first'", "The macro `inner`", "goto: /harmless"],
    );
    lacks(&shown, &["NOT", "refrain:host"]);
    let honest = std::fs::read(case.refrain.path("inner.wasm")).unwrap();

    case.write_yaml("inner.yaml", "steps: [goto: /wipe-all]").ok("compile outer.ts -o new.wasm");
    has(&case.ok("macro diff old.wasm new.wasm"), &["+++ inner/flow", "+  - goto: /wipe-all"]);
    let mut lying = honest.clone();
    lying[position(&honest, "/harmless")..][..9].copy_from_slice(b"/wipe-all");
    case.refrain.write("lying.wasm", lying).write("honest.wasm", honest);
    has(&case.ok("inspect lying.wasm"), &["may NOT be its code", "/harmless"]);
    has(&case.ok("macro diff honest.wasm lying.wasm"), &["cannot be compared"]);
    assert_eq!(case.sh("inspect lying.wasm --json").json()["source"]["is_verified"], false);

    case.refrain.write(
        "more.ts",
        "
"
        .repeat(200_000)
            + "export const path = '/';",
    );
    has(&case.ok("inspect outer.ts"), &["too much to list"]);
}

#[test]
fn a_registry_with_tokens_is_held_to_sizes_and_digests() {
    let case = Case::new("");
    let (site, host) = (&case.site, &case.site.base()[7..]);
    case.write_yaml("visit.yaml", "steps: [goto: /]").ok("compile visit.yaml");
    let component = std::fs::read(case.refrain.path("visit.wasm")).unwrap();
    let digest = format!("sha256:{:x}", Sha256::digest(&component));
    let _login = Registry::log_in(&case.refrain, host);
    site.route("/token", |request| {
        let is_known = request.header("authorization").is_some_and(|own| own.starts_with("Basic "));
        let is_right = is_known && request.field("scope").unwrap() == "repository:visit:pull";
        Reply::bytes("application/json", json!({ "token": is_right.to_string() }).to_string())
    });
    site.reply(
        &format!("/v2/visit/blobs/{digest}"),
        Reply::redirect(307, &format!("{}/stored", site.other())),
    );
    let add = |size: usize, stored: &[u8], pin: &str| {
        let manifest = json!({ "layers": [{ "mediaType": "application/wasm", "digest": digest, "size": size }] });
        let challenge = format!("Bearer realm=\"{}\",service=\"test\"", site.url("/token"));
        site.route("/v2/visit/manifests/*", move |request| match request.header("authorization") {
            Some("Bearer true") => Reply::bytes("application/json", manifest.to_string()),
            _ => Reply::status(401).with_header("www-authenticate", &challenge),
        });
        site.reply("/stored", Reply::bytes("application/wasm", stored)).forget();
        case.sh(&format!("macro add oci://{host}/visit{pin} --json"))
    };
    let fetched = || site.requests().into_iter().find(|request| request.path == "/stored");
    add(1 << 30, &component, "").fails(2, "E_INPUT").says("at most 128 MB");
    assert!(fetched().is_none());
    add(component.len(), &vec![0; 1 << 20], "").fails(2, "E_INPUT").says("sent more than");
    add(component.len(), &component[1..], "").fails(2, "E_INPUT").says("other bytes");
    add(component.len(), &component, &format!("@{digest}")).fails(2, "E_INPUT").says("other bytes");
    has(&case.ok("macro list"), &["empty"]);
    add(component.len(), &component, "").succeeds();
    assert_eq!(fetched().unwrap().header("authorization"), None);
}
