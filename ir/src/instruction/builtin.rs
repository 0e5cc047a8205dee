//! The primitive operations of the `builtin` instruction.
//!
//! An operation takes its widths from its operands and its result, each of which is a [`Scalar`](crate::Scalar). The
//! standard library calls them by these names, as `Builtin.add`.

use super::Effects;

/// The operands and result of a builtin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinShape {
    /// `(T) -> T`
    Unary,
    /// `(T, T) -> T`
    Binary,
    /// `(T, T) -> Int1`
    Comparison,
    /// `(T, T) -> (T, Int1)`. Swift's SIL passes a third operand, which is ignored.
    Overflowing,
    /// `(T) -> U`
    Conversion,
    /// `<T>() -> Int`: a fact about a type, which instantiation folds.
    TypeQuery,
    /// As its documentation says.
    Special,
}

macro_rules! builtins {
    ($($(#[doc = $doc:literal])* $variant:ident $name:literal $shape:ident [$($effect:ident)*];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum BuiltinOp {
            $($(#[doc = $doc])* $variant,)*
        }

        impl BuiltinOp {
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn documentation(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$($doc),*],)* }
            }

            pub fn shape(self) -> BuiltinShape {
                match self { $(Self::$variant => BuiltinShape::$shape,)* }
            }

            pub fn effects(self) -> Effects {
                match self { $(Self::$variant => Effects::empty()$(.union(Effects::$effect))*,)* }
            }
        }
    };
}

builtins! {
    Add "add" Binary [];
    Sub "sub" Binary [];
    Mul "mul" Binary [];
    /// The caller rules out a zero divisor and an overflow, so no division may move above its checks.
    SDiv "sdiv" Binary [];
    UDiv "udiv" Binary [];
    SRem "srem" Binary [];
    URem "urem" Binary [];
    /// The high half of the full product.
    SMulHigh "smulhi" Binary [];
    UMulHigh "umulhi" Binary [];
    And "and" Binary [];
    Or "or" Binary [];
    Xor "xor" Binary [];
    /// Shifts take their count modulo the width.
    Shl "shl" Binary [];
    LShr "lshr" Binary [];
    AShr "ashr" Binary [];

    /// Silo's: the checked operations trap with "arithmetic overflow".
    SAddChecked "sadd_checked" Binary [TRAPS];
    UAddChecked "uadd_checked" Binary [TRAPS];
    SSubChecked "ssub_checked" Binary [TRAPS];
    USubChecked "usub_checked" Binary [TRAPS];
    SMulChecked "smul_checked" Binary [TRAPS];
    UMulChecked "umul_checked" Binary [TRAPS];
    SAddWithOverflow "sadd_with_overflow" Overflowing [];
    UAddWithOverflow "uadd_with_overflow" Overflowing [];
    SSubWithOverflow "ssub_with_overflow" Overflowing [];
    USubWithOverflow "usub_with_overflow" Overflowing [];
    SMulWithOverflow "smul_with_overflow" Overflowing [];
    UMulWithOverflow "umul_with_overflow" Overflowing [];

    CountOnes "int_ctpop" Unary [];
    LeadingZeros "int_ctlz" Unary [];
    TrailingZeros "int_cttz" Unary [];
    SwapBytes "int_bswap" Unary [];
    /// Its operand, which the optimiser may take to be at least zero.
    AssumeNonNegative "assumeNonNegative" Unary [];

    Eq "cmp_eq" Comparison [];
    Ne "cmp_ne" Comparison [];
    SLt "cmp_slt" Comparison [];
    SLe "cmp_sle" Comparison [];
    SGt "cmp_sgt" Comparison [];
    SGe "cmp_sge" Comparison [];
    ULt "cmp_ult" Comparison [];
    ULe "cmp_ule" Comparison [];
    UGt "cmp_ugt" Comparison [];
    UGe "cmp_uge" Comparison [];

    FAdd "fadd" Binary [];
    FSub "fsub" Binary [];
    FMul "fmul" Binary [];
    FDiv "fdiv" Binary [];
    FNeg "fneg" Unary [];
    FAbs "int_fabs" Unary [];
    Sqrt "int_sqrt" Unary [];
    Floor "int_floor" Unary [];
    Ceil "int_ceil" Unary [];
    Trunc "int_trunc" Unary [];
    /// Rounds to the nearest integer, ties to even.
    Rint "int_rint" Unary [];
    FEq "fcmp_oeq" Comparison [];
    FNe "fcmp_une" Comparison [];
    FLt "fcmp_olt" Comparison [];
    FLe "fcmp_ole" Comparison [];
    FGt "fcmp_ogt" Comparison [];
    FGe "fcmp_oge" Comparison [];

    /// Resizes an integer to any width, filling with zeros.
    ZeroExtend "zextOrBitCast" Conversion [];
    /// Resizes an integer to any width, filling with its sign.
    SignExtend "sextOrBitCast" Conversion [];
    Truncate "truncOrBitCast" Conversion [];
    SignedToFloat "sitofp" Conversion [];
    UnsignedToFloat "uitofp" Conversion [];
    /// Rounds towards zero. The caller rules out a value that does not fit.
    FloatToSigned "fptosi" Conversion [];
    FloatToUnsigned "fptoui" Conversion [];
    /// Resizes a floating-point number.
    FloatToFloat "fpconvert" Conversion [];
    /// The same bits as another scalar of the same width.
    BitCast "bitcast" Conversion [];

    SizeOf "sizeof" TypeQuery [];
    StrideOf "strideof" TypeQuery [];
    AlignOf "alignof" TypeQuery [];
    /// 1 if the type is trivial.
    IsTrivial "ispod" TypeQuery [];
    /// A [`TypeClass`](crate::TypeClass).
    TypeClass "typeClass" TypeQuery [];
    /// `<T, U>() -> Int1`: whether `T` is a subtype of `U`. Instantiation drops the branch that this rules out, so
    /// that branch may call functions whose requirements `T` does not meet.
    IsSubtype "isSubtype" TypeQuery [];
    /// `<T>() -> Int1`: whether generics are erased, so that an array of `T` holds boxes and not the real bytes.
    IsErased "isErased" TypeQuery [];

    /// `(Int1, T, T) -> T`: picks one of two scalars or, without ownership, of two values of one word.
    Select "select" Special [];
    /// `<T>(to: RawPointer, from: RawPointer, count: Int) -> ()`: initialises memory with copies.
    CopyArray "copyArray" Special [READS WRITES RETAINS];
    /// `<T>(to: RawPointer, from: RawPointer, count: Int) -> ()`: moves values, which may overlap.
    MoveArray "moveArray" Special [READS WRITES];
    /// `<T>(RawPointer, count: Int) -> ()`: destroys values, first to last.
    DestroyArray "destroyArray" Special [READS WRITES RELEASES];
    /// `(T) -> ()`: makes a box or a buffer immortal. It is then never freed or unique, however it is counted.
    MakeImmortal "makeImmortal" Special [READS WRITES];
    /// `(T.Type, qualified: Int1) -> RawPointer`: the name of a dynamic type, as static text that ends in a zero byte.
    TypeName "typeName" Special [];
    /// `<T>(T) -> RawPointer`: the name of an enum's case, as for `typeName`. Instantiation expands it.
    CaseName "caseName" Special [];
    /// `<T>(T) -> Int`: the position of an enum's case in its declaration. Instantiation expands it.
    CaseIndex "caseIndex" Special [];
    /// `<T, S>(T, *S, visitor) -> ()`: calls `visitor<Child>(label: RawPointer, Child, *S)` on each field of a struct,
    /// each element of a tuple or the payload of an enum. A missing label is empty. Instantiation expands it.
    VisitChildren "visitChildren" Special [CALLS];
    /// `(RawPointer, count: Int) -> ()`: traps with this UTF-8 text as its message.
    Fatal "fatal" Special [READS TRAPS];
    /// `() -> ()`: traps.
    Trap "int_trap" Special [TRAPS];
    /// `(any Error) -> ()`: marks a throw, and does nothing.
    WillThrow "willThrow" Special [MARKS];
}
