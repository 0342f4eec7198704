//! Credentials, certificates and a failing server.

use fake_github::{AppKey, Config, Fault, Reply, TOKEN};
use pz_github_tests::REPO;
use pz_plugin_abi::ErrorCode;
use serde_json::Value;

use super::{Site, kind, linear};

fn private(config: Config) -> Site {
    let site = Site::new(config, linear(2));
    site.rig.server.state().repo(REPO).private = true;
    site
}

#[test]
fn a_token_opens_a_private_repository_over_tls_and_is_in_no_file() {
    let mut site = private(Config { tls: true, ..Config::enterprise() });
    let authority = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authority, site.rig.server.ca_pem().unwrap()).unwrap();
    site.rig.options["ca_file"] = authority.path().to_str().into();
    assert_eq!(site.read(&kind("git/commits")).rows(), 2);

    // The second is how Basic authentication starts, in base64.
    let mut search = std::process::Command::new("grep");
    search.args(["-r", "-e", TOKEN, "-e", "eC1hY2Nlc3MtdG9rZW46"]).arg(site.cache.path());
    assert_eq!(search.status().unwrap().code(), Some(1));
    site.rig.options["token"] = Value::Null;
    assert_eq!(site.rig.read(&kind("git/commits")).failure().code, ErrorCode::NotFound);
}

#[test]
fn an_apps_token_works_and_is_renewed_when_refused() {
    let (mut site, key) = (private(Config::default()), AppKey::generate().unwrap());
    site.rig =
        site.rig.with("token", Value::Null).with("app_id", 1).with("private_key", &*key.pkcs8_pem);
    let mut state = site.rig.server.state();
    state.accounts.add_app(1, &key.public_der);
    state.accounts.install_app(1, 2, "acme");
    state.git_faults.push_back(Some(Fault::Reply(Reply::empty(401))));
    drop(state);
    assert_eq!(site.read(&kind("commits/files")).rows(), 2);
    assert_eq!(site.rig.server.state().accounts.tokens_issued(), 2);
}

#[test]
fn outages_throttling_and_cut_transfers_are_retried() {
    let throttled = Reply { body: "rate limit exceeded".into(), ..Reply::empty(403) };
    let throttled = Fault::Reply(throttled.with_header("content-type", "text/plain"));
    for (passes, fault, wait) in
        [(0, Fault::html(503), 1), (2, throttled, 60), (3, Fault::CutBody, 1)]
    {
        let site = Site::with_commits(200);
        site.rig
            .server
            .state()
            .git_faults
            .extend(vec![None; passes].into_iter().chain([Some(fault)]));
        assert_eq!(site.read(&kind("git/commits")).rows(), 200);
        assert_eq!(site.rig.host.events().waits, [wait]);
    }
}

#[test]
fn a_cached_clone_is_not_served_to_a_credential_that_git_refuses() {
    let site = private(Config::default());
    assert_eq!(site.read(&kind("git/commits")).rows(), 2);
    site.rig.server.state().git_faults.push_back(Some(Fault::html(403)));
    let error = site.rig.read(&kind("git/commits")).failure();
    assert!(error.code == ErrorCode::Forbidden && error.message.contains("Contents"), "{error:?}");
}

#[test]
fn a_redirect_is_not_followed() {
    let (site, other) = (Site::with_commits(1), Site::with_commits(1));
    let target =
        format!("{}/{REPO}.git/info/refs?service=git-upload-pack", other.rig.server.origin());
    let moved = Fault::Reply(Reply::empty(301).with_header("location", target));
    site.rig.server.state().git_faults.push_back(Some(moved));
    assert!(site.rig.read(&kind("git/commits")).failure().message.contains("301"));
    assert_eq!(other.rig.traffic().git_requests, 0);
}

#[test]
fn a_repositorys_name_does_not_decide_what_went_wrong() {
    let site = Site::with_commits(2);
    site.rig.server.state().store.rename(REPO, "acme/saml-certificate");
    let spec = pz_plugin_abi::ReadSpec::named("acme/saml-certificate/git/commits");
    site.rig.server.state().git_faults.push_back(Some(Fault::html(403)));
    assert!(site.rig.read(&spec).failure().message.contains("Contents"));
    // A server that cannot be reached would get only two retries.
    site.rig.server.state().git_faults.extend(vec![Some(Fault::Raw(Vec::new())); 3]);
    assert_eq!(site.read(&spec).rows(), 2);
}
