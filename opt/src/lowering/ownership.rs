//! Replaces ownership by explicit counting.
//!
//! ```text
//! %copy = load [copy] %field           %value = load %field
//! %view = begin_borrow %copy           strong_retain %value
//! apply %show(%view)             =>    apply %show(%value)
//! end_borrow %view                     strong_release %value
//! destroy_value %copy
//! ```
//!
//! Each copy becomes a retain and each destroy a release, in the same place, so every object dies where it did.
//! Borrow scopes and moves only served the verifier, and go. Linear in the function.

use rayon::prelude::*;
use silo_ir::{
    Block, Builder, BuiltinType, Declarations, Function, FunctionAttributes, Inst, Instruction, LoadQualifier, Module,
    Ownership, Stage, StoreQualifier, TypeKind, Value,
};

use crate::{Editor, Log};

pub fn run(module: &mut Module, _: &mut Log<'_>) {
    let functions: Vec<_> = module.functions.values_mut().collect();
    functions.into_par_iter().for_each(|func| lower_function(func, &module.declarations));
    module.stage = Stage::Lowered;
}

pub fn lower_function(func: &mut Function, declarations: &Declarations) {
    if !func.has_ownership() {
        return;
    }
    let idle_counts = func.all_insts().filter(|&inst| counts_nothing(func, inst)).collect::<Vec<_>>();
    let closure_ends: Vec<_> =
        func.all_insts().filter_map(|inst| Some((inst, ended_stack_closure(func, inst)?))).collect();
    forget_ownership(func);
    let mut editor = Editor::new(func, declarations);
    for (destroy, address) in closure_ends {
        editor.set(destroy, Instruction::DeallocStack { address });
    }
    for inst in idle_counts {
        bypass(&mut editor, inst);
    }
    for inst in editor.all_insts().collect::<Vec<_>>() {
        lower(&mut editor, inst);
    }
}

fn counts_nothing(func: &Function, inst: Inst) -> bool {
    matches!(func[inst].instruction, Instruction::CopyValue { value } | Instruction::DestroyValue { value }
        if func[value].ownership == Ownership::None)
}

/// The closure in the frame whose life an instruction ends. It has no count, so its memory is freed instead.
fn ended_stack_closure(func: &Function, inst: Inst) -> Option<Value> {
    use Instruction::*;
    let DestroyValue { mut value } = func[inst].instruction else { return None };
    loop {
        value = match *func.defining_instruction(value)? {
            PartialApply { on_stack, .. } => return on_stack.then_some(value),
            MarkDependence { value, .. } | ConvertFunction { value, .. } | MoveValue { value } => value,
            _ => return None,
        };
    }
}

fn forget_ownership(func: &mut Function) {
    func.attributes.remove(FunctionAttributes::OSSA);
    let params = func.block_order.iter().flat_map(|&block| func.params(block));
    let results = func.all_insts().flat_map(|inst| &func[inst].results);
    for value in params.chain(results).copied().collect::<Vec<_>>() {
        func[value].ownership = Ownership::None;
        func[value].is_reborrow = false;
    }
}

fn lower(editor: &mut Editor<'_>, inst: Inst) {
    use Instruction::*;
    let plain_load = |address| Load { address, qualifier: LoadQualifier::Unqualified };
    let plain_store = |value, address| Store { value, address, qualifier: StoreQualifier::Unqualified };
    match editor[inst].instruction {
        CopyValue { value } => {
            editor.before(inst, |builder| retain(builder, value));
            bypass(editor, inst);
        }
        DestroyValue { value } => {
            editor.before(inst, |builder| release(builder, value));
            editor.remove(inst);
        }
        MoveValue { .. } | BeginBorrow { .. } | UncheckedOwnershipConversion { .. } => bypass(editor, inst),
        EndBorrow { .. } | EndLifetime { .. } => editor.remove(inst),
        Load { address, qualifier: LoadQualifier::Copy } => {
            let value = editor.before(inst, |builder| {
                let value = builder.value(plain_load(address));
                retain(builder, value);
                value
            });
            editor.replace_inst(inst, value);
        }
        Load { address, .. } | LoadBorrow { address } | LoadLent { address } => editor.set(inst, plain_load(address)),
        Store { value, address, qualifier: StoreQualifier::Assign } => {
            editor.before(inst, |builder| {
                let old = builder.value(plain_load(address));
                builder.push(plain_store(value, address));
                release(builder, old);
            });
            editor.remove(inst);
        }
        Store { value, address, .. } => editor.set(inst, plain_store(value, address)),
        StoreBorrow { value, address } => {
            editor.before(inst, |builder| builder.push(plain_store(value, address)));
            editor.replace_inst(inst, address);
        }
        DestructureStruct { value } => extract_each(editor, inst, |field| StructExtract { value, field }),
        DestructureTuple { value } => extract_each(editor, inst, |field| TupleExtract { value, field }),
        SwitchEnum { value, default: Some(block), .. } | CheckedCastBr { value, failure: block, .. } => {
            drop_passed_operand(editor, block, value);
        }
        _ => {}
    }
}

/// Removes an instruction, whose result, if it has one, is its operand.
fn bypass(editor: &mut Editor<'_>, inst: Inst) {
    match editor[inst].results.is_empty() {
        true => editor.remove(inst),
        false => editor.replace_inst(inst, editor[inst].instruction.operands()[0]),
    }
}

fn extract_each(editor: &mut Editor<'_>, inst: Inst, extract: impl Fn(u32) -> Instruction) {
    for (field, result) in (0..).zip(editor[inst].results.clone()) {
        if !editor.users(result).is_empty() {
            let part = editor.before(inst, |builder| builder.value(extract(field)));
            editor.replace_uses(result, part);
        }
    }
    editor.remove(inst);
}

/// Only ownership SSA hands a terminator's operand back to the successor that does not match it.
fn drop_passed_operand(editor: &mut Editor<'_>, block: Block, operand: Value) {
    if let &[param] = editor.params(block) {
        editor.replace_uses(param, operand);
        editor.remove_param(param);
    }
}

fn retain(builder: &mut Builder<'_>, value: Value) {
    let is_reference = is_one_reference(builder, value);
    builder.push(if is_reference { Instruction::StrongRetain { value } } else { Instruction::RetainValue { value } });
}

fn release(builder: &mut Builder<'_>, value: Value) {
    let is_reference = is_one_reference(builder, value);
    builder.push(if is_reference { Instruction::StrongRelease { value } } else { Instruction::ReleaseValue { value } });
}

fn is_one_reference(builder: &Builder<'_>, value: Value) -> bool {
    let ty = builder.type_of(value);
    matches!(ty.kind(), TypeKind::Box(_) | TypeKind::Builtin(BuiltinType::NativeObject))
        || builder.declarations.class(ty).is_some()
}
