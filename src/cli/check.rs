//! `kernelscope check`

use std::time::Duration;

use anyhow::{Result, ensure};

use super::options::Target;
use super::{launcher, print, print_to_stderr, usage};
use crate::check::{self, Plan};
use crate::files::Folders;
use crate::source::KernelTree;
use crate::worker::{CheckRun, find_device};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Run only the tests whose names hold this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let names: Vec<&str> = check::names_with(&arguments.only).collect();
    if names.is_empty() {
        return Err(usage(format!(
            "No test's name holds {:?}. The tests are:\n{}",
            arguments.only,
            check::names_with("").collect::<Vec<_>>().join("\n")
        )));
    }
    let (launcher, wish) = (launcher(arguments.target.cubins.as_deref(), print_to_stderr)?, arguments.target.device());
    let cache = Folders::for_user()?.cache;
    let device = find_device(&launcher, wish, &cache)?;
    tell!("Checking {}.", device.label());

    let plan = Plan {
        device,
        kernels: KernelTree::in_folder_or_shipped(arguments.target.kernels.as_deref())?,
        cache,
        only: arguments.only.clone(),
        gives_way: false,
    };
    let mut run = CheckRun::start(&launcher, plan, || ())?;
    for (index, name) in names.iter().enumerate() {
        while !run.advance(Duration::MAX)? {}
        print(match &run.outcomes[index] {
            Ok(figures) => format!("ok      {name}: {figures}"),
            Err(reason) => format!("FAILED  {name}: {reason}"),
        })?;
    }
    let failures = run.outcomes.iter().filter(|outcome| outcome.is_err()).count();
    print(format_args!("{} of {} tests passed.", names.len() - failures, names.len()))?;
    ensure!(failures == 0, "{failures} tests failed.");
    Ok(())
}
