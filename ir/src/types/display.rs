//! Types as Swift source spells them, for messages and for the names of specialised functions.

use std::fmt::{self, Display, Formatter};

use super::{BuiltinType, Existential, FunctionType, ParameterConvention, Representation, Type, TypeKind};
use crate::Symbol;

struct Spelling<'a> {
    ty: Type,
    param_names: &'a [Symbol],
}

impl Type {
    /// Displays the type with these names for its generic parameters.
    pub fn named(self, param_names: &[Symbol]) -> impl Display {
        Spelling { ty: self, param_names }
    }
}

impl Spelling<'_> {
    fn of(&self, ty: Type) -> Self {
        Self { ty, ..*self }
    }

    fn function(&self, function: &FunctionType, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(if function.representation == Representation::C { "@convention(c) (" } else { "(" })?;
        separated(f, ", ", &function.params, |f, param| {
            let inout = if param.convention == ParameterConvention::Inout { "inout " } else { "" };
            write!(f, "{inout}{}", self.of(param.ty))
        })?;
        let throws = if function.error.is_some() { " throws" } else { "" };
        write!(f, "){throws} -> {}", self.of(function.result()))
    }

    fn existential(&self, existential: &Existential, f: &mut Formatter<'_>) -> fmt::Result {
        let superclass = existential.superclass.map(|class| self.of(class).to_string());
        let parts: Vec<_> = superclass.into_iter().chain(existential.protocols.iter().map(Symbol::to_string)).collect();
        match parts.join(" & ").as_str() {
            "" => f.write_str("Any")?,
            "AnyObject" => f.write_str("AnyObject")?,
            parts => write!(f, "any {parts}")?,
        }
        self.arguments(existential.associated.iter().map(|pair| pair.1), f)
    }

    fn arguments(&self, args: impl ExactSizeIterator<Item = Type>, f: &mut Formatter<'_>) -> fmt::Result {
        if args.len() == 0 {
            return Ok(());
        }
        f.write_str("<")?;
        separated(f, ", ", args, |f, arg| self.of(arg).fmt(f))?;
        f.write_str(">")
    }
}

fn separated<T>(
    f: &mut Formatter<'_>,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        f.write_str(if index == 0 { "" } else { separator })?;
        write(f, item)?;
    }
    Ok(())
}

impl Display for Spelling<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.ty.kind() {
            TypeKind::Builtin(builtin) => builtin.fmt(f),
            TypeKind::Nominal { name, args } => {
                name.fmt(f)?;
                self.arguments(args.iter().copied(), f)
            }
            TypeKind::Tuple(elements) => {
                f.write_str("(")?;
                separated(f, ", ", elements, |f, element| match element.label {
                    Some(label) => write!(f, "{label}: {}", self.of(element.ty)),
                    None => self.of(element.ty).fmt(f),
                })?;
                f.write_str(")")
            }
            TypeKind::Function(function) => self.function(function, f),
            TypeKind::Metatype { instance, .. } if instance.as_function().is_some() => {
                write!(f, "({}).Type", self.of(*instance))
            }
            TypeKind::Metatype { instance, .. } => write!(f, "{}.Type", self.of(*instance)),
            TypeKind::Existential(existential) => self.existential(existential, f),
            TypeKind::Param(index) => match self.param_names.get(*index as usize) {
                Some(name) => name.fmt(f),
                None => write!(f, "τ_0_{index}"),
            },
            TypeKind::Member { base, name } => write!(f, "{}.{name}", self.of(*base)),
            TypeKind::Opened { existential, .. } => write!(f, "@opened({})", self.of(*existential)),
            TypeKind::Box(content) => write!(f, "{{ var {} }}", self.of(*content)),
            TypeKind::Reference { strength, referent } => write!(f, "{strength} {}", self.of(*referent)),
            TypeKind::Address(pointee) => write!(f, "*{}", self.of(*pointee)),
            TypeKind::Variable(_) => f.write_str("_"),
        }
    }
}

impl Display for BuiltinType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "Builtin.Int{bits}"),
            Self::Float(bits) => write!(f, "Builtin.FPIEEE{bits}"),
            Self::Word => f.write_str("Builtin.Word"),
            Self::RawPointer => f.write_str("Builtin.RawPointer"),
            Self::NativeObject => f.write_str("Builtin.NativeObject"),
            Self::BridgeObject => f.write_str("Builtin.BridgeObject"),
            Self::Token => f.write_str("Builtin.SILToken"),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.named(&[]).fmt(f)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
