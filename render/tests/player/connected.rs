//! `jarvig-player --connect`, with a server on loopback in the test's own process.

use std::fs;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use jarvig_core::glam::{DQuat, DVec3};
use jarvig_core::internal::network::{Access, NetServer, ServerSettings, WallClock, bind_udp};
use jarvig_core::internal::task::{Task, lock};
use jarvig_core::{FIXED_STEP, GameApplication, Join, NoGame, Phase, Pose, RuntimeWorld};

use super::desktop::{Desktop, stock_player};

struct Hosted {
    app: GameApplication<NoGame>,
    net: NetServer,
    clock: WallClock,
}

impl Hosted {
    fn tick(&mut self) {
        let now = self.clock.now();
        self.net.receive(&mut self.app, now);
        if self.app.phase() == Phase::Running {
            self.net.feed_input(&mut self.app);
            self.app.tick(FIXED_STEP);
        }
        self.net.send(&mut self.app, now);
    }

    fn world(&mut self) -> &mut RuntimeWorld {
        self.app.world_mut().unwrap()
    }
}

/// It serves the desktop's project until it is dropped.
struct Server {
    hosted: Arc<Mutex<Hosted>>,
    address: SocketAddr,
}

impl Server {
    fn start(desktop: &Desktop, game_id: &str) -> Self {
        let mut app = GameApplication::new(NoGame);
        app.load_path(desktop.project.path()).unwrap();
        app.start().unwrap();
        let (socket, address) = bind_udp((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let settings = ServerSettings { game_id: game_id.to_owned(), ..ServerSettings::new(Access::Open, address) };
        let clock = WallClock::new();
        let hosted = Arc::new(Mutex::new(Hosted { app, net: NetServer::new(socket, settings, clock.now()), clock }));
        let weak = Arc::downgrade(&hosted);
        drop(Task::spawn("serving", move || {
            while weak.upgrade().map(|hosted| lock(&hosted).tick()).is_some() {
                std::thread::sleep(FIXED_STEP);
            }
        }));
        Self { hosted, address }
    }

    fn get(&self) -> MutexGuard<'_, Hosted> {
        lock(&self.hosted)
    }

    fn connect(&self, desktop: &mut Desktop, flags: &str) {
        let flags = format!("--quality low --connect {} {flags}", self.address);
        desktop.start_unrecorded(stock_player(desktop.project.path(), &flags));
    }

    fn first_view(&self) -> Pose {
        let mut hosted = self.get();
        let world = hosted.world();
        world.view(world.players()[0].id()).unwrap().pose
    }
}

/// How many pixels have the second player's colour, a pink that the starter level lacks.
fn pink_pixels(desktop: &Desktop) -> usize {
    let is_pink = |[red, green, blue]: [u8; 3]| red > green.saturating_add(50) && blue > green.saturating_add(8);
    desktop.picture().pixels().filter(|pixel| is_pink(pixel.0)).count()
}

#[test]
fn a_client_sees_another_player_walks_follows_a_pause_and_is_told_why_it_was_kicked() {
    let mut desktop = Desktop::new();
    let server = Server::start(&desktop, "");
    server.connect(&mut desktop, "--name Ada --latency 100 --loss 5");
    desktop.find_window("^Ada.-.demo");
    desktop.wait_for_title(" ms, Escape frees the mouse)");
    let start = server.first_view();
    assert_eq!(pink_pixels(&desktop), 0);

    let mut hosted = server.get();
    let ada = hosted.net.players()[0].id;
    assert_eq!(hosted.world().player(ada).unwrap().name(), "Ada");
    let eye = Pose::new(start.position + DVec3::new(0.8, 0.0, -2.5), DQuat::from_rotation_y(3.0));
    hosted.world().join(Join::default().eye(eye)).unwrap();
    drop(hosted);
    desktop.wait_for("the other player", |desktop| pink_pixels(desktop) > 50);

    desktop.xdotool("keydown s");
    desktop.wait_for("a walk", |_| server.first_view().position.z > start.position.z + 1.0);
    desktop.xdotool("keyup s");
    server.get().app.pause().unwrap();
    desktop.wait_for_title("(paused");

    let mut hosted = server.get();
    let Hosted { app, net, clock } = &mut *hosted;
    assert!(net.kick(app, ada, "no hats", clock.now()));
    drop(hosted);
    assert!(desktop.expect_exit(1).contains("no hats"));
}

#[test]
fn a_hidden_client_follows_its_script_and_a_shutdown_is_no_failure() {
    let mut desktop = Desktop::new();
    let server = Server::start(&desktop, "");
    fs::write(desktop.path("script"), r#"{"tick": 0, "Look": [0.01, 0]}"#).unwrap();
    server.connect(&mut desktop, "--input script");
    desktop.find_window("JARVIG");
    desktop.wait_for_title("following a script");
    desktop.xdotool("windowunmap --sync WINDOW");
    let before = server.first_view().rotation;
    // This takes more input than can have been on its way.
    desktop.wait_for("a turn", |_| server.first_view().rotation.angle_between(before) > 1.5);

    let mut hosted = server.get();
    let now = hosted.clock.now();
    hosted.net.shut_down("closing time", now);
    drop(hosted);
    assert!(desktop.expect_exit(0).contains("closing time"));
}

#[test]
fn a_frame_that_outlasts_the_servers_patience_does_not_cost_the_connection() {
    let mut desktop = Desktop::new();
    let server = Server::start(&desktop, "");
    fs::write(desktop.path("script"), r#"{"tick": 0, "Look": [0.01, 0]}"#).unwrap();
    server.connect(&mut desktop, "--input script");
    desktop.find_window("JARVIG");
    desktop.wait_for_title("following a script");

    desktop.freeze_display(true);
    // The view turns for as long as there are frames.
    let mut last_turn = (server.first_view().rotation, Instant::now());
    desktop.wait_for("a frame of 11 s", |_| {
        let rotation = server.first_view().rotation;
        if rotation != last_turn.0 {
            last_turn = (rotation, Instant::now());
        }
        last_turn.1.elapsed() > Duration::from_secs(11)
    });
    desktop.freeze_display(false);
    desktop.wait_for("a turn", |_| server.first_view().rotation != last_turn.0);
    assert!(desktop.stop().contains("reconnections=0"));
}

#[test]
fn frames_count_from_joining_and_the_client_says_that_it_leaves_and_another_game_is_refused() {
    let mut desktop = Desktop::new();
    let server = Server::start(&desktop, "");
    server.connect(&mut desktop, "--frames 1 --latency 200");
    let log = desktop.expect_exit(0);
    assert!(log.contains("joined the game") && log.contains("frames=1"), "{log}");
    desktop.wait_for("the player to go", |_| server.get().world().players().is_empty());
    assert_eq!(server.get().net.counters().departures.into_iter().collect::<Vec<_>>(), [("left", 1)]);

    let other = Server::start(&desktop, "chess 2");
    other.connect(&mut desktop, "");
    assert!(desktop.expect_exit(1).contains("chess 2"));
}

#[test]
#[cfg(target_os = "linux")]
fn without_connect_it_has_no_network_socket() {
    let mut desktop = Desktop::new();
    desktop.play("");
    assert_eq!(desktop.udp_sockets(), 0);
    desktop.stop();

    let server = Server::start(&desktop, "");
    server.connect(&mut desktop, "");
    desktop.wait_for("the socket", |desktop| desktop.udp_sockets() == 1);
    desktop.stop();
}
