//! A real database, with a drive for each who asks.

use std::process::Command;

use jiff::Timestamp;
use tempfile::TempDir;
use tokio::runtime::Runtime;
use uuid::Uuid;
use workstead_core::member::{Member, Organization, Role};
use workstead_core::record::Caller;
use workstead_files::drive::{Drive, Shipped};
use workstead_store::{Location, Store};

/// A test for each kind of database.
macro_rules! on_both {
    ($name:ident, |$database:ident| $body:block) => {
        mod $name {
            use super::*;

            fn test($database: &Database) $body

            #[test]
            fn sqlite() {
                test(&Database::new(None));
            }

            #[test]
            #[ignore = "needs scripts/with-services"]
            fn postgres() {
                test(&Database::new(Some(&std::env::var("TEST_DATABASE_URL").unwrap())));
            }
        }
    };
}
pub(super) use on_both;

pub struct Database {
    pub store: Store,
    postgres: Option<url::Url>,
    runtime: Runtime,
    folder: TempDir,
}

impl Database {
    pub fn new(postgres_server: Option<&str>) -> Self {
        let (runtime, folder) = (Runtime::new().unwrap(), tempfile::tempdir().unwrap());
        let postgres = postgres_server.map(|server| {
            let name = format!("drive_{}", Uuid::now_v7().simple());
            let create = ["--dbname", server, "--command", &format!("CREATE DATABASE {name}")];
            assert!(Command::new("psql").args(create).status().unwrap().success());
            let mut url: url::Url = server.parse().unwrap();
            url.set_path(&name);
            url
        });
        Self { store: runtime.block_on(open(postgres.as_ref(), &folder)), postgres, runtime, folder }
    }

    pub fn block_on<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(work)
    }

    /// That of a new organization.
    pub fn new_drive(&self, shipped: Shipped) -> (Caller, Drive) {
        let (org, user, now) = (Uuid::now_v7().into(), Uuid::now_v7().into(), Timestamp::now());
        let (workspace, role) = (Uuid::now_v7().into(), Role::Member);
        let caller =
            Caller { user, org, workspace, in_personal: true, in_shared: false, role, owns_install: false };
        self.block_on(async {
            let mut db = self.store.write().await.unwrap();
            db.insert_organization(
                &Organization { id: org, slug: org.to_string(), name: "Some".into() },
                now,
            )
            .await
            .unwrap();
            db.put_member(&Member::new(user, org, None, role), now).await.unwrap();
            (caller, Drive::new(self.store.clone(), shipped, &caller, None))
        })
    }

    /// Over connections of its own, as another process, or another release, would open it.
    pub fn reopen_drive(&self, caller: &Caller, shipped: Shipped) -> Drive {
        self.block_on(async {
            Drive::new(open(self.postgres.as_ref(), &self.folder).await, shipped, caller, None)
        })
    }

    pub fn drive_bytes(&self, caller: &Caller) -> u64 {
        self.block_on(async { self.store.read().await.unwrap().drive_bytes(caller.org).await.unwrap() })
    }
}

async fn open(postgres: Option<&url::Url>, folder: &TempDir) -> Store {
    let file = folder.path().join("test.db");
    Store::open(postgres.map_or(Location::Sqlite(&file), |url| Location::Postgres(url.as_str())))
        .await
        .unwrap()
}
