//! Built programs under gdb, perf and Valgrind. These tests need those tools, and so are ignored unless asked for.

use std::process::Command;

use libtest_mimic::Trial;

use crate::Outcome;
use crate::folder::{Folder, assert_has, trials};
use crate::silo::{Finished, run};

const AREA: &str = "\
@inline(never) func area(_ side: Int, scale: Int) -> Int {
    let square = side * side
    let scaled = square * scale
    print(scaled)
    return scaled
}
let side = CommandLine.arguments.count
let result = area(side, scale: side + 2)
print(result)
";

pub fn trials() -> Vec<Trial> {
    let trials =
        trials!["debugging": gdb_steps_through_swift, perf_names_functions, valgrind_sees_objects, valgrind_sees_leaks];
    trials.into_iter().map(|trial| trial.with_ignored_flag(true)).collect()
}

fn tool(folder: &Folder, name: &str, args: &[&str]) -> Outcome<Finished> {
    run(Command::new(name).args(args).current_dir(folder.path()).env_remove("DEBUGINFOD_URLS"), b"")
}

fn gdb_steps_through_swift(folder: &Folder) -> Outcome {
    folder.write("area.swift", AREA)?;
    for level in ["-O0", "-O2"] {
        folder.silo(&["build", "-g", level, "area.swift"], 0)?;
        let commands = ["break area.swift:8", "break main.area", "run", "continue", "next", "next", "backtrace"];
        let args: Vec<_> =
            commands.into_iter().flat_map(|command| ["-ex", command]).chain(["-batch", "area"]).collect();
        let printed = tool(folder, "gdb", &args)?.expect_status(0)?.stdout;
        let lines: Vec<_> = printed.lines().filter_map(|line| line.split_once('\t')?.0.parse::<u32>().ok()).collect();
        assert_eq!(lines, [8, 2, 3, 4], "{printed}");
        assert_has(&printed, "#0  main.area(_:scale:) () at area.swift:4");
        assert_has(&printed, "in main () at area.swift:8");
    }
    Ok(())
}

fn perf_names_functions(folder: &Folder) -> Outcome {
    let source = "@inline(never) func stir(turns: Int) -> Int {\n\
        var state = 1; for turn in 0..<turns { state = (state &* 31 &+ turn) % 1_000_003 }\n\
        return state\n}\nprint(stir(turns: 30_000_000))";
    folder.write("stir.swift", source)?;
    folder.silo(&["build", "-g", "stir.swift"], 0)?;
    tool(folder, "perf", &["record", "--event=cpu-clock", "--no-buildid-cache", "--output=samples", "./stir"])?
        .expect_status(0)?;
    let report = tool(folder, "perf", &["report", "--input=samples", "--stdio", "--quiet", "--sort=symbol"])?
        .expect_status(0)?
        .stdout;
    assert!(
        report.lines().next().is_some_and(|top| top.split_whitespace().any(|word| word == "main.stir(turns:)")),
        "{report}"
    );
    Ok(())
}

/// The other half of the programs' `valgrind` mode: that it can fail.
fn valgrind_sees_objects(folder: &Folder) -> Outcome {
    let source = "final class Cell { var value = CommandLine.arguments.count }\n\
        @inline(never) func dangling() -> Unmanaged<Cell> { Unmanaged.passUnretained(Cell()) }\n\
        print(dangling().takeUnretainedValue().value)";
    folder.write("dangle.swift", source)?;
    folder.silo(&["build", "-g", "-O0", "--plain-malloc", "dangle.swift"], 0)?;
    let report = tool(folder, "valgrind", &["--quiet", "./dangle"])?.stderr;
    assert_has(&report, "Invalid read");
    assert_has(&report, "dangle.swift:3");
    Ok(())
}

fn valgrind_sees_leaks(folder: &Folder) -> Outcome {
    let source = "final class Note { var text = String(repeating: \"long \", count: 9 + CommandLine.arguments.count) }\n\
        @inline(never) func lose() { _ = Unmanaged.passRetained(Note()) }\n\
        let kept = Note()\n\
        lose()\n\
        print(kept.text)";
    folder.write("lose.swift", source)?;
    folder.silo(&["build", "-g", "-O0", "--plain-malloc", "lose.swift"], 0)?;
    let report = tool(folder, "valgrind", &["--leak-check=full", "./lose"])?.stderr;
    // One note is lost, and takes its text with it. The other's text is held only through a tagged pointer.
    assert_has(&report, "(24 direct, ");
    assert_has(&report, "ERROR SUMMARY: 1 errors");
    Ok(())
}
