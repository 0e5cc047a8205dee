//! Copies blocks, within a function or from one to another.

use rustc_hash::FxHashMap;
use silo_ir::analysis::reachable_blocks;
use silo_ir::{Block, Definition, Function, Inst, InstData, Location, Position, Value};

use super::Editor;

/// Copies instructions in an order in which definitions come before their uses, and remembers what became of each
/// value and block.
#[derive(Default)]
pub struct Cloner {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
    /// The call that the copies are inlined at.
    call_site: Option<Location>,
    /// The last location that was inlined, before and after. The next mostly shares its chain of calls.
    last_inlined: Option<(Location, Location)>,
}

impl Cloner {
    /// The copy of a value, or the value itself if it has none.
    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }

    pub fn inlining_at(call_site: Option<Location>) -> Self {
        Self { call_site, ..Self::default() }
    }

    fn inlined_location(&mut self, location: Location, call: Location) -> Location {
        let last = self.last_inlined.filter(|(before, _)| before.inlined_at() == location.inlined_at());
        let mut inlined = last.map_or_else(|| location.inlined_into(call), |(_, after)| after);
        (inlined.file, inlined.line, inlined.column) = (location.file, location.line, location.column);
        self.last_inlined = Some((location, inlined));
        inlined
    }

    /// Adds to `target` an empty block with the parameters of `block`.
    pub fn declare_block(&mut self, source: &Function, block: Block, target: &mut Function) -> Block {
        let copy = target.add_block();
        for &param in source.params(block) {
            let new = target.add_param(copy, source[param].ty, source[param].ownership);
            target[new].is_reborrow = source[param].is_reborrow;
            self.values.insert(param, new);
        }
        self.blocks.insert(block, copy);
        copy
    }

    /// Copies an instruction into `block`, before another or else at the end.
    pub fn copy_inst(
        &mut self,
        source: &Function,
        inst: Inst,
        target: &mut Function,
        block: Block,
        before: Option<Inst>,
    ) -> Inst {
        let original = &source[inst];
        let mut instruction = original.instruction.clone();
        instruction.for_each_operand_mut(|operand| {
            *operand = match source[*operand].definition {
                Definition::Undef => target.undef(source[*operand].ty),
                _ => self.values[operand],
            };
        });
        instruction.for_each_successor_mut(|successor| *successor = self.blocks[successor]);
        let location = match (original.location, self.call_site) {
            (Some(location), Some(call)) => Some(self.inlined_location(location, call)),
            (location, call) => location.or(call),
        };
        let copy = target.create_inst(InstData::new(instruction, location));
        target[copy].attributes = original.attributes;
        for &result in &original.results {
            self.values.insert(result, target.add_result(copy, source[result].ty, source[result].ownership));
        }
        target.insert(copy, block, before);
        copy
    }

    /// Copies every reachable block of `source`, and gives the copies, entry first. A block that `self.blocks` has
    /// already is filled rather than declared.
    pub fn copy_body(&mut self, source: &Function, target: &mut Function) -> Vec<Block> {
        let (order, _) = reachable_blocks(source, |block| source.successors(block));
        let size = order.iter().flat_map(|&block| source.insts(block)).count();
        self.values.reserve(size);
        self.blocks.reserve(order.len());
        target.reserve(size);
        for &block in &order {
            if !self.blocks.contains_key(&block) {
                self.declare_block(source, block, target);
            }
        }
        let copy_block = |block: Block| {
            let copy = self.blocks[&block];
            for inst in source.insts(block) {
                self.copy_inst(source, inst, target, copy, None);
            }
            copy
        };
        order.into_iter().map(copy_block).collect()
    }
}

impl Editor<'_> {
    /// Copies an instruction within the function. Operands and successors that `cloner` does not map stay as they are.
    pub fn duplicate(&mut self, cloner: &mut Cloner, inst: Inst, position: Position) -> Inst {
        let mut instruction = self[inst].instruction.clone();
        instruction.for_each_operand_mut(|operand| *operand = cloner.value(*operand));
        instruction.for_each_successor_mut(|block| *block = cloner.blocks.get(block).copied().unwrap_or(*block));
        let (block, before) = self.locate(position);
        let copy = self.extend(|func| {
            let copy = func.create_inst(InstData::new(instruction, func[inst].location));
            func[copy].attributes = func[inst].attributes;
            for result in func[inst].results.clone() {
                cloner.values.insert(result, func.add_result(copy, func[result].ty, func[result].ownership));
            }
            func.insert(copy, block, before);
            copy
        });
        if self.has_ownership() && !self[copy].instruction.is_terminator() {
            self.refresh_ownership([copy]);
        }
        copy
    }
}

/// The function without what has been removed from it, so that tables indexed by its ids are dense again.
pub fn compacted(func: &Function) -> Function {
    let mut compact = Function::new(func.name, func.ty, func.attributes);
    compact.param_names.clone_from(&func.param_names);
    Cloner::default().copy_body(func, &mut compact);
    compact
}
