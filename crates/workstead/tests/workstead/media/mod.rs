//! Pictures, video and voice. The provider `studio` is a second scripted server.

mod money;
mod voice;
mod wires;

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use workstead_scripted::{Reply, Scripted, call, document, raw};

use crate::harness::{Install, Json, Method, Project, Signal, assert_has, assert_lacks, until};

const STUDIO_KEY: &str = "sk-for-the-studio";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\nfirst";
const JPEG: &[u8] = b"\xff\xd8\xff\xe0second";
const MP4: &[u8] = b"\0\0\0\x18ftypisom";

/// The project "Site" with a chat, and a model for every use.
struct Stage {
    install: Install,
    studio: Scripted,
    site: Project,
    chat: String,
}

impl Stage {
    async fn new() -> Self {
        let (install, studio) = (Install::serving().await, Scripted::start().await);
        let site = install.project("Site").await;
        let stage = Self { chat: install.chat_in(&site).await, install, studio, site };
        stage.speak_wire("chat").await;
        for (what, model) in
            [("pictures", "paint"), ("video", "film"), ("listening", "ear"), ("speaking", "mouth")]
        {
            stage.install.json(&["media", "use", what, &format!("studio/{model}")]).await;
        }
        stage.studio.respond(|_| picture(PNG));
        stage
    }

    async fn speak_wire(&self, wire: &str) {
        let provider =
            json!({"wire": wire, "baseUrl": format!("{}/v1", self.studio.url()), "key": STUDIO_KEY});
        self.install.put("/providers/studio", provider).await;
    }

    /// What the model is told of one call.
    async fn result_of(&self, call: Reply) -> String {
        self.install.model.play([call]);
        self.install.ask(&self.chat, "Go").await;
        self.install.sent().results().pop().unwrap()
    }

    async fn gallery(&self) -> Vec<String> {
        self.install.get("/projects/site/gallery").await.each("path").into_iter().map(Into::into).collect()
    }

    fn file(&self, path: &str) -> Vec<u8> {
        fs::read(self.site.folder.join(path)).unwrap()
    }
}

fn picture(bytes: &[u8]) -> Reply {
    document(&json!({"data": [{"b64_json": BASE64_STANDARD.encode(bytes)}]}))
}

fn paint(path: &str) -> Reply {
    call("make_picture", json!({"prompt": "A fox", "path": path}))
}

fn film(path: &str) -> Reply {
    call("make_video", json!({"prompt": "A fox runs", "path": path}))
}

#[tokio::test]
async fn a_tool_is_listed_once_it_has_a_model_and_offered_once_it_is_loaded() {
    let install = Install::serving().await;
    let chat = install.chat().await;
    install.ask(&chat, "Hello").await;
    assert_lacks(&install.sent().text(), "make_");

    let choose = async |model: &str| install.cli(&["media", "use", "pictures", model]).await;
    assert_has(&choose("far/paint").await.exited(1).err, "needs a provider");
    assert_has(&choose("openai/paint").await.exited(0).out, "openai/paint");
    install.model.play([call("load_tools", json!({"names": ["make_picture"]}))]);
    install.ask(&chat, "Again").await;
    let [_, listed, loaded] = install.model.requests().try_into().unwrap();
    assert_has(&listed.text(), "make_picture (make or edit a picture)");
    assert!(
        !listed.tools().contains(&"make_picture".into()) && loaded.tools().contains(&"make_picture".into())
    );
    assert_lacks(&loaded.text(), "make_video");

    install.json(&["media", "off", "pictures"]).await;
    install.ask(&install.chat().await, "Hello").await;
    assert_lacks(&install.sent().text(), "make_");
}

#[tokio::test]
async fn the_gallery_follows_its_files_through_undo_moves_and_the_trash() {
    let stage = Stage::new().await;
    let Stage { install, chat, .. } = &stage;
    install.model.play([paint("art/a.png"), paint("art/b.png"), paint("c.png")]);
    let run = install.ask(chat, "Draw").await;
    assert_eq!(stage.file("art/a.png"), PNG);
    assert_eq!(install.logged(chat, "result").await[0]["made"], "art/a.png");
    let item = &install.json(&["media", "gallery", "-p", "site"]).await["items"][0];
    assert_eq!(
        [&item["prompt"], &item["model"], &item["chatId"]].map(Json::text),
        ["A fox", "studio/paint", chat]
    );
    assert_eq!(&install.get(&format!("/projects/site/gallery/{}", item["id"].text())).await, item);

    install.post(&format!("/runs/{}/undo", run["id"].text()), json!({})).await;
    assert!(stage.gallery().await.is_empty());
    install.post(&format!("/runs/{}/redo", run["id"].text()), json!({})).await;
    install.post("/folders/site/move", json!({"from": "art", "to": "bilder/ü"})).await;
    assert_eq!(stage.gallery().await, ["c.png", "bilder/ü/b.png", "bilder/ü/a.png"]);

    install.json(&["media", "remove", "bilder/ü/b.png", "-p", "site"]).await;
    let first = install.get("/projects/site/gallery?limit=1").await;
    let last = install.get(&format!("/projects/site/gallery?limit=1&after={}", first["next"].text())).await;
    assert_eq!((last.each("path"), &last["next"]), (vec!["bilder/ü/a.png"], &Value::Null));
    install.post(&format!("/trash/{}/restore", install.get("/trash").await.each("id")[0]), Value::Null).await;
    fs::write(stage.site.folder.join("c.png"), "another file").unwrap();
    install.delete(&format!("/chats/{chat}")).await;
    let gallery = install.get("/projects/site/gallery").await;
    assert_eq!(gallery.each("path"), ["bilder/ü/b.png", "bilder/ü/a.png"]);
    assert!(gallery["items"][0]["chatId"].is_null());
}

#[tokio::test]
async fn nothing_is_ordered_that_could_not_be_saved() {
    let stage = Stage::new().await;
    fs::write(stage.site.folder.join("mine.png"), "mine").unwrap();
    fs::create_dir(stage.site.folder.join(".git")).unwrap();
    for (path, cause) in [
        ("mine.png", "never replaced"),
        ("mine.png/a.png", "a file stands where a folder is needed"),
        ("../a.png", "leads outside"),
        (".git/a.png", "git's own files"),
        ("library:/a.png", "not a plain path"),
        ("a.html", "must end in .png"),
    ] {
        assert_has(&stage.result_of(paint(path)).await, cause);
    }
    let edit = call("make_picture", json!({"prompt": "Redder", "path": "a.png", "from": ["mine.png"]}));
    assert_has(&stage.result_of(edit).await, "mine.png: is not a PNG");

    let agent = json!({"name": "Painter", "writeLimit": {"on": true, "paths": ["art/"]}});
    let agent = stage.install.post("/agents", agent).await;
    stage.install.put("/projects/site/agent", json!({"agent": agent["id"]})).await;
    assert_has(&stage.result_of(paint("a.png")).await, "art/");
    stage.install.set_rights(&stage.site, json!({"delegation": "read-only"})).await;
    assert_has(&stage.result_of(paint("art/a.png")).await, "there is no tool");
    assert!(stage.studio.requests().is_empty());
    assert_eq!(stage.file("mine.png"), b"mine");

    stage.install.set_rights(&stage.site, json!({"delegation": "free"})).await;
    assert_has(&stage.result_of(paint("art/a.png")).await, "Saved");
}

#[tokio::test]
async fn a_full_quota_orders_nothing() {
    let mut stage = Stage::new().await;
    let member = stage.install.person("ada", "Default", "member").await;
    stage.install.put(&format!("/storage/quotas/{}", member.id), json!({"bytes": 1_000_000})).await;
    stage.install.act_as(&member.token);
    stage.chat = stage.install.chat().await;
    assert_has(&stage.result_of(paint("a.png")).await, "quota");
    assert!(stage.studio.requests().is_empty());
}

#[tokio::test]
async fn an_approval_comes_first_and_a_name_taken_meanwhile_is_not_replaced() {
    let stage = Stage::new().await;
    let Stage { install, studio, chat, site } = &stage;
    install.set_rights(site, json!({"delegation": "ask"})).await;
    let (reply, release) = picture(JPEG).held();
    studio.play([reply]);
    install.model.play([paint("fox.png")]);
    let run = install.send(chat, "Draw").await;
    let approval = install.awaited(&run).await;
    assert_has(&approval.to_string(), "Make the picture fox.png: A fox");
    assert!(studio.requests().is_empty());

    install.decide(&approval, "once").await;
    studio.wait_for(1).await;
    fs::write(site.folder.join("fox.jpg"), "mine").unwrap();
    release.release();
    install.ends(&run, "done").await;
    assert_has(&install.sent().results()[0], "as fox-2.jpg");
    assert_eq!((stage.file("fox.jpg"), stage.file("fox-2.jpg")), (b"mine".into(), JPEG.into()));
}

#[tokio::test]
async fn what_is_made_on_a_private_copy_reaches_the_gallery_once_it_is_accepted() {
    let mut stage = Stage::new().await;
    let chat = stage.install.post("/chats", json!({"projectId": "site", "privateCopy": true})).await;
    stage.chat = chat["id"].text().into();
    stage.result_of(paint("fox.png")).await;
    assert!(!stage.site.folder.join("fox.png").exists() && stage.gallery().await.is_empty());
    let proposal = &stage.install.get(&format!("/chats/{}/proposal?wait=80", stage.chat)).await["proposal"];
    stage.install.json(&["proposal", "accept", proposal["id"].text()]).await;
    assert_eq!(stage.gallery().await, ["fox.png"]);
}

#[tokio::test]
async fn a_stop_ends_the_wait_and_a_crash_orders_nothing_twice() {
    let mut stage = Stage::new().await;
    let at_work = |_: &_| document(&json!({"id": "v1", "status": "in_progress"}));
    stage.studio.respond(at_work);
    stage.studio.respond_to_gets(at_work);
    stage.install.json(&["media", "use", "video", "studio/film", "--usd", "0.25"]).await;
    stage.install.model.play([film("a.mp4"), film("b.mp4")]);

    let run = stage.install.send(&stage.chat, "Film").await;
    until("a look at the job", || stage.studio.gets().iter().any(|it| it.path == "/v1/videos/v1")).await;
    assert_eq!(stage.install.stop(&run).await["status"], "stopped");

    let run = stage.install.send(&stage.chat, "Again").await;
    stage.studio.wait_for(2).await;
    stage.install.restart(Signal::KILL).await;
    stage.install.ends(&run, "done").await;
    assert_has(stage.install.sent().results().last().unwrap(), "outcome is unknown");
    assert_eq!(stage.studio.requests().len(), 2);
    assert_eq!(stage.install.get("/usage").await["total"]["usd"], 2.0);
}

#[tokio::test]
async fn a_choice_that_cannot_work_is_refused_and_loses_nothing() {
    let stage = Stage::new().await;
    let before = stage.install.get("/media-models").await;
    stage.speak_wire("anthropic").await;
    for (choice, cause) in [
        (json!({"video": {"model": "studio/other"}}), "cannot be used for video"),
        (json!({"video": {"model": "film"}}), "provider/name"),
        (json!({"video": {"model": "openai/film", "usd": -1}}), "between 0 and 100"),
    ] {
        let answer = stage.install.attempt(Method::PUT, "/media-models", choice).await;
        assert_has(answer.problem()["detail"].text(), cause);
    }
    assert_eq!(stage.install.get("/media-models").await, before);
}

fn bytes(content: &'static [u8]) -> Reply {
    raw([content]).header("content-type", "application/octet-stream")
}
