//! What stands in for a value that has lost its definition. It is never `undef`, about which passes and the
//! interpreter may disagree.

use silo_ir::layout::UNCOUNTED_BIT;
use silo_ir::{
    Builder, BuiltinType, Declarations, Function, Instruction, Scalar, StoreQualifier, Type, TypeKind, Value, sym,
};
use silo_opt::edit::Aggregates;

use super::Site;
use crate::interpreter::Observation;

/// How many types may lie one within another in a value that is made up.
const DEPTH: u32 = 5;

/// What the run of the module that is being edited showed, if there was one.
#[derive(Clone, Copy, Default)]
pub struct Seen<'a>(pub Option<&'a Observation>);

impl Seen<'_> {
    pub fn arrival(self, (function, inst): Site) -> Option<u32> {
        self.0?.arrival(function, inst)
    }

    pub fn content(self, func: &Function, value: Value) -> Option<u64> {
        self.0?.content(func.name, value)
    }
}

pub fn is_pointer(declarations: &Declarations, ty: Type) -> bool {
    let pointer = Type::raw_pointer();
    ty == pointer || declarations.scalar(ty).is_some() && declarations.field_type(ty, 0) == Some(pointer)
}

/// A number with these bits. A pointer is given some text instead.
pub fn constant(builder: &mut Builder<'_>, ty: Type, bits: u64) -> Value {
    let instruction = match builder.declarations.scalar(ty) {
        _ if ty == Type::raw_pointer() => Instruction::StringLiteral { text: sym!("x") },
        _ if is_pointer(builder.declarations, ty) => return simplest(builder, ty),
        Some(Scalar::Float(32)) => {
            Instruction::FloatLiteral { ty, bits: f64::from(f32::from_bits(bits as u32)).to_bits() }
        }
        Some(Scalar::Float(_)) => Instruction::FloatLiteral { ty, bits },
        _ => Instruction::IntegerLiteral { ty, value: bits as i64 },
    };
    builder.value(instruction)
}

/// How the simplest value of a type is made.
enum Recipe {
    Number,
    Metatype,
    Aggregate,
    Case(u32),
    EmptyBuffer,
    Instance,
    Box(Type),
    Uncounted,
}

impl Recipe {
    fn of(declarations: &Declarations, ty: Type, depth: u32) -> Option<Self> {
        let can_make = |part| depth > 0 && Self::of(declarations, part, depth - 1).is_some();
        let has_fields = |owner| declarations.field_types(owner).all(can_make);
        match (ty.kind(), declarations.cases(ty), declarations.class(ty)) {
            (TypeKind::Builtin(BuiltinType::BridgeObject), ..) => Some(Self::Uncounted),
            (TypeKind::Builtin(_), ..) => declarations.scalar(ty).map(|_| Self::Number),
            _ if declarations.scalar(ty).is_some() && !is_pointer(declarations, ty) => Some(Self::Number),
            (TypeKind::Metatype { .. }, ..) => Some(Self::Metatype),
            (&TypeKind::Box(content), ..) => can_make(content).then_some(Self::Box(content)),
            (_, Some(cases), _) => {
                let payloads = || (0..cases.len() as u32).map(|case| (case, declarations.payload_type(ty, case)));
                let empty = payloads().find(|(_, payload)| payload.is_none());
                empty.or_else(|| payloads().find(|(_, it)| it.is_some_and(can_make))).map(|(case, _)| Self::Case(case))
            }
            (_, _, Some(class)) if class.tail.is_some() => Some(Self::EmptyBuffer),
            (_, _, Some(_)) => declarations.ancestry(ty).all(has_fields).then_some(Self::Instance),
            (TypeKind::Tuple(_) | TypeKind::Nominal { .. }, ..) => has_fields(ty).then_some(Self::Aggregate),
            _ => None,
        }
    }
}

pub fn has_simplest(declarations: &Declarations, ty: Type) -> bool {
    Recipe::of(declarations, ty, DEPTH).is_some()
}

/// A value of a type that [`has_simplest`]. It is owned, if it has any ownership.
pub fn simplest(builder: &mut Builder<'_>, ty: Type) -> Value {
    make(builder, ty, DEPTH)
}

fn make(builder: &mut Builder<'_>, ty: Type, depth: u32) -> Value {
    let declarations = builder.declarations;
    let initialise = |builder: &mut Builder<'_>, place: Instruction, ty| {
        let (value, address) = (make(builder, ty, depth - 1), builder.value(place));
        builder.store(value, address, StoreQualifier::Init);
    };
    match Recipe::of(declarations, ty, depth).expect("the type has a simplest value") {
        Recipe::Number => constant(builder, ty, 0),
        Recipe::Metatype => builder.value(Instruction::Metatype { ty }),
        Recipe::EmptyBuffer => builder.value(Instruction::EmptyRef { ty }),
        Recipe::Uncounted => {
            let value = constant(builder, Type::int(64), UNCOUNTED_BIT);
            builder.value(Instruction::ValueToBridgeObject { value })
        }
        Recipe::Aggregate => {
            let parts = declarations.field_types(ty).map(|field| make(builder, field, depth - 1)).collect();
            builder.aggregate(ty, parts)
        }
        Recipe::Case(case) => {
            let payload = declarations.payload_type(ty, case).map(|payload| make(builder, payload, depth - 1));
            builder.value(Instruction::Enum { ty, case, payload })
        }
        Recipe::Box(content) => {
            let value = builder.value(Instruction::AllocBox { ty });
            initialise(builder, Instruction::ProjectBox { value }, content);
            value
        }
        Recipe::Instance => {
            let value = builder.value(Instruction::AllocRef { ty, tail_count: None });
            for owner in declarations.ancestry(ty).filter(|&owner| declarations.field_type(owner, 0).is_some()) {
                let has_scope = builder.func.has_ownership();
                let scope = if has_scope { builder.value(Instruction::BeginBorrow { value }) } else { value };
                let object =
                    if owner == ty { scope } else { builder.value(Instruction::Upcast { value: scope, to: owner }) };
                for (field, ty) in (0..).zip(declarations.field_types(owner)) {
                    initialise(builder, Instruction::RefElementAddr { object, field }, ty);
                }
                if has_scope {
                    builder.push(Instruction::EndBorrow { value: scope });
                }
            }
            value
        }
    }
}
