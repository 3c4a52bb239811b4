//! Parses a program's arguments, with error messages that are safe to print on a terminal.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::format::text::printable_path;

/// On wrong usage, `--help` or `--version`, prints clap's message and returns the exit status as the error.
pub fn parse_arguments<T: clap::Parser>(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<T, ExitCode> {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    T::try_parse_from(&arguments).map_err(|usage| {
        // clap echoes a wrong argument unescaped, and a shell's `*` can turn any file's name into an argument. So the
        // message comes from parsing the escaped arguments.
        let printable = arguments.iter().map(|argument| printable_path(argument.as_ref()));
        let usage = T::try_parse_from(printable).err().unwrap_or(usage);
        usage.print().ok();
        ExitCode::from(usage.exit_code() as u8)
    })
}
