//! What the editor tells a client window: one line of JSON, and then the bytes of the level.
//!
//! Both ends are the same program, so this is no format that has to last.

use std::ffi::OsString;
use std::io::{self, BufRead, Read, Write};
use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::MultiplayerOptions;

/// Paths are `OsString`s, which JSON can hold even if they are not Unicode.
#[derive(Clone, Serialize, Deserialize)]
pub struct Invitation {
    pub server: SocketAddr,
    pub token: Vec<u8>,
    /// Which of the windows it is, from 0.
    pub index: u32,
    pub options: MultiplayerOptions,
    pub project: Option<OsString>,
    /// The file that the level stands in for.
    pub level_path: Option<OsString>,
    pub input: Option<OsString>,
    pub quality: String,
}

impl Invitation {
    pub fn player_name(&self) -> String {
        format!("Player {}", self.index + 1)
    }

    pub(super) fn write(&self, level: &[u8], out: &mut impl Write) -> io::Result<()> {
        out.write_all(&serde_json::to_vec(&(self, level.len()))?)?;
        out.write_all(b"\n")?;
        out.write_all(level)
    }

    pub(super) fn read(input: &mut impl BufRead) -> io::Result<(Self, Vec<u8>)> {
        let mut line = String::new();
        input.read_line(&mut line)?;
        let (invitation, length): (Self, u64) = serde_json::from_str(&line)?;
        let mut level = Vec::new();
        input.take(length).read_to_end(&mut level)?;
        Ok((invitation, level))
    }
}
