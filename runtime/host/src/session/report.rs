//! The report after any command: the page, its modal state, its snapshot and the events.

use refrain_language::{Code, Result, session::snapshot};

use super::context::CommandContext;
use super::policy::Rule;
use super::reply::{Reply, Snapshot};
use crate::{Modal, Subject, TabInfo};

impl CommandContext<'_> {
    pub(super) async fn finish(mut self, result: Result<()>) -> Reply {
        self.shows_page &= self.request.wants_snapshot && result.is_ok();
        self.reply.error = result.err();
        let is_stalled =
            self.session.live.modals().iter().any(|modal| *modal != Modal::FileChooser);
        let may_look =
            || self.session.policies().is_ok_and(|all| all.rule_for("snapshot") == Rule::Allow);
        if self.shows_page && !is_stalled && may_look() {
            self.save_snapshot().await;
        }
        self.reply.events.extend(self.session.live.events(&self.request.here).await);
        if self.request.agent.is_none() {
            self.show_tabs().await;
        }
        self.show_modals();
        self.spill();
        self.reply
    }

    /// The command has been carried out, so a failure here is only an event.
    async fn save_snapshot(&mut self) {
        match self.outline(None, false).await.map(|nodes| snapshot::to_yaml(&nodes)) {
            Ok(yaml) => {
                let saved = self.folder().save(None, "page.yml", self.for_file(&yaml).as_bytes());
                self.reply.snapshot =
                    Some(saved.map_or(Snapshot::Text(yaml, "yaml".into()), Snapshot::File));
            }
            Err(error) => self.reply.events.push(format!("No snapshot: {error}")),
        }
    }

    async fn show_tabs(&mut self) {
        let tabs = self.session.live.tabs(false).await;
        let has_changed = std::mem::replace(&mut self.session.shown, tabs) != self.session.shown;
        if !(has_changed || self.reply.snapshot.is_some() || self.shows_page) {
            return;
        }
        let tabs = self.session.live.tabs(true).await;
        if tabs.len() > 1 && (self.shows_page || self.reply.result.is_none()) {
            self.reply.tabs = tab_lines(&tabs);
        }
        let Some(tab) = tabs.iter().find(|tab| tab.is_current) else { return };
        let lines = [
            Some(format!("Page URL: {}", refrain_language::shorten(&tab.url, 2000))),
            (!tab.title.is_empty())
                .then(|| format!("Page Title: {}", refrain_language::shorten(&tab.title, 500))),
            tab.has_crashed.then(|| "Page status: crashed".to_owned()),
            tab.status
                .filter(|status| status / 100 != 2)
                .map(|status| format!("HTTP status: {status}")),
            (tab.errors + tab.warnings > 0)
                .then(|| format!("Console: {} errors, {} warnings", tab.errors, tab.warnings)),
        ];
        self.reply.page = lines.into_iter().flatten().collect();
    }

    fn show_modals(&mut self) {
        let questions = self.session.live.questions();
        for modal in self.session.live.modals() {
            match modal {
                Modal::Dialog { kind, message } => self.reply.modals.push(format!(
                    "[\"{kind}\" dialog with message \"{}\"]: can be handled by dialog-accept or dialog-dismiss",
                    refrain_language::shorten(&message, 2000)
                )),
                Modal::FileChooser => self.reply.modals.push("[File chooser]: can be handled by upload".into()),
                _ if self.request.agent.is_some() => {}
                _ => {
                    let writes = questions.iter().filter(|question| matches!(question.subject, Subject::Write { .. }));
                    self.reply.modals.extend(writes.map(|question| {
                        format!("[Held write {}]: can be handled by a person, with approve {id} or deny {id}", question.subject.summary(), id = question.id)
                    }));
                }
            }
        }
        if self.request.agent.is_some() {
            (self.reply.questions, self.reply.run) =
                (questions, Some(self.session.live.run().into()));
        } else if let Some(error) =
            self.reply.error.as_ref().filter(|error| error.code == Code::ApprovalRequired)
        {
            let is_named = |id: &str| error.hint.as_ref().is_some_and(|hint| hint.contains(id));
            let named = questions.iter().find(|question| is_named(&question.id));
            let held = || {
                questions.iter().find(|question| matches!(question.subject, Subject::Write { .. }))
            };
            self.reply.question = named.filter(|_| !self.is_cut_short).cloned();
            self.reply.fields.extend(
                named
                    .or_else(held)
                    .map(|question| ("question".to_owned(), serde_json::json!(question))),
            );
        }
    }

    /// Saves output that is longer than `--max-output` to a file, and keeps only its start.
    fn spill(&mut self) {
        let (folder, Some(cap)) = (self.folder(), self.request.max_output) else { return };
        let mut reply = std::mem::take(&mut self.reply);
        let snapshot = match &mut reply.snapshot {
            Some(Snapshot::Text(text, _)) => Some((text, "page.yml")),
            Some(Snapshot::Tree(tree)) if tree.len() > cap => {
                reply.snapshot = folder
                    .save(None, "page.json", self.for_file(tree).as_bytes())
                    .ok()
                    .map(Snapshot::File)
                    .or(reply.snapshot.take());
                None
            }
            _ => None,
        };
        let result = reply.result.as_mut().map(|text| (text, "result.txt"));
        for (text, like) in snapshot.into_iter().chain(result).filter(|(text, _)| text.len() > cap)
        {
            let Ok(path) = folder.save(None, like, self.for_file(text).as_bytes()) else {
                continue;
            };
            let (size, start) = (text.len(), &text[..text.floor_char_boundary(cap)]);
            let kept = start.rfind('\n').unwrap_or(start.len());
            text.truncate(kept);
            *text += &format!("\n# {kept} of {size} bytes are shown. All of it is in {path}");
            reply.fields.remove("response");
            reply.fields.insert("file".into(), path.into());
        }
        self.reply = reply;
    }
}

pub fn tab_lines(tabs: &[TabInfo]) -> Vec<String> {
    let line = |(index, tab): (usize, &TabInfo)| {
        let (current, crashed) = (
            if tab.is_current { " (current)" } else { "" },
            if tab.has_crashed { " [crashed]" } else { "" },
        );
        let [title, url] = [&tab.title, &tab.url].map(|text| refrain_language::shorten(text, 500));
        format!("{index}:{current} [{title}]({url}){crashed}")
    };
    tabs.iter().enumerate().map(line).collect()
}
