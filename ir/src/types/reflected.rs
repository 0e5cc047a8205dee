//! Types as a running program names them.

use crate::{Declarations, ParameterConvention, Symbol, Type, TypeKind};

/// The protocols that Swift's own module declares, among those that an existential may have.
const LIBRARY_PROTOCOLS: &[&str] = &[
    "CaseIterable",
    "Collection",
    "Comparable",
    "CustomDebugStringConvertible",
    "CustomStringConvertible",
    "Equatable",
    "Error",
    "Hashable",
    "Sequence",
];

impl Declarations {
    /// What `builtin "typeName"` gives: `String(reflecting:)` of the type if qualified, else `String(describing:)`.
    pub fn reflected_name(&self, ty: Type, is_qualified: bool) -> String {
        let name = |ty| self.reflected_name(ty, is_qualified);
        let listed = |items: Vec<String>| items.join(", ");
        match ty.kind() {
            TypeKind::Nominal { name, args } => self.reflected_nominal(*name, args, is_qualified),
            TypeKind::Tuple(elements) => {
                let label = |label: Option<Symbol>| label.map(|label| format!("{label}: ")).unwrap_or_default();
                format!(
                    "({})",
                    listed(elements.iter().map(|element| label(element.label) + &name(element.ty)).collect())
                )
            }
            TypeKind::Function(function) => {
                let mode = |convention| if convention == ParameterConvention::Inout { "inout " } else { "" };
                let params =
                    function.params.iter().map(|param| format!("{}{}", mode(param.convention), name(param.ty)));
                let throws = if function.error.is_some() { " throws" } else { "" };
                format!("({}){throws} -> {}", listed(params.collect()), name(function.result()))
            }
            TypeKind::Metatype { instance, .. } if instance.as_function().is_some() => {
                format!("({}).Type", name(*instance))
            }
            TypeKind::Metatype { instance, .. } => format!("{}.Type", name(*instance)),
            TypeKind::Existential(existential) => {
                let protocols =
                    existential.protocols.iter().map(|&protocol| reflected_protocol(protocol, is_qualified));
                let parts: Vec<_> = existential.superclass.map(name).into_iter().chain(protocols).collect();
                if parts.is_empty() { "Any".to_owned() } else { parts.join(" & ") }
            }
            _ => ty.to_string(),
        }
    }

    /// Each enclosing type is written with its own arguments.
    fn reflected_nominal(&self, name: Symbol, args: &[Type], is_qualified: bool) -> String {
        let path = self.nominals.get(&name).map_or(name, |nominal| nominal.reflected_name).as_str();
        let (scope, own_name) = path.rsplit_once('.').unwrap_or(("main", path));
        let outer = self.nominals.iter().find(|(_, outer)| outer.reflected_name.as_str() == scope);
        let (inherited, own) = args.split_at(outer.map_or(0, |(_, outer)| outer.param_names.len().min(args.len())));
        let scope = match outer {
            _ if !is_qualified => String::new(),
            Some((&outer, _)) => self.reflected_nominal(outer, inherited, true) + ".",
            None => format!("{scope}."),
        };
        let own: Vec<_> = own.iter().map(|&arg| self.reflected_name(arg, is_qualified)).collect();
        if own.is_empty() { scope + own_name } else { format!("{scope}{own_name}<{}>", own.join(", ")) }
    }
}

fn reflected_protocol(protocol: Symbol, is_qualified: bool) -> String {
    match protocol.as_str() {
        name if !is_qualified => name.to_owned(),
        name if name == "AnyObject" || LIBRARY_PROTOCOLS.contains(&name) => format!("Swift.{name}"),
        name => format!("main.{name}"),
    }
}
