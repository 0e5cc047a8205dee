//! Edits that shrink what a module declares: functions, signatures, tables and types.

use silo_ir::{
    Builder, Function, Instruction, Module, NominalKind, ParameterConvention, StoreQualifier, Symbol, Type, Value,
    ValueList, sym,
};
use silo_opt::Editor;

use super::calls::callee_name;
use super::instructions::{erase, erase_all};
use super::values::{Seen, has_simplest, simplest};
use super::{edit_body, edit_sites, sites};

/// Something that can be taken out of a module whole. The rest goes once nothing mentions it.
#[derive(Clone, Copy)]
pub enum Part {
    Body(Symbol),
    Deinit(Type),
    Method(Type, Symbol),
    Conformance(Symbol, Symbol),
    Protocol(Symbol),
}

pub fn parts(module: &Module) -> Vec<Part> {
    let declarations = &module.declarations;
    let mut parts: Vec<_> = declarations.protocols.keys().copied().map(Part::Protocol).collect();
    parts.extend(declarations.conformances.keys().map(|&(nominal, protocol)| Part::Conformance(nominal, protocol)));
    parts.extend(other_functions(module).into_iter().filter(|_| !module.is_closed()).map(Part::Body));
    for (&ty, table) in &module.vtables {
        parts.extend(table.deinit.map(|_| Part::Deinit(ty)));
        parts.extend(table.methods.keys().map(|&selector| Part::Method(ty, selector)));
    }
    parts
}

pub fn remove(module: &mut Module, parts: &[Part]) {
    for &part in parts {
        match part {
            Part::Body(name) => module.functions[&name].block_order.clear(),
            Part::Deinit(ty) => module.vtables.get_mut(&ty).into_iter().for_each(|table| table.deinit = None),
            Part::Method(ty, selector) => {
                _ = module.vtables.get_mut(&ty).map(|table| table.methods.shift_remove(&selector))
            }
            Part::Conformance(nominal, protocol) => {
                _ = module.declarations.conformances.shift_remove(&(nominal, protocol))
            }
            Part::Protocol(name) => _ = module.declarations.protocols.shift_remove(&name),
        }
    }
}

/// Those with bodies, but for `main`.
pub fn other_functions(module: &Module) -> Vec<Symbol> {
    let others = module.functions.values().filter(|func| func.has_body() && func.name != Module::entry_name());
    others.map(|func| func.name).collect()
}

/// Makes `main` do nothing but call a function with the simplest arguments.
pub fn make_entry(module: &mut Module, name: Symbol) {
    let Some(old) = module.functions.get(&Module::entry_name()) else { return };
    let (mut main, called) = (Function::new(old.name, old.ty, old.attributes), &module.functions[&name]);
    if !called.signature().arguments().all(|param| has_simplest(&module.declarations, param.ty)) {
        return;
    }
    let mut builder = Builder::with_entry(&mut main, &module.declarations);
    let (mut args, mut lent) = (ValueList::new(), Vec::new());
    for param in called.signature().arguments() {
        let mut arg = simplest(&mut builder, param.ty);
        if param.argument_type().is_address() {
            let slot = builder.value(Instruction::AllocStack { ty: param.ty });
            builder.store(std::mem::replace(&mut arg, slot), slot, StoreQualifier::Init);
        }
        lent.extend((param.convention != ParameterConvention::Owned).then_some(arg));
        args.push(arg);
    }
    let result = builder.call(called, &[], &args);
    for value in std::iter::once(result).chain(lent.into_iter().rev()) {
        builder.destroy(value);
        if builder.type_of(value).is_address() {
            builder.push(Instruction::DestroyAddr { address: value });
            builder.push(Instruction::DeallocStack { address: value });
        }
    }
    let value = builder.unit();
    builder.push(Instruction::Return { value });
    module.add_function(main);
}

/// Renames `main`, so that the module need no longer make sense when it runs.
pub fn make_library(module: &mut Module) {
    if let Some(mut func) = module.functions.shift_remove(&Module::entry_name()) {
        func.name = sym!("top_level");
        module.add_function(func);
    }
}

pub fn params(module: &Module) -> Vec<(Symbol, usize)> {
    let functions = module.functions.values().filter(|func| func.has_body());
    functions.flat_map(|func| (0..func.signature().params.len()).map(|index| (func.name, index))).collect()
}

/// Valid only if every use of each function is a call.
pub fn remove_params(module: &mut Module, params: &[(Symbol, usize)]) {
    params.iter().rev().for_each(|&(name, index)| remove_param(module, name, index));
}

fn remove_param(module: &mut Module, name: Symbol, index: usize) {
    let mut signature = module.functions[&name].signature().clone();
    let position = signature.arguments().count() - signature.params.len() + index;
    let is_consumed = signature.params.remove(index).convention == ParameterConvention::Owned;
    let ty = Type::function(signature);
    edit_body(module, name, |editor| {
        let (entry, param) = (editor.entry(), editor.params(editor.entry())[position]);
        erase_all(editor, Vec::new(), vec![param], Seen::default());
        editor.rebuild(|func| (func.ty, _) = (ty, func.remove_param(entry, position)));
    });
    for (caller, call) in sites(module, |func, inst| callee_name(func, inst) == Some(name)) {
        edit_body(module, caller, |editor| {
            let mut dropped = None;
            editor.update(call, |instruction| dropped = instruction.args_mut().map(|args| args.remove(position)));
            if let Some(value) = dropped.filter(|_| is_consumed) {
                editor.before(call, |builder| builder.destroy(value));
            }
        });
    }
    let is_reference = |instruction: &Instruction| matches!(instruction, Instruction::FunctionRef { name: named, .. } if *named == name);
    for (user, inst) in sites(module, |func, inst| is_reference(&func[inst].instruction)) {
        let func = &mut module.functions[&user];
        let reference = func.result(inst);
        (func[inst].instruction, func[reference].ty) = (Instruction::FunctionRef { name, ty }, ty);
    }
}

/// The first two fields of a class with tail elements have a meaning of their own, as has the only field of a struct.
pub fn fields(module: &Module) -> Vec<(Symbol, u32)> {
    let fields = module.declarations.nominals.iter().flat_map(|(&name, nominal)| {
        let count = match &nominal.kind {
            NominalKind::Class(class) if class.tail.is_none() => class.fields.len(),
            NominalKind::Struct(fields) if fields.len() > 1 => fields.len(),
            _ => 0,
        };
        (0..count as u32).map(move |index| (name, index))
    });
    fields.collect()
}

pub fn remove_fields(module: &mut Module, fields: &[(Symbol, u32)]) {
    for &(owner, removed) in fields.iter().rev() {
        let is_owner = |ty: Type| ty.pointee().unwrap_or(ty).as_nominal().is_some_and(|(name, _)| name == owner);
        let users = sites(module, |func, inst| match func[inst].instruction {
            Instruction::Struct { ty, .. } => is_owner(ty),
            Instruction::RefElementAddr { object: whole, .. }
            | Instruction::StructExtract { value: whole, .. }
            | Instruction::StructElementAddr { address: whole, .. }
            | Instruction::DestructureStruct { value: whole } => is_owner(func[whole].ty),
            _ => false,
        });
        edit_sites(module, &users, |editor, inst| do_without_field(editor, inst, removed));
        match &mut module.declarations.nominals[&owner].kind {
            NominalKind::Class(class) => _ = class.fields.remove(removed as usize),
            NominalKind::Struct(fields) => _ = fields.remove(removed as usize),
            NominalKind::Enum(_) => {}
        }
    }
}

fn do_without_field(editor: &mut Editor<'_>, inst: silo_ir::Inst, removed: u32) {
    use Instruction::*;
    let mut instruction = editor[inst].instruction.clone();
    match &mut instruction {
        Struct { fields, .. } => {
            let part = fields.remove(removed as usize);
            editor.before(inst, |builder| builder.destroy(part));
        }
        RefElementAddr { field, .. } | StructExtract { field, .. } | StructElementAddr { field, .. } => {
            if *field == removed {
                return erase(editor, inst, Seen::default());
            }
            *field -= u32::from(*field > removed);
        }
        _ => {
            let part: Value = editor.rebuild(|func| func[inst].results.remove(removed as usize));
            return erase_all(editor, Vec::new(), vec![part], Seen::default());
        }
    }
    editor.set(inst, instruction);
}
