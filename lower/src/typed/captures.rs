//! The locals that each closure and nested function uses from outside itself.

use cranelift_entity::SecondaryMap;
use silo_ir::OrderedSet;

use super::{Body, CodeId, ExprKind, LocalId, Node};

pub struct Captures(SecondaryMap<CodeId, OrderedSet<LocalId>>);

impl Captures {
    pub fn new(body: &Body) -> Self {
        let mut captures = Self(SecondaryMap::new());
        // Code is numbered after the code around it, so going backwards settles all but recursion in one round.
        let mut changed = body.code.len() > 1;
        while std::mem::take(&mut changed) {
            for (id, code) in body.code.iter().skip(1).rev() {
                let mut used = captures.used_in(body, Node::Block(&code.block));
                used.retain(|&local| body.locals[local].owner != id);
                changed |= used.len() != captures.0[id].len();
                captures.0[id] = used;
            }
        }
        captures
    }

    pub fn of(&self, code: CodeId) -> impl Iterator<Item = LocalId> {
        self.0[code].iter().copied()
    }

    /// The locals that `node` mentions, or that the code it mentions captures.
    pub fn used_in(&self, body: &Body, node: Node<'_>) -> OrderedSet<LocalId> {
        let mut used = OrderedSet::default();
        node.for_each(&mut |node| {
            let Node::Expr(expr) = node else { return };
            match expr.kind {
                ExprKind::Local(local) => {
                    used.insert(local);
                    used.extend(body.locals[local].accessors.iter().flat_map(|&(_, code)| self.of(code)));
                }
                ExprKind::Closure { code, .. } | ExprKind::CallNested { code, .. } => used.extend(self.of(code)),
                _ => {}
            }
        });
        used
    }
}
