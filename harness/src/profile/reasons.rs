//! Why a retain is still there: what became of the reference, and what the passes said when they left it.

use silo_ir::{Function, Inst, Instruction, Location, OrderedMap, ParameterConvention, Value};
use silo_opt::{Remark, RemarkKind};

use super::{Optimised, Site, Survivor};

/// How far from a retain its use is looked for.
const HORIZON: usize = 200;

pub fn survivors(optimised: &Optimised<'_>, sites: &[Site]) -> Vec<Survivor> {
    let mut merged = OrderedMap::<_, u64>::default();
    for site in sites.iter().filter(|site| site.events.retains > 0) {
        let func = &optimised.module.functions[&site.function];
        let (subject, fate) = describe(func, site.inst);
        let is_direct = func[site.inst].instruction.as_call().is_none();
        let remark = site.location.filter(|_| is_direct).and_then(|location| refusal(optimised.remarks, location));
        let said = remark.map(|remark| format!("{} says: {}", remark.pass, remark.message));
        let reason = [Some(fate), said].into_iter().flatten().collect::<Vec<_>>().join("; ");
        *merged.entry((site.line(), subject, reason)).or_default() += site.events.retains;
    }
    let mut survivors: Vec<_> = merged
        .into_iter()
        .map(|((line, subject, reason), retains)| Survivor { line, retains, subject, reason })
        .collect();
    survivors.sort_by_key(|survivor| std::cmp::Reverse(survivor.retains));
    survivors
}

/// The last thing said of the code here, or of what it was inlined from, by a pass that removes copies.
fn refusal(remarks: &[Remark], location: Location) -> Option<&Remark> {
    let place = |location: Location| (location.file, location.line, location.column);
    let is_here = |said: Location| {
        said.chain().count() <= location.chain().count()
            && said.chain().zip(location.chain()).all(|(a, b)| place(a) == place(b))
    };
    let is_about_counts = |remark: &&Remark| {
        remark.kind == RemarkKind::Missed
            && ["copy", "copied", "retain"].iter().any(|word| remark.message.contains(word))
    };
    let here = remarks.iter().filter(is_about_counts).filter(|remark| remark.location.is_some_and(is_here));
    here.max_by_key(|remark| remark.location.map(|said| said.chain().count()))
}

/// What retains, and what for.
fn describe(func: &Function, inst: Inst) -> (String, String) {
    use Instruction::*;
    let named = |value: Value| format!("`{}`", func[value].ty);
    let (subject, fate) = match func[inst].instruction {
        StrongRetain { value } | RetainValue { value } => {
            return (named(value), fate(func, inst, value));
        }
        StrongCopyWeakValue { value } | StrongCopyUnownedValue { value } | LoadWeak { address: value, .. } => {
            (named(value), "each read of a weak or unowned reference retains")
        }
        CopyAddr { source, .. } => (named(source), "it is copied to other memory"),
        StrongRelease { value } | ReleaseValue { value } => {
            (named(value), "the destruction that its release starts retains")
        }
        Builtin { .. } => ("elements".to_owned(), "they are copied to another buffer"),
        ref other => match other.as_call() {
            Some(call) => (callee(func, call.callee), "it retains within code of the library that was not inlined"),
            None => (format!("`{}`", other.declaration().name), "it copies what it holds"),
        },
    };
    (subject, fate.to_owned())
}

fn callee(func: &Function, callee: Value) -> String {
    match func.defining_instruction(callee) {
        Some(Instruction::FunctionRef { name, .. }) => format!("`{name}`"),
        Some(Instruction::ClassMethod { method, .. }) => format!("the method `{}`", method.selector),
        _ => "a closure".to_owned(),
    }
}

/// Follows the retained value, and what is made of it, along one path to the first thing that takes or releases it.
fn fate(func: &Function, retain: Inst, value: Value) -> String {
    use Instruction::*;
    let next =
        |&inst: &Inst| func.next_inst(inst).or_else(|| func.first_inst(*func[inst].instruction.successors().first()?));
    let (mut aliases, mut hazard) = (vec![value], None);
    for inst in std::iter::successors(next(&retain), next).take(HORIZON) {
        let instruction = &func[inst].instruction;
        let is_user = instruction.operands().iter().any(|operand| aliases.contains(operand));
        let takes = |call: silo_ir::Call<'_>| {
            let conventions = func[call.callee].ty.as_function().into_iter().flat_map(|callee| callee.arguments());
            call.args
                .iter()
                .zip(conventions)
                .any(|(arg, it)| aliases.contains(arg) && it.convention == ParameterConvention::Owned)
        };
        match (instruction, instruction.as_call()) {
            (_, Some(call)) if takes(call) => return format!("{} takes ownership of it", callee(func, call.callee)),
            (_, Some(call)) => _ = hazard.get_or_insert_with(|| format!("the call of {}", callee(func, call.callee))),
            (Store { value, .. }, _) if aliases.contains(value) => return "it is stored in memory".to_owned(),
            (PartialApply { on_stack: false, .. }, _) if is_user => return "a closure captures it".to_owned(),
            (InitExistentialValue { .. }, _) if is_user => return "it is put in a box".to_owned(),
            (Return { .. } | Throw { .. }, _) if is_user => return "it is returned".to_owned(),
            (Br { .. }, _) if is_user => return "a variable holds it across a branch or a loop".to_owned(),
            (StrongRelease { .. } | ReleaseValue { .. }, _) if is_user => break,
            (StrongRelease { value } | ReleaseValue { value }, _) => {
                hazard.get_or_insert_with(|| format!("a release of `{}`", func[*value].ty));
            }
            _ if is_user => aliases.extend(func[inst].results.iter().filter(|&&result| !func[result].ty.is_address())),
            _ => {}
        }
    }
    hazard.map_or("it is held while it is used".to_owned(), |hazard| format!("it is held across {hazard}"))
}
