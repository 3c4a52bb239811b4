//! `jarvig bots`, against a server in the test's own process.

use std::process::Child;
use std::time::Duration;

use jarvig_core::glam::DVec3;
use jarvig_core::internal::network::{Access, Key, NetServer, ServerSettings, WallClock, bind_udp};
use jarvig_core::{FIXED_STEP, GameApplication, Level, NoGame};

use super::{JARVIG, Ran, Sandbox, create, piped};

struct Served {
    sandbox: Sandbox,
    application: GameApplication<NoGame>,
    server: NetServer,
    address: String,
    clock: WallClock,
    bots: Option<Child>,
}

impl Served {
    /// Its key is in the file `key`.
    fn new() -> Self {
        let (sandbox, clock, key) = (Sandbox::new(), WallClock::new(), Key::random());
        key.write_new(&sandbox.root.join("key")).unwrap();
        let mut application = GameApplication::new(NoGame);
        application.load(Level::open(&sandbox.root).unwrap()).unwrap();
        application.start().unwrap();
        let (socket, address) = bind_udp("127.0.0.1:0".parse().unwrap()).unwrap();
        let server = NetServer::new(socket, ServerSettings::new(Access::Key(key), address), clock.now());
        Self { sandbox, application, server, address: address.to_string(), clock, bots: None }
    }

    fn start_bots(&mut self, flags: &str) {
        let arguments = ["bots", ".", "--json", "--connect", &self.address].into_iter().chain(flags.split(' '));
        self.bots = Some(piped(&mut self.sandbox.command(JARVIG, &arguments.collect::<Vec<_>>())));
    }

    #[track_caller]
    fn serve_until(&mut self, mut condition: impl FnMut(&mut Self) -> bool) {
        let deadline = self.clock.now() + Duration::from_secs(120);
        while !condition(self) {
            assert!(self.clock.now() < deadline, "not within two minutes");
            self.server.receive(&mut self.application, self.clock.now());
            self.server.feed_input(&mut self.application);
            self.application.tick(FIXED_STEP);
            self.server.send(&mut self.application, self.clock.now());
            std::thread::sleep(FIXED_STEP);
        }
    }

    fn report(&mut self) -> Ran {
        self.serve_until(|served| served.bots.as_mut().unwrap().try_wait().unwrap().is_some());
        Ran::of(self.bots.take().unwrap())
    }

    #[cfg(unix)]
    fn interrupt_bots(&mut self) -> Ran {
        let process = nix::unistd::Pid::from_raw(self.bots.as_ref().unwrap().id() as i32);
        nix::sys::signal::kill(process, nix::sys::signal::Signal::SIGINT).unwrap();
        self.report()
    }

    fn positions(&self) -> Vec<DVec3> {
        let world = self.application.world().unwrap();
        world.players().iter().filter_map(|player| Some(world.entity(player.pawn()?)?.pose().position)).collect()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        if let Some(mut bots) = self.bots.take() {
            bots.kill().and_then(|()| bots.wait()).ok();
        }
    }
}

#[cfg(unix)]
#[test]
fn they_join_with_their_own_tokens_wander_and_leave_at_ctrl_c() {
    let mut served = Served::new();
    served.start_bots("--count 3 --key key --latency 100");
    served.serve_until(|served| served.positions().len() == 3);
    let starts = served.positions();
    served.serve_until(|served| served.positions().iter().zip(&starts).all(|(now, then)| now.distance(*then) > 4.0));
    let mut names: Vec<_> = served.server.players().into_iter().map(|player| player.name).collect();
    names.sort();
    assert_eq!(names, ["Bot 1", "Bot 2", "Bot 3"]);

    let report = served.interrupt_bots().exits(0).json();
    assert!(report["connected"] == 3 && report["joins"] == 3 && report["dropped"] == 0, "{report}");
    let number = |pointer| report.pointer(pointer).unwrap().as_f64().unwrap();
    assert!(number("/bytes_down_per_second") > 0.0 && number("/snapshots_per_second") > 0.0);
    // The handshake alone is two round trips.
    assert!(200.0 < number("/join_ms/median") && number("/join_ms/median") <= number("/join_ms/longest"));
    served.serve_until(|served| served.server.players().is_empty());
    assert_eq!(served.server.counters().departures, [("left", 3)].into());
}

#[cfg(unix)]
#[test]
fn with_rejoin_they_come_and_go() {
    let mut served = Served::new();
    let entities = served.application.world().unwrap().entity_count();
    served.start_bots("--count 2 --key key --rejoin 0.1");
    served.serve_until(|served| served.server.counters().joins >= 12);
    let report = served.interrupt_bots().exits(0).json();
    assert!(report["connected"] == 2 && report["joins"].as_u64().unwrap() >= 10, "{report}");
    served.serve_until(|served| served.application.world().unwrap().entity_count() == entities);
}

#[test]
fn they_stop_by_themselves_and_say_why_they_failed() {
    let mut served = Served::new();
    served.start_bots("--count 2 --seconds 0.3");
    let report = served.report().exits(1).says("2 failures: no answer").says("need --key").json();
    assert!(report["connected"] == 0 && report["dropped"] == 0 && report["join_ms"]["median"].is_null(), "{report}");

    served.start_bots("--key key");
    served.serve_until(|served| served.positions().len() == 1);
    let start = served.positions()[0];
    served.serve_until(|served| (served.positions()[0] - start).with_y(0.0).length() > 1.0);
    let player = served.server.players()[0].id;
    served.server.kick(&mut served.application, player, "too lively", served.clock.now());
    let report = served.report().exits(1).json();
    assert!(report["connected"] == 1 && report["dropped"] == 1, "{report}");
    assert_eq!(report["failures"]["you were kicked: too lively"], 1);

    served.sandbox.edit(&[create("Another Crate")]);
    served.start_bots("--key key");
    served.report().exits(1).says("the server has a different level");
}

#[test]
fn numbers_out_of_range_are_wrong_usage() {
    let served = Served::new();
    for flag in ["--count=0", "--count=993", "--seconds=nan", "--seconds=-1", "--loss=101", "--latency=1e30"] {
        served.sandbox.jarvig(&["bots", ".", "--connect", &served.address, flag]).exits(2);
    }
}
