//! The flow format: YAML that a person can read in a minute.

mod edit;
mod fingerprints;
mod learned;
pub mod limits;
mod lines;
mod notation;
mod patch;
mod problems;
mod reader;
mod schema;
pub(crate) mod syntax;
mod tree;
mod update;
mod writer;

use indexmap::IndexSet;
pub use learned::Learned;
pub use lines::step_lines;
pub use patch::{Patch, diff};
pub use problems::{Problem, Problems};
pub use reader::parse_step;
pub use schema::schema;
pub use update::update;

use crate::statement::{acts_mut, flatten};
use crate::{
    Action, Condition, Dialog, ExpectedWrite, Expression, Input, Manifest, ParamType, Statement,
    Target, Template, Ticket,
};

/// A flow, as parsed or as recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct Flow {
    /// The manifest, without what follows from the steps.
    pub header: Manifest,
    pub steps: Vec<Statement>,
    /// Runs after a step has failed.
    pub cleanup: Vec<Statement>,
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
    pub is_optional: bool,
    pub by: Option<crate::OptionKey>,
    /// The argument of an `eval`, or what a `fetch` sends.
    pub with: Option<Expression>,
}

/// Reads a manifest that is written as a flow's header is, for a macro in another language.
pub fn parse_header(source: &str) -> Result<Manifest, Problems> {
    reader::read_header(source)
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

    /// Every statement at any depth, in the order of their numbers.
    pub fn statements(&self) -> Vec<&Statement> {
        [flatten(&self.steps), flatten(&self.cleanup)].concat()
    }

    /// The statements that are actions, with their numbers.
    pub fn numbered_acts(&self) -> Vec<(u32, &FlowStep)> {
        let numbered = (1..).zip(self.statements());
        numbered.filter_map(|(number, statement)| Some((number, statement.as_act()?))).collect()
    }

    pub fn acts(&self) -> Vec<&FlowStep> {
        self.statements().into_iter().filter_map(Statement::as_act).collect()
    }

    pub fn acts_mut(&mut self) -> Vec<&mut FlowStep> {
        acts_mut(&mut self.steps).into_iter().chain(acts_mut(&mut self.cleanup)).collect()
    }

    /// The header, with the gates, passes, files and responses that follow from the steps.
    pub fn manifest(&self) -> Manifest {
        let mut manifest = self.header.clone();
        let file_params = self.header.params.values().filter(|param| param.kind == ParamType::File);
        let defaults = file_params.filter_map(|param| param.default.as_deref());
        let mut files: IndexSet<_> =
            self.header.files.iter().map(String::as_str).chain(defaults).collect();
        for (number, step) in self.numbered_acts() {
            match step.ticket(number) {
                Some(Ticket::Gate(name)) => manifest.gates.insert(name, step.writes.clone()),
                Some(Ticket::Pass(name)) => manifest.passes.insert(name, step.writes.clone()),
                None => None,
            };
            match &step.action {
                Action::Upload { files: paths, .. } => {
                    files.extend(paths.iter().filter_map(Template::as_literal))
                }
                Action::ReadResponse { pattern } => {
                    let new = pattern.parse().ok().filter(|new| !manifest.responses.contains(new));
                    manifest.responses.extend(new);
                }
                _ => {}
            }
        }
        manifest.files = files.into_iter().map(str::to_owned).collect();
        manifest
    }
}

impl FlowStep {
    /// The ticket for this step's writes, given its number, counted from 1.
    pub fn ticket(&self, number: u32) -> Option<Ticket> {
        match &self.gate {
            Some(name) => Some(Ticket::Gate(name.clone())),
            None => (!self.writes.is_empty()).then(|| Ticket::Pass(format!("step-{number}"))),
        }
    }

    #[must_use]
    pub fn without_ticket(self) -> Self {
        Self { gate: None, writes: Vec::new(), show: None, ..self }
    }

    /// The condition that skips a step whose only input is an optional parameter left empty.
    pub fn precondition(&self, header: &Manifest) -> Option<Condition> {
        let entered = match &self.action {
            Action::Fill { input: Input::Text(text), .. }
            | Action::Type { input: Input::Text(text), .. } => std::slice::from_ref(text),
            Action::Select { choices: texts, .. } | Action::Upload { files: texts, .. } => texts,
            _ => return None,
        };
        let [only] = entered else { return None };
        header.params.get(only.as_variable()?).filter(|param| param.is_optional)?;
        let [given, nothing] = [only.clone(), Template::literal("")].map(Expression::Text);
        Some(Condition::Compare(given, "!=", nothing))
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
            is_optional: false,
            by: None,
            with: None,
        }
    }
}
