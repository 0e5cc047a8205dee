//! Branches, switches and checked casts.

use silo_ir::{Block, CaseTarget, CastConsumption, Edge, Inst, Type, Value};

use super::Decoder;
use crate::interpreter::code::{Dynamic, Label, Op, Slot};
use crate::interpreter::report::{Checked, Stop};

const UNLISTED_CASE: &str = "the enum holds a case that is not listed";

impl Decoder<'_, '_> {
    pub(super) fn jump(&mut self, edge: &Edge) -> Checked {
        let sources = self.slots(&edge.args)?;
        self.jump_with(edge.block, sources)
    }

    /// Passes a block as many of `sources` as it has parameters, all at once.
    fn jump_with(&mut self, block: Block, sources: impl IntoIterator<Item = Slot>) -> Checked {
        let mut moves: Vec<_> = self.slots(self.func.params(block))?.into_iter().zip(sources).collect();
        moves.retain(|(to, from)| to != from && from.size > 0);
        for index in 0..moves.len() {
            let from = moves[index].1;
            if moves[..index].iter().any(|(written, _)| written.overlaps(from)) {
                let saved = self.temporary(from.size)?;
                self.emit(Op::Move { to: saved, from });
                moves[index].1 = saved;
            }
        }
        moves.into_iter().for_each(|(to, from)| self.emit(Op::Move { to, from }));
        let label = self.label(block);
        self.emit(Op::Jump(label));
        Ok(())
    }

    pub(super) fn branch(&mut self, condition: Value, on_true: &Edge, on_false: &Edge) -> Checked {
        let edges = [on_true, on_false];
        let labels = edges.map(|edge| if edge.args.is_empty() { self.label(edge.block) } else { self.new_label() });
        let condition = self.slot(condition)?;
        self.emit(Op::Branch { condition, on_true: labels[0], on_false: labels[1] });
        for (edge, label) in edges.into_iter().zip(labels).filter(|(edge, _)| !edge.args.is_empty()) {
            self.place(label);
            self.jump(edge)?;
        }
        Ok(())
    }

    /// Jumps to `labels[i]` for the `i`th of `cases`, and for any other case to the label that it gives.
    fn switch(&mut self, value: Value, cases: impl Iterator<Item = u32>) -> Checked<(Vec<Label>, Label)> {
        let (layout, default) = (self.layout_of(value)?, self.new_label());
        let mut table = vec![default; layout.as_enum().map_or(0, |cases| cases.payloads.len())];
        let mut labels = Vec::new();
        for case in cases {
            table[case as usize] = self.new_label();
            labels.push(table[case as usize]);
        }
        let value = self.slot(value)?;
        self.emit(Op::SwitchCase { value, layout, labels: table.into() });
        Ok((labels, default))
    }

    pub(super) fn switch_enum(&mut self, value: Value, cases: &[CaseTarget<Block>], default: Option<Block>) -> Checked {
        let (labels, otherwise) = self.switch(value, cases.iter().map(|case| case.case))?;
        for (case, label) in cases.iter().zip(labels) {
            self.place(label);
            if let &[payload] = self.func.params(case.target) {
                // Another edge may define it too, so it needs a slot of its own.
                self.slot(payload)?;
                self.extract_payload(payload, value)?;
            }
            self.jump_with(case.target, [])?;
        }
        self.place(otherwise);
        let whole = self.slot(value)?;
        self.jump_with(default.ok_or_else(|| Stop::invalid(UNLISTED_CASE))?, [whole])
    }

    pub(super) fn select_enum(
        &mut self,
        inst: Inst,
        value: Value,
        cases: &[CaseTarget<Value>],
        default: Option<Value>,
    ) -> Checked {
        let (labels, otherwise) = self.switch(value, cases.iter().map(|case| case.case))?;
        let (to, done) = (self.result(inst)?, self.new_label());
        let choices = labels.into_iter().zip(cases.iter().map(|case| Some(case.target)));
        for (label, choice) in choices.chain([(otherwise, default)]) {
            self.place(label);
            match choice.map(|choice| self.slot(choice)).transpose()? {
                Some(from) if from.size > 0 => self.emit(Op::Move { to, from }),
                Some(_) => {}
                None => self.emit(Op::Invalid(UNLISTED_CASE.into())),
            }
            self.emit(Op::Jump(done));
        }
        self.place(done);
        Ok(())
    }

    pub(super) fn require_case(&mut self, value: Value, case: u32) -> Checked {
        let (labels, otherwise) = self.switch(value, [case].into_iter())?;
        self.place(otherwise);
        self.emit(Op::Invalid("the enum holds another case".into()));
        self.place(labels[0]);
        Ok(())
    }

    pub(super) fn require_payload(&mut self, existential: Slot, payload: Type) -> Checked {
        let failed = self.test(Dynamic::Object(existential), payload, false)?;
        self.stop_at(failed, Op::Invalid(format!("the existential does not hold a `{payload}`").into()));
        Ok(())
    }

    /// Goes on if a value passes a type test, and otherwise jumps to the label that it gives.
    fn test(&mut self, value: Dynamic, target: Type, is_exact: bool) -> Checked<Label> {
        let (condition, on_true, on_false) = (self.temporary(8)?, self.new_label(), self.new_label());
        self.emit(Op::IsType { to: condition, value, target, is_exact });
        self.emit(Op::Branch { condition, on_true, on_false });
        self.place(on_true);
        Ok(on_false)
    }

    /// Adds the code for a failed test, around which the code for a passed one jumps.
    fn stop_at(&mut self, failed: Label, stop: Op) {
        let done = self.new_label();
        self.emit(Op::Jump(done));
        self.place(failed);
        self.emit(stop);
        self.place(done);
    }

    pub(super) fn forced_cast(&mut self, inst: Inst, value: Value, target: Type) -> Checked {
        let dynamic = self.dynamic(value)?;
        let failed = self.test(dynamic, target, false)?;
        self.stop_at(failed, Op::FailCast { target });
        self.forward(inst, value)
    }

    pub(super) fn cast_branch(&mut self, value: Value, to: Type, is_exact: bool, targets: [Block; 2]) -> Checked {
        let (dynamic, whole) = (self.dynamic(value)?, self.slot(value)?);
        let failed = self.test(dynamic, to, is_exact)?;
        self.jump_with(targets[0], [whole])?;
        self.place(failed);
        self.jump_with(targets[1], [whole])
    }

    /// A cast between addresses, which traps on failure unless it has blocks to go to.
    pub(super) fn cast_in_memory(
        &mut self,
        source: Value,
        destination: Value,
        branches: Option<(CastConsumption, [Block; 2])>,
    ) -> Checked {
        let (from, to) = (self.pointee(source)?, self.pointee(destination)?);
        if !self.is_object(from.ty) || !self.is_object(to.ty) {
            return Err(Stop::unsupported(format!("a cast in memory from `{}` to `{}`", from.ty, to.ty)));
        }
        let (source, destination) = (self.slot(source)?, self.slot(destination)?);
        let consumption = branches.map_or(CastConsumption::TakeAlways, |(consumption, _)| consumption);
        let value = self.load_temporary(source, &from, consumption == CastConsumption::TakeAlways)?;
        let failed = self.test(Dynamic::Object(value), to.ty, false)?;
        match consumption {
            CastConsumption::TakeAlways => {}
            CastConsumption::TakeOnSuccess => self.emit(Op::Deinitialise { address: source, size: from.size }),
            CastConsumption::CopyOnSuccess => self.retain(value, &from),
        }
        self.store(value, destination, &to, false)?;
        let Some((_, [success, failure])) = branches else {
            self.stop_at(failed, Op::FailCast { target: to.ty });
            return Ok(());
        };
        self.jump_with(success, [])?;
        self.place(failed);
        if consumption == CastConsumption::TakeAlways {
            self.release(value, &from);
        }
        self.jump_with(failure, [])
    }
}
