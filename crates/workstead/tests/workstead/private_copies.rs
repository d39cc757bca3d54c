//! Chats that work on a private copy of their project's folder.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};
use workstead_scripted::{call, say};

use crate::harness::{
    Answer, Install, Json, LongCommand, Method, Project, Signal, assert_has, assert_lacks, bash, read, until,
    write,
};

const GIT: &str = "git -c user.name=Ada -c user.email=ada@example.com";

#[track_caller]
fn sh(project: &Project, script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).current_dir(&project.folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

impl Install {
    async fn chat_on_copy(&self) -> String {
        self.chat_with(json!({"projectId": "site", "privateCopy": true})).await
    }

    async fn copy_of(&self, chat: &str) -> String {
        self.get(&format!("/chats/{chat}")).await["copyId"].text().into()
    }

    async fn path_of_copy(&self, chat: &str) -> PathBuf {
        self.get(&format!("/folders/{}/location", self.copy_of(chat).await)).await["path"].text().into()
    }

    async fn decide_on_copy(&self, chat: &str, how: &str) -> Value {
        let proposal = self.proposal_on_copy(chat).await;
        let path = format!("/proposals/{}/{how}", proposal["id"].text());
        self.post(&path, json!({"revision": proposal["revision"]})).await
    }

    async fn proposal_on_copy(&self, chat: &str) -> Value {
        self.get(&format!("/chats/{chat}/proposal?wait=300")).await["proposal"].take()
    }
}

#[tokio::test]
async fn tools_see_the_copy_at_the_projects_path_and_only_the_folder_is_held_apart() {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    let path = project.folder.to_str().unwrap();
    sh(&project, &format!(
        "git init -q -b main; echo old > page; echo node_modules > .gitignore; touch -d 2001-01-01 page; git add .
         {GIT} commit -qm start; mkdir node_modules; echo installed > node_modules/left; ln -s $PWD/page node_modules/link"
    ));
    install
        .post("/folders/site/grants", json!({"kind": "variable", "name": "STAGE", "value": "rehearsal-1"}))
        .await;
    let chat = install.chat_on_copy().await;
    let calls = [
        bash(
            "pwd -P; cat node_modules/left; echo ${#STAGE}; git diff-files --name-only; echo cached > ~/cache",
        ),
        write(&format!("{path}/page"), "new\n"),
        read("node_modules/link"),
        bash(&format!(
            "cat {path}/page; echo > by-shell; git add .; {GIT} commit -qm work; echo > .git/hooks/pre-push"
        )),
        write("project:/MEMORY.md", "A note"),
    ];
    let [seen, _, linked, shell, _] = install.results(&chat, calls).await;
    assert_eq!(seen, format!("{path}\ninstalled\n11"));
    assert_has(&linked, "new");
    assert_has(&shell, "new\n");
    assert_has(&shell, "hooks read-only");
    assert_has(&install.sent().system(), &format!("Working directory: {path}\n"));
    assert_has(&install.sent().system(), "private copy");
    let work = call("sub_agents", json!({"work": [{"name": "Scribe", "prompt": "Write"}]}));
    install.model.play([work, write("by-sub-agent", "new"), say("Written"), say("Done")]);
    install.ask(&chat, "Hand it over").await;
    assert!(install.path_of_copy(&chat).await.join("by-sub-agent").exists());

    assert_eq!(sh(&project, "cat page; git status -s; git log --all --format=%s"), "old\nstart\n");
    assert_eq!(install.get("/projects/site/notes").await["text"], "A note");
    let [in_place] = install.results(&install.chat_in(&project).await, [bash("cat page ~/cache")]).await;
    assert_eq!(in_place, "old\ncached");
    assert_lacks(&install.sent().system(), "private copy");

    install.decide_on_copy(&chat, "accept").await;
    assert_eq!(sh(&project, "cat page; git log --branches='proposal/*' --format=%s"), "new\nwork\nstart\n");
}

#[tokio::test]
async fn an_undo_works_on_the_copy_and_never_on_the_folder() {
    let install = Install::serving().await;
    let project = install.project("Site").await;
    sh(&project, "echo old > page");
    let chat = install.chat_on_copy().await;
    install.model.play([bash("echo new > page"), write("project:/plan.md", "Plan"), say("Done")]);
    let run = format!("/runs/{}", install.ask(&chat, "Go").await["id"].text());
    let page = install.path_of_copy(&chat).await.join("page");
    let changes = install.get(&format!("{run}/changes")).await;
    assert_eq!((&changes["files"][0]["path"], &changes["copyIsGone"]), (&json!("page"), &json!(false)));

    install.model.play([write("other", "kept"), say("Done")]);
    install.ask(&chat, "More").await;
    install.proposal_on_copy(&chat).await;
    install.post(&format!("{run}/undo"), json!({})).await;
    assert_eq!(install.proposal_on_copy(&chat).await["files"], 1);
    assert_eq!(fs::read_to_string(&page).unwrap(), "old\n");
    install.post(&format!("{run}/redo"), json!({})).await;
    install.decide_on_copy(&chat, "accept").await;

    assert_eq!(install.get(&format!("{run}/changes")).await["copyIsGone"], true);
    let refusal =
        install.attempt(Method::POST, &format!("{run}/undo"), json!({})).await.refused(409, "clash");
    assert_has(&refusal, "private copy, which is gone");
    install.post(&format!("{run}/undo"), json!({"skipClashes": true})).await;
    assert_eq!(sh(&project, "cat page"), "new\n");
    let [plan, page] = install.results(&chat, [read("project:/plan.md"), read("page")]).await;
    assert_has(&plan, "no such file");
    assert_has(&page, "new");
}

#[tokio::test]
async fn a_copy_has_files_jobs_and_previews_of_its_own_which_end_with_it() {
    let mut install = Install::serving().await;
    install.project("Site").await;
    let chat = install.chat_on_copy().await;
    let job = call("bash", json!({"command": "sleep 600", "background": true}));
    install.results(&chat, [write("index.html", "<p>Draft"), job]).await;
    let copy = install.copy_of(&chat).await;
    let folder = format!("/folders/{copy}");

    install.upload(&format!("/projects/{copy}/files/by-hand"), "mine").await;
    let mut names = install.get(&format!("{folder}/entries")).await.each("name").join(" ");
    names += &install.get("/folders/site/entries").await.each("name").join(" ");
    assert!(["by-hand index.html", "index.html by-hand"].contains(&&*names), "{names}");
    assert_eq!(install.get(&format!("{folder}/jobs")).await.each("status"), ["running"]);
    assert_eq!(install.get("/folders/site/jobs").await.each("status"), [""; 0]);
    let preview = install.post(&format!("{folder}/previews"), json!({"path": "index.html"})).await;
    let url: reqwest::Url = preview["url"].text().parse().unwrap();
    let visit = install.visit(Method::GET, url.path()).header("host", url.authority());
    let again = visit.try_clone().unwrap();
    assert_has(&visit.send().await.unwrap().text().await.unwrap(), "<p>Draft");

    let outsider = install.person("eve", "Other", "owner").await;
    let owner = install.act_as(&outsider.token);
    for path in
        [format!("{folder}/entries"), format!("{folder}/jobs"), format!("/projects/{copy}/files/by-hand")]
    {
        install.attempt(Method::GET, &path, Value::Null).await.refused(404, "not-found");
    }
    install.act_as(&owner);

    assert_eq!(install.get("/projects/site/deletion").await["jobs"], 1);
    install.decide_on_copy(&chat, "reject").await;
    assert_eq!(install.get("/projects/site/deletion").await["jobs"], 0);
    install.attempt(Method::GET, &format!("{folder}/entries"), Value::Null).await.refused(404, "not-found");
    assert!(again.send().await.unwrap().status().is_client_error());
}

#[tokio::test]
async fn a_grant_that_is_taken_away_ends_what_runs_in_a_copy() {
    let install = Install::serving().await;
    install.project("Site").await;
    install
        .post("/folders/site/grants", json!({"kind": "variable", "name": "STAGE", "value": "rehearsal-1"}))
        .await;
    let chat = install.chat_on_copy().await;
    install.results(&chat, [write("page", "new")]).await;
    let mut command = LongCommand::script(&install, &install.path_of_copy(&chat).await);
    install.send(&chat, "Go on").await;
    command.started().await;
    install.delete("/folders/site/grants?kind=variable&name=STAGE").await;
    command.gone().await;
}

#[tokio::test]
async fn with_no_fence_the_model_is_given_the_copys_own_path() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_EXECUTOR", "host");
    install.start().await;
    let project = install.project("Site").await;
    let chat = install.chat_on_copy().await;
    let by_tool = write(project.folder.join("by-tool").to_str().unwrap(), "new");
    let [_, seen] = install.results(&chat, [by_tool, bash("pwd; ls")]).await;
    let path = install.path_of_copy(&chat).await.display().to_string();
    assert_eq!(seen, format!("{path}\nby-tool"));
    assert_has(&install.sent().system(), &format!("Working directory: {path}\n"));
    assert_has(&install.sent().system(), "never at the folder's own path");
    assert_eq!(sh(&project, "ls"), "");
}

#[tokio::test]
async fn a_tenants_copy_is_at_the_usual_path_and_counts_against_the_quota() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_LIMITS__MEMBER_STORAGE_MB", "8");
    install.start().await;
    install.tenant("member").await;
    install.upload("/projects/site/files/large", vec![b'x'; 2 << 20]).await;
    let used = async || install.get("/storage").await["members"][0]["used"].as_u64().unwrap() >> 20;

    let chat = install.chat_on_copy().await;
    let [_, seen] =
        install.results(&chat, [write("/work/page", "new"), bash("pwd; ls; cat /proc/self/mountinfo")]).await;
    assert_eq!(seen, "/work\nlarge\npage");
    assert_lacks(&install.sent().body.to_string(), install.root.to_str().unwrap());
    assert_eq!(used().await, 6);

    let message = install.request(Method::POST, &format!("/chats/{}/messages", install.chat_on_copy().await));
    Answer::to(message.json(&json!({"text": "Go"}))).await.refused(409, "over-quota");
    assert_eq!((used().await, install.rows("copies").await), (6, 1));
    // With so little room, no spare is kept.
    install.decide_on_copy(&chat, "reject").await;
    assert_eq!(used().await, 2);
}

#[tokio::test]
async fn a_copy_outlasts_a_crash_and_one_that_nothing_names_is_tidied() {
    let mut install = Install::serving().await;
    install.project("Site").await;
    let [kept, lost] = [install.chat_on_copy().await, install.chat_on_copy().await];
    for chat in [&kept, &lost] {
        install.results(chat, [write("page", "new")]).await;
        install.proposal_on_copy(chat).await;
    }
    let (copy, path) = (install.copy_of(&lost).await, install.path_of_copy(&lost).await);
    install.end(Signal::KILL).await;
    // As a crash leaves it between making a copy and storing what it is for.
    install.sql(&format!("DELETE FROM proposals WHERE copy_id = '{copy}'")).await;
    install.sql(&format!("UPDATE chats SET copy_id = NULL WHERE copy_id = '{copy}'")).await;
    install.sql("UPDATE copies SET created_at = 0").await;
    install.start().await;
    until("the copy to be removed", || !path.exists()).await;
    assert_eq!(install.results(&kept, [bash("cat page")]).await, ["new"]);
}
