//! One question, about the right thing.

mod questions;
mod reads;
mod site_rules;
mod sockets;

use refrain_tests::Case;

/// Each call is a POST to one address. The server's log has the methods.
const RPC: &str = r#"<script>
    const call = (method) => ({ method, params: [] });
    const rpc = (...methods) => fetch('/rpc', { method: 'POST', body: JSON.stringify(methods[1] ? methods.map(call) : call(methods[0])) });
</script>"#;

fn rpc_case(html: &str) -> Case {
    Case::new(&format!("{RPC}{html}"))
}

/// The methods of the calls that the server has had, sorted.
fn calls(case: &Case) -> Vec<String> {
    case.site.wait_until_idle();
    let method = regex::Regex::new(r#""method":"([^"]*)""#).unwrap();
    let bodies: String = case.site.requests().iter().map(refrain_tests::Request::text).collect();
    let mut methods: Vec<_> =
        method.captures_iter(&bodies).map(|found| found[1].to_owned()).collect();
    methods.sort();
    methods
}
