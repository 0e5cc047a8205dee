//! What a call in generic code can name. The analysis and the translation both read calls through this file.

use std::borrow::Cow;

use silo_ir::{Function, Instruction, Method, Module, Symbol, Type, TypeList, Value, sym};

use super::Result;
use super::representation::{is_abstract, split_head};
use crate::InstantiationError;
use crate::instantiate::{casts, reflection};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callable {
    Function(Symbol),
    /// A protocol requirement, with its polymorphic type.
    Witness(Method, Type),
    /// A class's method. It has one more generic argument than its type: the receiver's dynamic type.
    Method(Method, Type),
    /// `visitChildren`, generic over the parent.
    Visit(Visitor),
    /// `visitChildren` for the types with this head, generic over its arguments.
    VisitHead(Visitor, Type),
    /// `dynamic_cast` between two heads or parameters, generic over the parameters in both.
    CastParts(Type, Type),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Visitor {
    function: Symbol,
    state: Type,
}

impl Callable {
    /// What a callee names, unless it is a function value. With a receiver, its dynamic type is one more argument.
    pub fn named_by(func: &Function, callee: Value) -> Option<(Self, Option<Value>)> {
        Some(match *func.defining_instruction(callee)? {
            Instruction::FunctionRef { name, .. } => (Self::Function(name), None),
            Instruction::WitnessMethod { method, ty, .. } => (Self::Witness(method, ty), None),
            Instruction::ClassMethod { receiver, method, ty } => (Self::Method(method, ty), Some(receiver)),
            Instruction::OpenMethod { receiver, function, .. } => (Self::Function(function), Some(receiver)),
            _ => return None,
        })
    }

    /// What the `visitChildren` builtin with these operands calls.
    pub fn visit(func: &Function, operands: &[Value]) -> Option<Self> {
        let &[_, state, visitor] = operands else { return None };
        let Some(&Instruction::FunctionRef { name, ty }) = func.defining_instruction(visitor) else { return None };
        let state = func[state].ty.pointee().filter(|state| state.is_concrete() && reflection::is_visitor(ty))?;
        Some(Self::Visit(Visitor { function: name, state }))
    }

    pub fn name(self) -> Symbol {
        match self {
            Self::Function(name) => name,
            Self::Witness(method, _) | Self::Method(method, _) => method.selector,
            Self::Visit(_) | Self::VisitHead(..) => sym!("visitChildren"),
            Self::CastParts(..) => sym!("dynamic_cast"),
        }
    }

    /// For one without a body of its own, which of its generic arguments chooses the body.
    pub fn chooser(self, count: usize) -> Option<usize> {
        match self {
            Self::Witness(..) | Self::Visit(_) => Some(0),
            Self::Method(..) => count.checked_sub(1),
            Self::Function(_) | Self::VisitHead(..) | Self::CastParts(..) => None,
        }
    }

    /// The body that the [chooser](Self::chooser), whose head is known, leads to.
    pub fn chosen(self, generic: &Module, args: &[Type]) -> Option<(Self, TypeList)> {
        match (self, args) {
            (Self::Witness(method, _), [conformer, own @ ..]) => {
                let witness = generic.declarations.witness(*conformer, method.owner, method.selector)?;
                Some((Self::Function(witness.function), [&witness.args, own].concat().into()))
            }
            (Self::Method(method, _), [written @ .., dynamic]) => {
                let (owner, function) = generic.method(*dynamic, method.selector)?;
                let count = generic.functions.get(&function)?.signature().generics.count as usize;
                let own = &written[written.len().checked_sub(count.checked_sub(owner.args().len())?)?..];
                Some((Self::Function(function), [owner.args(), own].concat().into()))
            }
            (Self::Visit(visitor), &[parent]) if !is_abstract(parent) => {
                let (head, children) = split_head(parent, 0);
                Some((Self::VisitHead(visitor, head), children))
            }
            _ => None,
        }
    }

    /// For one that has no chooser. A body that is written here has the same ids each time.
    pub fn body(self, generic: &Module) -> Result<Cow<'_, Function>> {
        let function = |name| {
            let missing = || InstantiationError::new(format!("there is no function named `{name}`"));
            generic.functions.get(&name).ok_or_else(missing)
        };
        Ok(match self {
            Self::Function(name) => Cow::Borrowed(function(name)?),
            Self::VisitHead(Visitor { function: visitor, state }, head) => {
                Cow::Owned(reflection::visit_children(&generic.declarations, head, state, function(visitor)?))
            }
            Self::CastParts(from, to) => Cow::Owned(casts::write(generic, from, to, &[])?),
            Self::Witness(..) | Self::Method(..) | Self::Visit(_) => unreachable!("a chooser picks the body"),
        })
    }

    pub fn signature(self, generic: &Module, args: &[Type]) -> Type {
        let formal = &generic.declarations;
        match self {
            Self::Function(name) => formal.specialise(generic.functions[&name].ty, args),
            Self::Witness(_, ty) | Self::Method(_, ty) => formal.specialise(ty, args),
            Self::Visit(visitor) => reflection::visit_children_signature(args[0], visitor.state),
            Self::VisitHead(visitor, head) => {
                reflection::visit_children_signature(formal.substitute(head, args), visitor.state)
            }
            Self::CastParts(from, to) => formal.substitute(casts::signature(from, to), args),
        }
    }
}
