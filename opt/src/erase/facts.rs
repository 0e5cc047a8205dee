//! The functions that answer questions about run-time types, each by a switch over the program's heads.

use silo_ir::{BuiltinOp, Instruction, Requirement, Symbol, Type, TypeClass, Value, sym};

use super::Job;
use super::flow::Cell;
use super::instance::Callable;
use super::representation::{opaque, run_time_type, split_head};
use super::writer::{Writer, bit, word};
use crate::instantiate::{casts, nominal_args};

impl Writer<'_, '_> {
    /// Fills in the global of each head.
    pub fn start(&mut self) {
        let types = self.program.types;
        for head in self.program.heads(Cell::All, |_, _| true) {
            let is_buffer = types.formal.tail_type(head).is_some();
            let kind = if is_buffer { TypeClass::Other } else { types.formal.type_class(head) };
            let [name, qualified] = [false, true].map(|qualified| {
                let text = name_pattern(types.formal.reflected_name(head, qualified), split_head(head, 0).1.len());
                self.builder.value(Instruction::StringLiteral { text })
            });
            let args = [self.head_value(head), self.head_number(head), self.builder.integer(word(), kind as i64)];
            self.runtime("declare", &[&args[..], &[name, qualified]].concat());
        }
        let done = self.builder.unit();
        self.return_value(done);
    }

    pub fn superclass(&mut self) {
        let formal = self.program.types.formal;
        self.related_type(|ty| formal.superclass(ty));
    }

    pub fn associated_type(&mut self, name: Symbol) {
        let formal = self.program.types.formal;
        self.related_type(|ty| Some(formal.substitute(ty.member(name), &[])).filter(|&found| found != ty.member(name)));
    }

    /// Returns null for a type that has none.
    fn related_type(&mut self, find: impl Fn(Type) -> Option<Type>) {
        let heads = self.program.heads(Cell::All, |_, head| find(head).is_some());
        self.switch_on_head(self.arguments()[0], heads, |writer, ty| {
            let related = writer.type_value(find(ty).expect("only these heads have a case"));
            writer.return_value(related);
        });
        let none = self.builder.integer(run_time_type(), 0);
        self.return_value(none);
    }

    pub fn conforms(&mut self, protocol: Symbol) {
        let formal = self.program.types.formal;
        let heads = self.program.heads(Cell::All, |_, head| formal.conformance(head, protocol).is_some());
        self.switch_on_head(self.arguments()[0], heads, |writer, ty| {
            let (owner, conformance) = formal.conformance(ty, protocol).expect("only these heads have a case");
            let applied = |condition: &Requirement| condition.map(|ty| formal.substitute(ty, nominal_args(owner)));
            writer.return_whether(conformance.conditions.iter().map(applied));
        });
        self.return_bit(false);
    }

    /// Whether the first type may be held by the second, an existential.
    pub fn meets(&mut self) {
        let arguments = self.arguments();
        let subject = self.bind(arguments[0], Cell::All);
        let heads = self.program.heads(Cell::All, |_, head| head.as_existential().is_some());
        self.switch_on_head(arguments[1], heads, |writer, ty| {
            let existential = ty.as_existential().expect("only these heads have a case");
            let protocols = existential.protocols.iter().map(|&protocol| Requirement::Conforms(subject, protocol));
            let superclass = existential.superclass.map(|class| Requirement::Inherits(subject, class));
            let associated =
                existential.associated.iter().map(|&(name, ty)| Requirement::Same(subject.member(name), ty));
            writer.return_whether(protocols.chain(superclass).chain(associated));
        });
        self.return_bit(false);
    }

    fn return_whether(&mut self, requirements: impl Iterator<Item = Requirement>) {
        let test = |requirement| {
            let holds = self.holds(requirement);
            self.assume(holds)
        };
        let failures: Vec<_> = requirements.map(test).collect();
        self.return_bit(true);
        for block in failures {
            self.builder.switch_to(block);
            self.return_bit(false);
        }
    }

    fn holds(&mut self, requirement: Requirement) -> Value {
        let (Requirement::Conforms(subject, _) | Requirement::Inherits(subject, _) | Requirement::Same(subject, _)) =
            requirement;
        let subject = self.type_value(subject);
        match requirement {
            Requirement::Conforms(_, protocol) if protocol == sym!("AnyObject") => {
                let args = [self.runtime("kind", &[subject]), self.builder.integer(word(), TypeClass::Class as i64)];
                self.builtin(BuiltinOp::Eq, &args, bit())
            }
            Requirement::Conforms(_, protocol) => self.apply(Job::Conforms(protocol), &[subject]),
            Requirement::Inherits(_, class) => self.is_subtype(subject, class),
            Requirement::Same(_, other) => {
                let other = self.type_value(other);
                self.builtin(BuiltinOp::Eq, &[subject, other], bit())
            }
        }
    }

    pub fn is_subtype(&mut self, subject: Value, target: Type) -> Value {
        let target = self.type_value(target);
        self.runtime("is_subtype", &[subject, target])
    }

    fn return_bit(&mut self, answer: bool) {
        let answer = self.builder.integer(bit(), answer.into());
        self.return_value(answer);
    }

    /// The casts that take a value apart: those of optionals, tuples, collections and `AnyHashable`.
    pub fn cast_parts(&mut self) {
        let &[value, from, to] = &self.arguments()[..] else { unreachable!("see `runtime.sil`") };
        let [any_source, any_target] = [from, to].map(|ty| self.bind(ty, Cell::Dynamic));
        let cast = |writer: &mut Self, from, to| writer.forward_to(Callable::CastParts, &[from, to], &[value]);

        if let [optional] = self.program.heads(Cell::Dynamic, |_, head| head.wrapped().is_some())[..] {
            let number = self.head_number(optional);
            let depths = [to, from].map(|ty| self.runtime("depth", &[ty, number]));
            let is_deeper = self.builtin(BuiltinOp::SGt, &depths, bit());
            let otherwise = self.assume(is_deeper);
            let target = self.bind_head(to, optional);
            cast(self, any_source, target);
            self.builder.switch_to(otherwise);
        }

        let hashable = self.program.heads(Cell::Dynamic, |_, head| casts::is_any_hashable(head));
        self.switch_on_head(from, hashable.clone(), |writer, source| cast(writer, source, any_target));
        self.switch_on_head(to, hashable, |writer, _| writer.trap("not supported: a cast to `AnyHashable`"));

        let generic = self.program.generic;
        let pairs = |source, target| casts::goes_part_by_part(generic, source, target);
        let sources = self.program.heads(Cell::Dynamic, |_, head| pairs(head, head));
        self.switch_on_head(from, sources, |writer, source| {
            let targets = writer.program.heads(Cell::Dynamic, |_, head| pairs(source, head));
            writer.switch_on_head(to, targets, |writer, target| cast(writer, source, target));
            if source.wrapped().is_some() { cast(writer, source, any_target) } else { writer.return_failure() }
        });
        self.return_failure();
    }

    fn return_failure(&mut self) {
        let none =
            self.builder.value(Instruction::Enum { ty: Type::optional(opaque()), case: casts::NONE, payload: None });
        self.return_value(none);
    }
}

/// Marks the places of a head's arguments in its name, as `runtime.sil` reads them.
fn name_pattern(mut name: String, arity: usize) -> Symbol {
    // The last comes first, so that no parameter's name is taken for the start of a longer one.
    for (number, index) in (1..=127_u8).zip((0..arity as u32).rev()) {
        name = name.replace(&Type::param(index).to_string(), &format!("\u{1}{}", char::from(number)));
    }
    name.into()
}
