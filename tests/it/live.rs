//! Reads every kind of one repository, and reports where the server departs from what the plugin
//! assumes. Only users can aim it at GitHub, so it is also run against the fake server.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::sync::{Arc, Mutex};

use fake_github::{Fault, Kind, Reply};
use pz_github_plugin::GitHub;
use pz_github_tests::{Draft, GitHistory, NOW, Outcome, REPO, Rig};
use pz_plugin_abi::client::{Connection, Plugin};
use pz_plugin_abi::{ErrorCode, Host, KindInfo, LogLevel, ReadSpec};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Pairs of kinds from different APIs, and a column in which they must agree.
const TWINS: [(&str, &str, &str); 2] =
    [("pulls", "pulls/stats", "number"), ("commits", "git/commits", "sha")];
/// Small enough for a small repository to have several pages.
const SMALL_PAGE: u32 = 7;

#[derive(Default)]
struct Warnings(Mutex<BTreeSet<String>>);

impl Host for Warnings {
    fn log(&self, level: LogLevel, message: &str) {
        self.0.lock().unwrap().extend((level == LogLevel::Warning).then(|| message.to_owned()));
    }
}

struct Survey {
    connection: Connection,
    warnings: Arc<Warnings>,
    differences: Vec<String>,
}

impl Survey {
    /// Prints a line for each kind, and gives the differences.
    fn run(mut options: Value, repository: &str) -> Vec<String> {
        let (cache, warnings) = (TempDir::new().unwrap(), Arc::<Warnings>::default());
        options["cache_dir"] = cache.path().to_str().into();
        let plugin = Plugin::linked::<GitHub>();
        let connection = plugin.configure_with_host(&options, warnings.clone()).unwrap();
        let mut survey = Self { connection, warnings, differences: Vec::new() };
        let (owner, _) = repository.split_once('/').expect("give the repository as OWNER/NAME");

        let mut reads = BTreeMap::new();
        for kind in plugin.describe().unwrap().kinds {
            let subject = if kind.name.starts_with("-/") { owner } else { repository };
            reads.extend(survey.kind(subject, &kind).map(|read| (kind.name, read)));
        }
        survey.differ("all kinds", reads.is_empty(), "none could be read");
        for (one, other, column) in TWINS {
            let [ours, theirs] = [one, other].map(|it| Some(rows(reads.get(it)?, &[column])));
            let disagree = ours.zip(theirs).is_some_and(|(ours, theirs)| ours != theirs);
            survey.differ(one, disagree, &format!("has other rows than {other}"));
        }
        survey.differences
    }

    fn kind(&mut self, subject: &str, kind: &KindInfo) -> Option<Outcome> {
        let columns = Vec::from_iter(kind.columns.iter().map(|column| &*column.name));
        let spec = ReadSpec::named(format!("{subject}/{}", kind.name));
        let whole = self.read(kind, &spec.clone().option("extra_columns", "all"))?;
        let is_empty = |name: &&str| {
            let mut arrays = whole.batches.iter().map(|batch| batch.column_by_name(name));
            whole.rows() > 0 && arrays.all(|it| it.is_some_and(|it| it.null_count() == it.len()))
        };
        let (empty, count) = (Vec::from_iter(columns.into_iter().filter(is_empty)), whole.rows());
        println!(
            "{}: {count} rows, {} requests, always null {empty:?}",
            kind.name, whole.stats.requests
        );

        let key = Vec::from_iter(kind.key.iter().map(String::as_str));
        let keys = rows(&whole, &key);
        self.differ(&kind.name, keys.len() != count, "a key comes twice");
        let lacks_key = key.iter().any(|name| whole.column(name).contains(&Value::Null));
        self.differ(&kind.name, lacks_key, "a key is null");

        let spec = spec.option("columns", key.clone());
        let mut paged = spec.clone();
        if kind.options.iter().any(|option| option == "per_page") {
            paged = paged.option("per_page", SMALL_PAGE);
        }
        let again = rows(&self.read(kind, &paged)?, &key);
        self.differ(&kind.name, again != keys, "small pages give other rows");
        if kind.options.iter().any(|option| option == "feed") {
            let mut feed = spec.option("feed", true);
            let first = self.read(kind, &feed)?;
            self.differ(&kind.name, rows(&first, &key) != keys, "a feed gives other rows");
            feed.prior_token = Some(first.token());
            let next = self.read(kind, &feed)?;
            println!("  idle feed: {} rows, {} charged", next.rows(), next.stats.charged_requests);
        }
        Some(whole)
    }

    /// What the credential may not see, or what is switched off, is no difference.
    fn read(&mut self, kind: &KindInfo, spec: &ReadSpec) -> Option<Outcome> {
        let outcome = Outcome::drain(self.connection.open(spec));
        self.differences.extend(std::mem::take(&mut *self.warnings.0.lock().unwrap()));
        match &outcome.error {
            None => return Some(outcome),
            Some(error) if matches!(error.code, ErrorCode::Forbidden | ErrorCode::NotFound) => {
                println!("{}: NOT READ: {}", kind.name, error.message);
            }
            Some(error) => self.differences.push(error.message.clone()),
        }
        None
    }

    fn differ(&mut self, kind: &str, differs: bool, how: &str) {
        self.differences.extend(differs.then(|| format!("{kind}: {how}")));
    }
}

fn rows(outcome: &Outcome, names: &[&str]) -> BTreeSet<Vec<String>> {
    let columns = Vec::from_iter(names.iter().map(|name| outcome.column(name)));
    (0..outcome.rows()).map(|row| columns.iter().map(|it| it[row].to_string()).collect()).collect()
}

#[test]
#[ignore = "needs a real token and repository: see docs/testing.md"]
fn github_behaves_as_assumed() {
    let given = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
    let need = |name| given(name).unwrap_or_else(|| panic!("set {name}"));
    let options = json!({"token": need("LIVE_TOKEN"), "url": need("LIVE_URL")});
    let differences = Survey::run(options, need("LIVE_REPOSITORY").trim());
    assert!(differences.is_empty(), "what differs:\n{}", differences.join("\n"));
}

#[test]
fn the_survey_passes_the_fake_server_and_names_what_differs() {
    let (rig, history) = (Rig::default(), GitHistory::default());
    history.import((0..9).map(|n| Draft::on("main", NOW - 9000 + n).put("file", n.to_string())));
    rig.server.state().config.slim = false;
    rig.server.state().generate(REPO, &[Kind::Issues, Kind::Releases], 9);
    rig.server.state().repo(REPO).serve_git(history.path()).unwrap();
    assert_eq!(Survey::run(rig.options.clone(), REPO), [""; 0]);

    rig.server.state().repo(REPO).add_raw(Kind::Releases, r#"{"id":1,"draft":"no"}"#);
    rig.server.state().set_hook(|_, request| {
        let is_pulls = request.path().ends_with("/pulls");
        is_pulls.then(|| Fault::from(Reply::json(200, r#"[{"id":1,"number":1}]"#)))
    });
    let differences = Survey::run(rig.options.clone(), REPO).join("\n");
    for words in ["'draft' is null", "pulls: has other rows than pulls/stats"] {
        assert!(differences.contains(words), "{differences}");
    }
}
