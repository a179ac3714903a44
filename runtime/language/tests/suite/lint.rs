//! The problems that are reported for a flow, with their places and fixes.

use refrain_language::format::lint;
use refrain_language::{Code, Flow};

use crate::HEAD;

/// The header's extra lines, the steps, and parts of the one problem's message and hint.
type Case = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const ERRORS: &[Case] = &[
    ("", "- clik: button", "`clik` is not a valid verb", "`click`"),
    ("", "- { click: button, timout: 1s }", "`timout` is not a valid key", "`timeout`"),
    ("", "- { fill: textbox, valeu: a }", "`valeu` is not a valid key", "`value`"),
    ("secret: [a]", "- goto: /", "`secret` is not a valid key", "`secrets`"),
    ("", "- click: buton", "not a valid kind of target", "`button`"),
    ("", "- click: css \"div #id\"", "never closed", "comment"),
    ("", "- fill: textbox\n  value: #1", "missing", "comment"),
    ("", "- click: text \"Total: 5\"", "not valid YAML", "`: `"),
    ("", "- { click: link \"${a}\" }", "not valid YAML", "`${`"),
    ("allow:\n- *", "- goto: /", "not valid YAML", "'*'"),
    ("allow: [* /a]", "- goto: /", "not valid YAML", "'*'"),
    ("", "- click: button\n\tgate: a", "not valid YAML", "tabs"),
    ("", "- { fill: textbox, value: !a }", "tag", "quotes"),
    ("", "- goto: /\0", "control character", "UTF-8"),
    ("", "- goto: /\n---\na: b", "second YAML document", "one flow"),
    ("", "- click: button\n  hover: link", "both", "`- `"),
    ("", "- click: button\n  click: link", "twice", "`- `"),
    ("", "- gate: a", "needs a verb", "dash"),
    ("", "- { goto: /, nth: 2 }", "`nth` is not a valid key", ""),
    ("", "- { click: button nth 1, nth: 2 }", "already", "Keep one"),
    ("", "- { click: button, timeout: 5 }", "not a valid timeout", "`5s`"),
    ("", "- goto: /${a}\n- { read: row, as: a }", "`a` is not defined", "`as: a`"),
    ("", "- { click: button, writes: ['POST /${a}'] }", "`a` is not defined", "params"),
    ("secrets: [a]", "- { fill: textbox, value: '${a}' }", "`a` is not defined", "`secret: a`"),
    ("secrets: [token]", "- { fill: textbox, secret: tokn }", "not declared", "`token`"),
    ("secrets: [a-b, A_B]", "- goto: /", "twice", "REFRAIN_SECRET_A_B"),
    ("outputs: [totl]", "- { read: row, as: total }", "never set", "`total`"),
    ("params: { a: string }", "- { read: row, as: a }", "is a parameter", "another name"),
    ("", "- press: Entr", "not a valid key", "`Enter`"),
    ("", "- { upload: button, file: a }", "capability", "[upload]"),
    ("", "- { click: link, download: a }", "capability", "[download]"),
    ("capabilities: [upload]\nparams: { a: string }", "- { upload: button, file: '${a}' }", "type `file`", ""),
    ("capabilities: [upload]\nparams: { a: file }", "- { upload: button, file: 'x/${a}' }", "type `file`", ""),
    ("", "- goto: //other.test/", "not among", "`https://other.test`"),
    ("", "- goto: file:///a", "only http and https", ""),
    ("allow: ['POST /${a}']", "- { read: row, as: a }", "not a parameter", "params"),
    ("params: { a: { type: number, default: many } }", "- goto: /${a}", "is not a valid number", "12"),
    ("", "- { click: link, gate: a, writes: [POST /a] }\n- { click: link, gate: a }", "other writes", "its own"),
    ("", "- { click: link, writes: [{ write: POST /a, times: 3..1 }] }", "number of times", "0..5"),
    ("", "- { click: link, show: row }", "no gate", "gate: NAME"),
    ("", "- { expect: row, gate: a }", "only looks", "acts"),
    ("", "- { read: row, as: a, writes: [POST /a] }", "only looks", "acts"),
    ("fingerprints: { row: { tga: tr } }", "- click: row", "not a valid property", "`tag`"),
];

#[rustfmt::skip]
const WARNINGS: &[Case] = &[
    ("params: { a: string }", "- goto: /", "never used", "${a}"),
    ("secrets: [a, { name: b, basic: me }]", "- goto: /", "`a` is never used", "secret: a"),
    ("params: { a: string }", "- goto: ${a}", "percent-encoded", "fixed part"),
    ("", "- fill: textbox\n  value: order #12", "end earlier", "comment"),
    ("fingerprints: { link: { tag: a } }", "- click: row", "no step", "Remove"),
    ("params: { a: string }\nfingerprints: { 'row \"${a}\"': { tag: tr } }", "- click: row \"${a}\"", "no step", "Remove"),
];

#[test]
fn each_fault_gets_one_problem_with_its_fix() {
    let cases =
        ERRORS.iter().map(|case| (case, false)).chain(WARNINGS.iter().map(|case| (case, true)));
    let wrong = cases.filter_map(|((head, steps, message, hint), is_warning)| {
        let source = format!("{HEAD}{head}\nsteps:\n{steps}\n");
        let problems = lint(&source);
        let is_right = matches!(&problems.items[..], [only] if only.is_warning == is_warning
            && only.message.contains(message)
            && only.hint.as_ref().is_some_and(|given| given.contains(hint)));
        (!is_right || Flow::parse(&source).is_ok() != is_warning)
            .then(|| format!("{steps}: {:?}", problems.items))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_relative_url_without_a_base_is_a_warning() {
    let problems = lint("refrain: 1\nname: a\nsteps: [goto: /]");
    assert!(!problems.has_errors() && problems.items[0].message.contains("no `base`"));
}

#[test]
fn every_error_is_reported_at_its_line() {
    let source =
        format!("\u{feff}{HEAD}steps:\n- {{ fill: text \"é\", value: a, nht: 1 }}\n- pres: a\n")
            .replace('\n', "\r\n");
    let problems = lint(&source);
    assert_eq!(
        problems.items.iter().map(|problem| (problem.line, problem.column)).collect::<Vec<_>>(),
        [(5, 31), (6, 3)]
    );
    let error = problems.to_error("a.yaml");
    assert_eq!((error.code, error.hint.as_deref()), (Code::Flow, Some("Did you mean `nth`?")));
    assert!(error.message.starts_with("a.yaml:5:31: `nht` is not a valid key"));
    let report = problems.render("a.yaml", &source);
    assert!(report.contains("[a.yaml:6:3]\n 6 │ - pres: a \n   ·   ────\n"), "{report}");
}

#[test]
fn a_password_is_never_shown() {
    for rest in [
        "steps:\n- { fill: label \"Password\", value: hunter2 }",
        "steps:\n- { fill: label \"Password\", value: hunter2, timeout: x }",
        "steps:\n- fill: label \"Password\"\n  value: a${hunter2",
        "steps:\n- fill: label \"Password\"\n  value: *hunter2",
        "steps:\n- { fill: textbox, secret: hunter2 }",
        "secrets:\n- pw: hunter2\nsteps: [goto: /]",
        "steps:\n- goto: https://me:hunter2@shop.test/",
    ] {
        let source = format!("{HEAD}{rest}");
        let problems = lint(&source);
        let shown = problems.render("f", &source) + &problems.to_error("f").message;
        assert!(shown.contains("[hidden]") && !shown.contains("hunter2"), "{shown}");
    }
}
