//! Feed tokens: those of released formats, and those that cannot be used.

use fake_github::{DAY, Kind, TOKEN};
use pz_github_tests::{Rig, feed};
use pz_plugin_abi::{ErrorCode, ReadSpec};

use super::{assert_mentions, filled};

#[track_caller]
fn assert_refused(rig: &Rig, mut spec: ReadSpec, token: &str, words: &str) {
    spec.prior_token = Some(token.to_owned());
    let outcome = rig.read(&spec);
    assert_eq!(outcome.rows(), 0);
    let error = outcome.failure();
    assert_eq!((error.code, error.transient), (ErrorCode::InvalidState, false));
    assert_mentions(&error.message, &[words, "--full-refresh"]);
}

/// The organization that the stored tokens were made from.
fn stored_world() -> Rig {
    let rig = Rig::default().with("concurrency", 1);
    rig.server.state().generate("org/app", &Kind::BASIC, 30);
    rig.server.state().generate_pulls("org/reviewed", 30);
    rig.advance(DAY);
    rig
}

/// Each line of a file has an entity, the rows still to come after its token, and the token.
#[test]
fn the_tokens_of_every_released_format_go_on_where_they_stopped() {
    for line in include_str!("../../tokens/format-1.txt").lines() {
        let [entity, rows, token] = line.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let mut spec = ReadSpec::named(entity).option("feed", true).option("per_page", 10);
        spec.prior_token = Some(token.to_owned());
        let rig = stored_world();
        let outcome = rig.read(&spec).ok();
        assert_eq!(
            (outcome.rows().to_string(), outcome.state.caught_up),
            (rows.to_owned(), true),
            "{entity}"
        );
        assert_eq!(rig.host.events().warnings(), [""; 0]);
    }
}

#[test]
fn a_token_is_small_and_free_of_secrets() {
    for kind in Kind::BASIC {
        let token = filled(kind, 150).read(&feed(kind, None)).ok().token();
        assert!(token.len() < 400 && !token.contains(TOKEN), "{token}");
    }
}

#[test]
fn a_damaged_or_newer_token_is_refused_before_any_request() {
    let rig = filled(Kind::Issues, 3);
    let token = rig.read(&feed(Kind::Issues, None)).ok().token();
    rig.traffic();
    // The first 16 characters hold the format and gzip's header, which has no checksum.
    for at in 16..token.len() - 1 {
        let other = if &token[at..=at] == "A" { "w" } else { "A" };
        let changed = format!("{}{other}{}", &token[..at], &token[at + 1..]);
        assert_refused(&rig, feed(Kind::Issues, None), &token[..at], "damaged");
        let mut spec = feed(Kind::Issues, None);
        spec.prior_token = Some(changed);
        // A change in the stream's unused bits leaves the token what it was.
        match rig.connect().unwrap().open(&spec) {
            Ok(reader) => assert_eq!(reader.state().unwrap().token.unwrap(), token),
            Err(error) => assert_mentions(&error.message, &["damaged"]),
        }
    }
    assert_refused(&rig, feed(Kind::Issues, None), "{\"cursor\":1}", "damaged");
    assert_refused(&rig, feed(Kind::Issues, None), &token.replacen("1.", "2.", 1), "newer format");
    assert_eq!(rig.traffic().requests, 0);
}

#[test]
fn a_token_of_another_entity_is_refused() {
    let rig = filled(Kind::Issues, 3);
    rig.server.state().create_repo("acme/other").add(Kind::Issues);
    let token = rig.read(&feed(Kind::Issues, None)).ok().token();
    assert_refused(&rig, feed(Kind::Pulls, None), &token, "made for acme/app/issues");
    assert_refused(
        &rig,
        feed(Kind::Issues, None).option("entity", "acme/other/issues"),
        &token,
        "made for acme/app/issues",
    );
}

#[test]
fn a_token_from_the_future_is_refused() {
    let rig = filled(Kind::Pulls, 3);
    rig.advance(DAY);
    let token = rig.read(&feed(Kind::Pulls, None)).ok().token();
    rig.advance(-DAY);
    assert_refused(&rig, feed(Kind::Pulls, None), &token, "in the future");
}
