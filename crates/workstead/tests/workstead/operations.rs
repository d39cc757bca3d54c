//! Readiness, draining, metrics, the log and traces.

use rustix::process::{Pid, kill_process};
use serde_json::{Value, json};
use workstead_scripted::{call, refuse, say};

use crate::harness::{Answer, Install, Method, Signal, assert_has, assert_lacks, write};

const TOKEN: &str = "the-token-of-the-scraper";
/// Is in a project's name, a prompt, a path, a file, an answer and a made-up tool's name.
const PRIVATE: &str = "plutonium";

/// In one process also when the tests are scaled out, so that it does the runs that it is asked about.
async fn serving_with(settings: &[(&str, &str)]) -> Install {
    let mut install = Install::new().await;
    install.stay_on_sqlite();
    for (name, value) in settings {
        install.set(name, value);
    }
    install.start().await;
    install
}

/// A run that is done after three model calls and two tool calls. Returns its id.
async fn work(install: &Install) -> String {
    let project = install.project(PRIVATE).await;
    install.get(&format!("/projects/{PRIVATE}")).await;
    let replies = [write(PRIVATE, PRIVATE), call(PRIVATE, json!({})), say(PRIVATE)];
    install.model.play(replies.map(|reply| reply.usage(100, 7)));
    let run = install.send(&install.chat_in(&project).await, PRIVATE).await;
    install.ends(&run, "done").await;
    run
}

async fn scrape(install: &Install, token: &str) -> Answer {
    Answer::to(install.visit(Method::GET, "/metrics").bearer_auth(token)).await
}

async fn readiness(install: &Install) -> Answer {
    Answer::to(install.visit(Method::GET, "/readyz").header("host", "server-1.internal")).await
}

#[tokio::test]
async fn a_stopping_server_fails_readiness_first_and_serves_on_for_a_while() {
    let mut install = serving_with(&[("WORKSTEAD_DRAIN_SECONDS", "3600")]).await;
    assert_eq!(readiness(&install).await.body, "ok");

    kill_process(Pid::from_raw(install.server().id().cast_signed()).unwrap(), Signal::TERM).unwrap();
    install.server().complains("draining").await;
    readiness(&install).await.refused(503, "draining");
    install.ask(&install.chat().await, "Still there?").await;
    install.end(Signal::TERM).await.exited(0);
}

#[tokio::test]
async fn metrics_are_off_until_they_have_a_token_and_take_no_other() {
    let mut install = serving_with(&[]).await;
    assert_has(&scrape(&install, TOKEN).await.refused(404, "not-found"), "metrics.token");
    install.end(Signal::TERM).await;

    install.set("WORKSTEAD_METRICS__TOKEN", "short");
    assert_has(
        &install.cli(&["serve", "--listen", "127.0.0.1:0"]).await.exited(1).err,
        "`metrics.token` needs",
    );
    install.set("WORKSTEAD_METRICS__TOKEN", TOKEN);
    install.start().await;
    Answer::to(install.visit(Method::GET, "/metrics")).await.refused(401, "unauthenticated");
    scrape(&install, &install.token).await.refused(401, "unauthenticated");
    Answer::to(install.anonymous(Method::GET, "/me").bearer_auth(TOKEN))
        .await
        .refused(401, "unauthenticated");
}

#[tokio::test]
async fn metrics_count_the_work_and_name_nothing_of_a_tenant() {
    let install = serving_with(&[("WORKSTEAD_METRICS__TOKEN", TOKEN)]).await;
    work(&install).await;
    let chat = install.chat().await;
    install.model.play([refuse(401, PRIVATE)]);
    install.fails(&chat, "bad-key").await;
    let (_, _held) = install.in_mid_answer(&chat, "First and last").await;
    install.attempt(PRIVATE.parse().unwrap(), "/chats", Value::Null).await.refused(405, "wrong-method");

    let metrics = scrape(&install, TOKEN).await.body;
    for line in [
        r#"http_request_duration_seconds_count{method="POST",route="/chats/{id}/messages",status="202"} 3"#,
        r#"model_call_duration_seconds_count{purpose="step",outcome="ok"} 3"#,
        r#"model_call_duration_seconds_count{purpose="step",outcome="failed"} 1"#,
        r#"tool_call_duration_seconds_count{outcome="ok"} 1"#,
        r#"tool_call_duration_seconds_count{outcome="failed"} 1"#,
        r#"runs_ended_total{status="done"} 1"#,
        r#"runs_ended_total{status="failed"} 1"#,
        r#"runs{status="running"} 1"#,
        r#"runs{status="queued"} 0"#,
        "runs_held 1",
    ] {
        assert_has(&metrics, &format!("\nworkstead_{line}\n"));
    }
    // A selection of memory may have been added by now.
    let input =
        metrics.lines().find_map(|line| line.strip_prefix(r#"workstead_model_tokens_total{kind="input"} "#));
    assert!(input.unwrap().parse::<u64>().unwrap() >= 300, "{metrics}");
    assert_lacks(&metrics, PRIVATE);
    assert!(metrics.ends_with("# EOF\n"));
}

#[tokio::test]
async fn the_log_can_be_json_and_at_its_fullest_holds_no_text() {
    let mut install =
        serving_with(&[("WORKSTEAD_LOG__FORMAT", "json"), ("WORKSTEAD_LOG__LEVEL", "debug")]).await;
    work(&install).await;
    let log = install.end(Signal::TERM).await.err;

    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let sent = lines.iter().find(|line| line["route"] == "/chats/{id}/messages").unwrap();
    assert_eq!((&sent["level"], &sent["status"]), (&json!("DEBUG"), &json!(202)));
    assert_lacks(&log, PRIVATE);
}

#[cfg(not(feature = "scale"))]
#[tokio::test]
async fn a_build_that_cannot_send_traces_says_so() {
    let mut install = Install::new().await;
    install.set("WORKSTEAD_TRACES__ENDPOINT", &install.model.url());
    assert_has(&install.cli(&["serve", "--listen", "127.0.0.1:0"]).await.exited(1).err, "--features scale");
}

#[cfg(feature = "scale")]
mod traces {
    use std::sync::mpsc;

    use axum::{Router, body::Bytes, routing::post};
    use tokio::net::TcpListener;

    use super::{PRIVATE, serving_with, work};
    use crate::harness::{KEY, Signal, assert_has, assert_lacks};

    /// Takes exports at `/v1/traces`, and nowhere else.
    async fn collector() -> (String, mpsc::Receiver<Bytes>) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, (keep, exports)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
        let router =
            Router::new().route("/v1/traces", post(async move |body: Bytes| keep.send(body).unwrap()));
        tokio::spawn(axum::serve(listener, router).into_future());
        (url, exports)
    }

    fn varint(bytes: &mut &[u8]) -> usize {
        let digits = bytes.split_off(..=bytes.iter().position(|byte| *byte < 128).unwrap()).unwrap();
        digits.iter().rev().fold(0, |number, digit| number << 7 | usize::from(digit & 127))
    }

    /// The values in a Protocol Buffers message at a path of field numbers.
    fn at<'a>(mut message: &'a [u8], path: &[usize]) -> Vec<&'a [u8]> {
        let Some((wanted, below)) = path.split_first() else { return vec![message] };
        let mut found = Vec::new();
        while !message.is_empty() {
            let key = varint(&mut message);
            let length = match key & 7 {
                0 => message.iter().position(|byte| *byte < 128).unwrap() + 1,
                1 => 8,
                2 => varint(&mut message),
                _ => 4,
            };
            let value = message.split_off(..length).unwrap();
            if key >> 3 == *wanted {
                found.extend(at(value, below));
            }
        }
        found
    }

    // The numbers in OpenTelemetry's `trace_service.proto`, `trace.proto` and `common.proto`.
    const SPANS: &[usize] = &[1, 2, 2];
    const ID: &[usize] = &[2];
    const PARENT: &[usize] = &[4];
    const NAME: &[usize] = &[5];
    const ATTRIBUTES: &[usize] = &[9];
    const TEXT: &[usize] = &[2, 1];
    const INTEGER: &[usize] = &[2, 3];

    fn attribute<'a>(span: &'a [u8], name: &str, kind: &[usize]) -> Option<&'a [u8]> {
        at(at(span, ATTRIBUTES).into_iter().find(|pair| at(pair, &[1]) == [name.as_bytes()])?, kind).pop()
    }

    #[tokio::test]
    async fn a_run_is_a_trace_of_its_calls_that_holds_ids_and_no_text() {
        let (url, exports) = collector().await;
        let mut install = serving_with(&[("WORKSTEAD_TRACES__ENDPOINT", &url)]).await;
        let id = work(&install).await;
        install.end(Signal::TERM).await.exited(0);

        // Messages that are joined are one message.
        let sent: Vec<u8> = exports.try_iter().flatten().collect();
        let named = |name: &str| -> Vec<_> {
            at(&sent, SPANS).into_iter().filter(|span| at(span, NAME) == [name.as_bytes()]).collect()
        };
        let run = named("run")[0];
        assert_eq!(attribute(run, "run", TEXT), Some(id.as_bytes()));
        let below = |name| named(name).into_iter().filter(|span| at(span, PARENT) == at(run, ID));
        let tokens: Vec<_> =
            below("model_call").map(|call| attribute(call, "tokens.input", INTEGER)).collect();
        assert_eq!(tokens, [Some(&[100][..]); 3]);
        let tools: Vec<_> = below("tool_call").map(|call| attribute(call, "tool", TEXT)).collect();
        assert_eq!(tools, [Some(&b"write"[..]), None]);
        assert_eq!(attribute(named("POST /chats/{id}/messages")[0], "status", TEXT), Some(&b"202"[..]));
        for secret in [PRIVATE, KEY, &install.token] {
            assert_lacks(&String::from_utf8_lossy(&sent), secret);
        }
    }

    #[tokio::test]
    async fn a_collector_that_refuses_is_logged_and_stops_no_work() {
        let (url, _) = collector().await;
        let mut install = serving_with(&[("WORKSTEAD_TRACES__ENDPOINT", &format!("{url}/wrong"))]).await;
        work(&install).await;
        assert_has(&install.end(Signal::TERM).await.exited(0).err, "could not be sent to `traces.endpoint`");
    }
}
