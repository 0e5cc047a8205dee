//! The functions that join code which holds its values in different ways.

use silo_ir::{
    CaseTarget, FunctionAttributes, Instruction, LoadQualifier, Ownership, StoreQualifier, Type, TypeClass, Value,
    ValueList,
};

use super::Job;
use super::instance::{Callable, Instance};
use super::representation::opaque;
use super::writer::Writer;
use crate::instantiate::nominal_args;

impl Writer<'_, '_> {
    /// The body of a conversion between two representations of one type.
    pub fn convert(&mut self, from: Type, to: Type) {
        let (value, types, declarations) = (self.arguments()[0], self.program.types, self.builder.declarations);
        // A value of one word is boxed in place, where passes can cancel that against its unboxing.
        if ![from, to].into_iter().any(|ty| declarations.scalar(ty).is_some() || declarations.class(ty).is_some()) {
            self.builder.func.attributes |= FunctionAttributes::NO_INLINE;
        }
        let converted = match declarations.type_class(from) {
            _ if to == opaque() => {
                let value = self.taken_as(value, types.boxed_form(from));
                self.builder.value(Instruction::InitExistentialValue { value, to })
            }
            _ if from == opaque() => {
                self.builder.value(Instruction::OpenExistentialValue { value, to: types.boxed_form(to) })
            }
            TypeClass::Function if to.as_function().is_some() => {
                self.builder.value(Instruction::ConvertFunction { value, to })
            }
            _ if from.box_content().is_some() && to.box_content().is_some() => self.convert_box(value, to),
            // Only a branch that a test of types rules out can ask for this.
            _ if types.boxed_form(from) != types.boxed_form(to) => return self.trap("a value has an impossible type"),
            TypeClass::Enum => return self.convert_enum(value, to),
            _ => self.convert_parts(value, to),
        };
        self.return_value(converted);
    }

    fn convert_parts(&mut self, value: Value, ty: Type) -> Value {
        let is_tuple = ty.as_tuple().is_some();
        let mut parts = ValueList::new();
        for (field, to) in (0..).zip(self.builder.declarations.field_types(ty)) {
            let extract = match is_tuple {
                true => Instruction::TupleExtract { value, field },
                false => Instruction::StructExtract { value, field },
            };
            let part = self.builder.value(extract);
            parts.push(self.taken_as(part, to));
        }
        self.builder.value(match is_tuple {
            true => Instruction::Tuple { ty, elements: parts },
            false => Instruction::Struct { ty, fields: parts },
        })
    }

    fn convert_enum(&mut self, value: Value, ty: Type) {
        let (from, declarations) = (self.builder.type_of(value), self.builder.declarations);
        let count = declarations.cases(ty).map_or(0, <[_]>::len) as u32;
        let cases: Vec<_> = (0..count).map(|case| CaseTarget { case, target: self.builder.func.add_block() }).collect();
        self.builder.push(Instruction::SwitchEnum { value, cases: cases.clone(), default: None });
        for CaseTarget { case, target } in cases {
            self.builder.switch_to(target);
            let payload = declarations.payload_type(from, case).zip(declarations.payload_type(ty, case));
            let payload = payload.map(|(held, wanted)| {
                let payload = self.builder.param(target, held, Ownership::Guaranteed);
                self.taken_as(payload, wanted)
            });
            let converted = self.builder.value(Instruction::Enum { ty, case, payload });
            self.return_value(converted);
        }
    }

    /// Only the box of an indirect case is converted, and that never changes.
    fn convert_box(&mut self, value: Value, ty: Type) -> Value {
        let source = self.builder.value(Instruction::ProjectBox { value });
        let content = self.builder.load(source, LoadQualifier::Copy);
        let boxed = self.builder.value(Instruction::AllocBox { ty });
        let destination = self.builder.value(Instruction::ProjectBox { value: boxed });
        self.store(content, destination, StoreQualifier::Init);
        boxed
    }

    /// The body of the function that a closure of this instance runs.
    pub fn closure_entry(&mut self, instance: Instance) {
        let callee = self.refer_to(Job::Instance(instance));
        self.forward(callee, self.arguments());
    }

    /// The body of what destruction calls for a class, whose generic arguments it finds in the object.
    pub fn deinit(&mut self, head: Type, body: Callable) {
        let object = self.builder.value(Instruction::InitExistentialRef { value: self.arguments()[0], to: opaque() });
        let (dynamic, number) = (self.runtime("dynamic_type", &[object]), self.head_number(head));
        let own = self.runtime("ancestor", &[dynamic, number]);
        let class = self.bind_head(own, head);
        self.forward_to(body, nominal_args(class), &[object]);
    }

    /// The body of an instance that must first find out the head of one of its generic arguments.
    pub fn dispatch(&mut self, instance: &Instance, position: usize) {
        let arguments = self.take_params(instance.params);
        let subject = self.type_value(instance.args[position]);
        let cell = self.cell_of(instance.args[position]);
        let heads = self.program.heads(cell, |program, head| program.admits(instance.callable, position, head));
        self.switch_on_head(subject, heads, |writer, known| {
            let mut args = instance.args.clone();
            args[position] = known;
            writer.forward_to(instance.callable, &args, &arguments);
        });
        self.trap(&format!("not supported: `{}` for this type when generics are erased", instance.callable.name()));
    }

    pub fn forward_to(&mut self, callable: Callable, generic_args: &[Type], args: &[Value]) {
        match self.generic_callee(callable, generic_args) {
            Some((callee, types)) => self.forward(callee, args.iter().copied().chain(types)),
            None => self.trap("a type does not meet a requirement"),
        }
    }

    /// Writes a case for each head, which must end its block, and goes on where the type has none of them.
    pub fn switch_on_head(&mut self, subject: Value, heads: Vec<Type>, mut case: impl FnMut(&mut Self, Type)) {
        // All callers share one switch, as they share one body.
        self.builder.func.attributes |= FunctionAttributes::NO_INLINE;
        let value = self.runtime("head", &[subject]);
        let cases: Vec<_> =
            heads.iter().map(|&head| (self.program.head_number(head), self.builder.func.add_block())).collect();
        let default = self.builder.func.add_block();
        self.builder.push(Instruction::SwitchInteger { value, cases: cases.clone(), default });
        for (head, (_, block)) in heads.into_iter().zip(cases) {
            self.builder.switch_to(block);
            let known = self.bind_head(subject, head);
            case(self, known);
        }
        self.builder.switch_to(default);
    }
}
