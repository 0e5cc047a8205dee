//! Erases one body, an instruction at a time.
//!
//! Each value is held as the representation of its type. Addresses and boxes are the exception: they keep that of
//! the memory they point to, and what is loaded or stored through them is converted.

mod calls;
mod memory;
mod types;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use silo_ir::analysis::{Cfg, Uses};
use silo_ir::{
    Block, Definition, Function, FunctionAttributes, Inst, Instruction, Module, Ownership, Role, Type, Use, Value,
};

use super::instance::{Callable, Instance, handles_buffer, real_layouts};
use super::representation::{Representations, is_abstract, opaque};
use super::writer::Writer;
use super::{Hook, Job, Result};
use crate::InstantiationError;
use crate::instantiate::{casts, reflection};

pub fn instance(writer: &mut Writer<'_, '_>, Instance { callable, args, params }: &Instance) -> Result<()> {
    let (generic, types) = (writer.program.generic, writer.program.types);
    let source = match *callable {
        Callable::Function(name) => Cow::Borrowed(&generic.functions[&name]),
        Callable::Case(op, result) => Cow::Owned(reflection::read_case(types.formal, op, args[0], result)),
        Callable::VisitChildren(visitor) => {
            Cow::Owned(reflection::visit_children(types.formal, args[0], args[1], &generic.functions[&visitor]))
        }
        Callable::CastParts => Cow::Owned(casts::write(generic, args[0], args[1], &[])?),
        Callable::Witness(..) | Callable::Method(..) => unreachable!("these resolve to functions"),
    };
    if !source.has_ownership() {
        return Err(refusal("a function without ownership"));
    }
    // To inline a generic body would be to specialise it after all.
    let hints = FunctionAttributes::TRANSPARENT | FunctionAttributes::ALWAYS_INLINE;
    let shared = (source.attributes - hints) | FunctionAttributes::NO_INLINE;
    writer.builder.func.attributes = if *params == 0 { source.attributes } else { shared };
    if source.name == Module::entry_name() {
        writer.apply(Job::Hook(Hook::Start), &[]);
    }
    let arguments = writer.take_params(*params);
    Translator {
        values: source.params(source.entry()).iter().copied().zip(arguments).collect(),
        blocks: [(source.entry(), writer.builder.func.entry())].into_iter().collect(),
        args: if let Cow::Borrowed(_) = source { args } else { &[] },
        uses: Uses::new(&source),
        is_buffer_code: handles_buffer(&source, types),
        source: &source,
        types,
        writer,
    }
    .body()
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
}

impl Translator<'_, '_, '_> {
    fn body(&mut self) -> Result<()> {
        let source = self.source;
        for &block in Cfg::new(source).reverse_postorder() {
            let Some(&erased) = self.blocks.get(&block) else { continue };
            self.writer.builder.switch_to(erased);
            for inst in source.insts(block) {
                let location = source[inst].location;
                self.writer.builder.location = location;
                self.inst(inst).map_err(|error| InstantiationError { location, ..error })?;
            }
        }
        Ok(())
    }

    fn inst(&mut self, inst: Inst) -> Result<()> {
        let instruction = &self.source[inst].instruction;
        if !real_layouts(self.source, instruction, self.is_buffer_code)
            .iter()
            .all(|&ty| self.types.has_real_layout(self.formal(ty)))
        {
            return Err(refusal("the layout of a generic type"));
        }
        for handler in [Self::call_inst, Self::memory_inst, Self::type_inst] {
            match handler(self, inst)? {
                Handled::No => continue,
                Handled::Done => {}
                Handled::Gives(value) => _ = self.values.insert(self.source.result(inst), value),
            }
            return Ok(());
        }
        let instruction = self.erased(inst);
        self.place(inst, instruction);
        Ok(())
    }

    /// The same instruction, on erased types and values.
    fn erased(&mut self, inst: Inst) -> Instruction {
        let original = &self.source[inst].instruction;
        let is_owned = original.forwarded_ownership(self.source) == Ownership::Owned;
        let mut operands = original.operand_uses(self.source).into_iter();
        let mut instruction = original.clone();
        if let (Instruction::Builtin { substitutions, .. }, true) = (&mut instruction, self.is_buffer_code) {
            // A buffer holds boxes even where this instance knows its element.
            substitutions.iter_mut().filter(|ty| is_abstract(**ty)).for_each(|ty| *ty = opaque());
        }
        instruction.for_each_type_mut(|ty| *ty = self.held(*ty));
        instruction.for_each_operand_mut(|value| {
            let operand = operands.next().expect("each operand has a use");
            let is_consumed = matches!(operand.usage, Use::Consume | Use::ForwardOwned);
            *value = self.value(*value);
            // A value that needed no owner may be a loan now.
            if (is_consumed || operand.role == Role::Forwards && is_owned) && !self.is_owned(*value) {
                *value = self.writer.builder.copy(*value);
            }
        });
        instruction
    }

    /// Adds an erased instruction in the place of `inst`.
    fn place(&mut self, inst: Inst, mut instruction: Instruction) {
        let switched = matches!(instruction, Instruction::SwitchEnum { .. }).then(|| instruction.clone());
        instruction.for_each_successor_mut(|block| *block = self.block(*block));
        let placed = self.writer.builder.push(instruction);
        let func = &mut *self.writer.builder.func;
        func[placed].attributes = self.source[inst].attributes;
        self.values.extend(self.source[inst].results.iter().copied().zip(func[placed].results.iter().copied()));
        if let Some(Instruction::SwitchEnum { value, cases, default }) = switched {
            let (ty, declarations) = (func[value].ty, self.writer.builder.declarations);
            let payloads =
                cases.iter().filter_map(|case| Some((case.target, declarations.payload_type(ty, case.case)?)));
            for (block, ty) in payloads.chain(default.map(|block| (block, ty))) {
                if let &[param] = func.params(self.blocks[&block]) {
                    func[param].ty = ty;
                    func[param].ownership = func[value].ownership.for_type(ty, func, declarations);
                }
            }
        }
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

    /// Jumps to a block that a terminator of the source gave its result to.
    fn jump(&mut self, block: Block, result: Option<Value>) {
        let args = self.source.params(block).first().zip(result);
        let args = args.map(|(&param, value)| self.writer.taken_as(value, self.held_by(param)));
        let block = self.block(block);
        self.writer.builder.jump(block, args);
    }

    fn value(&mut self, value: Value) -> Value {
        match self.source[value].definition {
            Definition::Undef => {
                let ty = self.held_by(value);
                self.writer.builder.func.undef(ty)
            }
            _ => self.values[&value],
        }
    }

    fn is_owned(&self, erased: Value) -> bool {
        self.writer.builder.func[erased].ownership == Ownership::Owned
    }

    fn formal(&self, ty: Type) -> Type {
        self.types.formal.substitute(ty, self.args)
    }

    fn formal_of(&self, value: Value) -> Type {
        self.formal(self.source[value].ty)
    }

    fn held(&self, ty: Type) -> Type {
        self.types.of(self.formal(ty))
    }

    fn held_by(&self, value: Value) -> Type {
        self.held(self.source[value].ty)
    }
}
