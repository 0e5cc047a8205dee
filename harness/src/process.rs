//! Runs a command that may misbehave.

use std::io::{self, Seek, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::interpreter::Counts;

pub struct Finished {
    pub output: Vec<u8>,
    pub errors: String,
    /// As a shell reports it: 128 and the number of any signal.
    pub status: i32,
    pub time: Duration,
}

/// The system kills the command once it has used `cpu_limit`, rounded up to seconds.
pub fn run(command: &mut Command, input: &[u8], cpu_limit: Duration) -> io::Result<Finished> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    let seconds = cpu_limit.as_secs_f64().ceil() as libc::rlim_t;
    let limit = libc::rlimit { rlim_cur: seconds, rlim_max: seconds };
    // SAFETY: between `fork` and `exec` this makes one system call, and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            if libc::setrlimit(libc::RLIMIT_CPU, &limit) == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        });
    }
    let start = Instant::now();
    let finished = command.stdin(stdin).output()?;
    Ok(Finished {
        time: start.elapsed(),
        status: finished.status.code().or(finished.status.signal().map(|signal| 128 + signal)).unwrap_or(-1),
        errors: String::from_utf8_lossy(&finished.stderr).into_owned(),
        output: finished.stdout,
    })
}

impl Finished {
    /// What a program built with `--count-rc` printed last.
    pub fn counts(&self) -> Option<Counts> {
        let counts: serde_json::Value = serde_json::from_str(self.errors.lines().last()?).ok()?;
        let [retains, releases, allocations] = ["retains", "releases", "allocations"].map(|key| counts[key].as_u64());
        Some(Counts { retains: retains?, releases: releases?, allocations: allocations? })
    }
}
