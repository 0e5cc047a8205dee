//! Replaces the loads of a global that only ever holds one constant.
//!
//! ```text
//! @main:  store (integer_literal 300) to @rounds
//! @run:   %n = load @rounds                        =>   %n = integer_literal 300
//! ```
//!
//! The only write must be a store in the entry point that comes before every read: no code that can run without
//! passing the store, callees included, may name the global. A constant may be computed from earlier ones, and cannot
//! trap where it is repeated, because it did not before the store. Linear in the program.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::{Cfg, Dominators};
use silo_ir::{Block, Builder, Effects, Function, Inst, Instruction, Module, Ownership, Symbol, Value};

use super::super::Plans;
use super::{GlobalUse, by_global, entry_point, initialises, uses_in};
use crate::analysis::{Access, Base, Place, Reach, Step};
use crate::{Editor, Log};

/// Each read gets a copy of the constant, so a large one is better left in memory.
const MAX_INSTRUCTIONS: usize = 24;

/// An instruction, and what stands for each of its operands.
#[derive(Clone)]
struct Constant {
    instruction: Instruction,
    operands: Vec<Constant>,
}

type Constants = FxHashMap<Symbol, Constant>;

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    let Some(main) = entry_point(module) else { return };
    let uses = Plans::new(module, uses_in);
    let only_store = |(global, uses): (Symbol, Vec<(usize, GlobalUse)>)| {
        let mut writes = uses.into_iter().filter(|(_, used)| used.access != Access::READ);
        let (function, store) = writes.next().filter(|_| writes.next().is_none())?;
        (function == main && initialises(&module.functions[main], store)).then_some((store.inst, global))
    };
    let stores = by_global(&uses).into_iter().filter_map(only_store).collect();
    let constants = find_constants(module, main, &stores, &uses);

    let loads = uses.retain(module, |func, used| {
        constants.contains_key(&used.global)
            && loaded(func, used.inst, &constants).is_some()
            && log.allow(func[used.inst].location, format_args!("`{}` is constant", used.global))
    });
    loads.apply(module, |editor, loads| loads.into_iter().for_each(|load| replace(editor, load.inst, &constants)));
}

/// Walks the entry point so that each store is met after all the code that it does not dominate.
fn find_constants(
    module: &Module,
    main: usize,
    stores: &FxHashMap<Inst, Symbol>,
    uses: &Plans<GlobalUse>,
) -> Constants {
    let func = &module.functions[main];
    let uses: FxHashMap<_, _> = uses.0.iter().map(|(index, uses)| (module.functions[*index].name, uses)).collect();
    let own_uses = uses.get(&func.name).copied().into_iter().flatten();
    let mut reads_in_main = FxHashMap::<Inst, Vec<Symbol>>::default();
    own_uses.for_each(|used| reads_in_main.entry(used.inst).or_default().push(used.global));

    let (mut constants, mut read, mut reach) = (Constants::default(), FxHashSet::default(), Reach::new(module));
    for (block, is_on_spine) in spine_order(func, stores) {
        for inst in func.insts(block) {
            reach.add_instruction(&func[inst].instruction);
            if let Some(&global) = stores.get(&inst).filter(|_| is_on_spine) {
                let reached = reach.by_ref().filter_map(|callee| uses.get(&callee.name).copied());
                read.extend(reached.flatten().map(|used| used.global));
                let (stored, mut budget) = (func[inst].instruction.operands()[0], MAX_INSTRUCTIONS);
                let constant = evaluate(func, stored, &constants, &mut budget).filter(|_| !read.contains(&global));
                constants.extend(constant.map(|constant| (global, constant)));
            }
            read.extend(reads_in_main.remove(&inst).unwrap_or_default());
        }
    }
    constants
}

/// The blocks, each with whether it is on the *spine*: the dominators of the last store. A block of the spine
/// dominates all that come after it.
fn spine_order(func: &Function, stores: &FxHashMap<Inst, Symbol>) -> Vec<(Block, bool)> {
    let cfg = Cfg::new(func);
    let Some(last) = stores.keys().filter_map(|&store| func.block_of(store)).max_by_key(|&block| cfg.rank(block))
    else {
        return Vec::new();
    };
    let dominators = Dominators::new(&cfg);
    let mut spine: Vec<_> = dominators.ancestors(last).collect();
    spine.reverse();
    let mut order = Vec::new();
    for pair in spine.windows(2) {
        order.push((pair[0], true));
        let branches = dominators.children(pair[0]).iter().filter(|&&child| child != pair[1]);
        order.extend(branches.flat_map(|&child| dominators.subtree(child)).map(|&block| (block, false)));
    }
    order.push((last, true));
    order
}

fn evaluate(func: &Function, value: Value, known: &Constants, budget: &mut usize) -> Option<Constant> {
    use Instruction::*;
    let inst = func.defining_inst(value)?;
    if let Some(constant) = loaded(func, inst, known) {
        *budget = budget.checked_sub(constant.size())?;
        return Some(constant);
    }
    let instruction = &func[inst].instruction;
    let is_pure = match instruction {
        IntegerLiteral { .. } | FloatLiteral { .. } | Metatype { .. } | FunctionRef { .. } | EmptyRef { .. } => true,
        Struct { .. } | Tuple { .. } | Enum { .. } | StructExtract { .. } | TupleExtract { .. } => true,
        StringLiteral { .. } | ThinToThickFunction { .. } | ValueToBridgeObject { .. } => true,
        UncheckedTrivialBitCast { .. } => true,
        Builtin { op, .. } => Effects::TRAPS.contains(op.effects()),
        _ => false,
    };
    *budget = budget.checked_sub(1).filter(|_| is_pure && func[value].ownership == Ownership::None)?;
    let operands = instruction.operands().into_iter().map(|operand| evaluate(func, operand, known, budget));
    Some(Constant { instruction: instruction.clone(), operands: operands.collect::<Option<_>>()? })
}

/// What an instruction gives, if it loads a constant global or a field of one.
fn loaded(func: &Function, inst: Inst, known: &Constants) -> Option<Constant> {
    let (Instruction::Load { address, .. } | Instruction::LoadBorrow { address }) = func[inst].instruction else {
        return None;
    };
    let Place { base: Base::Global(global), path } = Place::of(func, address) else { return None };
    let field_of = |constant: &'_ Constant, step| match (&constant.instruction, step) {
        (Instruction::Struct { .. } | Instruction::Tuple { .. }, Step::Field(index)) => Some(index as usize),
        _ => None,
    };
    path.into_iter().try_fold(known.get(&global)?, |whole, step| whole.operands.get(field_of(whole, step)?)).cloned()
}

impl Constant {
    fn size(&self) -> usize {
        1 + self.operands.iter().map(Self::size).sum::<usize>()
    }

    fn build(mut self, builder: &mut Builder<'_>) -> Value {
        let mut operands = self.operands.into_iter();
        self.instruction.for_each_operand_mut(|operand| {
            *operand = operands.next().expect("each operand has a constant").build(builder);
        });
        builder.value(self.instruction)
    }
}

fn replace(editor: &mut Editor<'_>, load: Inst, constants: &Constants) {
    let Some(constant) = loaded(editor, load, constants) else { return };
    let result = editor.result(load);
    let users = editor.users(result).to_vec();
    let ends = |user: &Inst| editor[*user].instruction == Instruction::EndBorrow { value: result };
    let (ends, others): (Vec<Inst>, Vec<Inst>) = users.into_iter().partition(ends);
    // A borrow that a block parameter continues needs its scope.
    if editor.opens_borrow_scope(result) && others.iter().any(|&user| editor[user].instruction.edges().next().is_some())
    {
        return;
    }
    ends.into_iter().for_each(|end| editor.remove(end));
    let value = editor.before(load, |builder| constant.build(builder));
    editor.replace_inst(load, value);
}
