//! The command line itself: odd files, exit statuses, and what a failure leaves behind.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use libtest_mimic::Trial;

use crate::Outcome;
use crate::folder::{Folder, GREETED, GREETING, assert_has, trials};
use crate::silo::run;

const MODULE: &str =
    "silo_version 1\n\nsil [ossa] @main : $@convention(thin) () -> () {\nbb0:\n  return undef : $()\n}\n";

pub fn trials() -> Vec<Trial> {
    trials!["command":
        files_as_editors_save_them,
        an_empty_file_is_a_program,
        unreadable_files_name_the_cause,
        standard_input_may_hold_either_language,
        wrong_usage_exits_with_two,
        a_program_gets_its_arguments_and_gives_its_status,
        a_script_needs_no_command,
        diagnostics_quote_the_line_without_colour,
        a_failed_build_leaves_the_output_alone,
        the_output_may_not_be_an_input,
        an_unwritable_output_is_reported,
        builds_can_share_a_folder,
        a_closed_pipe_is_no_error,
        a_closed_pipe_ends_the_program,
        a_program_runs_in_two_gigabytes_of_address_space,
        fmt_checks_and_rewrites,
        every_stage_can_be_shown,
        counts_agree_with_the_interpreter,
        bisection_names_the_last_rewrite,
        help_has_examples_and_a_version,
        completions_know_the_flags,
        colour_can_be_forced_and_forbidden,
        messages_can_be_json,
        run_links_object_files,
        files_keep_their_private_names,
    ]
}

fn files_as_editors_save_them(folder: &Folder) -> Outcome {
    let variants = |text: &str| {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n").trim_end());
        [
            windows,
            format!("// old line ends\n{text}").replace('\n', "\r"),
            format!("#!/usr/bin/env silo\n{}", text.replace("    ", "\t")),
        ]
    };
    for text in variants(GREETING) {
        folder.write("größe 1.swift", text)?;
        assert_eq!(folder.silo(&["run", "größe 1.swift"], 0)?.stdout, GREETED);
    }
    folder.write("clean.sil", MODULE)?;
    for text in variants(MODULE) {
        folder.write("größe 1.sil", text)?;
        assert_eq!(folder.silo(&["opt", "größe 1.sil"], 0)?.stdout, folder.silo(&["opt", "clean.sil"], 0)?.stdout);
    }
    folder.write("pasted.sil", MODULE.replace("sil [", "sil\u{a0}["))?;
    assert_has(&folder.silo(&["check", "pasted.sil"], 1)?.stderr, "no-break space");
    Ok(())
}

fn an_empty_file_is_a_program(folder: &Folder) -> Outcome {
    folder.write("empty.swift", "")?;
    folder.write("empty.sil", "")?;
    assert_eq!(folder.silo(&["run", "empty.swift"], 0)?.stdout, "");
    folder.silo(&["check", "empty.sil"], 0)?;
    assert_has(&folder.silo(&["run", "empty.sil"], 1)?.stderr, "no `@main`");
    Ok(())
}

fn unreadable_files_name_the_cause(folder: &Folder) -> Outcome {
    folder.write("latin.swift", b"let a = 1\n// gr\xfc\xdfe\n")?;
    fs::File::create(folder.path().join("huge.swift"))?.set_len(200 << 20)?;
    let causes = [
        ("latin.swift", "line 2 is not UTF-8"),
        ("missing.swift", "No such file"),
        (".", "directory"),
        ("huge.swift", "limit"),
    ];
    for (name, cause) in causes {
        let message = folder.silo(&["check", name], 1)?.stderr;
        assert_has(&message, name);
        assert_has(&message, cause);
    }
    Ok(())
}

fn standard_input_may_hold_either_language(folder: &Folder) -> Outcome {
    for (text, printed) in [(GREETING, GREETED), (MODULE, "")] {
        assert_eq!(run(&mut folder.command(&["run", "-"]), text.as_bytes())?.expect_status(0)?.stdout, printed);
    }
    Ok(())
}

fn wrong_usage_exits_with_two(folder: &Folder) -> Outcome {
    folder.write("main.sil", MODULE)?;
    assert_has(&folder.silo(&["build"], 2)?.stderr, "FILE");
    assert_has(&folder.silo(&["opt", "main.sil", "--passes", "magic"], 2)?.stderr, "`magic`");
    assert_has(&folder.silo(&["check", "main.sil", "hello.swift"], 2)?.stderr, "only source file");
    Ok(())
}

fn a_program_gets_its_arguments_and_gives_its_status(folder: &Folder) -> Outcome {
    folder.write("echo.swift", "import Glibc\nprint(CommandLine.arguments[1], CommandLine.arguments[2])\nexit(7)")?;
    for mode in ["-O2", "--interpret"] {
        assert_eq!(folder.silo(&["run", mode, "echo.swift", "--", "a b", "-j"], 7)?.stdout, "a b -j\n");
    }
    Ok(())
}

fn a_script_needs_no_command(folder: &Folder) -> Outcome {
    let script = "#!/usr/bin/env silo\nprint(CommandLine.arguments.dropFirst())";
    ["echo", "check"].into_iter().try_for_each(|name| folder.write(name, script))?;
    assert_eq!(folder.silo(&["./echo", "--help", "b"], 0)?.stdout, "[\"--help\", \"b\"]\n");
    assert_eq!(folder.silo(&["check", "hello.swift"], 0)?.stdout, "");
    Ok(())
}

fn diagnostics_quote_the_line_without_colour(folder: &Folder) -> Outcome {
    folder.write("wrong.swift", "let a = 1\nprint(missing)\n")?;
    let message = run(folder.command(&["check", "wrong.swift"]).env_remove("NO_COLOR"), b"")?.expect_status(1)?.stderr;
    assert_has(&message, "wrong.swift:2:7");
    assert_has(&message, "print(missing)");
    assert!(!message.contains('\x1b'));
    Ok(())
}

fn a_failed_build_leaves_the_output_alone(folder: &Folder) -> Outcome {
    folder.write("wrong.swift", "print(missing)")?;
    folder.write("out", "precious")?;
    folder.silo(&["build", "wrong.swift", "-o", "out"], 1)?;

    let tools = Folder::new()?;
    let build =
        || run(folder.command(&["build", "hello.swift", "-o", "out"]).env("PATH", tools.path()).env_remove("CC"), b"");
    assert_has(&build()?.expect_status(1)?.stderr, "cc");
    tools.write("cc", "#!/bin/sh\necho out of order >&2\nexit 1\n")?;
    fs::set_permissions(tools.path().join("cc"), fs::Permissions::from_mode(0o755))?;
    assert_has(&build()?.expect_status(1)?.stderr, "out of order");

    assert_eq!(folder.read("out")?, "precious");
    assert_eq!(folder.listing()?, ["hello.swift", "out", "wrong.swift"]);
    Ok(())
}

fn the_output_may_not_be_an_input(folder: &Folder) -> Outcome {
    folder.write("script", GREETING)?;
    assert_has(&folder.silo(&["build", "hello.swift", "-o", "./hello.swift"], 2)?.stderr, "also an input");
    assert_has(&folder.silo(&["build", "script"], 2)?.stderr, "also an input");
    folder.write("side.h", "int side(void);")?;
    for command in [
        "run hello.swift --html hello.swift",
        "opt hello.swift --validate=script -o script",
        "build hello.swift --import-header side.h -o side.h",
        "profile hello.swift --input script -o script",
        "compare hello.swift -o hello.swift",
        "reduce hello.swift --test true -o hello.swift",
    ] {
        assert_has(&folder.silo(&command.split(' ').collect::<Vec<_>>(), 2)?.stderr, "also an input");
    }
    assert_eq!([folder.read("hello.swift")?, folder.read("script")?], [GREETING; 2]);
    Ok(())
}

fn an_unwritable_output_is_reported(folder: &Folder) -> Outcome {
    for emit in ["exe", "sil"] {
        assert_has(
            &folder.silo(&["build", "hello.swift", "--emit", emit, "-o", "no/where"], 1)?.stderr,
            "no/where`: No such file",
        );
    }
    assert_has(&folder.silo(&["build", "hello.swift", "-o", "/dev/full"], 1)?.stderr, "No space");
    assert_eq!(folder.listing()?, ["hello.swift"]);
    Ok(())
}

fn builds_can_share_a_folder(folder: &Folder) -> Outcome {
    let builds = [(); 2].map(|()| folder.command(&["build", "hello.swift"]).spawn());
    for build in builds {
        assert!(build?.wait()?.success());
    }
    assert_eq!(folder.execute("hello")?.stdout, GREETED);
    assert_eq!(folder.listing()?, ["hello", "hello.swift"]);
    Ok(())
}

fn a_closed_pipe_is_no_error(folder: &Folder) -> Outcome {
    let (reader, writer) = std::io::pipe()?;
    drop(reader);
    let output =
        folder.command(&["build", "hello.swift", "--emit", "sil"]).stdout(writer).stderr(Stdio::piped()).output()?;
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
    Ok(())
}

fn a_closed_pipe_ends_the_program(folder: &Folder) -> Outcome {
    const SIGPIPE: i32 = 13;
    for mode in ["-O2", "--interpret"] {
        let (reader, writer) = std::io::pipe()?;
        drop(reader);
        folder.write("many.swift", "for number in 0..<200_000 { print(number) }")?;
        assert_eq!(folder.command(&["run", mode, "many.swift"]).stdout(writer).status()?.signal(), Some(SIGPIPE));
    }
    Ok(())
}

fn a_program_runs_in_two_gigabytes_of_address_space(folder: &Folder) -> Outcome {
    assert_eq!(folder.capped(&["run", "hello.swift"], 0)?.stdout, GREETED);
    Ok(())
}

fn fmt_checks_and_rewrites(folder: &Folder) -> Outcome {
    folder.write("main.sil", MODULE.replace("  return", "return"))?;
    assert_has(&folder.silo(&["fmt", "--check", "main.sil"], 1)?.stderr, "not formatted");
    folder.silo(&["fmt", "--write", "main.sil"], 0)?;
    assert_eq!(folder.read("main.sil")?, MODULE);
    folder.silo(&["fmt", "--check", "main.sil"], 0).map(drop)
}

fn every_stage_can_be_shown(folder: &Folder) -> Outcome {
    let marks = [
        ("ast", "text"),
        ("sil-raw", "sil_stage raw"),
        ("sil", "sil_stage canonical"),
        ("sil-lowered", "sil_stage lowered"),
        ("clif", "block0"),
        ("asm", "ret"),
    ];
    for (stage, mark) in marks {
        assert_has(&folder.silo(&["build", "hello.swift", "--emit", stage], 0)?.stdout, mark);
    }
    folder.silo(&["build", "hello.swift", "--emit", "obj"], 0)?;
    assert!(fs::read(folder.path().join("hello.o"))?.starts_with(b"\x7fELF"));
    Ok(())
}

fn counts_agree_with_the_interpreter(folder: &Folder) -> Outcome {
    folder.write(
        "nodes.swift",
        "final class Node {}\nvar all: [Node] = []\nfor _ in 0..<9 { all.append(Node()) }\nprint(all.count)",
    )?;
    let interpreted = folder.silo(&["run", "nodes.swift", "--count-rc", "--interpret"], 0)?.stderr;
    assert!(serde_json::from_str::<serde_json::Value>(&interpreted)?["allocations"].as_u64() > Some(9));
    folder.silo(&["build", "nodes.swift", "--count-rc"], 0)?;
    assert_eq!(folder.execute("nodes")?.stderr, interpreted);
    Ok(())
}

fn bisection_names_the_last_rewrite(folder: &Folder) -> Outcome {
    let finished = folder.silo(&["run", "hello.swift", "--bisect-limit", "25"], 0)?;
    assert_eq!(finished.stdout, GREETED);
    assert_has(&finished.stderr, "number 25:");
    Ok(())
}

fn completions_know_the_flags(folder: &Folder) -> Outcome {
    for shell in ["bash", "zsh", "fish"] {
        assert_has(&folder.silo(&["completions", shell], 0)?.stdout, "count-rc");
    }
    Ok(())
}

fn help_has_examples_and_a_version(folder: &Folder) -> Outcome {
    let help = folder.silo(&["--help"], 0)?.stdout;
    let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  silo ")?.split("  ").next()).collect();
    assert!(!examples.is_empty(), "{help}");
    folder.write("module.sil", MODULE)?;
    for example in examples {
        folder.silo(&example.split(' ').collect::<Vec<_>>(), 0)?;
    }
    assert_eq!(folder.silo(&["--version"], 0)?.stdout, concat!("silo ", env!("CARGO_PKG_VERSION"), "\n"));
    Ok(())
}

fn colour_can_be_forced_and_forbidden(folder: &Folder) -> Outcome {
    let mut command = folder.command(&["check", "missing.swift"]);
    assert!(!run(command.env("CLICOLOR_FORCE", "1"), b"")?.stderr.contains('\x1b'));
    assert!(run(command.env_remove("NO_COLOR"), b"")?.stderr.contains('\x1b'));
    Ok(())
}

fn messages_can_be_json(folder: &Folder) -> Outcome {
    folder.write("wrong.sil", MODULE.replace("undef : $()", "%nothing"))?;
    for (name, line, words) in [("wrong.sil", Some(5), "%nothing"), ("missing.sil", None, "No such file")] {
        let printed = folder.silo(&["check", "--message-format=json", name], 1)?.stderr;
        let message: serde_json::Value = serde_json::from_str(&printed)?;
        assert_eq!((message["line"].as_u64(), message["severity"].as_str()), (line, Some("error")));
        assert_has(message["message"].as_str().unwrap_or_default(), words);
    }
    Ok(())
}

fn run_links_object_files(folder: &Folder) -> Outcome {
    folder.write("side.h", "int twice(int);")?;
    folder.write("side.c", "int twice(int number) { return 2 * number; }")?;
    folder.write("main.swift", "import Glibc\nprint(CommandLine.arguments)\nexit(twice(21))")?;
    run(Command::new("cc").args(["-c", "side.c"]).current_dir(folder.path()), b"")?.expect_status(0)?;
    let finished = folder.silo(&["run", "main.swift", "side.o", "--import-header", "side.h", "--", "a b"], 42)?;
    assert_eq!(finished.stdout, "[\"main.swift\", \"a b\"]\n");
    Ok(())
}

fn files_keep_their_private_names(folder: &Folder) -> Outcome {
    let helpers = |factor| {
        format!(
            "private struct Scale {{ let by = {factor} }}\nprivate extension Int {{ var scaled: Int {{ self * Scale().by }} }}"
        )
    };
    folder.write("main.swift", format!("{}\nprint(1.scaled, other())", helpers(2)))?;
    folder.write("other.swift", format!("{}\nfunc other() -> Int {{ 1.scaled }}", helpers(3)))?;
    assert_eq!(folder.silo(&["run", "main.swift", "other.swift"], 0)?.stdout, "2 3\n");
    Ok(())
}
