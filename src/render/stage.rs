//! A device with kernels and a scene on it, ready for launches.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use anyhow::Result;
use bytemuck::Pod;
use glam::Vec3;

use super::memory::Memory;
use super::{Findings, Job, Split, StageWorks};
use crate::abi::{
    Buffer, BvhNode, Counters, Kernel, KernelParams, LIST_SQUARE_SIZE, LIST_TILE_PIXELS, Layout, MAX_DECLARED_BUFFERS,
    NONE, Name, PLAIN_BLOCK_SIZE, PlainNode, SceneFeatures, Triangle,
};
use crate::device::{Binary, Device};
use crate::scene::{Dressing, Environment, Lights, MOST_ADDED_TRIANGLES, Parameters, Scene, plain_nodes};
use crate::settings::{Cleared, Pipeline};

/// All that a build must support to render these together.
pub fn scene_features(dressing: &Dressing, environment: &Environment) -> SceneFeatures {
    dressing.features | if environment.is_black() { SceneFeatures::empty() } else { SceneFeatures::ENVIRONMENT }
}

pub struct Stage {
    pub(super) memory: Memory,
    pub(super) params: KernelParams,
    pub pipeline: Arc<Pipeline>,
    pub(super) layout: Layout,
    /// What the buffers that are cleared with a build were last filled for.
    pub(super) filled_for: Option<(SceneFeatures, Layout)>,
    /// Which buffers the next film must clear, beside its own.
    pub(super) stale: Cleared,
    pub(super) parameters: Parameters,
    pub(super) features: SceneFeatures,
    block_sizes: BTreeMap<Name, u32>,
    medium_bounds: Vec<[Vec3; 2]>,
    /// While a debug build is loaded.
    pub(super) findings: Option<Findings>,
}

impl Stage {
    pub(super) fn new(device: Box<dyn Device>) -> Self {
        Self {
            memory: Memory::new(device),
            params: KernelParams { item_step: 1, replayed_pixel: NONE, painted_site: NONE, ..KernelParams::default() },
            layout: Layout::default(),
            pipeline: Arc::default(),
            filled_for: None,
            stale: Cleared::Scene,
            parameters: Parameters::default(),
            features: SceneFeatures::empty(),
            block_sizes: BTreeMap::new(),
            medium_bounds: Vec::new(),
            findings: None,
        }
    }

    /// `pipeline` is what the kernels of `binary` declare. `sites` is the number of tools in a debug build.
    pub fn load(&mut self, binary: &Binary, pipeline: &Arc<Pipeline>, sites: Option<usize>) -> Result<()> {
        if std::mem::replace(&mut self.pipeline, pipeline.clone()) != *pipeline {
            self.memory.release((0..MAX_DECLARED_BUFFERS).map(Buffer::Declared))?;
        }
        self.filled_for = None;
        self.forget_the_scene();
        self.prepare_tools(sites)?;
        self.memory.device.load(binary)
    }

    pub fn knows_the_scene(&self) -> bool {
        self.stale != Cleared::Scene
    }

    /// The next film starts with nothing that earlier ones have learned.
    pub fn forget_the_scene(&mut self) {
        self.stale = Cleared::Scene;
    }

    /// Takes the scene's largest parts away, so that a worker does not hold them twice. It can still be dressed.
    /// If memory is short, it is left whole.
    pub fn set_geometry(&mut self, scene: &mut Scene) -> Result<()> {
        self.make_room_for(scene)?;
        self.memory.upload(Buffer::Faces, &take(&mut scene.faces))?;
        self.memory.upload(Buffer::Vertices, &take(&mut scene.vertices))?;
        self.memory.upload(Buffer::Tangents, &take(&mut scene.tangents))?;
        self.memory.upload(Buffer::Texels, &take(&mut scene.texels))?;
        self.write_tree(&take(&mut scene.nodes), &scene.triangles, [0, 0])
    }

    /// The same, for a scene that is needed again.
    pub(super) fn copy_geometry(&mut self, scene: &Scene) -> Result<()> {
        self.make_room_for(scene)?;
        self.memory.upload(Buffer::Faces, &scene.faces)?;
        self.memory.upload(Buffer::Vertices, &scene.vertices)?;
        self.memory.upload(Buffer::Tangents, &scene.tangents)?;
        self.memory.upload(Buffer::Texels, &scene.texels)?;
        self.write_tree(&scene.nodes, &scene.triangles, [0, 0])
    }

    /// It also uploads the scene's small buffers.
    fn make_room_for(&mut self, scene: &Scene) -> Result<()> {
        let node_bytes = if self.memory.limits.has_plain_nodes { size_of::<PlainNode>() } else { size_of::<BvhNode>() };
        let sizes = [
            (Buffer::Nodes, (scene.nodes.len() + MOST_ADDED_TRIANGLES) * node_bytes),
            (Buffer::Triangles, (scene.triangles.len() + MOST_ADDED_TRIANGLES) * size_of::<Triangle>()),
            (Buffer::Faces, size_of_val(&*scene.faces)),
            (Buffer::Vertices, size_of_val(&*scene.vertices)),
            (Buffer::Tangents, size_of_val(&*scene.tangents)),
            (Buffer::Texels, size_of_val(&*scene.texels)),
        ];
        self.memory.total_with(&sizes)?;
        self.memory.release(sizes.map(|(buffer, _)| buffer))?;
        sizes.into_iter().try_for_each(|(buffer, size)| self.memory.resize(buffer, size))?;
        self.memory.upload(Buffer::Instances, &scene.instances)?;
        self.memory.upload(Buffer::Poses, &scene.poses)?;
        self.params.added_root = scene.nodes.len() as u32;
        self.memory.upload(Buffer::Textures, &scene.textures)
    }

    /// Its indices count from 0, and it goes behind that many nodes and triangles.
    fn write_tree(&mut self, nodes: &[BvhNode], triangles: &[Triangle], behind: [u32; 2]) -> Result<()> {
        if self.memory.limits.has_plain_nodes {
            self.memory.write(Buffer::Nodes, behind[0] as usize, &plain_nodes(nodes, triangles, behind))?;
        } else {
            let moved: Vec<BvhNode> = nodes.iter().map(|node| node.moved(behind[0], behind[1])).collect();
            self.memory.write(Buffer::Nodes, behind[0] as usize, &moved)?;
        }
        self.memory.write(Buffer::Triangles, behind[1] as usize, triangles)
    }

    pub fn set_dressing(&mut self, scene: &Scene, dressing: &Dressing) -> Result<()> {
        let lights = Lights::new(scene, dressing)?;
        self.params.light_groups = lights.groups.len() as u32 - 1;
        self.parameters.clone_from(&dressing.parameters);
        self.medium_bounds.clone_from(&dressing.medium_bounds);
        self.set_features(!SceneFeatures::ENVIRONMENT, dressing.features);
        let behind = [self.params.added_root, scene.triangles.len() as u32];
        self.write_tree(&dressing.added.nodes, &dressing.added.primitives, behind)?;
        self.memory.upload(Buffer::Lamps, &dressing.lamps)?;
        self.memory.upload(Buffer::Materials, &dressing.materials)?;
        self.memory.upload(Buffer::Parts, &lights.parts)?;
        self.memory.upload(Buffer::Emitters, &lights.emitters)?;
        self.memory.upload(Buffer::LightNodes, &lights.nodes)?;
        self.memory.upload(Buffer::LightGroups, &lights.groups)
    }

    /// `as_halves` must be the job's `half_images`.
    pub fn set_environment(&mut self, environment: &Environment, as_halves: bool) -> Result<()> {
        self.params.environment_width = environment.width;
        self.params.environment_height = environment.height;
        self.params.environment_irradiance = environment.irradiance;
        self.set_features(
            SceneFeatures::ENVIRONMENT,
            if environment.is_black() { SceneFeatures::empty() } else { SceneFeatures::ENVIRONMENT },
        );
        if as_halves {
            let (texels, scale) = environment.half_texels();
            self.params.environment_scale = scale;
            self.memory.upload(Buffer::Environment, &texels)?;
        } else {
            self.memory.upload(Buffer::Environment, &environment.texels)?;
        }
        self.memory.upload(Buffer::EnvironmentSteps, &environment.steps)
    }

    fn set_features(&mut self, which: SceneFeatures, to: SceneFeatures) {
        self.forget_the_scene();
        self.features = self.features.difference(which) | to;
        self.params.scene_features = words_of(self.features.bits());
    }

    /// Hands the job to the kernels.
    pub(super) fn set_job(&mut self, job: &Job) {
        [self.params.width, self.params.height] = job.size;
        self.params.list_squares = job.size.iter().map(|side| side.div_ceil(LIST_SQUARE_SIZE)).product();
        // A CPU's launch is smaller than a square, so mixing them would only cost it its caches.
        let spans_squares = self.memory.limits.resident_threads >= LIST_SQUARE_SIZE.pow(2);
        self.params.list_step = if spans_squares { golden_step(self.params.list_squares) } else { 1 };
        self.params.camera = job.viewpoint.for_kernels();
        let may_hold_camera =
            |&bounds: &[Vec3; 2]| job.viewpoint.may_start_in(bounds, job.size[0] as f32 / job.size[1] as f32);
        self.params.camera_may_be_in_medium = self.medium_bounds.iter().any(may_hold_camera).into();
        self.block_sizes.clone_from(&job.block_sizes);
        if self.params.options[..job.options.len()] != job.options {
            self.params.options[..job.options.len()].copy_from_slice(&job.options);
            self.forget_the_scene();
        }
        self.params.features_on = words_of(job.features & self.parameters.features_for(&self.pipeline));
        self.params.sample_limit = job.schedule.samples;
        self.params.first_check = job.schedule.first_check().unwrap_or(0);
        self.params.threshold = job.schedule.threshold().unwrap_or(0.0);
    }

    /// Launches each kernel on nothing. Some drivers compile at the first launch, which must not look like a hang.
    pub fn warm_up(&mut self, job: &Job) -> Result<()> {
        let params = self.params;
        self.set_job(job);
        self.describe_layout()?;
        self.params = KernelParams {
            width: 1,
            height: 0,
            list_squares: 0,
            launch_pixels: 0,
            items: 0,
            subject: 0,
            ..self.params
        };
        let kernels = self.pipeline.kernels(self.features_on(), &[job.schedule.split.is_some()]);
        self.counting(|stage| kernels.into_iter().try_for_each(|kernel| stage.launch(kernel, 1)))?;
        self.params = params;
        Ok(())
    }

    /// The counters then give the list's length as `queued`, and the fewest samples that an awake pixel has.
    pub(super) fn list_pixels(&mut self) -> Result<()> {
        let squares = self.params.list_squares;
        let tiles = squares * LIST_SQUARE_SIZE.pow(2) / LIST_TILE_PIXELS;
        self.memory.clear(Buffer::KeyCounts, squares as usize * size_of::<u32>())?;
        self.launch(Kernel::COUNT_PIXELS, tiles)?;
        self.sum_counts(squares)?;
        self.launch(Kernel::LIST_PIXELS, tiles)
    }

    pub(super) fn sum_counts(&mut self, count: u32) -> Result<()> {
        self.params.items = count;
        // One block.
        self.launch(Kernel::SUM_COUNTS, 1)
    }

    /// Traces the samples that the parameters describe into their records, and then runs `afterwards`.
    pub(super) fn trace(
        &mut self,
        split: Option<Split>,
        work: &mut Option<StageWorks>,
        afterwards: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Counters> {
        if let Some(split) = split {
            self.trace_split(split, work.get_or_insert_default())?;
        }
        self.counting(|stage| {
            if split.is_none() {
                let samples = stage.params.launch_pixels * stage.params.launch_samples;
                stage.launch(Kernel::TRACE_PATHS, stage.memory.limits.resident_threads.min(samples))?;
            }
            afterwards(stage)
        })
    }

    pub(super) fn scene_has(&self, feature: SceneFeatures) -> bool {
        self.features.intersects(feature)
    }

    pub(super) fn launch(&mut self, kernel: Kernel, threads: u32) -> Result<()> {
        let block_size = self.block_sizes.get(&kernel.name).copied().unwrap_or(PLAIN_BLOCK_SIZE);
        self.memory.device.launch(kernel, &self.params, threads.max(1), block_size)?;
        self.look_for_overruns(kernel)
    }

    /// Clears the counters, runs `launches`, and waits for what they count.
    pub(super) fn counting(&mut self, launches: impl FnOnce(&mut Self) -> Result<()>) -> Result<Counters> {
        self.counting_from(Counters { least_samples: u32::MAX, ..Counters::default() }, launches)
    }

    pub(super) fn counting_from(
        &mut self,
        start: Counters,
        launches: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Counters> {
        self.memory.upload(Buffer::Counters, &[start])?;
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
        self.launch(kernel, self.params.items)?;
        self.memory.download(Buffer::Output, items.len())
    }
}

/// Steps of this size visit each of `count` places once, and any few of them in a row lie far apart.
/// 0.382 is the smaller part of the golden section.
fn golden_step(count: u32) -> u32 {
    let shares_no_factor =
        |step: &u32| (2..=*step).all(|factor| !step.is_multiple_of(factor) || !count.is_multiple_of(factor));
    ((count * 382 / 1000).max(1)..).find(shares_no_factor).unwrap_or(1)
}

/// The low word, and the high one.
fn words_of(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}
