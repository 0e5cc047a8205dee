//! The members of `Builtin`, each of which is an instruction or two.

use silo_ir::{
    BuiltinOp, BuiltinShape, BuiltinType, Instruction, LoadQualifier, Ownership, StoreQualifier, Symbol, Type,
    TypeKind, TypeList, Value, ValueList, sym,
};

use super::cleanup::Managed;
use super::emitter::Emitter;
use super::entity::{Callable, Callee, Entity, Opening};
use crate::typed::{Expr, ExprKind, FuncId, StorageId, Use};

impl<'a> Emitter<'a> {
    pub fn builtin(&mut self, name: Symbol, usage: &'a Use<FuncId>, ty: Type) -> Managed {
        let substitutions = self.types(&usage.substitutions);
        match (name.as_str(), BuiltinOp::from_name(name.as_str())) {
            ("condFail", _) => self.cond_fail(&usage.args),
            ("open", _) => self.open(&usage.args),
            (_, Some(op)) => self.primitive(op, substitutions, &usage.args, ty),
            (name, None) => {
                let args = self.arguments(&usage.args);
                let result = self.memory_builtin(name, &args, &substitutions, ty);
                let result = result.or_else(|| self.counting_builtin(name, &args, ty));
                let result = result.or_else(|| self.cast_builtin(name, &args, ty));
                result.unwrap_or_else(|| self.unsupported(format_args!("'Builtin.{name}'"), ty))
            }
        }
    }

    fn cond_fail(&mut self, args: &'a [Expr]) -> Managed {
        let [condition, Expr { kind: ExprKind::String { text, .. }, .. }] = args else {
            return self.unsupported("'Builtin.condFail' with a message that is not a literal", Type::unit());
        };
        let condition = self.expression(condition).value;
        self.effect(Instruction::CondFail { condition, message: Some(*text) })
    }

    /// Calls a generic function with the payload of an existential.
    fn open(&mut self, args: &'a [Expr]) -> Managed {
        let [value, state, Expr { kind: ExprKind::GenericFunction(visitor), .. }] = args else {
            return self.unsupported("'Builtin.open' without the name of a generic function", Type::unit());
        };
        // The type that it has before it becomes `Any` may hold fewer others.
        let existential = if let ExprKind::Convert(existential) = &value.kind { existential } else { value };
        let opened = Type::new(TypeKind::Opened { id: sym!("payload"), existential: value.ty });
        let opening = Some(Opening { position: 0, result: Type::unit() });
        let callee = Callee { opening, ..Callee::direct(Callable::Func(*visitor), [opened][..].into()) };
        let args = self.arguments([existential, state]);
        self.invoke(&callee, &args, false)
    }

    fn effect(&mut self, instruction: Instruction) -> Managed {
        self.push(instruction);
        self.unit()
    }

    /// The `builtin` instruction.
    fn primitive(&mut self, op: BuiltinOp, mut substitutions: TypeList, args: &'a [Expr], ty: Type) -> Managed {
        use BuiltinOp::*;
        // Such arguments only name a type.
        let operands = match op {
            _ if op.shape() == BuiltinShape::TypeQuery => &[],
            CopyArray | MoveArray | DestroyArray => &args[1..],
            VisitChildren => &args[..2],
            _ => args,
        };
        if operands.len() == args.len() {
            substitutions.clear();
        }
        let mut operands: ValueList = self.arguments(operands).iter().map(|operand| operand.value).collect();
        if let Some(&ExprKind::GenericFunction(visitor)) = args.last().map(|last| &last.kind) {
            operands.push(self.function_ref(Entity::Callable(Callable::Func(visitor))));
        }
        let diverges = matches!(op, Fatal | Trap);
        let result = self.add_managed(Instruction::Builtin {
            op,
            substitutions,
            args: operands,
            ty: if diverges { Type::unit() } else { ty },
        });
        if diverges { self.diverge(ty) } else { result }
    }

    fn diverge(&mut self, ty: Type) -> Managed {
        self.unreachable();
        self.undef(ty)
    }

    /// The memory that one of `Builtin`'s subscripts stands for.
    pub fn builtin_subscript(&mut self, usage: &'a Use<StorageId>, ty: Type) -> Value {
        match self.arguments(&usage.args)[..] {
            [index, buffer] => self.element_address(index, buffer, ty),
            ref pointer => self.pointed_to(pointer[0], ty),
        }
    }

    fn pointed_to(&mut self, pointer: Managed, ty: Type) -> Value {
        self.add(Instruction::PointerToAddress { value: pointer.value, to: ty.address() })
    }

    fn tail_address(&mut self, buffer: Managed, element: Type) -> Value {
        let object = self.borrow(buffer.value);
        self.add(Instruction::RefTailAddr { object, element })
    }

    fn element_address(&mut self, index: Managed, buffer: Managed, element: Type) -> Value {
        let address = self.tail_address(buffer, element);
        self.add(Instruction::IndexAddr { address, index: index.value })
    }

    fn memory_builtin(&mut self, name: &str, args: &[Managed], types: &[Type], ty: Type) -> Option<Managed> {
        let initialise = |emitter: &mut Self, value, address| {
            emitter.store(value, address, StoreQualifier::Init);
            emitter.unit()
        };
        Some(match (name, args) {
            ("unreachable", []) => self.diverge(ty),
            ("offset", &[pointer, index]) => {
                self.add_managed(Instruction::IndexRawPointer { pointer: pointer.value, index: index.value })
            }
            ("addressOf", &[address]) => {
                self.add_managed(Instruction::AddressToPointer { value: address.value, to: Type::raw_pointer() })
            }
            ("load" | "take", &[pointer]) => {
                let address = self.pointed_to(pointer, ty);
                self.load_managed(address, if name == "load" { LoadQualifier::Copy } else { LoadQualifier::Take })
            }
            ("initialize", &[value, pointer]) => {
                let address = self.pointed_to(pointer, types[0]);
                initialise(self, value, address)
            }
            ("destroy", &[_, pointer]) => {
                let address = self.pointed_to(pointer, types[0]);
                self.effect(Instruction::DestroyAddr { address })
            }
            ("allocWithTailElements", &[_, count]) => {
                self.add_managed(Instruction::AllocRef { ty, tail_count: Some(count.value) })
            }
            ("emptyRef", [_]) => self.add_managed(Instruction::EmptyRef { ty }),
            ("tailAddress", &[buffer, _]) => {
                let value = self.tail_address(buffer, types[1]);
                self.add_managed(Instruction::AddressToPointer { value, to: Type::raw_pointer() })
            }
            ("takeElement", &[index, buffer]) => {
                let address = self.element_address(index, buffer, ty);
                self.load_managed(address, LoadQualifier::Take)
            }
            ("initializeElement", &[value, index, buffer]) => {
                let address = self.element_address(index, buffer, types[1]);
                initialise(self, value, address)
            }
            _ => return None,
        })
    }

    fn counting_builtin(&mut self, name: &str, args: &[Managed], ty: Type) -> Option<Managed> {
        let &[operand] = args else { return None };
        Some(match name {
            "isUnique" => {
                let is_unique = self.add_managed(Instruction::IsUnique { address: operand.value });
                self.aggregate(ty, &[is_unique])
            }
            "fixLifetime" => self.effect(Instruction::FixLifetime { value: operand.value }),
            "retain" => {
                let value = self.take(operand);
                self.effect(Instruction::EndLifetime { value })
            }
            "release" => {
                let value = self.borrow(operand.value);
                let value = self.add(Instruction::UncheckedOwnershipConversion { value, to: Ownership::Owned });
                self.effect(Instruction::DestroyValue { value })
            }
            _ => return None,
        })
    }

    fn cast_builtin(&mut self, name: &str, args: &[Managed], to: Type) -> Option<Managed> {
        let (&operand, rest) = args.split_first()?;
        let value = operand.value;
        Some(match (name, rest) {
            ("typeOf", []) => self.add_managed(Instruction::ValueMetatype { ty: to, value }),
            ("reinterpretCast", []) => self.reinterpret(operand, to),
            ("castReference" | "castToNativeObject" | "castFromNativeObject", []) => {
                self.forwarding(operand, |value| Instruction::UncheckedRefCast { value, to })
            }
            ("bridgeToRawPointer", []) => self.add_managed(Instruction::RefToRawPointer { value, to }),
            ("bridgeFromRawPointer", []) => self.add_managed(Instruction::RawPointerToRef { value, to }),
            ("castToBridgeObject", [bits]) => {
                self.forwarding(operand, |value| Instruction::RefToBridgeObject { value, bits: bits.value })
            }
            ("castReferenceFromBridgeObject", []) => {
                self.forwarding(operand, |value| Instruction::BridgeObjectToRef { value, to })
            }
            ("castBitPatternFromBridgeObject", []) => self.add_managed(Instruction::BridgeObjectToWord { value, to }),
            ("valueToBridgeObject", []) => self.add_managed(Instruction::ValueToBridgeObject { value }),
            _ => return None,
        })
    }

    /// The cheapest cast that the two types allow. Instantiation chooses again for generic ones.
    fn reinterpret(&mut self, operand: Managed, to: Type) -> Managed {
        let is_reference = |ty: Type| {
            let ty = ty.wrapped().unwrap_or(ty);
            self.is_class(ty) || ty == Type::builtin(BuiltinType::NativeObject)
        };
        let value = operand.value;
        if is_reference(self.type_of(value)) && is_reference(to) {
            self.forwarding(operand, |value| Instruction::UncheckedRefCast { value, to })
        } else if self.is_trivial(to) {
            self.add_managed(Instruction::UncheckedTrivialBitCast { value, to })
        } else {
            self.add_managed(Instruction::UncheckedBitwiseCast { value, to })
        }
    }
}
