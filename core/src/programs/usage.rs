//! Parses a program's arguments, with error messages that are safe to print on a terminal.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::time::Duration;

use crate::format::text::printable_path;
use crate::game::network::transport::parse_address;

/// A year, which no sum with an `Instant` overflows.
const MOST_SECONDS: f64 = 365.0 * 86_400.0;

/// The name and the version that a game's own build of a program goes by. What is not set stays JARVIG's.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProgramName {
    /// For `--help`, `--version` and usage errors.
    pub name: Option<&'static str>,
    /// For `--version`.
    pub version: Option<&'static str>,
}

impl ProgramName {
    /// On wrong usage, `--help` or `--version`, prints clap's message and returns the exit status as the error.
    pub fn parse_arguments<T: clap::Parser>(
        self,
        arguments: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<T, ExitCode> {
        let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
        self.parse(arguments.iter().cloned()).map_err(|usage| {
            // clap echoes a wrong argument unescaped, and a shell's `*` can turn any file's name into an argument. So
            // the message comes from parsing the escaped arguments.
            let printable = arguments.iter().map(|argument| printable_path(argument.as_ref()).into());
            let usage = self.parse::<T>(printable).err().unwrap_or(usage);
            usage.print().ok();
            ExitCode::from(usage.exit_code() as u8)
        })
    }

    /// Prints a printable `message` as clap prints its own, and returns the exit status for wrong usage.
    pub(crate) fn usage_error<T: clap::Parser>(self, message: &str) -> ExitCode {
        let usage = self.command::<T>().error(clap::error::ErrorKind::ValueValidation, message);
        usage.print().ok();
        ExitCode::from(usage.exit_code() as u8)
    }

    fn command<T: clap::Parser>(self) -> clap::Command {
        let mut command = T::command();
        if let Some(name) = self.name {
            command = command.name(name).bin_name(name);
        }
        if let Some(version) = self.version {
            command = command.version(version);
        }
        command
    }

    fn parse<T: clap::Parser>(self, arguments: impl Iterator<Item = OsString>) -> Result<T, clap::Error> {
        let mut command = self.command::<T>();
        let matches = command.try_get_matches_from_mut(arguments)?;
        T::from_arg_matches(&matches).map_err(|error| error.format(&mut command))
    }
}

/// As [`ProgramName::parse_arguments`], for a program under JARVIG's own name.
pub fn parse_arguments<T: clap::Parser>(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<T, ExitCode> {
    ProgramName::default().parse_arguments(arguments)
}

/// Parses an argument such as `1920x1080`.
pub fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height above 0, such as 1920x1080")
}

/// Parses an address that a client can send to.
pub fn parse_server(text: &str) -> Result<SocketAddr, String> {
    let address = parse_address(text)?;
    if address.port() == 0 {
        return Err("no server has the port 0; its log says which port it got".to_owned());
    }
    Ok(address)
}

/// Parses a number of seconds, from `least` up to a year.
pub(crate) fn parse_seconds(text: &str, least: f64) -> Result<Duration, String> {
    let seconds = parse_number(text, least..=MOST_SECONDS, "s").map(Duration::from_secs_f64);
    seconds.ok_or_else(|| format!("expected a number of seconds, from {least} up to a year"))
}

/// Parses a number of milliseconds, up to `most`.
pub(crate) fn parse_milliseconds(text: &str, most: f64) -> Result<Duration, String> {
    let time = parse_number(text, 0.0..=most, "ms").map(|milliseconds| Duration::from_secs_f64(milliseconds / 1000.0));
    time.ok_or_else(|| format!("expected a number of milliseconds, from 0 to {most}"))
}

/// Parses an argument such as `5` or `5%`, to a number from 0 to 100.
pub fn parse_percent(text: &str) -> Result<f64, &'static str> {
    parse_number(text, 0.0..=100.0, "%").ok_or("expected a percentage from 0 to 100, such as 5")
}

/// The unit can be left out.
fn parse_number(text: &str, range: RangeInclusive<f64>, unit: &str) -> Option<f64> {
    let text = text.trim();
    let number = text.strip_suffix(unit).unwrap_or(text).trim_end().parse().ok();
    // Minus zero is in every range that has zero.
    number.filter(|number| range.contains(number)).map(f64::abs)
}
