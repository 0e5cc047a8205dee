//! The types of operands and results.

use super::{Checked, Verifier, require};
use crate::{
    BuiltinType, Contains, FunctionType, Inst, Instruction, Representation, Requirement, Scalar, Strength, Type,
    TypeClass, TypeKind, Value,
};

/// A family of types that an operand or a result must belong to.
#[derive(Clone, Copy)]
pub(super) enum Shape {
    Address,
    /// Anything but an address.
    Object,
    Struct,
    Tuple,
    Enum,
    Class,
    Box,
    /// A class or a box, which is never null and never tagged.
    Instance,
    Function,
    Thin,
    Existential,
    Metatype,
    /// One counted pointer, or an optional of one.
    Reference,
    /// Something that has a dynamic type.
    Dynamic,
    Held(Strength),
    Optional,
    Integer,
    Float,
    Scalar,
    Bit,
    RawPointer,
    BridgeObject,
}

impl Shape {
    fn description(self) -> &'static str {
        match self {
            Self::Address => "an address",
            Self::Object => "a value that is not an address",
            Self::Struct => "a struct",
            Self::Tuple => "a tuple",
            Self::Enum => "an enum",
            Self::Class => "a class",
            Self::Box => "a box",
            Self::Instance => "a class or a box",
            Self::Function => "a function",
            Self::Thin => "a function without a context",
            Self::Existential => "an existential",
            Self::Metatype => "a metatype",
            Self::Reference => "a reference",
            Self::Dynamic => "a class, an existential or a metatype",
            Self::Held(Strength::Weak) => "a weak reference",
            Self::Held(Strength::Unowned) => "an unowned reference",
            Self::Held(Strength::Unmanaged) => "an unmanaged reference",
            Self::Optional => "an optional",
            Self::Integer => "an integer",
            Self::Float => "a floating-point number",
            Self::Scalar => "a number or a pointer",
            Self::Bit => "a one-bit integer",
            Self::RawPointer => "a raw pointer",
            Self::BridgeObject => "a bridge object",
        }
    }
}

/// Whether a type stands for another that is not known until instantiation.
pub(super) fn is_abstract(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Param(_) | TypeKind::Member { .. } | TypeKind::Opened { .. })
}

impl Verifier<'_> {
    pub(super) fn check_types(self, inst: Inst) -> Checked {
        let data = &self.func[inst];
        self.check_operand_types(&data.instruction)?;
        let expected =
            data.instruction.result_types(self.func, self.declarations).map_err(|error| error.to_string())?;
        require!(
            expected.len() == data.results.len(),
            "expected {} results, found {}",
            expected.len(),
            data.results.len()
        );
        expected.iter().zip(&data.results).try_for_each(|(&ty, &result)| self.has_type(result, ty, "the result"))
    }

    fn check_operand_types(self, instruction: &Instruction) -> Checked {
        use Instruction::*;
        use Shape::{Address, Dynamic, Existential, Held, Integer, Object, RawPointer, Reference};
        let is = |value: &Value, shape| self.is(self.func[*value].ty, shape);
        let holds = |address: &Value, shape| self.is(self.pointee(*address)?, shape);
        let converts = |value, from, to: &Type, into| is(value, from).and(self.is(*to, into));
        match instruction {
            CopyValue { value }
            | DestroyValue { value }
            | MoveValue { value }
            | BeginBorrow { value }
            | EndLifetime { value }
            | RetainValue { value }
            | ReleaseValue { value }
            | UncheckedOwnershipConversion { value, .. }
            | DynamicCast { value, .. }
            | ValueToBridgeObject { value } => is(value, Object),
            StrongRetain { value } | StrongRelease { value } | DeallocRef { value } | DeallocStackRef { value } => {
                is(value, Reference)
            }
            BeginCowMutation { value } => is(value, Reference),
            IsUnique { address } => holds(address, Reference),

            LoadWeak { address, .. } => holds(address, Held(Strength::Weak)),
            StoreWeak { value, address, .. } => {
                let weak = Type::new(TypeKind::Reference { strength: Strength::Weak, referent: self.func[*value].ty });
                self.has_type(*address, weak.address(), "the address")
            }
            WeakCopyValue { value } => is(value, Shape::Optional),
            StrongCopyWeakValue { value } => is(value, Held(Strength::Weak)),
            StrongCopyUnownedValue { value } => is(value, Held(Strength::Unowned)),
            StrongCopyUnmanagedValue { value } => is(value, Held(Strength::Unmanaged)),
            RefToUnowned { value, to } => converts(value, Reference, to, Held(Strength::Unowned)),
            UnownedToRef { value, to } => converts(value, Held(Strength::Unowned), to, Reference),
            RefToUnmanaged { value, to } => converts(value, Reference, to, Held(Strength::Unmanaged)),
            UnmanagedToRef { value, to } => converts(value, Held(Strength::Unmanaged), to, Reference),

            AllocStack { ty } => self.is(*ty, Object),
            EndApply { token } | AbortApply { token } => {
                self.has_type(*token, Type::builtin(BuiltinType::Token), "the token")
            }
            AllocBox { ty } => self.is(*ty, Shape::Box).and(self.is(ty.box_content().unwrap_or(*ty), Object)),
            DeallocBox { value } => is(value, Shape::Box),
            Store { value, address, .. } | StoreBorrow { value, address } => {
                self.has_type(*value, self.pointee(*address)?, "the stored value")
            }
            CopyAddr { source, destination, .. } => {
                self.has_type(*destination, self.pointee(*source)?.address(), "the destination")
            }
            DestroyAddr { address }
            | BeginAccess { address, .. }
            | BeginUnpairedAccess { address, .. }
            | EndUnpairedAccess { address } => is(address, Address),
            IndexAddr { address, index } => is(address, Address).and(is(index, Integer)),
            IndexRawPointer { pointer, index } => is(pointer, RawPointer).and(is(index, Integer)),

            AllocRef { ty, tail_count } => {
                self.is(*ty, Shape::Class).and(tail_count.iter().try_for_each(|count| is(count, Integer)))
            }
            AllocRefDynamic { metatype, ty } => converts(metatype, Shape::Metatype, ty, Shape::Class),
            EmptyRef { ty } => {
                require!(self.declarations.tail_type(*ty).is_some(), "`{ty}` has no tail elements");
                Ok(())
            }
            RefElementAddr { object, .. } | RefTailAddr { object, .. } => is(object, Shape::Class),

            IntegerLiteral { ty, .. } => self.is(*ty, Integer),
            FloatLiteral { ty, .. } => self.is(*ty, Shape::Float),
            Builtin { op, substitutions, args, ty } => self.check_builtin(*op, substitutions, args, *ty),
            Metatype { ty } => self.is(*ty, Shape::Metatype),
            ValueMetatype { ty, value } => self.check_dynamic_type(self.func[*value].ty, *ty),

            Struct { ty, fields } => self.is(*ty, Shape::Struct).and_then(|()| self.check_fields(*ty, fields)),
            Tuple { ty, elements } => self.is(*ty, Shape::Tuple).and_then(|()| self.check_fields(*ty, elements)),
            StructExtract { value, .. } | DestructureStruct { value } => is(value, Shape::Struct),
            TupleExtract { value, .. } | DestructureTuple { value } => is(value, Shape::Tuple),
            StructElementAddr { address, .. } => holds(address, Shape::Struct),
            TupleElementAddr { address, .. } => holds(address, Shape::Tuple),
            Enum { ty, case, payload } => {
                self.check_case(*ty, *case)?;
                self.have_types(payload.as_slice(), self.declarations.payload_type(*ty, *case), "payload")
            }
            SelectEnum { value, cases, default, ty } => {
                self.check_cases(*value, cases.iter().map(|case| case.case), default.is_some())?;
                require!(self.declarations.is_trivial(*ty), "`{ty}` is not trivial");
                let mut choices = cases.iter().map(|case| case.target).chain(*default);
                choices.try_for_each(|choice| self.has_type(choice, *ty, "each choice"))
            }

            Apply { callee, substitutions, args }
            | BeginApply { callee, substitutions, args }
            | TryApply { callee, substitutions, args, .. } => {
                let signature = self.applied(*callee, substitutions)?;
                let is_begun = matches!(instruction, BeginApply { .. });
                require!(
                    signature.yields.is_some() == is_begun,
                    "`begin_apply` calls coroutines, and nothing else does"
                );
                self.have_types(args, signature.arguments().map(|argument| argument.argument_type()), "argument")
            }
            PartialApply { callee, substitutions, args, .. } => {
                let params = &self.applied(*callee, substitutions)?.params;
                let captured = &params[params.len().saturating_sub(args.len())..];
                self.have_types(args, captured.iter().map(|param| param.argument_type()), "capture")
            }
            ThinToThickFunction { value, to } => self.check_thickening(self.func[*value].ty, *to),
            ConvertFunction { value, to } => converts(value, Shape::Function, to, Shape::Function),
            ClassMethod { receiver, ty, .. } | OpenMethod { receiver, ty, .. } => {
                converts(receiver, Dynamic, ty, Shape::Thin)
            }
            WitnessMethod { ty, .. } => self.is(*ty, Shape::Thin),

            InitExistentialRef { value, to } => converts(value, Reference, to, Existential),
            InitExistentialValue { value, to } => converts(value, Object, to, Existential),
            InitExistentialMetatype { value, to } => converts(value, Shape::Metatype, to, Shape::Metatype),
            OpenExistentialRef { value, to } => converts(value, Existential, to, Reference),
            OpenExistentialValue { value, to } => converts(value, Existential, to, Object),
            OpenExistentialAddr { address, to, .. } => holds(address, Existential).and(self.is(*to, Address)),
            AllocExistentialBox { ty, .. } => self.is(*ty, Existential),
            ProjectExistentialBox { value, .. } => is(value, Existential),

            Upcast { value, to } => self.check_upcast(self.func[*value].ty, *to),
            UncheckedRefCast { value, to } => converts(value, Reference, to, Reference),
            UncheckedValueCast { value, to } | UncheckedBitwiseCast { value, to } => {
                converts(value, Object, to, Object)
            }
            UncheckedTrivialBitCast { value, to } => {
                require!(!to.is_concrete() || self.declarations.is_trivial(*to), "`{to}` is not trivial");
                converts(value, Object, to, Object)
            }
            UncheckedAddrCast { value, to } => converts(value, Address, to, Address),
            RefToRawPointer { value, to } => converts(value, Reference, to, RawPointer),
            RawPointerToRef { value, to } => converts(value, RawPointer, to, Reference),
            AddressToPointer { value, to } => converts(value, Address, to, RawPointer),
            PointerToAddress { value, to } => converts(value, RawPointer, to, Address),
            UnconditionalCheckedCast { value, to } | CheckedCastBr { value, to, .. } => {
                converts(value, Dynamic, to, Dynamic)
            }
            UnconditionalCheckedCastAddr { source, destination } | CheckedCastAddrBr { source, destination, .. } => {
                is(source, Address).and(is(destination, Address))
            }
            IsType { value, .. } => is(value, Dynamic),

            RefToBridgeObject { value, bits } => is(value, Reference).and(is(bits, Integer)),
            BridgeObjectToRef { value, to } => converts(value, Shape::BridgeObject, to, Reference),
            BridgeObjectToWord { value, to } => converts(value, Shape::BridgeObject, to, Integer),

            CondFail { condition, .. } | CondBr { condition, .. } => is(condition, Shape::Bit),
            SwitchInteger { value, .. } => is(value, Integer),
            // The rest take any operand, or have theirs checked by `result_types` or with their successors.
            _ => Ok(()),
        }
    }

    /// An abstract type may turn out to have any shape but an address's.
    pub(super) fn is(self, ty: Type, shape: Shape) -> Checked {
        let fits = if is_abstract(ty) { !matches!(shape, Shape::Address) } else { self.fits(ty, shape) };
        require!(fits, "expected {}, found `{ty}`", shape.description());
        Ok(())
    }

    fn fits(self, ty: Type, shape: Shape) -> bool {
        let class = || self.declarations.type_class(ty);
        match shape {
            Shape::Address => ty.is_address(),
            Shape::Object => !ty.is_address(),
            Shape::Struct => class() == TypeClass::Struct,
            Shape::Tuple => class() == TypeClass::Tuple,
            Shape::Enum => class() == TypeClass::Enum,
            Shape::Class => class() == TypeClass::Class,
            Shape::Function => class() == TypeClass::Function,
            Shape::Thin => ty.as_function().is_some_and(|function| !function.is_thick()),
            Shape::Existential => class() == TypeClass::Existential,
            Shape::Metatype => class() == TypeClass::Metatype,
            Shape::Dynamic => matches!(class(), TypeClass::Class | TypeClass::Existential | TypeClass::Metatype),
            Shape::Box => ty.box_content().is_some(),
            Shape::Instance => class() == TypeClass::Class || ty.box_content().is_some(),
            Shape::Optional => ty.wrapped().is_some(),
            Shape::Reference => self.is_reference(ty.wrapped().unwrap_or(ty)),
            Shape::Held(held) => matches!(ty.kind(), TypeKind::Reference { strength, .. } if *strength == held),
            Shape::Integer => matches!(self.scalar(ty), Some(Scalar::Int(_))),
            Shape::Float => matches!(self.scalar(ty), Some(Scalar::Float(_))),
            Shape::Scalar => self.scalar(ty).is_some(),
            Shape::Bit => self.scalar(ty) == Some(Scalar::Int(1)),
            Shape::RawPointer if self.is_swift() => ty == Type::raw_pointer(),
            Shape::RawPointer => self.scalar(ty) == Some(Scalar::Int(64)),
            Shape::BridgeObject => ty == Type::builtin(BuiltinType::BridgeObject),
        }
    }

    fn is_reference(self, ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Builtin(builtin) => matches!(builtin, BuiltinType::NativeObject | BuiltinType::BridgeObject),
            TypeKind::Function(function) => function.is_thick(),
            TypeKind::Existential(_) | TypeKind::Box(_) => true,
            _ => is_abstract(ty) || self.declarations.class(ty).is_some(),
        }
    }

    /// Only Silo's dialect takes a struct such as `Int` for the number within it.
    pub(super) fn scalar(self, ty: Type) -> Option<Scalar> {
        self.declarations.scalar(ty).filter(|_| !self.is_swift() || ty.as_nominal().is_none())
    }

    fn pointee(self, address: Value) -> Checked<Type> {
        let ty = self.func[address].ty;
        ty.pointee().ok_or_else(|| format!("expected an address, found `{ty}`"))
    }

    /// Generic code may spell one type in two ways, which only instantiation can compare.
    pub(super) fn may_be_equal(self, left: Type, right: Type) -> bool {
        let mentions = |parts| left.contains(parts) || right.contains(parts);
        let requirements = &self.func.signature().generics.requirements;
        let equates_params = || requirements.iter().any(|requirement| matches!(requirement, Requirement::Same(..)));
        left == right
            || left.is_address() == right.is_address()
                && (mentions(Contains::MEMBER) || mentions(Contains::PARAM) && equates_params())
    }

    pub(super) fn has_type(self, value: Value, expected: Type, what: impl std::fmt::Display) -> Checked {
        let found = self.func[value].ty;
        require!(self.may_be_equal(found, expected), "{what} must have type `{expected}`, but has type `{found}`");
        Ok(())
    }

    pub(super) fn have_types(self, values: &[Value], types: impl IntoIterator<Item = Type>, noun: &str) -> Checked {
        let types: smallvec::SmallVec<[Type; 8]> = types.into_iter().collect();
        let (expected, found) = (types.len(), values.len());
        require!(
            expected == found,
            "expected {expected} {noun}{}, found {found}",
            if expected == 1 { "" } else { "s" }
        );
        let mut numbered = (1..).zip(values.iter().zip(types));
        numbered.try_for_each(|(number, (&value, ty))| self.has_type(value, ty, format_args!("{noun} {number}")))
    }

    /// The type of a callee with its generic arguments put in.
    pub(super) fn applied(self, callee: Value, substitutions: &[Type]) -> Checked<&'static FunctionType> {
        let ty = self.func[callee].ty;
        let expected = ty.as_function().map_or(0, |function| function.generics.count as usize);
        require!(
            expected == substitutions.len(),
            "expected {expected} generic arguments, found {}",
            substitutions.len()
        );
        let applied = self.declarations.specialise(ty, substitutions).as_function();
        applied.ok_or_else(|| format!("expected a function, found `{ty}`"))
    }

    fn check_dynamic_type(self, operand: Type, metatype: Type) -> Checked {
        self.is(metatype, Shape::Metatype)?;
        let instance = metatype.instance().filter(|it| it.is_concrete() && operand.is_concrete());
        let holds =
            |instance| self.declarations.class(operand).is_none() || self.declarations.is_subtype(operand, instance);
        require!(instance.is_none_or(holds), "`{metatype}` cannot hold the type of a `{operand}`");
        Ok(())
    }

    fn check_fields(self, aggregate: Type, values: &[Value]) -> Checked {
        self.have_types(values, self.declarations.field_types(aggregate), "field")
    }

    fn check_thickening(self, from: Type, to: Type) -> Checked {
        let as_thin = |function: &FunctionType| {
            Type::function(FunctionType { representation: Representation::Thin, no_escape: false, ..function.clone() })
        };
        let agree = from.as_function().zip(to.as_function()).is_some_and(|(thin, thick)| {
            !thin.is_thick() && thick.is_thick() && self.may_be_equal(as_thin(thin), as_thin(thick))
        });
        require!(agree, "`{to}` is not the thick form of `{from}`");
        Ok(())
    }

    fn check_upcast(self, from: Type, to: Type) -> Checked {
        let unwrap = |view: fn(Type) -> Option<Type>| view(from).zip(view(to));
        let (derived, base) = unwrap(Type::instance).or_else(|| unwrap(Type::wrapped)).unwrap_or((from, to));
        let inherits = self.declarations.ancestry(derived).any(|ancestor| self.may_be_equal(ancestor, base));
        require!(
            inherits || is_abstract(derived) || derived.as_existential().is_some(),
            "`{from}` does not inherit from `{to}`"
        );
        Ok(())
    }
}
