//! Gathers the module, and works out what else it needs.
//!
//! A function needs those that it names. An override is needed once some function uses its selector and some function
//! mentions its class, in either order. So is a witness, if [`Demand`] cannot tell which types it is called for.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Diagnostic, Function, Global, Module, OrderedMap, Symbol, Type, TypeKind, sym};

use super::context::{Context, identity, stored_type};
use super::demand::{Calls, Demand, Need};
use super::entity::{Callable, Entity, LIBRARY_CASTS};
use super::foreign;
use crate::typed::{Dispatch, Member, NominalKind};

/// What emitting an entity gives.
#[derive(Default)]
pub(super) struct Output {
    pub functions: Vec<Function>,
    pub globals: Vec<(Symbol, Global)>,
    pub requests: Vec<(Symbol, Entity)>,
    pub calls: Vec<Calls>,
    /// The methods that are looked up in a vtable.
    pub dispatched: Vec<Callable>,
    pub types: Vec<Type>,
    /// Whether a `dynamic_cast` may have to call the library.
    pub casts_by_library: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// A protocol, or a member of a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Interface {
    Protocol(Symbol),
    Member(Member),
}

#[derive(Clone, Copy)]
enum Implementer {
    Conformer(Symbol),
    Overrider(Member),
}

pub(super) struct Reach<'a> {
    context: &'a Context<'a>,
    module: Module,
    diagnostics: Vec<Diagnostic>,
    requested: FxHashSet<Symbol>,
    wave: Vec<(Symbol, Entity)>,
    types: FxHashSet<Type>,
    nominals: FxHashSet<Symbol>,
    casts_by_library: bool,
    /// The associated types that functions mention, and the types that stand for the others, which wait for that.
    associated: FxHashSet<Symbol>,
    waiting: FxHashMap<Symbol, Vec<Type>>,
    uses: FxHashMap<Interface, Vec<Callable>>,
    implementers: FxHashMap<Interface, Vec<Implementer>>,
    demand: Demand,
    witnesses: OrderedMap<(Symbol, Callable), Symbol>,
}

impl<'a> Reach<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        let (module, diagnostics, requested, wave, types, nominals, demand) = Default::default();
        let (casts_by_library, associated, waiting, uses, implementers, witnesses) = Default::default();
        Self {
            context,
            module,
            diagnostics,
            requested,
            wave,
            types,
            nominals,
            casts_by_library,
            associated,
            waiting,
            uses,
            implementers,
            demand,
            witnesses,
        }
    }

    pub fn request_written(&mut self, entity: Entity) {
        self.request_named(self.context.name(&entity), entity);
    }

    /// Asks for a function that is found at run time, so that its generic arguments are unknown.
    fn request(&mut self, entity: Entity) -> Symbol {
        let name = self.context.name(&entity);
        self.request_named(name, entity);
        self.demand.instantiate(name, Default::default());
        name
    }

    fn request_named(&mut self, name: Symbol, entity: Entity) {
        if self.requested.insert(name) {
            self.wave.push((name, entity));
        }
    }

    pub fn next_wave(&mut self) -> Vec<(Symbol, Entity)> {
        for (target, cast) in LIBRARY_CASTS {
            if self.casts_by_library && self.nominals.contains(&Symbol::new(target)) {
                self.request(Entity::Callable(Callable::Func(self.context.program.library_function(cast))));
            }
        }
        loop {
            let needs = self.demand.follow(&self.context.declared.read().declarations);
            if needs.is_empty() {
                return std::mem::take(&mut self.wave);
            }
            needs.into_iter().for_each(|need| self.meet(need));
        }
    }

    fn meet(&mut self, (requirement, args): Need) {
        if args[0].as_nominal().is_none() {
            return self.add_use(requirement);
        }
        let found = self
            .context
            .declared
            .read()
            .declarations
            .conformance(args[0], self.owner(requirement.member()))
            .map(|(owner, _)| owner);
        // A branch that instantiation drops may call what its types do not have.
        if let Some((nominal, outer)) = found.and_then(Type::as_nominal) {
            let witness = self.witness(nominal, requirement);
            self.demand.instantiate(witness, outer.iter().copied().chain(args).collect());
        }
    }

    fn witness(&mut self, nominal: Symbol, requirement: Callable) -> Symbol {
        self.witnesses.get(&(nominal, requirement)).copied().unwrap_or_else(|| {
            let entity = Entity::Witness(nominal, requirement);
            let name = self.context.name(&entity);
            self.witnesses.insert((nominal, requirement), name);
            self.request_named(name, entity);
            name
        })
    }

    fn owner(&self, member: Member) -> Symbol {
        self.context.header(member).owner.expect("a dispatched member has an owner").nominal
    }

    pub fn add(&mut self, output: Output) {
        output.functions.into_iter().for_each(|function| self.module.add_function(function));
        output.calls.into_iter().for_each(|calls| self.demand.define(calls));
        self.module.globals.extend(output.globals);
        output.requests.into_iter().for_each(|(name, entity)| self.request_named(name, entity));
        output.dispatched.into_iter().for_each(|callable| self.add_use(callable));
        self.add_types(output.types);
        self.casts_by_library |= output.casts_by_library;
        self.diagnostics.extend(output.diagnostics);
    }

    pub fn into_module(mut self) -> Result<Module, Vec<Diagnostic>> {
        if !self.diagnostics.is_empty() {
            self.diagnostics.sort();
            self.diagnostics.dedup();
            return Err(self.diagnostics);
        }
        let mut declarations = self.context.declared.finish();
        for (&(nominal, requirement), &witness) in &self.witnesses {
            let conformance = &mut declarations.conformances[&(nominal, self.owner(requirement.member()))];
            conformance.witnesses.insert(self.context.selector(requirement), witness);
        }
        let mut module = Module { declarations, ..self.module };
        foreign::reconcile(&mut module);
        Ok(module)
    }

    fn add_types(&mut self, mut pending: Vec<Type>) {
        while let Some(ty) = pending.pop() {
            let ty = self.context.program.reveal(ty);
            if !self.types.insert(ty) {
                continue;
            }
            self.context.declared.declare(ty);
            ty.kind().for_each_child(|child| pending.push(child));
            match ty.kind() {
                TypeKind::Nominal { name, .. } if self.nominals.insert(*name) => self.add_nominal(*name, &mut pending),
                TypeKind::Member { name, .. } if self.associated.insert(*name) => {
                    pending.extend(self.waiting.remove(name).unwrap_or_default());
                }
                TypeKind::Function(function) if function.is_polymorphic() => pending.extend(function.types()),
                _ => {}
            }
        }
    }

    fn add_nominal(&mut self, name: Symbol, pending: &mut Vec<Type>) {
        let program = self.context.program;
        let nominal = program.nominal(name);
        pending.extend(nominal.stored.iter().map(|&field| stored_type(program.storage(field))));
        pending.extend(nominal.cases.iter().filter_map(|case| case.payload).chain(nominal.superclass));
        for protocol in program.protocols_of(name).into_iter().filter(|&protocol| protocol != sym!("AnyObject")) {
            for &(associated, ty) in
                &self.context.declared.read().declarations.conformances[&(name, protocol)].associated_types
            {
                match self.associated.contains(&associated) {
                    true => pending.push(ty),
                    false => self.waiting.entry(associated).or_default().push(ty),
                }
            }
            self.add_implementer(Interface::Protocol(protocol), Implementer::Conformer(name));
        }
        if nominal.kind == NominalKind::Class {
            self.add_class(name);
        }
    }

    fn add_class(&mut self, name: Symbol) {
        let context = self.context;
        let class = context.program.nominal(name);
        let deinit = class.deinit.map(|deinit| self.request(Entity::Callable(Callable::Func(deinit))));
        self.vtable(name).deinit = deinit;
        if class.is_final && class.superclass.is_none() {
            return;
        }
        for &member in &class.members {
            let chain = std::iter::successors(Some(member), |&member| context.header(member).overrides);
            for overridden in chain.filter(|&member| context.header(member).dispatch == Dispatch::Class) {
                self.add_implementer(Interface::Member(overridden), Implementer::Overrider(member));
            }
        }
    }

    fn vtable(&mut self, class: Symbol) -> &mut silo_ir::VTable {
        let params = identity(self.context.program.nominal(class).generics.names.len());
        self.module.vtables.entry(Type::nominal(class, params)).or_default()
    }

    fn add_use(&mut self, callable: Callable) {
        let header = self.context.header(callable.member());
        let interface = match (header.dispatch, header.owner) {
            (Dispatch::Witness, Some(owner)) => Interface::Protocol(owner.nominal),
            _ => Interface::Member(callable.member()),
        };
        let uses = self.uses.entry(interface).or_default();
        if !uses.contains(&callable) {
            uses.push(callable);
            for implementer in self.implementers.get(&interface).cloned().unwrap_or_default() {
                self.implement(callable, implementer);
            }
        }
    }

    fn add_implementer(&mut self, interface: Interface, implementer: Implementer) {
        self.implementers.entry(interface).or_default().push(implementer);
        for callable in self.uses.get(&interface).cloned().unwrap_or_default() {
            self.implement(callable, implementer);
        }
    }

    fn implement(&mut self, callable: Callable, implementer: Implementer) {
        match implementer {
            Implementer::Conformer(nominal) => {
                let witness = self.witness(nominal, callable);
                self.demand.instantiate(witness, Default::default());
            }
            Implementer::Overrider(member) => {
                let function = self.request(self.context.override_entity(callable.of(member), callable));
                let (class, selector) = (self.owner(member), self.context.selector(callable));
                self.vtable(class).methods.insert(selector, function);
            }
        }
    }
}
