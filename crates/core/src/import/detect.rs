//! Which program a source is from, whatever folders wrap it.

use super::{
    Listing, Open, Plan, Records, Source, chatgpt, claude, homes, json::Json, plan::unreadable, projects,
};

/// What a source that is a single file is called.
pub const LONE_FILE: &str = "The file";
const MAX_WRAPPERS: usize = 6;

/// The folders that one program wrote, such as the workspaces in its data folder.
#[derive(Debug, PartialEq)]
pub struct Found {
    pub source: Source,
    /// Each empty, or with a slash at its end.
    pub roots: Vec<String>,
}

/// The shallowest folders that are known.
pub fn detect(top: &Listing, open: Open<'_>) -> Result<Found, String> {
    let mut level = vec![top];
    for _ in 0..=MAX_WRAPPERS {
        let mut found: Option<Found> = None;
        for folder in &level {
            let Some(source) = source_of(folder, open)? else { continue };
            let found = found.get_or_insert(Found { source, roots: Vec::new() });
            found.roots.extend((found.source == source).then(|| folder.path.clone()));
        }
        if let Some(found) = found {
            return Ok(found);
        }
        level = level.iter().flat_map(|folder| folder.folders.values()).collect();
    }
    Err("That is nothing that Workstead can import. Give a Workstead project's archive, a ChatGPT or Claude data \
         export, or the folder of Craft Agents, llms.py, ServiceStack AI Chat, Pithagoras or OpenClaw."
        .into())
}

/// The paths of the zips that an export comes in: Claude's `projects-000.zip` and the like, and the
/// `Conversations__….zip` inside what `OpenAI`'s privacy portal sends. In a source that is known as it is, they are work.
pub fn parts(mut top: Listing, open: Open<'_>) -> Vec<String> {
    if detect(&top, open).is_ok() {
        return Vec::new();
    }
    top.take_files_below(&|name| {
        let starts = ["conversations-", "projects-", "memories-", "conversations__"];
        has_extension(name, "zip") && starts.iter().any(|start| name.to_ascii_lowercase().starts_with(start))
    })
}

fn source_of(folder: &Listing, open: Open<'_>) -> Result<Option<Source>, String> {
    let projects = folder.folder("projects");
    let has_home = |folder: &Listing| folder.folder(homes::FIRST_HOME).is_some();
    Ok(if folder.files.contains(crate::archive::MANIFEST) {
        Some(Source::Workstead)
    } else if has_home(folder)
        || folder.folder("data").is_some_and(has_home)
        || folder.has_file("PrimaryUser.md")
    {
        Some(Source::Pithagoras)
    } else if ["SOUL.md", "USER.md", "IDENTITY.md"].iter().any(|name| folder.has_file(name)) {
        Some(Source::OpenClaw)
    } else if projects.is_some_and(|projects| projects.has_file(projects::LIST)) {
        Some(Source::Llms)
    } else if projects.is_some_and(|all| all.folders.values().any(|one| one.has_file(projects::CONFIG))) {
        Some(Source::Craft)
    } else {
        by_content(folder, open)?
    })
}

/// `ChatGPT` and Claude give their files the same names.
fn by_content(folder: &Listing, open: Open<'_>) -> Result<Option<Source>, String> {
    let mut fault = None;
    let chats = folder.files.iter().filter(|name| lists_chats(name)).map(|name| folder.path_of(name));
    for path in chats.chain(claude::beside_chats(folder)) {
        let first = open(&path).and_then(|file| Records::new(file).next().transpose());
        let first = match first {
            Ok(Some(first)) => first,
            Ok(None) => continue,
            Err(why) => {
                fault.get_or_insert(unreadable(&path, &why));
                continue;
            }
        };
        let has = |key| Json(&first).has(key);
        if has("mapping") {
            return Ok(Some(Source::ChatGpt));
        } else if has("chat_messages") || claude::is_beside_chats(Json(&first)) {
            return Ok(Some(Source::Claude));
        } else if has("name") && (path == LONE_FILE || folder.has_file(projects::LIST)) {
            if has("folder") || has("publish") {
                return Ok(Some(Source::Llms));
            }
        } else if has("data_files") {
            return Err(
                "That only lists the zips of a Claude export. Download them from the links in it, and \
                        import them together."
                    .into(),
            );
        }
    }
    fault.map_or(Ok(None), Err)
}

/// A large export has `conversations-000.json` and so on.
pub(super) fn lists_chats(name: &str) -> bool {
    name == LONE_FILE
        || (name.to_ascii_lowercase().starts_with("conversations") && has_extension(name, "json"))
}

pub(super) fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| end.eq_ignore_ascii_case(extension))
}

impl Found {
    pub fn plan(&self, mut top: Listing, open: Open<'_>) -> Result<Plan, String> {
        let mut plan = Plan::default();
        if self.source == Source::ChatGpt {
            chatgpt::uploads(&mut top, &mut plan);
        }
        self.gather(top, open, &mut plan)?;
        claude::project_notes(&mut plan);
        Ok(plan)
    }

    fn gather(&self, mut folder: Listing, open: Open<'_>, plan: &mut Plan) -> Result<(), String> {
        if let Some(at) = self.roots.iter().position(|root| *root == folder.path) {
            // Keeps the names in one root apart from the same in another.
            let scope = if at == self.main() { String::new() } else { folder.name().to_owned() };
            match self.source {
                Source::Workstead => return Ok(()),
                Source::Craft => projects::craft(&mut folder, &scope, open, plan),
                Source::Llms => projects::llms(&mut folder, &scope, open, plan)?,
                Source::Pithagoras => homes::pithagoras(&mut folder, &scope, open, plan),
                Source::OpenClaw => homes::open_claw(&mut folder, &scope, plan),
                Source::ChatGpt => plan.chats.extend(folder.take_files(lists_chats)),
                Source::Claude => claude::export(&mut folder, open, plan),
            }
        } else {
            for inner in
                folder.take_folders(|inner| self.roots.iter().any(|root| root.starts_with(&inner.path)))
            {
                self.gather(inner, open, plan)?;
            }
        }
        plan.leave(&folder);
        Ok(())
    }

    /// The root that the programs make first.
    fn main(&self) -> usize {
        let is_main = |root: &String| matches!(root.rsplit('/').nth(1), Some("workspace" | "default"));
        self.roots.iter().position(is_main).unwrap_or_default()
    }
}
