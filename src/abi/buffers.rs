//! The buffers. Every kernel sees every buffer, through `kg`.

use super::{KernelParams, MAX_DECLARED_BUFFERS};

macro_rules! buffers {
    ($($variant:ident: $type:literal $name:literal,)*) => {
        /// The host fills or reads the named ones itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Buffer {
            $($variant,)*
            /// By its place among those that the kernels declare.
            Declared(usize),
        }

        impl Buffer {
            /// Each of the host's own buffers, with its element type and its name in the kernels.
            pub const OF_THE_HOST: &[(Self, &str, &str)] = &[$((Self::$variant, $type, $name)),*];
        }
    };
}

buffers! {
    Nodes: "const BvhNode" "nodes",
    Triangles: "const Triangle" "triangles",
    Faces: "const Face" "faces",
    Vertices: "const Vertex" "vertices",
    Tangents: "const uint" "tangents",
    Instances: "const Instance" "instances",
    Poses: "const Transform" "poses",
    Parts: "const Part" "parts",
    Materials: "const Material" "materials",
    MaterialParameters: "const float4" "material_parameters",
    Textures: "const Texture" "textures",
    Texels: "const uint" "texels",
    Emitters: "const Emitter" "emitters",
    Lamps: "const Lamp" "lamps",
    LightNodes: "const LightNode" "light_nodes",
    LightGroups: "const uint" "light_groups",
    Environment: "const float4" "environment",
    EnvironmentSteps: "const DistributionStep" "environment_steps",
    PixelList: "uint" "pixel_list",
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
    pub const COUNT: usize = Self::OF_THE_HOST.len() + MAX_DECLARED_BUFFERS;

    /// In the order of their slots.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::OF_THE_HOST.iter().map(|&(buffer, ..)| buffer).chain((0..MAX_DECLARED_BUFFERS).map(Self::Declared))
    }

    /// Its place among the addresses of [`Globals`].
    pub fn slot(self) -> usize {
        match self {
            Self::Declared(index) => Self::OF_THE_HOST.len() + index,
            own => Self::OF_THE_HOST.iter().take_while(|(other, ..)| *other != own).count(),
        }
    }
}

/// The kernels' `KernelGlobals`, on the devices that take it as one struct.
#[repr(C, align(16))]
pub struct Globals {
    pub params: KernelParams,
    pub addresses: [u64; Buffer::COUNT],
}

// OpenCL promises only this much room for a kernel's arguments.
const _: () = assert!(size_of::<Globals>() <= 1024);
