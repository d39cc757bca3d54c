//! Craft Agents and llms.py, which describe their projects in JSON.

use super::{Content, File, Kind, LONE_FILE, Listing, Open, Plan, Project, Role, json::Json, plan::records};
use crate::{
    name,
    piece::{INSTRUCTIONS, NOTES},
    publish,
};

pub(super) const CONFIG: &str = "config.json";
pub(super) const LIST: &str = "projects.json";

pub(super) fn craft(root: &mut Listing, scope: &str, open: Open<'_>, plan: &mut Plan) {
    let mut all = root.take_folder("projects");
    for mut folder in all.take_folders(|folder| folder.has_file(CONFIG)) {
        match records(open, &folder.take_file(CONFIG).unwrap_or_default()) {
            Ok(config) => {
                let config = config.into_iter().next().unwrap_or_default();
                let project = craft_project(Json(&config), &mut folder, scope, plan);
                plan.projects.push(project);
                plan.leave(&folder);
            }
            Err(why) => plan.skip(Kind::Project, folder.name(), why),
        }
    }
    plan.leave(&all);
    let skills = plan.skills_in(root.take_folder("skills"));
    plan.skills.extend(skills);
}

fn craft_project(config: Json<'_>, folder: &mut Listing, scope: &str, plan: &mut Plan) -> Project {
    let mut project = described(config, folder.name(), scope);
    project.is_archived = config.get("archived_at").time().is_some();
    project.color = name::color(config.get("color").text()).unwrap_or_default();
    if config.first_text(&["working_directory"]).is_some() {
        let why = "It lies outside the workspace. Copy its files into the project, or link it as a project of its own.";
        plan.skip(Kind::Setting, format!("{}: working directory", project.name), why);
    }
    let mut text =
        |from, to| folder.take_file(from).map(|path| File::new(to, Content::At(path), Role::Context));
    project.kept.extend(text(NOTES.name, NOTES.name));
    // Earlier versions had `guidelines` and `files/`.
    let instructions = config.first_text(&["details", "guidelines"]).unwrap_or_default();
    let instructions = File::of_text(INSTRUCTIONS.name, instructions, Role::Context);
    project.files.extend(instructions.or_else(|| text("guidelines.md", INSTRUCTIONS.name)));
    for name in ["assets", "files"] {
        project.assets.extend(plan.files_of(&folder.take_folder(name)));
    }
    project
}

pub(super) fn llms(root: &mut Listing, scope: &str, open: Open<'_>, plan: &mut Plan) -> Result<(), String> {
    let mut all = if root.has_file(LIST) { std::mem::take(root) } else { root.take_folder("projects") };
    let list = all.take_file(LIST).or_else(|| root.take_file(LONE_FILE)).unwrap_or_default();
    for (entry, number) in records(open, &list)?.iter().map(Json).zip(1..) {
        let Some(name) = entry.first_text(&["name", "folder"]) else {
            plan.skip(Kind::Project, format!("Entry {number} of {list}"), "It has no name.");
            continue;
        };
        let folder =
            entry.first_text(&["folder"]).map_or_else(|| kebab_case(name), |it| it.replace('\\', "/"));
        let folder = folder.trim_start_matches("./").trim_end_matches('/');
        let (mut project, mut work) = (described(entry, folder, scope), all.take_folder(folder));
        if work.path.is_empty() {
            plan.skip(
                Kind::File,
                format!("{}{folder}", all.path),
                format!("The source has no such folder for \"{name}\"."),
            );
        }
        project.is_archived = entry.get("archived").is_true();
        project.publish = publish_path(entry.get("publish").text(), folder);
        project.files = work_in(&mut work, plan);
        plan.projects.push(project);
    }
    plan.leave(&all);
    Ok(())
}

fn described(entry: Json<'_>, folder: &str, scope: &str) -> Project {
    let key = entry.first_text(&["id"]).map_or_else(|| format!("{scope}/{folder}"), Into::into);
    Project::new(key, entry.first_text(&["name"]).unwrap_or(folder), entry.get("description").text())
}

/// The files of a folder that becomes a project's.
pub(super) fn work_in(folder: &mut Listing, plan: &mut Plan) -> Vec<File> {
    let instructions = folder.take_file(INSTRUCTIONS.name);
    let instructions =
        instructions.map(|path| File::new(INSTRUCTIONS.name, Content::At(path), Role::Context));
    instructions.into_iter().chain(plan.files_of(folder)).collect()
}

/// The folder that llms.py gives a project which names none.
fn kebab_case(name: &str) -> String {
    let is_gap = |c: char| c.is_whitespace() || "-_".contains(c);
    let kept: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric() || is_gap(*c)).collect();
    kept.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// It may be a whole path of the machine that it comes from.
fn publish_path(typed: &str, folder: &str) -> String {
    let typed = format!("{}/", typed.trim().replace('\\', "/"));
    let start = typed.find(&format!("/projects/{folder}/")).unwrap_or_default();
    publish::publish_path(&typed[start..], folder, folder).unwrap_or_default()
}
