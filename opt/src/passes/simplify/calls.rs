//! Rules that call a closure's function directly.

use silo_ir::{
    Function, FunctionType, Inst, Instruction, Ownership, ParameterConvention, Representation, Value, ValueList,
};

use super::{Outcome, Simplifier};
use crate::Editor;
use crate::analysis::underlying;
use crate::edit::Counting;

impl Simplifier<'_, '_, '_> {
    pub(super) fn call(&mut self, inst: Inst) -> Outcome {
        let func = &*self.func;
        let closure = func[inst].instruction.as_call()?.callee;
        let mut made = underlying(func, closure);
        while let Instruction::ConvertFunction { value, .. } = *func.defining_instruction(made)? {
            made = underlying(func, value);
        }
        let (function, captures) = match func.defining_instruction(made)? {
            Instruction::ThinToThickFunction { value, .. } => (*value, ValueList::new()),
            Instruction::FunctionRef { .. } if made != closure => (made, ValueList::new()),
            // In ownership SSA a closure has consumed its captures, and only `wrappers` can get them back.
            Instruction::PartialApply { callee, args, on_stack, .. }
                if *on_stack || args.iter().all(|&arg| func[arg].ownership == Ownership::None) =>
            {
                (*callee, args.clone())
            }
            _ => return None,
        };
        if !can_call_directly(func, inst, function, captures.len()) {
            return None;
        }
        self.changed_graph |= func[inst].instruction.is_terminator();
        self.rewrite(inst, "called a closure's function directly", |func| {
            call_directly(func, inst, function, &captures)
        })
    }
}

/// Whether a call of a closure can be one of `function`, given that many captures as further arguments.
pub(super) fn can_call_directly(func: &Function, call: Inst, function: Value, captures: usize) -> bool {
    let Some(called) = func[call].instruction.as_call().and_then(|call| func[call.callee].ty.as_function()) else {
        return false;
    };
    let fits = |direct: &FunctionType| {
        let Some((params, captured)) = direct.params.len().checked_sub(captures).map(|at| direct.params.split_at(at))
        else {
            return false;
        };
        !direct.is_thick()
            && !direct.is_polymorphic()
            && params == called.params
            && direct.results == called.results
            && direct.error.is_none_or(|error| called.error == Some(error))
            && !captured.iter().any(|capture| capture.convention.is_value_in_memory())
    };
    called.representation != Representation::Thick(ParameterConvention::Owned)
        && called.yields.is_none()
        && func[function].ty.as_function().is_some_and(fits)
}

/// The captures must be alive throughout the call.
pub(super) fn call_directly(func: &mut Editor<'_>, call: Inst, function: Value, captures: &[Value]) {
    let signature = func[function].ty.as_function().expect("the callee is a function");
    let captured = &signature.params[signature.params.len() - captures.len()..];
    let more: ValueList = func.before(call, |builder| {
        let pass = |(&capture, param): (&Value, &silo_ir::Parameter)| match param.convention {
            ParameterConvention::Owned => builder.acquire(capture),
            _ => capture,
        };
        captures.iter().zip(captured).map(pass).collect()
    });
    func.update(call, |call| {
        if let Instruction::Apply { callee, args, .. } | Instruction::TryApply { callee, args, .. } = call {
            *callee = function;
            args.extend(more);
        }
    });
    if signature.error.is_none() {
        func.drop_error_edge(call);
    }
}
