//! The random numbers of one pixel, as the running kernels draw them.

use glam::Vec2;
use statrs::statistics::Statistics;

use crate::render::PATTERN_DRAWS;
use crate::source::Tools;

/// Independent dimensions of a thousand points come nowhere near this.
const SUSPECT_CORRELATION: f64 = 0.3;

pub struct Pattern {
    /// Each with its name, such as `light.x` or `light.y at vertex 1`, and its value in each sample.
    pub dimensions: Vec<(String, Vec<f64>)>,
}

impl Pattern {
    pub(super) fn new(points: Vec<Vec2>, tools: &Tools) -> Self {
        let mut draws = tools.enum_members("draw");
        draws.retain(|draw| draw != "count");
        let named = (0..).flat_map(|vertex| draws.iter().map(move |draw| (vertex, draw)));
        let known = named.take(if draws.is_empty() { 0 } else { PATTERN_DRAWS as usize });
        let dimensions = known.enumerate().flat_map(|(index, (vertex, draw))| {
            [(0, "x"), (1, "y")].map(|(axis, letter)| {
                let values =
                    points.iter().skip(index).step_by(PATTERN_DRAWS as usize).map(|point| f64::from(point[axis]));
                let place = if vertex > 0 { format!(" at vertex {vertex}") } else { String::new() };
                (format!("{draw}.{letter}{place}"), values.collect())
            })
        });
        Self { dimensions: dimensions.collect() }
    }

    /// The two dimensions that move together the most, and their correlation, if that is more than chance.
    fn suspects(&self) -> Option<([usize; 2], f64)> {
        let standardised = |(_, values): &(String, Vec<f64>)| -> Vec<f64> {
            let (mean, deviation) = (values.mean(), values.population_std_dev().max(1e-12));
            values.iter().map(|value| (value - mean) / deviation).collect()
        };
        let scores: Vec<Vec<f64>> = self.dimensions.iter().map(standardised).collect();
        let correlation = |[a, b]: [usize; 2]| ([a, b], scores[a].iter().zip(&scores[b]).map(|(a, b)| a * b).mean());
        let pairs = (0..scores.len()).flat_map(|b| (0..b).map(move |a| [a, b])).map(correlation);
        // Of equals, the earliest.
        let strongest = pairs.reduce(|best, pair| if pair.1.abs() > best.1.abs() + 1e-9 { pair } else { best });
        strongest.filter(|(_, correlation)| correlation.abs() > SUSPECT_CORRELATION)
    }

    pub(super) fn warning(&self) -> Option<String> {
        let (pair, correlation) = self.suspects()?;
        let [a, b] = pair.map(|index| &self.dimensions[index].0);
        Some(format!("The random numbers {a} and {b} are correlated ({correlation:.2})."))
    }
}
