//! `kernelscope check`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

use super::options::{Target, split_setting};
use super::{launcher, lobe_plot, print, print_to_stderr, usage};
use crate::check::{self, Plan};
use crate::files::Folders;
use crate::settings::{Schema, Settings, Table};
use crate::source::KernelTree;
use crate::worker::{CheckRun, find_device};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Run only the tests whose names hold this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    only: String,
    /// Run the tests under this setting, unless one is about it. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Write a picture of each tested lobe's shape and albedo into this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let kernels = KernelTree::in_folder_or_shipped(arguments.target.kernels.as_deref())?;
    let schema = Arc::new(Schema::read(&kernels).map_err(|mistake| anyhow!("{mistake}"))?);
    schema.warnings.iter().for_each(|warning| tell!("{warning}"));
    let settings: Vec<_> = arguments.settings.iter().map(|pair| split_setting(pair)).collect::<Result<_>>()?;
    let accepted =
        |(name, value): &(String, String)| Ok((name.clone(), schema.get(name)?.accept(&value.as_str().into())?));
    let requested: Table = settings.iter().map(accepted).collect::<Result<_>>().map_err(usage)?;
    if let Some(withheld) = Settings::resolve(&schema, &requested).withheld().first() {
        return Err(usage(withheld));
    }
    let names = check::names_with(&schema, &arguments.only);
    if names.is_empty() {
        let all = check::names_with(&schema, "").join("\n");
        return Err(usage(format!("No test's name holds {:?}. The tests are:\n{all}", arguments.only)));
    }
    arguments.plots.iter().try_for_each(fs_err::create_dir_all)?;
    let (launcher, wish) = (launcher(arguments.target.cubins.as_deref(), print_to_stderr)?, arguments.target.device());
    let cache = Folders::for_user()?.cache;
    let device = find_device(&launcher, wish, &cache)?;
    tell!("Checking {}.", device.label());

    let settings = settings.into_iter().map(|(name, value)| (name, value.trim().to_owned())).collect();
    let plan = Plan { device, kernels, cache, only: arguments.only.clone(), settings, gives_way: false };
    let mut run = CheckRun::start(&launcher, plan, || ())?;
    for (index, name) in names.iter().enumerate() {
        while !run.advance(Duration::MAX)? {}
        print(match &run.outcomes[index] {
            Ok(figures) => format!("ok      {name}: {figures}"),
            Err(reason) => format!("FAILED  {name}: {reason}"),
        })?;
    }
    for (folder, plot) in arguments.plots.iter().flat_map(|folder| run.plots.iter().map(move |plot| (folder, plot))) {
        let path = folder.join(plot.test.replace(": ", "-").replace(' ', "-") + ".png");
        lobe_plot::write(plot, &path)?;
        tell!("Wrote {path:?}.");
    }
    let failures = run.outcomes.iter().filter(|outcome| outcome.is_err()).count();
    print(format_args!("{} of {} tests passed.", names.len() - failures, names.len()))?;
    ensure!(failures == 0, "{failures} tests failed.");
    Ok(())
}
