//! NVIDIA's OpenCL has no register cap for a single kernel. But its binaries are PTX, which does.

use std::time::SystemTime;

use opencl3::context::Context;
use opencl3::device::Device;
use opencl3::program::Program;

use crate::device::CompileError;
use crate::device::build::{Compiled, CompilerOutput};
use crate::device::figures::entries_in_ptxas_log;

/// The same wherever the PTX is loaded, so that the driver finds it in its own cache.
pub const LOAD_FLAGS: &str = "-cl-nv-verbose";

/// From `KS_CAP_REGISTERS` in the kernels.
const NOTE: &str = "// ks_max_registers ";

/// Caps each entry point, and assembles the result for its figures.
pub fn finish(context: &Context, device: &Device, ptx: &[u8], first_log: &str) -> Compiled {
    // The driver reports nothing for PTX that it has seen before.
    let ptx = format!(
        "{}\n// {:?}\n",
        with_register_caps(String::from_utf8_lossy(ptx).trim_end_matches('\0')),
        SystemTime::now()
    );
    let binary = [ptx.as_bytes(), b"\0"].concat();
    // SAFETY: the device is the context's.
    let mut program =
        unsafe { Program::create_from_binary(context, &[device.id()], &[&binary]) }.map_err(anyhow::Error::from)?;
    let outcome = program.build(&[device.id()], LOAD_FLAGS);

    let warnings = first_log.lines().filter(|line| !line.starts_with("ptxas")).collect::<Vec<_>>().join("\n");
    let log = format!("{warnings}\n{}", program.get_build_log(device.id()).unwrap_or_default());
    outcome.map_err(|code| CompileError::Source(format!("{log}\n{code}")))?;
    Ok(CompilerOutput { binary, listing: Some(ptx), entries: entries_in_ptxas_log(&log), log })
}

fn with_register_caps(ptx: &str) -> String {
    let cap = |entry: &str| match entry.split_once(NOTE).and_then(|(_, rest)| rest.split_whitespace().next()) {
        Some(registers) => entry.replacen("\n{", &format!("\n.maxnreg {registers}\n{{"), 1),
        None => entry.to_owned(),
    };
    ptx.split(".entry ").map(cap).collect::<Vec<_>>().join(".entry ")
}
