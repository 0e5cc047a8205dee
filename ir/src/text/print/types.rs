//! Writes types and generic signatures.

use super::Printer;
use crate::text::keywords::Keyword;
use crate::text::lexer::is_word;
use crate::{
    Existential, FunctionType, Parameter, ParameterConvention, Representation, Requirement, ResultConvention, Symbol,
    TupleElement, Type, TypeKind, sym,
};

/// Words that mean something else where a type is expected.
const RESERVED: [&str; 9] = ["any", "Any", "Builtin", "Type", "inout", "where", "undef", "var", "let"];

fn is_plain(word: &str) -> bool {
    is_word(word) && !RESERVED.contains(&word) && !word.starts_with('τ')
}

impl Printer<'_> {
    /// Brings generic parameters into scope. One whose name would hide another's, or a type's, goes by its index.
    pub(super) fn name_params(&mut self, names: &[Symbol]) {
        let declarations = &self.module.declarations;
        let is_safe = |(index, name): &(usize, &Symbol)| {
            let is_declared = declarations.nominals.contains_key(*name) || declarations.protocols.contains_key(*name);
            is_plain(name.as_str()) && !is_declared && !names[..*index].contains(name)
        };
        self.params = names.iter().enumerate().map(|entry| is_safe(&entry).then_some(*entry.1)).collect();
    }

    pub(super) fn type_name(&mut self, name: Symbol) {
        self.quoted_unless(name.as_str().split('.').all(is_plain), name);
    }

    /// A keyword and a space, or nothing for a variant that has none.
    pub(super) fn keyword(&mut self, keyword: impl Keyword) {
        if let Some(word) = keyword.word() {
            self.out.extend([word, " "]);
        }
    }

    /// `$T`
    pub fn sil_type(&mut self, ty: Type) {
        self.put("$");
        self.ty(ty);
    }

    pub fn ty(&mut self, ty: Type) {
        self.type_at(ty, false);
    }

    /// A type where Swift expects one of its source types, which have no representations or conventions.
    pub fn formal_type(&mut self, ty: Type) {
        self.type_at(ty, true);
    }

    fn type_at(&mut self, ty: Type, formal: bool) {
        match ty.kind() {
            TypeKind::Builtin(builtin) => self.display(builtin),
            TypeKind::Nominal { name, args } => self.nominal(*name, args, formal),
            TypeKind::Tuple(elements) => self.tuple(elements, formal),
            TypeKind::Function(function) if formal && self.is_swift() => self.formal_function_type(function),
            TypeKind::Function(function) if function.is_polymorphic() => {
                let outer = std::mem::take(&mut self.params);
                self.function_type(function);
                self.params = outer;
            }
            TypeKind::Function(function) => self.function_type(function),
            TypeKind::Metatype { instance, thin } => self.metatype(*instance, *thin, formal),
            TypeKind::Existential(existential) => {
                self.put(if needs_any(existential) { "any " } else { "" });
                self.constraint(existential);
            }
            TypeKind::Param(index) => self.param(*index),
            TypeKind::Member { base, name } => {
                let is_path = matches!(base.kind(), TypeKind::Param(_) | TypeKind::Member { .. });
                self.parenthesised_unless(is_path, *base);
                self.put(".");
                self.quoted_unless(is_plain(name.as_str()), *name);
            }
            TypeKind::Opened { id, existential } => {
                self.put("@opened(");
                self.quoted(id.as_str());
                self.put(", ");
                self.formal_type(*existential);
                self.put(") Self");
            }
            TypeKind::Box(content) => self.boxed(ty, *content),
            TypeKind::Reference { strength, referent } => {
                self.keyword(*strength);
                self.type_at(*referent, formal);
            }
            TypeKind::Address(pointee) => {
                self.put("*");
                self.ty(*pointee);
            }
            TypeKind::Variable(_) => self.put("_"),
        }
    }

    pub(super) fn param(&mut self, index: u32) {
        match self.params.get(index as usize) {
            Some(Some(name)) => self.put(name.as_str()),
            _ => self.display(format_args!("τ_0_{index}")),
        }
    }

    fn nominal(&mut self, name: Symbol, args: &[Type], formal: bool) {
        if let (true, [wrapped]) = (name == sym!("Optional"), args) {
            self.put("Optional<");
            self.type_at(*wrapped, formal);
            return self.put(">");
        }
        // Swift gives each enclosing type its own arguments.
        if self.is_swift()
            && let Some((outer, inner)) = name.as_str().rsplit_once('.')
            && let Some(enclosing) = self.module.declarations.nominals.get(&Symbol::new(outer))
            && let Some((outer_args, inner_args)) = args.split_at_checked(enclosing.param_names.len())
        {
            self.nominal(Symbol::new(outer), outer_args, formal);
            self.out.extend([".", inner]);
            return self.generic_arguments(inner_args);
        }
        // A generic parameter in scope would hide the first part of a dotted name.
        let first = name.as_str().split('.').next();
        if self.params.iter().flatten().any(|param| Some(param.as_str()) == first) {
            self.quoted(name.as_str());
        } else {
            self.type_name(name);
        }
        self.generic_arguments(args);
    }

    pub fn generic_arguments(&mut self, args: &[Type]) {
        for (index, &arg) in args.iter().enumerate() {
            self.put(if index == 0 { "<" } else { ", " });
            self.formal_type(arg);
        }
        self.put(if args.is_empty() { "" } else { ">" });
    }

    fn tuple(&mut self, elements: &[TupleElement], formal: bool) {
        self.put("(");
        for (index, element) in elements.iter().enumerate() {
            self.comma(index);
            if let Some(label) = element.label {
                self.name(label);
                self.put(": ");
            }
            self.type_at(element.ty, formal);
        }
        self.put(if matches!(elements, [TupleElement { label: None, .. }]) { ",)" } else { ")" });
    }

    fn metatype(&mut self, instance: Type, thin: bool, formal: bool) {
        self.put(match (thin, formal) {
            (true, _) => "@thin ",
            (false, false) => "@thick ",
            (false, true) => "",
        });
        match instance.kind() {
            TypeKind::Existential(existential)
                if existential.protocols.len() > 1 || existential.superclass.is_some() =>
            {
                self.put("any (");
                self.constraint(existential);
                self.put(")");
            }
            TypeKind::Function(_)
            | TypeKind::Opened { .. }
            | TypeKind::Reference { .. }
            | TypeKind::Address(_)
            | TypeKind::Box(_)
            | TypeKind::Metatype { .. } => self.parenthesised_unless(false, instance),
            _ => self.formal_type(instance),
        }
        self.put(".Type");
    }

    fn parenthesised_unless(&mut self, is_bare: bool, ty: Type) {
        self.put(if is_bare { "" } else { "(" });
        self.formal_type(ty);
        self.put(if is_bare { "" } else { ")" });
    }

    /// What follows `any`.
    fn constraint(&mut self, existential: &Existential) {
        if let Some(class) = existential.superclass {
            self.formal_type(class);
            self.put(" & ");
        }
        self.put(if existential.protocols.is_empty() { "Any" } else { "" });
        for (index, &protocol) in existential.protocols.iter().enumerate() {
            self.put(if index == 0 { "" } else { " & " });
            self.type_name(protocol);
        }
        for (index, &(name, ty)) in existential.associated.iter().enumerate() {
            self.put(if index == 0 { "<" } else { ", " });
            self.name(name);
            self.put(" = ");
            self.formal_type(ty);
        }
        self.put(if existential.associated.is_empty() { "" } else { ">" });
    }

    fn boxed(&mut self, ty: Type, content: Type) {
        if let Some((layout, args)) = self.module.written.spellings.boxes.get(&ty) {
            self.out.extend([layout, " "]);
            return self.generic_arguments(args);
        }
        self.put("{ var ");
        self.ty(content);
        self.put(" }");
    }

    /// `<T, U where T : P>`, or nothing if there are no parameters and no requirements.
    pub(super) fn generics(&mut self, count: u32, requirements: &[Requirement]) {
        if count == 0 && requirements.is_empty() {
            return;
        }
        self.put("<");
        for index in 0..count {
            self.comma(index as usize);
            self.param(index);
        }
        for (index, requirement) in requirements.iter().enumerate() {
            self.put(if index == 0 { " where " } else { ", " });
            let (subject, relation, bound) = match *requirement {
                Requirement::Conforms(subject, protocol) => (subject, " : ", Type::nominal(protocol, [])),
                Requirement::Inherits(subject, class) => (subject, " : ", class),
                Requirement::Same(left, right) => (left, " == ", right),
            };
            self.formal_type(subject);
            self.put(relation);
            self.formal_type(bound);
        }
        self.put(">");
    }

    pub(super) fn function_type(&mut self, function: &FunctionType) {
        self.put(if function.no_escape { "@noescape " } else { "" });
        self.put(if function.yields.is_some() { "@yield_once " } else { "" });
        match function.representation {
            Representation::Thick(_) => self.keyword(function.representation),
            Representation::WitnessMethod(protocol) => {
                self.put("@convention(witness_method: ");
                self.type_name(protocol);
                self.put(") ");
            }
            thin => self.out.extend(["@convention(", thin.word().unwrap_or_default(), ") "]),
        }
        let before = self.out.len();
        self.generics(function.generics.count, &function.generics.requirements);
        self.put(if self.out.len() == before { "(" } else { " (" });
        for (index, &param) in function.params.iter().enumerate() {
            self.comma(index);
            self.parameter(param);
        }
        self.put(") -> ");
        self.results(function);
    }

    fn parameter(&mut self, param: Parameter) {
        self.keyword(param.convention);
        self.ty(param.ty);
    }

    fn results(&mut self, function: &FunctionType) {
        let is_list = match (&function.results[..], function.yields, function.error) {
            ([only], None, None) => only.convention == ResultConvention::Unowned && only.ty.as_tuple().is_some(),
            ([], Some(_), None) => false,
            _ => true,
        };
        self.put(if is_list { "(" } else { "" });
        for (index, result) in function.results.iter().enumerate() {
            self.comma(index);
            self.keyword(result.convention);
            self.ty(result.ty);
        }
        if let Some(yielded) = function.yields {
            self.comma(function.results.len());
            self.put("@yields ");
            self.parameter(yielded);
        }
        if let Some(error) = function.error {
            self.comma(function.results.len() + usize::from(function.yields.is_some()));
            self.put("@error ");
            self.ty(error);
        }
        self.put(if is_list { ")" } else { "" });
    }

    fn formal_function_type(&mut self, function: &FunctionType) {
        self.put("(");
        for (index, param) in function.params.iter().enumerate() {
            self.comma(index);
            self.put(if param.convention == ParameterConvention::Inout { "inout " } else { "" });
            self.formal_type(param.ty);
        }
        self.put(if function.error.is_some() { ") throws -> " } else { ") -> " });
        self.formal_type(function.result());
    }
}

fn needs_any(existential: &Existential) -> bool {
    existential.superclass.is_some() || existential.protocols.iter().any(|&protocol| protocol != sym!("AnyObject"))
}
