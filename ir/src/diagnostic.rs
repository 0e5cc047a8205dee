//! Messages about the user's input.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{SourceMap, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

/// Diagnostics sort by position, which is the order to show them in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub span: Option<Span>,
    pub severity: Severity,
    pub message: String,
    pub notes: Vec<(Option<Span>, String)>,
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { span: span.into(), severity: Severity::Error, message: message.into(), notes: Vec::new() }
    }

    /// Valid input that Silo cannot compile.
    pub fn unsupported(span: impl Into<Option<Span>>, feature: impl std::fmt::Display) -> Self {
        Self::error(span, format!("not supported: {feature}"))
    }

    pub fn with_note(mut self, span: impl Into<Option<Span>>, note: impl Into<String>) -> Self {
        self.notes.push((span.into(), note.into()));
        self
    }

    /// The message with its file, line, column and source line.
    pub fn render(&self, sources: &SourceMap, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let excerpt = |span: Span| {
            let file = sources.file(span.file);
            let marked = AnnotationKind::Primary.span(span.start as usize..span.end as usize);
            Snippet::source(&*file.text).path(file.name.as_str()).annotation(marked)
        };
        let headline = Group::with_title(level.primary_title(&self.message)).elements(self.span.map(excerpt));
        let notes = self
            .notes
            .iter()
            .map(|(span, note)| Group::with_title(Level::NOTE.primary_title(note)).elements(span.map(excerpt)));
        let report: Vec<_> = std::iter::once(headline).chain(notes).collect();
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&report)
    }
}
