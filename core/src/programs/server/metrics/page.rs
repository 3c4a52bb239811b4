//! What `/metrics` says. Every label is one of a fixed set of words, so no user's text can reach it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use prometheus_client::encoding::{prometheus_text, text};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

use crate::game::application::Phase;
use crate::game::network::Counters;
use crate::programs::server::log::dropped_lines;
use crate::programs::server::step_times::process_cpu_time;
use crate::programs::server::vitals::{Figures, Health};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
/// Measuring memory makes the kernel walk the process's pages, which a flood of requests must not repeat.
const MEMORY_LASTS: Duration = Duration::from_secs(1);

pub struct Page {
    step_seconds: Histogram,
    started: Duration,
    resident_bytes: Option<(Instant, usize)>,
}

impl Page {
    pub fn new(step_seconds: Histogram) -> Self {
        Self { step_seconds, started: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), resident_bytes: None }
    }

    /// Returns the content type and the text.
    pub fn encode(&mut self, figures: &Figures, health: Health, as_open_metrics: bool) -> (&'static str, String) {
        let mut registry = Registry::default();
        self.add_process(&mut registry);
        let server = registry.sub_registry_with_prefix("jarvig");
        let help = "How long each tick with a step took, with receiving and replication";
        server.register("step_seconds", help, self.step_seconds.clone());
        add_game(server, figures, health);
        if let Some(counters) = &figures.network {
            add_network(server, counters);
        }
        let mut body = String::new();
        // Writing to a `String` cannot fail.
        if as_open_metrics {
            text::encode(&mut body, &registry).ok();
            (OPEN_METRICS, body)
        } else {
            prometheus_text::encode(&mut body, &registry).ok();
            (prometheus_text::CONTENT_TYPE, body)
        }
    }

    fn add_process(&mut self, registry: &mut Registry) {
        let cpu_seconds = ConstCounter::new(process_cpu_time().as_secs_f64());
        registry.register("process_cpu_seconds", "Processor time used by all threads", cpu_seconds);
        let started = ConstGauge::new(self.started.as_secs_f64());
        registry.register("process_start_time_seconds", "When the server started, since the Unix epoch", started);
        if self.resident_bytes.is_none_or(|(measured, _)| measured.elapsed() >= MEMORY_LASTS) {
            self.resident_bytes = memory_stats::memory_stats().map(|memory| (Instant::now(), memory.physical_mem));
        }
        if let Some((_, bytes)) = self.resident_bytes {
            gauge(registry, "process_resident_memory_bytes", "Resident memory", bytes);
        }
    }
}

fn add_game(registry: &mut Registry, figures: &Figures, health: Health) {
    gauge(registry, "healthy", "1 while /healthz answers 200, or else 0", health.is_good().into());
    gauge(registry, "paused", "1 while the game is paused, or else 0", (figures.phase == Phase::Paused).into());
    counter(registry, "ticks", "Steps run, in all worlds", figures.ticks);
    counter(registry, "late_ticks", "Steps that ended after the next was due", figures.late_ticks);
    counter(registry, "skipped_ticks", "Steps given up because the server fell behind", figures.skipped_ticks);
    gauge(registry, "entities", "Entities in the world", figures.entities);
    gauge(registry, "players", "Players in the world", figures.players);
    counter(registry, "dropped_log_lines", "Log lines dropped because nobody read them", dropped_lines());
}

fn add_network(registry: &mut Registry, counters: &Counters) {
    let traffic = &counters.traffic;
    gauge(registry, "connections", "Connections, with those that have no player yet", counters.connections);
    counter(registry, "joins", "Players who have joined over the network", counters.joins);
    counter(registry, "received_bytes", "Bytes received in datagrams", traffic.bytes_in);
    counter(registry, "sent_bytes", "Bytes sent in datagrams", traffic.bytes_out);
    counter(registry, "received_packets", "Datagrams received", traffic.packets_in);
    counter(registry, "sent_packets", "Datagrams sent", traffic.packets_out);
    by_cause(registry, "refusals", "Packets, tokens and clients that were refused", &counters.refusals);
    by_cause(registry, "departures", "Players who have gone", &counters.departures);
}

fn gauge(registry: &mut Registry, name: &str, help: &str, value: usize) {
    registry.register(name, help, ConstGauge::new(value as i64));
}

fn counter(registry: &mut Registry, name: &str, help: &str, value: u64) {
    registry.register(name, help, ConstCounter::new(value));
}

fn by_cause(registry: &mut Registry, name: &str, help: &str, counts: &BTreeMap<&'static str, u64>) {
    let family = Family::<[(&str, &str); 1], Counter>::default();
    for (&cause, &count) in counts {
        family.get_or_create(&[("cause", cause)]).inc_by(count);
    }
    registry.register(name, help, family);
}
