//! What a build costs, as its compiler reports it.

use std::collections::BTreeMap;
use std::fmt;

use bytesize::ByteSize;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::abi::Kernel;
use crate::settings::Settings;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    pub binary_bytes: u64,
    /// When it was compiled, also if it now comes from the cache.
    pub compile_seconds: f64,
    pub compiler_peak_bytes: Option<u64>,
    pub architecture: Option<i32>,
    /// By the entry points' names.
    pub entries: BTreeMap<String, EntryFigures>,
}

/// Each is for one thread, but shared memory is for a block. Nothing means that the back end does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EntryFigures {
    pub registers: Option<u64>,
    pub spill_bytes: Option<u64>,
    pub local_bytes: Option<u64>,
    pub shared_bytes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Count,
    Bytes,
    Seconds,
    Share,
}

/// One number, ready for a table.
#[derive(Clone, Copy)]
pub struct Figure {
    pub label: &'static str,
    key: &'static str,
    value: Option<f64>,
    unit: Unit,
}

impl Figure {
    fn new(label: &'static str, key: &'static str, value: Option<u64>, unit: Unit) -> Self {
        Self { label, key, value: value.map(|value| value as f64), unit }
    }

    pub fn is_known(self) -> bool {
        self.value.is_some()
    }

    /// With its sign, and whether it is for the better. Nothing if there is none to see.
    pub fn change_from(self, earlier: Self) -> Option<(String, bool)> {
        let change = self.value? - earlier.value?;
        let text = format!("{}{}", if change > 0.0 { '+' } else { '−' }, Self { value: Some(change.abs()), ..self });
        (self.to_string() != earlier.to_string()).then_some((text, (change > 0.0) == (self.unit == Unit::Share)))
    }

    fn json(self) -> (String, serde_json::Value) {
        let is_whole = matches!(self.unit, Unit::Count | Unit::Bytes);
        (self.key.to_owned(), if is_whole { self.value.map(|value| value as u64).into() } else { self.value.into() })
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.value, self.unit) {
            (None, _) => write!(out, "unknown"),
            (Some(value), Unit::Count) => write!(out, "{value}"),
            (Some(value), Unit::Bytes) => write!(out, "{}", ByteSize(value as u64)),
            (Some(value), Unit::Seconds) => write!(out, "{value:.2} s"),
            (Some(value), Unit::Share) => write!(out, "{:.0}%", value * 100.0),
        }
    }
}

impl Figures {
    pub fn of_the_build(&self) -> [Figure; 3] {
        [
            Figure::new("Binary size", "binary_bytes", Some(self.binary_bytes), Unit::Bytes),
            Figure {
                value: Some(self.compile_seconds),
                ..Figure::new("Compile time", "compile_seconds", None, Unit::Seconds)
            },
            Figure::new("Compiler memory", "compiler_peak_bytes", self.compiler_peak_bytes, Unit::Bytes),
        ]
    }

    /// The occupancy depends on the block size in `settings`.
    pub fn of_an_entry(&self, kernel: Kernel, settings: &Settings) -> [Figure; 5] {
        let entry = self.entries.get(&*kernel.name).copied().unwrap_or_default();
        let occupancy = self.architecture.zip(entry.registers).map(|(architecture, registers)| {
            occupancy(architecture, registers, entry.shared_bytes.unwrap_or(0), settings.block_size(kernel).into())
        });
        [
            Figure::new("Registers", "registers", entry.registers, Unit::Count),
            Figure::new("Spills", "spill_bytes", entry.spill_bytes, Unit::Bytes),
            Figure::new("Local", "local_bytes", entry.local_bytes, Unit::Bytes),
            Figure::new("Shared", "shared_bytes", entry.shared_bytes, Unit::Bytes),
            Figure { value: occupancy, ..Figure::new("Occupancy", "occupancy", None, Unit::Share) },
        ]
    }

    /// What is unknown is null.
    pub fn json(
        &self,
        kernels: impl Iterator<Item = Kernel>,
        settings: &Settings,
    ) -> serde_json::Map<String, serde_json::Value> {
        let entry = |kernel: Kernel| {
            let figures = self.of_an_entry(kernel, settings).map(Figure::json);
            [("name".to_owned(), (*kernel.name).into())].into_iter().chain(figures).collect::<serde_json::Value>()
        };
        self.of_the_build()
            .map(Figure::json)
            .into_iter()
            .chain([("entries".to_owned(), kernels.map(entry).collect())])
            .collect()
    }
}

/// The share of a multiprocessor's warps that can be resident, by the limits in NVIDIA's programming guide.
fn occupancy(architecture: i32, registers: u64, shared_bytes: u64, block_size: u64) -> f64 {
    let (most_warps, most_blocks, shared_kibibytes) = match architecture {
        ..75 => (64, 32, 64),
        75 => (32, 16, 64),
        80 => (64, 32, 164),
        86 | 87 => (48, 16, 100),
        90..110 => (64, 32, 228),
        _ => (48, 24, 100),
    };
    // Each of four schedulers has 16,384 registers, and hands them to a warp in units of 256.
    let warps_with_registers = 4 * (16_384 / (registers.max(1) * 32).next_multiple_of(256));
    let block_warps = block_size.div_ceil(32).min(warps_with_registers).max(1);
    let blocks = (warps_with_registers.min(most_warps) / block_warps)
        .min(most_blocks)
        .min(shared_kibibytes * 1024 / shared_bytes.max(1));
    (blocks * block_warps) as f64 / most_warps as f64
}

/// From what `ptxas -v` prints, for CUDA and NVIDIA's OpenCL alike.
pub(super) fn entries_in_ptxas_log(log: &str) -> BTreeMap<String, EntryFigures> {
    let entry = |section: &str| {
        let numbers = |what: &str| -> Vec<u64> {
            let pattern = Regex::new(&format!("([0-9]+) {what}")).expect("a valid pattern");
            pattern.captures_iter(section).filter_map(|found| found[1].parse().ok()).collect()
        };
        let figures = EntryFigures {
            registers: numbers("registers").first().copied(),
            // With those of the functions that it calls.
            spill_bytes: Some(numbers("bytes spill stores").iter().sum()),
            local_bytes: numbers("bytes (?:stack frame|cumulative stack size)").into_iter().max(),
            shared_bytes: Some(numbers("bytes smem").iter().sum()),
        };
        Some((section.split_once('\'')?.0.to_owned(), figures))
    };
    log.split("Compiling entry function '").skip(1).filter_map(entry).collect()
}
