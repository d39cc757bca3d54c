//! Backups, and what the tests of all that copies an install share.

mod bucket;
mod migrate;
mod newer;
mod refusals;
mod stored;

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    fs,
    os::unix::{
        ffi::OsStrExt,
        fs::{MetadataExt, PermissionsExt, symlink},
    },
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, Method, assert_has, write};

const SAID: &str = "明年的预算已经批准。 Отчёт готов, café \0 \"quoted\" \\";
/// Each with a query that recalls it.
const ENTRIES: [(&str, &str); 3] = [
    ("請求書は毎月送ります。", "請求書はいつ？"),
    ("Отчёт сдаём в пятницу.", "отчёт"),
    ("Le café ferme tôt.", "cafe"),
];

/// What [`furnish`] has made.
struct Work {
    chat: String,
    blob: String,
    /// It wrote `page.txt` in the project `site`.
    run: String,
}

async fn attach(install: &Install, chat: &str, bytes: impl Into<reqwest::Body>) -> Answer {
    Answer::to(install.request(Method::POST, &format!("/chats/{chat}/attachments?name=a.txt")).body(bytes))
        .await
}

async fn drive_file(install: &Install) -> String {
    format!("/orgs/{}/drive/plan.md", install.get("/me").await["orgId"].text())
}

async fn furnish(install: &Install) -> Work {
    let chat = install.chat_in(&install.project("Site").await).await;
    let file = attach(install, &chat, "attached").await.ok();
    let helpers = call("sub_agents", json!({"work": [{"name": "Scout", "prompt": "Look"}]}));
    install.model.play([helpers, say("Looked"), write("page.txt", "Hello"), say(SAID)]);
    let run = install.ask(&chat, json!({"text": "Go", "attachments": [file]})).await;
    assert_eq!(install.rows("chats WHERE parent_id IS NOT NULL").await, 1, "{:?}", install.sent().results());
    // Enough of them to be indexed.
    let others = (0..70).map(|number| format!("Greenhouse {number} grows tomatoes."));
    for text in ENTRIES.iter().map(|(text, _)| (*text).into()).chain(others) {
        install.post("/projects/site/memory", json!({"text": text})).await;
    }
    let newest = &install.get("/projects/site/memory?q=tomatoes").await["items"][0]["id"];
    install.post("/projects/site/memory", json!({"text": "It grows beans.", "retires": newest})).await;
    assert_ne!(install.rows("recall_keys").await, 0);
    install.upload(&drive_file(install).await, "Plan").await;
    Work { chat, blob: file["id"].text().into(), run: run["id"].text().into() }
}

/// All of it is there, and can be built on.
async fn assert_whole(install: &Install, Work { chat, blob, run }: &Work) {
    let found = async |path: &str, words: &str| {
        install.get(&format!("{path}?q={}", byte_serialize(words.as_bytes()).collect::<String>())).await
    };
    for words in ["预算", "ОТЧЁТ", "cafe"] {
        assert_eq!(found("/search", words).await.each("chatId"), [chat], "{words}");
    }
    for (text, query) in ENTRIES {
        assert_eq!(found("/projects/site/memory", query).await.each("text"), [text]);
    }
    assert_eq!(install.ends(run, "done").await["text"], SAID);
    assert_eq!(install.download(&format!("/chats/{chat}/blobs/{blob}")).await, "attached");
    assert_eq!(install.download("/projects/site/files/page.txt").await, "Hello");
    let plan = drive_file(install).await;
    assert_eq!(install.download(&plan).await, "Plan");

    // These take numbers that the database hands out.
    install.upload(&plan, "New plan").await;
    install.model.play([say("Überraschung")]);
    install.ask(chat, "More").await;
    assert_eq!(found("/search", "uberraschung").await.each("chatId"), [chat]);
    install.post(&format!("/runs/{run}/undo"), Value::Null).await;
    assert_eq!(install.attempt(Method::GET, "/projects/site/files/page.txt", Value::Null).await.status, 404);
}

async fn back_up(install: &Install) -> String {
    let file = install.root.join("backup.tar.gz").display().to_string();
    install.json(&["backup", &file]).await;
    file
}

/// Restores a backup of `from`, whose session then holds there too, and serves it.
async fn copy(from: &Install, mut to: Install) -> Install {
    to.json(&["restore", &back_up(from).await]).await;
    to.token.clone_from(&from.token);
    to.start().await;
    to
}

async fn on_sqlite() -> Install {
    let mut install = Install::new().await;
    install.stay_on_sqlite();
    install
}

fn variable(install: &Install, name: &str) -> String {
    let command = install.program("env");
    let (_, value) = command.as_std().get_envs().find(|(key, _)| *key == name).unwrap();
    value.unwrap().to_str().unwrap().into()
}

/// All below a folder, each with its mode and its bytes or target.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let (mut all, mut waiting) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(at) = waiting.pop() {
        for path in fs::read_dir(at).unwrap().map(|entry| entry.unwrap().path()) {
            let found = path.symlink_metadata().unwrap();
            let target = fs::read_link(&path).map(|target| target.as_os_str().as_bytes().to_vec());
            let bytes = if found.is_file() { fs::read(&path).unwrap() } else { target.unwrap_or_default() };
            all.insert(path.strip_prefix(folder).unwrap().to_owned(), (found.mode(), bytes));
            waiting.extend(found.is_dir().then_some(path));
        }
    }
    all
}

#[tokio::test]
async fn a_running_install_is_restored_beside_itself_and_its_run_goes_on() {
    let install = Install::serving().await;
    let work = furnish(&install).await;
    let (run, held) = install.in_mid_answer(&install.chat().await, "Half an answer").await;

    let restored = copy(&install, Install::new().await).await;
    assert_eq!(restored.ends(&run, "done").await["text"], "done");
    assert_whole(&restored, &work).await;

    drop(held);
    assert_eq!(install.ends(&run, "done").await["text"], "Half an answer");
    assert_whole(&install, &work).await;
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn a_backup_goes_from_one_machine_to_many_and_back() {
    let (mut first, mut scaled_out) = (on_sqlite().await, Install::new().await);
    first.start().await;
    let work = furnish(&first).await;
    let (run, _held) = first.in_mid_answer(&first.chat().await, "Half an answer").await;

    scaled_out.scale_out().await;
    let scaled_out = copy(&first, scaled_out).await;
    scaled_out.ends(&run, "done").await;
    let last = copy(&scaled_out, on_sqlite().await).await;
    assert_eq!(last.rows("workers").await, 0);
    assert_whole(&scaled_out, &work).await;
    assert_whole(&last, &work).await;
}

#[tokio::test]
async fn the_database_is_taken_at_one_moment_while_it_is_written() {
    let install = Install::serving().await;
    let writing = async {
        loop {
            install.ask(&install.chat().await, "Go").await;
        }
    };
    // A chat that is missing from under its run or its events would make the restore fail.
    let copying = async {
        for _ in 0..3 {
            let file = back_up(&install).await;
            Install::new().await.json(&["restore", &file]).await;
            fs::remove_file(file).unwrap();
        }
    };
    tokio::select! {
        () = writing => {}
        () = copying => {}
    }
}

#[tokio::test]
async fn files_come_back_as_they_were_and_what_is_left_out_is_named() {
    let (mut install, mut restored) = (Install::new().await, Install::new().await);
    for install in [&mut install, &mut restored] {
        install.set("WORKSTEAD_AGENT_HOME", "~/agent");
        install.set("WORKSTEAD_PROJECTS_ROOT", "inside/projects");
    }
    let site = install.project("Site").await.folder;
    let linked = install.laid_out("linked", &[("outside.txt", "Outside")]);
    install.json(&["project", "create", "Linked", "--dir", linked.to_str().unwrap()]).await;
    install.laid_out("home/agent", &[("SOUL.md", "Calm")]);
    install.laid_out(
        "data/inside/projects/site",
        &[("run.sh", "true"), (&("長い/".repeat(40) + "end"), "Deep")],
    );
    fs::set_permissions(site.join("run.sh"), fs::Permissions::from_mode(0o750)).unwrap();
    fs::write(site.join(OsStr::from_bytes(b"not \xff text")), vec![7; 17 << 20]).unwrap();
    fs::hard_link(site.join("run.sh"), site.join("twin.sh")).unwrap();
    fs::create_dir(site.join("empty")).unwrap();
    symlink(&linked, site.join("out")).unwrap();
    symlink("../missing", site.join("dangling")).unwrap();
    let expected = contents(&site);
    assert!(std::process::Command::new("mkfifo").arg(site.join("pipe")).status().unwrap().success());

    let file = install.root.join("backup.tar.gz");
    let said = install.cli(&["backup", "../backup.tar.gz"]).await.exited(0).out;
    assert_has(&said, &format!("Left out: {}. It is the linked folder of \"Linked\".", linked.display()));
    assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600);
    let listed = install.program("tar").arg("tzf").arg(&file).output().await.unwrap();
    assert!(listed.status.success() && listed.stderr.is_empty(), "{listed:?}");
    let listed = String::from_utf8_lossy(&listed.stdout);
    assert_eq!((listed.matches("run.sh").count(), listed.matches("outside.txt").count()), (1, 0));

    assert_has(&restored.cli(&["restore", file.to_str().unwrap()]).await.exited(0).out, "Left out: ");
    let site = restored.root.join("data/inside/projects/site");
    assert!(contents(&site) == expected, "{:?}", contents(&site).keys());
    assert_eq!(site.join("twin.sh").metadata().unwrap().nlink(), 2);
    assert_eq!(contents(&restored.root.join("home/agent")), contents(&install.root.join("home/agent")));
}

#[tokio::test]
async fn settings_come_back_unless_they_lead_to_the_old_installs_places() {
    for (settings, lands_in) in [
        ("tools.code_execution = false", "workstead.toml"),
        ("projects_root = '~/work'", "workstead.old.toml"),
    ] {
        let (install, mut restored) = (Install::new().await, Install::new().await);
        install.laid_out("data", &[("workstead.toml", settings)]);
        install.project("Site").await;
        let is_kept_aside = settings.contains("projects_root");
        if is_kept_aside {
            restored.set("WORKSTEAD_PROJECTS_ROOT", "~/other");
        }
        let said = restored.cli(&["restore", &back_up(&install).await]).await.exited(0).err;
        assert_eq!(said.contains("not in force"), is_kept_aside, "{said}");
        assert_eq!(fs::read_to_string(restored.root.join("data").join(lands_in)).unwrap(), settings);
    }
}
