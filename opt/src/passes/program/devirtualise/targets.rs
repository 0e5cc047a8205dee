//! The functions that a `class_method` may find.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Function, Inst, Instruction, Module, Symbol, Type, Value};

#[derive(Clone, Copy)]
pub struct Target {
    pub dynamic: Type,
    pub function: Symbol,
}

pub struct Targets<'a> {
    module: &'a Module,
    by_selector: FxHashMap<Symbol, Vec<Target>>,
    superclasses: FxHashSet<Type>,
}

impl<'a> Targets<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut by_selector = FxHashMap::<Symbol, Vec<Target>>::default();
        for &dynamic in module.vtables.keys() {
            let tables = module.declarations.ancestry(dynamic).filter_map(|owner| module.vtable(owner));
            for (&selector, &function) in tables.flat_map(|table| &table.methods) {
                let targets = by_selector.entry(selector).or_default();
                if targets.last().is_none_or(|overriding| overriding.dynamic != dynamic) {
                    targets.push(Target { dynamic, function });
                }
            }
        }
        let superclasses = module.vtables.keys().flat_map(|&ty| module.declarations.ancestry(ty).skip(1)).collect();
        Self { module, by_selector, superclasses }
    }

    pub fn has_subclasses(&self, ty: Type) -> bool {
        self.superclasses.contains(&ty)
    }

    /// One for each dynamic type that the receiver of `lookup` may have.
    pub fn of(&self, func: &Function, lookup: Inst) -> impl Iterator<Item = Target> + use<'_> {
        let Instruction::ClassMethod { receiver, method, .. } = func[lookup].instruction else {
            unreachable!("only a `class_method` has targets")
        };
        let (bound, is_exact) = dynamic_type(func, receiver);
        let declarations = &self.module.declarations;
        let fits = move |dynamic| if is_exact { dynamic == bound } else { declarations.is_subtype(dynamic, bound) };
        self.by_selector.get(&method.selector).into_iter().flatten().copied().filter(move |target| fits(target.dynamic))
    }
}

/// The narrowest type that a receiver is known to have, and whether it cannot have a subtype of that instead.
pub fn dynamic_type(func: &Function, mut value: Value) -> (Type, bool) {
    use Instruction::*;
    loop {
        let ty = func[value].ty;
        value = match func.defining_instruction(value) {
            Some(&InitExistentialValue { value, .. }) => return (func[value].ty, true),
            Some(AllocRef { .. }) => return (ty, true),
            Some(Metatype { .. }) => return (ty.instance().unwrap_or(ty), true),
            Some(&(CopyValue { value } | BeginBorrow { value } | MoveValue { value } | Upcast { value, .. })) => value,
            Some(&(InitExistentialRef { value, .. } | InitExistentialMetatype { value, .. })) => value,
            _ => return (ty.instance().unwrap_or(ty), false),
        };
    }
}
