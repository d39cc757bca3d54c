use std::fs::File;

use serde_json::json;
use workstead_agent::tools::{MAX_IMAGE_BYTES, image_type};

use super::{Project, saved_forms};

/// The start of a PNG, as far as its size.
fn png(width: u32, height: u32) -> Vec<u8> {
    [&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], &width.to_be_bytes(), &height.to_be_bytes(), b"\x08\x02\0\0\0"]
        .concat()
}

#[tokio::test]
async fn text_reads_the_same_however_it_was_saved() {
    let project = Project::new();
    for saved in saved_forms("café\n\n🚀") {
        project.put("f", saved);
        assert_eq!(project.ok("read", json!({"path": "f"})).await, "1\tcafé\n2\t\n3\t🚀\n");
    }
    project.put("f", b"caf\xe9");
    assert!(
        project
            .ok("read", json!({"path": "f"}))
            .await
            .starts_with("1\tcaf\u{fffd}\n[Not UTF-8, perhaps Windows-1252")
    );
}

#[tokio::test]
async fn a_page_says_how_to_get_the_next() {
    let project = Project::with(&[("f", "a\nb\nc\n"), ("empty", "")]);
    let page = |offset| project.ok("read", json!({"path": "f", "offset": offset, "limit": 2}));
    assert_eq!(page(0).await, "1\ta\n2\tb\n[More follows: continue with offset=3.]\n");
    assert_eq!(page(2).await, "2\tb\n3\tc\n");
    project.refused("read", json!({"path": "f", "offset": 4}), "past the last line, which is 3").await;
    assert_eq!(project.ok("read", json!({"path": "empty"})).await, "[The file is empty.]");
}

#[tokio::test]
async fn the_pages_of_a_long_file_add_up_to_it() {
    let lines: Vec<_> = (0..5000).map(|n| "é".repeat(n % 50)).collect();
    let project = Project::with(&[("f", &lines.join("\n"))]);
    let mut seen = Vec::new();
    loop {
        let page = project.ok("read", json!({"path": "f", "offset": seen.len() + 1})).await;
        assert!(page.len() < 51_000);
        seen.extend(page.lines().filter_map(|line| Some(line.split_once('\t')?.1.to_owned())));
        if !page.contains(&format!("offset={}.", seen.len() + 1)) {
            break;
        }
    }
    assert_eq!(seen, lines);
}

#[tokio::test]
async fn a_huge_file_or_line_gets_a_bounded_answer() {
    let project =
        Project::with(&[("log", &"line\n".repeat(3000)), ("line", &("€".repeat(17_000_000) + "\nnext"))]);
    File::options().write(true).open(project.at("log")).unwrap().set_len(2 << 30).unwrap();
    assert!(project.ok("read", json!({"path": "log"})).await.ends_with("continue with offset=2001.]\n"));

    let page = project.ok("read", json!({"path": "line"})).await;
    assert!(page.len() < 11_000 && page.contains("€\n[Line 1 is cut") && page.ends_with("offset=2.]\n"));
    assert_eq!(project.ok("read", json!({"path": "line", "offset": 2})).await, "2\tnext\n");
}

#[tokio::test]
async fn what_is_not_text_is_named() {
    let project = Project::with(&[("folder/program", "\x7fELF\0\0\0\0")]);
    project.fifo("pipe");
    for (path, because) in [
        ("folder/program", "is binary"),
        ("folder", "is a folder"),
        ("pipe", "pipe, socket or device"),
        ("absent", "absent: no such file"),
    ] {
        project.refused("read", json!({"path": path}), because).await;
    }
    project.refused("ls", json!({"path": "pipe"}), "a folder is needed").await;
    project.refused("grep", json!({"pattern": "a", "path": "pipe"}), "pipe, socket or device").await;
}

#[tokio::test]
async fn an_image_is_known_by_its_content() {
    let project = Project::with(&[("notes.png", "GIF89a is a format")]);
    let picture = [png(640, 480), vec![7; 100_000]].concat();
    project.put("shot.txt", &picture);
    let output = project.call("read", json!({"path": "shot.txt"})).await;
    assert_eq!((&*output.images[0].media_type, &*output.images[0].bytes), ("image/png", &*picture));
    assert_eq!(project.ok("read", json!({"path": "notes.png"})).await, "1\tGIF89a is a format\n");

    for too_large in [png(8001, 1), [png(1, 1), vec![0; MAX_IMAGE_BYTES]].concat()] {
        project.put("big.png", too_large);
        project.refused("read", json!({"path": "big.png"}), "smaller copy").await;
    }
}

#[test]
fn the_four_formats_are_images() {
    let jpeg = b"\xff\xd8\xff\xc0\0\x11\x08\0\x02\0\x03\x03\x01\x22\0";
    let webp = b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\x01\0\0\x01\0\0";
    assert_eq!(image_type(&png(8000, 8000)), Some("image/png"));
    assert_eq!(image_type(jpeg), Some("image/jpeg"));
    assert_eq!(image_type(b"GIF89a\x02\0\x02\0\0\0\0;"), Some("image/gif"));
    assert_eq!(image_type(webp), Some("image/webp"));
    assert_eq!(image_type(&png(0, 1)), None);
    assert_eq!(image_type(b"<svg xmlns='http://www.w3.org/2000/svg'/>"), None);
}
