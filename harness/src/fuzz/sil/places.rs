//! Memory that a body can reach, and accesses to it.
//!
//! What other code may reach too is accessed dynamically, so a conflict is a trap and never undefined.

use silo_ir::{AccessKind, Enforcement, Instruction, Symbol, Type, Value, sym};

use super::scopes::{Body, Local};

#[derive(Clone)]
pub struct Place {
    root: Root,
    /// The fields of structs and tuples that lead from the root to the place.
    path: Vec<u32>,
    pub ty: Type,
}

#[derive(Clone, Copy)]
enum Root {
    /// By its index among the locals.
    Variable(usize),
    Global(Symbol, Type),
    Field {
        object: Value,
        owner: Type,
        field: u32,
        is_let: bool,
    },
    Content(Value),
}

impl Place {
    fn new(root: Root, ty: Type) -> Self {
        Self { root, path: Vec::new(), ty }
    }

    pub fn content_of(value: Value, ty: Type) -> Self {
        Self::new(Root::Content(value), ty.box_content().unwrap_or(ty))
    }

    pub fn is_first_field(&self) -> bool {
        matches!(self.root, Root::Field { field: 0, .. })
    }

    pub fn is_local(&self) -> bool {
        matches!(self.root, Root::Variable(_))
    }
}

impl Body<'_> {
    /// The root class's come last.
    pub fn fields_of(&self, object: Value) -> Vec<Place> {
        let declarations = self.builder.declarations;
        let own = |owner| {
            let fields = (0..).zip(declarations.fields(owner).unwrap_or_default());
            fields.map(move |(field, it)| Place::new(Root::Field { object, owner, field, is_let: it.is_let }, it.ty))
        };
        declarations.ancestry(self.type_of(object)).flat_map(own).collect()
    }

    pub fn find_place(&mut self, kind: AccessKind, is_wanted: impl Fn(Type) -> bool) -> Option<Place> {
        let globals = self.plan.globals.iter().filter(|_| self.is_free);
        let mut places: Vec<_> = globals.map(|&(name, ty)| Place::new(Root::Global(name, ty), ty)).collect();
        for (index, &local) in self.locals.iter().enumerate() {
            match local {
                Local::Variable { address, is_locked: false, .. } => {
                    places.extend(self.type_of(address).pointee().map(|ty| Place::new(Root::Variable(index), ty)));
                }
                Local::Value(value) | Local::Borrow(value) => match self.type_of(value) {
                    ty if ty.box_content().is_some() => places.push(Place::content_of(value, ty)),
                    ty if self.builder.declarations.class(ty).is_some() => places.extend(self.fields_of(value)),
                    _ => {}
                },
                _ => {}
            }
        }
        places.retain(|place| kind == AccessKind::Read || !matches!(place.root, Root::Field { is_let: true, .. }));
        let mut next = 0;
        while let Some(whole) = places.get(next).cloned() {
            next += 1;
            if self.is_aggregate(whole.ty) {
                let parts = (0..).zip(self.builder.declarations.field_types(whole.ty));
                places.extend(parts.map(|(field, ty)| Place {
                    path: [&whole.path[..], &[field]].concat(),
                    ty,
                    ..whole
                }));
            }
        }
        places.retain(|place| is_wanted(place.ty));
        self.rng.choice(places)
    }

    /// Whether a type is a tuple, or a struct that the plan declares.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        let is_planned = |field: &silo_ir::Field| field.name == sym!("field0");
        ty.as_tuple().is_some_and(|elements| !elements.is_empty())
            || self.builder.declarations.class(ty).is_none()
                && self.builder.declarations.fields(ty).is_some_and(|fields| fields.first().is_some_and(is_planned))
    }

    pub fn access<T>(&mut self, place: &Place, kind: AccessKind, write: impl FnOnce(&mut Self, Value) -> T) -> T {
        self.scoped(|body| {
            let address = body.open(place, kind);
            write(body, address)
        })
    }

    /// Begins an access that lasts to the end of the innermost scope, which must be newer than the place.
    pub fn open(&mut self, place: &Place, kind: AccessKind) -> Value {
        let (mut address, enforcement) = match place.root {
            Root::Variable(index) => {
                let Local::Variable { address, is_locked, .. } = &mut self.locals[index] else {
                    unreachable!("a variable stays one while it is in scope")
                };
                *is_locked = true;
                (*address, self.rng.bool().then_some(Enforcement::Static))
            }
            Root::Global(name, ty) => {
                (self.builder.value(Instruction::GlobalAddr { name, ty }), Some(Enforcement::Dynamic))
            }
            Root::Field { object, owner, field, is_let } => {
                let view = self.borrow(object);
                let object = self.upcast(view, owner);
                (
                    self.builder.value(Instruction::RefElementAddr { object, field }),
                    (!is_let).then_some(Enforcement::Dynamic),
                )
            }
            Root::Content(value) => {
                let value = self.borrow(value);
                (self.builder.value(Instruction::ProjectBox { value }), Some(Enforcement::Dynamic))
            }
        };
        if let Some(enforcement) = enforcement {
            address = self.builder.value(Instruction::BeginAccess { address, kind, enforcement });
            self.locals.push(Local::Access(address));
        }
        for &field in &place.path {
            address = self.builder.value(match self.type_of(address).pointee().and_then(Type::as_tuple) {
                Some(_) => Instruction::TupleElementAddr { address, field },
                None => Instruction::StructElementAddr { address, field },
            });
        }
        address
    }

    /// A stack slot in the innermost scope, which takes the value.
    pub fn variable(&mut self, value: Value, is_locked: bool) -> Value {
        let address = self.builder.value(Instruction::AllocStack { ty: self.type_of(value) });
        self.builder.store(value, address, silo_ir::StoreQualifier::Init);
        self.locals.push(Local::Variable { address, is_own: true, is_locked });
        address
    }
}
