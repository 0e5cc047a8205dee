//! Makes a lowered module tell the runtime which of the user's instructions it is at.

use silo_ir::layout::{LEAST_ADDRESS, Layouts};
use silo_ir::{
    Builder, BuiltinOp, Effects, Function, FunctionAttributes, FunctionType, Inst, Instruction, LoadQualifier,
    Location, Module, Parameter, ParameterConvention, Representation, Symbol, Type, Value,
};

use super::{Events, Site};

/// The functions of the runtime that keep a profile.
#[derive(Clone, Copy)]
enum Hook {
    Enter,
    TypeTest,
    Uniqueness,
}

fn word() -> Type {
    Type::int(64)
}

impl Hook {
    fn declaration(self) -> Function {
        let (name, params, result) = match self {
            Self::Enter => ("silo_profile_enter", 1, word()),
            Self::TypeTest => ("silo_profile_type_test", 0, Type::unit()),
            Self::Uniqueness => ("silo_profile_uniqueness", 3, Type::unit()),
        };
        let params = vec![Parameter::new(word(), ParameterConvention::Unowned); params];
        let ty = Type::function(FunctionType::new(Representation::C, params, result));
        Function::new(Symbol::new(name), ty, FunctionAttributes::empty())
    }

    fn call(self, builder: &mut Builder<'_>, args: &[Value]) -> Value {
        builder.call(&self.declaration(), &[], args)
    }
}

/// The site of row `n` is at index `n - 1`. The program starts in row 0.
pub fn instrument(original: &Module) -> (Module, Vec<Site>) {
    let (mut module, mut sites) = (original.clone(), Vec::new());
    let layouts = Layouts::new(&original.declarations);
    for func in module.functions.values_mut().filter(|func| func.has_body()) {
        let (insts, first_site): (Vec<_>, _) = (func.all_insts().collect(), sites.len());
        for &inst in &insts {
            let (function, location) = (func.name, func[inst].location);
            let mut builder = Builder::before(func, &original.declarations, inst);
            if may_count(builder.func, inst) && location.and_then(Location::in_user_code).is_some() {
                sites.push(Site { function, inst, location, events: Events::default() });
                let row = builder.integer(word(), sites.len() as i64);
                Hook::Enter.call(&mut builder, &[row]);
            }
            note_test(&mut builder, inst, &layouts);
        }
        if sites.len() > first_site || func.name == Module::entry_name() {
            restore_row_on_exit(func, &insts, original);
        }
    }
    [Hook::Enter, Hook::TypeTest, Hook::Uniqueness]
        .into_iter()
        .for_each(|hook| module.add_function(hook.declaration()));
    (module, sites)
}

fn may_count(func: &Function, inst: Inst) -> bool {
    use Instruction::*;
    let instruction = &func[inst].instruction;
    let counting = Effects::RETAINS | Effects::RELEASES | Effects::ALLOCATES | Effects::CALLS;
    instruction.effects().intersects(counting) && !matches!(instruction, AllocStack { .. })
        || instruction.is_type_test()
        || matches!(instruction, IsUnique { .. } | BeginCowMutation { .. } | OpenExistentialAddr { .. })
}

fn note_test(builder: &mut Builder<'_>, inst: Inst, layouts: &Layouts<'_>) {
    let tested = match builder.func[inst].instruction {
        Instruction::IsUnique { address } => builder.load(address, LoadQualifier::Unqualified),
        // The test of an enum's box is for reusing it, and no copy follows.
        Instruction::BeginCowMutation { value } if builder.type_of(value).box_content().is_none() => value,
        ref other if other.is_type_test() => {
            Hook::TypeTest.call(builder, &[]);
            return;
        }
        _ => return,
    };
    let reference = layouts.of(builder.type_of(tested)).ok().and_then(|layout| layout.as_reference());
    let (Some(reference), Some(next)) = (reference, builder.func.next_inst(inst)) else { return };
    builder.position = silo_ir::Position::Before(next);
    let builtin = |op, args: &[Value]| Instruction::Builtin {
        op,
        substitutions: Default::default(),
        args: args.into(),
        ty: word(),
    };
    let is_unique = builder.value(builtin(BuiltinOp::ZeroExtend, &[builder.func.result(inst)]));
    let bits = builder.value(Instruction::UncheckedTrivialBitCast { value: tested, to: word() });
    let [mask, least] = [reference.mask, LEAST_ADDRESS].map(|number| builder.integer(word(), number as i64));
    let object = builder.value(builtin(BuiltinOp::And, &[bits, mask]));
    Hook::Uniqueness.call(builder, &[is_unique, object, least]);
}

/// A closure that the library calls, or a `deinit`, hands back to the row that it interrupted.
fn restore_row_on_exit(func: &mut Function, insts: &[Inst], module: &Module) {
    let first = func.first_inst(func.entry()).expect("a block has a terminator");
    let mut builder = Builder::before(func, &module.declarations, first);
    let none = builder.integer(word(), 0);
    let interrupted = Hook::Enter.call(&mut builder, &[none]);
    // Code of the library that has been inlined here without a location stays in that row.
    Hook::Enter.call(&mut builder, &[interrupted]);
    for &inst in insts {
        if matches!(func[inst].instruction, Instruction::Return { .. } | Instruction::Throw { .. }) {
            Hook::Enter.call(&mut Builder::before(func, &module.declarations, inst), &[interrupted]);
        }
    }
}
