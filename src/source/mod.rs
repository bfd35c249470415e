//! The kernel source: a snapshot of its files, a user's edits to them, their includes, the compiler's messages, and saves.

mod diagnostic;
mod diff;
mod expand;
mod features;
mod merge;
mod overlay;
mod tools;
mod tree;
mod upgrade;
mod watch;

pub use diagnostic::{Diagnostic, parse_diagnostics};
pub use expand::expand;
pub use overlay::Overlay;
pub use tools::{Site, ToolKind, Tools};
pub use tree::{Edits, KernelTree};
pub use watch::TreeWatcher;
