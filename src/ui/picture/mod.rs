//! The picture, and what the pointer and the keys do on it.

pub mod magnifier;
pub mod navigation;
pub mod overlay;
pub mod pointer;
pub mod presenter;
pub mod view_bar;
pub mod viewport;
