//! The builds whose figures stand side by side.

use super::kernels::Runnable;

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    device: String,
    /// Supported, then experimental.
    pub latest: [Option<Runnable>; 2],
    pub previous: [Option<Runnable>; 2],
    /// The set that is not rendering is being compiled, so its figures are of earlier source.
    pub is_compiling: bool,
}

impl Comparison {
    /// Nothing is compared across devices.
    pub(super) fn use_device(&mut self, id: &str) {
        if self.device != id {
            *self = Self { device: id.to_owned(), ..Self::default() };
        }
    }

    /// Nothing for a set that does not compile.
    pub(super) fn note(&mut self, experimental: bool, build: Option<&Runnable>) {
        if build.is_some_and(|build| build.0.is_debug) {
            return;
        }
        let (latest, previous) =
            (&mut self.latest[usize::from(experimental)], &mut self.previous[usize::from(experimental)]);
        if latest.as_ref().map(|known| &known.1.id) != build.map(|build| &build.1.id) {
            *previous = std::mem::replace(latest, build.cloned()).or(previous.take());
        }
    }
}
