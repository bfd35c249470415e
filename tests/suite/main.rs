//! One binary, since each would link the whole program again.

mod agreement;
mod artist;
mod builds;
mod cases;
mod cli;
mod controls;
mod debugging;
mod declarations;
#[cfg(target_os = "linux")]
mod desktop;
mod devices;
mod effects;
mod farm;
mod faults;
mod formats;
mod fuzz;
mod generated;
mod harness;
mod imports;
mod lab;
#[cfg(target_os = "linux")]
mod limits;
mod overlays;
mod portability;
mod presets;
mod readers;
mod reload;
#[cfg(target_os = "linux")]
mod remote;
mod safety;
mod scenes;
mod scheduling;
mod sharing;
mod shipped_features;
mod source;
mod staging;
mod support;
#[cfg(target_os = "linux")]
mod survival;
mod tutorial;
mod verdicts;
mod window;
