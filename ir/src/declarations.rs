//! What the names in types mean: structs, enums, classes, protocols and conformances.

use std::cell::Cell;
use std::ops::Range;

use crate::{
    BuiltinType, Contains, FunctionType, Generics, OrderedMap, Requirement, Strength, Symbol, Type, TypeKind, TypeList,
    sym,
};

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub nominals: OrderedMap<Symbol, Nominal>,
    pub protocols: OrderedMap<Symbol, Protocol>,
    /// Keyed by nominal type and protocol. There is one for each inherited protocol too, but none for a subclass.
    pub conformances: OrderedMap<(Symbol, Symbol), Conformance>,
}

/// A struct, enum or class. Its types are written in terms of its generic parameters.
#[derive(Clone, Debug)]
pub struct Nominal {
    /// What `String(reflecting:)` calls it, such as `main.Outer.Inner`. The name in types is only unique.
    pub reflected_name: Symbol,
    /// The parameters of enclosing types come first.
    pub param_names: Vec<Symbol>,
    pub requirements: Vec<Requirement>,
    pub kind: NominalKind,
}

impl Nominal {
    /// The module of what is imported from a C header.
    pub const C_MODULE: &'static str = "__C";

    pub fn is_from_c(&self) -> bool {
        self.reflected_name.as_str().split('.').next() == Some(Self::C_MODULE)
    }
}

#[derive(Clone, Debug)]
pub enum NominalKind {
    Struct(Vec<Field>),
    Enum(Vec<Case>),
    Class(Class),
}

#[derive(Clone, Debug, Default)]
pub struct Class {
    pub superclass: Option<Type>,
    pub is_final: bool,
    /// Without the inherited ones.
    pub fields: Vec<Field>,
    /// The type of the elements allocated after the fields. The first two fields of such a class are integers: how
    /// many elements are live, which die with the object in index order, and how many it was allocated with.
    pub tail: Option<Type>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Symbol,
    pub ty: Type,
    pub is_let: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub name: Symbol,
    /// A tuple if there are several values, or one with a label.
    pub payload: Option<Type>,
    /// Instructions see the payload of an indirect case as a box, which never changes once it is in the enum.
    pub is_indirect: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Protocol {
    /// Includes `AnyObject` if only classes may conform.
    pub inherits: Vec<Symbol>,
    pub superclass: Option<Type>,
    pub associated_types: Vec<Symbol>,
}

/// How a nominal type meets a protocol, in terms of that type's generic parameters.
#[derive(Clone, Debug, Default)]
pub struct Conformance {
    pub conditions: Vec<Requirement>,
    pub associated_types: Vec<(Symbol, Type)>,
    /// For each requirement that the program uses. The function's generic parameters are those of the nominal type,
    /// then `Self` (which may be a subclass), then the requirement's own.
    pub witnesses: OrderedMap<Symbol, Symbol>,
}

/// The function that meets a protocol requirement for some type.
pub struct Witness {
    pub function: Symbol,
    /// Its generic arguments, up to and including `Self`.
    pub args: TypeList,
}

/// A type that fits one machine register, and that builtins, literals and branches take directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(u8),
    Float(u8),
}

impl Scalar {
    pub fn bits(self) -> u8 {
        let (Self::Int(bits) | Self::Float(bits)) = self;
        bits
    }
}

/// The broad kind of a concrete type, as `builtin "typeClass"` numbers it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeClass {
    Other = 0,
    Struct = 1,
    Enum = 2,
    Class = 3,
    Tuple = 4,
    Function = 5,
    Metatype = 6,
    Existential = 7,
}

/// Makes a look-up that may lead to others. Declarations can make those go on for ever, and no check can tell which do,
/// so past a limit every one that is under way finds nothing.
fn bounded<T: Default>(look_up: impl FnOnce() -> T) -> T {
    const MOST_NESTED: u32 = 256;
    const MOST_IN_ALL: u32 = 1 << 14;
    thread_local! {
        static NESTED: Cell<u32> = const { Cell::new(0) };
        static IN_ALL: Cell<u32> = const { Cell::new(0) };
    }
    let nested = NESTED.get();
    IN_ALL.set(match nested {
        0 => 0,
        MOST_NESTED => MOST_IN_ALL,
        _ => IN_ALL.get() + 1,
    });
    if IN_ALL.get() >= MOST_IN_ALL {
        return T::default();
    }
    NESTED.set(nested + 1);
    let found = look_up();
    NESTED.set(nested);
    if IN_ALL.get() >= MOST_IN_ALL { T::default() } else { found }
}

impl Declarations {
    pub fn nominal(&self, ty: Type) -> Option<&Nominal> {
        self.nominals.get(&ty.as_nominal()?.0)
    }

    pub fn class(&self, ty: Type) -> Option<&Class> {
        if let NominalKind::Class(class) = &self.nominal(ty)?.kind { Some(class) } else { None }
    }

    /// The stored fields of a struct, or a class's own, as declared: their types are not substituted.
    pub fn fields(&self, ty: Type) -> Option<&[Field]> {
        match &self.nominal(ty)?.kind {
            NominalKind::Struct(fields) | NominalKind::Class(Class { fields, .. }) => Some(fields),
            NominalKind::Enum(_) => None,
        }
    }

    /// The cases of an enum, as declared.
    pub fn cases(&self, ty: Type) -> Option<&[Case]> {
        if let NominalKind::Enum(cases) = &self.nominal(ty)?.kind { Some(cases) } else { None }
    }

    /// The numbers of an enum's cases. Any other type has none.
    pub fn case_numbers(&self, ty: Type) -> Range<u32> {
        0..self.cases(ty).map_or(0, <[_]>::len) as u32
    }

    /// Whether values point to an object whose header names their dynamic type: a class, or an existential.
    pub fn is_object(&self, ty: Type) -> bool {
        ty.as_existential().is_some() || self.class(ty).is_some()
    }

    /// The type of a field of a struct or class, or of an element of a tuple.
    pub fn field_type(&self, ty: Type, index: u32) -> Option<Type> {
        match ty.as_tuple() {
            Some(elements) => Some(elements.get(index as usize)?.ty),
            None => Some(self.within(ty, self.fields(ty)?.get(index as usize)?.ty)),
        }
    }

    /// Each type that [`Self::field_type`] gives.
    pub fn field_types(&self, ty: Type) -> impl Iterator<Item = Type> {
        (0..).map_while(move |index| self.field_type(ty, index))
    }

    /// The payload of a case as instructions see it.
    pub fn payload_type(&self, ty: Type, case: u32) -> Option<Type> {
        let case = self.cases(ty)?.get(case as usize)?;
        let payload = self.within(ty, case.payload?);
        Some(if case.is_indirect { payload.boxed() } else { payload })
    }

    /// Each type that [`Self::payload_type`] gives.
    pub fn payload_types(&self, ty: Type) -> impl Iterator<Item = Type> {
        self.case_numbers(ty).filter_map(move |case| self.payload_type(ty, case))
    }

    pub fn tail_type(&self, class: Type) -> Option<Type> {
        Some(self.within(class, self.class(class)?.tail?))
    }

    pub fn superclass(&self, class: Type) -> Option<Type> {
        Some(self.within(class, self.class(class)?.superclass?))
    }

    /// The type itself, and then each of its superclasses.
    pub fn ancestry(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |&class| self.superclass(class))
    }

    fn within(&self, nominal: Type, member: Type) -> Type {
        self.substitute(member, nominal.args())
    }

    /// Replaces `Param(i)` by `args[i]` and resolves the associated types of nominal types.
    pub fn substitute(&self, ty: Type, args: &[Type]) -> Type {
        match ty.kind() {
            _ if !ty.contains(Contains::PARAM | Contains::MEMBER) => ty,
            TypeKind::Param(index) => args.get(*index as usize).copied().unwrap_or(ty),
            TypeKind::Member { base, name } => {
                let base = self.substitute(*base, args);
                self.associated_type(base, *name).unwrap_or_else(|| base.member(*name))
            }
            _ => ty.map_children(|child| self.substitute(child, args)),
        }
    }

    /// The type of a polymorphic function when it is applied to `args`.
    pub fn specialise(&self, function: Type, args: &[Type]) -> Type {
        match function.as_function() {
            Some(generic) if generic.is_polymorphic() => {
                let mut applied = FunctionType { generics: Generics::default(), ..generic.clone() };
                applied.types_mut().for_each(|ty| *ty = self.substitute(*ty, args));
                Type::function(applied)
            }
            _ => function,
        }
    }

    /// Associated types of one name are the same type, whichever protocol declares them.
    fn associated_type(&self, base: Type, name: Symbol) -> Option<Type> {
        base.as_nominal()?;
        let declaring = self.protocols.iter().filter(|(_, protocol)| protocol.associated_types.contains(&name));
        bounded(|| {
            declaring.filter_map(|(&protocol, _)| self.conformance(base, protocol)).find_map(|(owner, conformance)| {
                let (_, witness) = conformance.associated_types.iter().find(|(found, _)| *found == name)?;
                Some(self.within(owner, *witness))
            })
        })
    }

    /// The conformance that `ty` declares or inherits, with the type that declares it. Its conditions may not hold.
    pub fn conformance(&self, ty: Type, protocol: Symbol) -> Option<(Type, &Conformance)> {
        self.ancestry(ty).find_map(|owner| Some((owner, self.conformances.get(&(owner.as_nominal()?.0, protocol))?)))
    }

    pub fn witness(&self, ty: Type, protocol: Symbol, requirement: Symbol) -> Option<Witness> {
        let (owner, conformance) = self.conformance(ty, protocol)?;
        let args = owner.as_nominal()?.1.iter().copied().chain([ty]).collect();
        Some(Witness { function: *conformance.witnesses.get(&requirement)?, args })
    }

    /// Whether a concrete type conforms, conditions included.
    pub fn conforms(&self, ty: Type, protocol: Symbol) -> bool {
        if protocol == sym!("AnyObject") {
            return self.class(ty).is_some();
        } else if protocol == sym!("_Erased") {
            return true;
        }
        self.conformance(ty, protocol).is_some_and(|(owner, conformance)| {
            conformance.conditions.iter().all(|condition| self.holds(condition.map(|ty| self.within(owner, ty))))
        })
    }

    fn holds(&self, requirement: Requirement) -> bool {
        bounded(|| match requirement {
            Requirement::Conforms(ty, protocol) => self.conforms(ty, protocol),
            Requirement::Inherits(ty, class) => self.is_subtype(ty, class),
            Requirement::Same(left, right) => left == right,
        })
    }

    /// Whether a value whose dynamic type is `dynamic` passes a type test for `target`. This is the one statement of
    /// that rule, for the folder, the interpreter and the generated tables alike.
    pub fn is_subtype(&self, dynamic: Type, target: Type) -> bool {
        match (dynamic.kind(), target.kind()) {
            _ if dynamic == target => true,
            (_, TypeKind::Existential(existential)) => {
                existential.protocols.iter().all(|&protocol| self.conforms(dynamic, protocol))
                    && existential.superclass.is_none_or(|class| self.is_subtype(dynamic, class))
                    && existential.associated.iter().all(|&(name, ty)| self.associated_type(dynamic, name) == Some(ty))
            }
            (TypeKind::Metatype { instance, .. }, TypeKind::Metatype { instance: target, .. }) => {
                self.is_subtype(*instance, *target)
            }
            _ => self.ancestry(dynamic).any(|class| class == target),
        }
    }

    /// Whether values need no copying or destruction. A generic parameter may stand for anything, so it is not.
    pub fn is_trivial(&self, ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Builtin(builtin) => !matches!(builtin, BuiltinType::NativeObject | BuiltinType::BridgeObject),
            TypeKind::Address(_) | TypeKind::Metatype { .. } => true,
            TypeKind::Reference { strength, .. } => *strength == Strength::Unmanaged,
            TypeKind::Function(function) => !function.is_thick(),
            TypeKind::Tuple(elements) => elements.iter().all(|element| self.is_trivial(element.ty)),
            TypeKind::Nominal { name, args } => {
                let is_trivial = |member| self.is_trivial(self.substitute(member, args));
                match self.nominals.get(name).map(|nominal| &nominal.kind) {
                    Some(NominalKind::Struct(fields)) => fields.iter().all(|field| is_trivial(field.ty)),
                    Some(NominalKind::Enum(cases)) => {
                        cases.iter().all(|case| case.payload.is_none_or(|ty| !case.is_indirect && is_trivial(ty)))
                    }
                    Some(NominalKind::Class(_)) | None => false,
                }
            }
            _ => false,
        }
    }

    /// A builtin number or pointer, or a struct such as `Int` whose only field is one, named `_value`.
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        match ty.kind() {
            TypeKind::Builtin(BuiltinType::Int(bits)) => Some(Scalar::Int(*bits)),
            TypeKind::Builtin(BuiltinType::Word | BuiltinType::RawPointer) => Some(Scalar::Int(64)),
            TypeKind::Builtin(BuiltinType::Float(bits)) => Some(Scalar::Float(*bits)),
            TypeKind::Nominal { name, .. } => match &self.nominals.get(name)?.kind {
                NominalKind::Struct(fields) => match fields[..] {
                    [only] if only.name == sym!("_value") && matches!(only.ty.kind(), TypeKind::Builtin(_)) => {
                        self.scalar(only.ty)
                    }
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether a [uniform](Type::uniform) word may hold such a value in its own bits, so that it has no address there.
    pub fn may_be_immediate(&self, ty: Type) -> bool {
        match self.cases(ty) {
            Some(cases) => cases.iter().all(|case| case.payload.is_none()),
            None if self.type_class(ty) == TypeClass::Struct && self.field_type(ty, 0).is_none() => true,
            None => ty.is_unit() || self.scalar(ty).is_some(),
        }
    }

    pub fn type_class(&self, ty: Type) -> TypeClass {
        match (ty.kind(), self.nominal(ty).map(|nominal| &nominal.kind)) {
            (_, Some(NominalKind::Struct(_))) => TypeClass::Struct,
            (_, Some(NominalKind::Enum(_))) => TypeClass::Enum,
            (_, Some(NominalKind::Class(_))) => TypeClass::Class,
            (TypeKind::Tuple(_), _) => TypeClass::Tuple,
            (TypeKind::Function(_), _) => TypeClass::Function,
            (TypeKind::Metatype { .. }, _) => TypeClass::Metatype,
            (TypeKind::Existential(_), _) => TypeClass::Existential,
            _ => TypeClass::Other,
        }
    }
}
