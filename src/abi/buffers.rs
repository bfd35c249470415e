//! The buffers and the entry points. Every kernel sees every buffer, through `kg`.

use super::KernelParams;

macro_rules! buffers {
    ($($variant:ident: $type:literal $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Buffer {
            $($variant,)*
        }

        impl Buffer {
            /// Each buffer's element type and name in the kernels.
            pub(super) const DECLARATIONS: &[(&str, &str)] = &[$(($type, $name)),*];
        }
    };
}

buffers! {
    Nodes: "const BvhNode" "nodes",
    Triangles: "const Triangle" "triangles",
    Faces: "const Face" "faces",
    Vertices: "const Vertex" "vertices",
    Instances: "const Instance" "instances",
    Parts: "const Part" "parts",
    Materials: "const Material" "materials",
    Textures: "const Texture" "textures",
    Texels: "const uint" "texels",
    Emitters: "const Emitter" "emitters",
    LightNodes: "const LightNode" "light_nodes",
    LightGroups: "const uint" "light_groups",
    Environment: "const float4" "environment",
    EnvironmentSteps: "const DistributionStep" "environment_steps",
    Tables: "float" "tables",
    Film: "float4" "film",
    PixelFlags: "uchar" "pixel_flags",
    PixelList: "uint" "pixel_list",
    SampleRadiance: "float4" "sample_radiance",
    SampleGuides: "uint" "sample_guides",
    Counters: "Counters" "counters",
    Output: "float4" "output",
}

impl Buffer {
    pub const COUNT: usize = Self::DECLARATIONS.len();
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
    ListPixels,
    TracePaths,
    AddSamples,
    CheckConvergence,
    FilterX,
    FilterY,
    ReadView,
    /// Only in `entry/check.h`.
    Probe,
}

impl Kernel {
    pub fn name(self) -> &'static str {
        match self {
            Self::DescribeLayout => "describe_layout",
            Self::FillTables => "fill_tables",
            Self::ListPixels => "list_pixels",
            Self::TracePaths => "trace_paths",
            Self::AddSamples => "add_samples",
            Self::CheckConvergence => "check_convergence",
            Self::FilterX => "filter_x",
            Self::FilterY => "filter_y",
            Self::ReadView => "read_view",
            Self::Probe => "probe",
        }
    }

    /// Whether the threads of a block wait for one another, which the CPU has to emulate.
    pub fn cooperates(self) -> bool {
        matches!(self, Self::ListPixels | Self::CheckConvergence)
    }
}
