//! The secret that a server shares with whoever issues its tokens.

use std::fmt;
use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::Path;

use renetcode::{NETCODE_KEY_BYTES, generate_random_bytes};

use super::secret_file;
use crate::format::problem::{Problem, Problems};
use crate::format::text::printable_path;

pub(super) const KEY_DIGITS: usize = 2 * NETCODE_KEY_BYTES;
const HEADING: &str = "# A JARVIG server key. Keep it secret: whoever has it can let anyone in.";
const HELP: &str = "`jarvig token --new-key FILE` makes a key";

/// A server's private key. `Debug` shows nothing of it.
#[derive(Clone)]
pub struct Key(pub(super) [u8; NETCODE_KEY_BYTES]);

/// Who may connect to a server.
#[derive(Clone, Debug)]
pub enum Access {
    /// Anyone.
    Open,
    /// Those with a token that was issued with this key.
    Key(Key),
}

impl Access {
    pub(super) fn key(&self) -> &Key {
        match self {
            Self::Open => &Key::OPEN,
            Self::Key(key) => key,
        }
    }
}

impl Key {
    /// The key of every open server.
    pub(super) const OPEN: Self = Self([0; NETCODE_KEY_BYTES]);

    /// A new key, from the operating system's source of randomness.
    pub fn random() -> Self {
        Self(generate_random_bytes())
    }

    /// Reads a key file, and logs its [`exposure`](Self::exposure) as a warning.
    pub fn read(path: &Path) -> Result<Self, Problems> {
        let key = Self::parse(&secret_file::read(path)?).map_err(|problems| problems.in_file(path))?;
        if let Some(warning) = Self::exposure(path) {
            tracing::warn!(file = printable_path(path), help = warning.help, "{}", warning.message);
        }
        Ok(key)
    }

    /// Reads the text of a key file: 64 hexadecimal digits.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        let refuse = |message: String| Problems::from(Problem::error(message).with_help(HELP));
        let digits = secret_file::digits(bytes, "key", "a hexadecimal digit", |it| it.is_ascii_hexdigit());
        let digits: Vec<u32> = digits.map_err(refuse)?.chars().filter_map(|it| it.to_digit(16)).collect();
        if digits.len() != KEY_DIGITS {
            let message = format!("a key has {KEY_DIGITS} hexadecimal digits, and this has {}", digits.len());
            return Err(refuse(message));
        }
        let key = std::array::from_fn(|index| (digits[2 * index] << 4 | digits[2 * index + 1]) as u8);
        if key == Self::OPEN.0 {
            return Err(refuse("a key of zeros would let anyone in".to_owned()));
        }
        Ok(Self(key))
    }

    /// Writes a key file that only its owner can read. It never replaces a file, or follows a link.
    pub fn write_new(&self, path: &Path) -> Result<(), Problems> {
        let refuse = |cause: std::io::Error| {
            let problem = match cause.kind() {
                ErrorKind::AlreadyExists => Problem::error("the file exists, and a key never replaces one")
                    .with_help("choose another name, or delete the file first"),
                _ => Problem::error(format!("cannot write the key: {cause}")),
            };
            Problems::from(problem.in_file(path))
        };
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(path).map_err(refuse)?;
        let digits: String = self.0.iter().map(|byte| format!("{byte:02x}")).collect();
        let written = file.write_all(format!("{HEADING}\n{digits}\n").as_bytes()).and_then(|()| file.sync_all());
        if written.is_err() {
            // Half a key would stand in the way of the next attempt.
            let _ = fs::remove_file(path);
        }
        written.map_err(refuse)
    }

    /// A warning, if every user of the machine can read or change this key file.
    ///
    /// Its group may read it, since that is how Kubernetes gives a secret to a process that is not root.
    pub fn exposure(path: &Path) -> Option<Problem> {
        let help = "run `chmod 600` on it; in Kubernetes, mount the secret with `defaultMode: 0440` and an `fsGroup`";
        let warning = Problem::warning("every user of this machine can read or change the key file");
        is_open_to_all(path).then(|| warning.with_help(help).in_file(path))
    }
}

#[cfg(unix)]
fn is_open_to_all(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o006 != 0)
}

/// A file on Windows has the access rules of its folder.
#[cfg(not(unix))]
fn is_open_to_all(_: &Path) -> bool {
    false
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Key(..)")
    }
}
