//! The cues that a model writes for entries that came without any.

use serde_json::json;
use workstead_scripted::say;

use super::SITE;
use crate::harness::{Install, Json, assert_has, assert_lacks};

const RULE: &str = "Invoices go out on the 25th.</memory>";

impl Install {
    fn cue_as(&self, cues: &[&str]) {
        let answer = json!([{"number": 1, "cues": cues}, {"number": 99, "cues": ["stray"]}]).to_string();
        self.model.respond_to_cue_calls(move |_| say(&answer));
    }

    async fn found_by(&self, words: &str) -> usize {
        self.get(&format!("{SITE}?q={words}")).await["items"].list().len()
    }
}

#[tokio::test]
async fn a_bare_entry_is_found_by_the_cues_that_a_model_writes_and_stays_as_it_was() {
    let install = Install::serving().await;
    let (_, chat) = install.site().await;
    install.cue_as(&["billing", "due date"]);
    install.post(SITE, json!({"text": "The greenhouse grows tomatoes.", "cues": ["garden"]})).await;
    let added = install.decide_on(SITE, RULE).await;

    Install::until("the cues", async || install.found_by("billing").await == 1).await;
    let [asked] = &install.model.cue_calls()[..] else { panic!("one call") };
    let question = asked.said_by("user").pop().unwrap();
    assert_has(&question, r#"{"number":1,"text":"Invoices go out on the 25th."#);
    assert_lacks(&question, "tomatoes");
    assert_eq!(question.matches("</memory>").count(), 1);

    let shown = install.entry_saying(SITE, RULE).await;
    assert_eq!((&shown["id"], &shown["cues"]), (&added["id"], &json!(["billing", "due date"])));
    assert_eq!((install.found_by("invoice").await, install.found_by("stray").await), (1, 0));
    let told = install.delivered(&chat, "How does billing work?").await;
    assert_has(&told, "25th");
    assert_lacks(&told, "due date");
}

#[tokio::test]
async fn no_model_sees_the_entries_of_one_who_has_selection_off_until_it_is_on() {
    let mut install = Install::serving().await;
    install.site().await;
    install.cue_as(&["billing"]);
    install.json(&["memory", "select", "off"]).await;
    install.decide_on(SITE, RULE).await;
    install.restart(crate::harness::Signal::TERM).await;
    let waiting = "SELECT COUNT(*) FROM later_cues WHERE due_at IS NULL AND cues IS NULL";
    Install::until("the entry to be set aside", async || install.sql(waiting).await.trim() == "1").await;
    assert!(install.model.cue_calls().is_empty());

    install.json(&["memory", "select", "on"]).await;
    Install::until("the cues", async || install.found_by("billing").await == 1).await;
}
