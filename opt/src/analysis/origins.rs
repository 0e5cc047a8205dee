//! Where a value comes from, seen through the instructions that only pass it on.

use silo_ir::{Function, Instruction, Type, Value};

use crate::Editor;

/// The value before any copies, moves and borrows.
pub fn underlying(func: &Function, mut value: Value) -> Value {
    use Instruction::{BeginBorrow, CopyValue, MoveValue};
    while let Some(&(BeginBorrow { value: source } | CopyValue { value: source } | MoveValue { value: source })) =
        func.defining_instruction(value)
    {
        value = source;
    }
    value
}

/// The instruction that made a value, before any copies, moves and borrows.
pub fn maker(func: &Function, value: Value) -> Option<&Instruction> {
    func.defining_instruction(underlying(func, value))
}

/// The case of an enum, if it was made with one.
pub fn known_case(func: &Function, value: Value) -> Option<u32> {
    if let Instruction::Enum { case, .. } = maker(func, value)? { Some(*case) } else { None }
}

/// The operand of a cast that cannot fail and gives the same reference or metatype.
pub fn cast_operand(instruction: &Instruction) -> Option<Value> {
    use Instruction::*;
    match *instruction {
        Upcast { value, .. }
        | UncheckedRefCast { value, .. }
        | InitExistentialRef { value, .. }
        | OpenExistentialRef { value, .. }
        | InitExistentialMetatype { value, .. } => Some(value),
        _ => None,
    }
}

/// What is known of the dynamic type of a class instance, an existential or a metatype.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DynamicType {
    Exact(Type),
    /// This type or a subtype.
    Within(Type),
}

impl DynamicType {
    pub fn bound(self) -> Type {
        let (Self::Exact(ty) | Self::Within(ty)) = self;
        ty
    }
}

/// Looks at the allocation, or else at each static type that the value has had. For a metatype it gives a metatype.
pub fn dynamic_type(func: &Editor<'_>, value: Value) -> DynamicType {
    let declarations = func.declarations;
    let mut bound = func[value].ty;
    let mut current = Some(value);
    while let Some(value) = current.map(|value| underlying(func, value)) {
        let ty = func[value].ty;
        if declarations.is_subtype(ty, bound) {
            bound = ty;
        }
        let definition = func.defining_inst(value).or_else(|| func.defining_terminator(value));
        let Some(instruction) = definition.map(|inst| &func[inst].instruction) else { break };
        current = match *instruction {
            Instruction::AllocRef { ty, .. } => return DynamicType::Exact(ty),
            Instruction::Metatype { ty } if ty.is_concrete() && !is_existential(ty) => return DynamicType::Exact(ty),
            Instruction::InitExistentialValue { value, .. } if is_own_dynamic_type(func, func[value].ty) => {
                return DynamicType::Exact(func[value].ty);
            }
            Instruction::CheckedCastBr { to, exact: true, .. } if ty == to => return DynamicType::Exact(to),
            Instruction::CheckedCastBr { value, .. } | Instruction::UnconditionalCheckedCast { value, .. } => {
                Some(value)
            }
            _ => cast_operand(instruction),
        };
    }
    let is_final = declarations.class(bound.instance().unwrap_or(bound)).is_some_and(|class| class.is_final);
    if is_final { DynamicType::Exact(bound) } else { DynamicType::Within(bound) }
}

fn is_existential(ty: Type) -> bool {
    ty.instance().unwrap_or(ty).as_existential().is_some()
}

fn is_own_dynamic_type(func: &Editor<'_>, ty: Type) -> bool {
    ty.is_concrete() && ty.instance().is_none() && !is_existential(ty) && func.declarations.class(ty).is_none()
}
