//! The parent's end of a child process. Nothing here blocks the caller.

use std::fmt;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use crossbeam_channel::Sender;
use serde::de::DeserializeOwned;
use shared_child::SharedChild;

use super::protocol::{self, Command, Role};
use super::ssh;

/// A child ends by itself when its input closes. One that is too stuck for that is killed after this.
const GRACE: Duration = Duration::from_secs(1);
const LONGEST_LOG_LINE: u64 = 4096;
#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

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
    /// Its panic, or what kept it from starting.
    cause: Option<String>,
    is_remote: bool,
    pub has_greeted: bool,
}

impl Exit {
    pub fn has_lost_its_link(&self) -> bool {
        self.is_remote && self.status.is_none_or(|status| status.code().is_none_or(|code| code == ssh::LINK_LOST))
    }

    /// By the user, or by the system when memory ran out, rather than by a fault of its own.
    pub fn was_killed(&self) -> bool {
        // A shell reports signals 9 and 15 so.
        if self.is_remote {
            return matches!(self.status.and_then(|status| status.code()), Some(137 | 143));
        }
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
        match (&self.cause, self.status) {
            (Some(cause), _) => write!(out, "{cause}"),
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
    last_read: Arc<Mutex<Instant>>,
}

/// Notes when bytes last came.
struct Timed<R>(R, Arc<Mutex<Instant>>);

impl<R: Read> Read for Timed<R> {
    fn read(&mut self, into: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(into).inspect(|_| *self.1.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now())
    }
}

impl Child {
    pub fn spawn<T: DeserializeOwned>(
        launcher: &Launcher,
        role: Role,
        on_message: impl Fn(Message<T>) + Send + 'static,
    ) -> Result<Self> {
        let (mut command, is_remote) = (std::process::Command::new(&launcher.executable), role.host().is_some());
        command.arg("worker");
        if let Some(host) = role.host() {
            command = ssh::worker_on(host)?;
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // In a group of its own, it is spared the user's Ctrl-C, and can take its compiler along when it ends.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(unix)]
        ignore_requests_to_end(&mut command);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        let process = Arc::new(
            SharedChild::spawn(&mut command)
                .with_context(|| format!("Cannot start {:?} for a worker", command.get_program()))?,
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
        let last_read = Arc::new(Mutex::new(Instant::now()));
        let mut output = protocol::Reader::new(Timed(output, last_read.clone()));
        thread::spawn(move || {
            let (theirs, ours) = (output.greeting(), protocol::version());
            let has_greeted = theirs.as_ref() == Some(&ours);
            while let Some(Ok(reply)) = has_greeted.then(|| output.receive()) {
                on_message(Message::Reply(reply));
            }
            let status = end(&watched);
            let [panic, last_line] = logger.join().unwrap_or_default();
            let other_version = theirs
                .filter(|_| !has_greeted)
                .map(|theirs| format!("its kernelscope is {theirs}, and this one is {ours}"));
            let cause = other_version.or(panic).or(last_line.filter(|_| !has_greeted));
            on_message(Message::Exit(Exit { status, cause, is_remote, has_greeted }));
        });
        Ok(Self { process, commands, last_read })
    }

    pub fn last_read(&self) -> Instant {
        *self.last_read.lock().unwrap_or_else(PoisonError::into_inner)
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

/// Slurm and systemd signal every process of a job. The parent then needs its worker to hand over the samples, and ends it afterwards.
#[cfg(unix)]
fn ignore_requests_to_end(command: &mut std::process::Command) {
    let ignore = || {
        // SAFETY: it only changes how this process takes three signals.
        [libc::SIGTERM, libc::SIGINT, libc::SIGHUP]
            .into_iter()
            .for_each(|signal| _ = unsafe { libc::signal(signal, libc::SIG_IGN) });
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { std::os::unix::process::CommandExt::pre_exec(command, ignore) };
}

fn end(process: &SharedChild) -> Option<ExitStatus> {
    process.wait_timeout(GRACE).ok().flatten().or_else(|| process.kill().and_then(|()| process.wait()).ok())
}

/// Returns the message of a panic, which is reported with the exit instead, and the last other line.
fn forward_log(errors: impl Read, log: &dyn Fn(&str)) -> [Option<String>; 2] {
    let (mut errors, mut line, mut panic, mut last) = (BufReader::new(errors), Vec::new(), None, None);
    while errors.by_ref().take(LONGEST_LOG_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        let text = String::from_utf8_lossy(&line);
        match text.trim_end().strip_prefix(PANIC_PREFIX) {
            Some(message) => panic = Some(message.to_owned()),
            None => log(last.insert(text.trim_end().to_owned())),
        }
        line.clear();
    }
    [panic, last]
}
