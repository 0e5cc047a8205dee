//! Drafts names and members, with the arguments that they are called with.

use silo_ir::{Span, Type, sym};

use super::build::{metatype, wrap};
use super::call::{Operand, Role};
use super::expression::retyped;
use super::scope::Binding;
use super::{Draft, Inference, error, unsupported};
use crate::check::index::Namespace;
use crate::check::lookup::{Fixity, is_operator};
use crate::check::solve::{Candidate, Conversion, Literal, Lookup, Origin, Site, Target};
use crate::check::{Checked, Fault, special};
use crate::syntax::ast::{self, NominalKind};
use crate::typed::{Expr, ExprKind, FuncKind, LocalId};

type Arguments<'a> = Option<&'a [ast::Argument<'a>]>;

impl<'a> Inference<'a> {
    /// Drafts an expression that is called if there are arguments.
    pub(super) fn reference(
        &mut self,
        syntax: &'a ast::Expr<'a>,
        args: Arguments<'a>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        match syntax.kind {
            ast::ExprKind::Name(name) => self.name(name, args, span),
            ast::ExprKind::Member { base, name } => self.member(base, name, args, span),
            ast::ExprKind::ImplicitMember(name) => {
                let base = self.system.implicit_base.take().unwrap_or(special::invalid());
                self.named_site(Lookup::Implicit(base), name, None, args, span)
            }
            _ => {
                let value = self.link(syntax)?;
                self.called(value, args, span)
            }
        }
    }

    pub(super) fn type_draft(&self, ty: Type, span: Span) -> Draft<'a> {
        Draft {
            names_type: Some(ty),
            ..Draft::new(ty.metatype(), span, move |_, solution| Ok(metatype(solution.ty(ty), span)))
        }
    }

    fn called(&mut self, callee: Draft<'a>, args: Arguments<'a>, span: Span) -> Checked<Draft<'a>> {
        let Some(args) = args else { return Ok(callee) };
        if callee.names_type.is_some_and(|ty| ty.as_existential().is_some()) {
            return error(
                callee.span,
                format!("the protocol '{}' cannot be constructed", self.checker.sources.text(callee.span)),
            );
        }
        if let Some(ty) = callee.names_type.filter(|ty| ty.as_tuple().is_some()) {
            let value = if let [only] = args { self.expression(only.value)? } else { self.tuple(args, span)? };
            return self.converted(value, ty, Conversion::Plain);
        }
        if let (Some(ty), [ast::Argument { label: None, value, trailing: false }]) = (callee.names_type, args)
            && self.is_literal_of(value, ty)
        {
            return self.expression_as(value, ty);
        }
        let text = self.checker.sources.text(callee.span);
        let name = ast::Ident { name: if text.len() < 40 { text.into() } else { sym!("function") }, span: callee.span };
        let operands = self.operands(args)?;
        self.site(Lookup::Callee(callee.ty), name, Some(callee), Some(operands), span)
    }

    /// `UInt64(1 << 63)` converts an `Int`, but `UInt64(0xFFFF_FFFF_FFFF_FFFF)` is just that literal.
    fn is_literal_of(&self, value: &ast::Expr, ty: Type) -> bool {
        let literal = match value.kind {
            ast::ExprKind::Integer { .. } => Literal::Integer,
            ast::ExprKind::Float { .. } => Literal::Float,
            ast::ExprKind::String(text) => super::literal::string_kind(text),
            _ => return false,
        };
        ty.as_existential().is_none()
            && self.checker.conformance_conditions(&self.generics, ty, literal.protocol()).is_some()
    }

    fn named_site(
        &mut self,
        lookup: Lookup,
        name: ast::Name<'a>,
        base: Option<Draft<'a>>,
        args: Arguments<'a>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let operands = args.map(|args| self.operands_for(&lookup, args)).transpose()?;
        self.site_in_role(Role::Plain, lookup, name, base, operands, span)
    }

    fn name(&mut self, name: ast::Name<'a>, args: Arguments<'a>, span: Span) -> Checked<Draft<'a>> {
        let (ident, index) = (name.ident, &self.checker.index);
        let mut visible = self.names.visible(ident).peekable();
        match visible.peek() {
            Some(&&(_, Binding::Variable(local))) => {
                drop(visible);
                let value = self.variable(local, ident)?;
                return self.called(value, args, span);
            }
            Some(&&(scope, Binding::Function(..))) => {
                let overloads = visible.filter_map(|(other, binding)| match binding {
                    Binding::Function(code, nested) if *other == scope => Some(Target::Nested(*code, nested.clone())),
                    _ => None,
                });
                let candidates = overloads.map(|target| Candidate::new(target, None)).collect();
                return self.named_site(Lookup::Given(candidates), name, None, args, span);
            }
            Some((_, Binding::Global)) | None => drop(visible),
        }
        if is_operator(ident.name) {
            return self.named_site(Lookup::Operator(Fixity::Infix), name, None, args, span);
        }
        if let Some(value) = operand_of_type_of(ident, args) {
            return self.type_of(value, span);
        }
        let namespaces = || index.global_namespaces(ident.name, ident.span);
        let mut globals = Vec::new();
        for names in namespaces() {
            globals.extend(candidates_in(names, ident));
            // A program's variable hides all that the library has of that name.
            if globals.iter().any(|global| matches!(global.target, Target::Member(crate::typed::Member::Storage(_)))) {
                break;
            }
        }
        let is_local_type = index.local_type(ident).is_some();
        let members = if is_local_type { Vec::new() } else { self.implicit_members(ident) };
        if !members.is_empty() && (globals.is_empty() || self.any_fits(&members, name, args)) {
            let base = self.self_draft(ident.span)?.filter(|_| {
                members.iter().any(|member| member.base.is_some_and(|base| self.is_self_type(base, ident.span)))
            });
            let base = base.map(|base| self.noting_implicit_self(base, ident));
            return self.named_site(Lookup::Given(members), name, base, args, span);
        }
        let shadows_types =
            !is_local_type && namespaces().next().is_some_and(|names| !names.values_named(ident.name).is_empty());
        if !shadows_types && let Some(ty) = self.resolver().lookup(ident)? {
            let ty = self.fill_holes(ty, ident.span)?;
            let callee = self.dynamic_self(ident)?.unwrap_or_else(|| self.type_draft(ty, ident.span));
            return self.called(callee, args, span);
        }
        if globals.is_empty() {
            return Err(self.unknown_value(ident));
        }
        self.named_site(Lookup::Given(globals), name, None, args, span)
    }

    fn type_of(&mut self, value: &'a ast::Expr<'a>, span: Span) -> Checked<Draft<'a>> {
        let value = self.expression(value)?;
        let ty = value.ty.metatype();
        Ok(retyped(ExprKind::TypeOf, value, ty, span))
    }

    fn noting_implicit_self(&self, receiver: Draft<'a>, member: ast::Ident) -> Draft<'a> {
        if self.visible_self(member.span) != self.self_local
            || !self.checker.is_reference(&self.generics, self.system.solver.resolve(receiver.ty))
        {
            return receiver;
        }
        Draft::new(receiver.ty, receiver.span, move |this, solution| {
            this.current_code().implicit_self.get_or_insert((member.name, member.span));
            this.build(receiver, solution)
        })
    }

    fn unknown_value(&self, name: ast::Ident) -> Fault {
        let owners =
            self.checker.index.enclosing(self.context).map(|context| self.checker.index.contexts[context].nominal);
        let is_member = |&owner: &silo_ir::Symbol| {
            !self.checker.members_named(&self.generics, self.checker.self_type(owner), name.name).is_empty()
        };
        match owners.take(1).find(is_member) {
            Some(owner) => {
                let message = format!("the member '{}' of '{owner}' needs a receiver here", name.name);
                silo_ir::Diagnostic::error(name.span, message).into()
            }
            None => self.checker.unknown_name(name, "").into(),
        }
    }

    fn variable(&mut self, local: LocalId, name: ast::Ident) -> Checked<Draft<'a>> {
        let open = self.system.open_locals.iter().rfind(|(open, _)| *open == local);
        let ty = open.map_or(self.local(local).ty, |&(_, ty)| ty);
        if special::mentions(ty, special::invalid()) {
            return Err(Fault::REPORTED);
        }
        let value = Draft::new(ty, name.span, move |this, _| Ok(this.read(local, name.span)));
        if !self.names.implicitly_unwrapped.contains(&local) {
            return Ok(value);
        }
        let result = self.fresh(Origin::Output, name.span);
        let site = self.with_solver(|solver| solver.add_site(Site::unwrapping(ty, name, result)))?;
        Ok(Draft::new(result, name.span, move |this, solution| {
            Ok(super::call::unwrapped(this.build(value, solution)?, Some(site), solution))
        }))
    }

    fn visible_self(&self, span: Span) -> Option<LocalId> {
        match self.names.visible(ast::Ident { name: sym!("self"), span }).next() {
            Some(&(_, Binding::Variable(local))) => Some(local),
            _ => None,
        }
    }

    fn self_draft(&mut self, span: Span) -> Checked<Option<Draft<'a>>> {
        self.visible_self(span).map(|local| self.variable(local, ast::Ident { name: sym!("self"), span })).transpose()
    }

    fn self_type_at(&self, span: Span) -> Option<Type> {
        let local = self.visible_self(span)?;
        let open = self.system.open_locals.iter().rfind(|(open, _)| *open == local);
        Some(self.system.solver.resolve(open.map_or(self.local(local).ty, |&(_, ty)| ty)))
    }

    fn is_self_type(&self, ty: Type, span: Span) -> bool {
        self.self_type_at(span) == Some(ty)
    }

    /// The members of `self` that have a name, or else the static members of the types that the code is in.
    fn implicit_members(&self, name: ast::Ident) -> Vec<Candidate> {
        let (checker, solver) = (self.checker, &self.system.solver);
        let own = self.self_type_at(name.span);
        let in_instance = own.is_some_and(|own| own.instance().is_none());
        let outer_types = checker.index.enclosing(self.context).skip(usize::from(in_instance)).map(|context| {
            checker.normalise(&self.generics, checker.self_type(checker.index.contexts[context].nominal)).metatype()
        });
        let mut found = own.into_iter().chain(outer_types).map(|base| solver.members(base, name));
        found.find(|members| !members.is_empty()).unwrap_or_default()
    }

    /// Whether some candidate takes these labels. If none does, a global of the same name is meant.
    fn any_fits(&self, candidates: &[Candidate], name: ast::Name, args: Arguments) -> bool {
        let argument = |arg: &ast::Argument| crate::check::solve::Argument {
            label: arg.label,
            is_trailing: arg.trailing,
            ..crate::check::solve::Argument::plain(Type::unit(), name.ident.span)
        };
        let site = Site::new(
            Lookup::Given(Vec::new()),
            name.ident,
            args.map(|args| args.iter().map(argument).collect()),
            Type::unit(),
        );
        candidates.iter().any(|candidate| self.system.solver.fits_labels(&site, &candidate.target))
    }

    /// In a class, `Self` is the class of the object or the metatype that `self` is.
    fn dynamic_self(&mut self, name: ast::Ident) -> Checked<Option<Draft<'a>>> {
        let entry = self.context.map(|context| self.checker.index.entry_of(context));
        let is_open = entry.is_some_and(|entry| {
            entry.kind() == NominalKind::Class && !entry.decl.modifiers.contains(ast::Modifiers::FINAL)
        });
        if name.name != sym!("Self") || !is_open || self.initialiser().is_some() {
            return Ok(None);
        }
        Ok(self.self_draft(name.span)?.map(|own| match own.ty.instance() {
            Some(_) => own,
            None => {
                let ty = own.ty.metatype();
                retyped(ExprKind::TypeOf, own, ty, name.span)
            }
        }))
    }

    pub(super) fn initialiser(&self) -> Option<FuncKind> {
        let crate::typed::BodyId::Func(id) = self.id else { return None };
        Some(self.checker.resolved_func(id)?.0.kind).filter(|kind| matches!(kind, FuncKind::Initialiser { .. }))
    }

    pub(super) fn member(
        &mut self,
        base: &'a ast::Expr<'a>,
        name: ast::Name<'a>,
        args: Arguments<'a>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let bare = if let ast::ExprKind::Name(bare) = base.kind { Some(bare.ident) } else { None };
        let is_super = matches!(base.kind, ast::ExprKind::Super);
        let is_self = bare.is_some_and(|bare| bare.name == sym!("self"));
        if let (true, Some(args)) =
            (name.ident.name == sym!("init") && (is_super || is_self) && self.initialiser().is_some(), args)
        {
            let operands = self.operands(args)?;
            return self.delegation(is_super, name.ident, operands, span);
        }
        if args.unwrap_or_default().iter().any(|arg| arg.label == Some(sym!("keyPath")))
            && name.ident.name == sym!("subscript")
        {
            return unsupported(span, "key paths other than as functions");
        }
        if name.ident.name == sym!("lazy")
            && !self.checker.index.storages.values().any(|entry| entry.name.name == sym!("lazy"))
        {
            return unsupported(name.ident.span, "'.lazy' views");
        }
        if is_super {
            let base = self.super_draft(base.span)?;
            let operands = args.map(|args| self.operands(args)).transpose()?;
            return self.site_in_role(Role::Super, Lookup::Member(base.ty), name, Some(base), operands, span);
        }
        let base = match (self.link(base), bare.and_then(|bare| self.checker.index.module_named(bare.name))) {
            (Err(_), Some(module)) => return self.module_member(module, name, args, span),
            (base, _) => base?,
        };
        if let Some(owner) = base.names_type
            && let Some(nested) = self.resolver().lookup_member(self.system.solver.resolve(owner), name.ident)?
        {
            let nested = self.checker.index.require_visible(nested, name.ident, self.context)?;
            let nested = self.fill_holes(nested, span)?;
            return self.called(self.type_draft(nested, base.span.to(name.ident.span)), args, span);
        }
        if let Some(owner) = base.names_type.map(|owner| self.system.solver.resolve(owner))
            && self.system.solver.members(owner.metatype(), name.ident).is_empty()
            && self
                .system
                .solver
                .members(owner, name.ident)
                .iter()
                .any(|found| matches!(found.target, Target::Member(crate::typed::Member::Func(_))))
        {
            let method = self.unbound_method(owner, name, base.span.to(name.ident.span))?;
            return self.called(method, args, span);
        }
        if base.names_type.is_some_and(|owner| owner.as_existential().is_some()) {
            return error(
                span,
                format!("'{}' can be used on a type that conforms, but not on the protocol itself", name.ident.name),
            );
        }
        self.named_site(Lookup::Member(base.ty), name, Some(base), args, span)
    }

    fn module_member(
        &mut self,
        module: &Namespace,
        name: ast::Name<'a>,
        args: Arguments<'a>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        if let Some(value) = operand_of_type_of(name.ident, args) {
            return self.type_of(value, span);
        }
        if let Some(ty) = self.resolver().lookup_in_module(module, name.ident)? {
            let ty = self.fill_holes(ty, span)?;
            return self.called(self.type_draft(ty, name.ident.span), args, span);
        }
        match candidates_in(module, name.ident).collect::<Vec<_>>() {
            none if none.is_empty() => Err(self.checker.unknown_name(name.ident, "").into()),
            candidates => self.named_site(Lookup::Given(candidates), name, None, args, span),
        }
    }

    fn super_draft(&mut self, span: Span) -> Checked<Draft<'a>> {
        let own = self.self_draft(span)?;
        let superclass = own.as_ref().and_then(|own| {
            let ty = self.system.solver.resolve(own.ty);
            let superclass = self.checker.superclass_of(&self.generics, ty.instance().unwrap_or(ty))?;
            Some(if ty.instance().is_some() { superclass.metatype() } else { superclass })
        });
        let (Some(own), Some(superclass)) = (own, superclass) else {
            return error(span, "'super' needs a class that has a superclass");
        };
        Ok(Draft::new(superclass, span, move |this, solution| {
            Ok(Expr { span, ..wrap(ExprKind::Convert, this.build(own, solution)?, superclass) })
        }))
    }

    /// `self.init(...)` or `super.init(...)`.
    pub(super) fn delegation(
        &mut self,
        is_super: bool,
        name: ast::Ident,
        args: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Draft<'a>> {
        let Some(own) = self.self_local.filter(|_| self.frame.code == crate::typed::Body::ROOT) else {
            return unsupported(span, "calling another initializer from a closure");
        };
        let owner = if is_super { self.super_draft(span)?.ty } else { self.local(own).ty };
        self.delegates = true;
        let (base, name) = (Draft::finished(self.read(own, span)), ast::Name { ident: name, labels: None });
        self.site_in_role(
            Role::Delegate { is_super },
            Lookup::Member(owner.metatype()),
            name,
            Some(base),
            Some(args),
            span,
        )
    }
}

fn operand_of_type_of<'a>(name: ast::Ident, args: Arguments<'a>) -> Option<&'a ast::Expr<'a>> {
    match args? {
        [only] if name.name == sym!("type") && only.label == Some(sym!("of")) => Some(only.value),
        _ => None,
    }
}

fn candidates_in(names: &Namespace, name: ast::Ident) -> impl Iterator<Item = Candidate> {
    names.values_named(name.name).iter().map(|&value| Candidate::new(value.into(), None))
}
