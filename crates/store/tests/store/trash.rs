use workstead_core::{
    record::{Cursor, Owner},
    trash::Remains,
};
use workstead_store::ChatFilter;

use crate::{
    fixture::{Fixture, at},
    records::project,
};

crate::on_both!(
    an_item_is_taken_from_the_trash_once,
    chats_follow_their_project_out_and_back,
    a_purge_spares_kept_chats
);

async fn an_item_is_taken_from_the_trash_once(f: Fixture) {
    let project = project(&f, "one", 0).await;
    let (id, remains, mut db) = (project.id.0, Remains::Project(project), f.db().await);
    let item = db.put_in_trash(&f.caller, id, "One", &remains, at(10)).await.unwrap();
    assert_eq!(db.trash(&f.caller, Cursor::START, 9).await.unwrap(), std::slice::from_ref(&item));
    assert_eq!(db.trashed(&f.caller, id).await.unwrap(), Some((item, remains)));
    assert_eq!(
        (db.old_trash(at(10)).await.unwrap(), db.old_trash(at(11)).await.unwrap()),
        (vec![], vec![(id, f.caller.user)])
    );
    assert!(!db.take_from_trash(&f.stranger, id).await.unwrap());
    assert!(
        db.take_from_trash(&f.caller, id).await.unwrap() && !db.take_from_trash(&f.caller, id).await.unwrap()
    );
}

async fn chats_follow_their_project_out_and_back(f: Fixture) {
    let project = project(&f, "one", 0).await.id;
    let (live, trashed, owner) =
        (f.chat(Some(project), 0).await, f.chat(Some(project), 0).await, Owner::Project(project));
    let mut db = f.db().await;
    db.set_chat_deleted(&f.caller, trashed.id, Some(at(1))).await.unwrap();
    db.put_in_trash(&f.caller, trashed.id.0, "Chat", &Remains::Chat, at(1)).await.unwrap();
    for (deleted_at, kept) in [(None, 1), (Some(at(2)), 0)] {
        assert!(db.unbind_chats(owner, deleted_at).await.unwrap());
        assert_eq!(
            db.chats(&f.caller, ChatFilter { only_unbound: true, ..ChatFilter::default() }, Cursor::START, 9)
                .await
                .unwrap()
                .len(),
            kept
        );
        db.rebind_chats(&f.caller, owner).await.unwrap();
        assert_eq!(
            db.chats(&f.caller, ChatFilter::default(), Cursor::START, 9).await.unwrap(),
            std::slice::from_ref(&live)
        );
    }
    db.insert_run(&f.new_run(live.id, 1)).await.unwrap();
    assert!(!db.unbind_chats(owner, None).await.unwrap());
}

async fn a_purge_spares_kept_chats(f: Fixture) {
    for (name, deleted_at) in [("kept", None), ("deleted", Some(at(1)))] {
        let project = project(&f, name, 0).await.id;
        let (chat, mut db) = (f.chat(Some(project), 0).await.id, f.db().await);
        db.unbind_chats(Owner::Project(project), deleted_at).await.unwrap();
        db.delete_project(&f.caller, project).await.unwrap();
        assert_eq!(
            db.purge_chats(&f.caller, project.0).await.unwrap(),
            Vec::from_iter(deleted_at.map(|_| chat))
        );
    }
}
