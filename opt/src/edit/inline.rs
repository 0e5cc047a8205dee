//! Replaces a call by the body of its callee.

use cranelift_entity::EntityRef;
use silo_ir::{Block, Function, Inst, Instruction, Ownership, ResultConvention, Value, ValueList};

use super::{Cloner, Editor, InstList};

/// Whether [`Editor::inline_call`] can put `callee` in the place of this call to it.
pub fn can_inline(caller: &Function, call: Inst, callee: &Function) -> bool {
    let (Instruction::Apply { args, .. } | Instruction::TryApply { args, .. }) = &caller[call].instruction else {
        return false;
    };
    let signature = callee.signature();
    let is_unowned =
        |func: &Function, values: &[Value]| values.iter().any(|&v| func[v].ownership == Ownership::Unowned);
    let returns_unowned = signature.results.iter().any(|result| result.convention == ResultConvention::Unowned)
        && callee.all_insts().any(|inst| {
            matches!(callee[inst].instruction, Instruction::Return { value } if callee[value].ownership != Ownership::None)
        });
    callee.has_body()
        && callee.has_ownership() == caller.has_ownership()
        && !signature.is_polymorphic()
        && !returns_unowned
        && !is_unowned(caller, args)
        && !is_unowned(callee, callee.params(callee.entry()))
        && args
            .iter()
            .map(|&arg| caller[arg].ty)
            .eq(callee.params(callee.entry()).iter().map(|&param| callee[param].ty))
}

impl Editor<'_> {
    /// Inlines an `apply` or `try_apply` for which [`can_inline`] holds.
    ///
    /// What follows the call moves to a new block, so inline a block's calls last to first. If the callee does not
    /// return or throw, blocks may become unreachable: see [`Self::prune_blocks`].
    pub fn inline_call(&mut self, call: Inst, callee: &Function) {
        let (mut cloner, borrows) = self.bind_arguments(call, callee);
        let first_copy = self.inst_capacity();
        let last = callee.last_inst(callee.entry()).expect("the callee has a body");
        match (&self[call].instruction, &callee[last].instruction) {
            (Instruction::Apply { .. }, Instruction::Return { .. }) => {
                self.splice_block(call, callee, &mut cloner, &borrows)
            }
            _ => self.splice_blocks(call, callee, &mut cloner, &borrows),
        }
        self.refresh_argument_users(first_copy, callee, &cloner);
    }

    /// An argument may have less ownership than its parameter, and so then has what the inlined copies make of it.
    pub fn refresh_argument_users(&mut self, first_copy: usize, callee: &Function, cloner: &Cloner) {
        let pairs = callee.params(callee.entry()).iter().map(|&param| (param, cloner.values[&param]));
        let differs = |&(param, argument): &(Value, Value)| self[argument].ownership != callee[param].ownership;
        let weaker: ValueList = pairs.filter(differs).map(|(_, argument)| argument).collect();
        if !weaker.is_empty() {
            let uses_one = |&inst: &Inst| self[inst].instruction.operands().iter().any(|it| weaker.contains(it));
            let copies = (first_copy..self.inst_capacity()).map(Inst::new).filter(|&inst| self.is_placed(inst));
            self.refresh_ownership(copies.filter(uses_one).collect::<InstList>());
        }
    }

    /// Removes a call, and the `function_ref` that only it used.
    pub fn remove_call(&mut self, call: Inst) {
        let callee = self[call].instruction.operands()[0];
        self.remove(call);
        if self.users(callee).is_empty() && self.direct_callee(callee).is_some() {
            self.defining_inst(callee).into_iter().for_each(|reference| self.remove(reference));
        }
    }

    /// Maps the callee's parameters to the arguments, and gives the borrows that it opened for `@guaranteed` ones.
    pub fn bind_arguments(&mut self, call: Inst, callee: &Function) -> (Cloner, ValueList) {
        let args = ValueList::from_slice(self[call].instruction.as_call().expect("the instruction is a call").args);
        let mut cloner = Cloner::inlining_at(self[call].location);
        let mut borrows = ValueList::new();
        for (mut value, &param) in args.into_iter().zip(callee.params(callee.entry())) {
            if callee[param].ownership == Ownership::Guaranteed && self[value].ownership == Ownership::Owned {
                value = self.before(call, |builder| builder.value(Instruction::BeginBorrow { value }));
                borrows.push(value);
            }
            cloner.values.insert(param, value);
        }
        (cloner, borrows)
    }

    /// A callee of one block needs no branches.
    fn splice_block(&mut self, call: Inst, callee: &Function, cloner: &mut Cloner, borrows: &[Value]) {
        let block = self.parent(call);
        let copies = |func: &mut Function| {
            callee.insts(callee.entry()).fold(call, |_, inst| cloner.copy_inst(callee, inst, func, block, Some(call)))
        };
        let exit = self.extend(copies);
        let returned = self[exit].instruction.operands()[0];
        self.remove(exit);
        self.end_borrows(call, borrows);
        self.remove_call(call);
        self.replace_uses(self.result(call), returned);
    }

    fn splice_blocks(&mut self, call: Inst, callee: &Function, cloner: &mut Cloner, borrows: &[Value]) {
        let block = self.parent(call);
        let (normal, error) = self.continuations(call);
        self.remove_call(call);
        cloner.blocks.insert(callee.entry(), block);
        for copy in self.extend(|func| cloner.copy_body(callee, func)) {
            let exit = self.last_inst(copy).expect("a block has a terminator");
            match (&self[exit].instruction, error) {
                (&Instruction::Return { value }, _) => self.set_jump(exit, normal, [value]),
                (&Instruction::Throw { value }, Some(error)) => self.set_jump(exit, error, [value]),
                (Instruction::Throw { .. }, None) => {
                    self.set(exit, Instruction::Unreachable {});
                    continue;
                }
                _ => continue,
            }
            self.end_borrows(exit, borrows);
        }
    }

    /// The blocks that take a call's result and its error.
    fn continuations(&mut self, call: Inst) -> (Block, Option<Block>) {
        if let Instruction::TryApply { normal, error, .. } = self[call].instruction {
            return (normal, Some(error));
        }
        let rest = self.split_after(call);
        let result = self.result(call);
        let param = self.add_param(rest, self[result].ty, Ownership::Owned);
        self.replace_uses(result, param);
        (rest, None)
    }

    /// Closes the scopes of those values that have one, last to first.
    pub fn end_borrows(&mut self, before: Inst, borrows: &[Value]) {
        for &value in borrows.iter().rev() {
            if self[value].ownership == Ownership::Guaranteed {
                self.before(before, |builder| builder.push(Instruction::EndBorrow { value }));
            }
        }
    }
}
