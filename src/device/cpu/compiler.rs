//! The system's C++ compiler, which makes a shared library of the kernels.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Result, anyhow};

use crate::device::CompileError;
use crate::device::build::Compiled;

/// What any build at run time adds to `flags.rs`.
const LIBRARY_FLAGS: &[&str] = &["-shared", "-fPIC", "-pipe", "-fdiagnostics-color=never"];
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

pub fn compile(source: &str, flags: &[String], scratch: &Path) -> Compiled {
    let (input, library) = (scratch.join("kernels.cpp"), scratch.join("kernels.bin"));
    fs_err::write(&input, source).map_err(anyhow::Error::from)?;
    let output = run(|command| {
        command
            .env("TMPDIR", scratch)
            .args(LIBRARY_FLAGS)
            .arg(THIS_PROCESSOR)
            .args(flags)
            .arg(&input)
            .arg("-o")
            .arg(&library)
    })?;

    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    match std::fs::read(library) {
        Ok(bytes) if output.status.success() => Ok((bytes, log)),
        _ => Err(CompileError::Source(log)),
    }
}
