//! Whatever can crash or hang runs in a child process: drivers, importers, compilers and kernels.
//! The program starts itself for that, and talks to the child over its standard input and output.

mod checking;
mod child;
mod frame;
mod protocol;
mod render_loop;
mod serve;
mod ssh;
mod supervisor;
mod task;
mod trial;

pub use checking::CheckRun;
pub use child::{Child, Exit, Launcher, Message};
pub use frame::{Frame, edits_comment, layer_name};
pub use protocol::{Command, Event, Order, Role, SceneSummary, ToolOrder};
pub use serve::serve;
pub use supervisor::Worker;
pub use task::{Task, find_device, list_devices, listed_devices, listing_task, unreachable};
pub use trial::{Trial, Verdict};
