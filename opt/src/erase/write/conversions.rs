//! Takes a value from one representation of its type to another.
//!
//! A uniform word holds an instance of a class as it is, a struct with one field as it would that field, and any other
//! value in a box. An existential cannot hold a `{ var T }`, so that lies in a tuple of one element.

use silo_ir::{
    CaseTarget, FunctionAttributes, FunctionType, Instruction, LoadQualifier, Parameter, ParameterConvention,
    StoreQualifier, Type, TypeClass, TypeKind, TypeList, Value,
};
use smallvec::smallvec;

use super::Writer;
use crate::edit::Aggregates;
use crate::erase::jobs::Job;

impl Writer<'_, '_> {
    /// Consumes the value if it is owned, and gives an owned one.
    pub fn taken_as(&mut self, value: Value, to: Type) -> Value {
        let converted = self.convert(value, to);
        if self.is_owned(converted) { converted } else { self.builder.copy(converted) }
    }

    /// Leaves the value alone, and gives one that need not be ended.
    pub fn viewed_as(&mut self, value: Value, to: Type) -> Value {
        if self.builder.type_of(value) == to {
            return value;
        }
        let view = self.borrow(value);
        let converted = self.convert(view, to);
        self.lend(converted)
    }

    /// The one field of a struct that shares its uniform word with that field.
    pub fn wrapped_field(&self, ty: Type) -> Option<Type> {
        let declarations = self.builder.declarations;
        let is_wrapper = declarations.type_class(ty) == TypeClass::Struct
            && declarations.scalar(ty).is_none()
            && declarations.field_type(ty, 1).is_none();
        declarations.field_type(ty, 0).filter(|field| is_wrapper && !matches!(field.kind(), TypeKind::Reference { .. }))
    }

    /// What lies at an address within the box of a value, if the value is sure to have a box of its own.
    pub fn box_content(&self, ty: Type) -> Option<Type> {
        let declarations = self.builder.declarations;
        let is_word = ty == Type::uniform() || declarations.class(ty).is_some() || declarations.may_be_immediate(ty);
        let is_wrapped = self.wrapped_field(ty).or(ty.box_content()).is_some();
        (!is_word && !is_wrapped).then(|| self.program.types.boxed_form(ty))
    }

    /// Consumes the value if it is owned. The result may be owned even if it is not.
    fn convert(&mut self, value: Value, to: Type) -> Value {
        let from = self.builder.type_of(value);
        match () {
            () if from == to => value,
            () if to == Type::uniform() => self.boxed(value),
            () if from == Type::uniform() => self.unboxed(value, to),
            () if from.as_function().is_some() && to.as_function().is_some() => self.convert_closure(value, to),
            () => self.call_conversion(value, to),
        }
    }

    /// The types differ in whether they may escape, or else one is a block's and has the real signature.
    fn convert_closure(&mut self, mut value: Value, to: Type) -> Value {
        let from = self.builder.type_of(value);
        let parts = |ty: Type| ty.as_function().into_iter().flat_map(FunctionType::types);
        if !parts(from).eq(parts(to)) {
            let (callee, args) = (self.refer_to(Job::Adapt(from, to)), [self.taken_as(value, from)][..].into());
            let (substitutions, callee_guaranteed, on_stack) = (TypeList::new(), true, false);
            value = self.builder.value(Instruction::PartialApply {
                callee,
                substitutions,
                args,
                callee_guaranteed,
                on_stack,
            });
        }
        self.builder.value(Instruction::ConvertFunction { value, to })
    }

    pub(super) fn adapter(&mut self) {
        let mut arguments = self.arguments();
        let closure = arguments.pop().expect("an adapter captures a closure");
        self.forward(closure, arguments);
    }

    fn boxed(&mut self, value: Value) -> Value {
        let (from, to) = (self.builder.type_of(value), Type::uniform());
        if self.wrapped_field(from).is_some() {
            let field = self.builder.take_apart(value)[0];
            self.convert(field, to)
        } else if self.builder.declarations.class(from).is_some() {
            self.builder.value(Instruction::InitExistentialRef { value, to })
        } else {
            let mut value = self.taken_as(value, self.program.types.boxed_form(from));
            if from.box_content().is_some() {
                value = self.builder.aggregate(Type::tuple([from]), smallvec![value]);
            }
            self.builder.value(Instruction::InitExistentialValue { value, to })
        }
    }

    fn unboxed(&mut self, value: Value, to: Type) -> Value {
        let (declarations, form) = (self.builder.declarations, self.program.types.boxed_form(to));
        if let Some(field) = self.wrapped_field(to) {
            let fields = [self.convert(value, field)][..].into();
            self.builder.value(Instruction::Struct { ty: to, fields })
        } else if declarations.class(to).is_some() {
            self.builder.value(Instruction::OpenExistentialRef { value, to })
        } else if !self.is_owned(value) && to.box_content().is_some() {
            let tuple = self.builder.value(Instruction::OpenExistentialValue { value, to: Type::tuple([to]) });
            self.builder.extract(tuple, 0)
        } else if !self.is_owned(value) {
            let content = self.builder.value(Instruction::OpenExistentialValue { value, to: form });
            self.convert(content, to)
        } else if declarations.is_trivial(form) {
            self.copied_out(value, to)
        } else {
            self.call_conversion(value, to)
        }
    }

    /// Consumes a box, and gives its content.
    fn copied_out(&mut self, boxed: Value, to: Type) -> Value {
        let view = self.builder.value(Instruction::BeginBorrow { value: boxed });
        let content = self.taken_as(view, to);
        self.builder.push(Instruction::EndBorrow { value: view });
        self.builder.destroy(boxed);
        content
    }

    fn call_conversion(&mut self, value: Value, to: Type) -> Value {
        let convention =
            if self.is_owned(value) { ParameterConvention::Owned } else { ParameterConvention::Guaranteed };
        self.apply(Job::Convert(Parameter::new(self.builder.type_of(value), convention), to), &[value])
    }

    /// The body of a conversion that takes more than an instruction or two.
    pub(super) fn conversion(&mut self, to: Type) {
        self.builder.func.attributes |= FunctionAttributes::ERASED;
        let (value, types) = (self.arguments()[0], self.program.types);
        let from = self.builder.type_of(value);
        let converted = match self.builder.declarations.type_class(from) {
            _ if from == Type::uniform() => self.copied_out(value, to),
            _ if from.box_content().is_some() && to.box_content().is_some() => self.convert_box(value, to),
            // Only a branch that a test of types rules out can ask for this.
            _ if types.boxed_form(from) != types.boxed_form(to) => return self.unreachable(),
            TypeClass::Enum => return self.convert_enum(value, to),
            _ => self.convert_fields(value, to),
        };
        self.return_value(converted);
    }

    fn convert_fields(&mut self, value: Value, ty: Type) -> Value {
        let fields = self.builder.take_apart(value).into_iter().zip(self.builder.declarations.field_types(ty));
        let parts = fields.map(|(field, to)| self.taken_as(field, to)).collect();
        self.builder.aggregate(ty, parts)
    }

    fn convert_enum(&mut self, value: Value, ty: Type) {
        let (from, declarations) = (self.builder.type_of(value), self.builder.declarations);
        let cases: Vec<_> = declarations
            .case_numbers(ty)
            .map(|case| CaseTarget { case, target: self.builder.func.add_block() })
            .collect();
        self.builder.push(Instruction::SwitchEnum { value, cases: cases.clone(), default: None });
        for CaseTarget { case, target } in cases {
            self.builder.switch_to(target);
            let payload = declarations.payload_type(from, case).zip(declarations.payload_type(ty, case));
            let payload = payload.map(|(held, wanted)| {
                let payload = self.builder.param(target, held, self.builder.func[value].ownership);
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
        self.builder.destroy(value);
        let boxed = self.builder.value(Instruction::AllocBox { ty });
        let destination = self.builder.value(Instruction::ProjectBox { value: boxed });
        self.store(content, destination, StoreQualifier::Init);
        boxed
    }
}
