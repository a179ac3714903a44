//! What a flow can say besides single actions: conditions, loops, variables, calls and endings.

use std::fmt::{self, Display};

use crate::target::quote;
use crate::{FlowStep, Target, Template};

/// One item of a list of steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Statement {
    Act(Box<FlowStep>),
    If {
        condition: Condition,
        timeout_ms: Option<u32>,
        then: Vec<Self>,
        otherwise: Vec<Self>,
    },
    Each(Box<Each>),
    Repeat(Box<Repeat>),
    /// An `expect` that is not waited for.
    Check(Condition),
    Set {
        name: String,
        value: Expression,
    },
    /// With `is_all`, `value` is a list whose items are appended.
    Append {
        name: String,
        value: Expression,
        is_all: bool,
    },
    Call {
        name: String,
        with: Vec<(String, Expression)>,
        store_as: Option<String>,
    },
    Log(Template),
    Skip(Template),
    Fail(Template),
    /// The steps before it only sign in, and a batch makes them once.
    SetUpDone,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Each {
    pub items: Items,
    pub name: String,
    /// The variable that counts the rounds from 1.
    pub index: Option<String>,
    pub timeout_ms: Option<u32>,
    pub steps: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Items {
    List(Expression),
    Elements(Box<Target<Template>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Repeat {
    /// With an `end`, it is a failure to need more rounds than this.
    pub times: u32,
    pub end: Option<End>,
    pub index: Option<String>,
    pub timeout_ms: Option<u32>,
    pub steps: Vec<Statement>,
    /// Runs between two rounds.
    pub between: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// Tested before each round.
    While(Condition),
    /// Tested after each round.
    Until(Condition),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Condition {
    Visible(Box<Target<Template>>),
    /// The tab's address fits this pattern.
    At(Template),
    /// The variable, or the part of it at this path, is true.
    True(String),
    Compare(Expression, &'static str, Expression),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expression {
    /// One variable alone is its value, of whatever type.
    Text(Template),
    /// Only in a comparison.
    Number(f64),
    List(Vec<Self>),
    Record(Vec<(String, Self)>),
    /// Only as the whole value of a `set` or an `append`, as is the next.
    Date {
        when: Template,
        format: Template,
    },
    /// What a regular expression finds in a text.
    Part {
        whole: Box<Self>,
        pattern: String,
        is_optional: bool,
    },
}

impl Statement {
    /// The lists of steps in it, in the order in which they are numbered.
    pub fn blocks(&self) -> [&[Self]; 2] {
        match self {
            Self::If { then, otherwise, .. } => [then, otherwise],
            Self::Each(each) => [&each.steps, &[]],
            Self::Repeat(repeat) => [&repeat.steps, &repeat.between],
            _ => [&[], &[]],
        }
    }

    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If { then, otherwise, .. } => vec![then, otherwise],
            Self::Each(each) => vec![&mut each.steps],
            Self::Repeat(repeat) => vec![&mut repeat.steps, &mut repeat.between],
            _ => Vec::new(),
        }
    }

    pub fn as_act(&self) -> Option<&FlowStep> {
        match self {
            Self::Act(step) => Some(step),
            _ => None,
        }
    }
}

impl From<FlowStep> for Statement {
    fn from(step: FlowStep) -> Self {
        Self::Act(Box::new(step))
    }
}

/// Each statement, followed by those inside it.
pub fn flatten(statements: &[Statement]) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in statements {
        all.push(statement);
        all.extend(statement.blocks().into_iter().flat_map(flatten));
    }
    all
}

/// In the order of [`flatten`], the statements that are actions.
pub(crate) fn acts_mut(statements: &mut [Statement]) -> Vec<&mut FlowStep> {
    fn of(statement: &mut Statement) -> Vec<&mut FlowStep> {
        match statement {
            Statement::Act(step) => vec![step],
            other => other.blocks_mut().into_iter().flat_map(|block| acts_mut(block)).collect(),
        }
    }
    statements.iter_mut().flat_map(of).collect()
}

impl Condition {
    /// Whether [`Display`] gives a line that reads back as this.
    pub fn is_one_line(&self) -> bool {
        match self {
            Self::Not(inner) => inner.is_one_line() && !matches!(**inner, Self::Not(_)),
            Self::All(_) | Self::Any(_) => false,
            _ => true,
        }
    }
}

impl Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined =
            |parts: &[Self], word| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(word);
        let side = |side: &Expression| match side {
            Expression::Text(text) if text.as_variable().is_some() => text.to_string(),
            Expression::Text(text) => quote(&text.to_string()),
            Expression::Number(number) => number.to_string(),
            _ => "…".to_owned(),
        };
        match self {
            Self::Visible(target) => target.fmt(formatter),
            Self::At(pattern) => write!(formatter, "url {}", quote(&pattern.to_string())),
            Self::True(path) => write!(formatter, "${{{path}}}"),
            Self::Compare(left, operator, right) => {
                write!(formatter, "{} {operator} {}", side(left), side(right))
            }
            Self::Not(inner) => write!(formatter, "not {inner}"),
            Self::All(parts) => write!(formatter, "({})", joined(parts, " and ")),
            Self::Any(parts) => write!(formatter, "({})", joined(parts, " or ")),
        }
    }
}
