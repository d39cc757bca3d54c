//! Importing a project from an unpacked archive, which anyone could have made.
//!
//! All of it is read and checked first, which is the preview. Then its files are put aside, and one transaction
//! stores its records. So it is here whole, or not at all.

mod cast;
mod chats;
mod known;
mod records;
mod settings;
mod source;
mod staging;

use std::{path::Path, sync::Arc};

use workstead_core::{
    archive,
    id::ProjectId,
    import::{Fate, Item, Kind, Report},
    name::Name,
    record::{Caller, Owner, ProjectRecord},
};
use workstead_store::{Db, Imported};

use self::{
    cast::Cast,
    chats::Chats,
    records::Records,
    settings::Settings,
    source::{Source, Survey},
    staging::Staging,
};
use crate::{
    App, Error, Result, audit, blocking, config::Record, feed::Change, new_id, now, project::free_name,
};

/// All that an archive will become.
struct Arrival {
    source: Source,
    settings: Settings,
    cast: Cast,
    chats: Chats,
    records: Records,
}

impl App {
    /// It changes nothing for a preview, and never `folder`.
    pub(crate) async fn import_archive(
        &self,
        caller: &Caller,
        folder: &Path,
        report: &mut Report,
    ) -> Result<()> {
        self.require_projects()?;
        let folder = folder.to_owned();
        let (source, manifest, survey) = blocking(move || {
            let source = Source::open(folder)?;
            let (manifest, survey) = (source.manifest()?, source.survey()?);
            Ok((source, manifest, survey))
        })
        .await?;
        let key = format!("workstead {}", survey.digest);
        if let Some(ProjectRecord { id, name, .. }) = self.imported_project(caller, &key).await? {
            let item = Item::named(name).noting("This very archive has been imported before.");
            report.add(Fate::Present, Kind::Project, item.at(id.0));
            return Ok(());
        }

        let (id, wish) = (new_id(), manifest.name.clone());
        Name::parse(&wish).map_err(|why| source::bad(archive::MANIFEST, why))?;
        self.adopt_folders(caller).await?;
        let mut name = self.name_for(&mut self.store.read().await?, caller, id, &wish).await?;
        let (app, by, mut found) = (self.clone(), *caller, report.clone());
        let project = ProjectRecord::new(id, name.clone(), name.slug.as_str().into());
        let (arrival, bytes, found) = blocking(move || {
            let cast = Cast::read(&app, &by, &source, &mut found)?;
            let settings = Settings::read(&app, &by, &source, manifest, project, &cast, &mut found)?;
            let chats = Chats::read(&app, &by, &source, id, &cast, &mut found)?;
            let records = Records::read(&app, &by, &source, id, &chats, &mut found)?;
            let bytes = survey.tell(chats.attached_bytes(), &mut found)?;
            Ok((Arrival { source, settings, cast, chats, records }, bytes, found))
        })
        .await?;
        let _room = self.reserve(caller, bytes.try_into().unwrap_or(usize::MAX)).await?;
        if !report.is_preview {
            let arrival = Arc::new(arrival);
            let taken = self.take_in(caller, Arc::clone(&arrival), &wish, &key).await;
            if taken.is_err() && matches!(self.imported_project(caller, &key).await, Ok(None)) {
                arrival.chats.remove_blobs(self, caller).await;
            }
            name = taken?;
        }
        *report = found;
        let note = if name.name == wish.trim() {
            String::new()
        } else {
            format!("Another project goes by \"{wish}\".")
        };
        report.add(
            Fate::New,
            Kind::Project,
            Item::named(name.name).noting(note).at((!report.is_preview).then_some(id.0)),
        );
        Ok(())
    }

    async fn imported_project(&self, caller: &Caller, key: &str) -> Result<Option<ProjectRecord>> {
        let mut db = self.store.read().await?;
        let Some(Imported { target, .. }) = db.imported(caller, key).await? else { return Ok(None) };
        Ok(db.project(caller, &target.to_string()).await?)
    }

    async fn name_for(&self, db: &mut Db, caller: &Caller, id: ProjectId, wish: &str) -> Result<Name> {
        let root = self.config.projects_root(caller);
        free_name(db, caller, id, wish, |name| root.join(&name.slug).symlink_metadata().is_err()).await
    }

    /// Returns the name that the project has got.
    async fn take_in(&self, caller: &Caller, arrival: Arc<Arrival>, wish: &str, key: &str) -> Result<Name> {
        let (app, by, its) = (self.clone(), *caller, Arc::clone(&arrival));
        let staging = blocking(move || its.stage(&app, &by)).await?;
        let Arrival { source, settings, cast, chats, records } = &*arrival;

        let (mut db, id) = (self.store.begin_in(caller).await?, settings.project.id);
        let name = self.name_for(&mut db, caller, id, wish).await?;
        let Name { name: title, slug } = name.clone();
        let project =
            ProjectRecord { name: title, folder: slug.as_str().into(), slug, ..settings.project.clone() };
        cast.store(&mut db, caller).await?;
        db.put_project(caller, &project, now()).await?;
        settings.store(&mut db, caller).await?;
        chats.store(self, &mut db, caller, source).await?;
        records.store(&mut db, caller, id).await?;
        db.put_imported(caller, key, &Imported { target: id.0, state: String::new() }).await?;
        audit::record_in(
            &mut db,
            caller,
            Owner::Project(id),
            "project.imported",
            "Imported it from an archive",
        )
        .await?;
        blocking(move || staging.settle()).await?;
        // A commit that reports a failure may have gone through, so the files stay.
        db.commit().await?;

        self.adopt_folders(caller).await?;
        let agents = cast.made().map(|id| Change::Agent { id });
        for change in agents
            .chain([Change::Skills, Change::Project { id }])
            .chain(chats.last().map(|id| Change::Chat { id }))
        {
            self.live.announce(caller, change);
        }
        self.announce_memory(caller, Some(id));
        Ok(name)
    }
}

impl Arrival {
    fn stage(&self, app: &App, caller: &Caller) -> Result<Staging> {
        let (config, id) = (&app.config, self.settings.project.id.0);
        let mut staging =
            Staging::new(&config.projects_root(caller), &config.workspace_folder(caller.workspace))?;
        // As after a deletion that a crash has cut short, the folder is put in place once its record is seen.
        self.source.copy(archive::FOLDER, &staging.for_project(config.trashed_folder(caller, id))?)?;
        let record = Record(staging.for_data(config.record(caller, id).0)?);
        self.source.copy(archive::KEPT, &record.kept())?;
        self.records.stage(&self.source, &record)?;
        self.chats.stage(app, caller, &self.source, &record)?;
        self.cast.stage(app, caller, &self.source, &mut staging)?;
        staging.flush()?;
        Ok(staging)
    }
}

impl Survey {
    /// Reports the files, and returns the room that all will take. `attached` is that of the attachments' copies.
    fn tell(self, attached: u64, report: &mut Report) -> Result<u64> {
        // One file could be attached under any number of names.
        if attached > self.bytes.saturating_add(1 << 30) {
            return Err(Error::invalid(
                "bad-archive",
                "The archive's chats name far more attachments than it holds.",
            ));
        }
        report.count(Fate::New, Kind::File, self.files);
        for (path, why) in self.left_out {
            report.skip(Kind::File, path, why + ".");
        }
        Ok(self.bytes + attached)
    }
}
