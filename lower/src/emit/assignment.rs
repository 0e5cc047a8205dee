//! The assignment expression, whose target may be a tuple, or something that has no value yet.

use silo_ir::Strength;

use super::cleanup::Managed;
use super::emitter::Emitter;
use super::flags::Late;
use super::local::LateName;
use super::place::{Intent, Place};
use crate::typed::{Expr, ExprKind};

enum Target {
    Discard,
    Tuple(Vec<Target>),
    Place(Place),
    Late(LatePart),
}

struct LatePart {
    whole: Late,
    path: Vec<u32>,
    strength: Option<Strength>,
}

impl<'a> Emitter<'a> {
    pub fn assignment(&mut self, target: &'a Expr, value: &'a Expr) {
        self.scoped(|emitter| {
            let target = emitter.target(target);
            let value = emitter.confined(|emitter| emitter.expression(value));
            emitter.assign_target(target, value);
        });
    }

    fn target(&mut self, target: &'a Expr) -> Target {
        match (&target.kind, self.late_part(target)) {
            (_, Some(part)) => Target::Late(part),
            (ExprKind::Discard, _) => Target::Discard,
            (ExprKind::Tuple(elements), _) => {
                Target::Tuple(elements.iter().map(|element| self.target(element)).collect())
            }
            _ => Target::Place(self.place(target, Intent::Change)),
        }
    }

    /// The target as a part of something that is initialised by assignment.
    fn late_part(&self, target: &Expr) -> Option<LatePart> {
        let whole = |name, strength| {
            Some(LatePart { whole: self.variables.late.get(&name)?.clone(), path: Vec::new(), strength })
        };
        let (mut part, field, strength) = match &target.kind {
            ExprKind::Local(id) if self.local(*id).accessors.is_empty() => {
                return whole(LateName::Local(*id), self.local(*id).strength);
            }
            ExprKind::Element(tuple, index) => (self.late_part(tuple)?, *index, None),
            ExprKind::Storage(usage) => {
                let storage = self.context.program.storage(usage.id);
                let Some((receiver, owner)) = usage.receiver.as_ref().zip(storage.header.owner) else {
                    return whole(LateName::Global(usage.id), storage.strength);
                };
                // A convenience initialiser's `self` is whole before any of its fields is assigned.
                let is_set_by_fields = self.construction.as_ref().is_some_and(|construction| construction.sets_fields);
                if !(is_set_by_fields && self.is_direct(usage)) {
                    return None;
                }
                (self.late_part(receiver)?, self.context.field_index(owner.nominal, usage.id), storage.strength)
            }
            _ => return None,
        };
        part.path.push(field);
        Some(LatePart { strength, ..part })
    }

    fn assign_target(&mut self, target: Target, value: Managed) {
        match target {
            Target::Discard => self.discard(value),
            Target::Place(place) => self.assign(&place, value),
            Target::Tuple(targets) => {
                for (target, element) in targets.into_iter().zip(self.destructure(value)) {
                    self.assign_target(target, element);
                }
            }
            Target::Late(LatePart { whole, path, strength }) => {
                let value = self.hold(value, strength);
                self.assign_parts(&whole, &path, value);
            }
        }
    }
}
