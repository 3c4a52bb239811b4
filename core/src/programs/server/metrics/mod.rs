//! The server's `--metrics`: `/metrics` for Prometheus, and `/healthz`.

mod http;
mod page;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use http::{Request, Response};
use page::Page;
use prometheus_client::metrics::histogram::Histogram;

use super::network::cannot_listen;
use super::vitals::Vitals;
use crate::format::problem::Problems;
use crate::task::Task;

/// In seconds. One bound is a whole period, past which a step makes the next late.
const STEP_BUCKETS: [f64; 12] = [0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.012, 0.0167, 0.033, 0.1, 0.25, 1.0];

/// A thread that answers both. Dropping this closes the port.
pub struct Metrics {
    address: SocketAddr,
    step_seconds: Histogram,
    is_over: Arc<AtomicBool>,
    thread: Option<Task<()>>,
}

impl Metrics {
    pub fn serve(wanted: SocketAddr, vitals: Arc<Vitals>) -> Result<Self, Problems> {
        let bind = || {
            let listener = TcpListener::bind(wanted)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let (address, listener) = bind().map_err(|cause| cannot_listen("--metrics", wanted, &cause))?;
        let step_seconds = Histogram::new(STEP_BUCKETS);
        let mut page = Page::new(step_seconds.clone());
        let is_over = Arc::new(AtomicBool::new(false));
        let flag = is_over.clone();
        let thread = Task::spawn("serving metrics", move || {
            http::serve(&listener, &flag, |request| respond(request, &vitals, &mut page));
        });
        tracing::info!(%address, "serving /metrics and /healthz");
        Ok(Self { address, step_seconds, is_over, thread: Some(thread) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn observe_step(&self, time: Duration) {
        self.step_seconds.observe(time.as_secs_f64());
    }
}

impl Drop for Metrics {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        if let Some(Err(error)) = self.thread.take().map(Task::wait) {
            tracing::error!("{error}");
        }
    }
}

fn respond(request: &Request, vitals: &Vitals, page: &mut Page) -> Response {
    let state = vitals.lock();
    let (health, figures) = (state.health(Instant::now()), state.figures.clone());
    drop(state);
    match request.path {
        "/metrics" => {
            let (content_type, body) = page.encode(&figures, health, request.accepts("application/openmetrics-text"));
            Response { status: "200 OK", content_type, body }
        }
        "/healthz" if health.is_good() => Response::text("200 OK", health.word()),
        "/healthz" => Response::text("503 Service Unavailable", health.word()),
        _ => Response::text("404 Not Found", "there are /metrics and /healthz"),
    }
}
