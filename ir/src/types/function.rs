//! Function types, their conventions and generic signatures.

use super::Type;
use crate::{Ownership, Symbol};

/// The Swift type `(A, inout B) throws -> R` is `@callee_guaranteed (@guaranteed A, @inout B) -> (@owned R, @error
/// any Error)`, whatever `A` and `R` are, so substitution never changes a convention.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub generics: Generics,
    pub representation: Representation,
    pub no_escape: bool,
    pub params: Vec<Parameter>,
    /// Never a lone direct `()`: interning drops it.
    pub results: Vec<ResultInfo>,
    pub error: Option<Type>,
    /// What a `@yield_once` coroutine yields.
    pub yields: Option<Parameter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Representation {
    Thin,
    Method,
    WitnessMethod(Symbol),
    C,
    /// A closure, with how a call treats its context.
    Thick(ParameterConvention),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub ty: Type,
    pub convention: ParameterConvention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ParameterConvention {
    Owned,
    Guaranteed,
    Unowned,
    In,
    InGuaranteed,
    Inout,
    InoutAliasable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResultInfo {
    pub ty: Type,
    pub convention: ResultConvention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ResultConvention {
    Owned,
    Unowned,
    Out,
}

/// Declares `Param(0)` to `Param(count - 1)`. Their names are kept by declarations, so that they are no part of a
/// type's identity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Generics {
    pub count: u32,
    pub requirements: Vec<Requirement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Requirement {
    Conforms(Type, Symbol),
    Inherits(Type, Type),
    Same(Type, Type),
}

impl Requirement {
    pub fn map(self, mut map: impl FnMut(Type) -> Type) -> Self {
        match self {
            Self::Conforms(subject, protocol) => Self::Conforms(map(subject), protocol),
            Self::Inherits(subject, class) => Self::Inherits(map(subject), map(class)),
            Self::Same(left, right) => Self::Same(map(left), map(right)),
        }
    }
}

impl ParameterConvention {
    pub fn is_indirect(self) -> bool {
        !matches!(self, Self::Owned | Self::Guaranteed | Self::Unowned)
    }

    /// Whether the address only stands for the value there, which a closure would have to take or copy.
    pub fn is_value_in_memory(self) -> bool {
        matches!(self, Self::In | Self::InGuaranteed)
    }

    /// The ownership of a non-trivial value that is passed this way.
    pub fn ownership(self) -> Ownership {
        match self {
            Self::Owned => Ownership::Owned,
            Self::Guaranteed => Ownership::Guaranteed,
            Self::Unowned => Ownership::Unowned,
            Self::In | Self::InGuaranteed | Self::Inout | Self::InoutAliasable => Ownership::None,
        }
    }
}

impl Parameter {
    pub fn new(ty: Type, convention: ParameterConvention) -> Self {
        Self { ty, convention }
    }

    /// The type of the value that is passed: an address if the convention is indirect.
    pub fn argument_type(self) -> Type {
        if self.convention.is_indirect() { self.ty.address() } else { self.ty }
    }
}

impl FunctionType {
    /// A function that is not generic, does not throw and returns one owned value.
    pub fn new(representation: Representation, params: Vec<Parameter>, result: Type) -> Self {
        let results = vec![ResultInfo { ty: result, convention: ResultConvention::Owned }];
        Self {
            generics: Generics::default(),
            representation,
            no_escape: false,
            params,
            results,
            error: None,
            yields: None,
        }
    }

    /// The type of a Swift function value.
    pub fn closure(params: Vec<Parameter>, result: Type, throws: bool) -> Self {
        let thick = Representation::Thick(ParameterConvention::Guaranteed);
        Self { error: throws.then(Type::error), ..Self::new(thick, params, result) }
    }

    pub fn is_polymorphic(&self) -> bool {
        self.generics.count > 0
    }

    pub fn is_thick(&self) -> bool {
        matches!(self.representation, Representation::Thick(_))
    }

    pub fn direct_results(&self) -> impl Iterator<Item = ResultInfo> {
        self.results.iter().copied().filter(|result| result.convention != ResultConvention::Out)
    }

    /// What `apply` gives and `return` takes: the one direct result, or else a tuple of them.
    pub fn result(&self) -> Type {
        let mut direct = self.direct_results();
        match (direct.next(), direct.next()) {
            (None, _) => Type::unit(),
            (Some(only), None) => only.ty,
            _ => Type::tuple(self.direct_results().map(|result| result.ty)),
        }
    }

    /// One entry for each argument of a call: the `@out` results, as addresses, and then the parameters.
    pub fn arguments(&self) -> impl Iterator<Item = Parameter> {
        let outs = self.results.iter().filter(|result| result.convention == ResultConvention::Out);
        outs.map(|result| Parameter::new(result.ty, ParameterConvention::Inout)).chain(self.params.iter().copied())
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        let params = self.params.iter().chain(&self.yields).map(|param| param.ty);
        params.chain(self.results.iter().map(|result| result.ty)).chain(self.error)
    }

    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        let params = self.params.iter_mut().chain(&mut self.yields).map(|param| &mut param.ty);
        params.chain(self.results.iter_mut().map(|result| &mut result.ty)).chain(&mut self.error)
    }

    /// Makes `(A) -> R` with `R` replaced by `()` the same type as `(A) -> ()`.
    pub(super) fn drop_unit_result(&mut self) {
        if matches!(self.results[..], [only] if only.ty.is_unit() && only.convention != ResultConvention::Out) {
            self.results.clear();
        }
    }
}
