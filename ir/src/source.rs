//! Source files, and spans within them.

use std::borrow::Cow;
use std::sync::OnceLock;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{Location, Symbol};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    /// Of a block, its closing brace.
    pub fn last_byte(self) -> Span {
        Span { start: self.end.saturating_sub(1), ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

pub struct SourceFile {
    pub name: Symbol,
    pub text: Cow<'static, str>,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines = self.text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }
}

#[derive(Default)]
pub struct SourceMap {
    files: PrimaryMap<FileId, SourceFile>,
}

impl SourceMap {
    pub fn add(&mut self, name: &str, text: impl Into<Cow<'static, str>>) -> FileId {
        self.files.push(SourceFile { name: Symbol::new(name), text: text.into(), line_starts: OnceLock::new() })
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start as usize..span.end as usize]
    }

    /// Where `span` starts.
    pub fn location(&self, span: Span) -> Location {
        let file = &self.files[span.file];
        let starts = file.line_starts();
        let line = starts.partition_point(|&start| start <= span.start);
        Location::new(file.name, line as u32, span.start - starts[line - 1] + 1)
    }

    /// The rest of the line at `location`, if its file is here.
    pub fn span(&self, location: Location) -> Option<Span> {
        let (id, file) = self.files.iter().find(|(_, file)| file.name == location.file)?;
        let line_start = file.line_starts().get(location.line.checked_sub(1)? as usize)?;
        let start = line_start.checked_add(location.column.checked_sub(1)?)?;
        let rest = file.text.get(start as usize..)?.lines().next().unwrap_or_default();
        Some(Span { file: id, start, end: start + rest.trim_end().len() as u32 })
    }
}
