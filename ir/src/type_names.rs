//! The names that a running program prints for its types.

use crate::{Declarations, Existential, FunctionType, ParameterConvention, Symbol, Type, TypeKind};

impl Declarations {
    /// What `String(describing:)` gives for a concrete type, or `String(reflecting:)` if `qualified`.
    pub fn type_name(&self, ty: Type, qualified: bool) -> String {
        Namer { declarations: self, qualified }.name(ty)
    }
}

#[derive(Clone, Copy)]
struct Namer<'a> {
    declarations: &'a Declarations,
    qualified: bool,
}

impl Namer<'_> {
    fn name(self, ty: Type) -> String {
        match ty.kind() {
            TypeKind::Nominal { name, args } => self.nominal(*name, args),
            TypeKind::Tuple(elements) => {
                let label = |label: Option<Symbol>| label.map_or(String::new(), |label| format!("{label}: "));
                format!("({})", list(elements.iter().map(|element| label(element.label) + &self.name(element.ty))))
            }
            TypeKind::Function(function) => self.function(function),
            TypeKind::Metatype { instance, .. } if instance.as_function().is_some() => {
                format!("({}).Type", self.name(*instance))
            }
            TypeKind::Metatype { instance, .. } => format!("{}.Type", self.name(*instance)),
            TypeKind::Existential(existential) => self.existential(existential),
            _ => ty.to_string(),
        }
    }

    /// Each generic argument goes with the type that declares its parameter: `main.Outer<Int>.Inner<String>`.
    fn nominal(self, name: Symbol, args: &[Type]) -> String {
        let nominals = &self.declarations.nominals;
        let reflected = nominals.get(&name).map_or(name, |nominal| nominal.reflected_name).as_str();
        let simple = reflected.rsplit('.').next().unwrap_or(reflected);
        let outer = name.as_str().rsplit_once('.').and_then(|(outer, _)| nominals.get_key_value(&Symbol::new(outer)));
        let (inherited, own) = args.split_at(outer.map_or(0, |(_, outer)| outer.param_names.len().min(args.len())));
        let path = match outer {
            _ if !self.qualified => simple.to_owned(),
            Some((&outer, _)) => format!("{}.{simple}", self.nominal(outer, inherited)),
            None => reflected.to_owned(),
        };
        if own.is_empty() { path } else { format!("{path}<{}>", list(own.iter().map(|&arg| self.name(arg)))) }
    }

    fn function(self, function: &FunctionType) -> String {
        let params = function.params.iter().map(|param| match param.convention {
            ParameterConvention::Inout => format!("inout {}", self.name(param.ty)),
            _ => self.name(param.ty),
        });
        let throws = if function.error.is_some() { " throws" } else { "" };
        format!("({}){throws} -> {}", list(params), self.name(function.result()))
    }

    fn existential(self, existential: &Existential) -> String {
        let protocols = existential.protocols.iter().map(|protocol| match protocol.as_str() {
            name if !self.qualified => name.to_owned(),
            name @ ("AnyObject" | "Error" | "CustomStringConvertible" | "Hashable" | "Equatable") => {
                format!("Swift.{name}")
            }
            name => format!("main.{name}"),
        });
        let parts: Vec<_> = existential.superclass.map(|class| self.name(class)).into_iter().chain(protocols).collect();
        if parts.is_empty() { "Any".to_owned() } else { parts.join(" & ") }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
