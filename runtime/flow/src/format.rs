//! The flow format: YAML that a person can read in a minute.

use crate::{Action, Dialog, ExpectedWrite, Manifest, Target, Template};

/// A flow, as parsed or as recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    /// The header. Its `gates`, `passes` and `files` are empty, as they follow from the steps.
    pub header: Manifest,
    pub steps: Vec<FlowStep>,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FlowStep {
    /// Its targets carry their fingerprints, which the file keeps in one block at its end.
    pub action: Action<Template>,
    pub timeout_ms: Option<u32>,
    pub gate: Option<String>,
    pub writes: Vec<ExpectedWrite>,
    pub show: Option<Target<Template>>,
    pub dialog: Option<Dialog<Template>>,
    pub opens_tab: bool,
    /// The variable for the path of the step's download.
    pub download: Option<String>,
    /// The variable for what the step reads: `as`.
    pub store_as: Option<String>,
}

impl FlowStep {
    pub fn new(action: Action<Template>) -> Self {
        Self {
            action,
            timeout_ms: None,
            gate: None,
            writes: Vec::new(),
            show: None,
            dialog: None,
            opens_tab: false,
            download: None,
            store_as: None,
        }
    }
}
