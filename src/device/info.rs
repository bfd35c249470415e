//! What is known about a device before it is opened, and how one is chosen.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow, bail};
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{CudaTarget, Version};
use crate::settings::{Schema, Settings, Table, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    Cuda,
    OpenCl,
    Cpu,
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::Cuda, Self::OpenCl, Self::Cpu];

    /// Only the drivers that a wish needs are woken.
    pub fn to_search_for(wish: Option<&str>) -> Vec<Self> {
        wish.and_then(Self::of_wish).map_or(Self::ALL.to_vec(), |backend| vec![backend])
    }

    /// The back end that an id or a bare `cpu`, `cuda` or `opencl` names.
    pub fn of_wish(wish: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|backend| {
            wish.split([':', '@']).next().is_some_and(|start| start.eq_ignore_ascii_case(&backend.to_string()))
        })
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Cuda => "CUDA",
            Self::OpenCl => "OpenCL",
            Self::Cpu => "CPU",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    pub half: bool,
    pub subgroups: bool,
    /// It may drive a display, whose watchdog ends long launches.
    pub display: bool,
}

/// What compiles for a device. All of it goes into the build cache's key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Toolchain {
    Missing,
    SystemCompiler,
    Nvrtc {
        library: PathBuf,
        version: Version,
        target: CudaTarget,
    },
    /// No compiler, but the files that `kernelscope build` wrote.
    Cubins {
        folder: PathBuf,
        architecture: i32,
    },
    OpenCl {
        driver: String,
        is_nvidia: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeviceInfo {
    pub id: String,
    /// As ssh knows it, if it is on another machine. Its id then ends in `@` and this.
    pub host: Option<String>,
    pub backend: Backend,
    pub platform: String,
    pub name: String,
    /// A UUID or a bus address, where the driver gives one.
    pub hardware_id: String,
    pub memory_bytes: u64,
    pub is_gpu: bool,
    /// An NVIDIA card's: 90 is `sm_90`.
    pub architecture: Option<i32>,
    /// The newest CUDA that its driver serves.
    pub cuda_driver: Option<Version>,
    pub abilities: Abilities,
    /// Its own warps failed their trial, so the kernels make warps in shared memory.
    pub emulates_warps: bool,
    pub toolchain: Toolchain,
    /// Why it cannot be used, and the fix.
    pub reason: Option<String>,
}

impl DeviceInfo {
    pub fn new(backend: Backend, name: &str) -> Self {
        Self {
            id: backend.to_string().to_lowercase(),
            host: None,
            backend,
            platform: String::new(),
            name: plain_name(name),
            hardware_id: String::new(),
            memory_bytes: 0,
            is_gpu: false,
            architecture: None,
            cuda_driver: None,
            abilities: Abilities::default(),
            emulates_warps: false,
            toolchain: Toolchain::Missing,
            reason: None,
        }
    }

    pub fn absent(backend: Backend, reason: String) -> Self {
        Self { reason: Some(reason), ..Self::new(backend, "No device") }
    }

    /// As seen from elsewhere, or with no host as its own machine sees it.
    pub fn on_host(self, host: Option<&str>) -> Self {
        let own_id = split_wish(&self.id).0;
        Self {
            id: host.map_or(own_id.to_owned(), |host| format!("{own_id}@{host}")),
            host: host.map(str::to_owned),
            ..self
        }
    }

    pub fn is_usable(&self) -> bool {
        self.reason.is_none()
    }

    pub fn is_nvidia_opencl(&self) -> bool {
        matches!(self.toolchain, Toolchain::OpenCl { is_nvidia: true, .. })
    }

    /// An ability, by the name that `options.toml` uses.
    pub fn has(&self, ability: &str) -> bool {
        let abilities = [
            ("half", self.abilities.half),
            ("subgroups", self.abilities.subgroups && !self.emulates_warps),
            ("display", self.abilities.display),
            ("CPU cores", self.backend == Backend::Cpu),
            ("thread blocks", self.backend != Backend::Cpu),
            ("register cap", self.architecture.is_some()),
            ("lockstep warps", self.architecture.is_some()),
            ("texture path", self.is_gpu),
        ];
        abilities.contains(&(ability, true))
    }

    /// The settings for `wishes` on this device. `kept` holds what `tune` has kept, by device id.
    pub fn settings(&self, schema: &Arc<Schema>, wishes: &Table, kept: &BTreeMap<String, Table>) -> Settings {
        let architecture = self.architecture.map(|architecture| format!("sm_{architecture}"));
        let broader = [self.backend.to_string().to_lowercase(), if self.is_gpu { "gpu" } else { "cpu" }.to_owned()];
        let kinds: Vec<String> = architecture.into_iter().chain(broader).collect();
        let mut wishes = std::borrow::Cow::Borrowed(wishes);
        if self.emulates_warps {
            wishes.to_mut().insert("subgroups".to_owned(), false.into());
        }
        Settings::on_device(schema, &wishes, schema.device_defaults(&kinds, kept.get(&self.id)))
    }

    pub fn label(&self) -> String {
        let label = format!("{} ({})", self.name, self.backend);
        self.host.iter().fold(label, |label, host| format!("{label} on {host}"))
    }

    /// Its memory and abilities, or why it cannot be used.
    pub fn summary(&self) -> String {
        let Abilities { half, subgroups, display } = self.abilities;
        let memory = bytesize::ByteSize(self.memory_bytes).to_string();
        let facts = [
            (true, memory.as_str()),
            (half, "half precision"),
            (subgroups, "subgroups"),
            (display, "may drive a display"),
        ];
        self.reason.clone().unwrap_or_else(|| {
            facts.iter().filter(|(holds, _)| *holds).map(|(_, fact)| *fact).collect::<Vec<_>>().join(", ")
        })
    }

    /// Lower is better. An OpenCL device that is the CPU is slower than the CPU's own back end.
    fn rank(&self) -> impl Ord + use<> {
        (
            !self.is_usable(),
            !self.is_gpu,
            self.backend == Backend::OpenCl,
            std::cmp::Reverse(self.memory_bytes),
            self.id.clone(),
        )
    }
}

/// The device, and any host.
pub fn split_wish(wish: &str) -> (&str, Option<&str>) {
    wish.split_once('@').map_or((wish, None), |(device, host)| (device, Some(host)))
}

/// Without trademark signs or padding.
pub fn plain_name(name: &str) -> String {
    static MARKS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)\((r|tm|c)\)|[®™©\x00]").expect("a valid pattern"));
    MARKS.replace_all(name, " ").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Ids come from what a device is, never from its place in a list, except between twins that nothing tells apart.
pub fn assign_ids<'a>(devices: impl IntoIterator<Item = &'a mut DeviceInfo>) {
    let slug = |text: &String| {
        text.to_lowercase()
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("-")
    };
    let mut taken: Vec<String> = Vec::new();
    for device in devices {
        let parts = [&device.backend.to_string(), &device.platform, &device.name, &device.hardware_id].map(slug);
        let id = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(":");
        let twins = taken.iter().filter(|earlier| **earlier == id).count();
        device.id = if twins == 0 { id.clone() } else { format!("{id}:{}", twins + 1) };
        taken.push(id);
    }
}

/// The device with an id, the best of a back end, or with no wish the best on this machine.
pub fn choose<'a>(devices: &'a [DeviceInfo], wish: Option<&str>) -> Result<&'a DeviceInfo> {
    let (kind, host) = split_wish(wish.unwrap_or_default());
    let fits = |device: &&DeviceInfo| {
        let names = [split_wish(&device.id).0, &device.backend.to_string()];
        // A back end that could not be listed says why, for whichever of its devices is asked for.
        let stands_for_it = !device.is_usable() && host.is_some() && Backend::of_wish(kind) == Some(device.backend);
        device.host.as_deref() == host
            && (wish.is_none() || stands_for_it || names.iter().any(|name| kind.eq_ignore_ascii_case(name)))
    };
    let wish = wish.unwrap_or_default();
    let best = devices.iter().filter(fits).min_by_key(|device| device.rank()).ok_or_else(|| {
        let known = devices.iter().map(|device| device.id.as_str()).chain(["cpu", "cuda", "opencl"]);
        anyhow!("There is no device {wish:?} here.{} `kernelscope devices` lists them.", suggestion(wish, known))
    })?;
    match &best.reason {
        Some(reason) => {
            bail!("The device {:?} cannot be used. {reason}", if wish.is_empty() { &best.id } else { wish })
        }
        None => Ok(best),
    }
}
