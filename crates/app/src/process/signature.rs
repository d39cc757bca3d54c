//! Telling that a webhook's sender has its secret, in either of the two common ways.

use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use crate::{Error, ErrorKind, Result, vault};

/// What Standard Webhooks puts before a key in base64.
const PREFIX: &str = "whsec_";
/// How far a signed time may be from the server's.
const TOLERANCE_SECONDS: u64 = 5 * 60;

/// A request to a webhook.
pub struct Delivery<'a> {
    pub header: &'a (dyn Fn(&str) -> Option<&'a str> + Sync),
    pub body: &'a [u8],
}

pub(super) fn new_secret() -> Result<String> {
    Ok(format!("{PREFIX}{}", STANDARD.encode(vault::random::<24>()?)))
}

impl Delivery<'_> {
    /// What is the same for a message however often it comes. It is made of signed parts alone.
    pub(super) fn verified_key(&self, secret: &SecretString, now: Timestamp) -> Result<String> {
        let secret = secret.expose_secret();
        let (scheme, identity) = if let Some(signatures) = (self.header)("webhook-signature") {
            ("standard", self.verify_standard(secret, signatures, now)?.as_bytes())
        } else if let Some(signature) = (self.header)("x-hub-signature-256") {
            let signature = signature.strip_prefix("sha256=").and_then(|digits| hex::decode(digits).ok());
            verify(secret.as_bytes(), &[self.body], signature)?;
            // GitHub signs neither a time nor its delivery's id.
            ("github", self.body)
        } else {
            return Err(refusal(
                "The request is not signed. Send webhook-id, webhook-timestamp and webhook-signature, or \
                 X-Hub-Signature-256.",
            ));
        };
        Ok(format!("{scheme} {}", hex::encode(Sha256::digest(identity))))
    }

    /// The message's id.
    fn verify_standard(&self, secret: &str, signatures: &str, now: Timestamp) -> Result<&str> {
        let (id, time) =
            ((self.header)("webhook-id").filter(|id| !id.is_empty()), (self.header)("webhook-timestamp"));
        let (id, time) = id
            .zip(time)
            .ok_or_else(|| refusal("With webhook-signature, send webhook-id and webhook-timestamp too."))?;
        let key = STANDARD.decode(secret.trim_start_matches(PREFIX)).map_err(Error::internal)?;
        // A sender that is changing its secret signs with both.
        let offered = signatures.split(' ').filter_map(|one| STANDARD.decode(one.strip_prefix("v1,")?).ok());
        verify(&key, &[id.as_bytes(), b".", time.as_bytes(), b".", self.body], offered)?;
        if !time.parse().is_ok_and(|seconds| now.as_second().abs_diff(seconds) <= TOLERANCE_SECONDS) {
            return Err(refusal(&format!(
                "webhook-timestamp must be the time of sending in Unix seconds, within {} minutes of the server's clock.",
                TOLERANCE_SECONDS / 60
            )));
        }
        Ok(id)
    }
}

fn verify(key: &[u8], parts: &[&[u8]], offered: impl IntoIterator<Item = Vec<u8>>) -> Result<()> {
    let mac = Hmac::<Sha256>::new_from_slice(key).map_err(Error::internal)?;
    let mac = parts.iter().fold(mac, Mac::chain_update);
    if offered.into_iter().any(|signature| mac.clone().verify_slice(&signature).is_ok()) {
        Ok(())
    } else {
        Err(refusal(
            "The signature is wrong. Sign the exact bytes of the body, with the webhook's present secret.",
        ))
    }
}

fn refusal(detail: &str) -> Error {
    Error::new(ErrorKind::Unauthenticated, "bad-signature", detail)
}
