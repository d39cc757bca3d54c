use workstead_core::{
    company::Audience,
    id::ProjectId,
    memory::{EntryAuthor, EntryRecord, Retirement, Scope},
    record::Cursor,
    trash::Remains,
};

use crate::{
    fixture::{Fixture, at, id},
    on_both,
};

on_both!(no_statement_changes_or_deletes_an_entry, the_database_guards_what_a_person_decided);

async fn add(fixture: &Fixture, scope: Scope, author: EntryAuthor, millis: i64) -> EntryRecord {
    let entry = EntryRecord {
        id: id(),
        scope,
        text: "Text".into(),
        cues: String::new(),
        later_cues: String::new(),
        author,
        user: fixture.caller.user,
        agent: String::new(),
        run: None,
        original: None,
        created_at: at(millis),
        retirement: None,
    };
    fixture.db().await.add_entry(fixture.caller.org, &entry).await.unwrap();
    entry
}

fn in_favour_of(new: Option<&EntryRecord>) -> Retirement {
    Retirement { by: new.map(|new| new.id), run: None, is_undo: false, at: at(9) }
}

async fn no_statement_changes_or_deletes_an_entry(fixture: Fixture) {
    let (caller, project) = (fixture.caller, id::<ProjectId>());
    fixture.db().await.put_in_trash(&caller, project.0, "Site", &Remains::Chat, at(0)).await.unwrap();
    let company = id();
    fixture.db().await.add_audience(caller.org, company, &Audience::COMPANY).await.unwrap();
    let scopes = [Scope::Project(project), Scope::Personal(caller.user), Scope::Company(company)];
    for scope in scopes {
        let old = add(&fixture, scope, EntryAuthor::Agent, 1).await;
        assert!(fixture.db().await.retire_entry(&old, &in_favour_of(None)).await.unwrap());
    }
    let all = async |scope| fixture.db().await.entries(scope, true, Cursor::START, 9).await.unwrap();
    let before = (all(scopes[0]).await, all(scopes[1]).await);

    let mut statements = vec![
        "UPDATE entries SET text = 'Other'",
        "UPDATE retirements SET at = 0",
        "DELETE FROM entries WHERE scope = 'project'",
        "DELETE FROM entries WHERE scope = 'personal'",
        "DELETE FROM entries WHERE scope = 'company'",
        "DELETE FROM retirements",
    ];
    statements.extend(if fixture.is_sqlite() {
        vec!["REPLACE INTO entries SELECT * FROM entries"]
    } else {
        vec!["TRUNCATE entries CASCADE", "TRUNCATE retirements"]
    });
    for statement in statements {
        let refusal = fixture.execute(statement).await.unwrap_err();
        assert!(refusal.contains("memory "), "{statement}: {refusal}");
    }
    assert_eq!((all(scopes[0]).await, all(scopes[1]).await), before);

    fixture.db().await.take_from_trash(&caller, project.0).await.unwrap();
    fixture.db().await.purge_memory(project.0).await.unwrap();
    assert_eq!((all(scopes[0]).await, all(scopes[1]).await), (Vec::new(), before.1));
}

async fn the_database_guards_what_a_person_decided(fixture: Fixture) {
    let scope = Scope::Personal(fixture.caller.user);
    let decided = add(&fixture, scope, EntryAuthor::Person, 5).await;
    let earlier = add(&fixture, scope, EntryAuthor::Person, 4).await;
    let agents = add(&fixture, scope, EntryAuthor::Agent, 6).await;
    let elsewhere = add(&fixture, Scope::Project(id()), EntryAuthor::Person, 6).await;
    let later = add(&fixture, scope, EntryAuthor::Person, 6).await;
    let mut db = fixture.db().await;
    for successor in [None, Some(&decided), Some(&earlier), Some(&agents), Some(&elsewhere)] {
        let refusal = db.retire_entry(&decided, &in_favour_of(successor)).await.unwrap_err();
        assert!(refusal.to_string().contains("only a later entry of a person"), "{refusal}");
    }
    for wins in [true, false] {
        assert_eq!(db.retire_entry(&decided, &in_favour_of(Some(&later))).await.unwrap(), wins);
    }
}
