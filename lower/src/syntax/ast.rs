//! The syntax tree: plain `Copy` nodes in an arena, each with its span.
//!
//! The parser has already resolved `#if`, folded operators by precedence, cooked literals and refused every feature
//! outside the language. `self`, `Self`, `Any`, `init` and `$0` are ordinary names, and backticks are gone.

use bitflags::bitflags;
use silo_ir::{FileId, Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    pub id: FileId,
    /// Declarations and top-level code, in source order.
    pub statements: &'a [Stmt<'a>],
    /// Every nominal type and type alias that is declared directly in a function body, closure or other block.
    pub local_types: &'a [LocalType<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct LocalType<'a> {
    pub decl: &'a Decl<'a>,
    /// The block in which the name is visible.
    pub scope: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ident {
    pub name: Symbol,
    pub span: Span,
}

// Declarations

#[derive(Clone, Copy, Debug)]
pub struct Decl<'a> {
    pub kind: DeclKind<'a>,
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    /// From the introducing keyword to the end.
    pub span: Span,
}

/// `var a = 1, b = 2` and `case a, b` give one declaration for each element. Operator and precedence group
/// declarations give none, because only the parser needs them.
#[derive(Clone, Copy, Debug)]
pub enum DeclKind<'a> {
    /// The top-level module: `Foundation` for `import func Foundation.sqrt`.
    Import(Ident),
    Variable(&'a Variable<'a>),
    Function(&'a Function<'a>),
    Subscript(&'a Subscript<'a>),
    Nominal(&'a Nominal<'a>),
    Extension(&'a Extension<'a>),
    Case(&'a EnumCase<'a>),
    TypeAlias(&'a TypeAlias<'a>),
    AssociatedType(&'a AssociatedType<'a>),
}

/// `@name(arguments)`.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: Symbol,
    /// The names, numbers and string contents between the parentheses, without the punctuation.
    pub arguments: &'a [Symbol],
    pub span: Span,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Modifiers: u32 {
        const STATIC = 1 << 0;
        const CLASS = 1 << 1;
        const FINAL = 1 << 2;
        const OVERRIDE = 1 << 3;
        const REQUIRED = 1 << 4;
        const CONVENIENCE = 1 << 5;
        const MUTATING = 1 << 6;
        const NONMUTATING = 1 << 7;
        const CONSUMING = 1 << 8;
        const BORROWING = 1 << 9;
        const LAZY = 1 << 10;
        const WEAK = 1 << 11;
        const UNOWNED = 1 << 12;
        /// `unowned(unsafe)`, without `UNOWNED`.
        const UNOWNED_UNSAFE = 1 << 13;
        const INDIRECT = 1 << 14;
        const PREFIX = 1 << 15;
        const POSTFIX = 1 << 16;
        const PRIVATE = 1 << 17;
        const FILEPRIVATE = 1 << 18;
        const INTERNAL = 1 << 19;
        /// `public` or `open`.
        const PUBLIC = 1 << 20;
        const PRIVATE_SET = 1 << 21;
        const FILEPRIVATE_SET = 1 << 22;
        const INTERNAL_SET = 1 << 23;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    /// `var`, not `let`.
    pub mutable: bool,
    /// Only bindings, wildcards and tuples.
    pub pattern: &'a Pattern<'a>,
    /// In `var a, b: Int` both have the type.
    pub ty: Option<&'a Type<'a>>,
    pub value: Option<&'a Expr<'a>>,
    /// Empty for a stored variable without observers. The short form `{ code }` is a `get`.
    pub accessors: &'a [Accessor<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Accessor<'a> {
    pub kind: AccessorKind,
    pub attributes: &'a [Attribute<'a>],
    pub modifiers: Modifiers,
    /// The name in `set(name)`.
    pub parameter: Option<Ident>,
    pub throws: bool,
    pub body: Option<Block<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AccessorKind {
    Get,
    Set,
    Modify,
    WillSet,
    DidSet,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub kind: FunctionKind,
    /// An identifier, an operator, `init` or `deinit`.
    pub name: Ident,
    pub generics: Generics<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub throws: Throws,
    pub result: Option<&'a Type<'a>>,
    pub body: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Func,
    Init { failable: bool },
    Deinit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Throws {
    No,
    Throws,
    Rethrows,
}

#[derive(Clone, Copy, Debug)]
pub struct Subscript<'a> {
    pub generics: Generics<'a>,
    pub parameters: &'a [Parameter<'a>],
    pub result: &'a Type<'a>,
    pub accessors: &'a [Accessor<'a>],
}

/// A parameter of a function, subscript, closure, enum case or function type.
#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    /// What a caller writes. The rules for `_`, operators, subscripts and closures have been applied.
    pub label: Option<Symbol>,
    /// `_` if it has none.
    pub name: Ident,
    /// Absent only in a closure. For a variadic parameter, the type of one element.
    pub ty: Option<&'a Type<'a>>,
    pub passing: Passing,
    pub escaping: bool,
    pub autoclosure: bool,
    pub variadic: bool,
    pub default: Option<&'a Expr<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// Owned for an initialiser or a setter's new value, and otherwise borrowed.
    Default,
    Inout,
    Borrowing,
    Consuming,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Generics<'a> {
    pub parameters: &'a [Ident],
    /// Those in the angle brackets (`<T: P>` gives `T: P`), then those of the `where` clause.
    pub requirements: &'a [Requirement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Requirement<'a> {
    pub kind: RequirementKind,
    pub subject: &'a Type<'a>,
    pub constraint: &'a Type<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RequirementKind {
    /// `subject: constraint`, which may be a class.
    Conforms,
    /// `subject == constraint`.
    SameType,
}

#[derive(Clone, Copy, Debug)]
pub struct Nominal<'a> {
    pub kind: NominalKind,
    pub name: Ident,
    /// The parameters of a protocol are its primary associated types.
    pub generics: Generics<'a>,
    pub inherited: &'a [Type<'a>],
    pub members: &'a [Decl<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NominalKind {
    Struct,
    Enum,
    Class,
    Protocol,
}

#[derive(Clone, Copy, Debug)]
pub struct Extension<'a> {
    pub extended: &'a Type<'a>,
    pub inherited: &'a [Type<'a>],
    pub requirements: &'a [Requirement<'a>],
    pub members: &'a [Decl<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct EnumCase<'a> {
    pub name: Ident,
    pub payload: &'a [Parameter<'a>],
    pub raw_value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeAlias<'a> {
    pub name: Ident,
    pub generics: Generics<'a>,
    pub ty: &'a Type<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct AssociatedType<'a> {
    pub name: Ident,
    pub inherited: &'a [Type<'a>],
    pub default: Option<&'a Type<'a>>,
    pub requirements: &'a [Requirement<'a>],
}

// Types

#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    pub kind: TypeKind<'a>,
    pub span: Span,
}

impl Type<'_> {
    pub fn is_implicitly_unwrapped(&self) -> bool {
        matches!(self.kind, TypeKind::ImplicitlyUnwrapped(_))
    }
}

/// Parentheses around a single type leave no node.
#[derive(Clone, Copy, Debug)]
pub enum TypeKind<'a> {
    /// `Name<Arguments>` or `Base.Name<Arguments>`.
    Named {
        base: Option<&'a Type<'a>>,
        name: Ident,
        arguments: &'a [Type<'a>],
    },
    Tuple(&'a [TupleTypeElement<'a>]),
    Function(&'a FunctionType<'a>),
    Array(&'a Type<'a>),
    Dictionary(&'a Type<'a>, &'a Type<'a>),
    Optional(&'a Type<'a>),
    /// `T!`.
    ImplicitlyUnwrapped(&'a Type<'a>),
    /// `T.Type`.
    Metatype(&'a Type<'a>),
    /// `P & Q`.
    Composition(&'a [Type<'a>]),
    /// `some P`.
    Opaque(&'a Type<'a>),
    /// `any P`.
    Existential(&'a Type<'a>),
    /// `_`, to be inferred.
    Placeholder,
}

#[derive(Clone, Copy, Debug)]
pub struct TupleTypeElement<'a> {
    pub label: Option<Symbol>,
    pub ty: &'a Type<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionType<'a> {
    pub parameters: &'a [Parameter<'a>],
    pub throws: bool,
    pub result: &'a Type<'a>,
    pub convention: Convention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    Swift,
    C,
    Block,
}

// Statements

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub statements: &'a [Stmt<'a>],
    /// With the braces, if it has any.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Decl(&'a Decl<'a>),
    /// Never an `if` or a `switch`: at the start of a statement those are statements, even alone in a body.
    Expr(&'a Expr<'a>),
    /// `label: statement`, around a loop, `if`, `switch` or `do`.
    Labeled(Ident, &'a Stmt<'a>),
    If(&'a If<'a>),
    Guard {
        conditions: &'a [Condition<'a>],
        otherwise: Block<'a>,
    },
    Switch(&'a Switch<'a>),
    While {
        conditions: &'a [Condition<'a>],
        body: Block<'a>,
    },
    Repeat {
        body: Block<'a>,
        condition: &'a Expr<'a>,
    },
    For(&'a For<'a>),
    Do {
        body: Block<'a>,
        catches: &'a [Clause<'a>],
    },
    Defer(Block<'a>),
    Return(Option<&'a Expr<'a>>),
    Throw(&'a Expr<'a>),
    /// `yield &place` in a `_modify` accessor, without the `&`.
    Yield(&'a Expr<'a>),
    Break(Option<Ident>),
    Continue(Option<Ident>),
    Fallthrough,
}

#[derive(Clone, Copy, Debug)]
pub struct If<'a> {
    pub conditions: &'a [Condition<'a>],
    pub then: Block<'a>,
    /// `else if` is a block that holds just the next `if`.
    pub otherwise: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition<'a> {
    Boolean(&'a Expr<'a>),
    /// `let pattern: ty = value`, which unwraps an optional. `if let x` has the value `x`.
    Unwrap {
        pattern: &'a Pattern<'a>,
        ty: Option<&'a Type<'a>>,
        value: &'a Expr<'a>,
    },
    /// `case pattern = value`.
    Case {
        pattern: &'a Pattern<'a>,
        value: &'a Expr<'a>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub subject: &'a Expr<'a>,
    pub cases: &'a [Clause<'a>],
}

/// A `case` of a `switch`, or a `catch`.
#[derive(Clone, Copy, Debug)]
pub struct Clause<'a> {
    /// Never empty: `default` has the pattern `_`, and a bare `catch` has `let error`.
    pub items: &'a [ClauseItem<'a>],
    pub body: Block<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct ClauseItem<'a> {
    pub pattern: &'a Pattern<'a>,
    pub guard: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    /// Refutable only after `for case`; elements that do not match are skipped.
    pub pattern: &'a Pattern<'a>,
    pub ty: Option<&'a Type<'a>>,
    pub sequence: &'a Expr<'a>,
    pub guard: Option<&'a Expr<'a>>,
    pub body: Block<'a>,
}

// Patterns

#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub kind: PatternKind<'a>,
    pub span: Span,
}

/// Parentheses around a single pattern leave no node.
#[derive(Clone, Copy, Debug)]
pub enum PatternKind<'a> {
    Wildcard,
    /// A name under `let` or `var`.
    Binding {
        name: Symbol,
        mutable: bool,
    },
    Tuple(&'a [PatternElement<'a>]),
    /// `.name`, `Type.name`, `.name(payload)` or `Type.name(payload)`.
    Case(&'a CasePattern<'a>),
    /// `pattern?`.
    Some(&'a Pattern<'a>),
    /// `pattern as Type`. `is Type` is `_ as Type`.
    Cast(&'a Pattern<'a>, &'a Type<'a>),
    /// Matched with `~=`. `nil`, `true` and `false` are here too.
    Expr(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct CasePattern<'a> {
    pub qualifier: Option<&'a Type<'a>>,
    pub name: Ident,
    pub payload: Option<&'a [PatternElement<'a>]>,
    /// The same text as an expression, to match with `~=` if it names no enum case (`.max`, `Int.max`, `limits.low`).
    /// Absent if the payload binds a name or has a wildcard.
    pub as_expr: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct PatternElement<'a> {
    pub label: Option<Symbol>,
    pub pattern: &'a Pattern<'a>,
}

// Expressions

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// A minus sign that touches the digits is part of the literal. `#line` and `#column` are in [`Self::Magic`].
    Integer {
        magnitude: u128,
        negative: bool,
    },
    /// Rounded once for each width, with the sign applied.
    Float {
        double: f64,
        single: f32,
    },
    Bool(bool),
    Nil,
    String(&'a str),
    /// A string with at least one `\(...)`. Empty text is left out.
    Interpolation(&'a [Segment<'a>]),
    Magic(Magic),
    /// `[]` is an empty array; `[Int]` is an array of one name, which the checker may find to be a type.
    Array(&'a [Expr<'a>]),
    Dictionary(&'a [(Expr<'a>, Expr<'a>)]),
    /// `()`, or a list with a label or several elements. `(Int, Int)` may turn out to be a type.
    Tuple(&'a [Argument<'a>]),
    Paren(&'a Expr<'a>),
    /// A name, or an operator used as a value.
    Name(Name<'a>),
    /// `_`, as the target of an assignment.
    Discard,
    /// Always the base of a member or a subscript.
    Super,
    /// What only a type can be: `Array<Int>`, `Int?`, `[Int]?`, `any P`, `(Int) -> Int`, `T.Type`.
    Type(&'a Type<'a>),
    /// `base.name`, including `.init`.
    Member {
        base: &'a Expr<'a>,
        name: Name<'a>,
    },
    /// `.name`, whose base comes from the context.
    ImplicitMember(Name<'a>),
    /// `base.0`.
    TupleIndex {
        base: &'a Expr<'a>,
        index: u32,
    },
    /// `base.self`.
    DotSelf(&'a Expr<'a>),
    Call {
        callee: &'a Expr<'a>,
        arguments: &'a [Argument<'a>],
    },
    Subscript {
        base: &'a Expr<'a>,
        arguments: &'a [Argument<'a>],
    },
    Prefix {
        operator: Ident,
        operand: &'a Expr<'a>,
    },
    Postfix {
        operator: Ident,
        operand: &'a Expr<'a>,
    },
    /// Any infix operator but `=`; so also `+=`, `&&` and `??`.
    Binary {
        operator: Ident,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    Assign {
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    Ternary {
        condition: &'a Expr<'a>,
        then: &'a Expr<'a>,
        otherwise: &'a Expr<'a>,
    },
    Cast {
        kind: CastKind,
        operand: &'a Expr<'a>,
        ty: &'a Type<'a>,
    },
    /// Covers everything to its right: `try a + b` is `try (a + b)`.
    Try {
        kind: TryKind,
        operand: &'a Expr<'a>,
    },
    /// `&place`.
    Inout(&'a Expr<'a>),
    /// `operand!`.
    ForceUnwrap(&'a Expr<'a>),
    /// The `operand?` in a chain: leaves the nearest [`Self::OptionalChain`] if the operand is `nil`.
    BindOptional(&'a Expr<'a>),
    /// The extent of a chain. It takes in an assignment to the chain: `a?.b = c` and `a?.b += c`.
    OptionalChain(&'a Expr<'a>),
    Closure(&'a Closure<'a>),
    /// `\Root.a.b`, as the closure `{ $0.a.b }` whose parameter has the type `root`.
    KeyPath {
        root: Option<&'a Type<'a>>,
        closure: &'a Closure<'a>,
    },
    If(&'a If<'a>),
    Switch(&'a Switch<'a>),
}

/// `name`, or the compound `name(a:_:)`.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub ident: Ident,
    pub labels: Option<&'a [Option<Symbol>]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Argument<'a> {
    pub label: Option<Symbol>,
    pub value: &'a Expr<'a>,
    /// A closure after the parentheses. The first has no label.
    pub trailing: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Segment<'a> {
    Text(&'a str),
    /// The arguments in `\(...)`, usually one without a label.
    Value(&'a [Argument<'a>]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Magic {
    /// `#file` or `#filePath`.
    File,
    FileId,
    Line,
    Column,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastKind {
    Is,
    /// `as`.
    Coerce,
    /// `as?`.
    Conditional,
    /// `as!`.
    Forced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryKind {
    Plain,
    /// `try?`.
    Optional,
    /// `try!`.
    Forced,
}

#[derive(Clone, Copy, Debug)]
pub struct Closure<'a> {
    pub captures: &'a [Capture<'a>],
    /// Absent if the closure declares none, not even `()`.
    pub parameters: Option<&'a [Parameter<'a>]>,
    /// One more than the highest `$n` in the body, leaving out nested closures.
    pub anonymous_parameters: u32,
    /// Whether it is declared `throws`, or has a `throw` or plain `try` that no exhaustive `do`-`catch` surrounds.
    pub throws: bool,
    pub result: Option<&'a Type<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    /// Empty, `WEAK`, `UNOWNED` or `UNOWNED_UNSAFE`.
    pub modifiers: Modifiers,
    pub name: Ident,
    /// `[x]` has the value `x`.
    pub value: &'a Expr<'a>,
}
