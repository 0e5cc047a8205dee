//! Damaged IR is refused with a message, or else goes through every pass, the interpreter and the back end.
//!
//! `MUTANTS=FIRST..END` tries those seeds on each original.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;
use rayon::prelude::*;
use silo_harness::fuzz::Language;
use silo_harness::interpreter::Observation;
use silo_harness::reduce::{instruction_count, reduce};
use silo_ir::BuiltinShape::{Binary, Comparison};
use silo_ir::failure::caught;
use silo_ir::verify::{verify, verify_function};
use silo_ir::{
    Attributes, Builder, BuiltinOp, Dialect, Function, FunctionAttributes, FunctionType, Inst, Instruction, Module,
    Representation, SourceMap, Stage, StoreQualifier, Symbol, Type, Value, text,
};
use silo_opt::{OptLevel, Options, Pipeline};

fn parsed(text: &str) -> Option<Module> {
    let mut sources = SourceMap::default();
    let file = sources.add("mutant.sil", text.to_owned());
    let rendered = |errors: Vec<silo_ir::Diagnostic>| errors.iter().for_each(|it| drop(it.render(&sources, false)));
    text::parse(&sources, file).map_err(rendered).ok()
}

/// The file tests that verify, and a random program at each stage.
fn originals() -> Vec<Module> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/ir").read_dir().unwrap().flatten();
    let mut paths: Vec<_> =
        folders.flat_map(|it| it.path().read_dir().unwrap().flatten().map(|it| it.path())).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == "sil"));
    paths.sort();
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    let mut modules: Vec<_> = texts.filter_map(|text| parsed(&text)).filter(|it| verify(it).is_empty()).collect();
    let mut random = silo_opt::instantiate(&parsed(&Language::Sil.program(1)).unwrap()).unwrap();
    for pipeline in [Pipeline::canonical(OptLevel::O0), Pipeline::lowering(OptLevel::O0)] {
        pipeline.run(&mut random, Options::default()).unwrap();
        modules.push(random.clone());
    }
    modules
}

/// Drops, repeats or replaces a word or a line.
fn damage_text(text: &str, rng: &mut Rng) -> String {
    let separators: &[char] = if rng.bool() { &['\n'] } else { &[' ', '\n', '(', ')', '<', '>', '$', '.', ','] };
    let mut pieces: Vec<_> = text.split_inclusive(separators).collect();
    let [here, there] = [(); 2].map(|()| rng.usize(..pieces.len()));
    let is_alike = |other: &&&str| other.chars().last() == pieces[here].chars().last() && **other != pieces[here];
    match rng.u8(..4) {
        0 => _ = pieces.remove(here),
        1 => pieces.insert(here, pieces[there]),
        _ => pieces[here] = pieces[there..].iter().find(is_alike).copied().unwrap_or_default(),
    }
    pieces.concat()
}

/// Changes one instruction, in a way that often still verifies.
fn damage_body(func: &mut Function, rng: &mut Rng) {
    let insts: Vec<Inst> = func.all_insts().collect();
    let [inst, other] = [(); 2].map(|()| insts[rng.usize(..insts.len())]);
    let values = values_of(func);
    let (mut instruction, operands) = (func[inst].instruction.clone(), func[inst].instruction.operands());
    let old = rng.choice(&operands).copied();
    let mut replace = |new: Option<_>| {
        instruction.for_each_operand_mut(|it| *it = new.filter(|_| Some(*it) == old).unwrap_or(*it));
    };
    match rng.u8(..10) {
        0 => replace(rng.choice(&values).copied()),
        1 | 2 => {
            let alike: Vec<_> =
                values.iter().filter(|&&it| old.is_some_and(|old| func[it].ty == func[old].ty)).collect();
            replace(rng.choice(alike).copied());
        }
        3 => replace(old.map(|old| func.undef(func[old].ty))),
        4 => instruction.for_each_type_mut(|ty| *ty = rng.choice(&values).map_or(*ty, |&it| func[it].ty)),
        5 => instruction.for_each_successor_mut(|it| {
            *it = rng.choice(&func.block_order).copied().filter(|_| rng.bool()).unwrap_or(*it);
        }),
        6 => func[inst].attributes ^= *rng.choice(&Attributes::all().iter().collect::<Vec<_>>()).unwrap(),
        7 => func.attributes ^= *rng.choice(&FunctionAttributes::all().iter().collect::<Vec<_>>()).unwrap(),
        8 => {
            instruction = Instruction::Unreachable {};
            func[inst].results.clear();
            std::iter::from_fn(|| func.next_inst(inst).map(|next| func.remove(next))).count();
        }
        _ if inst != other => {
            let block = func.block_of(other).unwrap();
            func.remove(inst);
            rng.bool().then(|| func.insert(inst, block, Some(other)));
        }
        _ => {}
    }
    func[inst].instruction = instruction;
}

/// Adds any instruction that the verifier accepts there, on the values and types that the function has.
fn graft(module: &mut Module, name: Symbol, stock: &[Instruction], rng: &mut Rng) {
    let grafted = |rng: &mut Rng| {
        let mut func = module.functions[&name].clone();
        let place = rng.choice(func.all_insts().collect::<Vec<_>>())?;
        let (mut instruction, values) = (rng.choice(stock)?.clone(), values_of(&func));
        rng.choice(&values)?;
        instruction.for_each_operand_mut(|it| *it = values[rng.usize(..values.len())]);
        instruction.for_each_type_mut(|it| {
            let ty = func[values[rng.usize(..values.len())]].ty;
            *it = [ty, ty, ty.pointee().unwrap_or(ty), ty.address(), ty.metatype(), ty.boxed()][rng.usize(..6)];
        });
        instruction.result_types(&func, &module.declarations).ok()?;
        let mut builder = Builder::before(&mut func, &module.declarations, place);
        let inst = builder.push(instruction);
        builder.func[inst].results.clone().into_iter().for_each(|result| builder.destroy(result));
        verify_function(module, &func).is_empty().then_some(func)
    };
    if let Some(func) = (0..30).find_map(|_| grafted(rng)) {
        module.add_function(func);
    }
}

fn values_of(func: &Function) -> Vec<Value> {
    let params = func.block_order.iter().flat_map(|&block| func.params(block));
    func.all_insts().flat_map(|inst| &func[inst].results).chain(params).copied().collect()
}

/// One of each instruction and builtin, but for terminators.
fn stock() -> Vec<Instruction> {
    let sample = parsed(include_str!("../../ir/tests/text/silo.sil")).unwrap();
    let all = sample.functions.values().flat_map(|func| func.all_insts().map(|inst| func[inst].instruction.clone()));
    let builtins = BuiltinOp::ALL.iter().enumerate().map(|(index, &op)| Instruction::Builtin {
        op,
        substitutions: [Type::unit()][..usize::from(index % 3 == 0)].into(),
        args: [Value::placeholder(); 2][..2 - usize::from(!matches!(op.shape(), Binary | Comparison))].into(),
        ty: Type::unit(),
    });
    all.filter(|it| !it.is_terminator()).chain(builtins).collect()
}

fn mutant(original: &Module, stock: &[Instruction], rng: &mut Rng) -> String {
    let mut module = original.clone();
    let bodies: Vec<_> = module.functions.values().filter(|func| func.has_body()).map(|func| func.name).collect();
    match (rng.u8(..3), rng.choice(bodies)) {
        (0, _) | (_, None) => return damage_text(&text::print(&module), rng),
        (1, Some(name)) => damage_body(&mut module.functions[&name], rng),
        (_, Some(name)) => (0..4).for_each(|_| graft(&mut module, name, stock, rng)),
    }
    // The printer may count on what the parser and the builder ensure.
    caught(|| text::print(&module)).unwrap_or_default()
}

/// A refusal is no failure.
fn compile(module: &Module) -> Result<(), String> {
    let run = |pipeline: Pipeline, module: &mut Module| {
        pipeline.run(module, Options { verify_each: true, ..Options::default() }).map(drop).map_err(|it| it.to_string())
    };
    run(Pipeline::open_module(), &mut module.clone())?;
    let is_concrete = module.dialect == Dialect::Silo && module.stage > Stage::Raw;
    let Ok(concrete) = (if is_concrete { Ok(module.clone()) } else { silo_opt::instantiate(module) }) else {
        return Ok(());
    };
    // Generic code may be wrong for only some types.
    if !verify(&concrete).is_empty() {
        return Ok(());
    }
    concrete.is_closed().then(|| Observation::of(&concrete, 10_000));
    for level in [OptLevel::O0, OptLevel::O2] {
        let mut module = concrete.clone();
        if module.stage == Stage::Canonical {
            run(Pipeline::canonical(level), &mut module)?;
        }
        run(Pipeline::lowering(level), &mut module)?;
        add_entry(&mut module);
        let options = silo_codegen::Options { optimise: level == OptLevel::O2, verify: true, ..Default::default() };
        if let Err(error @ silo_codegen::Error::Internal(_)) = silo_codegen::compile(&module, &options) {
            return Err(error.to_string());
        }
    }
    Ok(())
}

/// The back end makes only what `main` leads to, so a library gets one that takes the address of each function.
fn add_entry(module: &mut Module) {
    if module.is_closed() {
        return;
    }
    let ty = Type::function(FunctionType::new(Representation::Thin, Vec::new(), Type::unit()));
    let mut main = Function::new(Module::entry_name(), ty, FunctionAttributes::empty());
    let mut builder = Builder::with_entry(&mut main, &module.declarations);
    for func in module.functions.values().filter(|func| func.has_body() && func.ty.is_concrete()) {
        let (name, ty) = (func.name, func.ty);
        let [value, address] =
            [Instruction::FunctionRef { name, ty }, Instruction::AllocStack { ty }].map(|it| builder.value(it));
        builder.store(value, address, StoreQualifier::Trivial);
    }
    builder.push(Instruction::Unreachable {});
    module.add_function(main);
}

fn failure(module: &Module) -> Option<String> {
    caught(|| compile(module)).flatten().err()
}

/// What is left of a message without its names and numbers.
fn kind_of(failure: &str) -> String {
    let line = failure.lines().next().unwrap_or_default();
    let pass = failure.split("pass `").nth(1).and_then(|rest| rest.split('`').next()).unwrap_or_default();
    pass.chars()
        .chain(line.split('`').step_by(2).flat_map(str::chars).filter(|it| !it.is_numeric()))
        .take(120)
        .collect()
}

#[test]
fn mutants_are_refused_or_compiled() {
    let range = std::env::var("MUTANTS").unwrap_or("0..8".into());
    let (first, end) = range.split_once("..").unwrap();
    let (seeds, originals, stock) = (first.parse::<u64>().unwrap()..end.parse().unwrap(), originals(), stock());
    let trials: Vec<_> =
        originals.iter().flat_map(|original| seeds.clone().map(move |seed| (original, seed))).collect();
    let test = |&(original, seed): &(&Module, u64)| {
        let text = mutant(original, &stock, &mut Rng::with_seed(seed << 16 | instruction_count(original) as u64));
        let read = caught(|| parsed(&text).filter(|module| verify(module).is_empty()));
        let module = read.unwrap_or_else(|panic| panic!("seed {seed}: {panic}\n{text}"))?;
        Some(failure(&module).map(|failure| (kind_of(&failure), (seed, module))))
    };
    let accepted: Vec<_> = trials.par_iter().filter_map(test).collect();
    println!("{} mutants verify", accepted.len());
    assert!(accepted.len() * 10 > trials.len(), "only {} mutants verify", accepted.len());

    let failures: BTreeMap<_, _> = accepted.into_iter().flatten().collect();
    for (kind, (seed, module)) in &failures {
        let reduced = reduce(module.clone(), |it| failure(it).is_some_and(|failure| kind_of(&failure) == *kind));
        println!("=== seed {seed}: {}\n{}", failure(&reduced).unwrap_or_default(), text::print(&reduced));
    }
    assert!(failures.is_empty(), "there are {} kinds of failure", failures.len());
}
