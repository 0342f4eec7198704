//! Which environment variables sign in to which host. The rules are those of `gh`, so that a token
//! for github.com never goes to another server.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::exit::usage;

/// The connection options that are never stored.
pub(crate) const SECRETS: [&str; 2] = ["token", "private_key"];

const APP_ID: &str = "PZ_GITHUB_APP_ID";
const PRIVATE_KEY: &str = "PZ_GITHUB_PRIVATE_KEY";

fn is_githubs_own(site: &str) -> bool {
    site == "github.com" || site.ends_with(".ghe.com")
}

fn token_variables(site: &str) -> &'static [&'static str] {
    if is_githubs_own(site) { &["GH_TOKEN", "GITHUB_TOKEN"] } else { &["GH_ENTERPRISE_TOKEN"] }
}

pub(crate) fn what_to_set(site: &str) -> String {
    let token = token_variables(site).join(" or ");
    format!("set {token} (`gh auth token` prints one), or {APP_ID} and {PRIVATE_KEY}")
}

/// Completes the credential in `options` from the environment, and tells where it came from.
/// None means anonymous.
pub(crate) fn sign_in(
    options: &mut BTreeMap<String, String>,
    site: &str,
    environment: impl Fn(&str) -> Option<String>,
) -> Result<Option<&'static str>> {
    let variable = |name: &str| environment(name).filter(|value| !value.trim().is_empty());
    if options.contains_key("token") {
        return Ok(Some("--set token"));
    }
    let app_id = options.get("app_id").cloned().or_else(|| variable(APP_ID));
    let has_key = options.contains_key("private_key") || options.contains_key("private_key_file");
    let key = variable(PRIVATE_KEY).filter(|_| !has_key);
    match (app_id, has_key || key.is_some()) {
        (Some(app_id), true) => {
            options.insert("app_id".to_owned(), app_id);
            options.extend(key.map(|key| ("private_key".to_owned(), key)));
            Ok(Some("the App's id and private key"))
        }
        (Some(_), false) => Err(usage!("the App has an id but no key; set {PRIVATE_KEY}")),
        (None, true) => Err(usage!("the App has a key but no id; set {APP_ID}")),
        (None, false) => {
            let found =
                token_variables(site).iter().find_map(|name| Some((*name, variable(name)?)));
            Ok(found.map(|(name, token)| {
                options.insert("token".to_owned(), token);
                name
            }))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each variable in `set` holds its own name.
    fn options(url: &str, set: &[&str]) -> Result<Vec<String>> {
        let mut options = BTreeMap::new();
        let environment = |name: &str| set.contains(&name).then(|| name.to_owned());
        sign_in(
            &mut options,
            &pz_github_core::ClientOptions::new().url(url).site().unwrap(),
            environment,
        )?;
        Ok(options.into_values().collect())
    }

    #[test]
    fn a_token_goes_only_to_the_hosts_that_it_is_meant_for() {
        let all = ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN"];
        for own in ["https://api.github.com", "https://GitHub.com", "https://api.acme.ghe.com"] {
            assert_eq!(options(own, &all).unwrap(), ["GH_TOKEN"]);
            assert_eq!(options(own, &all[1..]).unwrap(), ["GITHUB_TOKEN"]);
            assert!(options(own, &all[2..]).unwrap().is_empty());
        }
        for other in ["https://github.com.test", "https://notghe.com", "http://127.0.0.1:1"] {
            assert_eq!(options(other, &all).unwrap(), ["GH_ENTERPRISE_TOKEN"]);
            assert!(options(other, &all[..2]).unwrap().is_empty());
        }
    }

    #[test]
    fn an_app_comes_before_a_token_and_half_an_app_is_an_error() {
        let url = "https://api.github.com";
        assert_eq!(
            options(url, &["GH_TOKEN", APP_ID, PRIVATE_KEY]).unwrap(),
            [APP_ID, PRIVATE_KEY]
        );
        assert!(options(url, &["GH_TOKEN", APP_ID]).is_err());
        assert!(options(url, &["GH_TOKEN", PRIVATE_KEY]).is_err());
    }
}
