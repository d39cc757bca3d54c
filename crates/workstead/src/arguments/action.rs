use clap::Args;
use workstead_core::write_limit::WriteLimit;

#[derive(Args)]
pub struct ActionFlags {
    /// What it sends
    #[arg(long)]
    pub prompt: Option<String>,
    /// Send it to this agent, in a new chat. Empty goes on in the same chat
    #[arg(long, value_name = "AGENT")]
    pub with: Option<String>,
    /// Offer it whatever files there are, as a new one is
    #[arg(long, group = "when")]
    pub always: bool,
    /// Offer it while the chat's folder has this file
    #[arg(long, group = "when", value_name = "FILE")]
    pub if_exists: Option<String>,
    /// Offer it while the chat's folder lacks this file
    #[arg(long, group = "when", value_name = "FILE")]
    pub if_missing: Option<String>,
    /// Take the action away
    #[arg(long, conflicts_with_all = ["prompt", "with", "when"])]
    pub remove: bool,
}

#[derive(Args)]
pub struct LimitedWriting {
    /// Let it change only this file, or with a final / this folder; repeat it for more. It then has no shell
    #[arg(long = "write-only", group = "writing", value_name = "PATH")]
    only: Vec<String>,
    /// Let it change no file
    #[arg(long = "write-nothing", group = "writing")]
    nothing: bool,
    /// Lift its write limit
    #[arg(long = "write-anything", group = "writing")]
    anything: bool,
}

impl LimitedWriting {
    /// `None` if no flag was given.
    pub fn limit(self) -> Option<WriteLimit> {
        let is_limited = self.nothing || !self.only.is_empty();
        (is_limited || self.anything).then_some(WriteLimit { on: is_limited, paths: self.only })
    }
}
