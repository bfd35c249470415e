//! The command line. Messages go to standard error and data to standard output.

#[macro_use]
mod terminal;

mod bench;
mod build;
mod check;
mod compare;
mod devices;
mod inspect;
mod kernels;
mod lobe_plot;
mod merge;
mod options;
mod pack;
mod render;
mod soak;
mod trace;
mod tune;
mod window;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use self::terminal::print;
use crate::settings::Preset;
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
    /// Join the parts of a render into one picture, or make a picture of a checkpoint
    Merge(merge::Arguments),
    /// Put a preset, the files that it needs and any kernel edits into one file
    Pack(Box<pack::Arguments>),
    /// Work with the kernel source
    #[command(subcommand)]
    Kernels(kernels::Command),
    /// Describe a scene
    Inspect(inspect::Arguments),
    /// Run the self-tests with known answers on a device
    Check(check::Arguments),
    /// Replay one sample of one pixel, vertex by vertex
    Trace(Box<trace::Arguments>),
    /// Measure how two pictures differ, or judge one preset against another
    Compare(Box<compare::Arguments>),
    /// Find the fastest values of the tuning knobs for a scene and a device
    Tune(Box<tune::Arguments>),
    /// Time the shipped presets, and how soon the window would answer
    Bench(Box<bench::Arguments>),
    /// Compile general CUDA builds ahead of time. It needs NVRTC, and no GPU
    Build(build::Arguments),
    /// Do random things to a live render, and check that it survives them
    Soak(soak::Arguments),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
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
    if let Some(mistake) = mistyped_command() {
        tell!("error: {mistake}");
        return ExitCode::from(2);
    }
    let arguments = Arguments::parse();
    if !matches!(arguments.command, Some(Command::Worker)) {
        crate::system::use_one_heap();
    }
    let outcome = match arguments.command {
        None => window::run(&arguments.window),
        Some(Command::Devices(arguments)) => devices::run(&arguments),
        Some(Command::Render(arguments)) => render::run(&arguments),
        Some(Command::Pack(arguments)) => pack::run(&arguments),
        Some(Command::Kernels(command)) => kernels::run(&command),
        Some(Command::Inspect(arguments)) => inspect::run(&arguments),
        Some(Command::Check(arguments)) => check::run(&arguments),
        Some(Command::Trace(arguments)) => trace::run(&arguments),
        Some(Command::Compare(arguments)) => compare::run(&arguments),
        Some(Command::Tune(arguments)) => tune::run(&arguments),
        Some(Command::Bench(arguments)) => bench::run(&arguments),
        Some(Command::Build(arguments)) => build::run(&arguments),
        Some(Command::Merge(arguments)) => merge::run(&arguments),
        Some(Command::Soak(arguments)) => soak::run(&arguments),
        Some(Command::Completions { shell }) => completions(shell),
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
            tell!("error: {error:#}");
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

/// It would otherwise be taken for a scene to open in the window.
fn mistyped_command() -> Option<String> {
    let is_a_word = |word: &String| word.chars().all(char::is_alphabetic) && !Path::new(word).exists();
    let (word, program) = (std::env::args_os().nth(1)?.into_string().ok().filter(is_a_word)?, Arguments::command());
    if word == "help" || program.find_subcommand(&word).is_some() {
        return None;
    }
    let commands = program.get_subcommands().filter(|command| !command.is_hide_set()).map(clap::Command::get_name);
    let hint = Preset::suggestion(&word, commands);
    let is_wrong = !Preset::shipped().contains_key(&word.to_lowercase()) && !hint.is_empty();
    is_wrong.then(|| format!("{word:?} is no command, file or shipped preset.{hint}"))
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "kernelscope", &mut script);
    print(String::from_utf8(script)?)
}

fn launcher(cubins: Option<&Path>, log: impl Fn(&str) + Send + Sync + 'static) -> Result<Launcher> {
    if let Some(folder) = cubins.filter(|folder| !folder.is_dir()) {
        anyhow::bail!("There is no folder {folder:?}. `kernelscope build --out DIR` makes a folder of cubins.");
    }
    Ok(Launcher { executable: std::env::current_exe()?, cubins: cubins.map(Path::to_owned), log: Arc::new(log) })
}

fn progress_bar() -> Result<indicatif::ProgressBar> {
    Ok(indicatif::ProgressBar::new(1)
        .with_style(indicatif::ProgressStyle::with_template("{bar:24} {pos}/{len} {wide_msg}")?))
}

/// How many runs are done, and how many there are.
fn show_runs(bar: &indicatif::ProgressBar, runs: Option<[usize; 2]>) -> Result<()> {
    if let Some([done, all]) = runs {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    }
    Ok(())
}

fn print_to_stderr(line: &str) {
    tell!("{line}");
}

fn plain_table<T: Into<comfy_table::Cell>>(header: impl IntoIterator<Item = T>) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(header.into_iter().collect::<Vec<T>>());
    table
}
