//! One binary, since each would link the whole program again.

mod agreement;
mod builds;
mod cli;
mod devices;
mod formats;
mod generated;
mod presets;
mod reload;
mod scenes;
mod scheduling;
mod source;
mod support;
mod window;
