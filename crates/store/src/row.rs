//! Values to and from the column types: text, integers and bytes.

use std::{str::FromStr, sync::Arc};

use jiff::Timestamp;
use rusqlite::types::{Value, ValueRef};
use serde::{
    Serialize,
    de::{DeserializeOwned, value::StrDeserializer},
};

use crate::{Error, Result};

pub(crate) struct Row {
    pub names: Arc<[String]>,
    pub values: Vec<Value>,
}

impl Row {
    pub fn text(&self, column: &str) -> Result<String> {
        self.str(column).map(Into::into)
    }

    pub fn maybe_text(&self, column: &str) -> Result<Option<String>> {
        self.maybe(column, Self::text)
    }

    pub fn integer(&self, column: &str) -> Result<i64> {
        self.value(column)?.as_i64().map_err(Error::database)
    }

    pub fn bytes(&self, column: &str) -> Result<&[u8]> {
        self.value(column)?.as_bytes().map_err(Error::database)
    }

    pub fn flag(&self, column: &str) -> Result<bool> {
        Ok(self.integer(column)? == 1)
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        from_json(self.str(column)?)
    }

    pub fn maybe_json<T: DeserializeOwned>(&self, column: &str) -> Result<Option<T>> {
        self.maybe(column, Self::json)
    }

    pub fn time(&self, column: &str) -> Result<Timestamp> {
        Timestamp::from_millisecond(self.integer(column)?).map_err(Error::database)
    }

    pub fn id<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(&self, column: &str) -> Result<T> {
        self.str(column)?.parse().map_err(Error::database)
    }

    pub fn maybe_id<T: FromStr<Err: std::error::Error + Send + Sync + 'static>>(
        &self,
        column: &str,
    ) -> Result<Option<T>> {
        self.maybe(column, Self::id)
    }

    /// Reads what [`word`] wrote.
    pub fn word<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        T::deserialize(StrDeserializer::<serde::de::value::Error>::new(self.str(column)?))
            .map_err(Error::database)
    }

    /// `None` for a null.
    pub fn maybe<'a, T>(&'a self, column: &str, read: fn(&'a Self, &str) -> Result<T>) -> Result<Option<T>> {
        (self.value(column)? != ValueRef::Null).then(|| read(self, column)).transpose()
    }

    fn str(&self, column: &str) -> Result<&str> {
        self.value(column)?.as_str().map_err(Error::database)
    }

    fn value(&self, column: &str) -> Result<ValueRef<'_>> {
        let found = self.names.iter().zip(&self.values).rfind(|(name, _)| *name == column);
        Ok(found.ok_or_else(|| Error::database(format!("a query gave no column {column}")))?.1.into())
    }
}

pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(Error::database)
}

pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::database)
}

/// A plain enum's name, spelled as in the API.
pub(crate) fn word(value: impl Serialize) -> Result<String> {
    from_json(&json(&value)?)
}
