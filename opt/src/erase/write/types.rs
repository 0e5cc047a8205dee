//! The descriptors of types.

use silo_ir::{Instruction, Type, TypeKind, Value, ValueList};

use super::Writer;
use crate::erase::descriptors::descriptor_type;
use crate::erase::jobs::{Job, Question};
use crate::erase::representation::{is_abstract, run_time_type, split_head, word};

impl Writer<'_, '_> {
    /// The arguments but for the last `count`, which are descriptors and come into scope.
    pub fn take_params(&mut self, count: usize) -> ValueList {
        let mut arguments = self.arguments();
        self.params.extend(arguments.drain(arguments.len() - count..));
        arguments
    }

    /// Brings a descriptor into scope as a new parameter.
    pub fn bind(&mut self, descriptor: Value) -> Type {
        self.params.push(descriptor);
        Type::param(self.params.len() as u32 - 1)
    }

    /// A type that is known to have this head, with a new parameter for each of its arguments.
    pub fn bind_head(&mut self, descriptor: Value, head: Type) -> Type {
        let (bound, children) = split_head(head, self.params.len());
        let (mut args, mut rest) = (Vec::new(), descriptor);
        for _ in children {
            args.push(self.runtime("argument", &[rest]));
            rest = self.runtime("function", &[rest]);
        }
        self.params.extend(args.into_iter().rev());
        self.computed.push((bound, descriptor));
        bound
    }

    /// As [`Self::bind_head`], for a type that may also be a subclass of one with this head.
    pub fn bind_ancestor(&mut self, descriptor: Value, head: Type) -> Type {
        let number = self.head_number(head);
        let ancestor = self.runtime("ancestor", &[descriptor, number]);
        self.bind_head(ancestor, head)
    }

    /// Adds the descriptor for each parameter in a callee's `pattern`. Fails if the type cannot match it.
    pub(super) fn pass_parts(&mut self, pattern: Type, mut ty: Type, descriptors: &mut ValueList) -> bool {
        if is_abstract(pattern) {
            descriptors.push(self.descriptor(ty));
            return true;
        } else if pattern.is_concrete() && (ty.is_concrete() || is_abstract(ty)) {
            return ty == pattern || is_abstract(ty);
        }
        let (head, patterns) = split_head(pattern, 0);
        if is_abstract(ty) {
            let descriptor = self.descriptor(ty);
            ty = self.bind_head(descriptor, head);
        }
        let (own_head, parts) = split_head(ty, 0);
        own_head == head && std::iter::zip(patterns, parts).all(|(it, part)| self.pass_parts(it, part, descriptors))
    }

    pub fn descriptor(&mut self, ty: Type) -> Value {
        if let Some(&(_, known)) = self.computed.iter().find(|(computed, _)| *computed == ty) {
            return known;
        }
        let descriptor = match *ty.kind() {
            TypeKind::Param(index) => return self.params[index as usize],
            TypeKind::Member { base, name } => {
                let base = self.descriptor(base);
                self.apply(Job::Ask(Question::Associated(name)), &[base])
            }
            _ => {
                let (head, args) = split_head(ty, 0);
                let (fixed, open) = args.split_at(args.iter().take_while(|arg| arg.is_concrete()).count());
                let name = self.program.descriptors.node(head, fixed);
                let value = self.builder.value(Instruction::GlobalAddr { name, ty: descriptor_type() });
                let start = self.builder.value(Instruction::AddressToPointer { value, to: run_time_type() });
                open.iter().fold(start, |function, &arg| {
                    let argument = self.descriptor(arg);
                    self.runtime("apply", &[function, argument])
                })
            }
        };
        if !ty.is_concrete() {
            self.computed.push((ty, descriptor));
        }
        descriptor
    }

    pub fn head_number(&mut self, head: Type) -> Value {
        let number = self.program.descriptors.head_number(head);
        self.builder.integer(word(), number)
    }
}
