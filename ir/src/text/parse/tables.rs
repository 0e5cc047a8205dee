//! Reads vtables and witness tables.

use super::Parse;
use super::cursor::Parser;
use crate::text::lexer::Kind;
use crate::{Conformance, Declarations, Module, OrderedMap, Symbol, VTable};

impl Parser<'_> {
    /// What follows `sil_vtable`.
    pub(super) fn vtable(&mut self, module: &mut Module) -> Parse<()> {
        self.item_modifiers(|_| false)?;
        let first = self.peek();
        // A generic class may go without its parameters, as it does in Swift.
        self.owner = Some(Symbol::new(self.peek_text()));
        let ty = self.formal_type()?;
        self.owner = None;
        if module.vtables.contains_key(&ty) {
            return Err(self.error(first, format!("`{ty}` has a vtable already")));
        }
        let mut table = VTable::default();
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat_all(&["deinit", ":"]) {
                table.deinit = Some(self.symbol()?);
            } else {
                self.entry(&mut table.methods)?;
            }
        }
        module.vtables.insert(ty, table);
        Ok(())
    }

    /// What follows `sil_witness_table`.
    pub(super) fn witness_table(&mut self, declarations: &mut Declarations) -> Parse<()> {
        self.item_modifiers(|_| false)?;
        let first = self.peek();
        let mut conformance = Conformance { conditions: self.generics()?.requirements, ..Conformance::default() };
        let conformer = self.formal_type()?.as_nominal();
        let (name, _) = conformer.ok_or_else(|| self.error(first, "only a struct, enum or class can conform"))?;
        self.expect(":")?;
        let protocol = self.dotted_name()?;
        if declarations.conformances.contains_key(&(name, protocol)) {
            return Err(self.error(first, format!("`{name}` has a witness table for `{protocol}` already")));
        }
        if self.eat("module") {
            self.name()?;
        }
        self.expect("{")?;
        while !self.eat("}") {
            if self.eat("method") {
                self.entry(&mut conformance.witnesses)?;
            } else if self.eat("associated_type") {
                let associated = self.name()?;
                self.expect(":")?;
                conformance.associated_types.push((associated, self.formal_type()?));
            } else if self.is_swift() && self.peek().kind == Kind::Word {
                // Swift also lists the conformances that this one relies on, which Silo looks up instead.
                self.advance();
                self.skip_line();
            } else {
                return Err(self.expected("`method` or `associated_type`"));
            }
        }
        self.params.clear();
        declarations.conformances.insert((name, protocol), conformance);
        Ok(())
    }

    /// `#selector: @function`, where Swift adds an owner, a type and flags.
    fn entry(&mut self, entries: &mut OrderedMap<Symbol, Symbol>) -> Parse<()> {
        let first = self.peek();
        let (_, selector) = self.selector()?;
        self.expect(":")?;
        if self.is_swift() && self.peek().kind != Kind::At {
            self.skip_method_type();
            self.expect(":")?;
        }
        if entries.insert(selector, self.symbol()?).is_some() {
            return Err(self.unsupported(first, format_args!("two entries named `{selector}` in one table")));
        }
        while self.at("[") {
            self.skip_group();
        }
        self.eat(";");
        Ok(())
    }
}
