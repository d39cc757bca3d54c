//! The install's database, reached with `psql` or `sqlite3` where no user could do what a test needs.

use tokio::process::Command;
use url::Url;

use super::{Install, cluster::service};

const SETTING: &str = "WORKSTEAD_DATABASE_URL";

impl Install {
    pub async fn use_postgres(&mut self) {
        if self.environment.contains_key(SETTING) {
            return;
        }
        let (server, name) = (service("TEST_DATABASE_URL"), self.name());
        for verb in ["DROP DATABASE IF EXISTS", "CREATE DATABASE"] {
            succeed(&mut psql(&server, &format!("{verb} \"{name}\""))).await;
        }
        let mut url: Url = server.parse().unwrap();
        url.set_path(&name);
        self.set(SETTING, url.as_str());
    }

    /// For a test that is about SQLite itself.
    pub fn stay_on_sqlite(&mut self) {
        self.stay_on_one_machine();
        self.environment.remove(SETTING);
    }

    /// Makes all that is in the trash older. A server looks for old items when it starts.
    pub async fn age_trash(&self, days: u64) {
        self.sql(&format!("UPDATE trash SET deleted_at = deleted_at - {}", days * 24 * 60 * 60 * 1000)).await;
    }

    pub async fn rows(&self, table: &str) -> usize {
        self.sql(&format!("SELECT COUNT(*) FROM {table}")).await.trim().parse().unwrap()
    }

    pub async fn sql(&self, sql: &str) -> String {
        let file = self.folder("data").join("workstead.db");
        match self.environment.get(SETTING) {
            Some(url) => succeed(&mut psql(url, sql)).await,
            None => {
                succeed(Command::new("sqlite3").args(["-cmd", ".timeout 30000"]).arg(file).arg(sql)).await
            }
        }
    }
}

fn psql(url: &str, sql: &str) -> Command {
    let mut command = Command::new("psql");
    command.args(["--no-psqlrc", "--tuples-only", "--dbname", url, "--command", sql]);
    command
}

async fn succeed(command: &mut Command) -> String {
    let ran = command.output().await.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap()
}
