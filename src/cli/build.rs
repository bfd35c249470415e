//! `kernelscope build`

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayon::prelude::*;
use serde_json::json;

use super::{launcher, plain_table, print, print_to_stderr, progress_bar};
use crate::abi::Kernel;
use crate::device::{
    Backend, Build, CompileError, CudaTarget, DeviceInfo, Entry, Figures, Nvrtc, Recipe, Version, cubins,
};
use crate::files::{self, Folders};
use crate::settings::{Declared, Feature, Schema, Settings, Table, Tier};
use crate::source::KernelTree;
use crate::system;
use crate::worker::{Role, Task};

/// One for each generation of card. A cubin also runs on the later cards of its major architecture.
const ARCHITECTURES: &str = "sm_50,sm_60,sm_70,sm_75,sm_80,sm_86,sm_89,sm_90,sm_100,sm_120";
/// A general build takes about a quarter of this.
const BYTES_A_JOB: u64 = 1 << 30;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder to write to. The program looks for one named cubins beside itself
    #[arg(long, value_name = "DIR", default_value = "cubins")]
    out: PathBuf,
    /// The architectures, such as sm_90, with commas between
    #[arg(long = "arch", value_name = "LIST", value_delimiter = ',', default_value = ARCHITECTURES, value_parser = parse_architecture)]
    architectures: Vec<i32>,
    /// Only this feature set
    #[arg(long, value_name = "SET", value_parser = FEATURE_SETS)]
    feature_set: Option<String>,
    /// A folder of kernels to use in place of the shipped ones
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// Compiles at once [default: as many as the cores and the free memory allow]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

const FEATURE_SETS: [&str; 2] = ["supported", "experimental"];

fn parse_architecture(text: &str) -> Result<i32> {
    let number = text.trim().to_lowercase().trim_start_matches("sm_").replace('.', "").parse().ok();
    number.filter(|number| (10..1000).contains(number)).context("write it as sm_90, 90 or 9.0")
}

struct Built {
    architecture: i32,
    settings: Settings,
    file: PathBuf,
    figures: Figures,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let tree = KernelTree::in_folder_or_shipped(arguments.kernels.as_deref())?;
    let nvrtc = Nvrtc::find()?;
    let (version, known) = nvrtc.abilities()?;
    let wanted = BTreeSet::from_iter(arguments.architectures.iter().copied());
    let skipped: BTreeMap<i32, String> =
        wanted.iter().filter_map(|&one| Some((one, reason_to_skip(one, version, &known)?))).collect();
    skipped.iter().for_each(|(architecture, reason)| tell!("Skipped sm_{architecture}: {reason}"));
    ensure!(skipped.len() < wanted.len(), "Nothing is left to build.");

    let card = |&architecture: &i32| -> Result<DeviceInfo> {
        let toolchain = nvrtc.toolchain_for(CudaTarget::Cubin(architecture))?;
        Ok(DeviceInfo {
            toolchain,
            architecture: Some(architecture),
            is_gpu: true,
            ..DeviceInfo::new(Backend::Cuda, "Any card")
        })
    };
    let cards: Vec<DeviceInfo> = wanted.iter().filter(|one| known.contains(one)).map(card).collect::<Result<_>>()?;
    let built = compile_all(arguments, &tree, &cards)?;
    print(if arguments.json { format!("{:#}", to_json(version, &built, &skipped)) } else { to_text(version, &built) })
}

fn reason_to_skip(architecture: i32, version: Version, known: &[i32]) -> Option<String> {
    let (oldest, newest) = (known.iter().min()?, known.iter().max()?);
    (!known.contains(&architecture)).then(|| match architecture {
        _ if architecture < *oldest => {
            format!("NVRTC {version} builds nothing older than sm_{oldest}. Name an older one in KERNELSCOPE_NVRTC.")
        }
        _ if architecture > *newest => {
            format!("NVRTC {version} builds nothing newer than sm_{newest}. Install a newer one.")
        }
        _ => format!("NVRTC {version} does not know it. It knows {known:?}."),
    })
}

fn compile_all(arguments: &Arguments, tree: &Arc<KernelTree>, cards: &[DeviceInfo]) -> Result<Vec<Built>> {
    let schema = Arc::new(Schema::read(tree).map_err(|diagnostic| anyhow!("{diagnostic}"))?);
    let sets = FEATURE_SETS.into_iter().filter(|set| arguments.feature_set.as_ref().is_none_or(|only| only == set));
    let matrix: Vec<(&DeviceInfo, &str)> =
        cards.iter().flat_map(|card| sets.clone().map(move |set| (card, set))).collect();
    fs_err::create_dir_all(&arguments.out).context("Choose another folder with --out")?;
    files::check_writable(&arguments.out.join("kernel.cubin"))?;

    let (launcher, cache, bar) = (launcher(None, print_to_stderr)?, Folders::for_user()?.cache, progress_bar()?);
    let compile = |&(card, set): &(&DeviceInfo, &str)| -> Result<Built> {
        let settings =
            card.settings(&schema, &Table::from_iter([("feature_set".to_owned(), set.into())]), &BTreeMap::new());
        // With the self-tests' entry points, so that `check` can run from the cubin.
        let job = Recipe::new(tree, &settings, None).with_entry(Entry::Check).job(card);
        let answer =
            Task::<Result<Build, CompileError>>::start(&launcher, Role::Compile { job, cache: cache.clone() }, || ())
                .wait();
        let build = answer.map_err(anyhow::Error::msg)?.map_err(|error| error.explained(tree))?;
        let (Some(architecture), Some(figures)) = (card.architecture, build.figures) else {
            bail!("The build has no figures.")
        };
        let file = arguments.out.join(cubins::file_name(settings.is_experimental(), architecture));
        files::write_atomically(&file, &build.binary.bytes()?)?;
        bar.inc(1);
        Ok(Built { architecture, settings, file, figures })
    };

    let fitting = || {
        std::thread::available_parallelism().map_or(1, usize::from).min((system::free_memory() / BYTES_A_JOB) as usize)
    };
    let jobs = arguments.jobs.map_or_else(fitting, usize::from).clamp(1, matrix.len());
    tell!("Compiling {} builds, {jobs} at a time.", matrix.len());
    bar.set_length(matrix.len() as u64);
    let built = rayon::ThreadPoolBuilder::new()
        .num_threads(jobs)
        .build()?
        .install(|| matrix.par_iter().with_max_len(1).map(compile).collect());
    bar.finish_and_clear();
    built
}

impl Built {
    fn kernels(&self) -> impl Iterator<Item = Kernel> {
        let schema = self.settings.schema();
        let is_built =
            |feature: &&Declared<Feature>| self.settings.is_experimental() || feature.is.tier == Tier::Supported;
        let features = schema.features.iter().filter(is_built).filter_map(|feature| Some(1 << feature.feature?)).sum();
        schema.pipeline.kernels(features, &[false, true]).into_iter()
    }
}

fn to_text(version: Version, built: &[Built]) -> String {
    let describe = |built: &Built| {
        let whole = built.figures.of_the_build().map(|figure| format!("{} {figure}", figure.label.to_lowercase()));
        let of_entry = |kernel: Kernel| built.figures.of_an_entry(kernel, &built.settings);
        let mut table =
            plain_table(["Entry point"].into_iter().chain(of_entry(Kernel::TRACE_PATHS).map(|figure| figure.label)));
        for kernel in built.kernels() {
            table.add_row(
                [kernel.name.into()]
                    .into_iter()
                    .chain(of_entry(kernel).map(|figure| figure.to_string()))
                    .collect::<Vec<_>>(),
            );
        }
        format!("\n\n{}: {}\n{}", built.file.display(), whole.join(", "), table.trim_fmt())
    };
    format!("NVRTC {version}{}", built.iter().map(describe).collect::<String>())
}

fn to_json(version: Version, built: &[Built], skipped: &BTreeMap<i32, String>) -> serde_json::Value {
    let describe = |built: &Built| {
        let mut fields = built.figures.json(built.kernels(), &built.settings);
        fields.insert("architecture".to_owned(), format!("sm_{}", built.architecture).into());
        fields.insert("feature_set".to_owned(), built.settings.choice("feature_set").into());
        fields.insert("file".to_owned(), built.file.to_string_lossy().into());
        fields
    };
    let skipped = skipped
        .iter()
        .map(|(architecture, reason)| json!({"architecture": format!("sm_{architecture}"), "reason": reason}));
    json!({"compiler": format!("NVRTC {version}"), "builds": built.iter().map(describe).collect::<Vec<_>>(), "skipped": skipped.collect::<Vec<_>>()})
}
