//! How the values of each type are held once generics are erased.
//!
//! | type | is held as |
//! | --- | --- |
//! | a parameter, an associated type | a [uniform](Type::uniform) word: an instance of a class, an immediate or a box |
//! | a class, an existential | that same word; every instance has its descriptor in a hidden field |
//! | a metatype | the address of a descriptor |
//! | a closure | one that takes and gives only uniform words |
//! | a generic struct or enum | one layout, with a uniform word for each value of a parameter |
//! | any other struct or enum, a tuple | its parts, each held as its type is |
//!
//! That is the *stored* form, which memory and signatures have. In registers, code that knows the generic arguments
//! works on the *unboxed* form, where a `Pair<Int, String>` holds an `Int` and a `String`. That is the real layout, so
//! a type is stored in it too if a pointer may see its bytes: plain data, and what the program exposes.

use rustc_hash::FxHashSet;
use silo_ir::{
    Class, Contains, Declarations, Field, FunctionType, Nominal, NominalKind, Parameter, Representation, Symbol, Type,
    TypeKind, TypeList, sym,
};

pub fn word() -> Type {
    Type::int(64)
}

pub fn run_time_type() -> Type {
    Type::raw_pointer()
}

pub fn root_class() -> Type {
    Type::nominal(sym!("_ErasedObject"), [])
}

pub fn is_abstract(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Param(_) | TypeKind::Member { .. })
}

/// A type with parameters from `first` on in the place of its children, and those children.
pub fn split_head(ty: Type, first: usize) -> (Type, TypeList) {
    let mut children = TypeList::new();
    let mut replace = |child| {
        children.push(child);
        Type::param((first + children.len() - 1) as u32)
    };
    let head = match ty.as_function().filter(|function| function.results.is_empty()) {
        // A result of `()` is not among the children, but must be where generic code expects its own.
        Some(function) => {
            let results = FunctionType::new(function.representation, Vec::new(), Type::unit()).results;
            let mut head = FunctionType { results, ..function.clone() };
            head.types_mut().for_each(|ty| *ty = replace(*ty));
            Type::function(head)
        }
        None => ty.map_children(replace),
    };
    (head, children)
}

#[derive(Clone, Copy)]
pub struct Representations<'a> {
    pub formal: &'a Declarations,
    /// The types whose real layout the program looks at, once they are known.
    pub exposed: Option<&'a FxHashSet<Type>>,
}

impl<'a> Representations<'a> {
    pub fn new(formal: &'a Declarations) -> Self {
        Self { formal, exposed: None }
    }

    pub fn unboxed(self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Nominal { args, .. } if args.iter().copied().all(is_abstract) => self.stored(ty),
            TypeKind::Nominal { name, .. } if !self.is_object(ty) => {
                Type::nominal(*name, self.varying_parts(ty).map(|part| self.unboxed(part)))
            }
            TypeKind::Tuple(elements) => Type::tuple(elements.iter().map(|element| self.unboxed(element.ty))),
            TypeKind::Address(pointee) => self.unboxed(*pointee).address(),
            _ => self.stored(ty),
        }
    }

    /// What C takes and gives: the unboxed form, in which a closure, which C sees as a block, has its real signature.
    pub fn foreign(self, ty: Type) -> Type {
        match ty.wrapped().unwrap_or(ty).as_function() {
            Some(_) => ty.map_children(|child| self.foreign(child)),
            None => self.unboxed(ty),
        }
    }

    pub fn stored(self, ty: Type) -> Type {
        match ty.kind() {
            TypeKind::Builtin(_) => ty,
            TypeKind::Metatype { .. } => run_time_type(),
            TypeKind::Tuple(elements) => Type::tuple(elements.iter().map(|element| self.stored(element.ty))),
            TypeKind::Function(closure) if closure.is_thick() => uniform(closure),
            TypeKind::Function(function) if function.representation == Representation::C => {
                ty.map_children(|child| self.foreign(child))
            }
            TypeKind::Function(_) | TypeKind::Address(_) | TypeKind::Box(_) | TypeKind::Reference { .. } => {
                ty.map_children(|child| self.stored(child))
            }
            TypeKind::Nominal { name, args } if !self.is_object(ty) => {
                let is_exposed = self.exposed.is_some_and(|exposed| exposed.contains(&ty));
                let is_real = args.is_empty() || is_exposed || self.formal.is_trivial(ty);
                let laid_out = if is_real { ty } else { split_head(ty, 0).0 };
                Type::nominal(*name, self.varying_parts(laid_out).map(|part| self.stored(part)))
            }
            _ => Type::uniform(),
        }
    }

    /// The types that a value holds inline, itself included.
    pub fn add_inline_types(self, ty: Type, found: &mut FxHashSet<Type>) {
        if found.insert(ty) && self.formal.class(ty).is_none() {
            let parts = self.formal.field_types(ty).chain(self.formal.payload_types(ty));
            parts.for_each(|part| self.add_inline_types(part, found));
        }
    }

    /// An instance of a class. A buffer with tail elements has no room for its type, and counts as a plain value.
    pub fn is_object(self, ty: Type) -> bool {
        self.formal.class(ty).is_some_and(|class| class.tail.is_none())
    }

    /// Whether a value is an object that holds its own descriptor.
    pub fn has_dynamic_type(self, ty: Type) -> bool {
        self.is_object(ty) || ty.as_existential().is_some()
    }

    /// The erased class itself, which its instances are cast to for their fields.
    pub fn class(self, ty: Type) -> Option<Type> {
        self.formal.class(ty).and(ty.as_nominal()).map(|(name, _)| Type::nominal(name, []))
    }

    /// What a box holds for this representation: the form that code which knows only the type's head expects.
    pub fn boxed_form(self, held: Type) -> Type {
        match held.kind() {
            TypeKind::Tuple(elements) => Type::tuple(elements.iter().map(|_| Type::uniform())),
            TypeKind::Nominal { name, args } if !args.is_empty() => {
                let params = self.formal.nominals.get(name).map_or(args.len(), |nominal| nominal.param_names.len());
                self.stored(Type::nominal(*name, (0..params as u32).map(Type::param)))
            }
            TypeKind::Function(closure) if closure.is_thick() => {
                uniform(&FunctionType { no_escape: false, ..closure.clone() })
            }
            _ => held,
        }
    }

    /// Visits the generic parameters on whose arguments the real layout of a type depends.
    pub fn for_each_layout_param(self, ty: Type, visit: &mut impl FnMut(u32)) {
        match ty.kind() {
            _ if !ty.contains(Contains::PARAM) => {}
            TypeKind::Param(index) => visit(*index),
            TypeKind::Nominal { .. } => self.varying_parts(ty).for_each(|part| self.for_each_layout_param(part, visit)),
            TypeKind::Tuple(_) | TypeKind::Address(_) | TypeKind::Member { .. } => {
                ty.kind().for_each_child(|child| self.for_each_layout_param(child, visit));
            }
            _ => {}
        }
    }

    pub fn has_real_layout(self, ty: Type) -> bool {
        let mut is_real = true;
        self.for_each_layout_param(ty, &mut |_| is_real = false);
        is_real
    }

    /// The types of the parts that a value holds inline and that its declaration writes in terms of its parameters.
    fn varying_parts(self, ty: Type) -> impl Iterator<Item = Type> {
        let declared: TypeList = match self.formal.nominal(ty).map(|nominal| &nominal.kind) {
            Some(NominalKind::Struct(fields)) => fields.iter().map(|field| field.ty).collect(),
            Some(NominalKind::Enum(cases)) => {
                cases.iter().filter(|case| !case.is_indirect).filter_map(|case| case.payload).collect()
            }
            Some(NominalKind::Class(_)) | None => TypeList::new(),
        };
        declared
            .into_iter()
            .filter(|part| part.contains(Contains::PARAM))
            .map(move |part| self.formal.substitute(part, ty.args()))
    }

    /// An erased struct or enum has one generic parameter for each of its varying parts.
    pub fn declaration(self, formal: &Nominal) -> Nominal {
        let mut param_names = Vec::new();
        let mut inline = |ty: Type| {
            if !ty.contains(Contains::PARAM) {
                return self.stored(ty);
            }
            param_names.push(Symbol::from(format!("Part{}", param_names.len())));
            Type::param(param_names.len() as u32 - 1)
        };
        let mut kind = formal.kind.clone();
        match &mut kind {
            NominalKind::Struct(fields) => fields.iter_mut().for_each(|field| field.ty = inline(field.ty)),
            NominalKind::Enum(cases) => cases.iter_mut().for_each(|case| {
                case.payload = case.payload.map(|ty| if case.is_indirect { self.stored(ty) } else { inline(ty) });
            }),
            NominalKind::Class(Class { superclass, fields, tail, .. }) => {
                fields.iter_mut().for_each(|Field { ty, .. }| *ty = self.stored(*ty));
                *superclass = superclass.and_then(|class| self.class(class)).or(tail.is_none().then(root_class));
                *tail = tail.map(|element| self.stored(element));
            }
        }
        Nominal { reflected_name: formal.reflected_name, param_names, requirements: Vec::new(), kind }
    }
}

pub fn uniform(closure: &FunctionType) -> Type {
    let params = closure.params.iter().map(|param| Parameter::new(Type::uniform(), param.convention)).collect();
    let plain = FunctionType::new(closure.representation, params, Type::uniform());
    Type::function(FunctionType {
        no_escape: closure.no_escape,
        error: closure.error.map(|_| Type::uniform()),
        ..plain
    })
}
