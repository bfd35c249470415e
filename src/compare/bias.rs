//! Tests the whole picture, and blocks of three sizes, for a difference that more samples would not remove.

use std::fmt;

use glam::{DVec3, Vec3};
use serde::Serialize;

use super::verdict::{FALSE_ALARM_RATE, Interval, critical_value};
use crate::image::Picture;

const MOST_CELLS_A_SIDE: u32 = 8;
const SMALLEST_CELL: u32 = 8;
/// Less is rounding, as between two devices.
const LEAST_BIAS: f64 = 0.001;
/// A block counts as at least this share of the picture's level, or a black one would be off by any amount.
const DARKEST_LEVEL: f64 = 0.01;

/// In pixels from the top left. `right` and `bottom` are just outside it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Region {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Bias {
    /// B over A, less 1.
    pub share: Interval,
    /// Nothing for the whole picture.
    pub region: Option<Region>,
    /// Nothing if the others are off too.
    pub channel: Option<&'static str>,
}

impl fmt::Display for Bias {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Interval { value, low, high } = self.share;
        let (word, [size, least, most]) =
            if value < 0.0 { ("darker", [-value, -high, -low]) } else { ("brighter", [value, low, high]) };
        write!(out, "B is {:.1}% {word}", size * 100.0)?;
        self.channel.iter().try_for_each(|channel| write!(out, " in {channel}"))?;
        write!(out, " ({:.1} to {:.1}) ", least * 100.0, most * 100.0)?;
        match self.region {
            Some(Region { left, top, right, bottom }) => write!(out, "from pixel {left},{top} to {right},{bottom}"),
            None => write!(out, "over the whole picture"),
        }
    }
}

pub(super) struct Differences {
    size: [u32; 2],
    cells: [u32; 2],
    /// For each pixel, over the seeds: the sum of B less A, and of its square.
    pixels: Vec<[Vec3; 2]>,
    /// For each seed and cell: the sum of A, and of B less A.
    seeds: Vec<Vec<[DVec3; 2]>>,
}

/// Columns and rows of cells.
type Span = [std::ops::Range<u32>; 2];

/// A block's difference as a share of its level, with the standard error of that.
struct Block {
    region: Region,
    share: DVec3,
    error: DVec3,
}

impl Differences {
    pub fn new(size: [u32; 2]) -> Self {
        let cells = size.map(|side| (side / SMALLEST_CELL).clamp(1, MOST_CELLS_A_SIDE));
        Self { size, cells, pixels: vec![[Vec3::ZERO; 2]; (size[0] * size[1]) as usize], seeds: Vec::new() }
    }

    fn cell_of(&self, index: usize) -> usize {
        let ([width, height], [across, down]) = (self.size, self.cells);
        (index as u32 / width * down / height * across + index as u32 % width * across / width) as usize
    }

    pub fn add(&mut self, a: &Picture, b: &Picture) {
        let mut cells = vec![[DVec3::ZERO; 2]; (self.cells[0] * self.cells[1]) as usize];
        for (index, (&a, &b)) in a.pixels.iter().zip(&b.pixels).enumerate() {
            let ([level, difference], [sum, squares]) = (&mut cells[self.cell_of(index)], &mut self.pixels[index]);
            (*level, *difference) = (*level + a.abs().as_dvec3(), *difference + (b - a).as_dvec3());
            (*sum, *squares) = (*sum + (b - a), *squares + (b - a) * (b - a));
        }
        self.seeds.push(cells);
    }

    pub fn mean(&self) -> Picture {
        Picture::opaque(
            self.size[0],
            self.size[1],
            self.pixels.iter().map(|[sum, _]| *sum / self.seeds.len() as f32).collect(),
        )
    }

    fn blocks(&self, spans: impl Iterator<Item = Span>) -> Vec<Block> {
        let (count, [across, down]) = (self.seeds.len() as f64, self.cells);
        let mut cell_variances = vec![DVec3::ZERO; (across * down) as usize];
        for (index, [sum, squares]) in self.pixels.iter().map(|sums| sums.map(|sum| sum.as_dvec3())).enumerate() {
            cell_variances[self.cell_of(index)] += (squares - sum * sum / count).max(DVec3::ZERO) / (count - 1.0);
        }
        let whole_level =
            self.seeds.iter().flatten().map(|[level, _]| level.element_sum()).sum::<f64>() / (3.0 * count);

        let block = |[columns, rows]: Span| {
            let cells: Vec<usize> = rows
                .clone()
                .flat_map(|row| columns.clone().map(move |column| (row * across + column) as usize))
                .collect();
            let sums = |which: usize| {
                self.seeds.iter().map(|seed| cells.iter().map(|&cell| seed[cell][which]).sum()).collect::<Vec<DVec3>>()
            };
            let [level, mean] = [0, 1].map(|which| sums(which).iter().sum::<DVec3>() / count);
            // The spread between a few seeds can be small by chance, and that within pixels misses what they share.
            let between_seeds = sums(1).iter().map(|sum| (*sum - mean).powf(2.0)).sum::<DVec3>() / (count - 1.0);
            let variance = between_seeds.max(cells.iter().map(|&cell| cell_variances[cell]).sum());
            let level = level.max(DVec3::splat(
                (DARKEST_LEVEL * whole_level * cells.len() as f64 / f64::from(across * down)).max(1e-9),
            ));

            let edge = |cell: u32, axis: usize| (cell * self.size[axis]).div_ceil(self.cells[axis]);
            let region = Region {
                left: edge(columns.start, 0),
                top: edge(rows.start, 1),
                right: edge(columns.end, 0),
                bottom: edge(rows.end, 1),
            };
            Block { region, share: mean / level, error: (variance / count).powf(0.5) / level }
        };
        spans.map(block).collect()
    }

    /// The whole picture, and then squares of three sizes.
    fn tested_spans(&self) -> impl Iterator<Item = Span> {
        let [across, down] = self.cells;
        let runs = |side: u32, cells: u32| {
            (0..cells).step_by(side as usize).map(move |start| start..(start + side).min(cells))
        };
        let squares = move |side: u32| {
            runs(side, down).flat_map(move |rows| runs(side, across).map(move |columns| [columns, rows.clone()]))
        };
        [MOST_CELLS_A_SIDE]
            .into_iter()
            .chain([4, 2, 1].into_iter().filter(move |&side| side < across.max(down)))
            .flat_map(squares)
    }

    fn all_spans(&self) -> impl Iterator<Item = Span> {
        let [across, down] = self.cells;
        let runs = |cells: u32| (0..cells).flat_map(move |start| (start + 1..=cells).map(move |end| start..end));
        runs(down).flat_map(move |rows| runs(across).map(move |columns| [columns, rows.clone()]))
    }

    /// Half the false alarms go to the whole picture's three channels, and half to those of all the other tested blocks.
    fn critical_values(&self) -> [f64; 2] {
        let others = self.tested_spans().count().max(2) - 1;
        [1, others].map(|tests| critical_value(self.seeds.len(), FALSE_ALARM_RATE / 2.0 / (3 * tests) as f64))
    }

    /// A few blocks decide whether there is one. Only then are all tried, to mark it well.
    pub fn bias(&self) -> Option<Bias> {
        self.strongest(self.tested_spans()).and_then(|_| self.strongest(self.all_spans()))
    }

    /// Of the blocks that differ, the one that would stand out the most from even noise.
    fn strongest(&self, spans: impl Iterator<Item = Span>) -> Option<Bias> {
        let (blocks, critical) = (self.blocks(spans), self.critical_values());
        let findings = blocks.iter().flat_map(|block| (0..3).map(move |channel| (block, channel)));
        let findings = findings.filter_map(|(Block { region, share, error }, channel)| {
            let area = (region.right - region.left) * (region.bottom - region.top);
            let is_part = area as usize != self.pixels.len();
            let (value, margin) = (share[channel], critical[usize::from(is_part)] * error[channel]);
            let is_alone = share.abs().min_element() < value.abs() / 2.0;
            let bias = Bias {
                share: Interval { value, low: value - margin, high: value + margin },
                region: is_part.then_some(*region),
                channel: is_alone.then_some(["red", "green", "blue"][channel]),
            };
            (value.abs() > margin.max(LEAST_BIAS)).then_some((value.abs() * f64::from(area).sqrt(), bias))
        });
        findings.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, bias)| bias)
    }

    pub fn bound(&self) -> f64 {
        let whole = &self.blocks(self.tested_spans().take(1))[0];
        (whole.share.abs() + self.critical_values()[0] * whole.error).max_element().max(LEAST_BIAS)
    }
}
