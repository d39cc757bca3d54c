//! The operator's `[sign_in]` table, checked as it is read.

use jsonwebtoken::DecodingKey;
use openidconnect::IssuerUrl;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use url::Url;

/// The size of the smallest hash that a secret signs with.
const MIN_SECRET_BYTES: usize = 32;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SignInSettings {
    /// Whether every request comes through a proxy that adds its client to `X-Forwarded-For`.
    pub(crate) behind_proxy: bool,
    pub(crate) oidc: Option<Oidc>,
    pub(crate) jwt: Option<Jwt>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Oidc {
    #[serde(default = "default_name")]
    pub name: String,
    pub issuer: Secure,
    pub client_id: String,
    pub client_secret: SecretString,
}

fn default_name() -> String {
    "single sign-on".into()
}

/// An address that keys can be trusted from, spelled as it was written: to a provider a last slash matters.
#[derive(Deserialize)]
#[serde(try_from = "IssuerUrl")]
pub(crate) struct Secure(pub IssuerUrl);

impl TryFrom<IssuerUrl> for Secure {
    type Error = &'static str;

    fn try_from(written: IssuerUrl) -> Result<Self, Self::Error> {
        if is_secure(written.url()) { Ok(Self(written)) } else { Err("It must start with https://.") }
    }
}

pub(super) fn is_secure(url: &Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

pub(super) fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| workstead_core::host::is_loopback(&host))
}

#[derive(Deserialize)]
#[serde(try_from = "WrittenJwt")]
pub(crate) struct Jwt {
    pub issuer: String,
    pub audience: String,
    pub org_claim: String,
    pub keys: Keys,
}

pub(crate) enum Keys {
    Given(DecodingKey),
    Published(Url),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenJwt {
    issuer: String,
    audience: String,
    org_claim: Option<String>,
    secret: Option<SecretString>,
    public_key: Option<String>,
    jwks_url: Option<Secure>,
}

impl TryFrom<WrittenJwt> for Jwt {
    type Error = String;

    fn try_from(written: WrittenJwt) -> Result<Self, String> {
        let WrittenJwt { issuer, audience, org_claim, secret, public_key, jwks_url } = written;
        let keys = match (secret, public_key, jwks_url) {
            (Some(secret), None, None) => Some(secret.expose_secret().as_bytes())
                .filter(|secret| secret.len() >= MIN_SECRET_BYTES)
                .and_then(|secret| DecodingKey::from_secret(secret).ok())
                .map(Keys::Given)
                .ok_or_else(|| format!("`secret` needs at least {MIN_SECRET_BYTES} bytes."))?,
            (None, Some(pem), None) => DecodingKey::from_rsa_pem(pem.as_bytes())
                .or_else(|_| DecodingKey::from_ec_pem(pem.as_bytes()))
                .or_else(|_| DecodingKey::from_ed_pem(pem.as_bytes()))
                .map(Keys::Given)
                .map_err(|_| "`public_key` must be the text of an RSA, EC or Ed25519 public key, in PEM.")?,
            (None, None, Some(Secure(address))) => Keys::Published(address.url().clone()),
            _ => return Err("Give exactly one of `secret`, `public_key` and `jwks_url`.".into()),
        };
        Ok(Self { issuer, audience, org_claim: org_claim.unwrap_or_else(|| "org".into()), keys })
    }
}
