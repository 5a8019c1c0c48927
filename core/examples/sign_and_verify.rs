//! Signs a request with Ed25519 and verifies it as a server would.
//!
//! `cargo run -p sigdiff-core --features http --example sign_and_verify`

use std::error::Error;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use http::{Request, Uri, header};
use sigdiff_core::base::Builder;
use sigdiff_core::{Profile, token};

const PROFILE: Profile = Profile::Adcp32;

fn main() -> Result<(), Box<dyn Error>> {
    // A real key comes from a key store.
    let key = SigningKey::from_bytes(&[7; 32]);
    let mut request = Request::post("https://Seller.example:443/adcp/./buy").body(())?;
    sign(&mut request, &key)?;

    // On the wire the URL is split into a target and a `Host`, and spelled differently.
    *request.uri_mut() = Uri::from_static("/adcp/buy");
    request.headers_mut().insert(header::HOST, "seller.example".parse()?);
    println!("{}\n\nverified", verify(&request, &key.verifying_key())?);

    *request.uri_mut() = Uri::from_static("/adcp/cancel");
    let refusal = verify(&request, &key.verifying_key()).err().ok_or("a changed path verified")?;
    println!("with another path: {refusal}");
    Ok(())
}

fn sign(request: &mut Request<()>, key: &SigningKey) -> Result<(), Box<dyn Error>> {
    let mut builder = Builder::new(PROFILE);
    let params = r#"("@method" "@target-uri" "@authority");created=1700000000;keyid="demo""#;
    let base = builder.for_signer(request, params)?;

    let mut signature = String::from("sig1=:");
    token::encode(&key.sign(base.as_str().as_bytes()).to_bytes(), PROFILE, &mut signature);
    signature.push(':');
    let input = format!("sig1={}", base.signature_params());
    request.headers_mut().insert("signature-input", input.parse()?);
    request.headers_mut().insert("signature", signature.parse()?);
    Ok(())
}

/// Returns the base that verified. A real verifier also checks `created`, `expires` and `nonce`.
fn verify(request: &Request<()>, key: &VerifyingKey) -> Result<String, Box<dyn Error>> {
    let mut builder = Builder::new(PROFILE);
    let received = builder.for_verifier(request, None)?;
    let base = received.base();
    if !base.covers("@target-uri") || base.string_param("keyid").as_deref() != Some("demo") {
        return Err("the signature does not meet the policy".into());
    }
    key.verify_strict(base.as_str().as_bytes(), &Signature::from_slice(received.signature())?)?;
    Ok(base.as_str().to_owned())
}

#[test]
fn verifies_the_signed_request_and_no_other() {
    main().unwrap();
}
