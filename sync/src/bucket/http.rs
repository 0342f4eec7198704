//! The HTTP client behind `object_store`, with the TLS that requests to GitHub have.

use std::sync::Arc;
use std::time::Duration;

use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::{ClientConfigKey, ClientOptions};
use rustls::{ClientConfig, RootCertStore};

/// No request carries more than a few megabytes.
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub(super) struct Connector;

#[derive(Debug)]
struct Service(reqwest::Client);

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let failed = |source| object_store::Error::Generic { store: "HTTP", source };
        // It is short for a metadata service, which most machines do not have.
        let patience = options.get_config_value(&ClientConfigKey::ConnectTimeout);
        let patience = patience.and_then(|it| humantime::parse_duration(&it).ok());
        let client = reqwest::Client::builder()
            .tls_backend_preconfigured(tls().map_err(|it| failed(it.into()))?)
            .user_agent(concat!("pz-github/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(patience.unwrap_or(TIMEOUT))
            .timeout(TIMEOUT);
        Ok(HttpClient::new(Service(client.build().map_err(|it| failed(it.into()))?)))
    }
}

#[async_trait::async_trait]
impl HttpService for Service {
    /// Reads the whole answer, so that one that breaks off is asked for again.
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let request = request.map(reqwest::Body::wrap).try_into().map_err(classified)?;
        let answer = self.0.execute(request).await.map_err(classified)?;
        let (status, headers) = (answer.status(), answer.headers().clone());
        let mut response = HttpResponse::new(answer.bytes().await.map_err(classified)?.into());
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}

/// Every request of ours may be repeated, a commit too.
fn classified(error: reqwest::Error) -> HttpError {
    let kind =
        if error.is_builder() { HttpErrorKind::InvalidRequest } else { HttpErrorKind::Request };
    HttpError::new(kind, error.without_url())
}

fn tls() -> Result<ClientConfig, rustls::Error> {
    let builder = ClientConfig::builder_with_provider(crate::crypto())
        .with_safe_default_protocol_versions()?;
    let builder = match rustls_platform_verifier::Verifier::new(crate::crypto()) {
        Ok(verifier) => builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)),
        // A machine without certificates trusts nobody, and can still reach a store over HTTP.
        Err(_) => builder.with_root_certificates(RootCertStore::empty()),
    };
    Ok(builder.with_no_client_auth())
}
