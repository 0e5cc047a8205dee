//! What one function's own instructions say, before anything is propagated.

use cranelift_entity::EntitySet;
use silo_ir::{
    AccessKind, Attributes, BuiltinOp, Declarations, Effects, Enforcement, Function, Inst, Instruction, Representation,
    Role, StoreQualifier, Type, Value,
};
use smallvec::SmallVec;

use super::{Code, SideEffects};
use crate::analysis::{Access, Base, Place, Region, for_each_access, released_type};

#[derive(Default)]
pub(super) struct Scan {
    pub effects: SideEffects,
    /// The other code that the function runs.
    pub runs: Vec<Code>,
    /// Function values: calling the first may run the second.
    pub targets: Vec<(Code, Code)>,
    /// A value of the first type may own one of the second, though its declaration does not say so.
    pub captures: Vec<(Type, Type)>,
    /// A value of the first type may be one of the second in disguise.
    pub disguises: Vec<(Type, Type)>,
    /// Types whose objects the function tells apart by more than their contents.
    pub watched: Vec<Type>,
    pub exposed: Vec<Region>,
    /// Regions that it changes after they are initialised.
    pub mutated: Vec<Region>,
    /// The classes of which it puts an instance in its frame.
    pub in_frame: Vec<Type>,
    /// The classes and boxes that it allocates.
    pub allocated: Vec<Type>,
    /// Whether it gives C a way to run the program's code, which C may do on any thread.
    pub invites_threads: bool,
}

impl Scan {
    pub(super) fn of(func: &Function, declarations: &Declarations) -> Self {
        let is_c = func.signature().representation == Representation::C;
        let mut scan = Self { invites_threads: is_c && func.has_body(), ..Self::default() };
        if !func.has_body() {
            scan.runs.push(if is_c { Code::Foreign } else { Code::Unknown });
        }
        let mut seen = EntitySet::new();
        let mut identities = SmallVec::<[Value; 4]>::new();
        for &block in &func.block_order {
            seen.insert(block);
            // Every cycle has an edge that leads backwards in the order.
            scan.effects.is_observable |= func.successors(block).iter().any(|&next| seen.contains(next));
            for inst in func.insts(block) {
                scan.memory(func, inst, declarations);
                scan.control(func, inst);
                scan.references(func, inst, declarations);
                scan.identities(func, inst, &mut identities);
            }
        }
        scan
    }

    fn memory(&mut self, func: &Function, inst: Inst, declarations: &Declarations) {
        // A check of exclusivity counts as the access that it guards, even if that has been optimised away.
        if let Instruction::BeginAccess { address, kind, enforcement: Enforcement::Dynamic }
        | Instruction::BeginUnpairedAccess { address, kind } = func[inst].instruction
            && let Some(region) = Place::of(func, address).region()
        {
            self.effects.record(region, if kind == AccessKind::Modify { Access::WRITE } else { Access::READ });
        }
        for_each_access(func, inst, |address, access| {
            let place = Place::of(func, address);
            let Some(region) = place.region() else { return };
            let is_fresh = matches!(place.base, Base::Object(object, _) if is_allocation(func, object));
            if access.contains(Access::EXPOSE) {
                self.exposed.push(region);
            }
            let initialises = is_fresh
                || is_constant(region, declarations)
                || matches!(func[inst].instruction, Instruction::Store { qualifier: StoreQualifier::Init, .. });
            if access.contains(Access::DROP) || access.contains(Access::WRITE) && !initialises {
                self.mutated.push(region);
            }
            if !is_fresh {
                self.effects.record(region, access);
            }
        });
    }

    fn control(&mut self, func: &Function, inst: Inst) {
        use Instruction::*;
        let instruction = &func[inst].instruction;
        self.effects.is_observable |= instruction.effects().contains(Effects::TRAPS)
            || matches!(instruction, Unreachable {} | LoadWeak { .. } | StrongCopyWeakValue { .. });
        if let Some(ty) = released_type(func, inst) {
            self.effects.releases = true;
            self.runs.push(Code::Release(ty));
        }
        if let Some(call) = instruction.as_call() {
            self.runs.push(Code::of_callee(func, call.callee));
            self.name_functions(func, call.args);
            let is_code = |&arg: &Value| func[arg].ty.wrapped().unwrap_or(func[arg].ty).as_function().is_some();
            self.invites_threads |=
                Code::of_type(func[call.callee].ty) == Code::Foreign && call.args.iter().any(is_code);
            return;
        }
        match *instruction {
            PartialApply { callee: value, .. } | ThinToThickFunction { value, .. } | ConvertFunction { value, .. } => {
                self.targets.push((Code::of_type(func[func.result(inst)].ty), Code::of_callee(func, value)));
            }
            _ => instruction.for_each_operand(|operand| self.name_functions(func, &[operand])),
        }
        if let PartialApply { args, .. } = instruction {
            let closure = func[func.result(inst)].ty;
            self.name_functions(func, args);
            if args.iter().any(|&arg| func[arg].ty.is_address()) {
                self.targets.push((Code::of_type(closure), Code::CapturedAddress));
            }
        }
    }

    /// Notes the functions among `values`, which go on as data.
    fn name_functions(&mut self, func: &Function, values: &[Value]) {
        for &value in values.iter().filter(|&&value| func[value].ty.as_function().is_some()) {
            self.targets.push((Code::of_type(func[value].ty), Code::of_callee(func, value)));
        }
    }

    fn references(&mut self, func: &Function, inst: Inst, declarations: &Declarations) {
        use Instruction::*;
        let data = &func[inst];
        let type_of = |value: Value| func[value].ty;
        let result = || type_of(data.results[0]);
        match data.instruction {
            PartialApply { on_stack: false, .. } => {
                data.instruction.for_each_operand(|captured| self.captures.push((result(), type_of(captured))));
            }
            AllocRef { ty, .. } | AllocBox { ty } => {
                self.allocated.push(ty);
                self.in_frame.extend(data.attributes.contains(Attributes::STACK).then_some(ty));
            }
            InitExistentialValue { value, to } => self.disguises.push((to, type_of(value))),
            AllocExistentialBox { ty, payload } => self.disguises.push((ty, payload)),
            CheckedCastBr { value, to, .. } => self.cast(type_of(value), to, declarations),
            UncheckedBitwiseCast { value, to } => {
                self.cast(type_of(value), to, declarations);
                self.watched.push(type_of(value));
            }
            Struct { .. } | Tuple { .. } | Enum { .. } | DestructureStruct { .. } | DestructureTuple { .. } => {}
            UncheckedEnumData { .. } | SwitchEnum { .. } | MarkDependence { .. } | BridgeObjectToWord { .. } => {}
            IsUnique { address: value } | BeginCowMutation { value } => {
                let tested = type_of(value).pointee().unwrap_or(type_of(value));
                self.effects.releases = true;
                self.runs.push(Code::Test(tested));
                self.watched.push(tested);
            }
            WeakCopyValue { value } | StoreWeak { value, .. } => self.watched.push(type_of(value)),
            RefToRawPointer { .. } => {}
            RawPointerToRef { to, .. } | UnmanagedToRef { to, .. } => self.watched.push(to),
            EndLifetime { value } => self.watched.push(type_of(value)),
            _ => match data.instruction.declaration().roles.first() {
                Some(Role::Forwards) => self.cast(type_of(data.instruction.operands()[0]), result(), declarations),
                Some(Role::Escapes) => self.watched.push(type_of(data.instruction.operands()[0])),
                _ => {}
            },
        }
    }

    /// An object's address gives it away, unless it is only compared, as by `===`, before any other object could take
    /// its place. `recent` holds the addresses that were taken since the last chance of that.
    fn identities(&mut self, func: &Function, inst: Inst, recent: &mut SmallVec<[Value; 4]>) {
        let instruction = &func[inst].instruction;
        let compares = matches!(instruction, Instruction::Builtin { op: BuiltinOp::Eq | BuiltinOp::Ne, .. });
        instruction.for_each_operand(|operand| {
            if let Some(&Instruction::RefToRawPointer { value, .. }) = func.defining_instruction(operand)
                && !(compares && recent.contains(&operand))
            {
                self.watched.push(func[value].ty);
            }
        });
        if let Instruction::RefToRawPointer { .. } = instruction {
            recent.push(func.result(inst));
        } else if instruction.effects().intersects(Effects::ALLOCATES | Effects::CALLS | Effects::TERMINATES) {
            recent.clear();
        }
    }

    /// The hierarchy already says what a class type may be, so a cast to one tells nothing new.
    fn cast(&mut self, from: Type, to: Type, declarations: &Declarations) {
        if declarations.class(to).is_none() {
            self.disguises.push((to, from));
        }
        if to.as_function().is_some() && from.as_function().is_some() {
            self.targets.push((Code::of_type(to), Code::of_type(from)));
        }
    }
}

fn is_allocation(func: &Function, mut object: Value) -> bool {
    use Instruction::*;
    loop {
        object = match func.defining_instruction(object) {
            Some(AllocRef { .. } | AllocRefDynamic { .. } | AllocBox { .. } | AllocExistentialBox { .. }) => {
                return true;
            }
            Some(&(BeginBorrow { value } | CopyValue { value } | MoveValue { value } | Upcast { value, .. })) => value,
            _ => return false,
        };
    }
}

fn is_constant(region: Region, declarations: &Declarations) -> bool {
    let Region::Field(class, index) = region else { return false };
    declarations.fields(class).is_some_and(|fields| fields[index as usize].is_let)
}
