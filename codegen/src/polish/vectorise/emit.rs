//! Writes the vector loop that a [`Plan`] allows, and the tests before it.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    Block, BlockArg, Function, Inst, InstBuilder, InstructionData, MemFlagsData, Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

use super::VECTOR_BYTES;
use super::plan::{Plan, Test, Variable};

/// With fewer turns in a round, the branch would be a large part of it.
const LEAST_ROUND: i64 = 4;
/// With fewer turns than this in all, the tests would cost what the vectors save.
const LEAST_TURNS: i64 = 12;
/// A vector's size would be enough, but a load that straddles two recent stores stalls.
const LEAST_SEPARATION: i64 = 128;

pub fn vector_loop(func: &mut Function, plan: &Plan) {
    let [entry, checks, start, body, done] = [(); 5].map(|()| {
        let block = func.dfg.make_block();
        func.layout.insert_block(block, plan.header);
        block
    });
    plan.entries.iter().for_each(|&branch| func.rewrite_branch_destination(branch, plan.header, entry));
    let dfg = &mut func.dfg;
    let mut like = |param| dfg.append_block_param(entry, dfg.value_type(param));
    let first: FxHashMap<_, _> = plan.variables.iter().map(|&(param, _)| (param, like(param))).collect();
    let unchanged: Vec<_> = func.dfg.block_params(entry).iter().copied().map(BlockArg::from).collect();
    let mut writer = Writer { at: FuncCursor::new(func).at_bottom(entry), plan, first, start, vectors: <_>::default() };
    let lanes = writer.lanes();
    let round = lanes.max(LEAST_ROUND);

    plan.scalars.iter().for_each(|&inst| writer.copy_scalar(inst));
    let (spare_turns, are_enough) = writer.spare_turns(round.max(LEAST_TURNS));
    writer.at.ins().brif(are_enough, checks, &[], plan.header, &unchanged);

    writer.at.goto_bottom(checks);
    let overlaps = writer.overlaps();
    writer.at.ins().brif(overlaps, plan.header, &unchanged, start, &[]);

    writer.at.goto_bottom(start);
    let turns = writer.at.ins().band_imm_s(spare_turns, -round);
    let end = writer.times(turns, plan.stride);
    writer.rounds(body, round, end, done);

    writer.at.goto_bottom(done);
    let resumed: Vec<_> = plan.variables.iter().map(|&variable| writer.after(turns, variable).into()).collect();
    writer.at.ins().jump(plan.header, &resumed);
}

struct Writer<'a> {
    at: FuncCursor<'a>,
    plan: &'a Plan,
    /// The block that leads to the vector loop.
    start: Block,
    /// What each scalar of the loop is in its first turn.
    first: FxHashMap<Value, Value>,
    vectors: FxHashMap<Value, Value>,
}

impl Writer<'_> {
    fn lanes(&self) -> i64 {
        i64::from(VECTOR_BYTES) / self.plan.stride.abs()
    }

    fn vector_type(&self, lane: Type) -> Type {
        lane.by(self.lanes() as u32).expect("a lane is smaller than a vector")
    }

    fn first(&self, scalar: Value) -> Value {
        self.first.get(&scalar).copied().unwrap_or(scalar)
    }

    fn times(&mut self, value: Value, factor: i64) -> Value {
        if factor == 1 { value } else { self.at.ins().imul_imm_s(value, factor) }
    }

    fn copy_scalar(&mut self, inst: Inst) {
        let args: Vec<_> = self.at.func.dfg.inst_args(inst).iter().map(|&arg| self.first(arg)).collect();
        let copy = self.at.func.dfg.clone_inst(inst);
        self.at.insert_inst(copy);
        let dfg = &mut self.at.func.dfg;
        dfg.inst_args_mut(copy).copy_from_slice(&args);
        self.first.extend(dfg.inst_results(inst).iter().copied().zip(dfg.inst_results(copy).iter().copied()));
    }

    /// A number of turns, and whether it is at least `least` and the loop is sure to go on after that many.
    fn spare_turns(&mut self, least: i64) -> (Value, Value) {
        let Test { relation, counter, limit, rises } = self.plan.test;
        let (counter, limit) = (self.first(counter), self.first(limit));
        let turns = if rises { self.at.ins().isub(limit, counter) } else { self.at.ins().isub(counter, limit) };
        let goes_on = self.at.ins().icmp(relation, counter, limit);
        let are_many = self.at.ins().icmp_imm_s(IntCC::SignedGreaterThanOrEqual, turns, least);
        (turns, self.at.ins().band(goes_on, are_many))
    }

    /// Whether an access runs a little ahead of one that stands before it in the body, and either is a store.
    fn overlaps(&mut self) -> Value {
        let accesses = &self.plan.accesses;
        let mut any = self.at.ins().iconst(I8, 0);
        for (index, later) in accesses.iter().enumerate() {
            for earlier in accesses[..index].iter().filter(|earlier| earlier.is_store || later.is_store) {
                let (low, high) = if self.plan.stride > 0 { (earlier, later) } else { (later, earlier) };
                let (from, to) = (self.first(low.address), self.first(high.address));
                let gap = self.at.ins().isub(to, from);
                // One less, so that the same address passes.
                let gap = self.at.ins().iadd_imm_s(gap, i64::from(high.offset) - i64::from(low.offset) - 1);
                let is_close = self.at.ins().icmp_imm_s(IntCC::UnsignedLessThan, gap, LEAST_SEPARATION - 1);
                any = self.at.ins().bor(any, is_close);
            }
        }
        any
    }

    /// Ends the current block, and writes the loop that takes `round` turns at a time until the addresses have moved
    /// by `end`.
    fn rounds(&mut self, body: Block, round: i64, end: Value, done: Block) {
        let plan = self.plan;
        let totals = plan.variables.iter().filter_map(|&(param, variable)| match variable {
            Variable::Total { opcode, next } => Some((param, opcode, next)),
            Variable::Counter { .. } => None,
        });
        let distance = self.at.func.dfg.append_block_param(body, I64);
        let mut args = vec![self.at.ins().iconst(I64, 0).into()];
        for (total, opcode, _) in totals.clone() {
            // The first value is combined with the lanes at the end, so they start with what adds nothing to it.
            let (ty, first) = (self.at.func.dfg.value_type(total), self.first(total));
            let idle = if matches!(opcode, Opcode::Iadd | Opcode::Bxor) { self.at.ins().iconst(ty, 0) } else { first };
            let ty = self.vector_type(ty);
            args.push(self.at.ins().splat(ty, idle).into());
            self.vectors.insert(total, self.at.func.dfg.append_block_param(body, ty));
        }
        self.at.ins().jump(body, &args);

        self.at.goto_bottom(body);
        for turn in (0..round).step_by(self.lanes() as usize) {
            plan.vectors.iter().for_each(|&inst| self.widen(inst, distance, turn));
            totals.clone().for_each(|(total, _, next)| _ = self.vectors.insert(total, self.vectors[&next]));
        }
        let distance = self.at.ins().iadd_imm_s(distance, round * plan.stride);
        let is_done = self.at.ins().icmp(IntCC::Equal, distance, end);
        let args = std::iter::once(distance).chain(totals.map(|(total, ..)| self.vectors[&total]));
        self.at.ins().brif(is_done, done, &[], body, &args.map(BlockArg::from).collect::<Vec<_>>());
    }

    /// The value of a variable once the vector loop has taken its turns.
    fn after(&mut self, turns: Value, (param, variable): (Value, Variable)) -> Value {
        let first = self.first(param);
        match variable {
            Variable::Counter { step } => {
                let moved = self.times(turns, step);
                self.at.ins().iadd(first, moved)
            }
            Variable::Total { opcode, .. } => (0..self.lanes() as u8).fold(first, |total, lane| {
                let term = self.at.ins().extractlane(self.vectors[&param], lane);
                self.binary(opcode, total, term)
            }),
        }
    }

    fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        let ty = self.at.func.dfg.value_type(left);
        let (inst, dfg) = self.at.ins().Binary(opcode, ty, left, right);
        dfg.first_result(inst)
    }

    /// A value that has no vector yet is the same in every turn.
    fn vector(&mut self, value: Value) -> Value {
        let (scalar, ty) = (self.first(value), self.vector_type(self.at.func.dfg.value_type(value)));
        let splat = || FuncCursor::new(self.at.func).at_last_inst(self.start).ins().splat(ty, scalar);
        *self.vectors.entry(value).or_insert_with(splat)
    }

    /// Does an instruction for a vector's worth of turns, from this one of the round on. The addresses had moved by
    /// `distance` when the round began.
    fn widen(&mut self, inst: Inst, distance: Value, turn: i64) {
        let dfg = &self.at.func.dfg;
        let (data, ty) = (dfg.insts[inst], self.vector_type(dfg.ctrl_typevar(inst)));
        let vector = match data {
            InstructionData::Load { arg, flags, offset, .. } => {
                let (address, offset) = self.address(arg, offset.into(), distance, turn);
                let flags = self.at.func.dfg.mem_flags[flags];
                self.at.ins().load(ty, flags, address, offset)
            }
            InstructionData::Store { args: [value, address], flags, offset, .. } => {
                let (value, (address, offset)) =
                    (self.vector(value), self.address(address, offset.into(), distance, turn));
                let flags = self.at.func.dfg.mem_flags[flags];
                self.at.ins().store(flags, value, address, offset);
                return;
            }
            InstructionData::IntCompare { cond, args, .. } => {
                let [left, right] = args.map(|arg| self.vector(arg));
                self.at.ins().icmp(cond, left, right)
            }
            InstructionData::FloatCompare { cond, args, .. } => {
                let [left, right] = args.map(|arg| self.vector(arg));
                self.at.ins().fcmp(cond, left, right)
            }
            InstructionData::Ternary { args, .. } => {
                let [mask, on_true, on_false] = args.map(|arg| self.vector(arg));
                let mask = self.at.ins().bitcast(ty, MemFlagsData::new(), mask);
                self.at.ins().bitselect(mask, on_true, on_false)
            }
            InstructionData::Binary { opcode, args: [left, right] } => {
                let is_shift = matches!(opcode, Opcode::Ishl | Opcode::Ushr | Opcode::Sshr);
                let (left, right) = (self.vector(left), if is_shift { self.first(right) } else { self.vector(right) });
                self.binary(opcode, left, right)
            }
            InstructionData::Unary { opcode, arg } => {
                let operand = self.vector(arg);
                let (inst, dfg) = self.at.ins().Unary(opcode, ty, operand);
                dfg.first_result(inst)
            }
            _ => unreachable!("the plan allows no other instruction"),
        };
        self.vectors.insert(self.at.func.dfg.first_result(inst), vector);
    }

    /// Of the lowest lane, which belongs to the last of the turns if the addresses fall.
    fn address(&mut self, address: Value, offset: i32, distance: Value, turn: i64) -> (Value, i32) {
        let lowest = if self.plan.stride > 0 { turn } else { turn + self.lanes() - 1 };
        let first = self.first(address);
        (self.at.ins().iadd(first, distance), offset + (lowest * self.plan.stride) as i32)
    }
}
