use axum::http::StatusCode;
use workstead_app::notice::{Channel, ChannelChange, Channels, MailSettings, NewChannel, NewMailServer};
use workstead_core::id::ChannelId;

use crate::{
    auth::Auth,
    extract::{Json, Path},
    problem::Result,
    route::{Route, routes},
};

pub(super) fn routes() -> Vec<Route> {
    routes![
        list_channels,
        add_channel,
        change_channel,
        remove_channel,
        test_channel,
        get_mail_server,
        put_mail_server,
        delete_mail_server
    ]
}

/// The caller's own email addresses and webhooks. A webhook's whole address is never returned.
#[utoipa::path(get, path = "/channels", responses((status = OK, body = Channels)))]
async fn list_channels(Auth(app, caller): Auth) -> Result<Json<Channels>> {
    Ok(Json(app.channels(&caller).await?))
}

/// Have the caller's notices sent somewhere from now on.
#[utoipa::path(post, path = "/channels", responses((status = CREATED, body = Channel)))]
async fn add_channel(
    Auth(app, caller): Auth,
    Json(new): Json<NewChannel>,
) -> Result<(StatusCode, Json<Channel>)> {
    Ok((StatusCode::CREATED, Json(app.add_channel(&caller, new).await?)))
}

/// Choose what is sent there.
#[utoipa::path(patch, path = "/channels/{id}", params(("id" = ChannelId, Path)), responses((status = OK, body = Channel)))]
async fn change_channel(
    Auth(app, caller): Auth,
    Path(id): Path<ChannelId>,
    Json(change): Json<ChannelChange>,
) -> Result<Json<Channel>> {
    Ok(Json(app.change_channel(&caller, id, change).await?))
}

/// Remove a channel, with what has not been sent to it.
#[utoipa::path(delete, path = "/channels/{id}", params(("id" = ChannelId, Path)), responses((status = NO_CONTENT)))]
async fn remove_channel(Auth(app, caller): Auth, Path(id): Path<ChannelId>) -> Result<StatusCode> {
    app.remove_channel(&caller, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Send a message there now. 422 `not-sent` says why it was not taken.
#[utoipa::path(post, path = "/channels/{id}/test", params(("id" = ChannelId, Path)), responses((status = OK, body = Channel)))]
async fn test_channel(Auth(app, caller): Auth, Path(id): Path<ChannelId>) -> Result<Json<Channel>> {
    Ok(Json(app.test_channel(&caller, id).await?))
}

/// The organization's SMTP server, if one is set up. The password is never returned.
#[utoipa::path(get, path = "/mail-server", responses((status = OK, body = MailSettings)))]
async fn get_mail_server(Auth(app, caller): Auth) -> Result<Json<MailSettings>> {
    Ok(Json(app.mail_settings(&caller).await?))
}

/// Sign in to an SMTP server, and store it if that works.
#[utoipa::path(put, path = "/mail-server", responses((status = OK, body = MailSettings)))]
async fn put_mail_server(
    Auth(app, caller): Auth,
    Json(new): Json<NewMailServer>,
) -> Result<Json<MailSettings>> {
    Ok(Json(app.set_mail_server(&caller, new).await?))
}

/// Remove the SMTP server and its password.
#[utoipa::path(delete, path = "/mail-server", responses((status = NO_CONTENT)))]
async fn delete_mail_server(Auth(app, caller): Auth) -> Result<StatusCode> {
    app.delete_mail_server(&caller).await?;
    Ok(StatusCode::NO_CONTENT)
}
