//! A blocking gRPC client on the control socket.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use hyper::Uri;
use hyper::client::conn::http2::{SendRequest, handshake};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use pz_connector_github::messages::{
    ERROR_TRAILER, ErrorDetail, Event, GateGrant, HostChannelDown, HostChannelUp, SERVICE_PATH,
};
use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstCodec;

use super::{PATIENCE, socket};

/// Dropping it closes the socket without a word, as the death of pz would.
#[derive(Debug)]
pub struct Connection {
    runtime: Handle,
    sender: SendRequest<Body>,
    _keeps_runtime: oneshot::Sender<()>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grants {
    AtOnce,
    ByHand,
}

/// The reverse channel. Dropping it ends pz's side.
#[derive(Debug)]
pub struct Channel {
    events: mpsc::Receiver<Event>,
    grants: UnboundedSender<String>,
}

impl Connection {
    pub(super) fn over(socket: socket::Stream) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let sender = runtime.block_on(async {
            socket.set_nonblocking(true).unwrap();
            let socket = TokioIo::new(socket::AsyncStream::from_std(socket).unwrap());
            let (sender, connection) = handshake(TokioExecutor::new(), socket).await.unwrap();
            tokio::spawn(connection);
            sender
        });
        let (handle, (keeper, dropped)) = (runtime.handle().clone(), oneshot::channel());
        thread::spawn(move || runtime.block_on(dropped));
        Self { runtime: handle, sender, _keeps_runtime: keeper }
    }

    pub fn call<Out: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + 'static,
    ) -> Result<Out, Status> {
        Ok(self.list(method, request)?.pop().unwrap())
    }

    pub fn list<Out: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + 'static,
    ) -> Result<Vec<Out>, Status> {
        self.wait(async { self.start(method, stream::iter([request])).await?.try_collect().await })
    }

    pub(super) fn open_channel(&self, policy: Grants) -> Channel {
        let (grants, mut granted) = unbounded_channel();
        let down = stream::poll_fn(move |context| granted.poll_recv(context));
        let down =
            down.map(|request_id| HostChannelDown { gate_grant: Some(GateGrant { request_id }) });
        let mut up = self.wait(self.start("HostChannel", down)).unwrap();
        let (automatic, (seen, events)) = (grants.downgrade(), mpsc::channel());
        self.runtime.spawn(async move {
            while let Ok(Some(HostChannelUp { event: Some(event) })) = up.message().await {
                if let (Event::GateAcquire(acquire), Grants::AtOnce) = (&event, policy) {
                    drop(automatic.upgrade().map(|grants| grants.send(acquire.request_id.clone())));
                }
                drop(seen.send(event));
            }
        });
        Channel { events, grants }
    }

    async fn start<Out: Message + Default + 'static>(
        &self,
        method: &str,
        requests: impl Stream<Item: Message + 'static> + Send + 'static,
    ) -> Result<Streaming<Out>, Status> {
        let service = tower::service_fn(|request| self.sender.clone().send_request(request));
        let mut grpc = Grpc::with_origin(service, Uri::from_static("http://localhost"));
        let path = format!("{SERVICE_PATH}{method}").try_into().unwrap();
        let response = grpc.streaming(Request::new(requests), path, ProstCodec::default());
        Ok(response.await?.into_inner())
    }

    fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, work).await.unwrap() })
    }
}

impl Channel {
    /// The next event, or `None` once the shim has ended the channel.
    pub fn next(&self) -> Option<Event> {
        let event = self.events.recv_timeout(PATIENCE);
        assert_ne!(event, Err(RecvTimeoutError::Timeout));
        event.ok()
    }

    /// Passes over events until `pick` takes one.
    pub fn find<T>(&self, pick: impl FnMut(Event) -> Option<T>) -> T {
        std::iter::from_fn(|| self.next()).find_map(pick).unwrap()
    }

    /// The id of the next request that waits at the gate.
    pub fn next_acquire(&self) -> String {
        self.find(|event| match event {
            Event::GateAcquire(acquire) => Some(acquire.request_id),
            _ => None,
        })
    }

    pub fn grant(&self, request_id: &str) {
        self.grants.send(request_id.to_owned()).unwrap();
    }
}

/// The error as pz reads it from a failed call.
pub fn detail(status: Status) -> ErrorDetail {
    let trailer = status.metadata().get_bin(ERROR_TRAILER);
    let trailer = trailer.unwrap_or_else(|| panic!("no error trailer in {status:?}"));
    ErrorDetail::decode(trailer.to_bytes().unwrap()).unwrap()
}
