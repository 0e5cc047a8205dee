//! The standard pipelines.

use crate::{Group, Pass, Pipeline, Repeat, Scope};

/// The names of some passes, and how the function passes among them are run.
#[derive(Clone, Copy)]
struct Line(Scope, Repeat, &'static str);

use Repeat::{Once, WhileAnyWorks, WhileFirstWorks};
use Scope::{All, Changed, Hot, Kept, Looping, RunOnce};

/// Inlines, and exposes the callees that the next round can inline.
const FLATTEN: &str = "inline simplify-cfg demote-allocations split-slots promote-slots simplify thread-jumps \
                       devirtualise-exact";
const CLEAN: &str = "simplify-cfg common-subexpressions dead-code forward-copies";
/// Removes copies. Each of these passes makes work for the others.
const UNCOUNT: &str = "borrow-copies take-loads take-apart forward-copies simplify";
/// Removes explicit retains and releases.
const PAIR: &str = "narrow-counts hoist-releases pair-counts sink-retains";
/// Unrolls, and takes apart the small arrays that are then indexed only by constants.
const UNROLL: &str =
    "unroll-loops simplify-cfg simplify common-subexpressions demote-allocations split-slots promote-slots";

const MANDATORY: &[Line] = &[Line(All, Once, "lower-coroutines inline-transparent dead-functions")];

const OPTIMISE: &[Line] = &[
    Line(All, Once, "outline devirtualise lower-coroutines weaken-exclusivity constant-globals localise-globals"),
    Line(RunOnce, Once, "split-slots promote-slots simplify common-subexpressions"),
    Line(All, WhileFirstWorks(6), FLATTEN),
    Line(Kept, Once, CLEAN),
    Line(Kept, Once, UNCOUNT),
    Line(All, Once, "dead-functions eager-globals constant-globals localise-globals"),
    Line(All, Once, "devirtualise devirtualise-closures guess-receivers specialise-closures"),
    Line(All, Once, "promote-slots devirtualise-exact inline"),
    Line(Changed, WhileFirstWorks(6), FLATTEN),
    Line(Changed, Once, CLEAN),
    Line(Changed, WhileAnyWorks(2), UNCOUNT),
    Line(All, Once, "dead-functions share-constants own-arguments dead-functions forward-copies"),
    Line(All, WhileAnyWorks(3), UNCOUNT),
    Line(All, Once, "stack-allocate"),
];

/// This lowers the functions that it changes, so it has no place in a pipeline that must stay in ownership SSA.
const BEFORE_LOWERING: &[Line] = &[Line(All, Once, "borrow-elements")];

const LOWER: &[Line] = &[Line(All, Once, "lower-ownership")];

const AFTER_LOWERING: &[Line] = &[
    Line(All, Once, "narrow-counts reuse-cells"),
    Line(All, WhileAnyWorks(3), PAIR),
    Line(All, Once, "simplify thread-jumps simplify-cfg loop-tail-calls"),
    Line(Hot, Once, "inline simplify-cfg unroll-recursion"),
    // This ends the sweep, for what follows needs summaries of the functions as inlining has left them.
    Line(All, Once, "dead-functions borrow-results"),
    Line(Hot, Once, "scalarise simplify common-subexpressions forward-loads simplify-cfg prove-unique simplify"),
    Line(Hot, Once, "thread-jumps simplify-cfg merge-counters common-subexpressions forward-loads"),
    Line(Hot, Once, "prove-checks simplify simplify-cfg"),
    Line(Hot, WhileAnyWorks(3), PAIR),
    Line(Hot, Once, "defer-retains promote-slots"),
    Line(Hot, Once, "form-selects simplify-cfg"),
    Line(Looping, Once, "rotate-loops simplify-cfg"),
    Line(Looping, WhileFirstWorks(2), UNROLL),
    Line(Looping, Once, "hoist simplify common-subexpressions forward-loads simplify-cfg"),
    Line(Looping, Once, "common-subexpressions prove-checks promote-slots"),
    Line(Hot, Once, "simplify dead-stores dead-code simplify-cfg"),
];

const OPEN_MODULE: &[Line] = &[
    Line(
        All,
        WhileAnyWorks(6),
        "split-slots promote-slots simplify thread-jumps simplify-cfg common-subexpressions forward-copies",
    ),
    Line(All, WhileAnyWorks(4), UNCOUNT),
    Line(All, Once, "dead-code"),
    Line(All, WhileAnyWorks(3), PAIR),
    Line(All, Once, "simplify dead-code"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OptLevel {
    O0,
    #[default]
    O2,
}

impl Pipeline {
    /// Optimises an instantiated module, which stays in ownership SSA.
    pub fn canonical(level: OptLevel) -> Self {
        assemble(if level == OptLevel::O0 { MANDATORY } else { OPTIMISE })
    }

    /// Takes the output of [`Self::canonical`] to what the back end needs.
    pub fn lowering(level: OptLevel) -> Self {
        match level {
            OptLevel::O0 => assemble(LOWER),
            OptLevel::O2 => assemble(&[BEFORE_LOWERING, LOWER, AFTER_LOWERING].concat()),
        }
    }

    /// Optimises ownership and casts, and keeps a module's functions, signatures and stage.
    pub fn open_module() -> Self {
        assemble(OPEN_MODULE)
    }
}

fn assemble(lines: &[Line]) -> Pipeline {
    let named = |name| Pass::named(name).expect("the standard pipelines name only passes in the table");
    let mut pipeline = Pipeline::default();
    for &Line(scope, repeat, names) in lines {
        let passes = names.split_whitespace().map(named);
        match (scope, repeat) {
            (All, Once) => passes.for_each(|pass| pipeline.push(pass)),
            _ => pipeline.push_group(Group { passes: passes.collect(), scope, repeat }),
        }
    }
    pipeline
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole() -> Vec<Pass> {
        Pipeline::canonical(OptLevel::O2).then(Pipeline::lowering(OptLevel::O2)).passes().copied().collect()
    }

    /// The pass table, and the pipeline with a line for each group.
    fn reference() -> String {
        let mut text = String::from("| pass | works on | form | what it does |\n| --- | --- | --- | --- |\n");
        for Pass { name, summary, form, run, .. } in crate::PASSES {
            let unit = if matches!(run, crate::Run::Module(_)) { "module" } else { "function" };
            text += &format!("| `{name}` | {unit} | {} | {summary} |\n", format!("{form:?}").to_lowercase());
        }
        text += "\n`-O2` runs these lines in order:\n\n| functions | rounds | passes |\n| --- | --- | --- |\n";
        for Line(scope, repeat, names) in [OPTIMISE, BEFORE_LOWERING, LOWER, AFTER_LOWERING].concat() {
            let names: Vec<_> = names.split_whitespace().collect();
            text += &format!("| {scope:?} | {repeat:?} | {} |\n", names.join(", "));
        }
        text
    }

    #[test]
    fn the_reference_is_current() {
        const MARK: &str = "<!-- generated -->\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/passes.md");
        let page = std::fs::read_to_string(path).unwrap();
        let [before, _, after] = page.split(MARK).collect::<Vec<_>>()[..] else { panic!("the page has two marks") };
        let current = [before, &format!("\n{}\n", reference()), after].join(MARK);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            return std::fs::write(path, current).unwrap();
        }
        assert!(page == current, "run with UPDATE_DOCS=1");
    }

    #[test]
    fn each_pass_follows_those_that_it_needs() {
        let passes = whole();
        for (position, pass) in passes.iter().enumerate() {
            for (needed, reason) in pass.after {
                let has_run = passes[..position].iter().any(|earlier| earlier.name == *needed);
                assert!(has_run, "`{}` runs before `{needed}`, but {reason}", pass.name);
            }
        }
    }
}
