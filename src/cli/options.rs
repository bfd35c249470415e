//! The options that the window and `render` share, and the request that they make.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail, ensure};
use indicatif::ProgressBar;

use super::{launcher, usage};
use crate::bundle::{self, Unpacked};
use crate::device::{Backend, split_wish};
use crate::explorer::{Config, Mode, Request};
use crate::files::Folders;
use crate::image::Picture;
use crate::settings::{Asset, Preferences, Preset, Schema, Settings, Value, suggestion};
use crate::shot::{FileRole, JobFiles};
use crate::source::KernelTree;

#[derive(Clone, clap::Args)]
pub struct Options {
    /// A scene (.gltf, .glb, .obj, .ply, .stl), a preset (.toml), a pack (.kspack), a saved picture, or the name of a shipped preset [default: studio]
    #[arg(value_name = "SCENE or PRESET")]
    pub input: Option<PathBuf>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// The most samples that a pixel gets
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub samples: Option<String>,
    /// Another seed gives other noise
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seed: Option<String>,
    /// An equirectangular .hdr or .exr, builtin:studio, builtin:sunset, or none
    #[arg(long, value_name = "FILE")]
    environment: Option<String>,
    /// One of the scene's cameras, by the name that `inspect` gives
    #[arg(long, value_name = "NAME")]
    pub camera: Option<String>,
    /// What to do with the kernel edits in a pack. They are code, which runs as you
    #[arg(long, value_enum, value_name = "CHOICE")]
    pub pack_kernels: Option<PackKernels>,
    /// Change a setting; docs/settings.md lists them. May be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<String>,
    #[command(flatten)]
    pub target: Target,
    /// Pass a flag to the kernel compiler. May be repeated
    #[arg(long = "compiler-flag", value_name = "FLAG", allow_hyphen_values = true)]
    compiler_flags: Vec<String>,
    /// Build with line information and turn the time-out off, for gdb, ncu and compute-sanitizer
    #[arg(long)]
    pub debug_worker: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum PackKernels {
    Use,
    Ignore,
}

/// Which kernels run, and where.
#[derive(Clone, clap::Args)]
pub struct Target {
    /// An id from `devices`, or cpu, cuda or opencl. With @HOST it is on another machine, through ssh. `render` takes several, with commas [default: the best usable]
    #[arg(long, value_name = "D", value_parser = parse_device)]
    pub device: Option<String>,
    /// A folder of kernels to use in place of the shipped ones
    #[arg(long, value_name = "DIR")]
    pub kernels: Option<PathBuf>,
    /// A folder from `build`, to render from on CUDA in place of a compiler
    #[arg(long, value_name = "DIR")]
    pub cubins: Option<PathBuf>,
}

impl Target {
    pub fn devices(&self) -> Vec<String> {
        self.device.iter().flat_map(|list| list.split(',')).map(|wish| wish.trim().to_owned()).collect()
    }

    pub fn device(&self) -> Option<&str> {
        self.device.as_deref().or(self.cubins.as_ref().map(|_| "cuda"))
    }
}

/// A `--set` argument's two halves.
pub fn split_setting(pair: &str) -> Result<(String, String)> {
    let (name, value) =
        pair.split_once('=').ok_or_else(|| usage(format!("--set {pair:?} has no value. Write it as KEY=VALUE.")))?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn check_seconds(seconds: f64) -> Result<()> {
    ensure!((0.001..=3600.0).contains(&seconds), usage("--seconds takes a number from 0.001 to 3600."));
    Ok(())
}

pub fn parse_size(text: &str) -> Result<[u32; 2]> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([width.trim().parse().ok()?, height.trim().parse().ok()?]));
    let [width, height]: [u32; 2] = sides.ok_or_else(|| anyhow!("write it as WIDTHxHEIGHT, such as 1920x1080"))?;
    Picture::check_size(width.into(), height.into()).map(|()| [width, height])
}

pub fn parse_device(text: &str) -> Result<String> {
    for wish in text.split(',').map(str::trim) {
        let hint = suggestion(wish, ["cpu", "cuda", "opencl"]);
        ensure!(Backend::of_wish(wish).is_some(), "give cpu, cuda, opencl, or an id from `kernelscope devices`.{hint}");
    }
    Ok(text.to_owned())
}

impl Options {
    /// Checks each setting against the kernels in `kernel_folder`. Also gives the settings that result.
    pub fn request(&self, kernel_folder: Option<PathBuf>) -> Result<(Request, Settings)> {
        let (preset, packed_kernels) = self.open_input()?;
        self.request_for(preset, packed_kernels.or(kernel_folder))
    }

    /// Also gives the folder of a pack's kernels, if they are to be used.
    fn open_input(&self) -> Result<(Preset, Option<PathBuf>)> {
        let Some(input) = &self.input else { return Ok((Preset::first(), None)) };
        if !bundle::is_pack(input) {
            Preset::kernel_edits_in(input).into_iter().for_each(|warning| tell!("warning: {warning}"));
            return Ok((Preset::open(input)?, None));
        }
        let pack = Unpacked::open(input, &Folders::for_user()?)?;
        let kernels = match (self.pack_kernels, pack.kernel_edits()) {
            (Some(PackKernels::Use), _) => pack.accept_kernels()?,
            (None, Some(edits)) => bail!(
                "{input:?} edits the kernels:\n{edits}\nThey are code. Add --pack-kernels use if you trust them, or --pack-kernels ignore."
            ),
            _ => None,
        };
        Ok((pack.preset, kernels))
    }

    /// The same for a preset from elsewhere.
    pub fn request_for(&self, mut preset: Preset, kernel_folder: Option<PathBuf>) -> Result<(Request, Settings)> {
        let tree = KernelTree::in_folder_or_shipped(kernel_folder.as_deref())?;
        // A mistake in options.toml is the explorer's to report, unless a setting here depends on it.
        let (schema, mistake) = Schema::read(&tree)
            .map_or_else(|mistake| (Schema::shipped(), Some(mistake)), |schema| (Arc::new(schema), None));
        if self.camera.is_some() {
            (preset.scene_camera, preset.camera) = (self.camera.clone(), None);
        }
        preset.device = self.target.device().map(str::to_owned).or(preset.device);
        preset.environment = self.environment.clone().map(Asset::from).or(preset.environment);
        preset.make_paths_absolute();

        let wishes = self.wishes()?;
        for (name, text) in &wishes {
            let value = schema.get(name).and_then(|setting| setting.accept(&Value::from(text.as_str())));
            // A feature that has not loaded has no settings.
            let warnings: String = schema.warnings.iter().map(|warning| format!("\n{warning}")).collect();
            let refuse = |error| {
                mistake.as_ref().map_or_else(|| usage(format!("{error}{warnings}")), |mistake| anyhow!("{mistake}"))
            };
            preset.settings.insert(name.clone(), value.map_err(refuse)?);
        }
        let settings = Settings::resolve(&schema, &preset.settings);
        if let Some(withheld) =
            settings.withheld().iter().find(|withheld| wishes.iter().any(|(name, _)| *name == withheld.setting.name))
        {
            return Err(usage(withheld));
        }
        let request = Request {
            insists_on_device: self.target.device().is_some(),
            hosts: self.target.devices().iter().filter_map(|wish| split_wish(wish).1.map(str::to_owned)).collect(),
            kernel_folder,
            compiler_flags: self.compiler_flags.clone(),
            ..Request::new(preset)
        };
        Ok((request, settings))
    }

    /// The same for a command, which takes no bad value from a preset, and starts with what `tune` has kept.
    pub fn batch_request(&self, kernel_folder: Option<PathBuf>) -> Result<(Request, Settings)> {
        let (request, settings) = self.request(kernel_folder)?;
        if let Some(refusal) = settings.refusals().first() {
            bail!("In the preset {:?}: {refusal}", self.input.clone().unwrap_or_default());
        }
        // Tuning changes no picture, so a render can do without it.
        let preferences = Preferences::load(&Folders::for_user()?).map_err(|error| tell!("warning: {error:#}"));
        Ok((Request { kept_tuning: preferences.unwrap_or_default().tuning, ..request }, settings))
    }

    /// The files that the user has named themselves.
    pub fn chosen_files(&self) -> Vec<PathBuf> {
        self.input.iter().cloned().chain(self.environment.clone().map(PathBuf::from)).collect()
    }

    /// All that `request` reads, as far as can be told before its scene has loaded.
    pub fn files(&self, request: &Request) -> JobFiles {
        request.files().with(self.chosen_files(), FileRole::Document)
    }

    /// What children print appears above `bar`.
    pub fn batch_config(&self, mode: Mode, bar: &ProgressBar) -> Result<Config> {
        let bar = bar.clone();
        let launcher = launcher(self.target.cubins.as_deref(), move |line| bar.suspend(|| tell!("{line}")))?;
        Ok(Config { mode, launcher, folders: Folders::for_user()?, debug_worker: self.debug_worker })
    }

    fn wishes(&self) -> Result<Vec<(String, String)>> {
        let side = |axis: usize| self.size.map(|size| size[axis].to_string());
        let named =
            [("width", side(0)), ("height", side(1)), ("samples", self.samples.clone()), ("seed", self.seed.clone())];
        self.settings
            .iter()
            .map(|pair| split_setting(pair))
            .chain(named.into_iter().filter_map(|(name, value)| Some(Ok((name.to_owned(), value?)))))
            .collect()
    }
}
