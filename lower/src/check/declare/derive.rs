//! Derived conformances, written out as Swift extensions and then checked like any other code.

use silo_ir::{SourceMap, Symbol, sym};

use crate::check::index::{Index, TypeEntry, ValueName};
use crate::syntax::ast::{self, NominalKind};
use crate::typed::Member;

/// The source of one extension. The name after `extension` is a placeholder, as a local type has none that resolves.
pub struct Derived {
    pub nominal: Symbol,
    pub text: String,
}

struct Deriver<'d, 'a> {
    index: &'d Index<'a>,
    sources: &'d SourceMap,
    nominal: Symbol,
    entry: &'d TypeEntry<'a>,
    derived: &'d mut Vec<Derived>,
}

pub fn derive_conformances(index: &Index, sources: &SourceMap) -> Vec<Derived> {
    let mut derived = Vec::new();
    for (&nominal, entry) in &index.types {
        let mut deriver = Deriver { index, sources, nominal, entry, derived: &mut derived };
        match entry.kind() {
            NominalKind::Struct => deriver.structure(),
            NominalKind::Enum => deriver.enumeration(),
            NominalKind::Class | NominalKind::Protocol => {}
        }
    }
    derived
}

const EQUALS: &str = "static func == (a: Self, b: Self) -> Swift.Bool";
const LESS: &str = "static func < (a: Self, b: Self) -> Swift.Bool";
const HASH: &str = "func hash(into _hasher: inout Swift.Hasher)";

impl Deriver<'_, '_> {
    fn structure(&mut self) {
        let fields: Vec<_> = match self.entry.protocols.contains_key(&sym!("RawRepresentable")) {
            true => vec![sym!("rawValue")],
            false => self.index.stored(self.nominal).map(|id| self.index.storages[id].name.name).collect(),
        };
        if self.lacks("Equatable", "==") {
            let tests = each(&fields, |field| format!("if !_isEqual(a.`{field}`, b.`{field}`) {{ return false }}"));
            self.add("Equatable", format!("{EQUALS} {{\n{tests}return true }}"));
        }
        if self.lacks("Hashable", "hash") {
            let steps = each(&fields, |field| format!("_hasher.combine(self.`{field}`)"));
            self.add("Hashable", format!("{HASH} {{\n{steps}}}"));
        }
    }

    fn enumeration(&mut self) {
        let cases: Vec<_> = self.entry.cases.iter().map(|&(_, case)| case).collect();
        let with_payload: Vec<_> = cases.iter().copied().filter(|case| !case.payload.is_empty()).collect();
        // Compares the payloads of equal cases, and otherwise falls back on the cases' positions.
        let compare = |on_difference: &dyn Fn(usize) -> String, by_position: &str| {
            let arms = each(&with_payload, |case| {
                let steps = each(0..case.payload.len(), |i| {
                    format!("if !_isEqual(a{i}, b{i}) {{ return {} }}", on_difference(i))
                });
                format!("case ({}, {}):\n{steps}", binding(case, "a"), binding(case, "b"))
            });
            let switch = if arms.is_empty() { arms } else { format!("switch (a, b) {{\n{arms}default: break }}\n") };
            format!("{{\n{switch}return _caseIndex(a) {by_position} _caseIndex(b) }}")
        };
        if with_payload.is_empty() && !cases.is_empty() {
            self.extend(": _PlainEnum", String::new());
        } else {
            if self.lacks("Equatable", "==") {
                self.add("Equatable", format!("{EQUALS} {}", compare(&|_| "false".into(), "==")));
            }
            if self.lacks("Hashable", "hash") {
                let steps = each(&with_payload, |case| {
                    let steps = each(0..case.payload.len(), |i| format!("_hasher.combine(a{i})"));
                    format!("if case {} = self {{\n{steps}}}", binding(case, "a"))
                });
                self.add("Hashable", format!("{HASH} {{\n_hasher.combine(_caseIndex(self))\n{steps}}}"));
            }
        }
        cases.iter().for_each(|case| self.case_witness(case));
        let raw_type = self.raw_type();
        if raw_type.is_none() && self.lacks("Comparable", "<") {
            self.add("Comparable", format!("{LESS} {}", compare(&|i| format!("a{i} < b{i}"), "<")));
        }
        if with_payload.is_empty() && self.lacks("CaseIterable", "allCases") {
            let all = each(&cases, |case| format!(".`{}`,", case.name.name));
            self.add("CaseIterable", format!("static var allCases: [Self] {{ [{all}] }}"));
        }
        if let Some(raw_type) = raw_type.filter(|_| with_payload.is_empty()) {
            self.raw_values(raw_type, &cases);
        }
    }

    /// A case can meet a static requirement, through a member that makes it.
    fn case_witness(&mut self, case: &ast::EnumCase) {
        let name = case.name.name;
        let is_required = |protocol: &Symbol| !self.index.types[protocol].names.values_named(name).is_empty();
        if !self.entry.protocols.keys().any(is_required) {
            return;
        }
        let payload = || case.payload.iter().enumerate();
        let written = |param: &ast::Parameter| param.ty.map_or("", |ty| self.sources.text(ty.span));
        let params: Vec<_> = payload().map(|(i, param)| format!("_ a{i}: {}", written(param))).collect();
        let label = |param: &ast::Parameter| param.label.map(|label| format!("`{label}`: ")).unwrap_or_default();
        let args: Vec<_> = payload().map(|(i, param)| format!("{}a{i}", label(param))).collect();
        let witness = case_witness(name);
        self.extend(
            "",
            match args.is_empty() {
                true => format!("static var {witness}: Self {{ .`{name}` }}"),
                false => {
                    format!("static func {witness}({}) -> Self {{ .`{name}`({}) }}", params.join(", "), args.join(", "))
                }
            },
        );
    }

    fn raw_type(&self) -> Option<Symbol> {
        let named = self.index.nominals_named(self.entry.syntax.inherited.first()?, self.entry.parent);
        named.first().copied().filter(|name| self.index.types[name].kind() == NominalKind::Struct)
    }

    fn raw_values(&mut self, raw_type: Symbol, cases: &[&ast::EnumCase]) {
        let mut next = 0;
        let mut raw_value = |case: &ast::EnumCase| {
            if let Some(&ast::Expr { kind: ast::ExprKind::Integer { magnitude, negative }, .. }) = case.raw_value {
                next = if negative { (magnitude as i128).wrapping_neg() } else { magnitude as i128 };
            }
            let counted = next;
            next = next.wrapping_add(1);
            match case.raw_value {
                Some(written) => self.sources.text(written.span).to_owned(),
                None if raw_type == sym!("String") => format!("\"{}\"", case.name.name),
                None => counted.to_string(),
            }
        };
        let pairs: Vec<_> = cases.iter().map(|case| (case.name.name, raw_value(case))).collect();
        let mut members = String::new();
        if self.entry.names.values_named(sym!("rawValue")).is_empty() {
            let arms = each(&pairs, |(case, raw)| format!("case .`{case}`: return {raw}"));
            members += &format!("var rawValue: RawValue {{ switch self {{\n{arms}}} }}\n");
        }
        let from_raw =
            |function: &ast::Function| matches!(function.parameters, [only] if only.label == Some(sym!("rawValue")));
        if !self.index.initialisers(self.nominal).filter_map(|id| self.index.written(id)).any(from_raw) {
            let arms = each(&pairs, |(case, raw)| format!("case {raw}: self = .`{case}`"));
            members += &format!("init?(rawValue: RawValue) {{ switch rawValue {{\n{arms}default: return nil }} }}\n");
        }
        if self.entry.names.types_named(sym!("RawValue")).is_empty() {
            // Derived code sees the program's names, which may hide the one that the library means.
            let module = if self.index.is_library(self.entry.decl.span) { "Swift." } else { "" };
            members +=
                &format!("typealias RawValue = {module}{}\n", self.sources.text(self.entry.syntax.inherited[0].span));
        }
        self.extend(": Swift.RawRepresentable", members);
    }

    /// Whether the type conforms without saying how, in itself or in an extension of one of the user's protocols.
    fn lacks(&self, protocol: &str, member: &str) -> bool {
        if !self.entry.protocols.contains_key(&Symbol::new(protocol)) {
            return false;
        }
        let member = Symbol::new(member);
        let takes_only = |function: &ast::Function, owner: Symbol, context| {
            function.parameters.iter().filter_map(|param| param.ty).all(|ty| match ty.kind {
                ast::TypeKind::Named { base: None, name, .. } if name.name == sym!("Self") => true,
                _ => self.index.nominals_named(ty, context) == [owner],
            })
        };
        let supplies = |value: &ValueName, owner: Symbol| match *value {
            ValueName::Member(Member::Func(id)) => self.index.written(id).is_some_and(|function| {
                let is_hash = matches!(function.parameters, [only] if only.label == Some(sym!("into")));
                function.body.is_some()
                    && (is_hash || member != sym!("hash") && takes_only(function, owner, self.index.funcs[id].context))
            }),
            ValueName::Member(Member::Storage(id)) => {
                let storage = &self.index.storages[id];
                member != sym!("hash")
                    && (storage.has_memory() || storage.accessors().iter().any(|accessor| accessor.body.is_some()))
            }
            ValueName::Case { .. } => false,
        };
        let supplied_by = |owner: Symbol| {
            self.index.types[&owner].names.values_named(member).iter().any(|value| supplies(value, owner))
        };
        let may_supply = |protocol: &&Symbol| {
            let is_basic = ["Equatable", "Hashable", "Comparable", "RawRepresentable"].contains(&protocol.as_str());
            !is_basic
        };
        let by_global = |names: &crate::check::index::Namespace| {
            names.values_named(member).iter().any(|value| supplies(value, self.nominal))
        };
        !(supplied_by(self.nominal)
            || self.entry.protocols.keys().filter(may_supply).any(|&protocol| supplied_by(protocol))
            || !member.as_str().starts_with(char::is_alphabetic) && by_global(&self.index.user))
    }

    /// Adds members under the conditions of a conformance.
    fn add(&mut self, protocol: &str, members: String) {
        let context = &self.index.contexts[self.entry.protocols[&Symbol::new(protocol)]];
        let conditions = context.requirements.iter().filter(|_| context.is_extension());
        let written: Vec<_> = conditions.map(|on| self.sources.text(on.subject.span.to(on.constraint.span))).collect();
        let clause = if written.is_empty() { String::new() } else { format!(" where {}", written.join(", ")) };
        self.extend(&clause, members);
    }

    fn extend(&mut self, header: &str, members: String) {
        self.derived
            .push(Derived { nominal: self.nominal, text: format!("extension Derived{header} {{\n{members}\n}}\n") });
    }
}

pub fn case_witness(case: Symbol) -> Symbol {
    format!("_case_{case}").into()
}

/// A pattern that binds a case's payload to `a0`, `a1` and so on.
fn binding(case: &ast::EnumCase, prefix: &str) -> String {
    let names: Vec<_> = (0..case.payload.len()).map(|i| format!("let {prefix}{i}")).collect();
    format!(".`{}`({})", case.name.name, names.join(", "))
}

fn each<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> String {
    items.into_iter().map(|item| line(item) + "\n").collect()
}
