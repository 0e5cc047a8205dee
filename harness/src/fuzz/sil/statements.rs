//! The kinds of statement, and those that need no new blocks.

use fastrand::Rng;
use silo_ir::{
    AccessKind, Attributes, BuiltinOp, Instruction, LoadQualifier, Ownership, StoreQualifier, Type, Value, sym,
};

use super::int;
use super::scopes::Body;

#[derive(Clone, Copy)]
pub struct Statement(fn(&mut Body<'_>));

/// Each kind with its greatest weight, and whether every program has it.
const KINDS: &[(Statement, usize, bool)] = &[
    (Statement(|body| body.bind()), 8, true),
    (Statement(|body| body.show_value()), 6, true),
    (Statement(|body| body.call_function()), 8, true),
    (Statement(|body| body.show_place()), 4, false),
    (Statement(|body| body.declare_variable()), 5, false),
    (Statement(|body| body.assign()), 8, false),
    (Statement(|body| body.exchange()), 2, false),
    (Statement(|body| body.append()), 4, false),
    (Statement(|body| body.test_uniqueness()), 2, false),
    (Statement(|body| body.consume()), 3, false),
    (Statement(|body| body.project()), 3, false),
    (Statement(|body| body.call_closure()), 4, false),
    (Statement(|body| body.call_method()), 4, false),
    (Statement(|body| body.choose()), 4, false),
    (Statement(|body| body.match_enum()), 5, false),
    (Statement(|body| body.cast()), 3, false),
    (Statement(|body| body.test_dying()), 2, false),
    (Statement(|body| body.repeat()), 4, false),
    (Statement(|body| body.gather()), 2, false),
    (Statement(|body| body.reborrow()), 1, false),
    (Statement(|body| body.exit_early()), 3, false),
];

impl Statement {
    /// Each kind, repeated by a weight of its own.
    pub fn draw_weights(rng: &mut Rng) -> Vec<Self> {
        let repeated = |&(kind, most, is_basic)| {
            let weight = if is_basic || rng.u8(..3) > 0 { rng.usize(1..=most) } else { 0 };
            std::iter::repeat_n(kind, weight)
        };
        KINDS.iter().flat_map(repeated).collect()
    }
}

impl Body<'_> {
    pub fn statement(&mut self) {
        if let Some(left) = self.fuel.checked_sub(1).filter(|_| !self.is_long()) {
            self.fuel = left;
            self.plan.statements[self.rng.usize(..self.plan.statements.len())].0(self);
        }
    }

    /// A few statements, in the innermost scope.
    pub fn block(&mut self) {
        (0..self.rng.u8(..4)).for_each(|_| self.statement());
    }

    fn bind(&mut self) {
        let ty = self.any_type();
        let mut value = self.make(ty);
        if self.ownership(value) == Ownership::Owned && self.one_in(4) {
            value = self.builder.value_with(Attributes::LEXICAL, Instruction::MoveValue { value });
        }
        self.keep(value);
    }

    fn declare_variable(&mut self) {
        let ty = self.any_type();
        let value = self.make(ty);
        self.variable(value, false);
    }

    pub fn show(&mut self, value: Value, depth: u8) {
        let digest = self.digest(value, depth);
        self.print(digest);
    }

    fn print(&mut self, number: Value) {
        self.call_prelude("print", &[], &[number]);
    }

    /// Prints a digest, or keeps it for later statements to compute with, so that some functions have no effect.
    fn observe(&mut self, digest: Value) {
        if self.one_in(3) { _ = self.keep(digest) } else { self.print(digest) }
    }

    fn show_value(&mut self) {
        if let Some(value) = self.find_value(|_| true) {
            let digest = self.digest(value, 2);
            self.observe(digest);
        }
    }

    fn show_place(&mut self) {
        if let Some(place) = self.find_place(AccessKind::Read, |_| true) {
            let digest = self.digest_place(&place, 2);
            self.observe(digest);
        }
    }

    /// Makes a value for some place, and then modifies that with it.
    fn modify<T>(
        &mut self,
        needs: impl Fn(Type) -> Option<Type>,
        write: impl FnOnce(&mut Self, Value, Value) -> T,
    ) -> Option<T> {
        let place = self.find_place(AccessKind::Modify, |ty| needs(ty).is_some())?;
        let needed = needs(place.ty)?;
        // An object that the place lies in must not be moved into the value.
        let value = if place.is_local() { self.make(needed) } else { self.scoped(|body| body.make(needed)) };
        Some(self.access(&place, AccessKind::Modify, |body, address| write(body, value, address)))
    }

    fn assign(&mut self) {
        self.modify(Some, |body, value, address| body.builder.store(value, address, StoreQualifier::Assign));
    }

    fn exchange(&mut self) {
        let old = self.modify(Some, |body, value, address| {
            let old = body.builder.load(address, LoadQualifier::Take);
            body.builder.store(value, address, StoreQualifier::Init);
            old
        });
        old.into_iter().for_each(|old| _ = self.keep(old));
    }

    fn append(&mut self) {
        let element = |ty: Type| ty.as_nominal().filter(|(name, _)| *name == sym!("List")).map(|(_, args)| args[0]);
        self.modify(element, |body, value, address| {
            body.call_prelude("list_append", &[body.type_of(value)], &[value, address])
        });
    }

    fn test_uniqueness(&mut self) {
        let declarations = self.builder.declarations;
        let is_object = |ty: Type| declarations.class(ty.wrapped().unwrap_or(ty)).is_some();
        let Some(place) = self.find_place(AccessKind::Modify, is_object) else { return };
        let flag = self
            .access(&place, AccessKind::Modify, |body, address| body.builder.value(Instruction::IsUnique { address }));
        let number = self.builder.operate(BuiltinOp::ZeroExtend, &[flag], int());
        self.print(number);
    }

    /// Takes an owned value apart, or ends it early.
    fn consume(&mut self) {
        let Some(value) = self.take_value(|_| true) else { return };
        let ty = self.type_of(value);
        if !self.is_aggregate(ty) {
            return self.builder.destroy(value);
        }
        let destructure = self.builder.push(match ty.as_tuple() {
            Some(_) => Instruction::DestructureTuple { value },
            None => Instruction::DestructureStruct { value },
        });
        self.builder.func[destructure].results.clone().into_iter().for_each(|part| _ = self.keep(part));
    }

    /// Borrows a value for a few statements, with a part of it if it has parts.
    fn project(&mut self) {
        let Some(value) = self.find_value(|_| true) else { return };
        self.scoped(|body| {
            let view = body.borrow(value);
            if body.is_aggregate(body.type_of(view)) {
                let part = body.extract_any(view);
                body.keep(part);
            }
            body.block();
        });
    }
}
