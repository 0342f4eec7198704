//! The calls around a read, with good and bad options.

use fake_github::Server;
use pz_connector_github::messages::{
    CancelRequest, ConnectionCheck, DatasetSchema, NativeScanResponse, NaturalReadShapeResponse,
    ReadStateRequest, ReadStateResponse, ValidationResult,
};
use pz_plugin_abi::ReadSpec;
use serde_json::{Value, json};
use tonic::Code;

use super::pz::{Pz, config_request, dataset_request, detail};
use super::{config, fixture, start};

fn is_feed(pz: &Pz, spec: &ReadSpec) -> bool {
    let shape = pz.control.call("GetNaturalReadShape", dataset_request(spec));
    shape.map(|shape: NaturalReadShapeResponse| shape.feed).unwrap()
}

fn check(pz: &Pz, config: &Value) -> (bool, String) {
    let check: ConnectionCheck =
        pz.control.call("CheckConnection", config_request(config)).unwrap();
    (check.ok, check.message.unwrap())
}

/// The message with which each call that may refuse a read does so.
fn refusal(pz: &Pz, spec: &ReadSpec) -> String {
    let probe = pz.control.call::<NativeScanResponse>("TryNativeScan", dataset_request(spec));
    let schema = pz.control.call::<DatasetSchema>("GetSchema", dataset_request(spec));
    let refusal = pz.plan(spec).unwrap_err();
    assert_eq!(detail(probe.unwrap_err()), refusal);
    assert_eq!(detail(schema.unwrap_err()), refusal);
    assert!(!refusal.is_transient && !is_feed(pz, spec));
    refusal.message
}

#[test]
fn planning_makes_no_request() {
    let (server, pz) = start();
    let (full, feed) = (fixture("commits"), fixture("commits").option("feed", true));
    for (spec, expected) in [(full, false), (feed, true)] {
        let scan: NativeScanResponse =
            pz.control.call("TryNativeScan", dataset_request(&spec)).unwrap();
        assert!(!scan.found);
        assert_eq!((is_feed(&pz, &spec), pz.plan(&spec).unwrap().1), (expected, expected));
    }
    assert_eq!(server.state().traffic.requests, 0);
}

#[test]
fn a_bad_dataset_is_refused_by_name_before_any_request() {
    let (server, pz) = start();
    let spec = fixture("issues").option("feed", true).option("per_pgae", 10);
    assert!(refusal(&pz, &spec).contains("'per_pgae'"));
    assert_eq!(server.state().traffic.requests, 0);
}

#[test]
fn a_bad_connection_is_accepted_and_then_refused_wherever_it_is_used() {
    let server = Server::with_fixture().unwrap();
    let bad = json!({"url": server.url(), "token": " ", "colour": [1, null]});
    let pz = Pz::start(&bad);
    let verdict: ValidationResult = pz.control.call("Validate", config_request(&bad)).unwrap();
    assert_eq!(verdict.errors.len(), 2, "{verdict:?}");

    let (ok, checked) = check(&pz, &bad);
    assert!(!ok);
    for message in [checked, refusal(&pz, &fixture("issues").option("feed", true))] {
        assert!(message.contains("'token'") && message.contains("'colour'"), "{message}");
    }
}

#[test]
fn validate_and_check_judge_the_options_in_their_request() {
    let server = Server::with_fixture().unwrap();
    let pz = Pz::start(&json!({"url": server.url(), "colour": true}));
    let good = config(&server);
    let verdict: ValidationResult = pz.control.call("Validate", config_request(&good)).unwrap();
    assert_eq!(verdict.errors, [""; 0]);
    let (ok, message) = check(&pz, &good);
    assert!(ok && message.starts_with("authenticated as fixture-user"), "{message}");

    let (ok, message) = check(&pz, &json!({"url": server.url(), "token": "revoked"}));
    assert!(!ok && message.contains("401"), "{message}");
}

#[test]
fn an_unknown_read_is_an_error_only_where_pz_wants_one() {
    let (_server, pz) = start();
    let unknown = ReadStateRequest { op_id: "f".repeat(32), partition_id: "0".into() };
    pz.control.call::<()>("Cancel", CancelRequest { op_id: unknown.op_id.clone() }).unwrap();
    assert_eq!((pz.stats(&unknown), pz.failure(&unknown)), (None, None));
    assert!(pz.open(&unknown, &ReadSpec::default()).is_err());

    let state = |read| pz.control.call::<ReadStateResponse>("GetReadState", read).unwrap_err();
    assert_eq!(state(unknown).code(), Code::NotFound);
    assert_eq!(state(pz.plan(&fixture("issues")).unwrap().0).code(), Code::FailedPrecondition);
}

#[test]
fn writing_is_refused_in_plain_words() {
    let (_server, pz) = start();
    for method in ["TryNativeCopy", "BeginWrite"] {
        let refusal = detail(pz.control.call::<()>(method, ()).unwrap_err());
        assert!(refusal.message.starts_with("github: this connector only reads"));
    }
    assert_eq!(pz.control.call::<()>("CommitWrite", ()).unwrap_err().code(), Code::Unimplemented);
}
