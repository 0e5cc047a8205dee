//! The rules that a well-typed body can still break, because they depend on how things are declared.

use silo_ir::{Contains, Span, sym};

use super::first_broken;
use crate::check::Checker;
use crate::syntax::ast::{Modifiers, NominalKind};
use crate::typed::{
    Arm, Body, BodyId, Expr, ExprKind, FuncId, FuncKind, Local, LocalId, Node, Program, Stmt, StmtKind, Use,
};

impl Checker<'_> {
    /// Reports each fault, for [`Self::take_reported`].
    pub fn validate_body(&self, body: &Body) {
        let is_parameter = |local| body.code[Body::ROOT].params.iter().any(|&(param, _)| param == local);
        let variables = body.locals.iter().filter(|(id, local)| !is_parameter(*id) && local.name != sym!("_"));
        variables.for_each(|(_, local)| self.validate_local(local));
        for code in body.code.values() {
            self.validate_arithmetic(Node::Block(&code.block));
            Node::Block(&code.block).for_each(&mut |node| match node {
                Node::Stmt(Stmt {
                    kind: StmtKind::Switch { arms, .. } | StmtKind::Do { catches: arms, .. }, ..
                }) => {
                    self.validate_bindings(body, arms);
                }
                Node::Expr(Expr { kind: ExprKind::Delegate { callee, .. }, span, .. }) => {
                    self.validate_delegation(body.id, callee, *span);
                }
                Node::Expr(Expr { kind: ExprKind::Call { callee, .. }, span, .. }) => {
                    self.validate_construction(callee, *span);
                }
                _ => {}
            });
        }
    }

    /// A type with generic parameters is left to the calls that use it, which know what the parameters conform to.
    fn validate_local(&self, local: &Local) {
        if local.ty.contains(Contains::all()) {
            return;
        }
        self.validate_type(&self.no_generics, local.ty, local.span);
        let fault = local.strength.and_then(|strength| self.strength_fault(strength, local.ty, &self.no_generics));
        fault.into_iter().for_each(|fault| self.refuse(local.span, format!("'{}' {fault}", local.name)));
    }

    /// However an arm is entered, all its names have values.
    fn validate_bindings(&self, body: &Body, arms: &[Arm]) {
        let mut falling: Option<(Span, Vec<LocalId>)> = None;
        for arm in arms {
            let Some((first, others)) = arm.alternatives.split_first() else { continue };
            let names = first.pattern.locals();
            for other in others {
                let bound = other.pattern.locals();
                if let Some(&missing) = names.iter().find(|local| !bound.contains(local)) {
                    self.refuse(
                        other.pattern.span,
                        format!("every pattern of a case must bind '{}'", body.locals[missing].name),
                    );
                }
            }
            if let Some((span, above)) = falling {
                let is_given = |local: &&Local| {
                    above
                        .iter()
                        .any(|&given| (body.locals[given].name, body.locals[given].ty) == (local.name, local.ty))
                };
                if let Some(missing) = names.iter().map(|&local| &body.locals[local]).find(|local| !is_given(local)) {
                    self.refuse(span, format!("'fallthrough' cannot give the next case its '{}'", missing.name));
                }
            }
            falling = Node::Block(&arm.body).fallthrough().map(|span| (span, names));
        }
    }

    fn validate_delegation(&self, body: BodyId, callee: &Use<FuncId>, span: Span) {
        let BodyId::Func(caller) = body else { return };
        let is_designated = |id| matches!(self.func(id).kind, FuncKind::Initialiser { is_designated: true, .. });
        let fault = first_broken(&[
            (!callee.is_super && is_designated(caller), "only a 'convenience' initializer can call 'self.init'"),
            (callee.is_super && !is_designated(caller), "only a designated initializer can call 'super.init'"),
            (callee.is_super && !is_designated(callee.id), "'super.init' must call a designated initializer"),
        ]);
        fault.into_iter().for_each(|fault| self.refuse(span, fault));
    }

    /// A class that is known only at run time may be a subclass, which need not have the same initialisers.
    fn validate_construction(&self, callee: &Use<FuncId>, span: Span) {
        let (func, Some(receiver)) = (self.func(callee.id), &callee.receiver) else { return };
        let is_open_class = |nominal| {
            let entry = &self.index.types[&nominal];
            entry.kind() == NominalKind::Class && !entry.decl.modifiers.contains(Modifiers::FINAL)
        };
        if matches!(func.kind, FuncKind::Initialiser { .. })
            && !matches!(receiver.unconverted().kind, ExprKind::Metatype)
            && func.header.owner.is_some_and(|owner| is_open_class(owner.nominal))
            && !self.is_required(callee.id)
        {
            self.refuse(span, "only a 'required' initializer can be called on a metatype value");
        }
    }
}
