//! Refuses types that no later stage could walk: those that hold or inherit themselves, and those that are too large.

use rustc_hash::FxHashMap;

use super::Parse;
use super::outline::Outline;
use crate::{Declarations, Diagnostic, Module, NominalKind, Span, Symbol, Type};

/// How many values may lie one within another, and how many ancestors a class may have.
const MAX_DEPTH: u32 = 1_000;
/// How many fields and payloads one value may hold, however deep.
const MAX_PARTS: u32 = 250_000;
/// How many parts a type may have when it is written out.
const MAX_SPELLING: u32 = 16_384;

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Excess {
    #[error("holds a value of its own type, or is nested past the limit of {MAX_DEPTH}")]
    Depth,
    #[error("holds more values than the limit of {MAX_PARTS}")]
    Parts,
    #[error("has more parts than the limit of {MAX_SPELLING} when it is written out")]
    Spelling,
}

impl Excess {
    pub fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(span, format!("this type {self}"))
    }
}

pub(super) fn check_spelling(ty: Type) -> Result<(), Excess> {
    if ty.size() > MAX_SPELLING { Err(Excess::Spelling) } else { Ok(()) }
}

pub(super) fn check_declarations(module: &Module, outline: &Outline) -> Parse<()> {
    let declarations = &module.declarations;
    let fault = |name: Symbol, what: &dyn std::fmt::Display| {
        Diagnostic::error(outline.types.get(&name).and_then(|entry| entry.span), format!("`{name}` {what}"))
    };
    let all = || {
        let params = |count: usize| (0..count as u32).map(Type::param);
        declarations.nominals.iter().map(move |(&name, it)| (name, Type::nominal(name, params(it.param_names.len()))))
    };
    // Ancestry comes first, since looking into a field may consult it.
    for (name, ty) in all() {
        let superclass = |ty: &Type| declarations.class(*ty)?.superclass;
        if superclass(&ty).is_some_and(|superclass| declarations.class(superclass).is_none()) {
            return Err(fault(name, &"inherits from something that is not a class"));
        }
        if std::iter::successors(superclass(&ty), superclass).nth(MAX_DEPTH as usize).is_some() {
            return Err(fault(name, &format_args!("inherits from itself, or has more than {MAX_DEPTH} ancestors")));
        }
    }
    let mut scale = Scale::default();
    for (name, ty) in all() {
        let mut held = declarations.field_types(ty).chain(declarations.tail_type(ty));
        let checked =
            scale.weigh(ty, declarations, 0).and_then(|_| held.try_for_each(|it| scale.check(it, declarations)));
        checked.map_err(|excess| fault(name, &excess))?;
    }
    let globals = module.globals.iter().map(|(&name, global)| (name, global.ty));
    for (name, ty) in globals.chain(module.functions.values().map(|func| (func.name, func.ty))) {
        let refuse = |excess| Diagnostic::error(None, format!("a type in that of `@{name}` {excess}"));
        scale.check(ty, declarations).map_err(refuse)?;
    }
    let refuse = |excess| Diagnostic::error(None, format!("the type of a vtable {excess}"));
    module.vtables.keys().try_for_each(|&ty| scale.check(ty, declarations).map_err(refuse))
}

/// What a value holds within itself.
#[derive(Clone, Copy, Default)]
struct Weight {
    parts: u32,
    depth: u32,
}

/// Weighs each type once.
#[derive(Default)]
pub(super) struct Scale {
    known: FxHashMap<Type, Weight>,
}

impl Scale {
    /// Checks a type and all that it mentions. One without generic arguments was checked where it was declared.
    pub fn check(&mut self, ty: Type, declarations: &Declarations) -> Result<(), Excess> {
        let mut checked = check_spelling(ty);
        let mut check_part = |part| checked = checked.and_then(|()| self.check(part, declarations));
        match ty.as_function() {
            Some(function) => function.types().for_each(check_part),
            None => ty.kind().for_each_child(&mut check_part),
        }
        let holds_others = ty.size() > 1 && (ty.as_tuple().is_some() || ty.as_nominal().is_some());
        if checked.is_ok() && holds_others { self.weigh(ty, declarations, 0).map(drop) } else { checked }
    }

    fn weigh(&mut self, ty: Type, declarations: &Declarations, outer: u32) -> Result<Weight, Excess> {
        if let Some(&known) = self.known.get(&ty) {
            return Ok(known);
        }
        check_spelling(ty)?;
        if outer > MAX_DEPTH {
            return Err(Excess::Depth);
        }
        let parts: Vec<_> = match declarations.nominal(ty).map(|nominal| &nominal.kind) {
            Some(NominalKind::Class(_)) => Vec::new(),
            Some(NominalKind::Enum(cases)) => {
                (0..cases.len() as u32).filter_map(|case| declarations.payload_type(ty, case)).collect()
            }
            _ => declarations.field_types(ty).collect(),
        };
        let mut whole = Weight::default();
        for part in parts {
            let Weight { parts, depth } = self.weigh(part, declarations, outer + 1)?;
            whole = Weight { parts: whole.parts + parts + 1, depth: whole.depth.max(depth + 1) };
            if whole.parts > MAX_PARTS || whole.depth > MAX_DEPTH {
                return Err(if whole.parts > MAX_PARTS { Excess::Parts } else { Excess::Depth });
            }
        }
        self.known.insert(ty, whole);
        Ok(whole)
    }
}
