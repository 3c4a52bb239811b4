//! Runs `git` to register our diff and merge drivers, to read a stopped merge, and to reach files in Git LFS.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::merge::{MERGED_EXTENSIONS, MarkerStyle, Versions};
use crate::format::problem::{Problem, Problems};
use crate::save::path::folder_of;
use crate::save::{self, add_missing_lines};

/// The lines of `.gitattributes` that send our files to our drivers.
pub const ATTRIBUTES: [&str; 3] = [
    "*.jarviglevel text eol=lf diff=jarvig merge=jarvig",
    "*.jarvigassets text eol=lf diff=jarvig merge=jarvig",
    "*.jarvigprefab text eol=lf diff=jarvig merge=jarvig",
];

/// The same drivers for `.git/info/attributes`, which outranks the `diff=lfs merge=lfs` that `git lfs track` writes.
const LOCAL_ATTRIBUTES: [&str; 3] = [
    "*.jarviglevel diff=jarvig merge=jarvig",
    "*.jarvigassets diff=jarvig merge=jarvig",
    "*.jarvigprefab diff=jarvig merge=jarvig",
];

// The stage numbers under which git's index holds the versions of an unmerged file.
const BASE_STAGE: usize = 1;
const OUR_STAGE: usize = 2;
const THEIR_STAGE: usize = 3;

/// A working tree.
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
        Self::containing(Path::new("."))
    }

    fn containing(folder: &Path) -> Result<Self, Problems> {
        let root = git(folder, ["rev-parse", "--show-toplevel"]).map_err(|problems| {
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
            ("merge.jarvig.driver", merge("--git-markers=%L ")),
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

    /// Makes the drivers apply in this clone even to files that are in Git LFS, now or later. It leaves things as they
    /// are if the repository's attributes give some level another merge driver on purpose.
    pub fn outrank_lfs_attributes(&self) -> Result<(), Problems> {
        let ours = MERGED_EXTENSIONS.map(|extension| format!("*.{extension}"));
        let usual = ["merge=jarvig", "merge=lfs", "!merge"].map(|attribute| format!(":(exclude,attr:{attribute})"));
        let listing = ["ls-files", "--"].into_iter().chain(ours.iter().chain(&usual).map(String::as_str));
        if git(&self.root, listing)?.is_empty() {
            add_missing_lines(&self.private_file("info/attributes")?, &LOCAL_ATTRIBUTES)?;
        }
        Ok(())
    }

    /// The files among `paths`, which are relative to the current folder, that are unmerged. With no paths, all.
    pub fn unmerged(&self, paths: &[PathBuf]) -> Result<Vec<Unmerged>, Problems> {
        self.unmerged_in(if paths.is_empty() { &self.root } else { Path::new(".") }, paths)
    }

    /// `None` if the file is merged, or git knows nothing of it.
    pub fn unmerged_file(path: &Path) -> Option<(Self, Unmerged)> {
        let repository = Self::containing(folder_of(path)).ok()?;
        let file = repository.unmerged_in(folder_of(path), &[path.file_name()?.into()]).ok()?.pop()?;
        Some((repository, file))
    }

    /// The tracked levels and catalogs in `folder` with a line that begins a conflict. The paths are relative
    /// to the root.
    pub fn marked_files(&self, folder: &Path) -> Vec<PathBuf> {
        let patterns = MERGED_EXTENSIONS.map(|extension| format!(":(icase)*.{extension}"));
        let options = ["grep", "--full-name", "--no-color", "-alz", "-e", "^<", "--"];
        // It fails if there are none.
        let listing = git(folder, options.into_iter().chain(patterns.iter().map(String::as_str))).unwrap_or_default();
        listing.split(|&byte| byte == 0).filter(|path| !path.is_empty()).map(path_from).collect()
    }

    fn unmerged_in(&self, folder: &Path, paths: &[PathBuf]) -> Result<Vec<Unmerged>, Problems> {
        let options = ["--literal-pathspecs", "ls-files", "--unmerged", "--full-name", "-z", "--"].map(OsStr::new);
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

    /// The three versions as git stores them. A missing one is empty.
    pub fn read_versions(&self, file: &Unmerged) -> Result<Versions<Vec<u8>>, Problems> {
        let read = |name: &String| git(&self.root, ["cat-file", "blob", name]);
        file.objects.as_ref().try_map(|object| object.as_ref().map_or(Ok(Vec::new()), read))
    }

    /// The file that `blob` stands for: itself, or what it points to in Git LFS, which may have to download it.
    pub fn content_of(&self, blob: Vec<u8>, path: &Path) -> Result<Vec<u8>, Problems> {
        if !is_lfs_pointer(&blob) {
            return Ok(blob);
        }
        let mut smudge = Command::new("git");
        smudge.current_dir(&self.root).args(["lfs", "smudge", "--"]).arg(path).env_remove("GIT_LFS_SKIP_SMUDGE");
        run(&mut smudge, &blob).map_err(|problems| {
            let help = "the file is in Git LFS: install git-lfs, and run `git lfs fetch --all`";
            problems.into_iter().map(|problem| problem.with_help(help).in_file(path)).collect()
        })
    }

    /// Stores `content` in Git LFS, and returns its pointer.
    pub fn store_in_lfs(&self, content: &[u8]) -> Result<Vec<u8>, Problems> {
        // Given a path, git-lfs would trust the size of the file that is there now.
        run(Command::new("git").current_dir(&self.root).args(["lfs", "clean"]), content)
    }

    /// How git would write markers into the file at `path`, which now holds `bytes`. A driver is told the `size`.
    pub fn marker_style(&self, path: &Path, size: Option<usize>, bytes: &[u8]) -> MarkerStyle {
        let attribute = || {
            let options = ["check-attr", "conflict-marker-size", "--"].map(OsStr::new);
            let line = git(&self.root, options.into_iter().chain([path.as_os_str()])).ok()?;
            String::from_utf8_lossy(&line).split_whitespace().next_back()?.parse().ok()
        };
        let style = git(&self.root, ["config", "merge.conflictStyle"]).unwrap_or_default();
        let size = size.or_else(attribute).unwrap_or(MarkerStyle::USUAL_SIZE);
        MarkerStyle::new(size, style.trim_ascii_end().ends_with(b"diff3"), bytes)
    }

    /// What git's own merge by lines makes of these versions, with each way of matching lines that it may have used.
    pub fn line_merges(&self, blobs: &Versions<Vec<u8>>) -> impl Iterator<Item = Vec<u8>> {
        let merge = |options: &[&str]| {
            let folder = tempfile::tempdir().ok()?;
            let files = [("ours", &blobs.ours), ("base", &blobs.base), ("theirs", &blobs.theirs)];
            for (name, blob) in files {
                std::fs::write(folder.path().join(name), blob).ok()?;
            }
            let mut command = Command::new("git");
            command.current_dir(&self.root).args(["merge-file", "--stdout"]).args(options);
            // Its status is the number of conflicts.
            Some(command.args(files.map(|(name, _)| folder.path().join(name))).output().ok()?.stdout)
        };
        [&["--diff-algorithm=histogram"][..], &[]].into_iter().filter_map(merge)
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

pub fn is_lfs_pointer(blob: &[u8]) -> bool {
    const LARGEST_POINTER: usize = 1024;
    blob.len() < LARGEST_POINTER && save::is_lfs_pointer(blob)
}

/// Runs git in `folder`, and returns its standard output.
fn git(folder: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, Problems> {
    run(Command::new("git").current_dir(folder).args(arguments), &[])
}

/// The command must read all its `input` before it writes much, or both would wait.
fn run(git: &mut Command, input: &[u8]) -> Result<Vec<u8>, Problems> {
    let child = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let output = child.and_then(|mut child| {
        if let Some(mut stdin) = child.stdin.take() {
            // A command that fails early reads nothing, and its status says so.
            stdin.write_all(input).ok();
        }
        child.wait_with_output()
    });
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
