//! Visiting the parts of a body.

use silo_ir::Span;

use super::{Arm, Block, Condition, Expr, ExprKind, LocalId, Pattern, PatternKind, Stmt, StmtKind, Use};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Block(&'a Block),
    Stmt(&'a Stmt),
    Pattern(&'a Pattern),
    Expr(&'a Expr),
}

impl Expr {
    /// The expression under any conversions.
    pub fn unconverted(&self) -> &Expr {
        match &self.kind {
            ExprKind::Convert(operand) | ExprKind::Open(operand) | ExprKind::Postponed(operand) => {
                operand.unconverted()
            }
            _ => self,
        }
    }
}

impl Pattern {
    /// Visits this pattern and those within it.
    pub fn for_each_part<'a>(&'a self, visit: &mut impl FnMut(&'a Pattern)) {
        visit(self);
        Node::Pattern(self).for_each_child(|child| {
            if let Node::Pattern(inner) = child {
                inner.for_each_part(visit);
            }
        });
    }

    /// The locals that it declares.
    pub fn locals(&self) -> Vec<LocalId> {
        let mut locals = Vec::new();
        self.for_each_part(&mut |part| {
            if let PatternKind::Local(local) = part.kind {
                locals.push(local);
            }
        });
        locals
    }
}

impl<Id> Use<Id> {
    /// The receiver and the arguments.
    pub fn operands(&self) -> impl Iterator<Item = &Expr> {
        self.receiver.iter().chain(&self.args)
    }
}

impl<'a> Node<'a> {
    /// Visits this node and all below it, parents first. The code of closures and nested functions is not below them.
    pub fn for_each(self, visit: &mut impl FnMut(Node<'a>)) {
        visit(self);
        self.for_each_child(|child| child.for_each(visit));
    }

    /// Whether `test` holds of this node or of one below it.
    pub fn any(self, test: impl Fn(Node<'a>) -> bool) -> bool {
        let mut found = false;
        self.for_each(&mut |node| found = found || test(node));
        found
    }

    /// A `fallthrough` that belongs to the case around this node.
    pub fn fallthrough(self) -> Option<Span> {
        let mut found = None;
        match self {
            Self::Stmt(Stmt { kind: StmtKind::Fallthrough, span }) => found = Some(*span),
            Self::Stmt(Stmt { kind: StmtKind::Switch { .. }, .. }) | Self::Expr(_) => {}
            _ => self.for_each_child(|child| found = found.or_else(|| child.fallthrough())),
        }
        found
    }

    pub fn for_each_child(self, mut visit: impl FnMut(Node<'a>)) {
        match self {
            Self::Block(block) => block.statements.iter().map(Node::Stmt).for_each(visit),
            Self::Stmt(statement) => statement_children(statement, &mut visit),
            Self::Pattern(pattern) => pattern_children(pattern, &mut visit),
            Self::Expr(expr) => expression_children(expr, &mut visit),
        }
    }
}

fn statement_children<'a>(statement: &'a Stmt, visit: &mut dyn FnMut(Node<'a>)) {
    match &statement.kind {
        StmtKind::Expr(value)
        | StmtKind::Return(Some(value))
        | StmtKind::Produce(value)
        | StmtKind::Throw(value)
        | StmtKind::Yield(value) => visit(Node::Expr(value)),
        StmtKind::Let { pattern, value } => {
            value.iter().map(Node::Expr).chain([Node::Pattern(pattern)]).for_each(visit)
        }
        StmtKind::If { conditions, then, otherwise, .. } => {
            condition_children(conditions, visit);
            [then].into_iter().chain(otherwise).map(Node::Block).for_each(visit);
        }
        StmtKind::Guard { conditions, otherwise: body } | StmtKind::While { conditions, body, .. } => {
            condition_children(conditions, visit);
            visit(Node::Block(body));
        }
        StmtKind::Repeat { body, condition, .. } => {
            [Node::Block(body), Node::Expr(condition)].into_iter().for_each(visit)
        }
        StmtKind::Switch { subject, arms, .. } => {
            visit(Node::Expr(subject));
            arm_children(arms, visit);
        }
        StmtKind::Do { body, catches, .. } => {
            visit(Node::Block(body));
            arm_children(catches, visit);
        }
        StmtKind::Defer(block) => visit(Node::Block(block)),
        StmtKind::Function(_)
        | StmtKind::Break(_)
        | StmtKind::Continue(_)
        | StmtKind::Fallthrough
        | StmtKind::Return(None)
        | StmtKind::Fail => {}
    }
}

fn condition_children<'a>(conditions: &'a [Condition], visit: &mut dyn FnMut(Node<'a>)) {
    for condition in conditions {
        match condition {
            Condition::Test(test) => visit(Node::Expr(test)),
            Condition::Match(pattern, value) => {
                visit(Node::Expr(value));
                visit(Node::Pattern(pattern));
            }
        }
    }
}

fn arm_children<'a>(arms: &'a [Arm], visit: &mut dyn FnMut(Node<'a>)) {
    for arm in arms {
        for alternative in &arm.alternatives {
            visit(Node::Pattern(&alternative.pattern));
            alternative.guard.iter().map(Node::Expr).for_each(&mut *visit);
        }
        visit(Node::Block(&arm.body));
    }
}

fn pattern_children<'a>(pattern: &'a Pattern, visit: &mut dyn FnMut(Node<'a>)) {
    match &pattern.kind {
        PatternKind::Tuple(elements) => elements.iter().map(Node::Pattern).for_each(visit),
        PatternKind::Case { payload: Some(inner), .. } | PatternKind::Cast(inner) | PatternKind::Convert(inner) => {
            visit(Node::Pattern(inner))
        }
        PatternKind::Test { test, .. } => visit(Node::Expr(test)),
        PatternKind::Wildcard
        | PatternKind::Local(_)
        | PatternKind::Global(_)
        | PatternKind::Case { payload: None, .. }
        | PatternKind::Bool(_)
        | PatternKind::Integer(_) => {}
    }
}

fn expression_children<'a>(expr: &'a Expr, visit: &mut dyn FnMut(Node<'a>)) {
    let mut each = |operands: &mut dyn Iterator<Item = &'a Expr>| operands.map(Node::Expr).for_each(&mut *visit);
    match &expr.kind {
        ExprKind::String { make: operand, .. }
        | ExprKind::Move(operand)
        | ExprKind::TypeOf(operand)
        | ExprKind::Element(operand, _)
        | ExprKind::Case { payload: Some(operand), .. }
        | ExprKind::Inout(operand)
        | ExprKind::Postponed(operand)
        | ExprKind::Open(operand)
        | ExprKind::Convert(operand)
        | ExprKind::TryCast(operand)
        | ExprKind::ForceCast(operand)
        | ExprKind::IsSome(operand)
        | ExprKind::Force(operand)
        | ExprKind::Bind(operand)
        | ExprKind::Chain(operand)
        | ExprKind::Try(_, operand) => visit(Node::Expr(operand)),
        ExprKind::Storage(access) => each(&mut access.operands()),
        ExprKind::Call { callee, .. } | ExprKind::Delegate { callee, .. } => each(&mut callee.operands()),
        ExprKind::Tuple(operands) | ExprKind::CallNested { args: operands, .. } => each(&mut operands.iter()),
        ExprKind::Apply { function, args } => each(&mut [&**function].into_iter().chain(args)),
        ExprKind::Assign { target, value } => each(&mut [&**target, value].into_iter()),
        ExprKind::Conditional { condition, then, otherwise } => each(&mut [&**condition, then, otherwise].into_iter()),
        ExprKind::Branches(block) => visit(Node::Block(block)),
        ExprKind::Sequence { statements, value } => {
            statements.iter().map(Node::Stmt).chain([Node::Expr(value)]).for_each(visit);
        }
        ExprKind::Integer(_)
        | ExprKind::Float(_)
        | ExprKind::Text(_)
        | ExprKind::Metatype
        | ExprKind::Local(_)
        | ExprKind::Case { payload: None, .. }
        | ExprKind::Closure { .. }
        | ExprKind::GenericFunction(_)
        | ExprKind::Default
        | ExprKind::Discard => {}
    }
}
