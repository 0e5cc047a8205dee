//! Erases one body, an instruction at a time.
//!
//! A value stays in the representation that it was made in until a use needs another, so what passes from one generic
//! call to the next is never unboxed. An address keeps that of its memory. The exception is a value of a trivial type:
//! the source does not say where its life ends, so it is unboxed at once.

mod aggregates;
mod calls;
mod memory;
mod types;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use silo_ir::analysis::{Cfg, Dominators, Uses};
use silo_ir::{
    Block, Definition, Function, FunctionAttributes, Inst, Instruction, Ownership, Role, Type, Use, Value, ValueList,
};

use super::Result;
use super::callable::Callable;
use super::instance::Instance;
use super::needs::{is_arithmetic, real_layouts};
use super::representation::{Representations, is_abstract};
use super::write::Writer;
use crate::InstantiationError;

pub fn instance(writer: &mut Writer<'_, '_>, instance: &Instance) -> Result<()> {
    let Instance { callable, args, params } = instance;
    let attributes = callable.body(writer.program.generic)?.attributes;
    writer.builder.func.attributes = match !args.is_empty() && writer.program.is_one_body(instance) {
        true => (attributes - FunctionAttributes::ALWAYS_INLINE) | FunctionAttributes::ERASED,
        false => attributes,
    };
    let arguments = writer.take_params(*params);
    body(writer, *callable, args, &arguments)
}

/// Makes the writer's function do what `callable` does with these generic arguments and values.
pub fn body(writer: &mut Writer<'_, '_>, callable: Callable, args: &[Type], arguments: &[Value]) -> Result<()> {
    let (reach, types) = (writer.program.reach, writer.program.types);
    writer.program.jobs[writer.job].source = Some(callable);
    let source = callable.body(writer.program.generic)?;
    if !source.has_ownership() {
        return Err(refusal("a function without ownership"));
    }
    let Some(usage) = reach.usage(callable) else {
        writer.unreachable();
        return Ok(());
    };
    Translator {
        values: FxHashMap::default(),
        blocks: [(source.entry(), writer.builder.func.entry())].into_iter().collect(),
        uses: Uses::new(&source),
        is_buffer_code: writer.program.needs.is_buffer_code(callable),
        live_blocks: &usage.live_blocks,
        source: &source,
        args,
        types,
        writer,
    }
    .body(arguments)
}

fn refusal(what: impl std::fmt::Display) -> InstantiationError {
    InstantiationError::new(format!("not supported: {what} when generics are erased"))
}

struct Translator<'t, 'a, 'm> {
    writer: &'t mut Writer<'a, 'm>,
    types: Representations<'m>,
    source: &'t Function,
    uses: Uses,
    is_buffer_code: bool,
    live_blocks: &'t EntitySet<Block>,
    /// What the source's generic parameters stand for, in terms of the writer's.
    args: &'t [Type],
    values: FxHashMap<Value, Value>,
    /// The blocks that have been branched to.
    blocks: FxHashMap<Block, Block>,
}

/// What became of an instruction that one of the handlers was offered.
enum Handled {
    No,
    Done,
    Gives(Value),
    /// It cannot run with the types that the function knows.
    Unreachable,
}

impl Translator<'_, '_, '_> {
    fn body(&mut self, arguments: &[Value]) -> Result<()> {
        let source = self.source;
        for (&param, &argument) in source.params(source.entry()).iter().zip(arguments) {
            // What the caller guarantees outlives every use, so even a trivial value may stay in its box.
            match self.writer.is_owned(argument) {
                true => self.define(param, argument),
                false => _ = self.values.insert(param, argument),
            }
        }
        let cfg = Cfg::new(source);
        let (dominators, mut computed) = (Dominators::new(&cfg), FxHashMap::<Block, Vec<_>>::default());
        for &block in cfg.reverse_postorder() {
            let Some(&erased) = self.blocks.get(&block) else { continue };
            self.writer.builder.switch_to(erased);
            if let Some(parent) = dominators.parent(block) {
                self.writer.computed.clone_from(&computed[&parent]);
            }
            if !self.live_blocks.contains(block) || !self.translate_block(block)? {
                self.writer.unreachable();
            }
            computed.insert(block, self.writer.computed.clone());
        }
        Ok(())
    }

    /// Whether it has reached the terminator.
    fn translate_block(&mut self, block: Block) -> Result<bool> {
        for inst in self.source.insts(block) {
            let location = self.source[inst].location;
            (self.writer.builder.location, self.writer.site) = (location, Some(inst));
            match self.inst(inst).map_err(|error| InstantiationError { location, ..error })? {
                Handled::Unreachable => return Ok(false),
                Handled::Gives(value) => self.define(self.source.result(inst), value),
                Handled::No | Handled::Done => {}
            }
        }
        Ok(true)
    }

    fn inst(&mut self, inst: Inst) -> Result<Handled> {
        self.check_layouts(&self.source[inst].instruction)?;
        for handler in [Self::call_inst, Self::memory_inst, Self::aggregate_inst, Self::type_inst] {
            match handler(self, inst)? {
                Handled::No => {}
                handled => return Ok(handled),
            }
        }
        let mut instruction = self.source[inst].instruction.clone();
        instruction.for_each_type_mut(|ty| *ty = self.held_in_memory(&self.source[inst].instruction, *ty));
        self.check_borrowed_arguments(&self.source[inst].instruction)?;
        let opens_box = matches!(instruction, Instruction::ProjectBox { .. } | Instruction::DeallocBox { .. });
        let only_manages = only_manages(&instruction);
        self.place_converted(inst, instruction, |this, _, operand| {
            match this.values.get(&operand).map(|&erased| this.writer.builder.type_of(erased)) {
                Some(current) if only_manages || opens_box && current != Type::uniform() => current,
                _ => this.held_by(operand),
            }
        });
        Ok(Handled::Done)
    }

    /// The scope of a converted copy would have to begin before the branch and end behind a join.
    fn check_borrowed_arguments(&self, instruction: &Instruction) -> Result<()> {
        let passed = instruction.edges().flat_map(|edge| edge.args.iter().zip(self.source.params(edge.block)));
        let mut borrowed = passed.filter(|&(_, &param)| self.source[param].ownership == Ownership::Guaranteed);
        let needs_conversion = |(arg, _): (&Value, _)| {
            self.values.get(arg).is_some_and(|&erased| self.writer.builder.type_of(erased) != self.held_by(*arg))
        };
        if borrowed.any(needs_conversion) {
            Err(refusal("a borrowed generic value as a block argument"))
        } else {
            Ok(())
        }
    }

    fn check_layouts(&self, instruction: &Instruction) -> Result<()> {
        let wants_scalars = match *instruction {
            Instruction::Builtin { op, .. } => is_arithmetic(op),
            ref other => matches!(other, Instruction::IntegerLiteral { .. } | Instruction::FloatLiteral { .. }),
        };
        for ty in real_layouts(self.source, instruction, self.is_buffer_code).into_iter().filter(|it| !it.is_concrete())
        {
            let formal = self.formal(ty);
            if !self.types.has_real_layout(formal) {
                return Err(refusal("the layout of a generic type"));
            } else if wants_scalars && is_abstract(ty) && self.types.formal.scalar(formal).is_none() {
                return Err(refusal(format_args!("arithmetic on `{formal}`")));
            }
        }
        Ok(())
    }

    /// Adds an instruction in the place of `inst`, with each operand that is not an address as `wanted` says, given
    /// its position and the source's value.
    fn place_converted(
        &mut self,
        inst: Inst,
        mut instruction: Instruction,
        wanted: impl Fn(&Self, usize, Value) -> Type,
    ) {
        let mut operands = self.operands(inst, wanted).into_iter();
        instruction.for_each_operand_mut(|value| *value = operands.next().expect("the operands are the source's"));
        self.place(inst, instruction);
    }

    fn operands(&mut self, inst: Inst, wanted: impl Fn(&Self, usize, Value) -> Type) -> ValueList {
        let original = &self.source[inst].instruction;
        let forwards_owned = original.forwarded_ownership(self.source) == Ownership::Owned;
        let operands = original.operand_uses(self.source);
        let convert = |(position, operand): (usize, silo_ir::Operand)| {
            let value = self.value(operand.value);
            let is_consumed = matches!(operand.usage, Use::Consume | Use::ForwardOwned)
                || operand.role == Role::Forwards && forwards_owned;
            match wanted(self, position, operand.value) {
                ty if ty.is_address() => value,
                ty if is_consumed => self.writer.taken_as(value, ty),
                ty => self.writer.viewed_as(value, ty),
            }
        };
        operands.into_iter().enumerate().map(convert).collect()
    }

    /// Adds an erased instruction in the place of `inst`.
    fn place(&mut self, inst: Inst, mut instruction: Instruction) {
        instruction.for_each_successor_mut(|block| *block = self.block(*block));
        let placed = self.writer.builder.push(instruction);
        self.writer.builder.func[placed].attributes = self.source[inst].attributes;
        for (&result, erased) in self.source[inst].results.iter().zip(self.writer.builder.func[placed].results.clone())
        {
            self.define(result, erased);
        }
    }

    /// Lets an erased value stand for one of the source, whose uses will end its life only if that one is owned.
    fn define(&mut self, value: Value, mut erased: Value) {
        let held = self.held_by(value);
        let is_plain = !held.is_address() && self.writer.builder.declarations.is_trivial(held);
        if is_plain && self.writer.builder.type_of(erased) != held {
            erased = self.writer.taken_as(erased, held);
        } else if self.source[value].ownership != Ownership::Owned {
            erased = self.writer.lend(erased);
        }
        self.values.insert(value, erased);
    }

    fn block(&mut self, block: Block) -> Block {
        if let Some(&erased) = self.blocks.get(&block) {
            return erased;
        }
        let erased = self.writer.builder.func.add_block();
        for &param in self.source.params(block) {
            let new = self.writer.builder.param(erased, self.held_by(param), self.source[param].ownership);
            self.writer.builder.func[new].is_reborrow = self.source[param].is_reborrow;
            self.values.insert(param, new);
        }
        self.blocks.insert(block, erased);
        erased
    }

    /// Goes on in a block that only the current terminator of the source leads to, and gives its parameter, if any.
    fn continue_in(&mut self, block: Block, result: Option<Value>) {
        match self.source.params(block).first().zip(result) {
            Some((&param, value)) if !self.blocks.contains_key(&block) => {
                self.define(param, value);
                let next = self.writer.builder.func.add_block();
                self.writer.builder.jump(next, []);
                self.blocks.insert(block, next);
            }
            passed => {
                let args = passed.map(|(&param, value)| self.writer.taken_as(value, self.held_by(param)));
                let next = self.block(block);
                self.writer.builder.jump(next, args);
            }
        }
    }

    fn value(&mut self, value: Value) -> Value {
        if self.source[value].definition == Definition::Undef {
            let ty = self.held_by(value);
            self.values.insert(value, self.writer.builder.func.undef(ty));
        }
        self.values[&value]
    }

    fn formal(&self, ty: Type) -> Type {
        self.types.formal.substitute(ty, self.args)
    }

    fn formal_of(&self, value: Value) -> Type {
        self.formal(self.source[value].ty)
    }

    fn held(&self, ty: Type) -> Type {
        self.types.unboxed(self.formal(ty))
    }

    fn held_by(&self, value: Value) -> Type {
        self.held(self.source[value].ty)
    }
}

/// Whether an instruction only manages a value, which it can do in any representation.
fn only_manages(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(
        instruction,
        CopyValue { .. }
            | DestroyValue { .. }
            | MoveValue { .. }
            | BeginBorrow { .. }
            | EndBorrow { .. }
            | FixLifetime { .. }
            | EndLifetime { .. }
            | MarkDependence { .. }
            | DebugValue { .. }
    )
}
