//! What the soak kills.

use crate::Refrain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Victim {
    Refrain,
    Browser,
    /// Chromium starts another one, so the run may go on.
    Network,
}

impl Victim {
    pub const ALL: [Self; 3] = [Self::Refrain, Self::Browser, Self::Network];
}

/// Kills that part of this Refrain's own browser, and returns whether it was there.
pub fn kill_in_browser(refrain: &Refrain, victim: Victim) -> bool {
    let is_victim = |line: &str| match victim {
        Victim::Network => line.contains("network.mojom.NetworkService"),
        // Debian starts the browser from a script, which has the same arguments.
        _ => {
            line.contains("--remote-debugging-pipe")
                && !line.contains("--type=")
                && !line.starts_with("/bin/sh")
        }
    };
    let processes = refrain.processes_with_ids().into_iter();
    let pids: Vec<_> = processes.filter(|(_, line)| is_victim(line)).map(|(pid, _)| pid).collect();
    let is_there = !pids.is_empty();
    if is_there {
        refrain.kill(pids);
    }
    is_there
}
