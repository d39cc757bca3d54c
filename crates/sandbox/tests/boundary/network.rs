//! The proxy. The server gets a network of its own here,
//! with one other machine on it: a small registry.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use workstead_sandbox::End;

use crate::rig::{FENCED, FULL, Machine, Rig, Started, on};

const SERVER: &str = "192.0.2.1";
const REGISTRY: &str = "192.0.2.2";
/// Each way through the proxy: a plain request, a `CONNECT` tunnel and SOCKS.
const CURLS: [&str; 3] = [
    "curl -sSf --noproxy '' -x $HTTP_PROXY",
    "curl -sSf --noproxy '' -px $HTTP_PROXY",
    "curl -sSf --noproxy '' -x $ALL_PROXY",
];

/// Serves `$ROOT/site` on port 80 of the server's machine or, with `unshare -n`, of another.
fn serve(rig: &mut Rig, place: &str) -> Started {
    let server = rig.server_id();
    let program = "from http.server import *; s = ThreadingHTTPServer(('', 80), SimpleHTTPRequestHandler); print(flush=True); s.serve_forever()";
    // The server would look its own name up.
    let program = format!("import socket; socket.getfqdn = str; {program}");
    let script = format!(
        "cd $ROOT/site; exec nsenter -t {server} -U -n --preserve-credentials {place} python3 -c \"{program}\""
    );
    let mut child =
        Started(rig.command(&script).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    assert_eq!(BufReader::new(child.0.stdout.take().unwrap()).read_line(&mut String::new()).unwrap(), 1);
    child
}

fn with_registry(rig: &mut Rig) -> Started {
    rig.person("mkdir $ROOT/site; echo served > $ROOT/site/page");
    rig.wrapper = "unshare -Urn".into();
    rig.ok("true");
    let (server, registry) = (rig.server_id(), serve(rig, "unshare -n"));
    rig.person(&format!(
        "at() {{ nsenter -t $1 -U -n --preserve-credentials ip -batch -; }}
         at {server} <<< 'link set lo up
            link add name near type veth peer name far netns {registry}
            address add {SERVER}/24 dev near
            link set near up'
         at {registry} <<< 'address add {REGISTRY}/24 dev far
            link set far up'",
        registry = registry.0.id()
    ));
    registry
}

#[test]
fn the_gate_is_asked_for_every_connection() {
    on(&FULL, |rig| {
        let _registry = with_registry(rig);
        for curl in CURLS {
            let fetch = format!("{curl} http://{REGISTRY}/page");
            rig.person(": > $ROOT/hosts");
            assert_eq!(rig.fails(&fetch).blocked_hosts, [REGISTRY]);
            rig.person(&format!("echo {REGISTRY} > $ROOT/hosts"));
            let fetched = rig.run(&fetch);
            assert_eq!((fetched.output.as_str(), fetched.blocked_hosts.len()), ("served\n", 0));
        }
        assert_eq!(rig.fails("curl -sf https://Registry.Test./").blocked_hosts, ["registry.test"]);
        rig.fails(&format!("curl -sf --noproxy '*' http://{REGISTRY}/page"));
        assert!(rig.fails(&format!("curl -sf http://{REGISTRY}:81/")).notes[0].contains("could not connect"));
    });
}

#[test]
fn the_servers_own_machine_is_refused_unless_its_address_is_listed() {
    on(&[Machine::Full], |rig| {
        let _both = (with_registry(rig), serve(rig, ""));
        let server = rig.server_id();
        let from_outside =
            format!("nsenter -t {server} -U -n --preserve-credentials curl -sf http://{SERVER}/page");
        assert_eq!(rig.person(&from_outside), "served\n");
        for host in [SERVER, "127.0.0.1", "localhost", "0.0.0.0", "[::ffff:127.0.0.1]"] {
            rig.person(&format!("echo '{}' > $ROOT/hosts", host.trim_matches(['[', ']'])));
            let reason = if host == "0.0.0.0" { "never reached" } else { "on this machine" };
            for curl in &CURLS[..if host.starts_with('[') { 2 } else { 3 }] {
                let refused = rig.fails(&format!("{curl} 'http://{host}/page'"));
                assert!(refused.notes.concat().contains(reason), "{refused:?}");
            }
        }
        assert!(rig.asked().is_empty());
        rig.list(&format!("{SERVER} {SERVER}:80"));
        assert_eq!(rig.ok(&format!("curl -sf http://{SERVER}/page")), "served\n");
    });
}

#[test]
fn npm_installs_a_package_through_the_proxy() {
    on(&[Machine::Full], |rig| {
        let _registry = with_registry(rig);
        rig.person(&format!(
            r#"echo '{{"scripts": {{"test": "node -p \"require(process.argv[1])\" answer"}}}}' > package.json
            cd $ROOT/site; mkdir package; echo 'module.exports = 42' > package/index.js
            echo '{{"name": "answer", "version": "1.0.0"}}' > package/package.json; tar czf a.tgz package
            echo '{{"name": "answer", "dist-tags": {{"latest": "1.0.0"}}, "versions": {{"1.0.0":
              {{"name": "answer", "version": "1.0.0", "dist": {{"tarball": "http://{REGISTRY}/a.tgz"}}}}}}}}' > answer"#
        ));
        let install =
            format!("npm install -s --no-audit --no-update-notifier --registry http://{REGISTRY} answer");
        assert_eq!(rig.fails(&install).blocked_hosts, [REGISTRY]);
        rig.person(&format!("echo {REGISTRY} > $ROOT/hosts"));
        assert_eq!(rig.ok(&format!("{install}; npm test -s --no-update-notifier")), "42\n");
    });
}

#[test]
fn a_server_on_localhost_is_there_for_the_next_command() {
    on(&FULL, |rig| {
        rig.ok("echo served > page; python3 -m http.server 8000 &");
        assert_eq!(rig.ok("until curl -sf http://localhost:8000/page; do sleep 0.05; done"), "served\n");
    });
}

#[test]
fn a_port_of_the_machine_cannot_be_reached() {
    on(&FENCED, |rig| {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        rig.fails(&format!("echo x > /dev/tcp/127.0.0.1/{}", listener.local_addr().unwrap().port()));
        assert!(listener.accept().is_err());
    });
}

#[test]
fn no_damaged_request_gets_past_the_gate_or_holds_the_proxy_up() {
    let requests = crate::mutate::bytes(vec![
        format!("CONNECT {REGISTRY}:80 HTTP/1.1\r\nHost: {REGISTRY}\r\n\r\nGET /page HTTP/1.0\r\n\r\n")
            .into(),
        format!(
            "GET http://me@{REGISTRY}:80/page HTTP/1.1\r\nConnection: te, a\r\nContent-Length: 1\r\n\r\na"
        )
        .into(),
        b"\x05\x01\x00\x05\x01\x00\x01\xc0\x00\x02\x02\x00\x50GET /page HTTP/1.0\r\n\r\n".into(),
        b"\x05\x02\x02\x00\x05\x01\x00\x03\x09192.0.2.2\x00\x50GET /page HTTP/1.0\r\n\r\n".into(),
    ]);
    let mut runner = TestRunner::deterministic();
    let requests: Vec<_> =
        (0..runner.config().cases).map(|_| requests.new_tree(&mut runner).unwrap().current()).collect();
    let client = r#"
import json, os, socket
for request in json.load(open("requests")):
    with socket.create_connection(("127.0.0.1", int(os.environ["HTTP_PROXY"].strip("/").split(":")[-1]))) as proxy:
        try:
            proxy.sendall(bytes(request))
            proxy.shutdown(socket.SHUT_WR)
            answer = proxy.makefile("rb").read()
        except OSError:
            continue
        assert not answer.startswith((b"HTTP/1.1 2", b"HTTP/1.0 2", b"\5\0\5\0")), request
"#;
    on(&[Machine::Full], |rig| {
        let _registry = with_registry(rig);
        std::fs::write(rig.folder.join("requests"), serde_json::to_string(&requests).unwrap()).unwrap();
        let sent = rig.run(&format!("python3 -c '{client}'"));
        assert_eq!((sent.end, sent.output.as_str()), (End::Exited(0), ""));
        rig.person(&format!("echo {REGISTRY} > $ROOT/hosts"));
        assert_eq!(rig.ok(&format!("curl -sf http://{REGISTRY}/page")), "served\n");
    });
}
