//! The kernel source: a snapshot of its files, their includes, the compiler's messages, and saves.

mod diagnostic;
mod diff;
mod expand;
mod tools;
mod tree;
mod watch;

pub use diagnostic::{Diagnostic, parse_diagnostics};
pub use expand::expand;
pub use tools::{Site, ToolKind, Tools};
pub use tree::{Edits, KernelTree};
pub use watch::TreeWatcher;
