//! The editor's end of a client window.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};

use jarvig_core::LevelDocument;
use jarvig_core::internal::task::Task;
use tracing::Level;

use super::{CLIENT_VARIABLE, Invitation};
use crate::log::{Log, LogEntry};

/// A longer line of a client's log is split.
const LONGEST_LINE: u64 = 4096;

/// The editor's program, with the arguments that it was started with.
#[derive(Clone, Debug)]
pub struct ClientProgram {
    pub path: PathBuf,
    pub arguments: Vec<OsString>,
}

impl ClientProgram {
    pub fn of_this_process() -> Option<Self> {
        // This is still the running program after a build has replaced its file.
        let running = Some(PathBuf::from("/proc/self/exe")).filter(|path| path.exists());
        let path = running.or_else(|| std::env::current_exe().ok())?;
        Some(Self { path, arguments: std::env::args_os().skip(1).collect() })
    }
}

/// A level, which the first client that needs it writes out, away from the editor's thread.
#[derive(Clone)]
pub struct LevelBytes(Arc<(LevelDocument, OnceLock<Vec<u8>>)>);

impl LevelBytes {
    pub fn new(document: LevelDocument) -> Self {
        Self(Arc::new((document, OnceLock::new())))
    }

    fn get(&self) -> &[u8] {
        let (document, bytes) = &*self.0;
        bytes.get_or_init(|| document.to_bytes())
    }
}

/// Dropping it closes the window.
pub struct ClientProcess {
    pub name: String,
    /// The thread that has the process's standard input keeps it open for as long as this exists.
    _keep_open: Sender<()>,
    outcome: Option<Task<Result<(), String>>>,
}

impl ClientProcess {
    pub fn start(program: &ClientProgram, invitation: Invitation, level: LevelBytes, log: Log) -> io::Result<Self> {
        let mut command = Command::new(&program.path);
        command.args(&program.arguments).env(CLIENT_VARIABLE, "1").stdin(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        if let Some(name) = std::env::args_os().next() {
            // The desktop finds a window's icon by this name.
            std::os::unix::process::CommandExt::arg0(&mut command, name);
        }
        #[cfg(windows)]
        if !io::IsTerminal::is_terminal(&io::stderr()) {
            // With no console of ours to share, Windows would open one for each client.
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
        }
        let mut child = command.spawn()?;
        let name = invitation.player_name();

        let (keep_open, closed) = channel();
        let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        // Whatever goes wrong here, the process says so or ends, and that is reported.
        drop(Task::spawn("sending a client its level", move || {
            if invitation.write(level.get(), &mut input).is_ok() {
                drop(level);
                closed.recv().ok();
            }
        }));
        let prefix = name.clone();
        let outcome = Task::spawn("following a client", move || follow(child, &prefix, &log));
        Ok(Self { name, _keep_open: keep_open, outcome: Some(outcome) })
    }

    /// Once the process has ended: nothing if its window was closed, or else why it failed.
    pub fn take_outcome(&mut self) -> Option<Result<(), String>> {
        Some(Task::take_finished(&mut self.outcome)?.unwrap_or_else(|error| Err(error.to_string())))
    }
}

/// Copies the process's log into the editor's, until it ends.
fn follow(mut child: Child, name: &str, log: &Log) -> Result<(), String> {
    let mut last_error = None;
    if let Some(mut output) = child.stderr.take().map(BufReader::new) {
        let mut line = Vec::new();
        while output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
            let whole = String::from_utf8_lossy(&line);
            let (level, text) = split_level(whole.trim());
            if level == Level::ERROR {
                last_error = Some(text.to_owned());
            }
            if !text.is_empty() {
                log.add(LogEntry::new(level, format!("{name}: {text}")));
            }
            line.clear();
        }
    }
    match child.wait() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(last_error.unwrap_or_else(|| format!("it ended with {status}"))),
        Err(error) => Err(error.to_string()),
    }
}

/// A line is from the log, or a problem as a command prints it, or something else.
fn split_level(line: &str) -> (Level, &str) {
    let prefixes =
        [("ERROR ", Level::ERROR), ("error: ", Level::ERROR), ("WARN ", Level::WARN), ("INFO ", Level::INFO)];
    let known = prefixes.into_iter().find_map(|(prefix, level)| Some((level, line.strip_prefix(prefix)?)));
    known.unwrap_or((Level::INFO, line))
}
