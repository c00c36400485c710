//! Accepts connections on every listener, up to a limit, and closes those that stall.

use std::convert::Infallible;
use std::io::{self, IoSlice, Write};
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::Response;
use axum::serve::Listener;
use futures_util::future::select_all;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Sleep;
use tower_http::timeout::{DeadlineBody, TimeoutBody};

use super::problem::{self, Problem};

/// Leaves room for shaders and saves under the usual limit of 1,024 open files.
const MAX_CONNECTIONS: usize = 512;

/// So that one other device cannot take them all.
const MAX_PER_DEVICE: usize = 128;

/// For the whole head of a request, and then for each piece of its body.
const REQUEST_PATIENCE: Duration = Duration::from_secs(15);

/// For a whole body, which may be a large file from a phone.
const BODY_DEADLINE: Duration = Duration::from_secs(20 * 60);

/// For a client that takes none of what is sent to it.
const READER_PATIENCE: Duration = Duration::from_secs(60);

pub trait HttpService:
    Service<Request, Response = Response, Error = Infallible, Future: Send + 'static> + Clone + Send + 'static
{
}

impl<S> HttpService for S where
    S: Service<Request, Response = Response, Error = Infallible, Future: Send + 'static>
        + Clone
        + Send
        + 'static
{
}

pub struct Connections {
    listeners: Vec<TcpListener>,
    /// One for each connection, which holds the strong reference.
    peers: Vec<Weak<IpAddr>>,
}

struct Connection {
    stream: TcpStream,
    /// Runs while the client takes nothing.
    stall: Option<Pin<Box<Sleep>>>,
    _peer: Arc<IpAddr>,
}

impl Connections {
    pub fn new(listeners: Vec<TcpListener>) -> Self {
        Self { listeners, peers: Vec::new() }
    }

    /// Answers with `service`, for ever.
    pub async fn serve(mut self, service: impl HttpService) {
        let timed =
            |body| Body::new(DeadlineBody::new(BODY_DEADLINE, TimeoutBody::new(REQUEST_PATIENCE, body)));
        let service = service_fn(move |request: Request<Incoming>| service.call(request.map(timed)));
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(REQUEST_PATIENCE);
        loop {
            let connection = TokioIo::new(self.accept().await);
            tokio::spawn(http.serve_connection(connection, service.clone()).with_upgrades());
        }
    }

    async fn accept(&mut self) -> Connection {
        loop {
            let accepting = self.listeners.iter_mut().map(|listener| Box::pin(Listener::accept(listener)));
            let (stream, peer) = select_all(accepting).await.0;
            match self.count_in(peer.ip().to_canonical()) {
                // Setting the option fails only for a peer that has already gone.
                Some(peer) if stream.set_nodelay(true).is_ok() => {
                    return Connection { stream, stall: None, _peer: peer };
                }
                _ => drop(turn_away(stream)),
            }
        }
    }

    /// What counts toward the limits until it is dropped; `None` if they are reached.
    fn count_in(&mut self, peer: IpAddr) -> Option<Arc<IpAddr>> {
        self.peers.retain(|open| open.strong_count() > 0);
        let its_own = self.peers.iter().filter_map(Weak::upgrade).filter(|open| **open == peer);
        let has_its_share = !peer.is_loopback() && its_own.count() >= MAX_PER_DEVICE;
        if has_its_share || self.peers.len() >= MAX_CONNECTIONS {
            return None;
        }
        let peer = Arc::new(peer);
        self.peers.push(Arc::downgrade(&peer));
        Some(peer)
    }
}

fn turn_away(stream: TcpStream) -> io::Result<()> {
    let detail = format!(
        "too many connections: the limit is {MAX_CONNECTIONS}, and {MAX_PER_DEVICE} from one other device"
    );
    let status = StatusCode::SERVICE_UNAVAILABLE;
    let body = serde_json::to_string(&Problem::new(status, detail))?;
    let head = format!(
        "content-type: {}\r\ncontent-length: {}\r\nconnection: close",
        problem::MEDIA_TYPE,
        body.len()
    );
    stream.into_std()?.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes())
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(self: Pin<&mut Self>, cx: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        if let written @ Poll::Ready(_) = Pin::new(&mut self.stream).poll_write_vectored(cx, parts) {
            self.stall = None;
            return written;
        }
        ready!(
            self.stall.get_or_insert_with(|| Box::pin(tokio::time::sleep(READER_PATIENCE))).as_mut().poll(cx)
        );
        Poll::Ready(Err(io::ErrorKind::TimedOut.into()))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
