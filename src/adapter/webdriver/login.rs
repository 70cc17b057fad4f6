//! Puts a login into each request of a connection. fantoccini would take one from the URL, but sends it with its
//! percent signs, and repeats the password in the body of a request that grids write to their logs.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::future::{BoxFuture, FutureExt, TryFutureExt};
use hyper::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use tower_service::Service;

/// A connector, and the value of the Authorization header.
#[derive(Clone)]
pub struct Login<C>(pub C, pub Option<String>);

pub struct Stream<S> {
    inner: S,
    authorization: Option<String>,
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
        let authorization = self.1.clone();
        self.0.call(address).map_ok(|inner| Stream { inner, authorization, unsent: Vec::new() }).boxed()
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
        let header =
            self.authorization.as_ref().filter(|_| is_request).map(|value| format!("authorization: {value}\r\n"));
        let (line, rest) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |end| end + 1));
        self.unsent.extend([line, header.unwrap_or_default().as_bytes(), rest].concat());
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
