use axum::body::Bytes;
use workstead_app::{
    Page,
    document::{Document, DocumentChange, DocumentName},
    file::MAX_FILE_BYTES,
};
use workstead_core::{
    record::{FileEntry, Tree},
    trash::Trashed,
};

use crate::{
    auth::Auth,
    extract::{Body, Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    let mut routes = routes![
        read_project_file,
        delete_project_file,
        read_asset,
        delete_asset,
        read_home_file,
        delete_home_file,
        get_home_document,
        save_home_document,
        list_assets,
        list_home_files,
        get_instructions,
        save_instructions,
        get_notes,
        save_notes
    ];
    routes.extend(
        routes![write_project_file, write_asset, write_home_file]
            .into_iter()
            .map(|route| route.with_body_limit(MAX_FILE_BYTES)),
    );
    routes
}

/// The three routes for the bytes of one tree's files.
macro_rules! tree {
    ($tree:path, $path:literal, $read:ident, $write:ident, $delete:ident) => {
        /// A file's bytes.
        #[utoipa::path(get, path = $path, responses((status = OK, body = String, content_type = "application/octet-stream")))]
        async fn $read(Auth(app, caller): Auth, Path((key, path)): Path<(String, String)>) -> Result<Bytes> {
            Ok(app.read_file(&caller, &$tree(key), &path).await?)
        }

        /// Write a file of up to 100 MB. What it replaces goes to the trash.
        #[utoipa::path(
            put,
            path = $path,
            request_body(content = String, content_type = "application/octet-stream"),
            responses((status = OK, body = FileEntry))
        )]
        async fn $write(Auth(app, caller): Auth, Path((key, path)): Path<(String, String)>, Body(bytes): Body) -> Result<Json<FileEntry>> {
            Ok(Json(app.write_file(&caller, &$tree(key), &path, bytes).await?))
        }

        /// Move a file to the trash.
        #[utoipa::path(delete, path = $path, responses((status = OK, body = Trashed)))]
        async fn $delete(Auth(app, caller): Auth, Path((key, path)): Path<(String, String)>) -> Result<Json<Trashed>> {
            Ok(Json(app.delete_file(&caller, &$tree(key), &path).await?))
        }
    };
}

tree!(
    Tree::Working,
    "/projects/{project}/files/{path}",
    read_project_file,
    write_project_file,
    delete_project_file
);
tree!(Tree::Assets, "/projects/{project}/assets/{path}", read_asset, write_asset, delete_asset);
tree!(Tree::Home, "/agents/{agent}/files/{path}", read_home_file, write_home_file, delete_home_file);

/// A project's assets.
#[utoipa::path(get, path = "/projects/{project}/assets", responses((status = OK, body = inline(Page<FileEntry>))))]
async fn list_assets(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<Page<FileEntry>>> {
    Ok(Json(app.files(&caller, &Tree::Assets(project)).await?))
}

/// The files in an agent's home.
#[utoipa::path(get, path = "/agents/{agent}/files", responses((status = OK, body = inline(Page<FileEntry>))))]
async fn list_home_files(
    Auth(app, caller): Auth,
    Path(agent): Path<String>,
) -> Result<Json<Page<FileEntry>>> {
    Ok(Json(app.files(&caller, &Tree::Home(agent)).await?))
}

/// A project's instructions: the `AGENTS.md` in its folder.
#[utoipa::path(get, path = "/projects/{project}/instructions", responses((status = OK, body = Document)))]
async fn get_instructions(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<Document>> {
    Ok(Json(app.document(&caller, DocumentName::Instructions(project)).await?))
}

/// Save a project's instructions. Open chats get them after a reload.
#[utoipa::path(put, path = "/projects/{project}/instructions", responses((status = OK, body = Document)))]
async fn save_instructions(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(change): Json<DocumentChange>,
) -> Result<Json<Document>> {
    Ok(Json(app.save_document(&caller, DocumentName::Instructions(project), change).await?))
}

/// A project's notes.
#[utoipa::path(get, path = "/projects/{project}/notes", responses((status = OK, body = Document)))]
async fn get_notes(Auth(app, caller): Auth, Path(project): Path<String>) -> Result<Json<Document>> {
    Ok(Json(app.document(&caller, DocumentName::Notes(project)).await?))
}

/// Save a project's notes. Open chats get them with their next message.
#[utoipa::path(put, path = "/projects/{project}/notes", responses((status = OK, body = Document)))]
async fn save_notes(
    Auth(app, caller): Auth,
    Path(project): Path<String>,
    Json(change): Json<DocumentChange>,
) -> Result<Json<Document>> {
    Ok(Json(app.save_document(&caller, DocumentName::Notes(project), change).await?))
}

/// A file of an agent's home, as text to edit.
#[utoipa::path(get, path = "/agents/{agent}/documents/{path}", responses((status = OK, body = Document)))]
async fn get_home_document(
    Auth(app, caller): Auth,
    Path((agent, path)): Path<(String, String)>,
) -> Result<Json<Document>> {
    Ok(Json(app.document(&caller, DocumentName::InHome { agent, path }).await?))
}

/// Save a file of an agent's home.
#[utoipa::path(put, path = "/agents/{agent}/documents/{path}", responses((status = OK, body = Document)))]
async fn save_home_document(
    Auth(app, caller): Auth,
    Path((agent, path)): Path<(String, String)>,
    Json(change): Json<DocumentChange>,
) -> Result<Json<Document>> {
    Ok(Json(app.save_document(&caller, DocumentName::InHome { agent, path }, change).await?))
}
