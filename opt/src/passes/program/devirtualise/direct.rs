//! Points a dynamic call at one function, which may declare its `self` with another type.

use silo_ir::{
    Declarations, Function, Inst, Instruction, Module, Ownership, Parameter, ParameterConvention, Position, Symbol,
    Type, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::Editor;

#[derive(Clone, Copy)]
pub struct Callee {
    pub name: Symbol,
    ty: Type,
}

impl Callee {
    /// The function, if this call can reach it by no more than casting its arguments.
    pub fn for_call(module: &Module, func: &Function, call: Inst, name: Symbol) -> Option<Self> {
        let expected = func[func[call].instruction.as_call()?.callee].ty.as_function()?;
        let callee = module.functions.get(&name)?;
        let actual = callee.signature();
        let converts = |(from, to): (&Parameter, &Parameter)| {
            from.convention == to.convention
                && (from.ty == to.ty
                    || !from.convention.is_indirect() && are_alike(&module.declarations, from.ty, to.ty))
        };
        let fits = (&expected.results, expected.error, expected.yields)
            == (&actual.results, actual.error, actual.yields)
            && !actual.is_polymorphic()
            && expected.params.len() == actual.params.len()
            && expected.params.iter().zip(&actual.params).all(converts);
        fits.then_some(Self { name, ty: callee.ty })
    }

    pub fn redirect(self, editor: &mut Editor<'_>, call: Inst) {
        let mut operands = editor[call].instruction.operands();
        let lookup = operands[0];
        operands[0] =
            editor.before(call, |builder| builder.value(Instruction::FunctionRef { name: self.name, ty: self.ty }));
        let signature = self.ty.as_function().expect("a callee is a function");
        for (arg, param) in operands[1..].iter_mut().zip(signature.arguments()) {
            if editor[*arg].ty != param.argument_type() {
                *arg = cast_argument(editor, call, *arg, param);
            }
        }
        let mut operands = operands.iter();
        editor.update(call, |call| call.for_each_operand_mut(|operand| *operand = *operands.next().unwrap_or(operand)));
        if let (Some(unused), []) = (editor.defining_inst(lookup), editor.users(lookup)) {
            editor.remove(unused);
        }
    }
}

fn are_alike(declarations: &Declarations, from: Type, to: Type) -> bool {
    let is_reference = |ty: Type| declarations.is_object(ty);
    is_reference(from) && is_reference(to) || from.instance().is_some() && to.instance().is_some()
}

fn cast_argument(editor: &mut Editor<'_>, call: Inst, mut value: Value, param: Parameter) -> Value {
    if param.ty.instance().is_some() {
        return editor
            .before(call, |builder| builder.value(Instruction::UncheckedTrivialBitCast { value, to: param.ty }));
    }
    // A cast would consume an owned value that the call only borrows.
    if editor[value].ownership == Ownership::Owned && param.convention != ParameterConvention::Owned {
        value = editor.before(call, |builder| builder.value(Instruction::BeginBorrow { value }));
        for position in after_call(editor, call) {
            editor.build(position, |builder| builder.push(Instruction::EndBorrow { value }));
        }
    }
    editor.before(call, |builder| builder.value(Instruction::UncheckedRefCast { value, to: param.ty }))
}

fn after_call(editor: &mut Editor<'_>, call: Inst) -> SmallVec<[Position; 2]> {
    match editor[call].instruction {
        Instruction::TryApply { normal, error, .. } => {
            let on_edge = |(edge, block)| {
                let block = if editor.incoming(block).len() > 1 { editor.split_edge(call, edge) } else { block };
                editor.start_of(block)
            };
            [normal, error].into_iter().enumerate().map(on_edge).collect()
        }
        Instruction::BeginApply { .. } => {
            editor.users(editor[call].results[1]).iter().map(|&end| editor.after(end)).collect()
        }
        _ => smallvec![editor.after(call)],
    }
}
