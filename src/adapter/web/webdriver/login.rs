//! Puts a login into each request of a connection. fantoccini would take one from the URL, but drops a query,
//! keeps a password's percent signs, and repeats it in the body of a request that grids write to their logs.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::future::{BoxFuture, FutureExt, TryFutureExt};
use hyper::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use tower_service::Service;

use crate::adapter::web::wire::Endpoint;

const VERSION: &[u8] = b" HTTP/1.1\r\n";

#[derive(Clone)]
pub struct Login<C>(pub C, pub Endpoint);

pub struct Stream<S> {
    inner: S,
    endpoint: Endpoint,
    /// Each write is taken whole, so that a request's first line is always at the start of one.
    unsent: Vec<u8>,
}

impl<C: Service<Uri, Future: Send + 'static>> Service<Uri> for Login<C> {
    type Response = Stream<C::Response>;
    type Error = C::Error;
    type Future = BoxFuture<'static, Result<Self::Response, C::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), C::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, address: Uri) -> Self::Future {
        let endpoint = self.1.clone();
        self.0.call(address).map_ok(|inner| Stream { inner, endpoint, unsent: Vec::new() }).boxed()
    }
}

impl<S: Connection> Connection for Stream<S> {
    fn connected(&self) -> Connected {
        self.inner.connected()
    }
}

impl<S: Read + Unpin> Read for Stream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.inner).poll_read(context, buffer)
    }
}

impl<S: Write + Unpin> Write for Stream<S> {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let is_request = ["GET /", "POST /", "DELETE /"].iter().any(|start| bytes.starts_with(start.as_bytes()));
        let Self { endpoint, unsent, .. } = &mut *self;
        match memchr::memmem::find(bytes, VERSION).filter(|_| is_request) {
            Some(at) => {
                let query = endpoint.url.query().map(|query| format!("?{query}")).unwrap_or_default();
                let header = endpoint
                    .authorization
                    .as_ref()
                    .map(|value| format!("authorization: {value}\r\n"))
                    .unwrap_or_default();
                unsent.extend(
                    [&bytes[..at], query.as_bytes(), VERSION, header.as_bytes(), &bytes[at + VERSION.len()..]].concat(),
                );
            }
            None => unsent.extend(bytes),
        }
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self { inner, unsent, .. } = self.get_mut();
        while !unsent.is_empty() {
            match ready!(Pin::new(&mut *inner).poll_write(context, unsent))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                sent => drop(unsent.drain(..sent)),
            }
        }
        Pin::new(inner).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_flush(context))?;
        Pin::new(&mut self.inner).poll_shutdown(context)
    }
}
