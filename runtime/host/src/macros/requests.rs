//! What a manifest asks for, in plain words.

use std::collections::HashSet;

use refrain_language::{Capability, ExpectedWrite, Manifest, ParamType, SecretUse, WritePattern};

/// Headings with their entries.
pub type Requests = Vec<(&'static str, Vec<String>)>;

/// Everything that a grant would allow.
pub fn requests(manifest: &Manifest) -> Requests {
    let origin = manifest.base.as_ref().map(|base| base.origin().ascii_serialization());
    let base = origin.unwrap_or("the site given as --base".into());
    let write = |expected: &ExpectedWrite| match expected.max {
        1 => expected.write.to_string(),
        max => format!("{} (up to {max} times)", expected.write),
    };
    let secrets = manifest.secrets.iter().map(|secret| {
        let sites =
            if secret.sites.is_empty() { base.clone() } else { texts(&secret.sites).join(", ") };
        let fields =
            if secret.into.contains(&SecretUse::Field) { "any field" } else { "password fields" };
        let basic = |user| format!(", and as the HTTP Basic password of {user}");
        let basic = secret.basic.as_ref().map(basic).unwrap_or_default();
        let code = if secret.totp { "a one-time code made from " } else { "" };
        format!("{code}{}, into {fields} of {sites}{basic}", secret.name)
    });
    let gates = manifest.gates.iter().map(|(name, writes)| match &writes[..] {
        [] => format!("{name}: a step with no declared write"),
        _ => format!("{name}: {}", writes.iter().map(write).collect::<Vec<_>>().join(", ")),
    });
    let mut unasked = texts(&manifest.allow);
    let passes = manifest.passes.values().flatten();
    unasked.extend(passes.map(|expected| format!("{}, in one of its steps", write(expected))));
    unasked.extend(manifest.graphql.iter().map(|path| format!("GraphQL queries to {path}")));
    let file_params = manifest.params.values().filter(|param| param.kind == ParamType::File);
    let defaults = file_params.filter_map(|param| param.default.as_ref());
    let files: std::collections::BTreeSet<_> =
        manifest.files.iter().chain(defaults).cloned().collect();
    let capabilities = manifest.capabilities.iter().map(|capability| match capability {
        Capability::Websocket if manifest.names_messages() => {
            "open WebSockets, and send on them what is listed here".to_owned()
        }
        Capability::Websocket => "open WebSockets, and send any message on them".to_owned(),
        Capability::Eval => {
            "run its own scripts in pages, and so read and do all that a page can".to_owned()
        }
        Capability::Fetch => {
            "make HTTP calls of its own with the page's cookies, and read the responses".to_owned()
        }
        other => format!("{} files", other.as_str()),
    });
    let ticketed = manifest.gates.values().chain(manifest.passes.values()).flatten();
    let ticketed = ticketed.map(|expected| &expected.write);
    let in_writes: HashSet<_> = ticketed
        .chain(&manifest.allow)
        .chain(&manifest.reads)
        .chain(&manifest.drop)
        .chain(&manifest.responses)
        .flat_map(WritePattern::variables)
        .collect();
    let fillers =
        manifest.params.iter().filter(|(name, _)| in_writes.contains(name)).map(|(name, param)| {
            let values = if param.values.is_empty() {
                "anything".to_owned()
            } else {
                param.values.join(" or ")
            };
            let default = param.default.as_ref().map(|default| format!(", by default “{default}”"));
            let default = default.unwrap_or_default();
            format!("${{{name}}} is your parameter: {values}{default}")
        });
    let handlers = manifest.whenever.iter();
    let handlers =
        handlers.map(|own| format!("{}: {}", own.shows, texts(&own.steps).join(", then ")));
    let start = vec![format!("{base} (its base, where paths start)")];
    let login = manifest.signed_in.then(|| {
        format!(
            "as you, on {base}. Your own sign-in flow runs first, so it never gets the password."
        )
    });
    let all = [
        ("Reaches", [start, texts(&manifest.sites)].concat()),
        ("Starts signed in", login.into_iter().collect()),
        ("Enters secrets", secrets.collect()),
        ("Sends without asking", unasked),
        ("Takes for reads, and sends without asking", texts(&manifest.reads)),
        ("Asks before", gates.collect()),
        ("In those writes", fillers.collect()),
        ("Discards", texts(&manifest.drop)),
        ("May", capabilities.collect()),
        ("Whenever a page shows", handlers.collect()),
        ("Reads your files", files.into_iter().collect()),
        ("Reads the responses to", texts(&manifest.responses)),
        (
            "Calls, within all of this",
            manifest.macros.iter().map(|(name, digest)| format!("{name} ({digest})")).collect(),
        ),
    ];
    all.into_iter().filter(|(_, entries)| !entries.is_empty()).collect()
}

fn texts(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}
