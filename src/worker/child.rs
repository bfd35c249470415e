//! The parent's end of a child process. Nothing here blocks the caller.

use std::fmt;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use crossbeam_channel::Sender;
use serde::de::DeserializeOwned;
use shared_child::SharedChild;

use super::protocol::{self, Command, Role};

/// A child ends by itself when its input closes. One that is too stuck for that is killed after this.
const GRACE: Duration = Duration::from_secs(1);
const LONGEST_LOG_LINE: u64 = 4096;

#[derive(Clone)]
pub struct Launcher {
    /// This program.
    pub executable: PathBuf,
    /// Prebuilt kernels, which CUDA cards are to use in place of a compiler.
    pub cubins: Option<PathBuf>,
    /// Gets each line that a child prints, a kernel's `printf` included.
    pub log: Arc<dyn Fn(&str) + Send + Sync>,
}

pub enum Message<T> {
    Reply(T),
    /// The last message.
    Exit(Exit),
}

#[derive(Debug)]
pub struct Exit {
    status: Option<ExitStatus>,
    /// If it panicked.
    panic: Option<String>,
}

impl Exit {
    /// By the user, or by the system when memory ran out, rather than by a fault of its own.
    pub fn was_killed(&self) -> bool {
        #[cfg(unix)]
        return matches!(
            self.status.and_then(|status| std::os::unix::process::ExitStatusExt::signal(&status)),
            Some(libc::SIGKILL | libc::SIGTERM)
        );
        #[cfg(not(unix))]
        false
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.panic, self.status) {
            (Some(panic), _) => write!(out, "{panic}"),
            (None, Some(status)) => write!(out, "{status}"),
            (None, None) => write!(out, "no exit status"),
        }
    }
}

/// What a child's panic message starts with.
pub(super) const PANIC_PREFIX: &str = "kernelscope worker panicked: ";

/// Dropping it ends the process.
pub struct Child {
    process: Arc<SharedChild>,
    commands: Sender<Command>,
}

impl Child {
    pub fn spawn<T: DeserializeOwned>(
        launcher: &Launcher,
        role: Role,
        on_message: impl Fn(Message<T>) + Send + 'static,
    ) -> Result<Self> {
        let mut command = std::process::Command::new(&launcher.executable);
        command.arg("worker").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // In a group of its own, it can take its compiler along when it ends.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let process = Arc::new(
            SharedChild::spawn(&mut command)
                .with_context(|| format!("Cannot start {:?} as a worker", launcher.executable))?,
        );
        let pipes = (|| Some((process.take_stdin()?, process.take_stdout()?, process.take_stderr()?)))();
        let (mut input, output, errors) = pipes.context("The worker has no pipes")?;

        let (commands, queued) = crossbeam_channel::unbounded();
        // A write fails only if the child is gone, which the reader reports.
        thread::spawn(move || {
            protocol::send(&mut input, &role)
                .and_then(|()| queued.iter().try_for_each(|command| protocol::send(&mut input, &command)))
        });

        let (log, watched) = (launcher.log.clone(), process.clone());
        let logger = thread::spawn(move || forward_log(errors, &*log));
        thread::spawn(move || {
            let mut output = protocol::Reader::new(output);
            while let Ok(reply) = output.receive() {
                on_message(Message::Reply(reply));
            }
            let status = end(&watched);
            on_message(Message::Exit(Exit { status, panic: logger.join().ok().flatten() }));
        });
        Ok(Self { process, commands })
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn send(&self, command: Command) {
        self.commands.send(command).ok();
    }

    /// Ends the process and waits for it, so that a profiler has the time to write its report.
    pub fn end_and_wait(mut self) {
        self.commands = crossbeam_channel::unbounded().0;
        self.process.wait().ok();
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let process = self.process.clone();
        thread::spawn(move || end(&process));
    }
}

fn end(process: &SharedChild) -> Option<ExitStatus> {
    process.wait_timeout(GRACE).ok().flatten().or_else(|| process.kill().and_then(|()| process.wait()).ok())
}

/// Returns the message of a panic, which is reported with the exit instead.
fn forward_log(errors: impl Read, log: &dyn Fn(&str)) -> Option<String> {
    let (mut errors, mut line, mut panic) = (BufReader::new(errors), Vec::new(), None);
    while errors.by_ref().take(LONGEST_LOG_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = String::from_utf8_lossy(&line);
        match text.trim_end().strip_prefix(PANIC_PREFIX) {
            Some(message) => panic = Some(message.to_owned()),
            None => log(text.trim_end()),
        }
        line.clear();
    }
    panic
}
