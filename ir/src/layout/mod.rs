//! Where the bits of each concrete type lie, for instantiation, the interpreter and the back end alike.
//!
//! Scalars, structs and tuples have Swift's layout, but a struct from C keeps the padding at its end. Enums are packed
//! as `enums` describes, and heap objects as `objects` does.

mod enums;
mod objects;
#[cfg(test)]
mod tests;

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

pub use enums::{Encoding, EnumLayout};
pub use objects::{HEADER_SIZE, ObjectLayout};

use crate::{BuiltinType, Declarations, Nominal, NominalKind, Scalar, Strength, Type, TypeKind};

/// No object, function or metatype lies below this address, so enums may use the smaller numbers.
pub const LEAST_ADDRESS: u64 = 4096;
/// The bits of a bridge object that `ref_to_bridge_object` may set.
pub const BRIDGE_SPARE_BITS: u64 = 0x7F00_0000_0000_0006;
/// Set in a bridge object or a closure context that is not counted.
pub const UNCOUNTED_BIT: u64 = 1 << 63;

/// A value of more scalars than this stays in memory.
const MOST_PARTS: usize = 16;
const LARGEST_SIZE: u32 = 1 << 28;
const DEEPEST_NESTING: u32 = 256;

#[derive(Clone, Debug, thiserror::Error)]
pub enum LayoutError {
    #[error("the size of `{0}` is not known")]
    Unknown(Type),
    #[error("`{0}` contains itself, or is nested too deeply")]
    Recursive(Type),
    #[error("`{0}` is too large")]
    TooLarge(Type),
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub ty: Type,
    /// Without padding at the end.
    pub size: u32,
    pub align: u32,
    /// The scalars that hold a value in registers, by rising offset, unless there are too many.
    pub parts: Option<Parts>,
    /// How many references a copy may have to count, over all cases. Zero for a trivial type.
    pub references: u32,
    pub shape: Shape,
    niche: Option<Niche>,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(Scalar),
    Reference(Reference),
    /// A struct, a tuple, or a closure's code and context.
    Aggregate(Vec<Member>),
    Enum(EnumLayout),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub offset: u32,
    pub layout: Arc<Layout>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub offset: u32,
    pub scalar: Scalar,
}

pub type Parts = SmallVec<[Part; 2]>;

/// A word that may point to a counted object.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// Whether it adds to the weak count, as unowned references do too.
    pub is_weak: bool,
    /// The bits that are left of the word once its tags are cleared.
    pub mask: u64,
    /// Whether those bits may be less than [`LEAST_ADDRESS`] as a signed number, and so point to nothing.
    pub may_be_absent: bool,
    /// The static type of the object, if there is just one.
    pub referent: Option<Type>,
}

/// A run of numbers that one part of a value never holds.
#[derive(Clone, Copy, Debug)]
struct Niche {
    part: Part,
    first: u64,
    count: u64,
}

impl Niche {
    /// The numbers from `first` up to the least address, in a pointer at offset 0.
    fn below_addresses(first: u64) -> Self {
        Self { part: Part::word(0), first, count: LEAST_ADDRESS - first }
    }

    /// What is left when `used` numbers have been given a meaning.
    fn after(self, used: u64) -> Option<Self> {
        (used < self.count).then(|| Self { first: self.first + used, count: self.count - used, ..self })
    }
}

impl Part {
    pub fn word(offset: u32) -> Self {
        Self { offset, scalar: Scalar::Int(64) }
    }

    pub fn size(self) -> u32 {
        let bits = self.scalar.bits();
        u32::from(bits).div_ceil(8)
    }

    pub fn end(self) -> u32 {
        self.offset + self.size()
    }

    pub fn moved_by(self, distance: u32) -> Self {
        Self { offset: self.offset + distance, ..self }
    }
}

impl Layout {
    pub fn is_one_word(&self) -> bool {
        self.parts.as_deref() == Some(&[Part::word(0)])
    }

    /// The distance between neighbours in an array.
    pub fn stride(&self) -> u32 {
        self.size.next_multiple_of(self.align).max(1)
    }

    pub fn is_trivial(&self) -> bool {
        self.references == 0
    }

    /// The fields of a struct or the elements of a tuple.
    pub fn members(&self) -> &[Member] {
        if let Shape::Aggregate(members) = &self.shape { members } else { &[] }
    }

    pub fn as_enum(&self) -> Option<&EnumLayout> {
        if let Shape::Enum(cases) = &self.shape { Some(cases) } else { None }
    }

    /// How to count a value that is a single word, without asking for its case.
    pub fn as_reference(&self) -> Option<Reference> {
        match &self.shape {
            _ if self.size != 8 => None,
            Shape::Scalar(_) => None,
            Shape::Reference(reference) => Some(*reference),
            Shape::Aggregate(members) => members.iter().find_map(|member| member.layout.as_reference()),
            Shape::Enum(cases) => cases.as_reference(),
        }
    }

    fn scalar(ty: Type, scalar: Scalar, niche: Option<Niche>) -> Self {
        let part = Part { offset: 0, scalar };
        let (size, parts) = (part.size(), Some(smallvec![part]));
        Self { ty, size, align: size, parts, references: 0, shape: Shape::Scalar(scalar), niche }
    }

    fn pointer(ty: Type) -> Self {
        Self::scalar(ty, Scalar::Int(64), Some(Niche::below_addresses(0)))
    }

    fn reference(ty: Type, reference: Reference) -> Self {
        Self { references: 1, shape: Shape::Reference(reference), ..Self::pointer(ty) }
    }

    fn strong(ty: Type) -> Self {
        Self::reference(ty, Reference { is_weak: false, mask: !0, may_be_absent: false, referent: Some(ty) })
    }

    /// A strong reference to an object of any type, or to none.
    fn opaque(ty: Type, mask: u64) -> Self {
        Self::reference(ty, Reference { is_weak: false, mask, may_be_absent: true, referent: None })
    }

    fn closure(ty: Type) -> Result<Self, LayoutError> {
        let code = Self::pointer(Type::raw_pointer());
        // The back end shares counting routines by type, so this must be a type whose values may be absent too.
        let context = Self { niche: None, ..Self::opaque(Type::builtin(BuiltinType::BridgeObject), !0) };
        Self::aggregate(ty, vec![code.into(), context.into()])
    }

    fn builtin(ty: Type, builtin: BuiltinType) -> Result<Self, LayoutError> {
        let unused = |scalar, first, count| Some(Niche { part: Part { offset: 0, scalar }, first, count });
        Ok(match builtin {
            BuiltinType::Int(1) => Self::scalar(ty, Scalar::Int(1), unused(Scalar::Int(1), 2, 254)),
            BuiltinType::Int(bits @ (8 | 16 | 32 | 64)) => Self::scalar(ty, Scalar::Int(bits), None),
            BuiltinType::Float(bits @ (32 | 64)) => Self::scalar(ty, Scalar::Float(bits), None),
            BuiltinType::Int(_) | BuiltinType::Float(_) => return Err(LayoutError::Unknown(ty)),
            BuiltinType::Word => Self::scalar(ty, Scalar::Int(64), None),
            BuiltinType::RawPointer => Self::scalar(ty, Scalar::Int(64), unused(Scalar::Int(64), 0, 1)),
            BuiltinType::NativeObject => Self::strong(ty),
            BuiltinType::BridgeObject => Self::opaque(ty, !BRIDGE_SPARE_BITS),
            BuiltinType::Token => Self::aggregate(ty, Vec::new())?,
        })
    }

    /// Each field starts at the first aligned offset after the last, so it may sit in that one's padding.
    fn aggregate(ty: Type, fields: Vec<Arc<Layout>>) -> Result<Self, LayoutError> {
        let (mut size, mut align, mut references) = (0u32, 1, 0u32);
        let mut parts = Some(Parts::new());
        let mut niche: Option<Niche> = None;
        let mut members = Vec::with_capacity(fields.len());
        let is_wrapper = fields.len() == 1;
        for layout in fields {
            let offset = size.next_multiple_of(layout.align);
            size = Some(offset + layout.size).filter(|&size| size <= LARGEST_SIZE).ok_or(LayoutError::TooLarge(ty))?;
            align = align.max(layout.align);
            references = references.saturating_add(layout.references);
            parts = parts.zip(layout.parts.as_ref()).and_then(|(mut parts, more)| {
                parts.extend(more.iter().map(|part| part.moved_by(offset)));
                (parts.len() <= MOST_PARTS).then_some(parts)
            });
            // A raw pointer offers null only when it stands alone, as C expects. Among other fields it may be null.
            let offered = layout.niche.filter(|offered| is_wrapper || offered.count > 1);
            if let Some(offered) = offered.filter(|offered| niche.is_none_or(|best| offered.count > best.count)) {
                niche = Some(Niche { part: offered.part.moved_by(offset), ..offered });
            }
            members.push(Member { offset, layout });
        }
        Ok(Self { ty, size, align, parts, references, shape: Shape::Aggregate(members), niche })
    }
}

/// Works layouts out, and remembers them. Threads may share it.
pub struct Layouts<'a> {
    declarations: &'a Declarations,
    known: RwLock<FxHashMap<Type, Arc<Layout>>>,
}

impl<'a> Layouts<'a> {
    pub fn new(declarations: &'a Declarations) -> Self {
        Self { declarations, known: RwLock::default() }
    }

    /// The layout of a value. That of a class, box or existential is one pointer: see [`Self::instance`].
    pub fn of(&self, ty: Type) -> Result<Arc<Layout>, LayoutError> {
        self.nested(ty, 0)
    }

    fn nested(&self, ty: Type, depth: u32) -> Result<Arc<Layout>, LayoutError> {
        if let Some(known) = self.known.read().unwrap_or_else(PoisonError::into_inner).get(&ty) {
            return Ok(known.clone());
        }
        if depth > DEEPEST_NESTING {
            return Err(LayoutError::Recursive(ty));
        }
        let layout = Arc::new(self.compute(ty, depth + 1)?);
        self.known.write().unwrap_or_else(PoisonError::into_inner).insert(ty, layout.clone());
        Ok(layout)
    }

    fn compute(&self, ty: Type, depth: u32) -> Result<Layout, LayoutError> {
        let fields = || self.declarations.field_types(ty).map(|field| self.nested(field, depth));
        match (ty.kind(), self.declarations.nominal(ty).map(|nominal| &nominal.kind)) {
            (TypeKind::Builtin(builtin), _) => Layout::builtin(ty, *builtin),
            (TypeKind::Tuple(_), _) | (_, Some(NominalKind::Struct(_))) => {
                let layout = Layout::aggregate(ty, fields().collect::<Result<_, _>>()?)?;
                let is_c = self.declarations.nominal(ty).is_some_and(Nominal::is_from_c);
                Ok(if is_c { Layout { size: layout.size.next_multiple_of(layout.align), ..layout } } else { layout })
            }
            (_, Some(NominalKind::Enum(cases))) => {
                let payload = |case| self.declarations.payload_type(ty, case).map(|ty| self.nested(ty, depth));
                let payloads = (0..cases.len() as u32).map(|case| payload(case).transpose());
                Ok(enums::layout(ty, payloads.collect::<Result<_, _>>()?))
            }
            _ if ty == Type::uniform() => Ok(Layout::reference(
                ty,
                Reference { is_weak: false, mask: !0, may_be_absent: true, referent: Some(ty) },
            )),
            (TypeKind::Box(_) | TypeKind::Existential(_) | TypeKind::Opened { .. }, _)
            | (_, Some(NominalKind::Class(_))) => Ok(Layout::strong(ty)),
            (TypeKind::Function(function), _) if function.is_thick() => Layout::closure(ty),
            (TypeKind::Metatype { thin: true, .. }, _) => Layout::aggregate(ty, Vec::new()),
            (TypeKind::Function(_) | TypeKind::Metatype { .. } | TypeKind::Address(_), _) => Ok(Layout::pointer(ty)),
            (TypeKind::Reference { strength, referent }, _) => {
                let strong = self.nested(*referent, depth)?;
                let reference = strong.as_reference().ok_or(LayoutError::Unknown(ty))?;
                let layout = match strength {
                    Strength::Unmanaged => Layout::pointer(ty),
                    Strength::Weak | Strength::Unowned => {
                        Layout::reference(ty, Reference { is_weak: true, ..reference })
                    }
                };
                Ok(Layout { niche: strong.niche, ..layout })
            }
            _ => Err(LayoutError::Unknown(ty)),
        }
    }
}
