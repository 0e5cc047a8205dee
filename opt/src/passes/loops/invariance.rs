//! What the hot blocks of a loop leave as it is.

use silo_ir::{Block, BuiltinOp, Declarations, Effects, Inst, Instruction, Type, TypeClass, TypeKind, Value};

use crate::analysis::{Access, Memory, Place, Region};
use crate::passes::memory::may_write;
use crate::{Context, Editor};

pub struct Invariance<'a> {
    memory: Memory<'a>,
    writers: Vec<Inst>,
    retainers: Vec<Inst>,
}

/// What a loop does to the memory at one address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    None,
    /// It stores to that very place, and in no other way.
    Stores,
    Unknown,
}

impl<'a> Invariance<'a> {
    pub fn new(func: &Editor<'_>, cx: &Context<'a>, blocks: &[Block]) -> Self {
        let insts = || blocks.iter().flat_map(|&block| func.insts(block));
        let may_retain = |&inst: &Inst| {
            func[inst].instruction.effects().intersects(Effects::RETAINS | Effects::CALLS | Effects::RELEASES)
        };
        Self {
            memory: Memory::new(cx.summaries),
            writers: insts().filter(|&inst| may_write(func, inst)).collect(),
            retainers: insts().filter(may_retain).collect(),
        }
    }

    pub fn change(&self, func: &Editor<'_>, address: Value, place: &Place) -> Change {
        let mut change = Change::None;
        for &writer in &self.writers {
            match func[writer].instruction {
                Instruction::Store { address: target, .. }
                    if func[target].ty == func[address].ty && Place::of(func, target) == *place =>
                {
                    change = Change::Stores
                }
                _ if self.memory.may_access(func, writer, Access::WRITE, place) => return Change::Unknown,
                _ => {}
            }
        }
        change
    }

    /// Whether an object of this class that is unique when the loop begins must stay so.
    pub fn keeps_unique(&self, func: &Editor<'_>, cx: &Context<'_>, class: Type) -> bool {
        let declarations = func.declarations;
        let holds = |ty: Type| may_be_or_hold(declarations, ty.pointee().unwrap_or(ty), class);
        let reaches = |region: Region| match region {
            Region::Field(owner, index) => declarations.field_type(owner, index).is_none_or(holds),
            Region::Tail(ty) | Region::Box(ty) => holds(ty),
            Region::Global(name) => cx.module.globals.get(&name).is_none_or(|global| holds(global.ty)),
            Region::Raw => true,
        };
        let may_share = |&inst: &Inst| {
            let instruction = &func[inst].instruction;
            let is_given = match instruction {
                Instruction::Builtin { op: BuiltinOp::CopyArray, substitutions, .. } => holds(substitutions[0]),
                Instruction::StrongRelease { .. } | Instruction::ReleaseValue { .. } => false,
                _ => instruction.operands().iter().any(|&operand| holds(func[operand].ty)),
            };
            is_given || cx.summaries.of_inst(func, inst).reads.any(reaches)
        };
        // Only a buffer cannot be referred to under any other type.
        declarations.tail_type(class).is_some() && !self.retainers.iter().any(may_share)
    }
}

/// Whether copying a value of type `ty` may add to the count of a `buffer`.
fn may_be_or_hold(declarations: &Declarations, ty: Type, buffer: Type) -> bool {
    let inner = |ty| may_be_or_hold(declarations, ty, buffer);
    match declarations.type_class(ty) {
        TypeClass::Struct | TypeClass::Tuple => declarations.field_types(ty).any(inner),
        TypeClass::Enum => {
            let cases = declarations.cases(ty).map_or(0, <[_]>::len) as u32;
            (0..cases).filter_map(|case| declarations.payload_type(ty, case)).any(inner)
        }
        _ => ty == buffer || matches!(ty.kind(), TypeKind::Builtin(_)) && !declarations.is_trivial(ty),
    }
}
