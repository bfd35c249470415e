//! Scenes with known answers that once came out wrong, from `../shared/cases`.

use std::process::Command;

use crate::support::*;

/// `environment` selects an OpenCL driver.
pub fn assert_cases_are_right(device: &str, environment: &[(&str, String)]) {
    let Some(runner) = shared("cases/run.py") else { return };
    if !Command::new("python3").args(["-c", "import numpy"]).status().is_ok_and(|status| status.success()) {
        return skip("Python with NumPy").unwrap_or_default();
    }
    let sandbox = Sandbox::new();
    let mut command = Command::new("python3");
    // Caustics of lamps with no size cannot be found by a path tracer.
    command.arg("-B").arg(runner).args(["--binary", PROGRAM, "--device", device, "^(?!caustic)"]);
    command.env("KERNELSCOPE_HOME", sandbox.path("home")).envs(environment.to_owned());
    assert_mentions(&succeeded(command.output().unwrap()), &["are right"]);
}

#[test]
fn the_cases_are_right_with_the_linked_kernels() {
    assert_cases_are_right("cpu", &[("CXX", "no-such-compiler".to_owned())]);
}

#[test]
#[ignore = "slow tier"]
fn the_cases_are_right_with_specialised_kernels() {
    assert_cases_are_right("cpu", &[]);
}

#[test]
fn the_cases_are_right_on_an_nvidia_card() {
    nvidia_card().into_iter().flatten().for_each(|device| assert_cases_are_right(&device.id, &[]));
}
