//! Which memory an address means, and what an instruction does to the memory that its operands name.

use silo_ir::{
    AccessKind, BuiltinOp, Definition, Function, Inst, Instruction, LoadQualifier, ParameterConvention, StoreQualifier,
    Symbol, Type, Value,
};
use smallvec::{SmallVec, smallvec};

/// A class of memory outside any frame. Addresses in different regions never overlap, except that `Raw` may overlap
/// whatever [`Summaries::is_exposed`](super::Summaries::is_exposed).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// One field of every instance of the class that declares it.
    Field(Type, u32),
    /// All tail elements of this type.
    Tail(Type),
    /// The content of every box that holds this type.
    Box(Type),
    Global(Symbol),
    /// Whatever is reached through a raw pointer.
    Raw,
}

/// The allocation that an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// A stack slot, or an address argument to which the function has exclusive access.
    Local(Value),
    Object(Value, Region),
    Global(Symbol),
    /// An address or a pointer of unknown origin, which points into exposed memory.
    Raw(Value),
    /// What a coroutine yields, which may be any memory at all.
    Yielded(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(u32),
    Index(Value),
    /// A payload, a cast or pointer arithmetic: somewhere within what the earlier steps lead to.
    Within,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub base: Base,
    pub path: SmallVec<[Step; 4]>,
}

impl Place {
    /// The place of an address or a raw pointer.
    pub fn of(func: &Function, mut address: Value) -> Self {
        use Instruction::*;
        let mut path = SmallVec::new();
        let mut is_reinterpreted = false;
        let base = loop {
            let Some(instruction) = func.defining_instruction(address) else { break parameter_base(func, address) };
            address = match *instruction {
                StructElementAddr { address, field } | TupleElementAddr { address, field } => {
                    path.push(Step::Field(field));
                    address
                }
                IndexAddr { address, index } => {
                    path.push(Step::Index(index));
                    address
                }
                UncheckedTakeEnumDataAddr { address, .. } | OpenExistentialAddr { address, .. } => {
                    path.push(Step::Within);
                    address
                }
                UncheckedAddrCast { value, .. }
                | AddressToPointer { value, .. }
                | PointerToAddress { value, .. }
                | IndexRawPointer { pointer: value, .. } => {
                    is_reinterpreted = true;
                    value
                }
                BeginAccess { address, .. } | StoreBorrow { address, .. } | MarkDependence { value: address, .. } => {
                    address
                }
                AllocStack { .. } => break Base::Local(address),
                GlobalAddr { name, .. } => break Base::Global(name),
                RefElementAddr { object, field } => break Base::Object(object, Region::Field(func[object].ty, field)),
                RefTailAddr { object, element } => break Base::Object(object, Region::Tail(element)),
                ProjectBox { value } | ProjectExistentialBox { value, .. } => {
                    let content = func[address].ty.pointee().expect("a projection gives an address");
                    break Base::Object(value, Region::Box(content));
                }
                BeginApply { .. } => break Base::Yielded(address),
                _ => break Base::Raw(address),
            };
        };
        path.reverse();
        Self { base, path: if is_reinterpreted { smallvec![Step::Within] } else { path } }
    }

    /// The region of a place that lies outside the frames.
    pub fn region(&self) -> Option<Region> {
        match self.base {
            Base::Object(_, region) => Some(region),
            Base::Global(name) => Some(Region::Global(name)),
            Base::Raw(_) => Some(Region::Raw),
            Base::Local(_) | Base::Yielded(_) => None,
        }
    }

    /// Whether the two would be apart even if they had one base.
    pub fn diverges_from(&self, func: &Function, other: &Self) -> bool {
        fn fields(place: &Place) -> impl Iterator<Item = &Step> {
            place.path.iter().skip_while(|step| matches!(step, Step::Index(_)))
        }
        let pairs = fields(self).zip(fields(other));
        let mut known = pairs.take_while(|pair| matches!(pair, (Step::Field(_), Step::Field(_))));
        known.any(|(left, right)| left != right)
            || self.fixed_index(func).zip(other.fixed_index(func)).is_some_and(|(left, right)| left != right)
    }

    /// The small constant that picks the tail element in which the place lies.
    fn fixed_index(&self, func: &Function) -> Option<i8> {
        let (Base::Object(_, Region::Tail(_)), [Step::Index(index), rest @ ..]) = (self.base, &self.path[..]) else {
            return None;
        };
        let &Instruction::IntegerLiteral { value: value @ 0.., .. } = func.defining_instruction(*index)? else {
            return None;
        };
        value.try_into().ok().filter(|_| !has_index(rest))
    }

    /// Whether the path says exactly where the place is.
    pub fn is_exact(&self) -> bool {
        !self.path.contains(&Step::Within)
    }
}

pub fn has_index(path: &[Step]) -> bool {
    path.iter().any(|step| matches!(step, Step::Index(_)))
}

fn parameter_base(func: &Function, address: Value) -> Base {
    if func[address].definition != Definition::Param(func.entry()) {
        return Base::Raw(address);
    }
    let mut arguments = func.params(func.entry()).iter().zip(func.signature().arguments());
    let convention = arguments.find(|(param, _)| **param == address).map(|(_, argument)| argument.convention);
    match convention {
        Some(ParameterConvention::In | ParameterConvention::InGuaranteed | ParameterConvention::Inout) => {
            Base::Local(address)
        }
        _ => Base::Raw(address),
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Access: u8 {
        const READ = 1;
        /// Changes the bits.
        const WRITE = 1 << 1;
        /// Takes away a reference that was held there, or asks whether it is the only one.
        const DROP = 1 << 2;
        /// Lets the address go on in a value that [`Place::of`] cannot trace.
        const EXPOSE = 1 << 3;
        const MODIFY = Self::READ.bits() | Self::WRITE.bits() | Self::DROP.bits();
    }
}

/// Visits each address and raw pointer through which an instruction itself reaches memory. A call counts as doing
/// all that its conventions allow.
pub fn for_each_access(func: &Function, inst: Inst, mut visit: impl FnMut(Value, Access)) {
    use Instruction::*;
    let instruction = &func[inst].instruction;
    let take_if = |take: bool| if take { Access::MODIFY } else { Access::READ };
    let init_if = |init: bool| if init { Access::WRITE } else { Access::MODIFY };
    match *instruction {
        Load { address, qualifier } => visit(address, take_if(qualifier == LoadQualifier::Take)),
        LoadWeak { address, take } => visit(address, take_if(take)),
        LoadBorrow { address } | LoadLent { address } | LoadImmortal { address } => visit(address, Access::READ),
        Store { value, address, qualifier } => {
            let access = match qualifier {
                StoreQualifier::Init | StoreQualifier::Trivial => Access::WRITE,
                StoreQualifier::Unqualified => Access::WRITE | Access::DROP,
                StoreQualifier::Assign => Access::MODIFY,
            };
            visit(address, access);
            expose(func, value, &mut visit);
        }
        StoreWeak { address, init, .. } => visit(address, init_if(init)),
        StoreBorrow { address, .. } => visit(address, Access::WRITE),
        CopyAddr { source, destination, take, init } => {
            visit(source, take_if(take));
            visit(destination, init_if(init));
        }
        OpenExistentialAddr { address, kind, .. } => visit(address, take_if(kind == AccessKind::Modify)),
        DestroyAddr { address } | IsUnique { address } => visit(address, Access::MODIFY),
        DeallocStack { address } => visit(address, Access::WRITE | Access::DROP),
        EndBorrow { value } if func[value].ty.is_address() => visit(value, Access::WRITE | Access::DROP),
        EndBorrow { value } => {
            if let Some(&LoadBorrow { address }) = func.defining_instruction(value) {
                visit(address, Access::READ);
            }
        }
        UnconditionalCheckedCastAddr { source, destination } | CheckedCastAddrBr { source, destination, .. } => {
            visit(source, Access::MODIFY);
            visit(destination, Access::WRITE);
        }
        Builtin { op: op @ (BuiltinOp::CopyArray | BuiltinOp::MoveArray), ref args, .. } => {
            visit(args[0], Access::WRITE);
            visit(args[1], take_if(op == BuiltinOp::MoveArray));
        }
        Builtin { op: BuiltinOp::DestroyArray, ref args, .. } => visit(args[0], Access::MODIFY),
        Builtin { op: BuiltinOp::Fatal, ref args, .. } => visit(args[0], Access::READ),
        Builtin { op: BuiltinOp::Eq | BuiltinOp::Ne, .. } => {}
        Apply { .. } | BeginApply { .. } | TryApply { .. } => for_each_argument(func, instruction, visit),
        EndApply { token } | AbortApply { token } => {
            func.defining_instruction(token).into_iter().for_each(|call| for_each_argument(func, call, &mut visit));
        }
        Yield { value, .. } if func[value].ty.is_address() => visit(value, Access::MODIFY),
        FixLifetime { value } | DebugValue { value } if func[value].ty.is_address() => visit(value, Access::READ),
        StructElementAddr { .. } | TupleElementAddr { .. } | IndexAddr { .. } | UncheckedTakeEnumDataAddr { .. } => {}
        UncheckedAddrCast { .. } | AddressToPointer { .. } | PointerToAddress { .. } | IndexRawPointer { .. } => {}
        BeginAccess { .. } | EndAccess { .. } | MarkDependence { .. } => {}
        BeginUnpairedAccess { .. } | EndUnpairedAccess { .. } => {}
        _ => instruction.for_each_operand(|operand| expose(func, operand, &mut visit)),
    }
}

fn for_each_argument(func: &Function, call: &Instruction, mut visit: impl FnMut(Value, Access)) {
    let Some((call, callee)) = call.as_call().and_then(|call| Some((call, func[call.callee].ty.as_function()?))) else {
        return;
    };
    for (&arg, argument) in call.args.iter().zip(callee.arguments()) {
        match argument.convention {
            ParameterConvention::InGuaranteed => visit(arg, Access::READ),
            ParameterConvention::In | ParameterConvention::Inout => visit(arg, Access::MODIFY),
            _ => expose(func, arg, &mut visit),
        }
    }
}

fn expose(func: &Function, value: Value, visit: &mut impl FnMut(Value, Access)) {
    use Instruction::{AddressToPointer, IndexRawPointer, MarkDependence};
    let is_traced_pointer = || match func.defining_instruction(value) {
        Some(AddressToPointer { .. } | IndexRawPointer { .. }) => true,
        Some(MarkDependence { .. }) => func[value].ty == Type::raw_pointer(),
        _ => false,
    };
    if func[value].ty.is_address() || is_traced_pointer() {
        visit(value, Access::all());
    }
}

/// The type of what an instruction itself releases.
pub fn released_type(func: &Function, inst: Inst) -> Option<Type> {
    use Instruction::*;
    match func[inst].instruction {
        DestroyValue { value } | StrongRelease { value } | ReleaseValue { value } => Some(func[value].ty),
        Store { address, qualifier: StoreQualifier::Assign, .. }
        | DestroyAddr { address }
        | CopyAddr { destination: address, init: false, .. }
        | UnconditionalCheckedCastAddr { source: address, .. }
        | CheckedCastAddrBr { source: address, .. } => func[address].ty.pointee(),
        Builtin { op: BuiltinOp::DestroyArray, ref substitutions, .. } => substitutions.first().copied(),
        _ => None,
    }
}
