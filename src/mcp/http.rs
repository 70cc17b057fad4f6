//! Streamable HTTP at /mcp. Each session has buffers, marks and a tally of its own, and they end with it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::{TokioIo, TokioTimer};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::guard::Guard;
use super::handler::Handler;
use super::listeners::Listeners;
use crate::adapter::Registry;
use crate::app::App;
use crate::config::{self, Config};
use crate::model::ms;

const MAX_SESSIONS: usize = 64;
/// A client that has gone without a word loses its buffers after this long.
const ABANDONED_AFTER: Duration = ms(30 * 60_000);

/// Serves until `shutdown` completes, then stops all buffers. `hosts` are the names that it may be reached by.
pub async fn serve(
    config: Config,
    listener: TcpListener,
    token: &str,
    hosts: &[String],
    shutdown: impl Future<Output = ()>,
) {
    let (guard, ending, sessions) = (Arc::new(Guard::new(token, hosts)), CancellationToken::new(), TaskTracker::new());
    let (own_ending, own_sessions) = (ending.clone(), sessions.clone());
    let open_session = move || {
        if own_sessions.len() >= MAX_SESSIONS {
            return Err(std::io::Error::other(format!("{MAX_SESSIONS} sessions are open, which is the limit")));
        }
        let (app, closed) =
            (App::start(config.clone(), Registry::new(config::may_run_commands())), own_ending.child_token());
        let handler = Handler::new(app.clone(), Some(closed.clone().drop_guard()));
        own_sessions.spawn(async move {
            closed.cancelled().await;
            app.stop().await;
        });
        Ok(handler)
    };
    let mut manager = LocalSessionManager::default();
    manager.session_config.keep_alive = Some(ABANDONED_AFTER);
    // The guard checks the host.
    let settings =
        StreamableHttpServerConfig::default().disable_allowed_hosts().with_cancellation_token(ending.clone());
    let service = StreamableHttpService::new(open_session, Arc::new(manager), settings);
    let listeners = Arc::new(Listeners::default());
    let answer = move |request: Request<Incoming>| {
        let elsewhere = (request.uri().path() != "/mcp").then_some((StatusCode::NOT_FOUND, "The server is at /mcp."));
        let admission = guard.check(request.headers()).or(elsewhere).map_or_else(|| listeners.admit(&request), Err);
        let service = service.clone();
        async move {
            let (status, why) = match admission {
                Ok(seat) => {
                    // The body owns the seat, so that it is free again when the stream closes.
                    let hold_seat = move |frame| (frame, &seat).0;
                    let response = service.handle(request).await;
                    return Ok::<_, Infallible>(response.map(|body| body.map_frame(hold_seat).boxed()));
                }
                Err(refusal) => refusal,
            };
            let mut response = Response::new(Full::from(why).boxed());
            *response.status_mut() = status;
            if status == StatusCode::UNAUTHORIZED {
                response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
            }
            Ok(response)
        }
    };
    let accept = async {
        loop {
            // That fails while the process is out of files, which passes.
            let Ok((stream, _)) = listener.accept().await else {
                tokio::time::sleep(ms(100)).await;
                continue;
            };
            let (_, service) = (stream.set_nodelay(true), hyper::service::service_fn(answer.clone()));
            tokio::spawn(
                hyper::server::conn::http1::Builder::new()
                    .timer(TokioTimer::new())
                    .serve_connection(TokioIo::new(stream), service),
            );
        }
    };
    tokio::select! {
        () = accept => {}
        () = shutdown => {}
    }
    ending.cancel();
    sessions.close();
    sessions.wait().await;
}
