//! Holds each layout of type tests against the plain subtype relation, on random hierarchies.

use std::collections::BTreeSet;
use std::fmt::Write;

use libtest_mimic::Trial;

use crate::Outcome;
use crate::silo::{run, silo};

pub fn trials() -> Vec<Trial> {
    let trial =
        |layout| Trial::test(format!("type-tests/{layout}"), move || (0..3).try_for_each(|seed| test(layout, seed)));
    ["interval", "colour", "hash", "matrix"].map(trial).into()
}

fn test(layout: &str, seed: u64) -> Outcome {
    let (program, expected) = hierarchy(&mut fastrand::Rng::with_seed(seed))?;
    for generics in ["specialize", "erase"] {
        let args = ["run", "-", "-O0", "--type-tests", layout, "--generics", generics];
        let finished = run(silo().args(args), program.as_bytes())?.expect_status(0)?;
        assert_eq!(finished.stdout, expected, "with seed {seed} and `--generics {generics}`:\n{program}");
    }
    Ok(())
}

/// A program that prints, for an instance of each class, which of the protocols and classes it is, and its answer.
fn hierarchy(random: &mut fastrand::Rng) -> Outcome<(String, String)> {
    let (protocols, classes) = (random.usize(3..9), random.usize(20..45));
    let (mut program, mut supertypes) = (String::new(), Vec::<BTreeSet<usize>>::new());
    for ty in 0..protocols + classes {
        let superclass = (ty > protocols && random.u8(..5) > 0).then(|| random.usize(protocols..ty));
        let inherited = superclass.map(|class| supertypes[class].clone()).unwrap_or_default();
        let adopted = (0..ty.min(protocols)).filter(|protocol| !inherited.contains(protocol) && random.u8(..6) == 0);
        let parents: Vec<_> = superclass.into_iter().chain(adopted).collect();
        supertypes.push(parents.iter().flat_map(|&parent| &supertypes[parent]).copied().chain([ty]).collect());
        let clause = parents
            .iter()
            .enumerate()
            .map(|(index, parent)| format!("{} T{parent}", if index == 0 { ":" } else { "," }));
        writeln!(
            program,
            "{} T{ty}{} {{}}",
            if ty < protocols { "protocol" } else { "class" },
            clause.collect::<String>()
        )?;
    }
    program += "func show(_ value: Any) {\n";
    (0..supertypes.len())
        .try_for_each(|ty| writeln!(program, "  print(value is T{ty} ? \"x\" : \".\", terminator: \"\")"))?;
    program += "  print()\n}\n";
    let mut expected = String::new();
    for class in protocols..supertypes.len() {
        writeln!(program, "show(T{class}())")?;
        expected.extend(
            (0..supertypes.len()).map(|ty| if supertypes[class].contains(&ty) { 'x' } else { '.' }).chain(['\n']),
        );
    }
    Ok((program, expected))
}
