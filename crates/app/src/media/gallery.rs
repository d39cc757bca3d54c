//! A project's Gallery. An item shows for as long as its file is in the project's folder, so the trash, an undo and
//! a proposal need to know nothing of it.

use workstead_core::{
    id::{MediaId, ProjectId},
    media::GalleryItem,
    record::{Caller, Cursor, Tree},
};
use workstead_files::{Browse, Kind, RelPath};

use crate::{App, Error, Page, Paging, Result};

impl App {
    /// The newest first.
    pub async fn gallery(
        &self,
        caller: &Caller,
        project: &str,
        paging: &Paging,
    ) -> Result<Page<GalleryItem>> {
        let project = self.project_record(caller, project).await?.id;
        let place = |item: &GalleryItem| Cursor::new(item.created_at, item.id.0);
        let (mut after, mut items) = (paging.cursor()?, Vec::new());
        while items.len() < paging.rows() as usize {
            let made = self.store.read().await?.gallery(project, after, paging.rows()).await?;
            let Some(last) = made.last() else { break };
            after = place(last);
            items.extend(self.still_there(caller, project, made).await?);
        }
        Ok(paging.page(items, place))
    }

    /// Its bytes are the file at its path in [`Tree::Working`].
    pub async fn gallery_item(&self, caller: &Caller, project: &str, id: MediaId) -> Result<GalleryItem> {
        let project = self.project_record(caller, project).await?.id;
        let made = self.store.read().await?.gallery_item(project, id).await?;
        let mut found = self.still_there(caller, project, Vec::from_iter(made)).await?;
        found.pop().ok_or_else(|| Error::not_found("such item in the Gallery"))
    }

    async fn still_there(
        &self,
        caller: &Caller,
        project: ProjectId,
        made: Vec<GalleryItem>,
    ) -> Result<Vec<GalleryItem>> {
        let is_there = |files: &dyn Browse, item: &GalleryItem| {
            let stat = RelPath::new(&item.path).and_then(|path| files.stat(&path));
            stat.is_ok_and(|stat| stat.kind == Kind::File && stat.size == item.size)
        };
        let folder = self.spot(caller, &Tree::Working(project.to_string()), "").await?;
        folder.work(move |files, _| Ok(made.into_iter().filter(|item| is_there(files, item)).collect())).await
    }
}
