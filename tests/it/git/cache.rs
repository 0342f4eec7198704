//! The cache is only a cache: sharing it, damaging it and emptying it change no row.

use std::fs;
use std::path::PathBuf;

use pz_github_tests::Draft;
use pz_plugin_abi::ReadSpec;

use super::{START, Site, kind, linear};

fn packs(site: &Site) -> Vec<PathBuf> {
    let files = fs::read_dir(site.clones()[0].join("objects/pack")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "pack")).collect()
}

fn push_one(site: &Site) -> String {
    let main = site.history.commits("main");
    site.push(Draft::on("main", START).after(&[&main[0]]).put("more", main.len().to_string()))
}

#[test]
fn only_what_is_new_is_fetched_and_packs_do_not_pile_up() {
    let site = Site::with_commits(300);
    let spec = kind("git/commits").option("columns", "sha");
    let size = || packs(&site).iter().map(|it| it.metadata().unwrap().len()).sum::<u64>();
    assert_eq!(site.read(&spec).rows(), 300);
    let (first, _) = (size(), site.rig.traffic());
    assert_eq!((site.read(&spec).rows(), site.rig.traffic().git_fetches), (300, 0));
    for count in 301..333 {
        push_one(&site);
        assert_eq!(site.read(&spec).rows(), count);
    }
    assert!(size() < first * 3 / 2 && packs(&site).len() < 10);
}

#[test]
#[cfg(unix)]
fn a_clone_is_private() {
    use std::os::unix::fs::PermissionsExt;

    let site = Site::with_commits(1);
    site.read(&kind("git/commits"));
    let mode = site.clones()[0].parent().unwrap().metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o077, 0);
}

#[test]
fn a_damaged_clone_is_replaced() {
    let damages: [fn(&Site); 5] = [
        |site| fs::remove_file(&packs(site)[0]).unwrap(),
        |site| fs::remove_file(site.clones()[0].join("HEAD")).unwrap(),
        |site| fs::write(site.clones()[0].join("config"), "[").unwrap(),
        |site| fs::remove_dir_all(&site.clones()[0]).unwrap(),
        |site| {
            let pack = &packs(site)[0];
            let mut bytes = fs::read(pack).unwrap();
            let end = bytes.len() - 20;
            bytes[end - 200..end].fill(0);
            fs::remove_file(pack).and_then(|()| fs::write(pack, bytes)).unwrap();
        },
    ];
    let site = Site::with_commits(20);
    let sound = site.read(&kind("commits/files")).batches;
    for damage in damages {
        damage(&site);
        site.rig.traffic();
        assert_eq!(site.read(&kind("commits/files")).batches, sound);
        assert!(site.rig.traffic().git_fetches > 0);
    }
}

#[test]
fn what_a_killed_fetch_left_is_swept_away() {
    let site = Site::with_commits(1);
    assert_eq!(site.read(&kind("git/commits")).rows(), 1);
    let left = [format!("refs/fetched/{}.lock", push_one(&site)), "objects/pack/tmp_pack_x".into()];
    let left = left.map(|name| site.clones()[0].join(name));
    left.iter().for_each(|path| fs::write(path, "").unwrap());
    assert_eq!(site.read(&kind("git/commits")).rows(), 2);
    assert!(!left.iter().any(|path| path.exists()) && site.rig.host.events().warnings().is_empty());
}

#[test]
fn connections_that_start_together_share_one_fetch() {
    let site = Site::with_commits(100);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(site.read(&kind("commits/files")).rows(), 100));
        }
    });
    assert_eq!(site.rig.traffic().git_fetches, 1);
}

#[test]
fn clones_over_the_budget_go_unless_a_read_holds_them() {
    let (mut site, other) = (Site::with_commits(17_000), linear(1));
    site.rig.options["cache_size_gb"] = 0.into();
    let read_new = |name: &str| {
        site.rig.server.state().create_repo(name).serve_git(other.path()).unwrap();
        assert_eq!(site.read(&ReadSpec::named(format!("{name}/git/commits"))).rows(), 1);
        site.clones().len()
    };
    assert_eq!((read_new("acme/one"), read_new("acme/two")), (1, 1));
    let connection = site.rig.connect().unwrap();
    let mut held = connection.open(&kind("git/commits").option("columns", "sha")).unwrap();
    let first = held.next().unwrap().unwrap().num_rows();
    assert_eq!(read_new("acme/three"), 2);
    assert_eq!(first + held.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 17_000);
}

#[test]
fn a_cache_folder_that_cannot_be_made_is_named() {
    let mut site = Site::with_commits(1);
    site.rig.options["cache_dir"] = site.history.path().join("HEAD").to_str().into();
    let message = site.rig.read(&kind("git/commits")).failure().message;
    let clones = format!("HEAD{}clones", std::path::MAIN_SEPARATOR);
    assert!(message.contains(&clones) && message.contains("'cache_dir'"), "{message}");
}
