//! Pithagoras and `OpenClaw`, which keep an agent in a folder of Markdown files.

use std::io::Read;

use super::{
    Content, File, Home, Listing, Open, Plan, Project, Role, detect::has_extension, left_out,
    projects::work_in,
};

pub(super) const FIRST_HOME: &str = "agent-home";
const PRIMARY_USER: &str = "PrimaryUser.md";
const USER: &str = "USER.md";
const HOME_FILES: [&str; 5] = ["SOUL.md", "IDENTITY.md", PRIMARY_USER, "MEMORY.md", "BOOTSTRAP.md"];
const MAX_NAME_BYTES: u64 = 1024;

pub(super) fn pithagoras(root: &mut Listing, scope: &str, open: Open<'_>, plan: &mut Plan) {
    if root.has_file(PRIMARY_USER) {
        return open_claw(root, scope, plan);
    }
    let mut data = root.take_folder("data");
    for folder in [&mut *root, &mut data] {
        if folder.folder(FIRST_HOME).is_some() {
            home(&mut folder.take_folder(FIRST_HOME), scope, plan);
        }
        let mut agents = folder.take_folder("agents");
        for mut agent in agents.take_folders(is_plain) {
            let name = agent.take_file(".agent-name").and_then(|path| first_line(open, &path));
            let name = name.unwrap_or_else(|| agent.name().into());
            home(&mut agent, &name, plan);
        }
        plan.leave(&agents);
        for name in ["workspaces", "projects"] {
            project_folders(folder.take_folder(name), scope, plan);
        }
    }
    plan.leave(&data);
}

pub(super) fn open_claw(root: &mut Listing, scope: &str, plan: &mut Plan) {
    project_folders(root.take_folder("projects"), scope, plan);
    home(root, scope.trim_start_matches("workspace-"), plan);
}

fn home(folder: &mut Listing, name: &str, plan: &mut Plan) {
    let mut home =
        Home { name: name.into(), skills: plan.skills_in(folder.take_folder("skills")), ..Home::default() };
    for name in HOME_FILES {
        let role = if name == PRIMARY_USER { Role::Personal } else { Role::Context };
        let found = match folder.take_file(name) {
            None if name == PRIMARY_USER => folder.take_file(USER),
            found => found,
        };
        home.files.extend(found.map(|path| File::new(name, Content::At(path), role)));
    }
    let mut rest = std::mem::take(folder);
    // These are the other program's settings.
    let hidden = Listing {
        path: rest.path.clone(),
        files: rest.files.extract_if(.., |name| name.starts_with('.')).collect(),
        folders: rest.folders.extract_if(.., |name, _| name.starts_with('.')).collect(),
    };
    plan.leave(&hidden);
    for mut file in plan.files_of(&rest) {
        let is_near = !file.path.contains('/') || file.path.starts_with("memory/");
        if file.path.eq_ignore_ascii_case(USER) {
            file.role = Role::Personal;
        } else if is_near && has_extension(&file.path, "md") {
            file.role = Role::Context;
        }
        file.note = match &*file.path.to_ascii_uppercase() {
            "AGENTS.MD" | "TOOLS.MD" => {
                "Agents are not given this file in a home. Move what still holds to SOUL.md."
            }
            "HEARTBEAT.MD" => "A heartbeat reads WATCH.md instead, once you turn it on.",
            _ => "",
        };
        home.files.push(file);
    }
    plan.homes.push(home);
}

fn project_folders(mut all: Listing, scope: &str, plan: &mut Plan) {
    for mut folder in all.take_folders(is_plain) {
        let project = Project::new(format!("{scope}/{}", folder.name()), folder.name(), "");
        let files = work_in(&mut folder, plan);
        plan.projects.push(Project { files, ..project });
    }
    plan.leave(&all);
}

fn is_plain(folder: &Listing) -> bool {
    !folder.name().starts_with('.') && left_out(folder.name()).is_none()
}

fn first_line(open: Open<'_>, path: &str) -> Option<String> {
    let text = std::io::read_to_string(open(path).ok()?.take(MAX_NAME_BYTES)).ok()?;
    text.lines().map(str::trim).find(|line| !line.is_empty()).map(Into::into)
}
