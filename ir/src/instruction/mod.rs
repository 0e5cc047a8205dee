//! Instructions. `set` declares each one once, and everything here is generated from or reads that declaration.

mod builtin;
mod fields;
mod ownership;
pub(crate) mod set;
mod typing;

use smallvec::SmallVec;

pub use builtin::{BuiltinOp, BuiltinShape};
pub use fields::{
    AccessKind, Attributes, CaseTarget, CastConsumption, Edge, Enforcement, LoadQualifier, Method, StoreQualifier,
    ValueList,
};
pub use ownership::{Operand, Ownership, Produces, Role, Use};
pub use typing::TypeError;

use crate::{Block, Symbol, Type, TypeList, Value};
use fields::Field;

bitflags::bitflags! {
    /// What executing an instruction may do, besides giving its results.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Effects: u16 {
        const READS = 1;
        const WRITES = 1 << 1;
        const TRAPS = 1 << 2;
        const RETAINS = 1 << 3;
        /// May free an object, and so run a `deinit`.
        const RELEASES = 1 << 4;
        /// Gives fresh memory each time.
        const ALLOCATES = 1 << 5;
        /// Runs other code, which may do anything.
        const CALLS = 1 << 6;
        /// Matters by where it stands: it opens or closes a scope, or pins a lifetime.
        const MARKS = 1 << 7;
        const TERMINATES = 1 << 8;
    }
}

/// What is true of every use of one instruction.
#[derive(Debug)]
pub struct Declaration {
    pub name: &'static str,
    pub documentation: &'static [&'static str],
    /// One for each field.
    pub roles: &'static [Role],
    pub produces: Produces,
    pub effects: Effects,
}

const fn first_word(text: &str) -> &str {
    let mut end = 0;
    while end < text.len() && text.as_bytes()[end] != b' ' {
        end += 1;
    }
    text.split_at(end).0
}

macro_rules! define_instructions {
    (@role) => { Role::Reads };
    (@role $role:ident) => { Role::$role };
    ($(
        $(#[doc = $doc:literal])+
        $variant:ident $syntax:literal { $($field:ident: $ty:ty $(= $role:ident)?),* } -> $produces:ident [$($effect:ident)*]
            $(= $source:ident)?;
    )*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Instruction {
            $($(#[doc = $doc])+ $variant { $($field: $ty),* },)*
        }

        impl Instruction {
            #[inline]
            pub fn declaration(&self) -> &'static Declaration {
                match self {
                    $(Self::$variant { .. } => const { &Declaration {
                        name: first_word($syntax),
                        documentation: &[$($doc),+],
                        roles: &[$(define_instructions!(@role $($role)?)),*],
                        produces: Produces::$produces,
                        effects: Effects::empty()$(.union(Effects::$effect))*,
                    } },)*
                }
            }

            /// The operand whose bits are the result, if the instruction changes only their type or their ownership.
            pub fn same_bits_as(&self) -> Option<Value> {
                match self {
                    $($(Self::$variant { $source, .. } => Some(*$source),)?)*
                    _ => None,
                }
            }

            fn for_each_role(&self, mut visit: impl FnMut(Value, Role)) {
                match self {
                    $(Self::$variant { $($field),* } => {
                        $($field.values(&mut |value| visit(value, define_instructions!(@role $($role)?)));)*
                    })*
                }
            }

            pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut Value)) {
                match self {
                    $(Self::$variant { $($field),* } => { $($field.values_mut(&mut visit);)* })*
                }
            }

            pub fn for_each_type(&self, mut visit: impl FnMut(Type)) {
                match self {
                    $(Self::$variant { $($field),* } => { $($field.types(&mut visit);)* })*
                }
            }

            pub fn for_each_type_mut(&mut self, mut visit: impl FnMut(&mut Type)) {
                match self {
                    $(Self::$variant { $($field),* } => { $($field.types_mut(&mut visit);)* })*
                }
            }

            pub fn for_each_successor(&self, mut visit: impl FnMut(Block)) {
                match self {
                    $(Self::$variant { $($field),* } => { $($field.blocks(&mut visit);)* })*
                }
            }

            pub fn for_each_successor_mut(&mut self, mut visit: impl FnMut(&mut Block)) {
                match self {
                    $(Self::$variant { $($field),* } => { $($field.blocks_mut(&mut visit);)* })*
                }
            }
        }
    };
}
set::with_instructions!(define_instructions);

impl Instruction {
    /// A builtin without generic arguments.
    pub fn operation(op: BuiltinOp, args: &[Value], ty: Type) -> Self {
        Self::Builtin { op, substitutions: TypeList::new(), args: ValueList::from_slice(args), ty }
    }

    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        self.for_each_role(|value, _| visit(value));
    }

    pub fn operands(&self) -> ValueList {
        let mut operands = ValueList::new();
        self.for_each_operand(|value| operands.push(value));
        operands
    }

    #[inline]
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match self {
            // Every walk of a graph asks, and nearly always of these two.
            Self::Br { target } => SmallVec::from_slice(&[target.block]),
            Self::CondBr { on_true, on_false, .. } => SmallVec::from_buf([on_true.block, on_false.block]),
            _ => {
                let mut successors = SmallVec::new();
                self.for_each_successor(|block| successors.push(block));
                successors
            }
        }
    }

    #[inline]
    pub fn is_terminator(&self) -> bool {
        self.declaration().effects.contains(Effects::TERMINATES)
    }

    /// Whether it tests a dynamic type when it runs.
    pub fn is_type_test(&self) -> bool {
        matches!(self, Self::IsType { .. } | Self::CheckedCastBr { .. } | Self::UnconditionalCheckedCast { .. })
            || matches!(self, Self::CheckedCastAddrBr { .. } | Self::UnconditionalCheckedCastAddr { .. })
    }

    /// The declared effects, and those that a qualifier or a builtin adds.
    #[inline]
    pub fn effects(&self) -> Effects {
        self.declaration().effects
            | match self {
                Self::Builtin { op, .. } => op.effects(),
                Self::Load { qualifier: LoadQualifier::Copy, .. } => Effects::RETAINS,
                Self::Load { qualifier: LoadQualifier::Take, .. } => Effects::WRITES,
                Self::Store { qualifier: StoreQualifier::Assign, .. } => Effects::READS | Effects::RELEASES,
                Self::BeginAccess { enforcement: Enforcement::Dynamic, .. } => Effects::TRAPS,
                _ => Effects::empty(),
            }
    }

    /// The parts that every kind of call has.
    #[inline]
    pub fn as_call(&self) -> Option<Call<'_>> {
        match self {
            Self::Apply { callee, substitutions, args }
            | Self::BeginApply { callee, substitutions, args }
            | Self::TryApply { callee, substitutions, args, .. } => Some(Call { callee: *callee, substitutions, args }),
            _ => None,
        }
    }

    /// The arguments of any kind of call, or the captures of a closure.
    pub fn args_mut(&mut self) -> Option<&mut ValueList> {
        match self {
            Self::Apply { args, .. }
            | Self::BeginApply { args, .. }
            | Self::TryApply { args, .. }
            | Self::PartialApply { args, .. } => Some(args),
            _ => None,
        }
    }

    /// The edges that carry explicit arguments. Other terminators give their successors one implicit argument.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        let edges = match self {
            Self::Br { target } => [Some(target), None],
            Self::CondBr { on_true, on_false, .. } => [Some(on_true), Some(on_false)],
            _ => [None, None],
        };
        edges.into_iter().flatten()
    }

    pub fn edges_mut(&mut self) -> impl Iterator<Item = &mut Edge> {
        let edges = match self {
            Self::Br { target } => [Some(target), None],
            Self::CondBr { on_true, on_false, .. } => [Some(on_true), Some(on_false)],
            _ => [None, None],
        };
        edges.into_iter().flatten()
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub callee: Value,
    pub substitutions: &'a [Type],
    pub args: &'a [Value],
}
