//! The copy of a function that takes a closure's captures, and makes the closure itself.

use silo_ir::{
    Builder, Function, FunctionAttributes, FunctionType, Inst, Instruction, Module, Ownership, Parameter,
    ParameterConvention, Symbol, Type, TypeList, Value, ValueList,
};

use super::site::Key;
use crate::Editor;
use crate::edit::compacted;

pub fn with_closure(module: &Module, key: Key, name: Symbol) -> Function {
    let (original, closure) = (&module.functions[&key.callee], &module.functions[&key.closure]);
    let captured = closure.signature().params.iter().rev().take(key.captures).rev();
    let captured: Vec<_> = captured.map(|&param| borrowed(param)).collect();

    let mut func = compacted(original);
    let mut signature: FunctionType = original.signature().clone();
    let results_by_address = signature.arguments().count() - signature.params.len();
    signature.params.remove(key.position - results_by_address);
    signature.params.extend(&captured);
    (func.name, func.ty) = (name, Type::function(signature));
    func.attributes.remove(FunctionAttributes::EXPORTED);

    let mut editor = Editor::new(&mut func, &module.declarations);
    let entry = editor.entry();
    let param = editor.params(entry)[key.position];
    let add_param = |param: &Parameter| editor.add_param(entry, param.argument_type(), param.convention.ownership());
    let captures = captured.iter().map(add_param).collect();
    let (made, lent) = editor.build(editor.start_of(entry), |builder| {
        let made = make_closure(builder, closure, captures, key.on_stack, builder.type_of(param));
        let is_owned = builder.func[made].ownership == Ownership::Owned;
        (made, if is_owned { builder.value(Instruction::BeginBorrow { value: made }) } else { made })
    });
    editor.replace_uses(param, lent);
    editor.remove_param(param);

    let leaves =
        |&inst: &Inst| matches!(editor[inst].instruction, Instruction::Return { .. } | Instruction::Throw { .. });
    for exit in editor.all_insts().filter(leaves).filter(|_| made != lent).collect::<Vec<_>>() {
        editor.before(exit, |builder| {
            builder.push(Instruction::EndBorrow { value: lent });
            builder.destroy(made);
        });
    }
    func
}

fn borrowed(capture: Parameter) -> Parameter {
    use ParameterConvention::{Guaranteed, InoutAliasable};
    Parameter::new(capture.ty, if capture.convention.is_indirect() { InoutAliasable } else { Guaranteed })
}

fn make_closure(
    builder: &mut Builder<'_>,
    function: &Function,
    mut args: ValueList,
    on_stack: bool,
    to: Type,
) -> Value {
    let callee = builder.refer_to(function);
    args.iter_mut().filter(|_| !on_stack).for_each(|arg| *arg = builder.copy(*arg));
    let value = builder.value(if args.is_empty() {
        // `own-arguments` may have given the closure other conventions than its declared type has.
        let declared = to.as_function().expect("a closure has a function type").clone();
        let to = Type::function(FunctionType { params: function.signature().params.clone(), ..declared });
        Instruction::ThinToThickFunction { value: callee, to }
    } else {
        Instruction::PartialApply { callee, substitutions: TypeList::new(), args, callee_guaranteed: true, on_stack }
    });
    if builder.type_of(value) == to { value } else { builder.value(Instruction::ConvertFunction { value, to }) }
}
