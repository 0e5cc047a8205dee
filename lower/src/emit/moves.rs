//! Hands an owned parameter on at its last use, as Swift does for one marked `consuming`, instead of copying it.

use crate::typed::{Block, Expr, ExprKind, LocalId, Node, Stmt, StmtKind};

fn mentions(statement: &Stmt, local: LocalId) -> Vec<&Expr> {
    let mut found = Vec::new();
    Node::Stmt(statement).for_each(&mut |node| match node {
        Node::Expr(mention @ Expr { kind: ExprKind::Local(id), .. }) if *id == local => found.push(mention),
        _ => {}
    });
    found
}

/// Whether all of the statement runs exactly once.
fn is_straight(statement: &Stmt) -> bool {
    use ExprKind::*;
    let mut is_straight = matches!(statement.kind, StmtKind::Expr(_) | StmtKind::Let { .. } | StmtKind::Return(_));
    Node::Stmt(statement).for_each(&mut |node| {
        if let Node::Expr(expression) = node {
            is_straight &=
                !matches!(expression.kind, Conditional { .. } | Branches(_) | Chain(_) | Sequence { .. } | Try(..));
        }
    });
    is_straight
}

/// The mention of a local that no code captures after which nothing needs it, if every path that goes on passes it.
pub(super) fn last_use(body: &Block, local: LocalId) -> Option<&Expr> {
    let mut users = body.statements.iter().rev().map(|statement| (statement, mentions(statement, local)));
    let (last, found) = users.find(|(_, found)| !found.is_empty())?;
    // These may still need the local, or what they borrowed from it, when they are over.
    let lingers =
        |statement: &Stmt| matches!(statement.kind, StmtKind::Let { .. } | StmtKind::Guard { .. } | StmtKind::Defer(_));
    let is_free = users.all(|(statement, found)| found.is_empty() || !lingers(statement));
    (found.len() == 1 && is_free && is_straight(last)).then_some(found[0])
}
