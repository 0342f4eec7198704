//! Input at and past the limits of `docs/limits.md` that no other boundary's tests reach.

use std::io::Read;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use fake_github::{Config, Kind, Reply};
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use pz_github_tests::{REPO, Rig, feed, spec};
use pz_plugin_abi::ErrorCode;
use serde_json::{Value, json};

fn gzip(content: impl Read) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(content, Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn a_compressed_body_counts_only_if_it_is_whole() {
    let rig = Rig::new(Config { gzip: false, ..Config::default() });
    let name = "x".repeat(9 << 20);
    let whole = gzip(format!(r#"[{{"id":1,"name":"{name}"}}]"#).as_bytes());
    let (checksum, size) = (whole.len() - 8, whole.len() - 4);
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for body in
        [whole[..99].into(), whole[..size].into(), flipped(checksum), flipped(size), whole.clone()]
    {
        let reply = Reply::json(200, body).with_header("content-encoding", "gzip");
        rig.server.state().queue_fault(reply);
    }
    let outcome = rig.read(&spec(Kind::Releases)).ok();
    assert!(outcome.column("name") == [name]);
    assert_eq!(outcome.stats.retries, 4);
}

#[test]
fn a_list_of_countless_labels_is_null_with_a_warning() {
    let (rig, labels) = (Rig::default(), |count| json!(vec![json!({"name": "a"}); count]));
    let page = json!([{"id": 1, "labels": labels(10_000)}, {"id": 2, "labels": labels(10_001)}]);
    rig.server.state().queue_fault(Reply::json(200, page.to_string()));
    let found = rig.read(&spec(Kind::Issues)).ok().column("labels");
    assert!(found == [json!(vec!["a"; 10_000]).to_string().into(), Value::Null]);
    assert!(rig.host.events().warnings()[0].contains("'labels' is null"));
}

#[test]
fn a_page_may_nest_as_deeply_as_its_size_allows() {
    let (rig, deep) = (Rig::default(), "[".repeat(300_000) + &"]".repeat(300_000));
    let item = format!(
        r#"{{"id":1,"unknown":{deep},"user":{deep},"labels":[{deep}],"issue_field_values":{deep}}}"#
    );
    rig.server.state().queue_fault(Reply::json(200, format!("[{item}]")));
    let outcome =
        rig.read(&spec(Kind::Issues).option("columns", "author,labels,field_values")).ok();
    assert_eq!(outcome.column("author"), [Value::Null]);
    assert!(outcome.column("labels") == [format!("[{deep}]")]);
    assert!(outcome.column("field_values") == [deep]);
}

#[test]
fn options_nest_127_levels_at_most() {
    let code = |depth| {
        let nested = (1..depth).fold(json!(0), |inner, _| json!([inner]));
        Rig::default().with("token", nested).connect().map(drop).unwrap_err().code
    };
    assert_eq!([code(127), code(128)], [ErrorCode::InvalidConfig, ErrorCode::InvalidArgument]);
}

#[test]
fn a_token_is_not_inflated_beyond_its_limit() {
    let rig = Rig::default();
    rig.server.state().repo(REPO).add(Kind::Issues);
    let token = rig.read(&feed(Kind::Issues, None)).ok().token();
    let packed = BASE64_URL_SAFE_NO_PAD.decode(&token["1.".len()..]).unwrap();
    let with_spaces = |count| {
        let json = std::io::repeat(b' ').take(count).chain(GzDecoder::new(&packed[..]));
        let mut spec = feed(Kind::Issues, None);
        spec.prior_token = Some(format!("1.{}", BASE64_URL_SAFE_NO_PAD.encode(gzip(json))));
        rig.read(&spec).error.map(|error| error.code)
    };
    assert_eq!([with_spaces(1000), with_spaces(64 << 20)], [None, Some(ErrorCode::InvalidState)]);
}
