//! Programs with one word changed still parse, so they reach deep into the checker. Each must be refused with errors
//! in its own text, or else give a module that verifies.

use rayon::prelude::*;
use silo_ir::SourceMap;
use silo_ir::verify::verify;

const PROGRAM: &str = include_str!("mutants.swift");
const MUTANTS: u64 = 120;
const KEYWORDS: [&str; 12] =
    ["", "let", "var", "static func", "mutating func", "class", "struct", "nil", "self", "Self", "Any", "Never"];

fn mutant(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let is_word = |c: char| c.is_alphanumeric();
    let words: Vec<_> = PROGRAM.split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let old = words[random.usize(..words.len())];
    let is_alike = |word: &&str| word.starts_with(char::is_uppercase) == old.starts_with(char::is_uppercase);
    let choices: Vec<_> =
        if random.bool() { KEYWORDS.into() } else { words.iter().copied().filter(is_alike).collect() };
    let start = old.as_ptr().addr() - PROGRAM.as_ptr().addr();
    [&PROGRAM[..start], choices[random.usize(..choices.len())], &PROGRAM[start + old.len()..]].concat()
}

fn is_accepted(text: &str) -> bool {
    let mut sources = SourceMap::default();
    let file = sources.add("mutant.swift", text.to_owned());
    match silo_lower::lower(&mut sources, &[file]) {
        Ok(module) => {
            let faults: Vec<_> = verify(&module).iter().map(ToString::to_string).collect();
            assert!(faults.is_empty(), "{faults:?}\n{text}");
            true
        }
        Err(errors) => {
            let is_placed = errors.iter().all(|error| error.span.is_some_and(|span| span.file == file));
            assert!(is_placed && !errors.is_empty(), "{errors:?}\n{text}");
            false
        }
    }
}

#[test]
fn mutants_are_refused_or_sound() {
    assert!(is_accepted(PROGRAM));
    let accepted = (0..MUTANTS).into_par_iter().filter(|&seed| is_accepted(&mutant(seed))).count();
    assert!(accepted > 0, "no mutant got as far as emission");
}
