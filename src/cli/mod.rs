//! The command line. Messages go to standard error and data to standard output.

mod check;
mod devices;
mod inspect;
mod kernels;
mod options;
mod render;
mod window;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::worker::{self, Launcher};

#[derive(Parser)]
#[command(version, about, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    window: options::Options,
}

#[derive(Subcommand)]
enum Command {
    /// List the devices, and why any cannot be used
    Devices(devices::Arguments),
    /// Render a picture to a file
    Render(Box<render::Arguments>),
    /// Work with the kernel source
    #[command(subcommand)]
    Kernels(kernels::Command),
    /// Describe a scene
    Inspect(inspect::Arguments),
    /// Run the self-tests with known answers on a device
    Check(check::Arguments),
    /// The program starts itself with this, for its child processes
    #[command(hide = true)]
    Worker,
}

/// An error in how the program was called, which ends it with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

fn usage(error: impl std::fmt::Display) -> anyhow::Error {
    Usage(error.to_string()).into()
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        None => window::run(&arguments.window),
        Some(Command::Devices(arguments)) => devices::run(&arguments),
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Kernels(command)) => kernels::run(&command),
        Some(Command::Inspect(arguments)) => inspect::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Worker) => worker::serve(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader of a pipe, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn launcher(log: impl Fn(&str) + Send + Sync + 'static) -> Result<Launcher> {
    Ok(Launcher { executable: std::env::current_exe()?, log: Arc::new(log) })
}

fn print_to_stderr(line: &str) {
    eprintln!("{line}");
}

/// Unlike `println!`, it does not panic on a closed pipe.
fn print(data: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{data}")?)
}
