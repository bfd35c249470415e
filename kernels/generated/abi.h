/* Generated from src/abi. Edits here have no effect. */
#pragma once

#define KS_ALIGNED __attribute__((aligned(16)))
#define KS_ASSERT_SIZE(type, bytes) typedef char type##_matches_the_host[sizeof(type) == bytes ? 1 : -1];

/* Three floats in memory. unpack3 makes a float3 of them. */
typedef struct {
  float x, y, z;
} Packed3;

#define NONE 4294967295u
#define MAX_BLOCK_SIZE 1024u
#define BVH_STACK_SIZE 48u
#define LIST_TILE_PIXELS 32u
#define LIST_SQUARE_SIZE 64u
#define LIGHT_LEAF 2147483648u
#define MOTION_STEPS 32u
#define STAGE_IDLE 16u
#define KEY_SHIFT 8u
#define SORT_KEYS 1024u
#define SLOT_GROUP_SIZE 32u
#define RAY_CAMERA 1u
#define RAY_SHADOW 2u
#define RAY_DIFFUSE 4u
#define RAY_GLOSSY 8u
#define RAY_TRANSMISSION 16u
#define RAY_ANY 31u
#define UNSHADOWED_SHIFT 5u
#define RAY_BOUNDARY 1024u
#define RAY_ENCLOSURE 2048u
#define PRIMITIVE_OPAQUE 0u
#define PRIMITIVE_SEE_THROUGH 1u
#define PRIMITIVE_INSTANCE 2u
#define ALPHA_OPAQUE 0u
#define ALPHA_MASK 1u
#define ALPHA_BLEND 2u
#define WRAP_REPEAT 0u
#define WRAP_CLAMP 1u
#define WRAP_MIRROR 2u
#define MOST_RECORDS 65536u
#define FORMAT_INT 5u
#define FORMAT_UINT 6u
#define PROBE_PATTERN 0u
#define PROBE_BSDF_SAMPLE 1u
#define PROBE_BSDF_WEIGHT 2u
#define PROBE_BSDF_VALUE 3u
#define PROBE_LIGHT_SAMPLE 4u
#define PROBE_LIGHT_DENSITY 5u
#define PROBE_PHASE_SAMPLE 6u
#define PROBE_PHASE_DENSITY 7u
#define PROBE_CLAMP 8u
#define SCENE_INSTANCES 1u
#define SCENE_VISIBILITY 2u
#define SCENE_OPACITY 4u
#define SCENE_SMOOTH_NORMALS 8u
#define SCENE_ATTRIBUTES 16u
#define SCENE_VERTEX_COLORS 32u
#define SCENE_COLOR_TEXTURES 64u
#define SCENE_FINISH_TEXTURES 128u
#define SCENE_EMISSION_TEXTURES 256u
#define SCENE_NORMAL_MAPS 512u
#define SCENE_GLOSSY 1024u
#define SCENE_GLASS 2048u
#define SCENE_ROUGH_GLASS 4096u
#define SCENE_SUBSURFACE 8192u
#define SCENE_EMITTERS 16384u
#define SCENE_ENVIRONMENT 32768u
#define SCENE_LOBE_VISIBILITY 65536u
#define SCENE_BLENDING 131072u
#define SCENE_MEDIA 262144u
#define SCENE_SCATTERING 524288u
#define SCENE_BOUNDARIES 1048576u
#define SCENE_MOTION 2097152u
#define SCENE_CATCHERS 4194304u
#define SCENE_ALPHA 8388608u
#define SCENE_ADDITIONS 16777216u
#define SCENE_LAMPS 33554432u
#define SCENE_COAT 67108864u
#define SCENE_SHEEN 134217728u
#define SCENE_UNLIT 268435456u
#define SCENE_LENS 536870912u
#define SCENE_NESTING 1073741824u
#define SCENE_COINCIDENCE 2147483648u
#define SCENE_OVERLAPPING_EMITTERS 4294967296u
#define SCENE_GLASS_SPECULAR 8589934592u
#define SCENE_FAR_PLANE 17179869184u
#define SCENE_DEEP_MEDIA 34359738368u
#define SCENE_VERY_DEEP_MEDIA 68719476736u

/* The rows of an affine transform. */
typedef struct KS_ALIGNED {
  float4 x;
  float4 y;
  float4 z;
} Transform;
KS_ASSERT_SIZE(Transform, 48)

/* Eight children, whose boxes lie on a grid of 256 planes along each axis. */
typedef struct KS_ALIGNED {
  Packed3 corner;
  uint exponents_and_inner_mask; /* Three bytes give the grid's spacing as float exponents. The last has a bit for each inner child. */
  uint first_child;
  uint first_primitive;
  uint slots_low; /* A byte a child: its primitives in unary (1 if inner) above five bits of offset (24 + slot if inner). */
  uint slots_high;
  uint4 planes_x; /* The eight low planes, then the eight high ones. */
  uint4 planes_y;
  uint4 planes_z;
} BvhNode;
KS_ASSERT_SIZE(BvhNode, 80)

/* The same node for a CPU, with exact boxes as floats. */
typedef struct KS_ALIGNED {
  float planes[48]; /* For each axis, the eight low planes and then the eight high ones. */
  uint slots[8]; /* The slots of a BvhNode, a word each. */
  uint exponents_and_inner_mask;
  uint first_child;
  uint first_primitive;
  uint padding[5];
} PlainNode;
KS_ASSERT_SIZE(PlainNode, 256)

/* A primitive of the BVH. A large face can have several. */
typedef struct KS_ALIGNED {
  Packed3 a;
  uint face; /* For PRIMITIVE_INSTANCE, the instance instead. */
  Packed3 b;
  uint part; /* Counted from the instance's first part, if it is in one. */
  Packed3 c;
  uint kind;
} Triangle;
KS_ASSERT_SIZE(Triangle, 48)

typedef struct {
  uint a;
  uint b;
  uint c;
} Face;
KS_ASSERT_SIZE(Face, 12)

typedef struct KS_ALIGNED {
  Packed3 normal;
  uint color; /* Encoded as a texel is. */
  float2 uv0;
  float2 uv1;
} Vertex;
KS_ASSERT_SIZE(Vertex, 32)

typedef struct KS_ALIGNED {
  Transform object_from_world;
  Transform world_from_object;
  uint root;
  uint first_part;
  float handedness; /* -1 if the transform mirrors, or else 1. */
  uint first_pose; /* If it moves, where its poses start. Otherwise NONE. */
} Instance;
KS_ASSERT_SIZE(Instance, 112)

/* The faces of one object that share a material. */
typedef struct {
  uint material;
  uint object;
  uint first_face;
  uint first_emitter; /* NONE, or the first of one emitter for each face. */
  uint smooth;
  uint visibility; /* The kinds of ray that meet its surface, and those that the medium inside it acts on. */
  uint medium_visibility;
  uint catches_shadows;
  uint instance; /* NONE if its faces are stored in world space. */
  uint solid; /* The parts that enclose one volume together have the same number here. */
  float volume; /* That volume. It is 0 for an open surface, and negative for one that is inside out. */
  float index; /* The index of refraction if the solid is glass, or else 0. */
  uint overlaps_an_emitter; /* Some of its faces shine, and lie in the same place as other faces that do. */
} Part;
KS_ASSERT_SIZE(Part, 52)

/* glTF's material. A texture is an index or NONE. */
typedef struct KS_ALIGNED {
  Packed3 base_color;
  float metallic;
  Packed3 specular_color;
  float specular;
  float roughness;
  float transmission;
  float ior;
  uint thin; /* Transmits as a sheet does, without bending the light. */
  Packed3 emission;
  uint double_sided;
  Packed3 subsurface_color;
  float subsurface;
  Packed3 subsurface_radius; /* The mean free path, in the scene's units. */
  float normal_scale;
  float alpha;
  float alpha_cutoff;
  uint alpha_mode;
  uint base_color_texture;
  uint metallic_roughness_texture;
  uint transmission_texture;
  uint specular_texture;
  uint specular_color_texture;
  uint emission_texture;
  uint normal_texture;
  Packed3 absorption; /* Of the medium inside, for a unit of length. */
  Packed3 scattering;
  float anisotropy;
  uint gloss_texture; /* Its alpha scales one minus the roughness. */
  float coat; /* A clear layer on top. */
  float coat_roughness;
  float coat_normal_scale;
  uint coat_texture;
  uint coat_roughness_texture;
  uint coat_normal_texture;
  Packed3 sheen_color; /* Fibres that catch the light at the outline, as on velvet. */
  float sheen_roughness;
  uint sheen_color_texture;
  uint sheen_roughness_texture;
  uint unlit; /* It shows its base colour as it is, and lights nothing. */
  uint padding;
} Material;
KS_ASSERT_SIZE(Material, 224)

/* An image of RGBA bytes, and how a material maps it. */
typedef struct KS_ALIGNED {
  float2 u_axis;
  float2 v_axis;
  float2 offset;
  uint uv_set;
  uint first_texel;
  uint width;
  uint height;
  uint wrap_u;
  uint wrap_v;
  uint nearest;
  uint padding[3];
} Texture;
KS_ASSERT_SIZE(Texture, 64)

/* An emissive face, in world space. The corners of one that moves are in its instance's. */
typedef struct KS_ALIGNED {
  Packed3 a;
  uint material;
  Packed3 b;
  uint face;
  Packed3 c;
  float margin; /* More than the rounding error of a point on it. */
  Packed3 normal;
  float area;
  uint slot; /* Its place in the light tree: four times the node, plus the child. */
  float power_before; /* The share of its group's power that comes before it, and up to its end. */
  float power_through;
  uint part; /* NONE for a lamp, whose index is then in `face`. */
} Emitter;
KS_ASSERT_SIZE(Emitter, 80)

/* A light with no size, which only a light sample can find. */
typedef struct KS_ALIGNED {
  Packed3 position;
  uint is_distant; /* Its light is parallel, and does not fade with distance. */
  Packed3 intensity; /* Irradiance at a distance of 1. */
  float cone_scale; /* The cosine to `direction`, times this and plus the offset, fades a spot in from 0 to 1. */
  Packed3 direction;
  float cone_offset;
  float inverse_range; /* One over the distance at which its light ends, or 0. */
  uint padding[3];
} Lamp;
KS_ASSERT_SIZE(Lamp, 64)

/* Emitters as they look from afar. */
typedef struct KS_ALIGNED {
  Packed3 center;
  float radius;
  Packed3 mean_normal;
  float power; /* Luminance times area. */
} LightCluster;
KS_ASSERT_SIZE(LightCluster, 32)

typedef struct KS_ALIGNED {
  LightCluster clusters[4];
  uint children[4]; /* A node, or an emitter with LIGHT_LEAF set. */
  uint count;
  uint double_sided; /* A bit for each child. */
  uint parent_slot;
  uint padding;
} LightNode;
KS_ASSERT_SIZE(LightNode, 160)

/* A cumulative distribution of n steps has n + 1 of these. */
typedef struct {
  float below; /* The probability of all earlier steps. */
  uint guide; /* In entry i, the step at which the distribution reaches i / n. */
} DistributionStep;
KS_ASSERT_SIZE(DistributionStep, 8)

typedef struct {
  Packed3 position;
  Packed3 forward;
  Packed3 right;
  Packed3 up;
  float half_slope; /* The tangent of half the vertical field of view. 0 if orthographic. */
  float half_height; /* Half the height of an orthographic view. 0 in perspective. */
  float lens_radius;
  float focus_distance; /* Along `forward`. */
  float near_plane; /* The camera sees what lies from the near plane to this much beyond it, along `forward`. */
  float visible_depth;
  uint first_pose; /* If it moves while the shutter is open, where its poses start. Otherwise NONE. */
} Camera;
KS_ASSERT_SIZE(Camera, 76)

/* What a launch reports back. */
typedef struct KS_ALIGNED {
  uint next_sample;
  uint queued; /* The length of the pixel list or of the split kernel's queue, and how much of it has been taken. */
  uint next_queued;
  uint possible_splits;
  uint active_pixels;
  uint invalid_samples;
  uint most_samples;
  uint least_samples; /* Of the awake pixels. */
} Counters;
KS_ASSERT_SIZE(Counters, 32)

/* One value on a replayed path. */
typedef struct KS_ALIGNED {
  float4 numbers;
  uint integer;
  uint format;
  uint site; /* The use of a tool that made it, or NONE at the start of a stage. */
  uint stage;
  uint sample;
  uint padding[3];
} DebugRecord;
KS_ASSERT_SIZE(DebugRecord, 48)

/* A counter's total, or how often an assertion has failed and where it first did. */
typedef struct KS_ALIGNED {
  uint low;
  uint high;
  uint pixel;
  uint sample;
} DebugTally;
KS_ASSERT_SIZE(DebugTally, 16)

/* The sizes that the kernels choose. */
typedef struct KS_ALIGNED {
  uint element_bytes[24]; /* For each declared buffer: the size of an element, and how many there are for each pixel, sample or render. */
  uint counts[24];
  uint features_on[2]; /* A bit for each feature that is on, and needed by the scene. */
  uint used_stages; /* A bit for each stage that paths can reach. */
  uint split_state_bytes;
} Layout;
KS_ASSERT_SIZE(Layout, 208)

/* Everything about a launch that is not in a buffer. */
typedef struct KS_ALIGNED {
  Camera camera;
  uint width;
  uint height;
  uint scene_features[2]; /* The low word, and the high one. */
  uint environment_width;
  uint environment_height;
  float environment_irradiance;
  float environment_scale; /* What its texels are multiplied by, if they are half floats. */
  uint light_groups;
  uint camera_may_be_in_medium;
  uint sample_limit;
  uint first_check; /* The samples that a pixel needs before it may stop. */
  float threshold;
  uint list_squares; /* The picture's squares, and how far apart in it two lie that are neighbours in the pixel list. */
  uint list_step;
  uint launch_first_pixel; /* The launch gives `launch_samples` more to each of these entries of the pixel list. */
  uint launch_pixels;
  uint launch_samples;
  uint first_item; /* For the other kernels: which items, of which view, probe or stage. */
  uint items;
  uint item_step;
  uint subject;
  uint replayed_pixel; /* For a debug build. A launch that replays a pixel takes its samples in turn; otherwise this is NONE. */
  uint first_replayed_sample;
  uint records_paths;
  uint painted_site; /* The use of a tool whose values take the place of the light, or NONE. */
  uint added_root; /* The node of a second tree, which holds what a preset adds to the scene. */
  uint features_on[2]; /* A bit for each feature. Read these through FEATURE_ON(name). */
  uint options[104]; /* Read these through OPTION(name). */
} KernelParams;
KS_ASSERT_SIZE(KernelParams, 608)

#define KS_BUFFERS(X) \
  X(const BvhNode, nodes) \
  X(const Triangle, triangles) \
  X(const Face, faces) \
  X(const Vertex, vertices) \
  X(const uint, tangents) \
  X(const Instance, instances) \
  X(const Transform, poses) \
  X(const Part, parts) \
  X(const Material, materials) \
  X(const float4, material_parameters) \
  X(const Texture, textures) \
  X(const uint, texels) \
  X(const Emitter, emitters) \
  X(const Lamp, lamps) \
  X(const LightNode, light_nodes) \
  X(const uint, light_groups) \
  X(const float4, environment) \
  X(const DistributionStep, environment_steps) \
  X(uint, pixel_list) \
  X(uint, path_states) \
  X(uint, path_keys) \
  X(uint, path_queue) \
  X(uint, key_counts) \
  X(Counters, counters) \
  X(float4, output) \
  X(DebugRecord, debug_records) \
  X(DebugTally, debug_tallies) \
  KS_DECLARED_BUFFERS(X)

#define KS_BUFFER_FIELD(type, name) KS_GLOBAL type *name;
typedef struct {
  KernelParams params;
  KS_BUFFERS(KS_BUFFER_FIELD)
#ifndef __OPENCL_VERSION__
  void *unused[KS_UNUSED_BUFFERS]; /* So a buffer that is only declared changes no code. */
#endif
} KernelGlobals;
