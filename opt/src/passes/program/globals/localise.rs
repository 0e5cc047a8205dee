//! Turns a global that only the entry point names into one of its locals, which can then live in registers.
//!
//! ```text
//! %total = global_addr @total   =>   %total = alloc_stack $Int
//! ```
//!
//! One store must initialise the global before every other use and every return. A global is never destroyed, so on
//! return a value that owns something moves to the global after all.

use silo_ir::analysis::{Cfg, Dominators, Loops};
use silo_ir::{Enforcement, Function, Inst, Instruction, LoadQualifier, Module, OrderedMap, StoreQualifier, Symbol};

use super::super::Plans;
use super::{GlobalUse, by_global, entry_point, initialises, named_globals, uses_in};
use crate::analysis::{Access, Base, Place};
use crate::{Editor, Log};

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    let Some(main) = entry_point(module) else { return };
    let func = &module.functions[main];
    let mut candidates = OrderedMap::<Symbol, Vec<Inst>>::default();
    named_globals(func).for_each(|(inst, global)| candidates.entry(global).or_default().push(inst));
    let named = Plans::new(module, |func| named_globals(func).map(|(_, global)| global).collect());
    let elsewhere = named.0.into_iter().filter(|(function, _)| *function != main).flat_map(|(_, globals)| globals);
    for global in elsewhere.chain(checked_globals(func)) {
        candidates.swap_remove(&global);
    }

    let uses = by_global(&Plans(vec![(main, uses_in(func))]));
    let is_return = |inst: &Inst| matches!(func[*inst].instruction, Instruction::Return { .. });
    let returns: Vec<_> =
        func.block_order.iter().filter_map(|&block| func.last_inst(block)).filter(is_return).collect();
    let order = Order::new(func);
    candidates.retain(|global, addresses| {
        uses.get(global).is_some_and(|uses| order.is_initialised_first(uses, &returns))
            && log.allow(func[addresses[0]].location, format_args!("made `{global}` a local"))
    });
    let mut editor = Editor::new(&mut module.functions[main], &module.declarations);
    candidates.into_values().for_each(|addresses| localise(&mut editor, &addresses, &returns));
}

/// Those whose exclusivity is still checked, by their addresses.
fn checked_globals(func: &Function) -> impl Iterator<Item = Symbol> {
    func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::BeginAccess { address, enforcement: Enforcement::Dynamic, .. }
        | Instruction::BeginUnpairedAccess { address, .. } => match Place::of(func, address).base {
            Base::Global(global) => Some(global),
            _ => None,
        },
        _ => None,
    })
}

struct Order<'a> {
    func: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
}

impl<'a> Order<'a> {
    fn new(func: &'a Function) -> Self {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        Self { func, loops: Loops::new(&cfg, &dominators), cfg, dominators }
    }

    /// The uses within one block are in order.
    fn is_initialised_first(&self, uses: &[(usize, GlobalUse)], returns: &[Inst]) -> bool {
        let block = |inst| self.func.block_of(inst).expect("the instruction stands in a block");
        let uses = uses.iter().map(|&(_, used)| used);
        let Some(first) = uses.clone().min_by_key(|used| self.cfg.rank(block(used.inst))) else { return false };
        let mut later = uses.clone().map(|used| used.inst).chain(returns.iter().copied());
        initialises(self.func, first)
            && self.func.has_ownership()
            && self.loops.depth(block(first.inst)) == 0
            && later.all(|inst| self.dominators.dominates(block(first.inst), block(inst)))
            && uses.clone().all(|used| !used.access.contains(Access::EXPOSE))
    }
}

fn localise(editor: &mut Editor<'_>, addresses: &[Inst], returns: &[Inst]) {
    let global = editor[addresses[0]].instruction.clone();
    let Instruction::GlobalAddr { ty, .. } = global else { unreachable!("these are the global's addresses") };
    let slot = editor.build(editor.start_of(editor.entry()), |builder| builder.value(Instruction::AllocStack { ty }));
    addresses.iter().for_each(|&address| editor.replace_inst(address, slot));
    for &exit in returns {
        editor.before(exit, |builder| {
            if !builder.declarations.is_trivial(ty) {
                let (value, home) = (builder.load(slot, LoadQualifier::Take), builder.value(global.clone()));
                builder.store(value, home, StoreQualifier::Init);
            }
            builder.push(Instruction::DeallocStack { address: slot });
        });
    }
}
