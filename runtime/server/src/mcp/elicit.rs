//! Puts a question to the person through their MCP client, beside the dashboard and the shell.
//!
//! The server sends the client a request. From 2026-07-28 the protocol carries such a decision only
//! inside a tool call, so those clients get no form.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Duration;

use refrain_host::describe::{person, question};
use refrain_host::{Answer, Question, Store, Subject};
use refrain_language::{Value, printable};
use rmcp::model::{ClientResult, ElicitRequest, ElicitResult, ElicitationAction, ServerRequest};
use rmcp::service::{ElicitationMode, PeerRequestOptions};
use rmcp::{Peer, RoleServer};
use serde_json::json;

use super::Agent;
use super::handler::ToolCall;

const FIRST_STATELESS: &str = "2026-07-28";
const POLL: Duration = Duration::from_millis(200);

/// The ids of the questions that have been put.
#[derive(Default)]
pub struct Elicitations(Mutex<HashSet<String>>);

impl Agent {
    pub(super) fn elicit(&self, question: &Question, call: &ToolCall) {
        let (context, Some(put)) = (&call.context, &self.elicitations) else { return };
        let is_able =
            context.protocol_version().is_some_and(|version| version.as_str() < FIRST_STATELESS)
                && context.peer.supported_elicitation_modes().contains(&ElicitationMode::Form);
        if is_able && put.0.lock().is_ok_and(|mut put| put.insert(question.id.clone())) {
            tokio::spawn(ask(context.peer.clone(), self.host.store.clone(), question.clone()));
        }
    }
}

/// Whatever goes wrong, the question simply stays open.
async fn ask(peer: Peer<RoleServer>, store: Store, question: Question) -> Option<()> {
    let [yes, no] = question::answers(&question);
    let always = question
        .subject
        .offers()
        .iter()
        .map(|rule| printable(&format!("Always: {}", rule.pattern)));
    let rules = question.subject.site_rules();
    // No comes first, because a hasty Enter chooses the first.
    let choices: Vec<_> = [no.to_owned(), yes.to_owned()]
        .into_iter()
        .chain(always)
        .chain(rules.iter().map(|offer| printable(&question::rule(offer))))
        .collect();
    let mut lines: Vec<_> = question::lines(&question).iter().map(|line| printable(line)).collect();
    let always_count = question.subject.offers().len();
    lines.extend(
        (always_count > 0).then(|| "With “Always”, other values will pass too.".to_owned()),
    );
    let params = serde_json::from_value(json!({
        "mode": "form",
        "message": lines.join("\n"),
        "requestedSchema": {
            "type": "object",
            "properties": { "answer": { "type": "string", "title": "Your answer", "enum": choices } },
            "required": ["answer"],
        },
    }));
    let request = ServerRequest::ElicitRequest(ElicitRequest::new(params.ok()?));
    let mut handle =
        peer.send_cancellable_request(request, PeerRequestOptions::no_options()).await.ok()?;
    let closed = async {
        while store
            .open_questions()
            .is_ok_and(|open| open.iter().any(|other| other.id == question.id))
        {
            tokio::time::sleep(POLL).await;
        }
    };
    let result = tokio::select! {
        result = &mut handle.rx => result.ok()?.ok()?,
        () = closed => return handle.cancel(Some("It was answered elsewhere.".into())).await.ok(),
    };
    let ClientResult::ElicitResult(ElicitResult { action, content, .. }) = result else {
        return None;
    };
    let chosen = content.as_ref().map_or(&Value::Null, |content| &content["answer"]);
    let by = person("MCP client");
    match (action, choices.iter().position(|choice| chosen == choice)) {
        (ElicitationAction::Accept, Some(0)) => {
            store.answer(&question.id, &Answer::No(by)).map(drop)
        }
        (ElicitationAction::Accept, Some(1)) => {
            store.answer(&question.id, &Answer::Yes(by)).map(drop)
        }
        (ElicitationAction::Accept, Some(choice)) => match (choice - 2).checked_sub(always_count) {
            Some(rule) => store.answer_with_rule(&question.id, rules[rule].kind, &by).map(drop),
            None => store.approve_always(&question.id, choice - 2, &by).map(drop),
        },
        // Declining to say whether a write happened is not saying that it did not.
        (ElicitationAction::Decline, _) if !matches!(question.subject, Subject::Outcome { .. }) => {
            store.answer(&question.id, &Answer::No(by)).map(drop)
        }
        _ => Ok(()),
    }
    .ok()
}
