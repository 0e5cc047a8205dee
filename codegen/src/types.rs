//! Numbers the types that exist at run time, and records what the whole module does with each.
//!
//! An object's header holds the number of its type, and a metatype is just that number. Classes are numbered in
//! preorder, so the subclasses of each have the numbers that follow its own.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use silo_ir::layout::{LEAST_ADDRESS, Layouts};
use silo_ir::{Attributes, Function, Instruction, Module, OrderedMap, OrderedSet, Representation, Type};

use crate::emit::blocks;
use crate::translate::closures::Context;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeNumber(pub u16);

/// Enums use the numbers below this one for their other cases.
const FIRST: usize = LEAST_ADDRESS as usize;
const MOST_TYPES: usize = u16::MAX as usize - FIRST;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Some object has exactly this type. Unless it is a class or a box, that object is an existential's box.
    pub is_allocated: bool,
    /// Some such object lies in a frame.
    pub is_ever_in_frame: bool,
    /// A weak or unowned reference may point to one, so each has a weak count in front of its header.
    pub has_weak_count: bool,
    /// How many of the following types inherit from this one.
    subclasses: usize,
}

pub struct Types {
    /// Whether C has a way to run the program's code, which it may then do on any thread.
    pub is_threaded: bool,
    usage: OrderedMap<Type, Usage>,
}

/// What one instruction shows.
enum Sighting {
    Named(Type),
    Allocated {
        ty: Type,
        in_frame: bool,
    },
    /// Any subclass may be allocated.
    AllocatedBelow(Type),
    WeaklyHeld(Type),
    CalledByC,
}

impl Types {
    pub fn new(module: &Module, layouts: &Layouts<'_>) -> Result<Self> {
        let functions: Vec<_> = module.functions.values().collect();
        let sightings: Vec<_> = functions.par_iter().flat_map_iter(|func| sightings(module, layouts, func)).collect();
        let seen = sightings.iter().filter_map(|sighting| match *sighting {
            Sighting::Named(ty) | Sighting::Allocated { ty, .. } | Sighting::AllocatedBelow(ty) => Some(ty),
            Sighting::WeaklyHeld(_) | Sighting::CalledByC => None,
        });
        let usage = in_preorder(module, module.vtables.keys().copied().chain(seen));
        if usage.len() > MOST_TYPES {
            return Err(Error::Unsupported(format!("more than {MOST_TYPES} types and closures at run time")));
        }
        let mut types = Self { is_threaded: false, usage };
        types.record(module, &sightings);
        Ok(types)
    }

    fn record(&mut self, module: &Module, sightings: &[Sighting]) {
        let mut weakly_held = FxHashSet::default();
        for sighting in sightings {
            match *sighting {
                Sighting::Named(_) => {}
                Sighting::CalledByC => self.is_threaded = true,
                Sighting::Allocated { ty, in_frame } => {
                    self.usage[&ty].is_allocated = true;
                    self.usage[&ty].is_ever_in_frame |= in_frame;
                }
                Sighting::AllocatedBelow(class) => {
                    self.family(class).for_each(|index| self.usage[index].is_allocated = true);
                }
                Sighting::WeaklyHeld(referent) => _ = weakly_held.insert(referent),
            }
        }
        let declarations = &module.declarations;
        for (&ty, usage) in &mut self.usage {
            let may_be = |referent: &Type| match referent.as_existential().is_some() || referent.as_nominal().is_some()
            {
                true if *referent == Type::uniform() => declarations.class(ty).is_some_and(|it| it.tail.is_none()),
                true => declarations.is_subtype(ty, *referent),
                false => true,
            };
            usage.has_weak_count = usage.is_allocated && weakly_held.iter().any(may_be);
        }
    }

    pub fn number(&self, ty: Type) -> Result<TypeNumber> {
        self.usage.get_index_of(&ty).map(number_at).ok_or_else(|| Error::Internal(format!("`{ty}` has no number")))
    }

    pub fn usage(&self, ty: Type) -> Usage {
        self.usage.get(&ty).copied().unwrap_or_default()
    }

    /// By rising number.
    pub fn all(&self) -> impl Iterator<Item = (TypeNumber, Type, Usage)> {
        self.usage.iter().enumerate().map(|(index, (&ty, &usage))| (number_at(index), ty, usage))
    }

    pub fn first(&self) -> TypeNumber {
        number_at(0)
    }

    /// The indexes of a type and of its subclasses.
    fn family(&self, ty: Type) -> Range<usize> {
        self.usage.get_full(&ty).map_or(0..0, |(index, _, usage)| index..index + 1 + usage.subclasses)
    }

    /// The type of every object that a reference of this static type can point to, if they all have the same.
    pub fn only_object(&self, referent: Type) -> Option<Type> {
        if referent.as_nominal().is_none() && referent.box_content().is_none() {
            return None;
        }
        let mut allocated = self.usage[self.family(referent)].iter().filter(|(_, usage)| usage.is_allocated);
        allocated.next().filter(|_| allocated.next().is_none()).map(|(&ty, _)| ty)
    }

    /// The types that pass a test for `target`, by rising number.
    pub fn subtypes(&self, module: &Module, target: Type) -> Vec<TypeNumber> {
        match target.as_nominal() {
            Some(_) => self.family(target).map(number_at).collect(),
            None => self
                .all()
                .filter(|&(_, ty, _)| module.declarations.is_subtype(ty, target))
                .map(|(number, ..)| number)
                .collect(),
        }
    }
}

fn number_at(index: usize) -> TypeNumber {
    TypeNumber((FIRST + index) as u16)
}

fn sightings(module: &Module, layouts: &Layouts<'_>, func: &Function) -> Vec<Sighting> {
    use Instruction::*;
    let sighting = |inst| {
        let data: &silo_ir::InstData = &func[inst];
        let allocated = |ty| Sighting::Allocated { ty, in_frame: data.attributes.contains(Attributes::STACK) };
        Some(match data.instruction {
            AllocRef { ty, .. } | AllocBox { ty } | EmptyRef { ty } => allocated(ty),
            AllocExistentialBox { payload, .. } => allocated(payload),
            InitExistentialValue { value, .. } if is_boxed(module, func[value].ty) => allocated(func[value].ty),
            OpenExistentialAddr { to, .. } => allocated(to.pointee().filter(|&payload| is_boxed(module, payload))?),
            AllocRefDynamic { ty, .. } => Sighting::AllocatedBelow(ty),
            PartialApply { .. } | ThinToThickFunction { .. } => match Context::of(func, inst, layouts).ok()?.1 {
                Context::Boxed(captures) => allocated(captures.boxed()),
                _ => return None,
            },
            Metatype { ty } => Sighting::Named(ty.instance()?),
            ValueMetatype { value, .. } if is_boxed(module, func[value].ty) => Sighting::Named(func[value].ty),
            WeakCopyValue { value } | StoreWeak { value, .. } | RefToUnowned { value, .. } => {
                Sighting::WeaklyHeld(func[value].ty.wrapped().unwrap_or(func[value].ty))
            }
            _ => return None,
        })
    };
    func.all_insts().filter_map(sighting).chain(dealings_with_c(func)).collect()
}

fn dealings_with_c(func: &Function) -> Vec<Sighting> {
    let called = func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::FunctionRef { ty, .. } => ty.as_function(),
        ref other => func[other.as_call()?.callee].ty.as_function(),
    });
    let own = func.has_body().then(|| (func.signature(), true));
    let mut sightings = Vec::new();
    for (function, is_callee) in called.map(|function| (function, false)).chain(own) {
        if function.representation == Representation::C {
            let lends_closure = function.params.iter().any(|param| blocks::closure_within(param.ty).is_some());
            sightings.extend((is_callee || lends_closure).then_some(Sighting::CalledByC));
            let holder = || Sighting::Allocated { ty: blocks::holder(), in_frame: false };
            sightings.extend(blocks::is_received(function, is_callee).then(holder));
        }
    }
    sightings
}

/// Whether an existential holds a value of this type in a box, because the value has no header of its own.
pub fn is_boxed(module: &Module, ty: Type) -> bool {
    module.declarations.class(ty).is_none() && ty.as_existential().is_none()
}

/// The types and their superclasses, each followed by its subclasses.
fn in_preorder(module: &Module, types: impl Iterator<Item = Type>) -> OrderedMap<Type, Usage> {
    let declarations = &module.declarations;
    let types: OrderedSet<_> = types.filter(|ty| ty.is_concrete()).collect();
    let types: OrderedSet<_> = types.into_iter().flat_map(|ty| declarations.ancestry(ty)).collect();
    let path_from_root = |ty| {
        let mut path: Vec<_> = declarations.ancestry(ty).map(|ancestor| types.get_index_of(&ancestor)).collect();
        path.reverse();
        path
    };
    let mut usage: OrderedMap<_, _> = types.iter().map(|&ty| (ty, Usage::default())).collect();
    usage.sort_by_cached_key(|&ty, _| path_from_root(ty));
    for ancestor in types.iter().flat_map(|&ty| declarations.ancestry(ty).skip(1)) {
        usage[&ancestor].subclasses += 1;
    }
    usage
}
