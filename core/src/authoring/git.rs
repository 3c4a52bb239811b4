//! Runs `git` to register our diff and merge drivers, and to read the three versions of a file in a stopped merge.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::merge::Versions;
use crate::format::problem::{Problem, Problems};

/// The lines of `.gitattributes` that send our files to our drivers.
pub const ATTRIBUTES: [&str; 2] =
    ["*.jarviglevel text eol=lf diff=jarvig merge=jarvig", "*.jarvigassets text eol=lf diff=jarvig merge=jarvig"];

// The stage numbers under which git's index holds the versions of an unmerged file.
const BASE_STAGE: usize = 1;
const OUR_STAGE: usize = 2;
const THEIR_STAGE: usize = 3;

/// The working tree that holds the current folder.
pub struct Repository {
    pub root: PathBuf,
}

/// A file that git could not merge.
pub struct Unmerged {
    /// Relative to the root of the working tree.
    pub path: PathBuf,
    /// The object name of each version in git's index, or `None` where that version lacks the file.
    pub objects: Versions<Option<String>>,
}

impl Repository {
    pub fn current() -> Result<Self, Problems> {
        let root = git(Path::new("."), ["rev-parse", "--show-toplevel"]).map_err(|problems| {
            let add_help =
                |problem: Problem| problem.with_help("this needs git, and a repository; `git init` makes one");
            problems.into_iter().map(add_help).collect::<Problems>()
        })?;
        Ok(Self { root: path_from(root.strip_suffix(b"\n").unwrap_or(&root)) })
    }

    /// Registers `program` as the diff and merge driver in the repository's local configuration, which is not cloned.
    pub fn register_drivers(&self, program: &Path) -> Result<(), Problems> {
        let program = shell_quoted(program)?;
        // Git expands `%` in a driver, and quotes the path itself.
        let merge = |flags| format!("{} merge {flags}--git-path=%P %O %A %B", program.replace('%', "%%"));
        let settings = [
            ("merge.jarvig.name", "JARVIG levels and catalogs, by entity and field".to_owned()),
            ("merge.jarvig.driver", merge("")),
            ("merge.jarvig.recursive", "jarvig-ancestors".to_owned()),
            ("merge.jarvig-ancestors.name", "JARVIG levels and catalogs, between common ancestors".to_owned()),
            ("merge.jarvig-ancestors.driver", merge("--git-ancestors ")),
            ("diff.jarvig.command", format!("{program} git-diff --")),
        ];
        for (key, value) in &settings {
            git(&self.root, ["config", "--local", key, value])?;
        }
        Ok(())
    }

    /// The unmerged files among `paths`, which are relative to the current folder. With no paths, all of them.
    pub fn unmerged(&self, paths: &[PathBuf]) -> Result<Vec<Unmerged>, Problems> {
        let options = ["--literal-pathspecs", "ls-files", "--unmerged", "--full-name", "-z", "--"].map(OsStr::new);
        let folder = if paths.is_empty() { &self.root } else { Path::new(".") };
        let listing = git(folder, options.into_iter().chain(paths.iter().map(|path| path.as_os_str())))?;
        let mut files: Vec<Unmerged> = Vec::new();
        for IndexEntry { object, stage, path } in listing.split(|&byte| byte == 0).filter_map(IndexEntry::parse) {
            if files.last().is_none_or(|last| last.path != path) {
                files.push(Unmerged { path, objects: Versions::default() });
            }
            let objects = &mut files.last_mut().expect("the entry's file is in the list").objects;
            match stage {
                BASE_STAGE => objects.base = Some(object),
                OUR_STAGE => objects.ours = Some(object),
                THEIR_STAGE => objects.theirs = Some(object),
                _ => {}
            }
        }
        Ok(files)
    }

    pub fn read_object(&self, name: &str) -> Result<Vec<u8>, Problems> {
        git(&self.root, ["cat-file", "blob", name])
    }

    /// The path of a file inside `.git`, where nothing is ever committed.
    pub fn private_file(&self, name: &str) -> Result<PathBuf, Problems> {
        let path = git(&self.root, ["rev-parse", "--git-path", name])?;
        Ok(self.root.join(path_from(path.trim_ascii_end())))
    }
}

/// One line of `git ls-files --unmerged`.
struct IndexEntry {
    object: String,
    stage: usize,
    path: PathBuf,
}

impl IndexEntry {
    /// Reads `MODE OBJECT STAGE\tPATH`.
    fn parse(line: &[u8]) -> Option<Self> {
        let tab = memchr::memchr(b'\t', line)?;
        let mut words = str::from_utf8(&line[..tab]).ok()?.split(' ').skip(1);
        let object = words.next()?.to_owned();
        // Stage 0 is a file that is merged.
        let stage = words.next()?.parse().ok().filter(|&stage| stage >= BASE_STAGE)?;
        Some(Self { object, stage, path: path_from(&line[tab + 1..]) })
    }
}

/// Runs git in `folder`, and returns its standard output.
fn git(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, Problems> {
    let output = Command::new("git").current_dir(folder).args(arguments).stdin(Stdio::null()).output();
    let output = output.map_err(|error| Problem::error(format!("git could not be run: {error}")))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let message = String::from_utf8_lossy(&output.stderr);
    Err(Problem::error(format!("git says: {}", message.lines().next().unwrap_or("it failed"))).into())
}

/// Git runs drivers through `sh`, on Windows too.
fn shell_quoted(program: &Path) -> Result<String, Problems> {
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
