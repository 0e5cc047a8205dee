//! Rejects declarations that no later stage could walk: a value that holds itself, or a class that inherits itself.

use rustc_hash::FxHashSet;

use super::Parse;
use super::outline::Outline;
use crate::{Declarations, Diagnostic, NominalKind, Type};

/// How many structs, enums and tuples may lie one within another.
const MAX_DEPTH: u32 = 1000;

pub(super) fn check(declarations: &Declarations, outline: &Outline) -> Parse<()> {
    let mut finite = FxHashSet::default();
    let all = || {
        declarations.nominals.iter().map(|(&name, nominal)| {
            let fault = move |what| Diagnostic::error(outline.types[&name].span, format!("`{name}` {what}"));
            (Type::nominal(name, (0..nominal.param_names.len() as u32).map(Type::param)), fault)
        })
    };
    // Ancestry comes first, since looking into a field may consult it.
    for (ty, fault) in all() {
        let superclass = |ty: &Type| declarations.class(*ty)?.superclass;
        if superclass(&ty).is_some_and(|superclass| declarations.class(superclass).is_none()) {
            return Err(fault("inherits from something that is not a class"));
        }
        if std::iter::successors(Some(ty), superclass).nth(declarations.nominals.len()).is_some() {
            return Err(fault("inherits from itself"));
        }
    }
    match all().find(|(ty, _)| !is_finite(*ty, declarations, &mut finite, 0)) {
        Some((_, fault)) => Err(fault("holds a value of its own type, or is nested too deeply")),
        None => Ok(()),
    }
}

fn is_finite(ty: Type, declarations: &Declarations, finite: &mut FxHashSet<Type>, depth: u32) -> bool {
    if finite.contains(&ty) {
        return true;
    }
    let parts: Vec<_> = match declarations.nominal(ty).map(|nominal| &nominal.kind) {
        Some(NominalKind::Class(_)) => Vec::new(),
        Some(NominalKind::Enum(cases)) => {
            (0..cases.len() as u32).filter_map(|case| declarations.payload_type(ty, case)).collect()
        }
        _ => declarations.field_types(ty).collect(),
    };
    let is_finite = depth < MAX_DEPTH && parts.into_iter().all(|part| is_finite(part, declarations, finite, depth + 1));
    if is_finite {
        finite.insert(ty);
    }
    is_finite
}
