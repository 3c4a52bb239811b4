//! `/metrics` and `/healthz`.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use jarvig_core::limits::{HTTP_CONNECTIONS, HTTP_REQUEST_BYTES};

use super::{ANY_PORT, PATIENCE, SERVER, Sandbox, exchange, get, metric, until};

#[track_caller]
fn becomes(address: SocketAddr, status: u16, word: &str) {
    until(word, || (get(address, "/healthz") == (status, word.to_owned())).then_some(()));
}

#[test]
fn the_metrics_agree_with_the_status() {
    let sandbox = Sandbox::new();
    let server = sandbox.served("", &[".", "--metrics", ANY_PORT]);
    let address = server.address_in_log("serving /metrics");
    server.ask("pause");
    let status = server.ask("step");
    assert_eq!(status["metrics"], address.to_string());
    for (series, key) in [
        ("jarvig_ticks_total", "ticks"),
        ("jarvig_step_seconds_count", "ticks"),
        ("jarvig_step_seconds_bucket{le=\"+Inf\"}", "ticks"),
        ("jarvig_late_ticks_total", "late_ticks"),
        ("jarvig_skipped_ticks_total", "skipped_ticks"),
        ("jarvig_entities", "entities"),
    ] {
        assert_eq!(metric(address, series), status[key].as_f64(), "{series}");
    }
    assert_eq!(metric(address, "jarvig_paused"), Some(1.0));
    assert!(metric(address, "process_resident_memory_bytes").unwrap() > 1e6);
    assert!(metric(address, "process_cpu_seconds_total").unwrap() > 0.0);

    let response = exchange(address, b"GET /metrics?x=1 HTTP/1.1\r\naccept: application/openmetrics-text;q=1\r\n\r\n");
    assert!(response.contains("Content-Type: application/openmetrics-text") && response.ends_with("# EOF\n"));
}

#[test]
fn health_fails_when_ticks_stop_unless_it_was_paused() {
    let sandbox = Sandbox::new();
    let server = sandbox.served("unruly", &[".", "--metrics", ANY_PORT, "--stall-seconds", "0.3"]);
    let address = server.address_in_log("serving /metrics");
    becomes(address, 200, "running");
    server.ask("pause");
    std::thread::sleep(std::time::Duration::from_millis(600));
    becomes(address, 200, "paused");
    server.ask("stop");
    becomes(address, 503, "stopped");

    server.ask("start");
    server.tell("hang");
    server.wait_for_hang();
    becomes(address, 503, "hung");
    server.logs("hung while running a step");
    assert_eq!(metric(address, "jarvig_healthy"), Some(0.0));
    server.wake();
    becomes(address, 200, "running");
    server.logs("come back");
    for series in ["jarvig_skipped_ticks_total", "jarvig_late_ticks_total"] {
        until(series, || metric(address, series).filter(|&count| count > 0.0));
    }
}

#[test]
fn the_first_load_is_unhealthy_and_a_change_of_level_is_not() {
    let sandbox = Sandbox::new();
    for (game, status, word) in [("start", 503, "loading"), ("restart", 200, "changing level")] {
        let arguments = [".", "--metrics", ANY_PORT, "--stall-seconds", "60"];
        let server = sandbox.served(&format!("unruly hangs in {game}"), &arguments);
        server.tell("again");
        server.wait_for_hang();
        assert_eq!(get(server.address_in_log("serving /metrics"), "/healthz"), (status, word.to_owned()));
    }
}

#[test]
fn silent_slow_and_wrong_clients_cost_the_others_nothing() {
    let sandbox = Sandbox::new();
    let server = sandbox.served("", &[".", "--metrics", ANY_PORT]);
    let address = server.address_in_log("serving /metrics");
    let mut silent: Vec<_> = (0..HTTP_CONNECTIONS + 20).map(|_| TcpStream::connect(address).unwrap()).collect();
    let mut slow = TcpStream::connect(address).unwrap();
    slow.write_all(b"GET /healthz HT").unwrap();
    assert_eq!(get(address, "/").0, 404);
    slow.write_all(b"TP/1.0\n\n").unwrap();
    let mut response = String::new();
    slow.read_to_string(&mut response).unwrap();
    assert!(response.starts_with("HTTP/1.1 "), "{response}");

    let oversized = format!("GET /metrics HTTP/1.1\r\nCookie: {}\r\n\r\n", "x".repeat(3 * HTTP_REQUEST_BYTES));
    for (request, status) in
        [(oversized.as_bytes(), "431"), (b"\x16\x03\x01\x02\0", "400"), (b"POST /metrics HTTP/1.1\r\n\r\n", "405")]
    {
        assert_eq!(&exchange(address, request)[9..12], status);
    }
    assert!(exchange(address, b"HEAD /metrics HTTP/1.1\r\n\r\n").ends_with("close\r\n\r\n"));
    // The oldest have made room, and the rest run out of time.
    for stream in &mut silent {
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        assert_eq!(stream.read(&mut [0]).unwrap(), 0);
    }
    becomes(address, 200, "running");
}

#[test]
fn a_port_in_use_is_status_1() {
    let taken = TcpListener::bind(ANY_PORT).unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let ran = Sandbox::new().run(SERVER, &[".", "--metrics", &address, "--ticks", "1"], "");
    ran.exits(1).says(&format!("cannot listen on {address}, for --metrics")).says("another program has that port");
}
