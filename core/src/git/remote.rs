//! The repository on GitHub: its refs, and fetching from it.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use rustls::pki_types::CertificateDer;
use secrecy::{ExposeSecret, SecretString};
use tempfile::{NamedTempFile, TempPath};
use url::Url;

use super::process::{NOWHERE, Output, Process, git};
use super::{Cache, Id, Repository, failure};
use crate::error::{Cause, Result};

const PROGRESS_EVERY: Duration = Duration::from_secs(5);
const CONFIGURATION: [(&str, &str); 9] = [
    ("protocol.allow", "never"),
    ("protocol.https.allow", "always"),
    ("protocol.http.allow", "always"),
    // The one in which a commit can be asked for by id.
    ("protocol.version", "2"),
    // The credential would go along.
    ("http.followRedirects", "false"),
    ("http.lowSpeedLimit", "1"),
    // Loose objects could leave a commit without its files after a kill.
    ("fetch.unpackLimit", "1"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
];

#[derive(Debug)]
pub(crate) struct Remote {
    url: Url,
    /// A transfer that is silent for this long has failed.
    stall: Duration,
    /// Closed, since Windows would not let git open it beside a writer.
    roots: Option<TempPath>,
}

/// Commits by the full name of a ref, which need not be UTF-8.
#[derive(Debug, Default)]
pub(crate) struct Refs(BTreeMap<Vec<u8>, Id>);

impl Remote {
    pub(crate) fn new(url: Url, stall: Duration, roots: &[CertificateDer<'_>]) -> Result<Self> {
        let write = || {
            let mut file = NamedTempFile::new()?;
            for root in roots {
                let lines: Vec<_> = root.chunks(48).map(|line| BASE64.encode(line)).collect();
                let body = lines.join("\n");
                writeln!(file, "-----BEGIN CERTIFICATE-----\n{body}\n-----END CERTIFICATE-----")?;
            }
            Ok(file.into_temp_path())
        };
        let roots = (!roots.is_empty()).then(write).transpose().map_err(failure::temporary_file)?;
        Ok(Self { url, stall, roots })
    }

    /// Needs no clone. It also proves that the credential may read what a clone holds.
    pub(crate) async fn refs(&self, basic: Option<SecretString>, with_tags: bool) -> Result<Refs> {
        let mut command = git(NOWHERE);
        command.args(["ls-remote", "--heads"]).args(with_tags.then_some("--tags"));
        match Refs::read(Process::start(self.aimed(command, basic))?).await {
            // There is no clone to blame.
            Err(Cause::DamagedClone(said)) => Err(Cause::Interrupted(format!("git: {said}"))),
            result => result,
        }
    }

    /// Brings those of `commits` that the clone lacks, with all that they reach. Asking by id
    /// gets exactly what the refs or the API named, even if a push has come since.
    pub(crate) async fn fetch(
        &self,
        basic: Option<SecretString>,
        commits: &[Id],
        (repository, cache): (&Repository, &Cache),
        report: impl Fn(&str),
    ) -> Result<()> {
        let lock = repository.entry.lock_for_writing().await?;
        let lacking = repository.missing(commits).await?;
        if lacking.is_empty() {
            return Ok(());
        }
        // The refs tell the server, next time, what it need not send.
        let refspecs = lacking.iter().map(|id| format!("+{id}:refs/fetched/{id}"));
        let fetch = ["fetch", "--stdin", "--progress", "--no-tags", "--no-write-fetch-head"];
        let mut command = repository.fed(&fetch, refspecs)?;
        // So that a git which outlives a killed host, as on Unix, keeps the lock. It writes nothing.
        command
            .arg("--no-recurse-submodules")
            .stdout(repository.entry.checked(lock.0.try_clone())?);
        let (process, mut output) = Process::start_for_progress(self.aimed(command, basic))?;

        let (mut complaint, mut reported) = (String::new(), None::<Instant>);
        while let Some(text) = output.text(b'\r').await? {
            for line in text.lines().map(str::trim) {
                let is_progress = line.contains("% (") || line.contains(" objects: ");
                if is_progress && reported.is_none_or(|at| at.elapsed() >= PROGRESS_EVERY) {
                    report(line);
                    reported = Some(Instant::now());
                } else if !is_progress && !line.starts_with('*') && complaint.len() < 1500 {
                    complaint.extend([line, " "]);
                }
            }
        }
        process.finish(&complaint).await?;
        repository.tidy().await?;
        cache.trim().await
    }

    /// The credential goes in the environment, which other users cannot read.
    fn aimed(&self, mut command: Command, basic: Option<SecretString>) -> Command {
        let mut pairs = CONFIGURATION.map(|(key, value)| (key.to_owned(), value.into())).to_vec();
        let mut set = |key: &str, value: std::ffi::OsString| pairs.push((key.to_owned(), value));
        set("http.lowSpeedTime", self.stall.as_secs().to_string().into());
        if cfg!(windows) {
            // The system's roots, which git would otherwise learn of from its own configuration.
            set("http.sslBackend", "schannel".into());
            set("http.schannelUseSSLCAInfo", self.roots.is_some().to_string().into());
            set("core.longPaths", "true".into());
        }
        if let Some(roots) = &self.roots {
            set("http.sslCAInfo", roots.into());
        }
        if let Some(basic) = basic {
            let header = format!("Authorization: Basic {}", basic.expose_secret());
            set(&format!("http.{}.extraHeader", self.url), header.into());
        }
        command.env("GIT_CONFIG_COUNT", pairs.len().to_string());
        for (index, (key, value)) in pairs.into_iter().enumerate() {
            command.env(format!("GIT_CONFIG_KEY_{index}"), key);
            command.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        command.args(["--", self.url.as_str()]);
        command
    }
}

impl Refs {
    async fn read(mut output: Output) -> Result<Self> {
        let mut refs = Self::default();
        while let Some(id) = output.bytes(b'\t').await? {
            let name = output.bytes(b'\n').await?.unwrap_or_default();
            // What an annotated tag points at follows the tag itself.
            let name = name.strip_suffix(b"^{}").unwrap_or(&name).to_vec();
            refs.0.extend(Id::parse(id).map(|id| (name, id)));
        }
        Ok(refs)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn branches(&self) -> impl Iterator<Item = Id> {
        self.0.iter().filter(|(name, _)| name.starts_with(b"refs/heads/")).map(|(_, id)| *id)
    }

    /// A branch goes before a tag of the same name.
    pub(crate) fn find(&self, name: &str) -> Option<Id> {
        let prefixes = ["refs/heads/", "refs/tags/", "refs/", ""];
        prefixes.iter().find_map(|it| self.0.get(format!("{it}{name}").as_bytes()).copied())
    }
}
