//! Opening and saving, and the dialogs for that.

mod consent;
pub mod dialogs;
pub mod documents;
pub mod export;
pub mod keeper;
pub mod lending;
pub mod pack_files;
pub mod pack_kernels;
pub mod presets;
pub mod thumbnails;
