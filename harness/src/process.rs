//! Runs a command that may misbehave.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::interpreter::Counts;

/// No file that the command writes may grow beyond this, its output included.
const LARGEST_FILE: libc::rlim_t = 1 << 30;

/// A command that waits uses no processor time, so it is also stopped after this many times its limit on the clock.
const PATIENCE: u32 = 5;

pub struct Finished {
    pub output: Vec<u8>,
    pub errors: String,
    /// As a shell reports it: 128 and the number of any signal.
    pub status: i32,
    /// On the processor, in the program and in the system. Other work on the machine changes it little.
    pub time: Duration,
    /// The most memory that was resident at once.
    pub peak_kibibytes: u64,
}

/// Each process of the command is killed once it has used `time_limit` on the processor, or has waited much longer.
pub fn run(command: &mut Command, input: &[u8], time_limit: Duration) -> io::Result<Finished> {
    let [mut stdin, stdout, stderr] = [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    stdin.write_all(input).and_then(|()| stdin.rewind())?;
    let limits = [(libc::RLIMIT_CPU, time_limit.as_secs().max(1)), (libc::RLIMIT_FSIZE, LARGEST_FILE)];
    // SAFETY: between `fork` and `exec` this only makes system calls. A limit that is already lower stays.
    unsafe {
        command.pre_exec(move || {
            for (resource, limit) in limits {
                libc::setrlimit(resource, &libc::rlimit { rlim_cur: limit, rlim_max: limit });
            }
            // In a group of its own it does not see Ctrl-C, so it goes when this process does.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
    let child =
        command.process_group(0).stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
    let (status, time, peak_kibibytes) = wait_at_most(child.id() as libc::pid_t, time_limit * PATIENCE)?;
    Ok(Finished {
        output: contents(stdout)?,
        errors: String::from_utf8_lossy(&contents(stderr)?).into(),
        status,
        time,
        peak_kibibytes,
    })
}

/// `child` leads a process group, all of which is killed if it is late.
fn wait_at_most(child: libc::pid_t, limit: Duration) -> io::Result<(i32, Duration, u64)> {
    let (_hang_up, ended) = mpsc::channel::<()>();
    std::thread::Builder::new().spawn(move || {
        if ended.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
            // SAFETY: this touches no memory.
            unsafe { libc::killpg(child, libc::SIGKILL) };
        }
    })?;
    wait(child)
}

/// The standard library does not give the time and the memory that a child used.
fn wait(child: libc::pid_t) -> io::Result<(i32, Duration, u64)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and `wait4` writes only to what it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::wait4(child, &mut status, 0, &mut usage) >= 0).then_some(usage)
    };
    let usage = usage.ok_or_else(io::Error::last_os_error)?;
    let time =
        [usage.ru_utime, usage.ru_stime].map(|time| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000));
    let status = if libc::WIFEXITED(status) { libc::WEXITSTATUS(status) } else { 128 + libc::WTERMSIG(status) };
    Ok((status, time[0] + time[1], usage.ru_maxrss as u64))
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(bytes)
}

/// Makes a write to a closed pipe end this process, as it ends a built program. Rust's start-up code turns that off.
pub fn end_on_closed_pipe() {
    // SAFETY: the default action needs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
}

/// What a built program is run with.
#[derive(Clone)]
pub struct Workload {
    pub arguments: Vec<String>,
    pub input: Vec<u8>,
    pub time_limit: Duration,
}

impl Workload {
    pub fn run(&self, executable: &[u8]) -> io::Result<Finished> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("program");
        std::fs::write(&path, executable)?;
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o700))?;
        run(Command::new(path).args(&self.arguments), &self.input, self.time_limit)
    }
}

impl Finished {
    /// What a program built with `--count-rc` printed last.
    pub fn counts(&self) -> Option<Counts> {
        let counts: serde_json::Value = serde_json::from_str(&self.errors[self.errors.rfind('{')?..]).ok()?;
        let [retains, releases, allocations] = ["retains", "releases", "allocations"].map(|key| counts[key].as_u64());
        Some(Counts { retains: retains?, releases: releases?, allocations: allocations? })
    }

    /// Why a program did not get to its end.
    pub fn failure(&self) -> String {
        match self.errors.lines().last() {
            _ if self.status == 128 + libc::SIGKILL => "it ran out of time".to_owned(),
            Some(said) => format!("it ended with status {}: {said}", self.status),
            None => format!("it ended with status {}", self.status),
        }
    }
}
