//! The prices that an organization's admins enter, and the providers that they mark as local or not.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use workstead_core::{
    budget::{Price, Prices, Tariff},
    id::OrgId,
    member::Role,
    name,
    record::Caller,
    usage::{Charge, dollars},
};
use workstead_store::Db;

use crate::{App, Error, Result, audit, member};

const SETTING: &str = "prices";

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPrice {
    /// `provider/name`.
    pub model: String,
    /// Null takes an entered price away.
    pub price: Option<Price>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLocality {
    pub provider: String,
    /// Null leaves it to the provider's address.
    pub local: Option<bool>,
}

pub(super) async fn prices(db: &mut Db, org: OrgId) -> Result<Prices> {
    let stored = db.setting(org, SETTING).await?;
    stored.map_or_else(|| Ok(Prices::default()), |json| serde_json::from_str(&json).map_err(Error::internal))
}

impl App {
    pub async fn prices(&self, caller: &Caller) -> Result<Prices> {
        prices(&mut self.store.read().await?, caller.org).await
    }

    pub async fn set_price(&self, caller: &Caller, new: NewPrice) -> Result<Prices> {
        member::require(caller, Role::Admin)?;
        let (provider, name) = name::split_model(&new.model)?;
        let (model, price) = (format!("{provider}/{name}"), new.price.map(Price::check).transpose()?);
        let detail = match price {
            Some(Price { input, output, .. }) => {
                format!(
                    "Priced {model} at {} in and {} out for a million tokens",
                    dollars(input),
                    dollars(output)
                )
            }
            None => format!("Took away the price of {model}"),
        };
        self.change_prices(caller, &detail, |prices| match price {
            Some(price) => drop(prices.models.insert(model, price)),
            None => drop(prices.models.remove(&model)),
        })
        .await
    }

    pub async fn set_locality(&self, caller: &Caller, new: NewLocality) -> Result<Prices> {
        member::require(caller, Role::Admin)?;
        let provider = name::provider_name(&new.provider)?;
        let detail = match new.local {
            Some(true) => format!("Marked the provider {provider} as local and free"),
            Some(false) => format!("Marked the provider {provider} as not local"),
            None => format!("Left it to its address whether the provider {provider} is local"),
        };
        self.change_prices(caller, &detail, |prices| match new.local {
            Some(is_local) => drop(prices.local.insert(provider.into(), is_local)),
            None => drop(prices.local.remove(provider)),
        })
        .await
    }

    /// Earlier calls of unknown price get the one that they now have. No other is priced again.
    async fn change_prices(
        &self,
        caller: &Caller,
        detail: &str,
        change: impl FnOnce(&mut Prices),
    ) -> Result<Prices> {
        let mut db = self.begin_revision(caller, |hold, _| hold.unpriced.is_some()).await?;
        let mut prices = prices(&mut db, caller.org).await?;
        change(&mut prices);
        db.put_setting(caller.org, SETTING, Some(&serde_json::to_string(&prices).map_err(Error::internal)?))
            .await?;
        for model in db.unpriced_models(caller.org).await? {
            let Tariff::Entered(price) = prices.tariff(&model) else { continue };
            for (account, charge) in db.take_unpriced(caller.org, &model).await? {
                let is_known = charge.usage.input > 0 || price.is_free();
                db.book(&account, &Charge { nanos: is_known.then(|| price.cost(charge.usage)), ..charge })
                    .await?;
            }
        }
        audit::record(&mut db, caller, "price.changed", detail).await?;
        self.commit_revision(caller, db).await?;
        Ok(prices)
    }
}
