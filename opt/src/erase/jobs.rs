//! The functions of an erased program: what each is for, its name and its signature.

use silo_ir::{FunctionType, Parameter, ParameterConvention, Representation, Symbol, Type, sym};

use super::Program;
use super::instance::Instance;
use super::representation::{Representations, run_time_type, uniform};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Job {
    Instance(Instance),
    /// What an instance that looks its body up finds in the table of a type, or in the root table.
    Entry(Instance, Option<Type>),
    /// What a closure runs, given how many of the instance's parameters it captures.
    Closure(Instance, usize),
    /// For a class's head, with the body that the class declares.
    Deinit(Type, Symbol),
    /// The casts that take a value apart.
    CastParts,
    Convert(Parameter, Type),
    /// What a closure of the second type runs to call one of the first, which it captures.
    Adapt(Type, Type),
    /// Looks the answer up in the table of its last argument.
    Ask(Question),
    /// The entry for a head, or for the root table.
    Answer(Question, Option<Type>),
    Conforms(Symbol),
}

/// What any descriptor can be asked.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// Null for a type that has none.
    Associated(Symbol),
    /// Null for a type that has none.
    Superclass,
    /// Whether the conditions of its conformance to this protocol hold.
    Conditions(Symbol),
    /// Whether it is an existential that may hold some other type.
    Holds,
}

impl Job {
    /// Whether it runs generic code, so that the contexts which reach it matter.
    pub fn has_contexts(&self) -> bool {
        !matches!(self, Self::Convert(..) | Self::Adapt(..) | Self::Ask(_) | Self::Answer(..) | Self::Conforms(_))
    }
}

impl Question {
    /// `runtime.sil` declares those that it asks.
    fn name(self) -> Symbol {
        match self {
            Self::Associated(name) => format!("associated type {name}").into(),
            Self::Superclass => sym!("erased_superclass"),
            Self::Conditions(protocol) => format!("conditions of {protocol}").into(),
            Self::Holds => sym!("erased_meets"),
        }
    }
}

impl Program<'_> {
    pub(super) fn name(&mut self, job: &Job) -> Symbol {
        let (base, args): (Symbol, &[Type]) = match job {
            Job::Instance(instance) if self.table_argument(instance).is_some() => {
                (format!("look up {}", instance.callable.name()).into(), &[])
            }
            Job::Instance(instance) if self.is_one_body(instance) => (instance.callable.name(), &[]),
            Job::Instance(instance) => (instance.callable.name(), &instance.args),
            Job::Entry(instance, owner) => (format!("entry {}", instance.callable.name()).into(), owner.as_slice()),
            Job::Closure(instance, _) => (format!("enter {}", instance.callable.name()).into(), &[]),
            Job::Deinit(_, body) => (format!("enter {body}").into(), &[]),
            Job::CastParts => (sym!("erased_cast_parts"), &[]),
            Job::Convert(from, to) => (sym!("convert"), &[from.ty, *to]),
            Job::Adapt(from, to) => (sym!("adapt"), &[*from, *to]),
            Job::Ask(question) => (question.name(), &[]),
            Job::Answer(question, head) => (format!("entry {}", question.name()).into(), head.as_slice()),
            Job::Conforms(protocol) => (format!("conforms to {protocol}").into(), &[]),
        };
        self.names.fresh(base, args)
    }

    /// Whether this is all that there is of its function, which is then neither a primitive nor transparent.
    pub fn is_one_body(&self, Instance { callable, args, .. }: &Instance) -> bool {
        !self.is_transparent(*callable)
            && !(0..args.len()).any(|position| self.needs.chooses(*callable, args, position))
    }

    pub(super) fn signature(&self, job: &Job) -> Type {
        let borrowed = |ty| Parameter::new(ty, ParameterConvention::Guaranteed);
        let thin = |params, result| Type::function(FunctionType::new(Representation::Thin, params, result));
        let function = |ty: Type| ty.as_function().expect("a signature is a function type").clone();
        let descriptors = |count| vec![borrowed(run_time_type()); count];
        let erased = |instance: &Instance| {
            let mut signature = function(instance.callable.signature(self.generic, &instance.args));
            let held_as = match signature.representation {
                Representation::C => Representations::foreign,
                _ if self.takes_unboxed(instance.callable) => Representations::unboxed,
                _ => Representations::stored,
            };
            signature.types_mut().for_each(|ty| *ty = held_as(self.types, *ty));
            signature.params.extend(descriptors(instance.params));
            signature
        };
        match job {
            Job::Instance(instance) | Job::Entry(instance, _) => Type::function(erased(instance)),
            Job::Closure(instance, captures) => {
                let mut called = erased(instance);
                let captured = called.params.split_off(called.params.len() - instance.params - captures);
                let mut entry = function(uniform(&called));
                entry.params.extend(captured);
                Type::function(entry)
            }
            Job::Deinit(class, _) => thin(vec![borrowed(self.types.class(*class).unwrap_or(*class))], Type::unit()),
            Job::CastParts => self.runtime.functions[&sym!("erased_cast_parts")].ty,
            Job::Convert(from, to) => thin(vec![*from], *to),
            Job::Adapt(from, to) => {
                let mut adapter =
                    FunctionType { representation: Representation::Thin, no_escape: false, ..function(*to) };
                adapter.params.push(borrowed(*from));
                Type::function(adapter)
            }
            Job::Ask(question) | Job::Answer(question, _) => match question {
                Question::Associated(_) | Question::Superclass => thin(descriptors(1), run_time_type()),
                Question::Conditions(_) => thin(descriptors(1), Type::bit()),
                Question::Holds => thin(descriptors(2), Type::bit()),
            },
            Job::Conforms(_) => thin(descriptors(1), Type::bit()),
        }
    }
}
