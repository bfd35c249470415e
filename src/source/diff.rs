//! How two snapshots of the kernels differ.

use std::collections::BTreeSet;

use similar::TextDiff;

use super::KernelTree;

impl KernelTree {
    /// The files that are new, gone or edited since `earlier`.
    pub fn changed_files<'a>(&'a self, earlier: &'a Self) -> BTreeSet<&'a str> {
        self.file_names().chain(earlier.file_names()).filter(|name| self.file(name) != earlier.file(name)).collect()
    }

    /// In the unified format, which `patch -p1` takes.
    pub fn diff(&self, earlier: &Self, file: &str) -> String {
        let [before, after] = [earlier, self].map(|tree| tree.file(file).unwrap_or_default());
        TextDiff::from_lines(before, after)
            .unified_diff()
            .header(&format!("a/{file}"), &format!("b/{file}"))
            .to_string()
    }

    pub fn whole_diff(&self, earlier: &Self) -> String {
        self.changed_files(earlier).into_iter().map(|file| self.diff(earlier, file)).collect()
    }
}
