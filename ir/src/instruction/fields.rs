//! The things that an instruction's fields may hold.

use smallvec::{Array, SmallVec};

use crate::{Block, BuiltinOp, Ownership, Symbol, Type, Value};

pub type ValueList = SmallVec<[Value; 4]>;

/// A branch to a block, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub block: Block,
    pub args: ValueList,
}

impl Edge {
    pub fn new(block: Block, args: impl IntoIterator<Item = Value>) -> Self {
        Self { block, args: args.into_iter().collect() }
    }
}

/// Where one case of an enum leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CaseTarget<T> {
    pub case: u32,
    pub target: T,
}

impl<T: Copy> CaseTarget<T> {
    /// Where a known case leads.
    pub fn choose(cases: &[Self], default: Option<T>, case: u32) -> Option<T> {
        cases.iter().find(|listed| listed.case == case).map(|listed| listed.target).or(default)
    }

    /// Each listed case and then `None` for the rest, with where they lead.
    pub fn arms(cases: &[Self], default: Option<T>) -> impl Iterator<Item = (Option<u32>, T)> {
        cases.iter().map(|listed| (Some(listed.case), listed.target)).chain(default.map(|target| (None, target)))
    }
}

/// `#Owner.selector`: an entry of a vtable or of a witness table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    /// The class that introduces the method, or the protocol that requires it.
    pub owner: Symbol,
    /// The key in the table. In vtables it is unique in the module, and in witness tables in the protocol.
    pub selector: Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadQualifier {
    Unqualified,
    Trivial,
    Copy,
    Take,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StoreQualifier {
    Unqualified,
    Trivial,
    Init,
    /// Stores, and then destroys the old value.
    Assign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AccessKind {
    Read,
    Modify,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Enforcement {
    Static,
    Dynamic,
}

/// What a cast between addresses does to its source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastConsumption {
    TakeAlways,
    TakeOnSuccess,
    CopyOnSuccess,
}

bitflags::bitflags! {
    /// The bracketed words of an instruction that leave its operands and results as they are.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attributes: u16 {
        /// The value lives to the end of its scope.
        const LEXICAL = 1;
        /// Nothing writes to the address while its owner lives.
        const IMMUTABLE = 1 << 1;
        const STRICT = 1 << 2;
        /// The object lives in the frame.
        const STACK = 1 << 3;
        /// No conflicting access can begin within this one, so it is checked but not recorded.
        const NO_NESTED_CONFLICT = 1 << 4;
        /// Silo's: this release is never the last of its object.
        const SHARED = 1 << 9;

        // Swift's own hints, which Silo only keeps.
        const VAR_DECL = 1 << 10;
        const POINTER_ESCAPE = 1 << 11;
        const DYNAMIC_LIFETIME = 1 << 12;
        const STACK_PROTECTION = 1 << 13;
        const NOTHROW = 1 << 14;
        const DEAD_END = 1 << 15;
    }
}

/// Gives generic code the values, types and blocks within a field.
pub(super) trait Field {
    fn values(&self, _: &mut impl FnMut(Value)) {}
    fn values_mut(&mut self, _: &mut impl FnMut(&mut Value)) {}
    fn types(&self, _: &mut impl FnMut(Type)) {}
    fn types_mut(&mut self, _: &mut impl FnMut(&mut Type)) {}
    fn blocks(&self, _: &mut impl FnMut(Block)) {}
    fn blocks_mut(&mut self, _: &mut impl FnMut(&mut Block)) {}
}

macro_rules! plain_fields {
    ($($ty:ty),*) => { $(impl Field for $ty {})* };
}
plain_fields!(bool, u32, i64, u64, Symbol, Option<Symbol>, Method, BuiltinOp, Ownership);
plain_fields!(LoadQualifier, StoreQualifier, AccessKind, Enforcement, CastConsumption);

macro_rules! leaf_field {
    ($ty:ty, $shared:ident, $mutable:ident) => {
        impl Field for $ty {
            #[inline]
            fn $shared(&self, visit: &mut impl FnMut($ty)) {
                visit(*self);
            }

            #[inline]
            fn $mutable(&mut self, visit: &mut impl FnMut(&mut $ty)) {
                visit(self);
            }
        }
    };
}
leaf_field!(Value, values, values_mut);
leaf_field!(Type, types, types_mut);
leaf_field!(Block, blocks, blocks_mut);

/// Implements `Field` for a type by passing each call on to the fields within it.
macro_rules! composite_field {
    ([$($generics:tt)*] $ty:ty, |$this:ident, $each:ident| $body:expr) => {
        impl<$($generics)*> Field for $ty {
            composite_field!(@method values(&self, Value), $this, $each, $body);
            composite_field!(@method values_mut(&mut self, &mut Value), $this, $each, $body);
            composite_field!(@method types(&self, Type), $this, $each, $body);
            composite_field!(@method types_mut(&mut self, &mut Type), $this, $each, $body);
            composite_field!(@method blocks(&self, Block), $this, $each, $body);
            composite_field!(@method blocks_mut(&mut self, &mut Block), $this, $each, $body);
        }
    };
    (@method $name:ident(& $($receiver:ident)+, $item:ty), $this:ident, $each:ident, $body:expr) => {
        #[inline]
        fn $name(& $($receiver)+, visit: &mut impl FnMut($item)) {
            macro_rules! $each {
                ($field:expr) => { $field.$name(visit) };
            }
            let $this = composite_field!(@last $($receiver)+);
            $body
        }
    };
    (@last $only:ident) => { $only };
    (@last $first:ident $last:ident) => { $last };
}
composite_field!([A: Array<Item: Field>] SmallVec<A>, |list, each| for item in list { each!(item) });
composite_field!([T: Field] Vec<T>, |list, each| for item in list { each!(item) });
composite_field!([T: Field] CaseTarget<T>, |case, each| each!(case.target));
composite_field!([] Option<Value>, |option, each| if let Some(item) = option { each!(item) });
composite_field!([] Option<Block>, |option, each| if let Some(item) = option { each!(item) });
composite_field!([](i64, Block), |pair, each| each!(pair.1));
composite_field!([] Edge, |edge, each| { each!(edge.block); each!(edge.args) });
