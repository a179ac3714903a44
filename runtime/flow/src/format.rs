//! The flow format: YAML that a person can read in a minute.

mod edit;
mod fingerprints;
mod learned;
pub mod limits;
mod notation;
mod problems;
mod reader;
mod syntax;
mod tree;
mod update;
mod writer;

use indexmap::IndexSet;
pub use learned::Learned;
pub use problems::{Problem, Problems};
pub use update::update;

use crate::{Action, Dialog, ExpectedWrite, Manifest, ParamType, Target, Template, Ticket};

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

/// Everything that is wrong with a flow, warnings included.
pub fn lint(source: &str) -> Problems {
    reader::read(source).1
}

impl Flow {
    /// Reads a flow from YAML or JSON. Warnings alone do not fail it; [`lint`] gives those.
    pub fn parse(source: &str) -> Result<Self, Problems> {
        let (flow, problems) = reader::read(source);
        flow.ok_or(problems)
    }

    /// The header, with the gates, passes and files that follow from the steps.
    pub fn manifest(&self) -> Manifest {
        let mut manifest = self.header.clone();
        let file_params = self.header.params.values().filter(|param| param.kind == ParamType::File);
        let mut files: IndexSet<_> =
            file_params.filter_map(|param| param.default.as_deref()).collect();
        for (number, step) in (1..).zip(&self.steps) {
            match step.ticket(number) {
                Some(Ticket::Gate(name)) => manifest.gates.insert(name, step.writes.clone()),
                Some(Ticket::Pass(name)) => manifest.passes.insert(name, step.writes.clone()),
                None => None,
            };
            if let Action::Upload { files: paths, .. } = &step.action {
                files.extend(paths.iter().filter_map(Template::as_literal));
            }
        }
        manifest.files = files.into_iter().map(str::to_owned).collect();
        manifest
    }
}

impl FlowStep {
    /// What lets out the writes of the step with this number, counted from 1.
    pub fn ticket(&self, number: u32) -> Option<Ticket> {
        match &self.gate {
            Some(name) => Some(Ticket::Gate(name.clone())),
            None => (!self.writes.is_empty()).then(|| Ticket::Pass(format!("step-{number}"))),
        }
    }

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
