//! Bodies, their statements and their patterns.

use cranelift_entity::{PrimaryMap, entity_impl};
use silo_ir::{Span, Strength, Symbol, Type};

use super::{Accessor, Expr, FuncId, GenericScope, Member, Passing, StorageId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BodyId {
    /// Top-level code, or the call of an `@main` type's `main`.
    Main,
    Func(FuncId),
    /// `Set`, `WillSet` and `DidSet` take the new or old value first, and then any indices.
    Accessor(StorageId, Accessor),
    /// Returns the initial value.
    Initial(StorageId),
    /// Returns the default of the parameter with this index. It has the member's generic parameters, and no `self`.
    Default(Member, u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(u32);
entity_impl!(LocalId, "local");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CodeId(u32);
entity_impl!(CodeId, "code");

/// Names a statement that `break` or `continue` can mean.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(u32);
entity_impl!(Label, "label");

#[derive(Clone, Debug)]
pub struct Body {
    pub id: BodyId,
    /// The body's own code is [`Body::ROOT`]; the others are its closures and nested functions.
    pub code: PrimaryMap<CodeId, Code>,
    pub locals: PrimaryMap<LocalId, Local>,
    /// In an initialiser it is the instance being made, not the metatype.
    pub self_local: Option<LocalId>,
}

impl Body {
    pub const ROOT: CodeId = CodeId(0);
}

/// A function, closure or accessor. It captures the locals that it mentions but does not own, and those that the code
/// it mentions captures.
#[derive(Clone, Debug)]
pub struct Code {
    /// Of a nested function.
    pub name: Option<Symbol>,
    pub parent: Option<CodeId>,
    /// The parent's, and then a nested function's own.
    pub generics: GenericScope,
    pub params: Vec<(LocalId, Passing)>,
    /// For an initialiser this is `()`: it returns without a value, or fails by [`StmtKind::Fail`].
    pub result: Type,
    pub throws: bool,
    /// The first member of a class instance that it names with neither `self.` nor `self` in a capture list.
    pub implicit_self: Option<(Symbol, Span)>,
    /// An implicit return has been made explicit, unless the result is `()`.
    pub block: Block,
}

#[derive(Clone, Debug)]
pub struct Local {
    pub name: Symbol,
    pub span: Span,
    /// The strong type, for a weak or unowned one.
    pub ty: Type,
    pub owner: CodeId,
    /// A `var`, an inout or consuming parameter, or `self` where it may be assigned.
    pub is_mutable: bool,
    pub strength: Option<Strength>,
    pub is_non_escaping: bool,
    /// With `Get` it has no memory. Within its own observers it is accessed directly.
    pub accessors: Vec<(Accessor, CodeId)>,
}

/// A scope.
#[derive(Clone, Debug)]
pub struct Block {
    pub statements: Vec<Stmt>,
    /// Ends with the closing brace.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Its value is dropped.
    Expr(Expr),
    /// Declares the variables of a pattern that always matches. Without a value they are assigned later.
    Let {
        pattern: Pattern,
        value: Option<Expr>,
    },
    /// Where a nested function stands. It may be called before this.
    Function(CodeId),
    If {
        label: Label,
        conditions: Vec<Condition>,
        then: Block,
        otherwise: Option<Block>,
    },
    Guard {
        conditions: Vec<Condition>,
        otherwise: Block,
    },
    /// Also what `for` becomes.
    While {
        label: Label,
        conditions: Vec<Condition>,
        body: Block,
    },
    Repeat {
        label: Label,
        body: Block,
        condition: Expr,
    },
    Switch {
        label: Label,
        subject: Expr,
        arms: Vec<Arm>,
    },
    /// The arms match an `any Error`. One that none of them matches is thrown on.
    Do {
        label: Label,
        body: Block,
        catches: Vec<Arm>,
    },
    Defer(Block),
    Break(Label),
    Continue(Label),
    Fallthrough,
    Return(Option<Expr>),
    /// `return nil` in a failable initialiser.
    Fail,
    /// Gives the innermost [`ExprKind::Branches`](super::ExprKind::Branches) its value, and leaves it.
    Produce(Expr),
    /// Of an `any Error`.
    Throw(Expr),
    /// Lends a place to the caller of `_modify`.
    Yield(Expr),
}

#[derive(Clone, Debug)]
pub enum Condition {
    Test(Expr),
    /// `if let x = e` is `if case .some(let x) = e`.
    Match(Pattern, Expr),
}

/// A `case` or a `catch`. All its alternatives bind the same locals, and `default` is a wildcard.
#[derive(Clone, Debug)]
pub struct Arm {
    pub alternatives: Vec<Alternative>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Alternative {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    /// Of the value that it is matched against.
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum PatternKind {
    Wildcard,
    Local(LocalId),
    /// Declares a variable of top-level code.
    Global(StorageId),
    Tuple(Vec<Pattern>),
    /// The payload's pattern is a tuple if the payload is, and absent if there is none or it is ignored.
    Case {
        case: u32,
        payload: Option<Box<Pattern>>,
    },
    /// Matches what `as?` can cast to the inner pattern's type.
    Cast(Box<Pattern>),
    /// Matches the value as the inner pattern's type, which is a supertype of its own.
    Convert(Box<Pattern>),
    Bool(bool),
    /// Of one of the library's integer types.
    Integer(i64),
    /// Binds `subject` to the value, and matches if `test` is then true.
    Test {
        subject: LocalId,
        test: Box<Expr>,
    },
}
