//! What an import would do, or has done.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

/// In each group. The rest are only counted.
pub const MAX_LISTED: usize = 500;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = ImportReport)]
pub struct Report {
    pub source: Source,
    /// Nothing has been changed yet.
    pub is_preview: bool,
    /// By fate, and then by kind.
    pub groups: Vec<Group>,
}

/// The program that wrote what is imported.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ImportSource)]
pub enum Source {
    Workstead,
    Craft,
    Llms,
    Pithagoras,
    OpenClaw,
    ChatGpt,
    Claude,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ImportGroup)]
pub struct Group {
    pub fate: Fate,
    pub kind: Kind,
    pub count: usize,
    /// The first 500.
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = ImportFate)]
pub enum Fate {
    New,
    /// The source has a newer one, and nobody has changed it here.
    Updated,
    /// It is here already, and stays as it is.
    Present,
    Skipped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
#[schema(as = ImportKind)]
pub enum Kind {
    Project,
    Agent,
    Skill,
    Chat,
    File,
    /// Entries of memory.
    Entry,
    Process,
    Setting,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = ImportItem)]
pub struct Item {
    pub name: String,
    /// Why it is skipped, or what else a person should know of it. It may be empty.
    pub note: String,
    /// That of a project, an agent or a chat that is here.
    pub id: Option<Uuid>,
}

impl Item {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    #[must_use]
    pub fn noting(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    #[must_use]
    pub fn at(self, id: impl Into<Option<Uuid>>) -> Self {
        Self { id: id.into(), ..self }
    }
}

impl Report {
    pub fn new(source: Source, is_preview: bool) -> Self {
        Self { source, is_preview, groups: Vec::new() }
    }

    pub fn add(&mut self, fate: Fate, kind: Kind, item: Item) {
        let group = self.group(fate, kind);
        group.count += 1;
        if group.items.len() < MAX_LISTED {
            group.items.push(item);
        }
    }

    /// For things that are not worth naming one by one.
    pub fn count(&mut self, fate: Fate, kind: Kind, count: usize) {
        if count > 0 {
            self.group(fate, kind).count += count;
        }
    }

    pub fn skip(&mut self, kind: Kind, name: impl Into<String>, why: impl Into<String>) {
        self.add(Fate::Skipped, kind, Item::named(name).noting(why));
    }

    pub fn changes_anything(&self) -> bool {
        self.groups.iter().any(|group| group.fate <= Fate::Updated)
    }

    fn group(&mut self, fate: Fate, kind: Kind) -> &mut Group {
        let found = self.groups.binary_search_by_key(&(fate, kind), |group| (group.fate, group.kind));
        let at = found.unwrap_or_else(|at| {
            self.groups.insert(at, Group { fate, kind, count: 0, items: Vec::new() });
            at
        });
        &mut self.groups[at]
    }
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Workstead => "Workstead",
            Self::Craft => "Craft Agents",
            Self::Llms => "llms.py",
            Self::Pithagoras => "Pithagoras",
            Self::OpenClaw => "OpenClaw",
            Self::ChatGpt => "ChatGPT",
            Self::Claude => "Claude",
        }
    }
}
