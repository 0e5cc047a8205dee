//! Reads function types and generic signatures.

use super::Parse;
use super::cursor::Parser;
use crate::text::keywords::Keyword;
use crate::text::lexer::Kind;
use crate::{
    FunctionType, Generics, Parameter, ParameterConvention, Representation, Requirement, ResultConvention, ResultInfo,
    Symbol, Type,
};

/// What a function type with no `@convention` and no `@callee_…` is.
const UNMARKED: Representation = Representation::Thick(ParameterConvention::Unowned);

/// The type of a function or a method, which has no context.
pub(super) fn thin_unless_marked(mut signature: FunctionType) -> Type {
    if signature.representation == UNMARKED {
        signature.representation = Representation::Thin;
    }
    Type::function(signature)
}

impl Parser<'_> {
    /// A function type, with the names of its generic parameters.
    pub(super) fn function_type(&mut self, formal: bool) -> Parse<(FunctionType, Vec<Symbol>)> {
        let mut function = FunctionType { results: Vec::new(), ..FunctionType::new(UNMARKED, vec![], Type::unit()) };
        self.function_attributes(&mut function)?;
        if formal && self.is_swift() && function.representation == UNMARKED {
            return Ok((self.formal_function_type()?, Vec::new()));
        }
        // A polymorphic type is closed, so it sees only its own parameters.
        let outer = self.at("<").then(|| std::mem::take(&mut self.params));
        function.generics = self.generics()?;
        self.expect("(")?;
        self.list(")", |parser| parser.parameter().map(|param| function.params.push(param)))?;
        self.expect("->")?;
        let is_list = self.at("(") && !matches!(self.text_ahead(self.group_length()), "->" | "." | "?");
        if is_list && self.eat("(") {
            self.list(")", |parser| parser.result(&mut function))?;
        } else {
            self.result(&mut function)?;
        }
        Ok((function, outer.map(|outer| std::mem::replace(&mut self.params, outer)).unwrap_or_default()))
    }

    fn function_attributes(&mut self, function: &mut FunctionType) -> Parse<()> {
        while self.peek().kind == Kind::At {
            let token = self.advance();
            match self.text(token) {
                "@noescape" => function.no_escape = true,
                "@yield_once" | "@escaping" => {}
                "@convention" => function.representation = self.convention()?,
                word => {
                    let unknown = || self.unsupported(token, format_args!("the type attribute `{word}`"));
                    function.representation = Representation::from_word(word).ok_or_else(unknown)?;
                }
            }
        }
        Ok(())
    }

    fn convention(&mut self) -> Parse<Representation> {
        self.expect("(")?;
        let representation = if self.eat_all(&["witness_method", ":"]) {
            Representation::WitnessMethod(self.dotted_name()?)
        } else {
            let unknown = format!("the convention `{}`", self.peek_text());
            self.keyword().ok_or_else(|| self.unsupported(self.peek(), unknown))?
        };
        self.expect(")").map(|()| representation)
    }

    fn parameter(&mut self) -> Parse<Parameter> {
        let convention = self.keyword().unwrap_or(ParameterConvention::Unowned);
        Ok(Parameter::new(self.ty()?, convention))
    }

    fn result(&mut self, function: &mut FunctionType) -> Parse<()> {
        if self.eat("@error") {
            function.error = Some(self.ty()?);
        } else if function.yields.is_none() && self.eat("@yields") {
            function.yields = Some(self.parameter()?);
        } else {
            let convention = self.keyword().unwrap_or(ResultConvention::Unowned);
            function.results.push(ResultInfo { ty: self.ty()?, convention });
        }
        Ok(())
    }

    /// `(A, inout B) throws -> R`
    fn formal_function_type(&mut self) -> Parse<FunctionType> {
        let mut params = Vec::new();
        self.expect("(")?;
        self.list(")", |parser| {
            let is_inout = parser.eat("inout");
            let convention = if is_inout { ParameterConvention::Inout } else { ParameterConvention::Guaranteed };
            parser.formal_type().map(|ty| params.push(Parameter::new(ty, convention)))
        })?;
        let throws = self.eat("throws");
        self.expect("->")?;
        Ok(FunctionType::closure(params, self.formal_type()?, throws))
    }

    /// Any number of `<T : P, U where T == U>`, whose parameters join those in scope.
    pub(super) fn generics(&mut self) -> Parse<Generics> {
        let (outer, names) = (self.params.len(), self.peek_param_names()?);
        self.params.extend(names);
        let mut requirements = Vec::new();
        while self.eat("<") {
            while !self.at("where") && !self.at(">") {
                let param = self.formal_type()?;
                if self.eat(":") {
                    self.bound(param, &mut requirements)?;
                }
                if !self.eat(",") {
                    break;
                }
            }
            self.where_clause(&mut requirements)?;
            self.expect(">")?;
        }
        Ok(Generics { count: (self.params.len() - outer) as u32, requirements })
    }

    pub(super) fn where_clause(&mut self, requirements: &mut Vec<Requirement>) -> Parse<()> {
        let mut has_more = self.eat("where");
        while has_more {
            let subject = self.formal_type()?;
            if self.eat_all(&["=", "="]) {
                requirements.push(Requirement::Same(subject, self.formal_type()?));
            } else {
                self.expect(":")?;
                self.bound(subject, requirements)?;
            }
            has_more = self.eat(",");
        }
        Ok(())
    }

    fn bound(&mut self, subject: Type, requirements: &mut Vec<Requirement>) -> Parse<()> {
        let (class, protocols) = split_bound(self.formal_type()?);
        requirements.extend(class.map(|class| Requirement::Inherits(subject, class)));
        requirements.extend(protocols.iter().map(|&protocol| Requirement::Conforms(subject, protocol)));
        Ok(())
    }
}

/// The class and the protocols that a type after a colon names.
pub(super) fn split_bound(bound: Type) -> (Option<Type>, &'static [Symbol]) {
    bound.as_existential().map_or((Some(bound), &[]), |existential| (existential.superclass, &existential.protocols))
}
