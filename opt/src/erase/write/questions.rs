//! The functions that answer questions about descriptors.

use silo_ir::{
    BuiltinOp, Declarations, FunctionAttributes, Instruction, Ownership, Requirement, Symbol, Type, TypeClass, Value,
    sym,
};

use super::Writer;
use crate::erase::jobs::{Job, Question};
use crate::erase::representation::{run_time_type, word};

impl Question {
    /// Whether a head needs an answer of its own.
    pub fn is_answered_by(self, formal: &Declarations, head: Type) -> bool {
        match self {
            Self::Associated(_) | Self::Superclass => self.related_type(formal, head).is_some(),
            Self::Conditions(protocol) => !conditions(formal, head, protocol).is_empty(),
            Self::Holds => head.as_existential().is_some(),
        }
    }

    fn related_type(self, formal: &Declarations, ty: Type) -> Option<Type> {
        match self {
            Self::Associated(name) => Some(formal.substitute(ty.member(name), &[])).filter(|&it| it != ty.member(name)),
            Self::Superclass => formal.superclass(ty),
            Self::Conditions(_) | Self::Holds => None,
        }
    }
}

fn conditions(formal: &Declarations, ty: Type, protocol: Symbol) -> Vec<Requirement> {
    let Some((owner, conformance)) = formal.conformance(ty, protocol) else { return Vec::new() };
    conformance.conditions.iter().map(|it| it.map(|ty| formal.substitute(ty, owner.args()))).collect()
}

/// What a type must meet to be held by an existential.
fn requirements(subject: Type, existential: Type) -> Vec<Requirement> {
    let Some(existential) = existential.as_existential() else { return Vec::new() };
    let protocols = existential.protocols.iter().map(|&protocol| Requirement::Conforms(subject, protocol));
    let superclass = existential.superclass.map(|class| Requirement::Inherits(subject, class));
    let associated = existential.associated.iter().map(|&(name, ty)| Requirement::Same(subject.member(name), ty));
    protocols.chain(superclass).chain(associated).collect()
}

impl Writer<'_, '_> {
    pub(super) fn ask(&mut self) {
        self.builder.func.attributes |= FunctionAttributes::ERASED;
        self.forward_to_table(*self.arguments().last().expect("a question is about a descriptor"));
    }

    pub(super) fn answer(&mut self, question: Question, head: Option<Type>) {
        self.builder.func.attributes |= FunctionAttributes::ERASED;
        let (formal, arguments) = (self.program.types.formal, self.arguments());
        let ty = head.map(|head| self.bind_head(arguments[arguments.len() - 1], head));
        match (question, ty) {
            (Question::Associated(_) | Question::Superclass, _) => {
                let related = match ty.and_then(|ty| question.related_type(formal, ty)) {
                    Some(related) => self.descriptor(related),
                    None => self.builder.integer(run_time_type(), 0),
                };
                self.return_value(related);
            }
            (Question::Conditions(protocol), _) => {
                self.return_whether(ty.map(|ty| conditions(formal, ty, protocol)).unwrap_or_default());
            }
            (Question::Holds, Some(existential)) => {
                let subject = self.bind(arguments[0]);
                self.return_whether(requirements(subject, existential));
            }
            (Question::Holds, None) => self.return_bit(false),
        }
    }

    /// A type test on the table says whether the head has a conformance at all.
    pub(super) fn conforms(&mut self, protocol: Symbol) {
        self.builder.func.attributes |= FunctionAttributes::ERASED;
        let descriptor = self.arguments()[0];
        let (value, to) =
            (self.runtime("table", &[descriptor]), self.program.descriptors.conformers(protocol).metatype());
        let [success, failure] = [to, self.builder.type_of(value)].map(|ty| {
            let block = self.builder.func.add_block();
            self.builder.param(block, ty, Ownership::None);
            block
        });
        self.builder.push(Instruction::CheckedCastBr { value, to, exact: false, success, failure });
        self.builder.switch_to(success);
        let holds = self.apply(Job::Ask(Question::Conditions(protocol)), &[descriptor]);
        self.return_value(holds);
        self.builder.switch_to(failure);
        self.return_bit(false);
    }

    fn return_whether(&mut self, requirements: Vec<Requirement>) {
        let Some((&last, earlier)) = requirements.split_last() else { return self.return_bit(true) };
        let test = |&requirement| {
            let holds = self.holds(requirement);
            self.assume(holds)
        };
        let failures: Vec<_> = earlier.iter().map(test).collect();
        let holds = self.holds(last);
        self.return_value(holds);
        for block in failures {
            self.builder.switch_to(block);
            self.return_bit(false);
        }
    }

    fn holds(&mut self, requirement: Requirement) -> Value {
        let (Requirement::Conforms(subject, _) | Requirement::Inherits(subject, _) | Requirement::Same(subject, _)) =
            requirement;
        let subject = self.descriptor(subject);
        match requirement {
            Requirement::Conforms(_, protocol) if protocol == sym!("AnyObject") => {
                let args = [self.runtime("kind", &[subject]), self.builder.integer(word(), TypeClass::Class as i64)];
                self.builder.operate(BuiltinOp::Eq, &args, Type::bit())
            }
            Requirement::Conforms(_, protocol) => self.apply(Job::Conforms(protocol), &[subject]),
            Requirement::Inherits(_, class) => self.is_subtype(subject, class),
            Requirement::Same(_, other) => {
                let other = self.descriptor(other);
                self.builder.operate(BuiltinOp::Eq, &[subject, other], Type::bit())
            }
        }
    }

    pub fn is_subtype(&mut self, subject: Value, target: Type) -> Value {
        let target = self.descriptor(target);
        self.runtime("is_subtype", &[subject, target])
    }

    fn return_bit(&mut self, answer: bool) {
        let answer = self.builder.integer(Type::bit(), answer.into());
        self.return_value(answer);
    }
}
