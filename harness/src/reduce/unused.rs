//! Removes the functions, globals, tables and types that nothing mentions.

use rustc_hash::FxHashSet;
use silo_ir::{FunctionAttributes, Instruction, Module, StaticWord, Symbol, Type, TypeKind};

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

/// In a library every function with a body is a root.
pub fn remove(module: &mut Module) {
    let mut used = Mentions::default();
    for func in module.functions.values() {
        if !module.is_closed() && func.has_body()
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
        for &word in module.globals.get(&name).into_iter().flat_map(|global| &global.initial) {
            match word {
                StaticWord::Address(global) => used.name(global),
                StaticWord::Metatype(instance) => used.ty(module, instance),
                StaticWord::Integer(_) | StaticWord::Text(_) => {}
            }
        }
        let Some(func) = module.functions.get(&name) else { continue };
        used.ty(module, func.ty);
        func.block_order.iter().flat_map(|&block| func.params(block)).for_each(|&it| used.ty(module, func[it].ty));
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
