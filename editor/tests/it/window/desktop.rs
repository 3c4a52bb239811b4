//! The real program on an X server of its own, so that tests fight neither each other nor the user for the pointer.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use egui::{Pos2, Rect};
use image::RgbImage;

use crate::harness::{PATIENCE, Workspace};

pub const SIZE: [u32; 2] = [960, 600];
const NEEDS: &str = "the window tests need Xvfb, xdotool and ImageMagick's import; ./dev test installs them";

/// Killed when dropped, with no chance to tidy up.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Desktop {
    editor: Option<Process>,
    server: Child,
    display: String,
    home: PathBuf,
    pub window: String,
}

impl Drop for Desktop {
    fn drop(&mut self) {
        self.editor = None;
        // Asked politely, the server removes its socket and lock file.
        Command::new("sh").args(["-c", "kill \"$0\"", &self.server.id().to_string()]).status().ok();
        self.server.wait().ok();
    }
}

impl Desktop {
    pub fn new(workspace: &Workspace) -> Self {
        let mut command = Command::new("Xvfb");
        command.args([
            "-displayfd",
            "1",
            "-nolisten",
            "tcp",
            "-noreset",
            "-screen",
            "0",
            &format!("{}x{}x24", SIZE[0], SIZE[1]),
        ]);
        // Bounced light takes long on lavapipe, and only one test is about it.
        std::fs::create_dir_all(workspace.path().join("jarvig")).unwrap();
        std::fs::write(workspace.path().join("jarvig/editor.json"), r#"{"quality": "low"}"#).unwrap();
        let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect(NEEDS);
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
        Self { editor: None, server, display: format!(":{number}"), home: workspace.path(), window: String::new() }
    }

    /// Starts the editor under the validation layer, and waits until it shows the project or its start screen.
    pub fn launch(&mut self, project: Option<&Path>, options: &[&str]) {
        let log = std::fs::File::create(self.home.join("editor.log")).unwrap();
        let mut command = self.command(env!("CARGO_BIN_EXE_jarvig-editor"));
        command
            .args(project)
            .args(options)
            .env("XDG_CONFIG_HOME", &self.home)
            .env("JARVIG_VALIDATE", "1")
            .env_remove("WAYLAND_DISPLAY");
        self.editor = Some(Process(command.env("WINIT_X11_SCALE_FACTOR", "1").stderr(log).spawn().unwrap()));
        let title = if project.is_some() { " - JARVIG" } else { "JARVIG" };
        let search = |desktop: &Self| desktop.output("xdotool", &["search", "--onlyvisible", "--name", title]);
        self.wait_for("the window", |desktop| !search(desktop).is_empty());
        self.window = String::from_utf8(search(self)).unwrap().trim().to_owned();
        self.wait_for("a first frame", |desktop| {
            desktop.picture(Rect::from_min_max(Pos2::ZERO, Pos2::new(1.0, 1.0))).as_raw() != &[0; 3]
        });
        self.xdotool(&format!("windowfocus --sync {}", self.window));
    }

    pub fn kill(&mut self) {
        self.editor = None;
    }

    /// Waits for the editor to end by itself, and checks that it did so cleanly.
    pub fn expect_exit(&mut self) {
        let start = Instant::now();
        let mut editor = self.editor.take().unwrap();
        while editor.0.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(100));
        }
        let log = self.log();
        assert!(editor.0.try_wait().unwrap().is_some_and(|status| status.success()), "{log}");
        assert!(!log.contains("validation") && !log.contains("panicked") && !log.contains("ERROR"), "{log}");
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.home.join("editor.log")).unwrap_or_default()
    }

    pub fn title(&self) -> String {
        String::from_utf8_lossy(&self.output("xdotool", &["getwindowname", &self.window])).into_owned()
    }

    /// The windows whose titles match a regular expression.
    pub fn windows_named(&self, pattern: &str) -> Vec<String> {
        let found = self.output("xdotool", &["search", "--name", pattern]);
        String::from_utf8_lossy(&found).lines().map(str::to_owned).collect()
    }

    pub fn wait_for(&self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        while !is_so(self) {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}. The editor said:\n{}", self.log());
            std::thread::sleep(Duration::from_millis(150));
        }
    }

    pub fn wait_for_log(&self, text: &str) {
        self.wait_for(text, |desktop| desktop.log().contains(text));
    }

    /// Waits until a whole second costs the editor at most one tick of the CPU. A frame on lavapipe costs many.
    pub fn wait_for_rest(&self) {
        let ticks = || {
            let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.editor.as_ref().unwrap().0.id())).unwrap();
            stat.split(' ').skip(13).take(2).map(|field| field.parse::<u64>().unwrap()).sum::<u64>()
        };
        self.wait_for("the editor to rest", |_| {
            let before = ticks();
            std::thread::sleep(Duration::from_secs(1));
            ticks() - before <= 1
        });
    }

    pub fn xdotool(&self, words: &str) {
        let status = self.command("xdotool").args(words.split(' ')).status().expect(NEEDS);
        assert!(status.success(), "xdotool {words}");
    }

    pub fn click(&self, at: Pos2) {
        self.xdotool(&format!("mousemove {:.0} {:.0} click 1", at.x, at.y));
    }

    pub fn drag(&self, from: Pos2, to: Pos2) {
        let step = |share: f32| format!("mousemove {:.0} {:.0}", from.lerp(to, share).x, from.lerp(to, share).y);
        self.xdotool(&format!("{} mousedown 1 {} {} mouseup 1", step(0.0), step(0.5), step(1.0)));
    }

    pub fn picture(&self, rect: Rect) -> RgbImage {
        let crop = format!("{:.0}x{:.0}+{:.0}+{:.0}", rect.width(), rect.height(), rect.left(), rect.top());
        let png = self.output("import", &["-silent", "-window", "root", "-crop", &crop, "png24:-"]);
        image::load_from_memory(&png).expect(NEEDS).into_rgb8()
    }

    fn output(&self, program: &str, arguments: &[&str]) -> Vec<u8> {
        self.command(program).args(arguments).output().expect(NEEDS).stdout
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("DISPLAY", &self.display);
        command
    }
}
