//! `operator` and `precedencegroup` declarations.

use silo_ir::Diagnostic;

use super::{Parsed, Parser};
use crate::syntax::operators::{Associativity, GroupDeclaration, OperatorDeclaration};
use crate::syntax::token::{Keyword, Kind};

impl Parser<'_, '_> {
    /// Reads the operator declarations of the file and nothing else.
    pub fn operator_declarations(mut self) -> Result<Vec<OperatorDeclaration>, Vec<Diagnostic>> {
        let mut declarations = Vec::new();
        while !self.at(Kind::End) {
            if !self.at_operator_declaration() {
                self.skip();
            } else if let Ok(declaration) = self.operator_declaration() {
                declarations.extend(declaration);
            } else {
                return Err(self.errors);
            }
        }
        Ok(declarations)
    }

    pub(super) fn at_operator_declaration(&self) -> bool {
        self.at(Keyword::PrecedenceGroup) && self.peek(1).kind == Kind::Identifier
            || self.peek(1).kind == Keyword::Operator.into() && matches!(self.text(), "infix" | "prefix" | "postfix")
    }

    /// Prefix and postfix operators give nothing: their spacing alone says how to parse them.
    pub(super) fn operator_declaration(&mut self) -> Parsed<Option<OperatorDeclaration>> {
        if self.eat(Keyword::PrecedenceGroup) {
            return Ok(Some(OperatorDeclaration::Group(self.precedence_group()?)));
        }
        let infix = self.at_word("infix");
        self.advance();
        self.advance();
        if !self.at(Kind::Operator) || self.at_operator("?") {
            return self.expected("an operator");
        }
        let name = self.take_name();
        let group = (infix && self.eat(Kind::Colon)).then(|| self.identifier("a precedence group")).transpose()?;
        Ok(infix.then_some(OperatorDeclaration::Infix { name, group }))
    }

    fn precedence_group(&mut self) -> Parsed<GroupDeclaration> {
        let mut group = GroupDeclaration {
            name: self.take_name(),
            associativity: Associativity::None,
            assignment: false,
            higher_than: Vec::new(),
            lower_than: Vec::new(),
        };
        self.expect(Kind::LeftBrace, "'{'")?;
        while !self.eat(Kind::RightBrace) {
            let property = self.identifier("a property of the precedence group")?;
            self.expect(Kind::Colon, "':'")?;
            let names = |parser: &mut Self| parser.separated(|parser| parser.identifier("a precedence group"));
            match property.name.as_str() {
                "higherThan" => group.higher_than.extend(names(self)?),
                "lowerThan" => group.lower_than.extend(names(self)?),
                "associativity" if self.eat_word("left") => group.associativity = Associativity::Left,
                "associativity" if self.eat_word("right") => group.associativity = Associativity::Right,
                "associativity" if self.eat_word("none") => group.associativity = Associativity::None,
                "associativity" => return self.expected("'left', 'right' or 'none'"),
                "assignment" if self.eat(Keyword::True) => group.assignment = true,
                "assignment" => self.expect(Keyword::False, "'true' or 'false'")?,
                other => return self.fail(property.span, format_args!("a precedence group has no property '{other}'")),
            }
        }
        Ok(group)
    }
}
