//! The control socket: gRPC requests routed to the [`Connector`].

mod connector;

use std::convert::Infallible;
use std::future::ready;
use std::pin::pin;

use futures_util::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic::{Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;
use tower::service_fn;

pub(crate) use connector::Connector;

use crate::messages::{HostChannelDown, SERVICE_PATH};
use crate::socket::ControlStream;

type HttpRequest = hyper::Request<Incoming>;
type HttpResponse = hyper::Response<Body>;
type Method<In, Out> = fn(&Connector, In) -> Result<Out, Status>;

/// Serves one connection until it closes or, after Shutdown, until its replies are sent.
pub(crate) async fn serve(socket: ControlStream, connector: &'static Connector) {
    let service = hyper::service::service_fn(|request| {
        let call = Call { request, connector };
        async { Ok::<_, Infallible>(call.route().await) }
    });
    let server = http2::Builder::new(TokioExecutor::new());
    let mut connection = pin!(server.serve_connection(TokioIo::new(socket), service));
    if connector.stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        drop(connection.await);
    }
}

struct Call {
    request: HttpRequest,
    connector: &'static Connector,
}

impl Call {
    async fn route(self) -> HttpResponse {
        match self.request.uri().path().strip_prefix(SERVICE_PATH).unwrap_or_default() {
            "Handshake" => self.unary(Connector::handshake).await,
            "Configure" => self.unary(Connector::configure).await,
            "Validate" => self.unary(Connector::validate).await,
            "CheckConnection" => self.unary(Connector::check).await,
            "GetSchema" => self.unary(Connector::schema).await,
            "TryNativeScan" => self.unary(Connector::native_scan).await,
            "GetNaturalReadShape" => self.unary(Connector::read_shape).await,
            "PlanRead" => self.listing(Connector::plan).await,
            "OpenReadStream" => self.unary(Connector::open).await,
            "GetStreamFailure" => self.unary(Connector::stream_failure).await,
            "GetReadStats" => self.unary(Connector::read_stats).await,
            "GetReadState" => self.unary(Connector::read_state).await,
            "Cancel" => self.unary(Connector::cancel).await,
            "Shutdown" => self.unary(Connector::shut_down).await,
            "TryNativeCopy" | "BeginWrite" => self.unary(Connector::refuse_write).await,
            "HostChannel" => self.host_channel().await,
            _ => Status::unimplemented("a source has no such method").into_http(),
        }
    }

    async fn unary<In, Out>(self, method: Method<In, Out>) -> HttpResponse
    where
        In: Message + Default + 'static,
        Out: Message + 'static,
    {
        let service = service_fn(|request| off_thread(self.connector, method, request));
        Grpc::new(ProstCodec::default()).unary(service, self.request).await
    }

    /// A call whose answer is a stream, made from a finished list.
    async fn listing<In, Out>(self, method: Method<In, Vec<Out>>) -> HttpResponse
    where
        In: Message + Default + 'static,
        Out: Message + 'static,
    {
        let service = service_fn(|request| {
            let list = off_thread(self.connector, method, request);
            async { Ok(list.await?.map(|items| stream::iter(items).map(Ok))) }
        });
        Grpc::new(ProstCodec::default()).server_streaming(service, self.request).await
    }

    async fn host_channel(self) -> HttpResponse {
        let service = service_fn(|request: Request<Streaming<HostChannelDown>>| {
            let Connector { channel, stopping, .. } = self.connector;
            ready(channel.open(request.into_inner(), stopping.clone()).map(Response::new))
        });
        Grpc::new(ProstCodec::default()).streaming(service, self.request).await
    }
}

/// Table calls block, and the one async thread must stay free for Cancel and the gate.
async fn off_thread<In: Send + 'static, Out: Send + 'static>(
    connector: &'static Connector,
    method: Method<In, Out>,
    request: Request<In>,
) -> Result<Response<Out>, Status> {
    let answer = tokio::task::spawn_blocking(move || method(connector, request.into_inner()));
    answer.await.map_err(|error| Status::internal(error.to_string()))?.map(Response::new)
}
