//! Carries a user's edits over to the kernels of this release, by a three-way merge.

use std::sync::Arc;

use similar::TextDiff;

use super::overlay::is_generated;
use super::tree::Files;
use super::{KernelTree, Overlay};

/// Two files of different names or releases count as one if they have at least this share of their lines in common.
pub(super) const LIKENESS_OF_KIN: f32 = 0.4;

pub(super) fn likeness(one: &str, other: &str) -> f32 {
    TextDiff::from_lines(one, other).ratio()
}

impl Overlay {
    /// The same edits, made to the shipped kernels. A conflict is marked in its file, as git marks it.
    pub fn rebased(&self) -> Self {
        let (shipped, mut files) = (KernelTree::shipped(), Files::new());
        let is_whole = self.files.keys().any(|name| is_generated(name));
        let is_stale = self.bases.iter().any(|(name, base)| shipped.files.get(name) != Some(base));
        // An export has every file, and so gets the new ones too.
        if is_whole && is_stale {
            files.clone_from(&shipped.files);
        }
        let unedited = self.files.iter().filter(|(name, own)| self.bases.get(*name) == Some(own));
        files.extend(unedited.filter_map(|(name, _)| Some((name.clone(), shipped.files.get(name)?.clone()))));

        for (name, own) in self.files.iter().filter(|(name, own)| self.bases.get(*name) != Some(own)) {
            let (name, text) = match self.bases.get(name) {
                _ if is_generated(name) && is_stale => continue,
                // A file of the user's own can have a name that the shipped kernels have since taken.
                None if is_stale => (
                    name.as_str(),
                    shipped
                        .file(name)
                        .filter(|new| likeness(new, own) < LIKENESS_OF_KIN)
                        .map_or_else(|| own.clone(), |new| merge("", own, new)),
                ),
                None => (name.as_str(), own.clone()),
                Some(base) => match self.successor(name, base, &shipped) {
                    Some((name, new)) => (name, merge(base, own, new)),
                    None => (name.as_str(), orphan(base, own)),
                },
            };
            files.insert(name.to_owned(), text);
        }
        Self::over_shipped(files)
    }

    /// The shipped file that `base` has become, and its name.
    fn successor<'a>(&self, name: &'a str, base: &str, shipped: &'a KernelTree) -> Option<(&'a str, &'a str)> {
        shipped.file(name).map(|text| (name, text)).or_else(|| {
            let new = shipped.files.iter().filter(|(name, _)| !self.files.contains_key(*name) && !is_generated(name));
            let rated = new.map(|(name, text)| (likeness(base, text), name.as_str(), &**text));
            let (likeness, name, text) = rated.max_by(|a, b| a.0.total_cmp(&b.0))?;
            (likeness >= LIKENESS_OF_KIN).then_some((name, text))
        })
    }
}

fn merge(base: &str, own: &str, shipped: &str) -> Arc<str> {
    let relabel = |marked: String| {
        marked.replace("<<<<<<< ours\n", "<<<<<<< yours\n").replace(">>>>>>> theirs\n", ">>>>>>> shipped\n")
    };
    diffy::merge(base, own, shipped).unwrap_or_else(relabel).into()
}

/// An edit to a file that nothing includes any more would otherwise be lost without a word.
fn orphan(base: &str, own: &str) -> Arc<str> {
    let edits = TextDiff::from_lines(base, own).unified_diff().to_string();
    format!("<<<<<<< This file is no longer shipped. Make these edits where its code now is, and delete it.\n{edits}>>>>>>>\n{own}").into()
}
