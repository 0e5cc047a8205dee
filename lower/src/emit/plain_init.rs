//! Builds `self` as a value, without memory or flags, in the many initialisers that do nothing with it but set it once.

use rustc_hash::FxHashMap;

use super::cleanup::Managed;
use super::emitter::Emitter;
use crate::typed::{Body, Expr, ExprKind, FuncId, Node, Stmt, StmtKind, StorageId, Use};

/// A statement of such an initialiser.
pub(super) enum Step<'a> {
    /// It neither mentions `self` nor returns.
    Other(&'a Stmt),
    SetField(StorageId, &'a Expr),
    SetWhole(&'a Expr),
    Delegate(&'a Use<FuncId>),
}

impl<'a> Emitter<'a> {
    /// The steps of the initialiser, unless it may fail, reads `self`, or sets a part twice or on some paths only.
    pub fn plain_steps(&self, id: FuncId) -> Option<Vec<Step<'a>>> {
        let source = self.source();
        if self.context.can_fail(id) || source.usage.is_captured(source.body.self_local?) {
            return None;
        }
        let statements = &source.body.code[Body::ROOT].block.statements;
        let steps: Vec<_> = statements.iter().map(|statement| self.step(statement)).collect::<Option<_>>()?;
        let fields = self.stored_fields(id);
        let has_initial = |field| self.context.program.storage(field).has_initial;
        let assignments =
            |field| steps.iter().filter(|step| matches!(step, Step::SetField(set, _) if *set == field)).count();
        let is_plain = match steps.iter().filter(|step| !matches!(step, Step::Other(_))).collect::<Vec<_>>()[..] {
            [Step::Delegate(_)] => true,
            [Step::SetWhole(_)] => !fields.iter().copied().any(has_initial),
            ref sets => {
                sets.iter().all(|step| matches!(step, Step::SetField(..)))
                    && !fields.is_empty()
                    && fields.iter().all(|&field| assignments(field) + usize::from(has_initial(field)) == 1)
            }
        };
        is_plain.then_some(steps)
    }

    fn step(&self, statement: &'a Stmt) -> Option<Step<'a>> {
        let is_independent = |node: Node<'_>| {
            !node.any(|node| match node {
                Node::Expr(expression) => self.is_self(expression),
                Node::Stmt(statement) => matches!(statement.kind, StmtKind::Return(_)),
                _ => false,
            })
        };
        let is_free = |value: &Expr| is_independent(Node::Expr(value));
        match &statement.kind {
            _ if is_independent(Node::Stmt(statement)) => Some(Step::Other(statement)),
            StmtKind::Expr(Expr { kind: ExprKind::Delegate { callee, throws: false }, .. }) => {
                callee.args.iter().all(is_free).then_some(Step::Delegate(callee))
            }
            StmtKind::Expr(Expr { kind: ExprKind::Assign { target, value }, .. }) if is_free(value) => {
                match &target.kind {
                    ExprKind::Storage(field) if self.is_direct(field) => Some(Step::SetField(field.id, value)),
                    _ => self.is_self(target).then_some(Step::SetWhole(value)),
                }
            }
            _ => None,
        }
    }

    pub fn plain_initialiser(&mut self, id: FuncId, steps: &[Step<'a>], metatype: Option<Managed>) {
        let (fields, ty) = (self.stored_fields(id), self.func.signature().result());
        let sets_fields = !steps.iter().any(|step| matches!(step, Step::SetWhole(_) | Step::Delegate(_)));
        let mut values: FxHashMap<_, _> =
            fields.iter().filter(|_| sets_fields).flat_map(|&field| self.initial_values(field)).collect();
        let mut whole = None;
        for step in steps {
            match *step {
                Step::Other(statement) => self.statement(statement),
                Step::SetWhole(value) => whole = Some(self.evaluate(value)),
                Step::Delegate(callee) => {
                    whole = Some(self.confined(|emitter| emitter.make_by(callee, false, metatype, ty)))
                }
                Step::SetField(field, value) => {
                    let value = self.evaluate(value);
                    values.insert(field, self.hold(value, self.context.program.storage(field).strength));
                }
            }
        }
        let whole =
            whole.unwrap_or_else(|| self.aggregate(ty, &fields.iter().map(|field| values[field]).collect::<Vec<_>>()));
        self.return_value(whole);
    }
}
