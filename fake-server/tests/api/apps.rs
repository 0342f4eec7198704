use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use fake_github::{AppKey, Caller, HOUR, Permission, Server, TOKEN, Time};
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::pki_types::PrivatePkcs1KeyDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use crate::client::{NOW, REPO, each, get_as, server_with, try_query, try_send, url};

static KEY: LazyLock<AppKey> = LazyLock::new(|| AppKey::generate().unwrap());

fn jwt(key: &AppKey, issued: Time, expires: Time) -> String {
    let parts = [json!({ "alg": "RS256" }), json!({ "iss": "7", "iat": issued, "exp": expires })];
    let signed = parts.map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    let der = PrivatePkcs1KeyDer::from_pem_slice(key.pkcs1_pem.as_bytes()).unwrap();
    let mut signature = [0; 256];
    let pair = RsaKeyPair::from_der(der.secret_pkcs1_der()).unwrap();
    pair.sign(
        &RSA_PKCS1_SHA256,
        &ring::rand::SystemRandom::new(),
        signed.as_bytes(),
        &mut signature,
    )
    .unwrap();
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature))
}

fn server_with_app() -> Server {
    let server = server_with(&[], 0);
    server.state().accounts.add_app(7, &KEY.public_der);
    server.state().accounts.install_app(7, 70, "acme");
    server
}

#[test]
fn an_app_finds_its_installation_and_gets_a_token_for_an_hour() {
    let server = server_with_app();
    server.state().repo(REPO).private = true;
    server.state().create_repo("other/app").private = true;
    let (base, jwt) = (server.url(), jwt(&KEY, NOW - 60, NOW + 540));
    assert_eq!(get_as(&jwt, &url(&server, "installation")).json()["id"], 70);
    assert_eq!(get_as(&jwt, &format!("{base}/app/installations")).column("id"), json!([70]));
    assert_eq!(get_as(&jwt, &format!("{base}/orgs/other/installation")).status, 404);
    assert_eq!(get_as(&jwt, &url(&server, "issues")).status, 401);

    let endpoint = format!("{base}/app/installations/70/access_tokens");
    let issued =
        try_send("POST", &endpoint, &[("authorization", &format!("Bearer {jwt}"))]).unwrap();
    assert_eq!(
        (issued.status, &issued.json()["expires_at"]),
        (201, &json!("2026-01-01T01:00:00Z"))
    );
    let token = issued.json()["token"].as_str().unwrap().to_owned();
    assert_eq!(get_as(&token, &url(&server, "issues")).status, 200);
    assert_eq!(get_as(&token, &format!("{base}/repos/other/app")).status, 404);
    assert_eq!(get_as(&token, &format!("{base}/user")).status, 403);
    let listed = get_as(&token, &format!("{base}/installation/repositories")).json();
    assert_eq!(
        (each(&listed["repositories"], "/full_name"), &listed["total_count"]),
        (json!([REPO]), &json!(1))
    );
    server.state().accounts.withhold(&Caller::Installation(70), Permission::Projects);
    let text = r#"{ organization(login: "acme") { projectsV2 { totalCount } } }"#;
    let refusal = try_query(&server, Some(&token), text, json!({})).unwrap().error();
    assert_eq!(refusal["message"], "Resource not accessible by integration");
    server.state().clock.advance(HOUR);
    assert_eq!(get_as(&token, &url(&server, "issues")).status, 401);
}

#[test]
fn a_jwt_needs_the_right_key_and_the_servers_time() {
    let server = server_with_app();
    for (token, complaint) in [
        (jwt(&AppKey::generate().unwrap(), NOW, NOW + 60), "could not be decoded"),
        (TOKEN.into(), "could not be decoded"),
        (jwt(&KEY, NOW + 1, NOW + 60), "'iat'"),
        (jwt(&KEY, NOW - 60, NOW), "future time"),
        (jwt(&KEY, NOW, NOW + 601), "too far"),
    ] {
        let refusal = get_as(&token, &format!("{}/app", server.url()));
        assert!(
            refusal.status == 401 && refusal.message().contains(complaint),
            "{}",
            refusal.message()
        );
    }
}

#[test]
fn each_token_tells_what_it_may_read_and_has_etags_of_its_own() {
    let server = server_with_app();
    let issue = || {
        let endpoint = format!("{}/app/installations/70/access_tokens", server.url());
        let bearer = format!("Bearer {}", jwt(&KEY, NOW - 60, NOW + 540));
        try_send("POST", &endpoint, &[("authorization", &bearer)]).unwrap().json()
    };
    let first = issue();
    assert_eq!([&first["permissions"]["checks"], &first["repository_selection"]], ["read", "all"]);
    server.state().create_repo("acme/site");
    server.state().accounts.withhold(&Caller::Installation(70), Permission::Checks);
    server.state().accounts.select_repos(&Caller::Installation(70), &[REPO]);
    let second = issue();
    assert_eq!(
        (second["permissions"].get("checks"), &second["repository_selection"]),
        (None, &json!("selected"))
    );

    let tokens = [&first, &second].map(|it| it["token"].as_str().unwrap());
    let listed = format!("{}/installation/repositories", server.url());
    let page = get_as(tokens[0], &listed);
    assert_eq!(each(&page.json()["repositories"], "/full_name"), json!([REPO]));
    let again = |token| {
        let (bearer, tag) = (format!("Bearer {token}"), page.header("etag").unwrap());
        try_send("GET", &listed, &[("authorization", &bearer), ("if-none-match", tag)])
            .unwrap()
            .status
    };
    assert_eq!(tokens.map(again), [304, 200]);
}
