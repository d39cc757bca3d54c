//! The OIDC code flow: who the provider says that a person is.

use openidconnect::{
    AdditionalClaims, AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet,
    EndpointNotSet, EndpointSet, IdToken, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier,
    RedirectUrl, Scope, TokenResponse,
    core::{
        CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim,
        CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm, CoreProviderMetadata, CoreUserInfoClaims,
    },
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    http::{Http, explained},
    settings::{Oidc, is_secure},
};
use crate::{Error, Result};

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

type Token = IdToken<MoreClaims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

#[derive(Debug, Serialize, Deserialize)]
struct MoreClaims {
    /// Microsoft Entra never sends `email_verified`. This says that the address's domain is proven to be its tenant's.
    #[serde(default)]
    xms_edov: serde_json::Value,
}

impl AdditionalClaims for MoreClaims {}

impl MoreClaims {
    /// Some tenants get it as text.
    fn owns_domain(&self) -> Option<bool> {
        self.xms_edov.as_bool().or_else(|| Some(matches!(self.xms_edov.as_str()?, "1" | "true")))
    }
}

/// What ties a provider's answer to the request that was sent.
#[derive(Serialize, Deserialize)]
pub(super) struct Secrets {
    pub state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    back: RedirectUrl,
}

pub(super) struct Identity {
    pub subject: String,
    /// Only one that the provider has verified.
    pub email: Option<String>,
    pub name: String,
}

/// Where to send the browser, which then comes `back`.
pub(super) async fn begin(oidc: &Oidc, http: &Http, back: Url) -> Result<(Url, Secrets)> {
    let back = RedirectUrl::from_url(back);
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let (url, state, nonce) = (discover(oidc, http, &back).await?)
        .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
        .add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())))
        .set_pkce_challenge(challenge)
        .url();
    if !is_secure(&url) {
        return Err(failed(std::io::Error::other("its sign-in page is not at an https address")));
    }
    Ok((url, Secrets { state: state.into_secret(), nonce, verifier, back }))
}

pub(super) async fn finish(oidc: &Oidc, http: &Http, secrets: Secrets, code: String) -> Result<Identity> {
    let client = discover(oidc, http, &secrets.back).await?;
    let exchange = client.exchange_code(AuthorizationCode::new(code)).map_err(failed)?;
    let tokens = exchange.set_pkce_verifier(secrets.verifier).request_async(http).await.map_err(failed)?;
    let id_token = tokens.id_token().ok_or_else(|| failed(std::io::Error::other("it sent no ID token")))?;
    let id_token: Token = id_token.to_string().parse().map_err(failed)?;
    let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
    let claims = id_token.claims(&verifier, &secrets.nonce).map_err(failed)?;
    // Zitadel names a whole project as the audience. Then `azp` says whom the token was issued to.
    let is_ours = match claims.authorized_party() {
        Some(party) => **party == oidc.client_id,
        None => claims.audiences().iter().all(|audience| **audience == oidc.client_id),
    };
    if !is_ours {
        return Err(failed(std::io::Error::other("its ID token has no `azp` that names this client")));
    }
    let is_verified = claims.email_verified().or(claims.additional_claims().owns_domain());

    // A provider may keep the profile out of the ID token, and give it only when asked.
    let asked: CoreUserInfoClaims;
    let (email, is_verified, name) = if is_verified.is_none() && client.user_info_url().is_some() {
        let request = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()));
        asked = request.map_err(failed)?.request_async(http).await.map_err(failed)?;
        (asked.email(), asked.email_verified(), asked.name())
    } else {
        (claims.email(), is_verified, claims.name())
    };
    Ok(Identity {
        subject: claims.subject().to_string(),
        email: email.filter(|_| is_verified == Some(true)).map(|email| email.to_string()),
        name: name.and_then(|name| name.get(None)).map(|name| name.to_string()).unwrap_or_default(),
    })
}

/// Afresh each time. People sign in seldom, and so a key counts from when it is published until it is withdrawn.
async fn discover(oidc: &Oidc, http: &Http, back: &RedirectUrl) -> Result<Client> {
    let provider = CoreProviderMetadata::discover_async(oidc.issuer.0.clone(), http).await.map_err(failed)?;
    let takes_basic = (provider.token_endpoint_auth_methods_supported())
        .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
    let secret = ClientSecret::new(oidc.client_secret.expose_secret().into());
    Ok(CoreClient::from_provider_metadata(provider, ClientId::new(oidc.client_id.clone()), Some(secret))
        .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
        .set_redirect_uri(back.clone()))
}

/// The cause is for the operator, as the person at the page is still a stranger.
fn failed(error: impl std::error::Error) -> Error {
    tracing::warn!("Signing in through the provider failed: {}", explained(&error));
    let detail = "Signing in through the provider failed. Try again. The server's log has the cause.";
    Error::invalid("provider-failed", detail)
}
