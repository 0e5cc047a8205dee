//! Which types a literal can have.

use silo_ir::{Span, Symbol, Type, sym};

use super::{Constraint, Origin, Reason, Solved, Solver};
use crate::check::special;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Nil,
    Bool,
    Integer,
    Float,
    /// A string of one Unicode scalar.
    Scalar,
    /// A string of one character.
    Character,
    String,
    Interpolation,
    Array,
    Dictionary,
}

impl Literal {
    pub fn protocol(self) -> Symbol {
        match self {
            Self::Nil => sym!("ExpressibleByNilLiteral"),
            Self::Bool => sym!("ExpressibleByBooleanLiteral"),
            Self::Integer => sym!("ExpressibleByIntegerLiteral"),
            Self::Float => sym!("ExpressibleByFloatLiteral"),
            Self::Scalar => sym!("ExpressibleByUnicodeScalarLiteral"),
            Self::Character => sym!("ExpressibleByExtendedGraphemeClusterLiteral"),
            Self::String => sym!("ExpressibleByStringLiteral"),
            Self::Interpolation => sym!("ExpressibleByStringInterpolation"),
            Self::Array => sym!("ExpressibleByArrayLiteral"),
            Self::Dictionary => sym!("ExpressibleByDictionaryLiteral"),
        }
    }

    /// The types to try when nothing else decides, the default first. Generic arguments are holes.
    pub(super) fn usual_types(self) -> Vec<Type> {
        let hole = special::hole();
        match self {
            Self::Nil => vec![Type::optional(hole)],
            Self::Bool => vec![special::bool()],
            Self::Integer => vec![special::int(), special::double()],
            Self::Float => vec![special::double()],
            Self::Scalar | Self::Character => vec![special::string(), special::character()],
            Self::String | Self::Interpolation => vec![special::string()],
            Self::Array => vec![special::array(hole)],
            Self::Dictionary => vec![special::dictionary(hole, hole)],
        }
    }

    fn default_name(self) -> Symbol {
        match self {
            Self::Nil => sym!("_OptionalNilComparisonType"),
            Self::Bool => sym!("Bool"),
            Self::Integer => sym!("Int"),
            Self::Float => sym!("Double"),
            Self::Scalar | Self::Character | Self::String | Self::Interpolation => sym!("String"),
            Self::Array => sym!("Array"),
            Self::Dictionary => sym!("Dictionary"),
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Nil => "'nil'",
            Self::Bool => "a 'Bool' literal",
            Self::Integer => "an integer literal",
            Self::Float => "a 'Double' literal",
            Self::Scalar | Self::Character | Self::String | Self::Interpolation => "a 'String' literal",
            Self::Array => "an array literal",
            Self::Dictionary => "a dictionary literal",
        }
    }
}

impl Solver<'_> {
    /// The type of a new literal. `element` matters only to a collection.
    pub fn literal(&mut self, literal: Literal, element: Type, span: Span) -> Solved<Type> {
        let ty = self.fresh(Origin::Literal(literal), span);
        self.express(ty, literal, element, span)?;
        Ok(ty)
    }

    pub(super) fn express(&mut self, ty: Type, literal: Literal, element: Type, span: Span) -> Solved {
        let ty = self.shallow(ty);
        if self.origin(ty).is_some() {
            return self.sleep(Constraint::Literal { ty, literal, element }, span, [ty]);
        }
        let is_default = ty.as_nominal().is_some_and(|(name, _)| name == literal.default_name());
        if !is_default {
            *(if literal == Literal::Nil { &mut self.score.nils } else { &mut self.score.literals }) += 1;
            self.conform(ty, literal.protocol(), span)
                .map_err(|_| self.fail(Reason::NotLiteral(literal, self.resolve(ty)), span))?;
        }
        let own = match literal {
            Literal::Array => self.member_type(ty, sym!("ArrayLiteralElement"), span)?,
            Literal::Dictionary => {
                let key = self.member_type(ty, sym!("Key"), span)?;
                if is_default {
                    self.conform(key, sym!("Hashable"), span)?;
                }
                Type::tuple([key, self.member_type(ty, sym!("Value"), span)?])
            }
            _ => return Ok(()),
        };
        let parts =
            if literal == Literal::Array { [element].into_iter().collect() } else { special::children(element) };
        parts.into_iter().for_each(|part| self.release(part, Origin::Element));
        self.require(Constraint::Equal(element, own), span)
    }

    pub(super) fn can_express(&self, ty: Type, literal: Literal) -> bool {
        self.checker.conformance_conditions(&self.generics, ty, literal.protocol()).is_some()
    }
}
