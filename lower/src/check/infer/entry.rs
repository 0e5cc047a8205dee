//! The kinds of body, and what each starts with: its `self`, its parameters and its result.

use cranelift_entity::EntityRef;
use silo_ir::{Contains, Diagnostic, FileId, Span, Type, sym};

use super::build::{self, statement};
use super::results::Exit;
use super::{Frame, Inference, System, error};
use crate::check::solve::Lookup;
use crate::check::{Checked, Checker, limits, special};
use crate::syntax::ast::{self, DeclKind, Modifiers};
use crate::typed::*;

impl<'a> Checker<'a> {
    pub(in crate::check) fn check_body(&'a self, id: BodyId) -> Result<Body, Vec<Diagnostic>> {
        let inference = Inference::of(self, id);
        if !inference.faults.is_empty() {
            return Err(inference
                .faults
                .into_iter()
                .filter_map(|fault| fault.0)
                .map(|diagnostic| *diagnostic)
                .collect());
        }
        let Inference { code, locals, self_local, .. } = inference;
        Ok(Body { id, code: code.into_iter().collect(), locals: locals.into_iter().collect(), self_local })
    }

    /// The type of the value that a global or a property is declared with.
    pub(in crate::check) fn infer_variable(&'a self, id: StorageId) -> Type {
        let entry = &self.index.storages[id];
        let mut inference = Inference::new(self, BodyId::Initial(id), entry.context, self.generics_of(entry.context));
        inference.new_code(Type::unit(), false, entry.decl.span);
        let value = limits::descend(entry.name.span).and_then(|()| inference.declared_value(id));
        value.map_or_else(|fault| self.report_invalid(fault), |value| value.ty)
    }

    /// The type of a default that suits only some generic arguments, which leaving the argument out then chooses.
    pub(in crate::check) fn own_type_of_default(&'a self, member: Member, position: u32) -> Option<Type> {
        let (header, _) = self.header(member).filter(|(header, _)| self.index.is_user(header.span))?;
        let syntax = self.written_default(member, position as usize)?;
        header.params[position as usize].ty.contains(Contains::PARAM).then_some(())?;
        *self.known.default_types.get((member, position), Default::default).get(|| {
            let id = BodyId::Default(member, position);
            self.check_body(id).err()?;
            let mut inference = Inference::new(self, id, None, self.no_generics.clone());
            inference.new_code(Type::unit(), false, syntax.span);
            inference.infer(syntax).ok().map(|value| value.ty)
        })?
    }

    pub(in crate::check) fn infer_underlying(&'a self, owner: BodyId, opaque: Type) -> Option<Type> {
        let inference = Inference::of(self, owner);
        special::counterpart(inference.code.first()?.result, opaque, inference.underlying?)
    }
}

impl<'a> Inference<'a> {
    fn new(
        checker: &'a Checker<'a>,
        id: BodyId,
        context: Option<super::ContextId>,
        generics: std::sync::Arc<super::Generics>,
    ) -> Self {
        let (system, frame) =
            (System::new(checker, &generics, context), Frame::new(Body::ROOT, Exit::Typed(Type::unit())));
        let (
            names,
            code,
            locals,
            self_local,
            closure_throws,
            nested_syntax,
            label_count,
            delegates,
            underlying,
            faults,
        ) = Default::default();
        #[rustfmt::skip]
        return Self {
            checker, id, context, generics, system, frame, names, code, locals, self_local, closure_throws, nested_syntax, label_count, delegates, forces_delegation: false, underlying, faults,
        };
    }

    fn of(checker: &'a Checker<'a>, id: BodyId) -> Self {
        let member = match id {
            BodyId::Main => None,
            BodyId::Func(id) => Some(Member::Func(id)),
            BodyId::Accessor(id, _) | BodyId::Initial(id) => Some(Member::Storage(id)),
            BodyId::Default(member, _) => Some(member),
        };
        let context = member.and_then(|member| checker.index.declaration_of(member).1);
        let generics =
            member.and_then(|member| checker.header(member)).map_or(&checker.no_generics, |(_, generics)| generics);
        let mut this = Self::new(checker, id, context, generics.clone());
        let outcome = match id {
            BodyId::Main => this.main(),
            BodyId::Func(id) => this.function(id),
            BodyId::Accessor(id, accessor) => this.member_accessor(id, accessor),
            BodyId::Initial(id) => this.initial(id),
            BodyId::Default(member, position) => this.default(member, position as usize),
        };
        this.recover(outcome);
        this
    }

    fn begin(&mut self, result: Type, throws: bool, span: Span) {
        self.new_code(result, throws, span);
        self.frame.returns = Exit::Typed(result);
    }

    fn declare_self(&mut self, ty: Type, is_mutable: bool, visible: Span) {
        let ty = self.checker.normalise(&self.generics, ty);
        self.self_local =
            Some(self.declare_local(ast::Ident { name: sym!("self"), span: visible }, ty, is_mutable, visible));
    }

    fn declare_receiver(&mut self, owner: Option<Owner>, is_mutable: bool, visible: Span) {
        if let Some(owner) = owner {
            self.declare_self(
                if owner.is_static { owner.self_type.metatype() } else { owner.self_type },
                is_mutable,
                visible,
            );
        }
    }

    fn finish_with(&mut self, kind: StmtKind, span: Span) {
        self.current_code().block.statements.push(Stmt { kind, span });
    }

    fn main(&mut self) -> Checked<()> {
        let index = &self.checker.index;
        let file = index.top_level.map(|file| file.id).or(index.user_files.first().copied()).unwrap_or(FileId::new(0));
        let span = Span { file, start: 0, end: self.checker.sources.file(file).text.len() as u32 };
        self.begin(Type::unit(), true, span);
        if let Some(nominal) = self.checker.entry_type {
            let name = ast::Ident { name: sym!("main"), span: index.types[&nominal].syntax.name.span };
            let call = self.solve(|this| {
                let base = this.type_draft(this.checker.self_type(nominal), name.span);
                this.site(Lookup::Member(base.ty), name, Some(base), Some(Vec::new()), name.span)
            })?;
            self.finish_with(StmtKind::Expr(super::build::tried(call)), name.span);
        } else if let Some(file) = index.top_level {
            self.current_code().block = self.block(ast::Block { statements: file.statements, span });
        }
        Ok(())
    }

    fn function(&mut self, id: FuncId) -> Checked<()> {
        let (func, entry) = (self.checker.func(id), &self.checker.index.funcs[id]);
        let Some((syntax, Some(body))) = self.checker.index.written(id).map(|syntax| (syntax, syntax.body)) else {
            return error(entry.decl.span, format!("'{}' has no body", func.header.name));
        };
        let result = if func.kind == FuncKind::Function { func.header.result } else { Type::unit() };
        self.begin(result, func.throws, body.span);
        match (func.kind, func.header.owner) {
            (FuncKind::Initialiser { .. }, Some(owner)) => {
                let is_class = self.checker.kind_of(owner.self_type) == Some(ast::NominalKind::Class);
                self.declare_self(owner.self_type, !is_class, body.span);
            }
            (_, owner) => self.declare_receiver(
                owner,
                matches!(func.self_passing, Passing::Inout | Passing::Consuming),
                body.span,
            ),
        }
        self.declare_params(syntax.parameters, &func.header.params, body.span);
        self.current_code().block = self.function_block(body);
        if matches!(func.kind, FuncKind::Initialiser { is_designated: true, .. })
            && !self.delegates
            && self.faults.is_empty()
        {
            self.call_super_implicitly(Span { start: body.span.end - 1, ..body.span })?;
        }
        Ok(())
    }

    fn call_super_implicitly(&mut self, span: Span) -> Checked<()> {
        let own = self.self_local.map(|local| self.local(local).ty);
        if own.and_then(|own| self.checker.superclass_of(&self.generics, own)).is_none() {
            return Ok(());
        }
        let call = self.solve(|this| this.delegation(true, ast::Ident { name: sym!("init"), span }, Vec::new(), span));
        let call =
            call.or_else(|_| error(span, "the initializer must call 'super.init', as the superclass has no 'init()'"))?;
        self.finish_with(StmtKind::Expr(call), span);
        Ok(())
    }

    fn member_accessor(&mut self, id: StorageId, accessor: Accessor) -> Checked<()> {
        let (storage, entry) = (self.checker.storage(id), &self.checker.index.storages[id]);
        let Some(syntax) = entry.accessors().iter().find(|syntax| syntax.kind == accessor) else {
            return error(entry.name.span, format!("'{}' lacks an accessor", entry.name.name));
        };
        let is_getter = accessor == Accessor::Get;
        self.begin(if is_getter { storage.header.result } else { Type::unit() }, syntax.throws, syntax.span);
        self.declare_receiver(
            storage.header.owner,
            if is_getter { storage.getter_mutates } else { storage.setter_mutates },
            syntax.span,
        );
        let indices = if let DeclKind::Subscript(subscript) = entry.decl.kind { subscript.parameters } else { &[] };
        self.accessor_body(syntax, storage.header.result, (indices, &storage.header.params));
        Ok(())
    }

    /// Fills in the current code as an accessor of a value of type `ty`.
    pub(super) fn accessor_body(
        &mut self,
        syntax: &'a ast::Accessor<'a>,
        ty: Type,
        indices: (&[ast::Parameter], &[Param]),
    ) {
        let Some(body) = syntax.body else { return };
        let usual = match syntax.kind {
            ast::AccessorKind::Set | ast::AccessorKind::WillSet => Some(sym!("newValue")),
            ast::AccessorKind::DidSet => Some(sym!("oldValue")),
            ast::AccessorKind::Get | ast::AccessorKind::Modify => None,
        };
        if let Some(name) = usual {
            self.declare_param(
                syntax.parameter.unwrap_or(ast::Ident { name, span: syntax.span }),
                ty,
                Passing::Default,
                body.span,
            );
        }
        self.declare_params(indices.0, indices.1, body.span);
        self.current_code().block = self.function_block(body);
    }

    fn initial(&mut self, id: StorageId) -> Checked<()> {
        let storages = &self.checker.index.storages;
        let (ty, span) = (self.checker.initial_type(id), storages[id].decl.span);
        self.begin(ty, false, span);
        if special::mentions(ty, special::invalid()) {
            return Err(crate::check::Fault::REPORTED);
        }
        let whole = self.declared_value(id)?;
        let part = |whole, id: StorageId| storages[id].path.iter().copied().fold(whole, build::element);
        let value = match &self.checker.storage(id).declared_together[..] {
            [_] => part(whole, id),
            variables => {
                let local = self.temporary(whole.ty, false, span);
                let parts = variables.iter().map(|&variable| part(self.read(local, span), variable)).collect();
                build::sequence(
                    vec![build::define(local, whole)],
                    Expr { kind: ExprKind::Tuple(parts), ty, span },
                    span,
                )
            }
        };
        self.current_code().block.statements = vec![statement(StmtKind::Return, value)];
        Ok(())
    }

    /// The value of the whole declaration that a global or a property is part of.
    fn declared_value(&mut self, id: StorageId) -> Checked<Expr> {
        let entry = &self.checker.index.storages[id];
        let Some(variable) = entry.variable() else { return error(entry.decl.span, "a subscript has no value") };
        if let (Some(context), true) = (entry.context, entry.decl.modifiers.contains(Modifiers::LAZY)) {
            let own = self.checker.self_type(self.checker.index.contexts[context].nominal);
            self.declare_self(own, !self.checker.is_reference(&self.generics, own), entry.decl.span);
        }
        let value = self.variable_value(entry.decl, variable)?.1;
        value.map_or_else(|| error(entry.name.span, format!("'{}' has no value", entry.name.name)), Ok)
    }

    fn default(&mut self, member: Member, position: usize) -> Checked<()> {
        let decl = self.checker.index.declaration_of(member).0;
        let param = self.checker.header(member).map(|(header, _)| &header.params[position]);
        let (Some(param), Some(syntax)) = (param, self.checker.written_default(member, position)) else {
            return error(decl.span, "the parameter has no default");
        };
        self.begin(param.ty, false, syntax.span);
        let value = self.default_value(syntax, param)?;
        self.current_code().block.statements = vec![statement(StmtKind::Return, value)];
        Ok(())
    }
}
