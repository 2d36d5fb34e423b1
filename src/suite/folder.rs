//! A suite's folder. Only the files that its `suite.json` lists are ever replaced or removed.

use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::Suite;
use super::manifest::{FORMAT, Manifest, OperationEntry};
use crate::files::{FileSet, MIXED, lock_folder};
use crate::{Error, Result};

const MANIFEST: &str = "suite.json";

/// A folder as it was when it was opened. It need not exist.
#[derive(Clone, Debug, Default)]
pub struct Folder {
    path: PathBuf,
    manifest: Option<Manifest>,
}

/// How a file differs from what the suite wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    New,
    Rows { added: usize, removed: usize },
    Updated,
    Removed,
}

impl Folder {
    /// Fails if it has a `suite.json` that is not one of ours.
    pub fn open(path: &Path) -> Result<Folder> {
        let file = path.join(MANIFEST);
        let manifest = read(&file)?.map(|bytes| parse(&bytes)).transpose();
        let refuse = |cause| {
            Error::Input(format!("{}: {cause}; move it away, or choose another folder", file.display()))
        };
        Ok(Folder { path: path.to_owned(), manifest: manifest.map_err(refuse)? })
    }

    /// The entry with this fingerprint, if its file has that name and is as it was written.
    pub(super) fn intact(&self, file: &str, fingerprint: &str) -> Option<&OperationEntry> {
        let entry =
            self.manifest.as_ref()?.operations.iter().find(|entry| entry.fingerprint == fingerprint)?;
        let found = fs::read(self.path.join(file)).ok()?;
        (entry.file.as_deref() == Some(file) && entry.checksum == Some(checksum(&found))).then_some(entry)
    }

    /// The files that [`write`](Self::write) would change.
    pub fn changes(&self, suite: &Suite) -> Result<Vec<(String, Change)>> {
        let manifest = self.merged(suite);
        let mut changes = Vec::new();
        for (name, text) in &suite.files {
            let change = match read(&self.path.join(name))? {
                None => Change::New,
                Some(old) if checksum(&old) == checksum(text.as_bytes()) => continue,
                Some(old) => difference(&String::from_utf8_lossy(&old), text),
            };
            changes.push((name.clone(), change));
        }
        let gone = self.listed().iter().filter(|name| !manifest.files.contains(name));
        changes.extend(gone.map(|name| (name.clone(), Change::Removed)));
        if self.manifest.as_ref() != Some(&manifest) {
            changes.push((
                MANIFEST.to_owned(),
                if self.manifest.is_some() { Change::Updated } else { Change::New },
            ));
        }
        changes.extend(self.path.join(MIXED).exists().then(|| (MIXED.to_owned(), Change::Removed)));
        Ok(changes)
    }

    /// Brings the folder up to date, all files or none, and says what changed.
    pub fn write(&self, suite: &Suite) -> Result<Vec<(String, Change)>> {
        fs::create_dir_all(&self.path).map_err(Error::file(&self.path))?;
        // Shards may share the folder, so it is read again under a lock, where the system has one.
        let _lock = lock_folder(&self.path);
        let now = Folder::open(&self.path)?;
        let changes = now.changes(suite)?;
        let mut files = FileSet::default();
        for (name, change) in &changes {
            let path = self.path.join(name);
            match (change, suite.files.get(name)) {
                (Change::Removed, _) => files.remove(&path),
                (Change::Rows { .. } | Change::Updated, Some(_)) if !now.listed().contains(name) => {
                    let advice = "move it away, or choose another folder";
                    return Err(Error::Input(format!(
                        "{} is in the way, and no {MANIFEST} lists it; {advice}",
                        path.display()
                    )));
                }
                (_, Some(text)) => files.add(&path, text)?,
                (_, None) => files.add(&path, now.merged(suite).text())?,
            }
        }
        files.commit()?;
        Ok(changes)
    }

    /// The files that its `suite.json` lists.
    pub fn listed(&self) -> &[String] {
        self.manifest.as_ref().map_or(&[], |manifest| &manifest.files)
    }

    /// The suite's manifest, with the entries that other shards have left here.
    fn merged(&self, suite: &Suite) -> Manifest {
        let old = self.manifest.iter().flat_map(|manifest| &manifest.operations);
        let entries =
            old.filter(|entry| suite.elsewhere.contains(&entry.name)).chain(&suite.manifest.operations);
        let entries = entries.sorted_by_key(|entry| suite.order.iter().position(|name| *name == entry.name));
        suite.manifest.clone().with(entries.cloned().collect())
    }
}

/// A stem for each name that any file system can hold, distinct even where case does not count.
pub fn file_stems(names: &[String]) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let stem = |name: &String| {
        let plain = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
        let numbered = (2..).map(|number| format!("{plain}-{number}"));
        [plain.clone()]
            .into_iter()
            .chain(numbered)
            .find(|stem| taken.insert(stem.to_lowercase()))
            .unwrap_or_default()
    };
    names.iter().map(stem).collect()
}

/// Line endings do not count, since version control may convert them.
pub(super) fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(&bytes.iter().copied().filter(|&byte| byte != b'\r').collect_vec()))
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some).map_err(Error::file(path)),
    }
}

fn parse(bytes: &[u8]) -> Result<Manifest, String> {
    let manifest: Manifest =
        serde_json::from_slice(bytes).map_err(|cause| format!("not a suite's manifest: {cause}"))?;
    let is_plain = |name: &&String| {
        Path::new(name).file_name().is_some_and(|last| last == name.as_str()) && name.ends_with(".csv")
    };
    let named =
        manifest.files.iter().chain(manifest.operations.iter().filter_map(|entry| entry.file.as_ref()));
    match (manifest.format, named.into_iter().find(|name| !is_plain(name))) {
        (0, _) => Err("not a suite's manifest: it has no `format`".into()),
        (FORMAT, None) => Ok(manifest),
        (FORMAT, Some(name)) => Err(format!("it lists `{name}`, which is not a CSV file in its folder")),
        (format, _) => Err(format!("its format is {format}, and this version of zoracle reads {FORMAT}")),
    }
}

fn difference(old: &str, new: &str) -> Change {
    let [old, new] = [old, new].map(|text| text.lines().skip(1).collect::<FxHashSet<_>>());
    match (new.difference(&old).count(), old.difference(&new).count()) {
        (0, 0) => Change::Updated,
        (added, removed) => Change::Rows { added, removed },
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Change::New => write!(f, "new"),
            Change::Rows { added, removed } => write!(f, "changed (rows: {added} in, {removed} out)"),
            Change::Updated => write!(f, "changed"),
            Change::Removed => write!(f, "removed"),
        }
    }
}
