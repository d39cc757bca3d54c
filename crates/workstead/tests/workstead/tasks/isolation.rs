//! What a placement is not given, and cannot find.

use std::fs;

use serde_json::json;
use workstead_scripted::{call, calls, say};

use super::{Studio, output, step, who};
use crate::harness::{Answer, Method, assert_has, assert_lacks, read};

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: About {name}\n---\nDo it.")
}

#[tokio::test]
async fn a_placed_agent_brings_its_character_and_skills_and_nothing_personal() {
    let studio = Studio::new().await;
    for (file, text) in [("SOUL.md", "SOUL-1"), ("PrimaryUser.md", "PERSONAL-1"), ("MEMORY.md", "PERSONAL-2")]
    {
        studio.upload(&format!("/agents/a/files/{file}"), text).await;
    }
    for (query, name) in [("agent=a", "its-own"), ("agent=b", "foreign-linked"), ("", "foreign-everywhere")] {
        Answer::to(studio.request(Method::POST, &format!("/skills?{query}")).body(skill(name))).await.ok();
    }
    let local = studio.project.folder.join(".agents/skills/foreign-local");
    fs::create_dir_all(&local).unwrap();
    fs::write(local.join("SKILL.md"), skill("foreign-local")).unwrap();
    studio.put("/projects/demo/agent", json!({"agent": "b"})).await;
    studio.put("/projects/demo/tools", json!({"off": ["delete"], "on": []})).await;
    studio.patch("/agents/a", json!({"tools": {"off": ["read"], "on": []}})).await;

    let helper = call("sub_agents", json!({"work": [{"name": "look", "prompt": "Look"}]}));
    let grep = call("grep", json!({"pattern": "PERSONAL", "path": "home:/"}));
    studio.model.play([read("home:/MEMORY.md"), grep, helper, read("home:/PrimaryUser.md")]);
    studio.lay_out(&[step("One", "a")]).await;
    studio.comes_to(&studio.begin("Go").await, "done").await;

    assert_eq!(studio.turns(), "aaaaaa");
    let first = &studio.model.requests()[0];
    assert!(
        first.tools().contains(&"read".into()) && !first.text().contains("\"delete\""),
        "{:?}",
        first.tools()
    );
    assert_has(&first.system(), "SOUL-1");
    assert_has(&first.system(), "its-own");
    assert_lacks(&first.system(), "home:/MEMORY.md");
    for sent in studio.model.requests() {
        assert_lacks(&sent.text(), "PERSONAL-");
        assert_lacks(&sent.text(), "foreign-");
    }
}

#[tokio::test]
async fn placements_of_a_step_learn_nothing_of_each_other() {
    let studio = Studio::new().await;
    studio.model.play([say("An okapi, from OTHER-CHAT")]);
    studio.ask(&studio.chat_in(&studio.project).await, "Hello").await;
    studio.model.respond(|sent| match (who(sent), sent.results().is_empty()) {
        ('a', true) => calls([
            ("remember", json!({"text": "The okapi is SECRET-ENTRY."})),
            ("write", json!({"path": "library:/SECRET-SAVE.md", "content": "x"})),
        ]),
        ('a', false) => say("The okapi is SECRET-ANSWER."),
        (_, true) => calls([
            ("search_chats", json!({"query": "okapi"})),
            ("recall", json!({"query": "okapi"})),
            ("ls", json!({"path": "library:/"})),
        ]),
        (_, false) => output(sent),
    });
    studio.lay_out(&[step("One", "ab"), step("Two", "c")]).await;
    studio.comes_to(&studio.begin("Describe the okapi").await, "done").await;

    let requests = studio.model.requests();
    let beside = &requests[4];
    assert_eq!((who(beside), beside.results().len()), ('b', 3));
    assert_lacks(&beside.text(), "SECRET");
    assert_has(&beside.results()[0], "OTHER-CHAT");
    // The next step has all three, but not by searching the task's chats.
    let later = studio.sent().results();
    assert_lacks(&later[0], "SECRET");
    assert_has(&later[1], "SECRET-ENTRY");
    assert_has(&later[2], "SECRET-SAVE");
}
