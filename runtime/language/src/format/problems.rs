//! What is wrong with a flow, and its report.

use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError,
    MietteSpanContents, Report, Severity, SourceCode, SourceSpan, SpanContents,
};

use super::limits::MAX_PROBLEMS;
use super::syntax::line_around;
use crate::{Code, Error, printable};

/// How many bytes of a line are shown on each side of a problem's start.
const CONTEXT: usize = 100;

/// Errors and warnings, in the order of the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problems {
    pub items: Vec<Problem>,
    /// The parts of the source that may be passwords, which no report shows.
    pub(super) hidden: Vec<Range<usize>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    pub message: String,
    pub hint: Option<String>,
    /// Counts from 1.
    pub line: usize,
    /// Counts characters, from 1.
    pub column: usize,
    pub is_warning: bool,
    /// In bytes of the source.
    pub span: Range<usize>,
}

impl Problems {
    pub fn has_errors(&self) -> bool {
        self.items.iter().any(|problem| !problem.is_warning)
    }

    /// A report for a terminal, which shows each problem's line.
    pub fn render(&self, file_name: &str, source: &str) -> String {
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor())
            .with_width(100)
            .with_break_words(false);
        let mut text = String::new();
        for problem in &self.items {
            let (line, marked) = self.excerpt(source, &problem.span);
            let mut diagnostic = MietteDiagnostic::new(&problem.message)
                .with_severity(if problem.is_warning { Severity::Warning } else { Severity::Error })
                .with_label(LabeledSpan::underline(marked));
            diagnostic.help.clone_from(&problem.hint);
            let excerpt = Excerpt {
                file_name: printable(file_name),
                line,
                position: (problem.line, problem.column),
            };
            if handler
                .render_report(
                    &mut text,
                    Report::new(diagnostic).with_source_code(excerpt).as_ref(),
                )
                .is_err()
            {
                text.push_str(&problem.message);
            }
            text.push('\n');
        }
        text
    }

    /// The first error, in one line.
    pub fn to_error(&self, file_name: &str) -> Error {
        let file_name = printable(file_name);
        let mut errors = self.items.iter().filter(|problem| !problem.is_warning);
        let Some(Problem { message, hint, line, column, .. }) =
            errors.next().or(self.items.first())
        else {
            return Error::new(Code::Flow, format!("{file_name} is not a flow"));
        };
        let more = match errors.count() {
            0 => String::new(),
            count => format!(" (and {count} more, which `refrain lint` lists)"),
        };
        Error {
            code: Code::Flow,
            message: format!("{file_name}:{line}:{column}: {message}{more}"),
            hint: hint.clone(),
        }
    }

    pub(super) fn is_full(&self, is_warning: bool) -> bool {
        self.items.iter().filter(|problem| problem.is_warning == is_warning).count() >= MAX_PROBLEMS
    }

    pub(super) fn add(&mut self, source: &str, span: Range<usize>, error: Error, is_warning: bool) {
        let message = printable(&error.message);
        if self.is_full(is_warning)
            || self.items.iter().any(|known| known.span == span && known.message == message)
        {
            return;
        }
        let start = source.floor_char_boundary(span.start);
        let before = &source[..start];
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let column = 1 + before[line_around(source, start).start..].chars().count();
        let position = self.items.partition_point(|known| known.span.start <= span.start);
        let hint = error.hint.as_deref().map(printable);
        self.items.insert(position, Problem { message, hint, line, column, is_warning, span });
    }

    /// The span's first line as it may be shown, and where the span is in that.
    fn excerpt(&self, source: &str, span: &Range<usize>) -> (String, Range<usize>) {
        let start = source.floor_char_boundary(span.start);
        let line = line_around(source, start);
        let from = source.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line.start);
        let to = source.floor_char_boundary(start + CONTEXT).min(line.end);
        let mut text = String::from(if from > line.start { "…" } else { "" });
        let hidden: Vec<_> =
            self.hidden.iter().filter(|hidden| hidden.start < to && from < hidden.end).collect();
        let mut marked = text.len()..text.len();
        for (index, character) in source[from..to].char_indices() {
            let offset = from + index;
            match hidden.iter().find(|hidden| hidden.contains(&offset)) {
                Some(hidden) if offset == hidden.start.max(from) => text.push_str("[hidden]"),
                Some(_) => {}
                None => text.push_str(&printable(character.encode_utf8(&mut [0; 4]))),
            }
            if offset < start {
                marked = text.len()..text.len();
            } else if offset < span.end.max(start + 1) {
                marked.end = text.len();
            }
        }
        text.push_str(if to < line.end { "…\n" } else { " \n" });
        (text, marked)
    }
}

/// One line that stands in for its file.
struct Excerpt {
    file_name: String,
    line: String,
    position: (usize, usize),
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = (self.position.0.saturating_sub(1), self.position.1.saturating_sub(1));
        let whole = (0..self.line.len()).into();
        Ok(Box::new(MietteSpanContents::new_named(
            self.file_name.clone(),
            self.line.as_bytes(),
            whole,
            line,
            column,
            1,
        )))
    }
}
