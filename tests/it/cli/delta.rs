//! Delta tables on disk, stores that are unfit, and `copy`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use fake_github::{HOUR, Kind};
use pz_github_sync::{Delta, Destination};
use pz_github_tests::REPO;

use super::Shell;
use super::folder::files;

const SYNC: &str = "sync acme/* --kinds issues --format delta --to delta";

impl Shell {
    /// Makes every file that many days older.
    pub(super) fn age(&self, folder: &str, days: u64) {
        for file in files(&self.path(folder)).into_iter().map(|it| File::open(it).unwrap()) {
            let time = file.metadata().unwrap().modified().unwrap();
            file.set_modified(time - Duration::from_hours(24 * days)).unwrap();
        }
    }

    /// An idle sync of the copy costs what one of the original does.
    #[track_caller]
    pub(super) fn assert_goes_on_as(&self, original: &str, copy: &str) {
        let cost = |to| {
            self.rig.traffic();
            let summary = self.ok(&format!("sync --to {to}")).stderr;
            (self.rig.traffic().requests, summary)
        };
        let spare = format!("spare-{}", copy.replace(['/', ':'], "_"));
        self.ok(&format!("copy {original} {spare}"));
        let (copy, original) = (cost(copy), cost(&spare));
        assert_eq!(copy, original);
    }

    fn parts(&self) -> Vec<PathBuf> {
        let mut parts = files(&self.path("delta/issues"));
        parts.retain(|it| it.parent().unwrap().ends_with("issues"));
        parts.sort();
        parts
    }

    fn assert_delta_has_the_issues(&self) {
        _ = fs::remove_dir_all(self.path("lake"));
        self.ok("copy delta lake");
        assert_eq!(self.issues(), self.truth(Kind::Issues));
    }

    fn edit_issue(&self, repository: &str, number: u64) {
        assert!(self.rig.server.state().repo(repository).edit_issue(number, |_| {}));
        self.rig.advance(2 * HOUR);
    }

    /// Points S3 and its metadata service at a server that stores nothing, and agrees to every write.
    fn with_careless_store(mut self) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        self.variables.extend(
            ["AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT"].map(|it| (it.into(), url.clone())),
        );
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten().map(BufReader::new) {
                let head =
                    (&mut stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty());
                let head = Vec::from_iter(head);
                let length = head.iter().find_map(|it| it.strip_prefix("content-length: "));
                stream
                    .read_exact(&mut vec![0; length.map_or(0, |it| it.parse().unwrap())])
                    .unwrap();
                let (status, body) = match &head[0] {
                    line if line.contains("list-type") => (200, "<ListBucketResult/>"),
                    line if line.starts_with("PUT /lake") => (200, ""),
                    _ => (404, ""),
                };
                let head =
                    format!("HTTP/1.1 {status} X\r\netag: \"1\"\r\nconnection: close\r\n\r\n");
                _ = stream.get_mut().write_all((head + body).as_bytes());
            }
        });
        self
    }
}

#[test]
fn small_repositories_share_a_file_a_change_costs_one_and_an_idle_sync_none() {
    let shell = Shell::new();
    for index in 0..30 {
        shell.rig.server.state().create_repo(&format!("acme/small{index}")).add(Kind::Issues);
    }
    for _ in 0..500 {
        shell.rig.server.state().repo(REPO).add_issue(|it| it.body = Some("long ".repeat(4000)));
    }
    shell.rig.advance(2 * HOUR);
    shell.ok(SYNC);
    for days in [2, 8] {
        shell.age("delta", days);
        shell.ok(SYNC);
    }
    let before = shell.parts();
    assert!((3..=5).contains(&before.len()), "{before:?}");
    shell.ok("sync --to delta");
    assert_eq!(shell.parts(), before);

    shell.edit_issue(REPO, 250);
    shell.ok("sync --to delta");
    assert_eq!(shell.parts().len(), before.len() + 1);
    shell.assert_delta_has_the_issues();
}

#[test]
fn a_replaced_file_stays_for_a_week_however_old_it_is() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok(SYNC);
    let replaced = shell.parts().pop().unwrap();
    shell.age("delta", 100);
    shell.edit_issue(REPO, 1);
    for (days, is_there) in [(0, true), (0, true), (6, true), (2, false)] {
        shell.age("delta", days);
        shell.ok(SYNC);
        assert_eq!(replaced.exists(), is_there);
    }
    assert_eq!(shell.parts().len(), 1);
    assert!(files(&shell.path("delta/issues/_pz-github")).len() < 8);
    shell.assert_delta_has_the_issues();
}

#[test]
fn a_failed_clean_up_is_a_warning() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok(SYNC);
    fs::create_dir_all(shell.path("delta/issues/_delta_log/_last_checkpoint/in-the-way")).unwrap();
    shell.run(&format!("{SYNC} --synced-at")).exits(0).says("tries to clean up again");
    assert_eq!(shell.parts().len(), 1);
}

#[test]
fn a_remedy_repeats_the_address_that_shared_storage_does_not_keep() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok(SYNC);
    shell.rig.server.state().repo(REPO).quirks.empty_lists.insert("issues");
    let ran = shell.run(&format!("{SYNC} --full")).exits(3);
    let ran = ran.says(&format!("--url {}", shell.rig.server.url()));
    shell.rig.server.state().repo(REPO).quirks.empty_lists.clear();
    shell.follow(&ran, "").exits(0);
}

#[test]
fn a_lost_or_spoilt_file_is_read_again() {
    let harms: [fn(PathBuf); 3] = [
        |file| fs::remove_file(file).unwrap(),
        |file| fs::write(file, "cut").unwrap(),
        |file| fs::write(&file, vec![0; file.metadata().unwrap().len() as usize]).unwrap(),
    ];
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.rig.server.state().create_repo("acme/site").add(Kind::Issues);
    shell.ok(SYNC);
    for harm in harms {
        harm(shell.parts().pop().unwrap());
        shell.edit_issue(REPO, 1);
        shell.ok(SYNC).says("reading its rows again");
        shell.assert_delta_has_the_issues();
    }
    assert_eq!(files(&shell.path("delta/issues/_pz-github/damaged")).len(), 2);
}

#[test]
fn a_table_that_is_not_ours_is_left_alone_until_it_is_moved() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    shell.ok(SYNC);
    for (index, name) in
        ["_delta_log/00000000000000000000.json", "theirs.parquet"].iter().enumerate()
    {
        fs::rename(shell.path("delta/issues"), shell.path(&format!("moved{index}"))).unwrap();
        let file = shell.path("delta/issues").join(name);
        fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(&file, "{}\n")).unwrap();
        shell.run(SYNC).exits(1).says("move the table's folder away");
        assert_eq!(files(&shell.path("delta/issues")), [file]);
    }
    fs::rename(shell.path("delta/issues"), shell.path("theirs")).unwrap();
    shell.ok(SYNC);
    shell.assert_delta_has_the_issues();
    shell.run("sync --format delta --to lake").exits(2).says("new or empty").in_one_line();
    shell.run("sync --format parquet --to delta").exits(2).says("leave out --format").in_one_line();
}

#[test]
fn shared_storage_neither_keeps_nor_tells_an_address_or_a_path() {
    let mut shell = Shell::with_rows(&[Kind::Issues], 1);
    shell.ok(&format!("{SYNC} --set cache_dir=cache --set concurrency=3"));
    let (path, home) =
        (shell.path("delta/pz-github-delta.json"), shell.path("").display().to_string());
    let text = fs::read_to_string(&path).unwrap();
    assert!(!text.contains("\"url\"") && !text.contains(&home), "{text}");

    let planted = r#""url": "http://127.0.0.1:1", "ca_file": "x", "concurrency""#;
    fs::write(&path, text.replace("\"concurrency\"", planted)).unwrap();
    let config = Delta::on_disk(shell.path("delta")).unwrap().config().unwrap().unwrap();
    assert_eq!(Vec::from_iter(config.options.connection.keys()), ["concurrency"]);

    let _first = std::mem::take(&mut shell.rig);
    shell.run("sync --to delta").exits(2).says("holds data from").in_one_line();
    assert_eq!(shell.rig.traffic().requests, 0);
}

#[test]
fn a_store_without_conditional_writes_and_a_missing_credential_are_refused() {
    let mut shell = Shell::new().with_careless_store();
    let line = "sync acme/app --to s3://lake/github";
    shell.run(line).exits(1).says("set AWS_ACCESS_KEY_ID").in_one_line();
    fs::create_dir(shell.path(".aws")).unwrap();
    fs::write(shell.path(".aws/config"), "[default]\nsso_session = acme\n").unwrap();
    shell.run(line).exits(2).says("aws configure export-credentials").in_one_line();
    assert_eq!(shell.rig.traffic().requests, 0);

    shell.variables.extend(
        ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|it| (it.into(), "dummy".into())),
    );
    shell.run(line).exits(1).says("ignores conditional writes").in_one_line();
    for command in ["sync acme/app --to", "read acme/app/issues -o"] {
        let ran = shell.run(&format!("{command} s3://key:hunter2@lake/x")).exits(2);
        assert!(!ran.says("from the environment").stderr.contains("hunter2"));
    }
}

#[test]
fn a_copy_has_the_rows_and_the_positions_and_can_be_run_again() {
    let shell = Shell::with_rows(&[Kind::Issues, Kind::Pulls], 30);
    shell.ok("sync acme/* --kinds issues,pulls --to first --set per_page=5");
    shell.rig.traffic();
    for _ in 0..2 {
        shell.ok("copy first delta --format delta").says("issues: 30 rows").says("pulls: 30 rows");
    }
    fs::remove_dir_all(shell.path("delta/issues")).unwrap();
    shell.ok("copy first delta");
    shell.assert_delta_has_the_issues();
    assert_eq!(shell.rig.traffic().requests, 0);

    // As a copy that was killed leaves it: rows, and no position.
    fs::remove_file(shell.path("lake/.pz-github/state/issues.json")).unwrap();
    shell.ok("copy delta lake").says("issues: 30 rows");
    for copy in ["delta", "lake"] {
        shell.assert_goes_on_as("first", copy);
    }
    shell.edit_issue(REPO, 1);
    let read_anew = shell.ok("sync --to delta").stderr;
    assert!(!read_anew.contains(" 30 "), "{read_anew}");

    shell.run("copy first delta").exits(2).says("holds another copy").in_one_line();
    shell.assert_delta_has_the_issues();
    shell.run("copy absent other").exits(2).says("never been synced").in_one_line();
    assert!(!shell.path("other").exists());
}
