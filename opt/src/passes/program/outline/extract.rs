//! Copies steps into a function of their own, and the rest into one that calls it.

use std::ops::Range;

use silo_ir::{
    Block, Builder, Declarations, Function, FunctionAttributes, FunctionType, Inst, Instruction, OrderedSet, Ownership,
    Parameter, ParameterConvention, Representation, Symbol, Type, Value,
};

use super::spine::{Spine, is_slot};
use crate::edit::Cloner;

pub struct Piece {
    pub function: Function,
    steps: Range<usize>,
    inputs: OrderedSet<Value>,
    outputs: Vec<Value>,
    /// A slot that outlives a cut belongs to the caller. These are made before the call, and those freed after it.
    allocations: Vec<Inst>,
    freed: OrderedSet<Value>,
}

impl Piece {
    pub fn extract(spine: &Spine<'_>, steps: Range<usize>, name: Symbol, declarations: &Declarations) -> Self {
        let func = spine.func;
        let outlives = |value| spine.is_live_at(value, steps.end);
        let is_shared_slot = |value| is_slot(func, value) && (spine.is_live_at(value, steps.start) || outlives(value));
        let (mut inputs, mut freed) = (OrderedSet::<Value>::default(), OrderedSet::default());
        let (mut outputs, mut allocations) = (Vec::<Value>::new(), Vec::new());
        let stays = |inst: Inst| match func[inst].instruction {
            Instruction::AllocStack { .. } => is_shared_slot(func.result(inst)),
            Instruction::DeallocStack { address } => is_shared_slot(address),
            _ => false,
        };
        for inst in spine.insts(steps.clone()) {
            match func[inst].instruction {
                Instruction::AllocStack { .. } if stays(inst) => allocations.push(inst),
                Instruction::DeallocStack { address } if stays(inst) => {
                    freed.extend((!outlives(address)).then_some(address));
                }
                ref instruction => {
                    instruction.for_each_operand(|value| {
                        inputs.extend((spine.is_live_at(value, steps.start) || is_shared_slot(value)).then_some(value));
                    });
                    outputs.extend(func[inst].results.iter().filter(|&&result| outlives(result)));
                }
            }
        }
        let entered = spine.steps[steps.start + 1..=steps.end].iter().filter(|&&it| func.previous_inst(it).is_none());
        let params = entered.filter_map(|&first| func.block_of(first)).flat_map(|block| func.params(block));
        let owned = inputs.iter().filter(|&&input| func[input].ownership == Ownership::Owned);
        outputs.extend(params.chain(owned).filter(|&&value| outlives(value)));

        let ty = match outputs[..] {
            [only] => func[only].ty,
            _ => Type::tuple(outputs.iter().map(|&output| func[output].ty)),
        };
        let params = inputs.iter().map(|&input| parameter_for(func, input)).collect();
        let attributes = FunctionAttributes::OSSA | FunctionAttributes::NO_INLINE;
        let mut function =
            Function::new(name, Type::function(FunctionType::new(Representation::Thin, params, ty)), attributes);

        function.reserve(spine.insts(steps.clone()).count());
        let entry = Builder::with_entry(&mut function, declarations).func.entry();
        let mut cloner = Cloner::default();
        cloner.values.extend(inputs.iter().copied().zip(function.params(entry).iter().copied()));
        let last = copy_steps(spine, steps.clone(), &mut cloner, &mut function, entry, stays);
        let mut builder = Builder::at_end(&mut function, declarations, last);
        let value = match outputs[..] {
            [only] => cloner.value(only),
            _ => {
                builder.value(Instruction::Tuple { ty, elements: outputs.iter().map(|&it| cloner.value(it)).collect() })
            }
        };
        builder.push(Instruction::Return { value });
        Self { function, steps, inputs, outputs, allocations, freed }
    }

    fn call(&self, builder: &mut Builder<'_>, cloner: &mut Cloner) {
        let args: Vec<_> = self.inputs.iter().map(|&input| cloner.value(input)).collect();
        let value = builder.call(&self.function, &[], &args);
        match self.outputs[..] {
            [] => {}
            [only] => _ = cloner.values.insert(only, value),
            _ => {
                let parts = builder.push(Instruction::DestructureTuple { value });
                cloner.values.extend(self.outputs.iter().copied().zip(builder.func[parts].results.iter().copied()));
            }
        }
        for &slot in &self.freed {
            builder.push(Instruction::DeallocStack { address: cloner.value(slot) });
        }
    }
}

fn parameter_for(func: &Function, value: Value) -> Parameter {
    match (func[value].ty.pointee(), func[value].ownership) {
        (Some(ty), _) => Parameter::new(ty, ParameterConvention::InoutAliasable),
        (None, Ownership::Owned) => Parameter::new(func[value].ty, ParameterConvention::Owned),
        (None, _) => Parameter::new(func[value].ty, ParameterConvention::Guaranteed),
    }
}

/// The function, with a call in the place of each piece.
pub fn remainder(spine: &Spine<'_>, pieces: &[Piece], declarations: &Declarations) -> Function {
    let func = spine.func;
    let mut rest = Function::new(func.name, func.ty, func.attributes);
    let mut cloner = Cloner::default();
    let (mut block, mut next) = (cloner.declare_block(func, func.entry(), &mut rest), 0);
    for piece in pieces {
        block = copy_steps(spine, next..piece.steps.start, &mut cloner, &mut rest, block, |_| false);
        piece.allocations.iter().for_each(|&slot| _ = cloner.copy_inst(func, slot, &mut rest, block, None));
        let mut builder = Builder::at_end(&mut rest, declarations, block);
        builder.location = func[spine.steps[piece.steps.start]].location;
        piece.call(&mut builder, &mut cloner);
        next = piece.steps.end;
    }
    copy_steps(spine, next..spine.steps.len(), &mut cloner, &mut rest, block, |_| false);
    rest
}

/// Adds to the end of `block`, and gives the block in which the next step belongs.
fn copy_steps(
    spine: &Spine<'_>,
    steps: Range<usize>,
    cloner: &mut Cloner,
    target: &mut Function,
    mut block: Block,
    is_left_out: impl Fn(Inst) -> bool,
) -> Block {
    let func = spine.func;
    for step in steps {
        let (inst, detours) = (spine.steps[step], spine.detours(step));
        let onward = spine.steps.get(step + 1).filter(|_| func.next_inst(inst).is_none());
        let onward = onward.and_then(|&first| func.block_of(first));
        detours.iter().chain(&onward).for_each(|&original| _ = cloner.declare_block(func, original, target));
        if !is_left_out(inst) {
            cloner.copy_inst(func, inst, target, block, None);
        }
        for detour in detours {
            for inst in func.insts(*detour).filter(|&inst| !is_left_out(inst)) {
                cloner.copy_inst(func, inst, target, cloner.blocks[detour], None);
            }
        }
        block = onward.map_or(block, |onward| cloner.blocks[&onward]);
    }
    block
}
