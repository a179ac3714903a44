//! Random flows that are valid, with text chosen to trouble YAML.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use refrain_language::*;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn text() -> BoxedStrategy<String> {
    #[rustfmt::skip]
    let pieces = vec![
        "a", "Save", "007", "no", "null", "~", " ", ": ", ":", " #", "#", "\"", "'", "\\", "$", "${", "{", "}", "[", "]",
        ",", "*", "&", "!", "-", "- ", "?", "|", ">", "%", "@", "\n", "\r", "\t", "\0", "\u{85}", "\u{a0}", "\u{2028}",
        "\u{feff}", "é", "東", "😀", " (2)", "---", " in ", "/", ".", "=",
    ];
    vec(select(pieces), 0..5).prop_map(|pieces| pieces.concat()).boxed()
}

fn template() -> BoxedStrategy<Template> {
    let around = |(before, name, after): (String, &str, String)| {
        let (before, after) =
            (Template::literal(before.trim_end_matches('$')), Template::literal(after));
        format!("{before}${{{name}}}{after}").parse().unwrap()
    };
    prop_oneof![3 => text().prop_map(Template::literal), 1 => (text(), select(vec!["who", "seen"]), text()).prop_map(around)].boxed()
}

pub fn fingerprint() -> BoxedStrategy<Fingerprint> {
    let build = |(words, id)| {
        let mut fingerprint = Fingerprint::default();
        (fingerprint.tag, fingerprint.words, fingerprint.id) = ("button".into(), words, id);
        fingerprint
    };
    (text(), text()).prop_map(build).boxed()
}

fn target() -> BoxedStrategy<Target<Template>> {
    let named = (select(vec!["button", "label", "css", "xpath"]), template())
        .prop_map(|(kind, text)| Target::new(kind, Some(text)));
    let plain = prop_oneof![2 => named, 1 => Just(Target::new("row", None))];
    let link = (
        plain,
        option::weighted(0.2, 1..9u32),
        option::weighted(0.2, template()),
        option::weighted(0.2, any::<(i32, i32)>()),
    );
    let link = link.prop_map(|(mut target, nth, under, at)| {
        (target.nth, target.under, target.at) = (nth, under, at);
        target
    });
    let nest = |inner, mut outer: Target<Template>| {
        outer.within = Some(Box::new(inner));
        outer
    };
    vec(link, 1..3).prop_map(move |links| links.into_iter().reduce(nest).unwrap()).boxed()
}

fn action() -> BoxedStrategy<Action<Template>> {
    let build =
        |(mut target, to, text, fingerprint): (Target<Template>, Target<Template>, Template, _)| {
            target.fingerprint = if target.is_repairable() { fingerprint } else { None };
            let (on, fixed) = (|| target.clone(), Template::literal);
            select(vec![
                Action::Goto { url: "/users/${who}?seen=${seen}".parse().unwrap() },
                Action::Back,
                Action::Forward,
                Action::Reload,
                Action::Click { target: on() },
                Action::DoubleClick { target: on() },
                Action::RightClick { target: on() },
                Action::Hover { target: on() },
                Action::Focus { target: on() },
                Action::Drag { target: on(), to },
                Action::Scroll { target: on(), to: fixed("end") },
                Action::Fill { target: on(), input: Input::Text(text.clone()) },
                Action::Fill { target: on(), input: Input::Secret("pin".into()) },
                Action::Type { target: on(), input: Input::Text(text.clone()) },
                Action::Type { target: on(), input: Input::Secret("pin".into()) },
                Action::Select { target: on(), choices: vec![text.clone(), fixed("b")] },
                Action::Select { target: on(), choices: vec![] },
                Action::Check { target: on() },
                Action::Uncheck { target: on() },
                Action::Press { target: None, key: fixed("#") },
                Action::Press { target: Some(on()), key: fixed("Control+Enter") },
                Action::Upload {
                    target: on(),
                    files: vec![fixed("a b.txt"), Template::variable("sheet")],
                },
                Action::Expect { target: on() },
                Action::Read { target: on(), what: Reading::Text },
                Action::Read { target: on(), what: Reading::Value },
                Action::Read { target: on(), what: Reading::Table },
                Action::SwitchTab { position: 2 },
                Action::CloseTab,
                Action::Resize { width: 800, height: 600 },
                Action::Pause { milliseconds: 1500 },
                Action::ExpectUrl { pattern: "/users/${who}/*".parse().unwrap() },
                Action::ReadAttribute { target: on(), name: text.clone() },
                Action::Read { target: on(), what: Reading::Markdown },
                Action::Read { target: on(), what: Reading::Count },
                Action::ReadUrlParts,
                Action::ReadResponse { pattern: "GET /api/${who}".into() },
                Action::Screenshot,
            ])
        };
    (target(), target(), template(), option::of(fingerprint())).prop_flat_map(build).boxed()
}

fn step() -> BoxedStrategy<FlowStep> {
    let patterns =
        select(vec!["*", "POST /a/${seen}/* kind=\"a, b\" -> 3xx", "PUT /${who} !draft"]);
    let write = (patterns, 0..3u32, 2..4u32).prop_map(|(write, min, max)| ExpectedWrite {
        write: write.parse().unwrap(),
        min,
        max,
    });
    let dialog =
        prop_oneof![Just(Dialog::Dismiss), option::of(template()).prop_map(Dialog::Accept)];
    let parts = (
        action(),
        option::of(1..5000u32),
        vec(write, 0..3),
        option::of(target()),
        option::of(dialog),
        any::<[bool; 3]>(),
    );
    let build = |(action, timeout, writes, show, dialog, [gated, opens_tab, downloads]): (
        _,
        _,
        _,
        Option<_>,
        _,
        [bool; 3],
    )| {
        let mut step = FlowStep::new(action);
        (step.timeout_ms, step.dialog, step.opens_tab) = (timeout, dialog, opens_tab);
        step.store_as = (step.action.call().0.starts_with("read")
            || step.action == Action::Screenshot)
            .then(|| "seen".into());
        if !step.action.is_observation() {
            (step.writes, step.gate, step.show) =
                (writes, gated.then(String::new), show.filter(|_| gated));
            step.download = downloads.then(|| "saved".into());
        }
        step
    };
    parts.prop_map(build).boxed()
}

pub fn flow() -> BoxedStrategy<Flow> {
    const START: &str = "
refrain: 1
name: random
base: https://shop.test/app/
browser: { languages: [de-AT, en], timezone: Etc/GMT+1, viewport: 800x600, agent: 'A/1 (b, c)' }
params: { who: { type: string, example: ann }, sheet: { type: file, default: sheet.csv } }
secrets: [pin, { name: code, totp: true, into: [field], sites: ['https://*.id.test'] }]
capabilities: [upload, download]
graphql: [/api]
allow: ['POST /search q=${who}']
drop: ['*']
steps: [{ read: heading, as: seen }]
outputs: [seen, who]";
    let build = |(description, help, steps): (_, _, Vec<FlowStep>)| {
        let mut flow = Flow::parse(START).unwrap();
        (flow.header.description, flow.header.params["who"].help) = (description, help);
        let said = flow.header.description.clone().unwrap_or_default();
        let field = Target::new("label", Some(said.clone()));
        let fill = Action::Fill { target: field.clone(), input: Input::Text(said) };
        flow.header.whenever.push(refrain_language::Handler::new(field, vec![fill]));
        for (index, mut step) in steps.into_iter().enumerate() {
            step.gate = step.gate.map(|_| format!("gate{index}"));
            flow.steps.push(step.into());
        }
        flow
    };
    (option::of(text()), option::of(text()), vec(step(), 1..8)).prop_map(build).boxed()
}
