//! `SKILL.md` files, which tell an agent how to use Refrain or one macro.

use refrain_host::{Macro, describe, requests};
use refrain_language::{printable, shorten};

pub const REFRAIN: &str = include_str!("../skill/SKILL.md");

/// Refrain's own, without its front matter.
pub fn body() -> &'static str {
    REFRAIN.splitn(3, "---\n").last().unwrap_or(REFRAIN).trim()
}

/// The files of a macro's skill, `SKILL.md` first, by their paths.
pub fn files(name: &str, code: &Macro) -> [(String, Vec<u8>); 2] {
    // A skill's name is in lower case, with single hyphens, and is also its folder's.
    let words =
        name.split(|next: char| !next.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let skill =
        Some(words.collect::<Vec<_>>().join("-").to_lowercase()).filter(|skill| !skill.is_empty());
    let skill = skill.unwrap_or("macro".into());
    [
        (format!("{skill}/SKILL.md"), text(&skill, name, code).into()),
        (format!("{skill}/{name}.wasm"), code.bytes().into()),
    ]
}

fn text(skill: &str, name: &str, code: &Macro) -> String {
    let manifest = code.manifest();
    let own =
        manifest.description.as_ref().map(|words| format!("{} ", printable(&shorten(words, 600))));
    let site = manifest
        .base
        .as_ref()
        .map(|base| format!(" on {}", shorten(&base.origin().ascii_serialization(), 200)));
    let description = format!(
        "{}Use it to do the browser task {name}{} in one call, with Refrain.",
        shorten(&own.unwrap_or_default(), 700),
        site.unwrap_or_default()
    );
    let required = manifest.params.iter().filter(|(_, param)| param.is_required());
    let flags: String = required.clone().map(|(name, _)| format!(" -p {name}=VALUE")).collect();
    let params: Vec<_> = required.map(|(name, _)| format!("\"{name}\": …")).collect();
    // Indented, so that the macro's words stay a block of text.
    let facts = describe::usage(manifest).into_iter().chain(describe::lines(requests(manifest)));
    let facts: String = facts.map(|line| format!("    {}\n", printable(&line))).collect();
    format!(
        "---\nname: {skill}\ndescription: {}\n---\n\n# {name}\n\n\
         Once, to put the file beside this one into the library:\n\n    \
         refrain macro add {name}.wasm --name {name} --sha256 {}\n\n\
         Over MCP, call `macro` with `{{\"op\": \"run\", \"name\": \"{name}\", \"params\": {{{}}}}}`. From a shell:\n\n    \
         refrain run {name}{flags} --wait --json\n\n\
         A person grants it before its first run, and answers each of its questions. Wait for them, and never\n\
         answer yourself or pass `--yes`, `--approve` or `--trust`. After `E_IN_DOUBT`, do not run it again.\n\n\
         ## From its manifest\n\n{facts}",
        serde_json::Value::from(description),
        code.digest(),
        params.join(", "),
    )
}
