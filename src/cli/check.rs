//! `kernelscope check`

use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::options::Target;
use super::{launcher, print, print_to_stderr, usage};
use crate::check::{self, Outcome, Plan};
use crate::device::{self, Backend};
use crate::files::Folders;
use crate::worker::{Child, Message, Role, list_devices};

/// For one test, which may have to compile first.
const TIME_LIMIT: Duration = Duration::from_secs(300);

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
    let devices = list_devices(
        &launcher,
        &wish.and_then(Backend::of_wish).map_or(Backend::ALL.to_vec(), |backend| vec![backend]),
    );
    let device = device::choose(&devices, wish)?.clone();
    eprintln!("Checking {}.", device.label());

    let plan = Plan {
        device,
        kernels: arguments.target.kernels.clone(),
        cache: Folders::for_user()?.cache,
        only: arguments.only.clone(),
    };
    let (forward, messages) = crossbeam_channel::unbounded();
    let _child = Child::spawn(&launcher, Role::Check(plan), move |message| _ = forward.send(message))?;

    let mut failures = 0;
    for name in &names {
        match messages.recv_timeout(TIME_LIMIT) {
            Ok(Message::Reply(Outcome::Passed(figures))) => print(format_args!("ok      {name}: {figures}"))?,
            Ok(Message::Reply(Outcome::Failed(reason))) => {
                failures += 1;
                print(format_args!("FAILED  {name}: {reason}"))?;
            }
            Ok(Message::Reply(Outcome::CannotRun(reason))) => bail!(reason),
            Ok(Message::Exit(exit)) => bail!("The kernels crashed in the test {name:?} ({exit})."),
            Err(_) => bail!("The kernels hung in the test {name:?}."),
        }
    }
    print(format_args!("{} of {} tests passed.", names.len() - failures, names.len()))?;
    ensure!(failures == 0, "{failures} tests failed.");
    Ok(())
}
