//! libpq's `sslmode`, `sslrootcert`, `sslcert` and `sslkey`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::Error::InvalidCertificate;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
};

use super::address::Parameters;
use crate::Result;
use crate::error::{Context, usage};

/// Takes those parameters out, and leaves an `sslmode` that says only whether to encrypt.
pub(super) fn configure(all: &mut Parameters, home: Option<&Path>) -> Result<ClientConfig> {
    let mut file = |name: &str, default: &str| {
        let default = home.map(|it| it.join(".postgresql").join(default)).filter(|it| it.exists());
        all.remove(name).map(PathBuf::from).or(default)
    };
    let roots = file("sslrootcert", "root.crt");
    let identity = (file("sslcert", "postgresql.crt"), file("sslkey", "postgresql.key"));
    let is_system = roots.as_deref() == Some(Path::new("system"));
    let is_socket = all.get("host").is_some_and(|it| it.split(',').all(|it| it.starts_with('/')));
    let mode =
        all.remove("sslmode").unwrap_or(if is_system { "verify-full" } else { "prefer" }.into());
    let encryption = match mode.as_str() {
        _ if is_socket => "disable",
        _ if is_system && mode != "verify-full" => {
            return Err(usage!("sslrootcert=system needs sslmode=verify-full"));
        }
        "verify-ca" | "verify-full" if roots.is_none() => {
            return Err(usage!(
                "sslmode={mode} needs certificates to trust; add sslrootcert=FILE or sslrootcert=system"
            ));
        }
        "disable" => "disable",
        "allow" | "prefer" => "prefer",
        "require" | "verify-ca" | "verify-full" => "require",
        _ => {
            return Err(usage!(
                "sslmode is disable, allow, prefer, require, verify-ca or verify-full"
            ));
        }
    };
    all.insert("sslmode".to_owned(), encryption.to_owned());

    let provider = crate::crypto();
    let verifier: Arc<dyn ServerCertVerifier> = match roots.filter(|_| encryption == "require") {
        Some(_) if is_system => Arc::new(
            rustls_platform_verifier::Verifier::new(provider.clone())
                .or_cannot("read", "the system's certificates")?,
        ),
        roots => Arc::new(Verifier {
            roots: roots.as_deref().map(certificates).transpose()?,
            checks_name: mode == "verify-full",
            algorithms: provider.signature_verification_algorithms,
        }),
    };
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder =
        builder.or_cannot("set up", "TLS")?.dangerous().with_custom_certificate_verifier(verifier);
    let mut config = match identity {
        (Some(chain), Some(key)) => {
            let secret = PrivateKeyDer::from_pem_file(&key).or_cannot("read", key.display())?;
            builder
                .with_client_auth_cert(certificates(&chain)?, secret)
                .or_cannot("use", key.display())?
        }
        (Some(_), None) => return Err(usage!("sslcert needs its key; add sslkey=FILE")),
        (None, _) => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(config)
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let all = CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let all = Some(all.or_cannot("read", file.display())?).filter(|all| !all.is_empty());
    all.ok_or("it holds no certificate in PEM").or_cannot("use", file.display())
}

#[derive(Debug)]
struct Verifier {
    /// Without them the connection is encrypted, and the server can be anyone.
    roots: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(own)?;
        if let Some(roots) = &self.roots {
            let mut store = RootCertStore::empty();
            store.add_parsable_certificates(roots.iter().cloned());
            let all = self.algorithms.all;
            match verify_server_cert_signed_by_trust_anchor(
                &parsed,
                &store,
                intermediates,
                now,
                all,
            ) {
                // Unlike libpq, the library objects to a root that is also the server's certificate.
                Err(InvalidCertificate(CertificateError::Other(_))) if roots.contains(own) => {}
                result => result?,
            }
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
