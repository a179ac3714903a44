//! A GraphQL query that a macro or an agent composes is a read only at a known endpoint.

use refrain_tests::{Case, Reply};
use serde_json::json;

const QUERY: &str = r#"--body-json '{"query":"{a}"}' --json"#;
const QUERYING_PAGE: &str =
    r#"<script>send('/v1/graphql', '{"query":"{me}"}').then(() => show('Ready'))</script>"#;

fn query(path: &str) -> String {
    format!("await page.fetch('{path}', {{ method: 'POST', json: {{ query: '{{a}}' }} }});")
}

#[test]
fn a_session_that_only_reads_queries_only_known_endpoints() {
    let case = Case::new(QUERYING_PAGE).open("--writes deny");
    case.ok("expect --text Ready");
    for path in ["/orders/17/cancel.graphql", "/cancel;graphql", "/delete.php/graphql"] {
        case.sh(&format!("fetch '{path}' {QUERY}")).fails(3, "E_DENIED");
    }
    for path in ["/graphql", "/api/graphql", "/v1/graphql"] {
        case.sh(&format!("fetch {path} {QUERY}")).succeeds();
    }
    case.site.reply("/v1/graphql", Reply::redirect(307, "/cancel.graphql"));
    case.sh(&format!("fetch /v1/graphql {QUERY}")).fails(3, "E_DENIED");
    let script = r#"send("/cancel.graphql", JSON.stringify({ query: "{b}" })).catch(() => 0)"#;
    case.refrain.call(&["eval", script, "--json"]).fails(3, "E_DENIED");
    let own = "POST /v1/graphql";
    case.closes_having_seen(&[own, "POST /graphql", "POST /api/graphql", own, own]);
}

#[test]
fn a_macros_query_is_held_elsewhere_and_where_a_gate_names_the_path() {
    let (case, able) = (Case::new(QUERYING_PAGE), json!({ "capabilities": ["fetch"] }));
    let gated = json!({ "capabilities": ["fetch"], "gates": { "cancel": ["POST /v1/graphql"] } });
    for (manifest, path) in [(able, "/orders/graphql"), (gated, "/v1/graphql")] {
        let body = format!("await page.getByText('Ready').waitFor(); {}", query(path));
        case.run_script(manifest, &body, &[]).fails(3, "E_APPROVAL_REQUIRED");
    }
    case.saw(&["POST /v1/graphql"; 2]);
}

#[test]
fn a_query_is_in_the_report_and_is_no_write() {
    let case = Case::new("");
    let manifest = json!({ "capabilities": ["fetch"], "graphql": ["/data"] });
    let done = case.run_script(manifest, &query("/data"), &[]).succeeds();
    case.saw(&["POST /data"]);
    assert_eq!(case.refrain.runs()[0]["writes"], json!([]));
    case.refrain.call(&["report", &done.run_id(), "-o", "report.html"]).succeeds();
    let report = case.refrain.read("report.html");
    assert!(report.contains(">query</span>") && report.contains("data</code>"), "{report}");
}
