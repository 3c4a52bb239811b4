//! `--listen`, with real clients.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use jarvig_core::glam::DVec2;
use jarvig_core::internal::network::{Client, ClientSettings, ClientState, Key, Levels, Token, WallClock, udp_to};
use jarvig_core::serde_json::{Value, json};
use jarvig_core::{Input, Level};

use super::{ANY_PORT, SERVER, Sandbox, Served, get, metric, until};
use crate::programs::games::UNRULY_ID;

/// A [`Guest`] knows every message that this binary derives, so only a server from this binary is its game.
pub const OUR_GAME: &str = "lives";
pub const OPEN: [&str; 4] = [".", "--listen", ANY_PORT, "--open"];

/// A client that walks backwards while it is waited on.
pub struct Guest {
    client: Client,
    clock: WallClock,
}

impl Sandbox {
    pub(super) fn guest(&self, server: SocketAddr, adjust: impl FnOnce(&mut ClientSettings)) -> Guest {
        let mut settings = ClientSettings::new(server);
        adjust(&mut settings);
        let levels = Levels::new(Level::open(&self.root).unwrap(), true);
        let clock = WallClock::new();
        let client = Client::connect(levels, settings, Box::new(move || udp_to(server)), clock.now()).unwrap();
        Guest { client, clock }
    }

    pub(super) fn token(&self, server: SocketAddr) -> Token {
        let key = Key::read(&self.root.join("server.key")).unwrap();
        Token::issue(&key, server, WallClock::new().now(), Duration::from_secs(600))
    }

    pub(super) fn make_key(&self) {
        self.jarvig(&["token", "--new-key", "server.key"]).exits(0);
    }
}

impl Guest {
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut look: impl FnMut(&Client) -> Option<T>) -> T {
        until(what, || {
            self.update();
            look(&self.client)
        })
    }

    fn update(&mut self) {
        self.client.update(self.clock.now(), || Input::default().with("Move", DVec2::NEG_Y));
    }

    #[track_caller]
    pub fn joined(mut self) -> Self {
        self.until("the client to join", |client| {
            assert!(client.ending().is_none(), "{}", client.ending().unwrap());
            (client.state() == ClientState::Playing).then_some(())
        });
        self
    }

    #[track_caller]
    fn ending(&mut self) -> String {
        self.until("the client to be told", |client| client.ending().map(ToString::to_string))
    }

    pub fn leave(mut self) {
        self.client.leave(self.clock.now());
    }
}

impl Served {
    pub(super) fn game_address(&self) -> SocketAddr {
        self.address_in_log("listening for players")
    }
}

fn named(name: &str) -> impl FnOnce(&mut ClientSettings) {
    move |settings| settings.name = name.to_owned()
}

fn depth(status: &Value) -> f64 {
    status["players"][0]["position"][2].as_f64().unwrap()
}

#[test]
fn a_player_joins_and_walks_and_the_recording_replays() {
    let sandbox = Sandbox::new();
    let mut server =
        sandbox.served(OUR_GAME, &[&OPEN[..], &["--record", "run.jarvigreplay", "--pawn", "fly"]].concat());
    let address = server.game_address();
    let mut guest = sandbox.guest(address, named("Ann")).joined();
    let first = server.ask("status");
    assert_eq!((&first["listen"], &first["public_address"]), (&json!(address), &json!(address)));
    assert_eq!((&first["players"][0]["name"], &first["players"][0]["grounded"]), (&json!("Ann"), &json!(false)));
    guest.until("the pawn to move", |_| (depth(&server.ask("status")) > depth(&first) + 0.5).then_some(()));

    server.tell("quit");
    assert!(guest.ending().contains("shut down") && !guest.client.ending().unwrap().is_failure());
    let last = server.exits(0);
    assert!(last["step_cpu_ms"]["p99"].as_f64().unwrap() >= last["step_cpu_ms"]["median"].as_f64().unwrap());
    let replayed = sandbox.serve(OUR_GAME, &[".", "--replay", "run.jarvigreplay", "--unpaced", "--json"], "").exits(0);
    assert_eq!((&replayed.json()["ticks"], &replayed.json()["players"][0]["name"]), (&last["ticks"], &json!("Ann")));
    assert_eq!(depth(&replayed.json()), depth(&last));
}

#[test]
fn the_network_is_served_while_paused_and_while_stopped() {
    let sandbox = Sandbox::new();
    let server = sandbox.served(OUR_GAME, &OPEN);
    let paused_at = server.ask("pause")["ticks"].clone();
    let mut guest = sandbox.guest(server.game_address(), named("Ann")).joined();
    guest.until("the pause to be seen", |client| client.is_paused().then_some(()));
    assert_eq!(server.ask("status")["ticks"], paused_at);

    server.ask("stop");
    guest.until("the world to go", |client| client.world().is_none().then_some(()));
    server.ask("start");
    guest.joined();
    assert_eq!(server.ask("players")["players"][0]["name"], "Ann");
}

#[test]
fn the_console_lists_and_kicks_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let server = sandbox.served(OUR_GAME, &[&OPEN[..], &["--metrics", ANY_PORT, "--max-players", "2"]].concat());
    let (address, metrics) = (server.game_address(), server.address_in_log("serving /metrics"));
    let mut ann = sandbox.guest(address, named("Ann Lee")).joined();
    let mut eve = sandbox.guest(address, named("Eve\"} 1\n\u{1b}[2J\u{202e}")).joined();
    let mut third = sandbox.guest(address, named("Late"));
    third.until("the third to be refused", |client| {
        ann.update();
        eve.update();
        client.ending().map(drop)
    });

    let players = server.ask("players")["players"].clone();
    assert_eq!((players.as_array().unwrap().len(), &players[0]["name"]), (2, &json!("Ann Lee")));
    assert!(players[1]["address"].as_str().unwrap().starts_with("127.0.0.1:"));
    assert_eq!([metric(metrics, "jarvig_players"), metric(metrics, "jarvig_joins_total")], [Some(2.0); 2]);
    assert!(metric(metrics, "jarvig_sent_bytes_total") > Some(0.0));

    assert!(server.ask("kick Bob")["refused"].as_str().unwrap().starts_with("no player is named"));
    assert_eq!(server.ask("kick ann lee for idling")["players"].as_array().unwrap().len(), 1);
    assert!(ann.ending().contains("for idling"));
    assert_eq!(server.ask(&format!("kick {}", players[1]["id"]))["players"], json!([]));
    assert!(eve.ending().contains("kicked"));

    let page = get(metrics, "/metrics").1;
    assert!(page.contains("jarvig_refusals_total{cause=") && page.contains("jarvig_departures_total{cause="), "{page}");
    assert!(!page.contains("Eve") && !page.contains("idling"), "{page}");
    assert!(!(server.text("out") + &server.text("err")).contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_keyed_server_admits_a_token_for_its_public_address_and_only_its_own_game() {
    let sandbox = Sandbox::new();
    sandbox.make_key();
    // Nothing is sent to the public address: a client goes where it is told, whatever its token names.
    let public = "127.0.0.1:7777";
    let server =
        sandbox.served("unruly", &[".", "--listen", ANY_PORT, "--key", "server.key", "--public-address", public]);
    let guest = |game_id: &str| {
        sandbox.guest(server.game_address(), |settings| {
            settings.token = Some(sandbox.token(public.parse().unwrap()));
            settings.game_id = game_id.to_owned();
        })
    };
    assert!(guest("unruly 2").ending().contains(UNRULY_ID));
    guest(UNRULY_ID).joined();
    assert_eq!(server.ask("status")["public_address"], public);
}

#[test]
fn clients_are_told_when_the_game_panics_and_when_it_hangs() {
    let sandbox = Sandbox::new();
    for (command, status) in [("crash", 101), ("hang", 124)] {
        let mut server = sandbox.served("unruly", &OPEN);
        let mut guest = sandbox.guest(server.game_address(), |settings| settings.game_id = UNRULY_ID.into()).joined();
        server.tell(command);
        if command == "hang" {
            server.wait_for_hang();
            server.terminate();
        }
        assert!(guest.ending().contains("its game failed"));
        assert_eq!(server.exits(status)["players"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn wrong_uses_of_the_network_flags_say_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.make_key();
    // The level is absent, so that a check which let one of these through would still serve nobody.
    let run = |flags: &str| sandbox.run(SERVER, &[vec!["absent"], flags.split(' ').collect()].concat(), "");
    for (flags, words) in [
        ("--listen 127.0.0.1:0", "needs --key FILE"),
        ("--listen 127.0.0.1 --open", "port"),
        ("--listen 127.0.0.1:0 --open --key server.key", "cannot be used with"),
        ("--listen 127.0.0.1:0 --open --unpaced", "--unpaced"),
        ("--listen 127.0.0.1:0 --open --replay run", "--replay"),
        ("--listen 0.0.0.0:0 --key absent.key", "--public-address"),
        ("--listen 127.0.0.1:0 --open --public-address 0.0.0.0:7", "no player can connect"),
        ("--listen 127.0.0.1:0 --open --max-players 0", "--max-players"),
        ("--listen 127.0.0.1:0 --open --max-players 993", "1..=992"),
        ("--listen 127.0.0.1:0 --open --client-rate 9999", "10000..=1000000"),
        ("--open", "--listen"),
        ("--max-players 4", "--listen"),
        ("--stall-seconds NaN", "number of seconds"),
    ] {
        run(flags).exits(2).says(words);
    }
    run("--listen 127.0.0.1:0 --key absent.key").exits(1).says("absent.key");
    let taken = UdpSocket::bind(ANY_PORT).unwrap();
    run(&format!("--listen {} --open", taken.local_addr().unwrap())).exits(1).says("another program has that port");
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_network_flag_and_no_agones_variable_no_socket_is_opened() {
    let sandbox = Sandbox::new();
    let sockets_of = |process: &str| -> Vec<_> {
        let descriptors = std::fs::read_dir(format!("/proc/{process}/fd")).unwrap();
        let targets = descriptors.filter_map(|entry| std::fs::read_link(entry.ok()?.path()).ok());
        targets.filter(|target| target.to_string_lossy().starts_with("socket:")).collect()
    };
    for (arguments, count) in [(&["."][..], 0), (&OPEN, 1), (&[".", "--metrics", ANY_PORT], 1)] {
        let server = sandbox.served("", arguments);
        server.tell("pause\nstep");
        until("a step", || server.answers().into_iter().nth(1));
        // Whatever ran the tests may have left one open for all its children.
        let inherited = sockets_of("self");
        let sockets = sockets_of(&server.child.id().to_string());
        assert_eq!(sockets.iter().filter(|socket| !inherited.contains(socket)).count(), count, "{arguments:?}");
    }
}
