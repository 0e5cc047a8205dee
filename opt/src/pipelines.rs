//! The standard pipelines.

use crate::{Pass, Pipeline};

/// One line of a pipeline.
enum Line {
    /// Passes that run once each.
    Once(&'static [&'static str]),
    /// Function passes that are repeated until they change nothing, at most so many times.
    Repeat(u32, &'static [&'static str]),
}
use Line::{Once, Repeat};

const MANDATORY: &[Line] = &[Once(&["lower-coroutines", "inline-transparent", "dead-functions"])];

/// Inlines, and cleans up after that. Each round may make more callees known.
const FLATTEN: Line = Repeat(
    6,
    &[
        "inline",
        "simplify-cfg",
        "demote-allocations",
        "split-slots",
        "promote-slots",
        "simplify",
        "thread-jumps",
        "devirtualise-exact",
        "common-subexpressions",
        "dead-code",
        "forward-copies",
    ],
);

/// Removes copies. Each of these passes makes work for the others.
const UNCOUNT: Line =
    Repeat(4, &["borrow-copies", "take-loads", "take-apart", "forward-copies", "simplify", "dead-code"]);

/// Removes explicit retains and releases.
const PAIR: Line = Repeat(3, &["narrow-counts", "hoist-releases", "pair-counts", "sink-retains", "dead-code"]);

const OPTIMISE: &[Line] = &[
    Once(&["devirtualise", "lower-coroutines", "weaken-exclusivity", "constant-globals", "localise-globals"]),
    FLATTEN,
    UNCOUNT,
    Once(&["dead-functions", "eager-globals", "constant-globals", "localise-globals"]),
    Once(&["devirtualise", "guess-receivers", "specialise-closures"]),
    FLATTEN,
    UNCOUNT,
    Once(&["dead-functions", "share-constants", "own-arguments", "dead-functions", "forward-copies"]),
    UNCOUNT,
    Once(&["stack-allocate"]),
];

const OPEN_MODULE: &[Line] = &[
    Repeat(
        6,
        &[
            "simplify-cfg",
            "split-slots",
            "promote-slots",
            "simplify",
            "common-subexpressions",
            "dead-code",
            "forward-copies",
        ],
    ),
    UNCOUNT,
    PAIR,
];

const LOWER: &[Line] = &[Once(&["lower-ownership"])];

const TIDY: Line = Repeat(2, &["simplify", "thread-jumps", "simplify-cfg", "common-subexpressions"]);

const AFTER_LOWERING: &[Line] = &[
    Once(&["narrow-counts", "reuse-cells"]),
    PAIR,
    TIDY,
    Once(&["loop-tail-calls", "inline", "simplify-cfg", "unroll-recursion"]),
    // What follows needs summaries of the functions as inlining has left them.
    Once(&["dead-functions"]),
    Once(&["scalarise", "simplify", "common-subexpressions", "forward-loads"]),
    TIDY,
    Once(&["prove-checks", "simplify", "simplify-cfg"]),
    PAIR,
    Once(&["uncount-cursors", "form-selects", "simplify-cfg", "rotate-loops", "simplify-cfg", "hoist"]),
    Once(&["simplify", "common-subexpressions", "forward-loads", "simplify-cfg", "prove-checks"]),
    Once(&["simplify", "dead-stores", "dead-code", "simplify-cfg"]),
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
        assemble(LOWER).then(assemble(if level == OptLevel::O0 { &[] } else { AFTER_LOWERING }))
    }

    /// Optimises ownership and casts, and keeps a module's functions, signatures and stage.
    pub fn open_module() -> Self {
        assemble(OPEN_MODULE)
    }
}

fn assemble(lines: &[Line]) -> Pipeline {
    let named = |name: &&str| Pass::named(name).expect("the standard pipelines name only passes in the table");
    let mut pipeline = Pipeline::default();
    for line in lines {
        match line {
            Once(names) => names.iter().for_each(|name| pipeline.push(named(name))),
            Repeat(limit, names) => pipeline.repeat(names.iter().map(named).collect(), *limit),
        }
    }
    pipeline
}
