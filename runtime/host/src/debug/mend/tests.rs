use std::sync::Arc;

use refrain_language::{Body, Request};

use super::*;

const HEAD: &str = "refrain: 1\nname: a\nbase: http://shop.test\nparams: { who: string }\nsteps:\n";
const PAY: &str = "- click: button \"Pay\"\n  gate: pay\n  writes:\n  - POST /pay/${who}\n";

fn flow(steps: &str) -> Flow {
    Flow::parse(&format!("{HEAD}{steps}")).unwrap()
}

/// The steps of a patch in one line, or why it is refused. The run is about `bob`.
fn mend(
    steps: &str,
    sent: &[&str],
    adjust: fn(&mut Mender<'_>),
    work: impl Fn(&Mender<'_>) -> Result<Patch>,
) -> String {
    let base: Url = "http://shop.test".parse().unwrap();
    let post = |line: &&str| {
        let (path, status) = line.split_once(" -> ").unwrap_or((line, "200"));
        let request = Request::new("POST", base.join(path).unwrap(), Vec::new(), Body::default());
        SentByHand { request, status: Arc::new(status.parse::<u16>().unwrap().into()) }
    };
    let sent: Vec<_> = sent.iter().map(post).collect();
    let mut mender = Mender {
        flow: flow(steps),
        number: 1,
        base: Some(&base),
        variables: &[("who".into(), "bob".into())].into(),
        sent: &sent,
        has_acted: false,
        has_written: false,
        may_widen: true,
    };
    adjust(&mut mender);
    work(&mender).map_or_else(
        |error| error.message,
        |patch| {
            let steps = patch.steps.into_iter().map(Into::into).collect();
            let yaml = Flow { steps, ..mender.flow.clone() }.steps_as_yaml();
            format!(
                "{}: {}",
                patch.removed,
                yaml.split_whitespace().skip(1).collect::<Vec<_>>().join(" ")
            )
        },
    )
}

fn recorded(steps: &'static str) -> impl Fn(&Mender<'_>) -> Result<Patch> {
    |mender| {
        mender.insert(
            &flow(steps),
            mender.likely_count(Some(Code::NotFound).filter(|_| !mender.has_acted)),
        )
    }
}

#[test]
fn a_new_target_follows_the_variables_of_the_old() {
    for (old, names, new) in [
        (
            "button \"A\"",
            &["link \"B\" in row \"bob\""][..],
            "1: - click: link \"B\" in: row \"bob\"",
        ),
        (
            "button \"A\" in row \"${who}\"",
            &["link \"B\"", "link \"B\" in listitem \"bob\""],
            "1: - click: link \"B\" in: listitem \"${who}\"",
        ),
        (
            "button \"A\" in row \"${who}\"",
            &["link \"B\" in row \"ann\""],
            "1: - click: link \"B\" in: row \"${who}\"",
        ),
        ("link \"${who}\"", &["button \"Open bob\""], "1: - click: button \"Open ${who}\""),
        (
            "link \"${who}\"",
            &["link \"ann\""],
            "the old step follows ${who}, and the new one would not",
        ),
    ] {
        let names: Vec<_> = names.iter().map(|name| name.parse().unwrap()).collect();
        assert_eq!(
            mend(&format!("- click: {old}\n"), &[], |_| (), |own| own.retarget(&names)),
            new
        );
    }
}

#[test]
fn a_gate_moves_to_the_step_that_sends_its_write() {
    let confirm = "- click: button \"Yes\"\n  gate: yes\n  writes: [POST /pay/*]\n";
    assert_eq!(
        mend(PAY, &["/pay/bob"], |own| own.has_acted = true, recorded(confirm)),
        "1: - click: button \"Pay\" - click: button \"Yes\" gate: pay writes: - POST /pay/${who}"
    );
    assert_eq!(
        mend(
            &format!("- click: link \"A\"\n{PAY}- go: back\n"),
            &["/pay/bob"],
            |_| (),
            recorded(confirm)
        ),
        "2: - click: button \"Yes\" gate: pay writes: - POST /pay/${who}"
    );
}

#[test]
fn a_write_is_never_lost_or_taken_for_another_records() {
    let refused = "step 1 sends POST /pay/bob, and the recorded steps did not";
    assert_eq!(mend(PAY, &[], |_| (), recorded("- click: link \"B\"\n")), refused);
    let pays = "- click: link \"B\"\n  writes: [POST /pay/*]\n";
    assert_eq!(mend(PAY, &["/pay/ann"], |_| (), recorded(pays)), refused);
}

#[test]
fn only_a_person_lets_a_flow_send_something_new() {
    let moved = "- click: link \"B\"\n  writes: [POST /v2/pay]\n";
    assert_eq!(
        mend(PAY, &["/v2/pay"], |_| (), recorded(moved)),
        "1: - click: link \"B\" gate: pay writes: - POST /v2/pay"
    );
    let for_agent = |own: &mut Mender<'_>| own.may_widen = false;
    assert!(mend(PAY, &["/v2/pay"], for_agent, recorded(moved)).ends_with("did not"));
    let plain = "- click: link \"A\"\n";
    assert_eq!(mend(plain, &["/v2/pay"], for_agent, recorded(moved)), "1: - click: link \"B\"");

    let manifest = |steps: &str| flow(steps).manifest();
    assert!(has_same_rights(&manifest(moved), &manifest(&format!("{plain}{moved}"))));
    assert!(!has_same_rights(&manifest(plain), &manifest(moved)));
    assert!(!has_same_rights(&manifest(PAY), &manifest(&PAY.replace("  gate: pay\n", ""))));
}

#[test]
fn a_loop_is_not_tied_to_one_record() {
    let each = "- each: row\n  as: row\n  steps:\n  - click: link \"A\" in ${row}\n  - go: back\n";
    let (second, third) =
        (|own: &mut Mender<'_>| own.number = 2, |own: &mut Mender<'_>| own.number = 3);
    let names = ["link \"B\" in row \"ann\"".parse().unwrap()];
    assert_eq!(
        mend(each, &[], second, |own| own.retarget(&names)),
        "1: - click: link \"B\" in: ${row}"
    );
    let in_row = recorded("- click: link \"B\" in row \"ann\"\n");
    assert!(mend(each, &[], third, in_row).contains("the same record in every round"));
    assert!(mend(each, &[], second, recorded("- click: link \"B\"\n")).contains("follows ${row}"));
    assert!(mend(each, &[], |_| (), recorded("- go: back\n")).contains("is a condition or a loop"));
}

#[test]
fn a_value_inside_a_word_is_not_the_variable() {
    let names = ["button \"Send bobby\"".parse().unwrap()];
    let found = mend("- click: button \"Pay ${who}\"\n", &[], |_| {}, |own| own.retarget(&names));
    assert_eq!(found, "the old step follows ${who}, and the new one would not");
}

#[test]
fn a_required_write_must_have_succeeded_often_enough_and_for_this_record() {
    const NEW: &str = "- click: button \"Send\"\n  writes:\n  - POST /pay/*\n";
    let twice = PAY.replace("POST /pay/${who}", "{ write: 'POST /pay/${who}', times: 2..2 }");
    let unbound = PAY.replace("- click", "- { read: css \"b\", as: other }\n- click");
    let unbound = unbound.replace("${who}", "${other}");
    let refused = |steps: &str, sent: &[&str], adjust| {
        mend(steps, sent, adjust, recorded(NEW)).ends_with("and the recorded steps did not")
    };
    assert!(refused(PAY, &["/pay/bob -> 500"], |_| {}));
    assert!(refused(&twice, &["/pay/bob"], |_| {}));
    assert!(refused(&unbound, &["/pay/cyd"], |own| own.number = 2));
    assert!(!refused(PAY, &["/pay/bob -> 500", "/pay/bob"], |_| {}));
    assert!(!refused(&twice, &["/pay/bob", "/pay/bob"], |_| {}));
}
