//! A project as an archive, and back on another install.

mod secrets;
mod untrusted;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, Method, assert_has, assert_lacks, read, write};

const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
/// The kind, mode and path of all in a folder, where links lead, and a sum of each file.
const LISTING: &str = "find . -mindepth 1 ! -path './.git/*' -printf '%y %m %p %l\\n' | LC_ALL=C sort
    find . -type f ! -path './.git/*' -exec cksum {} + | LC_ALL=C sort";

impl Install {
    async fn shell(&self, folder: &Path, script: &str) -> String {
        let ran = self.program("sh").args(["-ec", script]).current_dir(folder).output().await.unwrap();
        assert!(ran.status.success(), "{ran:?}");
        String::from_utf8(ran.stdout).unwrap()
    }

    /// Exports `site` to `NAME.tar.gz`, and unpacks that as anyone would. It returns the file and its folder.
    async fn exported(&self, name: &str, flags: &[&str]) -> (PathBuf, PathBuf) {
        let (file, folder) = (self.root.join(format!("{name}.tar.gz")), self.folder(name));
        self.json(&[&["project", "export", "site", "--output", file.to_str().unwrap()], flags].concat())
            .await;
        self.shell(&folder, &format!("tar xzf ../{name}.tar.gz")).await;
        (file, folder.join("site"))
    }

    /// The report of an import.
    async fn imported(&self, archive: &Path) -> Value {
        self.json(&["import", archive.to_str().unwrap(), "--yes"]).await
    }

    async fn site_folder(&self) -> PathBuf {
        self.get("/projects/site").await["path"].text().into()
    }

    async fn chat_titled(&self, title: &str) -> String {
        let chats = self.get("/chats").await;
        chats["items"].list().iter().find(|chat| chat["title"] == title).unwrap()["id"].text().into()
    }

    async fn attached(&self, chat: &str, name: &str, bytes: &'static [u8]) -> Value {
        Answer::to(self.request(Method::POST, &format!("/chats/{chat}/attachments?name={name}")).body(bytes))
            .await
            .ok()
    }

    /// The project `site`, with something of every kind.
    async fn furnish(&self) {
        self.ada().await;
        let stages = json!([{"title": "Look", "why": "To know", "how": "Read", "success": "It is known"}]);
        self.put("/agents/ada/playbook", json!({"stages": stages})).await;
        let limit = json!({"on": true, "paths": ["PLAN.md"]});
        self.post("/agents", json!({"name": "Bob", "avatar": "B", "voice": "alto", "writeLimit": limit}))
            .await;
        let action = json!({"label": "Plan", "prompt": "Plan it", "agent": "bob"});
        self.patch("/agents/ada", json!({"actions": [action]})).await;
        let skill = self.folder("report");
        self.shell(&skill, "printf -- '---\\nname: report\\ndescription: Reports.\\n---\\nGo\\n' > SKILL.md")
            .await;
        self.json(&["skill", "add", skill.to_str().unwrap(), "--agent", "ada"]).await;

        let project = json!({"name": "Site", "description": "A shop", "color": "#3b82f6", "instructions": "Be brief.",
            "agent": "ada", "toolsOff": ["web_search"], "rights": {"network": "off"}, "publish": "dist"});
        self.post("/projects", project).await;
        let script = "mkdir -p src/empty dist 'Ünï 日本語'; echo run > run.sh; chmod 755 run.sh; echo own > src/own; chmod 600 src/own
            printf 'GIF8\\0\\r\\n' > dist/fox.gif; ln -s ../run.sh src/link; touch \"src/$(printf 'long%.0s' $(seq 50))\"
            git init -q -b main; git add .; git -c user.name=A -c user.email=a@example.com commit -qm First; echo more >> run.sh";
        self.shell(&self.site_folder().await, script).await;
        self.save("/projects/site/notes", "The notes").await;
        self.upload("/projects/site/assets/brand/logo.gif", GIF).await;
        for (path, text) in [("plan.md", "One"), ("plan.md", "Two"), ("old/gone.md", "Gone")] {
            self.upload(&format!("/projects/site/library/{path}"), text).await;
        }
        self.delete("/projects/site/library/old/gone.md").await;
        let old = self.post("/projects/site/memory", json!({"text": "Tea is 3", "cues": ["price"]})).await;
        self.post(
            "/projects/site/memory",
            json!({"text": "Tea is 4", "cues": ["price"], "retires": old["id"]}),
        )
        .await;
        let steps =
            json!([{"name": "Write", "placements": [{"agent": "ada"}]}, {"name": "Check", "review": {}}]);
        let starts = json!([{"request": "Weekly", "schedule": "0 9 1 1 *", "on": false}]);
        self.put("/projects/site/process", json!({"type": "workflow", "steps": steps, "starts": starts}))
            .await;
        let routine = json!({"name": "Tidy", "prompt": "Tidy up", "timing": "0 9 1 1 *", "isOn": false});
        self.post("/folders/site/routines", routine).await;

        let chat = self.chat_with(json!({"projectId": "site", "title": "Build"})).await;
        let files = [
            self.attached(&chat, "dot.gif", GIF).await,
            self.attached(&chat, "brief.txt", b"forty-two").await,
        ];
        self.model.play([
            write("project:/memory/log.md", "Filed"),
            read("project:/assets/brand/logo.gif"),
            call("remember", json!({"text": "Cups are blue", "cues": ["colour"]})),
            call("sub_agents", json!({"work": [{"name": "count", "prompt": "Count the cups"}]})),
            say("Seven cups"),
            say("Built, with zanzibar"),
        ]);
        self.ask(&chat, json!({"text": "Build it", "attachments": files})).await;
        self.patch(&format!("/chats/{chat}"), json!({"pinned": true, "status": "done"})).await;
        self.chat_with(json!({"projectId": "site", "agent": "bob", "mode": "plan", "prompt": "For later"}))
            .await;
        let project = self.get("/projects/site").await["id"].text().to_owned();
        self.sql(&format!(
            "INSERT INTO gallery (id, org_id, project_id, path, kind, media_type, size, prompt, model, chat_id, created_at)
             SELECT id, org_id, '{project}', 'dist/fox.gif', 'picture', 'image/gif', 7, '\"A fox\"', 'a/b', id, 1 FROM chats WHERE id = '{chat}'"
        ))
        .await;
    }

    /// All that the API and the disk show of `site`, but for ids.
    async fn portrait(&self) -> Value {
        let mut portrait = json!({});
        for path in [
            "/projects/site",
            "/projects/site/agent",
            "/projects/site/assets",
            "/projects/site/gallery",
            "/projects/site/instructions",
            "/projects/site/library",
            "/projects/site/memory?retired=true",
            "/projects/site/notes",
            "/projects/site/process",
            "/folders/site/routines",
            "/folders/site:library/versions?path=plan.md",
            "/folders/site:library/versions?path=old/gone.md",
            "/agents/ada",
            "/agents/ada/documents/SOUL.md",
            "/agents/bob",
            "/skills/report/files",
            "/chats",
        ] {
            portrait[path] = self.get(path).await;
        }
        let chat = self.chat_titled("Build").await;
        let sub_agent = self.logged(&chat, "handed").await[0]["subAgents"][0].clone();
        portrait["sub-agent"] =
            self.get(&format!("/runs/{}", sub_agent["runId"].text())).await["text"].clone();
        for (name, chat) in [("log", &*chat), ("sub-agent's log", sub_agent["chatId"].text())] {
            let is_said = |event: &Value| {
                ["message", "reply", "result", "handed", "ended"].contains(&event["type"].text())
            };
            portrait[name] = self.log(chat).await.into_iter().filter(is_said).collect();
        }
        portrait["plan.md"] = self.download("/projects/site/library/plan.md").await.into();
        portrait["found"] = self.get("/search?q=zanzibar").await;
        let script =
            format!("{LISTING}; git log --format=%H%s; git --no-optional-locks status --short; git fsck");
        portrait["folder"] = self.shell(&self.site_folder().await, &script).await.into();
        forget_ids(&mut portrait);
        portrait
    }
}

/// And what is not carried: places in the log, links to runs, and the state of undo and of selection.
fn forget_ids(value: &mut Value) {
    match value {
        Value::String(text) if text.len() == 36 && text.matches('-').count() == 4 => *text = "ID".into(),
        Value::String(text) if text.contains("/data/") || text.starts_with(".attachments/") => text.clear(),
        Value::Array(items) => items.iter_mut().for_each(forget_ids),
        Value::Object(fields) => {
            for key in ["seq", "run", "changed", "selects", "remembered", "modifiedAt", "native"] {
                fields.remove(key);
            }
            fields.values_mut().for_each(forget_ids);
        }
        _ => {}
    }
}

/// The names and notes in one group of a report.
fn listed(report: &Value, fate: &str, kind: &str) -> String {
    let groups =
        report["groups"].list().iter().filter(|group| group["fate"] == fate && group["kind"] == kind);
    let items = groups.flat_map(|group| group["items"].list());
    items
        .map(|item| format!("{}: {}", item["name"].text(), item["note"].text()))
        .collect::<Vec<_>>()
        .join("\n")
}

#[tokio::test]
async fn export_then_import_gives_an_equal_project_and_an_equal_second_export() {
    let (here, there) = (Install::serving().await, Install::serving().await);
    here.furnish().await;
    let (archive, first) = here.exported("first", &[]).await;
    assert_eq!(fs::read_to_string(first.join("library/files/plan.md")).unwrap(), "Two");

    let preview = there.json(&["import", archive.to_str().unwrap(), "--preview"]).await;
    assert_eq!(listed(&preview, "new", "chat"), "Build: \nFor later: ");
    assert_eq!(there.get("/projects").await["items"], json!([]));
    there.imported(&archive).await;
    let (before, after) = (here.portrait().await, there.portrait().await);
    for (part, value) in before.as_object().unwrap() {
        assert_eq!(&after[part], value, "{part}");
    }
    let (_, second) = there.exported("second", &[]).await;
    there.shell(&second, &format!("diff -r . {}", first.display())).await;
    assert_eq!(there.shell(&second, LISTING).await, here.shell(&first, LISTING).await);
    assert!(there.model.requests().is_empty());
    assert_eq!(there.rows("usage").await, 0);

    // The chat goes on, with its history, its attachments and a prompt of this install's.
    let chat = there.chat_titled("Build").await;
    let brief = there.logged(&chat, "message").await[0]["attachments"][1]["path"].text().to_owned();
    let [brief, filed] =
        there.results(&chat, [read(&format!("$ASSETS/{brief}")), read("project:/memory/log.md")]).await;
    assert!(brief.contains("forty-two") && filed.contains("Filed"), "{brief} {filed}");
    for part in
        ["Build it", "Built, with zanzibar", "data:image/gif;base64,", "ADA-SOUL", "Be brief.", "Reports."]
    {
        assert_has(&there.sent().text(), part);
    }
    assert_lacks(&there.sent().text(), "ADA-PrimaryUser");
    assert_eq!(there.get("/projects/site/memory?q=tea").await.each("text"), ["Tea is 4"]);
}

#[tokio::test]
async fn a_second_import_makes_nothing_twice_and_nothing_here_is_replaced() {
    let here = Install::serving().await;
    here.furnish().await;
    let (archive, _) = here.exported("first", &[]).await;
    let report = here.imported(&archive).await;
    assert_has(&listed(&report, "new", "project"), "Site 2: Another project goes by \"Site\"");
    // Ada has memory here, which the project must not come by. Bob and the skill are just as in the archive.
    assert_has(&listed(&report, "new", "agent"), "Ada 2: Another agent");
    assert_eq!(
        (&*listed(&report, "present", "agent"), &*listed(&report, "present", "skill")),
        ("Bob: ", "report: ")
    );
    assert_eq!(here.get("/projects/site-2/agent").await["agent"], "ada-2");
    assert_eq!(here.get("/projects/site/agent").await["agent"], "ada");

    let again = here.imported(&archive).await;
    assert_has(&listed(&again, "present", "project"), "Site 2");
    assert_eq!(
        (here.rows("projects").await, here.rows("agents").await, here.rows("skills").await),
        (2, 4, 1)
    );

    let there = Install::serving().await;
    let skill = there.folder("report");
    there.shell(&skill, "printf -- '---\\nname: report\\ndescription: Mine.\\n---\\nGo\\n' > SKILL.md").await;
    there.json(&["skill", "add", skill.to_str().unwrap()]).await;
    there.post("/agents", json!({"name": "Bob", "goal": "Mine"})).await;
    assert_has(&listed(&there.imported(&archive).await, "skipped", "skill"), "report: A different skill");
    let skill = there.get("/skills/report").await;
    assert_eq!((&skill["description"], &skill["agents"]), (&json!("Mine."), &json!([])));
    assert_eq!(there.get("/agents/bob").await["goal"], "Mine");
    assert_eq!(there.get("/agents/ada").await["actions"][0]["agent"], "bob-2");
}

#[tokio::test]
async fn an_archive_saved_with_a_bom_crlf_and_other_keys_reads_like_a_clean_one() {
    fn shout(value: Value) -> Value {
        let field = |(key, value): (String, Value)| {
            (key.to_uppercase(), if key == "arguments" { value } else { shout(value) })
        };
        match value {
            Value::Object(fields) => Value::Object(fields.into_iter().map(field).collect()),
            Value::Array(items) => items.into_iter().map(shout).collect(),
            other => other,
        }
    }
    let (here, there) = (Install::serving().await, Install::serving().await);
    here.furnish().await;
    let ((_, clean), (_, edited)) = (here.exported("clean", &[]).await, here.exported("edited", &[]).await);
    let found = here
        .shell(&edited, "find . -name '*.json' -o -name '*.jsonl' -o -name '*.yaml' -o -name SOUL.md")
        .await;
    for file in found.lines().map(|name| edited.join(name)) {
        let text = fs::read_to_string(&file).unwrap();
        let shouted = |json: &str| shout(serde_json::from_str(json).unwrap());
        let text = match file.extension().unwrap().to_str().unwrap() {
            "json" => format!("{:#}", shouted(&text)),
            "jsonl" => {
                text.lines().map(|line| shouted(line).to_string() + "\n").collect::<Vec<_>>().join("\n")
            }
            _ => text.replace("steps:", "Steps:").replace("timeZone:", "time_zone:"),
        };
        fs::write(file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    }
    there.imported(&edited).await;
    let (_, second) = there.exported("second", &[]).await;
    there.shell(&second, &format!("diff -r . {}", clean.display())).await;
}

#[tokio::test]
async fn an_archive_that_was_packed_again_on_a_mac_and_without_empty_folders_gives_the_same_project() {
    let (here, there) = (Install::serving().await, Install::serving().await);
    here.furnish().await;
    here.shell(&here.site_folder().await, "rmdir src/empty 'Ünï 日本語'; git gc -q").await;
    let (_, folder) = here.exported("first", &[]).await;
    let script =
        "find . -type d ! -empty -exec sh -c 'echo litter | tee \"$1/._a\" > \"$1/.DS_Store\"' _ {} \\;
        find folder/.git/refs -type f -delete; find . ! -type d | tar czf ../again.tar.gz -T -";
    here.shell(&folder, script).await;
    let report = there.imported(&folder.join("../again.tar.gz")).await;
    assert_eq!(listed(&report, "skipped", "file"), "");
    assert_eq!(there.portrait().await, here.portrait().await);
}

#[tokio::test]
async fn projects_that_shared_an_agent_share_its_numbered_copy() {
    let (here, there) = (Install::serving().await, Install::serving().await);
    here.post("/projects", json!({"name": "Site", "agent": "assistant"})).await;
    there.imported(&here.exported("first", &[]).await.0).await;
    here.patch("/projects/site", json!({"description": "Another"})).await;
    let report = there.imported(&here.exported("second", &[]).await.0).await;
    assert_eq!(listed(&report, "present", "agent"), "Assistant 2: ");
    assert_eq!(there.get("/projects/site-2/agent").await["agent"], "assistant-2");
}

#[tokio::test]
async fn an_archive_that_is_saved_in_the_projects_folder_holds_no_part_of_itself() {
    let here = Install::serving().await;
    let (site, _) = here.site().await;
    let file = site.folder.join("site.tar.gz");
    here.json(&["project", "export", "site", "--output", file.to_str().unwrap()]).await;
    assert_lacks(&here.shell(&site.folder, "tar tzf site.tar.gz").await, "site/folder/.");
}
