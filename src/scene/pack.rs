//! Packs a model's geometry into the kernels' buffers.

use anyhow::{Result, ensure};
use glam::{Affine3A, DVec3, Vec3, Vec4};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::bvh::Tree;
use super::coincidence::GlassSurvey;
use super::model::{Model, ModelCamera, Object, bounds_of, union_of};
use super::solids::MeshSolids;
use super::{MOST_ADDED_TRIANGLES, Primitive, SceneFile, limits};
use crate::abi::{
    self, BvhNode, Face, Instance, Lamp, Material, NONE, Part, SceneFeatures, Texture, Transform, Triangle, Vertex,
};
use crate::pod_bytes;
use crate::settings::{Camera, Viewpoint};

/// Copying a repeated mesh into the world's tree makes rays faster. This bounds what the copies add.
const MOST_COPIED_TRIANGLES: u64 = 200_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ObjectInfo {
    pub name: String,
    /// The longest side of its box.
    pub size: f32,
    /// Whether its surface has no border.
    pub is_closed: bool,
    /// All through the exposure.
    pub bounds: [Vec3; 2],
    /// The most of its own shells that a point can be in.
    pub(super) depth: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    /// The world's tree, and then each instanced mesh's.
    #[serde(with = "pod_bytes")]
    pub nodes: Vec<BvhNode>,
    #[serde(with = "pod_bytes")]
    pub triangles: Vec<Triangle>,
    #[serde(with = "pod_bytes")]
    pub faces: Vec<Face>,
    #[serde(with = "pod_bytes")]
    pub vertices: Vec<Vertex>,
    /// One for each vertex. They lie apart, since few scenes read them.
    #[serde(with = "pod_bytes")]
    pub tangents: Vec<u32>,
    #[serde(with = "pod_bytes")]
    pub instances: Vec<Instance>,
    #[serde(with = "pod_bytes")]
    pub poses: Vec<Transform>,
    #[serde(with = "pod_bytes")]
    pub textures: Vec<Texture>,
    #[serde(with = "pod_bytes")]
    pub texels: Vec<u32>,
    #[serde(with = "pod_bytes")]
    pub materials: Vec<Material>,
    pub(super) parameters: super::GivenParameters,
    #[serde(with = "pod_bytes")]
    pub lamps: Vec<Lamp>,
    #[serde(with = "pod_bytes")]
    pub(super) parts: Vec<Part>,
    /// How many faces each part has.
    pub(super) part_faces: Vec<u32>,
    /// For each face, one of its triangles. The faces beyond these are kept for what a preset adds.
    #[serde(with = "pod_bytes")]
    pub(super) face_triangles: Vec<u32>,
    /// Those of the geometry. The materials add theirs.
    pub(super) features: SceneFeatures,
    pub(super) glass: GlassSurvey,

    pub material_names: Vec<String>,
    pub objects: Vec<ObjectInfo>,
    /// With each instance counted.
    pub triangle_count: u64,
    /// The point of the file's own space from which the geometry, the lamps and all bounds count. Cameras do not.
    pub origin: DVec3,
    pub bounds: [Vec3; 2],
    /// Whether its own lights show it. Nothing if that has not been looked at.
    pub is_lit: Option<bool>,
    /// If not, it is the same at any time.
    pub is_animated: bool,
    /// Of its animation, in seconds.
    pub duration: f32,
    pub cameras: Vec<(String, Viewpoint)>,
    /// The cameras at several times of their animation, or just once.
    pub camera_stops: Vec<Viewpoint>,
    /// For when there are none.
    pub view: Option<Camera>,
    /// Those that the scene's own file refers to.
    pub files: Vec<SceneFile>,
    pub warnings: Vec<String>,
}

impl Scene {
    /// The file's first camera, or one that frames everything.
    pub fn camera(&self) -> Camera {
        self.viewpoint_of(None, None).camera
    }

    /// A preset's `own` camera, or else the one of the file that has that name, or else its first, or a framed view.
    pub fn viewpoint_of(&self, own: Option<Camera>, name: Option<&str>) -> Viewpoint {
        let named = self.cameras.iter().find(|(known, _)| Some(known.as_str()) == name).or(self.cameras.first());
        let stated = own.map(Viewpoint::from).or(named.map(|(_, viewpoint)| *viewpoint));
        stated.unwrap_or_else(|| self.view.unwrap_or_else(|| self.framing()).into())
    }

    pub fn framing(&self) -> Camera {
        Camera::framing(self.bounds).moved_by(self.origin)
    }

    /// In the file's own coordinates, for a point that counts from the origin.
    pub fn in_file(&self, point: Vec3) -> DVec3 {
        self.origin + point.as_dvec3()
    }

    /// A file that was exported again may have other bounds, and framing those would move the view.
    pub fn keep_view_of(&mut self, earlier: &Self) {
        self.view = (earlier.triangle_count > 0).then(|| earlier.camera());
    }

    /// In the file's own coordinates.
    pub fn middle(&self) -> DVec3 {
        self.in_file(self.bounds[0].midpoint(self.bounds[1]))
    }

    /// Whether a point of the file's own space lies within its box, as a camera in a room does.
    pub fn surrounds(&self, point: DVec3) -> bool {
        let point = (point - self.origin).as_vec3();
        point.cmpgt(self.bounds[0]).all() && point.cmplt(self.bounds[1]).all()
    }

    pub fn radius(&self) -> f32 {
        Camera::radius_of(self.bounds)
    }

    pub fn has_lights(&self) -> bool {
        !self.lamps.is_empty() || self.parts.iter().any(|part| self.materials[part.material as usize].emits())
    }

    pub fn pack(mut model: Model) -> Result<Self> {
        let mut scene = Self {
            triangle_count: model.triangle_count(),
            is_animated: model.is_animated(),
            duration: model.duration,
            ..Self::default()
        };
        let bounds = model.drop_what_cannot_be_traced();
        let lets_light_in = |primitive: &Primitive| model.materials[primitive.material].1.transmission > 0.0;
        let solids: Vec<MeshSolids> =
            model.meshes.par_iter().map(|mesh| MeshSolids::of(mesh, mesh.iter().any(lets_light_in))).collect();
        model.cut_up_huge_triangles(&bounds);
        let is_instanced = choose_instanced_meshes(&model)?;

        scene.bounds = union_of(&bounds).unwrap_or_default();
        (scene.material_names, scene.materials) = model.materials.iter().cloned().unzip();
        let describe = |(object, [low, high]): (&Object, &[Vec3; 2])| ObjectInfo {
            name: object.name.clone(),
            size: (high - low).max_element(),
            is_closed: solids[object.mesh].is_closed,
            depth: solids[object.mesh].depth,
            bounds: swept_bounds(&model, object).unwrap_or([*low, *high]),
        };
        scene.objects = model.objects.iter().zip(&bounds).map(describe).collect();
        scene.add_geometry(&model, &is_instanced, &solids)?;
        scene.find_coincident_emitters();
        scene.glass = scene.survey_glass();
        scene.origin = model.origin;
        model.cameras.iter().for_each(|camera| scene.add_camera(camera));
        scene.faces.extend([bytemuck::cast::<_, Face>([scene.vertices.len() as u32; 3]); MOST_ADDED_TRIANGLES]);
        scene.vertices.push(Vertex { color: u32::MAX, ..Vertex::default() });
        scene.tangents.push(0);
        let shines = |lamp: &Lamp| lamp.intensity.max_element() > 0.0 && (lamp.intensity + lamp.position).is_finite();
        scene.lamps = model.lamps.iter().map(|lamp| lamp.at_rest).filter(shines).collect();
        Ok(Self {
            textures: model.textures,
            parameters: model.parameters,
            texels: model.texels,
            view: model.camera,
            files: model.files,
            warnings: model.warnings,
            ..scene
        })
    }

    fn add_camera(&mut self, ModelCamera { name, view, depth_range: [near, far], poses }: &ModelCamera) {
        /// The times, in seconds, at which an animated camera is asked what it sees.
        const STOPS: [f32; 6] = [0.0, 1.0, 2.0, 4.0, 8.0, 16.0];
        // A far plane that cuts nothing is dropped, so that it neither costs time nor cuts an added ground off.
        let reach =
            (view.at_rest.position.as_vec3() - self.bounds[0].midpoint(self.bounds[1])).length() + self.radius();
        let depth_range = [near.max(0.0), if *near < *far && *far < reach { *far } else { f32::MAX }];
        let origin = self.origin;
        let standing = |camera: Camera| Viewpoint { depth_range, ..camera.moved_by(origin).into() };
        let first_pose = if poses.is_empty() { NONE } else { self.poses.len() as u32 };
        self.cameras.push((name.clone(), Viewpoint { first_pose, ..standing(view.at_rest) }));
        let stops =
            STOPS.iter().take(if view.track.is_some() { STOPS.len() } else { 1 }).map(|&time| view.at(Some(time)));
        self.camera_stops.extend(stops.filter(|camera| camera.validate().is_ok()).map(standing));

        self.poses.extend(poses.iter().map(|pose| {
            let abi::Camera { right, up, forward, position, .. } = pose.for_kernels();
            Transform::from(Affine3A::from_cols(right.into(), up.into(), forward.into(), position.into()))
        }));
        self.features.set(SceneFeatures::MOTION, !self.poses.is_empty());
        if depth_range[1] < f32::MAX {
            self.features |= SceneFeatures::FAR_PLANE;
        }
    }

    fn add_geometry(&mut self, model: &Model, is_instanced: &[bool], solids: &[MeshSolids]) -> Result<()> {
        // List 0 is the world's. Each instanced mesh has a list, and the first face of each of its primitives.
        let mut lists: Vec<Vec<Triangle>> = vec![Vec::new()];
        let mut shared: Vec<Option<(usize, Vec<u32>)>> = vec![None; model.meshes.len()];
        let (mut instance_boxes, mut instance_lists) = (Vec::new(), Vec::new());

        for (index, object) in model.objects.iter().enumerate() {
            let (mesh, first_part, transform) =
                (&model.meshes[object.mesh], self.parts.len() as u32, object.world_from_object);
            let instance =
                (is_instanced[object.mesh] || !object.poses.is_empty()).then_some(self.instances.len() as u32);
            let first_faces = if let Some(face) = instance {
                let (list, first_faces) = shared[object.mesh].get_or_insert_with(|| {
                    let mut list = Vec::new();
                    let first_faces = self.add_mesh(mesh, Affine3A::IDENTITY, 0, &mut list);
                    lists.push(list);
                    (lists.len() - 1, first_faces)
                });
                let [low, high] = self.objects[index].bounds;
                let margin = low.abs().max(high.abs()) * 1e-6;
                instance_boxes.push(Triangle {
                    a: low - margin,
                    b: high + margin,
                    c: high,
                    face,
                    part: 0,
                    kind: abi::PRIMITIVE_INSTANCE,
                });
                instance_lists.push(*list);
                self.instances.push(Instance {
                    object_from_world: transform.inverse().into(),
                    world_from_object: transform.into(),
                    handedness: transform.matrix3.determinant().signum(),
                    first_part,
                    first_pose: if object.poses.is_empty() { NONE } else { self.poses.len() as u32 },
                    ..Instance::default()
                });
                self.poses.extend(object.poses.iter().map(|&pose| Transform::from(pose)));
                self.features.set(SceneFeatures::MOTION, !self.poses.is_empty());
                self.features |= SceneFeatures::INSTANCES;
                first_faces.clone()
            } else {
                self.add_mesh(mesh, transform, first_part, &mut lists[0])
            };
            for ((primitive, first_face), solid) in mesh.iter().zip(first_faces).zip(&solids[object.mesh].solids) {
                let smooth = (!primitive.normals.is_empty()).into();
                self.parts.push(Part {
                    material: primitive.material as u32,
                    object: index as u32,
                    first_face,
                    first_emitter: NONE,
                    smooth,
                    instance: instance.unwrap_or(NONE),
                    solid: first_part + solid.first as u32,
                    volume: solid.volume * transform.matrix3.determinant().abs(),
                    ..Part::default()
                });
                self.part_faces.push(primitive.triangles.len() as u32);
            }
        }
        lists[0].extend(instance_boxes);
        self.add_trees(lists, &instance_lists)
    }

    fn add_trees(&mut self, lists: Vec<Vec<Triangle>>, instance_lists: &[usize]) -> Result<()> {
        let trees: Vec<Tree> = lists.into_par_iter().map(Tree::build).collect();
        // Entering an instance takes one more entry, and so does the tree of additions.
        let depth = 1 + trees[0].depth + trees[1..].iter().map(|tree| tree.depth + 1).max().unwrap_or(0);
        ensure!(
            depth <= abi::BVH_STACK_SIZE,
            "its BVH is {depth} levels deep, and the limit is {}. Remove geometry that is stacked in one place",
            abi::BVH_STACK_SIZE
        );

        let roots: Vec<u32> =
            trees.into_iter().map(|tree| tree.append_to(&mut self.nodes, &mut self.triangles)).collect();
        self.instances.iter_mut().zip(instance_lists).for_each(|(instance, &list)| instance.root = roots[list]);
        self.face_triangles = vec![0; self.faces.len()];
        for (index, triangle) in
            self.triangles.iter().enumerate().filter(|(_, triangle)| triangle.kind != abi::PRIMITIVE_INSTANCE)
        {
            self.face_triangles[triangle.face as usize] = index as u32;
        }
        Ok(())
    }

    /// Returns the first face of each primitive.
    fn add_mesh(
        &mut self,
        mesh: &[Primitive],
        transform: Affine3A,
        first_part: u32,
        list: &mut Vec<Triangle>,
    ) -> Vec<u32> {
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        let add_primitive = |(primitive, part): (&Primitive, u32)| {
            let (first_face, first_vertex) = (self.faces.len() as u32, self.vertices.len() as u32);
            self.add_vertices(primitive, transform);
            let kind = if self.materials[primitive.material].is_see_through() {
                abi::PRIMITIVE_SEE_THROUGH
            } else {
                abi::PRIMITIVE_OPAQUE
            };
            for (&[a, b, c], face) in primitive.triangles.iter().zip(first_face..) {
                // A mirror reverses the winding, which would turn the mesh inside out.
                let indices = if is_mirrored { [a, c, b] } else { [a, b, c] };
                let [a, b, c] = primitive.corners(indices).map(|corner| transform.transform_point3(corner));
                list.push(Triangle { a, b, c, face, part, kind });
                self.faces.push(bytemuck::cast(indices.map(|index| index + first_vertex)));
            }
            first_face
        };
        mesh.iter().zip(first_part..).map(add_primitive).collect()
    }

    fn add_vertices(&mut self, primitive: &Primitive, transform: Affine3A) {
        // The cofactors, which unlike the inverse exist for a mesh that is squashed flat.
        let (x, y, z) = (transform.x_axis, transform.y_axis, transform.z_axis);
        let for_normals =
            glam::Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * transform.matrix3.determinant().signum();
        let encode = |color: &Vec4| {
            let [r, g, b] = color.truncate().to_array().map(fast_srgb8::f32_to_srgb8);
            u32::from_le_bytes([r, g, b, (color.w * 255.0).round() as u8])
        };
        self.vertices.extend((0..primitive.positions.len()).map(|index| Vertex {
            normal:
                primitive.normals.get(index).map_or(Vec3::ZERO, |&normal| (for_normals * normal).normalize_or_zero()),
            color: primitive.colors.get(index).map_or(u32::MAX, encode),
            uv0: primitive.uvs[0].get(index).copied().unwrap_or_default(),
            uv1: primitive.uvs[1].get(index).copied().unwrap_or_default(),
        }));
        self.tangents.extend(super::tangents::packed(primitive, transform));
        if !primitive.normals.is_empty() {
            self.features |= SceneFeatures::SMOOTH_NORMALS;
        }
        if !primitive.colors.is_empty() {
            self.features |= SceneFeatures::VERTEX_COLORS | SceneFeatures::ATTRIBUTES;
        }
    }
}

/// Points move in straight lines between poses, so the box around every pose holds the whole motion.
fn swept_bounds(model: &Model, object: &Object) -> Option<[Vec3; 2]> {
    (!object.poses.is_empty()).then(|| {
        let own = bounds_of(model.meshes[object.mesh].iter().flat_map(Primitive::used_positions));
        let corner = move |index: usize| Vec3::new(own[index & 1].x, own[index >> 1 & 1].y, own[index >> 2].z);
        bounds_of(object.poses.iter().flat_map(|pose| (0..8).map(move |index| pose.transform_point3(corner(index)))))
    })
}

/// Meshes are copied, the cheapest first, while the budget lasts. A transform with no inverse needs a copy anyway.
fn choose_instanced_meshes(model: &Model) -> Result<Vec<bool>> {
    let mut uses = vec![(0_u64, true); model.meshes.len()];
    for object in &model.objects {
        let (count, are_invertible) = &mut uses[object.mesh];
        *count += 1;
        *are_invertible &= object.world_from_object.inverse().is_finite();
    }
    let added_by_copies = |mesh: usize| uses[mesh].0.saturating_sub(1) * model.mesh_triangles(mesh);
    let mut order: Vec<usize> = (0..uses.len()).collect();
    order.sort_by_cached_key(|&mesh| added_by_copies(mesh));

    let mut is_instanced = vec![false; uses.len()];
    let (mut copied, mut stored) = (0, 0);
    for mesh in order {
        copied += added_by_copies(mesh);
        is_instanced[mesh] = copied > MOST_COPIED_TRIANGLES && uses[mesh].1;
        stored += model.mesh_triangles(mesh) * if is_instanced[mesh] { 1 } else { uses[mesh].0 };
    }
    limits::triangles(stored).map(|()| is_instanced)
}
