//! A host that links the plugin shares tokio's thread-local state with it, so a nested
//! `block_on`, a dropped runtime or a spent task budget would panic or hang here.

use fake_github::{Config, Kind, Server};
use pz_github_plugin::GitHub;
use pz_plugin_abi::ReadSpec;
use pz_plugin_abi::client::Plugin;
use serde_json::json;
use tokio::runtime::Builder;

/// More batches than tokio lets a task take from a channel without yielding.
const ROWS: u64 = 600;

fn call_and_drop_inside(mut runtime: Builder) {
    let server = Server::start(Config { slim: true, ..Config::default() }).unwrap();
    server.state().generate("acme/app", &[Kind::Issues], ROWS);
    let options = json!({"url": server.url()});

    let host = async move || {
        let connection = Plugin::linked::<GitHub>().configure(&options).unwrap();
        assert!(connection.check().unwrap().ok);
        let mut spec = ReadSpec::named("acme/app/issues").option("per_page", 4);
        spec.batch_rows = Some(2);
        let sizes = connection.open(&spec).unwrap().map(|batch| batch.unwrap().num_rows() as u64);
        let sizes: Vec<_> = sizes.collect();
        assert!(sizes.len() >= 300);
        assert_eq!(sizes.iter().sum::<u64>(), ROWS);

        let abandoned = connection.open(&spec).unwrap();
        assert!(abandoned.next_batch().unwrap().is_some());
    };
    let runtime = runtime.enable_all().build().unwrap();
    runtime.block_on(host());
    runtime.block_on(runtime.spawn(async move { host().await })).unwrap();
}

#[test]
fn the_plugin_works_inside_a_current_thread_runtime() {
    call_and_drop_inside(Builder::new_current_thread());
}

#[test]
fn the_plugin_works_inside_a_multi_thread_runtime() {
    call_and_drop_inside(Builder::new_multi_thread());
}
