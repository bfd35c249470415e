//! The system's C++ compiler, which makes a shared library of the kernels.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, anyhow};

use crate::device::build::{Compiled, CompilerOutput};
use crate::device::{CompileError, EntryFigures};

/// What any build at run time adds to `flags.rs`.
const LIBRARY_FLAGS: &[&str] = &["-fPIC", "-fdiagnostics-color=never"];
const THIS_PROCESSOR: &str = if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };

fn run(arrange: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output> {
    let program: OsString = std::env::var_os("CXX").unwrap_or("c++".into());
    // Its messages are parsed, so they must be in English.
    arrange(Command::new(&program).env("LC_ALL", "C")).output().map_err(|cause| {
        anyhow!("Cannot run the C++ compiler {program:?}: {}. To edit kernels on the CPU, install g++ or clang++, or name one in CXX.", cause.kind())
    })
}

/// Its version, and what it takes this processor to be: machines can share a home folder.
pub fn identity() -> Result<String> {
    let output = run(|command| command.args(["-xc++", "-E", "-dM", THIS_PROCESSOR, "-"]))?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// In two steps, to keep the assembly.
pub fn compile(source: &str, flags: &[String], scratch: &Path) -> Compiled {
    let [input, assembly, stack_usage, library] =
        ["cpp", "s", "su", "bin"].map(|extension| scratch.join("kernels").with_extension(extension));
    fs_err::write(&input, source).map_err(anyhow::Error::from)?;
    let steps = [
        (["-S", "-fstack-usage", "-xc++"], &input, &assembly),
        (["-shared", "-g0", "-xassembler"], &assembly, &library),
    ];

    let mut log = String::new();
    for (step_flags, from, to) in steps {
        let output = run(|command| {
            command.env("TMPDIR", scratch).args(LIBRARY_FLAGS).arg(THIS_PROCESSOR).args(flags);
            command.args(step_flags).arg(from).arg("-o").arg(to)
        })?;
        log += &String::from_utf8_lossy(&output.stderr);
        if !output.status.success() || !to.exists() {
            return Err(CompileError::Source(log));
        }
    }
    let text = |path: &Path| std::fs::read(path).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let entries = text(&stack_usage).unwrap_or_default().lines().filter_map(stack_frame).collect();
    Ok(CompilerOutput {
        binary: fs_err::read(library).map_err(anyhow::Error::from)?,
        log,
        listing: text(&assembly),
        entries,
    })
}

/// From a line such as `file:7:1:void name(int)`, a tab, and the bytes.
fn stack_frame(line: &str) -> Option<(String, EntryFigures)> {
    let mut fields = line.split('\t');
    let name = fields.next()?.split('(').next()?.rsplit([':', ' ']).next()?;
    Some((name.to_owned(), EntryFigures { local_bytes: fields.next()?.parse().ok(), ..EntryFigures::default() }))
}
