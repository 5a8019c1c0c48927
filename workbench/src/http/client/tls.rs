//! TLS as test deployments have it: a private authority, a self-signed certificate, a client certificate.

use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, ClientConnection, DigitallySignedStruct, Error, RootCertStore,
    SignatureScheme,
};
use x509_cert::der::Decode as _;
use x509_cert::ext::pkix::SubjectAltName;

use crate::http::socket::Socket;
use crate::support::text::without_bom;

pub(crate) struct Tls {
    config: Arc<ClientConfig>,
    name: ServerName<'static>,
}

/// A client's certificates, its own first, and its key.
pub(crate) type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

/// The certificates of a PEM file.
pub(crate) fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, &'static str> {
    let mut all = Vec::from_iter(CertificateDer::pem_slice_iter(without_bom(pem)).flatten());
    all.retain(|der| x509_cert::Certificate::from_der(der).is_ok());
    if all.is_empty() {
        return Err("expected a PEM certificate, `-----BEGIN CERTIFICATE-----`");
    }
    Ok(all)
}

/// The first private key of a PEM file.
pub(crate) fn private_key(pem: &[u8]) -> Result<PrivateKeyDer<'static>, &'static str> {
    PrivateKeyDer::from_pem_slice(without_bom(pem)).map_err(|_| {
        "expected the certificate's private key as PEM, not encrypted; --cert-key names its file"
    })
}

impl Tls {
    /// Trusts the `given` certificates, or else the system's.
    pub fn new(
        host: &str,
        given: Option<Vec<CertificateDer<'static>>>,
        identity: Option<Identity>,
    ) -> Result<Self, String> {
        // Test requests need no post-quantum key exchange, whose provider takes minutes to build.
        #[expect(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(
            given.clone().unwrap_or_else(|| rustls_native_certs::load_native_certs().certs),
        );
        let by_chain = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .map_err(|_| "no certificate is trusted; give one to --ca-file")?;
        let trust = Trust { given: given.unwrap_or_default(), by_chain };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(|error| error.to_string())?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(trust));
        let mut config = match identity {
            Some((chain, key)) => builder
                .with_client_auth_cert(chain, key)
                .map_err(|error| format!("--cert cannot be used with that key: {error}"))?,
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".into()];
        let name = ServerName::try_from(host.to_owned()).map_err(|error| error.to_string())?;
        Ok(Self { config: Arc::new(config), name })
    }

    pub(super) fn shake_hands(&self, socket: &mut Socket) -> Result<ClientConnection, String> {
        let mut session = ClientConnection::new(Arc::clone(&self.config), self.name.clone())
            .map_err(|error| error.to_string())?;
        while session.is_handshaking() {
            session.complete_io(socket).map_err(|error| failure_in_words(&error))?;
        }
        Ok(session)
    }
}

fn failure_in_words(error: &io::Error) -> String {
    use CertificateError::{NotValidForName, NotValidForNameContext, Other, UnknownIssuer};
    let mend = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. })) => {
            ". Give --endpoint the name in the certificate, and --resolve the address"
        }
        Some(Error::InvalidCertificate(UnknownIssuer | Other(_))) => {
            ". Give --ca-file the server's self-signed certificate, or that of its authority"
        }
        Some(Error::InvalidMessage(_)) => ". If the server has no TLS, use http://",
        Some(Error::AlertReceived(_)) => ". If it wants a client certificate, give --cert",
        _ => "",
    };
    format!("the TLS handshake failed: {error}{mend}")
}

/// `openssl req -x509` marks its certificate as an authority's, and webpki lets no server present
/// such a one. So a certificate that the user gave is trusted as it is, for its names and time.
#[derive(Debug)]
struct Trust {
    given: Vec<CertificateDer<'static>>,
    by_chain: Arc<WebPkiServerVerifier>,
}

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if !self.given.iter().any(|given| given == own) {
            return self.by_chain.verify_server_cert(own, intermediates, name, ocsp, now);
        }
        let certificate =
            x509_cert::Certificate::from_der(own).map_err(|_| CertificateError::BadEncoding)?;
        let content = certificate.tbs_certificate();
        let validity = content.validity();
        if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet.into());
        } else if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired.into());
        }
        // As in curl, the common name counts where there is no other: `-subj /CN=localhost`.
        let common_name = content.subject().common_name().ok().flatten();
        let is_named = matches!(content.get_extension::<SubjectAltName>(), Ok(None))
            && common_name
                .is_some_and(|common| common.value().eq_ignore_ascii_case(&name.to_str()));
        if !is_named {
            verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.by_chain.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.by_chain.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.by_chain.supported_verify_schemes()
    }
}
