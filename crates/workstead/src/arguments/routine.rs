use clap::{ArgGroup, Args, Subcommand};

use super::{ToolFlags, Where};

#[derive(Args)]
pub struct RoutineCommand {
    #[command(subcommand)]
    pub action: RoutineAction,
    /// A project, or "home" [default: the project that holds this folder, else your home]
    #[arg(long, short, global = true)]
    project: Option<String>,
    /// This agent's home
    #[arg(long, global = true, conflicts_with = "project")]
    agent: Option<String>,
}

impl RoutineCommand {
    pub fn place(&self) -> Where {
        Where { project: self.project.clone(), agent: self.agent.clone() }
    }
}

/// A routine is given by its name or its id.
#[derive(Subcommand)]
pub enum RoutineAction {
    /// List routines, with their next times
    List,
    /// Show a routine
    Show { routine: String },
    /// Put a prompt on a schedule. It fires while a server is running
    #[command(group(ArgGroup::new("when").required(true)))]
    Add {
        name: String,
        /// With -, standard input
        prompt: String,
        #[command(flatten)]
        timing: TimingFlags,
        #[command(flatten)]
        tools: ToolFlags,
        /// Leave it paused
        #[arg(long)]
        paused: bool,
    },
    /// Change a routine
    Edit {
        routine: String,
        #[arg(long)]
        name: Option<String>,
        /// With -, standard input
        #[arg(long)]
        prompt: Option<String>,
        #[command(flatten)]
        timing: TimingFlags,
        #[command(flatten)]
        tools: ToolFlags,
    },
    /// Keep a routine from firing
    Pause { routine: String },
    /// Let a paused routine fire again, or accept one that an agent has proposed
    #[command(visible_alias = "accept")]
    Resume { routine: String },
    /// Run a routine now, and watch it work
    Run { routine: String },
    /// List a routine's firings, the newest first
    History { routine: String },
    /// Move a routine to the trash, or decline one that an agent has proposed. Its chats stay
    #[command(visible_alias = "decline")]
    Delete { routine: String },
    /// Say a schedule in plain words, with its next times
    #[command(group(ArgGroup::new("when").required(true)))]
    Preview {
        #[command(flatten)]
        timing: TimingFlags,
        /// How many times
        #[arg(long, default_value_t = 5)]
        count: usize,
    },
}

#[derive(Args)]
pub struct TimingFlags {
    /// Five fields, such as "0 9 * * mon-fri", or a name such as @daily
    #[arg(long, group = "when")]
    pub cron: Option<String>,
    /// Once, such as "2030-01-31 09:00"
    #[arg(long, group = "when", value_name = "TIME")]
    pub at: Option<String>,
    /// An interval from now on, such as 45m or 2h
    #[arg(long, group = "when", value_name = "INTERVAL", value_parser = minutes)]
    pub every: Option<u32>,
    /// Such as Europe/Berlin [default: this machine's]
    #[arg(long, value_name = "ZONE")]
    pub time_zone: Option<String>,
    /// What happens to a time that cannot be kept [default: late]
    #[arg(long, value_parser = ["late", "skip"])]
    pub missed: Option<String>,
}

#[derive(Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct HeartbeatFlags {
    /// Switch it on
    #[arg(long)]
    pub on: bool,
    /// Switch it off
    #[arg(long, conflicts_with = "on")]
    pub off: bool,
    /// Such as 30m or 2h
    #[arg(long, value_name = "INTERVAL", value_parser = minutes)]
    pub every: Option<u32>,
    /// Have it look now, and watch that
    #[arg(long)]
    pub now: bool,
    /// List its looks, the newest first
    #[arg(long, conflicts_with = "now")]
    pub history: bool,
}

fn minutes(typed: &str) -> Result<u32, &'static str> {
    let span = typed.parse::<jiff::Span>().ok();
    let seconds = span
        .and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok())
        .map(|it| it.as_secs());
    let whole =
        seconds.filter(|seconds| seconds % 60 == 0).and_then(|seconds| u32::try_from(seconds / 60).ok());
    whole.ok_or("write whole minutes, hours or days, such as 45m, 2h or 1d")
}
