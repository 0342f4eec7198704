//! One HTTP exchange, with a bounded body. Redirects and retries are the session's.

use std::error::Error as _;
use std::io::{Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use flate2::bufread::GzDecoder;
use parking_lot::Mutex;
use reqwest::header::{
    ACCEPT, ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE, DATE, IF_NONE_MATCH,
};
use rustls::RootCertStore;
use rustls_platform_verifier::Verifier;
use secrecy::{ExposeSecret, SecretString};

use super::clock::Clock;
use super::{ClientConfig, Request, Response};
use crate::error::{Cause, Result};
use crate::time::Time;

/// Later versions drop `merge_commit_sha`. GitHub supports this one until March 2028.
const API_VERSION: &str = "2022-11-28";
const USER_AGENT: &str = concat!("pz-connector-github/", env!("CARGO_PKG_VERSION"));
/// How much room a body gets at first, whatever size it claims.
const MAX_ON_TRUST: usize = 4 << 20;
/// zlib's fast loop stops short of the end of its room.
const SLACK: usize = 512;

#[derive(Debug)]
pub(super) struct Transport {
    http: reqwest::Client,
    max_response_mb: u64,
    has_answered: AtomicBool,
    /// One for all responses. Its state is aligned, and glibc before 2.38 fails to use such memory
    /// again, which cost a sync of 3,000 repositories over 100 MB.
    gzip: Mutex<GzDecoder<Cursor<Vec<u8>>>>,
}

impl Transport {
    pub(super) fn new(config: &ClientConfig) -> Result<Self> {
        let tls = tls(config).map_err(|error| Cause::Unreachable(error.to_string()))?;
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(tls)
            .user_agent(USER_AGENT)
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .map_err(|error| Cause::Unreachable(describe(error)))?;
        let gzip = GzDecoder::new(Cursor::default()).into();
        Ok(Self { http, max_response_mb: config.max_response_mb, has_answered: false.into(), gzip })
    }

    /// Also gives the size of the body as it was sent. `on_head` sees the response before its body,
    /// which may never come.
    pub(super) async fn exchange(
        &self,
        request: &Request,
        bearer: Option<&SecretString>,
        timeout: Duration,
        clock: &Clock,
        on_head: impl FnOnce(&Response),
    ) -> Result<(Response, usize)> {
        let mut builder = (self.http.request(request.method.clone(), request.url.clone()))
            .header(ACCEPT, "application/vnd.github+json")
            .header(ACCEPT_ENCODING, "gzip")
            .header("x-github-api-version", API_VERSION)
            .timeout(timeout);
        if let Some(bearer) = bearer {
            builder = builder.bearer_auth(bearer.expose_secret());
        }
        if let Some(query) = &request.query {
            builder = builder.header(CONTENT_TYPE, "application/json").body(query.clone());
        }
        if let Some(etag) = &request.etag {
            builder = builder.header(IF_NONE_MATCH, etag);
        }
        let mut response = builder.send().await.map_err(|error| self.failed(error))?;
        self.has_answered.store(true, Ordering::Relaxed);
        let headers = std::mem::take(response.headers_mut());
        let date = headers.get(DATE).and_then(|date| Time::from_http_date(date.to_str().ok()?));
        let date = date.inspect(|date| clock.set(*date)).unwrap_or_else(|| clock.now());
        let status = response.status().as_u16();
        let head =
            Response { url: request.url.clone(), status, body: String::new(), headers, date };
        on_head(&head);

        let claimed = response.content_length().unwrap_or_default();
        let mut body = Vec::with_capacity(claimed.min(MAX_ON_TRUST as u64) as usize);
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failed(error))? {
            self.check_size(body.len() + chunk.len())?;
            body.extend_from_slice(&chunk);
        }
        let wire_bytes = body.len();
        // Inflated here and not by reqwest, which would hide the size on the wire.
        if wire_bytes > 0 && head.header(CONTENT_ENCODING.as_str()) == Some("gzip") {
            body = self.inflate(body)?;
        }
        let body = String::from_utf8(body)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok((Response { body, ..head }, wire_bytes))
    }

    /// gzip ends with the inflated size. With that much room, the output is never moved.
    fn inflate(&self, packed: Vec<u8>) -> Result<Vec<u8>> {
        let claimed = packed.last_chunk().map_or(0, |size| u32::from_le_bytes(*size));
        let mut body = Vec::with_capacity((claimed as usize).min(MAX_ON_TRUST) + SLACK);
        let mut gzip = self.gzip.lock();
        gzip.reset(Cursor::new(packed));
        let result = gzip.by_ref().take((self.max_response_mb << 20) + 1).read_to_end(&mut body);
        *gzip.get_mut() = Cursor::default();
        self.check_size(body.len())?;
        result.map(|_| body).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Cause::Garbled("the compressed body is cut short".into()),
            _ => Cause::Garbled(error.to_string()),
        })
    }

    fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes as u64 > self.max_response_mb << 20 {
            return Err(Cause::TooLarge { megabytes: self.max_response_mb });
        }
        Ok(())
    }

    fn failed(&self, error: reqwest::Error) -> Cause {
        if error.is_connect() && !self.has_answered.load(Ordering::Relaxed) {
            Cause::Unreachable(describe(error))
        } else {
            Cause::Interrupted(describe(error))
        }
    }
}

/// Names its crypto provider, so that none has to be installed for the whole process.
fn tls(config: &ClientConfig) -> Result<rustls::ClientConfig, rustls::Error> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is small and builds anywhere"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let builder = rustls::ClientConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?;
    // Loading the system's roots takes longer than all the rest of starting up.
    if !config.api.is_encrypted() {
        return Ok(builder.with_root_certificates(RootCertStore::empty()).with_no_client_auth());
    }
    let verifier = Verifier::new_with_extra_roots(config.extra_roots.clone(), provider)?;
    Ok(builder
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

/// reqwest's own text says only that sending failed; the cause is further down.
fn describe(error: reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let cause = causes.last().map(|cause| format!(": {cause}")).unwrap_or_default();
    format!("{}{cause}", error.without_url())
}
