//! The fuzzer finds nothing in the real passes, and does find passes that are wrong on purpose.

use silo_harness::behaviour::SymptomKind;
use silo_harness::fuzz::{Failure, Fuzzer, Language, Route, Verdict};
use silo_harness::reduce::instruction_count;
use silo_ir::{Inst, Instruction, Ownership, Value};
use silo_opt::{Context, Editor, Form, OptLevel, PASSES, Pass, Run};

/// Frees an object just after its last use, which is too early if its `deinit` prints.
fn hasten_destroys(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        let Instruction::DestroyValue { value } = func[inst].instruction else { continue };
        // These cannot depend on the value.
        let is_unrelated = |&other: &Inst| {
            let is_plain =
                |&operand: &Value| func[operand].ownership == Ownership::None && !func[operand].ty.is_address();
            let is_other_destroy = matches!(func[other].instruction, Instruction::DestroyValue { .. });
            func.defining_inst(value) != Some(other)
                && (is_other_destroy || func[other].instruction.operands().iter().all(is_plain))
        };
        let earlier = std::iter::successors(func.previous_inst(inst), |&other| func.previous_inst(other));
        if let Some(place) = earlier.take_while(is_unrelated).last()
            && cx.allow(func[inst].location, "hastened a destroy")
        {
            func.move_to(inst, silo_ir::Position::Before(place));
        }
    }
}

/// Passes the verifier, and leaks.
fn forget_destroys(func: &mut Editor<'_>, cx: &mut Context<'_>) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        if let Instruction::DestroyValue { value } = func[inst].instruction
            && cx.allow(func[inst].location, "forgot a destroy")
        {
            func.set(inst, Instruction::EndLifetime { value });
        }
    }
}

fn first_failure(name: &'static str, run: fn(&mut Editor<'_>, &mut Context<'_>)) -> Failure {
    let pass = Pass { name, summary: "", form: Form::Ownership, after: &[], run: Run::Function(run) };
    let fuzzer = Fuzzer {
        language: Language::Sil,
        erases: false,
        passes: Vec::new(),
        route: Some(Route::Passes(vec![pass])),
        command: None,
    };
    let failed = |seed| if let Verdict::Failed(failure) = fuzzer.test(seed) { Some(*failure) } else { None };
    fuzzer.reduce((1..100).find_map(failed).expect("some program shows the pass to be wrong"))
}

#[test]
fn the_real_passes_keep_random_programs_as_they_are() {
    for (language, seed) in (1..=16).map(|seed| (Language::Sil, seed)).chain([(Language::Swift, 1)]) {
        let fuzzer = Fuzzer { language, erases: seed % 4 == 0, passes: PASSES.to_vec(), route: None, command: None };
        match fuzzer.test(seed) {
            Verdict::Passed { .. } => {}
            Verdict::Wasted(why) => panic!("seed {seed} tests nothing: {why}"),
            Verdict::Failed(failure) => panic!("seed {seed}: {}", failure.explanation()),
        }
    }
}

#[test]
fn each_pass_that_removes_counting_fires_on_some_random_program() {
    let mut idle = vec![
        "forward-copies",
        "borrow-copies",
        "take-loads",
        "take-apart",
        "own-arguments",
        "share-constants",
        "stack-allocate",
        "borrow-elements",
        "narrow-counts",
        "reuse-cells",
        "pair-counts",
        "sink-retains",
        "hoist-releases",
        "borrow-results",
        "defer-retains",
    ];
    let route = Some(Route::Standard(OptLevel::O2));
    let fuzzer = Fuzzer { language: Language::Swift, erases: false, passes: Vec::new(), route, command: None };
    for seed in 1..=100 {
        match fuzzer.test(seed) {
            Verdict::Passed { fired, .. } => idle.retain(|pass| !fired.contains(pass)),
            Verdict::Wasted(_) => {}
            Verdict::Failed(failure) => panic!("seed {seed}: {}", failure.explanation()),
        }
        if idle.is_empty() {
            return;
        }
    }
    panic!("no program exercises {idle:?}");
}

#[test]
fn a_pass_that_reorders_a_deinit_is_named() {
    let failure = first_failure("hasten-destroys", hasten_destroys);
    assert_eq!(failure.symptom.kind, SymptomKind::Output);
    assert!(
        failure.explanation().contains("applied [hasten-destroys] hastened a destroy"),
        "{}",
        failure.explanation()
    );
}

#[test]
fn a_pass_that_leaks_is_reduced_to_a_few_instructions() {
    let failure = first_failure("forget-destroys", forget_destroys);
    assert_eq!(failure.symptom.kind, SymptomKind::Leak);
    let test = failure.file_test(&failure.explanation());
    assert!(instruction_count(&failure.module) <= 8, "{test}");
    assert!(test.contains("// RUN: silo run %s --interpret --passes=forget-destroys\n"), "{test}");
}
