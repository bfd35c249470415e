//! A device with kernels and a scene on it, ready for launches.

use anyhow::Result;
use bytemuck::Pod;
use glam::Vec4;

use super::Job;
use super::memory::Memory;
use crate::abi::{Buffer, Counters, Kernel, KernelParams, Layout, SceneFeatures};
use crate::device::{Binary, Device};
use crate::scene::{Dressing, Environment, Lights, Scene};

/// For the kernels whose block size is not a setting.
const PLAIN_BLOCK_SIZE: u32 = 64;

/// All that a build must support to render these together.
pub fn scene_features(dressing: &Dressing, environment: &Environment) -> SceneFeatures {
    dressing.features | if environment.is_black() { SceneFeatures::empty() } else { SceneFeatures::ENVIRONMENT }
}

pub struct Stage {
    pub(super) memory: Memory,
    pub(super) params: KernelParams,
    pub(super) layout: Layout,
    /// The scene features for which the loaded kernels have filled the tables.
    tables_for: Option<u32>,
}

impl Stage {
    pub(super) fn new(device: Box<dyn Device>) -> Self {
        Self {
            memory: Memory::new(device),
            params: KernelParams::default(),
            layout: Layout::default(),
            tables_for: None,
        }
    }

    pub fn load(&mut self, binary: &Binary) -> Result<()> {
        self.tables_for = None;
        self.memory.device.load(binary)?;
        self.layout = self.fetch(Kernel::DescribeLayout, 0, 0..1)?[0];
        Ok(())
    }

    pub fn set_geometry(&mut self, scene: &Scene) -> Result<()> {
        use bytemuck::cast_slice as bytes;
        let contents: [(Buffer, &[u8]); 7] = [
            (Buffer::Nodes, bytes(&scene.nodes)),
            (Buffer::Triangles, bytes(&scene.triangles)),
            (Buffer::Faces, bytes(&scene.faces)),
            (Buffer::Vertices, bytes(&scene.vertices)),
            (Buffer::Instances, bytes(&scene.instances)),
            (Buffer::Textures, bytes(&scene.textures)),
            (Buffer::Texels, bytes(&scene.texels)),
        ];
        self.memory.release(contents.map(|(buffer, _)| buffer))?;
        contents.into_iter().try_for_each(|(buffer, bytes)| self.memory.upload(buffer, bytes))
    }

    pub fn set_dressing(&mut self, scene: &Scene, dressing: &Dressing) -> Result<()> {
        let lights = Lights::new(scene, dressing)?;
        self.params.light_groups = lights.groups.len() as u32 - 1;
        self.set_features(!SceneFeatures::ENVIRONMENT, dressing.features);
        self.memory.upload(Buffer::Materials, &dressing.materials)?;
        self.memory.upload(Buffer::Parts, &lights.parts)?;
        self.memory.upload(Buffer::Emitters, &lights.emitters)?;
        self.memory.upload(Buffer::LightNodes, &lights.nodes)?;
        self.memory.upload(Buffer::LightGroups, &lights.groups)
    }

    pub fn set_environment(&mut self, environment: &Environment) -> Result<()> {
        self.params.environment_width = environment.width;
        self.params.environment_height = environment.height;
        self.params.environment_irradiance = environment.irradiance;
        self.set_features(
            SceneFeatures::ENVIRONMENT,
            if environment.is_black() { SceneFeatures::empty() } else { SceneFeatures::ENVIRONMENT },
        );
        self.memory.upload(Buffer::Environment, &environment.texels)?;
        self.memory.upload(Buffer::EnvironmentSteps, &environment.steps)
    }

    fn set_features(&mut self, which: SceneFeatures, to: SceneFeatures) {
        self.params.scene_features = self.params.scene_features & !which.bits() | to.bits();
    }

    /// Hands the job to the kernels, and makes the tables fit them and the scene.
    pub fn set_job(&mut self, job: &Job) -> Result<()> {
        [self.params.width, self.params.height] = job.size;
        self.params.camera = job.camera.for_kernels();
        self.params.options[..job.options.len()].copy_from_slice(&job.options);
        self.params.sample_limit = job.schedule.samples;
        self.params.first_check = job.schedule.first_check().unwrap_or(0);
        self.params.threshold = job.schedule.threshold().unwrap_or(0.0);

        if self.tables_for != Some(self.params.scene_features) {
            self.params.items = self.layout.table_entries;
            self.memory.reserve(Buffer::Tables, self.params.items as usize * size_of::<f32>())?;
            self.launch(Kernel::FillTables, self.params.items, PLAIN_BLOCK_SIZE)?;
            self.tables_for = Some(self.params.scene_features);
        }
        Ok(())
    }

    /// Launches each kernel on nothing. Some drivers compile at the first launch, which must not look like a hang.
    pub fn warm_up(&mut self, block_size: u32) -> Result<()> {
        let params = self.params;
        self.params = KernelParams { width: 1, height: 0, launch_pixels: 0, items: 0, ..params };
        let film_kernels =
            [Kernel::ListPixels, Kernel::AddSamples, Kernel::CheckConvergence, Kernel::FilterX, Kernel::FilterY];
        self.counting(|stage| {
            stage.launch(Kernel::TracePaths, 1, stage.layout.path_block_size)?;
            stage.launch(Kernel::FillTables, 1, PLAIN_BLOCK_SIZE)?;
            stage.launch(Kernel::ReadView, 1, PLAIN_BLOCK_SIZE)?;
            film_kernels.into_iter().try_for_each(|kernel| stage.launch(kernel, 1, block_size))
        })?;
        self.params = params;
        Ok(())
    }

    pub(super) fn launch(&mut self, kernel: Kernel, threads: u32, block_size: u32) -> Result<()> {
        self.memory.device.launch(kernel, &self.params, threads, block_size)
    }

    /// Clears the counters, runs `launches`, and waits for what they count.
    pub(super) fn counting(&mut self, launches: impl FnOnce(&mut Self) -> Result<()>) -> Result<Counters> {
        self.memory.upload(Buffer::Counters, &[Counters { least_samples: u32::MAX, ..Counters::default() }])?;
        launches(self)?;
        Ok(self.memory.download(Buffer::Counters, 1)?[0])
    }

    /// Runs a kernel that writes one value for each item to the output.
    pub(super) fn fetch<T: Pod>(
        &mut self,
        kernel: Kernel,
        subject: u32,
        items: std::ops::Range<u32>,
    ) -> Result<Vec<T>> {
        self.memory.reserve(Buffer::Output, items.len() * size_of::<T>())?;
        (self.params.subject, self.params.first_item, self.params.items) = (subject, items.start, items.len() as u32);
        self.launch(kernel, self.params.items, PLAIN_BLOCK_SIZE)?;
        self.memory.download(Buffer::Output, items.len())
    }

    /// Puts queries to the `probe` kernel of `entry/check.h`.
    pub fn probe(&mut self, subject: u32, queries: &[Vec4]) -> Result<Vec<Vec4>> {
        self.memory.upload(Buffer::Output, queries)?;
        self.fetch(Kernel::Probe, subject, 0..queries.len() as u32)
    }
}
