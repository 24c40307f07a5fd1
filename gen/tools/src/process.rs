//! Child processes. Each leads a process group, so that what it starts can be ended with it.

use std::ops::{Deref, DerefMut};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::interrupt::{Leftover, Listed};
use crate::scratch::scratch;

/// How much of what a failed program has printed is shown.
const LINES_SHOWN: usize = 30;
/// How often a program with a deadline is looked at.
const POLL: Duration = Duration::from_millis(5);

/// A running program, which is killed when this is dropped or a signal ends twinwatch.
pub struct Process {
    child: Child,
    listed: Listed,
}

impl Deref for Process {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for Process {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.listed.0.remove();
            _ = self.child.kill();
            _ = self.child.wait();
        }
    }
}

fn name(command: &Command) -> String {
    Path::new(command.get_program()).file_name().unwrap_or_default().display().to_string()
}

fn start(command: &mut Command) -> Result<(Child, Listed)> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let started = Listed::new(|| {
        let child = command.spawn()?;
        let group = Leftover::ProcessGroup(child.id());
        Ok((child, group))
    });
    started.with_context(|| format!("cannot start `{}`", name(command)))
}

/// Starts a command. It must not read the terminal, so give it another standard input.
pub fn spawn(command: &mut Command) -> Result<Process> {
    start(command).map(|(child, listed)| Process { child, listed })
}

fn wait(command: &mut Command) -> Result<Output> {
    let (child, _listed) = start(command.stdin(Stdio::null()).stdout(Stdio::piped()))?;
    Ok(child.wait_with_output()?)
}

/// Runs a command to its end with no input, and collects what it prints.
pub fn output(command: &mut Command) -> Result<Output> {
    wait(command.stderr(Stdio::piped()))
}

/// Likewise, but its standard error is the user's.
pub fn output_showing_errors(command: &mut Command) -> Result<Output> {
    let temporary = scratch()?;
    wait(command.env("TMPDIR", temporary.path()).stderr(Stdio::inherit()))
}

/// Runs a command in `folder`, and returns what it printed. If it fails, the error has the end of that.
pub fn run(command: &mut Command, folder: &Path) -> Result<String> {
    // A killed compiler cannot remove its own temporary files.
    let temporary = scratch()?;
    let output = output(command.current_dir(folder).env("TMPDIR", temporary.path()))?;
    succeeded(command, output.status, &[output.stdout, output.stderr].concat())
}

/// Likewise, but a command that has not ended by the deadline is killed, and gives nothing.
pub fn run_until(command: &mut Command, folder: &Path, deadline: Instant) -> Result<Option<String>> {
    let temporary = scratch()?;
    let path = temporary.path().join("printed");
    let log = std::fs::File::create(&path)?;
    command.current_dir(folder).env("TMPDIR", temporary.path());
    let mut process = spawn(command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log))?;
    while Instant::now() < deadline {
        if let Some(status) = process.try_wait()? {
            return succeeded(command, status, &std::fs::read(&path)?).map(Some);
        }
        std::thread::sleep(POLL);
    }
    Ok(None)
}

fn succeeded(command: &Command, status: ExitStatus, printed: &[u8]) -> Result<String> {
    let printed = String::from_utf8_lossy(printed).into_owned();
    if !status.success() {
        let lines: Vec<&str> = printed.lines().collect();
        let end = lines[lines.len().saturating_sub(LINES_SHOWN)..].join("\n");
        bail!("`{}` failed ({status}):\n{end}", name(command));
    }
    Ok(printed)
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::{BufRead, BufReader, Read};

    use super::{Command, Duration, Instant, Path, Stdio, run, run_until, spawn};

    #[test]
    fn dropping_a_process_ends_what_it_has_started() {
        let script = "sleep 1000 & echo started; wait";
        let mut process = spawn(Command::new("sh").args(["-c", script]).stdout(Stdio::piped())).unwrap();
        let mut printed = BufReader::new(process.stdout.take().unwrap());
        printed.read_line(&mut String::new()).unwrap();
        drop(process);
        // The pipe only ends once `sleep` has let go of it.
        assert_eq!(printed.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn a_command_gives_nothing_after_its_deadline() {
        let until = |script: &str, wait: Duration| {
            run_until(Command::new("sh").args(["-c", script]), Path::new("."), Instant::now() + wait).unwrap()
        };
        assert_eq!(until("echo done", Duration::from_secs(1000)).as_deref(), Some("done\n"));
        assert_eq!(until("sleep 1000", Duration::from_millis(20)), None);
    }

    #[test]
    fn a_failure_shows_its_last_lines_and_leaves_no_temporary_file() {
        let script = "seq 100; mktemp; exit 7";
        let error = run(Command::new("sh").args(["-c", script]), Path::new(".")).unwrap_err().to_string();
        assert!(error.starts_with("`sh` failed (exit status: 7):\n72\n"), "{error}");
        assert!(!Path::new(error.lines().last().unwrap()).exists());
    }
}
