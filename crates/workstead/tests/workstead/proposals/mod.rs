//! Proposals: from a chat on a private copy to the folder.

mod checks;
mod deciding;

use std::{fs, path::PathBuf};

use serde_json::{Value, json};
use workstead_scripted::say;

use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks, bash, write};

/// A project with one long file, and a chat on a private copy of it.
pub struct Shop {
    pub install: Install,
    pub folder: PathBuf,
    pub chat: String,
}

/// Twenty numbered lines, of which these are replaced by "changed".
fn lines(changed: &[u32]) -> String {
    let line = |number| if changed.contains(&number) { "changed\n".into() } else { format!("{number}\n") };
    (1..=20).map(line).collect()
}

impl Shop {
    async fn new() -> Self {
        let install = Install::serving().await;
        let folder = install.project("Shop").await.folder;
        fs::write(folder.join("list.txt"), lines(&[])).unwrap();
        let chat = install.post("/chats", json!({"projectId": "shop", "privateCopy": true})).await;
        Self { chat: chat["id"].text().into(), install, folder }
    }

    /// Has the agent run a command, and returns the chat's proposal once nothing more happens to it.
    async fn work(&self, command: &str) -> Value {
        self.install.model.play([bash(command), say("Here it is.")]);
        self.install.ask(&self.chat, "Tidy the list").await;
        self.proposal().await
    }

    async fn proposal(&self) -> Value {
        self.install.get(&format!("/chats/{}/proposal?wait=80", self.chat)).await["proposal"].take()
    }

    async fn act(&self, proposal: &Value, action: &str, body: Value) -> Answer {
        self.install
            .attempt(Method::POST, &format!("/proposals/{}/{action}", proposal["id"].text()), body)
            .await
    }

    async fn part(&self, proposal: &Value, part: &str) -> Value {
        self.install.get(&format!("/proposals/{}/{part}", proposal["id"].text())).await
    }

    async fn set(&self, settings: Value) {
        self.install.put("/projects/shop/proposal-settings", settings).await;
    }

    async fn copy(&self) -> Value {
        self.install.get(&format!("/chats/{}", self.chat)).await["copyId"].take()
    }

    async fn is_in_inbox(&self, proposal: &Value) -> bool {
        self.install.get("/inbox").await.to_string().contains(proposal["id"].text())
    }

    fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(path)).ok()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.folder.join(path), text).unwrap();
    }

    async fn git(&self, arguments: &str) -> String {
        let mut git = self.install.program("git");
        let done = git.current_dir(&self.folder).args(arguments.split(' ')).output().await.unwrap();
        assert!(done.status.success(), "{done:?}");
        String::from_utf8(done.stdout).unwrap()
    }
}

#[tokio::test]
async fn a_chats_changes_wait_as_one_proposal_that_follows_it() {
    let shop = Shop::new().await;
    assert_eq!(shop.work("cat list.txt").await, Value::Null);
    assert_eq!(shop.copy().await, Value::Null);

    let first = shop.work("sed -i '2s/.*/changed/' list.txt").await;
    assert_eq!((first["status"].text(), &first["revision"], &first["files"]), ("open", &json!(1), &json!(1)));
    assert_eq!((first["title"].text(), first["summary"].text()), ("Tidy the list", "Here it is."));
    assert_has(shop.part(&first, "files").await["items"][0]["diff"].text(), "-2\n+changed\n");
    assert_eq!(shop.read("list.txt").unwrap(), lines(&[]));
    assert!(shop.is_in_inbox(&first).await);

    let same = shop.work("true").await;
    assert_eq!((&same["id"], &same["revision"]), (&first["id"], &json!(1)));
    assert!(same["cost"]["usage"]["input"].as_u64() > first["cost"]["usage"]["input"].as_u64());

    let second = shop.work("mkdir docs; echo new > docs/a.md").await;
    assert_eq!(shop.part(&second, "files").await.each("path"), ["docs/a.md", "list.txt"]);
    let page = shop.part(&second, "files?limit=1").await;
    assert_eq!(
        shop.part(&second, &format!("files?after={}", page["next"].text())).await.each("path"),
        ["list.txt"]
    );
    for unseen in [json!({}), json!({"revision": 1})] {
        shop.act(&first, "accept", unseen).await.refused(409, "stale");
    }

    shop.write("list.txt", &lines(&[19]));
    assert_eq!(shop.act(&second, "accept", json!({"revision": 2})).await.ok()["status"], "accepted");
    assert_eq!(
        (shop.read("list.txt").unwrap(), shop.read("docs/a.md").unwrap()),
        (lines(&[2, 19]), "new\n".into())
    );
    assert!(!shop.is_in_inbox(&first).await);

    // The chat goes on, on a fresh copy.
    let next = shop.work("tail -2 list.txt; rm list.txt").await;
    assert_has(&shop.install.dialogue().join("\n"), "changed\n20");
    assert_ne!(next["id"], first["id"]);
    assert!(shop.read("list.txt").is_some());

    shop.write("list.txt", &lines(&[2, 10, 19]));
    assert_eq!(shop.act(&second, "undo", json!({})).await.ok()["status"], "undone");
    assert_eq!(shop.read("list.txt").unwrap(), lines(&[10, 19]));
    assert!(!shop.folder.join("docs").exists());
    assert_eq!(shop.act(&second, "redo", json!({})).await.ok()["status"], "accepted");
    assert_eq!(shop.read("list.txt").unwrap(), lines(&[2, 10, 19]));
}

#[tokio::test]
async fn what_is_accepted_is_what_was_shown() {
    let shop = Shop::new().await;
    let proposal = shop.work("echo shown > a.txt").await;
    let jobs = format!("/folders/{}/jobs", shop.copy().await.text());
    let job = shop.install.post(&jobs, json!({"command": "echo later > a.txt; echo later > b.txt"})).await;
    while shop.install.get(&format!("{jobs}/{}", job["id"].to_string().trim_matches('"'))).await["status"]
        == "running"
    {}
    shop.act(&proposal, "accept", json!({})).await.refused(409, "copy-changed");
    shop.act(&proposal, "accept", json!({"asShown": true})).await.ok();
    assert_eq!((shop.read("a.txt").unwrap(), shop.read("b.txt")), ("shown\n".into(), None));
}

#[tokio::test]
async fn undoing_its_only_run_withdraws_it() {
    let shop = Shop::new().await;
    let proposal = shop.work("echo a > a.txt").await;
    let run = shop.install.log(&shop.chat).await[0]["runId"].take();
    shop.install.post(&format!("/runs/{}/undo", run.text()), json!({})).await;
    assert_eq!(shop.proposal().await["status"], "withdrawn");
    assert!(!shop.is_in_inbox(&proposal).await);
    shop.act(&proposal, "accept", json!({})).await.refused(409, "decided");
}

#[tokio::test]
async fn a_copy_is_asked_for_in_a_project_before_the_first_message() {
    let shop = Shop::new().await;
    let (install, wish) = (&shop.install, json!({"privateCopy": true}));
    install.attempt(Method::POST, "/chats", wish.clone()).await.refused(422, "invalid");
    shop.work("echo a > a.txt").await;
    let off =
        install.attempt(Method::PATCH, &format!("/chats/{}", shop.chat), json!({"privateCopy": false})).await;
    off.refused(409, "copy-fixed");

    let fork = install.post(&format!("/chats/{}/fork", shop.chat), json!({})).await;
    install.model.play([write("b.txt", "b"), say("Done.")]);
    install.ask(fork["id"].text(), "More").await;
    assert_eq!(shop.read("b.txt"), None);
}

#[tokio::test]
async fn it_waits_in_the_trash_with_its_project_and_keeps_that_from_moving() {
    let shop = Shop::new().await;
    let (install, proposal) = (&shop.install, shop.work("echo a > a.txt").await);
    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await;
    let moving = install.attempt(Method::POST, "/projects/shop/move", json!({"workspace": team["id"]})).await;
    assert_has(&moving.refused(409, "busy"), "proposal");

    install.delete("/projects/shop").await;
    shop.act(&proposal, "accept", json!({})).await.refused(404, "not-found");
    install.post(&format!("/trash/{}/restore", proposal["projectId"].text()), Value::Null).await;
    shop.act(&proposal, "accept", json!({})).await.ok();
    assert_eq!(shop.read("a.txt").unwrap(), "a\n");
}

#[tokio::test]
async fn the_command_line_does_it_all_with_no_server() {
    let install = Install::new().await;
    let folder = install.project("Shop").await.folder;
    fs::write(folder.join("list.txt"), lines(&[])).unwrap();
    let cli = async |words: &[&str]| install.cli_in(&folder, words).await;
    assert_has(
        &cli(&["proposal", "settings", "--check", "test -f b.txt"]).await.exited(0).out,
        "test -f b.txt",
    );

    install.model.play([write("list.txt", &lines(&[2, 19])), say("Two lines.")]);
    let ran = cli(&["run", "--private-copy", "Tidy the list"]).await.exited(0);
    assert_has(&ran.err, "A proposal waits: 1 file, 0 of 1 check passed");
    let listed = cli(&["proposal", "list", "--json"]).await.exited(0).json();
    let id = listed.each("id")[0];

    install.model.play([write("b.txt", "b"), say("Added.")]);
    assert_has(&cli(&["proposal", "send-back", id, "Add b"]).await.exited(0).err, "--revision 2");
    let shown = cli(&["proposal", "show", id, "--diff"]).await.exited(0).out;
    assert_has(&shown, "@@ hunk 2\n");
    assert_has(&shown, "Check passed: test -f b.txt");

    assert_has(&cli(&["proposal", "accept", id, "--hunk", "list.txt:3"]).await.exited(2).err, "no hunk 3");
    cli(&["proposal", "accept", id, "--revision", "2", "--hunk", "list.txt:2"]).await.exited(0);
    assert_eq!(fs::read_to_string(folder.join("list.txt")).unwrap(), lines(&[19]));
    assert!(!folder.join("b.txt").exists());
    cli(&["proposal", "undo", id]).await.exited(0);
    assert_lacks(&fs::read_to_string(folder.join("list.txt")).unwrap(), "changed");
    assert_has(&cli(&["proposal", "reject", id]).await.exited(1).err, "decided already");
}
