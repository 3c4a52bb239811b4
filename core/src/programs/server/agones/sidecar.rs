//! The REST calls to Agones's sidecar, which is on loopback.

use std::collections::BTreeSet;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use serde_json::{Value, json};
use ureq::Agent;

use crate::format::text::truncated;
use crate::game::network::transport::parse_address;

const TIMEOUT: Duration = Duration::from_secs(1);
/// Kubernetes keeps no object that is larger.
const ANSWER_BYTES: u64 = 2 << 20;
const COUNTER: &str = "/v1beta1/counters/players";

/// Why a call did nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallError {
    /// It may work later.
    Failed,
    /// The sidecar has understood it, and will not have it.
    Refused,
}

/// What the sidecar knows of this server.
#[derive(Debug, PartialEq, Eq)]
pub struct GameServer {
    pub state: String,
    /// Where players reach it, as `HOST:PORT`. It has none until it has been scheduled.
    pub address: Option<String>,
}

pub struct Sidecar {
    agent: Agent,
    port: u16,
    /// The routes whose latest call failed. Only a change is logged.
    failing: BTreeSet<&'static str>,
}

impl Sidecar {
    pub fn new(port: u16) -> Self {
        // A pod often has HTTP_PROXY set, and these calls must never leave it.
        let config = Agent::config_builder().proxy(None).max_redirects(0).timeout_global(Some(TIMEOUT));
        Self { agent: config.http_status_as_error(false).build().new_agent(), port, failing: BTreeSet::new() }
    }

    pub fn post(&mut self, route: &'static str) -> Result<(), CallError> {
        let response = self.agent.post(self.url(route)).content_type("application/json").send("{}");
        self.outcome(route, response, |_| Ok(()))
    }

    pub fn set_players(&mut self, count: usize, capacity: u32) -> Result<(), CallError> {
        // The JSON form of protobuf has 64-bit numbers as text.
        let body = json!({ "count": count.to_string(), "capacity": capacity.to_string() }).to_string();
        let response = self.agent.patch(self.url(COUNTER)).content_type("application/json").send(body);
        self.outcome(COUNTER, response, |_| Ok(()))
    }

    pub fn game_server(&mut self) -> Result<GameServer, CallError> {
        let response = self.agent.get(self.url("/gameserver")).call();
        self.outcome("/gameserver", response, parse_game_server)
    }

    /// Resolves the address of a [`GameServer`].
    pub fn resolve(&mut self, address: Option<&str>) -> Option<SocketAddr> {
        let address = address.ok_or_else(|| "the GameServer has no address and port yet".to_owned());
        self.note("the public address", address.and_then(parse_address)).ok()
    }

    fn url(&self, route: &str) -> String {
        format!("http://127.0.0.1:{}{route}", self.port)
    }

    fn outcome<T>(
        &mut self,
        route: &'static str,
        response: Result<ureq::http::Response<ureq::Body>, ureq::Error>,
        parse: impl FnOnce(&[u8]) -> Result<T, String>,
    ) -> Result<T, CallError> {
        let is_refused = response.as_ref().is_ok_and(|response| response.status().is_client_error());
        let result = response.map_err(|error| error.to_string()).and_then(|mut response| {
            let body = response.body_mut().with_config().limit(ANSWER_BYTES).read_to_vec();
            let body = body.map_err(|error| error.to_string())?;
            match response.status() {
                status if status.is_success() => parse(&body),
                status => Err(format!("{status}: {}", String::from_utf8_lossy(&body))),
            }
        });
        self.note(route, result).map_err(|()| if is_refused { CallError::Refused } else { CallError::Failed })
    }

    fn note<T>(&mut self, call: &'static str, result: Result<T, String>) -> Result<T, ()> {
        match &result {
            Ok(_) if self.failing.remove(call) => tracing::info!(call, "a call to Agones works now"),
            Err(cause) if self.failing.insert(call) => {
                tracing::warn!(call, port = self.port, cause = truncated(cause, 200), "a call to Agones failed");
            }
            _ => {}
        }
        result.map_err(drop)
    }
}

fn parse_game_server(body: &[u8]) -> Result<GameServer, String> {
    let answer: Value = serde_json::from_slice(body).map_err(|error| format!("the answer is not JSON: {error}"))?;
    let status = &answer["status"];
    let state = status["state"].as_str().ok_or("the answer has no status.state")?.to_owned();
    Ok(GameServer { state, address: address_of(status) })
}

fn address_of(status: &Value) -> Option<String> {
    let ports = status["ports"].as_array()?;
    let port = &ports.iter().find(|port| port["name"] == "game").or(ports.first())?["port"];
    let port = port.as_u64().and_then(|port| u16::try_from(port).ok()).filter(|&port| port != 0)?;
    // The main address is the node's DNS name where it has one. A token holds a number, which the list may have.
    let listed = status["addresses"].as_array().into_iter().flatten().filter(|entry| entry["type"] == "ExternalIP");
    let hosts = [&status["address"]].into_iter().chain(listed.map(|entry| &entry["address"]));
    match hosts.filter_map(Value::as_str).find_map(|host| host.parse::<IpAddr>().ok()) {
        Some(ip) => Some(SocketAddr::new(ip, port).to_string()),
        None => status["address"].as_str().filter(|name| !name.is_empty()).map(|name| format!("{name}:{port}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_is_a_number_where_there_is_one_and_the_port_is_the_games() {
        let ports = json!([{"name": "metrics", "port": 7001}, {"name": "game", "port": 7002}]);
        let listed = json!([{"type": "InternalIP", "address": "10.0.0.1"}, {"type": "ExternalIP", "address": "::1"}]);
        for (status, address) in [
            (json!({"address": "192.0.2.1", "ports": ports, "addresses": listed}), Some("192.0.2.1:7002")),
            (json!({"address": "node.example", "ports": ports, "addresses": listed}), Some("[::1]:7002")),
            (json!({"address": "node.example", "ports": [{"name": "default", "port": 9}]}), Some("node.example:9")),
            (json!({"address": "", "ports": ports}), None),
            (json!({"address": "192.0.2.1", "ports": []}), None),
            (json!({"address": "192.0.2.1", "ports": [{"port": 70000}]}), None),
        ] {
            assert_eq!(address_of(&status).as_deref(), address, "{status}");
        }
        assert!(parse_game_server(b"[]").is_err() && parse_game_server(b"<html>").is_err());
    }
}
