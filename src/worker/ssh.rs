//! Starts a child on another machine, through the user's own ssh. Nothing listens on a port.

use std::process::Command;

use anyhow::{Context, Result};

/// What ssh itself exits with when it cannot connect, or loses the link.
pub const LINK_LOST: i32 = 255;

/// It cannot ask for a password, and gives a silent link up sooner than a kernel counts as hung.
const OPTIONS: [&str; 5] =
    ["-T", "-oBatchMode=yes", "-oConnectTimeout=10", "-oServerAliveInterval=2", "-oServerAliveCountMax=3"];

pub fn worker_on(host: &str) -> Result<Command> {
    let setting = |name: &str, usual: &str| std::env::var(name).unwrap_or_else(|_| usual.to_owned());
    let words = shlex::split(&setting("KERNELSCOPE_SSH", "ssh")).filter(|words| !words.is_empty());
    let words = words.context("KERNELSCOPE_SSH is empty, or has an open quote. Write it as a shell would take it.")?;
    // The shell stays, to turn a crash into a status. Otherwise ssh would report that as it does a lost link.
    let remote =
        shlex::try_join(["sh", "-c", "\"$0\" worker; exit $?", &setting("KERNELSCOPE_REMOTE", "kernelscope")])?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).args(OPTIONS).args(["--", host, &remote]);
    Ok(command)
}
