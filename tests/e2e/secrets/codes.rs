//! One-time codes, which a site accepts only once.

use std::collections::HashSet;

use super::{STEPS, login_with, passwords_received};

#[test]
fn no_code_is_sent_twice_by_rows_or_processes() {
    let case = login_with("{ name: password, totp: true }").with("params: { row: string }");
    let key = "gezdgnbvgy3tqojqgezdgnbvgy3tqojq";
    let address = "otpauth://totp/Contoso%3Aal%40contoso.com?issuer=Microsoft&digits=8&period=8";
    case.refrain.secret("password", &format!("{address}&secret={key}"));
    case.refrain.watch_for(key).watch_for(&key.to_uppercase()).watch_for("12345678901234567890");
    case.write_flow(&STEPS).refrain.write("rows.csv", "row\na\nb\nc\n");
    let all = [
        case.refrain.spawn(&["batch", "flow.yaml", "rows.csv", "--jobs", "2"]),
        case.refrain.spawn(&["run", "flow.yaml", "-p", "row=d", "--json"]),
        case.refrain.spawn(&["run", "flow.yaml", "-p", "row=e", "--json"]),
    ];
    all.into_iter().for_each(|running| drop(running.wait().succeeds()));
    let codes = passwords_received(&case);
    assert_eq!((codes.len(), codes.iter().collect::<HashSet<_>>().len()), (5, 5), "{codes:?}");
    for code in &codes {
        case.refrain.watch_for(code);
    }
}
