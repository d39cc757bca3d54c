use workstead_store::Blobs;

use crate::fixture::id;

#[tokio::test]
async fn a_blob_is_found_only_through_its_own_chat() {
    let folder = tempfile::tempdir().unwrap();
    let (blobs, org, chat, other) = (Blobs::new(folder.path().join("blobs")), id(), id(), id());
    let blob = blobs.put(org, chat, "bytes".into()).await.unwrap();
    blobs.put(org, other, "more".into()).await.unwrap();
    assert_eq!(blobs.get(org, chat, &blob).await.unwrap().unwrap(), "bytes");
    assert_eq!(blobs.get(org, other, &blob).await.unwrap(), None);
    assert_eq!(blobs.get(org, other, &format!("../{chat}/{blob}")).await.unwrap(), None);
    blobs.remove_all(org, chat).await.unwrap();
    assert_eq!(blobs.get(org, chat, &blob).await.unwrap(), None);
}
