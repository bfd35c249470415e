//! What the host and the kernels share. It is declared here once, and the kernels' header is made from it.

mod buffers;
mod constants;
mod declare;
mod header;
mod kernel;
mod name;
mod structs;

pub use buffers::{Buffer, Globals};
pub use constants::*;
pub use header::header;
pub use kernel::{Kernel, PLAIN_BLOCK_SIZE};
pub use name::Name;
pub use structs::*;
