//! The set of instances that the program needs, with their names and who first asked for each.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use silo_ir::{Location, Module, Symbol, Type, TypeList, sym};

use super::{InstantiationError, Names, Result};

/// How often a function may reach itself with ever deeper types before that is taken to go on for ever.
const MAX_GROWTH: usize = 8;
/// How deeply the generic arguments of one instance may nest.
const MAX_DEPTH: usize = 64;
/// The most parts that they may have, both as they are written and as their values are laid out.
const MAX_PARTS: usize = 8192;
/// A program may have this many instances, and so many more for each function of the generic module.
const FREE_INSTANCES: usize = 10_000;
const INSTANCES_PER_FUNCTION: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InstanceId(u32);
entity_impl!(InstanceId);

/// Where a body comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Template {
    Function(Symbol),
    /// `dynamic_cast`, generic over its source and its target.
    Cast,
    /// `caseName`, generic over the enum.
    CaseName,
    /// `visitChildren` with this visitor, generic over the parent and the visitor's state.
    VisitChildren(Symbol),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub template: Template,
    pub args: TypeList,
}

impl Instance {
    pub fn function(name: Symbol, args: impl IntoIterator<Item = Type>) -> Self {
        Self { template: Template::Function(name), args: args.into_iter().collect() }
    }
}

impl Template {
    pub fn name(self) -> Symbol {
        match self {
            Self::Function(name) => name,
            Self::Cast => sym!("dynamic_cast"),
            Self::CaseName => sym!("caseName"),
            Self::VisitChildren(_) => sym!("visitChildren"),
        }
    }
}

/// Who asked for something.
#[derive(Clone, Copy, Default)]
pub struct Origin {
    parent: Option<InstanceId>,
    /// The last place in the user's code on the way here.
    location: Option<Location>,
}

struct Entry {
    instance: Instance,
    name: Symbol,
    origin: Origin,
    /// How deeply its generic arguments nest.
    depth: usize,
}

pub struct Instances<'a> {
    generic: &'a Module,
    entries: PrimaryMap<InstanceId, Entry>,
    ids: FxHashMap<Instance, InstanceId>,
    names: Names,
    /// What [`Self::inline_parts`] has found.
    parts: FxHashMap<Type, usize>,
    new: Vec<InstanceId>,
}

impl<'a> Instances<'a> {
    pub fn new(generic: &'a Module) -> Self {
        let (entries, ids, parts, new) = Default::default();
        let plain = generic.functions.values().filter(|func| !func.signature().is_polymorphic());
        Self { generic, entries, ids, parts, new, names: Names::avoiding(plain.map(|func| func.name)) }
    }

    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.entries[id].instance
    }

    pub fn name(&self, id: InstanceId) -> Symbol {
        self.entries[id].name
    }

    /// Those requested since the last call.
    pub fn take_new(&mut self) -> Vec<InstanceId> {
        std::mem::take(&mut self.new)
    }

    pub fn origin_within(&self, parent: InstanceId, location: Option<Location>) -> Origin {
        let location = location.and_then(Location::in_user_code).or(self.entries[parent].origin.location);
        Origin { parent: Some(parent), location }
    }

    /// Points an error that arose within an instance at the user's code.
    pub fn locate(&self, error: InstantiationError, id: InstanceId) -> InstantiationError {
        InstantiationError { location: self.origin_within(id, error.location).location, ..error }
    }

    /// Gives the name of an instance, which joins the next wave if it is new.
    pub fn request(&mut self, instance: Instance, origin: Origin) -> Result<Symbol> {
        if let Some(&id) = self.ids.get(&instance) {
            return Ok(self.name(id));
        }
        let depth =
            self.check(&instance, origin).map_err(|error| InstantiationError { location: origin.location, ..error })?;
        let name = match instance.template {
            Template::Function(name) if instance.args.is_empty() => name,
            template => self.names.fresh(template.name(), &instance.args),
        };
        let id = self.entries.push(Entry { instance: instance.clone(), name, origin, depth });
        self.ids.insert(instance, id);
        self.new.push(id);
        Ok(name)
    }

    /// Refuses an instance that cannot be built or that is past a limit. Gives the depth of its types.
    fn check(&mut self, instance: &Instance, origin: Origin) -> Result<usize> {
        let name = instance.template.name();
        if let Template::Function(function) | Template::VisitChildren(function) = instance.template
            && !self.generic.functions.contains_key(&function)
        {
            return Err(InstantiationError::new(format!("there is no function named `{function}`")));
        }
        let mut budget = MAX_PARTS;
        let depth = instance.args.iter().map(|&arg| depth_within(arg, &mut budget)).max().unwrap_or(0);
        let most_instances = FREE_INSTANCES + INSTANCES_PER_FUNCTION * self.generic.functions.len();
        let excess = if depth > MAX_GROWTH && self.growth(instance.template, depth, origin) > MAX_GROWTH {
            format!("`{name}` reaches itself with ever larger generic arguments")
        } else if depth > MAX_DEPTH {
            format!("the generic arguments of `{name}` nest more than {MAX_DEPTH} deep")
        } else if budget == 0 || instance.args.iter().any(|&arg| self.inline_parts(arg) > MAX_PARTS) {
            format!("the generic arguments of `{name}` have more than {MAX_PARTS} parts")
        } else if self.entries.len() > most_instances {
            format!("the program needs more than {most_instances} specialised functions")
        } else {
            return Ok(depth);
        };
        Err(InstantiationError { exceeds_limit: true, ..InstantiationError::new(excess) })
    }

    /// How many fields a value holds at most, down to its scalars and references.
    fn inline_parts(&mut self, ty: Type) -> usize {
        let declarations = &self.generic.declarations;
        if let Some(&known) = self.parts.get(&ty) {
            return known;
        }
        let fields = declarations.field_types(ty).filter(|_| declarations.class(ty).is_none());
        let in_fields = fields.fold(1, |count: usize, field| count.saturating_add(self.inline_parts(field)));
        let payloads = declarations.payload_types(ty);
        let count = payloads.map(|payload| self.inline_parts(payload)).max().unwrap_or(0).saturating_add(in_fields);
        self.parts.insert(ty, count);
        count
    }

    /// How many instances of `template`, each shallower than the next, lead to one of this depth.
    fn growth(&self, template: Template, mut depth: usize, origin: Origin) -> usize {
        let ancestors = std::iter::successors(origin.parent, |&id| self.entries[id].origin.parent);
        let mut growth = 0;
        for ancestor in ancestors.map(|id| &self.entries[id]) {
            if ancestor.instance.template == template && ancestor.depth < depth {
                depth = ancestor.depth;
                growth += 1;
            }
        }
        growth
    }
}

/// How deeply a type nests. Shared parts make a type's size exponential in its depth, so the walk has a budget.
fn depth_within(ty: Type, budget: &mut usize) -> usize {
    let Some(left) = budget.checked_sub(1) else { return 0 };
    *budget = left;
    let mut deepest = 0;
    ty.kind().for_each_child(|child| deepest = deepest.max(depth_within(child, budget)));
    deepest + 1
}
