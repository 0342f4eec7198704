//! Seeded histories: merges, force pushes, deleted branches and dates in any order.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pz_github_tests::{Draft, Outcome};

use super::oracle::assert_agrees;
use super::{START, Site, fed, kind, rows};

const BRANCHES: [&str; 4] = ["main", "main", "topic", "fix/é"];
const PATHS: [&str; 6] = ["a", "b c", "dir/d", "dir/\"e\"", "-f", "g\th\ni"];

/// `GIT_SEEDS` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("GIT_SEEDS").map_or(2, |count| count.parse().unwrap())
}

fn change(site: &Site, rng: &mut Rng) {
    let (history, branch) = (&site.history, rng.choice(BRANCHES).unwrap());
    let (all, tip) =
        (history.commits("--branches"), history.commits(&format!("--branches={branch}*")));
    let any = |rng: &mut Rng| rng.choice(&all).map(String::as_str);
    let mut parents: Vec<_> = match (rng.u8(..12), tip.first()) {
        (0, Some(_)) if branch != "main" => return drop(history.git(&["branch", "-D", branch])),
        (1, _) => Vec::new(),
        (2, _) | (_, None) => any(rng).into_iter().collect(),
        (3..6, Some(tip)) => [Some(&**tip), any(rng), any(rng)].into_iter().flatten().collect(),
        (_, Some(tip)) => vec![tip],
    };
    let mut met = BTreeSet::new();
    parents.retain(|parent| met.insert(*parent));
    let author = format!("user{0} <user{0}@example.com>", rng.u8(..4));
    let mut draft = Draft::on(branch, START + rng.i64(0..40)).after(&parents).by(author, START);
    for _ in 0..rng.u8(..4) {
        // Few distinct texts, so that renames and copies happen.
        let (family, path) = (rng.u8(..3), rng.choice(PATHS).unwrap());
        let text: String = (0..rng.u8(8..12)).map(|n| format!("line {n} of {family}\n")).collect();
        draft = match rng.u8(..10) {
            0..3 => draft.remove(path).put(rng.choice(PATHS).unwrap(), text),
            3 => draft.put(path, format!("\0{text}")),
            4 => draft.put_as(rng.choice(["100755", "120000"]).unwrap(), path, text.trim_end()),
            5 => draft.put_as("160000", path, format!("{:040}", family + 1)),
            _ => draft.put(path, text),
        };
    }
    history.import([draft]);
}

fn started() -> Site {
    let site = Site::empty();
    site.push(Draft::on("main", START).put("a", "first\n"));
    site
}

#[test]
fn rows_agree_with_git_asked_about_each_commit() {
    let mut compared = 0;
    for seed in seeds() {
        let (site, mut rng) = (started(), Rng::with_seed(seed));
        (0..50).for_each(|_| change(&site, &mut rng));
        site.publish();
        compared += assert_agrees(&site, &format!("seed {seed}"));
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn feeds_converge_through_merges_force_pushes_and_deletions() {
    let kinds = [
        ("git/commits", "sha", "additions"),
        ("commits/files", "sha path", "status"),
        ("commits/authors", "author_email", "commits sample_sha author_login"),
    ];
    for seed in seeds() {
        let (site, mut rng) = (started(), Rng::with_seed(seed));
        let reference = if seed % 2 == 0 { "*" } else { "main" };
        let mut feeds = kinds.map(|kind| (kind, None::<Outcome>, BTreeMap::new()));
        for round in 0..4 {
            (0..rng.u8(1..7)).for_each(|_| change(&site, &mut rng));
            site.publish();
            if rng.bool() {
                site.history.git(&["gc", "-q", "--prune=now"]);
            }
            for ((name, key, values), prior, merged) in &mut feeds {
                if rng.u8(..3) == 0 {
                    site.delete_cache();
                }
                let keyed = |outcome: &Outcome| {
                    let keys = rows(outcome, key).into_iter().map(|key| key.to_string());
                    let keyed: BTreeMap<_, _> = keys.zip(rows(outcome, values)).collect();
                    assert_eq!(keyed.len(), outcome.rows(), "a key came twice");
                    keyed
                };
                let spec = kind(name).option("ref", reference);
                let run = prior.insert(site.read(&fed(spec.clone(), prior.as_ref())));
                merged.extend(keyed(run));
                for (key, row) in keyed(&site.read(&spec)) {
                    assert_eq!(merged.get(&key), Some(&row), "seed {seed}, round {round}: {key}");
                }
            }
        }
    }
}
