//! Asking git itself: registering our drivers, and reading the three versions of a file in a stopped merge.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::format::problem::{Problem, Problems};

/// The lines of `.gitattributes` that send our files to our drivers.
pub const ATTRIBUTES: [&str; 2] =
    ["*.jarviglevel text eol=lf diff=jarvig merge=jarvig", "*.jarvigassets text eol=lf diff=jarvig merge=jarvig"];

/// The working tree that holds the current folder.
pub struct Repository {
    pub root: PathBuf,
}

/// A file that git could not merge.
pub struct Unmerged {
    /// From the root of the working tree.
    pub path: PathBuf,
    /// The object names of the base, ours and theirs, where each has the file.
    pub stages: [Option<String>; 3],
}

impl Repository {
    pub fn current() -> Result<Self, Problems> {
        let root = git(Path::new("."), ["rev-parse", "--show-toplevel"]).map_err(|problems| {
            let advised =
                |problem: Problem| problem.with_help("this needs git, and a repository; `git init` makes one");
            problems.into_iter().map(advised).collect::<Problems>()
        })?;
        Ok(Self { root: path_from(root.strip_suffix(b"\n").unwrap_or(&root)) })
    }

    /// Writes the repository's own configuration, which a clone does not carry.
    pub fn register_drivers(&self, program: &Path) -> Result<(), Problems> {
        let program = shell_word(program)?;
        // Git expands `%` in a driver, and quotes the path itself.
        let merge = |more| format!("{} merge {more}--git-path=%P %O %A %B", program.replace('%', "%%"));
        let settings = [
            ("merge.jarvig.name", "JARVIG levels and catalogs, by entity and field".to_owned()),
            ("merge.jarvig.driver", merge("")),
            ("merge.jarvig.recursive", "jarvig-ancestors".to_owned()),
            ("merge.jarvig-ancestors.name", "JARVIG levels and catalogs, between common ancestors".to_owned()),
            ("merge.jarvig-ancestors.driver", merge("--git-ancestors ")),
            ("diff.jarvig.command", format!("{program} git-diff --")),
        ];
        settings.iter().try_for_each(|(key, value)| git(&self.root, ["config", "--local", key, value]).map(drop))
    }

    /// The unmerged files among `paths`, which are relative to the current folder. With no paths, all of them.
    pub fn unmerged(&self, paths: &[PathBuf]) -> Result<Vec<Unmerged>, Problems> {
        let options = ["--literal-pathspecs", "ls-files", "--unmerged", "--full-name", "-z", "--"].map(OsStr::new);
        let folder = if paths.is_empty() { &self.root } else { Path::new(".") };
        let listing = git(folder, options.into_iter().chain(paths.iter().map(|path| path.as_os_str())))?;
        let mut files: Vec<Unmerged> = Vec::new();
        for (object, stage, path) in listing.split(|&byte| byte == 0).filter_map(index_entry) {
            if files.last().is_none_or(|last| last.path != path) {
                files.push(Unmerged { path, stages: Default::default() });
            }
            if let Some(slot) = files.last_mut().and_then(|file| file.stages.get_mut(stage)) {
                *slot = Some(object);
            }
        }
        Ok(files)
    }

    pub fn read_object(&self, name: &str) -> Result<Vec<u8>, Problems> {
        git(&self.root, ["cat-file", "blob", name])
    }

    /// A place inside `.git`, where nothing is ever committed.
    pub fn private_file(&self, name: &str) -> Result<PathBuf, Problems> {
        let path = git(&self.root, ["rev-parse", "--git-path", name])?;
        Ok(self.root.join(path_from(path.trim_ascii_end())))
    }
}

/// Reads `MODE OBJECT STAGE\tPATH`, and counts the stages from 0.
fn index_entry(entry: &[u8]) -> Option<(String, usize, PathBuf)> {
    let tab = memchr::memchr(b'\t', entry)?;
    let mut words = str::from_utf8(&entry[..tab]).ok()?.split(' ').skip(1);
    let (object, stage) = (words.next()?, words.next()?.parse::<usize>().ok()?);
    Some((object.to_owned(), stage.checked_sub(1)?, path_from(&entry[tab + 1..])))
}

fn git(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, Problems> {
    let output = (Command::new("git").current_dir(folder).args(arguments).stdin(Stdio::null()).output())
        .map_err(|error| Problem::error(format!("git could not be run: {error}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    Err(Problem::error(format!("git says: {}", message.lines().next().unwrap_or("it failed"))).into())
}

/// Git runs drivers through `sh`, on Windows too.
fn shell_word(program: &Path) -> Result<String, Problems> {
    let not_text = || Problem::error("this program's path is not valid Unicode").in_file(program);
    Ok(format!("'{}'", program.to_str().ok_or_else(not_text)?.replace('\'', r"'\''")))
}

#[cfg(unix)]
fn path_from(bytes: &[u8]) -> PathBuf {
    <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

/// Git for Windows prints UTF-8.
#[cfg(not(unix))]
fn path_from(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}
