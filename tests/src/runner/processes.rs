//! Finds and kills the processes that one test's Refrain has started.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};

use super::Refrain;
use crate::wait_until;

impl Refrain {
    /// The command lines of the live processes that work in its folders or name them.
    pub fn processes(&self) -> Vec<String> {
        self.processes_with_ids().into_iter().map(|(_, line)| line).collect()
    }

    pub fn processes_with_ids(&self) -> Vec<(i32, String)> {
        let root = self.root.path();
        let processes = fs::read_dir("/proc").unwrap().flatten().filter_map(|process| {
            let line = String::from_utf8_lossy(&fs::read(process.path().join("cmdline")).ok()?)
                .replace('\0', " ");
            let works_here = fs::read_link(process.path().join("cwd"))
                .is_ok_and(|folder| folder.starts_with(root));
            let id = process.file_name().to_str()?.parse().ok()?;
            (works_here || line.contains(root.to_str()?)).then_some((id, line))
        });
        processes.collect()
    }

    #[track_caller]
    pub fn wait_for_browser_to_end(&self) {
        wait_until("the browser to end", || self.processes().is_empty());
    }

    /// The ids of its live processes whose command line holds `text`, without Chromium's child processes.
    pub fn pids(&self, text: &str) -> Vec<i32> {
        let mut processes = self.processes_with_ids();
        processes.retain(|(_, line)| line.contains(text) && !line.contains("--type="));
        processes.into_iter().map(|(pid, _)| pid).collect()
    }

    #[track_caller]
    pub fn kill(&self, pids: Vec<i32>) {
        assert!(!pids.is_empty(), "there is nothing to kill");
        pids.into_iter().for_each(|pid| {
            kill_process(Pid::from_raw(pid).unwrap(), Signal::KILL).unwrap_or_default()
        });
    }
}
