//! Shorthands for building, above all what is spelled in two ways: with and without ownership, or for structs and tuples.

use silo_ir::{Builder, Instruction, Ownership, Type, Value, ValueList};

pub trait Counting {
    /// A value with a count of its own.
    fn acquire(&mut self, value: Value) -> Value;
    /// Gives up a value's count.
    fn discard(&mut self, value: Value);
}

impl Counting for Builder<'_> {
    fn acquire(&mut self, value: Value) -> Value {
        if !self.func.has_ownership() && !self.declarations.is_trivial(self.type_of(value)) {
            self.push(Instruction::RetainValue { value });
        }
        self.copy(value)
    }

    fn discard(&mut self, value: Value) {
        if !self.func.has_ownership() && !self.declarations.is_trivial(self.type_of(value)) {
            self.push(Instruction::ReleaseValue { value });
        }
        self.destroy(value);
    }
}

pub trait Aggregates {
    fn aggregate(&mut self, ty: Type, parts: ValueList) -> Value;
    fn extract(&mut self, value: Value, field: u32) -> Value;
    /// All the parts, which own what the whole did.
    fn take_apart(&mut self, value: Value) -> ValueList;
    fn field_address(&mut self, address: Value, field: u32) -> Value;
}

impl Aggregates for Builder<'_> {
    fn aggregate(&mut self, ty: Type, parts: ValueList) -> Value {
        self.value(match ty.as_tuple() {
            Some(_) => Instruction::Tuple { ty, elements: parts },
            None => Instruction::Struct { ty, fields: parts },
        })
    }

    fn extract(&mut self, value: Value, field: u32) -> Value {
        self.value(match self.type_of(value).as_tuple() {
            Some(_) => Instruction::TupleExtract { value, field },
            None => Instruction::StructExtract { value, field },
        })
    }

    fn take_apart(&mut self, value: Value) -> ValueList {
        let ty = self.type_of(value);
        if self.func[value].ownership != Ownership::Owned {
            let count = self.declarations.field_types(ty).count() as u32;
            return (0..count).map(|field| self.extract(value, field)).collect();
        }
        let inst = self.push(match ty.as_tuple() {
            Some(_) => Instruction::DestructureTuple { value },
            None => Instruction::DestructureStruct { value },
        });
        ValueList::from_slice(&self.func[inst].results)
    }

    fn field_address(&mut self, address: Value, field: u32) -> Value {
        self.value(match self.type_of(address).pointee().and_then(Type::as_tuple) {
            Some(_) => Instruction::TupleElementAddr { address, field },
            None => Instruction::StructElementAddr { address, field },
        })
    }
}

/// The parts of a `struct` or `tuple` instruction.
pub fn aggregate_parts(instruction: &Instruction) -> Option<&[Value]> {
    match instruction {
        Instruction::Struct { fields: parts, .. } | Instruction::Tuple { elements: parts, .. } => Some(parts),
        _ => None,
    }
}

/// The operand and field of a `struct_extract` or `tuple_extract`.
pub fn extracted_field(instruction: &Instruction) -> Option<(Value, u32)> {
    match *instruction {
        Instruction::StructExtract { value, field } | Instruction::TupleExtract { value, field } => {
            Some((value, field))
        }
        _ => None,
    }
}

/// The operand and field of a `struct_element_addr` or `tuple_element_addr`.
pub fn addressed_field(instruction: &Instruction) -> Option<(Value, u32)> {
    use Instruction::{StructElementAddr, TupleElementAddr};
    match *instruction {
        StructElementAddr { address, field } | TupleElementAddr { address, field } => Some((address, field)),
        _ => None,
    }
}
