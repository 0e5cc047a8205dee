//! Adds instructions to a function, working out the types and ownership of their results.

use crate::{
    Attributes, Block, BuiltinOp, Declarations, Edge, Function, Inst, InstData, Instruction, LoadQualifier, Location,
    Ownership, StoreQualifier, Type, TypeList, Value,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    End(Block),
    Before(Inst),
}

impl Function {
    /// The position in front of a block's instructions.
    pub fn start_of(&self, block: Block) -> Position {
        self.first_inst(block).map_or(Position::End(block), Position::Before)
    }
}

/// Building an ill-typed instruction is a fault in the compiler, and panics.
pub struct Builder<'a> {
    pub func: &'a mut Function,
    pub declarations: &'a Declarations,
    pub position: Position,
    /// Given to each new instruction.
    pub location: Option<Location>,
}

impl<'a> Builder<'a> {
    pub fn at_end(func: &'a mut Function, declarations: &'a Declarations, block: Block) -> Self {
        Self { func, declarations, position: Position::End(block), location: None }
    }

    /// Builds in front of `inst`, with its location.
    pub fn before(func: &'a mut Function, declarations: &'a Declarations, inst: Inst) -> Self {
        let location = func[inst].location;
        Self { func, declarations, position: Position::Before(inst), location }
    }

    /// Gives a declaration its entry block, with a parameter for each argument, and builds there.
    pub fn with_entry(func: &'a mut Function, declarations: &'a Declarations) -> Self {
        let entry = func.add_block();
        let mut builder = Self::at_end(func, declarations, entry);
        for argument in builder.func.signature().arguments() {
            builder.param(entry, argument.argument_type(), argument.convention.ownership());
        }
        builder
    }

    pub fn switch_to(&mut self, block: Block) {
        self.position = Position::End(block);
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.func[value].ty
    }

    /// Adds a block parameter, which has `ownership` unless its type is trivial.
    pub fn param(&mut self, block: Block, ty: Type, ownership: Ownership) -> Value {
        let ownership = ownership.for_type(ty, self.func, self.declarations);
        self.func.add_param(block, ty, ownership)
    }

    pub fn push(&mut self, instruction: Instruction) -> Inst {
        let types = instruction.result_types(self.func, self.declarations).unwrap_or_else(|fault| {
            panic!("cannot build `{}` in `{}`: {fault}", instruction.declaration().name, self.func.name)
        });
        let inst = self.func.create_inst(InstData::new(instruction, self.location));
        for ty in types {
            let ownership = self.func[inst].instruction.result_ownership(ty, self.func, self.declarations);
            self.func.add_result(inst, ty, ownership);
        }
        match self.position {
            Position::End(block) => self.func.insert(inst, block, None),
            Position::Before(next) => {
                let block = self.func.block_of(next).expect("the position is in a block");
                self.func.insert(inst, block, Some(next));
            }
        }
        inst
    }

    /// Adds an instruction and gives its one result.
    pub fn value(&mut self, instruction: Instruction) -> Value {
        self.value_with(Attributes::empty(), instruction)
    }

    pub fn value_with(&mut self, attributes: Attributes, instruction: Instruction) -> Value {
        let inst = self.push(instruction);
        self.func[inst].attributes = attributes;
        self.func.result(inst)
    }

    pub fn unit(&mut self) -> Value {
        self.value(Instruction::Tuple { ty: Type::unit(), elements: Default::default() })
    }

    pub fn integer(&mut self, ty: Type, value: i64) -> Value {
        self.value(Instruction::IntegerLiteral { ty, value })
    }

    pub fn operate(&mut self, op: BuiltinOp, args: &[Value], ty: Type) -> Value {
        self.value(Instruction::operation(op, args, ty))
    }

    pub fn refer_to(&mut self, function: &Function) -> Value {
        self.value(Instruction::FunctionRef { name: function.name, ty: function.ty })
    }

    /// Calls a function value that is not generic and does not throw.
    pub fn apply(&mut self, callee: Value, args: &[Value]) -> Value {
        self.value(Instruction::Apply { callee, substitutions: TypeList::new(), args: args.into() })
    }

    /// Calls a function that does not throw, by name.
    pub fn call(&mut self, function: &Function, substitutions: &[Type], args: &[Value]) -> Value {
        let callee = self.refer_to(function);
        self.value(Instruction::Apply { callee, substitutions: substitutions.into(), args: args.into() })
    }

    /// Branches to one of two blocks that have no parameters.
    pub fn branch(&mut self, condition: Value, on_true: Block, on_false: Block) -> Inst {
        self.push(Instruction::CondBr { condition, on_true: Edge::new(on_true, []), on_false: Edge::new(on_false, []) })
    }

    /// Branches to two new blocks, and gives first the one where the condition holds.
    pub fn fork(&mut self, condition: Value) -> [Block; 2] {
        let blocks @ [on_true, on_false] = [(); 2].map(|()| self.func.add_block());
        self.branch(condition, on_true, on_false);
        blocks
    }

    pub fn jump(&mut self, block: Block, args: impl IntoIterator<Item = Value>) -> Inst {
        self.push(Instruction::Br { target: Edge::new(block, args) })
    }

    /// In ownership SSA, an owned copy of a value. One without ownership is its own copy.
    pub fn copy(&mut self, value: Value) -> Value {
        if self.func[value].ownership == Ownership::None { value } else { self.value(Instruction::CopyValue { value }) }
    }

    /// In ownership SSA, ends the life of a value if it is owned.
    pub fn destroy(&mut self, value: Value) {
        if self.func[value].ownership == Ownership::Owned {
            self.push(Instruction::DestroyValue { value });
        }
    }

    /// Loads with `qualifier`, or with the one that a trivial type or a function without ownership calls for.
    pub fn load(&mut self, address: Value, qualifier: LoadQualifier) -> Value {
        let qualifier = match self.func.has_ownership() {
            false => LoadQualifier::Unqualified,
            true if self.holds_trivial(address) => LoadQualifier::Trivial,
            true => qualifier,
        };
        self.value(Instruction::Load { address, qualifier })
    }

    /// Stores with `qualifier`, adjusted as for [`Self::load`].
    pub fn store(&mut self, value: Value, address: Value, qualifier: StoreQualifier) -> Inst {
        let qualifier = match self.func.has_ownership() {
            false => StoreQualifier::Unqualified,
            true if self.holds_trivial(address) => StoreQualifier::Trivial,
            true => qualifier,
        };
        self.push(Instruction::Store { value, address, qualifier })
    }

    fn holds_trivial(&self, address: Value) -> bool {
        self.type_of(address).pointee().is_some_and(|ty| self.declarations.is_trivial(ty))
    }
}
