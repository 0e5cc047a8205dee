//! Clones a callee of one block, which would be inlined anyway, in the place of its call.
//!
//! Most instances are operators, accessors and witness thunks of a few instructions. This way they never exist, so
//! nothing has to name, analyse, optimise, inline and delete them.

use cranelift_entity::SecondaryMap;
use silo_ir::{
    Function, FunctionAttributes, Inst, Instruction, Ownership, ResultConvention, Type, TypeList, Value, ValueList,
};

use super::{Frame, Specialiser};
use crate::instantiate::Result;

/// How many instructions one call may become, with the calls within its callee. This also ends recursion.
const BUDGET: usize = 256;

impl<'a> Specialiser<'a> {
    /// Whether a call of this function may be spliced.
    pub(super) fn is_spliceable(&self, callee: &Function) -> bool {
        let returns = |exit: Inst| matches!(callee[exit].instruction, Instruction::Return { .. });
        callee.attributes.intersects(FunctionAttributes::TRANSPARENT | FunctionAttributes::ALWAYS_INLINE)
            && callee.has_ownership()
            && self.func.has_ownership()
            && matches!(callee.block_order[..], [only] if callee.last_inst(only).is_some_and(returns))
            && callee.signature().results.iter().all(|result| result.convention == ResultConvention::Owned)
    }

    /// Gives the result of a call, if it has been spliced. Its types are concrete, and its operands are the source's.
    pub(super) fn splice(&mut self, callee: Value, substitutions: &[Type], args: &[Value]) -> Result<Option<Value>> {
        let Some((callee, generic_args)) = self.static_callee(callee, substitutions) else { return Ok(None) };
        if self.frame.call_site.is_none() {
            self.budget = BUDGET;
        }
        let size = callee.insts(callee.entry()).take(self.budget + 1).count();
        let args = args.iter().map(|&arg| self.value(arg)).collect::<Result<ValueList>>()?;
        if size > self.budget || args.iter().any(|&arg| self.func[arg].ownership == Ownership::Unowned) {
            return Ok(None);
        }
        self.budget -= size;

        let (mut values, mut borrows) = (SecondaryMap::with_capacity(callee.value_capacity()), ValueList::new());
        for (mut value, &param) in args.into_iter().zip(callee.params(callee.entry())) {
            if callee[param].ownership == Ownership::Guaranteed && self.func[value].ownership == Ownership::Owned {
                let (borrow, ty) = (self.place(Instruction::BeginBorrow { value }), self.func[value].ty);
                value = self.func.add_result(borrow, ty, Ownership::Guaranteed);
                borrows.push(value);
            }
            values[param] = value.into();
        }
        let (location, substituted) = (self.location, Default::default());
        let frame = Frame { source: callee, args: generic_args, values, substituted, call_site: Some(location) };
        let caller = std::mem::replace(&mut self.frame, frame);
        let result = self.clone_up_to_return()?;
        (self.frame, self.location) = (caller, location);
        for &value in borrows.iter().rev() {
            self.place(Instruction::EndBorrow { value });
        }
        Ok(Some(result))
    }

    fn static_callee(&mut self, callee: Value, substitutions: &[Type]) -> Option<(&'a Function, TypeList)> {
        let (name, args): (_, TypeList) = match *self.frame.source.defining_instruction(callee)? {
            Instruction::FunctionRef { name, .. } => (name, substitutions.into()),
            Instruction::WitnessMethod { conformer, method, .. } => {
                let conformer = self.substitute(conformer);
                let witness = self.declarations.witness(conformer, method.owner, method.selector)?;
                (witness.function, witness.args.into_iter().chain(substitutions.iter().skip(1).copied()).collect())
            }
            _ => return None,
        };
        let callee = self.module.functions.get(&name).filter(|callee| self.is_spliceable(callee))?;
        (callee.signature().generics.count as usize == args.len()).then_some((callee, args))
    }

    fn clone_up_to_return(&mut self) -> Result<Value> {
        let source = self.frame.source;
        for inst in source.insts(source.entry()) {
            if let Instruction::Return { value } = source[inst].instruction {
                return self.value(value);
            }
            self.clone_inst(inst)?;
        }
        unreachable!("a spliceable function returns")
    }
}
