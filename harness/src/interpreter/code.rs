//! A function as the machine executes it.
//!
//! Each value has a place in its frame, in its native layout, padded with zeros to whole words. So a scalar is one
//! word, extended with zeros.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, entity_impl};
use silo_ir::layout::{Layout, Part, Reference};
use silo_ir::{BuiltinOp, Scalar, Symbol, Type};

use super::report::SiteId;
use super::types::Descriptor;

/// The position of a function in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId);

/// A `partial_apply` instruction, as the code of the closures that it makes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ForwarderId(u32);
entity_impl!(ForwarderId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);
entity_impl!(Label);

/// The bytes of a frame that hold one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slot {
    pub offset: u32,
    pub size: u32,
}

impl Slot {
    pub fn padded_size(self) -> u32 {
        self.size.next_multiple_of(8)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.offset < other.offset + other.size && other.offset < self.offset + self.size
    }

    /// The `size` bytes that start `offset` bytes in.
    pub fn part(self, offset: u32, size: u32) -> Self {
        Self { offset: self.offset + offset, size }
    }
}

/// The parameters come first in the frame, in order.
#[derive(Default)]
pub struct Code {
    pub ops: Vec<Op>,
    /// For each operation, the instruction that it is part of.
    pub sites: Vec<SiteId>,
    /// The index of the operation that each label stands before.
    pub labels: PrimaryMap<Label, u32>,
    pub params_size: u32,
    pub frame_size: u32,
}

/// Where the references in a value are.
#[derive(Clone)]
pub enum References {
    One(Reference),
    Within(Arc<Layout>),
}

impl References {
    pub fn of(layout: &Arc<Layout>) -> Option<Self> {
        (!layout.is_trivial()).then(|| layout.as_reference().map_or_else(|| Self::Within(layout.clone()), Self::One))
    }
}

/// Something that has a dynamic type.
#[derive(Clone, Copy)]
pub enum Dynamic {
    Object(Slot),
    /// The descriptor is that of the instance type.
    Metatype(Slot),
}

#[derive(Clone, Copy)]
pub enum Callee {
    Direct(FunctionId),
    Thin(Slot),
    Closure { value: Slot, is_consumed: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Residence {
    Heap,
    Frame,
    /// In the frame, and never destroyed, since it only borrows its fields.
    Lent,
}

/// Where a call comes back to.
#[derive(Clone, Copy, Default)]
pub struct Continuation {
    /// For what is returned, or yielded.
    pub result: Slot,
    pub token: Option<Slot>,
    pub error: Option<(Slot, Label)>,
}

pub struct Call {
    pub callee: Callee,
    pub args: Vec<Slot>,
    pub continuation: Continuation,
}

pub enum Op {
    Constant {
        to: Slot,
        bits: u64,
    },
    Move {
        to: Slot,
        from: Slot,
    },
    /// Zeros with each piece laid over them at its offset, and then the marker of an enum's case.
    Assemble {
        to: Slot,
        pieces: Box<[(u32, Slot)]>,
        marker: Option<(Part, u64)>,
    },
    Mask {
        to: Slot,
        from: Slot,
        mask: u64,
    },
    Offset {
        to: Slot,
        base: Slot,
        offset: u32,
    },
    Index {
        to: Slot,
        base: Slot,
        index: Slot,
        stride: u32,
    },
    /// A builtin that computes a number. One of a single operand has it twice.
    Compute {
        op: BuiltinOp,
        to: Slot,
        left: Slot,
        right: Slot,
        operand: Scalar,
        result: Scalar,
    },
    /// Gives the wrapped result and a flag.
    Overflowing {
        op: BuiltinOp,
        to: Slot,
        left: Slot,
        right: Slot,
        bits: u8,
    },
    Select {
        to: Slot,
        condition: Slot,
        on_true: Slot,
        on_false: Slot,
    },

    AllocStack {
        to: Slot,
        size: u32,
    },
    DeallocStack {
        address: Slot,
    },
    Load {
        to: Slot,
        address: Slot,
        layout: Arc<Layout>,
    },
    Store {
        from: Slot,
        address: Slot,
    },
    /// Only while the floor is being found.
    NoteStore {
        value: Slot,
        references: References,
        address: Slot,
    },
    /// Only while a run is observed, as the next is.
    NoteArrival(SiteId),
    NoteValue {
        index: usize,
        slot: Slot,
    },
    Deinitialise {
        address: Slot,
        size: u32,
    },
    BeginAccess {
        address: Slot,
        modifies: bool,
        is_recorded: bool,
    },
    EndAccess {
        address: Slot,
    },
    CopyArray {
        to: Slot,
        from: Slot,
        count: Slot,
        element: Arc<Layout>,
        is_move: bool,
    },
    DestroyArray {
        start: Slot,
        count: Slot,
        element: Arc<Layout>,
    },

    Allocate {
        to: Slot,
        class: Descriptor,
        tail_count: Option<Slot>,
        residence: Residence,
    },
    AllocateDynamic {
        to: Slot,
        metatype: Slot,
    },
    /// Frees an object without destroying it.
    Deallocate {
        object: Slot,
    },
    MakeImmortal {
        object: Slot,
    },
    Retain {
        value: Slot,
        references: References,
    },
    Release {
        value: Slot,
        references: References,
    },
    /// A strong reference from a weak or an unowned one.
    Upgrade {
        to: Slot,
        from: Slot,
        is_unowned: bool,
    },
    IsUnique {
        to: Slot,
        value: Slot,
        reference: Reference,
    },
    /// Gives the existential in memory a box of its own.
    UnshareBox {
        address: Slot,
    },
    /// Faults if a reference in the value dangles.
    Touch {
        value: Slot,
        references: References,
    },

    TypeOf {
        to: Slot,
        object: Slot,
    },
    IsType {
        to: Slot,
        value: Dynamic,
        target: Type,
        is_exact: bool,
    },
    TypeName {
        to: Slot,
        metatype: Slot,
        is_qualified: Slot,
    },
    LookUp {
        to: Slot,
        receiver: Dynamic,
        selector: Symbol,
    },

    Call(Box<Call>),
    Resume {
        token: Slot,
        is_abort: bool,
    },
    Yield {
        value: Slot,
        resume: Label,
        unwind: Label,
    },
    Return {
        value: Slot,
    },
    Throw {
        value: Slot,
    },

    Jump(Label),
    Branch {
        condition: Slot,
        on_true: Label,
        on_false: Label,
    },
    /// Has a label for each case.
    SwitchCase {
        value: Slot,
        layout: Arc<Layout>,
        labels: Box<[Label]>,
    },
    SwitchNumber {
        value: Slot,
        cases: Box<[(u64, Label)]>,
        default: Label,
    },

    Trap {
        condition: Option<Slot>,
        message: &'static str,
    },
    Fatal {
        text: Slot,
        length: Slot,
    },
    FailCast {
        target: Type,
    },
    /// Stops with a fault, for code that must not run or that cannot be interpreted.
    Invalid(Box<str>),
}
