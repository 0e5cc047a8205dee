//! Puts objects, boxes and closure contexts in the frame, when no reference to them outlives it.
//!
//! ```text
//! %scope = alloc_ref $Scope                %scope = alloc_ref [stack] $Scope
//! apply %evaluate(%node, %scope)     =>    apply %evaluate(%node, %scope)
//! destroy_value %scope                     destroy_value %scope
//! ```
//!
//! The object is still counted, and still dies at its last release, so only its address changes. That is sound if every
//! reference to it is an SSA value of this call or of its callees: it is never stored, returned, thrown, or turned into
//! bits, and it is passed or captured only by parameters of which the same holds. That is a greatest fixed point over
//! the call graph, in which a method call stands for every method with its selector.
//!
//! In a loop the frame's slot is used again on each turn, so no reference may last into the next. None can if the
//! allocation dominates every block parameter that it reaches. Each costs a step for each use, up to a limit.

use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::analysis::{Cfg, Dominators, Uses};
use silo_ir::{Attributes, Block, Declarations, Function, Inst, Instruction, Module, Produces, Role, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use crate::Log;
use crate::analysis::Callee;
use crate::passes::program::Plans;

/// A heuristic: larger buffers would make frames big for little gain.
const MOST_TAIL_ELEMENTS: i64 = 16;

/// Many allocations may flow into one long-lived variable, so following each to the end would take quadratic time.
const MOST_USES: usize = 512;

/// The parameter at a position.
type Parameter = (Callee, usize);

/// Where a reference goes, if it does not plainly escape.
#[derive(Default)]
struct Flow {
    parameters: SmallVec<[Parameter; 4]>,
    joins: SmallVec<[Block; 2]>,
}

enum Subject {
    Parameter(Parameter),
    Allocation(Inst),
}

pub fn run(module: &mut Module, log: &mut Log<'_>) {
    if !module.is_whole() {
        return;
    }
    let flows = Plans::new(module, |func| flows(func, &module.declarations));
    let kept = confined_parameters(module, &flows);
    let promotions = flows.retain(module, |func, (subject, flow)| {
        let &mut Subject::Allocation(inst) = subject else { return false };
        let location = func[inst].location;
        match flow.as_ref().map(|flow| flow.parameters.iter().find(|parameter| !kept.contains(parameter))) {
            Ok(None) => return log.allow(location, "moved an object to the frame"),
            Ok(Some((name, _))) => {
                log.missed(location, format_args!("left on the heap: `{name}` may keep it"));
            }
            Err(user) => log.missed(location, format_args!("left on the heap: it may escape through {user}")),
        }
        false
    });
    promotions.apply(module, |func, promotions| {
        for (subject, _) in promotions {
            if let Subject::Allocation(inst) = subject {
                func.set_attributes(inst, func[inst].attributes | Attributes::STACK);
            }
        }
    });
}

type Flows = Plans<(Subject, Result<Flow, &'static str>)>;

/// The parameters through which nothing escapes.
fn confined_parameters(module: &Module, flows: &Flows) -> FxHashSet<Parameter> {
    let mut passes_to = FxHashMap::<Parameter, Vec<Parameter>>::default();
    for (subject, flow) in flows.0.iter().flat_map(|(_, flows)| flows) {
        if let (Subject::Parameter(parameter), Ok(flow)) = (subject, flow) {
            passes_to.insert(*parameter, flow.parameters.to_vec());
        }
    }
    for (&selector, &name) in module.vtables.values().flat_map(|table| &table.methods) {
        for position in 0..module.functions.get(&name).map_or(0, |method| method.signature().arguments().count()) {
            passes_to.entry((Callee::Method(selector), position)).or_default().push((Callee::Function(name), position));
        }
    }
    let mut passers = FxHashMap::<Parameter, Vec<Parameter>>::default();
    for (&from, onward) in &passes_to {
        onward.iter().for_each(|&to| passers.entry(to).or_default().push(from));
    }
    let mut confined: FxHashSet<Parameter> = passes_to.into_keys().collect();
    let mut leaking: Vec<Parameter> = passers.keys().copied().filter(|to| !confined.contains(to)).collect();
    while let Some(parameter) = leaking.pop() {
        confined.remove(&parameter);
        leaking.extend(passers.remove(&parameter).unwrap_or_default());
    }
    confined
}

fn flows(func: &Function, declarations: &Declarations) -> Vec<(Subject, Result<Flow, &'static str>)> {
    if !func.has_body() || func.signature().yields.is_some() {
        return Vec::new();
    }
    let tracer = Tracer { func, declarations, uses: Uses::new(func) };
    let parameters =
        func.params(func.entry()).iter().enumerate().map(|(position, &param)| {
            (Subject::Parameter((Callee::Function(func.name), position)), tracer.follow(param))
        });
    let mut dominators = None;
    let allocations = func.all_insts().filter(|&inst| fits_frame(func, inst)).map(|inst| {
        let flow = tracer.follow(func.result(inst)).and_then(|flow| {
            let home = func.block_of(inst).expect("the allocation stands in a block");
            let mut is_dominated = |&join: &Block| {
                dominators.get_or_insert_with(|| Dominators::new(&Cfg::new(func))).strictly_dominates(home, join)
            };
            if flow.joins.iter().all(&mut is_dominated) { Ok(flow) } else { Err("br") }
        });
        (Subject::Allocation(inst), flow)
    });
    parameters.chain(allocations).collect()
}

fn fits_frame(func: &Function, inst: Inst) -> bool {
    use Instruction::*;
    let is_small = |count: Value| {
        matches!(func.defining_instruction(count), Some(IntegerLiteral { value: 0..=MOST_TAIL_ELEMENTS, .. }))
    };
    !func[inst].attributes.contains(Attributes::STACK)
        && match &func[inst].instruction {
            AllocRef { tail_count, .. } => tail_count.is_none_or(is_small),
            PartialApply { on_stack, args, .. } => !on_stack && !args.is_empty(),
            other => matches!(other, AllocBox { .. } | InitExistentialValue { .. }),
        }
}

struct Tracer<'a> {
    func: &'a Function,
    declarations: &'a Declarations,
    uses: Uses,
}

impl Tracer<'_> {
    /// Follows every value that may hold the same reference, or fails with the instruction that lets it escape.
    fn follow(&self, start: Value) -> Result<Flow, &'static str> {
        let func = self.func;
        let (mut flow, mut seen, mut budget) = (Flow::default(), FxHashSet::default(), MOST_USES);
        let mut pending: ValueList = smallvec![start];
        while let Some(value) = pending.pop() {
            if self.declarations.is_trivial(func[value].ty) || !seen.insert(value) {
                continue;
            }
            for user in self.uses.of(value) {
                budget = budget.checked_sub(1).ok_or("more uses than are followed")?;
                let escape = func[user.inst].instruction.declaration().name;
                self.step(user.inst, value, user.role, user.operand as usize, &mut flow, &mut pending).ok_or(escape)?;
            }
        }
        Ok(flow)
    }

    fn step(
        &self,
        user: Inst,
        value: Value,
        role: Role,
        operand: usize,
        flow: &mut Flow,
        next: &mut ValueList,
    ) -> Option<()> {
        use Instruction::*;
        let func = self.func;
        let instruction = &func[user].instruction;
        match (instruction, role) {
            // A box in an enum may be reused for another that does escape.
            (Enum { .. }, _) if func[value].ty.box_content().is_some() => return None,
            (BeginApply { .. } | UncheckedOwnershipConversion { .. }, _) => return None,
            (
                DestroyValue { .. } | DeallocRef { .. } | DeallocBox { .. } | EndBorrow { .. } | FixLifetime { .. },
                _,
            ) => {}
            (StrongRetain { .. } | StrongRelease { .. } | RetainValue { .. } | ReleaseValue { .. }, _) => {}
            (ClassMethod { .. } | ValueMetatype { .. } | IsType { .. } | SelectEnum { .. } | DebugValue { .. }, _) => {}
            (RefElementAddr { .. } | RefTailAddr { .. } | ProjectBox { .. }, _) => {}
            // A closure's context is not passed on, but what it has captured is.
            (_, Role::Called) => {}
            (Apply { callee, .. } | TryApply { callee, .. }, _) => {
                flow.parameters.push((Callee::of(func, *callee)?, operand - 1))
            }
            (PartialApply { callee, args, .. }, Role::Captured) => {
                let first = func[*callee].ty.as_function()?.arguments().count() - args.len();
                flow.parameters.push((Callee::of(func, *callee)?, first + operand - 1));
                next.push(func.result(user));
            }
            (_, Role::Branches) => {
                for edge in instruction.edges() {
                    let receivers = edge.args.iter().zip(func.params(edge.block)).filter(|pair| *pair.0 == value);
                    receivers.for_each(|(_, &param)| next.push(param));
                    flow.joins.extend(edge.args.contains(&value).then_some(edge.block));
                }
            }
            (SwitchEnum { .. } | CheckedCastBr { .. }, _) => {
                instruction.for_each_successor(|block| next.extend_from_slice(func.params(block)));
            }
            (CopyValue { .. } | MoveValue { .. } | BeginBorrow { .. } | BeginCowMutation { .. }, _) => {
                next.extend_from_slice(&func[user].results);
            }
            (_, Role::Forwards | Role::Projects) if instruction.declaration().produces == Produces::Forwarded => {
                next.extend_from_slice(&func[user].results);
            }
            _ => return None,
        }
        Some(())
    }
}
