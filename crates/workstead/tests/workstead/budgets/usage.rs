//! Who sees what of the books.

use serde_json::{Value, json};
use workstead_scripted::say;

use crate::harness::{Install, Json, Method, assert_has, assert_lacks};

fn shares(report: &Value, by: &str) -> Vec<String> {
    report[by].list().iter().map(|share| format!("{} {}", share["name"].text(), share["input"])).collect()
}

#[tokio::test]
async fn usage_adds_up_by_what_the_caller_may_see_and_outlasts_its_project() {
    let mut install = Install::serving().await;
    let mia = install.person("mia", "Default", "member").await;
    let work = async |install: &Install, project: Value, input| {
        let project = install.post("/projects", project).await;
        install.model.play([say("Done").usage(input, 0)]);
        install.ask(&install.chat_with(json!({"projectId": project["id"]})).await, "Go").await;
    };
    install.post("/agents", json!({"name": "Ada"})).await;
    work(&install, json!({"name": "Site", "agent": "ada"}), 300).await;
    let owner = install.act_as(&mia.token);
    work(&install, json!({"name": "Diary"}), 20).await;

    let hers = install.get("/usage?days=7").await;
    assert_eq!((shares(&hers, "projects"), &hers["members"]), (vec!["Diary 20".into()], &Value::Null));
    assert_eq!((hers["days"].list().len(), &hers["days"][6]["input"]), (7, &json!(20)));
    install.attempt(Method::GET, "/usage?project=site", Value::Null).await.refused(404, "not-found");
    install.attempt(Method::GET, "/usage?days=0", Value::Null).await.refused(422, "invalid");

    install.act_as(&owner);
    let all = install.get("/usage").await;
    assert_lacks(&all.to_string(), "Diary");
    assert_eq!(shares(&all, "projects"), ["Site 300", "Private or deleted projects 20"]);
    assert_eq!(shares(&all, "agents"), ["Ada 300", "No agent 20"]);
    assert_eq!(shares(&all, "models"), ["openai/mock 320"]);
    assert_eq!(shares(&all, "members"), ["Owner 300", "mia@example.com 20"]);
    assert_eq!(install.get("/usage?project=site").await["total"]["input"], 300);
    assert_has(&install.cli(&["usage", "--by", "agent"]).await.out, "300 in, 0 out");

    install.delete("/projects/site?chats=delete").await;
    install.delete("/storage/leftovers").await;
    assert_eq!(install.get("/budgets").await["organization"]["spentTokens"], 320);
}
