//! The server as an operator meets it: signals, pipes, `--metrics`, `--listen` and Agones. All is on loopback.

mod agones;
mod listening;
mod metrics;
mod output;
mod stopping;

use std::fs::File;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use jarvig_core::serde_json::{self, Value};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{SERVER, Sandbox};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);
const ANY_PORT: &str = "127.0.0.1:0";

#[track_caller]
fn until<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A server's process, which is killed when this is dropped. Its answers and its log go to files, in JSON.
struct Served {
    child: Child,
    folder: tempfile::TempDir,
    /// Its working folder.
    root: PathBuf,
}

impl Sandbox {
    /// `game` is one of [`games`](super::games), or empty for `jarvig-server`.
    fn served(&self, game: &str, arguments: &[&str]) -> Served {
        self.served_with(game, arguments, |_| {})
    }

    fn served_with(&self, game: &str, arguments: &[&str], adjust: impl FnOnce(&mut Command)) -> Served {
        let arguments = [arguments, &["--json", "--log-json"]].concat();
        let mut command =
            if game.is_empty() { self.command(SERVER, &arguments) } else { self.game_command(game, &arguments) };
        let folder = tempfile::tempdir().unwrap();
        let [out, err] = ["out", "err"].map(|name| File::create(folder.path().join(name)).unwrap());
        adjust(command.stdin(Stdio::piped()).stdout(out).stderr(err));
        for file in ["hanging", "wake"] {
            std::fs::remove_file(self.root.join(file)).ok();
        }
        Served { child: command.spawn().unwrap(), folder, root: self.root.clone() }
    }
}

impl Served {
    fn text(&self, stream: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.folder.path().join(stream)).unwrap()).into_owned()
    }

    fn answers(&self) -> Vec<Value> {
        json_lines(&self.text("out"))
    }

    fn tell(&self, lines: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{lines}").unwrap();
    }

    #[track_caller]
    fn ask(&self, line: &str) -> Value {
        let answered = self.answers().len();
        self.tell(line);
        until(&format!("the answer to `{line}`"), || self.answers().into_iter().nth(answered))
    }

    /// Waits for a line of the log whose message has this text.
    #[track_caller]
    fn logs(&self, text: &str) -> Value {
        let has_text = |line: &Value| line["message"].as_str().is_some_and(|message| message.contains(text));
        until(text, || json_lines(&self.text("err")).into_iter().find(has_text))
    }

    #[track_caller]
    fn address_in_log(&self, text: &str) -> SocketAddr {
        self.logs(text)["address"].as_str().unwrap().parse().unwrap()
    }

    #[track_caller]
    fn wait_for_hang(&self) {
        until("the game to hang", || self.root.join("hanging").exists().then_some(()));
    }

    fn wake(&self) {
        std::fs::write(self.root.join("wake"), "").unwrap();
    }

    fn terminate(&self) {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGTERM).unwrap();
    }

    /// Waits for the process to end with this status, and returns its last line.
    #[track_caller]
    fn exits(&mut self, status: i32) -> Value {
        let ended = until("the server to exit", || self.child.try_wait().unwrap());
        assert_eq!(ended.code(), Some(status), "{}", self.text("err"));
        self.answers().pop().unwrap_or_default()
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            let log = self.text("err");
            eprintln!("the server's log:\n{}", log.chars().take(8000).collect::<String>());
        }
    }
}

/// It leaves out the test runner's own lines, and one that is still being written.
fn json_lines(text: &str) -> Vec<Value> {
    let whole = text.split_inclusive('\n').filter(|line| line.starts_with('{') && line.ends_with('\n'));
    whole.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Sends these bytes, and returns all that comes back.
fn exchange(address: SocketAddr, request: &[u8]) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

/// The status and the body.
fn get(address: SocketAddr, path: &str) -> (u16, String) {
    let response = exchange(address, format!("GET {path} HTTP/1.1\r\nHost: test\r\n\r\n").as_bytes());
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head[9..12].parse().unwrap(), body.trim_end().to_owned())
}

/// The value of one series of `/metrics`.
fn metric(address: SocketAddr, series: &str) -> Option<f64> {
    get(address, "/metrics").1.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}
