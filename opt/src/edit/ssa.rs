//! Gives SSA form to a variable that has a definition in each of several blocks.
//!
//! Every join between the definitions and the uses gets a tentative parameter, and those that merge only one value
//! are dropped before the function is touched (Aycock and Horspool, "Simple Generation of Static Single-Assignment
//! Form"). The result is minimal for a reducible graph. It needs no dominators, so it works while the graph is
//! changing, and it costs a few steps for each block in which the variable is live.

use rustc_hash::FxHashMap;
use silo_ir::{Block, Inst, OrderedSet, Ownership, Type, Value};

use super::{Cloner, Editor, InstList};

pub struct Variable {
    ty: Type,
    ownership: Ownership,
    at_end: FxHashMap<Block, Value>,
    /// Filled by [`Self::resolve`].
    on_entry: FxHashMap<Block, Value>,
}

/// What reaches a point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Defined(Value),
    /// Whatever enters the live block with this index.
    Entry(usize),
    Undefined,
}

impl Variable {
    pub fn new(ty: Type, ownership: Ownership) -> Self {
        Self { ty, ownership, at_end: FxHashMap::default(), on_entry: FxHashMap::default() }
    }

    /// Says what the variable holds at the end of a block.
    pub fn define(&mut self, block: Block, value: Value) {
        self.at_end.insert(block, value);
    }

    /// What the variable holds on entry to one of the blocks that it was resolved for.
    pub fn on_entry(&self, block: Block) -> Value {
        self.on_entry[&block]
    }

    /// Adds the parameters that carry the variable to the start of each of `readers`. Every join on the way must be
    /// entered by plain branches: see [`Editor::split_critical_edges`].
    pub fn resolve(&mut self, func: &mut Editor<'_>, readers: impl IntoIterator<Item = Block>) {
        let mut live: OrderedSet<Block> = readers.into_iter().collect();
        let mut next = 0;
        while let Some(&block) = live.get_index(next) {
            live.extend(func.predecessors(block).filter(|predecessor| !self.at_end.contains_key(predecessor)));
            next += 1;
        }
        let mut sources = self.merge(func, &live);

        let mut joins = Vec::new();
        for (index, &block) in live.iter().enumerate() {
            if sources[index] == Source::Entry(index) {
                self.on_entry.insert(block, func.add_param(block, self.ty, self.ownership));
                joins.push(block);
            }
        }
        for (index, &block) in live.iter().enumerate() {
            let value = match find(&mut sources, Source::Entry(index)) {
                Source::Defined(value) => value,
                Source::Entry(join) => self.on_entry[&live[join]],
                Source::Undefined => func.undef(self.ty),
            };
            self.on_entry.insert(block, value);
        }
        for join in joins {
            for branch in func.distinct_incoming(join) {
                let from = func.parent(branch);
                func.push_argument(branch, self.at_end.get(&from).copied().unwrap_or_else(|| self.on_entry[&from]));
            }
        }
    }

    /// For each live block, what enters it. That is its own entry if it needs a parameter.
    fn merge(&self, func: &Editor<'_>, live: &OrderedSet<Block>) -> Vec<Source> {
        let leaving = |block: Block| match self.at_end.get(&block) {
            Some(&value) => Source::Defined(value),
            None => Source::Entry(live.get_index_of(&block).expect("liveness reaches back to the definitions")),
        };
        let mut sources: Vec<_> = (0..live.len()).map(Source::Entry).collect();
        let mut undecided: Vec<usize> = (0..live.len()).rev().collect();
        loop {
            let count = undecided.len();
            undecided.retain(|&index| {
                let mut only = None;
                for predecessor in func.predecessors(live[index]) {
                    let input = find(&mut sources, leaving(predecessor));
                    if input != Source::Entry(index) && *only.get_or_insert(input) != input {
                        return true;
                    }
                }
                sources[index] = only.unwrap_or(Source::Undefined);
                false
            });
            if undecided.len() == count {
                return sources;
            }
        }
    }
}

/// Follows `source` to its end, and shortens the way for next time.
fn find(sources: &mut [Source], start: Source) -> Source {
    let mut root = start;
    while let Source::Entry(index) = root
        && sources[index] != root
    {
        root = sources[index];
    }
    let mut current = start;
    while let Source::Entry(index) = current
        && current != root
    {
        current = std::mem::replace(&mut sources[index], root);
    }
    root
}

impl Editor<'_> {
    /// Repairs the uses of what `home` defines, after it has been duplicated. Each copy comes with what stands for
    /// those values at its end.
    pub fn merge_copies(&mut self, home: Block, values: &[Value], copies: &[(Block, Cloner)]) {
        let mut pending = Vec::new();
        for &value in values {
            let users = self.users(value).iter().filter(|&&user| self.parent(user) != home);
            let uses: Vec<_> = users.map(|&user| (user, value)).collect();
            if !uses.is_empty() {
                let mut variable = Variable::new(self[value].ty, self[value].ownership);
                variable.define(home, value);
                copies.iter().for_each(|(block, cloner)| variable.define(*block, cloner.value(value)));
                pending.push(self.detach(&uses, variable));
            }
        }
        pending.into_iter().for_each(|repair| repair.finish(self));
    }

    /// Takes operands from their users, each of which is to get what a variable holds on entry to its block. Repairs
    /// that go together are all begun before any is finished, since one may give out the value of another.
    pub fn detach(&mut self, uses: &[(Inst, Value)], variable: Variable) -> Repair {
        let placeholder = self.undef(variable.ty);
        uses.iter().for_each(|&(user, value)| self.swap_operand(user, value, placeholder));
        Repair { variable, placeholder, users: uses.iter().map(|&(user, _)| user).collect() }
    }
}

#[must_use]
pub struct Repair {
    variable: Variable,
    placeholder: Value,
    users: InstList,
}

impl Repair {
    pub fn finish(mut self, func: &mut Editor<'_>) {
        let readers: Vec<Block> = self.users.iter().map(|&user| func.parent(user)).collect();
        self.variable.resolve(func, readers.iter().copied());
        for (&user, block) in self.users.iter().zip(readers) {
            func.swap_operand(user, self.placeholder, self.variable.on_entry(block));
        }
        if self.variable.ownership != Ownership::None {
            func.refresh_ownership(self.users);
        }
    }
}
