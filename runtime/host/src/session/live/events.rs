//! What has happened in a session, in words.

use std::path::Path;

use refrain_browser::{PageEvent, Recording};
use refrain_language::shorten;

use super::Live;
use crate::step_runner::downloads;

const ERRORS_SHOWN: usize = 5;

impl Live {
    /// What has happened since this was last asked, a line for each. Downloads are moved to
    /// [`folder`](Self::folder), and named by their paths from `here`.
    pub async fn events(&mut self, here: &Path) -> Vec<String> {
        let happenings = self.context.happenings().await;
        let (mut events, mut errors) = (self.browsing().take_events(), 0);
        let short = |text: &str| shorten(&self.mask_reply(text), 300);
        for happening in happenings {
            events.push(match happening {
                PageEvent::Dialog { kind, message } => {
                    format!("Dialog ({kind}): {}", short(&message))
                }
                PageEvent::Popup(id) => {
                    let tabs = self.context.tabs();
                    match tabs.iter().position(|tab| tab.id == id) {
                        Some(index) => {
                            format!("Popup opened as tab {index}: {}", short(&tabs[index].url))
                        }
                        None => "Popup opened and closed".to_owned(),
                    }
                }
                PageEvent::Downloading { name } => format!("Downloading file {} ...", short(&name)),
                PageEvent::Downloaded { name, path: None } => {
                    format!("Download of {} failed", short(&name))
                }
                PageEvent::Downloaded { name, path: Some(path) } => {
                    let name = short(&name);
                    match downloads::keep(std::fs::File::open(&path), &name, &self.folder) {
                        Ok(kept) => {
                            let _ = std::fs::remove_file(path);
                            let kept = kept.strip_prefix(here).unwrap_or(&kept).display();
                            format!("Downloaded file {name} to \"{kept}\"")
                        }
                        Err(error) => {
                            format!("Download of {name} is still at {}: {error}", path.display())
                        }
                    }
                }
                PageEvent::ConsoleError(text) => {
                    errors += 1;
                    if errors > ERRORS_SHOWN {
                        continue;
                    }
                    let text = self.gate.journal.masker.mask_request_text(&text);
                    format!("Console error: {}", short(text.lines().next().unwrap_or_default()))
                }
                PageEvent::Blocked(why) => format!("Blocked: {}", self.mask(&why)),
                _ => "A tab crashed".to_owned(),
            });
        }
        events.extend(
            (errors > ERRORS_SHOWN).then(|| "More console errors: see `console error`".into()),
        );
        let notices = self.recording.iter().flat_map(Recording::notices);
        events.extend(notices.map(|notice| format!("Recording: {}", self.mask(&notice))));
        events
    }
}
