//! The flow that a paused run's patches are written into.

use std::path::PathBuf;

use refrain_language::{Flow, Result};

use crate::files;
use crate::source::Source;

#[derive(Clone)]
pub struct FlowFile {
    pub(super) path: PathBuf,
    /// What the run is made from, which the file may no longer hold.
    pub(super) text: String,
}

impl FlowFile {
    /// `None` if the source is not a flow.
    pub fn of(source: &Source) -> Option<Self> {
        Some(Self { path: source.path.clone(), text: source.text.clone()? })
    }

    pub(super) fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn flow(&self) -> Result<Flow> {
        Flow::parse(&self.text).map_err(|problems| problems.to_error(&self.name()))
    }

    /// Saves the patched text, and says where. If someone has changed the file meanwhile, their
    /// version stays, and this and every later patch go into a new file beside it.
    pub(super) fn save(&mut self, text: String) -> Result<String> {
        let is_unchanged = files::read(&self.path).is_ok_and(|now| now == self.text.as_bytes());
        let path = if is_unchanged { self.path.clone() } else { self.free_path() };
        files::write(&path, text.as_bytes(), 0o666)?;
        let old = std::mem::replace(self, Self { path, text }).name();
        Ok(match is_unchanged {
            true => format!("patched {old}"),
            false => format!(
                "{old} was edited during the run, and is left as it is. The patched flow is in {}, without that edit",
                self.name()
            ),
        })
    }

    fn free_path(&self) -> PathBuf {
        let ending = self.path.extension().unwrap_or_default().to_string_lossy();
        let mut paths =
            (1..).map(|count| self.path.with_extension(format!("patched-{count}.{ending}")));
        paths.find(|path| path.symlink_metadata().is_err()).expect("the names never end")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_meanwhile_stays_and_the_patches_go_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
        let mut file = FlowFile { path: folder.path().join("a.yaml"), text: "one".into() };
        std::fs::write(&file.path, "one").unwrap();
        assert_eq!(file.save("two".into()).unwrap(), "patched a.yaml");
        assert_eq!(read("a.yaml"), "two");
        std::fs::write(&file.path, "edited").unwrap();
        std::fs::write(folder.path().join("a.patched-1.yaml"), "older").unwrap();
        assert!(file.save("three".into()).unwrap().contains("is in a.patched-2.yaml"));
        file.save("four".into()).unwrap();
        let all = ["a.yaml", "a.patched-1.yaml", "a.patched-2.yaml"].map(read);
        assert_eq!(all, ["edited", "older", "four"]);
    }
}
