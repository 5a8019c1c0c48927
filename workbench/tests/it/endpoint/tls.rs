//! Private authorities, self-signed certificates and client certificates. The files are in `tests/tls`.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use super::*;
use crate::{Run, in_repository};

fn file(name: &str) -> String {
    in_repository(&format!("workbench/tests/tls/{name}.pem"))
}

fn server(certificate: &str, wants_client: bool) -> Mock {
    let read = |name| CertificateDer::from_pem_file(file(name)).unwrap();
    #[expect(deprecated)]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut roots = RootCertStore::empty();
    roots.add(read("client")).unwrap();
    let clients = match wants_client {
        true => WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .unwrap(),
        false => WebPkiClientVerifier::no_client_auth(),
    };
    let key = PrivateKeyDer::from_pem_file(file("server-key")).unwrap();
    let builder = ServerConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let config =
        builder.with_client_cert_verifier(clients).with_single_cert(vec![read(certificate)], key);
    Mock::with(Some(Arc::new(config.unwrap())), "", Arc::new(faithful))
}

/// A run that knows the mock as `host`. Each flag is followed by the name of its file.
fn run(mock: &Mock, host: &str, files: &[(&str, &str)]) -> Run {
    let port = mock.url.rsplit(':').next().unwrap();
    let place = format!("--endpoint https://{host}:{port} --resolve {host}:{port}:127.0.0.1");
    let files = Vec::from_iter(files.iter().map(|(flag, name)| format!("{flag}={}", file(name))));
    let files = Vec::from_iter(files.iter().map(String::as_str));
    Scratch::new().run(&format!("diff --cases 20 {place}"), &files)
}

#[test]
fn a_certificate_needs_a_trusted_authority() {
    let mock = server("server", false);
    assert!(matches!(run(&mock, "127.0.0.1", &[]).says("--ca-file").status, Some(2 | 3)));
    run(&mock, "127.0.0.1", &[("--ca-file", "server-key")]).exits(2).says("key.pem: expected");
    run(&mock, "shop.example", &[("--ca-file", "authority")]).exits(3).says("--resolve");
    assert!(mock.seen.lock().unwrap().is_empty());
    run(&mock, "127.0.0.1", &[("--ca-file", "authority")]).exits(0);
}

#[test]
fn a_self_signed_certificate_is_trusted_for_its_name_and_time() {
    let (mock, own) = (server("self-signed", false), [("--ca-file", "self-signed")]);
    run(&mock, "other.example", &own).exits(3).says("not valid for name");
    run(&mock, "shop.example", &[("--ca-file", "authority")]).exits(3).says("--ca-file");
    assert!(mock.seen.lock().unwrap().is_empty());
    run(&mock, "shop.example", &own).exits(0);
    assert!(mock.seen.lock().unwrap()[0].field("host").unwrap().starts_with("shop.example:"));
    let expired = server("expired", false);
    run(&expired, "shop.example", &[("--ca-file", "expired")]).exits(3).says("Expired");
}

#[test]
fn a_client_certificate_is_presented() {
    let (mock, trust) = (server("server", true), ("--ca-file", "authority"));
    let with = |more: &[_]| run(&mock, "127.0.0.1", &[&[trust], more].concat());
    with(&[]).exits(3).says("--cert");
    with(&[("--cert", "client")]).exits(2).says("--cert-key");
    with(&[("--cert", "client"), ("--cert-key", "server-key")]).exits(2).says("with that key");
    with(&[("--cert", "client"), ("--cert-key", "client-key")]).exits(0);
}
