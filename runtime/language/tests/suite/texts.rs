//! Targets and templates.

use proptest::prelude::*;
use refrain_language::{Escape, Result, Target, Template};
use url::Url;

use crate::arbitrary;

fn render(escape: Escape, template: &str, datum: &str) -> Result<String> {
    template.parse::<Template>().unwrap().render(escape, |_| Some(datum.to_owned())).unwrap()
}

#[test]
fn a_target_has_all_its_parts_in_one_line() {
    let target: Target =
        r#"button 'It\'s "in"' at 1,-2 nth 2 under heading "A" in css "a\:b""#.parse().unwrap();
    assert_eq!(target.text.as_deref(), Some("It's \"in\""));
    assert_eq!(
        (target.nth, target.at, target.under.as_deref()),
        (Some(2), Some((1, -2)), Some("A"))
    );
    assert_eq!(target.within.unwrap().text.as_deref(), Some("a\\:b"));
}

#[test]
fn a_target_that_matches_a_part_reads_back() {
    for line in [
        r#"link containing "a \"b\"" nth 2 in row with text containing "c" without text "d""#,
        r#"text matching /^a\/[/] in b$/i in css "li" with text matching /c/"#,
    ] {
        assert_eq!(line.parse::<Target>().unwrap().to_string(), line);
    }
}

#[test]
fn malformed_targets_are_refused() {
    let deep = "row in ".repeat(9) + "row";
    for line in [
        "",
        "\"Save\"",
        "button Save",
        "css",
        "button \"a",
        "row nth 0",
        "row at 1",
        "row under \"a\"",
        "row in",
        "row containing",
        "css containing \"a\"",
        "row matching /a",
        "row matching /${a}/",
        "row with \"a\"",
        "row with text \"${a}\"",
        &deep,
    ] {
        assert!(line.parse::<Target>().is_err(), "{line}");
    }
}

#[test]
fn data_cannot_change_the_structure_around_it() {
    assert_eq!(render(Escape::Text, "$${a} $$${a}", "${a}").unwrap(), "${a} $${a}");
    assert_eq!(
        render(Escape::Url, "/u/${a}?q=${a}", "a/b?c&é").unwrap(),
        "/u/a%2Fb%3Fc%26%C3%A9?q=a%2Fb%3Fc%26%C3%A9"
    );
    assert_eq!(render(Escape::Url, "/?q=${a}", "..").unwrap(), "/?q=..");
    assert!(render(Escape::Url, "/u/${a}/edit", "..").is_err());
    assert!(render(Escape::Url, "/${a}/other.test", "").is_err());
    assert_eq!(render(Escape::Css, "[id=\"${a}\"]", "a\"],b").unwrap(), r#"[id="a\22 \5d \2c b"]"#);
    assert_eq!(render(Escape::Xpath, "//a[.='x ${a}']", "it's").unwrap(), r#"//a[.="x it's"]"#);
    assert_eq!(
        render(Escape::Xpath, "//a[.=${a}]", "a\"b").unwrap(),
        r#"//a[.=concat("a",'"',"b")]"#
    );
    assert_eq!(render(Escape::Xpath, "//li[${a}]", "2").unwrap(), "//li[2]");
}

proptest! {
    #![proptest_config(arbitrary::seeded(300))]

    #[test]
    fn any_text_survives_a_target_and_a_template(text in arbitrary::text()) {
        let target = Target::new("button", Some(text.clone()));
        prop_assert_eq!(target.to_string().parse(), Ok(target));
        let template = Template::literal(text);
        prop_assert_eq!(template.to_string().parse(), Ok(template));
    }

    #[test]
    fn data_stays_one_part_of_a_url(datum in arbitrary::text()) {
        if let Ok(url) = render(Escape::Url, "https://shop.test/u/${a}/edit?q=${a}", &datum) {
            let url: Url = url.parse().unwrap();
            prop_assert_eq!(url.path_segments().unwrap().count(), 3);
            prop_assert_eq!(url.query_pairs().into_owned().collect::<Vec<_>>(), [("q".to_owned(), datum)]);
        }
    }
}
