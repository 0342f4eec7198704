//! Each cloud's store, signed in from the variables and files that its own tools read.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use object_store::aws::AmazonS3Builder;
use object_store::azure::MicrosoftAzureBuilder;
use object_store::gcp::GoogleCloudStorageBuilder;
use object_store::{ObjectStore, RetryConfig};

use super::errors::explain;
use super::http::Connector;
use crate::error::usage;
use crate::{Result, Variables};

/// With the library's pauses, they take several seconds.
const RETRIES: usize = 8;
const AWS_KEY: &str = "AWS_ACCESS_KEY_ID";
/// Any of these means a credential that is not a profile's.
const AWS_SOURCES: [&str; 4] = [
    AWS_KEY,
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
];
/// What `az` calls a setting, in a variable and in a connection string, and what the library does.
const AZURE_NAMES: [(&str, &str, &str); 4] = [
    ("AZURE_STORAGE_ACCOUNT", "AccountName", "AZURE_STORAGE_ACCOUNT_NAME"),
    ("AZURE_STORAGE_KEY", "AccountKey", "AZURE_STORAGE_ACCOUNT_KEY"),
    ("AZURE_STORAGE_SAS_TOKEN", "SharedAccessSignature", "AZURE_STORAGE_SAS_TOKEN"),
    ("AZURE_STORAGE_SERVICE_ENDPOINT", "BlobEndpoint", "AZURE_STORAGE_ENDPOINT"),
];

/// None for an unknown scheme.
pub(super) fn open(
    scheme: &str,
    name: &str,
    given: &Variables,
) -> Option<Result<Arc<dyn ObjectStore>>> {
    let mut variables = given.clone();
    variables.retain(|_, value| !value.is_empty());
    // The builders have the same methods, and no trait for them.
    macro_rules! build {
        ($builder:expr, $prefix:literal, $variables:expr) => {{
            let builder = settings($prefix, &$variables)
                .fold($builder, |it, (key, value)| it.with_config(key, value));
            let retry = RetryConfig { max_retries: RETRIES, ..RetryConfig::default() };
            let builder = builder.with_url(format!("{scheme}://{name}")).with_retry(retry);
            match builder.with_http_connector(Connector).build() {
                Ok(store) => Ok(Arc::new(store) as Arc<dyn ObjectStore>),
                Err(error) => Err(usage!(
                    "cannot sign in to {scheme}://{name}: {}; check the {}* variables",
                    explain(&error),
                    $prefix
                )),
            }
        }};
    }
    Some(match scheme {
        "s3" => with_profile(variables).and_then(|it| build!(AmazonS3Builder::new(), "AWS_", it)),
        "az" => {
            let variables = with_azure_names(variables);
            build!(MicrosoftAzureBuilder::new(), "AZURE_", variables)
        }
        "gs" => build!(GoogleCloudStorageBuilder::new(), "GOOGLE_", variables),
        _ => return None,
    })
}

fn settings<K: FromStr>(prefix: &str, variables: &Variables) -> impl Iterator<Item = (K, String)> {
    let own = variables.iter().filter(move |(name, _)| name.starts_with(prefix));
    own.filter_map(|(name, value)| Some((name.to_lowercase().parse().ok()?, value.clone())))
}

/// Adds the keys, the region and the endpoint of the profile in `~/.aws`.
fn with_profile(mut variables: Variables) -> Result<Variables> {
    let chosen = variables.get("AWS_PROFILE").cloned();
    let name = chosen.as_deref().unwrap_or("default");
    let mut profile = Variables::new();
    for (variable, file) in
        [("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials")]
    {
        let home = variables.get("HOME").or(variables.get("USERPROFILE"));
        let default = home.map(|it| Path::new(it).join(".aws").join(file));
        let path = variables.get(variable).map(PathBuf::from).or(default);
        let text = path.and_then(|it| std::fs::read_to_string(it).ok()).unwrap_or_default();
        profile.extend(section(&text, name));
    }
    let mut wanted = vec![("endpoint_url", "AWS_ENDPOINT_URL"), ("region", "AWS_DEFAULT_REGION")];
    if !AWS_SOURCES.iter().any(|it| variables.contains_key(*it)) {
        let is_indirect =
            |it: &String| it.starts_with("sso_") || it == "role_arn" || it == "credential_process";
        let has_key = profile.contains_key("aws_access_key_id");
        if profile.keys().any(is_indirect) || (chosen.is_some() && profile.is_empty()) {
            return Err(usage!(
                "the AWS profile {name} has no keys of its own to use; first run \
                 `eval \"$(aws configure export-credentials --format env)\"`"
            ));
        }
        if !has_key
            && variables
                .get("AWS_EC2_METADATA_DISABLED")
                .is_some_and(|it| it.eq_ignore_ascii_case("true"))
        {
            return Err(usage!(
                "there is no credential for S3; set {AWS_KEY} and AWS_SECRET_ACCESS_KEY"
            ));
        }
        wanted.extend([
            ("aws_access_key_id", AWS_KEY),
            ("aws_secret_access_key", "AWS_SECRET_ACCESS_KEY"),
            ("aws_session_token", "AWS_SESSION_TOKEN"),
        ]);
    }
    for (value, variable) in
        wanted.into_iter().filter_map(|(key, it)| Some((profile.remove(key)?, it)))
    {
        variables.entry(variable.to_owned()).or_insert(value);
    }
    Ok(variables)
}

fn section(text: &str, profile: &str) -> Variables {
    let (mut is_inside, mut values) = (false, Variables::new());
    for line in text.lines().map(str::trim) {
        if let Some(title) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            is_inside = title.strip_prefix("profile ").unwrap_or(title).trim() == profile;
        } else if let Some((key, value)) = line.split_once('=').filter(|_| is_inside) {
            values.insert(key.trim().to_owned(), value.trim().to_owned());
        }
    }
    values
}

fn with_azure_names(mut variables: Variables) -> Variables {
    let connection = variables.remove("AZURE_STORAGE_CONNECTION_STRING").unwrap_or_default();
    for (variable, part, name) in AZURE_NAMES {
        let in_string =
            connection.split(';').find_map(|it| it.strip_prefix(part)?.strip_prefix('='));
        let value = in_string.map(str::to_owned).or(variables.remove(variable));
        variables.extend(value.map(|value| (name.to_owned(), value)));
    }
    let identity = variables.remove("IDENTITY_ENDPOINT");
    variables.extend(identity.map(|it| ("AZURE_IDENTITY_ENDPOINT".to_owned(), it)));
    variables
}
