//! What is particular to PostgreSQL.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use fake_github::{HOUR, Kind, Reply};
use pz_github_sync::Postgres;
use pz_github_tests::REPO;
use pz_github_tests::servers::{SECRET, Store, output};

use crate::cli::{Ran, Shell};

/// Three issues, and the line that syncs them.
fn start() -> (Store, Shell, String) {
    let store = Store::postgres();
    let line = format!("sync {REPO} --kinds issues --to {}", store.address);
    let shell = Shell::with_rows(&[Kind::Issues], 3).with_store(&store);
    (store, shell, line)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn conforms() {
    let store = Store::postgres();
    super::conform(|name| {
        Box::new(Postgres::new(&store.address, Some(name), &store.variables).unwrap())
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn views_indexes_grants_and_columns_of_the_users_survive() {
    let (store, shell, line) = start();
    shell.ok(&line);
    let types = "select pg_typeof(labels), pg_typeof(created_at) from github.issues limit 1";
    assert_eq!(store.sql(types), "jsonb|timestamp with time zone");
    let comment = "select col_description(attrelid, attnum) from pg_attribute \
        where attrelid = 'github.issues'::regclass and attname = 'author'";
    assert_eq!(store.sql(comment), "GitHub's user.login");
    store.sql(
        "create role analyst; grant select on github.issues to analyst; \
         create index mine on github.issues (title); alter table github.issues add note text; \
         update github.issues set note = 'mine'; create publication everything for all tables",
    );
    shell.rig.server.state().repo(REPO).edit_issue(1, |_| {});
    shell.ok(&format!("{line} --full --set extra_columns=raw"));
    store.sql("create view recent as select raw, note from github.issues");
    assert_eq!(store.sql("select count(raw), count(note) from recent"), "3|3");
    shell.ok(&format!("{line} --full --set extra_columns="));
    assert_eq!(store.sql("select count(raw), count(note) from recent"), "0|3");
    let rest =
        "select has_table_privilege('analyst', 'github.issues', 'select'), 'github.mine'::regclass";
    assert_eq!(store.sql(rest), "t|github.mine");

    let versions = "select xmin from github.issues order by id";
    let before = store.sql(versions);
    shell.ok(&format!("{line} --full"));
    assert_eq!(store.sql(versions), before);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_text_stops_a_feed_or_becomes_sql() {
    let (store, shell, line) = start();
    shell.rig.server.state().set_hook(|_, request| {
        let issue = r#"[{"id":1,"number":1,"title":"a\u0000'); drop schema public; --","body":"\ud800",
            "labels":[{"name":"\u0000"}],"odd":["\ud800","\\u0000"],"updated_at":"2020-01-01T00:00:00Z"}]"#;
        request.path().ends_with("/issues").then(|| Reply::json(200, issue).into())
    });
    shell.ok(&format!("{line} --schema a\";b --set extra_columns=raw"));
    assert_eq!(
        store.sql(r#"select title, body, labels, raw->'odd' from "a"";b".issues"#),
        r#"a�'); drop schema public; --|�|["�"]|["�", "\\u0000"]"#
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn rows_that_someone_else_removes_are_read_again() {
    let (store, shell, line) = start();
    shell.ok(&line);
    for harm in [
        "delete from github.issues where number = 2",
        "truncate github.issues",
        "drop table github.issues",
    ] {
        store.sql(harm);
        shell.ok(&line).says("of the 3 rows");
        assert_eq!(store.sql("select count(*) from github.issues"), "3", "{harm}");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_crash_of_the_server_in_a_commit_leaves_neither_rows_nor_position() {
    let (mut store, shell, line) = start();
    shell.ok(&line);
    store.sql(
        "create function hang() returns trigger language plpgsql as 'begin perform pg_sleep(600); return null; end'; \
         create constraint trigger hang after insert on github.issues initially deferred \
         for each row execute function hang()",
    );
    shell.rig.server.state().repo(REPO).add(Kind::Issues);
    shell.rig.advance(2 * HOUR);
    let (sync, started) = (shell.command(&line).spawn().unwrap(), Instant::now());
    while store.sql("select query from pg_stat_activity where wait_event = 'PgSleep'") != "commit" {
        assert!(started.elapsed() < Duration::from_mins(1));
    }
    store.crash();
    Ran::from(sync.wait_with_output().unwrap()).exits(1).says("run it again");
    store.restart();
    assert_eq!(
        store.sql("drop trigger hang on github.issues; select count(*) from github.issues"),
        "3"
    );
    shell.ok(&line);
    assert_eq!(store.sql("select count(*) from github.issues"), "4");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_is_wrong_is_said_before_any_request_and_without_the_password() {
    let (mut store, shell, _) = start();
    store
        .sql(&format!("create role guest login password '{SECRET}'; create table public.pulls ()"));
    store.sql("create database old encoding 'LATIN1' template template0");
    let server = format!("127.0.0.1:{}", store.port);
    let fails = |address: String, status, fix| {
        let ran = shell.run(&format!("sync {REPO} --to postgres://{address}")).exits(status);
        assert!(!ran.says(fix).in_one_line().stderr.contains(SECRET));
        assert_eq!(shell.rig.traffic().requests, 0);
    };
    fails(format!("etl:not{SECRET}@{server}/postgres"), 1, "check the user and the password");
    fails(format!("etl:{SECRET}@{server}/absent"), 1, "create the database");
    fails(format!("etl@{server}/old"), 1, "UTF8");
    fails(
        format!("etl@{server}/postgres?schema=public"),
        2,
        "a table pulls that pz-github did not create",
    );
    fails(format!("etl@{server}/postgres?sslmode=require"), 1, "does not support TLS");
    fails(format!("guest@{server}/postgres"), 1, "grant the role USAGE and CREATE");

    store.sql("create schema github; grant usage, create on schema github to guest");
    let folder = shell.path("").display().to_string();
    shell.ok(&format!("sync {REPO} --kinds issues --set cache_dir=cache --to postgres://guest:{SECRET}@{server}/postgres"));
    let stored = store.sql("select * from github._pz_github");
    assert!(![SECRET, &folder, "\"url\""].iter().any(|it| stored.contains(it)), "{stored}");
    shell.rig.traffic();
    store.crash();
    fails(format!("etl:{SECRET}@{server}/postgres"), 1, "check that the server is running");
}

#[test]
#[ignore = "needs PostgreSQL and openssl"]
fn tls_the_variables_and_the_password_file_work_as_in_psql() {
    let (mut store, mut shell, _) = start();
    let certificate = |name: &str, more: &str| {
        let line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key \
             -out {name}.crt -subj /CN={name} {more}"
        );
        output(shell.command_of("openssl".as_ref()).args(line.split_whitespace()));
    };
    let named = "-addext subjectAltName=DNS:localhost";
    certificate("root", "");
    certificate("other", named);
    certificate(
        "server",
        &format!("{named} -CA root.crt -CAkey root.key -addext basicConstraints=CA:FALSE"),
    );
    for file in ["server.crt", "server.key", "other.crt", "other.key"] {
        store.install(&shell.path(file));
    }
    store.sql("alter system set ssl = on");
    store.restart();

    fs::write(
        shell.path(".pgpass"),
        format!("*:1:*:*:wrong\n*:{}:postgres:etl:{SECRET}\n", store.port),
    )
    .unwrap();
    fs::set_permissions(shell.path(".pgpass"), fs::Permissions::from_mode(0o600)).unwrap();
    let set = [
        ("PGHOSTADDR", "127.0.0.1"),
        ("PGUSER", "etl"),
        ("PGDATABASE", "postgres"),
        ("PGSSLROOTCERT", "root.crt"),
    ];
    shell.variables = set.map(|(name, it)| (name.to_owned(), it.to_owned())).into();
    shell.variables.insert("PGPORT".to_owned(), store.port.to_string());
    let agree = |address: &str, is_accepted: bool| {
        let address = format!("postgres://{address}");
        let psql = shell.command_of("psql".as_ref()).args(["-Xwc", "select", &address]).output();
        assert_eq!(psql.unwrap().status.success(), is_accepted, "psql with {address}");
        let ran = shell.run(&format!("sync {REPO} --kinds issues --to {address}"));
        _ = if is_accepted { ran.exits(0) } else { ran.exits(1).says("sslrootcert") };
    };
    agree("localhost?sslmode=verify-full&channel_binding=require", true);
    agree("127.0.0.1?sslmode=verify-full", false);
    agree("127.0.0.1?sslmode=verify-ca", true);
    agree("localhost?sslmode=verify-ca&sslrootcert=other.crt", false);
    agree("localhost?sslmode=require&sslrootcert=other.crt", false);
    agree("localhost?sslmode=disable", true);

    store.sql("alter system set ssl_cert_file = 'other.crt'");
    store.sql("alter system set ssl_key_file = 'other.key'");
    store.restart();
    agree("localhost?sslmode=verify-full&sslrootcert=other.crt", true);
    agree("localhost?sslmode=verify-full", false);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_copy_goes_in_and_out_with_its_positions() {
    let (store, shell, _) = start();
    shell.ok("sync acme/* --kinds issues,pulls --to first");
    shell.ok(&format!("copy first {}", store.address)).says("issues: 3 rows");
    shell.ok(&format!("copy {0} {0} --schema second", store.address));
    shell.ok(&format!("copy {} lake --schema second", store.address));
    assert_eq!(shell.compare("psql", &store.address), (2, 3));
    for to in [&store.address, "lake"] {
        shell.assert_goes_on_as("first", to);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn deletions_and_the_status_are_tables_that_a_reader_may_use_and_forget_empties() {
    let (store, shell, line) = start();
    shell.ok(&line);
    assert!(shell.rig.server.state().repo(REPO).delete_issue(2));
    shell.rig.advance(2 * HOUR);
    shell.ok(&line);
    shell.ok(&format!("copy {0} {0} --schema second", store.address));
    let deleted = "select number from second.issues i join second._deletions d \
        on d.repo_id = i.repo_id and (key::jsonb->>'id')::bigint = id";
    assert_eq!(store.sql(deleted), "2");
    assert_eq!(store.sql("select kind, repo from second._status"), "issues|acme/app");

    store.sql(&format!("create role analyst login password '{SECRET}' in role pg_read_all_data"));
    let as_reader = store.address.replace("etl@", "analyst@");
    shell.ok(&format!("status {as_reader} --schema second")).prints("issues");
    shell.ok(&format!("verify {as_reader} --deep"));
    shell.ok(&format!("forget {} {REPO} --yes", store.address));
    assert_eq!(
        store.sql("select repo from github.issues union all select repo from github._deletions"),
        ""
    );
    assert_eq!(store.sql("select count(*) from second.issues"), "3");
}
