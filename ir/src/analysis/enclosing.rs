//! The values that keep each guaranteed block parameter alive: what newer SIL spells `borrowed … from`.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Cfg, lending_operands, yielding_token};
use crate::{Block, Definition, Edge, Function, OrderedMap, Ownership, Value, ValueList};

#[derive(Debug, Default)]
pub(super) struct Enclosing {
    /// For each guaranteed parameter that branches pass, the owned values and borrow scopes directly around it.
    owners: OrderedMap<Value, ValueList>,
    /// The inverse of `owners`.
    enclosed: FxHashMap<Value, ValueList>,
}

impl Enclosing {
    /// The sets only grow, so this reaches a fixed point. A function with no such parameter costs one scan.
    pub(super) fn new(func: &Function, cfg: &Cfg) -> Self {
        let is_guaranteed = |&param: &Value| func[param].ownership == Ownership::Guaranteed;
        let terminators = cfg.reverse_postorder().iter().filter_map(|&block| func.last_inst(block));
        let edges = terminators.flat_map(|terminator| func[terminator].instruction.edges());
        let edges: Vec<&Edge> = edges.filter(|edge| func.params(edge.block).iter().any(is_guaranteed)).collect();

        let mut enclosing = Self::default();
        let params = edges.iter().flat_map(|edge| func.params(edge.block)).copied().filter(is_guaranteed);
        enclosing.owners.extend(params.map(|param| (param, ValueList::new())));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for edge in &edges {
                for (&param, &arg) in
                    func.params(edge.block).iter().zip(&edge.args).filter(|pair| is_guaranteed(pair.0))
                {
                    changed |= enclosing.pass(func, cfg, edge, arg, param);
                }
            }
        }
        enclosing
    }

    pub(super) fn owners(&self, param: Value) -> &[Value] {
        self.owners.get(&param).map_or(&[], |owners| owners)
    }

    pub(super) fn enclosed(&self, owner: Value) -> &[Value] {
        self.enclosed.get(&owner).map_or(&[], |params| params)
    }

    /// Gives `param` the owners of `arg`, under their new names if the edge passes them on. Says whether any is new.
    fn pass(&mut self, func: &Function, cfg: &Cfg, edge: &Edge, arg: Value, param: Value) -> bool {
        let start = if func[param].is_reborrow { self.sources(func, cfg, arg) } else { [arg].into_iter().collect() };
        let takes_over = |next: Value| func[next].ownership == Ownership::Owned || func[next].is_reborrow;
        let mut changed = false;
        for owner in self.roots(func, cfg, start) {
            let mut passed = edge.args.iter().zip(func.params(edge.block));
            let owner = passed.find(|&(&arg, &next)| arg == owner && takes_over(next)).map_or(owner, |pair| *pair.1);
            if owner != param && !self.owners[&param].contains(&owner) {
                self.owners[&param].push(owner);
                self.enclosed.entry(owner).or_default().push(param);
                changed = true;
            }
        }
        changed
    }

    /// The nearest owned values and borrow scopes at or above `values`. The function's guaranteed arguments are
    /// always alive, so they are left out.
    pub(super) fn roots(&self, func: &Function, cfg: &Cfg, mut values: ValueList) -> ValueList {
        let mut roots = ValueList::new();
        let mut next = 0;
        while let Some(&value) = values.get(next) {
            next += 1;
            if func[value].ownership == Ownership::Owned || func.opens_borrow_scope(value) {
                roots.push(value);
            } else if let Some(token) = yielding_token(func, value) {
                roots.push(token);
            } else if func[value].ownership == Ownership::Guaranteed || func[value].ty.is_address() {
                for source in self.sources(func, cfg, value) {
                    if !values.contains(&source) {
                        values.push(source);
                    }
                }
            }
        }
        roots
    }

    /// The values that a guaranteed value or an address is directly taken from.
    fn sources(&self, func: &Function, cfg: &Cfg, value: Value) -> ValueList {
        let terminator_before = |block: Block| func.last_inst(cfg.single_predecessor(block)?);
        let inst = match func[value].definition {
            Definition::Param(_) if self.owners.contains_key(&value) => {
                return SmallVec::from_slice(self.owners(value));
            }
            Definition::Param(block) => terminator_before(block),
            Definition::Result(inst) => Some(inst),
            Definition::Undef => None,
        };
        inst.map(|inst| lending_operands(func, inst)).unwrap_or_default()
    }
}
