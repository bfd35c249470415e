//! Entry points. The host knows those whose results it reads itself, and the kernels declare the rest.

use super::Name;

pub const PLAIN_BLOCK_SIZE: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub name: Name,
    /// The setting that gives its block size, unless that is [`PLAIN_BLOCK_SIZE`].
    pub block_size: Option<Name>,
    /// Whether the threads of a block wait for one another, which the CPU has to emulate.
    pub cooperates: bool,
}

impl Kernel {
    pub const DESCRIBE_LAYOUT: Self = Self::plain("describe_layout");
    pub const COUNT_PIXELS: Self = Self::plain("count_pixels").in_blocks_of("block_size");
    pub const LIST_PIXELS: Self = Self::plain("list_pixels").in_blocks_of("block_size");
    pub const COUNT_SPLITS: Self = Self::plain("count_splits").in_blocks_of("block_size").cooperating();
    pub const TRACE_PATHS: Self = Self::plain("trace_paths").in_blocks_of("path_block_size");
    pub const SUM_COUNTS: Self = Self::queueing("sum_counts");
    pub const QUEUE_PATHS: Self = Self::queueing("queue_paths");
    pub const COUNT_MATERIALS: Self = Self::queueing("count_materials");
    pub const SORT_PATHS: Self = Self::queueing("sort_paths");
    pub const READ_VIEW: Self = Self::plain("read_view");
    /// These three are only in `entry/check.h`.
    pub const PROBE: Self = Self::plain("probe");
    pub const PROBE_WORK: Self = Self::plain("probe_work");
    pub const PROBE_GRID: Self = Self::plain("probe_grid");
    /// In `entry/trial.h`.
    pub const TRIAL: Self = Self::plain("trial").in_blocks_of("block_size").cooperating();
    /// Only in a debug build.
    pub const READ_PATTERN: Self = Self::plain("read_pattern");

    /// Those that only the split kernel has, beside one for each stage.
    pub const QUEUES: [Self; 3] = [Self::QUEUE_PATHS, Self::COUNT_MATERIALS, Self::SORT_PATHS];
    /// Those that every render launches, beside its paths and its passes.
    pub const HELPERS: [Self; 6] = [
        Self::COUNT_PIXELS,
        Self::SUM_COUNTS,
        Self::LIST_PIXELS,
        Self::COUNT_SPLITS,
        Self::READ_VIEW,
        Self::DESCRIBE_LAYOUT,
    ];
    /// Those of the self-tests and the debugger.
    pub const TOOLS: [Self; 5] = [Self::PROBE, Self::PROBE_GRID, Self::PROBE_WORK, Self::TRIAL, Self::READ_PATTERN];

    pub const fn plain(name: &str) -> Self {
        Self { name: Name::of(name), block_size: None, cooperates: false }
    }

    pub const fn in_blocks_of(self, setting: &str) -> Self {
        Self { block_size: Some(Name::of(setting)), ..self }
    }

    const fn cooperating(self) -> Self {
        Self { cooperates: true, ..self }
    }

    const fn queueing(name: &str) -> Self {
        Self::plain(name).in_blocks_of("queue_block_size").cooperating()
    }
}
