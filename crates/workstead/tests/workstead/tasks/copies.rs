//! A task's steps work on a private copy, which its reviews accept or reject.

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::calls;

use super::{Studio, output, parallel, review, step, who};
use crate::harness::{Json, assert_has, assert_lacks, read, write};

impl Studio {
    fn file(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.project.folder.join(name)).ok()
    }

    /// Each agent writes a file that is named after it.
    fn have_each_write(&self) {
        self.model.respond(|sent| {
            if sent.results().is_empty() {
                write(&format!("{}.txt", who(sent)), "Mine\n")
            } else {
                output(sent)
            }
        });
    }

    async fn proposed(&self, task: &Value) -> Value {
        self.get(&format!("/proposals/{}/files", self.proposal_of(task).await["id"].text())).await
    }

    async fn proposal_of(&self, task: &Value) -> Value {
        let id = task["history"].list().last().unwrap()["proposalId"].text();
        self.get(&format!("/proposals/{id}")).await
    }
}

#[tokio::test]
async fn the_last_review_accepts_the_changes_and_later_ones_are_an_ordinary_proposal() {
    let studio = Studio::new().await;
    studio.have_each_write();
    studio
        .lay_out(&[step("One", "a"), review("First"), step("Two", "b"), review("Last"), step("Three", "c")])
        .await;
    let task = studio.begin("Go").await;
    assert_eq!(studio.comes_to(&task, "waiting").await["review"]["isLast"], false);
    studio.rule(&task, "advance", "").await.ok();
    let waiting = studio.comes_to(&task, "waiting").await;
    assert_eq!(studio.proposed(&waiting).await.each("path"), ["a.txt", "b.txt"]);
    assert_eq!(studio.file("a.txt"), None);

    studio.model.play([read("b.txt"), write("c.txt", "Mine\n")]);
    studio.rule(&task, "advance", "").await.ok();
    let done = studio.comes_to(&task, "done").await;
    assert_has(&studio.sent().results()[0], "Mine");
    assert_eq!(["a.txt", "b.txt", "c.txt"].map(|name| studio.file(name).is_some()), [true, true, false]);
    assert_eq!(studio.proposed(&done).await.each("path"), ["c.txt"]);

    let id = studio.proposal_of(&done).await["id"].text().to_owned();
    let asked = studio.model.requests().len();
    studio.post(&format!("/proposals/{id}/send-back"), json!({"comment": "ONCE-MORE"})).await;
    studio.model.wait_for(asked + 1).await;
    assert_has(&studio.sent().text(), "ONCE-MORE");
}

#[tokio::test]
async fn a_failed_check_is_shown_at_the_review_and_to_the_step_that_is_sent_back() {
    let studio = Studio::new().await;
    studio.have_each_write();
    studio.put("/projects/demo/proposal-settings", json!({"checks": ["echo LINT-$((1 + 1)); exit 1"]})).await;
    studio.lay_out(&[step("One", "a"), step("Two", "b"), review("Check")]).await;
    let task = studio.begin("Go").await;
    for command in ["wait", "show"] {
        assert_has(
            &studio.cli(&["task", command, &task]).await.exited(0).out,
            "2 files, 0 of 1 check passed",
        );
    }
    studio
        .act(&task, "decision", json!({"decision": "send-back", "comment": "FIX", "step": "One"}))
        .await
        .ok();
    studio.comes_to(&task, "waiting").await;
    assert_has(&studio.handed_to('a'), "    $ echo LINT-$((1 + 1)); exit 1\n    LINT-2");
    assert_lacks(&studio.handed_to('b'), "LINT");
}

#[tokio::test]
async fn a_rejection_leaves_the_folder_and_retires_what_the_agents_remembered() {
    let studio = Studio::new().await;
    studio.lay_out(&[step("One", "a"), review("Check")]).await;
    for changes in [Some(write("a.txt", "Mine")), None] {
        let lesson = calls([("remember", json!({"text": "Invoices are red."}))]);
        studio.model.play(changes.into_iter().chain([lesson]));
        let task = studio.begin("Go").await;
        studio.comes_to(&task, "waiting").await;
        assert!(studio.get("/projects/demo/memory").await.each("author").contains(&"agent"));
        studio.rule(&task, "reject", "").await.ok();
        studio.comes_to(&task, "rejected").await;
        assert!(!studio.get("/projects/demo/memory").await.each("author").contains(&"agent"));
    }
    assert_eq!(studio.file("a.txt"), None);
}

#[tokio::test]
async fn parallel_placements_work_apart_and_a_conflict_between_them_is_marked() {
    let studio = Studio::new().await;
    let (slow, release) = workstead_scripted::say("Both have written").held();
    studio.model.respond(move |sent| match (who(sent), sent.results().len()) {
        ('c', 0) => read("same.txt"),
        ('c', _) => output(sent),
        (agent, 0) => calls([
            ("write", json!({"path": "same.txt", "content": format!("BY-{agent}\n")})),
            ("write", json!({"path": format!("{agent}.txt"), "content": "Mine\n"})),
        ]),
        _ => slow.clone(),
    });
    studio.lay_out(&[parallel("Both", "ab"), step("Join", "c"), review("Check")]).await;
    let task = studio.begin("Go").await;
    // Neither can end before both have got this far.
    studio.model.wait_for(4).await;
    release.release();

    let waiting = studio.comes_to(&task, "waiting").await;
    assert_eq!(waiting["history"][0]["placements"][1]["conflicts"], json!(["same.txt"]));
    assert_has(&studio.handed_to('c'), "same.txt");
    for part in ["<<<<<<<", "BY-a", "BY-b"] {
        assert_has(&studio.sent().results()[0], part);
    }
    studio.rule(&task, "advance", "").await.ok();
    studio.comes_to(&task, "done").await;
    assert!(studio.file("a.txt").is_some() && studio.file("b.txt").is_some());
}

#[tokio::test]
async fn the_command_line_settles_a_conflict_as_it_advances() {
    let studio = Studio::new().await;
    studio.have_each_write();
    studio.lay_out(&[step("One", "a"), review("Check")]).await;
    let task = studio.begin("Go").await;
    let waiting = studio.comes_to(&task, "waiting").await;
    fs::write(studio.project.folder.join("a.txt"), "A person's\n").unwrap();
    let advance = ["task", "decide", waiting["id"].text(), "advance", "--keep", "a.txt=both"];

    assert_has(&studio.cli(&advance[..4]).await.exited(1).err, "--keep FILE=");
    studio.cli(&advance).await.exited(0);
    studio.comes_to(&task, "done").await;
    let merged = studio.file("a.txt").unwrap();
    assert_has(&merged, "A person's");
    assert_has(&merged, "<<<<<<<");
}

#[tokio::test]
async fn a_conflict_with_the_folder_leaves_the_review_waiting_and_a_stop_keeps_the_work() {
    let studio = Studio::new().await;
    studio.have_each_write();
    studio.lay_out(&[step("One", "a"), review("Check")]).await;
    let task = studio.begin("Go").await;
    studio.comes_to(&task, "waiting").await;
    fs::write(studio.project.folder.join("a.txt"), "A person's\n").unwrap();
    studio.rule(&task, "advance", "").await.refused(409, "conflicts");
    assert_eq!(studio.get("/projects/demo/memory").await["items"], json!([]));

    studio.act(&task, "stop", Value::Null).await.ok();
    let proposal = studio.proposal_of(&studio.comes_to(&task, "failed").await).await;
    assert_has(&studio.notices().await, proposal["id"].text());
    assert_eq!(studio.file("a.txt").unwrap(), "A person's\n");
}
