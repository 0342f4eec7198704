//! A synced folder whose files are lost or spoilt, and limits of the system that only look like that.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use fake_github::{HOUR, Kind};
use pz_github_tests::REPO;

use super::folder::files;
use super::{Ran, Shell, program};

impl Shell {
    /// Two synced repositories. Gives the first of the two files of [`REPO`].
    fn with_synced_files() -> (Self, PathBuf) {
        let shell = Self::with_rows(&[Kind::Issues], 3);
        shell.rig.server.state().repo(REPO).add_issue(|issue| issue.number = 1500);
        shell.rig.server.state().create_repo("acme/site").add_issue(|_| {});
        shell.rig.advance(2 * HOUR);
        shell.ok("sync acme/* --to lake --kinds issues");
        let id = shell.rig.server.state().repo(REPO).id();
        let file = shell.path(&format!("lake/issues/{id}/0000000.parquet"));
        (shell, file)
    }

    fn edit_first_issue(&self) {
        assert!(self.rig.server.state().repo(REPO).edit_issue(1, |_| {}));
        self.rig.advance(2 * HOUR);
    }

    fn set_aside(&self) -> Vec<Vec<u8>> {
        let aside = files(&self.path("lake/.pz-github/damaged"));
        aside.iter().map(|path| fs::read(path).unwrap()).collect()
    }

    fn run_with_limit(&self, limit: &str, line: &str) -> Ran {
        let mut limited = self.command_of(Path::new("sh"));
        limited.args(["-c", &format!("ulimit {limit}; exec \"$@\""), "sh"]).arg(program());
        limited.args(self.arguments(line)).output().unwrap().into()
    }
}

fn cut(file: &Path, bytes: u64) {
    File::options().write(true).open(file).unwrap().set_len(bytes).unwrap();
}

#[test]
fn a_lost_or_spoilt_file_is_named_set_aside_and_read_again() {
    let harms: [fn(&Path); 7] = [
        |file| fs::remove_file(file).unwrap(),
        |file| cut(file, 0),
        |file| cut(file, file.metadata().unwrap().len() - 1),
        |file| _ = fs::copy(file.with_file_name("0001000.parquet"), file).unwrap(),
        |file| files(file.parent().unwrap()).iter().for_each(|it| fs::remove_file(it).unwrap()),
        |file| fs::remove_dir_all(file.parent().unwrap()).unwrap(),
        |file| fs::remove_dir_all(file.ancestors().nth(2).unwrap()).unwrap(),
    ];
    for (index, harm) in harms.into_iter().enumerate() {
        let (shell, file) = Shell::with_synced_files();
        harm(&file);
        let remains = Vec::from_iter(fs::read(&file));
        shell.ok("sync --to lake").says("0000000.parquet is ").says("reading its rows again");
        assert_eq!(shell.issues(), shell.truth(Kind::Issues), "harm {index}");
        assert!(shell.set_aside() == remains, "harm {index}");
        assert!(!shell.ok("sync --to lake").stderr.contains("warning"), "harm {index}");
    }
}

#[test]
fn rows_are_read_only_for_a_change_and_damage_that_shows_then_is_mended() {
    let (shell, file) = Shell::with_synced_files();
    let (mut bytes, time) =
        (fs::read(&file).unwrap(), file.metadata().unwrap().modified().unwrap());
    bytes[4..200].fill(0xff);
    fs::write(&file, &bytes).unwrap();
    File::open(&file).unwrap().set_modified(time).unwrap();
    fs::remove_file(file.with_file_name("0001000.parquet")).unwrap();
    let spec = pz_github_sync::TableSpec::of(pz_github_core::Kind::named("issues").unwrap());
    let folder = pz_github_sync::Folder::new(shell.path("lake"));
    let losses = pz_github_sync::Destination::table(&folder, &spec).unwrap().losses();
    assert!(matches!(&losses[..], [it] if it.description.ends_with("0001000.parquet is missing")));

    shell.edit_first_issue();
    shell.ok("sync --to lake").says("0000000.parquet is ");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
    assert!(shell.set_aside() == [bytes]);
}

#[test]
fn a_copied_folder_is_not_taken_for_damaged() {
    let (shell, _) = Shell::with_synced_files();
    for file in files(&shell.path("lake")) {
        File::open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    let before = shell.data_files();
    assert!(!shell.ok("sync --to lake").stderr.contains("warning"));
    assert_eq!(shell.data_files(), before);
}

#[test]
fn a_limit_on_file_size_is_named_and_loses_nothing() {
    let (shell, file) = Shell::with_synced_files();
    let before = shell.issues();
    shell.edit_first_issue();
    // The state would fit in this limit, and a data file does not.
    let ran = shell.run_with_limit("-f 8", "sync --to lake").exits(1);
    let ran = ran.says("cannot write lake/issues/").says("ulimit -f");
    assert!(!ran.stderr.contains("damaged"), "{ran:?}");
    assert_eq!((shell.issues(), files(&shell.path("lake/.pz-github/tmp"))), (before, vec![]));

    // The commit that did not end is no excuse for a missing file.
    fs::remove_file(file).unwrap();
    shell.ok("sync --to lake").says("0000000.parquet is missing");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_limit_on_open_files_is_named_and_sets_nothing_aside() {
    let (shell, _) = Shell::with_synced_files();
    shell.edit_first_issue();
    let mut failures = Vec::new();
    for limit in 5..64 {
        let ran =
            shell.run_with_limit(&format!("-n {limit}"), "sync --to lake --set max_wait_seconds=0");
        assert!(!ran.stderr.contains("damaged") && shell.set_aside().is_empty(), "{ran:?}");
        if ran.status == Some(0) {
            break;
        }
        failures.push(ran.exits(1).says("Too many open files").stderr);
    }
    let is_of_data = |it: &String| it.contains("0000000.parquet") && it.contains("ulimit -n");
    assert!(failures.iter().any(is_of_data), "{failures:?}");
    assert_eq!(shell.issues(), shell.truth(Kind::Issues));
}

#[test]
fn a_removal_is_no_longer_held_back_once_its_rows_are_lost() {
    let shell = Shell::with_rows(&[Kind::Commits, Kind::Tags], 1);
    shell.ok("sync acme/app --to lake --kinds tags");
    let tag = shell.rig.server.state().repo(REPO).truth(Kind::Tags).remove(0);
    assert!(shell.rig.server.state().repo(REPO).delete_tag(&tag.key));
    shell.next_night("").exits(3).says("keeps 1 row");
    let id = shell.rig.server.state().repo(REPO).id();
    fs::remove_file(shell.path(&format!("lake/tags/{id}/all.parquet"))).unwrap();
    shell.next_night("").exits(0);
    assert_eq!((shell.count("tags"), shell.deletions()), (0, vec![]));
}

#[test]
fn a_row_that_a_killed_run_stored_without_its_state_is_missed_when_it_goes() {
    let (shell, file) = Shell::with_synced_files();
    let path = shell.path("lake/.pz-github/state/issues.json");
    let state = fs::read(&path).unwrap();
    shell.rig.server.state().repo(REPO).add_issue(|issue| issue.number = 7);
    shell.next_night("").exits(0);
    fs::write(&path, state).unwrap();
    let written = file.strip_prefix(shell.path("lake/issues")).unwrap().with_extension("");
    fs::write(path.with_extension("journal"), format!("{}\n", written.display())).unwrap();

    assert!(shell.rig.server.state().repo(REPO).delete_issue(7));
    shell.next_night("").exits(0);
    assert_eq!(
        (shell.deletions(), shell.set_aside()),
        (vec!["issues not_found 1".to_owned()], vec![])
    );
}
