//! Finds what would keep a borrowed web alive, and checks that it does so for long enough.

use std::fmt;

use rustc_hash::FxHashSet;
use silo_ir::analysis::{LiveRange, yielding_token};
use silo_ir::{AccessKind, Definition, Inst, Instruction, Operand, Ownership, Use, Value, ValueList};
use smallvec::{SmallVec, smallvec};

use super::web::Web;
use crate::Editor;
use crate::analysis::{Access, Memory, Place};
use crate::passes::arc::lifetimes::{Entangled, Lifetimes, Need, is_destroy, is_movable_scope, made_from};
use crate::passes::arc::parts::is_record;

/// The longest stretch of instructions that is searched for a write.
const LONGEST_SEARCH: usize = 4096;

pub enum Obstacle {
    Entangled,
    /// This lender is not defined on every path to a block parameter.
    LenderIsLocal(Value),
    LenderDies,
    Overwritten(&'static str),
    RawMemory,
    TooLarge,
    /// No count would be saved.
    NoGain,
}

impl From<Entangled> for Obstacle {
    fn from(_: Entangled) -> Self {
        Self::Entangled
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("kept a copy: ")?;
        match self {
            Self::Entangled => Entangled.fmt(f),
            Self::LenderIsLocal(_) => f.write_str("its source does not exist on every path to its uses"),
            Self::LenderDies => f.write_str("its source dies first"),
            Self::Overwritten(name) => write!(f, "`{name}` may take the value out of memory while it is in use"),
            Self::RawMemory => f.write_str("it is read through a pointer"),
            Self::TooLarge => f.write_str("its lifetime is too long to search"),
            Self::NoGain => f.write_str("it is consumed"),
        }
    }
}

/// What has to change so that the lenders outlive the web.
#[derive(Default)]
pub struct Loans {
    /// Scopes and owned values whose ends move later.
    pub extended: ValueList,
    /// Loads that no scope can enclose, since their value goes on in a block parameter.
    pub unscoped: ValueList,
}

pub struct Checker<'a> {
    pub func: &'a Editor<'a>,
    pub lifetimes: &'a Lifetimes<'a>,
    pub memory: &'a Memory<'a>,
    pub web: &'a Web,
}

/// Where one source of the web would be in use.
struct Span<'a> {
    users: SmallVec<[Inst; 8]>,
    phis: ValueList,
    /// One range for the source, and one for each block parameter.
    ranges: SmallVec<[LiveRange<'a>; 1]>,
}

impl Span<'_> {
    fn insts(&self) -> impl Iterator<Item = Inst> {
        self.ranges.iter().flat_map(LiveRange::insts)
    }
}

impl<'a> Checker<'a> {
    pub fn check(&self) -> Result<Loans, Obstacle> {
        let mut loans = Loans::default();
        for source in self.web.sources(self.func) {
            self.check_source(source, &self.span(source)?, &mut loans)?;
        }
        Ok(loans)
    }

    fn span(&self, source: Value) -> Result<Span<'a>, Obstacle> {
        let Self { func, lifetimes, web, .. } = *self;
        let mut needs = lifetimes.needs_through(func, source, |value| web.members.contains(&value))?;
        let is_pinned = web.members.iter().any(|&member| lifetimes.is_pinned(func, member, &needs));
        if is_pinned {
            let mut reached: SmallVec<[_; 4]> = needs.uses.iter().map(|need| (need.operand, need.via)).collect();
            reached.push((source, source));
            reached.sort_unstable();
            reached.dedup();
            for (operand, via) in reached.into_iter().filter(|(operand, _)| web.members.contains(operand)) {
                let need = |inst| Need { inst, operand, usage: Use::Instant, via };
                needs.uses.extend(lifetimes.abandoned_in(func, operand).into_iter().map(need));
            }
        } else {
            needs.uses.retain(|need| !web.destroys.contains(&need.inst));
        }
        let range = |&via: &Value| {
            lifetimes.range(func, via, needs.uses.iter().filter(|need| need.via == via).map(|need| need.inst))
        };
        let ranges = [source].iter().chain(&needs.phis).map(range).collect();
        let entries = needs.phis.iter().filter_map(|&phi| func.first_inst(func.defining_block(phi)?));
        let users = needs.uses.iter().map(|need| need.inst).chain(entries).collect();
        Ok(Span { users, phis: needs.phis, ranges })
    }

    /// Walks from a source towards its owners, as far as the first lifetime that already covers the span.
    fn check_source(&self, source: Value, span: &Span<'_>, loans: &mut Loans) -> Result<(), Obstacle> {
        let func = self.func;
        let operand = func.defining_instruction(source).expect("a source is an instruction").operands()[0];
        let opens_scope = func[operand].ownership != Ownership::Guaranteed || func.opens_borrow_scope(operand);
        if !self.lifetimes.is_silo && opens_scope && !span.phis.is_empty() {
            return Err(Obstacle::Entangled);
        }
        if func[operand].ty.is_address() {
            self.check_memory(operand, span)?;
            let is_scoped =
                self.lifetimes.dominates_phis(func, source, &span.phis) && self.may_stay_open(source, operand, span);
            loans.unscoped.extend((!is_scoped).then_some(source));
        } else if func[operand].ownership == Ownership::Owned
            && !self.web.members.contains(&operand)
            && !self.lifetimes.dominates_phis(func, source, &span.phis)
        {
            // The new borrow scope has to open where the owner is defined.
            loans.unscoped.push(source);
        }

        let mut seen = FxHashSet::default();
        let mut pending: ValueList = smallvec![operand];
        while let Some(lender) = pending.pop() {
            if !self.web.members.contains(&lender) && seen.insert(lender) && self.check_lender(lender, span, loans)? {
                pending.extend(made_from(func, lender));
            }
        }
        Ok(())
    }

    /// Says whether the lender depends in turn on what it was made from.
    fn check_lender(&self, lender: Value, span: &Span<'_>, loans: &mut Loans) -> Result<bool, Obstacle> {
        let func = self.func;
        let data = func[lender];
        if let Some(token) = yielding_token(func, lender) {
            return if self.ends_within(token, span)?.is_empty() { Ok(false) } else { Err(Obstacle::LenderDies) };
        }
        match (data.ownership, func.defining_instruction(lender)) {
            (Ownership::Owned, _) => self.check_owner(lender, span, loans).map(|()| false),
            (Ownership::Unowned, _) => Err(Obstacle::LenderDies),
            (_, Some(Instruction::PointerToAddress { .. })) => Err(Obstacle::RawMemory),
            (_, Some(Instruction::UncheckedOwnershipConversion { .. })) => Err(Obstacle::RawMemory),
            (_, Some(&Instruction::LoadLent { address })) => self.check_memory(address, span).map(|()| true),
            (Ownership::Guaranteed, _) if func.opens_borrow_scope(lender) => self.check_scope(lender, span, loans),
            (Ownership::Guaranteed, None) if func.phi_inputs(lender).is_some() => {
                // Lenders that came along with it have other names by now.
                let Definition::Param(block) = data.definition else { unreachable!("a phi is a parameter") };
                let is_owner = |&param: &Value| func[param].ownership == Ownership::Owned || func[param].is_reborrow;
                let mut siblings = func.params(block).iter().copied().filter(is_owner);
                siblings.try_for_each(|sibling| self.lifetimes.needs(func, sibling).map(drop))?;
                Ok(true)
            }
            (Ownership::None, None) if data.ty.is_address() && func.phi_inputs(lender).is_some() => {
                Err(Obstacle::RawMemory)
            }
            _ => Ok(data.ownership == Ownership::Guaranteed || data.ty.is_address()),
        }
    }

    fn check_scope(&self, scope: Value, span: &Span<'_>, loans: &mut Loans) -> Result<bool, Obstacle> {
        let func = self.func;
        let ends = self.ends_within(scope, span);
        if ends.as_ref().is_ok_and(|ends| ends.is_empty()) {
            return Ok(false);
        }
        if !is_movable_scope(func, scope) {
            return Err(ends.err().unwrap_or(Obstacle::LenderDies));
        }
        self.lifetimes.needs(func, scope)?;
        let operand = made_from(func, scope)[0];
        if func[operand].ty.is_address() {
            self.check_memory(operand, span)?;
        }
        match ends {
            Ok(_) if !func[operand].ty.is_address() || self.may_stay_open(scope, operand, span) => {
                loans.extended.push(scope)
            }
            _ if self.lifetimes.is_silo => loans.unscoped.push(scope),
            _ => return Err(ends.err().unwrap_or(Obstacle::LenderDies)),
        }
        Ok(true)
    }

    /// The scope of a load encloses every block parameter that its value may reach. So it stays open all round a loop,
    /// even where that value is no longer in use, and nothing there may write to the memory either.
    fn may_stay_open(&self, load: Value, address: Value, span: &Span<'_>) -> bool {
        span.phis.is_empty() || {
            let ranges = smallvec![self.lifetimes.range(self.func, load, span.users.iter().copied())];
            self.check_memory(address, &Span { users: span.users.clone(), phis: span.phis.clone(), ranges }).is_ok()
        }
    }

    /// An owner may live longer if nothing can tell, and its count cannot make a buffer look shared. A cell whose
    /// parts are consumed had better not, since it may then be reused.
    fn check_owner(&self, owner: Value, span: &Span<'_>, loans: &mut Loans) -> Result<(), Obstacle> {
        let Self { func, lifetimes, web, .. } = *self;
        let ends = self.ends_within(owner, span)?;
        if ends.is_empty() {
            return Ok(());
        }
        let is_cell =
            func[owner].ty.box_content().is_some() || lifetimes.is_silo && is_record(func[owner].ty, func.declarations);
        let may_extend = (web.consumes.is_empty() || !is_cell)
            && ends.iter().all(|&end| is_destroy(func, end))
            && !lifetimes.is_pinned(func, owner, &lifetimes.needs(func, owner)?)
            && !(lifetimes.is_silo
                && span.insts().any(|inst| lifetimes.summaries.may_test_part_of(func, inst, func[owner].ty)));
        may_extend.then(|| loans.extended.push(owner)).ok_or(Obstacle::LenderDies)
    }

    /// The ends of a lifetime that come too early for the span.
    fn ends_within(&self, lender: Value, span: &Span<'_>) -> Result<SmallVec<[Inst; 2]>, Obstacle> {
        let func = self.func;
        if !self.lifetimes.dominates_phis(func, lender, &span.phis) {
            return Err(Obstacle::LenderIsLocal(lender));
        }
        // The lender is alive at the source, so only a block parameter brings in paths that have not passed there.
        let wider = (!span.phis.is_empty()).then(|| self.lifetimes.range(func, lender, span.users.iter().copied()));
        let range = wider.as_ref().unwrap_or(&span.ranges[0]);
        let is_end = |&user: &Inst| {
            let ends = |operand: Operand| {
                operand.value == lender && (operand.usage.ends_lifetime() || func[lender].ownership == Ownership::None)
            };
            func[user].instruction.operand_uses(func).into_iter().any(ends)
        };
        let users = func.users(lender).iter().copied().filter(|&user| range.contains(user));
        Ok(users.filter(is_end).filter(|&end| !self.is_handed_copy(end, range)).collect())
    }

    /// A consumer in the web gets its copy beforehand, so a lender may end at that same instruction.
    fn is_handed_copy(&self, end: Inst, range: &LiveRange<'_>) -> bool {
        let is_consumed = |operand: Value| self.web.consumes.contains(&(end, operand));
        let is_borrowed = |operand: Value| {
            self.func[operand].ownership == Ownership::Guaranteed || self.func[operand].ty.is_address()
        };
        let operands = self.func[end].instruction.operands();
        !range.is_live_after(end)
            && operands.iter().any(|&operand| is_consumed(operand))
            && !operands
                .iter()
                .any(|&operand| is_borrowed(operand) || self.web.members.contains(&operand) && !is_consumed(operand))
    }

    /// Nothing may modify memory while it is being read.
    fn is_within_read_access(&self, address: Value, span: &Span<'_>) -> bool {
        let func = self.func;
        let is_end = |&user: &Inst| matches!(func[user].instruction, Instruction::EndAccess { .. });
        let is_exclusive = func.defining_inst(address).is_some_and(|inst| {
            matches!(func[inst].instruction, Instruction::BeginAccess { kind: AccessKind::Read, .. })
                && func[inst].attributes.is_empty()
        });
        is_exclusive && span.phis.is_empty() && {
            let range = self.lifetimes.range(func, address, span.users.iter().copied());
            !func.users(address).iter().any(|user| is_end(user) && range.contains(*user))
        }
    }

    fn check_memory(&self, address: Value, span: &Span<'_>) -> Result<(), Obstacle> {
        let Self { func, memory, .. } = *self;
        let place = Place::of(func, address);
        if memory.is_immutable(func, &place, self.lifetimes.is_silo) || self.is_within_read_access(address, span) {
            return Ok(());
        }
        // To Swift's verifier an access that may modify is a write, whatever is done within it.
        let claims = |inst: Inst| {
            matches!(func[inst].instruction, Instruction::BeginAccess { address, kind: AccessKind::Modify, .. }
                if !self.lifetimes.is_silo && memory.may_alias(func, &Place::of(func, address), &place))
        };
        for (count, inst) in span.insts().enumerate() {
            if count == LONGEST_SEARCH {
                return Err(Obstacle::TooLarge);
            } else if memory.may_access(func, inst, Access::DROP, &place) || claims(inst) {
                return Err(Obstacle::Overwritten(func[inst].instruction.declaration().name));
            }
        }
        Ok(())
    }
}
