//! The IR's declarations, which grow as functions mention types.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use rustc_hash::FxHashSet;
use silo_ir::{
    Case, Class, Conformance, Declarations, Field, Nominal, NominalKind, Protocol, Requirement, Symbol, Type, TypeKind,
    sym,
};

use super::context::stored_type;
use crate::typed::{self, Program};

/// Shared by all threads. The order in which they add to it is lost when it is finished.
pub(super) struct Declared<'a> {
    program: &'a dyn Program,
    table: RwLock<Table>,
}

#[derive(Default)]
pub(super) struct Table {
    pub declarations: Declarations,
    complete: FxHashSet<Type>,
}

struct Declarer<'a> {
    program: &'a dyn Program,
    declarations: &'a mut Declarations,
    pending: Vec<Type>,
}

impl<'a> Declared<'a> {
    pub fn new(program: &'a dyn Program) -> Self {
        Self { program, table: RwLock::default() }
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Declares all that `ty` mentions, and all that those declarations mention.
    pub fn declare(&self, ty: Type) {
        if !self.read().complete.contains(&ty) {
            let Table { declarations, complete } = &mut *self.table.write().unwrap_or_else(PoisonError::into_inner);
            Declarer { program: self.program, declarations, pending: vec![ty] }.run(complete);
        }
    }

    pub fn finish(&self) -> Declarations {
        let mut declarations =
            std::mem::take(&mut self.table.write().unwrap_or_else(PoisonError::into_inner).declarations);
        declarations.nominals.sort_keys();
        declarations.protocols.sort_keys();
        declarations.conformances.sort_keys();
        declarations
    }
}

impl Declarer<'_> {
    fn run(&mut self, complete: &mut FxHashSet<Type>) {
        while let Some(ty) = self.pending.pop() {
            if !complete.insert(ty) {
                continue;
            }
            ty.kind().for_each_child(|child| self.pending.push(child));
            match ty.kind() {
                TypeKind::Nominal { name, .. } => self.add_nominal(*name),
                TypeKind::Existential(existential) => existential.protocols.iter().for_each(|&p| self.add_protocol(p)),
                TypeKind::Function(function) if function.is_polymorphic() => {
                    self.pending.extend(function.types());
                    self.mention_requirements(&function.generics.requirements);
                }
                _ => {}
            }
        }
    }

    fn mention(&mut self, ty: Type) -> Type {
        let ty = self.program.reveal(ty);
        self.pending.push(ty);
        ty
    }

    fn mention_requirements(&mut self, requirements: &[Requirement]) -> Vec<Requirement> {
        let mention = |&requirement: &Requirement| {
            if let Requirement::Conforms(_, protocol) = requirement {
                self.add_protocol(protocol);
            }
            requirement.map(|ty| self.mention(ty))
        };
        requirements.iter().map(mention).collect()
    }

    fn add_nominal(&mut self, name: Symbol) {
        if self.declarations.nominals.contains_key(&name) {
            return;
        }
        let nominal = self.program.nominal(name);
        // Its name in print needs to know which arguments are the outer type's.
        self.pending.extend(nominal.generic_outer);
        let declaration = Nominal {
            reflected_name: nominal.reflected_name,
            param_names: nominal.generics.names.clone(),
            requirements: self.mention_requirements(&nominal.generics.requirements),
            kind: self.nominal_kind(nominal),
        };
        self.declarations.nominals.insert(name, declaration);
        for protocol in self.program.protocols_of(name).into_iter().filter(|&protocol| protocol != sym!("AnyObject")) {
            self.add_conformance(name, protocol);
        }
    }

    fn nominal_kind(&mut self, nominal: &typed::Nominal) -> NominalKind {
        let field = |&id: &typed::StorageId| {
            let storage = self.program.storage(id);
            // Swift shows the optional behind a lazy property under this name.
            let name = match storage.kind {
                typed::StorageKind::Lazy => format!("$__lazy_storage_$_{}", storage.header.name).into(),
                _ => storage.header.name,
            };
            Field { name, ty: self.mention(stored_type(storage)), is_let: storage.is_let }
        };
        let fields = nominal.stored.iter().map(field).collect();
        match nominal.kind {
            typed::NominalKind::Enum => {
                let case = |case: &Case| Case { payload: case.payload.map(|ty| self.mention(ty)), ..*case };
                NominalKind::Enum(nominal.cases.iter().map(case).collect())
            }
            typed::NominalKind::Class => NominalKind::Class(Class {
                superclass: nominal.superclass.map(|ty| self.mention(ty)),
                is_final: nominal.is_final,
                fields,
                tail: nominal.tail.map(|ty| self.mention(ty)),
            }),
            typed::NominalKind::Struct | typed::NominalKind::Protocol => NominalKind::Struct(fields),
        }
    }

    fn add_conformance(&mut self, nominal: Symbol, protocol: Symbol) {
        self.add_protocol(protocol);
        let typed::Conformance { conditions, associated_types } = self.program.conformance(nominal, protocol);
        let conformance = Conformance {
            conditions: self.mention_requirements(&conditions),
            associated_types: associated_types.into_iter().map(|(name, ty)| (name, self.mention(ty))).collect(),
            witnesses: Default::default(),
        };
        self.declarations.conformances.insert((nominal, protocol), conformance);
    }

    fn add_protocol(&mut self, name: Symbol) {
        if name == sym!("AnyObject") || self.declarations.protocols.contains_key(&name) {
            return;
        }
        let nominal = self.program.nominal(name);
        let protocol = Protocol {
            inherits: nominal.inherits.clone(),
            superclass: nominal.superclass.map(|ty| self.mention(ty)),
            associated_types: nominal.associated_types.clone(),
        };
        self.declarations.protocols.insert(name, protocol);
        nominal.inherits.iter().for_each(|&inherited| self.add_protocol(inherited));
    }
}
