use serde_json::{Value, json};
use workstead_scripted::say;

use super::webhooks::type_into;
use crate::harness::{Answer, Install, Json, Method, Process, assert_has, assert_lacks};

const PASSWORD: &str = "pässword 1";

/// aiosmtpd, with a certificate for `localhost` that the install trusts.
struct Smtp {
    process: Process,
    port: u16,
}

impl Smtp {
    async fn start(security: &str) -> (Install, Self) {
        let mut install = Install::new().await;
        // With the Python that has the library, which need not be the first on the path.
        let script = "openssl req -x509 -newkey ed25519 -nodes -keyout mail.key -out mail.pem -subj /CN=mail \
            -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE && \
            exec $(sed -n '1s/^#!//p' \"$(command -v aiosmtpd)\") -c \"$0\" \"$1\"";
        let arguments = ["-c", script, include_str!("smtp.py"), security];
        let mut process = Process::start(install.program("sh").args(arguments), &install.root);
        let port = process.prints("\n").await.trim().parse().unwrap();
        install.set("SSL_CERT_FILE", install.root.join("home/mail.pem").to_str().unwrap());
        install.start().await;
        (install, Self { process, port })
    }

    /// Waits for the message with this number, counted from 1.
    async fn mail(&mut self, number: usize) -> Value {
        let printed = self.process.prints(&format!("\"number\": {number}}}")).await;
        serde_json::from_str(printed.lines().nth(number).unwrap()).unwrap()
    }

    async fn offer(&self, install: &Install, host: &str, security: &str, password: Option<&str>) -> Answer {
        let server = json!({
            "host": host, "port": self.port, "security": security, "from": "robot@example.com",
            "user": password.map(|_| "robot"), "password": password,
        });
        install.attempt(Method::PUT, "/mail-server", server).await
    }
}

#[tokio::test]
async fn a_person_alone_is_written_to_over_starttls_or_tls() {
    for security in ["starttls", "tls"] {
        let (install, mut smtp) = Smtp::start(security).await;
        assert_has(
            &install.cli(&["channel", "add", "email", "me@example.com"]).await.exited(1).err,
            "no mail server",
        );
        let set = format!(
            "mail set localhost --port {} --security {security} --user robot --from robot@example.com",
            smtp.port
        );
        type_into(&install, &set, &format!("{PASSWORD}\r\n")).await;
        for shown in
            [install.get("/mail-server").await.to_string(), install.sql("SELECT * FROM settings").await]
        {
            assert_lacks(&shown, PASSWORD);
        }
        assert_has(&install.cli(&["channel", "add", "email"]).await.exited(1).err, "no email address");
        let added = install.json(&["channel", "add", "email", "Me <Me@Example.com>"]).await;
        install.cli(&["channel", "test", added["id"].text()]).await.exited(0);

        let words = "Über\r\n.\r\nBcc: other@example.com\r\nOpen it in Workstead: elsewhere";
        let chat = install.fail_in(&install.named("Отчёт").await, "日本語の報告", words).await;
        assert_eq!(smtp.mail(1).await["subject"], "A test from Workstead");
        let mail = smtp.mail(2).await;
        assert_eq!((&mail["rcpt"], &mail["bcc"]), (&json!(["me@example.com"]), &Value::Null));
        assert_eq!(mail["subject"], "Отчёт · Failed: 日本語の報告");
        assert_eq!(mail["from"], "Workstead <robot@example.com>");
        assert_eq!(mail["ehlo"], "example.com");
        assert_eq!(mail["auto-submitted"], "auto-generated");
        let own: Vec<_> =
            mail["body"].text().lines().filter(|line| !line.is_empty() && !line.starts_with('>')).collect();
        assert_eq!(own, [format!("Open it in Workstead: {}/chats/{chat}", install.origin)]);
        assert_has(mail["body"].text(), "Über");
    }
}

#[tokio::test]
async fn a_server_is_kept_only_if_it_is_who_it_should_be_and_takes_the_password() {
    let (mut install, smtp) = Smtp::start("starttls").await;
    for (host, security, password, cause) in [
        ("localhost", "starttls", "wrong", "Check the user name and the password"),
        ("127.0.0.1", "starttls", PASSWORD, "certificate"),
        ("localhost", "tls", PASSWORD, "Check its name, port and security"),
    ] {
        assert_has(
            &smtp.offer(&install, host, security, Some(password)).await.refused(422, "mail-failed"),
            cause,
        );
    }
    assert_has(
        &smtp.offer(&install, "localhost:587", "tls", None).await.refused(422, "invalid"),
        "its port apart",
    );
    assert_has(&install.cli(&["mail", "show"]).await.exited(0).out, "There is no mail server");

    let admin = install.person("ada", "Other", "owner").await;
    install.act_as(&admin.token);
    let refusal = smtp.offer(&install, "localhost", "starttls", Some(PASSWORD)).await;
    assert_has(&refusal.refused(422, "mail-failed"), "only the install's owner");
}

#[tokio::test]
async fn members_are_written_to_at_their_own_address_of_what_is_theirs_when_it_is_sent() {
    let (mut install, mut smtp) = Smtp::start("plain").await;
    assert_has(
        &smtp.offer(&install, "localhost", "starttls", None).await.refused(422, "mail-failed"),
        "STARTTLS",
    );
    smtp.offer(&install, "localhost", "plain", None).await.ok();
    let (ada, ben) =
        (install.person("ada", "Default", "member").await, install.person("ben", "Default", "member").await);
    let team =
        install.post("/workspaces", json!({"name": "Team", "shared": true})).await["id"].text().to_owned();
    let owner = install.token.clone();
    for person in [&ben, &ada] {
        install.act_as(&owner);
        install.put(&format!("/workspaces/{team}/members/{}", person.id), Value::Null).await;
        install.act_as(&person.token);
        let other = json!({"kind": "email", "address": "stranger@example.com"});
        install.attempt(Method::POST, "/channels", other).await.refused(403, "forbidden");
        install.post("/channels", json!({"kind": "email"})).await;
    }
    let projects = format!("/projects?workspace={team}");
    install.fail_in(&install.post(&projects, json!({"name": "One"})).await, "Job", "no").await;
    let mail = smtp.mail(1).await;
    assert_eq!(mail["rcpt"], json!(["ada@example.com"]));
    assert_has(mail["body"].text(), &format!("?workspace={team}"));

    install.owes(0).await;
    install.sql("UPDATE channels SET rest_until = 9000000000000").await;
    install.fail_in(&install.post(&projects, json!({"name": "Two"})).await, "Job", "no").await;
    install.owes(1).await;
    install.delete(&format!("/workspaces/{team}/members/{}", ada.id)).await;
    install.hurry().await;
    install.owes(0).await;
    install.fail_in(&install.named("Three").await, "Job", "no").await;
    assert_eq!(smtp.mail(2).await["subject"], "Three · Failed: Job");
}

#[tokio::test]
async fn a_review_is_sent_on_once_when_its_reviewer_has_gone() {
    let (mut install, mut smtp) = Smtp::start("plain").await;
    smtp.offer(&install, "localhost", "plain", None).await.ok();
    install.post("/channels", json!({"kind": "email", "address": "owner@example.com"})).await;
    let team = install.post("/workspaces", json!({"name": "Team", "shared": true})).await["id"].take();
    let inside = |path: &str| format!("{path}?workspace={}", team.text());
    let ada = install.person("ada", "Default", "member").await;
    let seat = format!("/workspaces/{}/members/{}", team.text(), ada.id);
    install.put(&seat, Value::Null).await;
    install.post(&inside("/projects"), json!({"name": "Blog"})).await;
    install.post(&inside("/agents"), json!({"name": "Writer"})).await;
    let write = json!({"name": "Write", "placements": [{"agent": "writer"}]});
    let steps = json!([write, {"name": "Check", "review": {"people": [ada.id]}}]);
    install.put(&inside("/projects/blog/process"), json!({"type": "workflow", "steps": steps})).await;
    install.model.respond(|_| say("A draft"));
    let task = install.post(&inside("/projects/blog/tasks"), json!({"text": "On bees"})).await["id"].take();
    assert_eq!(install.get(&format!("/tasks/{}?wait=300", task.text())).await["status"], "waiting");
    assert_eq!((install.notices().await.len(), install.rows("deliveries").await), (0, 0));

    install.delete(&seat).await;
    assert_eq!(smtp.mail(1).await["subject"], "Blog · Review: On bees");
    install.put(&seat, Value::Null).await;
    install.delete(&seat).await;
    install.hurry().await;
    install.owes(0).await;
    install.fail_in(&install.named("Shop").await, "Job", "no").await;
    assert_eq!(smtp.mail(2).await["subject"], "Shop · Failed: Job");
}
