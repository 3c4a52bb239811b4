//! The URIs of a model's buffers and images. A URI must embed its data, or name a file that the model may reach.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::error::GltfError;
use super::spelling::{self, Ambiguous};
use crate::content::project::project_folder_above;
use crate::save::is_lfs_pointer;
use crate::save::path::has_extension;

/// In bytes. The error message of `open_regular_file` repeats this limit.
const LARGEST_FILE: u64 = 4 << 30;
const DATA_SCHEME: &str = "data:";
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// What kits call the folder of images that their models share. "Images" and "Pictures" are where people keep photos.
const TEXTURE_FOLDERS: [&str; 4] = ["textures", "texture", "tex", "materials"];
const IMAGE_EXTENSIONS: [&str; 5] = ["png", "jpg", "jpeg", "webp", "ktx2"];

pub(super) enum Uri<'a> {
    /// A data URI: the text after `data:`.
    Embedded(&'a str),
    /// A path relative to the model's folder, as the disk spells it. Any `..` are at its start.
    SideFile(PathBuf),
}

impl<'a> Uri<'a> {
    pub fn is_embedded(text: &str) -> bool {
        text.get(..DATA_SCHEME.len()).is_some_and(|scheme| scheme.eq_ignore_ascii_case(DATA_SCHEME))
    }

    /// Refuses a URI that leads, by its spelling or through a link, where a model in `folder` may not reach.
    pub fn parse(text: &'a str, folder: &Path) -> Result<Self, GltfError> {
        if Self::is_embedded(text) {
            return Ok(Self::Embedded(&text[DATA_SCHEME.len()..]));
        }
        let escapes = || {
            let help = "Move that file into the model's folder, or copy the whole kit into the project's Content \
                        folder and import the model there, or export a single .glb";
            GltfError::new(format!("the URI \"{text}\" leaves the model's folder"), help)
        };
        // Hidden files are refused, because side files are copied into the project and then committed.
        let hidden = || {
            let help = "Rename that file or folder, or export a single .glb";
            GltfError::new(format!("the URI \"{text}\" names something hidden"), help)
        };
        let decoded = percent_decode_str(text).decode_utf8_lossy();
        if decoded.contains(':') || decoded.starts_with(['/', '\\']) {
            return Err(escapes());
        }
        let mut climbs = 0;
        let mut names = PathBuf::new();
        for segment in decoded.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." if names.pop() => {}
                ".." => climbs += 1,
                name if name.starts_with('.') => return Err(hidden()),
                name => names.push(name),
            }
        }
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let start = folder.ancestors().nth(climbs).ok_or_else(escapes)?;
        // With two spellings to choose from, the file counts as missing, and reading it says why.
        let names = spelling::on_disk(start, &names).unwrap_or(names);
        let target = start.join(&names);
        let real = target.canonicalize().unwrap_or(target);
        let below = within_reach(&folder, &real).ok_or_else(escapes)?;
        if below.iter().any(|name| name.as_encoded_bytes().starts_with(b".")) {
            return Err(hidden());
        }
        Ok(Self::SideFile(std::iter::repeat_n(Component::ParentDir, climbs).chain(names.components()).collect()))
    }

    pub fn read(&self, folder: &Path) -> Result<Vec<u8>, GltfError> {
        match self {
            Self::Embedded(data) => decode_data(data),
            Self::SideFile(relative) => match read_regular_file(&folder.join(relative)) {
                Ok(bytes) if is_lfs_pointer(&bytes) => Err(lfs_pointer(relative)),
                Ok(bytes) => Ok(bytes),
                Err(error) => Err(match spelling::on_disk(folder, relative) {
                    Ok(_) => unreadable(relative, &error),
                    Err(Ambiguous([one, other])) => {
                        let (wanted, one, other) = (relative.display(), one.display(), other.display());
                        let cause = format!("\"{wanted}\" could mean \"{one}\" or \"{other}\"");
                        GltfError::new(cause, "Rename the one that it means, so that it is spelled as in the URI")
                    }
                }),
            },
        }
    }
}

/// If a model in `folder` may use `file`, returns the part of its path below the folder that allows it. Both paths are
/// canonical.
///
/// Models come from strangers, and an import copies what they name into a project that is then shared. So a model
/// reaches only its own folder, the project that it lies in, and the images in its kit's folder of textures.
fn within_reach<'a>(folder: &Path, file: &'a Path) -> Option<&'a Path> {
    within_kit(folder, file).or_else(|| file.strip_prefix(project_folder_above(&folder.join("model"))?).ok())
}

/// As [`within_reach`], leaving out the project.
pub(super) fn within_kit<'a>(folder: &Path, file: &'a Path) -> Option<&'a Path> {
    let in_kit = || {
        let kit = folder.parent().filter(|kit| kit.parent().is_some() && !is_home(kit))?;
        let below = file.strip_prefix(kit).ok()?;
        let top = below.iter().next()?;
        let is_texture = TEXTURE_FOLDERS.iter().any(|name| top.eq_ignore_ascii_case(name))
            && IMAGE_EXTENSIONS.iter().any(|extension| has_extension(file, extension));
        is_texture.then_some(below)
    };
    file.strip_prefix(folder).ok().or_else(in_kit)
}

/// Whether a canonical path is that of the user's home folder.
pub(super) fn is_home(folder: &Path) -> bool {
    dirs::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == folder)
}

/// `data` is the text of a data URI after `data:`.
fn decode_data(data: &str) -> Result<Vec<u8>, GltfError> {
    let (kind, text) = data.split_once(',').ok_or_else(|| GltfError::malformed("its data URI has no data"))?;
    let mut bytes: Cow<[u8]> = percent_decode_str(text).into();
    if !kind.rsplit(';').next().is_some_and(|last| last.trim().eq_ignore_ascii_case("base64")) {
        return Ok(bytes.into_owned());
    }
    let decoded = BASE64.decode(&bytes).or_else(|_| {
        bytes.to_mut().retain(|byte| !byte.is_ascii_whitespace());
        BASE64.decode(&bytes)
    });
    decoded.map_err(|error| GltfError::malformed(format!("its data URI is damaged ({error})")))
}

pub(super) fn unreadable(side_file: &Path, error: &io::Error) -> GltfError {
    let help = "Put that file back beside the model, or export a single .glb";
    match error.kind() {
        io::ErrorKind::NotFound => GltfError::new(format!("\"{}\" is missing", side_file.display()), help),
        _ => GltfError::new(format!("\"{}\" cannot be read ({error})", side_file.display()), help),
    }
}

pub(super) fn lfs_pointer(side_file: &Path) -> GltfError {
    GltfError::new(format!("\"{}\" is a Git LFS pointer", side_file.display()), "Run `git lfs pull` to fetch it")
}

/// Opens a regular file, and returns it with its length. Pipes and devices are refused, because reading one might never
/// end.
pub(super) fn open_regular_file(path: &Path) -> io::Result<(fs::File, u64)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > LARGEST_FILE {
        return Err(io::Error::other("it is larger than 4 GiB"));
    }
    Ok((fs::File::open(path)?, metadata.len()))
}

pub(super) fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_regular_file(path)?.0.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Enough of the start of a regular file to tell its kind, and its length.
pub(super) fn read_start(path: &Path) -> io::Result<(Vec<u8>, u64)> {
    let (file, length) = open_regular_file(path)?;
    let mut start = Vec::new();
    file.take(64).read_to_end(&mut start)?;
    Ok((start, length))
}
