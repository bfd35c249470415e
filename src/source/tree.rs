//! A snapshot of the kernel folder. Builds are made from snapshots, so an earlier one can be built again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use super::Tools;
use crate::abi::KERNEL_INTERFACE;
use crate::files;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/kernels");

/// Anything larger is not kernel source, such as a picture rendered into the folder.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_FILES: usize = 5000;
const SOURCE_EXTENSIONS: [&str; 10] = ["h", "hpp", "cuh", "c", "cpp", "cu", "cl", "inc", "inl", "toml"];

pub(super) type Files = BTreeMap<String, Arc<str>>;

#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct KernelTree {
    /// By path within the folder, with `/` between the parts.
    files: Files,
    hash: String,
    #[serde(skip)]
    tools: OnceLock<Arc<Tools>>,
}

impl PartialEq for KernelTree {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl KernelTree {
    pub const OPTIONS: &str = "options.toml";

    fn new(files: Files) -> Self {
        let hash = blake3::hash(format!("{files:?}").as_bytes()).to_hex()[..32].to_owned();
        Self { files, hash, tools: OnceLock::new() }
    }

    /// From names and contents. Whatever is not source is left out.
    pub fn of_files<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Self {
        Self::new(files.filter(|(path, _)| is_source(path)).map(|(path, bytes)| entry(path, bytes)).collect())
    }

    /// The kernels that are built into the program.
    pub fn shipped() -> Arc<Self> {
        static TREE: LazyLock<Arc<KernelTree>> = LazyLock::new(|| {
            let (mut folders, mut files) = (vec![&SHIPPED], Vec::new());
            while let Some(folder) = folders.pop() {
                folders.extend(folder.dirs());
                files.extend(folder.files().map(|file| (file.path(), file.contents())));
            }
            Arc::new(KernelTree::of_files(files.into_iter()))
        });
        TREE.clone()
    }

    pub fn in_folder_or_shipped(folder: Option<&Path>) -> Result<Arc<Self>> {
        folder.map_or_else(|| Ok(Self::shipped()), |folder| Self::read(folder).map(Arc::new))
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let way_out =
            || format!("Cannot read kernels from {folder:?}. `kernelscope kernels export DIR` makes a kernel folder");
        ensure!(folder.join("entry").is_dir(), "{}.", way_out());

        let (mut files, shipped) = (Files::new(), Self::shipped());
        let visible =
            |item: &walkdir::DirEntry| item.depth() == 0 || !item.file_name().to_string_lossy().starts_with('.');
        // A file can vanish while an editor saves. The watcher fires again when it is back.
        for item in walkdir::WalkDir::new(folder).follow_links(true).into_iter().filter_entry(visible).flatten() {
            if is_source(item.path())
                && item.metadata().is_ok_and(|about| about.is_file() && about.len() <= MAX_FILE_BYTES)
            {
                let bytes = fs_err::read(item.path()).with_context(way_out)?;
                let (name, text) = entry(item.path().strip_prefix(folder)?, &bytes);
                // The builds that are kept hold many trees, which differ from the shipped one in few files.
                let same = shipped.files.get(&name).filter(|same| **same == text).cloned();
                files.insert(name, same.unwrap_or(text));
                ensure!(
                    files.len() <= MAX_FILES,
                    "{folder:?} holds more than {MAX_FILES} source files. Give the kernels a folder of their own."
                );
            }
        }
        // Otherwise they would fail to compile, with errors that hide the cause.
        let interface = format!("#define KERNEL_INTERFACE {KERNEL_INTERFACE}u");
        ensure!(
            files.get("generated/abi.h").is_none_or(|header| header.contains(&interface)),
            "The kernels in {folder:?} were exported by another release. Export them again, and copy your edits over."
        );
        Ok(Self::new(files))
    }

    /// Writes the files into a folder that is new or empty, so that no edit is ever overwritten.
    pub fn export(&self, folder: &Path) -> Result<()> {
        let is_in_use = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        ensure!(!is_in_use, "{folder:?} is not empty, and may hold your edits. Export to a new folder.");
        self.files.iter().try_for_each(|(name, text)| files::write_own_file(&folder.join(name), text.as_bytes()))
    }

    pub fn file(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(|text| &**text)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn tools(&self) -> &Arc<Tools> {
        self.tools.get_or_init(|| Arc::new(Tools::find(&self.files)))
    }

    pub fn edits(&self) -> Edits {
        let shipped = Self::shipped();
        let edit = |name: &str| (name.to_owned(), self.files.get(name).cloned());
        Edits(self.changed_files(&shipped).into_iter().map(edit).collect())
    }

    /// The source of a debug build.
    pub fn instrumented(&self) -> Self {
        Self::new(self.tools().instrument(&self.files))
    }

    /// Puts one file of `folder` back as it is in this snapshot. Returns where the edited one has gone, if there was one.
    pub fn revert(&self, folder: &Path, name: &str) -> Result<Option<PathBuf>> {
        let path = folder.join(name);
        let keep = |edited: Vec<u8>| {
            let copy = folder.join(".reverted").join(&blake3::hash(&edited).to_hex()[..8]).join(name);
            files::write_own_file(&copy, &edited).map(|()| copy)
        };
        let copy = path.exists().then(|| keep(fs_err::read(&path)?)).transpose()?;
        match self.file(name) {
            Some(text) => files::write_own_file(&path, text.as_bytes())?,
            None => fs_err::remove_file(&path)?,
        }
        Ok(copy)
    }

    /// Saves the shipped playground into `folder`, with another body. That may use the film's functions too.
    pub fn write_playground(folder: &Path, body: &str) -> Result<()> {
        let shipped = Self::shipped();
        let text = shipped.file("playground.h").context("There is no playground.")?;
        let edited = text.replace("\n  return radiance;", &format!("\n  {body}")).replace("util/math.h", "film/film.h");
        files::write_atomically(&folder.join("playground.h"), edited.as_bytes())
    }

    /// The same for the same contents.
    pub fn hash(&self) -> &str {
        &self.hash
    }
}

/// A tree as the files in which it differs from the shipped one, which is all that a long history can afford.
#[derive(Clone, Debug, Default)]
pub struct Edits(Vec<(String, Option<Arc<str>>)>);

impl Edits {
    pub fn tree(&self) -> KernelTree {
        let mut files = KernelTree::shipped().files.clone();
        for (name, text) in self.0.clone() {
            match text {
                Some(text) => files.insert(name, text),
                None => files.remove(&name),
            };
        }
        KernelTree::new(files)
    }
}

/// Editors leave locks, backups and swap files beside what they edit.
fn is_source(path: &Path) -> bool {
    SOURCE_EXTENSIONS.contains(&files::extension_of(path).as_str())
}

fn entry(path: &Path, bytes: &[u8]) -> (String, Arc<str>) {
    (path.to_string_lossy().replace('\\', "/"), files::decode_text(bytes).replace("\r\n", "\n").into())
}
