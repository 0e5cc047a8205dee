//! Small pieces of the typed tree, and the conversions between types.

use silo_ir::{Span, Symbol, Type, TypeKind, TypeList, sym};

use super::call::Operand;
use super::{Draft, Inference};
use crate::check::index::ValueName;
use crate::check::solve::{Candidate, Lookup};
use crate::check::{Checked, special};
use crate::syntax::ast;
use crate::typed::*;

const NONE: u32 = 0;
const SOME: u32 = 1;

pub fn statement(kind: fn(Option<Expr>) -> StmtKind, value: Expr) -> Stmt {
    Stmt { span: value.span, kind: kind(Some(value)) }
}

pub fn evaluate(expr: Expr) -> Stmt {
    Stmt { span: expr.span, kind: StmtKind::Expr(expr) }
}

pub fn define(local: LocalId, value: Expr) -> Stmt {
    let pattern = Pattern { kind: PatternKind::Local(local), ty: value.ty, span: value.span };
    Stmt { span: value.span, kind: StmtKind::Let { pattern, value: Some(value) } }
}

pub fn wrap(kind: fn(Box<Expr>) -> ExprKind, operand: Expr, ty: Type) -> Expr {
    Expr { span: operand.span, kind: kind(Box::new(operand)), ty }
}

pub fn inout(place: Expr) -> Expr {
    let ty = place.ty;
    wrap(ExprKind::Inout, place, ty)
}

pub fn tried(call: Expr) -> Expr {
    let ty = call.ty;
    wrap(|call| ExprKind::Try(TryKind::Propagate, call), call, ty)
}

pub fn element(tuple: Expr, position: u32) -> Expr {
    let ty = tuple.ty.as_tuple().map_or(special::invalid(), |elements| elements[position as usize].ty);
    Expr { span: tuple.span, kind: ExprKind::Element(Box::new(tuple), position), ty }
}

pub fn sequence(statements: Vec<Stmt>, value: Expr, span: Span) -> Expr {
    match statements.is_empty() {
        true => value,
        false => Expr { ty: value.ty, kind: ExprKind::Sequence { statements, value: Box::new(value) }, span },
    }
}

pub fn integer(value: i64, ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Integer(value), ty, span }
}

pub fn metatype(instance: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Metatype, ty: instance.metatype(), span }
}

pub fn nil(ty: Type, span: Span) -> Expr {
    Expr { kind: ExprKind::Case { case: NONE, payload: None }, ty, span }
}

pub fn nil_pattern(ty: Type, span: Span) -> Pattern {
    Pattern { kind: PatternKind::Case { case: NONE, payload: None }, ty, span }
}

pub fn some_pattern(content: Pattern) -> Pattern {
    Pattern {
        ty: Type::optional(content.ty),
        span: content.span,
        kind: PatternKind::Case { case: SOME, payload: Some(Box::new(content)) },
    }
}

pub fn call(id: FuncId, substitutions: TypeList, receiver: Expr, args: Vec<Expr>, ty: Type) -> Expr {
    let span = receiver.span;
    let callee = Box::new(Use { id, substitutions, receiver: Some(receiver), args, is_super: false });
    Expr { kind: ExprKind::Call { callee, throws: false }, ty, span }
}

impl<'a> Inference<'a> {
    pub(super) fn read(&self, local: LocalId, span: Span) -> Expr {
        Expr { kind: ExprKind::Local(local), ty: self.local(local).ty, span }
    }

    pub(super) fn moved(&self, local: LocalId, span: Span) -> Expr {
        wrap(ExprKind::Move, self.read(local, span), self.local(local).ty)
    }

    /// Calls a member of one of the library's structs, which has this name and first label.
    pub(super) fn library_call(
        &self,
        receiver: Expr,
        name: Symbol,
        label: Option<Symbol>,
        args: Vec<Expr>,
        result: Type,
    ) -> Expr {
        let index = &self.checker.index;
        let owner = receiver.ty.instance().unwrap_or(receiver.ty).as_nominal();
        let fits = |params: &[ast::Parameter]| {
            params.first().map_or(args.is_empty(), |first| !args.is_empty() && first.label == label)
        };
        let found = owner.and_then(|(nominal, substitutions)| {
            index.types[&nominal].names.values_named(name).iter().find_map(|value| match *value {
                ValueName::Member(Member::Func(id)) if fits(index.written(id)?.parameters) => Some((id, substitutions)),
                _ => None,
            })
        });
        let (id, substitutions) = found.expect("the library has what literals are made with");
        call(id, substitutions.into(), receiver, args, result)
    }

    /// Makes a conversion that the solver has allowed explicit.
    pub(super) fn coerce(&mut self, mut expr: Expr, to: Type) -> Checked<Expr> {
        let from = expr.ty;
        if from == to {
            return Ok(expr);
        }
        if matches!(to.instance().unwrap_or(to).kind(), TypeKind::Opened { .. }) {
            return Ok(wrap(ExprKind::Open, expr, to));
        }
        if let (ExprKind::Tuple(elements), Some(targets)) = (&mut expr.kind, to.as_tuple()) {
            let elements = std::mem::take(elements)
                .into_iter()
                .zip(targets)
                .map(|(element, target)| self.coerce(element, target.ty));
            return Ok(Expr { kind: ExprKind::Tuple(elements.collect::<Checked<_>>()?), ty: to, span: expr.span });
        }
        if let (Some(source), Some(target)) = (from.as_function(), to.wrapped().unwrap_or(to).as_function())
            && source.params.len() != target.params.len()
        {
            let adapted = self.spread_tuple(expr, source, to.wrapped().unwrap_or(to))?;
            return self.coerce(adapted, to);
        }
        let hashed = |ty: Type| {
            ty.as_nominal()
                .filter(|(name, _)| *name == sym!("Dictionary") || *name == sym!("Set"))
                .map(|(_, args)| args)
        };
        match (hashed(from), hashed(to), to.wrapped()) {
            (Some(sources), Some(targets), _) => self.convert_hashed(expr, sources, targets),
            (Some(_), _, Some(wrapped)) => Ok(wrap(ExprKind::Convert, self.coerce(expr, wrapped)?, to)),
            _ => Ok(wrap(ExprKind::Convert, expr, to)),
        }
    }

    /// A function of several parameters, as one that takes them in a tuple.
    fn spread_tuple(&mut self, function: Expr, source: &silo_ir::FunctionType, to: Type) -> Checked<Expr> {
        let span = function.span;
        let (prologue, function) = match function.kind {
            ExprKind::Local(local) if !self.local(local).is_mutable => (Vec::new(), function),
            _ => {
                let held = self.temporary(function.ty, false, span);
                (vec![define(held, function)], self.read(held, span))
            }
        };
        let locals: Vec<_> = source.params.iter().map(|param| self.temporary(param.ty, false, span)).collect();
        let closure = self.closure_value(to, &locals, source.result(), span, |this| {
            this.frame.may_throw = source.error.is_some();
            let args = locals.iter().map(|&local| this.read(local, span)).collect();
            let call = Expr { kind: ExprKind::Apply { function: Box::new(function), args }, ty: source.result(), span };
            Ok(vec![statement(StmtKind::Return, tried(call))])
        })?;
        Ok(sequence(prologue, closure, span))
    }

    /// A set or a dictionary converts by mapping its keys, and then its values.
    fn convert_hashed(&mut self, collection: Expr, sources: &[Type], targets: &[Type]) -> Checked<Expr> {
        let steps = [sym!("_mapKeys"), sym!("mapValues")].into_iter().zip(sources.iter().zip(targets));
        steps
            .filter(|(_, (source, target))| source != target)
            .try_fold(collection, |collection, (method, (&source, &target))| {
                self.map_by(collection, method, source, target)
            })
    }

    fn map_by(&mut self, collection: Expr, method: Symbol, source: Type, target: Type) -> Checked<Expr> {
        let span = collection.span;
        let value = self.temporary(source, false, span);
        let own = vec![silo_ir::Parameter::new(source, silo_ir::ParameterConvention::Guaranteed)];
        let ty = Type::function(silo_ir::FunctionType::closure(own, target, false));
        let transform = self.closure_value(ty, &[value], target, span, |this| {
            let converted = this.coerce(this.read(value, span), target)?;
            Ok(vec![statement(StmtKind::Return, converted)])
        })?;
        self.solve(|this| {
            this.library_method(Draft::finished(collection), method, vec![Draft::finished(transform).into()])
        })
    }

    /// Drafts a call of a method of the library's, even of one that is hidden from programs.
    pub(super) fn library_method(
        &mut self,
        receiver: Draft<'a>,
        name: Symbol,
        args: Vec<Operand<'a>>,
    ) -> Checked<Draft<'a>> {
        let (base, span) = (Some(receiver.ty), receiver.span);
        let overloads = self.checker.members_named(&self.generics, receiver.ty, name).into_iter();
        let lookup = Lookup::Given(overloads.map(|value| Candidate::new(value.into(), base)).collect());
        self.site(lookup, ast::Ident { name, span }, Some(receiver), Some(args), span)
    }
}
