//! Deletes a project, once the person knows what goes with it.

use anyhow::{Result, ensure};
use workstead_app::project::{Deletion, Project};

use super::{place, trash};
use crate::{
    WrongUsage,
    arguments::Removal,
    client::Client,
    layout::{count, marks, table},
    terminal::{self, NOTICE, PLAIN, Terminal},
};

pub async fn run(client: &Client, removal: Removal, terminal: Terminal) -> Result<()> {
    let Removal { which, chats, yes, discard } = removal;
    let project = place::project(client, which.key()).await?;
    let path = format!("/projects/{}", project.id);
    let deletion: Deletion = client.get(&format!("{path}/deletion")).await?;
    let unsaved = unsaved_work(&deletion);

    terminal::remark(PLAIN, &extent(&project, &deletion, &chats));
    if !unsaved.is_empty() {
        terminal::remark(NOTICE, &format!("This git work exists nowhere else:\n{unsaved}\n"));
    }
    if !yes {
        agree(
            &format!("Delete {}?", project.name),
            if unsaved.is_empty() || discard { "--yes" } else { "--yes --discard" },
            terminal,
        )
        .await?;
    }
    if !unsaved.is_empty() && !discard {
        agree("Discard that git work?", "--discard", terminal).await?;
    }
    // If none was listed, the server still refuses for work that has appeared since.
    let discard = u8::from(discard || !unsaved.is_empty());
    client.delete::<()>(&format!("{path}?chats={chats}&discard={discard}")).await?;
    terminal.result(&project, |project| trash::receipt(&project.name, project.id))
}

async fn agree(question: &str, flag: &str, terminal: Terminal) -> Result<()> {
    ensure!(terminal.is_attended(), WrongUsage(format!("Nothing was deleted. To go ahead, add {flag}.")));
    ensure!(terminal::confirm(question).await?, "Nothing was deleted.");
    Ok(())
}

fn extent(project: &Project, deletion: &Deletion, fate: &str) -> String {
    let (chats, files) = (count(deletion.chats, "chat"), count(deletion.files, "file"));
    let extent = match fate {
        "keep" => format!("moves {files} to the trash, and keeps {chats} as read-only"),
        _ => format!("moves {files} and {chats} to the trash"),
    };
    let folder = if project.linked { " Its folder is only unlinked, and stays as it is." } else { "" };
    let jobs = if deletion.jobs > 0 { " What its commands left running is stopped." } else { "" };
    format!("Deleting {} {extent}.{folder}{jobs}\n", project.name)
}

/// A line for each repository that has any.
fn unsaved_work(deletion: &Deletion) -> String {
    let rows = deletion.repositories.iter().map(|repository| {
        let work = marks(&[
            (repository.changed > 0, &count(repository.changed, "uncommitted change")),
            (repository.unpushed > 0, &count(repository.unpushed, "unpushed commit")),
            (repository.stashes > 0, &count(repository.stashes, "stashed change")),
            (repository.unreadable, "cannot be read"),
        ]);
        [format!("  {}", repository.path), work]
    });
    table(rows.filter(|[_, work]| !work.is_empty()))
}
