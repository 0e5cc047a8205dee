//! Types that the language itself knows, and those that exist only while checking.

use silo_ir::{Existential, Symbol, Type, TypeKind, TypeList, sym};

macro_rules! library_types {
    ($($function:ident $name:literal),*) => {
        $(pub fn $function() -> Type {
            static TYPE: std::sync::LazyLock<Type> = std::sync::LazyLock::new(|| Type::nominal(sym!($name), []));
            *TYPE
        })*
    };
}
library_types!(int "Int", double "Double", float "Float", bool "Bool", string "String", character "Character", never "Never");
library_types!(any_hashable "AnyHashable");
// Stands for a type that a diagnostic has already been given for.
library_types!(invalid "<invalid>");

pub fn any() -> Type {
    Type::existential([])
}

pub fn array(element: Type) -> Type {
    Type::nominal(sym!("Array"), [element])
}

pub fn dictionary(key: Type, value: Type) -> Type {
    Type::nominal(sym!("Dictionary"), [key, value])
}

pub fn array_element(ty: Type) -> Option<Type> {
    ty.as_nominal().filter(|(name, _)| *name == sym!("Array")).map(|(_, args)| args[0])
}

/// A variadic parameter in the type of a function value: a tuple of just the array, which no program can write.
pub fn variadic(array: Type) -> Type {
    Type::new(TypeKind::Tuple(
        [silo_ir::TupleElement { label: Some(sym!("variadic")), ty: array }].into_iter().collect(),
    ))
}

pub fn variadic_array(ty: Type) -> Option<Type> {
    match ty.as_tuple()? {
        [only] if ty == variadic(only.ty) => Some(only.ty),
        _ => None,
    }
}

/// A generic argument that was left out, for inference to fill.
pub fn hole() -> Type {
    Type::new(TypeKind::Variable(u32::MAX))
}

const OPAQUE_PREFIX: &str = "some ";

/// A `some P` result. It is a nominal type whose arguments are its constraint and then its owner's generic arguments.
pub fn opaque(identity: &str, constraint: Type, args: impl Iterator<Item = Type>) -> Type {
    Type::nominal(Symbol::from(format!("{OPAQUE_PREFIX}{identity}")), std::iter::once(constraint).chain(args))
}

pub fn opaque_constraint(ty: Type) -> Option<&'static Existential> {
    let (_, args) = ty.as_nominal().filter(|(name, _)| name.as_str().starts_with(OPAQUE_PREFIX))?;
    args[0].as_existential()
}

pub fn children(ty: Type) -> TypeList {
    let mut children = TypeList::new();
    ty.kind().for_each_child(|child| children.push(child));
    children
}

/// Whether `test` holds of a type or of any type inside it.
pub fn any_part(ty: Type, test: &mut impl FnMut(Type) -> bool) -> bool {
    let mut found = test(ty);
    ty.kind().for_each_child(|child| found = found || any_part(child, test));
    found
}

pub fn mentions(ty: Type, part: Type) -> bool {
    any_part(ty, &mut |found| found == part)
}

/// Replaces the outermost parts for which `replace` has an answer.
pub fn replace_parts(ty: Type, replace: &mut impl FnMut(Type) -> Option<Type>) -> Type {
    replace(ty).unwrap_or_else(|| ty.map_children(|child| replace_parts(child, replace)))
}

/// The part of `actual` that stands where `pattern` has `part`.
pub fn counterpart(pattern: Type, part: Type, actual: Type) -> Option<Type> {
    if pattern == part {
        return Some(actual);
    }
    let same_name = pattern.as_nominal().map(|(name, _)| name) == actual.as_nominal().map(|(name, _)| name);
    let same_form = same_name && std::mem::discriminant(pattern.kind()) == std::mem::discriminant(actual.kind());
    match pattern.kind() {
        TypeKind::Member { .. } => None,
        _ if same_form => children(pattern)
            .into_iter()
            .zip(children(actual))
            .find_map(|(pattern, actual)| counterpart(pattern, part, actual)),
        _ => counterpart(pattern.wrapped()?, part, actual),
    }
}

/// The width and signedness of one of the library's integer types.
pub fn integer_format(ty: Type) -> Option<(u32, bool)> {
    let name = ty.as_nominal()?.0.as_str();
    let bits = match name.strip_prefix('U').unwrap_or(name).strip_prefix("Int")? {
        "" | "64" => 64,
        "32" => 32,
        "16" => 16,
        "8" => 8,
        _ => return None,
    };
    Some((bits, !name.starts_with('U')))
}

/// One of the four unsafe pointer types that arguments convert to.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub is_mutable: bool,
    /// A raw pointer has none.
    pub pointee: Option<Type>,
}

impl Pointer {
    pub fn of(ty: Type) -> Option<Self> {
        let (name, args) = ty.as_nominal()?;
        let is_mutable = match name.as_str() {
            "UnsafePointer" | "UnsafeRawPointer" => false,
            "UnsafeMutablePointer" | "UnsafeMutableRawPointer" => true,
            _ => return None,
        };
        Some(Self { is_mutable, pointee: args.first().copied() })
    }

    /// Whether the other is this one less its mutability, its pointee or both.
    pub fn converts_to(self, other: Self) -> bool {
        let (own, others) = ([self.is_mutable, self.pointee.is_some()], [other.is_mutable, other.pointee.is_some()]);
        own != others && own.into_iter().zip(others).all(|(has, needs)| has || !needs)
    }
}
