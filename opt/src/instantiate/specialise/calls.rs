//! Turns each way of naming generic code into a plain `function_ref` or `class_method`.

use silo_ir::{BuiltinOp, CaseTarget, Instruction, Method, Symbol, Type, TypeList, Value, sym};

use super::Specialiser;
use crate::instantiate::dispatch::{Message, Send};
use crate::instantiate::instances::{Instance, Template};
use crate::instantiate::needs::Need;
use crate::instantiate::{InstantiationError, Result, casts, reflection};

impl Specialiser<'_> {
    /// If the instruction names a function, builds a reference to its instance for these generic arguments.
    pub(super) fn resolve_callee(&mut self, reference: &Instruction, args: &[Type]) -> Result<Option<Value>> {
        let callee = match *reference {
            Instruction::FunctionRef { name, ty } => {
                let ty = self.declarations.specialise(ty, args);
                self.refer_to(Instance::function(name, args.iter().copied()), ty)
            }
            Instruction::WitnessMethod { conformer, method, .. } => self.refer_to_witness(conformer, method, args)?,
            Instruction::ClassMethod { receiver, method, ty } => {
                let receiver = self.value(receiver)?;
                let message = self.method_message(self.func[receiver].ty, method, args)?;
                self.look_up(receiver, method.owner, message, self.declarations.specialise(ty, args))
            }
            Instruction::OpenMethod { receiver, function, ty } => {
                let receiver = self.value(receiver)?;
                let message = Message::Opened { function, args: args.into() };
                self.look_up(receiver, sym!("Any"), message, self.declarations.specialise(ty, args))
            }
            _ => return Ok(None),
        };
        Ok(Some(callee))
    }

    /// Replaces the operands of an instruction by their clones, and makes a call of what stands for one.
    pub(super) fn with_concrete_operands(&mut self, mut instruction: Instruction) -> Result<Instruction> {
        let mut made = None;
        match &mut instruction {
            Instruction::Apply { callee, substitutions, .. }
            | Instruction::TryApply { callee, substitutions, .. }
            | Instruction::BeginApply { callee, substitutions, .. }
            | Instruction::PartialApply { callee, substitutions, .. } => {
                let args = std::mem::take(substitutions);
                if self.is_polymorphic(*callee) {
                    made = self.instantiate_callee(*callee, &args)?.map(|instance| (*callee, instance));
                }
            }
            Instruction::DynamicCast { value, to } => {
                let value = self.value(*value)?;
                let from = self.func[value].ty;
                return Ok(self.call_written(Template::Cast, &[from, *to], casts::signature(from, *to), &[value]));
            }
            Instruction::Builtin { op: BuiltinOp::CaseName, args, ty, .. } if args.len() == 1 => {
                return self.call_case_name(args[0], *ty);
            }
            Instruction::Builtin { op: BuiltinOp::CaseIndex, args, ty, .. } if args.len() == 1 => {
                return self.select_case_index(args[0], *ty);
            }
            Instruction::Builtin { op: BuiltinOp::VisitChildren, args, .. } if args.len() == 3 => {
                return self.call_visit_children(args[0], args[1], args[2]);
            }
            _ => {}
        }
        let mut outcome = Ok(());
        instruction.for_each_operand_mut(|operand| match made {
            Some((generic, instance)) if *operand == generic => *operand = instance,
            _ => match self.value(*operand) {
                Ok(clone) => *operand = clone,
                Err(error) => outcome = Err(error),
            },
        });
        outcome.map(|()| instruction)
    }

    fn instantiate_callee(&mut self, callee: Value, args: &[Type]) -> Result<Option<Value>> {
        let Some(mut reference) = self.frame.source.defining_instruction(callee).cloned() else { return Ok(None) };
        reference.for_each_type_mut(|ty| *ty = self.substitute(*ty));
        self.resolve_callee(&reference, args)
    }

    fn refer_to(&mut self, instance: Instance, ty: Type) -> Value {
        let (inst, callee) = self.place_trivial(Instruction::FunctionRef { name: instance.template.name(), ty }, ty);
        self.needs.push((inst, Need::Instance(instance)));
        callee
    }

    fn refer_to_witness(&mut self, conformer: Type, method: Method, args: &[Type]) -> Result<Value> {
        let Method { owner: protocol, selector } = method;
        let missing = || InstantiationError::new(format!("`{conformer}` has no witness for `{protocol}.{selector}`"));
        let witness = self.declarations.witness(conformer, protocol, selector).ok_or_else(missing)?;
        let function = self.module.functions.get(&witness.function).ok_or_else(missing)?;
        let own_args = args.iter().skip(1).copied();
        let args: TypeList = witness.args.into_iter().chain(own_args).collect();
        let ty = self.declarations.specialise(function.ty, &args);
        Ok(self.refer_to(Instance::function(witness.function, args), ty))
    }

    /// `args` end with the method's own generic arguments. Those of its class follow from the dynamic type.
    fn method_message(&self, receiver: Type, Method { selector, .. }: Method, args: &[Type]) -> Result<Message> {
        let class = receiver.instance().unwrap_or(receiver);
        let class = class.as_existential().and_then(|existential| existential.superclass).unwrap_or(class);
        let entries = self.declarations.ancestry(class).filter_map(|owner| {
            let function = self.module.vtable(owner)?.methods.get(&selector)?;
            let generics = self.module.functions.get(function)?.signature().generics.count as usize;
            let inherited = args.len().checked_sub(generics.checked_sub(owner.args().len())?)?;
            Some(Message::Method { root: owner, selector, args: args[inherited..].into() })
        });
        // A method that only subclasses have is abstract.
        let is_abstract =
            || args.is_empty() && self.module.vtables.values().any(|it| it.methods.contains_key(&selector));
        let message = entries
            .last()
            .or_else(|| is_abstract().then(|| Message::Method { root: class, selector, args: args.into() }));
        message.ok_or_else(|| InstantiationError::new(format!("`{class}` has no method `{selector}`")))
    }

    fn look_up(&mut self, receiver: Value, owner: Symbol, message: Message, ty: Type) -> Value {
        let (Message::Method { selector, .. } | Message::Opened { function: selector, .. }) = message;
        let method = Method { owner, selector };
        let (inst, callee) = self.place_trivial(Instruction::ClassMethod { receiver, method, ty }, ty);
        self.needs.push((inst, Need::Selector(Send { receiver: self.func[receiver].ty, message })));
        callee
    }

    fn call_written(&mut self, template: Template, generic_args: &[Type], ty: Type, args: &[Value]) -> Instruction {
        let callee = self.refer_to(Instance { template, args: generic_args.into() }, ty);
        Instruction::Apply { callee, substitutions: TypeList::new(), args: args.into() }
    }

    fn call_case_name(&mut self, value: Value, pointer: Type) -> Result<Instruction> {
        let value = self.value(value)?;
        let ty = self.func[value].ty;
        let call = self.call_written(
            Template::CaseName,
            &[ty],
            reflection::reader_signature(ty, Type::raw_pointer()),
            &[value],
        );
        let (_, text) = self.place_trivial(call, Type::raw_pointer());
        Ok(Instruction::UncheckedTrivialBitCast { value: text, to: pointer })
    }

    fn select_case_index(&mut self, value: Value, ty: Type) -> Result<Instruction> {
        let value = self.value(value)?;
        let numbers = self.declarations.case_numbers(self.func[value].ty);
        let literal = |case: u32| Instruction::IntegerLiteral { ty, value: case.into() };
        let cases: Vec<_> =
            numbers.map(|case| CaseTarget { case, target: self.place_trivial(literal(case), ty).1 }).collect();
        Ok(if cases.is_empty() { literal(0) } else { Instruction::SelectEnum { value, cases, default: None, ty } })
    }

    fn call_visit_children(&mut self, parent: Value, state: Value, visitor: Value) -> Result<Instruction> {
        let args = [self.value(parent)?, self.value(state)?];
        let (visitor, state) = match (self.frame.source.defining_instruction(visitor), self.func[args[1]].ty.pointee())
        {
            (Some(&Instruction::FunctionRef { name, ty }), Some(state)) if reflection::is_visitor(ty) => (name, state),
            _ => {
                return Err(InstantiationError::new("`visitChildren` takes an address and a generic function by name"));
            }
        };
        let parent = self.func[args[0]].ty;
        let ty = reflection::visit_children_signature(parent, state);
        Ok(self.call_written(Template::VisitChildren(visitor), &[parent, state], ty, &args))
    }
}
