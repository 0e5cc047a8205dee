//! Makes a value of a given type: from one that exists, so that references alias, or else afresh.

use silo_ir::{
    AccessKind, BuiltinOp, Instruction, LoadQualifier, StoreQualifier, Strength, Type, TypeKind, Value, sym,
};

use super::plan::Purpose;
use super::scopes::Body;
use super::{bool, int, pick};

const NONE: u32 = 0;
const SOME: u32 = 1;
/// How far optional and recursive parts may nest.
const DEPTH: u8 = 2;

impl Body<'_> {
    /// A value for the caller to consume.
    pub fn make(&mut self, ty: Type) -> Value {
        self.make_within(ty, if self.is_long() { 0 } else { DEPTH })
    }

    fn make_within(&mut self, ty: Type, depth: u8) -> Value {
        let existing = match self.rng.u8(..8) {
            0 => self.take_value(|other| other == ty),
            1..=4 => self.find_value(|other| other == ty).map(|value| self.builder.copy(value)),
            5 | 6 => self.find_place(AccessKind::Read, |other| other == ty).map(|place| {
                self.access(&place, AccessKind::Read, |body, address| body.builder.load(address, LoadQualifier::Copy))
            }),
            _ => None,
        };
        existing.unwrap_or_else(|| self.construct(ty, depth))
    }

    fn construct(&mut self, ty: Type, depth: u8) -> Value {
        let declarations = self.builder.declarations;
        let parts =
            |body: &mut Self| declarations.field_types(ty).map(|field| body.make_within(field, depth)).collect();
        let instruction = match ty.kind() {
            _ if ty == int() => return self.integer(depth),
            _ if declarations.class(ty).is_some() => return self.instance(ty, depth),
            TypeKind::Nominal { name, args } if *name == sym!("List") => {
                return self.call_prelude("list_empty", args, &[]);
            }
            TypeKind::Nominal { .. } => match declarations.cases(ty) {
                Some(cases) => {
                    let case = match (depth, ty.wrapped()) {
                        (0, _) => 0,
                        (_, Some(_)) => [NONE, SOME, SOME, SOME][self.rng.usize(..4)],
                        (_, None) => self.rng.u32(..cases.len() as u32),
                    };
                    let payload = declarations.payload_type(ty, case);
                    let payload = payload.map(|payload| match payload.box_content() {
                        // The box of an indirect case must not be one that can change.
                        Some(_) if cases[case as usize].is_indirect => self.construct(payload, depth - 1),
                        _ => self.make_within(payload, depth.saturating_sub(1)),
                    });
                    Instruction::Enum { ty, case, payload }
                }
                None => Instruction::Struct { ty, fields: parts(self) },
            },
            TypeKind::Tuple(_) => Instruction::Tuple { ty, elements: parts(self) },
            TypeKind::Box(content) => {
                let content = self.make_within(*content, depth);
                let value = self.builder.value(Instruction::AllocBox { ty });
                let address = self.builder.value(Instruction::ProjectBox { value });
                self.builder.store(content, address, StoreQualifier::Init);
                return value;
            }
            TypeKind::Existential(existential) => {
                let earlier = self.plan.types.iter().copied().take_while(|&other| other != ty);
                let fits = |other: &Type| match existential.protocols.is_empty() {
                    true => other.box_content().is_none(),
                    false => declarations.class(*other).is_some(),
                };
                let payload = pick(self.rng, &earlier.filter(fits).collect::<Vec<_>>()).expect("a class comes first");
                Instruction::InitExistentialValue { value: self.make_within(payload, depth), to: ty }
            }
            TypeKind::Function(_) => return self.closure(ty, depth),
            &TypeKind::Reference { strength, referent } => return self.uncounted(ty, strength, referent, depth),
            _ => unreachable!("the plan has no type like `{ty}`"),
        };
        self.builder.value(instruction)
    }

    fn uncounted(&mut self, to: Type, strength: Strength, referent: Type, depth: u8) -> Value {
        let value = self.make_within(referent, depth);
        let held = match strength {
            Strength::Weak => self.builder.value(Instruction::WeakCopyValue { value }),
            Strength::Unowned | Strength::Unmanaged => {
                let view = self.builder.value(Instruction::RefToUnowned { value, to });
                self.builder.copy(view)
            }
        };
        self.builder.destroy(value);
        held
    }

    fn instance(&mut self, class: Type, depth: u8) -> Value {
        let declarations = self.builder.declarations;
        // A subclass may have a field of its superclass's type, so choosing one takes depth.
        let subclasses = self.plan.classes.iter().copied().filter(|&other| declarations.is_subtype(other, class));
        let chosen = pick(self.rng, &subclasses.collect::<Vec<_>>()).filter(|_| depth > 0).unwrap_or(class);
        let depth = depth - u8::from(chosen != class);
        let mut fields = Vec::new();
        for owner in declarations.ancestry(chosen) {
            for (field, ty) in (0..).zip(declarations.field_types(owner)) {
                fields.push((owner, field, self.make_within(ty, depth)));
            }
        }
        let object = self.builder.value(Instruction::AllocRef { ty: chosen, tail_count: None });
        self.scoped(|body| {
            let view = body.borrow(object);
            for (owner, field, value) in fields {
                let object = body.upcast(view, owner);
                let address = body.builder.value(Instruction::RefElementAddr { object, field });
                body.builder.store(value, address, StoreQualifier::Init);
            }
        });
        self.upcast(object, class)
    }

    pub fn upcast(&mut self, value: Value, to: Type) -> Value {
        if self.type_of(value) == to { value } else { self.builder.value(Instruction::Upcast { value, to }) }
    }

    fn closure(&mut self, ty: Type, depth: u8) -> Value {
        let bodies: Vec<_> = self.plan.functions.iter().filter(|code| code.purpose == Purpose::Closure(ty)).collect();
        // Only the first surely captures nothing of this very type.
        let code = if depth == 0 { bodies[0] } else { bodies[self.rng.usize(..bodies.len())] };
        let own_params = ty.as_function().map_or(0, |closure| closure.params.len());
        let captures = code.ty.as_function().into_iter().flat_map(|code| &code.params[own_params..]);
        let args: silo_ir::ValueList =
            captures.map(|capture| self.make_within(capture.ty, depth.saturating_sub(1))).collect();
        let callee = self.builder.value(Instruction::FunctionRef { name: code.name, ty: code.ty });
        self.builder.value(match args.is_empty() {
            true => Instruction::ThinToThickFunction { value: callee, to: ty },
            false => Instruction::PartialApply {
                callee,
                substitutions: Default::default(),
                args,
                callee_guaranteed: true,
                on_stack: false,
            },
        })
    }

    pub fn literal(&mut self, value: i64) -> Value {
        self.builder.integer(int(), value)
    }

    fn integer(&mut self, depth: u8) -> Value {
        use BuiltinOp::*;
        const EDGES: [i64; 8] = [0, 0, 1, -1, 2, 255, i64::MIN, i64::MAX];
        let kind = self.rng.u8(..12);
        if depth == 0 || kind < 6 {
            let number = if kind == 0 { EDGES[self.rng.usize(..EDGES.len())] } else { self.rng.i64(-3..100) };
            return self.literal(number);
        }
        let operands = [(); 2].map(|()| self.make_within(int(), depth - 1));
        let (op, args) = match kind {
            6 => (
                pick(self.rng, &[SAddChecked, SSubChecked, SMulChecked]),
                operands.map(|operand| self.low_bits(operand, 16)),
            ),
            7 => {
                let (bits, one) = (self.low_bits(operands[1], 3), self.literal(1));
                (
                    pick(self.rng, &[SDiv, UDiv, SRem, URem]),
                    [operands[0], self.builder.operate(Add, &[bits, one], int())],
                )
            }
            8 => {
                let narrow = Type::nominal(["Int8", "UInt16", "Int32"][self.rng.usize(..3)].into(), []);
                let args = operands.map(|operand| self.builder.operate(Truncate, &[operand], narrow));
                let (op, widen) =
                    ([Add, Mul, Shl, AShr, LShr][self.rng.usize(..5)], [SignExtend, ZeroExtend][self.rng.usize(..2)]);
                let narrowed = self.builder.operate(op, &args, narrow);
                return self.builder.operate(widen, &[narrowed], int());
            }
            _ => (pick(self.rng, &[Add, Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr]), operands),
        };
        self.builder.operate(op.unwrap_or(Add), &args, int())
    }

    pub fn low_bits(&mut self, number: Value, count: u8) -> Value {
        let mask = self.literal((1 << count) - 1);
        self.builder.operate(BuiltinOp::And, &[number, mask], int())
    }

    pub fn condition(&mut self) -> Value {
        use BuiltinOp::*;
        let is_narrowed = self.one_in(2);
        let operands = [(); 2].map(|()| {
            let number = self.make(int());
            if is_narrowed { self.low_bits(number, 1) } else { number }
        });
        let op = [Eq, Ne, SLt, SLe, SGt, SGe, ULt, UGe][self.rng.usize(..8)];
        self.builder.operate(op, &operands, bool())
    }
}
