//! git's own protocol at `/OWNER/NAME.git`, answered by `git http-backend`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use parking_lot::Mutex;

use crate::access::Viewer;
use crate::gateway::Outcome;
use crate::{Caller, Fault, Reply, Request, State};

/// The repository's name and the path below it, if the request is git's.
pub(crate) fn route(request: &Request) -> Option<(String, &'static str)> {
    ["/info/refs", "/git-upload-pack"].into_iter().find_map(|service| {
        let name = request.path().strip_suffix(service)?.strip_suffix(".git")?;
        Some((name.strip_prefix('/')?.to_owned(), service))
    })
}

pub(crate) async fn answer(
    state: &Mutex<State>,
    (name, service): (String, &'static str),
    request: Request,
    body: Bytes,
) -> io::Result<Outcome> {
    let (fault, admitted) = {
        let mut state = state.lock();
        state.traffic.git_requests += 1;
        state.traffic.git_fetches += u64::from(body.windows(13).any(|it| it == b"command=fetch"));
        (state.git_faults.pop_front().flatten(), admit(&state, &name, &request))
    };
    let reply = match (&fault, admitted) {
        (Some(Fault::Reply(reply)), _) => reply.clone(),
        (_, Err(refusal)) => refusal,
        (_, Ok(path)) => {
            tokio::task::spawn_blocking(move || backend(&path, service, &request, &body)).await??
        }
    };
    Ok(Outcome { reply, fault, delay: Duration::ZERO, gzip: false, warning: None, ends_at: None })
}

fn admit(state: &State, name: &str, request: &Request) -> Result<PathBuf, Reply> {
    let challenge = || Reply::empty(401).with_header("www-authenticate", r#"Basic realm="GitHub""#);
    let viewer = match request.header("authorization") {
        None => Viewer::ANONYMOUS,
        Some(header) => {
            let bearer = format!("Bearer {}", password(header).ok_or_else(challenge)?);
            state.accounts.identify(Some(&bearer), state.clock.now()).map_err(|_| challenge())?
        }
    };
    match state.store.get(name).filter(|repo| state.may_see(&viewer, repo)) {
        Some(repo) => repo.git_dir.clone().ok_or_else(|| Reply::empty(404)),
        None if viewer.caller == Caller::Anonymous => Err(challenge()),
        None => Err(Reply::empty(404)),
    }
}

fn password(header: &str) -> Option<String> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(header.strip_prefix("Basic ")?).ok()?);
    Some(pair.ok()?.split_once(':')?.1.to_owned())
}

/// A git that the user's configuration does not reach.
pub(crate) fn command() -> Command {
    let mut git = Command::new("git");
    git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    git.env("GIT_CONFIG_NOSYSTEM", "1");
    git
}

fn backend(git_dir: &Path, service: &str, request: &Request, body: &[u8]) -> io::Result<Reply> {
    let header = |name| request.header(name).unwrap_or_default();
    let mut child = command()
        .arg("http-backend")
        .env("GIT_PROJECT_ROOT", git_dir)
        .envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("PATH_INFO", service),
            ("REQUEST_METHOD", &request.method),
            ("QUERY_STRING", request.target.split_once('?').map_or("", |(_, query)| query)),
            ("CONTENT_TYPE", header("content-type")),
            ("HTTP_CONTENT_ENCODING", header("content-encoding")),
            ("GIT_PROTOCOL", header("git-protocol")),
        ])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    // The backend reads all of a request before it answers.
    child.stdin.take().map(|mut input| input.write_all(body)).transpose()?;
    let mut output = child.wait_with_output()?.stdout;
    let end = output.windows(4).position(|it| it == b"\r\n\r\n");
    let body = output.split_off(end.ok_or(io::ErrorKind::InvalidData)? + 4);
    let mut reply = Reply { body, ..Reply::empty(200) };
    for (name, value) in
        String::from_utf8_lossy(&output).lines().filter_map(|it| it.split_once(": "))
    {
        match value.get(..3).and_then(|status| status.parse().ok()) {
            Some(status) if name == "Status" => reply.status = status,
            _ => reply = reply.with_header(name, value),
        }
    }
    Ok(reply)
}
