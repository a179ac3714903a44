//! Patterns that name a call, the meaning of names, and the rules that a question offers.

use proptest::prelude::*;
use refrain_language::Match::{No, Unsure, Yes};
use refrain_language::Request;
use refrain_language::format::lint;
use refrain_language::http::pattern::{Meaning, Signature};
use refrain_language::http::request::MessageCause;
use refrain_language::http::site_rules::RuleOffer;

use crate::patterns::{FORM, JSON, fit, post};
use crate::{HEAD, arbitrary};

fn message(payload: &str, follows_press: bool) -> Request {
    let cause = MessageCause::of(payload.as_bytes(), follows_press);
    Request::message(&"wss://shop.test/live".parse().unwrap(), payload.into(), cause)
}

fn soap(calls: &str) -> Request {
    post(
        "/soap",
        "text/xml",
        &format!(
            "<s:Envelope xmlns:s='x'><s:Header><Get/></s:Header><s:Body>{calls}</s:Body></s:Envelope>"
        ),
    )
}

#[test]
fn pattern_names_a_call() {
    let mut headed = post("/", "text/plain", "[1]");
    headed.headers.push(("Next-Action".into(), "7f=2".into()));
    let mut disguised = post("/live", JSON, "{}");
    disguised.method = "WS".into();
    let batch = post("/rpc", JSON, r#"[{"method":"a"},{"method":"b"}]"#);
    for (pattern, request, expected) in [
        (r#"POST / next-action:"7f=2""#, &headed, Yes),
        ("POST / next-action:7f*", &headed, Yes),
        ("POST / next-action:40", &headed, No),
        ("POST / form:save=1", &post("/", FORM, "form%3Asave=1"), Yes),
        ("POST /a/:id.json", &post("/a/17.json", JSON, "{}"), Yes),
        ("POST /a/:id", &post("/a/delete-all", JSON, "{}"), No),
        ("POST /?r=/a/:id", &post("/?r=%2Fa%2F17", JSON, "{}"), Yes),
        ("POST /?r=/a/:id", &post("/?r=/a/17/delete", JSON, "{}"), No),
        ("POST /soap operation=Get", &soap("<m:Get xmlns:m='y'><Drop/></m:Get>"), Yes),
        ("POST /soap operation=Get", &soap("<Drop/>"), No),
        ("POST /soap operation=Get", &soap("<Get/><Drop/>"), Unsure),
        (
            "POST /x operation=a.b",
            &post("/x", "text/xml", "<methodCall><methodName>a.b</methodName></methodCall>"),
            Yes,
        ),
        ("POST /rpc method=b", &batch, Unsure),
        ("POST /rpc method=c", &batch, No),
        ("POST /rpc method=a", &batch.calls()[0], Yes),
        ("POST /t/b", &post("/t/a,b?batch=1", JSON, "{}"), Unsure),
        ("WS /live type=get cause:press", &message(r#"{"type":"get"}"#, true), Yes),
        ("WS /live 0=get", &message(r#"42/room,7["get",{}]"#, false), Yes),
        ("WS /live cause:heartbeat", &message(r#"{"type":"ping"}"#, true), Yes),
        ("WS /live cause:heartbeat", &message("ping the team", true), No),
        ("WS /live cause:heartbeat", &message(r#"42["ack",{"seq":3}]"#, true), Yes),
        ("WS /live cause:heartbeat", &message(r#"{"type":"ack","alarm":3}"#, true), No),
        ("WS /live cause:heartbeat", &message(r#"{"seq":5,"ack":4,"type":"bid"}"#, true), No),
        ("POST /bulk delete=*", &post("/bulk", JSON, r#"{"delete":[{"method":"hard"}]}"#), Unsure),
        ("WS /live", &disguised, No),
    ] {
        assert_eq!(fit(pattern, request), expected, "{pattern} {request:?}");
    }
}

#[test]
fn name_reads_only_if_nothing_in_the_call_writes() {
    use Meaning::{Reads, Unknown, Writes};
    for (url, body, expected) in [
        ("/orders/search", "", Reads),
        ("/rpc", "method=sale.order.search_read", Reads),
        ("/rpc", "method=getOrder", Reads),
        ("/trpc/post.list", "", Reads),
        ("/rpc", "method=search_and_replace", Writes),
        ("/search", "action=delete", Writes),
        ("/users/7/delete", "action=list", Writes),
        ("/search", "_method=DELETE", Writes),
        ("/query", "query=mutation+%7B+pay+%7D", Writes),
        ("/mail/7/read", "", Unknown),
        ("/lists", "title=search", Unknown),
        ("/reorder-list", "", Unknown),
        ("/search", "action=list&action=x7", Unknown),
    ] {
        assert_eq!(
            Signature::of(&post(url, FORM, body), &|_| false).meaning(),
            expected,
            "{url} {body}"
        );
    }
}

#[test]
fn question_offers_no_rule_for_what_looks_like_the_work() {
    let offered = |requests: &[Request]| {
        let offers = RuleOffer::for_requests(&requests.iter().collect::<Vec<_>>(), &|text| {
            text.contains("hunter")
        });
        let reads = |offer: &RuleOffer| {
            offer.reads.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        };
        offers.iter().map(|offer| format!("{:?} {}", offer.kind, reads(offer))).collect::<Vec<_>>()
    };
    let rpc = |method: &str| post("/rpc", FORM, &format!("method={method}"));
    assert_eq!(offered(&[rpc("x7")]), ["Reads POST /rpc method=x7"]);
    assert_eq!(
        offered(&[rpc("x7"), rpc("find"), rpc("save")]),
        ["Reads POST /rpc method=find", "ReadingNames "]
    );
    assert_eq!(offered(&[post("/api", FORM, "svc=rooms&n=1")]), ["Reads POST /api svc=rooms"]);
    assert_eq!(
        offered(&[message("x", false)]),
        ["Presses WS /** cause:page, WS /** cause:heartbeat"]
    );
    assert!(offered(&[rpc("delete"), rpc("hunter"), message("x", true)]).is_empty());
}

#[test]
fn lint_finds_a_rule_that_is_too_wide_or_shadowed() {
    for (header, gated, expected) in [
        ("allow: ['* /index.php !status']", "POST /pay", "names no operation"),
        ("reads: [POST /shop]", "POST /shop action=pay", "names no operation"),
        ("allow: ['POST /?task=login']", "POST /", "the gate `pay` has `POST /`"),
        ("reads: [POST /a/search]", "POST /a/*", "comes first"),
        ("reads: [POST /a/search]", "POST /a/:id", ""),
        ("allow: ['POST /?task=login']", "POST /?task=pay", ""),
    ] {
        let problems = lint(&format!(
            "{HEAD}{header}\nsteps:\n- {{ click: button, gate: pay, writes: ['{gated}'] }}\n"
        ));
        let said: String = problems.items.iter().map(|problem| problem.message.as_str()).collect();
        assert!(
            !problems.has_errors()
                && said.contains(expected)
                && said.is_empty() == expected.is_empty(),
            "{header}: {said}"
        );
    }
}

proptest! {
    #![proptest_config(arbitrary::seeded(256))]

    #[test]
    fn signature_fits_its_own_call(key in "(action|type|r|x|/a)", value in "\\PC{0,12}", place in 0..3) {
        let pair = url::form_urlencoded::Serializer::new(String::new()).append_pair(&key, &value).finish();
        let call = match place {
            0 => post(&format!("/api?{pair}"), FORM, ""),
            1 => post("/api", FORM, &pair),
            _ => message(&serde_json::json!({ &key: value }).to_string(), false),
        };
        let signature = Signature::of(&call, &|_| false).narrowed(&call, &|_| false);
        prop_assert_eq!(fit(&signature.to_string(), &call), Yes, "{}", signature);
    }
}

#[test]
fn batch_with_an_unreadable_body_is_not_split() {
    for (body, calls) in [("", 2), (r#"{"0":{},"1":{}}"#, 2), (r#"{"0":{"force":1},"#, 0)] {
        assert_eq!(post("/trpc/a,b?batch=1", JSON, body).batch().len(), calls);
    }
}
