//! `switch` and `catch`: tries each alternative of each arm in order.
//!
//! Neighbouring alternatives that all test an enum's case, or all test an integer, share one jump. The subject is
//! borrowed to the end of the statement, and so is what the arms bind. But an arm that has several ways in gets copies,
//! and a temporary subject dies before it, as in Swift. So it is for every arm if one may change what it binds, so that
//! those copies can be unique.

use rustc_hash::FxHashSet;
use silo_ir::{Block, Instruction, OrderedMap, Ownership, Value, ValueList};

use super::cleanup::{Exit, Managed};
use super::emitter::Emitter;

use super::usage::Capture;
use crate::typed::{Alternative, Arm, LocalId, Node, Pattern, PatternKind};

/// An arm, with the way into its body.
struct Entrance<'a> {
    arm: &'a Arm,
    /// Is passed a value for each of `locals`.
    exit: Exit,
    locals: Vec<LocalId>,
    /// Only one path leads to the body, so it stands at the end of that path, where the subject is still alive.
    is_private: bool,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    alternative: &'a Alternative,
    arm: usize,
}

struct Switch<'a> {
    arms: Vec<Entrance<'a>>,
    done: Exit,
    /// The consumed parameters, which each arm owns.
    parameters: Vec<(LocalId, Value)>,
}

fn falls_through(arm: &Arm) -> bool {
    Node::Block(&arm.body).fallthrough().is_some()
}

fn is_simple(pattern: &Pattern) -> bool {
    matches!(pattern.kind, PatternKind::Local(_) | PatternKind::Wildcard)
}

/// Whether every pattern takes a tuple apart and leaves out nothing. Otherwise Swift keeps the tuple whole.
fn names_parts(arms: &[Arm]) -> bool {
    let is_tuple = |alternative: &Alternative| matches!(alternative.pattern.kind, PatternKind::Tuple(_));
    let last = arms.last().map(|arm| &arm.alternatives[0].pattern.kind);
    arms.iter().flat_map(|arm| &arm.alternatives).all(is_tuple)
        && matches!(last, Some(PatternKind::Tuple(parts)) if parts.iter().all(|part| !matches!(part.kind, PatternKind::Wildcard)))
}

/// What a jump can tell apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Case(u32),
    Integer(i64),
}

impl Row<'_> {
    fn key(self) -> Option<Key> {
        match self.alternative.pattern.kind {
            PatternKind::Case { case, .. } => Some(Key::Case(case)),
            PatternKind::Integer(value) => Some(Key::Integer(value)),
            _ => None,
        }
    }
}

impl<'a> Emitter<'a> {
    /// Each arm ends by leaving for `done`. `unmatched` is given a subject that no arm takes, and must leave.
    pub fn switch(
        &mut self,
        subject: impl FnOnce(&mut Self) -> Managed,
        arms: &'a [Arm],
        done: Exit,
        unmatched: impl FnOnce(&mut Self, Managed),
    ) {
        let usage = self.source().usage;
        let mut bound = arms.iter().flat_map(|arm| &arm.alternatives).flat_map(|each| each.pattern.locals());
        let is_flat = self.is_flat(arms);
        let may_borrow = is_flat || bound.all(|local| usage.capture(local) == Capture::Value);
        let parameters = arms.first().map(|first| self.fork_parameters(&first.body)).unwrap_or_default();
        let switch = Switch {
            arms: (0..arms.len()).map(|index| self.entrance(arms, index, may_borrow)).collect(),
            done,
            parameters,
        };
        self.scoped(|emitter| {
            let subject = subject(emitter);
            if is_flat && subject.is_temporary() {
                return emitter.consume_cases(&switch, subject, arms, unmatched);
            }
            let subject = if names_parts(arms) { subject } else { emitter.keep_whole(subject) };
            let subject = emitter.borrow(subject.value);
            emitter.choose_arm(&switch, subject, unmatched);
        });
        self.shared_arms(&switch);
    }

    /// Whether each arm but a last `default` takes one case of its own, and at most names the values in its payload.
    fn is_flat(&self, arms: &[Arm]) -> bool {
        let mut seen = FxHashSet::default();
        // With a `default`, Swift keeps a tuple whole.
        let has_default =
            arms.last().is_some_and(|last| matches!(last.alternatives[0].pattern.kind, PatternKind::Wildcard));
        let is_flat = |(index, arm): (usize, &Arm)| match &arm.alternatives[..] {
            [Alternative { pattern, guard: None }] if !falls_through(arm) => match &pattern.kind {
                PatternKind::Case { case, payload } => {
                    // What is in a box cannot be moved out, so it is better borrowed.
                    let is_direct =
                        self.context.program.cases(pattern.ty).is_some_and(|cases| !cases[*case as usize].is_indirect);
                    let names_values = |payload: &Pattern| match &payload.kind {
                        PatternKind::Tuple(elements) => is_direct && !has_default && elements.iter().all(is_simple),
                        _ => is_simple(payload),
                    };
                    seen.insert(*case) && payload.as_deref().is_none_or(names_values)
                }
                kind => matches!(kind, PatternKind::Wildcard) && index > 0 && index + 1 == arms.len(),
            },
            _ => false,
        };
        arms.iter().enumerate().all(is_flat)
    }

    /// Hands the payload of a temporary to the one arm for its case.
    fn consume_cases(
        &mut self,
        switch: &Switch<'a>,
        subject: Managed,
        arms: &'a [Arm],
        unmatched: impl FnOnce(&mut Self, Managed),
    ) {
        let case_of = |arm: &'a Arm| match &arm.alternatives[0].pattern.kind {
            PatternKind::Case { case, payload } => Some((*case, payload.as_deref())),
            _ => None,
        };
        let cases: Vec<_> = arms.iter().map_while(case_of).collect();
        let subject = self.take(subject);
        let (blocks, default) = self.switch_enum(subject, cases.iter().map(|&(case, _)| case));
        for (index, (block, (_, payload))) in blocks.into_iter().zip(&cases).enumerate() {
            self.aside(block, |emitter| {
                // With a `default`, Swift keeps a tuple whole.
                match default.is_some() && payload.is_none() {
                    true => _ = emitter.passed_to(block).map(|payload| emitter.keep_whole(payload)),
                    false => emitter.bind_payload(*payload, block),
                }
                emitter.arm_body(switch, index);
            });
        }
        if let Some(default) = default {
            self.aside(default, |emitter| match (emitter.passed_to(default), arms.get(cases.len())) {
                (Some(subject), None) => unmatched(emitter, subject),
                (_, Some(_)) => emitter.arm_body(switch, cases.len()),
                (None, None) => emitter.leave(switch.done, &[]),
            });
        }
    }

    /// What is not named lives to the end of the arm too.
    fn bind_payload(&mut self, pattern: Option<&'a Pattern>, block: Block) {
        let patterns = match pattern.map(|pattern| &pattern.kind) {
            Some(PatternKind::Local(_)) => return self.match_payload(pattern, block, None),
            Some(PatternKind::Tuple(patterns)) => &patterns[..],
            _ => &[],
        };
        let tuple = self.passed_to(block).filter(|payload| self.type_of(payload.value).as_tuple().is_some());
        for (pattern, element) in patterns.iter().zip(tuple.map(|tuple| self.destructure(tuple)).unwrap_or_default()) {
            if matches!(pattern.kind, PatternKind::Local(_)) {
                self.match_pattern(pattern, element, None);
            }
        }
    }

    fn choose_arm(&mut self, switch: &Switch<'a>, subject: Value, unmatched: impl FnOnce(&mut Self, Managed)) {
        let rows_of = |(arm, entrance): (usize, &Entrance<'a>)| {
            entrance.arm.alternatives.iter().map(move |alternative| Row { alternative, arm })
        };
        let rows: Vec<_> = switch.arms.iter().enumerate().flat_map(rows_of).collect();
        for run in rows.chunk_by(|first, second| first.key().is_some() && second.key().is_some()) {
            self.try_run(switch, run, subject.into());
        }
        unmatched(self, subject.into());
    }

    /// The bodies that do not stand where their patterns match.
    fn shared_arms(&mut self, switch: &Switch<'a>) {
        for (index, Entrance { exit, locals, .. }) in switch.arms.iter().enumerate() {
            if self.is_target(exit.block) {
                self.enter(exit.block);
                self.scoped(|emitter| {
                    for (&local, value) in locals.iter().zip(emitter.func.params(exit.block).to_vec()) {
                        let value = emitter.manage(value);
                        emitter.declare(local, value);
                    }
                    emitter.arm_body(switch, index);
                });
            }
        }
    }

    fn entrance(&mut self, arms: &'a [Arm], index: usize, may_borrow: bool) -> Entrance<'a> {
        let (arm, exit) = (&arms[index], self.exit());
        let locals = arm.alternatives[0].pattern.locals();
        locals.iter().for_each(|&local| _ = self.add_param(exit.block, self.local(local).ty, Ownership::Owned));
        let is_private = may_borrow && arm.alternatives.len() == 1 && !arms[..index].last().is_some_and(falls_through);
        Entrance { arm, exit, locals, is_private }
    }

    /// Goes on only if none of the rows matches.
    fn try_run(&mut self, switch: &Switch<'a>, run: &[Row<'a>], subject: Managed) {
        if self.has_left() {
            return;
        }
        let mut groups = OrderedMap::<Key, Vec<Row<'a>>>::default();
        for &row in run {
            let Some(key) = row.key() else {
                let pattern = &row.alternative.pattern;
                return self.try_row(switch, row, |emitter, next| emitter.match_pattern(pattern, subject, Some(next)));
            };
            groups.entry(key).or_default().push(row);
        }
        let (blocks, default) = self.jump_by(subject, groups.keys().copied());
        let rest = self.add_block();
        for (block, rows) in blocks.into_iter().zip(groups.values()) {
            self.enter(block);
            for &row in rows {
                self.try_row(switch, row, |emitter, next| {
                    if let PatternKind::Case { payload, .. } = &row.alternative.pattern.kind {
                        emitter.match_payload(payload.as_deref(), block, Some(next));
                    }
                });
            }
            self.jump(rest, &[]);
        }
        if let Some(default) = default {
            self.enter(default);
            self.jump(rest, &[]);
        }
        self.enter_if_target(rest);
    }

    fn jump_by(&mut self, subject: Managed, keys: impl Iterator<Item = Key>) -> (Vec<Block>, Option<Block>) {
        let (mut cases, mut integers) = (Vec::new(), Vec::new());
        keys.for_each(|key| match key {
            Key::Case(case) => cases.push(case),
            Key::Integer(value) => integers.push((value, self.add_block())),
        });
        if integers.is_empty() {
            return self.switch_enum(subject.value, cases);
        }
        let (blocks, default) = (integers.iter().map(|&(_, block)| block).collect(), self.add_block());
        self.terminate(Instruction::SwitchInteger { value: subject.value, cases: integers, default });
        (blocks, Some(default))
    }

    /// Goes on only if the row does not match. `matches` is given the exit for that.
    fn try_row(&mut self, switch: &Switch<'a>, row: Row<'a>, matches: impl FnOnce(&mut Self, Exit)) {
        if self.has_left() {
            return;
        }
        let (next, entrance) = (self.exit(), &switch.arms[row.arm]);
        self.scoped(|emitter| {
            emitter.at(row.alternative.pattern.span, |emitter| matches(emitter, next));
            row.alternative.guard.iter().for_each(|guard| emitter.whole_test(guard, next));
            match entrance.is_private {
                true => emitter.arm_body(switch, row.arm),
                false => emitter.enter_arm(entrance.exit, &entrance.locals),
            }
        });
        self.enter_if_target(next.block);
    }

    fn enter_arm(&mut self, exit: Exit, locals: &[LocalId]) {
        let copy = |&local: &LocalId| {
            self.owned(|emitter| {
                let place = emitter.stored_local(local);
                emitter.read(&place)
            })
        };
        let args: ValueList = locals.iter().map(copy).collect();
        self.leave(exit, &args);
    }

    fn arm_body(&mut self, switch: &Switch<'a>, index: usize) {
        let own = &switch.arms[index];
        let namesake = |&theirs: &LocalId| {
            let name = self.local(theirs).name;
            own.locals.iter().copied().find(|&local| self.local(local).name == name)
        };
        let next = switch
            .arms
            .get(index + 1)
            .and_then(|next| Some((next.exit, next.locals.iter().map(namesake).collect::<Option<_>>()?)));
        let outer = std::mem::replace(&mut self.targets.fallthrough, next);
        self.own_parameters(&switch.parameters);
        self.block(&own.arm.body);
        self.targets.fallthrough = outer;
        self.leave(switch.done, &[]);
    }

    pub fn fall_through(&mut self) {
        match self.targets.fallthrough.clone() {
            Some((exit, locals)) => self.enter_arm(exit, &locals),
            None => self.error("'fallthrough' needs a following case, whose variables this one binds too"),
        }
    }
}
