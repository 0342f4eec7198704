//! What is particular to buckets, and to Delta tables that other programs touch.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use fake_github::{HOUR, Kind};
use pz_github_sync::{Delta, Upload};
use pz_github_tests::REPO;
use pz_github_tests::servers::{SECRET, Store, azure_sas_token, output};

use crate::cli::Shell;

#[test]
#[ignore = "needs MinIO"]
fn s3_conforms_and_says_what_is_wrong() {
    let store = Store::minio();
    let mut shell = check(&store, "AWS_SECRET_ACCESS_KEY");
    fs::create_dir(shell.path(".aws")).unwrap();
    let profile =
        format!("[etl]\naws_access_key_id = dummykey\naws_secret_access_key = {SECRET}\n");
    fs::write(shell.path(".aws/credentials"), profile).unwrap();
    shell.variables.retain(|name, _| !name.contains("KEY"));
    shell.variables.insert("AWS_PROFILE".to_owned(), "etl".to_owned());
    shell
        .variables
        .insert("AWS_METADATA_ENDPOINT".to_owned(), store.variables["AWS_ENDPOINT_URL"].clone());
    shell.ok("sync --to s3://lake/github");
}

#[test]
#[ignore = "needs Azurite"]
fn azure_conforms_and_says_what_is_wrong() {
    let store = Store::azurite();
    let mut shell = check(&store, "AZURE_STORAGE_ACCOUNT_KEY");
    let endpoint = &store.variables["AZURE_STORAGE_ENDPOINT"];
    // Should the string be ignored, these keep the sync on this machine.
    shell.variables.retain(|name, _| name.contains("ENDPOINT"));
    shell.variables.insert("IDENTITY_ENDPOINT".to_owned(), endpoint.clone());
    for (token, status) in
        [(azure_sas_token(), 0), (azure_sas_token().replace("sig=", "sig=secret"), 1)]
    {
        let string =
            format!("AccountName=dummy;BlobEndpoint={endpoint};SharedAccessSignature={token}");
        shell.variables.insert("AZURE_STORAGE_CONNECTION_STRING".to_owned(), string);
        assert!(!shell.run("sync --to az://lake/github -v").exits(status).stderr.contains("sig="));
    }
}

fn check(store: &Store, key: &str) -> Shell {
    let (bucket, variables) = (&store.address, &store.variables);
    super::conform(|name| {
        Box::new(Delta::in_bucket(&format!("{bucket}/{name}"), variables).unwrap())
    });

    let mut shell = Shell::with_rows(&[Kind::Issues], 3).with_store(store);
    for command in [format!("sync {REPO} --to"), format!("read {REPO}/issues --format csv -o")] {
        shell
            .run(&format!("{command} {bucket}-absent/x"))
            .exits(1)
            .says("create it first")
            .in_one_line();
        shell.variables.insert(key.to_owned(), "wrongsecret1".to_owned());
        let ran = shell.run(&format!("{command} {bucket}/x")).exits(1).says("check the credential");
        assert!(!ran.in_one_line().stderr.contains("wrongsecret1"));
        shell.variables.insert(key.to_owned(), SECRET.to_owned());
    }
    shell.run(&format!("sync {REPO} --to {bucket}")).exits(2).says("new or empty").in_one_line();
    assert_eq!(shell.rig.traffic().requests, 0);

    shell.ok("sync acme/* --kinds issues --to lake");
    shell.ok(&format!("copy lake {bucket}/github"));
    assert_eq!(shell.compare("deltalake", &format!("{bucket}/github")), (1, 3));
    shell.assert_goes_on_as("lake", &format!("{bucket}/github"));

    shell.ok(&format!("read {REPO}/issues -o {bucket}/out/issues.jsonl")).says("3 rows in");
    shell.ok(&format!("read {REPO}/issues -o issues.jsonl"));
    assert!(download(store, "out/issues.jsonl") == fs::read(shell.path("issues.jsonl")).ok());
    let large = Vec::from_iter((0..=250).cycle().take(17 << 20));
    for is_finished in [false, true] {
        let mut upload = Upload::new(&format!("{bucket}/out/large"), variables).unwrap();
        large.chunks(5 << 20).for_each(|part| upload.write(part).unwrap());
        is_finished.then(|| upload.finish().unwrap());
        assert!(download(store, "out/large").as_ref() == is_finished.then_some(&large));
    }
    shell
}

fn download(store: &Store, name: &str) -> Option<Vec<u8>> {
    let mut curl = std::process::Command::new("curl");
    match store.variables.get("AZURE_STORAGE_ENDPOINT") {
        Some(endpoint) => curl.arg(format!("{endpoint}/lake/{name}?{}", azure_sas_token())),
        None => curl.arg(format!("{}/lake/{name}", store.variables["AWS_ENDPOINT_URL"])).args([
            "--aws-sigv4",
            "aws:amz:us-east-1:s3",
            "-u",
            &format!("dummykey:{SECRET}"),
        ]),
    };
    let answer = curl.args(["-sf", "--noproxy", "*"]).output().unwrap();
    answer.status.success().then_some(answer.stdout)
}

#[test]
#[ignore = "needs MinIO and deltalake"]
fn a_commit_whose_answer_is_lost_is_no_conflict() {
    let (store, proxy) = (Store::minio(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut shell = Shell::with_rows(&[Kind::Issues], 3).with_store(&store);
    shell
        .variables
        .insert("AWS_ENDPOINT_URL".to_owned(), format!("http://{}", proxy.local_addr().unwrap()));
    let (port, commits) = (store.port, Arc::new(Mutex::new(HashSet::new())));
    let seen = commits.clone();
    thread::spawn(move || {
        for client in proxy.incoming().flatten() {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let (seen, is_doomed) = (seen.clone(), Arc::new(AtomicBool::new(false)));
            let doom = is_doomed.clone();
            relay(&server, &client, move |_| !is_doomed.load(Ordering::SeqCst));
            relay(&client, &server, move |bytes| {
                let line =
                    String::from_utf8_lossy(bytes).lines().next().unwrap_or_default().to_owned();
                let is_commit = line.starts_with("PUT")
                    && line.contains("_delta_log")
                    && line.contains(".json");
                doom.fetch_or(is_commit && seen.lock().unwrap().insert(line), Ordering::SeqCst);
                true
            });
        }
    });
    shell.ok("sync acme/* --kinds issues --to s3://lake/github");
    assert!(commits.lock().unwrap().len() > 1);
    shell.ok("sync acme/* --kinds issues --to lake");
    assert_eq!(shell.compare("deltalake", "s3://lake/github"), (1, 3));
}

/// Passes bytes on until `passes` says no.
fn relay(from: &TcpStream, to: &TcpStream, passes: impl Fn(&[u8]) -> bool + Send + 'static) {
    let (mut from, mut to, mut buffer) =
        (from.try_clone().unwrap(), to.try_clone().unwrap(), [0; 8192]);
    thread::spawn(move || {
        while let Ok(count @ 1..) = from.read(&mut buffer)
            && passes(&buffer[..count])
            && to.write_all(&buffer[..count]).is_ok()
        {}
        _ = to.shutdown(Shutdown::Both);
    });
}

#[test]
#[ignore = "needs deltalake and chdb"]
fn readers_follow_checkpoints_and_new_columns_and_a_sync_follows_or_refuses_other_writers() {
    let shell = Shell::with_rows(&[Kind::Issues], 3);
    let (address, sync) =
        (shell.path("delta").display().to_string(), "sync acme/* --kinds issues --to");
    let change_and_sync = |more: &str| {
        shell.rig.server.state().repo(REPO).add(Kind::Issues);
        shell.rig.advance(2 * HOUR);
        shell.run(&format!("{sync} delta --format delta {more}"))
    };
    let agree = |more: &str| {
        shell.ok(&format!("{sync} lake {more}"));
        for reader in ["deltalake", "clickhouse"] {
            assert!(shell.compare(reader, &address).1 > 3);
        }
    };
    (0..12).for_each(|_| _ = change_and_sync("").exits(0));
    shell.age("delta", 40);
    change_and_sync("").exits(0);
    assert!(!shell.path("delta/issues/_delta_log/00000000000000000000.json").exists());
    agree("");
    change_and_sync("--full --set extra_columns=raw").exits(0);
    agree("--full --set extra_columns=raw");

    let other = |call: &str| {
        let program = format!("import deltalake; t = deltalake.DeltaTable('delta/issues'); {call}");
        output(shell.python().args(["-c", &program]))
    };
    other(
        "t.alter.set_table_description('ours'); t.create_checkpoint(); \
         t.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True)",
    );
    change_and_sync("").exits(0);
    let version = other("print(t.version()); t.delete('number = 1')");
    change_and_sync("").exits(1).says(&format!("restore its version {}", version.trim()));
    other(&format!("t.restore({})", version.trim()));
    change_and_sync("").exits(0);
    agree("");
    assert_eq!(other("print(t.metadata().description)").trim(), "ours");
}
