//! Expressions.

use silo_ir::sym;

use super::{Dump, Tree, list, lowercase, word};
use crate::syntax::ast::{Argument, Capture, CastKind, Closure, Expr, ExprKind, Name, Segment, TryKind};

impl Dump for Expr<'_> {
    fn tree(&self) -> Tree {
        match self.kind {
            ExprKind::Integer { magnitude, negative } => {
                word(format_args!("{}{magnitude}", if negative { "-" } else { "" }))
            }
            ExprKind::Float { double, .. } => word(format_args!("{double:?}")),
            ExprKind::Bool(value) => word(value),
            ExprKind::Nil => word("nil"),
            ExprKind::String(text) => Segment::Text(text).tree(),
            ExprKind::Interpolation(segments) => list("interpolate").with_all(segments),
            ExprKind::Magic(magic) => word(format_args!("#{}", lowercase(magic))),
            ExprKind::Array(elements) => list("array").with_all(elements),
            ExprKind::Dictionary(pairs) => {
                list("dictionary").with_all(pairs.iter().flat_map(|(key, value)| [key, value]))
            }
            ExprKind::Tuple(elements) => list("tuple").with_all(elements),
            ExprKind::Paren(inner) => list("paren").with(inner),
            ExprKind::Name(name) => name.tree(),
            ExprKind::Discard => word("_"),
            ExprKind::Super => word("super"),
            ExprKind::Type(ty) => list("type").with(ty),
            ExprKind::Member { base, name } => list(".").with(base).with(&name),
            ExprKind::ImplicitMember(name) => list(".").with(&name),
            ExprKind::TupleIndex { base, index } => list(".").with(base).push(word(index)),
            ExprKind::DotSelf(base) => list(".self").with(base),
            ExprKind::Call { callee, arguments } => list("call").with(callee).with_all(arguments),
            ExprKind::Subscript { base, arguments } => list("subscript").with(base).with_all(arguments),
            ExprKind::Prefix { operator, operand } => list("prefix").with(&operator).with(operand),
            ExprKind::Postfix { operator, operand } => list("postfix").with(&operator).with(operand),
            ExprKind::Binary { operator, left, right } => list(operator.name).with_all([left, right]),
            ExprKind::Assign { target, value } => list("=").with_all([target, value]),
            ExprKind::Ternary { condition, then, otherwise } => list("?:").with_all([condition, then, otherwise]),
            ExprKind::Cast { kind, operand, ty } => {
                let keyword = match kind {
                    CastKind::Is => "is",
                    CastKind::Coerce => "as",
                    CastKind::Conditional => "as?",
                    CastKind::Forced => "as!",
                };
                list(keyword).with(operand).with(ty)
            }
            ExprKind::Try { kind: TryKind::Plain, operand } => list("try").with(operand),
            ExprKind::Try { kind: TryKind::Optional, operand } => list("try?").with(operand),
            ExprKind::Try { kind: TryKind::Forced, operand } => list("try!").with(operand),
            ExprKind::Inout(place) => list("inout").with(place),
            ExprKind::ForceUnwrap(operand) => list("force").with(operand),
            ExprKind::BindOptional(operand) => list("bind").with(operand),
            ExprKind::OptionalChain(chain) => list("chain").with(chain),
            ExprKind::Closure(closure) => closure.tree(),
            ExprKind::KeyPath { root, closure } => list("key-path").with_all(root).with_all(closure.body.statements),
            ExprKind::If(branches) => branches.tree(),
            ExprKind::Switch(switch) => switch.tree(),
        }
    }
}

impl Dump for Name<'_> {
    fn tree(&self) -> Tree {
        let Some(labels) = self.labels else { return self.ident.tree() };
        let labels: String = labels.iter().map(|label| format!("{}:", label.unwrap_or(sym!("_")))).collect();
        word(format_args!("{}({labels})", self.ident.name))
    }
}

impl Dump for Segment<'_> {
    fn tree(&self) -> Tree {
        match self {
            Segment::Text(text) => word(format_args!("{text:?}")),
            Segment::Value([only]) => only.tree(),
            Segment::Value(arguments) => list("arguments").with_all(*arguments),
        }
    }
}

impl Dump for Argument<'_> {
    fn tree(&self) -> Tree {
        self.value.tree().labelled(self.label)
    }
}

impl Dump for Closure<'_> {
    fn tree(&self) -> Tree {
        let signature = list("closure").with_all(self.captures).with_all(self.parameters.unwrap_or_default());
        let signature = signature.words((0..self.anonymous_parameters).map(|index| format!("${index}")));
        signature.flag("throws", self.throws).group("->", self.result).with(&self.body)
    }
}

impl Dump for Capture<'_> {
    fn tree(&self) -> Tree {
        list("capture").marks(&[], self.modifiers).with(&self.name).with(self.value)
    }
}
