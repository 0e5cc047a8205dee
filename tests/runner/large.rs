//! Generated programs, each just past a size at which the compiler changes its ways.

use libtest_mimic::Trial;

use crate::Outcome;
use crate::silo::{run, silo};

struct Program {
    source: String,
    output: String,
    /// Something that `--remarks` must say, to show that the size was enough.
    remark: Option<&'static str>,
}

pub fn trials() -> Vec<Trial> {
    let trial = |name, make: fn() -> Program| Trial::test(format!("large/{name}"), move || test(make()));
    vec![trial("top-level", top_level), trial("switch", switch), trial("chain", chain)]
}

fn test(Program { source, output, remark }: Program) -> Outcome {
    let finished = run(silo().args(["run", "-", "--verify-each", "--remarks"]), source.as_bytes())?.expect_status(0)?;
    assert_eq!(finished.stdout, output);
    assert!(remark.is_none_or(|remark| finished.stderr.contains(remark)), "no remark says {remark:?}");
    Ok(())
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Objects that are made in one piece and die in another, last first.
fn top_level() -> Program {
    const COUNT: usize = 500;
    let class = "final class Noisy { let id: Int; init(_ id: Int) { self.id = id }; deinit { print(id) } }";
    let body = lines(COUNT, |n| format!("let v{n} = Noisy({n}); if v{n}.id % 2 == 0 {{ sum += v{}.id }}", n / 2));
    let sum: usize = (0..COUNT).step_by(2).map(|n| n / 2).sum();
    Program {
        source: format!("{class}\ndo {{\nvar sum = 0\n{body}print(sum)\n}}"),
        output: format!("{sum}\n{}", lines(COUNT, |n| (COUNT - 1 - n).to_string())),
        remark: Some("pieces from `main`"),
    }
}

/// One block that every case leads to, with an integer and a float.
fn switch() -> Program {
    const COUNT: usize = 600;
    let cases = lines(COUNT, |n| format!("case {n}: pair = (key &* {n}, {n}.5)"));
    let pick =
        format!("let pair: (Int, Double)\nswitch key {{\n{cases}default: pair = (-1, 0)\n}}\nprint(pair.0, pair.1)");
    Program {
        source: format!("for key in 0...{COUNT} {{\n{pick}\n}}"),
        output: lines(COUNT, |n| format!("{} {n}.5", n * n)) + "-1 0.0\n",
        remark: None,
    }
}

/// A cycle of calls, most of whose functions share their levels.
fn chain() -> Program {
    const COUNT: usize = 200;
    let link = |n| format!("func f{n}(_ fuel: Int) -> Int {{ fuel == 0 ? 0 : f{}(fuel - 1) + {n} }}", (n + 1) % COUNT);
    let sum: usize = (0..450).map(|step| step % COUNT).sum();
    Program { source: lines(COUNT, link) + "print(f0(450))", output: format!("{sum}\n"), remark: None }
}
