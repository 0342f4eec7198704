//! The connection's options.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::{Map, Value};

use super::{Form, Given, LARGEST_EXACT, Setting, integer, setting};
use crate::git::Cache;
use crate::github::{ApiUrl, App, Credential, Settings};

const DAY: u64 = 24 * 60 * 60;

const URL: Setting = setting(
    "url",
    Form::Text,
    "The API's address: `https://api.github.com` by default, `https://HOST/api/v3` for Enterprise \
     Server, or `https://NAME.ghe.com`. Proxies come from `HTTPS_PROXY` and `NO_PROXY`.",
);
const TOKEN: Setting = setting(
    "token",
    Form::Text,
    "An access token. Without a token or an App, GitHub allows 60 requests an hour.",
);
const APP_ID: Setting =
    setting("app_id", Form::Text, "Sign in as the GitHub App with this id or client id.");
const PRIVATE_KEY: Setting = setting(
    "private_key",
    Form::Text,
    "The App's key as PEM text, PKCS#1 or PKCS#8. Line breaks may be written as `\\n`.",
);
const PRIVATE_KEY_FILE: Setting =
    setting("private_key_file", Form::Text, "A file that holds the App's key.");
const INSTALLATION_ID: Setting = setting(
    "installation_id",
    integer(1, LARGEST_EXACT, None),
    "The App's installation. If left out, it is found for each owner.",
);
const CA_FILE: Setting =
    setting("ca_file", Form::Text, "PEM certificates to trust besides the system's roots.");
const TIMEOUT: Setting = setting(
    "timeout_seconds",
    integer(1, DAY, Some(100)),
    "How long one request may take, with its body.",
);
const MAX_WAIT: Setting = setting(
    "max_wait_seconds",
    integer(0, 7 * DAY, Some(3900)),
    "The longest single wait for a rate limit. 0 also turns retries off, and leaves both to the \
     host.",
);
const RESERVE: Setting = setting(
    "reserve_requests",
    integer(0, LARGEST_EXACT, Some(0)),
    "Requests of each hour's budget to leave for other users of the credential.",
);
const CONCURRENCY: Setting = setting(
    "concurrency",
    integer(1, 16, Some(2)),
    "Requests in flight on the connection. The pages of one list are always read in turn.",
);
const MAX_RESPONSE: Setting = setting(
    "max_response_mb",
    integer(1, 2000, Some(256)),
    "The largest response body, after decompression.",
);
const CACHE_DIR: Setting = setting(
    "cache_dir",
    Form::Text,
    "Where clones are kept. By default, `pz-github` in the user's cache folder.",
);
const CACHE_SIZE: Setting = setting(
    "cache_size_gb",
    integer(0, 1_000_000, Some(10)),
    "After a fetch, the least recently used clones that no read holds are removed down to this size.",
);
const BASE_DIR: Setting = setting(
    "base_dir",
    Form::Text,
    "Where relative paths start. pz sets it to the project's folder.",
);

pub(in crate::connector) const SETTINGS: &[&Setting] = &[
    &URL,
    &TOKEN,
    &APP_ID,
    &PRIVATE_KEY,
    &PRIVATE_KEY_FILE,
    &INSTALLATION_ID,
    &CA_FILE,
    &TIMEOUT,
    &MAX_WAIT,
    &RESERVE,
    &CONCURRENCY,
    &MAX_RESPONSE,
    &CACHE_DIR,
    &CACHE_SIZE,
    &BASE_DIR,
];

pub(in crate::connector) fn parse(values: &Map<String, Value>) -> Result<Settings, Vec<String>> {
    let mut given = Given::new(values, SETTINGS, "connection key", "known keys");
    let base_dir = PathBuf::from(given.text(&BASE_DIR).unwrap_or_default());
    let url = given.text(&URL).filter(|url| !url.is_empty());
    let api = ApiUrl::parse(url.as_deref().unwrap_or(ApiUrl::GITHUB));
    let api = api.map_or_else(|problem| given.refuse(&URL, problem), Some);
    let credential = credential(&mut given, &base_dir);
    let extra_roots = roots(&mut given, &base_dir).unwrap_or_default();
    let timeout = Duration::from_secs(given.number(&TIMEOUT));
    let max_wait = Duration::from_secs(given.number(&MAX_WAIT));
    let reserve_requests = given.number(&RESERVE);
    let concurrency = given.number(&CONCURRENCY) as usize;
    let max_response_mb = given.number(&MAX_RESPONSE);
    let folder = given.filled_text(&CACHE_DIR).map(|folder| base_dir.join(folder));
    let cache = Cache {
        folder: folder.or_else(|| Some(dirs::cache_dir()?.join("pz-github"))),
        most_bytes: given.number(&CACHE_SIZE) * 1_000_000_000,
    };
    match api.zip(credential) {
        Some((api, credential)) if given.problems.is_empty() => Ok(Settings {
            api,
            credential,
            extra_roots,
            timeout,
            max_wait,
            reserve_requests,
            concurrency,
            max_response_mb,
            cache,
        }),
        _ => Err(given.problems),
    }
}

pub(in crate::connector) fn warning(settings: &Settings) -> Option<String> {
    let is_exposed = !settings.credential.is_anonymous()
        && !settings.api.is_encrypted()
        && !settings.api.is_local();
    is_exposed.then(|| "'url' is http, so the credential travels unencrypted; use https".to_owned())
}

fn credential(given: &mut Given<'_>, base_dir: &Path) -> Option<Credential> {
    let app_settings = [&APP_ID, &PRIVATE_KEY, &PRIVATE_KEY_FILE, &INSTALLATION_ID];
    let app_setting = app_settings.into_iter().find(|setting| given.has(setting));
    match (given.has(&TOKEN), app_setting) {
        (false, None) => Some(Credential::Anonymous),
        (false, Some(_)) => app(given, base_dir).map(|app| Credential::App(Box::new(app))),
        (true, Some(other)) => given
            .refuse(&TOKEN, format_args!("and '{}' are two ways to sign in; keep one", other.name)),
        (true, None) => {
            let token = given.filled_text(&TOKEN)?;
            if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
                let problem =
                    "has a space or another character that no token has; give the token alone";
                return given.refuse(&TOKEN, problem);
            }
            Some(Credential::Token(token.into()))
        }
    }
}

fn app(given: &mut Given<'_>, base_dir: &Path) -> Option<App> {
    let id = if given.has(&APP_ID) {
        given.filled_text(&APP_ID)
    } else {
        given.refuse(&APP_ID, "is needed to sign in as a GitHub App")
    };
    let installation_id = given.integer(&INSTALLATION_ID);
    let (setting, text) = match (given.has(&PRIVATE_KEY), given.has(&PRIVATE_KEY_FILE)) {
        (true, false) => (&PRIVATE_KEY, given.filled_text(&PRIVATE_KEY)?),
        (false, true) => (&PRIVATE_KEY_FILE, file(given, &PRIVATE_KEY_FILE, base_dir)?),
        _ => {
            return given
                .refuse(&PRIVATE_KEY, "or 'private_key_file' is needed for an App, but not both");
        }
    };
    let app = App::new(id.clone().unwrap_or_default(), tidy_pem(&text).as_bytes(), installation_id);
    let problem =
        "holds no unencrypted RSA key in PEM form; use the .pem file from the App's settings";
    app.or_else(|| given.refuse(setting, problem)).filter(|_| id.is_some())
}

fn roots(given: &mut Given<'_>, base_dir: &Path) -> Option<Vec<CertificateDer<'static>>> {
    let pem = tidy_pem(&file(given, &CA_FILE, base_dir)?);
    let roots: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    (roots.ok().filter(|roots| !roots.is_empty()))
        .or_else(|| given.refuse(&CA_FILE, "holds no certificate in PEM form"))
}

/// The path is not quoted back: it may be the key itself, given to the wrong option.
fn file(given: &mut Given<'_>, setting: &Setting, base_dir: &Path) -> Option<String> {
    let path = base_dir.join(given.filled_text(setting)?);
    match std::fs::read(path) {
        Ok(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        Err(error) => {
            let start = std::path::absolute(base_dir.join(".")).unwrap_or_default();
            let start = start.display();
            given.refuse(
                setting,
                format_args!("cannot be read: {error}; a relative path starts at {start}"),
            )
        }
    }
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
