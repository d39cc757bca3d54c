//! The ways to sign in. The web app's tests take single sign-on through a browser and a real provider.

mod invitations;
mod jwt;
mod oidc;
mod passwords;
mod tokens;

use serde_json::{Value, json};

use crate::harness::{Answer, Install, Json, Method, Person};

const PASSWORD: &str = "correct horse battery";

/// A request with any bearer token.
async fn call(install: &Install, token: &str, method: Method, path: &str, body: Value) -> Answer {
    Answer::to(install.anonymous(method, path).bearer_auth(token).json(&body)).await
}

async fn me(install: &Install, token: &str) -> Answer {
    Answer::to(install.anonymous(Method::GET, "/me").bearer_auth(token)).await
}

async fn sign_in(install: &Install, name: &str, password: &str) -> Answer {
    let typed = json!({"email": format!("{name}@example.com"), "password": password});
    Answer::to(install.anonymous(Method::POST, "/sign-in/password").json(&typed)).await
}

async fn with_password(install: &Install, name: &str, org: &str, role: &str) -> Person {
    let person = install.person(name, org, role).await;
    call(install, &person.token, Method::PUT, "/account/password", json!({"new": PASSWORD})).await.ok();
    person
}

async fn remove(install: &Install, by: &Person, person: &Person) {
    let path = format!("/users/{}", person.id);
    call(install, &by.token, Method::DELETE, &path, Value::Null).await.ok();
}

#[track_caller]
fn token(answer: &Answer) -> String {
    answer.ok()["token"].text().into()
}

#[track_caller]
fn code(link: &Value) -> String {
    link["url"].text().split_once('#').unwrap().1.into()
}
