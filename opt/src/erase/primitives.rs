//! Moves each operation on the real bits of a generic type into a function of its own, so that the body around it can
//! serve all types.
//!
//! ```text
//! %one = integer_literal $S.Element, 1      =>     %one = apply @"literal 1"<S.Element>()
//! ```
//!
//! The operators of the integer types stay whole, since they are no more than such operations and are inlined.

use rustc_hash::FxHashMap;
use silo_ir::{
    Builder, BuiltinOp, Contains, Declarations, Function, FunctionAttributes, FunctionType, Generics, Inst,
    Instruction, Module, OrderedSet, Parameter, ParameterConvention, Representation, Symbol, Type, TypeList,
};

use super::needs::{handles_buffer, real_layouts, unknown_enum};
use super::representation::{Representations, is_abstract};
use crate::Editor;
use crate::analysis::INLINED_EVERYWHERE;
use crate::instantiate::Names;

pub fn outline(generic: &Module) -> Module {
    let mut module = generic.clone();
    let types = Representations::new(&generic.declarations);
    let mut primitives = Primitives { formal: types.formal, made: FxHashMap::default(), names: Names::default() };
    let mut added = Vec::new();
    for func in module.functions.values_mut().filter(|func| func.has_body()) {
        take_erased_branches(func, types.formal);
        if !func.signature().is_polymorphic() {
            continue;
        }
        let (is_buffer_code, is_operator) =
            (handles_buffer(func, types), func.attributes.intersects(INLINED_EVERYWHERE));
        let must_move = |&ty: &Type| !types.has_real_layout(ty) && (!is_operator || ty.contains(Contains::MEMBER));
        for inst in func.all_insts().collect::<Vec<_>>() {
            let instruction = &func[inst].instruction;
            let reads_case = unknown_enum(func, instruction).is_some();
            if reads_case || real_layouts(func, instruction, is_buffer_code).iter().any(must_move) {
                primitives.replace(func, inst, &mut added);
            }
        }
    }
    added.into_iter().for_each(|primitive| module.add_function(primitive));
    module
}

/// The other side of a test of `isErased` may hold what cannot be erased.
fn take_erased_branches(func: &mut Function, formal: &Declarations) {
    let asks = |condition| {
        matches!(func.defining_instruction(condition), Some(Instruction::Builtin { op: BuiltinOp::IsErased, .. }))
    };
    let taken = |inst: Inst| match &func[inst].instruction {
        Instruction::CondBr { condition, on_true, .. } if asks(*condition) => Some((inst, on_true.clone())),
        _ => None,
    };
    let branches: Vec<_> = func.block_order.iter().filter_map(|&block| taken(func.terminator(block)?)).collect();
    if !branches.is_empty() {
        let mut editor = Editor::new(func, formal);
        branches.into_iter().for_each(|(branch, target)| editor.set(branch, Instruction::Br { target }));
        editor.prune_blocks();
    }
}

struct Primitives<'a> {
    formal: &'a Declarations,
    /// By operation, signature and the types that the operation names.
    made: FxHashMap<(Symbol, Type, TypeList), Symbol>,
    names: Names,
}

impl Primitives<'_> {
    /// An instruction that gives an address cannot move, so its whole function is a primitive.
    fn replace(&mut self, func: &mut Function, inst: Inst, added: &mut Vec<Function>) {
        let mut instruction = func[inst].instruction.clone();
        let operation: Symbol = match instruction {
            Instruction::Builtin { op, .. } => format!("builtin {}", op.name()).into(),
            Instruction::IntegerLiteral { value, .. } => format!("literal {value}").into(),
            Instruction::FloatLiteral { bits, .. } => format!("literal {:?}", f64::from_bits(bits)).into(),
            _ => return,
        };
        let (args, mut open, mut named) = (instruction.operands(), OrderedSet::default(), TypeList::new());
        instruction.for_each_type_mut(|ty| {
            *ty = with_own_params(*ty, &mut open);
            named.push(*ty);
        });
        let param = |&arg: &silo_ir::Value| {
            Parameter::new(with_own_params(func[arg].ty, &mut open), ParameterConvention::Guaranteed)
        };
        let params = args.iter().map(param).collect();
        let result = with_own_params(func[func.result(inst)].ty, &mut open);
        let generics = Generics { count: open.len() as u32, requirements: Vec::new() };
        let ty = Type::function(FunctionType { generics, ..FunctionType::new(Representation::Thin, params, result) });

        let name = *self.made.entry((operation, ty, named)).or_insert_with(|| {
            let name = self.names.fresh(operation, &[]);
            added.push(only(instruction, name, ty, self.formal));
            name
        });
        let callee = Builder::before(func, self.formal, inst).value(Instruction::FunctionRef { name, ty });
        func[inst].instruction = Instruction::Apply { callee, substitutions: open.into_iter().collect(), args };
    }
}

/// Replaces each parameter and associated type by a parameter for its position in `open`.
fn with_own_params(ty: Type, open: &mut OrderedSet<Type>) -> Type {
    match is_abstract(ty) {
        true => Type::param(open.insert_full(ty).0 as u32),
        false => ty.map_children(|child| with_own_params(child, open)),
    }
}

/// A function that applies one instruction to its arguments.
fn only(mut instruction: Instruction, name: Symbol, ty: Type, formal: &Declarations) -> Function {
    let mut func = Function::new(name, ty, FunctionAttributes::OSSA | FunctionAttributes::TRANSPARENT);
    let mut builder = Builder::with_entry(&mut func, formal);
    let mut params = builder.func.params(builder.func.entry()).iter();
    instruction.for_each_operand_mut(|operand| *operand = *params.next().expect("each operand is a parameter"));
    let value = builder.value(instruction);
    builder.push(Instruction::Return { value });
    func
}
