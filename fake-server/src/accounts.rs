//! Who may call: personal tokens, GitHub Apps and their installations.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, UnparsedPublicKey};
use serde_json::{Value, json};

use crate::access::{Scopes, Viewer};
use crate::{HOUR, Permission, Reply, Repo, Time, digest};

/// The token that every server knows from the start.
pub const TOKEN: &str = "fixture-test-token";
/// The user that [`TOKEN`] belongs to.
pub const LOGIN: &str = "fixture-user";

const LONGEST_JWT_LIFE: Time = 600;

/// Whom a request counts against. All tokens of one user or installation share a budget.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caller {
    Anonymous,
    User(String),
    /// An App itself, signed in with a JWT.
    App(u64),
    Installation(u64),
}

impl Caller {
    /// The caller behind [`TOKEN`].
    pub fn fixture_user() -> Self {
        Self::User(LOGIN.into())
    }
}

#[derive(Debug)]
pub(crate) struct Installation {
    pub app_id: u64,
    pub account: String,
}

#[derive(Debug)]
pub struct Accounts {
    /// Each token's owner and expiry.
    tokens: BTreeMap<String, (Caller, Time)>,
    public_keys: BTreeMap<u64, Vec<u8>>,
    pub(crate) installations: BTreeMap<u64, Installation>,
    tokens_issued: u64,
    /// By token. One that is not here may do everything.
    scopes: BTreeMap<String, Scopes>,
    withheld: BTreeSet<(Caller, Permission)>,
    /// The names of repositories. A caller that is not here has them all.
    selections: BTreeMap<Caller, Vec<String>>,
}

impl Accounts {
    pub(crate) fn new() -> Self {
        Self {
            tokens: [(TOKEN.into(), (Caller::fixture_user(), Time::MAX))].into(),
            public_keys: BTreeMap::new(),
            installations: BTreeMap::new(),
            tokens_issued: 0,
            scopes: BTreeMap::new(),
            withheld: BTreeSet::new(),
            selections: BTreeMap::new(),
        }
    }

    pub fn add_token(&mut self, token: &str, login: &str) {
        self.tokens.insert(token.into(), (Caller::User(login.into()), Time::MAX));
    }

    /// Makes a token a classic one with only these scopes. Without `repo` it sees nothing private.
    pub fn set_scopes(&mut self, token: &str, scopes: &[&str]) {
        self.scopes.insert(token.into(), Scopes(scopes.iter().map(|it| (*it).into()).collect()));
    }

    /// Takes a permission from an installation, or from a user as if its tokens were fine-grained.
    pub fn withhold(&mut self, caller: &Caller, permission: Permission) {
        self.withheld.insert((caller.clone(), permission));
    }

    /// Undoes [`withhold`](Self::withhold).
    pub fn grant(&mut self, caller: &Caller, permission: Permission) {
        self.withheld.remove(&(caller.clone(), permission));
    }

    pub(crate) fn lacks(&self, caller: &Caller, permission: Permission) -> bool {
        self.withheld.contains(&(caller.clone(), permission))
    }

    /// Limits an installation, or a user's tokens, to these repositories and public ones.
    pub fn select_repos(&mut self, caller: &Caller, full_names: &[&str]) {
        self.selections.insert(caller.clone(), full_names.iter().map(|it| (*it).into()).collect());
    }

    /// Undoes [`select_repos`](Self::select_repos).
    pub fn select_all_repos(&mut self, caller: &Caller) {
        self.selections.remove(caller);
    }

    pub(crate) fn has_selected(&self, caller: &Caller, repo: &Repo) -> bool {
        self.selections.get(caller).is_none_or(|names| names.iter().any(|it| repo.is_named(it)))
    }

    pub(crate) fn repository_selection(&self, caller: &Caller) -> &'static str {
        if self.selections.contains_key(caller) { "selected" } else { "all" }
    }

    /// Voids every token that a user or an installation has now.
    pub fn revoke_tokens(&mut self, caller: &Caller) {
        self.tokens.retain(|_, (owner, _)| owner != caller);
    }

    /// `public_key` is PKCS#1 DER, as in [`AppKey::public_der`](crate::AppKey::public_der).
    pub fn add_app(&mut self, app_id: u64, public_key: &[u8]) {
        self.public_keys.insert(app_id, public_key.into());
    }

    /// Installs an App on all repositories of a user or organisation.
    pub fn install_app(&mut self, app_id: u64, installation_id: u64, account: &str) {
        self.installations
            .insert(installation_id, Installation { app_id, account: account.into() });
    }

    /// How many installation tokens have been handed out.
    pub fn tokens_issued(&self) -> u64 {
        self.tokens_issued
    }

    /// Returns the token and its expiry.
    pub(crate) fn issue_token(&mut self, installation_id: u64, now: Time) -> (String, Time) {
        self.tokens_issued += 1;
        let expiry = now + HOUR;
        let header = URL_SAFE_NO_PAD.encode(r#"{"alg":"ES256","typ":"JWT"}"#);
        let claims = json!({ "sub": installation_id, "exp": expiry, "jti": self.tokens_issued });
        let claims = URL_SAFE_NO_PAD.encode(claims.to_string());
        let signature = URL_SAFE_NO_PAD.encode(digest::hex(&[claims.as_bytes()]).repeat(7));
        let token = format!("ghs_{installation_id}_{header}.{claims}.{signature}");
        self.tokens.insert(token.clone(), (Caller::Installation(installation_id), expiry));
        (token, expiry)
    }

    pub(crate) fn identify(&self, authorization: Option<&str>, now: Time) -> Result<Viewer, Reply> {
        let Some(authorization) = authorization else { return Ok(Viewer::ANONYMOUS) };
        let (scheme, token) = authorization.split_once(' ').unwrap_or_default();
        let is_bearer = scheme.eq_ignore_ascii_case("bearer");
        let caller = match self.tokens.get(token) {
            Some((caller, expiry))
                if now < *expiry && (is_bearer || scheme.eq_ignore_ascii_case("token")) =>
            {
                caller.clone()
            }
            None if is_bearer && token.starts_with("eyJ") => {
                self.verify_jwt(token, now).map_err(|message| Reply::error(401, message))?
            }
            _ => return Err(Reply::bad_credentials()),
        };
        Ok(Viewer { caller, scopes: self.scopes.get(token).cloned() })
    }

    fn verify_jwt(&self, jwt: &str, now: Time) -> Result<Caller, &'static str> {
        let (app_id, claims) =
            self.signed_claims(jwt).ok_or("A JSON web token could not be decoded")?;
        if claims["iat"].as_i64().is_none_or(|issued| issued > now) {
            return Err(
                "'Issued at' claim ('iat') must be an Integer representing the time that the assertion was issued",
            );
        }
        match claims["exp"].as_i64() {
            Some(expiry) if expiry > now + LONGEST_JWT_LIFE => {
                Err("'Expiration time' claim ('exp') is too far in the future")
            }
            Some(expiry) if expiry > now => Ok(Caller::App(app_id)),
            _ => Err(
                "'Expiration time' claim ('exp') must be a numeric value representing the future time at which the assertion expires",
            ),
        }
    }

    /// The issuer and the claims, if that issuer's key signed them.
    fn signed_claims(&self, jwt: &str) -> Option<(u64, Value)> {
        let decode =
            |part| serde_json::from_slice::<Value>(&URL_SAFE_NO_PAD.decode(part).ok()?).ok();
        let (signed, signature) = jwt.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let (header, claims) = (decode(header)?, decode(claims)?);
        let app_id = claims["iss"].as_u64().or_else(|| claims["iss"].as_str()?.parse().ok())?;
        UnparsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, self.public_keys.get(&app_id)?)
            .verify(signed.as_bytes(), &URL_SAFE_NO_PAD.decode(signature).ok()?)
            .ok()?;
        (header["alg"] == "RS256").then_some((app_id, claims))
    }
}
