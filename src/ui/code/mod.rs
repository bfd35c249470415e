//! The Code workspace: the inspector, the plots and the problems.

pub mod builds;
pub mod editor;
pub mod errors;
pub mod inspector;
pub mod kernel_files;
pub mod lobes;
pub mod messages;
pub mod plots;
pub mod replay_panel;
pub mod saves;
pub mod self_tests;
pub mod tuner;
