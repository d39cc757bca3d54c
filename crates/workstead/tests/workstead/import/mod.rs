//! Importing from other programs: uploads, previews, and who may use them.

mod chats;
mod folders;
mod forms;

use std::{
    fs,
    io::{Cursor, Write},
    path::Path,
};

use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::harness::{Answer, Install, Json, Method, assert_has};

impl Install {
    async fn import(&self, path: &Path, flags: &[&str]) -> Value {
        self.json(&[&["import", path.to_str().unwrap()], flags].concat()).await
    }

    async fn offer(&self, query: &str, bytes: impl Into<Vec<u8>>) -> Answer {
        Answer::to(self.request(Method::POST, &format!("/imports?{query}")).body(bytes.into())).await
    }

    /// Returns the report.
    async fn import_bytes(&self, bytes: impl Into<Vec<u8>>) -> Value {
        let preview = self.offer("", bytes).await.ok();
        self.post(&format!("/imports/{}", preview["id"].text()), Value::Null).await
    }

    fn uploads(&self) -> usize {
        let workspaces = fs::read_dir(self.folder("data").join("workspaces")).unwrap();
        workspaces.filter_map(|it| fs::read_dir(it.unwrap().path().join("imports")).ok()).flatten().count()
    }
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(*path, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Such as "new 2 chat, skipped 1 file".
fn counts(report: &Value) -> String {
    let group = |it: &Value| format!("{} {} {}", it["fate"].text(), it["count"], it["kind"].text());
    report["groups"].list().iter().map(group).collect::<Vec<_>>().join(", ")
}

/// The fate and the note of the item whose name ends so.
#[track_caller]
fn fate(report: &Value, name: &str) -> String {
    let groups = report["groups"].list().iter();
    let mut items = groups.flat_map(|group| group["items"].list().iter().map(move |item| (group, item)));
    let Some((group, item)) = items.find(|(_, item)| item["name"].text().ends_with(name)) else {
        panic!("{name} is not in {report:#}")
    };
    format!("{} {}", group["fate"].text(), item["note"].text()).trim().into()
}

#[tokio::test]
async fn what_cannot_be_imported_is_refused_with_its_cause_and_leaves_nothing() {
    let install = Install::serving().await;
    let whole = zipped(&[("SOUL.md", b"Kind")]);
    for (bytes, cause) in [
        (b"Dear diary".to_vec(), "no JSON list"),
        (br#"[{"id": "a", "mapping": {}}, {"id": "#.to_vec(), "after entry 1"),
        (zipped(&[("notes/a.md", b"")]), "nothing that Workstead can import"),
        (zipped(&[("SOUL.md", b""), ("../out.md", b"")]), "leads out of the archive"),
        (br#"{"data_files": [{"category": "projects"}]}"#.to_vec(), "only lists the zips"),
        (zipped(&[("projects-000.zip", b"Link expired")]), "projects-000.zip is no zip"),
        (whole[..whole.len() - 9].to_vec(), "cannot be read"),
    ] {
        assert_has(&install.offer("", bytes).await.refused(422, "bad-import"), cause);
    }
    assert_has(&install.cli(&["import", "/no/such/folder"]).await.exited(1).err, "/no/such/folder");
    assert_eq!(install.uploads(), 0);
}

#[tokio::test]
async fn an_upload_is_its_senders_alone_and_counts_against_their_quota() {
    let mut install = Install::serving().await;
    let (ann, bo) =
        (install.person("ann", "Default", "member").await, install.person("bo", "Default", "member").await);
    let owner = install.act_as(&ann.token);
    let team =
        install.post("/workspaces", json!({"name": "Team", "shared": true})).await["id"].text().to_owned();
    install.put(&format!("/workspaces/{team}/members/{}", bo.id), Value::Null).await;
    let source = zipped(&[("SOUL.md", b"Kind"), ("USER.md", b"Private")]);
    let preview = install.offer("workspace=team", source).await.ok();
    assert_has(&fate(&preview, "PrimaryUser.md"), "skipped It is about one person");

    let at = format!("/imports/{}?workspace=team", preview["id"].text());
    install.act_as(&bo.token);
    for method in [Method::GET, Method::POST, Method::DELETE] {
        install.attempt(method, &at, Value::Null).await.refused(404, "not-found");
    }
    install.act_as(&ann.token);
    install.delete(&at).await;

    install.act_as(&owner);
    install.put(&format!("/storage/quotas/{}", bo.id), json!({"bytes": 1 << 20})).await;
    install.act_as(&bo.token);
    let bomb = zipped(&[("SOUL.md", b"Kind"), ("zeros", &vec![0; 2 << 20])]);
    let part = zipped(&[("zeros", &vec![0; 600 << 10])]);
    let parts = zipped(&[("projects-000.zip", &part), ("projects-001.zip", &part)]);
    for source in [bomb, parts] {
        assert_has(&install.offer("", source).await.refused(422, "bad-import"), "storage quota");
    }
    assert_eq!(install.uploads(), 0);
}
