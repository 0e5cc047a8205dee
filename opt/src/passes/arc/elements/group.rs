//! The values through which a function reaches some buffers that nothing else can reach.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{
    BuiltinOp, Declarations, Effects, Function, FunctionAttributes, Inst, Instruction, LoadQualifier, Module,
    OrderedSet, Ownership, StoreQualifier, Symbol, Type, Value, ValueList,
};
use smallvec::smallvec;

use super::twin::Twins;
use crate::Editor;

/// A larger group is left alone.
const MOST_MEMBERS: usize = 2048;
/// A heuristic: a longer function is not copied to work on the twins.
const LONGEST_HELPER: usize = 400;

/// Buffers that may take each other's place, as when an array grows, with all that holds them or points into them.
pub struct Group {
    /// An instruction that makes one of the buffers.
    pub origin: Inst,
    twins: Twins,
    pub members: OrderedSet<Value>,
    /// Every instruction that defines or uses a member.
    pub insts: OrderedSet<Inst>,
    /// The twins of the functions that the buffers are passed to, and of the types of those that are made.
    pub helpers: Vec<Function>,
    pub buffers: OrderedSet<Type>,
}

impl Group {
    /// The groups of those buffers which stay in the function.
    pub fn all(func: &Editor<'_>, module: &Module, origins: &[Inst]) -> Vec<Self> {
        let (mut groups, mut tried) = (Vec::new(), FxHashMap::<Type, FxHashSet<Value>>::default());
        for &origin in origins {
            let buffer = func.result(origin);
            let Some(element) = func.declarations.tail_type(func[buffer].ty) else { continue };
            let tried = tried.entry(element).or_default();
            let Some(twins) = Twins::new(element, func.declarations).filter(|_| !tried.contains(&buffer)) else {
                continue;
            };
            let mut group = Self::new(origin, twins, [buffer]);
            let is_local = group.grow(func, false).and_then(|()| group.adopt_helpers(func, module)).is_some();
            tried.extend(&group.members);
            groups.extend(is_local.then_some(group));
        }
        groups
    }

    fn new(origin: Inst, twins: Twins, members: impl IntoIterator<Item = Value>) -> Self {
        let (insts, helpers, buffers) = Default::default();
        Self { origin, twins, members: members.into_iter().collect(), insts, helpers, buffers }
    }

    /// The stores of counted values into the elements, each with its value.
    pub fn stores(&self, func: &Editor<'_>) -> impl Iterator<Item = (Inst, Value)> {
        self.insts.iter().filter_map(|&inst| match func[inst].instruction {
            Instruction::Store { value, .. } if func[value].ownership != Ownership::None => {
                (!self.members.contains(&value)).then_some((inst, value))
            }
            _ => None,
        })
    }

    fn is_holder(&self, func: &Editor<'_>, value: Value) -> bool {
        self.twins.of_holder(func[value].ty, func.declarations).is_some()
    }

    /// Adds all that must change type along with the members. Only a helper may take or return one.
    fn grow(&mut self, func: &Editor<'_>, is_helper: bool) -> Option<()> {
        let mut next = 0;
        while let Some(&member) = self.members.get_index(next) {
            next += 1;
            (next <= MOST_MEMBERS).then_some(())?;
            let definition = func.defining_inst(member).or_else(|| func.defining_terminator(member));
            if definition.is_none() && !(is_helper && func.params(func.entry()).contains(&member)) {
                let inputs = func.phi_inputs(member).filter(|_| self.is_holder(func, member))?;
                self.members.extend(inputs.into_iter().map(|input| input.1));
            }
            for &inst in definition.iter().chain(func.users(member)) {
                let tied = match func[inst].instruction {
                    Instruction::Br { .. } => func.phis_receiving(inst, member).chain([member]).collect(),
                    Instruction::Return { value } if is_helper && self.is_holder(func, value) => smallvec![value],
                    _ => self.tied_by(func, inst)?,
                };
                tied.contains(&member).then_some(())?;
                self.members.extend(tied);
                self.insts.insert(inst);
            }
        }
        Some(())
    }

    /// The operands and results of an instruction that are in one group, if it can work on twins.
    fn tied_by(&self, func: &Editor<'_>, inst: Inst) -> Option<ValueList> {
        use Instruction::*;
        let instruction = &func[inst].instruction;
        let mut values = instruction.operands();
        values.extend(func[inst].results.iter().copied().chain(func.forwarded_values(inst)));
        values.retain(|value| func[*value].ty.is_address() || !func.is_trivial(func[*value].ty));
        let holders = values.iter().filter(|&&value| self.is_holder(func, value)).count();
        match *instruction {
            RefElementAddr { object, .. } => self.is_holder(func, object).then(|| smallvec![object]),
            RefTailAddr { object, element } => {
                let is_plain = func.declarations.tail_type(func[object].ty) == Some(element);
                (is_plain && self.is_holder(func, object)).then_some(values)
            }
            AddressToPointer { value: from, .. } | IndexRawPointer { pointer: from, .. } => {
                Some(smallvec![from, func.result(inst)])
            }
            Builtin { op: BuiltinOp::CopyArray | BuiltinOp::MoveArray | BuiltinOp::DestroyArray, ref args, .. } => {
                args.split_last().map(|(_, pointers)| ValueList::from_slice(pointers))
            }
            // These work within an element.
            Load { address, .. }
            | LoadBorrow { address }
            | LoadLent { address }
            | Store { address, .. }
            | DestroyAddr { address }
                if holders == 0 =>
            {
                Some(smallvec![address])
            }
            IndexAddr { .. } | StructElementAddr { .. } | TupleElementAddr { .. } if holders == 0 => Some(values),

            _ if holders < values.len() => None,
            AllocRef { .. } | EmptyRef { .. } | AllocStack { .. } | DeallocStack { .. } | Apply { .. } => Some(values),
            CopyValue { .. } | MoveValue { .. } | DestroyValue { .. } | BeginBorrow { .. } | EndBorrow { .. } => {
                Some(values)
            }
            FixLifetime { .. } | DebugValue { .. } | IsUnique { .. } | BeginCowMutation { .. } => Some(values),
            Load { .. } | LoadBorrow { .. } | LoadLent { .. } | Store { .. } | DestroyAddr { .. } => Some(values),
            Struct { .. } | StructExtract { .. } | DestructureStruct { .. } | StructElementAddr { .. } => Some(values),
            Enum { .. } | UncheckedEnumData { .. } | SwitchEnum { .. } | IndexAddr { .. } => Some(values),
            _ => None,
        }
    }

    /// Makes a twin of each function that a member is passed to or comes from.
    fn adopt_helpers(&mut self, func: &Editor<'_>, module: &Module) -> Option<()> {
        let mut names = OrderedSet::<Symbol>::default();
        for &inst in &self.insts {
            match func[inst].instruction {
                Instruction::Apply { callee, .. } => _ = names.insert(func.direct_callee(callee)?),
                Instruction::AllocRef { ty, .. } | Instruction::EmptyRef { ty } => {
                    let has_code =
                        module.vtable(ty).is_some_and(|table| table.deinit.is_some() || !table.methods.is_empty());
                    self.buffers.insert(self.twins.of_holder(ty, func.declarations).filter(|_| !has_code)?);
                }
                _ => {}
            }
        }
        names.into_iter().try_for_each(|name| self.adopt(module.functions.get(&name)?, module))
    }

    /// A helper touches nothing but the buffers, and moves their elements only in bulk.
    fn adopt(&mut self, original: &Function, module: &Module) -> Option<()> {
        let is_plain =
            original.has_body() && original.has_ownership() && original.all_insts().nth(LONGEST_HELPER).is_none();
        let mut helper = is_plain.then(|| original.clone())?;
        let func = Editor::new(&mut helper, &module.declarations);
        let values = func.block_order.iter().flat_map(|&block| func.defined_in(block));
        let counted: Vec<Value> =
            values.filter(|&value| !func[value].ty.is_address() && !func.is_trivial(func[value].ty)).collect();
        let addresses = func.params(func.entry()).iter().copied().filter(|&param| func[param].ty.is_address());
        let mut inner = Self::new(self.origin, self.twins, counted.iter().copied().chain(addresses));
        inner.members.iter().all(|&member| self.is_holder(&func, member)).then_some(())?;
        inner.grow(&func, true)?;
        let is_harmless = |inst: Inst| match func[inst].instruction {
            Instruction::Apply { callee, .. } => {
                let callee = func.direct_callee(callee).and_then(|name| module.functions.get(&name));
                !inner.insts.contains(&inst) && callee.is_some_and(only_computes)
            }
            ref other => inner.insts.contains(&inst) || !other.effects().intersects(Effects::CALLS | Effects::RELEASES),
        };
        let moves_words = |inst: Inst| inner.insts.contains(&inst) || !is_bulk(&func[inst].instruction);
        func.all_insts().all(|inst| is_harmless(inst) && moves_words(inst)).then_some(())?;
        inner.adopt_helpers(&func, module)?;
        inner.stop_counting(&mut Editor::new(&mut helper, &module.declarations));
        inner.retype(&mut helper, &module.declarations);
        (helper.name, helper.ty) =
            (self.twins.of_name(helper.name), self.twins.of_function(helper.ty, &module.declarations));
        helper.attributes.remove(FunctionAttributes::EXPORTED);
        crate::lowering::ownership::lower_function(&mut helper, &module.declarations);
        self.buffers.extend(inner.buffers);
        self.helpers.push(helper);
        Some(())
    }

    /// Makes each value give up its count as it goes into an element, and get one as it comes out.
    pub fn stop_counting(&self, func: &mut Editor<'_>) {
        for &inst in &self.insts {
            match func[inst].instruction {
                Instruction::Load { address, qualifier: LoadQualifier::Take } if !self.is_holder(func, address) => {
                    func.set(inst, Instruction::Load { address, qualifier: LoadQualifier::Copy });
                }
                Instruction::Store { value, address, .. } if !self.is_holder(func, address) => {
                    func.set(inst, Instruction::Store { value, address, qualifier: StoreQualifier::Init });
                    func.build(func.after(inst), |builder| builder.destroy(value));
                }
                Instruction::DestroyAddr { address } if !self.is_holder(func, address) => func.remove(inst),
                _ => {}
            }
        }
    }

    /// The addresses of elements keep their types, so that values go in and out without a cast.
    pub fn retype(&self, func: &mut Function, declarations: &Declarations) {
        let holder = |ty: &mut Type| *ty = self.twins.of_holder(*ty, declarations).unwrap_or(*ty);
        self.members.iter().for_each(|&member| holder(&mut func[member].ty));
        for &inst in &self.insts {
            match &mut func[inst].instruction {
                Instruction::Builtin { substitutions, .. } => {
                    substitutions[0] =
                        self.twins.of_content(substitutions[0], declarations).unwrap_or(substitutions[0]);
                }
                &mut Instruction::Apply { callee, .. } => self.call_twin(func, declarations, inst, callee),
                other => other.for_each_type_mut(holder),
            }
        }
    }

    fn call_twin(&self, func: &mut Function, declarations: &Declarations, call: Inst, original: Value) {
        let name = self.twins.of_name(func.direct_callee(original).expect("a helper is called directly"));
        let ty = self.twins.of_function(func[original].ty, declarations);
        let twin = silo_ir::Builder::before(func, declarations, call).value(Instruction::FunctionRef { name, ty });
        if let Instruction::Apply { callee, .. } = &mut func[call].instruction {
            *callee = twin;
        }
    }
}

fn is_bulk(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Builtin { op: BuiltinOp::CopyArray | BuiltinOp::MoveArray, .. })
}

fn only_computes(func: &Function) -> bool {
    let is_quiet = |inst: Inst| (func[inst].instruction.effects() - Effects::TRAPS - Effects::TERMINATES).is_empty();
    func.has_body() && func.all_insts().all(is_quiet)
}
