//! What to build: which source, with which settings made constant.

use std::sync::Arc;

use super::{Binary, Build, CompileJob, DeviceInfo};
use crate::abi::{self, SceneFeatures};
use crate::settings::{FeatureSet, Schema, Settings, Specialisation, Table, generated_headers};
use crate::source::{self, KernelTree};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Render,
    Check,
    Trial,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Recipe {
    pub tree: Arc<KernelTree>,
    pub schema: Arc<Schema>,
    pub entry: Entry,
    /// The settings that apply at build time.
    pub constants: Table,
    /// The scene's, for a specialised build. A general one reads these and the settings at run time.
    pub features: Option<SceneFeatures>,
    /// The features that a specialised build holds.
    pub features_on: FeatureSet,
    /// For the compiler, from the user.
    pub flags: Vec<String>,
    pub line_information: bool,
    pub experimental: bool,
    pub split: bool,
    /// With the debugging tools compiled in.
    pub is_debug: bool,
    /// Barely optimised, for a preview while the real build compiles.
    pub is_quick: bool,
    fast_math: bool,
}

impl Recipe {
    pub fn new(tree: &Arc<KernelTree>, settings: &Settings, features: Option<SceneFeatures>) -> Self {
        Self {
            tree: tree.clone(),
            schema: settings.schema().clone(),
            entry: Entry::Render,
            constants: settings.constants(),
            features,
            features_on: settings.features(),
            flags: Vec::new(),
            line_information: false,
            experimental: settings.is_experimental(),
            split: settings.is_split(),
            is_debug: false,
            is_quick: false,
            fast_math: settings.flag("fast_math"),
        }
    }

    pub fn with_entry(self, entry: Entry) -> Self {
        Self { entry, ..self }
    }

    /// Without the features that are not among `needed`.
    pub fn keeping(self, needed: FeatureSet) -> Self {
        Self { features_on: self.features_on & needed, ..self }
    }

    pub fn with_flags(self, flags: &[String], line_information: bool) -> Self {
        Self { flags: flags.to_vec(), line_information, ..self }
    }

    pub fn with_tools(self, is_debug: bool) -> Self {
        Self { is_debug, ..self }
    }

    pub fn quick(&self, device: &DeviceInfo) -> Option<Self> {
        device.backend.driver().flags(device).quick.map(|_| Self { is_quick: true, ..self.clone() })
    }

    pub fn job(&self, device: &DeviceInfo) -> CompileJob {
        let driver = device.backend.driver();
        let switches = [
            ("KS_FAST_MATH", self.fast_math && driver.has_fast_functions(device)),
            ("KS_QUICK", self.is_quick),
            (if self.split { "KS_WITHOUT_MEGA" } else { "KS_WITHOUT_SPLIT" }, self.features.is_some()),
        ];
        let mut source = format!("#define KS_EXPERIMENTAL {}\n", u8::from(self.experimental));
        let defines =
            switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name).chain(driver.defines(device));
        source.extend(defines.map(|name| format!("#define {name} 1\n")));

        let instrumented = self.is_debug.then(|| self.tree.instrumented());
        if self.is_debug {
            source +=
                &format!("#define KS_DEBUG 1\n#define KS_DEBUG_COUNTERS {}\n", self.tree.tools().counters().len());
        }
        let tree = instrumented.as_ref().unwrap_or(&self.tree);
        let specialisation = self.features.map(|scene| Specialisation { scene, features: self.features_on });
        let headers = generated_headers(tree, &self.schema, &self.constants, specialisation);
        let entry = match self.entry {
            Entry::Render => "entry/render.h",
            Entry::Check => "entry/check.h",
            Entry::Trial => "entry/trial.h",
        };
        source += &source::expand(tree, entry, &headers.each_ref().map(|(name, text)| (*name, text.as_str())));
        let stamp = format!("kernelscope source {}", blake3::hash((abi::header() + self.tree.hash()).as_bytes()));
        if self.features.is_none() {
            source += &driver.stamping(device, &stamp);
        }
        CompileJob {
            experimental: self.experimental,
            stamp: (!self.is_debug).then_some(stamp),
            device: device.clone(),
            source,
            flags: self
                .flags
                .iter()
                .cloned()
                .chain(driver.flags(device).quick.filter(|_| self.is_quick).map(str::to_owned))
                .collect(),
            fast_math: self.fast_math,
            line_information: self.line_information,
        }
    }

    /// A general build keeps track of only so many media at once.
    pub fn fits_a_general_build(&self) -> bool {
        self.features.is_none_or(|features| features.media_capacity() <= abi::MEDIA_CAPACITIES[1])
    }

    /// The copy inside the program, if it is made from this very source.
    pub fn linked_build(&self, device: &DeviceInfo) -> Option<Build> {
        // The stored headers are those of the linked kernels, so they also tell whether the tuning is the same.
        let is_current = self.tree.hash() == KernelTree::shipped().hash()
            && generated_headers(&self.tree, &self.schema, &self.constants, None)
                .iter()
                .all(|(name, text)| self.tree.file(name) == Some(text));
        let is_as_built = self.fast_math && self.flags.is_empty() && !self.line_information && !self.is_debug;
        (device.backend.driver().has_linked_kernels(self.experimental) && is_current && is_as_built)
            .then(|| Build::ready_made(Binary::Linked { experimental: self.experimental }, "linked"))
    }
}
