//! A user's kernel files, each with its base: the shipped text that it started from. A folder and a pack hold one.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};

use super::KernelTree;
use super::merge::{LIKENESS_OF_KIN, likeness};
use super::tree::{Files, entry, is_source};
use crate::files;

/// The bases lie in here under their files' names. The ending keeps editors' searches and indexes away from them.
const BASES: &str = ".base/";
const BASE_ENDING: &str = ".base";
const GENERATED: &str = "generated/";
/// Anything larger is not kernel source, such as a picture rendered into the folder.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_FILES: usize = 5000;

/// The first release stored no bases. Its folders and packs hold all its files, and this line among them.
const MARK_OF_THE_FIRST_RELEASE: (&str, &str) = ("generated/abi.h", "#define KERNEL_INTERFACE 2u");
static FIRST_RELEASE: LazyLock<Files> = LazyLock::new(|| {
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(include_bytes!("../../assets/kernels-0.1.zip")))
        .expect("it is tested");
    let count = zip.len();
    let read = |index: usize| {
        let file = zip.by_index(index).expect("it is tested");
        let name = file.enclosed_name().expect("it is tested");
        entry(&name, std::io::read_to_string(file).expect("it is tested").as_bytes())
    };
    (0..count).map(read).collect()
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overlay {
    pub(super) files: Files,
    pub(super) bases: Files,
}

pub(super) fn is_generated(name: &str) -> bool {
    name.starts_with(GENERATED)
}

impl Overlay {
    /// From the names and contents of what [`Self::stored`] gave. Whatever is not source is left out.
    pub fn of_files<'a>(stored: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Self {
        let (mut overlay, shipped) = (Self::default(), KernelTree::shipped());
        for (path, bytes) in stored {
            let (name, text) = entry(path, bytes);
            let (list, name) = match name.strip_prefix(BASES).and_then(|name| name.strip_suffix(BASE_ENDING)) {
                Some(name) => (&mut overlay.bases, name),
                None => (&mut overlay.files, &*name),
            };
            if is_source(Path::new(name)) && !name.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
                // The builds that are kept hold many trees, which differ from the shipped one in few files.
                list.insert(
                    name.to_owned(),
                    shipped.files.get(name).filter(|same| **same == text).cloned().unwrap_or(text),
                );
            }
        }
        let (file, mark) = MARK_OF_THE_FIRST_RELEASE;
        if overlay.files.get(file).is_some_and(|text| text.contains(mark)) {
            overlay.bases.clone_from(&FIRST_RELEASE);
        }
        // A file that was copied by hand has no base either. It has grown from the release that it is more like.
        for (name, own) in
            overlay.files.iter().filter(|(name, own)| shipped.files.get(*name) != Some(own) && !is_generated(name))
        {
            if !overlay.bases.contains_key(name)
                && let Some(first) = FIRST_RELEASE.get(name)
                && likeness(first, own) > shipped.file(name).map_or(LIKENESS_OF_KIN, |text| likeness(text, own))
            {
                overlay.bases.insert(name.clone(), first.clone());
            }
        }
        overlay
    }

    pub(super) fn read(folder: &Path) -> Result<Self> {
        let way_out =
            || format!("Cannot read kernels from {folder:?}. `kernelscope kernels export DIR` makes a kernel folder");
        ensure!(folder.is_dir(), "{}.", way_out());
        let is_wanted = |item: &walkdir::DirEntry| {
            item.depth() == 0
                || !item.file_name().as_encoded_bytes().starts_with(b".")
                || item.path() == folder.join(BASES)
        };
        let mut found = Vec::new();
        // A file can vanish while an editor saves. The watcher fires again when it is back.
        for item in walkdir::WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted).flatten() {
            let name = item.path().strip_prefix(folder)?;
            if (is_source(name) || name.starts_with(BASES))
                && item.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_FILE_BYTES)
            {
                found.push((name.to_owned(), fs_err::read(item.path()).with_context(way_out)?));
                ensure!(
                    found.len() <= MAX_FILES,
                    "{folder:?} holds more than {MAX_FILES} source files. Give the kernels a folder of their own."
                );
            }
        }
        let overlay = Self::of_files(found.iter().map(|(name, bytes)| (name.as_path(), bytes.as_slice())));
        // A wrong folder must not quietly give the shipped kernels.
        let shipped = KernelTree::shipped();
        let belongs = |name: &String| {
            shipped.file(name).is_some() || overlay.bases.contains_key(name) || name.starts_with("features/")
        };
        ensure!(
            overlay.files.is_empty() || overlay.files.keys().any(belongs),
            "{}. None of this one's files has the name of a shipped one, or lies in features/NAME.",
            way_out()
        );
        Ok(overlay)
    }

    /// Files that were made from the shipped kernels as they are now.
    pub(super) fn over_shipped(files: Files) -> Self {
        let shipped = KernelTree::shipped();
        let base =
            |name: &String| Some((name.clone(), shipped.files.get(name).filter(|_| !is_generated(name))?.clone()));
        Self { bases: files.keys().filter_map(base).collect(), files }
    }

    /// Just the files of `tree` that are new or edited.
    pub fn edits_of(tree: &KernelTree) -> Self {
        let edited = tree.edited_files().into_iter().filter(|name| !is_generated(name));
        Self::over_shipped(edited.filter_map(|name| Some((name.clone(), tree.files.get(&name)?.clone()))).collect())
    }

    /// Each name with its text.
    pub fn stored(&self) -> impl Iterator<Item = (String, &Arc<str>)> {
        let bases = self.bases.iter().map(|(name, text)| (Self::place_of_base(name), text));
        self.files.iter().map(|(name, text)| (name.clone(), text)).chain(bases)
    }

    pub(super) fn place_of_base(name: &str) -> String {
        format!("{BASES}{name}{BASE_ENDING}")
    }

    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        self.stored().try_for_each(|(name, text)| files::write_own_file(&folder.join(name), text.as_bytes()))
    }

    /// Its files as they are, over the shipped ones. Generated headers are never the user's.
    pub fn tree(&self) -> KernelTree {
        let mut files = KernelTree::shipped().files.clone();
        files.extend(self.files.clone().into_iter().filter(|(name, _)| !is_generated(name)));
        KernelTree::new(files)
    }
}
