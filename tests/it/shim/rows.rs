//! What a read asks for reaches the plugin, and what the plugin gives reaches pz.

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_ipc::reader::StreamReader;
use arrow_select::concat::concat_batches;
use fake_github::{DAY, Server};
use pz_connector_github::messages::{DatasetSchema, ErrorDetail};
use pz_github_core::Kind;
use pz_github_tests::{Draft, GitHistory, NOW, REPO, Rig};
use pz_plugin_abi::{Error, ReadSpec};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::pz::{Grants, Process, Pz, artifacts, dataset_request};
use super::{column_names, config, fixture, start};

/// The library's result for each read must be that of the shim, linked and with `--plugin`.
fn read_three_ways(config: &Value, specs: &[ReadSpec]) -> Vec<Result<RecordBatch, Error>> {
    let loading = Process::spawn(TempDir::new().unwrap(), Some(&artifacts().plugin));
    let shims = [Pz::start(config), Pz::attach(loading, config).with_channel(Grants::AtOnce)];
    let compare = |spec| {
        let direct = read_from_library(config, spec);
        let expected = direct.clone().map_err(|error| ErrorDetail {
            message: error.message,
            is_transient: error.transient,
            retry_after_ms: error.retry_after.is_some().into(),
            hint: error.hint.unwrap_or_default(),
        });
        for shim in &shims {
            // The time left of a limit shrinks from read to read.
            let whether =
                |e: ErrorDetail| ErrorDetail { retry_after_ms: e.retry_after_ms.signum(), ..e };
            assert_eq!(
                shim.load(spec).map(|load| load.rows).map_err(whether),
                expected,
                "{spec:?}"
            );
        }
        direct
    };
    specs.iter().map(compare).collect()
}

fn read_from_library(config: &Value, spec: &ReadSpec) -> Result<RecordBatch, Error> {
    let reader = artifacts().load_plugin().unwrap().configure(config)?.open(spec)?;
    let schema = reader.schema();
    Ok(concat_batches(&schema, &reader.collect::<Result<Vec<_>, _>>()?)?)
}

fn sorted_ids(rows: &RecordBatch) -> Vec<i64> {
    let mut ids = rows["id"].as_primitive::<Int64Type>().values().to_vec();
    ids.sort_unstable();
    ids
}

#[test]
fn the_library_and_both_shims_give_equal_rows() {
    let server = Server::with_fixture().unwrap();
    let kinds = ["issues", "pulls", "issues/comments", "commits", "releases", "actions/runs"];
    let specs =
        kinds.map(|kind| fixture(kind).option("extra_columns", "all").option("per_page", 7));
    let results = read_three_ways(&config(&server), &specs);
    let counts: Vec<_> = results.into_iter().map(|rows| rows.unwrap().num_rows()).collect();
    assert_eq!(counts, [27, 30, 30, 30, 30, 30]);
}

#[test]
fn every_kind_comes_through_the_library_and_both_shims() {
    let (rig, history, clones) = (Rig::default(), GitHistory::default(), TempDir::new().unwrap());
    let root = history.import([Draft::on("main", NOW - 2 * DAY).put("a", "1\n")]);
    history.import([Draft::on("refs/pull/1/head", NOW - DAY).after(&[&root]).put("b", "2\n")]);
    rig.server.state().repo(REPO).serve_git(history.path()).unwrap();
    rig.server.state().config.slim = false;
    rig.server.state().add_sample();
    rig.server.state().repo("sample/repo").add(fake_github::Kind::Assets);

    let spec = |kind: &Kind| {
        let target = match kind.name() {
            _ if kind.is_of_owner() => "sample",
            "git/commits" | "commits/files" | "commits/authors" | "pulls/commits/files" => REPO,
            _ => "sample/repo",
        };
        ReadSpec::named(format!("{target}/{}", kind.name())).option("extra_columns", "all")
    };
    let specs = Vec::from_iter(Kind::all().map(spec));
    let rig = rig.with("cache_dir", clones.path().to_str());
    for (spec, rows) in specs.iter().zip(read_three_ways(&rig.options, &specs)) {
        assert_ne!(rows.unwrap().num_rows(), 0, "{}", spec.name);
    }
}

#[test]
fn the_library_and_both_shims_give_equal_errors() {
    let server = Server::with_fixture().unwrap();
    let failing = |name| ReadSpec::named(format!("fixture/force-{name}/issues"));
    let mut bad_watermark = fixture("issues");
    bad_watermark.cursor = Some("updated_at".into());
    bad_watermark.lower_bound = Some("yesterday".into());
    let mut bad_token = fixture("issues").option("feed", true);
    bad_token.prior_token = Some("not a token".into());
    let specs = [
        fixture("isues"),
        fixture("issues").option("per_page", 2.5).option("colour", true),
        bad_watermark,
        bad_token,
        failing("401"),
        failing("404"),
        failing("422"),
        failing("429"),
    ];
    let results = read_three_ways(&config(&server), &specs);
    let transient: Vec<_> = results.into_iter().map(|read| read.unwrap_err().transient).collect();
    assert_eq!(transient, [false, false, false, false, false, false, false, true]);

    let bad_connection = json!({"url": server.url(), "token": " "});
    let [result] = read_three_ways(&bad_connection, &[fixture("issues")]).try_into().unwrap();
    assert!(result.unwrap_err().message.contains("'token'"));
}

#[test]
fn watermarks_and_windows_bound_the_rows() {
    let (_server, pz) = start();
    let ids = |inclusive, upper: Option<&str>| {
        let mut spec = fixture("pulls");
        spec.cursor = Some("updated_at".into());
        spec.lower_bound = Some("2026-01-15T00:00:00.000000".into());
        (spec.lower_inclusive, spec.upper_bound) = (inclusive, upper.map(Into::into));
        sorted_ids(&pz.load(&spec).unwrap().rows)
    };
    assert_eq!(ids(false, None), Vec::from_iter(2015..=2029));
    assert_eq!(ids(true, None), Vec::from_iter(2014..=2029));
    assert_eq!(ids(false, Some("2026-01-19T00:00:00.000000")), Vec::from_iter(2015..=2018));
}

#[test]
fn a_feed_goes_on_from_its_token_in_another_process() {
    let (server, first) = start();
    let mut spec = fixture("issues").option("feed", true);
    let backfill = first.load(&spec).unwrap();
    assert_eq!(backfill.rows.num_rows(), 27);

    server.state().repo("fixture/repo").edit_issue(3, |issue| issue.title = "edited".into());
    spec.prior_token = Some(backfill.token.unwrap());
    let next = Pz::start(&config(&server)).load(&spec).unwrap();
    assert_eq!(sorted_ids(&next.rows), [1002]);
    assert!(next.token.is_some());
}

#[test]
fn a_contract_selects_its_columns_in_the_schema_and_the_stream() {
    let (_server, pz) = start();
    let contract = json!({"author_id": "bigint", "id": "bigint", "updated_at": "timestamp"});
    let spec = fixture("issues").option("columns", contract);
    let rows = pz.load(&spec).unwrap().rows;
    assert_eq!(column_names(&rows), ["id", "updated_at", "author_id"]);

    let declared: DatasetSchema = pz.control.call("GetSchema", dataset_request(&spec)).unwrap();
    let declared = StreamReader::try_new(&*declared.arrow_schema_ipc, None).unwrap();
    assert_eq!(declared.schema(), rows.schema());
}

#[test]
fn hints_and_batch_options_shape_the_stream() {
    let (_server, pz) = start();
    let mut spec = fixture("issues/comments");
    spec.columns = Some(vec!["author".into(), "html_url".into()]);
    (spec.limit, spec.batch_rows) = (Some(10), Some(4));
    let load = pz.load(&spec).unwrap();
    assert_eq!(column_names(&load.rows), ["author", "html_url"]);
    assert_eq!(load.batch_sizes, [4, 4, 2]);
}

#[test]
fn an_empty_read_has_a_schema_and_no_batch() {
    let (server, pz) = start();
    server.state().create_repo("acme/empty");
    let load = pz.load(&ReadSpec::named("acme/empty/releases")).unwrap();
    assert_eq!((load.rows.num_columns(), load.batch_sizes), (10, vec![]));
}

#[test]
fn stats_are_those_of_the_one_stream() {
    let (server, pz) = start();
    pz.load(&fixture("issues")).unwrap();
    std::mem::take(&mut server.state().traffic);
    let stats = pz.load(&fixture("pulls").option("per_page", 10)).unwrap().stats;
    let traffic = server.state().traffic.clone();
    assert_eq!(stats.requests, traffic.requests.cast_signed());
    assert_eq!((stats.cost_units, &*stats.cost_unit), (traffic.charged as f64, "requests"));
    assert!(stats.wire_bytes > 0);
}
