//! What company sites and machines have: certificates, federated sign-in and a confined browser.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use refrain_tests::{Browser, Case, Reply, Site, output_of};
use tempfile::TempDir;

const SHOP: &str = r#"<button onclick="send('/pay')">Pay</button>"#;
const PAY: [&str; 1] = [r#"click: button "Pay", gate: pay, writes: [POST /pay]"#];

/// A root, an intermediate, a site and a user, and a home folder whose store has the first and the last.
const AUTHORITY: &str = r#"set -e
make() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$name -keyout $name.key -out $name.pem "$@"; }
make root
make middle -CA root.pem -CAkey root.key
leaf="-addext basicConstraints=CA:FALSE"
make site -CA middle.pem -CAkey middle.key $leaf -addext subjectAltName=IP:127.0.0.1 -addext "authorityInfoAccess=caIssuers;URI:$0"
make user -CA root.pem -CAkey root.key $leaf
cat site.pem middle.pem >chain.pem
openssl x509 -in middle.pem -outform der -out middle.der
openssl pkcs12 -export -in user.pem -inkey user.key -passout pass: -out user.p12
mkdir -p .pki/nssdb
certutil -N -d sql:.pki/nssdb --empty-password
certutil -A -d sql:.pki/nssdb -n root -t C,, -i root.pem
pk12util -i user.p12 -d sql:.pki/nssdb -W ''
"#;

fn authority(issuer_url: &str) -> TempDir {
    let home = TempDir::new().unwrap();
    output_of(Command::new("sh").args(["-c", AUTHORITY, issuer_url]).current_dir(home.path()));
    home
}

#[test]
fn a_missing_intermediate_is_fetched_and_nothing_else_of_its_host() {
    let issuer = Site::start();
    let home = authority(&issuer.url("/middle.der"));
    let file = |name: &str| home.path().join(name);
    let certificate = std::fs::read(file("middle.der")).unwrap();
    issuer.reply("/middle.der", Reply::bytes("application/pkix-cert", certificate));
    for browser in [Browser::Shell, Browser::Full] {
        let site = Site::certified(&file("site.pem"), &file("site.key"), None);
        let leaks =
            format!("<img src={0}/middle.der?a><link rel=prefetch href={0}/b>", issuer.base());
        let case = Case::of(browser, site, &format!("{leaks}{SHOP}"));
        case.refrain.env("HOME", home.path());
        case.run_with(&PAY, &["--yes"]).succeeds();
        case.saw(&["POST /pay"]);
    }
    let asked: Vec<_> =
        issuer.requests().iter().map(|own| format!("{}{}", own.path, own.query)).collect();
    assert!(!asked.is_empty() && asked.iter().all(|own| own == "/middle.der"), "{asked:?}");
}

#[test]
fn a_client_certificate_goes_only_to_the_site_that_is_named() {
    let home = authority("http://unused.invalid/");
    let file = |name: &str| home.path().join(name);
    let site = Site::certified(&file("chain.pem"), &file("site.key"), Some(&file("root.pem")));
    let case = Case::of(Browser::Shell, site, SHOP);
    case.refrain.env("HOME", home.path()).unset("REFRAIN_BROWSER");
    case.run_with(&PAY, &["--yes"]).fails(1, "E_NAVIGATION").says("--client-certificate");
    assert!(case.site.requests().is_empty());
    let named = format!("{}=user", case.site.base());
    case.run_with(&PAY, &["--yes", "--client-certificate", &named]).succeeds();
    case.saw(&["POST /pay"]);
}

#[test]
fn a_site_that_prefers_fedcm_signs_in_through_its_popup() {
    let page = r#"<button onclick="'IdentityCredential' in window ? note('fedcm') : window.open('/provider')">Sign in</button>"#;
    for browser in [Browser::Shell, Browser::Full] {
        let case = Case::on(browser, page);
        case.site.page("/provider", "<button onclick=\"note('popup')\">Continue</button>");
        case.run(&[r#"click: button "Sign in", opens: tab"#, r#"click: button "Continue""#])
            .succeeds();
        case.saw(&["popup"]);
    }
}

#[test]
fn a_snap_with_a_temporary_folder_of_its_own_downloads() {
    let case =
        Case::new("<a href=/bill.pdf>Bill</a>").with("capabilities: [download]\noutputs: [bill]");
    case.site.reply("/bill.pdf", Reply::bytes("application/pdf", "%PDF-1.1 a bill"));
    let (refrain, shell) = (&case.refrain, Browser::Shell.path());
    let confined = format!(
        "#!/bin/sh\nexec unshare -rm sh -c 'mount -t tmpfs none {} && exec \"$@\"' - {} --no-sandbox \"$@\"",
        refrain.temporary().display(),
        shell.display()
    );
    std::fs::create_dir(refrain.path("bin")).unwrap();
    refrain.write("bin/snap", confined);
    std::fs::set_permissions(refrain.path("bin/snap"), PermissionsExt::from_mode(0o700)).unwrap();
    symlink(refrain.path("bin/snap"), refrain.path("headless")).unwrap();
    refrain.env("HOME", refrain.path("")).env("REFRAIN_BROWSER", refrain.path("headless"));
    let outcome = case.run(&[r#"click: link "Bill", download: bill"#]).succeeds();
    assert_eq!(
        std::fs::read_to_string(outcome.output("bill").as_str().unwrap()).unwrap(),
        "%PDF-1.1 a bill"
    );
    assert_eq!(refrain.path("snap/headless/common").read_dir().unwrap().count(), 0);
}
