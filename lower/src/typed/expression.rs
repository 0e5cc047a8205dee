//! Expressions.

use silo_ir::{Span, Symbol, Type, TypeList};

use super::{Block, CodeId, FuncId, LocalId, Stmt, StorageId};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

/// A *place* is a `Local`, a `Storage`, or an `Element`, `Force` or `Bind` of a place. It is read unless it stands
/// where a variant below asks for a place, and the checker has made sure that such a place may be changed. The one
/// exception is assignment to a `let` without a value, local or stored, which only flow checking can judge.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// Of a scalar struct (`Bool` too), or of a generic type that will be one. Only the type's own bits matter.
    Integer(i64),
    Float(f64),
    /// A `Builtin.RawPointer` to this text.
    Text(Symbol),
    /// A `String` literal, as a call of the library's initialiser. A builtin that needs a literal reads `text`.
    String {
        text: Symbol,
        make: Box<Expr>,
    },
    /// `T.self`.
    Metatype,
    /// `type(of:)`.
    TypeOf(Box<Expr>),

    Local(LocalId),
    /// Hands on the value of a hidden `Local`. It is the last mention, and every path through the local's scope has it.
    Move(Box<Expr>),
    Storage(Box<Use<StorageId>>),
    Tuple(Vec<Expr>),
    Element(Box<Expr>, u32),
    /// A case of the enum `ty`. The payload has the case's declared type, and is not yet boxed.
    Case {
        case: u32,
        payload: Option<Box<Expr>>,
    },

    /// If `ty` is not the function's declared result, that is a class and `ty` a subclass that the result is known to
    /// be (`Self`, an inherited convenience initialiser), or optionals of such; or an existential was opened.
    Call {
        callee: Box<Use<FuncId>>,
        throws: bool,
    },
    /// `self.init` or `super.init`, of type `()`. The receiver is the `self` local. If the callee fails, so does the
    /// caller; if the caller is not failable, it traps. An implicit `super.init()` has been made explicit.
    Delegate {
        callee: Box<Use<FuncId>>,
        throws: bool,
    },
    /// Calls a nested function. The substitutions cover all of its generic scope.
    CallNested {
        code: CodeId,
        substitutions: TypeList,
        args: Vec<Expr>,
        throws: bool,
    },
    /// Calls a function value.
    Apply {
        function: Box<Expr>,
        args: Vec<Expr>,
    },
    /// Every function value is one of these: a named function, method, initialiser or case is wrapped in a closure.
    Closure {
        code: CodeId,
        is_escaping: bool,
    },
    /// A generic global function as the argument of a builtin, which chooses its generic arguments.
    GenericFunction(FuncId),

    /// A place, as an inout argument or as the receiver of a mutating call.
    Inout(Box<Expr>),
    /// As an argument: the parameter's default.
    Default,
    /// As an argument: a nested function's default, which is evaluated after the arguments that are written.
    Postponed(Box<Expr>),
    /// As a receiver or an argument: this existential, or existential metatype, is opened. It may be an `Inout`.
    Open(Box<Expr>),
    /// Of type `()`. The target is a place, a `Discard`, or a `Tuple` of targets.
    Assign {
        target: Box<Expr>,
        value: Box<Expr>,
    },
    Discard,

    /// A conversion that cannot fail, from the operand's type to `ty`. It nests structurally: wrapping in an
    /// optional or an existential, optional to optional, upcasts of instances and metatypes, existential to
    /// existential or to its superclass, tuples (also to other labels), functions, arrays, and `Never` to anything.
    /// As an argument, also a pointer or an `Inout` to a pointer.
    Convert(Box<Expr>),
    /// `as?`, so `ty` is an optional of the target. `is` tests its result.
    TryCast(Box<Expr>),
    /// `as!`.
    ForceCast(Box<Expr>),
    /// Whether an optional holds a value.
    IsSome(Box<Expr>),
    /// `x!`.
    Force(Box<Expr>),
    /// `x?`: the wrapped value, or else the innermost `Chain` is `nil`.
    Bind(Box<Expr>),
    /// The extent of an optional chain. The operand has the chain's optional type already.
    Chain(Box<Expr>),

    /// `?:`, and also `&&` and `||` of `Bool`s.
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// An `if` or `switch` whose branches end in [`StmtKind::Produce`](super::StmtKind::Produce) or never end.
    Branches(Block),
    /// Runs the statements, and then gives the value, in a scope of their own: capture lists, array literals and
    /// interpolations.
    Sequence {
        statements: Vec<Stmt>,
        value: Box<Expr>,
    },
    /// For `try?`, the operand has the optional type already.
    Try(TryKind, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryKind {
    Propagate,
    Optional,
    Force,
}

/// A call of a function, or an access to a global, property or subscript.
///
/// If the receiver or an argument is an [`ExprKind::Open`], the substitutions mention a `TypeKind::Opened` type that
/// stands for its dynamic type, and the declared result is converted to the expression's type.
#[derive(Clone, Debug)]
pub struct Use<Id> {
    pub id: Id,
    /// For all of the member's generic scope.
    pub substitutions: TypeList,
    /// Already converted to the owner's type; its metatype for a static member or an initialiser. The receiver of
    /// storage is never an `Inout`: it is a place whenever the access must change it.
    pub receiver: Option<Expr>,
    /// One for each parameter, already converted.
    pub args: Vec<Expr>,
    /// Through `super`, so it is not dispatched.
    pub is_super: bool,
}
