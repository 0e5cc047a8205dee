//! Finds how each value of a loop changes from turn to turn, and from that whether its turns can be taken together.

use cranelift_codegen::flowgraph::ControlFlowGraph;
use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, Function, Inst, InstructionData, Opcode, Value};
use rustc_hash::FxHashMap;

use super::VECTOR_BYTES;
use crate::polish::dead_code::has_effect;
use crate::polish::literal;

/// Each takes a register, and a test against each store.
const MOST_ACCESSES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// A scalar to which each turn adds this much, with wrapping.
    Stepping(i64),
    /// One lane for each turn.
    Lanes,
    /// The outcome of a comparison, as all ones or all zeros in each lane.
    Mask,
    /// The outcome of any other comparison, which only the branch may use.
    Test,
    /// A [`Variable::Total`], before or after a turn's term. Nothing else in the loop may use it.
    Total,
}

/// A parameter of the header.
#[derive(Clone, Copy)]
pub enum Variable {
    Counter {
        step: i64,
    },
    /// Each turn combines it with one term, by an operation for which the order of the terms does not matter.
    Total {
        opcode: Opcode,
        next: Value,
    },
}

const FIXED: Shape = Shape::Stepping(0);

pub struct Access {
    pub address: Value,
    pub offset: i32,
    pub is_store: bool,
}

/// The loop goes on while this comparison holds. The counter steps towards the limit by one.
pub struct Test {
    pub relation: IntCC,
    pub counter: Value,
    pub limit: Value,
    pub rises: bool,
}

pub struct Plan {
    pub header: Block,
    /// The branches into the loop.
    pub entries: Vec<Inst>,
    pub variables: Vec<(Value, Variable)>,
    pub test: Test,
    /// The instructions that give counters, addresses and values that never change. They have no effects.
    pub scalars: Vec<Inst>,
    /// Those that are done in lanes.
    pub vectors: Vec<Inst>,
    /// In the order of the body.
    pub accesses: Vec<Access>,
    /// How far every address moves in a turn: the size of a lane, or its negative.
    pub stride: i64,
}

impl Plan {
    /// The loop is its header alone, or that and a latch.
    pub fn new(func: &Function, cfg: &ControlFlowGraph, header: Block) -> Option<Self> {
        let (dfg, layout) = (&func.dfg, &func.layout);
        let branch = layout.last_inst(header).filter(|_| !layout.is_cold(header))?;
        let InstructionData::Brif { arg: condition, blocks: arms, .. } = dfg.insts[branch] else { return None };
        let way_back = |arm: usize| {
            let latch = arms[arm].block(&dfg.value_lists);
            if latch == header {
                return Some((arm, None, arms[arm]));
            }
            let InstructionData::Jump { destination, .. } = dfg.insts[layout.last_inst(latch)?] else { return None };
            let is_private = dfg.block_params(latch).is_empty() && cfg.pred_iter(latch).count() == 1;
            (is_private && destination.block(&dfg.value_lists) == header).then_some((arm, Some(latch), destination))
        };
        let (arm, latch, back) = way_back(0).xor(way_back(1))?;

        let pairs = dfg.block_params(header).iter().zip(back.args(&dfg.value_lists));
        let variables = pairs.map(|(&param, next)| Some((param, Variable::of(func, param, next.as_value()?)?)));
        let variables: Vec<_> = variables.collect::<Option<_>>()?;
        let mut body = Body { func, shapes: FxHashMap::default(), accesses: Vec::new() };
        for &(param, variable) in &variables {
            match variable {
                Variable::Counter { step } => body.shapes.extend([(param, Shape::Stepping(step))]),
                Variable::Total { next, .. } => body.shapes.extend([param, next].map(|value| (value, Shape::Total))),
            }
        }
        let (mut scalars, mut vectors) = (Vec::new(), Vec::new());
        let insts = |block| layout.block_insts(block).filter(|&inst| !dfg.insts[inst].opcode().is_terminator());
        for inst in std::iter::once(header).chain(latch).flat_map(insts) {
            match body.classify(inst)? {
                Shape::Stepping(_) => scalars.push(inst),
                Shape::Lanes | Shape::Mask | Shape::Total => vectors.push(inst),
                Shape::Test => {}
            }
        }

        let entries = cfg.pred_iter(header).filter(|from| from.block != latch.unwrap_or(header));
        let entries = entries.map(|from| from.inst).collect();
        let (test, stride) = (body.test(condition, arm == 0)?, body.stride(&vectors)?);
        Some(Self { header, entries, variables, test, scalars, vectors, accesses: body.accesses, stride })
    }
}

impl Variable {
    fn of(func: &Function, param: Value, next: Value) -> Option<Self> {
        use Opcode::*;
        let (opcode, term) = match func.dfg.insts[func.dfg.value_def(next).inst()?] {
            InstructionData::Binary { opcode, args: [left, term] } if left == param => (opcode, term),
            InstructionData::Binary { opcode, args: [term, right] } if right == param && opcode != Isub => {
                (opcode, term)
            }
            _ => return None,
        };
        let is_word = func.dfg.value_type(param) == I64;
        match (opcode, literal(func, term)) {
            (Iadd, Some(step)) if is_word => Some(Self::Counter { step }),
            (Isub, Some(step)) if is_word => Some(Self::Counter { step: step.wrapping_neg() }),
            // Comparing two words in lanes takes as long as comparing them in turn.
            (Smin | Smax | Umin | Umax, _) if is_word => None,
            (Iadd | Band | Bor | Bxor | Smin | Smax | Umin | Umax, _) => Some(Self::Total { opcode, next }),
            _ => None,
        }
    }
}

struct Body<'a> {
    func: &'a Function,
    /// Of the values that the loop defines.
    shapes: FxHashMap<Value, Shape>,
    accesses: Vec<Access>,
}

impl Body<'_> {
    fn shape(&self, value: Value) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(FIXED)
    }

    fn classify(&mut self, inst: Inst) -> Option<Shape> {
        let shape = self.step_of(inst).map(Shape::Stepping).or_else(|| self.vector_shape(inst))?;
        self.shapes.extend(self.func.dfg.inst_results(inst).iter().map(|&result| (result, shape)));
        Some(shape)
    }

    /// What each turn adds to the result of an instruction that has no effect, if that is always the same.
    fn step_of(&self, inst: Inst) -> Option<i64> {
        let dfg = &self.func.dfg;
        let (opcode, args) = (dfg.insts[inst].opcode(), dfg.inst_args(inst));
        let step = |value| if let Shape::Stepping(step) = self.shape(value) { Some(step) } else { None };
        match (opcode, args) {
            _ if opcode.can_load() || has_effect(self.func, inst) => None,
            _ if args.iter().all(|&arg| self.shape(arg) == FIXED) => Some(0),
            (Opcode::Iadd, &[left, right]) => Some(step(left)?.wrapping_add(step(right)?)),
            (Opcode::Isub, &[left, right]) => Some(step(left)?.wrapping_sub(step(right)?)),
            (Opcode::Ineg, &[operand]) => Some(step(operand)?.wrapping_neg()),
            (Opcode::Imul, &[left, right]) => Some(step(left)?.wrapping_mul(literal(self.func, right)?)),
            (Opcode::Ishl, &[left, right]) => Some(step(left)?.wrapping_shl(literal(self.func, right)? as u32)),
            _ => None,
        }
    }

    fn vector_shape(&mut self, inst: Inst) -> Option<Shape> {
        use Opcode::*;
        let dfg = &self.func.dfg;
        let (data, args) = (dfg.insts[inst], dfg.inst_args(inst));
        let are_data = |values: &[Value]| values.iter().all(|&value| matches!(self.shape(value), Shape::Lanes | FIXED));
        let is_possible = match data.opcode() {
            _ if dfg.inst_results(inst).iter().any(|&result| self.shape(result) == Shape::Total) => {
                return args.iter().any(|&term| self.shape(term) == Shape::Lanes).then_some(Shape::Total);
            }
            Load | Store => {
                let (&address, stored) = args.split_last()?;
                let (offset, is_store, is_data) = (data.load_store_offset()?, !stored.is_empty(), are_data(stored));
                self.accesses.push(Access { address, offset, is_store });
                is_data
            }
            Icmp | Fcmp => return Some(if are_data(args) { Shape::Mask } else { Shape::Test }),
            Select => self.shape(args[0]) == Shape::Mask && are_data(&args[1..]),
            Ishl | Ushr | Sshr => self.shape(args[0]) == Shape::Lanes && self.shape(args[1]) == FIXED,
            // The machine multiplies no other lanes in one instruction.
            Imul => are_data(args) && matches!(dfg.ctrl_typevar(inst).bits(), 16 | 32),
            Iadd | Isub | Ineg | Band | Bor | Bxor | Bnot | Smin | Smax | Umin | Umax => are_data(args),
            Fadd | Fsub | Fmul | Fdiv | Fneg | Fabs | Sqrt => are_data(args),
            _ => false,
        };
        is_possible.then_some(Shape::Lanes)
    }

    fn test(&self, condition: Value, goes_on_if: bool) -> Option<Test> {
        use IntCC::*;
        let dfg = &self.func.dfg;
        let InstructionData::IntCompare { cond, args: [left, right], .. } =
            dfg.insts[dfg.value_def(condition).inst()?]
        else {
            return None;
        };
        let relation = if goes_on_if { cond } else { cond.complement() };
        let (relation, counter, limit) =
            if self.shape(right) == FIXED { (relation, left, right) } else { (relation.swap_args(), right, left) };
        let rises = match (relation.unsigned(), self.shape(counter), self.shape(limit)) {
            (UnsignedLessThan | UnsignedLessThanOrEqual | NotEqual, Shape::Stepping(1), FIXED) => true,
            (UnsignedGreaterThan | UnsignedGreaterThanOrEqual | NotEqual, Shape::Stepping(-1), FIXED) => false,
            _ => return None,
        };
        Some(Test { relation, counter, limit, rises })
    }

    /// All lanes must have one size, and all addresses move by that much, and the same way.
    fn stride(&self, vectors: &[Inst]) -> Option<i64> {
        let shape = self.shape(self.accesses.first()?.address);
        let Shape::Stepping(stride) = shape else { return None };
        let fits = |&inst: &Inst| {
            let size = self.func.dfg.ctrl_typevar(inst).bytes();
            u64::from(size) == stride.unsigned_abs() && size < VECTOR_BYTES
        };
        let is_in_step = self.accesses.iter().all(|access| self.shape(access.address) == shape);
        (is_in_step && vectors.iter().all(fits) && self.accesses.len() <= MOST_ACCESSES).then_some(stride)
    }
}
