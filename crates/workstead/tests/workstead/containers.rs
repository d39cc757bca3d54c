//! `executor = "container"`, with the sandbox's stand-in for an engine.
#![cfg(target_os = "linux")]

use serde_json::json;
use workstead_scripted::say;

use crate::{
    harness::{Install, Json, Method, Signal, assert_has, bash},
    tenants::Tenant,
};

const GRANTS: &str = "/folders/site/grants";

async fn with_containers() -> Install {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_EXECUTOR", "container");
    install
        .set("WORKSTEAD_CONTAINER__ENGINE", concat!(env!("CARGO_MANIFEST_DIR"), "/../sandbox/tests/engine"));
    install.set("WORKSTEAD_CONTAINER__IMAGE", "usual");
    install.set("WORKSTEAD_CONTAINER__IMAGES", "python:3,node:22");
    install
}

async fn image_in(install: &Install, chat: &str) -> String {
    let [image] = install.results(chat, [bash("echo $IMAGE")]).await;
    image
}

#[tokio::test]
async fn the_owner_gives_a_project_any_image() {
    let mut install = with_containers().await;
    install.start().await;
    assert_has(&install.cli(&["doctor"]).await.exited(0).out, "engine runs usual");
    let chat = install.chat_in(&install.project("Site").await).await;
    assert_eq!(image_in(&install, &chat).await, "usual");

    for image in ["python:3", "localhost/mine"] {
        let listed = install.json(&["access", "image", image, "--project", "site"]).await;
        assert_eq!(listed["items"].as_array().unwrap().len(), 1);
        assert_eq!(image_in(&install, &chat).await, image);
    }
    assert_eq!(image_in(&install, &install.chat().await).await, "usual");
    for name in ["", "--privileged", "a b"] {
        let new = json!({"kind": "image", "name": name});
        install.attempt(Method::POST, GRANTS, new).await.refused(422, "invalid");
    }
    install.cli(&["access", "image", "--remove", "--project", "site"]).await.exited(0);
    assert_eq!(image_in(&install, &chat).await, "usual");
}

#[tokio::test]
async fn a_tenant_has_only_the_images_that_are_listed_now() {
    let mut install = with_containers().await;
    install.start().await;
    let Tenant { chat, person, .. } = install.tenant("owner").await;
    let offered = json!({"default": "usual", "listed": ["node:22", "python:3"], "any": false});
    assert_eq!(install.get("/images").await, offered);
    let image = |name| json!({"kind": "image", "name": name});
    install.attempt(Method::POST, GRANTS, image("localhost/mine")).await.refused(422, "image-not-offered");
    install.post(GRANTS, image("python:3")).await;
    assert_eq!(image_in(&install, &chat).await, "python:3");

    install.set("WORKSTEAD_CONTAINER__IMAGES", "node:22");
    install.restart(Signal::KILL).await;
    install.act_as(&person.token);
    assert_has(install.get(GRANTS).await["items"][0]["missing"].text(), "does not offer");
    assert_eq!(image_in(&install, &chat).await, "usual");
}

#[tokio::test]
async fn with_no_engine_the_shell_is_off_and_says_why() {
    let mut install = with_containers().await;
    install.set("WORKSTEAD_CONTAINER__ENGINE", "no-such-engine");
    install.start().await;
    let why = "no container engine is installed as no-such-engine";
    assert_has(&install.cli(&["doctor"]).await.exited(1).out, why);
    install.model.play([bash("echo ran"), say("Done")]);
    let sent = install.next_request(&install.chat().await).await;
    assert_has(&sent.results()[0], "there is no tool `bash`");
    assert_has(&sent.body.to_string(), why);
}
