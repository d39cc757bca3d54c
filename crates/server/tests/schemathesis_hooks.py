"""For `scripts/check-api`: gives requests real ids, and pins every address, program and folder."""

import json
import os
import random
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import requests
import schemathesis

API, MOCK = os.environ["API"], os.environ["MOCK"]
HOST, PORT = MOCK.split(":")
OWNER = "Bearer " + json.loads(Path(os.environ["WORKSTEAD_DATA"], "server.json").read_text())["token"]
SCRATCH = Path.cwd() / "scratch"
SCRATCH.mkdir()


class Mock(BaseHTTPRequestHandler):
    """The model, which calls the tool that a message spells out, and every other server too."""

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        last = json.loads(sent)["messages"][-1] if self.path == "/v1/chat/completions" else {}
        message = {"role": "assistant", "content": "Done."}
        for text, (name, arguments) in CALLS.items():
            if last.get("role") == "user" and text in str(last["content"]):
                function = {"name": name, "arguments": json.dumps(arguments)}
                message["tool_calls"] = [{"id": "call", "type": "function", "function": function}]
        answer = {"choices": [{"index": 0, "delta": message, "finish_reason": "stop"}]}
        body = f"data: {json.dumps(answer)}\n\n" if last else '{"data": [{"id": "mock"}]}'
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if last else "application/json")
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass


CALLS = {
    "Write a page": ("write", {"path": "index.html", "content": "Hello"}),
    "Send a report": ("report", {"text": "Hello"}),
    "Raise a question": ("raise_decision", {"question": "Go on?"}),
}
threading.Thread(target=ThreadingHTTPServer((HOST, int(PORT)), Mock).serve_forever, daemon=True).start()


def api(method, path, body=None):
    content = {"data": body} if isinstance(body, str) else {"json": body}
    answer = requests.request(
        method, API + path.format_map(things), headers={"Authorization": OWNER}, **content
    )
    answer.raise_for_status()
    return answer.json() if "json" in answer.headers.get("content-type", "") else None


def make(path, body=None):
    return api("POST", path, body)["id"]


def first(path):
    return api("GET", path)["items"][0]["id"]


def named(**more):
    return {"name": uuid.uuid4().hex[:12], **more}


def person():
    return {"email": f"{uuid.uuid4().hex}@example.com", "role": "member"}


def filled(kind, id, *folders):
    for folder in folders:
        api("PUT", f"/{kind}/{id}/{folder}/plan.md", "A plan")
    return id


def ask(chat, text, wait=20):
    return api("GET", f"/runs/{make(f'/chats/{chat}/messages', {'text': text})}?wait={wait}")["id"]


def project():
    id = filled("projects", make("/projects", named()), "files", "assets", "library")
    api("PUT", f"/projects/{id}/files/index.html", "A page")
    return id


def chat():
    id = make("/chats", {"projectId": things["project"]})
    things["run"] = ask(id, "Write a page")
    return id


def proposal():
    id = make("/chats", {"projectId": things["project"], "privateCopy": True})
    ask(id, "Write a page")
    return api("GET", f"/chats/{id}/proposal?wait=20")["proposal"]["id"]


def approval(text="Write a page"):
    careful = make("/projects", named(rights={"delegation": "ask"}))
    run = ask(make("/chats", {"projectId": careful}), text, wait=1)
    return next(
        (item["id"] for item in api("GET", "/inbox")["items"] if careful in json.dumps(item)), None
    ), run


def feedback():
    asked, run = approval("Send a report")
    if asked:
        api("POST", f"/approvals/{asked}/decision", {"choice": "once"})
    api("GET", f"/runs/{run}?wait=20")
    return first("/orgs/{org}/feedback")


def process(kind, step="Work"):
    steps = [{"name": step, "placements": [{"agent": things["agent"]}]}, {"name": "Check", "review": {}}]
    return api("PUT", "/projects/{project}/process", {"type": kind, "steps": steps})["steps"][0][
        "placements"
    ][0]["id"]


def task():
    process("workflow")
    return api("GET", f"/tasks/{make('/projects/{project}/tasks', {'text': 'Go'})}?wait=20")["id"]


def decision():
    firing = api("POST", f"/folders/{{project}}/schedules/{process('cycle', 'Raise a question')}/firings")
    api("GET", f"/runs/{firing['runId']}?wait=20")
    return first("/projects/{project}/decisions")


def edit():
    requests.put(
        f"{API}/orgs/{things['org']}/drive/system/README.md",
        uuid.uuid4().hex,
        headers={"Authorization": OWNER},
    )
    return first("/orgs/{org}/proposed-edits")


def trashed():
    api("DELETE", "/chats/{chat}")
    return things["chat"]


def code(link):
    return "Bearer " + link["url"].split("#")[1]


RECIPES = {
    "project": project,
    "chat": chat,
    "proposal": proposal,
    "approval": lambda: approval()[0],
    "task": task,
    "decision": decision,
    "edit": edit,
    "trashed": trashed,
    "run": lambda: things["chat"] and things["run"],
    "placement": lambda: process("cycle"),
    "workflow": lambda: process("workflow") and things["project"],
    "org": lambda: filled("orgs", first("/orgs"), "drive"),
    "version": lambda: first("/folders/{org}/versions?path=plan.md"),
    "feedback": feedback,
    "entry": lambda: make("/orgs/{org}/memory", {"text": uuid.uuid4().hex}),
    "agent": lambda: filled("agents", make("/agents", named()), "files"),
    "workspace": lambda: make("/workspaces", named(shared=True)),
    "mode": lambda: make("/modes", named()),
    "user": lambda: make("/users", person()),
    "token": lambda: api("POST", "/tokens", named()) and first("/tokens"),
    "invitation": lambda: (
        api("POST", "/orgs/{org}/invitations", person()) and first("/orgs/{org}/invitations")
    ),
    "blob": lambda: make("/chats/{chat}/attachments?name=a.txt", "Text"),
    "routine": lambda: make("/folders/{project}/routines", named(prompt="Go", timing="0 0 29 2 *")),
    "job": lambda: make("/folders/{project}/jobs", {"command": "true"}),
    "terminal": lambda: make("/folders/{project}/terminals", {}),
    "channel": lambda: make("/channels", {"kind": "slack", "address": f"http://{MOCK}/{uuid.uuid4()}"}),
    "connector": lambda: api("POST", "/connectors", named(config=PINS["config"]))["items"][0]["id"],
    "skill": lambda: api("POST", "/skills", f"---\nname: {named()['name']}\ndescription: A\n---\nB")["added"][
        0
    ]["id"],
    "import": lambda: make("/imports", [{"name": "A", "chat_messages": [{"sender": "human", "text": "B"}]}]),
    "publication": lambda: make("/projects/{project}/publish", {}),
    "snapshot": lambda: make("/publish/snapshots", {"project": things["project"]}),
    "path": lambda: "plan.md",
    "slug": lambda: "planner",
    # Tokens, for the routes that take a code or end the one that they are sent with.
    "/sign-in/invitation": lambda: code(api("POST", "/orgs/{org}/invitations", person())),
    "/sign-in/reset": lambda: code(
        api("POST", "/password-resets", {"email": api("POST", "/users", person())["email"]})
    ),
    "/sessions": lambda: "Bearer " + api("POST", "/sign-in-codes")["token"],
    "/sessions/current": lambda: "Bearer " + api("POST", "/tokens", named())["token"],
}
# What a parameter stands for, by its name or by the word before it.
MEANS = {
    "p": "project",
    "folder": "project",
    "projectId": "project",
    "agentId": "agent",
    "budgets": "project",
}
MEANS |= {
    "trash": "trashed",
    "quotas": "user",
    "memory": "entry",
    "schedules": "placement",
    "feedback": "feedback",
}
# Bodies that work, where chance seldom finds one. Generated fields are laid over them.
GOOD = {
    "/folders/{folder}/move": {"from": "plan.md", "to": "moved.md"},
    "/folders/{folder}/routines": {"name": "A", "prompt": "Go", "timing": "0 0 29 2 *"},
    "/decisions/{decision}": {"decision": "approve"},
    "/statuses": {"items": [{"id": "todo", "name": "To do"}]},
    "/prices/local": {"provider": "openai", "local": True},
    "/sign-in/invitation": {"name": "A", "password": "a long enough password"},
    "/sign-in/reset": {"password": "a long enough password"},
    "/projects/{project}/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
}
PINS = {
    "url": f"http://{MOCK}/mock",
    "baseUrl": f"http://{MOCK}/mock",
    "address": f"http://{MOCK}/mock",
    "host": HOST,
    "hosts": [],
    "port": int(PORT),
    "command": "true",
    "checks": ["true"],
    "config": '{"command": "true"}',
    "folders": [],
    "holding": str(SCRATCH),
    "workingDirectory": None,
    "worker": None,
}
# Where leaving a field out means a host on the internet, or its name does not tell.
FORCED = {
    "/web-search": {"baseUrl": PINS["baseUrl"]},
    "/publish/config": {"baseUrl": f"https://{MOCK}"},
    "/mail-server": {"port": PINS["port"]},
    "/embeddings": {"model": "openai/mock"},
}
GRANTS = {"folder": {"path": str(SCRATCH)}, "github": {"host": HOST}, "image": {"name": f"{MOCK}/mock"}}


class Things(dict):
    """Each is made when it is first asked for, and anew for each route, so that one route spoils no other."""

    route = None

    def __missing__(self, name):
        self[name] = RECIPES[name]()
        return self[name]


things, chance = Things(), random.Random(7)


def thing(name, generated):
    name = MEANS.get(name, name)
    return (
        things[name] if name in RECIPES and chance.random() < (0.5 if name == "path" else 0.9) else generated
    )


def pinned(value, name=None):
    if name in PINS:
        return PINS[name]
    if isinstance(value, dict):
        return {key: pinned(each, key) for key, each in value.items()}
    if isinstance(value, list):
        # The server reads a list as an object's fields in order, which would pass the pins by.
        return [] if name in (None, "rights") else [pinned(each, "item") for each in value]
    if name == "model" and isinstance(value, str) and "/" in value:
        return "openai/" + value
    return (
        thing(name, value)
        if isinstance(value, str) and name not in ("token", "version", "folder", "path")
        else value
    )


@schemathesis.hook
def before_call(context, case, kwargs):
    route = case.operation.path
    if things.route != case.operation.label:
        things.clear()
        things.route = case.operation.label
    words = route.split("/")
    for name, generated in (case.path_parameters or {}).items():
        before = words[words.index(f"{{{name}}}") - 1]
        means = MEANS.get(before, before[:-1]) if name == "id" else name
        if name == "folder" and {"versions", "deleted-files"} & set(words):
            means = "org"
        elif name == "project" and {"process", "tasks"} & set(words):
            means = "workflow"
        case.path_parameters[name] = thing(means, generated)
    case.query = pinned(case.query or {})
    if chance.random() < 0.9:
        case.query.pop("workspace", None)
    if route in GOOD and isinstance(case.body, dict):
        case.body = GOOD[route] | {key: value for key, value in case.body.items() if chance.random() < 0.4}
    case.body = pinned(case.body)
    if isinstance(case.body, dict):
        case.body |= FORCED.get(route, {})
        if route.endswith("/grants"):
            case.body |= GRANTS.get(str(case.body.get("kind")), {})
    case.headers["Accept"] = "application/json, text/event-stream"
    case.headers["Authorization"] = things[route] if route in RECIPES else OWNER


@schemathesis.hook
def after_call(context, case, response):
    if response.status_code < 300 and (case.method == "DELETE" or case.operation.path in RECIPES):
        things.clear()
