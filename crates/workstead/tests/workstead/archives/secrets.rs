//! What stays behind.

use std::fs;

use serde_json::{Value, json};
use workstead_scripted::say;

use crate::harness::{Install, Json, KEY, Method, assert_has, assert_lacks, read};

#[tokio::test]
async fn no_secret_no_server_path_and_nothing_personal_leaves_and_what_stays_is_named() {
    let install = Install::serving().await;
    install.ada().await;
    let (site, chat) = install.site().await;
    install.link(Some("ada")).await;
    install.post("/projects/site/memory", json!({"text": "The shop takes SECRET-granted-value"})).await;
    install.patch("/projects/site", json!({"description": format!("It uses {KEY}")})).await;
    install.patch("/agents/ada", json!({"goal": "Sign in with SECRET-granted-value"})).await;
    install.save("/agents/ada/documents/IDENTITY.md", &format!("My key is {KEY}")).await;
    install
        .post(
            "/folders/site/grants",
            json!({"kind": "variable", "name": "SHOP", "value": "SECRET-granted-value"}),
        )
        .await;
    let script = format!(
        "echo SMTP_PASS=SECRET-hunter2 > .env; echo DB_PASSWORD= > .env.example; mkdir keys node_modules out
         echo SECRET > keys/id_rsa; echo {KEY} > settings.js; echo SECRET-granted-value > shop.txt; echo kept > a.txt
         echo out > .gitignore; touch out/built node_modules/a; ln -s /etc/hostname far; ln -s \"$PWD/a.txt\" keys/near; mkfifo pipe
         touch \"$(printf 'caf\\351')\"
         git init -q; git remote add origin https://me:SECRET@example.com/a.git; git config user.email SECRET@example.com
         (yes | head -c 4194300; echo {KEY}) > long.log; yes | head -c 5000000 > clean.log
         echo SECRET > .git/hooks/pre-commit"
    );
    install.shell(&site.folder, &script).await;
    install.upload("/projects/site/assets/deploy.pem", "SECRET").await;
    install.upload("/projects/site/library/keys.txt", KEY).await;
    install.upload("/projects/site/library/cleaned.txt", KEY).await;
    install.upload("/projects/site/library/cleaned.txt", "Cleaned").await;
    install.post("/me/memory", json!({"text": "SECRET personal entry"})).await;
    install.post("/projects/site/memory", json!({"text": "Tea is 4", "cues": ["price"]})).await;

    let env = install.attached(&chat, "prod.env", b"SECRET").await;
    let absolute = site.folder.join("a.txt");
    install.model.play([
        read(".env"),
        read("shop.txt"),
        read("home:/PrimaryUser.md"),
        read(absolute.to_str().unwrap()),
        say(format!("It is in {}", absolute.display())),
    ]);
    install.ask(&chat, json!({"text": format!("Use {KEY}"), "attachments": [env]})).await;
    assert_has(&install.sent().text(), "SECRET-hunter2");
    let moved = install.chat_with(json!({"agent": "ada"})).await;
    install.results(&moved, [read("MEMORY.md")]).await;
    install.patch(&format!("/chats/{moved}"), json!({"projectId": "site"})).await;

    let (_, folder) = install.exported("all", &[]).await;
    let all = install
        .shell(&folder, "find . -printf '%p %l\\n'; find . -type f -exec cat {} + | tr -cd '\\n -~'")
        .await;
    for part in ["SECRET", KEY, "ADA-PrimaryUser", "ADA-MEMORY", install.root.to_str().unwrap()] {
        assert_lacks(&all, part);
    }
    for part in [
        "ADA-SOUL",
        "My key is [",
        "Cleaned",
        "It is in ./a.txt",
        "folder/keys/near ../a.txt",
        ".env.example",
        "https://example.com/a.git",
    ] {
        assert_has(&all, part);
    }
    let named = fs::read_to_string(folder.join("left-out.txt")).unwrap();
    let told = install.cli(&["project", "export", "site", "--dry-run"]).await.exited(0).out;
    for path in [
        "folder/.env",
        "folder/keys/id_rsa",
        "folder/settings.js",
        "folder/shop.txt",
        "folder/long.log",
        "folder/out",
        "folder/node_modules",
        "folder/far",
        "folder/pipe",
        "folder/.git/hooks/pre-commit",
        "project/assets/deploy.pem",
        "library/files/keys.txt",
    ] {
        assert!(folder.join(path).symlink_metadata().is_err(), "{path}");
        assert_has(&named, &format!("- {path}: "));
        assert_has(&told, path);
    }
    assert_has(&named, "prod.env: Named like a secret");
    assert_has(&named, "cleaned.txt, an earlier version: It holds a key");
    assert_has(&told, "prod.env");
    assert_has(&told, "Its name is not UTF-8");
    assert!(fs::read(folder.join("folder/clean.log")).unwrap() == b"y\n".repeat(2_500_000));

    let (file, other) = install.exported("other", &["--ignored", "--no-history"]).await;
    assert_eq!(
        ["out/built", ".git", ".env"].map(|path| other.join("folder").join(path).exists()),
        [true, false, false]
    );
    let again = install.cli(&["project", "export", "site", "--output", file.to_str().unwrap()]).await;
    assert_has(&again.exited(1).err, "it exists");
    let audit = format!("/orgs/{}/audit", install.get("/me").await["orgId"].text());
    assert!(install.get(&audit).await.each("action").contains(&"project.exported"));
    install.attempt(Method::GET, "/projects/other/export", Value::Null).await.refused(404, "not-found");
}

#[tokio::test]
async fn a_history_that_holds_a_secret_leaves_only_when_it_is_asked_for() {
    let install = Install::serving().await;
    let (site, _) = install.site().await;
    let script = format!(
        "git init -q; mkdir src; echo {KEY} > src/settings.js; echo A=1 | tee .env > .env.local; git add .env src
         git -c user.name=A -c user.email=a@example.com commit -qm First"
    );
    install.shell(&site.folder, &script).await;
    let contents = install.get("/projects/site/export/contents").await;
    assert_eq!(contents["committed"], json!(["folder/.env", "folder/src/settings.js"]));
    assert_has(&install.cli(&["project", "export", "site", "--dry-run"]).await.exited(0).out, "--history");
    assert!(!install.exported("usual", &[]).await.1.join("folder/.git").exists());
    assert!(install.exported("asked", &["--history"]).await.1.join("folder/.git/HEAD").exists());
}

#[tokio::test]
async fn a_run_that_is_going_arrives_as_stopped() {
    let (here, there) = (Install::serving().await, Install::serving().await);
    let (_, chat) = here.site().await;
    let (_, _release) = here.in_mid_answer(&chat, "Half an answer").await;
    there.imported(&here.exported("busy", &[]).await.0).await;
    let chat = there.chat_titled("Begin").await;
    assert_eq!(there.logged(&chat, "ended").await[0]["status"], "stopped");
    assert!(there.model.requests().is_empty());
    there.retry(&chat).await;
    assert_has(&there.sent().said_by("user")[0], "Begin");
}
