//! Locals, nested code and labels, and where each can be named.

use std::rc::Rc;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use silo_ir::{Span, Symbol, Type, sym};

use super::results::Exit;
use super::{Frame, Inference};
use crate::check::solve::NestedFunction;
use crate::syntax::ast;
use crate::typed::{Block, Code, CodeId, Label, Local, LocalId, Param, Passing};

#[derive(Clone)]
pub enum Binding {
    Variable(LocalId),
    /// A variable of top-level code, where it hides a local.
    Global,
    Function(CodeId, Rc<NestedFunction>),
}

/// A name is visible within a span of the source. So there is no stack of scopes, and a closure can be checked long
/// after the statement around it was drafted.
#[derive(Default)]
pub struct Names {
    bindings: FxHashMap<Symbol, Vec<(Span, Binding)>>,
    history: Vec<Symbol>,
    /// Locals of type `T!`.
    pub implicitly_unwrapped: FxHashSet<LocalId>,
    /// Locals that `let` or `var` declares in a block, where no other may have the same name.
    pub declared: FxHashSet<LocalId>,
    /// Constants that are declared without a value.
    pub assigned_later: FxHashSet<LocalId>,
}

/// A statement that `break` or `continue` can mean.
pub struct Target {
    pub name: Option<Symbol>,
    pub label: Label,
    pub is_loop: bool,
    pub is_switch: bool,
}

/// How much had been declared at some point.
pub struct Checkpoint {
    names: usize,
    locals: usize,
    code: usize,
}

impl Names {
    pub fn declare(&mut self, name: Symbol, binding: Binding, visible: Span) {
        self.bindings.entry(name).or_default().push((visible, binding));
        self.history.push(name);
    }

    /// The visible bindings of a name, each with its scope, the latest first.
    pub fn visible(&self, name: ast::Ident) -> impl Iterator<Item = &(Span, Binding)> {
        let start = Span { end: name.span.start, ..name.span };
        self.bindings
            .get(&name.name)
            .into_iter()
            .flatten()
            .rev()
            .filter(move |(scope, _)| scope.contains(start) && start.start < scope.end)
    }
}

/// The rest of `scope` after `span`.
pub fn after(span: Span, scope: Span) -> Span {
    Span { start: span.end, ..scope }
}

impl Inference<'_> {
    pub(super) fn new_local(&mut self, name: ast::Ident, ty: Type, is_mutable: bool) -> LocalId {
        let (span, owner, accessors) = (name.span, self.frame.code, Vec::new());
        self.locals.push(Local {
            name: name.name,
            span,
            ty,
            owner,
            is_mutable,
            strength: None,
            is_non_escaping: false,
            accessors,
        });
        LocalId::new(self.locals.len() - 1)
    }

    pub(super) fn temporary(&mut self, ty: Type, is_mutable: bool, span: Span) -> LocalId {
        self.new_local(ast::Ident { name: sym!("_"), span }, ty, is_mutable)
    }

    pub(super) fn declare_local(&mut self, name: ast::Ident, ty: Type, is_mutable: bool, visible: Span) -> LocalId {
        let local = self.new_local(name, ty, is_mutable);
        self.names.declare(name.name, Binding::Variable(local), visible);
        local
    }

    /// Declares the parameters of the current code.
    pub(super) fn declare_params(&mut self, written: &[ast::Parameter], params: &[Param], visible: Span) {
        for (syntax, param) in written.iter().zip(params) {
            let local = self.declare_param(syntax.name, param.ty, param.passing, visible);
            self.local_mut(local).is_non_escaping = !param.is_escaping;
            self.note_implicit_unwrapping(local, syntax.ty);
        }
    }

    pub(super) fn declare_param(&mut self, name: ast::Ident, ty: Type, passing: Passing, visible: Span) -> LocalId {
        let local = self.declare_local(name, ty, matches!(passing, Passing::Inout | Passing::Consuming), visible);
        self.current_code().params.push((local, passing));
        local
    }

    pub(super) fn note_implicit_unwrapping(&mut self, local: LocalId, written: Option<&ast::Type>) {
        if written.is_some_and(ast::Type::is_implicitly_unwrapped) {
            self.names.implicitly_unwrapped.insert(local);
        }
    }

    pub(super) fn current_code(&mut self) -> &mut Code {
        &mut self.code[self.frame.code.index()]
    }

    /// Code that is nested in the current code, and still empty.
    pub(super) fn new_code(&mut self, result: Type, throws: bool, span: Span) -> CodeId {
        let parent = (!self.code.is_empty()).then_some(self.frame.code);
        let (generics, block) = (self.generics.scope.clone(), Block { statements: Vec::new(), span });
        self.code.push(Code {
            name: None,
            parent,
            generics,
            params: Vec::new(),
            result,
            throws,
            implicit_self: None,
            block,
        });
        CodeId::new(self.code.len() - 1)
    }

    /// Checks something as part of other code than the current.
    pub(super) fn within<T>(&mut self, code: CodeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let returns = Exit::Typed(self.code[code.index()].result);
        let outer = std::mem::replace(&mut self.frame, Frame::new(code, returns));
        let outcome = check(self);
        self.frame = outer;
        outcome
    }

    pub(super) fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { names: self.names.history.len(), locals: self.locals.len(), code: self.code.len() }
    }

    pub(super) fn forget_since(&mut self, checkpoint: Checkpoint) {
        for name in self.names.history.drain(checkpoint.names..) {
            self.names.bindings.get_mut(&name).and_then(Vec::pop);
        }
        for local in (checkpoint.locals..self.locals.len()).map(LocalId::new) {
            for set in [&mut self.names.implicitly_unwrapped, &mut self.names.declared, &mut self.names.assigned_later]
            {
                set.remove(&local);
            }
        }
        self.locals.truncate(checkpoint.locals);
        self.code.truncate(checkpoint.code);
    }
}
