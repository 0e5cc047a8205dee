//! The declarations within a body: variables and nested functions.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use silo_ir::{Span, Type};

use super::build::{define, evaluate, nil, nil_pattern, statement, wrap};
use super::pattern::Binder;
use super::scope::{Binding, after};
use super::{Inference, error};
use crate::check::declare::{Mode, strength};
use crate::check::index::ValueName;
use crate::check::solve::NestedFunction;
use crate::check::{Checked, limits, special};
use crate::syntax::ast::{self, DeclKind, Modifiers};
use crate::typed::*;

impl<'a> Inference<'a> {
    /// The globals that a declaration of top-level code stands for.
    fn globals_of(&self, decl: &ast::Decl, pattern: &ast::Pattern) -> Option<Member> {
        match pattern.kind {
            ast::PatternKind::Binding { name, .. } => self.global_named(name, decl),
            ast::PatternKind::Tuple(elements) => {
                elements.iter().find_map(|element| self.globals_of(decl, element.pattern))
            }
            _ => None,
        }
    }

    pub(super) fn global_named(&self, name: silo_ir::Symbol, decl: &ast::Decl) -> Option<Member> {
        let index = &self.checker.index;
        index.user.values_named(name).iter().find_map(|value| match *value {
            ValueName::Member(member) if std::ptr::eq(index.declaration_of(member).0, decl) => Some(member),
            _ => None,
        })
    }

    /// The type of a declaration's whole pattern, and its value if it has one.
    pub(super) fn variable_value(
        &mut self,
        decl: &ast::Decl,
        variable: &'a ast::Variable<'a>,
    ) -> Checked<(Type, Option<Expr>)> {
        let written = variable.ty.map(|ty| self.resolver().resolve(ty)).transpose()?;
        let is_weak = decl.modifiers.contains(Modifiers::WEAK);
        let value = match (variable.value, written) {
            (Some(value), Some(ty)) => self.check(value, ty)?,
            (Some(value), None) if is_weak => self.check(value, Type::optional(special::hole()))?,
            (Some(value), None) => self.unannotated_value(value)?,
            (None, Some(ty)) if ty.contains(silo_ir::Contains::VARIABLE) => {
                return error(decl.span, "this type needs its generic arguments");
            }
            (None, Some(ty)) if variable.mutable && ty.wrapped().is_some() && !is_computed(variable) => {
                nil(ty, decl.span)
            }
            (None, Some(ty)) => return Ok((ty, None)),
            (None, None) => return error(variable.pattern.span, "a variable needs a type or a value"),
        };
        Ok((limits::sized(value.ty, decl.span)?, Some(value)))
    }

    /// Swift wants it in writing if a literal holds `Any` only for want of a common type.
    fn unannotated_value(&mut self, syntax: &'a ast::Expr<'a>) -> Checked<Expr> {
        let value = self.infer(syntax)?;
        let elements: Vec<_> = match syntax.kind {
            _ if special::children(value.ty).last() != Some(&special::any()) => return Ok(value),
            ast::ExprKind::Array(elements) => elements.iter().collect(),
            ast::ExprKind::Dictionary(pairs) => pairs.iter().map(|(_, value)| value).collect(),
            _ => return Ok(value),
        };
        let checkpoint = self.checkpoint();
        let has_any =
            elements.iter().any(|element| self.infer(element).is_ok_and(|element| element.ty == special::any()));
        self.forget_since(checkpoint);
        match (has_any, elements.is_empty()) {
            (true, _) => Ok(value),
            (false, true) => error(syntax.span, "an empty collection literal needs a type"),
            (false, false) => error(
                syntax.span,
                format!("these elements have no common type; write '{}' if that is meant", self.show(value.ty)),
            ),
        }
    }

    pub(super) fn declare_variable(
        &mut self,
        decl: &'a ast::Decl<'a>,
        variable: &'a ast::Variable<'a>,
        scope: Span,
        earlier_functions: &[Span],
    ) -> Checked<Vec<StmtKind>> {
        let is_global = self.globals_of(decl, variable.pattern).is_some();
        if is_global && is_computed(variable) {
            return Ok(Vec::new());
        }
        if !is_global {
            self.checker.validate_local_declaration(decl, &[]);
        }
        if let (ast::PatternKind::Binding { name, .. }, true) =
            (variable.pattern.kind, decl.modifiers.contains(Modifiers::LAZY) && !is_global)
        {
            return self.lazy_local(ast::Ident { name, span: variable.pattern.span }, decl, variable, scope);
        }
        if let Some(fault) = variable.ty.filter(|_| !is_global).and_then(|ty| self.resolver().missing_any(ty)) {
            self.faults.push(fault.into());
        }
        let outcome = self.variable_value(decl, variable);
        let declared = || {
            variable
                .ty
                .and_then(|ty| self.checker.resolver(self.context, &self.generics, Mode::Declaration).resolve(ty).ok())
        };
        let fallback = if outcome.is_err() { declared() } else { None };
        let (ty, value) = self.recover(outcome).unwrap_or((fallback.unwrap_or(special::invalid()), None));
        if is_global {
            self.offer_type(decl, variable.pattern, ty);
        }
        let visible =
            [&[after(variable.value.map_or(variable.pattern.span, |value| value.span), scope)], earlier_functions]
                .concat();
        let mut binder = Binder { decl: Some(decl), ..Binder::new(&visible) };
        let pattern = self.pattern(variable.pattern, ty, &mut binder);
        for local in binder.locals {
            self.refuse_redeclaration(local, scope)?;
            self.local_mut(local).strength = strength(decl.modifiers);
            self.note_implicit_unwrapping(local, variable.ty);
            self.names.assigned_later.extend((value.is_none() && !is_computed(variable)).then_some(local));
            self.local_accessors(local, variable);
        }
        Ok(vec![StmtKind::Let { pattern, value }])
    }

    /// A computed variable over a hidden optional, which its getter fills.
    fn lazy_local(
        &mut self,
        name: ast::Ident,
        decl: &ast::Decl,
        variable: &'a ast::Variable<'a>,
        scope: Span,
    ) -> Checked<Vec<StmtKind>> {
        let span = decl.span;
        let getter = self.new_code(Type::unit(), false, span);
        let (ty, Some(value)) = self.within(getter, |this| this.variable_value(decl, variable))? else {
            return error(span, "a 'lazy' variable needs a value");
        };
        let memory = self.temporary(Type::optional(ty), true, span);
        let store = |this: &Self, value| {
            let (target, value) =
                (Box::new(this.read(memory, span)), Box::new(wrap(ExprKind::Convert, value, Type::optional(ty))));
            evaluate(Expr { kind: ExprKind::Assign { target, value }, ty: Type::unit(), span })
        };
        let is_empty = Condition::Match(nil_pattern(Type::optional(ty), span), self.read(memory, span));
        let then = Block { statements: vec![store(self, value)], span };
        let fill = StmtKind::If { label: self.new_label(), conditions: vec![is_empty], then, otherwise: None };
        let content = statement(StmtKind::Return, wrap(ExprKind::Force, self.read(memory, span), ty));
        self.code[getter.index()].result = ty;
        self.code[getter.index()].block.statements = vec![Stmt { kind: fill, span }, content];
        let setter = self.new_code(Type::unit(), false, span);
        self.within(setter, |this| {
            let new_value = this.temporary(ty, false, span);
            this.current_code().params.push((new_value, Passing::Default));
            this.current_code().block.statements = vec![store(this, this.read(new_value, span))];
        });
        let local = self.declare_local(name, ty, true, after(span, scope));
        self.local_mut(local).accessors = vec![(Accessor::Get, getter), (Accessor::Set, setter)];
        let pattern = Pattern { kind: PatternKind::Local(local), ty, span };
        Ok(vec![define(memory, nil(Type::optional(ty), span)).kind, StmtKind::Let { pattern, value: None }])
    }

    fn refuse_redeclaration(&mut self, local: LocalId, scope: Span) -> Checked<()> {
        let Local { name, span, .. } = *self.local(local);
        let is_rival = |(visible, binding): &(Span, Binding)| matches!(binding, &Binding::Variable(other) if other != local && self.names.declared.contains(&other) && visible.end == scope.end && visible.start > scope.start);
        let is_redeclared = self.names.visible(ast::Ident { name, span }).next().is_some_and(is_rival);
        self.names.declared.insert(local);
        if is_redeclared { error(span, format!("'{name}' is declared twice")) } else { Ok(()) }
    }

    /// Spares other bodies from inferring the types of top-level variables again.
    fn offer_type(&self, decl: &ast::Decl, pattern: &ast::Pattern, whole: Type) {
        if let ast::PatternKind::Tuple(elements) = pattern.kind {
            elements.iter().for_each(|element| self.offer_type(decl, element.pattern, whole));
        } else if let Some(Member::Storage(id)) = self.globals_of(decl, pattern) {
            self.checker.index.storages[id].inferred_type.offer(whole);
        }
    }

    fn local_accessors(&mut self, local: LocalId, variable: &'a ast::Variable<'a>) {
        let ty = self.local(local).ty;
        if is_computed(variable) {
            self.local_mut(local).is_mutable = variable.accessors.len() > 1;
        }
        for accessor in variable.accessors {
            let result = if accessor.kind == ast::AccessorKind::Get { ty } else { Type::unit() };
            let code = self.new_code(result, accessor.throws, accessor.span);
            self.local_mut(local).accessors.push((accessor.kind, code));
            self.within(code, |this| this.accessor_body(accessor, ty, (&[], &[])));
        }
    }

    /// The functions of a block can be called from anywhere in it.
    pub(super) fn declare_functions(&mut self, block: ast::Block<'a>) -> Vec<(CodeId, Rc<NestedFunction>)> {
        let mut declared = Vec::new();
        for statement in block.statements {
            let ast::StmtKind::Decl(decl @ &ast::Decl { kind: DeclKind::Function(function), .. }) = statement.kind
            else {
                continue;
            };
            if self.is_global_function(decl, function) {
                continue;
            }
            let parts = (function.generics, function.parameters, function.result);
            let signature = self.checker.signature(&self.generics, self.context, parts, Mode::Declaration);
            self.checker.validate_local_declaration(decl, &signature.params);
            let code = self.new_code(signature.result, function.throws != ast::Throws::No, statement.span);
            (self.code[code.index()].name, self.code[code.index()].generics) =
                (Some(function.name.name), signature.generics.scope.clone());
            let nested = Rc::new(NestedFunction {
                signature,
                outer_count: self.generics.count(),
                throws: function.throws,
                is_implicitly_unwrapped: function.result.is_some_and(ast::Type::is_implicitly_unwrapped),
            });
            let is_twin = |(scope, binding): &(Span, Binding)| matches!(binding, Binding::Function(_, other) if *scope == block.span && other.signature.is_alike(&nested.signature));
            if self.names.visible(function.name).any(is_twin) {
                self.recover::<()>(error(function.name.span, format!("'{}' is declared twice", function.name.name)));
            }
            self.names.declare(function.name.name, Binding::Function(code, nested.clone()), block.span);
            self.nested_syntax.insert(code, function);
            declared.push((code, nested));
        }
        declared
    }

    pub(super) fn is_global_function(&self, decl: &ast::Decl, function: &ast::Function) -> bool {
        self.id == BodyId::Main && self.global_named(function.name.name, decl).is_some()
    }

    pub(super) fn nested_function(&mut self, code: CodeId, nested: &NestedFunction) -> Checked<()> {
        let syntax = self.nested_syntax[&code];
        let Some(body) = syntax.body else {
            return error(syntax.name.span, format!("'{}' needs a body", syntax.name.name));
        };
        let outer = std::mem::replace(&mut self.generics, nested.signature.generics.clone());
        self.within(code, |this| {
            this.declare_params(syntax.parameters, &nested.signature.params, body.span);
            this.current_code().block = this.function_block(body);
        });
        self.generics = outer;
        Ok(())
    }
}

fn is_computed(variable: &ast::Variable) -> bool {
    variable.accessors.iter().any(|accessor| accessor.kind == ast::AccessorKind::Get)
}
