//! Changes to files that are whole and durable, or do not happen.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Context, Result};

/// A file's next content. Dropping it leaves the file as it was.
#[derive(Debug)]
pub struct StagedFile(NamedTempFile);

impl StagedFile {
    /// In a folder on the same file system, with the permissions of an ordinary new file.
    pub fn new_in(folder: &Path) -> io::Result<Self> {
        // tempfile's own would be private on Unix, and marked as temporary on Windows.
        let create = |path: &Path| File::create_new(path);
        tempfile::Builder::new().prefix(".pz-github-").make_in(folder, create).map(Self)
    }

    /// The open file.
    pub fn file(&self) -> &File {
        self.0.as_file()
    }

    /// Puts it in place in one step that survives a power cut.
    pub fn publish(self, path: &Path) -> io::Result<()> {
        self.file().sync_all()?;
        create_parents(path)?;
        // Unlike `persist`, this can replace a file that a query has open on Windows.
        let mut staged = self.0.into_temp_path();
        rename(&staged, path)?;
        staged.disable_cleanup(true);
        Ok(())
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file().flush()
    }
}

/// Leaves a file alone that has this text already.
pub(super) fn put(path: &Path, text: &str, staging: &Path) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let put = StagedFile::new_in(staging).and_then(|mut staged| {
        staged.write_all(text.as_bytes())?;
        staged.publish(path)
    });
    put.or_cannot("write", path.display())
}

pub(super) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    system::rename(from, to)?;
    sync_parent(to)
}

pub(super) fn create_parents(path: &Path) -> io::Result<()> {
    let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) else { return Ok(()) };
    create_parents(folder)?;
    // Another kind's thread may be creating it too.
    fs::create_dir_all(folder)?;
    sync_parent(folder)
}

/// Without this, a power cut could keep a token and lose the rename that came before it.
pub(super) fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), system::sync_folder)
}

/// Puts the folder `new` in the place of `old`, in one step if the file system can. If not, `new`
/// first goes to `waiting`, from where [`finish_replacing`] takes it, also after a crash.
pub(super) fn replace_folder(old: &Path, new: &Path, waiting: &Path) -> io::Result<()> {
    if system::exchange(new, old)? { sync_parent(old) } else { replace_in_steps(old, new, waiting) }
}

fn replace_in_steps(old: &Path, new: &Path, waiting: &Path) -> io::Result<()> {
    create_parents(waiting)?;
    rename(new, waiting)?;
    rename(old, new)?;
    finish_replacing(old, waiting)
}

/// If `old` is still there, the replacement had not begun, and it may have changed since.
pub(super) fn finish_replacing(old: &Path, waiting: &Path) -> io::Result<()> {
    match (waiting.try_exists()?, old.try_exists()?) {
        (true, false) => rename(waiting, old),
        (true, true) => fs::remove_dir_all(waiting),
        (false, _) => Ok(()),
    }
}

pub(super) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn entries(folder: &Path) -> Result<Vec<String>> {
    let names = |entries: fs::ReadDir| {
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    };
    let names = if_present(fs::read_dir(folder).and_then(names));
    Ok(names.or_cannot("read", folder.display())?.unwrap_or_default())
}

/// The file, in any encoding that an editor marks, or else in UTF-8.
pub(super) fn read_text(path: &Path) -> Result<Option<String>> {
    let bytes = if_present(fs::read(path)).or_cannot("read", path.display())?;
    Ok(bytes.map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    #[test]
    fn a_replacement_that_stops_at_any_step_leaves_one_whole_folder() {
        for (steps, survivor) in ["old", "old", "new", "new"].into_iter().enumerate() {
            let root = TempDir::new().unwrap();
            let [old, new, waiting] = ["old", "new", "waiting"].map(|it| root.path().join(it));
            for file in [old.join("old"), new.join("new")] {
                create_parents(&file).and_then(|()| fs::write(file, "")).unwrap();
            }
            if steps == 3 {
                replace_in_steps(&old, &new, &waiting).unwrap();
            } else {
                let renames = [(&new, &waiting), (&old, &new)].into_iter().take(steps);
                renames.for_each(|(from, to)| fs::rename(from, to).unwrap());
                finish_replacing(&old, &waiting).unwrap();
            }
            let files = fs::read_dir(&old).unwrap().map(|file| file.unwrap().file_name());
            assert_eq!(Vec::from_iter(files), [survivor]);
            assert!(!waiting.exists());
        }
    }
}
