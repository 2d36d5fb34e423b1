//! Changing several files of a folder in one step, and taking turns at it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;

use super::TEMPORARY;
use crate::{Error, Result};

/// The name of a file that is in a folder while that may hold a part of a change.
pub const MIXED: &str = ".zoracle-unfinished";

/// Fails for a folder in which a change was cut short.
pub fn require_whole(folder: &Path) -> Result<()> {
    if !folder.join(MIXED).exists() {
        return Ok(());
    }
    let cause = "writing it was cut short, so it may mix old and new files; generate it again";
    Err(Error::Input(format!("{}: {cause}", folder.display())))
}

/// Waits until no other process holds the folder. It is held until the result is dropped.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    loop {
        let held = File::open(folder)?;
        held.lock()?;
        // What was opened may have been the last holder's stand-in.
        if held.metadata()?.ino() == fs::metadata(folder)?.ino() {
            return Ok(held);
        }
    }
}

/// Applies `change` so that the path shows none of it or all of it, whenever the process is killed.
///
/// A stand-in made of hard links is changed first, and takes the folder's place while that catches up.
/// Where there can be none, as for a mount point or a folder of folders, the change is made in place,
/// and the folder is marked as [`MIXED`] for that time.
pub(super) fn at_once(folder: &Path, change: impl Fn(&Path) -> io::Result<()>) -> io::Result<()> {
    let Ok((aside, _held)) = stand_in(folder, &change) else {
        File::create(folder.join(MIXED))?;
        change(folder)?;
        _ = fs::remove_file(folder.join(MIXED));
        return Ok(());
    };
    change(aside.path())?;
    exchange(folder, aside.path())?;
    // Another process may have made a file in that moment.
    link_files(aside.path(), folder)
}

/// Puts a changed copy in the folder's place. Gives where the folder now is, and the lock on the copy.
fn stand_in(folder: &Path, change: impl Fn(&Path) -> io::Result<()>) -> io::Result<(TempDir, File)> {
    let copy = TempDir::with_prefix_in(TEMPORARY, folder.parent().unwrap_or(folder))?;
    fs::set_permissions(&copy, fs::metadata(folder)?.permissions())?;
    let held = lock_folder(copy.path())?;
    link_files(folder, copy.path())?;
    change(copy.path())?;
    exchange(folder, copy.path())?;
    Ok((copy, held))
}

fn link_files(from: &Path, to: &Path) -> io::Result<()> {
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        match fs::hard_link(from.join(&name), to.join(&name)) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
            linked => linked,
        }
    })
}

fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_half_made_change_shows_and_the_folder_stays_itself() {
        let parent = TempDir::new().unwrap();
        let folder = parent.path().join("suite");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("notes"), "mine").unwrap();
        let inode = fs::metadata(&folder).unwrap().ino();
        let change = |place: &Path| {
            fs::write(place.join("a"), "")?;
            assert_eq!(folder.join("a").exists(), folder.join("b").exists());
            fs::write(place.join("b"), "")
        };
        at_once(&folder, change).unwrap();
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
        assert_eq!(fs::metadata(&folder).unwrap().ino(), inode);
        assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_change_in_place_is_marked_until_it_is_whole() {
        let folder = TempDir::new().unwrap();
        fs::create_dir(folder.path().join("inner")).unwrap();
        let change =
            |place: &Path| require_whole(place).map_or(Ok(()), |()| Err(io::Error::other("unmarked")));
        at_once(folder.path(), change).unwrap();
        require_whole(folder.path()).unwrap();
    }
}
