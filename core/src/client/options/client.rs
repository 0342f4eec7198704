//! A client's options.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::{LARGEST_EXACT, OptionSpec};
use crate::error::{Error, ErrorKind};
use crate::git::Cache;
use crate::github::{ApiUrl, App, ClientConfig, Credential};

const DAY: u64 = 24 * 60 * 60;

options! {
    /// Which server a [`Client`](crate::Client) talks to, as whom, and how patiently.
    pub struct ClientOptions, "connection key", "known keys" {
        /// The API's address: `https://api.github.com` by default, `https://HOST/api/v3` for Enterprise
        /// Server, or `https://NAME.ghe.com`. Proxies come from `HTTPS_PROXY` and `NO_PROXY`.
        url: text,
        /// An access token. Without a token or an App, GitHub allows 60 requests an hour.
        token: secret,
        /// Sign in as the GitHub App with this id or client id.
        app_id: filled,
        /// The App's key as PEM text, PKCS#1 or PKCS#8. Line breaks may be written as `\n`.
        private_key: secret,
        /// A file that holds the App's key.
        private_key_file: filled,
        /// The App's installation. If left out, it is found for each owner.
        installation_id: integer(1, LARGEST_EXACT),
        /// PEM certificates to trust besides the system's roots.
        ca_file: filled,
        /// How long one request may take, with its body.
        timeout_seconds: integer(1, DAY) = 100,
        /// The longest single wait for a rate limit; it bounds no other time. 0 also turns retries
        /// off, and leaves both to the host.
        max_wait_seconds: integer(0, 7 * DAY) = 3900,
        /// Requests of each hour's budget to leave for other users of the credential.
        reserve_requests: integer(0, LARGEST_EXACT) = 0,
        /// The most requests in flight on the connection. Fewer are sent when GitHub's secondary
        /// limits are near. The pages of one list are always read in turn.
        concurrency: integer(1, 16) = 8,
        /// The largest response body, after decompression.
        max_response_mb: integer(1, 2000) = 256,
        /// Where clones are kept. By default, `pz-github` in the user's cache folder.
        cache_dir: filled,
        /// After a fetch, the least recently used clones that no read holds are removed down to this size.
        cache_size_gb: integer(0, 1_000_000) = 10,
        /// Where relative paths start. pz sets it to the project's folder.
        base_dir: text,
    }
}

/// An error names the option, and never quotes it.
type Checked<T> = Result<T, String>;

impl ClientOptions {
    /// Finds all that is wrong with the options. If nothing is, it may still give a warning.
    pub fn validate(&self) -> Result<Option<&'static str>, Error> {
        Ok(self.resolve()?.warning())
    }

    /// The host that people know the server by, such as `github.com`.
    pub fn site(&self) -> Option<String> {
        self.api().ok().map(|api| api.site())
    }

    /// The same, with its port if that is unusual.
    pub fn server(&self) -> Option<String> {
        self.api().ok().map(|api| api.server())
    }

    pub(crate) fn resolve(&self) -> Result<ClientConfig, Error> {
        let (all, mut problems) = (self.with_defaults(), self.problems());
        let api = self.api().map_err(|it| problems.push(it));
        let credential = self.credential().map_err(|it| problems.push(it));
        let is_app = self.token.is_none() && self.app_id.is_none() && credential.is_err();
        problems.extend(self.key().err().filter(|_| is_app));
        let roots = self.roots().map_err(|it| problems.push(it));
        problems.sort_by_key(|problem| option_named_in(problem));
        let (Ok(api), Ok(credential), Ok(extra_roots), []) = (api, credential, roots, &*problems)
        else {
            return Err(Error::new(
                ErrorKind::InvalidConfig,
                "invalid connection config",
                problems,
            ));
        };
        let folder = self.cache_dir.as_ref().map(|folder| self.base().join(folder));
        Ok(ClientConfig {
            api,
            credential,
            extra_roots,
            timeout: Duration::from_secs(all.timeout_seconds.unwrap_or_default()),
            max_wait: Duration::from_secs(all.max_wait_seconds.unwrap_or_default()),
            reserve_requests: all.reserve_requests.unwrap_or_default(),
            concurrency: all.concurrency.unwrap_or_default() as usize,
            max_response_mb: all.max_response_mb.unwrap_or_default(),
            cache: Cache {
                folder: folder.or_else(|| Some(dirs::cache_dir()?.join("pz-github"))),
                most_bytes: all.cache_size_gb.unwrap_or_default() * 1_000_000_000,
            },
        })
    }

    fn api(&self) -> Checked<ApiUrl> {
        let url = self.url.as_deref().filter(|url| !url.is_empty());
        ApiUrl::parse(url.unwrap_or(ApiUrl::GITHUB)).map_err(|problem| format!("'url' {problem}"))
    }

    fn credential(&self) -> Checked<Credential> {
        let of_app = ["app_id", "private_key", "private_key_file", "installation_id"];
        match (&self.token, of_app.into_iter().find(|name| self.has(name))) {
            (None, None) => Ok(Credential::Anonymous),
            (None, Some(_)) => Ok(Credential::App(Box::new(self.app()?))),
            (Some(_), Some(other)) => {
                Err(format!("'token' and '{other}' are two ways to sign in; keep one"))
            }
            (Some(token), None) => match token.expose_secret().trim() {
                "" => Err("'token' must not be empty".to_owned()),
                text if text.bytes().all(|it| it.is_ascii_graphic()) => {
                    Ok(Credential::Token(text.into()))
                }
                _ => Err("'token' has a space or another character that no token has; give the \
                    token alone"
                    .to_owned()),
            },
        }
    }

    fn app(&self) -> Checked<App> {
        let id = self.app_id.clone().ok_or("'app_id' is needed to sign in as a GitHub App")?;
        let (name, text) = self.key()?;
        App::new(id, tidy_pem(&text).as_bytes(), self.installation_id).ok_or(format!(
            "'{name}' holds no unencrypted RSA key in PEM form; use the .pem file from the App's settings"
        ))
    }

    /// The option that it comes from, and its text.
    fn key(&self) -> Checked<(&'static str, String)> {
        Ok(match (&self.private_key, &self.private_key_file) {
            (Some(key), None) => ("private_key", key.expose_secret().to_owned()),
            (None, Some(path)) => ("private_key_file", self.file("private_key_file", path)?),
            _ => {
                let problem =
                    "'private_key' or 'private_key_file' is needed for an App, but not both";
                return Err(problem.to_owned());
            }
        })
    }

    fn roots(&self) -> Checked<Vec<CertificateDer<'static>>> {
        let Some(path) = &self.ca_file else { return Ok(Vec::new()) };
        let pem = tidy_pem(&self.file("ca_file", path)?);
        let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
        let roots = roots.ok().filter(|roots| !roots.is_empty());
        roots.ok_or("'ca_file' holds no certificate in PEM form".to_owned())
    }

    /// The path is not quoted back: it may be the key itself, given to the wrong option.
    fn file(&self, name: &str, path: impl AsRef<Path>) -> Checked<String> {
        let bytes = std::fs::read(self.base().join(path)).map_err(|error| {
            let start = std::path::absolute(self.base().join(".")).unwrap_or_default();
            format!(
                "'{name}' cannot be read: {error}; a relative path starts at {}",
                start.display()
            )
        })?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn base(&self) -> PathBuf {
        self.base_dir.clone().unwrap_or_default().into()
    }
}

/// The place of the option that a problem starts with. None, which sorts first, if it is unknown.
fn option_named_in(problem: &str) -> Option<usize> {
    let (name, _) = problem.strip_prefix('\'')?.split_once('\'')?;
    ClientOptions::SPECS.iter().position(|spec| spec.name == name)
}

/// Variables and YAML write line breaks out, indent them or fold them into spaces. The parser
/// needs only the markers on lines of their own.
fn tidy_pem(text: &str) -> String {
    let text = text.replace("\\n", "\n").replace("\\r", "");
    let tidy = |part: &str| match part.starts_with("BEGIN ") || part.starts_with("END ") {
        true => format!("-----{part}-----\n"),
        false => part.split_whitespace().collect::<String>() + "\n",
    };
    text.split("-----").map(tidy).collect()
}
