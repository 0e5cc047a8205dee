//! What a header declares.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::constants::Constant;

/// Why something cannot be imported, as the end of a sentence.
pub type Reason = &'static str;

#[derive(Default)]
pub struct Header<'a> {
    /// Functions, variables, typedefs and enumerators, which share one namespace.
    pub names: FxHashMap<&'a str, Declaration>,
    pub tag_names: FxHashMap<&'a str, TagId>,
    pub tags: PrimaryMap<TagId, Tag<'a>>,
    /// The body of each macro, or `None` if it has parameters.
    pub macros: FxHashMap<&'a str, Option<&'a str>>,
}

pub enum Declaration {
    Function {
        symbol: String,
        signature: Rc<Signature>,
    },
    Typedef(Type),
    Enumerator {
        value: i128,
        of: TagId,
    },
    /// A `static const` number.
    Constant(Constant),
    LeftOut(Reason),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TagId(u32);
entity_impl!(TagId, "tag");

/// A struct, a union or an enum.
pub struct Tag<'a> {
    /// Its own, or else that of the first typedef for it.
    pub name: Option<&'a str>,
    pub body: Result<Body<'a>, Reason>,
}

pub enum Body<'a> {
    Record { is_union: bool, fields: Vec<(&'a str, Type)>, size: Size },
    Enum(Number),
}

#[derive(Clone)]
pub struct Type {
    pub kind: Kind,
    pub is_const: bool,
    /// Whether a pointer is marked as one that may be null, or as one that may not.
    pub is_nullable: Option<bool>,
}

#[derive(Clone)]
pub enum Kind {
    Void,
    Number(Number),
    Pointer(Rc<Type>),
    Block(Rc<Type>),
    Array(Rc<Type>, Option<u32>),
    Function(Rc<Signature>),
    Tagged(TagId),
    VaList,
    LeftOut(Reason),
}

pub struct Signature {
    pub params: Vec<Type>,
    pub result: Type,
    pub is_variadic: bool,
}

/// The Swift type of a C number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Number {
    pub name: &'static str,
    pub bytes: u32,
}

#[derive(Clone, Copy)]
pub struct Size {
    pub bytes: u64,
    pub align: u64,
}

impl Number {
    pub fn named(name: &'static str) -> Self {
        let bytes = match name.trim_start_matches('U') {
            "Bool" | "Int8" => 1,
            "Int16" => 2,
            "Int32" | "Float" => 4,
            _ => 8,
        };
        Self { name, bytes }
    }

    pub fn is_float(self) -> bool {
        matches!(self.name, "Float" | "Double")
    }

    pub fn is_unsigned(self) -> bool {
        self.name.starts_with('U') || self.name == "Bool"
    }

    /// What an integer becomes when it is converted to this type.
    pub fn wrap(self, value: i128) -> i128 {
        let unused = 128 - 8 * self.bytes;
        if self.is_unsigned() { ((value << unused) as u128 >> unused) as i128 } else { value << unused >> unused }
    }

    /// The first of these types that holds every value.
    pub fn first_holding(names: &[&'static str], values: &[i128]) -> Option<Self> {
        names.iter().map(|name| Self::named(name)).find(|ty| values.iter().all(|&value| ty.wrap(value) == value))
    }
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self { kind, is_const: false, is_nullable: None }
    }
}

impl Header<'_> {
    pub fn size(&self, ty: &Type) -> Result<Size, Reason> {
        let scalar = |bytes: u32| Ok(Size { bytes: bytes.into(), align: bytes.into() });
        match &ty.kind {
            Kind::Number(number) => scalar(number.bytes),
            Kind::Pointer(_) | Kind::Block(_) => scalar(8),
            Kind::Array(element, Some(count)) => {
                let size = self.size(element)?;
                Ok(Size {
                    bytes: size
                        .bytes
                        .checked_mul((*count).into())
                        .filter(|&bytes| bytes < 1 << 32)
                        .ok_or("it is too large")?,
                    ..size
                })
            }
            Kind::Tagged(tag) => match self.tags[*tag].body.as_ref().map_err(|reason| *reason)? {
                Body::Record { size, .. } => Ok(*size),
                Body::Enum(raw) => scalar(raw.bytes),
            },
            Kind::LeftOut(reason) => Err(reason),
            Kind::Void | Kind::Array(_, None) | Kind::Function(_) | Kind::VaList => {
                Err("it holds a value of unknown size")
            }
        }
    }
}
