//! Sockets and HTTP, including the faults that break them.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{Stream, StreamExt, stream};
use http::uri::Authority;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;
use tokio_rustls::TlsAcceptor;

use crate::{Fault, Reply, Request, State, gateway, git};

type Body = UnsyncBoxBody<Bytes, io::Error>;

#[derive(Debug)]
pub(crate) struct Shared {
    pub address: SocketAddr,
    pub scheme: &'static str,
    pub state: Mutex<State>,
    pub in_flight: AtomicUsize,
}

pub(crate) async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((socket, _)) => {
                _ = tokio::spawn(connection(socket, tls.clone(), Arc::clone(&shared)))
            }
            // Out of file descriptors, most likely: let some connections end.
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

async fn connection(
    mut socket: TcpStream,
    tls: Option<TlsAcceptor>,
    shared: Arc<Shared>,
) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let reset = match tls {
        Some(tls) => converse(tls.accept(&mut socket).await?, &shared).await?,
        None => converse(&mut socket, &shared).await?,
    };
    if reset {
        socket.set_zero_linger()?;
    }
    Ok(())
}

/// Serves requests until the connection ends, and tells whether it is to end with a reset.
async fn converse(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    shared: &Shared,
) -> io::Result<bool> {
    let takeover = Mutex::new(None);
    let service = service_fn(|request| respond(request, shared, &takeover));
    // Clients that hang up and faults that cut a response are both errors here, and both expected.
    _ = http1::Builder::new().serve_connection(TokioIo::new(&mut stream), service).await;
    let fault = takeover.into_inner();
    if let Some(Fault::Raw(bytes)) = &fault {
        stream.write_all(bytes).await?;
        stream.shutdown().await?;
    }
    Ok(matches!(fault, Some(Fault::Reset)))
}

/// A fault that needs the bare socket is left in `takeover`; failing makes hyper let go of it.
async fn respond(
    request: http::Request<Incoming>,
    shared: &Shared,
    takeover: &Mutex<Option<Fault>>,
) -> io::Result<http::Response<Body>> {
    let _in_flight = InFlight::begin(shared);
    let (arrived, (head, body)) = (Instant::now(), request.into_parts());
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    let request = Request::new(head.method.as_str(), &head.uri, head.headers, &body);
    let host = request.header("host").and_then(|host| host.parse::<Authority>().ok());
    let host = host.map_or_else(|| shared.address.to_string(), |host| host.to_string());
    let origin = format!("{}://{host}", shared.scheme);
    let mut outcome = match git::route(&request) {
        Some(route) => git::answer(&shared.state, route, request, body).await?,
        None => {
            let in_flight = shared.in_flight.load(Ordering::Relaxed);
            gateway::answer(&mut shared.state.lock(), request, &origin, in_flight)
        }
    };

    if outcome.gzip && !matches!(outcome.fault, Some(Fault::EndlessBody)) {
        outcome.reply = compressed(outcome.reply)?;
    }
    // The server's own work is part of the delay, so that benchmarks do not measure it.
    if !outcome.delay.is_zero() {
        tokio::time::sleep_until(arrived + outcome.delay).await;
    }
    if let Some(time) = outcome.ends_at {
        shared.state.lock().clock.skip_to(time);
    }
    if let Some(warning) = outcome.warning {
        shared.state.lock().limits.note_warning(warning);
    }
    match outcome.fault {
        Some(Fault::Hang) => std::future::pending().await,
        fault @ Some(Fault::Raw(_) | Fault::Reset) => {
            *takeover.lock() = fault;
            Err(io::ErrorKind::ConnectionAborted.into())
        }
        Some(Fault::EndlessBody) => response(outcome.reply, endless_array()),
        fault => {
            let mut reply = outcome.reply;
            let bytes = Bytes::from(std::mem::take(&mut reply.body));
            let reply = reply.with_default_header("content-length", bytes.len());
            let half = stream::iter([Ok(bytes.slice(..bytes.len() / 2))]);
            match fault {
                Some(Fault::StalledBody) => response(reply, half.chain(stream::pending())),
                Some(Fault::CutBody) => response(reply, half.chain(stream::once(cut()))),
                _ => response(reply, stream::iter([Ok(bytes)])),
            }
        }
    }
}

fn response(
    reply: Reply,
    chunks: impl Stream<Item = io::Result<Bytes>> + Send + 'static,
) -> io::Result<http::Response<Body>> {
    let head = http::Response::builder().status(reply.status);
    let head = reply.headers.into_iter().fold(head, |head, (name, value)| head.header(name, value));
    let body = StreamBody::new(chunks.map(|chunk| chunk.map(Frame::data)));
    head.body(body.boxed_unsync()).map_err(io::Error::other)
}

fn compressed(reply: Reply) -> io::Result<Reply> {
    if reply.body.is_empty() || reply.header("content-encoding").is_some() {
        return Ok(reply);
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(&reply.body)?;
    Ok(Reply { body: encoder.finish()?, ..reply }.with_header("content-encoding", "gzip"))
}

async fn cut() -> io::Result<Bytes> {
    // hyper sends what it has buffered only while the body is not ready.
    tokio::task::yield_now().await;
    Err(io::ErrorKind::ConnectionAborted.into())
}

fn endless_array() -> impl Stream<Item = io::Result<Bytes>> {
    let items = Bytes::from(format!(r#"{{"id":1,"body":"{}"}},"#, "x".repeat(1000)).repeat(64));
    stream::iter([Bytes::from("[")]).chain(stream::repeat(items)).map(Ok)
}

/// Counts a request until it is answered or its client goes away.
struct InFlight<'a>(&'a AtomicUsize);

impl<'a> InFlight<'a> {
    fn begin(shared: &'a Shared) -> Self {
        let count = shared.in_flight.fetch_add(1, Ordering::Relaxed) + 1;
        let traffic = &mut shared.state.lock().traffic;
        traffic.peak_concurrency = traffic.peak_concurrency.max(count);
        Self(&shared.in_flight)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}
