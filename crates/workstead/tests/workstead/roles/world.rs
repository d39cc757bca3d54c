//! An organization with one of everything, for the route walk. All its names and texts hold [`MARK`].

use std::collections::BTreeMap;

use serde_json::{Value, json};
use workstead_core::id::UserId;
use workstead_scripted::{call, say};

use crate::harness::{Answer, Install, Json, Method, Person, bash, write};

pub const MARK: &str = "zanzibar";

pub struct World {
    pub install: Install,
    /// The tokens of a viewer, a member, an admin and the install's owner, who all take part in `{team}`.
    pub ranks: [String; 4],
    /// An owner of another organization.
    pub outsider: Person,
    pub things: BTreeMap<&'static str, String>,
}

impl World {
    pub async fn new() -> Self {
        let install = crate::publish::publishing().await;
        let person =
            async |name: &str, role| install.person(&format!("{MARK}-{name}"), "Default", role).await;
        let (viewer, member, admin, colleague) = (
            person("viewer", "viewer").await,
            person("member", "member").await,
            person("admin", "admin").await,
            install.person("colleague", "Default", "member").await,
        );
        let owner = install.get("/me").await["id"].text().to_owned();
        let things = [
            ("org", member.org),
            ("colleague", colleague.id),
            ("colleague-email", "colleague@example.com".into()),
            ("password", "a long enough password".into()),
            ("file", "plan.md".into()),
            ("core-file", "skills/new/SKILL.md".into()),
            ("provider", "spare".into()),
            ("action", "go-on".into()),
            ("ready-made", "planner".into()),
            ("model-url", format!("{}/v1", install.model.url())),
        ];
        let mut world = Self {
            ranks: [viewer.token, member.token, admin.token, install.token.clone()],
            outsider: install.person("outsider", "Other", "owner").await,
            things: things.into(),
            install,
        };
        world.install.act_as(&world.ranks[1]);
        world.furnish_workspace(&[viewer.id, admin.id, owner]).await;
        world.work().await;
        world.sweep().await;
        world.start_task().await;
        world.install.act_as(&world.ranks[3]);
        world.furnish_organization().await;
        world.install.act_as(&world.ranks[0]);
        world.install.post("/tokens", json!({"name": MARK})).await;
        world.keep("viewers-token", &world.install.get("/tokens").await["items"][0]["id"]);
        world.keep("sign-in-code", &world.install.post("/sign-in-codes", Value::Null).await["token"]);
        world
    }

    /// Puts each thing in the place of its `{name}`.
    pub fn fill(&self, text: &str) -> String {
        self.things
            .iter()
            .fold(text.into(), |text, (name, thing)| text.replace(&format!("{{{name}}}"), thing))
    }

    /// The things that name something of this organization alone.
    pub fn identifiers(&self) -> impl Iterator<Item = &String> {
        self.things.values().filter(|thing| thing.parse::<UserId>().is_ok() || thing.contains('@'))
    }

    async fn furnish_workspace(&mut self, people: &[String]) {
        self.make("team", "/workspaces", json!({"name": MARK, "shared": true})).await;
        for person in people {
            self.install
                .put(&self.fill(&format!("/workspaces/{{team}}/members/{person}")), Value::Null)
                .await;
        }
        self.make("empty-workspace", "/workspaces", json!({"name": format!("{MARK} 2"), "shared": true}))
            .await;
        self.install
            .put(&self.fill(&format!("/workspaces/{{empty-workspace}}/members/{}", people[0])), Value::Null)
            .await;
        self.make("own-project", "/projects", json!({"name": format!("{MARK} own")})).await;
        self.make("project", "/projects?workspace={team}", json!({"name": MARK, "instructions": MARK})).await;
        self.make("agent", "/agents?workspace={team}", json!({"name": MARK, "goal": MARK})).await;
        let routine = json!({"name": MARK, "prompt": MARK, "timing": "0 0 29 2 *"});
        self.make("routine", "/folders/{project}/routines", routine).await;
        self.make("mode", "/modes?workspace={team}", json!({"name": MARK})).await;
        let skill = format!("---\nname: notes\ndescription: {MARK}\n---\n{MARK}");
        let adding = self.install.request(Method::POST, &self.fill("/skills?workspace={team}")).body(skill);
        self.keep("skill", &Answer::to(adding).await.ok()["added"][0]["id"]);
        for name in ["upload", "unwanted-upload"] {
            let chats = json!([{"name": MARK, "chat_messages": [{"sender": "human", "text": MARK}]}]);
            self.make(name, "/imports?workspace={team}", chats).await;
        }
        let connector = json!({"name": MARK, "config": r#"{"command": "true"}"#});
        let added = self.install.post(&self.fill("/connectors?workspace={team}"), connector).await;
        self.keep("connector", &added["items"][0]["id"]);
        for folder in [
            "projects/{project}/files",
            "projects/{project}/assets",
            "projects/{project}/library",
            "agents/{agent}/files",
            "orgs/{org}/drive",
        ] {
            self.send_mark(Method::PUT, &format!("/{folder}/{{file}}")).await.ok();
        }
        self.make("job", "/folders/{project}/jobs", json!({"command": format!("echo {MARK}; sleep 600")}))
            .await;
        let address = self.install.model.url().replace("http:", "https:") + "/hook";
        self.make("channel", "/channels", json!({"kind": "slack", "address": address})).await;
        self.make("terminal", "/folders/{project}/terminals", json!({})).await;
        self.make("publication", "/projects/{project}/publish", json!({})).await;
        for name in ["snapshot", "unwanted-snapshot"] {
            self.make(name, "/publish/snapshots?workspace={team}", json!({"project": MARK})).await;
        }
    }

    /// A run that has ended, and one that waits for an approval. Any later one ends at once.
    async fn work(&mut self) {
        self.make("chat", "/chats?workspace={team}", json!({"projectId": self.things["project"]})).await;
        self.keep(
            "blob",
            &self.send_mark(Method::POST, "/chats/{chat}/attachments?name=a.txt").await.ok()["id"],
        );
        self.install.model.play([
            write("index.html", MARK),
            call("report", json!({"text": MARK})),
            say(MARK),
        ]);
        let run = self.install.send(&self.things["chat"], MARK).await;
        self.install.decide(&self.install.awaited(&run).await, "once").await;
        self.keep("run", &self.install.ends(&run, "done").await["id"]);

        self.make(
            "proposing",
            "/chats?workspace={team}",
            json!({"projectId": self.things["project"], "privateCopy": true}),
        )
        .await;
        self.install.model.play([write("proposed.md", MARK), say(MARK)]);
        self.install.ask(&self.things["proposing"], MARK).await;
        self.keep(
            "proposal",
            &self.install.get(&self.fill("/chats/{proposing}/proposal?wait=80")).await["proposal"]["id"],
        );

        let careful = json!({"name": format!("{MARK} careful"), "rights": {"delegation": "ask"}});
        self.make("careful", "/projects?workspace={team}", careful).await;
        self.make("asking", "/chats?workspace={team}", json!({"projectId": self.things["careful"]})).await;
        self.install.model.play([bash(&format!("echo {MARK}"))]);
        let waiting = self.install.send(&self.things["asking"], MARK).await;
        self.keep("approval", &self.install.awaited(&waiting).await["id"]);
        self.install.model.respond(|_| say(MARK));
    }

    /// A cycle whose sweep has raised a decision.
    async fn sweep(&mut self) {
        self.make("cycle", "/projects?workspace={team}", json!({"name": format!("{MARK} cycle")})).await;
        let steps =
            json!([{"name": MARK, "placements": [{"agent": MARK}]}, {"name": "Decide", "review": {}}]);
        let saved = self
            .install
            .put(&self.fill("/projects/{cycle}/process"), json!({"type": "cycle", "steps": steps}))
            .await;
        self.keep("placement", &saved["steps"][0]["placements"][0]["id"]);
        self.install.model.play([call("raise_decision", json!({"question": MARK}))]);
        let firing = self
            .install
            .post(&self.fill("/folders/{cycle}/schedules/{placement}/firings"), Value::Null)
            .await;
        self.install.ends(firing["runId"].text(), "done").await;
        self.keep(
            "decision",
            &self.install.get(&self.fill("/projects/{cycle}/decisions")).await["items"][0]["id"],
        );
    }

    /// A task that waits on a review.
    async fn start_task(&mut self) {
        self.make("workflow", "/projects?workspace={team}", json!({"name": format!("{MARK} workflow")}))
            .await;
        let steps = json!([{"name": MARK, "placements": [{"agent": self.things["agent"]}]}, {"name": "Check", "review": {}}]);
        self.install
            .put(&self.fill("/projects/{workflow}/process"), json!({"type": "workflow", "steps": steps}))
            .await;
        self.make("task", "/projects/{workflow}/tasks", json!({"text": MARK})).await;
        self.install.get(&self.fill("/tasks/{task}?wait=300")).await;
    }

    async fn furnish_organization(&mut self) {
        self.install.patch(&self.fill("/orgs/{org}"), json!({"name": MARK})).await;
        self.make("company-entry", "/orgs/{org}/memory", json!({"text": MARK})).await;
        let provider = json!({"wire": "chat", "baseUrl": self.things["model-url"], "key": MARK});
        self.install.put(&self.fill("/providers/{provider}"), provider).await;
        self.send_mark(Method::PUT, "/orgs/{org}/drive/system/README.md").await.refused(409, "proposed");
        for name in ["guest", "other-guest"] {
            let invited = json!({"email": format!("{MARK}-{name}@example.com"), "role": "member"});
            let link = self.install.post(&self.fill("/orgs/{org}/invitations"), invited).await;
            self.things.entry("invitation-code").or_insert(code(&link));
        }
        let reset =
            self.install.post("/password-resets", json!({"email": self.things["colleague-email"]})).await;
        self.things.insert("reset-code", code(&reset));
        self.keep(
            "version",
            &self.install.get(&self.fill("/folders/{org}/versions?path=plan.md")).await["items"][0]["id"],
        );
        for (name, list) in
            [("edit", "proposed-edits"), ("feedback", "feedback"), ("invitation", "invitations")]
        {
            self.keep(
                name,
                &self.install.get(&self.fill(&format!("/orgs/{{org}}/{list}"))).await["items"][0]["id"],
            );
        }
    }

    async fn make(&mut self, name: &'static str, path: &str, body: Value) {
        self.keep(name, &self.install.post(&self.fill(path), body).await["id"]);
    }

    fn keep(&mut self, name: &'static str, id: &Value) {
        self.things.insert(name, if id.is_number() { id.to_string() } else { id.text().into() });
    }

    async fn send_mark(&self, method: Method, path: &str) -> Answer {
        Answer::to(self.install.request(method, &self.fill(path)).body(MARK)).await
    }
}

fn code(link: &Value) -> String {
    link["url"].text().split_once('#').unwrap().1.into()
}
