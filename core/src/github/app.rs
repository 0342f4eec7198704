//! Signing in as a GitHub App: its key signs claims, which buy an installation's token.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use reqwest::Method;
use ring::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::sync::Mutex;

use super::{Request, Session};
use crate::error::{Cause, RefusalKind, Result};
use crate::time::Time;

/// GitHub's advice against clock drift. With it, the claims span the ten minutes allowed.
const BACKDATE: Duration = Duration::from_secs(60);
const CLAIMS_LAST: Duration = Duration::from_secs(9 * 60);
const RENEW_AHEAD: Duration = Duration::from_secs(5 * 60);

pub(crate) struct App {
    id: String,
    key: RsaKeyPair,
    pub(crate) installation_id: Option<u64>,
    /// Locked across a renewal, so that racing callers cause one.
    issued: Mutex<Issued>,
}

#[derive(Default)]
struct Issued {
    installation_of_owner: HashMap<String, u64>,
    tokens: HashMap<u64, (SecretString, Time)>,
    permissions: HashMap<u64, BTreeSet<String>>,
}

#[derive(Deserialize)]
struct Installation {
    id: u64,
}

#[derive(Deserialize)]
struct AccessToken {
    token: String,
    expires_at: String,
    #[serde(default)]
    permissions: HashMap<String, serde::de::IgnoredAny>,
}

impl App {
    /// None unless `pem` holds an RSA key, as PKCS#1 or PKCS#8.
    pub(crate) fn new(id: String, pem: &[u8], installation_id: Option<u64>) -> Option<Self> {
        let key = match PrivateKeyDer::from_pem_slice(pem).ok()? {
            PrivateKeyDer::Pkcs1(key) => RsaKeyPair::from_der(key.secret_pkcs1_der()),
            key => RsaKeyPair::from_pkcs8(key.secret_der()),
        };
        Some(Self { id, key: key.ok()?, installation_id, issued: Mutex::default() })
    }

    pub(super) fn jwt(&self, now: Time) -> Result<SecretString> {
        let claims = serde_json::json!({
            "iss": self.id,
            "iat": (now - BACKDATE).seconds(),
            "exp": (now + CLAIMS_LAST).seconds(),
        });
        let header = BASE64.encode(r#"{"alg":"RS256","typ":"JWT"}"#);
        let signed = format!("{header}.{}", BASE64.encode(claims.to_string()));
        let mut signature = vec![0; self.key.public().modulus_len()];
        let random = ring::rand::SystemRandom::new();
        (self.key.sign(&RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature))
            .map_err(|_| Cause::CannotSign)?;
        Ok(format!("{signed}.{}", BASE64.encode(signature)).into())
    }

    /// The installation that covers the session's repository, and a token of it with time left.
    pub(super) async fn token(&self, session: &Session) -> Result<(u64, SecretString)> {
        let mut issued = self.issued.lock().await;
        let owner = session.config.owner.to_lowercase();
        let known = self.installation_id.or(issued.installation_of_owner.get(&owner).copied());
        let id = match known {
            Some(id) => id,
            None => find_installation(session).await?,
        };
        issued.installation_of_owner.insert(owner, id);
        if let Some((token, expiry)) = issued.tokens.get(&id)
            && session.now() + RENEW_AHEAD < *expiry
        {
            return Ok((id, token.clone()));
        }
        let url = session.api().join(["app", "installations", &id.to_string(), "access_tokens"]);
        let request = Request { method: Method::POST, ..Request::get(url).signed_by_app() };
        let fresh: AccessToken = ask(session, request, format!("the id {id}")).await?;
        let token = SecretString::from(fresh.token);
        session.shared.secrets.remember(&token);
        let expiry = Time::from_rfc3339(&fresh.expires_at)
            .ok_or_else(|| Cause::UnexpectedJson("'expires_at' is no timestamp".to_owned()))?;
        issued.tokens.insert(id, (token.clone(), expiry));
        issued.permissions.insert(id, fresh.permissions.into_keys().collect());
        Ok((id, token))
    }

    /// That installation, and the names of its permissions.
    pub(crate) async fn permissions(&self, session: &Session) -> Result<(u64, BTreeSet<String>)> {
        let (id, _) = self.token(session).await?;
        Ok((id, self.issued.lock().await.permissions.get(&id).cloned().unwrap_or_default()))
    }

    /// Forgets a token that was refused, unless another caller has replaced it already.
    pub(super) async fn discard(&self, refused: &SecretString) {
        let tokens = &mut self.issued.lock().await.tokens;
        tokens.retain(|_, (token, _)| token.expose_secret() != refused.expose_secret());
    }
}

async fn find_installation(session: &Session) -> Result<u64> {
    let find = async |place: &[&str]| {
        let url = session.api().join(place.iter().copied().chain(["installation"]));
        let found = ask(session, Request::get(url).signed_by_app(), place[1..].join("/")).await;
        found.map(|Installation { id }| id)
    };
    let owner = &session.config.owner;
    if let Some(repository) = &session.config.repository {
        return find(&["repos", owner, repository]).await;
    }
    match find(&["orgs", owner]).await {
        Err(Cause::NotInstalled(_)) => find(&["users", owner]).await,
        found => found,
    }
}

async fn ask<T: serde::de::DeserializeOwned + Send>(
    session: &Session,
    request: Request,
    repo: String,
) -> Result<T> {
    session.json(request).await.map_err(|error| match error.refusal() {
        Some(_) if error.is(&RefusalKind::NotFound) => Cause::NotInstalled(repo),
        Some(refusal) if error.is(&RefusalKind::Unauthorized) => {
            Cause::AppRefused(refusal.message.clone().unwrap_or_default())
        }
        _ => error,
    })
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("App").field("id", &self.id).finish_non_exhaustive()
    }
}
