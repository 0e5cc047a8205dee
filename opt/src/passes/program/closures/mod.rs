//! Clones a function for a closure that is passed to it, so that the closure can be inlined there.
//!
//! ```text
//! %less = partial_apply @by_key(%table)
//! apply @sort(%array, %less)              =>    apply @"sort[by_key]"(%array, %table)
//! ```
//!
//! The clone takes the captures in the place of the closure, and begins by making the closure from them. Local passes
//! then see which function it calls. Clones are searched in their turn, so a closure is followed down through helpers
//! and recursion. Limits on depth and on the added code keep the pass linear in the program.

mod clone;
mod site;

use rustc_hash::FxHashMap;
use silo_ir::analysis::Uses;
use silo_ir::{Function, Instruction, Module, Symbol};

use super::Plans;
use crate::{Editor, Log};
use site::{Key, Site};

/// A function that wraps its closure in another as it recurses would be cloned for ever.
const MAX_DEPTH: u32 = 6;
const MAX_CALLEE_SIZE: usize = 3000;
/// The indirect call is a small part of the cost of a larger closure.
const MAX_CLOSURE_SIZE: usize = 400;
/// A program may grow by this many instructions, and by its own size.
const FREE_GROWTH: usize = 20_000;

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_whole() {
        return;
    }
    let callers = Plans::new(module, Site::all_in).0.into_iter().rev();
    let mut pending: Vec<_> = callers.map(|(caller, _)| (caller, 0)).collect();
    let budget = FREE_GROWTH + module.functions.values().map(Function::inst_capacity).sum::<usize>();
    let mut clones = Clones { made: FxHashMap::default(), calls: FxHashMap::default(), budget };
    while let Some((caller, depth)) = pending.pop() {
        let first_new = module.functions.len();
        let mut sites = Site::all_in(&module.functions[caller]);
        sites.retain(|site| clones.is_worthwhile(module, &site.key));
        // A call changes its callee, so any other closure that it passes waits for the next visit.
        sites.dedup_by_key(|site| site.call);
        let mut redirects = Vec::new();
        for site in sites {
            let Key { callee, closure, .. } = site.key;
            let location = module.functions[caller][site.call].location;
            let may_clone = depth < MAX_DEPTH || clones.made.contains_key(&site.key);
            if may_clone && log.allow(location, format_args!("specialised `{callee}` for `{closure}`")) {
                let clone = clones.get(module, site.key);
                redirects.push((site, clone, module.functions[&clone].ty));
            }
        }
        if !redirects.is_empty() {
            let mut editor = Editor::new(&mut module.functions[caller], &module.declarations);
            redirects.into_iter().for_each(|(site, name, ty)| site.redirect(&mut editor, name, ty));
            pending.extend((depth < MAX_DEPTH).then_some((caller, depth + 1)));
            pending.extend((first_new..module.functions.len()).map(|clone| (clone, depth + 1)));
        }
    }
}

struct Clones {
    made: FxHashMap<Key, Symbol>,
    /// What [`Self::only_calls`] has found.
    calls: FxHashMap<(Symbol, usize), bool>,
    budget: usize,
}

impl Clones {
    fn is_worthwhile(&mut self, module: &Module, key: &Key) -> bool {
        let is_within = |name, limit: usize| {
            let func = module.functions.get(&name).filter(|func: &&Function| func.has_body() && func.has_ownership());
            func.is_some_and(|func| !func.attributes.prefer_size() && size(func) <= limit)
        };
        self.made.contains_key(key)
            || is_within(key.callee, MAX_CALLEE_SIZE.min(self.budget))
                && is_within(key.closure, MAX_CLOSURE_SIZE)
                && self.only_calls(module, key.callee, key.position)
    }

    /// Whether a function calls this argument, or hands it to one that does, and never stores it.
    fn only_calls(&mut self, module: &Module, name: Symbol, position: usize) -> bool {
        if let Some(&known) = self.calls.get(&(name, position)) {
            return known;
        }
        self.calls.insert((name, position), false);
        let Some(func) = module.functions.get(&name).filter(|func| func.has_body()) else { return false };
        let (uses, mut is_called) = (Uses::new(func), false);
        let mut aliases = vec![func.params(func.entry())[position]];
        while let Some(value) = aliases.pop() {
            for user in uses.of(value).iter().map(|user| user.inst) {
                use Instruction::*;
                let (callee, args) = match &func[user].instruction {
                    CopyValue { .. } | BeginBorrow { .. } | ConvertFunction { .. } => {
                        aliases.push(func.result(user));
                        continue;
                    }
                    DestroyValue { .. } | EndBorrow { .. } => continue,
                    Apply { callee, args, .. } | TryApply { callee, args, .. } | PartialApply { callee, args, .. } => {
                        (*callee, args)
                    }
                    _ => return false,
                };
                is_called |= callee == value;
                let from_end = args.iter().rev().position(|&arg| arg == value);
                if let Some(((next, from_end), signature)) =
                    func.direct_callee(callee).zip(from_end).zip(func[callee].ty.as_function())
                {
                    is_called |= self.only_calls(module, next, signature.arguments().count() - 1 - from_end);
                }
            }
        }
        self.calls.insert((name, position), is_called);
        is_called
    }

    fn get(&mut self, module: &mut Module, key: Key) -> Symbol {
        *self.made.entry(key).or_insert_with(|| {
            let mut name = Symbol::from(format!("{}[{}]", key.callee, key.closure));
            while module.functions.contains_key(&name) {
                name = Symbol::from(format!("{name}'"));
            }
            let clone = clone::with_closure(module, key, name);
            self.budget = self.budget.saturating_sub(size(&clone));
            module.add_function(clone);
            name
        })
    }
}

fn size(func: &Function) -> usize {
    func.all_insts().count()
}
