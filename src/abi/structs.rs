//! The structs that kernels read and write. One whose size is a multiple of 16 bytes loads the fastest.

use glam::{UVec4, Vec2, Vec3, Vec4};

use super::declare::{KernelType, StructDeclaration, kernel_structs, kernel_types};
use super::{MAX_DECLARED_BUFFERS, MAX_OPTIONS};

kernel_structs! {
    /// The rows of an affine transform.
    pub struct Transform {
        pub x: Vec4,
        pub y: Vec4,
        pub z: Vec4,
    }

    /// Eight children, whose boxes lie on a grid of 256 planes along each axis.
    pub struct BvhNode {
        pub corner: Vec3,
        /// Three bytes give the grid's spacing as float exponents. The last has a bit for each inner child.
        pub exponents_and_inner_mask: u32,
        pub first_child: u32,
        pub first_primitive: u32,
        /// A byte a child: its primitives in unary (1 if inner) above five bits of offset (24 + slot if inner).
        pub slots_low: u32,
        pub slots_high: u32,
        /// The eight low planes, then the eight high ones.
        pub planes_x: UVec4,
        pub planes_y: UVec4,
        pub planes_z: UVec4,
    }

    /// The same node for a CPU, with exact boxes as floats.
    pub struct PlainNode {
        /// For each axis, the eight low planes and then the eight high ones.
        pub planes: [f32; 48],
        /// The slots of a BvhNode, a word each.
        pub slots: [u32; 8],
        pub exponents_and_inner_mask: u32,
        pub first_child: u32,
        pub first_primitive: u32,
        pub padding: [u32; 5],
    }

    /// A primitive of the BVH. A large face can have several.
    pub struct Triangle {
        pub a: Vec3,
        /// For PRIMITIVE_INSTANCE, the instance instead.
        pub face: u32,
        pub b: Vec3,
        /// Counted from the instance's first part, if it is in one.
        pub part: u32,
        pub c: Vec3,
        pub kind: u32,
    }

    pub struct Face {
        pub a: u32,
        pub b: u32,
        pub c: u32,
    }

    pub struct Vertex {
        pub normal: Vec3,
        /// Encoded as a texel is.
        pub color: u32,
        pub uv0: Vec2,
        pub uv1: Vec2,
    }

    pub struct Instance {
        pub object_from_world: Transform,
        pub world_from_object: Transform,
        pub root: u32,
        pub first_part: u32,
        /// -1 if the transform mirrors, or else 1.
        pub handedness: f32,
        /// If it moves, where its poses start. Otherwise NONE.
        pub first_pose: u32,
    }

    /// The faces of one object that share a material.
    pub struct Part {
        pub material: u32,
        pub object: u32,
        pub first_face: u32,
        /// NONE, or the first of one emitter for each face.
        pub first_emitter: u32,
        pub smooth: u32,
        /// The kinds of ray that meet its surface, and those that the medium inside it acts on.
        pub visibility: u32,
        pub medium_visibility: u32,
        pub catches_shadows: u32,
        /// NONE if its faces are stored in world space.
        pub instance: u32,
        /// The parts that enclose one volume together have the same number here.
        pub solid: u32,
        /// That volume. It is 0 for an open surface, and negative for one that is inside out.
        pub volume: f32,
        /// The index of refraction if the solid is glass, or else 0.
        pub index: f32,
        /// Some of its faces shine, and lie in the same place as other faces that do.
        pub overlaps_an_emitter: u32,
    }

    /// glTF's material. A texture is an index or NONE.
    pub struct Material {
        pub base_color: Vec3,
        pub metallic: f32,
        pub specular_color: Vec3,
        pub specular: f32,
        pub roughness: f32,
        pub transmission: f32,
        pub ior: f32,
        /// Transmits as a sheet does, without bending the light.
        pub thin: u32,
        pub emission: Vec3,
        pub double_sided: u32,
        pub subsurface_color: Vec3,
        pub subsurface: f32,
        /// The mean free path, in the scene's units.
        pub subsurface_radius: Vec3,
        pub normal_scale: f32,
        pub alpha: f32,
        pub alpha_cutoff: f32,
        pub alpha_mode: u32,
        pub base_color_texture: u32,
        pub metallic_roughness_texture: u32,
        pub transmission_texture: u32,
        pub specular_texture: u32,
        pub specular_color_texture: u32,
        pub emission_texture: u32,
        pub normal_texture: u32,
        /// Of the medium inside, for a unit of length.
        pub absorption: Vec3,
        pub scattering: Vec3,
        pub anisotropy: f32,
        /// Its alpha scales one minus the roughness.
        pub gloss_texture: u32,
        /// A clear layer on top.
        pub coat: f32,
        pub coat_roughness: f32,
        pub coat_normal_scale: f32,
        pub coat_texture: u32,
        pub coat_roughness_texture: u32,
        pub coat_normal_texture: u32,
        /// Fibres that catch the light at the outline, as on velvet.
        pub sheen_color: Vec3,
        pub sheen_roughness: f32,
        pub sheen_color_texture: u32,
        pub sheen_roughness_texture: u32,
        /// It shows its base colour as it is, and lights nothing.
        pub unlit: u32,
        pub padding: u32,
    }

    /// An image of RGBA bytes, and how a material maps it.
    pub struct Texture {
        pub u_axis: Vec2,
        pub v_axis: Vec2,
        pub offset: Vec2,
        pub uv_set: u32,
        pub first_texel: u32,
        pub width: u32,
        pub height: u32,
        pub wrap_u: u32,
        pub wrap_v: u32,
        pub nearest: u32,
        pub padding: [u32; 3],
    }

    /// An emissive face, in world space. The corners of one that moves are in its instance's.
    pub struct Emitter {
        pub a: Vec3,
        pub material: u32,
        pub b: Vec3,
        pub face: u32,
        pub c: Vec3,
        /// More than the rounding error of a point on it.
        pub margin: f32,
        pub normal: Vec3,
        pub area: f32,
        /// Its place in the light tree: four times the node, plus the child.
        pub slot: u32,
        /// The share of its group's power that comes before it, and up to its end.
        pub power_before: f32,
        pub power_through: f32,
        /// NONE for a lamp, whose index is then in `face`.
        pub part: u32,
    }

    /// A light with no size, which only a light sample can find.
    pub struct Lamp {
        pub position: Vec3,
        /// Its light is parallel, and does not fade with distance.
        pub is_distant: u32,
        /// Irradiance at a distance of 1.
        pub intensity: Vec3,
        /// The cosine to `direction`, times this and plus the offset, fades a spot in from 0 to 1.
        pub cone_scale: f32,
        pub direction: Vec3,
        pub cone_offset: f32,
        /// One over the distance at which its light ends, or 0.
        pub inverse_range: f32,
        pub padding: [u32; 3],
    }

    /// Emitters as they look from afar.
    pub struct LightCluster {
        pub center: Vec3,
        pub radius: f32,
        pub mean_normal: Vec3,
        /// Luminance times area.
        pub power: f32,
    }

    pub struct LightNode {
        pub clusters: [LightCluster; 4],
        /// A node, or an emitter with LIGHT_LEAF set.
        pub children: [u32; 4],
        pub count: u32,
        /// A bit for each child.
        pub double_sided: u32,
        pub parent_slot: u32,
        pub padding: u32,
    }

    /// A cumulative distribution of n steps has n + 1 of these.
    pub struct DistributionStep {
        /// The probability of all earlier steps.
        pub below: f32,
        /// In entry i, the step at which the distribution reaches i / n.
        pub guide: u32,
    }

    pub struct Camera {
        pub position: Vec3,
        pub forward: Vec3,
        pub right: Vec3,
        pub up: Vec3,
        /// The tangent of half the vertical field of view. 0 if orthographic.
        pub half_slope: f32,
        /// Half the height of an orthographic view. 0 in perspective.
        pub half_height: f32,
        pub lens_radius: f32,
        /// Along `forward`.
        pub focus_distance: f32,
        /// The camera sees what lies from the near plane to this much beyond it, along `forward`.
        pub near_plane: f32,
        pub visible_depth: f32,
        /// If it moves while the shutter is open, where its poses start. Otherwise NONE.
        pub first_pose: u32,
    }

    /// What a launch reports back.
    pub struct Counters {
        pub next_sample: u32,
        /// The length of the pixel list or of the split kernel's queue, and how much of it has been taken.
        pub queued: u32,
        pub next_queued: u32,
        pub possible_splits: u32,
        pub active_pixels: u32,
        pub invalid_samples: u32,
        pub most_samples: u32,
        /// Of the awake pixels.
        pub least_samples: u32,
    }

    /// One value on a replayed path.
    pub struct DebugRecord {
        pub numbers: Vec4,
        pub integer: u32,
        pub format: u32,
        /// The use of a tool that made it, or NONE at the start of a stage.
        pub site: u32,
        pub stage: u32,
        pub sample: u32,
        pub padding: [u32; 3],
    }

    /// A counter's total, or how often an assertion has failed and where it first did.
    pub struct DebugTally {
        pub low: u32,
        pub high: u32,
        pub pixel: u32,
        pub sample: u32,
    }

    /// The sizes that the kernels choose.
    pub struct Layout {
        /// For each declared buffer: the size of an element, and how many there are for each pixel, sample or render.
        pub element_bytes: [u32; MAX_DECLARED_BUFFERS],
        pub counts: [u32; MAX_DECLARED_BUFFERS],
        /// A bit for each feature that is on, and needed by the scene.
        pub features_on: [u32; 2],
        /// A bit for each stage that paths can reach.
        pub used_stages: u32,
        pub split_state_bytes: u32,
    }

    /// Everything about a launch that is not in a buffer.
    pub struct KernelParams {
        pub camera: Camera,
        pub width: u32,
        pub height: u32,
        /// The low word, and the high one.
        pub scene_features: [u32; 2],
        pub environment_width: u32,
        pub environment_height: u32,
        pub environment_irradiance: f32,
        /// What its texels are multiplied by, if they are half floats.
        pub environment_scale: f32,
        pub light_groups: u32,
        pub camera_may_be_in_medium: u32,
        pub sample_limit: u32,
        /// The samples that a pixel needs before it may stop.
        pub first_check: u32,
        pub threshold: f32,
        /// The picture's squares, and how far apart in it two lie that are neighbours in the pixel list.
        pub list_squares: u32,
        pub list_step: u32,
        /// The launch gives `launch_samples` more to each of these entries of the pixel list.
        pub launch_first_pixel: u32,
        pub launch_pixels: u32,
        pub launch_samples: u32,
        /// For the other kernels: which items, of which view, probe or stage.
        pub first_item: u32,
        pub items: u32,
        pub item_step: u32,
        pub subject: u32,
        /// For a debug build. A launch that replays a pixel takes its samples in turn; otherwise this is NONE.
        pub replayed_pixel: u32,
        pub first_replayed_sample: u32,
        pub records_paths: u32,
        /// The use of a tool whose values take the place of the light, or NONE.
        pub painted_site: u32,
        /// The node of a second tree, which holds what a preset adds to the scene.
        pub added_root: u32,
        /// A bit for each feature. Read these through FEATURE_ON(name).
        pub features_on: [u32; 2],
        /// Read these through OPTION(name).
        pub options: [u32; MAX_OPTIONS],
    }
}

impl From<glam::Affine3A> for Transform {
    fn from(affine: glam::Affine3A) -> Self {
        let matrix = glam::Mat4::from(affine);
        Self { x: matrix.row(0), y: matrix.row(1), z: matrix.row(2) }
    }
}

impl Transform {
    pub fn point(&self, point: Vec3) -> Vec3 {
        Vec3::from_array([self.x, self.y, self.z].map(|row| row.dot(point.extend(1.0))))
    }
}

impl Triangle {
    pub fn corners(&self) -> [Vec3; 3] {
        [self.a, self.b, self.c]
    }
}

impl Texture {
    /// It repeats over the first texture coordinates, as they are.
    pub fn unmoved() -> Self {
        Self { u_axis: Vec2::X, v_axis: Vec2::Y, ..Self::default() }
    }
}
