//! Values to and from the two column types, text and integers.

use std::{error::Error, str::FromStr};

use jiff::Timestamp;
use serde::{
    Serialize,
    de::{DeserializeOwned, value::StrDeserializer},
};
use sqlx::{Row, any::AnyRow};

use crate::Result;

fn undecodable(error: impl Error + Send + Sync + 'static) -> crate::Error {
    sqlx::Error::Decode(Box::new(error)).into()
}

pub(crate) trait Columns {
    fn text(&self, column: &str) -> Result<String>;
    fn maybe_text(&self, column: &str) -> Result<Option<String>>;
    fn integer(&self, column: &str) -> Result<i64>;

    fn flag(&self, column: &str) -> Result<bool> {
        Ok(self.integer(column)? == 1)
    }

    fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        from_json(&self.text(column)?)
    }

    fn maybe_json<T: DeserializeOwned>(&self, column: &str) -> Result<Option<T>> {
        self.maybe_text(column)?.as_deref().map(from_json).transpose()
    }

    fn time(&self, column: &str) -> Result<Timestamp> {
        Timestamp::from_millisecond(self.integer(column)?).map_err(undecodable)
    }

    fn id<T: FromStr<Err: Error + Send + Sync + 'static>>(&self, column: &str) -> Result<T> {
        self.text(column)?.parse().map_err(undecodable)
    }

    fn maybe_id<T: FromStr<Err: Error + Send + Sync + 'static>>(&self, column: &str) -> Result<Option<T>> {
        self.maybe_text(column)?.map(|text| text.parse().map_err(undecodable)).transpose()
    }

    /// Reads what [`word`] wrote.
    fn word<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        T::deserialize(StrDeserializer::<serde::de::value::Error>::new(&self.text(column)?))
            .map_err(undecodable)
    }
}

impl Columns for AnyRow {
    fn text(&self, column: &str) -> Result<String> {
        Ok(self.try_get(column)?)
    }

    fn maybe_text(&self, column: &str) -> Result<Option<String>> {
        Ok(self.try_get(column)?)
    }

    fn integer(&self, column: &str) -> Result<i64> {
        Ok(self.try_get(column)?)
    }
}

pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(undecodable)
}

pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(Box::new(error)))?)
}

/// A plain enum's name, spelled as in the API.
pub(crate) fn word(value: impl Serialize) -> Result<String> {
    from_json(&json(&value)?)
}

/// Runs a query whose parameters are `$1`, `$2` and so on, in order.
macro_rules! sql {
    ($text:expr $(, $parameter:expr)* $(,)?) => {
        sqlx::query($text)$(.bind($parameter))*
    };
}
pub(crate) use sql;
