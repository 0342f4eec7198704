//! Keys made at test time, so that none is committed.

use std::error::Error;
use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use ring::signature::RsaKeyPair;
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::pki_types::pem::PemObject;
use tokio_rustls::TlsAcceptor;

/// The RSA key of a GitHub App.
#[derive(Clone, Debug)]
pub struct AppKey {
    /// `BEGIN RSA PRIVATE KEY`, the form in which GitHub hands keys out.
    pub pkcs1_pem: String,
    /// `BEGIN PRIVATE KEY`.
    pub pkcs8_pem: String,
    pub public_der: Vec<u8>,
}

impl AppKey {
    /// Runs the `openssl` command, since ring cannot make RSA keys. It takes a tenth of a second
    /// or more, so share the result among tests.
    pub fn generate() -> io::Result<Self> {
        let pkcs8_pem =
            openssl(&["genpkey", "-algorithm", "RSA", "-pkeyopt", "rsa_keygen_bits:2048"], "")?;
        // Before OpenSSL 3, and in LibreSSL, PKCS#1 is the default and the flag is unknown.
        let pkcs1_pem = openssl(&["rsa", "-traditional"], &pkcs8_pem)
            .or_else(|_| openssl(&["rsa"], &pkcs8_pem))?;
        let der =
            PrivatePkcs8KeyDer::from_pem_slice(pkcs8_pem.as_bytes()).map_err(io::Error::other)?;
        let pair = RsaKeyPair::from_pkcs8(der.secret_pkcs8_der())
            .map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { pkcs1_pem, pkcs8_pem, public_der: pair.public().as_ref().into() })
    }
}

fn openssl(arguments: &[&str], input: &str) -> io::Result<String> {
    let mut child = Command::new("openssl")
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| io::Error::new(error.kind(), format!("cannot run openssl: {error}")))?;
    let written = child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!(
            "openssl: {}",
            String::from_utf8_lossy(&output.stderr)
        )));
    }
    written?;
    String::from_utf8(output.stdout).map_err(io::Error::other)
}

/// TLS for the loopback address, and the PEM of the new authority that vouches for it.
#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds without cmake")]
pub(crate) fn tls_identity() -> Result<(TlsAcceptor, String), Box<dyn Error + Send + Sync>> {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority.distinguished_name.push(DnType::CommonName, "fake-github test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate()?)?;

    let key = KeyPair::generate()?;
    let certificate = CertificateParams::new(["127.0.0.1".into(), "localhost".into()])?
        .signed_by(&key, &authority)?;
    let config =
        ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(
                vec![certificate.into()],
                PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
            )?;
    Ok((Arc::new(config).into(), authority.pem()))
}
