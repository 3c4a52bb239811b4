//! Agones, against a mock of its sidecar.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jarvig_core::internal::task::{Task, lock};
use jarvig_core::serde_json::{self, Value, json};

use super::listening::{OPEN, OUR_GAME};
use super::{ANY_PORT, PATIENCE, Sandbox, Served, until};

const PUBLIC: &str = "127.0.0.1:7654";
const COUNT: &str = "PATCH /v1beta1/counters/players";

#[derive(Default)]
struct Cluster {
    state: &'static str,
    /// Each call that was accepted, with its body.
    calls: Vec<(String, Value)>,
    /// A call that starts with the first is answered with the second: a status, or 0 for silence.
    fault: Option<(&'static str, u16)>,
    faults: usize,
    /// It accepts a shutdown, and does not act on it.
    is_slow: bool,
    is_over: bool,
}

struct Sidecar {
    port: u16,
    cluster: Arc<Mutex<Cluster>>,
    thread: Option<Task<()>>,
}

impl Sidecar {
    fn new(state: &'static str) -> Self {
        let listener = TcpListener::bind(ANY_PORT).unwrap();
        listener.set_nonblocking(true).unwrap();
        let port = listener.local_addr().unwrap().port();
        let cluster = Arc::new(Mutex::new(Cluster { state, ..Cluster::default() }));
        let shared = cluster.clone();
        let thread = Task::spawn("being a sidecar", move || {
            let mut ignored = Vec::new();
            while !lock(&shared).is_over {
                match listener.accept() {
                    Ok((stream, _)) => ignored.extend(answer(&stream, &shared).is_none().then_some(stream)),
                    Err(_) => std::thread::sleep(Duration::from_millis(5)),
                }
            }
        });
        Self { port, cluster, thread: Some(thread) }
    }

    fn cluster(&self) -> MutexGuard<'_, Cluster> {
        lock(&self.cluster)
    }

    fn state(&self) -> &'static str {
        self.cluster().state
    }

    fn count(&self, call: &str) -> usize {
        self.cluster().calls.iter().filter(|(made, _)| made == call).count()
    }

    #[track_caller]
    fn gets(&self, call: &str, times: usize) {
        until(call, || (self.count(call) >= times).then_some(()));
    }

    /// Waits until the server has been through its rounds for a second or more.
    #[track_caller]
    fn is_polled(&self) {
        self.gets("GET /gameserver", self.count("GET /gameserver") + 2);
    }

    fn players(&self) -> Option<Value> {
        self.cluster().calls.iter().rfind(|(call, _)| call == COUNT).map(|(_, body)| body.clone())
    }

    fn beside(&self, sandbox: &Sandbox, game: &str, arguments: &[&str]) -> Served {
        sandbox.served_with(game, arguments, |command| _ = command.env("AGONES_SDK_HTTP_PORT", self.port.to_string()))
    }
}

impl Drop for Sidecar {
    fn drop(&mut self) {
        self.cluster().is_over = true;
        self.thread.take().map(Task::wait);
    }
}

/// `None` if it gave no answer.
fn answer(mut stream: &TcpStream, cluster: &Mutex<Cluster>) -> Option<()> {
    stream.set_nonblocking(false).ok()?;
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let call = head.first()?.strip_suffix(" HTTP/1.1")?;
    let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;

    let mut cluster = lock(cluster);
    let status = cluster.fault.filter(|(start, _)| call.starts_with(start)).map_or(200, |(_, status)| status);
    if status == 200 {
        cluster.calls.push((call.to_owned(), serde_json::from_slice(&body).unwrap_or_default()));
        cluster.state = match call {
            "POST /ready" => "Ready",
            "POST /allocate" => "Allocated",
            "POST /shutdown" if !cluster.is_slow => "Shutdown",
            _ => cluster.state,
        };
    } else {
        cluster.faults += 1;
    }
    let ports = json!([{"name": "default", "port": 7654}]);
    let game_server = json!({"status": {"state": cluster.state, "address": "127.0.0.1", "ports": ports}});
    let body = if call == "GET /gameserver" { game_server.to_string() } else { "{}".to_owned() };
    let response = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len());
    (status != 0).then(|| drop(stream.write_all(response.as_bytes())))
}

#[test]
fn a_match_from_ready_to_shutdown() {
    let (sandbox, sidecar) = (Sandbox::new(), Sidecar::new("Scheduled"));
    sandbox.make_key();
    let arguments = [".", "--listen", ANY_PORT, "--key", "server.key", "--empty-seconds", "0.2", "--max-players", "8"];
    let mut server = sidecar.beside(&sandbox, OUR_GAME, &arguments);
    sidecar.gets("POST /ready", 1);
    assert_eq!(server.ask("status")["public_address"], PUBLIC);
    // A server that is only ready waits for as long as it takes.
    sidecar.is_polled();
    assert_eq!((sidecar.state(), sidecar.count("POST /shutdown")), ("Ready", 0));

    let token = sandbox.token(PUBLIC.parse().unwrap());
    let mut guest = sandbox.guest(server.game_address(), |settings| settings.token = Some(token)).joined();
    guest.until("the count", |_| sidecar.players().filter(|body| *body == json!({"count": "1", "capacity": "8"})));
    let polls = sidecar.count("GET /gameserver");
    guest.until("a while with a player", |_| (sidecar.count("GET /gameserver") >= polls + 2).then_some(()));
    assert_eq!((sidecar.state(), sidecar.count("POST /shutdown")), ("Allocated", 0));

    guest.leave();
    server.exits(0);
    assert_eq!(server.logs("shutting down")["reason"], "empty for too long");
    let last_post = sidecar.cluster().calls.iter().rfind(|(call, _)| !call.starts_with("GET")).cloned();
    assert_eq!(last_post, Some(("POST /shutdown".to_owned(), json!({}))));
    assert!(sidecar.count("POST /health") >= 2);
}

#[test]
fn an_allocation_is_noticed_and_an_allocated_server_never_says_ready() {
    let sandbox = Sandbox::new();
    for (state, readies) in [("Scheduled", 1), ("Allocated", 0)] {
        let sidecar = Sidecar::new(state);
        let mut server = sidecar.beside(&sandbox, "", &[&OPEN[..], &["--empty-seconds", "1"]].concat());
        if readies > 0 {
            server.logs("the server is ready");
            sidecar.cluster().state = "Allocated";
        }
        server.exits(0);
        assert_eq!((sidecar.count("POST /ready").min(1), sidecar.count("POST /allocate")), (readies, 0));
        assert_eq!(sidecar.state(), "Shutdown");
    }
}

#[test]
fn ready_waits_for_the_level_and_health_stops_with_the_ticks() {
    let (sandbox, sidecar) = (Sandbox::new(), Sidecar::new("Scheduled"));
    let mut server = sidecar.beside(&sandbox, "unruly hangs in start", &[".", "--stall-seconds", "0.5"]);
    server.wait_for_hang();
    sidecar.is_polled();
    assert_eq!((sidecar.count("POST /ready"), sidecar.count("POST /health")), (0, 0));
    server.wake();
    sidecar.gets("POST /ready", 1);
    sidecar.gets("POST /health", 1);

    for file in ["wake", "hanging"] {
        std::fs::remove_file(sandbox.root.join(file)).unwrap();
    }
    server.tell("hang");
    server.wait_for_hang();
    server.logs("hung while");
    sidecar.is_polled();
    let healths = sidecar.count("POST /health");
    sidecar.is_polled();
    assert_eq!(sidecar.count("POST /health"), healths);
    server.terminate();
    server.exits(124);
    sidecar.gets("POST /shutdown", 1);
}

#[test]
fn every_ending_is_a_shutdown() {
    let sandbox = Sandbox::new();
    for (level, typed, status) in [("absent", "", 1), (".", "crash", 101), (".", "quit", 0)] {
        let sidecar = Sidecar::new("Scheduled");
        let mut server = sidecar.beside(&sandbox, "unruly", &[level]);
        if !typed.is_empty() {
            server.tell(typed);
        }
        server.exits(status);
        sidecar.gets("POST /shutdown", 1);
    }
    let sidecar = Sidecar::new("Shutdown");
    sidecar.cluster().fault = Some(("POST /ready", 500));
    sidecar.beside(&sandbox, "", &["."]).exits(0);
}

#[test]
fn an_ended_server_waits_for_agones_to_act_but_not_for_ever() {
    let sandbox = Sandbox::new();
    for release in ["state", "signal", "none"] {
        let sidecar = Sidecar::new("Scheduled");
        sidecar.cluster().is_slow = true;
        let mut server = sidecar.beside(&sandbox, "", &[".", "--ticks", "1"]);
        sidecar.gets("POST /shutdown", 1);
        sidecar.is_polled();
        match release {
            "state" => sidecar.cluster().state = "Shutdown",
            "signal" => server.terminate(),
            _ => {}
        }
        server.exits(0);
    }
}

#[test]
fn a_sidecar_that_fails_or_is_silent_is_tried_again_and_holds_nothing_up() {
    let (sandbox, sidecar) = (Sandbox::new(), Sidecar::new("Scheduled"));
    sidecar.cluster().fault = Some(("", 0));
    let mut server = sidecar.beside(&sandbox, OUR_GAME, &OPEN);
    server.logs("a call to Agones failed");
    until("steps", || server.ask("status")["ticks"].as_u64().filter(|&ticks| ticks > 0));
    assert_eq!(server.ask("status").get("public_address"), None);

    *sidecar.cluster() = Cluster { state: "Scheduled", fault: Some(("POST /ready", 503)), ..Cluster::default() };
    until("three tries", || (sidecar.cluster().faults >= 3).then_some(()));
    sidecar.cluster().fault = Some((COUNT, 404));
    sidecar.gets("POST /ready", 1);
    assert!(server.text("err").contains("503 Service Unavailable"));
    sandbox.guest(server.game_address(), |_| {}).joined().until("allocation", |_| {
        // A fleet with no counter is served all the same.
        (sidecar.state() == "Allocated").then_some(())
    });

    sidecar.cluster().fault = Some(("", 0));
    server.tell("quit");
    server.exits(0);
}

#[test]
fn no_proxy_is_used_and_a_given_public_address_wins() {
    let (sandbox, sidecar, proxy) = (Sandbox::new(), Sidecar::new("Scheduled"), Sidecar::new(""));
    let arguments = [&OPEN[..], &["--public-address", "127.0.0.1:7777"]].concat();
    let server = sandbox.served_with("", &arguments, |command| {
        let names = ["HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"];
        command.envs(names.map(|name| (name, format!("http://127.0.0.1:{}", proxy.port))));
        command.env_remove("NO_PROXY").env_remove("no_proxy").env("AGONES_SDK_HTTP_PORT", sidecar.port.to_string());
    });
    sidecar.gets("POST /ready", 1);
    assert_eq!(server.ask("status")["public_address"], "127.0.0.1:7777");
    assert_eq!(proxy.cluster().calls, []);
}

#[test]
fn a_variable_that_is_no_port_is_wrong_usage() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served_with("", &["."], |command| _ = command.env("AGONES_SDK_HTTP_PORT", "9358/x"));
    server.exits(2);
    assert!(server.text("err").contains("AGONES_SDK_HTTP_PORT is \"9358/x\", and not a port"));
}
