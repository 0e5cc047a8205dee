//! The generic arguments that one body for all types cannot leave open.
//!
//! Arithmetic needs its scalar's width, and a pointer its pointee's layout. The functions of the library that work on
//! such real bits are *primitives*: each type has its own, in its table, as it has its own witnesses.

use rustc_hash::FxHashMap;
use silo_ir::{
    BuiltinOp, BuiltinShape, Contains, Function, Instruction, Module, OrderedSet, ParameterConvention, Requirement,
    Symbol, Type, TypeList, sym,
};

use super::callable::Callable;
use super::representation::{Representations, is_abstract, split_head};

/// How much a body must know of one generic argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    /// It shares a variable of that type with its caller, so it must know just what the caller does.
    Same,
    Layout,
}

struct OfFunction {
    params: Vec<Need>,
    /// The types whose real bits it works on.
    layouts: OrderedSet<Type>,
    /// The types whose cases it reads, for which their heads are enough.
    enums: OrderedSet<Type>,
    is_buffer_code: bool,
}

pub struct Needs<'a> {
    generic: &'a Module,
    functions: FxHashMap<Symbol, OfFunction>,
}

impl<'a> Needs<'a> {
    pub fn new(generic: &'a Module) -> Self {
        let types = Representations::new(&generic.declarations);
        let polymorphic = generic.functions.values().filter(|func| func.signature().is_polymorphic());
        Self { generic, functions: polymorphic.map(|func| (func.name, OfFunction::new(func, types))).collect() }
    }

    fn of_function(&self, callable: Callable) -> Option<&OfFunction> {
        if let Callable::Function(name) = callable { self.functions.get(&name) } else { None }
    }

    pub fn of(&self, callable: Callable, position: usize) -> Need {
        self.of_function(callable).and_then(|needs| needs.params.get(position).copied()).unwrap_or(Need::Nothing)
    }

    /// As [`handles_buffer`].
    pub fn is_buffer_code(&self, callable: Callable) -> bool {
        self.of_function(callable).is_some_and(|needs| needs.is_buffer_code)
    }

    /// Whether the argument at `position` has a say in which body runs.
    pub fn chooses(&self, callable: Callable, args: &[Type], position: usize) -> bool {
        callable.chooser(args.len()) == Some(position) || self.of(callable, position) == Need::Layout
    }

    /// Whether these arguments fix every layout that the body works on.
    pub fn are_met(&self, callable: Callable, args: &[Type]) -> bool {
        let types = Representations::new(&self.generic.declarations);
        let is_fixed = |&ty: &Type| types.has_real_layout(types.formal.substitute(ty, args));
        let has_head = |&ty: &Type| !is_abstract(types.formal.substitute(ty, args));
        self.of_function(callable).is_none_or(|it| it.layouts.iter().all(is_fixed) && it.enums.iter().all(has_head))
    }

    /// Whether the argument at `position` may be a type with this head.
    pub fn admits(&self, callable: Callable, position: usize, head: Type) -> bool {
        let (formal, subject) = (&self.generic.declarations, Type::param(position as u32));
        let may_hold = |requirement: &Requirement| match *requirement {
            Requirement::Conforms(ty, protocol) if ty == subject && protocol == sym!("AnyObject") => {
                formal.class(head).is_some()
            }
            Requirement::Conforms(ty, protocol) if ty == subject => formal.conformance(head, protocol).is_some(),
            Requirement::Same(ty, other) if ty == subject && !is_abstract(other) => {
                split_head(other, 0).0 == split_head(head, 0).0
            }
            _ => true,
        };
        match callable {
            Callable::Function(name) => {
                self.generic.functions[&name].signature().generics.requirements.iter().all(may_hold)
            }
            Callable::Witness(method, _) => formal.witness(head, method.owner, method.selector).is_some(),
            Callable::Method(method, _) => self.generic.method(head, method.selector).is_some(),
            Callable::Visit(_) | Callable::VisitHead(..) | Callable::CastParts(..) => true,
        }
    }
}

impl OfFunction {
    fn new(func: &Function, types: Representations<'_>) -> Self {
        let signature = func.signature();
        let mut params = vec![Need::Nothing; signature.generics.count as usize];
        for param in &signature.params {
            let is_aliased = param.convention == ParameterConvention::InoutAliasable;
            if let Some(variable) = param.ty.box_content().or(is_aliased.then_some(param.ty)) {
                types.for_each_layout_param(variable, &mut |index| params[index as usize] = Need::Same);
            }
        }
        let is_buffer_code = handles_buffer(func, types);
        let layouts = func.all_insts().flat_map(|inst| real_layouts(func, &func[inst].instruction, is_buffer_code));
        let layouts: OrderedSet<_> = layouts.filter(|&ty| !types.has_real_layout(ty)).collect();
        let enums: OrderedSet<_> =
            func.all_insts().filter_map(|inst| unknown_enum(func, &func[inst].instruction)).collect();
        for &ty in layouts.iter().chain(&enums) {
            types.for_each_layout_param(ty, &mut |index| params[index as usize] = Need::Layout);
        }
        Self { params, layouts, enums, is_buffer_code }
    }
}

/// Whether a function works on a buffer of a generic element, so that its raw memory holds uniform words.
pub fn handles_buffer(func: &Function, types: Representations<'_>) -> bool {
    value_types(func).any(|ty| ty.contains(Contains::PARAM) && types.formal.tail_type(ty).is_some())
}

pub fn value_types(func: &Function) -> impl Iterator<Item = Type> {
    let results = func.all_insts().flat_map(|inst| &func[inst].results).map(|&value| func[value].ty);
    func.signature().types().chain(results).map(|ty| ty.pointee().unwrap_or(ty))
}

/// Whether a builtin takes and gives only scalars, and the flag of an overflow.
pub fn is_arithmetic(op: BuiltinOp) -> bool {
    op == BuiltinOp::Select || !matches!(op.shape(), BuiltinShape::Special | BuiltinShape::TypeQuery)
}

/// The types whose real bits an instruction works on.
pub fn real_layouts(func: &Function, instruction: &Instruction, is_buffer_code: bool) -> TypeList {
    use BuiltinOp::*;
    use Instruction::*;
    let with_operands = |ty| instruction.operands().iter().map(|&operand| func[operand].ty).chain([ty]).collect();
    match *instruction {
        Builtin { op: SizeOf | StrideOf | AlignOf | CopyArray | MoveArray | DestroyArray, .. }
        | PointerToAddress { .. }
        | AddressToPointer { .. }
            if is_buffer_code =>
        {
            TypeList::new()
        }
        Builtin {
            op: SizeOf | StrideOf | AlignOf | CopyArray | MoveArray | DestroyArray, ref substitutions, ..
        } => substitutions.clone(),
        Builtin { op, ty, .. } if is_arithmetic(op) => with_operands(ty),
        IntegerLiteral { ty, .. } | FloatLiteral { ty, .. } => with_operands(ty),
        PointerToAddress { to, .. } | AddressToPointer { to, .. } => with_operands(to),
        UncheckedBitwiseCast { to, .. } | UncheckedTrivialBitCast { to, .. } => with_operands(to),
        _ => TypeList::new(),
    }
}

/// The enum whose case an instruction reads, if that takes a head which the instruction's function does not know.
pub fn unknown_enum(func: &Function, instruction: &Instruction) -> Option<Type> {
    let Instruction::Builtin { op: BuiltinOp::CaseName | BuiltinOp::CaseIndex, args, .. } = instruction else {
        return None;
    };
    args.first().map(|&arg| func[arg].ty).filter(|&ty| is_abstract(ty))
}
