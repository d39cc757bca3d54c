//! Skills from a repository, which real git serves over HTTP.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use axum::{Router, body::Bytes, http::Uri};
use serde_json::json;

use super::manifest;
use crate::harness::{Install, Json, Method, assert_has, assert_lacks};

fn git(folder: &Path, arguments: &str, input: &[u8]) -> Vec<u8> {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]);
    git.args(arguments.split(' ')).current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut git = git.spawn().unwrap();
    git.stdin.take().unwrap().write_all(input).unwrap();
    git.wait_with_output().unwrap().stdout
}

/// The repository's address, and how many requests have come.
async fn serve(folder: PathBuf) -> (String, Arc<AtomicUsize>) {
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&requests);
    let answer = async move |uri: Uri, body: Bytes| {
        counted.fetch_add(1, Ordering::Relaxed);
        let (kind, bytes) = if uri.path() == "/owner/skills/info/refs" {
            let refs = git(&folder, "upload-pack --stateless-rpc --advertise-refs .", b"");
            ("advertisement", [b"001e# service=git-upload-pack\n0000", &*refs].concat())
        } else {
            ("result", git(&folder, "upload-pack --stateless-rpc .", &body))
        };
        ([("content-type", format!("application/x-git-upload-pack-{kind}"))], bytes)
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}/owner/skills", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    (address, requests)
}

#[tokio::test]
async fn a_repository_or_a_folder_in_it_is_fetched_but_not_from_a_private_address_for_a_tenant() {
    let mut install = Install::serving().await;
    let files = [
        ("skills/one/SKILL.md", &*manifest("one", "Main")),
        ("skills/it's two/SKILL.md", &manifest("two", "")),
        (".gitattributes", "skills export-ignore"),
    ];
    let folder = install.laid_out("repository", &files);
    for step in ["init -q -b main", "add .", "commit -qm One", "checkout -qb work/next"] {
        git(&folder, step, b"");
    }
    install.laid_out("repository", &[("skills/one/SKILL.md", &manifest("one", "Next"))]);
    for step in ["commit -qam Two", "checkout -q main"] {
        git(&folder, step, b"");
    }
    let (url, requests) = serve(folder).await;

    assert_eq!(
        install.json(&["skill", "add", &url.replace("//", "//me:hidden@"), "--all"]).await.each("source"),
        [&url, &url]
    );
    install.json(&["skill", "add", &format!("{url}/tree/work/next/skills/one")]).await;
    assert_has(&install.skill_text("one", "SKILL.md").await, "Next");
    let two =
        install.json(&["skill", "add", &format!("{url}/blob/main/skills/it's%20two/SKILL.md?plain=1")]).await;
    assert_eq!((two["name"].text(), &two["isNew"]), ("two", &json!(false)));
    assert_has(
        &install.cli(&["skill", "add", &format!("{url}/tree/gone/skills")]).await.exited(1).err,
        "remote ref gone",
    );

    let ann = install.person("ann", "Default", "member").await;
    install.act_as(&ann.token);
    let before = requests.load(Ordering::Relaxed);
    let refusal = install
        .attempt(Method::POST, "/skills-from-git", json!({"url": url}))
        .await
        .refused(422, "fetch-failed");
    assert_has(&refusal, "private network");
    assert_lacks(&refusal, install.root.to_str().unwrap());
    assert_eq!(requests.load(Ordering::Relaxed), before);
    let local = json!({"url": format!("file://{}/repository", install.root.display())});
    install.attempt(Method::POST, "/skills-from-git", local).await.refused(422, "invalid");
}

#[tokio::test]
async fn a_repository_may_name_its_objects_by_sha_256() {
    let install = Install::serving().await;
    let folder = install.laid_out("repository", &[("SKILL.md", &*manifest("one", "Long ids"))]);
    for step in ["init -q --object-format=sha256", "add .", "commit -qm One"] {
        git(&folder, step, b"");
    }
    install.json(&["skill", "add", &serve(folder).await.0]).await;
    assert_has(&install.skill_text("one", "SKILL.md").await, "Long ids");
}
