//! What a call may run.

use std::fmt;

use silo_ir::{Function, Instruction, Symbol, Value};

/// One function, or all the methods with one selector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(Symbol),
    Method(Symbol),
}

impl Callee {
    /// There is none for a closure or a function pointer.
    pub fn of(func: &Function, value: Value) -> Option<Self> {
        match *func.defining_instruction(value)? {
            Instruction::FunctionRef { name, .. } => Some(Self::Function(name)),
            Instruction::ClassMethod { method, .. } => Some(Self::Method(method.selector)),
            _ => None,
        }
    }

    pub fn name(self) -> Symbol {
        let (Self::Function(name) | Self::Method(name)) = self;
        name
    }
}

impl fmt::Display for Callee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name().fmt(f)
    }
}
