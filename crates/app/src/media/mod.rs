//! Pictures, video and voice: the models that an organization has chosen for them, and what is done with those.

mod files;
mod gallery;
mod maker;
mod tools;
mod voice;

use std::time::Duration;

use workstead_core::{
    budget::Tariff,
    id::OrgId,
    media::{MAX_PRICE_USD, MediaModel, MediaModels, MediaUse},
    member::Role,
    name,
    record::Caller,
};
use workstead_models::{ErrorKind, Failed, Studio};

pub use self::voice::{MAX_RECORDING_BYTES, Speech, Transcript, VoiceChat};
use crate::{App, Error, Result, audit, budget::Payer, member};

const SETTING: &str = "media-models";

/// The model for one use, ready to be called.
struct Chosen {
    what: MediaUse,
    /// `provider/name`.
    model: String,
    studio: Studio,
    /// For one unit. `None` if it is unknown.
    usd: Option<f64>,
}

impl App {
    pub async fn media_models(&self, caller: &Caller) -> Result<MediaModels> {
        let stored = self.store.read().await?.setting(caller.org, SETTING).await?;
        stored.map_or_else(
            || Ok(MediaModels::default()),
            |it| serde_json::from_str(&it).map_err(Error::internal),
        )
    }

    /// No model is tried, since every try would cost money.
    pub async fn set_media_models(&self, caller: &Caller, mut new: MediaModels) -> Result<MediaModels> {
        member::require(caller, Role::Admin)?;
        new.voice = name::voice(&new.voice)?.into();
        let (mut old, mut chosen) = (self.media_models(caller).await?, Vec::new());
        for what in MediaUse::ALL {
            let Some(MediaModel { model, usd }) = new.of(what) else { continue };
            if usd.is_some_and(|usd| !(0.0..=MAX_PRICE_USD).contains(&usd)) {
                let detail =
                    format!("The price for {what} must be between 0 and {MAX_PRICE_USD} US dollars.");
                return Err(Error::invalid("invalid", detail));
            }
            *model = model.trim().into();
            // One whose provider has gone must not keep the others from being changed.
            if old.of(what).as_ref().is_none_or(|old| old.model != *model) {
                self.studio(caller.org, model, what).await?;
            }
            let price = usd.map(|usd| format!(" at ${usd} for {}", what.unit())).unwrap_or_default();
            chosen.push(format!("{model} for {what}{price}"));
        }
        let detail =
            if chosen.is_empty() { "no model for media and voice".into() } else { chosen.join(", ") };
        let mut db = self.store.begin().await?;
        // The record holds prices. Runs also take an organization with no revision to have no such record.
        db.revise_budgets(caller.org).await?;
        db.put_setting(caller.org, SETTING, Some(&serde_json::to_string(&new).map_err(Error::internal)?))
            .await?;
        audit::record(&mut db, caller, "media.changed", &format!("Chose {detail}")).await?;
        db.commit().await?;
        Ok(new)
    }

    async fn chosen(&self, caller: &Caller, what: MediaUse) -> Result<Chosen> {
        let MediaModel { model, usd } =
            self.media_models(caller).await?.of(what).take().ok_or_else(|| {
                let detail = format!(
                    "No model is chosen for {what}. An admin chooses one in Settings, under Media and voice."
                );
                Error::conflict("no-model", detail)
            })?;
        let studio = self.studio(caller.org, &model, what).await?;
        let is_free = match self.prices(caller).await?.tariff(&model) {
            Tariff::Usual => studio.is_local(),
            Tariff::NotLocal => false,
            Tariff::Entered(price) => price.is_free(),
        };
        Ok(Chosen { what, model, studio, usd: usd.or(is_free.then_some(0.0)) })
    }

    async fn studio(&self, org: OrgId, model: &str, what: MediaUse) -> Result<Studio> {
        let (served, name) = self.resolve_model(org, model).await?;
        Ok(served.studio(name, what)?)
    }
}

impl Chosen {
    /// Pays for so many units, and makes a call to the studio within the time that it may take.
    async fn call<T>(
        &self,
        app: &App,
        payer: Payer<'_>,
        units: f64,
        call: impl Future<Output = Result<T, Failed>>,
    ) -> Result<T> {
        let minutes = match self.what {
            MediaUse::Listening | MediaUse::Speaking => 2,
            MediaUse::Pictures => 10,
            MediaUse::Video => 20,
        };
        let in_time = async {
            tokio::time::timeout(Duration::from_mins(minutes), call).await.unwrap_or_else(|_| {
                let message =
                    format!("{} was not done after {minutes} minutes. It may still be billed.", self.model);
                Err(Failed {
                    error: workstead_models::Error { kind: ErrorKind::Transient, message },
                    had_begun: true,
                })
            })
        };
        Box::pin(app.pay_for(payer, &self.model, self.usd.map(|usd| usd * units), in_time)).await
    }
}
