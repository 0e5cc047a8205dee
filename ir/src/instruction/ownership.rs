//! What instructions do to the ownership of their operands and results.

use smallvec::SmallVec;

use crate::{
    Declarations, Definition, Function, Instruction, ParameterConvention, Representation, ResultConvention, Type, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    /// Needs no management, and may be used as any other kind.
    None,
    /// Must be consumed exactly once on every path.
    Owned,
    /// Kept alive by an enclosing scope, or by the caller.
    Guaranteed,
    /// Valid only for now; it must be copied to be kept.
    Unowned,
}

/// What an instruction's declaration says of an operand. [`Use`] is what that comes to in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Reads,
    /// Only says which value is meant, which may be dead already.
    Names,
    Consumes,
    /// Passes its ownership on to the results, whatever that is.
    Forwards,
    /// Needs a guaranteed value, and the result is valid only while that is.
    Projects,
    /// Takes a value of any ownership, and the resulting address is valid only while that lives.
    PointsInto,
    Borrows,
    EndsBorrow,
    /// Its bits go on in a value whose lifetime is not tracked.
    Escapes,
    Called,
    Passed,
    Captured,
    Returned,
    Branches,
}

/// What one instruction does to one operand, in ownership SSA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Needs it alive at this instruction only.
    Instant,
    /// Does not need it alive.
    Name,
    /// Ends an owned value's life.
    Consume,
    /// Ends an owned value's life, and its results or successors' parameters own the parts.
    ForwardOwned,
    /// The results or successors' parameters depend on it, so their uses need it alive too.
    Derive,
    /// Needs it alive until the scope that this instruction opens is closed.
    Borrow,
    /// Closes the scope that it opened.
    EndBorrow,
    /// Closes the scope that it opened, which a block parameter continues.
    Reborrow,
    /// Needs it alive here, and what becomes of its bits is not tracked.
    Escape,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub value: Value,
    pub role: Role,
    pub usage: Use,
}

/// The ownership of an instruction's results, where their types are not trivial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Produces {
    Nothing,
    /// No ownership, whatever the type.
    Trivial,
    Owned,
    Guaranteed,
    Unowned,
    /// That of the operands which it forwards or projects.
    Forwarded,
    /// What a field or the callee's convention says.
    Varies,
}

impl Ownership {
    /// This ownership if a value of type `ty` in `func` can have any.
    pub fn for_type(self, ty: Type, func: &Function, declarations: &Declarations) -> Self {
        if self != Self::None && func.has_ownership() && !declarations.is_trivial(ty) { self } else { Self::None }
    }
}

impl Use {
    pub fn ends_lifetime(self) -> bool {
        matches!(self, Self::Consume | Self::ForwardOwned | Self::EndBorrow | Self::Reborrow)
    }

    fn of_argument(convention: ParameterConvention) -> Self {
        if convention == ParameterConvention::Owned { Self::Consume } else { Self::Instant }
    }
}

impl Function {
    /// Whether a guaranteed value opens a scope of its own, which `end_borrow` or a reborrow must close.
    pub fn opens_borrow_scope(&self, value: Value) -> bool {
        match self[value].definition {
            Definition::Result(inst) => self[inst].instruction.declaration().produces == Produces::Guaranteed,
            Definition::Param(_) => self[value].is_reborrow,
            Definition::Undef => false,
        }
    }
}

impl Instruction {
    /// Each operand with what is done to it, in the order of [`Self::for_each_operand`].
    pub fn operand_uses(&self, func: &Function) -> SmallVec<[Operand; 4]> {
        let mut operands = SmallVec::<[Operand; 4]>::new();
        let callee_type = |callee: Value| func[callee].ty.as_function();
        let mut arguments = self.as_call().and_then(|call| callee_type(call.callee)).map(|callee| callee.arguments());
        let mut targets = self.edges().flat_map(|edge| func.params(edge.block));
        self.for_each_role(|value, role| {
            let is_owned = func[value].ownership == Ownership::Owned;
            let usage = match role {
                Role::Reads => Use::Instant,
                Role::Names => Use::Name,
                Role::Consumes => Use::Consume,
                Role::Forwards if matches!(self, Self::UncheckedOwnershipConversion { to: Ownership::Unowned, .. }) => {
                    Use::Escape
                }
                Role::Forwards if is_owned => Use::ForwardOwned,
                Role::Forwards | Role::Projects | Role::PointsInto => Use::Derive,
                Role::Borrows => Use::Borrow,
                Role::EndsBorrow => Use::EndBorrow,
                Role::Escapes => Use::Escape,
                Role::Called => match callee_type(value).map(|callee| callee.representation) {
                    Some(Representation::Thick(convention)) => Use::of_argument(convention),
                    _ => Use::Instant,
                },
                Role::Passed => match arguments.as_mut().and_then(Iterator::next).map(|argument| argument.convention) {
                    Some(ParameterConvention::Guaranteed) if matches!(self, Self::BeginApply { .. }) => Use::Borrow,
                    convention => convention.map_or(Use::Instant, Use::of_argument),
                },
                Role::Captured if matches!(self, Self::PartialApply { on_stack: true, .. }) => Use::Borrow,
                Role::Captured => Use::Consume,
                Role::Returned if returns_owned(func.ty) => Use::Consume,
                Role::Returned => Use::Instant,
                Role::Branches => match targets.next().map(|&param| func[param]) {
                    Some(param) if param.is_reborrow => Use::Reborrow,
                    Some(param) if param.ownership == Ownership::Guaranteed => Use::Derive,
                    Some(param) if param.ownership == Ownership::Owned => Use::ForwardOwned,
                    _ => Use::Instant,
                },
            };
            operands.push(Operand { value, role, usage });
        });
        operands
    }

    /// The ownership that this instruction passes from its operands to its results or successors.
    pub fn forwarded_ownership(&self, func: &Function) -> Ownership {
        let mut forwarded = Ownership::None;
        self.for_each_role(|value, role| {
            if forwarded == Ownership::None && matches!(role, Role::Forwards | Role::Projects) {
                forwarded = func[value].ownership;
            }
        });
        forwarded
    }

    /// The ownership of a result of type `ty`.
    pub fn result_ownership(&self, ty: Type, func: &Function, declarations: &Declarations) -> Ownership {
        let ownership = match (self.declaration().produces, self) {
            (Produces::Nothing | Produces::Trivial, _) => Ownership::None,
            (Produces::Owned, _) => Ownership::Owned,
            (Produces::Guaranteed, _) => Ownership::Guaranteed,
            (Produces::Unowned, _) => Ownership::Unowned,
            (Produces::Forwarded, _) => self.forwarded_ownership(func),
            (Produces::Varies, Self::UncheckedOwnershipConversion { to, .. }) => *to,
            (Produces::Varies, Self::LoadLent { .. }) => Ownership::Guaranteed,
            (Produces::Varies, Self::BeginApply { callee, .. }) => {
                let yields = func[*callee].ty.as_function().and_then(|callee| callee.yields);
                yields.map_or(Ownership::None, |yielded| yielded.convention.ownership())
            }
            (Produces::Varies, _) if self.as_call().is_some_and(|call| returns_owned(func[call.callee].ty)) => {
                Ownership::Owned
            }
            (Produces::Varies, _) => Ownership::Unowned,
        };
        ownership.for_type(ty, func, declarations)
    }
}

fn returns_owned(function: Type) -> bool {
    let is_owned = |result: crate::ResultInfo| result.convention == ResultConvention::Owned;
    function.as_function().is_some_and(|function| function.direct_results().any(is_owned))
}
