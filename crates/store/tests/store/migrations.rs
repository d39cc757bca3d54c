use workstead_store::Error;

use crate::{fixture::Fixture, on_both};

on_both!(data_of_another_version_is_refused_by_name);

async fn data_of_another_version_is_refused_by_name(fixture: Fixture) {
    fixture.reopen().await.unwrap();

    fixture.execute("UPDATE migrations SET checksum = 'other'").await.unwrap();
    assert!(matches!(fixture.reopen().await, Err(Error::Unreleased)));

    fixture.execute("INSERT INTO migrations SELECT MAX(version) + 1, 'next' FROM migrations").await.unwrap();
    assert!(matches!(fixture.reopen().await, Err(Error::Newer)));
}
