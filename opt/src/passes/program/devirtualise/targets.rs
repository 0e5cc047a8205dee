//! The functions that a `class_method` may find.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Function, Inst, Instruction, Module, Symbol, Type, Value};

use crate::analysis::maker;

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
        let (bound, declarations) = (narrowest_type(func, receiver), &self.module.declarations);
        let all = self.by_selector.get(&method.selector).into_iter().flatten().copied();
        all.filter(move |target| declarations.is_subtype(target.dynamic, bound.instance().unwrap_or(bound)))
    }
}

fn narrowest_type(func: &Function, value: Value) -> Type {
    match maker(func, value) {
        Some(&(Instruction::Upcast { value, .. } | Instruction::InitExistentialRef { value, .. })) => {
            narrowest_type(func, value)
        }
        _ => func[value].ty,
    }
}
