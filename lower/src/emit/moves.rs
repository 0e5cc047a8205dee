//! Hands an owned parameter on at its last use, as Swift does for one marked `consuming`, instead of copying it.

use crate::typed::{Arm, Block, Condition, Expr, ExprKind, LocalId, Node, Passing, Program, Stmt, StmtKind};

/// Where the owned parameters of one function may be given up.
#[derive(Default)]
pub(super) struct Moves<'a> {
    /// The mentions after which nothing needs a parameter.
    pub last_uses: Vec<&'a Expr>,
    /// The first branch of each `if` or `switch` that consumes a parameter on some path. Every branch owns it.
    pub forks: Vec<(&'a Block, LocalId)>,
}

fn mentions(node: Node<'_>, local: LocalId) -> Vec<&Expr> {
    let mut found = Vec::new();
    node.for_each(&mut |node| match node {
        Node::Expr(mention @ Expr { kind: ExprKind::Local(id), .. }) if *id == local => found.push(mention),
        _ => {}
    });
    found
}

/// Whether all of the statement runs exactly once.
fn is_straight(statement: &Stmt) -> bool {
    use ExprKind::*;
    let branches = |node| {
        matches!(
            node,
            Node::Expr(Expr { kind: Conditional { .. } | Branches(_) | Chain(_) | Sequence { .. } | Try(..), .. })
        )
    };
    matches!(statement.kind, StmtKind::Expr(_) | StmtKind::Let { .. } | StmtKind::Return(_))
        && !Node::Stmt(statement).any(branches)
}

fn may_break(block: &Block) -> bool {
    Node::Block(block).any(|node| matches!(node, Node::Stmt(Stmt { kind: StmtKind::Break(_), .. })))
}

/// Whether the statement assigns the local, or passes it to a `consuming` parameter.
fn consumes(program: &dyn Program, statement: &Stmt, local: LocalId) -> bool {
    let is_local = |value: &Expr| matches!(value.unconverted().kind, ExprKind::Local(id) if id == local);
    Node::Stmt(statement).any(|node| match node {
        Node::Expr(Expr { kind: ExprKind::Assign { value, .. }, .. }) => is_local(value),
        Node::Expr(Expr { kind: ExprKind::Call { callee, .. }, .. }) => {
            let mut passed = program.func(callee.id).header.params.iter().zip(&callee.args);
            passed.any(|(param, arg)| param.passing == Passing::Consuming && is_local(arg))
        }
        _ => false,
    })
}

fn may_throw(node: Node<'_>) -> bool {
    node.any(|node| matches!(node, Node::Expr(Expr { kind: ExprKind::Try(..), .. })))
}

/// Whether a condition can only hold or not, and keeps nothing of the local.
fn is_plain(condition: &Condition, local: LocalId) -> bool {
    let (Condition::Test(value) | Condition::Match(_, value)) = condition;
    !may_throw(Node::Expr(value))
        && (matches!(condition, Condition::Test(_)) || mentions(Node::Expr(value), local).is_empty())
}

/// Whether exactly one arm runs, and choosing it does not need the local.
fn is_plain_switch(subject: &Expr, arms: &[Arm], local: LocalId) -> bool {
    let alternatives = arms.iter().flat_map(|arm| &arm.alternatives);
    let tests = alternatives.flat_map(|each| each.guard.iter().map(Node::Expr).chain([Node::Pattern(&each.pattern)]));
    tests.chain([Node::Expr(subject)]).all(|test| !may_throw(test) && mentions(test, local).is_empty())
        && arms.iter().all(|arm| Node::Block(&arm.body).fallthrough().is_none())
}

impl<'a> Moves<'a> {
    pub fn is_empty(&self) -> bool {
        self.last_uses.is_empty() && self.forks.is_empty()
    }

    /// Plans for a local that no code captures, and that the block's scope owns.
    pub fn plan(&mut self, program: &dyn Program, block: &'a Block, local: LocalId) {
        let mut users =
            block.statements.iter().rev().map(|statement| (statement, mentions(Node::Stmt(statement), local)));
        let Some((last, found)) = users.find(|(_, found)| !found.is_empty()) else { return };
        // These may still need the local, or what they borrowed from it, when they are over.
        let lingers = |statement: &Stmt| match &statement.kind {
            StmtKind::Guard { conditions, .. } => {
                conditions.iter().any(|condition| matches!(condition, Condition::Match(..)))
            }
            kind => matches!(kind, StmtKind::Defer(_)),
        };
        if users.any(|(statement, found)| !found.is_empty() && lingers(statement)) {
            return;
        }
        match &last.kind {
            StmtKind::If { conditions, then, otherwise, .. }
                if consumes(program, last, local) && conditions.iter().all(|condition| is_plain(condition, local)) =>
            {
                self.forks.push((then, local));
                [then].into_iter().chain(otherwise).for_each(|branch| self.plan(program, branch, local));
            }
            StmtKind::Switch { subject, arms, .. }
                if consumes(program, last, local) && is_plain_switch(subject, arms, local) =>
            {
                self.forks.push((&arms[0].body, local));
                arms.iter().for_each(|arm| self.plan(program, &arm.body, local));
            }
            StmtKind::Do { body, catches, .. } if catches.is_empty() && !may_break(body) => {
                self.plan(program, body, local)
            }
            _ if found.len() == 1 && is_straight(last) => self.last_uses.push(found[0]),
            _ => {}
        }
    }
}
