//! Boils a value down to a number, so that what it holds shows in the output.

use silo_ir::{AccessKind, BuiltinOp, Instruction, LoadQualifier, Strength, TypeKind, Value, sym};

use super::places::Place;
use super::scopes::{Body, Local};
use super::{int, pick};

impl Body<'_> {
    /// Looks at some of a value, and through `depth` references.
    pub fn digest(&mut self, value: Value, depth: u8) -> Value {
        self.scoped(|body| body.digest_in_scope(value, depth))
    }

    fn digest_in_scope(&mut self, value: Value, depth: u8) -> Value {
        let (ty, declarations) = (self.type_of(value), self.builder.declarations);
        let inner = match ty.kind() {
            _ if ty == int() => return value,
            _ if self.is_long() => return self.literal(0),
            _ if declarations.class(ty).is_some() => {
                let fields = self.fields_of(value);
                let id = fields.iter().rfind(|place| place.is_first_field()).expect("a root class has an id");
                let field = if depth == 0 || self.one_in(2) { id } else { &fields[self.rng.usize(..fields.len())] };
                return self.digest_place(field, depth.saturating_sub(1));
            }
            TypeKind::Box(_) if depth > 0 => return self.digest_place(&Place::content_of(value, ty), depth - 1),
            TypeKind::Nominal { name, args } if *name == sym!("List") => self.call_prelude("list_last", args, &[value]),
            TypeKind::Nominal { .. } if declarations.cases(ty).is_some() => {
                let view = self.borrow(value);
                return self.switch(view, int(), |body, case, payload| {
                    let is_indirect = declarations.cases(ty).is_some_and(|cases| cases[case as usize].is_indirect);
                    let within = payload.zip(depth.checked_sub(is_indirect.into()));
                    let inner = within.map(|(payload, depth)| body.digest(payload, depth));
                    let case = body.literal(case.into());
                    inner.map_or(case, |inner| body.builder.operate(BuiltinOp::Add, &[inner, case], int()))
                });
            }
            TypeKind::Nominal { .. } | TypeKind::Tuple(_) => {
                let view = self.borrow(value);
                self.extract_any(view)
            }
            TypeKind::Reference { strength: Strength::Weak, .. } => {
                self.builder.value(Instruction::StrongCopyWeakValue { value })
            }
            // Its object has often died, and then this traps.
            TypeKind::Reference { .. } if self.one_in(8) => {
                self.builder.value(Instruction::StrongCopyUnownedValue { value })
            }
            TypeKind::Existential(_) if depth > 0 => {
                let targets: Vec<_> = self.plan.types.iter().copied().filter(|ty| ty.box_content().is_none()).collect();
                let to = pick(self.rng, &targets).unwrap_or(ty);
                let cast = self.builder.value(Instruction::DynamicCast { value, to });
                self.keep(cast);
                return self.digest(cast, depth - 1);
            }
            _ => return self.literal(0),
        };
        self.keep(inner);
        self.digest(inner, depth)
    }

    /// One field of a borrowed struct or tuple.
    pub fn extract_any(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let field = self.rng.u32(..self.builder.declarations.field_types(ty).count() as u32);
        self.builder.value(match ty.as_tuple() {
            Some(_) => Instruction::TupleExtract { value, field },
            None => Instruction::StructExtract { value, field },
        })
    }

    pub fn digest_place(&mut self, place: &Place, depth: u8) -> Value {
        if self.one_in(3) && !self.builder.declarations.is_trivial(place.ty) {
            return self.access(place, AccessKind::Read, |body, address| {
                let view = body.builder.value(Instruction::LoadBorrow { address });
                body.locals.push(Local::Borrow(view));
                body.digest(view, depth)
            });
        }
        let copy =
            self.access(place, AccessKind::Read, |body, address| body.builder.load(address, LoadQualifier::Copy));
        let digest = self.digest(copy, depth);
        self.builder.destroy(copy);
        digest
    }
}
