use serde_json::{Value, json};
use workstead_scripted::refuse;

use crate::harness::{Answer, Events, Install, Json, Method, Signal, assert_has};

#[tokio::test]
async fn a_failure_that_nobody_watched_is_one_notice_until_it_is_dismissed() {
    let mut install = Install::serving().await;
    let project = install.named("Nightly").await;
    install.model.play([refuse(400, "seen at once")]);
    install.ends(&install.send(&install.titled(&project, "Watched").await, "Go").await, "failed").await;
    assert_eq!(install.notices().await, [] as [Value; 0]);

    let mut changes = Events::open(install.request(Method::GET, "/events")).await;
    install.fail_in(&project, "First", "no such thing").await;
    changes.until("notices").await;
    let chat = install.fail_in(&project, "Second", "still \0 no such thing").await;
    install.restart(Signal::KILL).await;
    let [notice] = install.notices().await.try_into().unwrap();
    assert_eq!((&notice["title"], &notice["count"]), (&json!("Failed: Second"), &json!(2)));
    assert_eq!((notice["path"].text(), notice["folderName"].text()), (&*format!("/chats/{chat}"), "Nightly"));
    assert_has(notice["text"].text(), "no such thing");

    let listed = install.cli(&["inbox"]).await.exited(0).out;
    assert_has(&listed, "In Nightly. Failed: Second (2 times)");
    assert_has(&listed, &format!("workstead dismiss {}", notice["id"].text()));
    install.cli(&["dismiss", notice["id"].text()]).await.exited(0);
    assert_has(&install.cli(&["inbox"]).await.out, "Nothing waits for you.");
    assert_has(&install.cli(&["dismiss", notice["id"].text()]).await.exited(1).err, "has no notice");

    install.fail_in(&project, "Third", "again").await;
    assert_eq!(install.notices().await[0]["count"], 1);
    assert_has(&install.cli(&["dismiss", "--all"]).await.exited(0).out, "Dismissed 1 notice.");
}

#[tokio::test]
async fn a_notice_follows_its_project_into_the_archive_and_the_trash() {
    let mut install = Install::serving().await;
    let project = install.named("Nightly").await;
    install.fail_in(&project, "Job", "no").await;
    for archived in [true, false] {
        install.patch("/projects/nightly", json!({"archived": archived})).await;
        assert_eq!(install.notices().await.is_empty(), archived);
    }
    install.delete("/projects/nightly").await;
    assert!(install.notices().await.is_empty());
    install.restart(Signal::TERM).await;
    install.post(&format!("/trash/{}/restore", project["id"].text()), Value::Null).await;
    assert_eq!(install.notices().await.len(), 1);

    // Its chat stays behind in the private workspace.
    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    install.post("/projects/nightly/move", json!({"workspace": team["id"]})).await;
    assert!(install.notices().await.is_empty());
}

#[tokio::test]
async fn a_notice_passes_to_an_admin_who_sees_the_project_when_its_person_leaves() {
    let mut install = Install::serving().await;
    let (ada, ben) =
        (install.person("ada", "Default", "member").await, install.person("ben", "Default", "member").await);
    let outside = install.person("cy", "Default", "admin").await;
    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    let seat = |id: &str| format!("/workspaces/{}/members/{id}", team["id"].text());
    for person in [&ada, &ben] {
        install.put(&seat(&person.id), Value::Null).await;
    }
    let owner = install.act_as(&ada.token);
    let project =
        install.post(&format!("/projects?workspace={}", team["id"].text()), json!({"name": "Shared"})).await;
    install.fail_in(&project, "Job", "no").await;
    let everyone = [&ada.token, &ben.token, &outside.token, &owner];
    assert_eq!(counts(&mut install, everyone).await, [1, 0, 0, 0]);

    install.delete(&seat(&ada.id)).await;
    assert_eq!(counts(&mut install, everyone).await, [0, 0, 0, 1]);
    let ids = json!({"ids": [install.notices().await[0]["id"]]});
    install.act_as(&ben.token);
    install.post("/inbox/dismissals", ids).await;
    assert_eq!(counts(&mut install, everyone).await, [0, 0, 0, 1]);
}

async fn counts(install: &mut Install, tokens: [&String; 4]) -> Vec<usize> {
    let mut counts = Vec::new();
    for token in tokens {
        install.act_as(token);
        counts.push(install.notices().await.len());
    }
    counts
}

#[tokio::test]
async fn proposed_edits_wait_for_the_installs_owner_and_cannot_be_dismissed() {
    let mut install = Install::serving().await;
    let ada = install.person("ada", "Other", "owner").await;
    let owner = install.act_as(&ada.token);
    let edit =
        install.request(Method::PUT, &format!("/orgs/{}/drive/system/README.md", ada.org)).body("Mine");
    Answer::to(edit).await.refused(409, "proposed");
    assert!(install.notices().await.is_empty());

    install.act_as(&owner);
    let [notice] = install.notices().await.try_into().unwrap();
    assert_has(notice["text"].text(), "/system/README.md");
    install
        .attempt(Method::POST, "/inbox/dismissals", json!({"ids": [notice["id"]]}))
        .await
        .refused(409, "waiting");
    let org = install.get("/me").await["orgId"].take();
    let decision = format!("/orgs/{}/proposed-edits/{}/decision", org.text(), notice["id"].text());
    install.post(&decision, json!({"decision": "reject"})).await;
    assert!(install.notices().await.is_empty());
}
