//! Decides what a chat must be told, so that it is current and yet each request starts with the one before.

use jiff::civil::Date;

use crate::{
    conversation::Conversation,
    event::{Body, Prompt},
    id::{AgentId, Seq},
    mode::Mode,
    piece::{MEMORY_LINES, NOTES, Piece, Timing, Topic},
    prompt,
    record::{Agent, FileEntry, Ground, HomeKind, ProjectRecord},
};

const BUILT_IN: &str = "Built in";
pub const MAX_LISTED_ASSETS: usize = 50;

/// All that a chat would be given if it started now.
#[derive(Debug, Clone)]
pub struct Context {
    agent: Option<AgentId>,
    /// In the order of their topics.
    pieces: Vec<Piece>,
    /// A system prompt from this place in the log, or an earlier one, is void.
    reloaded_at: Seq,
}

/// Where a chat is, and with whom. With no project it is in the agent's home.
#[derive(Debug, Clone, Copy)]
pub struct Setting<'a> {
    pub project: Option<&'a ProjectRecord>,
    pub agent: Option<&'a Agent>,
    pub mode: &'a Mode,
    pub ground: &'a Ground,
    pub today: Date,
    pub reloaded_at: Seq,
    /// The agent brings its character, and nothing that it knows of its person.
    pub keeps_home_private: bool,
}

impl Context {
    /// `found` are the pieces that had to be read from somewhere. Those that have no place in this setting are
    /// left out, whoever passes them.
    pub fn new(setting: Setting<'_>, found: Vec<Piece>) -> Self {
        let Setting { project, agent, mode, ground, today, reloaded_at, keeps_home_private } = setting;
        let mut pieces = found;
        pieces.retain(|piece| match piece.topic {
            Topic::PrimaryUser | Topic::Memory if keeps_home_private => false,
            Topic::Bootstrap => agent.is_some() && project.is_none(),
            Topic::Notes | Topic::Assets | Topic::Instructions => project.is_some(),
            topic => agent.is_some() || !topic.is_an_agents(),
        });
        pieces.extend(project.filter(|project| project.rights.drive).map(|_| {
            let text = "File tools, but not commands, reach the organization's shared drive as drive:/.";
            Piece::new(Topic::Drive, "drive:/", text)
        }));
        pieces.extend(project.zip(ground.folder()).map(|(project, folder)| {
            let facts = facts(&[
                ("Name", &project.name),
                ("Description", &project.description),
                ("Working directory", &folder.to_string_lossy()),
            ]);
            Piece::new(Topic::Project, "The project's settings", facts)
        }));
        pieces.extend(agent.map(|agent| {
            let facts = facts(&[
                ("You are listed as", &agent.name),
                ("Your goal", &agent.goal),
                ("Your guardrails, which always hold", &agent.guardrails),
                ("You can change", &agent.write_limit.told()),
            ]);
            Piece::new(Topic::Agent, "The agent's settings", facts)
        }));
        let keeps_index =
            !keeps_home_private && pieces.iter().all(|piece| piece.topic != Topic::MemoryConnector);
        pieces.extend([
            Piece::new(Topic::Stance, BUILT_IN, stance(ground).trim_end()),
            Piece::new(Topic::Guide, BUILT_IN, guide(setting, keeps_index)),
            Piece::new(Topic::Mode, format!("{} mode", mode.name), &mode.prompt),
            Piece::new(
                Topic::Date,
                "The server's clock",
                format!("Today is {}.", today.strftime("%A, %Y-%m-%d")),
            ),
        ]);
        pieces.retain(|piece| !piece.text.is_empty());
        pieces.sort_by_key(|piece| piece.topic);
        Self { agent: agent.map(|agent| agent.id), pieces, reloaded_at }
    }

    /// The events that bring a conversation up to date: a system prompt if it needs one, and notes.
    pub fn briefing(&self, conversation: &Conversation) -> Vec<Body> {
        let Some(prompt) = self.standing_prompt(conversation) else {
            let (notes, pieces): (Vec<_>, Vec<_>) =
                self.pieces.iter().cloned().partition(|piece| piece.topic.timing() == Timing::Note);
            let prompt = Prompt {
                text: prompt::system(&pieces),
                pieces,
                agent: self.agent,
                reloaded_at: self.reloaded_at,
            };
            return [Body::Prompt(prompt)].into_iter().chain(notes.into_iter().map(Body::Note)).collect();
        };
        let changed =
            self.pieces.iter().filter(|piece| conversation.told(piece.topic) != Some(piece)).cloned();
        let gone =
            conversation.all_told().filter(|told| !told.text.is_empty() && self.piece(told.topic).is_none());
        let gone = gone.map(|told| Piece::new(told.topic, &told.source, ""));
        // Until a reload, a chat hears no more of the agent that it had, and nothing of a new one.
        let is_due = |topic: Topic| {
            topic.timing() != Timing::Fixed && (prompt.agent == self.agent || !topic.is_an_agents())
        };
        changed.chain(gone).filter(|piece| is_due(piece.topic)).map(Body::Note).collect()
    }

    /// Whether something has changed that only a reload brings in.
    pub fn is_reload_due(&self, conversation: &Conversation) -> bool {
        let is_fixed = |piece: &&Piece| piece.topic.timing() == Timing::Fixed;
        self.standing_prompt(conversation).is_some_and(|prompt| {
            prompt.agent != self.agent
                || prompt.pieces.iter().filter(is_fixed).ne(self.pieces.iter().filter(is_fixed))
        })
    }

    /// Whether the chat's prompt is, or is about to be, made for its agent. Only then may it reach that home.
    pub fn knows_its_agent(&self, conversation: &Conversation) -> bool {
        knows_agent(conversation, self.agent, self.reloaded_at)
    }

    pub fn piece(&self, topic: Topic) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.topic == topic)
    }

    fn standing_prompt<'c>(&self, conversation: &'c Conversation) -> Option<&'c Prompt> {
        conversation.prompt().filter(|(seq, _)| *seq > self.reloaded_at).map(|(_, prompt)| prompt)
    }
}

/// A project's context for another program's agent, which has a stance and a working directory of its own.
pub fn for_guest(project: &ProjectRecord, mut found: Vec<Piece>) -> String {
    let facts = facts(&[("Name", &project.name), ("Description", &project.description)]);
    found
        .extend([Piece::new(Topic::Project, "", facts), Piece::new(Topic::Guide, BUILT_IN, project_guide())]);
    found.retain(|piece| !piece.text.is_empty());
    found.sort_by_key(|piece| piece.topic);
    prompt::system(&found)
}

/// [`Context::knows_its_agent`], for what must be known before there is a context.
pub fn knows_agent(conversation: &Conversation, agent: Option<AgentId>, reloaded_at: Seq) -> bool {
    conversation.prompt().is_none_or(|(seq, prompt)| seq <= reloaded_at || prompt.agent == agent)
}

/// The list of a project's assets. `listed` are the first of `total`.
pub fn manifest(listed: &[FileEntry], total: usize) -> Piece {
    let listed = &listed[..listed.len().min(MAX_LISTED_ASSETS)];
    let lines: Vec<_> = listed
        .iter()
        .map(|file| format!("{} ({} bytes)", file.path.replace(char::is_control, " "), file.size))
        .collect();
    let cut =
        (total > listed.len()).then(|| format!("Only {} of the {total} files are listed.", listed.len()));
    let version = listed.iter().map(|file| file.modified_at).max().map(|latest| latest.to_string());
    Piece { cut, version, ..Piece::new(Topic::Assets, "project:/assets/", lines.join("\n")) }
}

pub fn shell_is_off(reason: &str) -> Piece {
    Piece::new(
        Topic::Shell,
        "The boundary",
        format!("You have no shell. If the task needs one, tell the person: {reason}"),
    )
}

/// For a run that takes up an answer which was stopped or cut off.
pub fn go_on() -> Piece {
    Piece::new(Topic::Resume, BUILT_IN, "Your last answer was cut short. Go on from where it ends.")
}

fn facts(facts: &[(&str, &str)]) -> String {
    let given = facts.iter().filter(|(_, value)| !value.is_empty());
    given.map(|(label, value)| format!("{label}: {value}")).collect::<Vec<_>>().join("\n")
}

fn stance(ground: &Ground) -> String {
    let with_files = if *ground == Ground::Nothing { "" } else { include_str!("stance-with-files.md") };
    format!("{}{with_files}", include_str!("stance.md"))
}

/// `keeps_index` unless a connector holds the agent's memory.
fn guide(Setting { project, agent, ground, .. }: Setting<'_>, keeps_index: bool) -> String {
    if let Some(project) = project {
        let own = agent
            .filter(|agent| keeps_index && agent.home != HomeKind::None && !project.is_restricted)
            .map(|_| memory("home:/"));
        return [project_guide()].into_iter().chain(own).collect::<Vec<_>>().join("\n");
    }
    let (home, root) = match ground {
        Ground::Folder(folder) => (format!("Your working directory is your home: {}", folder.display()), ""),
        Ground::Drive => {
            let home = "Your home is the organization's drive, which its members share. All paths mean the drive, \
                        from its root /. It is no disk, so no command can run.";
            (home.into(), "/")
        }
        Ground::Scratch(_) => {
            return "You have no working directory. Give full paths, in commands too.".into();
        }
        Ground::Nothing => return String::new(),
    };
    if keeps_index {
        [home, memory(root), filing(root, "MEMORY.md")].join("\n")
    } else {
        [home, filing(root, "your memory")].join("\n")
    }
}

fn project_guide() -> String {
    format!(
        "Keep what later chats here should know in the project's notes, project:/MEMORY.md; they are shown its first {} \
         characters. People put reference files in project:/assets/, which commands see as $ASSETS. \
         library:/ ($LIBRARY) keeps results, versioned.\n{}",
        NOTES.cap.chars,
        filing("project:/", "the notes")
    )
}

fn memory(home: &str) -> String {
    format!(
        "Your own {home}MEMORY.md is an index by topic, not by date, cut after line {MEMORY_LINES}. Details go in \
         {home}memory/*.md: search those before you answer about earlier work, decisions, people or preferences."
    )
}

fn filing(root: &str, index: &str) -> String {
    format!(
        "A result that is only in the chat is not saved. Write a plan, report or the like to the path that the person \
         names, else where the skill in use says, else to {root}memory/TOPIC.md, and add a line to {index}. Code \
         changes and quick answers need no such file."
    )
}
