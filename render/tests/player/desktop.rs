//! A player on an X server of its own, so that tests fight neither each other nor the user for the pointer.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use jarvig_core::serde_json::{self, Value};
use jarvig_core::{Input, Project};
use tempfile::TempDir;

pub const SCREEN: [u32; 2] = [400, 300];
pub const WINDOW: [u32; 2] = [160, 120];
const PATIENCE: Duration = Duration::from_secs(180);
const NEEDS: &str = "the window tests need Xvfb, xdotool and ImageMagick's import; ./dev test installs them";

/// An X server with no window manager, and a new project.
pub struct Desktop {
    pub project: Project,
    pub window: String,
    player: Option<Child>,
    server: Child,
    display: String,
    folder: TempDir,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        if let Some(player) = &mut self.player {
            player.kill().ok();
            player.wait().ok();
        }
        self.freeze_display(false);
        // Asked politely, the server removes its socket and lock file.
        terminate(&self.server);
        self.server.wait().ok();
    }
}

fn terminate(process: &Child) {
    signal(process, "TERM");
}

fn signal(process: &Child, name: &str) {
    Command::new("sh").args(["-c", "kill -s \"$0\" \"$1\"", name, &process.id().to_string()]).status().ok();
}

impl Desktop {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Project::create(folder.path().join("demo")).unwrap();
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0"]);
        command.arg(format!("{}x{}x24", SCREEN[0], SCREEN[1]));
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(NEEDS);
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
        Self { project, window: String::new(), player: None, server, display: format!(":{number}"), folder }
    }

    /// A path outside the project.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Starts a player under the validation layer, in a small window. It records its run in `run.jarvigreplay`.
    pub fn start(&mut self, mut player: Command) {
        player.args(["--record", "run.jarvigreplay", "--saves", "saves"]);
        self.start_unrecorded(player);
    }

    pub fn start_unrecorded(&mut self, mut player: Command) {
        player.args(["--size", &format!("{}x{}", WINDOW[0], WINDOW[1])]).current_dir(self.folder.path());
        player.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env("JARVIG_VALIDATE", "1");
        self.player = Some(player.stderr(File::create(self.path("log")).unwrap()).spawn().unwrap());
    }

    /// Plays the project with `jarvig-player`, and waits until the game runs.
    pub fn play(&mut self, flags: &str) {
        // Bounced light takes long on lavapipe, and these tests are not about it.
        self.start(stock_player(self.project.folder(), &format!("--quality low {flags}")));
        self.wait_for_steps(1);
        self.find_window("JARVIG");
    }

    /// Waits for a window whose title matches a regular expression, which can have no space.
    pub fn find_window(&mut self, pattern: &str) {
        let search = |desktop: &Self| desktop.output("xdotool", &format!("search --name {pattern}"));
        self.wait_for("the window", |desktop| !search(desktop).is_empty());
        self.window = search(self);
    }

    /// How many UDP sockets the player has open.
    pub fn udp_sockets(&self) -> usize {
        let process = PathBuf::from(format!("/proc/{}", self.player.as_ref().unwrap().id()));
        let tables = ["net/udp", "net/udp6"].map(|table| fs::read_to_string(process.join(table)).unwrap_or_default());
        let inodes = tables.iter().flat_map(|table| table.lines()).filter_map(|row| row.split_whitespace().nth(9));
        let sockets: Vec<PathBuf> = inodes.map(|inode| format!("socket:[{inode}]").into()).collect();
        let open = fs::read_dir(process.join("fd")).unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
        open.filter(|target| sockets.contains(target)).count()
    }

    /// Waits for the player to end by itself with this status, and returns its log.
    pub fn expect_exit(&mut self, status: i32) -> String {
        let start = Instant::now();
        let player = self.player.as_mut().unwrap();
        while player.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(50));
        }
        let ended = player.try_wait().unwrap();
        let log = self.log();
        assert_eq!(ended.and_then(|ended| ended.code()), Some(status), "{log}");
        assert!(!log.contains("validation"), "{log}");
        assert!(status != 0 || !(log.contains("ERROR") || log.contains("panicked")), "{log}");
        log
    }

    /// Sends SIGTERM, and checks that the player ends cleanly.
    pub fn stop(&mut self) -> String {
        terminate(self.player.as_ref().unwrap());
        self.expect_exit(0)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap_or_default()
    }

    /// The recording's lines of this action so far.
    fn recorded(&self, action: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.path("run.jarvigreplay")).unwrap_or_default();
        let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line["action"] == action).collect()
    }

    pub fn steps(&self) -> usize {
        self.recorded("step").len()
    }

    /// Each input that the game has been given, in order.
    pub fn inputs(&self) -> Vec<Input> {
        self.recorded("input").into_iter().map(|line| serde_json::from_value(line["input"].clone()).unwrap()).collect()
    }

    pub fn wait_for(&self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}. The player said:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub fn wait_for_steps(&self, count: usize) {
        let goal = self.steps() + count;
        self.wait_for("steps", |desktop| desktop.steps() >= goal);
    }

    pub fn wait_for_input(&self, input: &Input) {
        self.wait_for(&format!("{input:?}"), |desktop| desktop.inputs().last() == Some(input));
    }

    pub fn wait_for_title(&self, part: &str) {
        self.wait_for(part, |it| it.output("xdotool", &format!("getwindowname {}", it.window)).contains(part));
    }

    /// Waits until a whole second costs the player at most one tick of the CPU. A frame on lavapipe costs many.
    pub fn wait_for_rest(&self) {
        let ticks = || {
            let stat = fs::read_to_string(format!("/proc/{}/stat", self.player.as_ref().unwrap().id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum::<u64>()
        };
        self.wait_for("the player to rest", |_| {
            let before = ticks();
            std::thread::sleep(Duration::from_secs(1));
            ticks() - before <= 1
        });
    }

    /// `WINDOW` stands for the player's window.
    pub fn xdotool(&self, words: &str) {
        let status = self.command("xdotool", &words.replace("WINDOW", &self.window)).status().expect(NEEDS);
        assert!(status.success(), "xdotool {words}");
    }

    /// While the X server is frozen, the player's frame cannot end.
    pub fn freeze_display(&self, is_frozen: bool) {
        signal(&self.server, if is_frozen { "STOP" } else { "CONT" });
    }

    /// Takes the focus from the player.
    pub fn focus_the_root(&self) {
        self.xdotool(&format!("windowfocus {}", self.output("xdotool", "search --maxdepth 0 --name .*")));
    }

    pub fn is_pointer_in_window(&self) -> bool {
        self.output("xdotool", "getmouselocation").ends_with(&format!("window:{}", self.window))
    }

    /// The whole screen, which is black outside the window.
    pub fn picture(&self) -> RgbImage {
        let png = self.command("import", "-silent -window root png24:-").output().expect(NEEDS).stdout;
        image::load_from_memory(&png).expect(NEEDS).into_rgb8()
    }

    fn output(&self, program: &str, words: &str) -> String {
        String::from_utf8_lossy(&self.command(program, words).output().expect(NEEDS).stdout).trim().to_owned()
    }

    fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display).args(words.split(' '));
        command
    }
}

pub fn stock_player(path: &Path, flags: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jarvig-player"));
    command.arg(path).args(flags.split_whitespace());
    command
}
