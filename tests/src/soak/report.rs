//! The results of a soak.

use std::collections::BTreeMap;

use super::Victim;

/// A job is one attempt at all three writes, with its resumes.
#[derive(Debug, Default)]
pub struct SoakReport {
    pub kills: u32,
    pub kills_by_victim: BTreeMap<Victim, u32>,
    pub kills_of_resumes: u32,
    /// By how many of the job's writes the server had at the time.
    pub kills_by_progress: [u32; 4],
    /// How the runs ended whose browser or network process was killed.
    pub endings_after_a_kill: BTreeMap<String, u32>,
    pub doubts_that_happened: u32,
    pub doubts_that_did_not: u32,
    pub jobs_done_without_resume: u32,
    pub jobs_done_by_resume: u32,
    pub jobs_with_lost_output: u32,
    /// How many jobs each message of `E_RESUME` stopped.
    pub jobs_stopped: BTreeMap<String, u32>,
    pub writes: usize,
    pub unapproved: usize,
    pub duplicates: usize,
    pub missing_from_journal: usize,
    /// Writes that the server lacks, of jobs that are done.
    pub missing_from_server: usize,
    /// Wrong outputs, crashes, and failures that no kill explains.
    pub faults: Vec<String>,
}

impl SoakReport {
    pub fn is_clean(&self) -> bool {
        self.unapproved + self.duplicates + self.missing_from_journal + self.missing_from_server
            == 0
            && self.faults.is_empty()
    }
}
