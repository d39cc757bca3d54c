//! Pushing with the GitHub and SSH grants, to servers that the tests start.

use serde_json::json;

use crate::rig::{FULL, Machine, Rig, Started, on, until};

const TOKEN: &str = "ghp_0123456789";

/// `git http-backend` behind TLS and a password.
const GIT_SERVER: &str = r#"
import base64, os, socket, ssl, subprocess, sys
socket.getfqdn = str
from http.server import *
class Git(BaseHTTPRequestHandler):
    def log_message(*_): pass
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        login = base64.b64decode(self.headers.get("Authorization", "Basic ")[6:]).decode()
        if login != "x-access-token:" + sys.argv[1]:
            return self.wfile.write(b"HTTP/1.0 401 No\r\nWWW-Authenticate: Basic\r\nContent-Length: 0\r\n\r\n")
        path, _, query = self.path.partition("?")
        cgi = dict(os.environ, GIT_PROJECT_ROOT=".", GIT_HTTP_EXPORT_ALL="1", REMOTE_USER="x", PATH_INFO=path,
            QUERY_STRING=query, REQUEST_METHOD=self.command, CONTENT_TYPE=self.headers.get("Content-Type", ""))
        head, _, body = subprocess.check_output(["git", "http-backend"], input=body, env=cgi).partition(b"\r\n\r\n")
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n%s\r\n\r\n%s" % (len(body), head, body))
    do_POST = do_GET
server, tls = HTTPServer(("127.0.0.2", 0), Git), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("public/certificate", "key")
server.socket = tls.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
"#;

/// Gives each connection an `sshd` of its own.
const SSH_SERVER: &str = r#"
import os, shutil, socket, subprocess
server = socket.create_server(("127.0.0.1", 0))
print(server.getsockname()[1], flush=True)
while True:
    with server.accept()[0] as client:
        subprocess.Popen([shutil.which("sshd"), "-i", "-f", os.path.abspath("sshd_config")], stdin=client, stdout=client)
"#;

fn with_commit(rig: &Rig) {
    rig.person("git init -q --bare $ROOT/remote.git; git init -q; git commit -q --allow-empty -m pushed");
}

fn pushed(rig: &Rig) -> String {
    rig.person("git -C $ROOT/remote.git log --all --format=%s")
}

#[test]
fn the_github_token_pushes_to_its_host_alone_and_is_stored_nowhere() {
    on(&[Machine::Full, Machine::Host], |rig| {
        with_commit(rig);
        rig.person(
            "cd $ROOT; mkdir public; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key \
             -out public/certificate -subj /CN=git -addext subjectAltName=IP:127.0.0.2",
        );
        let (_server, port) = rig.serve(&format!("cd $ROOT; exec python3 -c '{GIT_SERVER}' {TOKEN}"));
        let host = format!("127.0.0.2:{port}");
        rig.variables = vec![("GIT_SSL_CAINFO", rig.spelled("$ROOT/public/certificate"))];
        rig.list(&format!("127.0.0.2 {host}"));
        let push = format!("git push -q https://{host}/remote.git main");
        assert!(rig.fails(&push).notes[0].contains("grant their GitHub login"));

        rig.grants = json!({ "github": ["github.com", TOKEN] });
        assert_eq!(rig.ok("echo $GH_TOKEN,$GH_HOST"), "[masked],\n");
        assert!(rig.fails(&push).notes[0].contains("for github.com alone"));
        assert_eq!(pushed(rig), "");

        rig.grants = json!({ "github": [host, TOKEN] });
        assert_eq!(rig.ok("echo $GH_TOKEN,$GH_ENTERPRISE_TOKEN,$GH_HOST"), format!(",[masked],{host}\n"));
        rig.ok(&format!(
            "git config --global credential.helper store; git remote add origin ssh://git@{host}/remote.git
             git push -qu origin main"
        ));
        assert_eq!(pushed(rig), "pushed\n");
        assert_eq!(rig.person(&format!("grep -rl {TOKEN} $ROOT/data || true")), "");
    });
}

#[test]
fn the_ssh_agent_pushes_through_the_proxy_and_shows_no_key() {
    // The other user of the rig may not log in.
    for machine in FULL {
        push_with_the_agent(&mut Rig::new(machine, None));
    }
}

fn push_with_the_agent(rig: &mut Rig) {
    with_commit(rig);
    rig.person(
        r#"cd $ROOT; ssh-keygen -qt ed25519 -N '' -f host-key; ssh-keygen -qt ed25519 -N '' -f user/.ssh/id_ed25519
        printf '%s\n' "HostKey $ROOT/host-key" "AuthorizedKeysFile $ROOT/user/.ssh/id_ed25519.pub" 'StrictModes no' \
            'UsePAM no' 'PasswordAuthentication no' 'Subsystem sftp internal-sftp' > sshd_config
        [ $(id -u) != 0 ] || mkdir -p /run/sshd"#,
    );
    let (_server, port) = rig.serve(&format!("cd $ROOT; exec python3 -c '{SSH_SERVER}'"));
    let _agent = Started(rig.command("exec ssh-agent -Da $ROOT/agent > /dev/null").spawn().unwrap());
    until("the agent listens", || rig.root.join("agent").exists());
    rig.person("SSH_AUTH_SOCK=$ROOT/agent ssh-add -q ~/.ssh/id_ed25519; : > ~/.ssh/known_hosts");
    rig.variables = vec![("SSH_AUTH_SOCK", rig.spelled("$ROOT/agent"))];
    let push = format!("git push -q ssh://127.0.0.1:{port}$ROOT/remote.git main");
    assert!(rig.fails(&push).notes[0].contains("grants their SSH agent"));

    rig.grants = json!({ "ssh_agent": true });
    rig.list(&format!("127.0.0.1:{port}"));
    let refused = rig.fails(&push);
    assert!(
        refused.output.contains("it is not listed") && refused.blocked_hosts == ["127.0.0.1"],
        "{refused:?}"
    );
    rig.list(&format!("127.0.0.1 127.0.0.1:{port}"));
    assert!(rig.fails(&push).notes[0].contains("only known hosts"));
    rig.person(&format!("echo [127.0.0.1]:{port} $(cat $ROOT/host-key.pub) >> ~/.ssh/known_hosts"));
    rig.ok(&push);
    assert_eq!(pushed(rig), "pushed\n");
    assert_eq!(
        rig.ok(&format!("scp -qP {port} 127.0.0.1:$ROOT/remote.git/HEAD .; cat HEAD")),
        "ref: refs/heads/main\n"
    );

    assert_eq!(rig.ok("ls $ROOT/user/.ssh"), "known_hosts\n");
    rig.fails("ssh-add -D");
    rig.ok("ssh-add -l");
    rig.grants = json!({});
    rig.fails("ssh-add -l || cat $ROOT/user/.ssh/known_hosts");
}
