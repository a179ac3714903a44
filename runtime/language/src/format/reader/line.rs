//! A single step, written in one line and outside any flow.

use super::Reader;
use crate::format::tree::{self, Content, Entry, Node, Style};
use crate::template::is_name;
use crate::{Capability, Error, Manifest, Result, SecretRequest, SitePattern, Statement};

/// Reads one step, written as it is after its dash in a flow, such as `click: link "Users"`.
///
/// It may use any site, secret or capability, so the caller must apply its own rules. A `read`
/// needs no `as`, and no variable is defined.
pub fn parse_step(line: &str) -> Result<Statement> {
    if line.contains(['\n', '\r']) {
        return Err(Error::input("a command is one line")
            .hint("Put several keys in braces, as in `{ fill: label \"Name\", value: Ann }`."));
    }
    // With the dash, YAML reads the line exactly as it would in a flow.
    let source = &format!("- {line}\n");
    let mut reader = Reader { source, ..Reader::default() };
    let flow = tree::parse(source, &mut reader.problems).and_then(|mut list| {
        let Content::List(steps) = &mut list.content else { return None };
        reader.header = header_for(steps.first()?);
        imply_variable(&mut steps[0]);
        reader.body(&node(Content::Map(vec![Entry { key: word("steps"), value: list }])))
    });
    match reader.problems.items.iter().find(|problem| !problem.is_warning) {
        Some(first) => Err(Error { hint: first.hint.clone(), ..Error::input(&first.message) }),
        None => flow
            .and_then(|mut flow| flow.steps.pop())
            .ok_or_else(|| reader.problems.to_error("the command")),
    }
}

/// A header that declares whatever the step uses.
fn header_for(step: &Node) -> Manifest {
    let text = |key| step.get(key)?.text();
    let url = text("goto").or(text("fetch")).and_then(|url| url.parse().ok());
    let mut header = Manifest::new("command");
    header.sites.extend(url.as_ref().and_then(SitePattern::of));
    header.secrets.extend(text("secret").filter(|name| is_name(name)).map(SecretRequest::named));
    header.capabilities = vec![Capability::Upload, Capability::Download, Capability::Fetch];
    // A manifest cannot have both secrets and `eval`.
    header.capabilities.extend(header.secrets.is_empty().then_some(Capability::Eval));
    header
}

fn imply_variable(step: &mut Node) {
    let lacks_variable = step.get("read").is_some() && step.get("as").is_none();
    if lacks_variable && let Content::Map(entries) = &mut step.content {
        entries.insert(0, Entry { key: word("as"), value: word("result") });
    }
}

fn word(text: &str) -> Node {
    node(Content::Text(text.to_owned()))
}

fn node(content: Content) -> Node {
    Node { span: 0..0, content, style: Style::Quoted }
}
