//! Reading a program's arguments.

use std::ffi::OsString;
use std::process::ExitCode;

use crate::format::text::printable_path;

/// On wrong usage, `--help` or `--version`, prints what is due and gives the status to exit with.
pub fn parse_arguments<T: clap::Parser>(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<T, ExitCode> {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    T::try_parse_from(&arguments).map_err(|usage| {
        // clap repeats a wrong argument as it is, and a shell's `*` can make one of any file's name.
        let printable = arguments.iter().map(|argument| printable_path(argument.as_ref()));
        let usage = T::try_parse_from(printable).err().unwrap_or(usage);
        usage.print().ok();
        ExitCode::from(usage.exit_code() as u8)
    })
}
