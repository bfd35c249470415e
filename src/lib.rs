//! A path tracer whose kernels are plain files, and the tools to explore them live.
//!
//! Each module uses only those declared above it. `docs/architecture.md` follows the data through them.

pub mod files;

mod pod_bytes;

mod system;

mod foreign;

pub mod image;

pub mod abi;

pub mod source;

pub mod settings;

pub mod scene;

pub mod shot;

pub mod document;

pub mod bundle;

pub mod device;

pub mod render;

pub mod trace;

pub mod check;

pub mod worker;

pub mod explorer;

pub mod farm;

pub mod soak;

pub mod tune;

pub mod compare;

pub mod bench;

pub mod ui;

pub mod cli;

/// For the window and for figures.
static FONT: &[u8] = include_bytes!("../assets/Inter-Regular.otf");
