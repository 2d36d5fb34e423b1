//! Writing files so that nothing is lost: a file is replaced whole or not at all, and never an input.
//!
//! The inputs and the unfinished files are recorded for the whole process, so that no caller can
//! forget an input and a signal handler can clean up.

mod folder;
mod spreadsheet;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use itertools::Itertools;
use tempfile::TempPath;

pub use self::folder::{MIXED, lock_folder, require_whole};
pub use self::spreadsheet::inert;
pub(crate) use self::spreadsheet::is_formula;
use crate::threads::lock;
use crate::{Error, Result};

/// How the name of each temporary file and folder starts.
const TEMPORARY: &str = ".zoracle-";

static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// Each temporary file, with the file that it is to replace.
static UNFINISHED: Mutex<Vec<(PathBuf, TempPath)>> = Mutex::new(Vec::new());

/// Replaces a file in one step. `-` is standard output.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(content.as_ref())?;
    output.finish()
}

/// A buffered output that replaces its file on [`finish`](Self::finish), and leaves it alone if dropped.
pub struct Output {
    path: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    /// Streams and devices are written in place.
    draft: Option<Draft>,
}

impl Output {
    /// Makes the folders that are missing. `-` is standard output.
    pub fn create(path: &Path) -> Result<Output> {
        let (sink, draft): (Box<dyn Write + Send>, _) = if is_standard(path) {
            (Box::new(io::stdout()), None)
        } else if is_stream(path) {
            (Box::new(File::options().append(true).open(path).map_err(Error::file(path))?), None)
        } else {
            let (file, draft) = Draft::create(path)?;
            (Box::new(file), Some(draft))
        };
        Ok(Output { path: path.to_owned(), writer: BufWriter::with_capacity(1 << 16, sink), draft })
    }

    pub fn finish(self) -> Result<()> {
        FileSet { drafts: self.close()?.into_iter().collect(), stale: Vec::new() }.commit()
    }

    fn close(mut self) -> Result<Option<Draft>> {
        self.flush()?;
        Ok(self.draft)
    }

    fn located(&self, cause: io::Error) -> io::Error {
        if is_standard(&self.path) {
            return cause;
        }
        io::Error::new(cause.kind(), format!("{}: {cause}", self.path.display()))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes).map_err(|cause| self.located(cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|cause| self.located(cause))
    }
}

/// Files that change together: none is replaced until all are written.
#[derive(Default)]
pub struct FileSet {
    drafts: Vec<Draft>,
    stale: Vec<PathBuf>,
}

impl FileSet {
    pub fn add(&mut self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        let mut output = Output::create(path)?;
        output.write_all(content.as_ref())?;
        self.drafts.extend(output.close()?);
        Ok(())
    }

    /// Has the commit delete a file, unless it is an input.
    pub fn remove(&mut self, path: &Path) {
        self.stale.push(path.to_owned());
    }

    pub fn commit(self) -> Result<()> {
        self.drafts.iter().try_for_each(|draft| refuse_input(&draft.target))?;
        // While this is held, an interrupt waits, and so cannot split the set.
        let unfinished = lock(&UNFINISHED);
        let ours = unfinished.iter().filter(|(target, _)| self.drafts.iter().any(|it| it.target == *target));
        let renames = ours.map(|(target, temporary)| (target.as_path(), Some(&**temporary)));
        let stale = self.stale.iter().filter(|path| path.exists() && refuse_input(path).is_ok());
        let steps = renames.chain(stale.map(|path| (path.as_path(), None))).collect_vec();
        let places = steps.iter().map(|(target, _)| target.parent()?.canonicalize().ok());
        match places.dedup().exactly_one() {
            Ok(Some(place)) if steps.len() > 1 => folder::at_once(&place, |place| {
                let there = |path: &Path| place.join(path.file_name().unwrap_or_default());
                steps.iter().try_for_each(|&(target, new)| replace(&there(target), new.map(there).as_deref()))
            })
            .map_err(Error::file(&place)),
            _ => {
                steps.iter().try_for_each(|&(target, new)| replace(target, new).map_err(Error::file(target)))
            }
        }
    }
}

/// With no new file, the old one is deleted.
fn replace(target: &Path, new: Option<&Path>) -> io::Result<()> {
    new.map_or_else(|| fs::remove_file(target), |new| fs::rename(new, target))
}

/// Marks a file as an input, which no output of this process may replace. `-` is standard input.
pub fn protect(path: &Path) {
    let path = if is_standard(path) { Path::new("/dev/stdin") } else { path };
    lock(&INPUTS).extend(path.canonicalize());
}

/// Deletes the temporary files and ends the process, for use on an interrupt.
pub fn abandon(code: i32) -> ! {
    let mut unfinished = lock(&UNFINISHED);
    unfinished.clear();
    std::process::exit(code)
}

/// Whether a path is `-`.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A claim on an entry of [`UNFINISHED`].
struct Draft {
    target: PathBuf,
}

impl Draft {
    fn create(path: &Path) -> Result<(File, Draft)> {
        refuse_input(path)?;
        let target = resolve(path).map_err(Error::file(path))?;
        let mut unfinished = lock(&UNFINISHED);
        if unfinished.iter().any(|(other, _)| *other == target) {
            return Err(Error::Input(format!("{} is named for two outputs", path.display())));
        }
        let (file, temporary) = temporary_beside(&target).map_err(Error::file(path))?;
        unfinished.push((target.clone(), temporary));
        Ok((file, Draft { target }))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        lock(&UNFINISHED).retain(|(target, _)| *target != self.target);
    }
}

/// The file that a path leads to, through any links, in a folder that exists.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let path = std::path::absolute(path)?;
    let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
    fs::create_dir_all(folder)?;
    path.canonicalize().or_else(|_| Ok(folder.canonicalize()?.join(name)))
}

/// A new file with the permissions that writing to `target` would have left.
fn temporary_beside(target: &Path) -> io::Result<(File, TempPath)> {
    let folder = target.parent().unwrap_or(target);
    let temporary =
        tempfile::Builder::new().prefix(TEMPORARY).make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = fs::metadata(target) {
        temporary.as_file().set_permissions(old.permissions())?;
    }
    Ok(temporary.into_parts())
}

fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn refuse_input(path: &Path) -> Result<()> {
    if path.canonicalize().is_ok_and(|real| lock(&INPUTS).contains(&real)) {
        return Err(Error::Input(format!("{} is an input, so it cannot be an output too", path.display())));
    }
    Ok(())
}
