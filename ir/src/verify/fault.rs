//! A broken rule, with the places that explain it.

use std::fmt;

use super::Verifier;
use crate::{Block, Definition, Diagnostic, Inst, Location, SourceMap, Symbol, Value};

#[derive(Clone, Debug)]
pub struct Fault {
    /// Absent for a fault in a table.
    pub function: Option<Symbol>,
    pub message: String,
    pub place: Option<Place>,
    pub notes: Vec<(Place, String)>,
}

/// An instruction that a fault points at.
#[derive(Clone, Debug)]
pub struct Place {
    pub location: Option<Location>,
    /// Finds it in the printed function, for when its source is not at hand.
    pub description: String,
}

impl Fault {
    pub(super) fn in_table(message: String) -> Self {
        Self { function: None, message, place: None, notes: Vec::new() }
    }

    pub(super) fn with_note(mut self, place: Place, note: impl Into<String>) -> Self {
        self.notes.push((place, note.into()));
        self
    }

    pub fn to_diagnostic(&self, sources: &SourceMap) -> Diagnostic {
        let locate = |place: Option<&Place>, text: String| match place.map(|place| (place, place.location)) {
            None => (None, text),
            Some((place, location)) => match location.and_then(|location| sources.span(location)) {
                Some(span) => (Some(span), text),
                None => (None, format!("{text}\n{place}")),
            },
        };
        let (span, message) = locate(self.place.as_ref(), self.headline());
        let notes = self.notes.iter().map(|(place, note)| locate(Some(place), note.clone())).collect();
        Diagnostic { notes, ..Diagnostic::error(span, message) }
    }

    fn headline(&self) -> String {
        self.function.map_or_else(|| self.message.clone(), |function| format!("in `@{function}`: {}", self.message))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        self.place.iter().try_for_each(|place| write!(f, "\n    {place}"))?;
        self.notes.iter().try_for_each(|(place, note)| write!(f, "\n  note: {note}\n    {place}"))
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.description)?;
        self.location.iter().try_for_each(|location| write!(f, " ({location})"))
    }
}

impl Place {
    /// Numbers the block by where it stands, as the printer does.
    pub fn of(func: &crate::Function, inst: Inst) -> Self {
        let name = func[inst].instruction.declaration().name;
        let position = func.block_of(inst).and_then(|block| {
            Some((
                func.block_order.iter().position(|&other| other == block)?,
                func.insts(block).position(|other| other == inst)?,
            ))
        });
        let description = match position {
            Some((block, index)) => format!("`{name}`, instruction {} of bb{block}", index + 1),
            None => format!("`{name}`, which has been removed"),
        };
        Self { location: func[inst].location, description }
    }
}

impl Verifier<'_> {
    pub(super) fn place(self, inst: Inst) -> Place {
        Place::of(self.func, inst)
    }

    pub(super) fn fault_at(self, inst: Inst, message: impl Into<String>) -> Fault {
        self.fault(Some(inst), message.into())
    }

    pub(super) fn fault_in_block(self, block: Block, message: impl Into<String>) -> Fault {
        self.fault(self.func.first_inst(block), message.into())
    }

    fn fault(self, inst: Option<Inst>, message: String) -> Fault {
        Fault { function: Some(self.func.name), message, place: inst.map(|inst| self.place(inst)), notes: Vec::new() }
    }

    /// Adds a note that says where `value`, which the fault calls `subject`, comes from.
    pub(super) fn note_origin(self, fault: Fault, value: Value, subject: &str) -> Fault {
        let (inst, note) = match self.func[value].definition {
            Definition::Result(inst) => (Some(inst), format!("{subject} is made here")),
            Definition::Param(block) => {
                let number = self.func.params(block).iter().take_while(|&&param| param != value).count() + 1;
                let whole = if block == self.func.entry() { "function" } else { "block" };
                (
                    self.func.first_inst(block),
                    format!("{subject} is parameter {number} of the {whole} that starts here"),
                )
            }
            Definition::Undef => return fault,
        };
        inst.into_iter().fold(fault, |fault, inst| fault.with_note(self.place(inst), &note))
    }
}
