//! The Inbox's notices, and their ways out.

mod email;
mod inbox;
mod webhooks;

use std::time::Duration;

use serde_json::{Value, json};
use workstead_scripted::refuse;

use crate::harness::{Install, Json, Signal};

impl Install {
    pub async fn notices(&self) -> Vec<Value> {
        self.get("/inbox").await["notices"].list().to_vec()
    }

    /// A chat, under this title, in a project that is given by its id.
    async fn titled(&self, project: &Value, title: &str) -> String {
        let holder = self.get(&format!("/workspaces?holding={}", project["id"].text())).await;
        let path = format!("/chats?workspace={}", holder.each("id")[0]);
        self.post(&path, json!({"projectId": project["id"], "title": title})).await["id"].text().into()
    }

    /// Has an unattended run fail with the provider's words, and returns its chat.
    async fn fail_in(&self, project: &Value, title: &str, words: &str) -> String {
        let chat = self.titled(project, title).await;
        self.model.play([refuse(400, words)]);
        self.ends(&self.send(&chat, json!({"text": "Go", "unattended": true})).await, "failed").await;
        chat
    }

    async fn named(&self, name: &str) -> Value {
        self.post("/projects", json!({"name": name})).await
    }

    /// Waits until so many deliveries are left, and no process is in the middle of one.
    async fn owes(&self, count: usize) {
        let busy = "channels WHERE last_try IS NULL AND id IN (SELECT channel_id FROM deliveries WHERE attempts > 0)";
        for _ in 0..1_800 {
            if self.rows("deliveries").await == count && self.rows(busy).await == 0 {
                return;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        panic!("gave up waiting for {count} deliveries");
    }

    /// Makes all that is owed due, as time would, and has the server look.
    async fn hurry(&mut self) {
        self.sql("UPDATE deliveries SET due_at = 0; UPDATE channels SET rest_until = 0").await;
        self.restart(Signal::TERM).await;
    }
}
