//! The types of each instruction's results.

use smallvec::smallvec;

use crate::{
    BuiltinType, Declarations, Function, FunctionType, Instruction, ParameterConvention, Produces, Representation,
    Strength, Type, TypeKind, TypeList, Value,
};

/// An operand from which no result type follows.
#[derive(Debug, thiserror::Error)]
#[error("expected {expected}, found a value of type `{found}`")]
pub struct TypeError {
    pub expected: &'static str,
    pub found: Type,
}

fn require<T>(found: Type, expected: &'static str, view: impl FnOnce(Type) -> Option<T>) -> Result<T, TypeError> {
    view(found).ok_or(TypeError { expected, found })
}

impl Instruction {
    pub fn result_types(&self, func: &Function, declarations: &Declarations) -> Result<TypeList, TypeError> {
        use Instruction::*;
        let type_of = |value: &Value| func[*value].ty;
        let pointee = |address| require(type_of(address), "an address", Type::pointee);
        let field = |ty, index: &u32| require(ty, "a type with that field", |ty| declarations.field_type(ty, *index));
        let payload =
            |ty, case: &u32| require(ty, "an enum with that payload", |ty| declarations.payload_type(ty, *case));
        let referent = |ty| {
            require(ty, "a weak, unowned or unmanaged reference", |ty| match ty.kind() {
                TypeKind::Reference { referent, .. } => Some(*referent),
                _ => None,
            })
        };
        let applied = |callee, substitutions: &[Type]| {
            require(declarations.specialise(type_of(callee), substitutions), "a function", Type::as_function)
        };

        let ty = match self {
            CopyValue { value }
            | MoveValue { value }
            | BeginBorrow { value }
            | UncheckedOwnershipConversion { value, .. }
            | MarkDependence { value, .. }
            | StoreBorrow { address: value, .. }
            | BeginAccess { address: value, .. }
            | IndexAddr { address: value, .. }
            | IndexRawPointer { pointer: value, .. } => type_of(value),

            Load { address, .. } | LoadBorrow { address } | LoadLent { address } | LoadImmortal { address } => {
                pointee(address)?
            }
            LoadWeak { address, .. } => referent(pointee(address)?)?,
            WeakCopyValue { value } => {
                Type::new(TypeKind::Reference { strength: Strength::Weak, referent: type_of(value) })
            }
            StrongCopyWeakValue { value } | StrongCopyUnownedValue { value } | StrongCopyUnmanagedValue { value } => {
                referent(type_of(value))?
            }

            IsUnique { .. } | IsType { .. } => Type::bit(),
            BeginCowMutation { value } => return Ok(smallvec![Type::bit(), type_of(value)]),
            StringLiteral { .. } => Type::raw_pointer(),
            RefToBridgeObject { .. } | ValueToBridgeObject { .. } => Type::builtin(BuiltinType::BridgeObject),
            DynamicCast { to, .. } => Type::optional(*to),

            AllocStack { ty } | GlobalAddr { ty, .. } | RefTailAddr { element: ty, .. } => ty.address(),
            ProjectExistentialBox { payload, .. } => payload.address(),
            ProjectBox { value } => require(type_of(value), "a box", Type::box_content)?.address(),
            RefElementAddr { object, field: index } => field(type_of(object), index)?.address(),
            StructExtract { value, field: index } | TupleExtract { value, field: index } => {
                field(type_of(value), index)?
            }
            StructElementAddr { address, field: index } | TupleElementAddr { address, field: index } => {
                field(pointee(address)?, index)?.address()
            }
            DestructureStruct { value } | DestructureTuple { value } => {
                return Ok(declarations.field_types(type_of(value)).collect());
            }
            UncheckedEnumData { value, case } => payload(type_of(value), case)?,
            UncheckedTakeEnumDataAddr { address, case } => payload(pointee(address)?, case)?.address(),

            Apply { callee, substitutions, .. } => applied(callee, substitutions)?.result(),
            BeginApply { callee, substitutions, .. } => {
                let yields = applied(callee, substitutions)?.yields;
                let yielded = require(type_of(callee), "a coroutine", |_| yields)?;
                return Ok(smallvec![yielded.argument_type(), Type::builtin(BuiltinType::Token)]);
            }
            PartialApply { callee, substitutions, args, callee_guaranteed, on_stack } => {
                let whole = applied(callee, substitutions)?;
                let kept = whole.params.len().checked_sub(args.len());
                let kept = require(type_of(callee), "a function with that many parameters", |_| kept)?;
                let context =
                    if *callee_guaranteed { ParameterConvention::Guaranteed } else { ParameterConvention::Owned };
                Type::function(FunctionType {
                    representation: Representation::Thick(context),
                    no_escape: *on_stack,
                    params: whole.params[..kept].to_vec(),
                    ..whole.clone()
                })
            }

            _ if self.declaration().produces == Produces::Nothing => return Ok(TypeList::new()),
            AllocExistentialBox { ty, .. } => *ty,
            // Every other instruction states the type of its result, after any other type that it mentions.
            _ => {
                let mut stated = None;
                self.for_each_type(|ty| stated = Some(ty));
                stated.expect("an instruction with a result states its type or has a rule above")
            }
        };
        Ok(smallvec![ty])
    }
}
