//! The tests of `refrain-language`, as one binary. None needs a browser.

mod actions;
mod arbitrary;
mod browsing;
mod control;
mod lint;
mod operations;
mod parse;
mod patch;
mod patterns;
mod schema;
mod texts;
mod update;
mod values;

use refrain_language::Flow;

const HEAD: &str = "refrain: 1\nname: test\nbase: https://shop.test\n";

fn parse(source: &str) -> Flow {
    Flow::parse(source)
        .unwrap_or_else(|problems| panic!("{}\n{source}", problems.render("flow.yaml", source)))
}
