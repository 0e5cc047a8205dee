//! Edits that shrink one function. None makes an `undef`, about which passes and the interpreter may disagree.

use silo_ir::{
    Builder, BuiltinOp, BuiltinType, Declarations, Inst, Instruction, Module, Ownership, Position, Scalar, Symbol,
    Type, Use, Value, sym,
};
use silo_opt::Editor;
use silo_opt::edit::can_inline;

use super::{edit_body, instructions};

/// Makes the program trap before an instruction. What never leaves the function owes no cleanup.
pub fn cut_off(editor: &mut Editor<'_>, inst: Inst) {
    let block = editor.parent(inst);
    let rest: Vec<_> = std::iter::successors(Some(inst), |&inst| editor.next_inst(inst)).collect();
    rest.into_iter().rev().for_each(|inst| editor.remove(inst));
    editor.build(Position::End(block), |builder| {
        let (substitutions, args) = Default::default();
        builder.push(Instruction::Builtin { op: BuiltinOp::Trap, substitutions, args, ty: Type::unit() });
        builder.push(Instruction::Unreachable {});
    });
}

/// A call of an external function on constants, which can stand anywhere: most often, the last output that is left.
pub struct Signal {
    /// What makes each operand.
    constants: Vec<Instruction>,
    call: Instruction,
}

impl Signal {
    pub fn find(module: &Module) -> Option<Self> {
        direct_calls(module).into_iter().find_map(|(caller, inst)| {
            let func = &module.functions[&caller];
            let call = &func[inst].instruction;
            let constant = |operand: Value| {
                func.defining_instruction(operand)
                    .filter(|maker| maker.operands().is_empty() && maker.effects().is_empty())
                    .cloned()
            };
            let is_external = !module.functions.get(&callee_name(func, inst)?)?.has_body();
            let constants = call.operands().into_iter().map(constant).collect::<Option<_>>()?;
            (is_external && !call.is_terminator()).then(|| Self { constants, call: call.clone() })
        })
    }

    fn give(&self, editor: &mut Editor<'_>, before: Inst) {
        editor.before(before, |builder| {
            let (mut call, mut constants) = (self.call.clone(), self.constants.iter());
            call.for_each_operand_mut(|operand| {
                *operand = constants.next().map_or(*operand, |constant| builder.value(constant.clone()));
            });
            builder.push(call);
        });
    }

    /// Puts the call in the place of another, or of all that would have followed a branch, to skip what led up to it.
    pub fn replace(&self, editor: &mut Editor<'_>, inst: Inst) {
        self.give(editor, inst);
        erase(editor, inst);
    }
}

/// Removes an instruction. What it consumed is destroyed, and its results are dropped.
pub fn erase(editor: &mut Editor<'_>, inst: Inst) {
    use Instruction::*;
    // These go only with what they end.
    if !matches!(
        editor[inst].instruction,
        DestroyValue { .. } | EndBorrow { .. } | EndAccess { .. } | DeallocStack { .. }
    ) {
        erase_all(editor, vec![inst], Vec::new());
    }
}

/// Removes instructions, and the uses of `dead` values: by a constant if there is one, or else along with the users.
pub fn erase_all(editor: &mut Editor<'_>, mut pending: Vec<Inst>, mut dead: Vec<Value>) {
    let mut handled = 0;
    loop {
        if let Some(&value) = dead.get(handled) {
            handled += 1;
            if !editor.users(value).is_empty() && has_zero(editor.declarations, editor[value].ty) {
                let (start, ty) = (editor.start_of(editor.entry()), editor[value].ty);
                let constant = editor.build(start, |builder| zero(builder, ty));
                editor.replace_uses(value, constant);
            }
            pending.extend_from_slice(editor.users(value));
        } else if let Some(inst) = pending.pop() {
            if editor.is_placed(inst) {
                erase_one(editor, inst, &mut dead);
            }
        } else {
            return;
        }
    }
}

fn erase_one(editor: &mut Editor<'_>, inst: Inst, dead: &mut Vec<Value>) {
    if editor[inst].instruction.is_terminator() {
        return cut_off(editor, inst);
    }
    for operand in editor[inst].instruction.operand_uses(editor) {
        if matches!(operand.usage, Use::Consume | Use::ForwardOwned) && !dead.contains(&operand.value) {
            editor.before(inst, |builder| builder.destroy(operand.value));
        }
    }
    dead.extend_from_slice(&editor[inst].results);
    editor.remove(inst);
}

fn has_zero(declarations: &Declarations, ty: Type) -> bool {
    match declarations.cases(ty) {
        Some(cases) => cases.iter().any(|case| case.payload.is_none()),
        None if declarations.scalar(ty).is_some() => true,
        None => {
            let is_aggregate =
                ty.as_tuple().is_some() || declarations.class(ty).is_none() && declarations.fields(ty).is_some();
            is_aggregate && declarations.field_types(ty).all(|field| has_zero(declarations, field))
        }
    }
}

/// The simplest value of a type that [`has_zero`].
fn zero(builder: &mut Builder<'_>, ty: Type) -> Value {
    let declarations = builder.declarations;
    let empty_case = declarations.cases(ty).and_then(|cases| cases.iter().position(|case| case.payload.is_none()));
    let scalar = declarations.scalar(ty);
    let mut parts = || declarations.field_types(ty).map(|field| zero(builder, field)).collect();
    let instruction = match (scalar, empty_case) {
        _ if ty == Type::builtin(BuiltinType::RawPointer) => Instruction::StringLiteral { text: sym!("x") },
        (Some(Scalar::Int(_)), _) => Instruction::IntegerLiteral { ty, value: 0 },
        (Some(Scalar::Float(_)), _) => Instruction::FloatLiteral { ty, bits: 0 },
        (_, Some(case)) => Instruction::Enum { ty, case: case as u32, payload: None },
        _ if ty.as_tuple().is_some() => Instruction::Tuple { ty, elements: parts() },
        _ => Instruction::Struct { ty, fields: parts() },
    };
    builder.value(instruction)
}

/// Gives each integer or pointer that an instruction uses a constant of its own. One is the least that does something.
pub fn use_constants(editor: &mut Editor<'_>, inst: Inst) {
    for operand in editor[inst].instruction.operands() {
        let (ty, maker) = (editor[operand].ty, editor.defining_inst(operand));
        let is_constant = maker.is_some_and(|maker| editor[maker].instruction.operands().is_empty());
        if !is_constant && matches!(editor.declarations.scalar(ty), Some(Scalar::Int(_))) {
            let is_pointer = ty == Type::builtin(BuiltinType::RawPointer);
            let constant =
                editor.before(inst, |builder| if is_pointer { zero(builder, ty) } else { builder.integer(ty, 1) });
            editor.replace_operand(inst, operand, constant);
            maker.filter(|_| editor.users(operand).is_empty()).into_iter().for_each(|maker| erase(editor, maker));
        }
    }
}

/// Gives an instruction's users an operand of the same type instead.
pub fn bypass(editor: &mut Editor<'_>, inst: Inst) {
    let [result] = editor[inst].results[..] else { return };
    let operands = editor[inst].instruction.operands();
    let Some(&operand) = operands.iter().find(|&&operand| editor[operand].ty == editor[result].ty) else { return };
    let is_end = |user: &Inst| match editor[*user].instruction {
        Instruction::EndBorrow { .. } | Instruction::EndAccess { .. } => true,
        Instruction::DestroyValue { .. } => matches!(editor[inst].instruction, Instruction::CopyValue { .. }),
        _ => false,
    };
    let ends: Vec<_> = editor.users(result).iter().copied().filter(is_end).collect();
    ends.into_iter().for_each(|end| editor.remove(end));
    editor.replace_inst(inst, operand);
}

/// Makes a terminator always go to one of its successors.
pub fn decide(editor: &mut Editor<'_>, inst: Inst, index: usize) {
    use Instruction::*;
    let instruction = editor[inst].instruction.clone();
    let Some(&target) = instruction.successors().get(index) else { return };
    let passed = match instruction {
        CondBr { .. } => {
            let edge = instruction.edges().nth(index).expect("it has an edge for each successor");
            return editor.set_jump(inst, target, edge.args.iter().copied());
        }
        SwitchInteger { .. } => None,
        SwitchEnum { value, ref cases, .. } => match cases.get(index) {
            None => Some(value),
            Some(_) if editor.params(target).is_empty() => {
                editor.before(inst, |builder| builder.destroy(value));
                None
            }
            Some(case) => {
                Some(editor.before(inst, |builder| builder.value(UncheckedEnumData { value, case: case.case })))
            }
        },
        CheckedCastBr { value, to, .. } if index == 0 => {
            Some(editor.before(inst, |builder| builder.value(UnconditionalCheckedCast { value, to })))
        }
        CheckedCastBr { value, .. } => Some(value),
        TryApply { callee, substitutions, args, .. } if index == 0 => {
            Some(editor.before(inst, |builder| builder.value(Apply { callee, substitutions, args })))
        }
        _ => return,
    };
    let args = passed.filter(|_| !editor.params(target).is_empty());
    editor.set_jump(inst, target, args);
}

/// Puts in the place of a jump the block that only it leads to.
pub fn merge(editor: &mut Editor<'_>, jump: Inst) {
    let block = editor.parent(jump);
    let Some(edge) = editor.jump_of(block).filter(|edge| editor.incoming(edge.block).len() == 1).cloned() else {
        return;
    };
    editor.remove(jump);
    for (param, arg) in editor.params(edge.block).to_vec().into_iter().zip(edge.args) {
        editor.replace_uses(param, arg);
    }
    for inst in editor.insts(edge.block).collect::<Vec<_>>() {
        editor.move_to(inst, Position::End(block));
    }
}

pub fn block_params(module: &Module) -> Vec<(Symbol, Value)> {
    let functions = module.functions.values().filter(|func| func.has_body());
    let blocks = functions.flat_map(|func| func.block_order[1..].iter().map(move |&block| (func, block)));
    blocks.flat_map(|(func, block)| func.params(block).iter().map(|&param| (func.name, param))).collect()
}

pub fn remove_block_params(module: &mut Module, params: &[(Symbol, Value)]) {
    for &(function, param) in params {
        edit_body(module, function, |editor| {
            let is_placed = editor.defining_block(param).is_some_and(|block| editor.block_order.contains(&block));
            let Some(inputs) = editor.phi_inputs(param).filter(|_| is_placed) else { return };
            for (branch, input) in inputs.into_iter().filter(|&(_, input)| input != param) {
                if editor[input].ownership == Ownership::Owned {
                    editor.before(branch, |builder| builder.destroy(input));
                }
            }
            editor.remove_param(param);
            erase_all(editor, Vec::new(), vec![param]);
        });
    }
}

pub fn direct_calls(module: &Module) -> Vec<(Symbol, Inst)> {
    instructions(module, |func, inst| callee_name(func, inst).is_some())
}

pub fn callee_name(func: &silo_ir::Function, call: Inst) -> Option<Symbol> {
    match func.defining_instruction(func[call].instruction.as_call()?.callee)? {
        Instruction::FunctionRef { name, .. } => Some(*name),
        _ => None,
    }
}

/// Smaller only if that was the last call.
pub fn inline(module: &mut Module, &(caller, call): &(Symbol, Inst)) {
    let Some(name) = callee_name(&module.functions[&caller], call) else { return };
    let callee = module.functions[&name].clone();
    edit_body(module, caller, |editor| {
        if can_inline(editor, call, &callee) {
            let reference = editor[call].instruction.operands()[0];
            editor.inline_call(call, &callee);
            let unused = editor.defining_inst(reference).filter(|_| editor.users(reference).is_empty());
            unused.into_iter().for_each(|reference| editor.remove(reference));
        }
    });
}
