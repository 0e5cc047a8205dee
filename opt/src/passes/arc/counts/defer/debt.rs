//! Finds the release that a retain will probably undo, though aliasing hides that they are of one object.
//!
//! ```text
//! %next = load %link                     %next = load %link
//! retain_value %next                     debt = %next
//! …                               =>     …
//! %old = load %link                      %old = load %link
//! release_value %old                     if %old != debt { retain_value debt; release_value %old }
//! ```
//!
//! The retain is not made but *owed*. The debt follows the memory that the object was loaded from, through block
//! parameters, to the release of what that memory then holds. This is a guess, and only the comparison makes it safe.
//! Whatever might notice the missing count meanwhile pays the debt first, so every object dies exactly where it did.

use rustc_hash::FxHashSet;
use silo_ir::analysis::{Coldness, Dominators};
use silo_ir::layout::Layouts;
use silo_ir::{Attributes, Block, Inst, Instruction, OrderedSet, Type, Value};
use smallvec::SmallVec;

use super::{is_plain_release, is_reference};
use crate::Editor;
use crate::analysis::{Base, Place, Region, Step, Summaries};
use crate::passes::arc::counts::{Change, count_change, endangers, identity_root};

const LONGEST_SEARCH: usize = 400;
/// A heuristic: each of these adds code.
const MOST_HAZARDS: usize = 12;

/// What the released value is expected to be. A debt has a variable for each name that it goes by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    /// The retained value itself.
    value: Option<Value>,
    memory: Option<Source>,
}

/// A place, in which the buffer of an array goes unnamed, since it may be replaced by a copy.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Source {
    holder: Option<Value>,
    region: Option<Region>,
    path: SmallVec<[Step; 4]>,
}

/// The position of a name among those of its debt. The retain gives it the first.
pub type Variable = usize;

pub struct Debt {
    pub retain: Inst,
    /// An optional that can hold the retained value.
    pub ty: Type,
    pub names: OrderedSet<Name>,
    /// The releases that it may cancel.
    pub ends: Vec<(Inst, Variable)>,
    /// The rare instructions that might notice it, before which it is paid.
    pub payments: Vec<(Inst, Variable)>,
    /// The releases on hot paths that might, if they are the last.
    pub hazards: Vec<(Inst, Variable)>,
    /// The uniqueness tests, which notice it only if they are of that very object.
    pub tests: Vec<(Inst, Variable)>,
    /// The variables that hold it before and after each edge. Without a second, it is paid there.
    pub moves: Vec<(Boundary, Variable, Option<Variable>)>,
}

/// The end of a block that an edge has to itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Boundary {
    Start(Block),
    End(Block),
}

pub struct Finder<'a> {
    pub func: &'a Editor<'a>,
    pub summaries: &'a Summaries,
    pub dominators: &'a Dominators,
    pub coldness: &'a Coldness,
    /// Instructions around which deferred counts are made up, which is a hazard to any debt.
    pub guarded: FxHashSet<Inst>,
}

impl Finder<'_> {
    /// Debts with different ends, each of whose hazards is an end or can be split, so that it becomes rare.
    pub fn debts(&self, retains: impl IntoIterator<Item = Inst>) -> Vec<Debt> {
        let (func, mut ends) = (self.func, FxHashSet::default());
        let mut debts: Vec<Debt> = retains.into_iter().filter_map(|retain| self.trace(retain)).collect();
        debts.retain(|debt| {
            let own: FxHashSet<Inst> = debt.ends.iter().map(|end| end.0).collect();
            let is_free = own.len() == debt.ends.len() && own.is_disjoint(&ends);
            ends.extend(own.into_iter().filter(|_| is_free));
            is_free
        });
        let is_cheap = |inst: Inst| ends.contains(&inst) || is_plain_release(func, inst);
        debts.retain(|debt| debt.hazards.iter().all(|hazard| is_cheap(hazard.0)));
        debts
    }

    fn is_rare(&self, inst: Inst) -> bool {
        self.coldness.is_cold(self.func.parent(inst))
    }

    /// A heuristic: an object is tested for uniqueness because it is expected to be unique.
    fn is_seldom_run(&self, hazard: Inst) -> bool {
        self.is_rare(hazard) || self.func[hazard].attributes.contains(Attributes::SHARED)
    }

    /// There is no debt unless every path that is not rare comes to an end.
    fn trace(&self, retain: Inst) -> Option<Debt> {
        let func = self.func;
        let (_, value) = count_change(func, retain).filter(|_| !self.is_rare(retain))?;
        let (names, ends, payments, hazards, tests, moves) = Default::default();
        let mut debt =
            Debt { retain, ty: optional_word(func, func[value].ty)?, names, ends, payments, hazards, tests, moves };
        let root = identity_root(func, value);
        debt.names.insert(Name { value: Some(root), memory: self.loaded_from(root) });
        let (mut pending, mut entered) = (vec![(func.next_inst(retain)?, 0)], FxHashSet::default());
        let mut budget = LONGEST_SEARCH;
        'paths: while let Some((first, variable)) = pending.pop() {
            for inst in std::iter::successors(Some(first), |&inst| func.next_inst(inst)) {
                budget = budget.checked_sub(1).filter(|_| inst != retain || variable != 0)?;
                if self.is_end(inst, &debt.names[variable], debt.ty) {
                    debt.ends.push((inst, variable));
                    continue 'paths;
                } else if !self.guarded.contains(&inst) && !endangers(func, self.summaries, inst, value) {
                    continue;
                }
                (debt.payments.len() + debt.hazards.len() + debt.tests.len() < MOST_HAZARDS).then_some(())?;
                if matches!(func[inst].instruction, Instruction::BeginCowMutation { value: tested } if is_reference(func, tested))
                    && is_reference(func, value)
                    && !self.guarded.contains(&inst)
                {
                    debt.tests.push((inst, variable));
                    continue;
                }
                if self.is_seldom_run(inst) {
                    debt.payments.push((inst, variable));
                    continue 'paths;
                }
                debt.hazards.push(count_change(func, inst).map(|_| (inst, variable))?);
            }
            for (block, variable) in self.leave(&mut debt, func.parent(first), variable)? {
                pending
                    .extend(func.first_inst(block).filter(|_| entered.insert((block, variable))).zip(Some(variable)));
            }
        }
        let mut targets = FxHashSet::default();
        let collides = debt.moves.iter().any(|&(edge, _, to)| to.is_some_and(|to| !targets.insert((edge, to))));
        Some(debt).filter(|debt| !collides && debt.ends.iter().any(|end| !self.is_rare(end.0)))
    }

    fn is_end(&self, inst: Inst, name: &Name, ty: Type) -> bool {
        let func = self.func;
        let Some((Change::Release, value)) = count_change(func, inst) else { return false };
        let root = identity_root(func, value);
        !func[inst].attributes.contains(Attributes::SHARED)
            && [Some(ty), ty.wrapped()].contains(&Some(func[value].ty))
            && (name.value == Some(root) || name.memory.is_some() && name.memory == self.loaded_from(root))
    }

    fn loaded_from(&self, value: Value) -> Option<Source> {
        let &Instruction::Load { address, .. } = self.func.defining_instruction(value)? else { return None };
        let place = Place::of(self.func, address);
        let holder = match place.base {
            Base::Object(_, Region::Tail(_)) | Base::Global(_) => None,
            Base::Object(holder, _) => Some(identity_root(self.func, holder)),
            Base::Local(holder) | Base::Raw(holder) | Base::Yielded(holder) => Some(holder),
        };
        Some(Source { holder, region: place.region(), path: place.path })
    }

    /// Follows the edges out of a block, and gives the blocks and the variables in which the debt goes on.
    fn leave(&self, debt: &mut Debt, block: Block, variable: Variable) -> Option<SmallVec<[(Block, Variable); 2]>> {
        let (func, branch) = (self.func, self.func.end_of(block));
        let successors = func.successors(block);
        if successors.is_empty() && !matches!(func[branch].instruction, Instruction::Unreachable {}) {
            debt.moves.push(self.is_rare(branch).then_some((Boundary::End(block), variable, None))?);
        }
        let mut onward = SmallVec::new();
        for &next in &successors {
            let edge = if successors.len() == 1 { Boundary::End(block) } else { Boundary::Start(next) };
            let name = &debt.names[variable];
            let renamed = match (self.is_absent_in(name, branch, next), self.name_in(name, branch, next)) {
                (true, _) => None,
                (false, Name { value: None, memory: None }) => self.is_rare(branch).then_some(None)?,
                (false, name) => Some(debt.names.insert_full(name).0),
            };
            debt.moves.push((edge, variable, renamed));
            onward.extend(renamed.map(|renamed| (next, renamed)));
        }
        Some(onward)
    }

    /// Whether an edge is taken only if the retained value holds nothing, so that nothing is owed.
    fn is_absent_in(&self, name: &Name, branch: Inst, next: Block) -> bool {
        let func = self.func;
        let Instruction::SwitchEnum { value, ref cases, .. } = func[branch].instruction else { return false };
        let has_payload = |case| func.declarations.payload_type(func[value].ty, case).is_some();
        name.value == Some(value)
            && func[value].ty.wrapped().is_some()
            && cases.iter().any(|case| has_payload(case.case) && case.target != next)
    }

    fn name_in(&self, name: &Name, branch: Inst, next: Block) -> Name {
        let func = self.func;
        let survives = |&value: &Value| {
            func.defining_block(value).is_some_and(|home| self.dominators.strictly_dominates(home, next))
        };
        let passed = |holder: Value| {
            let Instruction::Br { target } = &func[branch].instruction else { return None };
            let position = target.args.iter().position(|&arg| identity_root(func, arg) == holder)?;
            Some(func.params(next)[position])
        };
        let moved = |memory: &Source| {
            let holder = match memory.holder {
                Some(holder) => Some(passed(holder).or(Some(holder).filter(survives))?),
                None => None,
            };
            let is_named = |step: &Step| if let Step::Index(index) = step { survives(index) } else { true };
            memory.path.iter().all(is_named).then(|| Source { holder, ..memory.clone() })
        };
        Name { value: name.value.filter(survives), memory: name.memory.as_ref().and_then(moved) }
    }
}

/// The type itself if it is an optional, or else its optional, provided that this is one strong reference.
fn optional_word(func: &Editor<'_>, ty: Type) -> Option<Type> {
    let optional = if ty.wrapped().is_some() { ty } else { Type::optional(ty) };
    let layout = Layouts::new(func.declarations).of(optional).ok()?;
    (layout.is_one_word() && layout.as_reference().is_some_and(|reference| !reference.is_weak)).then_some(optional)
}
