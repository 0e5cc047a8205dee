//! Values that are the same on every run of the code that makes them.

use silo_ir::analysis::Uses;
use silo_ir::{Builder, BuiltinOp, Function, Instruction, StoreQualifier, Type, Value};

use crate::analysis::underlying;

/// Deeper values are built where they stand, from shared parts.
const DEEPEST: u32 = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An instruction with placeholders for its operands, and the constants that they are.
    Made(Instruction, Vec<Constant>),
    Boxed(Box<Constant>),
    /// A full buffer of this class.
    Buffer(Type, Vec<Constant>),
}

pub struct Evaluator<'a> {
    pub func: &'a Function,
    pub uses: &'a Uses,
    /// A block parameter, and the argument to take it for.
    pub choice: Option<(Value, Value)>,
}

impl Evaluator<'_> {
    /// Fails with the first part that is not constant.
    pub fn evaluate(&self, value: Value) -> Result<Constant, Value> {
        self.at_depth(value, 0)
    }

    fn at_depth(&self, value: Value, depth: u32) -> Result<Constant, Value> {
        let Self { func, uses, choice } = *self;
        let source = underlying(func, value);
        if let Some((_, argument)) = choice.filter(|choice| choice.0 == source) {
            return Self { func, uses, choice: None }.at_depth(argument, depth);
        }
        let instruction = func.defining_instruction(source).filter(|_| depth < DEEPEST).ok_or(source)?;
        let inner = |part: Value| self.at_depth(part, depth + 1);
        if let Instruction::AllocBox { .. } = instruction {
            return Ok(Constant::Boxed(inner(filling(func, uses, value).ok_or(source)?)?.into()));
        } else if !is_repeatable(instruction) {
            return Err(source);
        }
        let parts = instruction.operands().into_iter().map(inner).collect::<Result<_, _>>()?;
        let mut instruction = instruction.clone();
        instruction.for_each_operand_mut(|operand| *operand = Value::placeholder());
        Ok(Constant::Made(instruction, parts))
    }
}

impl Constant {
    /// Each object in it is immortal.
    pub fn build(&self, builder: &mut Builder<'_>) -> Value {
        match self {
            Self::Made(instruction, parts) => {
                let (mut instruction, mut parts) = (instruction.clone(), parts.iter());
                instruction.for_each_operand_mut(|operand| {
                    *operand = parts.next().expect("each operand has a part").build(builder)
                });
                builder.value(instruction)
            }
            Self::Boxed(content) => {
                let content = content.build(builder);
                let value = builder.value(Instruction::AllocBox { ty: builder.type_of(content).boxed() });
                let address = builder.value(Instruction::ProjectBox { value });
                builder.store(content, address, StoreQualifier::Init);
                make_immortal(builder, value)
            }
            Self::Buffer(ty, elements) => {
                let buffer = build_buffer(builder, *ty, elements);
                make_immortal(builder, buffer)
            }
        }
    }
}

fn make_immortal(builder: &mut Builder<'_>, object: Value) -> Value {
    builder.operate(BuiltinOp::MakeImmortal, &[object], Type::unit());
    object
}

/// Whether an instruction may run at any time, and always gives the same for the same operands. The two builtins make
/// the words of a string literal.
fn is_repeatable(instruction: &Instruction) -> bool {
    use Instruction::*;
    matches!(instruction, IntegerLiteral { .. } | FloatLiteral { .. } | StringLiteral { .. } | EmptyRef { .. })
        || matches!(instruction, Struct { .. } | Tuple { .. } | Enum { .. } | ValueToBridgeObject { .. })
        || matches!(instruction, Builtin { op: BuiltinOp::Or | BuiltinOp::BitCast, .. })
}

/// The value that fills a new box, if nothing else is done with it before it goes into an enum.
fn filling(func: &Function, uses: &Uses, cell: Value) -> Option<Value> {
    let [first, second] = uses.of(cell) else { return None };
    let projection = match (&func[first.inst].instruction, &func[second.inst].instruction) {
        (Instruction::ProjectBox { .. }, Instruction::Enum { .. }) => first.inst,
        _ => return None,
    };
    let store = uses.single_user(func.result(projection))?.inst;
    if let Instruction::Store { value, .. } = func[store].instruction { Some(value) } else { None }
}

fn build_buffer(builder: &mut Builder<'_>, ty: Type, elements: &[Constant]) -> Value {
    let declarations = builder.declarations;
    let (integer, element) =
        declarations.field_type(ty, 0).zip(declarations.tail_type(ty)).expect("a buffer has a count and a tail");
    let count = builder.integer(integer, elements.len() as i64);
    let buffer = builder.value(Instruction::AllocRef { ty, tail_count: Some(count) });
    let object = builder.value(Instruction::BeginBorrow { value: buffer });
    for field in [0, 1] {
        let address = builder.value(Instruction::RefElementAddr { object, field });
        builder.store(count, address, StoreQualifier::Init);
    }
    let start = builder.value(Instruction::RefTailAddr { object, element });
    for (index, constant) in (0..).zip(elements) {
        let (value, index) = (constant.build(builder), builder.integer(integer, index));
        let address = builder.value(Instruction::IndexAddr { address: start, index });
        builder.store(value, address, StoreQualifier::Init);
    }
    builder.push(Instruction::EndBorrow { value: object });
    buffer
}
