//! Which body a generic call reaches.
//!
//! Most functions have one body, which takes a run-time type for each generic parameter. Some cannot: arithmetic needs
//! its scalar's width, a pointer its pointee's layout, a witness its conformer. Such a body is made for each *head*
//! that the argument may have, and a call that does not know the head goes through a switch on it.

use silo_ir::{
    BuiltinOp, BuiltinShape, Contains, Function, Instruction, Method, ParameterConvention, Requirement, Symbol, Type,
    TypeClass, TypeList, sym,
};

use super::Program;
use super::representation::{Representations, is_abstract, split_head};
use crate::instantiate::{casts, nominal_args, reflection};

/// A deeper concrete argument is passed at run time, so that recursion cannot make instances without end.
const MAX_KEPT_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callable {
    Function(Symbol),
    /// A protocol requirement, with its polymorphic type.
    Witness(Method, Type),
    /// A class's method. It has one more generic argument than its type: the receiver's dynamic type.
    Method(Method, Type),
    /// A builtin that reads an enum's case, with the type of its result.
    Case(BuiltinOp, Type),
    VisitChildren(Symbol),
    /// `dynamic_cast`, for a source and a target that are cast part by part.
    CastParts,
}

/// A callable with as much of its generic arguments as its body depends on. The rest are `Param(0)` and on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Instance {
    pub callable: Callable,
    pub args: TypeList,
    pub params: usize,
}

/// How much a body must know of one generic argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    /// It shares variables with its caller, so it keeps whatever concrete type the caller has.
    Same,
    /// It uses the head if the caller knows it.
    Hint,
    Head,
    Layout,
}

impl Callable {
    pub fn name(self) -> Symbol {
        match self {
            Self::Function(name) => name,
            Self::Witness(method, _) | Self::Method(method, _) => format!("dispatch {}", method.selector).into(),
            Self::Case(op, _) => op.name().into(),
            Self::VisitChildren(_) => sym!("visitChildren"),
            Self::CastParts => sym!("dynamic_cast"),
        }
    }
}

impl Program<'_> {
    /// The instance that a call reaches and the types to pass to it, unless no type that meets its needs could.
    pub fn resolve(&mut self, callable: Callable, args: &[Type]) -> Option<(Instance, TypeList)> {
        let (generic, types) = (self.generic, self.types);
        match (callable, args) {
            (Callable::Witness(method, _), [conformer, own @ ..]) if !is_abstract(*conformer) => {
                let witness = types.formal.witness(*conformer, method.owner, method.selector)?;
                return self.resolve(Callable::Function(witness.function), &[&witness.args, own].concat());
            }
            (Callable::Method(method, _), [written @ .., dynamic]) if !is_abstract(*dynamic) => {
                let (owner, function) = generic.method(*dynamic, method.selector)?;
                let count = generic.functions.get(&function)?.signature().generics.count as usize;
                let own = &written[written.len().checked_sub(count.checked_sub(nominal_args(owner).len())?)?..];
                return self.resolve(Callable::Function(function), &[nominal_args(owner), own].concat());
            }
            _ => {}
        }
        let (mut kept, mut passed) = (TypeList::new(), TypeList::new());
        for (&arg, need) in args.iter().zip(self.needs(callable, args.len())?) {
            let (pattern, parts) = match need {
                Need::Same | Need::Layout if arg.is_concrete() && depth(arg) <= MAX_KEPT_DEPTH => {
                    (arg, TypeList::new())
                }
                Need::Hint | Need::Head | Need::Layout if !is_abstract(arg) => split_head(arg, passed.len()),
                _ => (Type::param(passed.len() as u32), [arg][..].into()),
            };
            kept.push(pattern);
            passed.extend(parts);
        }
        Some((Instance { callable, args: kept, params: passed.len() }, passed))
    }

    fn needs(&mut self, callable: Callable, count: usize) -> Option<Vec<Need>> {
        let only =
            |position| (0..count).map(|index| if index == position { Need::Head } else { Need::Nothing }).collect();
        Some(match callable {
            Callable::Function(name) => {
                let (func, types) = (self.generic.functions.get(&name)?, self.types);
                self.needs.entry(name).or_insert_with(|| needs_of(func, types)).clone()
            }
            Callable::Witness(..) | Callable::Case(..) | Callable::VisitChildren(_) => only(0),
            Callable::Method(..) => only(count - 1),
            Callable::CastParts => vec![Need::Hint; count],
        })
    }

    /// The position of an argument whose head this instance must find out before it can do anything.
    pub fn undecided(&mut self, instance: &Instance) -> Option<usize> {
        let needs = self.needs(instance.callable, instance.args.len())?;
        instance
            .args
            .iter()
            .zip(needs)
            .position(|(&arg, need)| is_abstract(arg) && matches!(need, Need::Head | Need::Layout))
    }

    /// Whether the argument at `position` may have this head.
    pub fn admits(&self, callable: Callable, position: usize, head: Type) -> bool {
        let (formal, subject) = (self.types.formal, Type::param(position as u32));
        let may_hold = |requirement: &Requirement| match *requirement {
            Requirement::Conforms(ty, protocol) if ty == subject && protocol == sym!("AnyObject") => {
                formal.class(head).is_some()
            }
            Requirement::Conforms(ty, protocol) if ty == subject => formal.conformance(head, protocol).is_some(),
            Requirement::Same(ty, other) if ty == subject && !is_abstract(other) => split_head(other, 0).0 == head,
            _ => true,
        };
        match callable {
            Callable::Function(name) => {
                let requirements = &self.generic.functions[&name].signature().generics.requirements;
                self.types.has_real_layout(head) && requirements.iter().all(may_hold)
            }
            Callable::Witness(method, _) => formal.witness(head, method.owner, method.selector).is_some(),
            Callable::Method(method, _) => self.generic.method(head, method.selector).is_some(),
            Callable::Case(..) => formal.type_class(head) == TypeClass::Enum,
            // The library takes a value apart only if it has no description of its own.
            Callable::VisitChildren(_) => {
                let describes =
                    |protocol| formal.conformance(head, protocol).is_some_and(|(_, found)| found.conditions.is_empty());
                matches!(formal.type_class(head), TypeClass::Struct | TypeClass::Enum | TypeClass::Tuple)
                    && ![sym!("CustomStringConvertible"), sym!("CustomDebugStringConvertible")]
                        .into_iter()
                        .any(describes)
            }
            Callable::CastParts => true,
        }
    }

    /// In terms of the instance's own parameters.
    pub fn formal_signature(&self, Instance { callable, args, .. }: &Instance) -> Type {
        let formal = self.types.formal;
        match *callable {
            Callable::Function(name) => formal.specialise(self.generic.functions[&name].ty, args),
            Callable::Witness(_, ty) | Callable::Method(_, ty) => formal.specialise(ty, args),
            Callable::Case(_, result) => reflection::reader_signature(args[0], result),
            Callable::VisitChildren(_) => reflection::visit_children_signature(args[0], args[1]),
            Callable::CastParts => casts::signature(args[0], args[1]),
        }
    }
}

fn depth(ty: Type) -> usize {
    let mut deepest = 0;
    ty.kind().for_each_child(|child| deepest = deepest.max(depth(child)));
    deepest + 1
}

/// Whether a function works on a buffer of a generic element, so that its raw memory holds erased values.
pub fn handles_buffer(func: &Function, types: Representations<'_>) -> bool {
    value_types(func).any(|ty| ty.contains(Contains::PARAM) && types.formal.tail_type(ty).is_some())
}

pub fn value_types(func: &Function) -> impl Iterator<Item = Type> {
    let results = func.all_insts().flat_map(|inst| &func[inst].results).map(|&value| func[value].ty);
    func.signature().types().chain(results).map(|ty| ty.pointee().unwrap_or(ty))
}

fn needs_of(func: &Function, types: Representations<'_>) -> Vec<Need> {
    let signature = func.signature();
    let shares_variables = (signature.params.iter())
        .any(|param| param.convention == ParameterConvention::InoutAliasable || param.ty.box_content().is_some());
    let mut needs = vec![if shares_variables { Need::Same } else { Need::Nothing }; signature.generics.count as usize];
    let is_buffer_code = handles_buffer(func, types);
    for inst in func.all_insts() {
        for ty in real_layouts(func, &func[inst].instruction, is_buffer_code) {
            types.for_each_layout_param(ty, &mut |index| needs[index as usize] = Need::Layout);
        }
    }
    needs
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
        Builtin { op, ty, .. }
            if op == Select || !matches!(op.shape(), BuiltinShape::Special | BuiltinShape::TypeQuery) =>
        {
            with_operands(ty)
        }
        IntegerLiteral { ty, .. } | FloatLiteral { ty, .. } => with_operands(ty),
        PointerToAddress { to, .. } | AddressToPointer { to, .. } => with_operands(to),
        UncheckedBitwiseCast { to, .. } | UncheckedTrivialBitCast { to, .. } => with_operands(to),
        _ => TypeList::new(),
    }
}
