//! The reducer takes real programs, which passes that are wrong on purpose break, down to a few instructions.

use silo_harness::behaviour::{Behaviour, SymptomKind};
use silo_harness::reduce::{instruction_count, reduce};
use silo_harness::validate::validate;
use silo_ir::{BuiltinOp, Inst, Instruction, Module, Position, SourceMap, StoreQualifier, text};
use silo_opt::{Context, Editor, Form, OptLevel, Pass, Pipeline, Run};

type WrongPass = fn(&mut Editor<'_>, &mut Context<'_>);

/// Changes each instruction for which `wrong` has another.
fn rewrite(func: &mut Editor<'_>, cx: &mut Context<'_>, wrong: fn(&Editor<'_>, Inst) -> Option<Instruction>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        if let Some(other) = wrong(func, inst)
            && cx.allow(func[inst].location, "made a mistake")
        {
            func.set(inst, other);
        }
    }
}

fn forget_old_values(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    rewrite(func, cx, |func, inst| match func[inst].instruction {
        Instruction::Store { value, address, qualifier: StoreQualifier::Assign } => {
            Some(Instruction::Store { value, address, qualifier: StoreQualifier::Init })
        }
        _ => None,
    });
}

fn add_for_multiply(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    rewrite(func, cx, |func, inst| match func[inst].instruction.clone() {
        Instruction::Builtin { op: BuiltinOp::SMulChecked, substitutions, args, ty } => {
            Some(Instruction::Builtin { op: BuiltinOp::SAddChecked, substitutions, args, ty })
        }
        _ => None,
    });
}

fn cast_exactly(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    rewrite(func, cx, |func, inst| match func[inst].instruction {
        Instruction::CheckedCastBr { value, to, exact: false, success, failure } => {
            Some(Instruction::CheckedCastBr { value, to, exact: true, success, failure })
        }
        _ => None,
    });
}

fn swap_destroys(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    let is_destroy = |func: &Editor<'_>, inst: Inst| matches!(func[inst].instruction, Instruction::DestroyValue { .. });
    for inst in func.all_insts().collect::<Vec<_>>() {
        if let Some(earlier) = func.previous_inst(inst).filter(|&it| is_destroy(func, it) && is_destroy(func, inst))
            && cx.allow(func[inst].location, "swapped two destroys")
        {
            func.move_to(inst, Position::Before(earlier));
        }
    }
}

fn program(name: &str) -> Module {
    let path = format!("{}/../tests/programs/{name}.swift", env!("CARGO_MANIFEST_DIR"));
    let mut sources = SourceMap::default();
    let file = sources.add(name, std::fs::read_to_string(path).unwrap());
    let mut module = silo_opt::instantiate(&silo_lower::lower(&mut sources, &[file]).unwrap()).unwrap();
    Pipeline::canonical(OptLevel::O0).run(&mut module, Default::default()).unwrap();
    module
}

fn symptom(module: &Module, run: WrongPass) -> Option<SymptomKind> {
    let pass = Pass { name: "wrong", summary: "", form: Form::Ownership, after: &[], run: Run::Function(run) };
    // With no limit on its steps, this would not return from an endless candidate.
    let expected = module.is_closed().then(|| Behaviour::of(module, b"", None).expect("no candidate is faulty"))?;
    Some(validate(module, &expected, &Pipeline::from_iter([pass]), b"", 0).err()?.symptom.kind)
}

#[track_caller]
fn assert_reduces(name: &str, run: WrongPass, kind: SymptomKind, most: usize) {
    let module = program(name);
    assert_eq!(symptom(&module, run), Some(kind));
    let reduced = reduce(module, |candidate| symptom(candidate, run) == Some(kind));
    assert_eq!(symptom(&reduced, run), Some(kind));
    assert!(instruction_count(&reduced) <= most, "{}", text::print(&reduced));
}

#[test]
fn a_leak() {
    assert_reduces("ownership/reassignment_order", forget_old_values, SymptomKind::Leak, 20);
}

#[test]
fn a_wrong_number() {
    assert_reduces("core/closure_captures", add_for_multiply, SymptomKind::Output, 20);
}

#[test]
fn a_wrong_cast() {
    assert_reduces("casts/arrays_of_subclasses", cast_exactly, SymptomKind::Output, 20);
}

/// This takes two objects that can be told apart.
#[test]
fn a_wrong_order() {
    assert_reduces("ownership/deinit_order_onone_scope_exit", swap_destroys, SymptomKind::Output, 40);
}

/// Such a test need not run the program, so the result need not make sense.
#[test]
fn an_instruction_that_is_only_looked_for() {
    let is_weak =
        |it: &Instruction| matches!(it, Instruction::StrongCopyWeakValue { .. } | Instruction::LoadWeak { .. });
    let has_weak = |module: &Module| {
        module.functions.values().any(|func| func.all_insts().any(|inst| is_weak(&func[inst].instruction)))
    };
    let reduced = reduce(program("ownership/weak_and_unowned"), has_weak);
    assert!(has_weak(&reduced) && instruction_count(&reduced) <= 10, "{}", text::print(&reduced));
}
