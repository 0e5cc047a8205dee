//! Closures: a pointer to code, and a context that the code gets as one more argument.

use cranelift_codegen::ir::types::I64;
use silo_ir::layout::{HEADER_SIZE, Layouts, Part, Reference};
use silo_ir::{
    self as ir, Function, FunctionType, Inst, Instruction, Module, Parameter, ParameterConvention, Representation,
    Symbol, Type,
};

use super::Translator;
use crate::abi::{ARGUMENT_REGISTERS, Convention, integers};
use crate::emit::{Address, Emitter, Value, header};
use crate::item::{ClosureEntry, Count, Routine};
use crate::{Error, Result};

/// In instructions.
const LARGEST_MERGED: usize = 200;

/// Where a closure keeps what it captures.
pub enum Context {
    /// It captures nothing, and the function is its code: a spare argument in a register does no harm.
    Ignored,
    /// It captures one object that the function borrows. That is the context, and the function is its code.
    Object,
    /// In a box of this tuple, which a [`ClosureEntry`] unpacks.
    Boxed(Type),
    /// In such a box that lies in the frame and owns nothing.
    InFrame(Type),
    /// It captures nothing, but needs a [`ClosureEntry`].
    Unused,
}

impl ClosureEntry {
    fn types(self) -> Result<(&'static FunctionType, &'static FunctionType)> {
        let types = self.function_type.as_function().zip(self.closure_type.as_function());
        types.ok_or_else(|| Error::Internal(format!("`{}` is not a function", self.function_type)))
    }

    fn captured(self) -> Result<&'static [Parameter]> {
        self.types().map(|(function, closure)| &function.params[closure.params.len()..])
    }

    /// The tuple in the box.
    fn captures(self) -> Result<Type> {
        let captured = self.captured()?.iter().map(|param| param.argument_type());
        Ok(Type::tuple(captured.chain(self.function.is_none().then_some(self.function_type))))
    }
}

impl Context {
    /// How a `partial_apply` or a `thin_to_thick_function` makes its closure.
    pub fn of(func: &Function, inst: Inst, layouts: &Layouts<'_>) -> Result<(ClosureEntry, Self)> {
        let callee = func[inst].instruction.operands()[0];
        let closure_type = func[func.result(inst)].ty;
        let entry = ClosureEntry { function: func.direct_callee(callee), function_type: func[callee].ty, closure_type };
        let (function, closure) = entry.types()?;
        let on_stack = matches!(func[inst].instruction, Instruction::PartialApply { on_stack: true, .. });
        let is_called_alike = !function.is_thick() && function.representation != Representation::C;
        let keeps_context = closure.representation != Representation::Thick(ParameterConvention::Owned);
        let is_object = |ty| {
            let reference = layouts.of(ty).map(|layout| layout.as_reference());
            matches!(reference, Ok(Some(Reference { is_weak: false, mask: u64::MAX, .. })))
        };
        let context = match entry.captured()? {
            [] if is_called_alike
                && integers(&Convention::of(closure, layouts)?.signature.params) <= ARGUMENT_REGISTERS =>
            {
                Self::Ignored
            }
            [] if entry.function.is_some() => Self::Unused,
            &[Parameter { ty, convention: ParameterConvention::Guaranteed }]
                if is_called_alike && keeps_context && !on_stack && is_object(ty) =>
            {
                Self::Object
            }
            _ if on_stack => Self::InFrame(entry.captures()?),
            _ => Self::Boxed(entry.captures()?),
        };
        Ok((entry, context))
    }
}

impl Translator<'_, '_> {
    pub(super) fn closure(&mut self, inst: Inst, callee: ir::Value, args: &[ir::Value]) -> Result<Value> {
        let unit = self.code.unit;
        let (entry, context) = Context::of(self.func, inst, &unit.layouts)?;
        let is_moved_in = |param: &Parameter| match param.convention {
            ParameterConvention::InGuaranteed => !matches!(context, Context::InFrame(_)),
            convention => convention == ParameterConvention::In,
        };
        if entry.captured()?.iter().any(is_moved_in) {
            return self.unsupported(inst);
        }
        let code = match context {
            Context::Ignored | Context::Object => self.register(callee)?,
            _ => self.code.address_of(Routine::Closure(entry)),
        };
        let context = match context {
            Context::Ignored | Context::Unused => self.code.word(0),
            Context::Object => self.register(args[0])?,
            Context::Boxed(captures) | Context::InFrame(captures) => {
                let layout = self.code.layout(captures)?;
                let object = if let Context::Boxed(_) = context {
                    self.allocate(inst, captures.boxed(), None)?
                } else {
                    let object = self.code.frame_memory(HEADER_SIZE + layout.size).base;
                    self.code.write_header(object, header::immortal(unit.types.first()));
                    object
                };
                for (member, &capture) in layout.members().iter().zip(args.iter().chain([&callee])) {
                    let capture = self.value(capture)?;
                    self.code.store(&capture, Address::content(object).plus(member.offset));
                }
                object
            }
        };
        Ok(self.code.assemble(self.result_layout(inst)?, &[], &[(Part::word(0), code), (Part::word(8), context)]))
    }
}

/// Whether a closure's entry holds the body of this function, rather than a call to it.
fn is_merged(func: &Function) -> bool {
    func.has_body()
        && func.signature().representation != Representation::C
        && func.all_insts().nth(LARGEST_MERGED).is_none()
}

/// The functions that a body makes into closures whose entries hold them. They may need no code of their own.
pub fn merged_functions(module: &Module, func: &Function) -> impl Iterator<Item = Symbol> {
    let applied = func.all_insts().filter_map(|inst| match func[inst].instruction {
        Instruction::PartialApply { callee, .. } => func.direct_callee(callee),
        _ => None,
    });
    applied.filter(|name| module.functions.get(name).is_some_and(is_merged))
}

pub fn entry(code: &mut Emitter<'_>, entry: ClosureEntry) -> Result<()> {
    let (function, closure) = entry.types()?;
    let mut frame = code.enter(closure)?;
    let context = frame.context();
    let captures = Value::at(code.layout(entry.captures()?)?, Address::content(context));
    let mut args = std::mem::take(&mut frame.arguments);
    let callee_convention =
        if let Representation::Thick(convention) = function.representation { Some(convention) } else { None };
    let conventions = entry.captured()?.iter().map(|param| Some(param.convention)).chain([callee_convention]);
    for (member, convention) in captures.layout.members().iter().zip(conventions) {
        let capture = code.member(&captures, member);
        if convention == Some(ParameterConvention::Owned) {
            code.count(Count::Retain, &capture)?;
        }
        args.push(capture);
    }
    let keeps_context = closure.representation != Representation::Thick(ParameterConvention::Owned);
    if let Some(func) = entry.function.and_then(|name| code.unit.module.functions.get(&name))
        && keeps_context
        && is_merged(func)
    {
        frame.arguments = args;
        return super::body(code, func, frame);
    }
    let result = match (entry.function, args.split_last()) {
        (None, Some((callee, args))) => code.call_value(callee, function, args)?,
        (name, _) => {
            let name = name.ok_or_else(|| Error::Internal("a closure has no function".into()))?;
            code.call(code.unit.callee(name, function), function, &args, None)?
        }
    };
    if !keeps_context {
        // A `deinit` must not find the error pending.
        let (error, no_code) = (code.pending_error(), code.integer(I64, 0));
        code.clear_error();
        let pieces = [(Part::word(0), no_code), (Part::word(8), context)];
        let this = code.assemble(code.layout(entry.closure_type)?, &[], &pieces);
        code.count(Count::Release, &this)?;
        code.set_error(error);
    }
    code.leave(&frame, Some(&result))
}
