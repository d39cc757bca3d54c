use jiff::Timestamp;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tempfile::TempDir;
use url::Url;
use uuid::Uuid;
use workstead_core::{
    id::{ChatId, ProjectId},
    member::{Member, Organization, Role},
    name::UNTITLED,
    record::{Caller, Chat, Workspace},
    run::RunRecord,
    sign_in::{TokenKind, TokenRecord},
    tools::Switches,
};
use workstead_store::{Db, Location, Store};

pub struct Fixture {
    pub store: Store,
    pub caller: Caller,
    /// A member of another organization.
    pub stranger: Caller,
    /// A path for SQLite.
    url: String,
    folder: Option<TempDir>,
}

pub fn id<T: From<Uuid>>() -> T {
    Uuid::now_v7().into()
}

pub fn at(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap()
}

pub fn token() -> TokenRecord {
    TokenRecord {
        project_id: None,
        id: id(),
        kind: TokenKind::Api,
        name: "CI".into(),
        created_at: at(0),
        used_at: None,
        expires_at: None,
    }
}

impl Fixture {
    pub async fn sqlite() -> Self {
        let folder = tempfile::Builder::new().prefix("odd name %41?#é").tempdir().unwrap();
        let file = folder.path().join("test.db");
        let store = Store::open(Location::Sqlite(&file)).await.unwrap();
        Self::new(store, file.to_str().unwrap().into(), Some(folder)).await
    }

    pub async fn postgres() -> Self {
        let mut url: Url = std::env::var("TEST_DATABASE_URL").unwrap().parse().unwrap();
        let name = format!("test_{}", Uuid::now_v7().simple());
        let mut server = PgConnection::connect(url.as_str()).await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&mut server).await.unwrap();
        url.set_path(&name);
        Self::new(Store::open(Location::Postgres(url.as_str())).await.unwrap(), url.into(), None).await
    }

    pub fn is_sqlite(&self) -> bool {
        self.folder.is_some()
    }

    pub async fn reopen(&self) -> workstead_store::Result<Store> {
        let url = &self.url;
        Store::open(if self.is_sqlite() { Location::Sqlite(url.as_ref()) } else { Location::Postgres(url) })
            .await
    }

    /// For statements that the store would never make.
    pub async fn execute(&self, statement: &'static str) -> Result<(), String> {
        if self.is_sqlite() {
            let connection = rusqlite::Connection::open(&self.url).unwrap();
            return connection.execute_batch(statement).map_err(|error| error.to_string());
        }
        let mut connection = PgConnection::connect(&self.url).await.unwrap();
        sqlx::raw_sql(statement).execute(&mut connection).await.map(drop).map_err(|error| error.to_string())
    }

    async fn new(store: Store, url: String, folder: Option<TempDir>) -> Self {
        let [caller, stranger] = [true, false].map(|owns_install| Caller {
            user: id(),
            org: id(),
            workspace: id(),
            in_personal: true,
            in_shared: false,
            role: Role::Owner,
            owns_install,
        });
        for member in [&caller, &stranger] {
            let mut db = store.write().await.unwrap();
            insert_member(&mut db, member).await.unwrap();
            db.put_workspace(member, &Workspace::personal(member.workspace)).await.unwrap();
        }
        Self { store, caller, stranger, url, folder }
    }

    pub async fn db(&self) -> Db {
        self.store.write().await.unwrap()
    }

    pub async fn chat(&self, project_id: Option<ProjectId>, millis: i64) -> Chat {
        let chat = Chat {
            id: id(),
            title: UNTITLED.into(),
            project_id,
            agent_id: None,
            with_agent: None,
            parent_id: None,
            origin: None,
            copy_id: None,
            private_copy: false,
            status: "todo".into(),
            mode: "default".into(),
            tools: Switches::default(),
            reloaded_at: 0,
            pinned: false,
            archived: false,
            prompt: "nul \0".into(),
            model: None,
            active_run_id: None,
            empty: true,
            created_at: at(millis),
            updated_at: at(millis),
        };
        self.db().await.insert_chat(&self.caller, &chat).await.unwrap();
        chat
    }

    pub fn new_run(&self, chat: ChatId, first_seq: i64) -> RunRecord {
        let Caller { org, user, .. } = self.caller;
        RunRecord {
            id: id(),
            org,
            chat,
            user,
            model: "a/b".into(),
            first_seq,
            owner: id(),
            epoch: 0,
            is_unattended: false,
            parent: None,
            errand: None,
            is_waiting: false,
            hold: None,
            budget_revision: 0,
            outcome: None,
        }
    }

    pub async fn run(&self) -> RunRecord {
        let run = self.new_run(self.chat(None, 0).await.id, 1);
        self.db().await.insert_run(&run).await.unwrap();
        run
    }
}

/// In an organization of their own.
pub async fn insert_member(db: &mut Db, caller: &Caller) -> workstead_store::Result<()> {
    let Caller { user, org, role, owns_install, .. } = *caller;
    db.insert_organization(&Organization { id: org, slug: org.to_string(), name: "Some".into() }, at(0))
        .await?;
    db.put_member(&Member { owns_install, ..Member::new(user, org, None, role) }, at(0)).await
}
