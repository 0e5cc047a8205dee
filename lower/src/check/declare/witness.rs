//! Finds the member that meets a protocol's requirement, by solving a use of it with the requirement's own types.

use std::sync::Arc;

use silo_ir::{Diagnostic, Requirement, Symbol, Type, TypeList, sym};

use crate::check::generics::Generics;
use crate::check::index::ValueName;
use crate::check::solve::{Argument, Lookup, Site, Solver, Target};
use crate::check::{Checker, lookup};
use crate::syntax::ast::{self, Modifiers, NominalKind};
use crate::typed::{Header, Member, Passing, Program, Witness};

impl Checker<'_> {
    pub fn find_witness(&self, nominal: Symbol, requirement: Member) -> Result<Witness, Diagnostic> {
        let entry = &self.index.types[&nominal];
        let wanted = match requirement {
            Member::Func(id) => &self.func(id).header,
            Member::Storage(id) => &self.storage(id).header,
        };
        let protocol = wanted.owner.map_or(nominal, |owner| owner.nominal);
        let context = entry.protocols[&protocol];
        let mut generics = Generics::clone(&self.generics_of(Some(context)));
        let (mut conformer, own) = (self.self_type(nominal), generics.add_param(sym!("Self")));
        if entry.kind() == NominalKind::Class && !entry.decl.modifiers.contains(Modifiers::FINAL) {
            self.add_requirement(&mut generics, Requirement::Inherits(own, conformer));
            conformer = own;
        }
        let own_params: TypeList = wanted.generics.names[1..].iter().map(|&name| generics.add_param(name)).collect();
        let args: TypeList = std::iter::once(self.normalise(&generics, conformer)).chain(own_params).collect();
        for each in wanted.generics.requirements.iter().skip(1) {
            self.add_requirement(&mut generics, each.map(|ty| ty.replace_params(&args)));
        }

        let statement = self.index.contexts[context].decl.span;
        let span = if self.index.contexts[context].is_extension() { statement } else { entry.syntax.name.span };
        let mut solver = Solver::new(self, Arc::new(generics), Some(context));
        let site =
            self.use_of(&solver, requirement, wanted, &args, ast::Ident { name: wanted.name, span: wanted.span });
        let site = solver.add_site(site).and_then(|site| solver.solve_plain().map(|()| site));
        let missing = || {
            let name = wanted.symbol.as_str().trim_start_matches(protocol.as_str()).trim_start_matches('.');
            let name = name.split('#').next().unwrap_or(name);
            Diagnostic::error(
                span,
                format!("'{nominal}' does not conform to '{protocol}': it has no '{name}' that fits"),
            )
            .with_note(
                Some(wanted.span).filter(|&span| self.index.is_user(span)),
                format!("'{protocol}' requires '{name}'"),
            )
        };
        let choice = solver.choice(site.map_err(|_| missing())?);
        match choice.target {
            Target::Member(member) => Ok(Witness { member, substitutions: solver.substitutions(choice) }),
            _ => match entry.names.values_named(super::derive::case_witness(wanted.name)) {
                &[ValueName::Member(member)] => Ok(Witness { member, substitutions: solver.substitutions(choice) }),
                _ => Err(missing()),
            },
        }
    }

    fn use_of(&self, solver: &Solver, requirement: Member, wanted: &Header, args: &[Type], name: ast::Ident) -> Site {
        let specialise = |ty| self.substitute_in(&solver.generics, ty, args);
        let arguments = wanted.params.iter().map(|param| Argument {
            label: param.label,
            is_inout: param.passing == Passing::Inout,
            ..Argument::plain(specialise(param.ty), name.span)
        });
        let lookup = match requirement {
            Member::Func(id) if lookup::is_operator(name.name) => Lookup::Operator(self.fixity(id)),
            _ if wanted.owner.is_some_and(|owner| owner.is_static) => Lookup::Member(args[0].metatype()),
            _ => Lookup::Member(args[0]),
        };
        let is_variable = matches!(requirement, Member::Storage(_)) && name.name != sym!("subscript");
        let arguments = (!is_variable).then(|| arguments.collect());
        Site {
            requirement: Some((requirement, args[0])),
            ..Site::new(lookup, name, arguments, specialise(wanted.result))
        }
    }

    /// Whether a member promises all that a requirement does, apart from its types.
    pub fn can_witness(&self, member: Member, requirement: Member) -> bool {
        match (member, requirement) {
            _ if member == requirement => false,
            (Member::Func(found), Member::Func(wanted)) => {
                let (found, wanted) = (self.func(found), self.func(wanted));
                (wanted.throws || !found.throws)
                    && (found.self_passing != Passing::Inout || wanted.self_passing == Passing::Inout)
            }
            (Member::Storage(found), Member::Storage(wanted)) => {
                let (found, wanted) = (self.storage(found), self.storage(wanted));
                (found.is_settable || !wanted.is_settable)
                    && (wanted.throws || !found.throws)
                    && (wanted.getter_mutates || !found.getter_mutates)
            }
            _ => false,
        }
    }
}
