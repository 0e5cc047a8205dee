//! Generated code against code that `cc` compiles.

mod signatures;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use silo_codegen::{Libraries, Options};
use silo_ir::{SourceMap, text, verify};

/// Links lowered SIL with C, with and without optimisation, and gives what both executables print.
fn run(sil: &str, c: &str) -> String {
    let mut sources = SourceMap::default();
    let file = sources.add("test.sil", sil.to_owned());
    let module = text::parse(&sources, file).unwrap_or_else(|errors| panic!("{}", errors[0].render(&sources, false)));
    let faults = verify::verify(&module);
    assert!(faults.is_empty(), "{}", faults[0]);

    let scratch = tempfile::tempdir().unwrap();
    let [source, object] = ["side.c", "side.o"].map(|name| scratch.path().join(name));
    fs::write(&source, c).unwrap();
    assert!(Command::new("cc").args(["-O1", "-fPIC", "-c", "-o"]).args([&object, &source]).status().unwrap().success());
    let libraries = Libraries { files: vec![object], names: vec!["pthread".into()], ..Libraries::default() };

    let [plain, optimised] = [false, true].map(|optimise| {
        let options = Options { optimise, verify: true, ..Options::default() };
        let executable = scratch.path().join(format!("optimise-{optimise}"));
        let program = silo_codegen::compile(&module, &options).unwrap();
        // A file that this process had open for writing might still be open in another test's child, and so not run.
        let bytes = executable.with_extension("bytes");
        fs::write(&bytes, program.executable(&libraries).unwrap()).unwrap();
        fs::set_permissions(&bytes, fs::Permissions::from_mode(0o755)).unwrap();
        assert!(Command::new("cp").args([&bytes, &executable]).status().unwrap().success());
        let output = Command::new(executable).output().unwrap();
        assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    });
    assert_eq!(plain, optimised);
    plain
}

#[test]
fn every_value_crosses_whole_in_both_directions() {
    const FUNCTIONS: usize = 120;
    let (sil, c) = signatures::program(&mut fastrand::Rng::with_seed(1), FUNCTIONS);
    assert_eq!(run(&sil, &c), ".".repeat(FUNCTIONS));
}

#[test]
fn threads_share_and_allocate_objects() {
    assert_eq!(run(include_str!("threads.sil"), include_str!("threads.c")), "joined\ndestroyed\n");
}

#[test]
fn closures_cross_as_blocks() {
    assert_eq!(run(include_str!("blocks.sil"), include_str!("blocks.c")), "none\n12\n17\ndestroyed\nend\n");
}
