//! The outcomes of tests as JUnit XML, which CI systems show.

use quick_xml::escape::escape;
use refrain_language::{Code, printable};

use super::TestOutcome;

pub fn junit(outcomes: &[TestOutcome]) -> String {
    let count = |kind| outcomes.iter().filter(|outcome| kind_of(outcome) == Some(kind)).count();
    let totals = format!(
        r#"name="refrain" tests="{}" failures="{}" errors="{}" time="{:.3}""#,
        outcomes.len(),
        count("failure"),
        count("error"),
        outcomes.iter().map(|outcome| outcome.time).sum::<std::time::Duration>().as_secs_f64(),
    );
    let cases: String = outcomes.iter().map(case).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n"
    )
}

/// An error is a test that could not be run to a verdict.
fn kind_of(outcome: &TestOutcome) -> Option<&'static str> {
    let code = outcome.error.as_ref()?.code;
    Some(if code == Code::Diverged || code.is_catchable() { "failure" } else { "error" })
}

fn case(outcome: &TestOutcome) -> String {
    let (name, time) = (text(&outcome.folder.to_string_lossy()), outcome.time.as_secs_f64());
    let start = format!(r#"    <testcase classname="refrain" name="{name}" time="{time:.3}""#);
    let Some((kind, error)) = kind_of(outcome).zip(outcome.error.as_ref()) else {
        return format!("{start}/>\n");
    };
    let details = [&error.message].into_iter().chain(&outcome.diff).chain(&error.hint);
    let details: Vec<_> = details.flat_map(|part| part.lines()).map(text).collect();
    let (code, message, details) = (error.code, text(&error.message), details.join("\n"));
    format!(
        "{start}>\n      <{kind} type=\"{code}\" message=\"{message}\">{details}</{kind}>\n    </testcase>\n"
    )
}

/// XML has no way to write most control characters, or these two.
fn text(line: &str) -> String {
    escape(printable(line).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")).into_owned()
}
