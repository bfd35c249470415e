//! Models that lie far from their file's origin, as scans at map coordinates do.
//!
//! Floats are too coarse there: half a metre apart at 5,000 km. So importers count positions from a point near the model.
//! Presets keep the file's own coordinates, in double precision.

use glam::DVec3;

/// A model is moved once it lies this many of its own sizes away, and so loses six of a float's 24 bits.
const FAR: f64 = 64.0;

/// The point to count these from. It is zero unless they are far away.
pub fn for_points(points: impl Iterator<Item = DVec3>) -> DVec3 {
    let widen = |[low, high]: [DVec3; 2], point: DVec3| [low.min(point), high.max(point)];
    let [low, high] = points.filter(|point| point.is_finite()).fold([DVec3::INFINITY, DVec3::NEG_INFINITY], widen);
    let (middle, size) = (low.midpoint(high), (high - low).max_element());
    // It is a float itself, so that subtracting it from the floats in a file is exact.
    let origin = middle.as_vec3().as_dvec3();
    if size > 0.0 && origin.is_finite() && middle.abs().max_element() > FAR * size { origin } else { DVec3::ZERO }
}
