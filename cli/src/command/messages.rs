//! All that the command says on standard error.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Display;
use std::io::{self, Write};
use std::panic::PanicHookInfo;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::{Value, json};
use silo_ir::{Diagnostic, Location, Severity, SourceMap, Span};
use silo_opt::{Remark, RemarkKind, Report, Snapshot};

use crate::{Error, Sizes, Timings};

/// How many errors one run shows.
const MAX_SHOWN: usize = 100;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One object a line
    Json,
}

#[derive(Clone, Copy)]
pub struct Messages {
    pub format: Format,
}

/// If standard error cannot be written to, there is nobody left to tell.
pub fn say(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Shows only on a terminal, and leaves nothing behind.
pub fn progress(length: usize) -> ProgressBar {
    ProgressBar::new(length as u64).with_finish(ProgressFinish::AndClear)
}

/// A panic is reported once it has been caught. Only with `RUST_BACKTRACE` set is anything said where it happens.
pub fn trace_panic(panic: &PanicHookInfo<'_>) {
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        say(format_args!("{panic}\n{backtrace}"));
    }
}

impl Messages {
    pub fn error(self, error: &Error, sources: &SourceMap) {
        match error {
            Error::Input(diagnostics) => {
                let (shown, rest) = diagnostics.split_at(diagnostics.len().min(MAX_SHOWN));
                let summary = (!rest.is_empty())
                    .then(|| Diagnostic::error(None, format!("{} more errors are not shown", rest.len())));
                shown.iter().chain(&summary).for_each(|diagnostic| self.diagnostic(diagnostic, sources));
            }
            Error::Usage(message) => self.diagnostic(&Diagnostic::error(None, message), sources),
            Error::Internal(message) => self.diagnostic(&internal_error(message), sources),
        }
    }

    pub fn diagnostic(self, diagnostic: &Diagnostic, sources: &SourceMap) {
        let entry = |span: Option<Span>, message: &str| located(span.map(|span| sources.location(span)), message);
        match self.format {
            Format::Text => say(diagnostic.render(sources, AutoStream::choice(&io::stderr()) != ColorChoice::Never)),
            Format::Json => {
                let mut object = entry(diagnostic.span, &diagnostic.message);
                object["severity"] = json!(if diagnostic.severity == Severity::Error { "error" } else { "warning" });
                object["notes"] = diagnostic.notes.iter().map(|(span, note)| entry(*span, note)).collect();
                say(object);
            }
        }
    }

    pub fn remarks<'a>(self, remarks: impl Iterator<Item = &'a Remark>) {
        for remark in remarks {
            match self.format {
                Format::Text => say(remark),
                Format::Json => {
                    let location = remark.location.map(|location| location.in_user_code().unwrap_or(location));
                    let mut object = located(location, &remark.message);
                    object["kind"] = json!(if remark.kind == RemarkKind::Applied { "applied" } else { "missed" });
                    object["pass"] = json!(remark.pass);
                    object["function"] = json!(remark.function.map(|name| name.as_str()));
                    say(object);
                }
            }
        }
    }

    pub fn snapshot(self, Snapshot { pass, text, .. }: &Snapshot) {
        say(format_args!("// after {pass}\n{text}"));
    }

    pub fn last_rewrite(self, report: &Report) {
        let rewrites = report.remarks.iter().filter(|remark| remark.kind == RemarkKind::Applied);
        match rewrites.enumerate().last() {
            Some((index, remark)) => say(format_args!("the last rewrite was number {}: {remark}", index + 1)),
            None => say("no rewrite was made"),
        }
    }

    pub fn statistics(self, report: &Report, sizes: &Sizes) {
        say(format_args!("{:<28}{:>10}", "pass", "rewrites"));
        let active = report.passes.iter().filter(|(_, statistics)| statistics.rewrites > 0);
        active.for_each(|(pass, statistics)| say(format_args!("{pass:<28}{:>10}", statistics.rewrites)));
        say("");
        sizes.iter().for_each(|(what, count)| say(format_args!("{what:<28}{count:>10}")));
    }

    pub fn timings(self, timings: &Timings, report: &Report) {
        say(report);
        say(format_args!("{:<28}{:>10}", "stage", "ms"));
        let total: Duration = timings.values().sum();
        for (stage, time) in timings.iter().chain([(&"total", &total)]) {
            say(format_args!("{stage:<28}{:>10.2}", time.as_secs_f64() * 1e3));
        }
    }
}

fn internal_error(message: &str) -> Diagnostic {
    Diagnostic::error(None, format!("internal failure: {message}"))
        .with_note(None, "this is a bug in Silo, not in your program; with RUST_BACKTRACE=1 a panic shows where it was")
}

fn located(location: Option<Location>, message: &str) -> Value {
    let (file, line, column) =
        (location.map(|at| at.file.as_str()), location.map(|at| at.line), location.map(|at| at.column));
    json!({ "message": message, "file": file, "line": line, "column": column })
}
