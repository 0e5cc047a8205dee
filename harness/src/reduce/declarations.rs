//! Edits that shrink what a module declares: functions, signatures, tables and types.

use rustc_hash::FxHashSet;
use silo_ir::{
    FunctionAttributes, Inst, Instruction, Module, NominalKind, ParameterConvention, Symbol, Type, TypeKind,
};

use super::bodies::{callee_name, erase_all};
use super::{edit_body, instructions};

/// Something that can be taken out of a module whole. The rest goes once nothing mentions it.
#[derive(Clone, Copy)]
pub enum Part {
    Function(Symbol),
    Deinit(Type),
    Method(Type, Symbol),
    Conformance(Symbol, Symbol),
    Protocol(Symbol),
}

pub fn parts(module: &Module) -> Vec<Part> {
    let declarations = &module.declarations;
    let mut parts: Vec<_> = declarations.protocols.keys().copied().map(Part::Protocol).collect();
    parts.extend(declarations.conformances.keys().map(|&(nominal, protocol)| Part::Conformance(nominal, protocol)));
    parts.extend(module.functions.keys().copied().filter(|_| !module.is_closed()).map(Part::Function));
    for (&ty, table) in &module.vtables {
        parts.extend(table.deinit.map(|_| Part::Deinit(ty)));
        parts.extend(table.methods.keys().map(|&selector| Part::Method(ty, selector)));
    }
    parts
}

pub fn remove(module: &mut Module, parts: &[Part]) {
    for &part in parts {
        match part {
            Part::Function(name) => _ = module.functions.shift_remove(&name),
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

/// What the roots of a module mention, directly or not.
#[derive(Default)]
struct Mentions {
    names: FxHashSet<Symbol>,
    types: FxHashSet<Type>,
    nominals: FxHashSet<Symbol>,
    pending: Vec<Symbol>,
}

impl Mentions {
    fn name(&mut self, name: Symbol) {
        if self.names.insert(name) {
            self.pending.push(name);
        }
    }

    fn ty(&mut self, module: &Module, ty: Type) {
        if !self.types.insert(ty) {
            return;
        }
        ty.kind().for_each_child(|child| self.ty(module, child));
        ty.as_function().into_iter().flat_map(|function| function.types()).for_each(|part| self.ty(module, part));
        if let Some(table) = module.vtable(ty) {
            table.methods.values().chain(&table.deinit).for_each(|&function| self.name(function));
        }
        if let TypeKind::Nominal { name, .. } = *ty.kind()
            && self.nominals.insert(name)
        {
            self.members(module, ty, name);
        }
    }

    fn members(&mut self, module: &Module, ty: Type, name: Symbol) {
        let declarations = &module.declarations;
        let mut members: Vec<_> = declarations.fields(ty).unwrap_or_default().iter().map(|field| field.ty).collect();
        members.extend(declarations.cases(ty).unwrap_or_default().iter().filter_map(|case| case.payload));
        members.extend(declarations.class(ty).into_iter().flat_map(|class| [class.superclass, class.tail]).flatten());
        for (_, conformance) in declarations.conformances.iter().filter(|((nominal, _), _)| *nominal == name) {
            members.extend(conformance.associated_types.iter().map(|&(_, ty)| ty));
            conformance.witnesses.values().for_each(|&function| self.name(function));
        }
        members.into_iter().for_each(|member| self.ty(module, member));
    }
}

/// In a library every function is a root.
pub fn remove_unused(module: &mut Module) {
    let mut used = Mentions::default();
    for func in module.functions.values() {
        if !module.is_closed()
            || func.name == Module::entry_name()
            || func.attributes.contains(FunctionAttributes::EXPORTED)
        {
            used.name(func.name);
        }
    }
    module
        .declarations
        .protocols
        .values()
        .filter_map(|protocol| protocol.superclass)
        .for_each(|ty| used.ty(module, ty));
    while let Some(name) = used.pending.pop() {
        let Some(func) = module.functions.get(&name) else { continue };
        used.ty(module, func.ty);
        for instruction in func.all_insts().map(|inst| &func[inst].instruction) {
            instruction.for_each_type(|ty| used.ty(module, ty));
            instruction.for_each_operand(|value| used.ty(module, func[value].ty));
            if let Instruction::FunctionRef { name, .. }
            | Instruction::GlobalAddr { name, .. }
            | Instruction::OpenMethod { function: name, .. } = *instruction
            {
                used.name(name);
            }
        }
    }
    module.functions.retain(|name, _| used.names.contains(name));
    module.globals.retain(|name, _| used.names.contains(name));
    let is_generic =
        |ty: &Type| ty.as_nominal().is_some_and(|(name, _)| !ty.is_concrete() && used.nominals.contains(&name));
    module.vtables.retain(|ty, _| used.types.contains(ty) || is_generic(ty));
    module.declarations.nominals.retain(|name, _| used.nominals.contains(name) || name.as_str() == "Optional");
    module.declarations.conformances.retain(|(nominal, _), _| used.nominals.contains(nominal));
}

/// The functions that could be called in the place of `main`, since they take nothing.
pub fn possible_entries(module: &Module) -> Vec<Symbol> {
    let main = module.functions.get(&Module::entry_name());
    let others =
        module.functions.values().filter(|func| main.is_some_and(|main| main.ty == func.ty && main.name != func.name));
    others.filter(|func| func.has_body()).map(|func| func.name).collect()
}

pub fn make_entry(module: &mut Module, name: &Symbol) {
    let mut func = module.functions[name].clone();
    func.name = Module::entry_name();
    module.add_function(func);
}

pub fn params(module: &Module) -> Vec<(Symbol, usize)> {
    let functions = module.functions.values().filter(|func| func.has_body());
    functions.flat_map(|func| (0..func.signature().params.len()).map(|index| (func.name, index))).collect()
}

/// Valid only if every use of the function is a call.
pub fn remove_param(module: &mut Module, &(name, index): &(Symbol, usize)) {
    let mut signature = module.functions[&name].signature().clone();
    let position = signature.arguments().count() - signature.params.len() + index;
    let is_consumed = signature.params.remove(index).convention == ParameterConvention::Owned;
    let ty = Type::function(signature);
    edit_body(module, name, |editor| {
        let (entry, param) = (editor.entry(), editor.params(editor.entry())[position]);
        erase_all(editor, Vec::new(), vec![param]);
        editor.rebuild(|func| (func.ty, _) = (ty, func.remove_param(entry, position)));
    });
    for (caller, call) in instructions(module, |func, inst| callee_name(func, inst) == Some(name)) {
        edit_body(module, caller, |editor| {
            let mut dropped = None;
            editor.update(call, |instruction| {
                if let Instruction::Apply { args, .. }
                | Instruction::TryApply { args, .. }
                | Instruction::BeginApply { args, .. } = instruction
                {
                    dropped = Some(args.remove(position));
                }
            });
            dropped
                .filter(|_| is_consumed)
                .into_iter()
                .for_each(|value| editor.before(call, |builder| builder.destroy(value)));
        });
    }
    let is_reference = |instruction: &Instruction| matches!(instruction, Instruction::FunctionRef { name: named, .. } if *named == name);
    for (user, inst) in instructions(module, |func, inst| is_reference(&func[inst].instruction)) {
        let func = &mut module.functions[&user];
        let reference = func.result(inst);
        (func[inst].instruction, func[reference].ty) = (Instruction::FunctionRef { name, ty }, ty);
    }
}

/// The first two fields of a class with tail elements have a meaning of their own.
pub fn class_fields(module: &Module) -> Vec<(Symbol, u32)> {
    let fields = module.declarations.nominals.iter().flat_map(|(&name, nominal)| match &nominal.kind {
        NominalKind::Class(class) if class.tail.is_none() => {
            (0..class.fields.len() as u32).map(|index| (name, index)).collect()
        }
        _ => Vec::new(),
    });
    fields.collect()
}

pub fn remove_class_field(module: &mut Module, &(class, removed): &(Symbol, u32)) {
    let is_later_field = |func: &silo_ir::Function, inst: Inst| {
        matches!(func[inst].instruction, Instruction::RefElementAddr { object, field }
            if field >= removed && func[object].ty.as_nominal().is_some_and(|(name, _)| name == class))
    };
    for (function, inst) in instructions(module, is_later_field) {
        edit_body(module, function, |editor| match editor[inst].instruction {
            _ if !editor.is_placed(inst) => {}
            Instruction::RefElementAddr { object, field } if field > removed => {
                editor.set(inst, Instruction::RefElementAddr { object, field: field - 1 });
            }
            _ => erase_all(editor, vec![inst], Vec::new()),
        });
    }
    if let NominalKind::Class(class) = &mut module.declarations.nominals[&class].kind {
        class.fields.remove(removed as usize);
    }
}
