//! Dynamic types: what headers and metatypes name.

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use silo_ir::layout::{Layouts, ObjectLayout};
use silo_ir::{Module, Symbol, Type};

use super::code::FunctionId;
use super::memory::Address;
use super::report::{Checked, Stop};

/// Metatypes lie here, far from all memory.
const DESCRIPTORS: Address = 1 << 45;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Descriptor(u32);
entity_impl!(Descriptor);

impl Descriptor {
    pub fn metatype(self) -> Address {
        DESCRIPTORS + 8 * u64::from(self.0)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Described {
    /// A class, a box, or any other type, which as an object is the box of an existential.
    Type(Type),
    /// The context of a closure, with the tuple of its fields.
    Context(Type),
}

/// What it takes to make and destroy objects of one type.
pub struct Blueprint {
    pub layout: ObjectLayout,
    /// The subclass's comes first.
    pub deinits: Vec<FunctionId>,
}

pub struct Types<'a> {
    module: &'a Module,
    pub layouts: Layouts<'a>,
    descriptors: PrimaryMap<Descriptor, (Described, Option<Rc<Blueprint>>)>,
    numbers: FxHashMap<Described, Descriptor>,
    methods: FxHashMap<(Descriptor, Symbol), FunctionId>,
    subtypes: FxHashMap<(Type, Type), bool>,
}

pub fn function_id(module: &Module, name: Symbol) -> Checked<FunctionId> {
    let index = module.functions.get_index_of(&name);
    index.map(FunctionId::new).ok_or_else(|| Stop::invalid(format!("there is no function `{name}`")))
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (descriptors, numbers, methods, subtypes) = Default::default();
        Self { module, layouts: Layouts::new(&module.declarations), descriptors, numbers, methods, subtypes }
    }

    pub fn descriptor(&mut self, described: Described) -> Descriptor {
        *self.numbers.entry(described).or_insert_with(|| self.descriptors.push((described, None)))
    }

    pub fn of_metatype(&self, metatype: Address) -> Checked<Descriptor> {
        let index = metatype.wrapping_sub(DESCRIPTORS) / 8;
        let descriptor = (index < self.descriptors.len() as u64).then(|| Descriptor::new(index as usize));
        descriptor.ok_or_else(|| Stop::invalid(format!("{metatype:#x} is not a metatype")))
    }

    pub fn described(&self, descriptor: Descriptor) -> Described {
        self.descriptors[descriptor].0
    }

    pub fn type_of(&self, descriptor: Descriptor) -> Type {
        let (Described::Type(ty) | Described::Context(ty)) = self.described(descriptor);
        ty
    }

    pub fn blueprint(&mut self, descriptor: Descriptor) -> Checked<Rc<Blueprint>> {
        if let Some(known) = &self.descriptors[descriptor].1 {
            return Ok(known.clone());
        }
        let (layout, deinits) = match self.described(descriptor) {
            Described::Type(ty) => {
                let deinits = self.module.deinits(ty).map(|(_, name)| function_id(self.module, name));
                (self.layouts.object(ty)?, deinits.collect::<Checked<_>>()?)
            }
            Described::Context(fields) => (self.layouts.context(fields)?, Vec::new()),
        };
        Ok(self.descriptors[descriptor].1.insert(Rc::new(Blueprint { layout, deinits })).clone())
    }

    pub fn method(&mut self, descriptor: Descriptor, selector: Symbol) -> Checked<FunctionId> {
        if let Some(&known) = self.methods.get(&(descriptor, selector)) {
            return Ok(known);
        }
        let ty = self.type_of(descriptor);
        let missing = || Stop::invalid(format!("`{ty}` has no method `{selector}`"));
        let function = function_id(self.module, self.module.method(ty, selector).ok_or_else(missing)?.1)?;
        self.methods.insert((descriptor, selector), function);
        Ok(function)
    }

    pub fn is_subtype(&mut self, dynamic: Type, target: Type) -> bool {
        *self.subtypes.entry((dynamic, target)).or_insert_with(|| self.module.declarations.is_subtype(dynamic, target))
    }
}
