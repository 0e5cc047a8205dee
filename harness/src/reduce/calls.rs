//! Edits that replace calls: by their callees' bodies, or by the least code that prints something.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use silo_ir::{
    Builder, BuiltinOp, Function, FunctionAttributes, FunctionType, Inst, Module, OrderedSet, Parameter,
    ParameterConvention, Representation, Scalar, Symbol, Type, Value, sym,
};
use silo_opt::Editor;
use silo_opt::edit::can_inline;

use super::control::cut_off;
use super::instructions::erase;
use super::slices::erase_slice;
use super::values::Seen;
use super::{Site, edit_sites, instruction_count, sites};

pub fn callee_name(func: &Function, call: Inst) -> Option<Symbol> {
    func.direct_callee(func[call].instruction.as_call()?.callee)
}

/// The functions with bodies that are called by name.
pub fn callees(module: &Module) -> Vec<Symbol> {
    let called = module.functions.values().flat_map(|func| func.all_insts().filter_map(|inst| callee_name(func, inst)));
    let defined: OrderedSet<_> = called.filter(|name| module.functions[name].has_body()).collect();
    defined.into_iter().collect()
}

/// Inlines every call of some functions, but for those that would add more than the whole module has.
pub fn inline(module: &mut Module, callees: &[Symbol]) {
    let mut room = 2 * instruction_count(module);
    for &name in callees {
        let callee = module.functions[&name].clone();
        let calls = sites(module, |func, inst| callee_name(func, inst) == Some(name));
        let Some(left) = room.checked_sub(calls.len() * callee.all_insts().count()) else { continue };
        room = left;
        edit_sites(module, &calls, |editor, call| {
            if can_inline(editor, call, &callee) {
                editor.inline_call(call, &callee);
            }
        });
    }
}

fn character() -> Type {
    Type::int(32)
}

fn putchar() -> Function {
    let params = vec![Parameter::new(character(), ParameterConvention::Unowned)];
    let ty = Type::function(FunctionType::new(Representation::C, params, character()));
    Function::new(sym!("putchar"), ty, FunctionAttributes::empty())
}

/// Declares what the edits here call. It goes again if nothing does.
pub fn declare_output(module: &mut Module) {
    let putchar = putchar();
    module.functions.entry(putchar.name).or_insert(putchar);
}

fn print(builder: &mut Builder<'_>, character: Value) {
    builder.call(&putchar(), &[], &[character]);
}

/// Puts in the place of a call one that prints a letter of its own, so that it still shows whether and when it runs.
pub fn signal(editor: &mut Editor<'_>, call: Inst, seen: Seen<'_>) {
    let letter = b'a' + (FxBuildHasher.hash_one((editor.name, call)) % 26) as u8;
    editor.before(call, |builder| {
        let letter = builder.integer(character(), letter.into());
        print(builder, letter);
    });
    erase(editor, call, seen);
}

/// Prints the low byte of the first integer that an instruction uses which is not a constant, or else a dot.
fn report(editor: &mut Editor<'_>, inst: Inst) {
    let is_computed_integer = |&value: &Value| {
        let is_constant = editor.defining_instruction(value).is_some_and(|maker| maker.operands().is_empty());
        !is_constant && matches!(editor.declarations.scalar(editor[value].ty), Some(Scalar::Int(_)))
    };
    let value = editor[inst].instruction.operands().into_iter().find(is_computed_integer);
    editor.before(inst, |builder| {
        let byte = match value {
            Some(value) => builder.operate(BuiltinOp::ZeroExtend, &[value], character()),
            None => builder.integer(character(), b'.'.into()),
        };
        print(builder, byte);
    });
}

/// Shows a wrong value where it first appears, so that all its way to the output can go.
pub fn report_and_stop(editor: &mut Editor<'_>, inst: Inst) {
    report(editor, inst);
    cut_off(editor, inst);
}

/// As [`report_and_stop`], but the program goes on, and prints nothing else.
pub fn report_instead(module: &mut Module, site: Site) {
    let is_external = |name| !module.functions[&name].has_body();
    let outputs = sites(module, |func, inst| {
        callee_name(func, inst).is_some_and(is_external) && func[inst].results.iter().all(|&it| func[it].ty.is_unit())
    });
    edit_sites(module, &[site], report);
    edit_sites(module, &outputs, |editor, call| erase_slice(editor, call, Seen::default()));
}
