//! Apps, Enterprise Server, private certificates and the connection check.

use std::sync::LazyLock;
use std::time::Duration;

use fake_github::{AppKey, Caller, Config, Fault, HOUR, Kind};
use pz_github_tests::{Outcome, Rig, spec};
use pz_plugin_abi::{ErrorCode, ReadSpec};
use serde_json::Value;

use super::{assert_mentions, fill, filled};

static KEY: LazyLock<AppKey> = LazyLock::new(|| AppKey::generate().unwrap());

fn as_app(config: Config) -> Rig {
    let rig = Rig::new(config)
        .with("token", Value::Null)
        .with("app_id", 7.0)
        .with("private_key", &*KEY.pkcs1_pem);
    rig.server.state().accounts.add_app(7, &KEY.public_der);
    rig.server.state().accounts.install_app(7, 70, "acme");
    fill(&rig, Kind::Issues, 10, 1);
    rig
}

fn tokens_issued(rig: &Rig) -> u64 {
    rig.server.state().accounts.tokens_issued()
}

fn check(rig: &Rig) -> (bool, String) {
    let check = rig.connect().unwrap().check().unwrap();
    assert!(rig.host.events().waits.is_empty());
    (check.ok, check.message)
}

#[test]
fn keys_work_as_people_store_them() {
    let folder = tempfile::tempdir().unwrap();
    for pem in [&KEY.pkcs1_pem, &KEY.pkcs8_pem] {
        for stored in [
            pem.clone(),
            pem.replace('\n', "\r\n"),
            pem.replace('\n', "\\n"),
            pem.replace('\n', "\\r\\n"),
            pem.replace('\n', " "),
            pem.replace('\n', "\n    "),
            format!("\u{feff}\"{}\"", pem.trim()),
        ] {
            let rig = as_app(Config::default()).with("private_key", &*stored);
            assert_eq!(rig.read(&spec(Kind::Issues)).ok().rows(), 10);
            std::fs::write(folder.path().join("app.pem"), stored).unwrap();
            let rig = (rig.with("private_key", Value::Null).with("private_key_file", "app.pem"))
                .with("base_dir", folder.path().to_str());
            assert_eq!(rig.read(&spec(Kind::Issues)).ok().rows(), 10);
        }
    }
}

#[test]
fn each_owner_gets_its_own_installation() {
    let rig = as_app(Config::default());
    rig.server.state().create_repo("other/app");
    rig.server.state().create_repo("stranger/app");
    rig.server.state().accounts.install_app(7, 71, "other");
    let connection = rig.connect().unwrap();
    let read = |entity: &str| Outcome::drain(connection.open(&ReadSpec::named(entity)));
    for entity in ["acme/app/issues", "other/app/issues", "ACME/app/pulls"] {
        let _ = read(entity).ok();
    }
    assert_eq!(tokens_issued(&rig), 2);
    assert_mentions(
        &read("stranger/app/issues").failure().message,
        &["no installation for stranger/app"],
    );
}

#[test]
fn a_wildcard_finds_the_installation_of_an_organization_or_a_person() {
    let rig = as_app(Config::default());
    rig.server.state().create_user("user1");
    rig.server.state().accounts.install_app(7, 71, "user1");
    rig.server.state().create_repo("user1/notes").private = true;
    rig.server.state().repo("user1/notes").add(Kind::Issues);
    let rows = |entity: &str| rig.read(&ReadSpec::named(entity)).ok().rows();
    assert_eq!([rows("acme/*/issues"), rows("user1/*/issues"), rows("user1/-/repos")], [10, 1, 1]);
}

#[test]
fn a_token_is_renewed_before_it_expires_and_after_a_wait() {
    let rig = as_app(Config { budget: Some(4), ..Config::default() }).with("installation_id", "70");
    rig.server.state().set_hook(|state, request| {
        state.clock.advance(if request.path().ends_with("issues") { 200 } else { 0 });
        None
    });
    assert_eq!(rig.read(&spec(Kind::Issues).option("per_page", 1)).ok().rows(), 10);
    assert_eq!((tokens_issued(&rig), rig.host.events().waits.len()), (3, 2));

    rig.server.state().config.budget = Some(5000);
    fill(&rig, Kind::Issues, 30, 1);
    assert_eq!(rig.read(&spec(Kind::Issues).option("per_page", 1)).ok().rows(), 40);
    assert_eq!(tokens_issued(&rig), 3 + 3);
    let records = rig.traffic().records;
    assert!(records.iter().all(|it| it.status != Some(401) || it.request.method == "POST"));
}

#[test]
fn racing_readers_cause_one_renewal() {
    let rig = as_app(Config { latency: Duration::from_millis(20), ..Config::default() })
        .with("concurrency", 8);
    let connection = rig.connect().unwrap();
    let race = || {
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| Outcome::drain(connection.open(&spec(Kind::Issues))).ok());
            }
        });
    };
    race();
    assert_eq!(tokens_issued(&rig), 1);
    rig.server.state().accounts.revoke_tokens(&Caller::Installation(70));
    race();
    assert_eq!(tokens_issued(&rig), 2);
    rig.advance(2 * HOUR);
    race();
    assert_eq!(tokens_issued(&rig), 3);
}

#[test]
fn a_wrong_app_is_named_and_its_credentials_stay_hidden() {
    let rig = as_app(Config::default()).with("app_id", 8);
    let error = rig.read(&spec(Kind::Issues)).failure();
    assert_eq!(error.code, ErrorCode::Unauthorized);
    assert_mentions(&error.message, &["'app_id'"]);
    assert!(!check(&rig).0);

    for path in ["/installation", "/issues"] {
        let rig = as_app(Config::default());
        rig.server.state().set_hook(move |_, request| {
            let credential = request.header("authorization")?.strip_prefix("Bearer ")?;
            request.path().ends_with(path).then(|| Fault::status(422, &format!("got {credential}")))
        });
        assert_eq!(
            rig.read(&spec(Kind::Issues)).failure().message,
            "github: reading acme/app/issues: got ***"
        );
    }
}

#[test]
fn incomplete_app_options_are_named() {
    let problem = |rig: Rig| rig.connect().unwrap_err().message;
    assert_mentions(&problem(Rig::default().with("app_id", 7)), &["'token' and 'app_id'"]);
    let anonymous = || Rig::default().with("token", Value::Null);
    assert_mentions(
        &problem(anonymous().with("installation_id", 7)),
        &["'app_id' is needed", "'private_key' or"],
    );
    let cut = &KEY.pkcs1_pem[..900];
    assert_mentions(
        &problem(anonymous().with("app_id", 7).with("private_key", cut)),
        &["no unencrypted RSA key"],
    );
}

#[test]
fn the_check_works_for_each_kind_of_credential() {
    let passed = |message: &str| (true, message.to_owned());
    assert_eq!(
        check(&Rig::default()),
        passed("authenticated as fixture-user, 5000/5000 requests remaining")
    );
    assert_eq!(
        check(&Rig::default().with("token", Value::Null)),
        passed("unauthenticated, 5000/5000 requests remaining")
    );

    let (ok, message) = check(&as_app(Config::default()));
    assert!(ok && message.starts_with("authenticated as the App "), "{message}");
    let (ok, message) = check(&as_app(Config::default()).with("installation_id", 70));
    assert!(ok && message.ends_with("installation 70, 5000/5000 requests remaining"), "{message}");
    assert!(!check(&as_app(Config::default()).with("installation_id", 99)).0);

    let (ok, message) = check(&Rig::default().with("token", "wrong-token"));
    assert!(!ok && message.starts_with("GET /rate_limit returned HTTP 401: {"), "{message}");

    let spent = Rig::default();
    spent.server.state().set_remaining(&Caller::fixture_user(), 0);
    assert_eq!(check(&spent), passed("authenticated, 0/5000 requests remaining"));
}

#[test]
fn a_private_certificate_needs_its_ca_file() {
    let rig = Rig::new(Config { tls: true, ..Config::enterprise() });
    fill(&rig, Kind::Issues, 3, 1);
    let error = rig.read(&spec(Kind::Issues)).failure();
    assert_mentions(&error.message, &["certificate", "'ca_file'"]);
    assert_eq!((rig.host.events().waits.clone(), rig.traffic().requests), (vec![1, 2], 0));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        format!("# Our CA\r\n{}", rig.server.ca_pem().unwrap().replace('\n', "\r\n")),
    )
    .unwrap();
    assert_eq!(rig.with("ca_file", file.path().to_str()).read(&spec(Kind::Issues)).ok().rows(), 3);

    std::fs::write(&file, "not a certificate").unwrap();
    let refused =
        filled(Kind::Issues, 0).with("ca_file", file.path().to_str()).connect().unwrap_err();
    assert_mentions(&refused.message, &["'ca_file' holds no certificate"]);
}
