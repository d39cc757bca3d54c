//! The scaled-out set-up: a worker beside each server, on the services of `scripts/with-services`.

use std::env;

use serde_json::Value;
use tokio::process::Command;

use super::{Install, Json, PROGRAM, Process};

pub(super) fn service(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("run under scripts/with-services"))
}

impl Install {
    pub async fn scaled_out() -> Self {
        let mut install = Self::new().await;
        install.scale_out().await;
        install.start().await;
        install
    }

    /// For the servers that start from now on. A command with no server still does its own run.
    pub async fn scale_out(&mut self) {
        if self.temporal.replace(service("TEST_TEMPORAL_ADDRESS")).is_none() {
            self.use_postgres().await;
            self.set("WORKSTEAD_BLOBS__URL", &format!("s3://workstead/{}", self.name()));
            self.set("WORKSTEAD_BLOBS__ENDPOINT", &service("TEST_S3_ENDPOINT"));
            for key in ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"] {
                self.set(key, &service(key));
            }
        }
    }

    /// For a test that is about one process that does all.
    pub fn stay_on_one_machine(&mut self) {
        self.temporal = None;
        self.environment
            .retain(|name, _| !name.starts_with("WORKSTEAD_BLOBS__") && !name.starts_with("AWS_"));
    }

    pub async fn start_worker(&self, variables: &[(&str, &str)]) -> Process {
        let mut worker = self.spawn_worker(&[], variables);
        worker.prints("\n").await;
        worker
    }

    /// With its origin.
    pub async fn start_other_server(&self) -> (Process, String) {
        let (server, origin, _) = self.spawn_server(&[]).await;
        (server, origin)
    }

    pub fn spawn_worker(&self, wrapper: &[&str], variables: &[(&str, &str)]) -> Process {
        let mut command = self.member(wrapper, &["worker"]);
        // Its links lead there. A server with a `public_url` prints that instead, and the worker has it too.
        if let Some(address) = self.origin.strip_prefix("http://") {
            command.env("WORKSTEAD_LISTEN", address);
        }
        Process::start(command.envs(variables.iter().copied()), &self.root)
    }

    /// With its origin and its sign-in code.
    pub(super) async fn spawn_server(&self, wrapper: &[&str]) -> (Process, String, String) {
        let mut command = self.member(wrapper, &["serve", "--listen", "127.0.0.1:0", "--json"]);
        let mut server = Process::start(&mut command, &self.root);
        let printed: Value = serde_json::from_str(server.prints("\n").await).unwrap();
        let (origin, code) = printed["url"].text().split_once("/sign-in#").unwrap();
        (server, origin.into(), code.into())
    }

    fn member(&self, wrapper: &[&str], arguments: &[&str]) -> Command {
        let words = [wrapper, &[PROGRAM], arguments].concat();
        let mut command = self.program(words[0]);
        if let Some(address) = &self.temporal {
            command.env("WORKSTEAD_TEMPORAL__ADDRESS", address).env("WORKSTEAD_TEMPORAL__QUEUE", self.name());
            command.env("WORKSTEAD_WORKER__GRACE_SECONDS", "0");
        }
        command.args(&words[1..]);
        command
    }
}
