//! Reading an archive's files, however an editor has spelled their keys.

use serde::de::{DeserializeOwned, Error as _};
use serde_json::Value;

use crate::process::{ProcessError, ProcessFile};

/// Every key of several words. Capitals alone do not show where those meet.
const JOINED: [&str; 24] = [
    "blockedHosts",
    "cacheRead",
    "cacheWrite",
    "callId",
    "chatId",
    "checkSeconds",
    "costUsd",
    "createdAt",
    "everyMinutes",
    "fileChanges",
    "isError",
    "keepFrom",
    "mediaType",
    "privateCopy",
    "publicReading",
    "retiredAt",
    "retiredBy",
    "runId",
    "skipMissed",
    "subAgents",
    "timeZone",
    "toolsOff",
    "updatedAt",
    "writeLimit",
];

/// `createdAt`, `CreatedAt`, `created_at` and `CREATEDAT` are one key. An error names the key at fault.
pub fn typed<T: DeserializeOwned>(mut value: Value) -> Result<T, serde_json::Error> {
    respell(&mut value);
    serde_path_to_error::deserialize(value).map_err(serde_json::Error::custom)
}

pub fn process(yaml: &str) -> Result<ProcessFile, ProcessError> {
    let respelled = || typed(serde_saphyr::from_str(yaml).ok()?).ok();
    ProcessFile::from_yaml(yaml).or_else(|error| respelled().ok_or(error))
}

fn respell(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Object(fields) => {
            for (key, mut inner) in std::mem::take(fields) {
                let key = key.replace(['_', '-', ' '], "").to_ascii_lowercase();
                // Those of a call are the model's own words.
                if key != "arguments" {
                    respell(&mut inner);
                }
                let joined = JOINED.iter().find(|joined| joined.eq_ignore_ascii_case(&key));
                fields.insert(joined.map_or(key, |joined| (*joined).into()), inner);
            }
        }
        _ => {}
    }
}
