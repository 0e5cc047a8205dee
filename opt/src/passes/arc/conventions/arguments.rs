//! Sets of arguments, and what it takes to pass them with the other convention.

use silo_ir::{Inst, Instruction, ParameterConvention, Position, Type, Value};

use crate::Editor;

/// A set of a function's arguments, by position. Those past the last bit are never in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ArgumentSet(u32);

impl ArgumentSet {
    pub fn contains(self, position: usize) -> bool {
        position < 32 && self.0 >> position & 1 == 1
    }

    pub fn insert(&mut self, position: usize) {
        self.0 |= 1u32.checked_shl(position as u32).unwrap_or(0);
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..32).filter(move |&position| self.contains(position))
    }

    /// Those that a function of this type consumes, and the others.
    pub fn split(self, function: Type) -> (Self, Self) {
        let arguments = function.as_function().expect("a callee has a function type").arguments().enumerate();
        let owned = arguments.filter(|(_, argument)| argument.convention == ParameterConvention::Owned);
        let owned: Self = owned.map(|(position, _)| position).collect();
        (Self(self.0 & owned.0), Self(self.0 & !owned.0))
    }

    /// The function type in which the owned ones are guaranteed, and the others owned.
    pub fn flip(self, function: Type) -> Type {
        let mut signature = function.as_function().expect("a callee has a function type").clone();
        let indirect_results = signature.arguments().count() - signature.params.len();
        for position in self.iter() {
            let convention = &mut signature.params[position - indirect_results].convention;
            *convention = match convention {
                ParameterConvention::Owned => ParameterConvention::Guaranteed,
                _ => ParameterConvention::Owned,
            };
        }
        Type::function(signature)
    }

    /// Sends a call to a callee of the flipped type, and leaves the caller with the counts that it had. No edge out of
    /// the call may be critical.
    pub fn call_flipped(self, func: &mut Editor<'_>, call: Inst, flipped: Value) {
        let (handed_over, lent) = self.split(func[flipped].ty);
        let mut instruction = func[call].instruction.clone();
        let (Instruction::Apply { callee, args, .. } | Instruction::TryApply { callee, args, .. }) = &mut instruction
        else {
            unreachable!("a coroutine wants nothing")
        };
        *callee = flipped;
        func.before(call, |builder| {
            handed_over.iter().for_each(|position| args[position] = builder.copy(args[position]))
        });
        for end in positions_after(func, call) {
            func.build(end, |builder| lent.iter().for_each(|position| builder.destroy(args[position])));
        }
        func.set(call, instruction);
    }
}

impl FromIterator<usize> for ArgumentSet {
    fn from_iter<I: IntoIterator<Item = usize>>(positions: I) -> Self {
        let mut set = Self::default();
        positions.into_iter().for_each(|position| set.insert(position));
        set
    }
}

/// Where each path goes on when a call is over.
pub fn positions_after(func: &Editor<'_>, call: Inst) -> Vec<Position> {
    match func.next_inst(call) {
        Some(next) => vec![Position::Before(next)],
        None => func[call].instruction.successors().into_iter().map(|block| func.start_of(block)).collect(),
    }
}
