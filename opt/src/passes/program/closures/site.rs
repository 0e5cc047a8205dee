//! A call that passes a closure which its function has just made.

use silo_ir::analysis::Uses;
use silo_ir::{
    Definition, Function, Inst, Instruction, Ownership, ParameterConvention, Symbol, Type, Value, ValueList,
};

use crate::Editor;

/// All that a clone depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub callee: Symbol,
    /// Among the callee's arguments.
    pub position: usize,
    pub closure: Symbol,
    pub captures: usize,
    pub on_stack: bool,
}

pub struct Site {
    pub key: Key,
    pub call: Inst,
    /// The `partial_apply` or `thin_to_thick_function`.
    maker: Inst,
    /// Where the closure is destroyed, if the call needs copies of its captures.
    ends: Vec<Inst>,
}

impl Site {
    pub fn all_in(func: &Function) -> Vec<Self> {
        let mut uses = None;
        let mut sites = Vec::new();
        for call in func.all_insts().filter(|_| func.has_ownership()) {
            let (Instruction::Apply { callee, args, .. } | Instruction::TryApply { callee, args, .. }) =
                &func[call].instruction
            else {
                continue;
            };
            let Some((name, signature)) = func.direct_callee(*callee).zip(func[*callee].ty.as_function()) else {
                continue;
            };
            for (position, (&arg, param)) in args.iter().zip(signature.arguments()).enumerate() {
                if param.convention == ParameterConvention::Guaranteed && param.ty.as_function().is_some() {
                    sites.extend(Self::new(
                        func,
                        uses.get_or_insert_with(|| Uses::new(func)),
                        call,
                        name,
                        position,
                        arg,
                    ));
                }
            }
        }
        sites
    }

    fn new(func: &Function, uses: &Uses, call: Inst, callee: Symbol, position: usize, mut arg: Value) -> Option<Self> {
        use Instruction::*;
        let mut is_copy = false;
        let (closure, captures, on_stack) = loop {
            match func.defining_instruction(arg)? {
                CopyValue { value } => (arg, is_copy) = (*value, true),
                BeginBorrow { value } | ConvertFunction { value, .. } => arg = *value,
                ThinToThickFunction { value, .. } => break (*value, &[][..], false),
                PartialApply { callee, args, on_stack, callee_guaranteed: true, .. } => {
                    break (*callee, args, *on_stack);
                }
                _ => return None,
            }
        };
        let key = Key { callee, position, closure: func.direct_callee(closure)?, captures: captures.len(), on_stack };
        let needs_copies = !on_stack && captures.iter().any(|&capture| lasting(func, capture).is_none());
        let ends = if needs_copies { destroys(func, uses, arg).filter(|_| !is_copy)? } else { Vec::new() };
        Some(Self { key, call, maker: func.defining_inst(arg)?, ends })
    }

    /// Calls the clone. Copies of the captures live beside the closure, and die just before it does.
    pub fn redirect(self, editor: &mut Editor<'_>, name: Symbol, ty: Type) {
        let mut captures = ValueList::from_slice(&editor[self.maker].instruction.operands()[1..]);
        for capture in captures.iter_mut().filter(|_| !self.key.on_stack) {
            if let Some(value) = lasting(editor, *capture) {
                *capture = value;
                continue;
            }
            *capture = editor.before(self.maker, |builder| builder.copy(*capture));
            self.ends.iter().for_each(|&end| editor.before(end, |builder| builder.destroy(*capture)));
        }
        let clone = editor.before(self.call, |builder| builder.value(Instruction::FunctionRef { name, ty }));
        editor.update(self.call, |call| {
            if let Instruction::Apply { callee, args, .. } | Instruction::TryApply { callee, args, .. } = call {
                *callee = clone;
                args.remove(self.key.position);
                args.extend(captures);
            }
        });
    }
}

/// The instructions that destroy a closure, unless it is handed on.
fn destroys(func: &Function, uses: &Uses, closure: Value) -> Option<Vec<Inst>> {
    let mut ends = Vec::new();
    for user in uses.lifetime_ends(closure) {
        match func[user.inst].instruction {
            Instruction::DestroyValue { .. } => ends.push(user.inst),
            Instruction::ConvertFunction { .. } => ends.extend(destroys(func, uses, func.result(user.inst))?),
            _ => return None,
        }
    }
    Some(ends)
}

/// A value that stands for a capture throughout the function.
fn lasting(func: &Function, capture: Value) -> Option<Value> {
    match func.defining_instruction(capture) {
        _ if func[capture].ownership == Ownership::None => Some(capture),
        Some(&Instruction::CopyValue { value }) => lasting(func, value),
        _ => Some(capture).filter(|&value| {
            func[value].ownership == Ownership::Guaranteed && func[value].definition == Definition::Param(func.entry())
        }),
    }
}
