//! The names that instructions and tables use for functions, globals and types.

use super::{Checked, Fault, Verifier, require};
use crate::layout::Layouts;
use crate::{Class, Field, Global, Inst, Instruction, Module, NominalKind, Scalar, StaticWord, Symbol, Type, TypeKind};

pub(super) fn check_tables(module: &Module) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut report = |checked: Checked, table: std::fmt::Arguments<'_>| {
        faults.extend(checked.err().map(|message| Fault::in_table(format!("in {table}: {message}"))));
    };
    for (name, global) in &module.globals {
        report(check_global(module, global), format_args!("the global `@{name}`"));
    }
    for (name, nominal) in &module.declarations.nominals {
        if let NominalKind::Class(class) = &nominal.kind {
            report(check_tail(module, class), format_args!("the class `{name}`"));
        }
    }
    for (ty, vtable) in &module.vtables {
        let methods = vtable.methods.values().try_for_each(|&name| function_type(module, name).map(drop));
        let deinit = vtable.deinit.iter().try_for_each(|&name| check_deinit(module, name));
        report(check_declared(module, *ty).and(methods).and(deinit), format_args!("the vtable of `{ty}`"));
    }
    for ((nominal, protocol), conformance) in &module.declarations.conformances {
        let witnesses = conformance.witnesses.values().try_for_each(|&name| function_type(module, name).map(drop));
        report(witnesses, format_args!("the conformance of `{nominal}` to `{protocol}`"));
    }
    faults
}

fn check_global(module: &Module, Global { ty, initial, .. }: &Global) -> Checked {
    check_declared(module, *ty)?;
    let has_room = || {
        let layout = Layouts::new(&module.declarations).of(*ty);
        layout.is_ok_and(|layout| layout.is_trivial() && layout.size as usize >= 8 * initial.len())
    };
    require!(initial.is_empty() || has_room(), "`{ty}` is not a trivial type with room for the initial words");
    for word in initial {
        match *word {
            StaticWord::Address(name) => {
                require!(module.globals.contains_key(&name), "there is no global `@{name}`");
            }
            StaticWord::Metatype(instance) => check_declared(module, instance)?,
            StaticWord::Integer(_) | StaticWord::Text(_) => {}
        }
    }
    Ok(())
}

fn function_type(module: &Module, name: Symbol) -> Checked<Type> {
    module.functions.get(&name).map(|func| func.ty).ok_or_else(|| format!("there is no function `@{name}`"))
}

fn check_deinit(module: &Module, name: Symbol) -> Checked {
    let signature = function_type(module, name)?.as_function();
    let takes_self = signature.is_some_and(|deinit| deinit.params.len() == 1 && deinit.results.is_empty());
    require!(takes_self, "the deinit `@{name}` must take the object alone and return nothing");
    Ok(())
}

fn check_tail(module: &Module, class: &Class) -> Checked {
    let is_count = |field: &Field| module.declarations.scalar(field.ty) == Some(Scalar::Int(64));
    let has_counts = class.fields.get(..2).is_some_and(|fields| fields.iter().all(is_count));
    require!(class.tail.is_none() || has_counts, "with tail elements, its first two fields must be 64-bit integers");
    Ok(())
}

fn check_declared(module: &Module, ty: Type) -> Checked {
    if let TypeKind::Nominal { name, args } = ty.kind() {
        let nominal = module.declarations.nominals.get(name).ok_or_else(|| format!("there is no type `{name}`"))?;
        require!(nominal.param_names.len() == args.len(), "`{ty}` has the wrong number of generic arguments");
    }
    let mut checked = Ok(());
    ty.kind().for_each_child(|child| {
        if checked.is_ok() {
            checked = check_declared(module, child);
        }
    });
    checked
}

impl Verifier<'_> {
    pub(super) fn check_references(self, inst: Inst) -> Checked {
        let agrees = |name: Symbol, stated: Type, declared: Type| {
            require!(stated == declared, "`@{name}` has type `{declared}`, not `{stated}`");
            Ok(())
        };
        match self.func[inst].instruction {
            // A pass may be checking a function that it has taken out of the module.
            Instruction::FunctionRef { name, ty } if name == self.func.name => agrees(name, ty, self.func.ty),
            Instruction::FunctionRef { name, ty } => agrees(name, ty, function_type(self.module, name)?),
            Instruction::OpenMethod { function, .. } => function_type(self.module, function).map(drop),
            Instruction::GlobalAddr { name, ty } => {
                let global = self.module.globals.get(&name).ok_or_else(|| format!("there is no global `@{name}`"))?;
                agrees(name, ty, global.ty)
            }
            Instruction::WitnessMethod { method, .. } => {
                let owner = method.owner;
                require!(self.declarations.protocols.contains_key(&owner), "there is no protocol `{owner}`");
                Ok(())
            }
            Instruction::AllocStack { ty }
            | Instruction::AllocBox { ty }
            | Instruction::AllocRef { ty, .. }
            | Instruction::Metatype { ty } => check_declared(self.module, ty),
            _ => Ok(()),
        }
    }
}
