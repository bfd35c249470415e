//! The direction in which the first texture coordinate grows at each vertex. Faces that share a vertex share it, so it turns smoothly.

use glam::{Affine3A, Vec3};

use super::Primitive;

/// Three signed numbers of ten bits, with x lowest. It is 0 where there is no such direction, and all over a flat-shaded mesh.
pub(super) fn packed(primitive: &Primitive, transform: Affine3A) -> Vec<u32> {
    let uvs = &primitive.uvs[0];
    if uvs.is_empty() || primitive.normals.is_empty() {
        return vec![0; primitive.positions.len()];
    }
    let mut sums = vec![Vec3::ZERO; primitive.positions.len()];
    for &triangle in &primitive.triangles {
        let ([a, b, c], [uv_a, uv_b, uv_c]) = (primitive.corners(triangle), triangle.map(|index| uvs[index as usize]));
        let (uv_b, uv_c) = (uv_b - uv_a, uv_c - uv_a);
        let along_u = (((b - a) * uv_c.y - (c - a) * uv_b.y) * uv_b.perp_dot(uv_c).signum()).normalize_or_zero();
        triangle.into_iter().for_each(|index| sums[index as usize] += along_u);
    }
    let pack = |sum: Vec3| {
        let [x, y, z] = (transform.transform_vector3(sum).normalize_or_zero() * 511.0)
            .round()
            .to_array()
            .map(|part| part as i32 as u32 & 1023);
        x | y << 10 | z << 20
    };
    sums.into_iter().map(pack).collect()
}
