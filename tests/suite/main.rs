//! One binary, since each would link the whole program again.

mod agreement;
mod artist;
mod builds;
mod cli;
mod debugging;
mod devices;
mod effects;
mod faults;
mod formats;
mod generated;
mod harness;
mod imports;
mod lab;
mod presets;
mod reload;
mod scenes;
mod scheduling;
mod sharing;
mod source;
mod support;
mod tutorial;
mod verdicts;
mod window;
