//! Writes the declarations and tables of a module in Silo's dialect.

use super::Printer;
use crate::{Case, Conformance, Field, Nominal, NominalKind, Protocol, Symbol, TupleElement, Type, VTable};

impl Printer<'_> {
    pub(super) fn declarations(&mut self) {
        let (module, imported) = (self.module, &self.module.written.imported);
        self.put(if imported.is_empty() { "" } else { "\nimport Swift\n" });
        for (&name, protocol) in module.declarations.protocols.iter().filter(|entry| !imported.contains(entry.0)) {
            self.protocol(name, protocol);
        }
        for (&name, nominal) in module.declarations.nominals.iter().filter(|entry| !imported.contains(entry.0)) {
            self.nominal_declaration(name, nominal);
        }
        for (&(name, protocol), conformance) in &module.declarations.conformances {
            self.witness_table(name, protocol, conformance);
        }
        self.name_params(&[]);
        for (&ty, table) in &module.vtables {
            self.vtable(ty, table);
        }
    }

    /// Puts braces around the lines that `members` writes, each of which starts with a line break.
    fn braced(&mut self, members: impl FnOnce(&mut Self)) {
        self.put(" {");
        let before = self.out.len();
        members(self);
        self.put(if self.out.len() == before { "}\n" } else { "\n}\n" });
    }

    fn protocol(&mut self, name: Symbol, protocol: &Protocol) {
        self.put("\nprotocol ");
        self.type_name(name);
        let inherited = protocol.inherits.iter().map(|&inherited| Type::nominal(inherited, []));
        for (index, bound) in protocol.superclass.into_iter().chain(inherited).enumerate() {
            self.put(if index == 0 { " : " } else { ", " });
            self.formal_type(bound);
        }
        self.braced(|printer| {
            for &associated in &protocol.associated_types {
                printer.put("\n  associatedtype ");
                printer.name(associated);
            }
        });
    }

    fn nominal_declaration(&mut self, name: Symbol, nominal: &Nominal) {
        self.put("\n");
        if nominal.reflected_name.as_str().strip_prefix("main.") != Some(name.as_str()) {
            self.put("@reflected(");
            self.quoted(nominal.reflected_name.as_str());
            self.put(") ");
        }
        self.put(match &nominal.kind {
            NominalKind::Struct(_) => "struct ",
            NominalKind::Enum(_) => "enum ",
            NominalKind::Class(class) if class.is_final => "final class ",
            NominalKind::Class(_) => "class ",
        });
        self.type_name(name);
        self.name_params(&nominal.param_names);
        self.generics(nominal.param_names.len() as u32, &nominal.requirements);
        match &nominal.kind {
            NominalKind::Struct(fields) => self.braced(|printer| printer.fields(fields)),
            NominalKind::Enum(cases) => self.braced(|printer| cases.iter().for_each(|case| printer.case(case))),
            NominalKind::Class(class) => {
                self.prefixed_type(" : ", class.superclass);
                self.braced(|printer| {
                    printer.fields(&class.fields);
                    printer.prefixed_type("\n  tail ", class.tail);
                });
            }
        }
    }

    fn prefixed_type(&mut self, prefix: &str, ty: Option<Type>) {
        if let Some(ty) = ty {
            self.put(prefix);
            self.formal_type(ty);
        }
    }

    fn fields(&mut self, fields: &[Field]) {
        for field in fields {
            self.put(if field.is_let { "\n  let " } else { "\n  var " });
            self.name(field.name);
            self.prefixed_type(": ", Some(field.ty));
        }
    }

    fn case(&mut self, case: &Case) {
        self.put(if case.is_indirect { "\n  indirect case " } else { "\n  case " });
        self.name(case.name);
        let Some(payload) = case.payload else { return };
        if matches!(payload.as_tuple(), Some([_, _, ..] | [TupleElement { label: Some(_), .. }])) {
            self.formal_type(payload);
        } else {
            self.prefixed_type("(", Some(payload));
            self.put(")");
        }
    }

    fn witness_table(&mut self, name: Symbol, protocol: Symbol, conformance: &Conformance) {
        let params = self.module.declarations.nominals.get(&name).map_or(&[][..], |nominal| &nominal.param_names);
        self.name_params(params);
        self.put("\nsil_witness_table ");
        self.generics(params.len() as u32, &conformance.conditions);
        self.put(if self.out.ends_with('>') { " " } else { "" });
        self.formal_type(Type::nominal(name, (0..params.len() as u32).map(Type::param)));
        self.put(" : ");
        self.type_name(protocol);
        self.braced(|printer| {
            for &(associated, ty) in &conformance.associated_types {
                printer.put("\n  associated_type ");
                printer.name(associated);
                printer.prefixed_type(": ", Some(ty));
            }
            conformance.witnesses.iter().for_each(|entry| printer.entry("\n  method #", entry));
        });
    }

    fn vtable(&mut self, ty: Type, table: &VTable) {
        self.prefixed_type("\nsil_vtable ", Some(ty));
        self.braced(|printer| {
            table.methods.iter().for_each(|entry| printer.entry("\n  #", entry));
            if let Some(deinit) = table.deinit {
                printer.put("\n  deinit: ");
                printer.symbol(deinit);
            }
        });
    }

    fn entry(&mut self, prefix: &str, (&selector, &function): (&Symbol, &Symbol)) {
        self.put(prefix);
        self.name(selector);
        self.put(": ");
        self.symbol(function);
    }
}
