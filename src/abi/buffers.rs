//! The buffers and the entry points. Every kernel sees every buffer, through `kg`.

use super::{KernelParams, PathStage};

macro_rules! buffers {
    ($($variant:ident: $type:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Buffer {
            $($variant,)*
        }

        impl Buffer {
            /// Each buffer's element type and name in the kernels.
            pub(super) const DECLARATIONS: &[(&str, &str)] = &[$(($type, $name)),*];
            pub const ALL: [Self; Self::COUNT] = [$(Self::$variant),*];
        }
    };
}

buffers! {
    Nodes: "const BvhNode" "nodes",
    Triangles: "const Triangle" "triangles",
    Faces: "const Face" "faces",
    Vertices: "const Vertex" "vertices",
    Instances: "const Instance" "instances",
    Poses: "const Transform" "poses",
    Parts: "const Part" "parts",
    Materials: "const Material" "materials",
    Textures: "const Texture" "textures",
    Texels: "const uint" "texels",
    Emitters: "const Emitter" "emitters",
    Lamps: "const Lamp" "lamps",
    LightNodes: "const LightNode" "light_nodes",
    LightGroups: "const uint" "light_groups",
    Environment: "const float4" "environment",
    EnvironmentSteps: "const DistributionStep" "environment_steps",
    Tables: "float" "tables",
    Film: "float4" "film",
    FilmAlpha: "float4" "film_alpha",
    FirstHits: "float4" "first_hits",
    PixelFlags: "uchar" "pixel_flags",
    PixelList: "uint" "pixel_list",
    SampleRadiance: "float4" "sample_radiance",
    SampleGuides: "uint" "sample_guides",
    SampleAlpha: "float4" "sample_alpha",
    PathStates: "uint" "path_states",
    PathKeys: "uint" "path_keys",
    PathQueue: "uint" "path_queue",
    KeyCounts: "uint" "key_counts",
    Counters: "Counters" "counters",
    Output: "float4" "output",
    DebugRecords: "DebugRecord" "debug_records",
    DebugTallies: "DebugTally" "debug_tallies",
}

impl Buffer {
    pub const COUNT: usize = Self::DECLARATIONS.len();

    pub fn name(self) -> &'static str {
        Self::DECLARATIONS[self as usize].1
    }
}

/// The kernels' `KernelGlobals`, on the devices that take it as one struct.
#[repr(C, align(16))]
pub struct Globals {
    pub params: KernelParams,
    pub addresses: [u64; Buffer::COUNT],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    DescribeLayout,
    FillTables,
    CountPixels,
    SumCounts,
    ListPixels,
    CountSplits,
    TracePaths,
    QueuePaths,
    CountMaterials,
    SortPaths,
    Split(PathStage),
    AddSamples,
    CheckConvergence,
    FilterX,
    FilterY,
    ReadView,
    /// These two are only in `entry/check.h`.
    Probe,
    ProbeWork,
    /// In `entry/trial.h`.
    Trial,
    /// Only in a debug build.
    ReadPattern,
}

pub const PLAIN_BLOCK_SIZE: u32 = 64;

impl Kernel {
    /// Those that a render may launch, the ones that take its time first.
    pub fn of_a_render() -> impl Iterator<Item = Self> {
        let queues = [Self::QueuePaths, Self::CountMaterials, Self::SortPaths];
        let film = [Self::AddSamples, Self::CheckConvergence, Self::FilterX, Self::FilterY];
        let film = film.into_iter().chain([Self::CountPixels, Self::SumCounts, Self::ListPixels]);
        let others = [Self::CountSplits, Self::ReadView, Self::FillTables, Self::DescribeLayout];
        [Self::TracePaths].into_iter().chain(PathStage::ALL.map(Self::Split)).chain(queues).chain(film).chain(others)
    }

    /// Whether a build of the split kernel has it, or else one of the megakernel.
    pub fn is_in(self, split: bool) -> bool {
        match self {
            Self::TracePaths => !split,
            Self::Split(_) | Self::QueuePaths | Self::CountMaterials | Self::SortPaths => split,
            _ => true,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::DescribeLayout => "describe_layout",
            Self::FillTables => "fill_tables",
            Self::CountPixels => "count_pixels",
            Self::ListPixels => "list_pixels",
            Self::CountSplits => "count_splits",
            Self::TracePaths => "trace_paths",
            Self::QueuePaths => "queue_paths",
            Self::CountMaterials => "count_materials",
            Self::SumCounts => "sum_counts",
            Self::SortPaths => "sort_paths",
            Self::Split(PathStage::Camera) => "split_camera",
            Self::Split(PathStage::Intersect) => "split_intersect",
            Self::Split(PathStage::Volume) => "split_volume",
            Self::Split(PathStage::Background) => "split_background",
            Self::Split(PathStage::Surface) => "split_surface",
            Self::Split(PathStage::Shadow) => "split_shadow",
            Self::Split(PathStage::Subsurface) => "split_subsurface",
            Self::Split(PathStage::Finish) => "split_finish",
            Self::AddSamples => "add_samples",
            Self::CheckConvergence => "check_convergence",
            Self::FilterX => "filter_x",
            Self::FilterY => "filter_y",
            Self::ReadView => "read_view",
            Self::Probe => "probe",
            Self::ProbeWork => "probe_work",
            Self::Trial => "trial",
            Self::ReadPattern => "read_pattern",
        }
    }

    /// Whether the threads of a block wait for one another, which the CPU has to emulate.
    pub fn cooperates(self) -> bool {
        let queues = matches!(self, Self::QueuePaths | Self::CountMaterials | Self::SumCounts | Self::SortPaths);
        queues || matches!(self, Self::CheckConvergence | Self::CountSplits | Self::Trial)
    }

    /// The setting that gives its block size, unless that is [`PLAIN_BLOCK_SIZE`].
    pub fn block_size_setting(self) -> Option<&'static str> {
        Some(match self {
            Self::TracePaths => "path_block_size",
            Self::Split(PathStage::Intersect | PathStage::Shadow | PathStage::Subsurface) => "ray_block_size",
            Self::Split(_) => "shade_block_size",
            Self::QueuePaths | Self::CountMaterials | Self::SumCounts | Self::SortPaths => "queue_block_size",
            Self::DescribeLayout | Self::FillTables | Self::ReadView | Self::ReadPattern => return None,
            Self::Probe | Self::ProbeWork => return None,
            _ => "block_size",
        })
    }
}
