//! The ID tokens of hosted providers, which each depart from the standard in a way of their own.

use std::collections::HashMap;

use axum::{Router, body::Bytes, http::Uri};
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use url::{Url, form_urlencoded};

use super::{me, token};
use crate::harness::{Answer, Install, Json, Method};

const SECRET: &str = "thirty-two bytes or more of secret";

/// Gives its issuer. A code is the claims that it is to sign.
async fn provider() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let issuer = format!("http://{}", listener.local_addr().unwrap());
    let metadata = json!({
        "issuer": issuer, "authorization_endpoint": issuer,
        "token_endpoint": format!("{issuer}/token"), "jwks_uri": format!("{issuer}/keys"),
        "response_types_supported": ["code"], "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["HS256"],
    });
    let answer = async move |uri: Uri, body: Bytes| {
        axum::Json(match uri.path() {
            "/keys" => json!({"keys": []}),
            "/token" => {
                let form: HashMap<_, _> = form_urlencoded::parse(&body).collect();
                let claims: Value = serde_json::from_str(&form["code"]).unwrap();
                let key = EncodingKey::from_secret(SECRET.as_bytes()).unwrap();
                let id_token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
                json!({"access_token": "unused", "token_type": "Bearer", "id_token": id_token})
            }
            _ => metadata.clone(),
        })
    };
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    issuer
}

#[tokio::test]
async fn hosted_providers_tokens_count_if_they_are_for_this_client_and_vouch_for_the_address() {
    let (mut install, issuer) = (Install::new().await, provider().await);
    for (name, value) in [("ISSUER", &*issuer), ("CLIENT_ID", "workstead"), ("CLIENT_SECRET", SECRET)] {
        install.set(&format!("WORKSTEAD_SIGN_IN__OIDC__{name}"), value);
    }
    install.start().await;
    let post = |path, body: Value| Answer::to(install.anonymous(Method::POST, path).json(&body));
    let sign_in = async |name: &str, more: Value| {
        let departure = post("/sign-in/provider", json!({})).await.ok();
        let url: Url = departure["url"].text().parse().unwrap();
        let (query, now) = (url.query_pairs().collect::<HashMap<_, _>>(), get_current_timestamp());
        let mut claims = json!({
            "iss": issuer, "aud": "workstead", "sub": name, "email": format!("{name}@example.com"),
            "nonce": query["nonce"], "iat": now, "exp": now + 600,
        });
        claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let back =
            json!({"attempt": departure["attempt"], "state": query["state"], "code": claims.to_string()});
        post("/sign-in/provider/return", back).await
    };
    let (ada, bo) =
        (install.person("ada", "Acme", "admin").await, install.person("bo", "Acme", "member").await);

    for unverified in [
        json!({}),
        json!({"email_verified": "false"}),
        json!({"xms_edov": false}),
        json!({"xms_edov": "0"}),
        json!({"email_verified": false, "xms_edov": true}),
    ] {
        sign_in("ada", unverified).await.refused(403, "unverified");
    }
    let cy = install.person("cy", "Acme", "member").await;
    let both = ["project", "workstead"];
    for (person, name, claims) in [
        (&ada, "ada", json!({"xms_edov": "1"})),
        (&bo, "bo", json!({"email_verified": "true"})),
        (&cy, "cy", json!({"xms_edov": true})),
        (&bo, "bo", json!({"updated_at": "2026-01-02T03:04:05.678Z"})),
        (&bo, "bo", json!({"aud": both, "azp": "workstead"})),
    ] {
        assert_eq!(me(&install, &token(&sign_in(name, claims).await)).await.ok()["id"], person.id);
    }
    for foreign in [
        json!({"aud": both}),
        json!({"aud": both, "azp": "project"}),
        json!({"aud": "project", "azp": "workstead"}),
        json!({"azp": "project"}),
        json!({"nonce": "other"}),
        json!({"iss": "https://other.example"}),
        json!({"exp": 1}),
    ] {
        sign_in("bo", foreign).await.refused(422, "provider-failed");
    }
}
