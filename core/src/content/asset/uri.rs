//! The URIs of a model's buffers and images. A URI must embed its data, or name a file inside the model's folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::error::GltfError;

/// In bytes. The error message of `read_regular_file` repeats this limit.
const LARGEST_FILE: u64 = 4 << 30;
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub(super) enum Uri<'a> {
    /// A data URI: the text after `data:`.
    Embedded(&'a str),
    /// A path relative to the model's folder.
    SideFile(PathBuf),
}

impl<'a> Uri<'a> {
    /// Refuses a URI that leads out of `folder`, by its spelling or through a link.
    pub fn parse(text: &'a str, folder: &Path) -> Result<Self, GltfError> {
        if let Some(data) = text.strip_prefix("data:") {
            return Ok(Self::Embedded(data));
        }
        let escapes = || {
            let help = "Move that file into the model's folder and name it by a relative path, or export a single .glb";
            GltfError::new(format!("the URI \"{text}\" leaves the model's folder"), help)
        };
        let decoded = percent_encoding::percent_decode_str(text).decode_utf8_lossy();
        if decoded.contains(':') || decoded.starts_with(['/', '\\']) {
            return Err(escapes());
        }
        let mut relative = PathBuf::new();
        for segment in decoded.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." if relative.pop() => {}
                ".." => return Err(escapes()),
                // Hidden files are refused, because side files are copied into the project and then committed.
                name if name.starts_with('.') => {
                    let help = "Rename that file or folder, or export a single .glb";
                    return Err(GltfError::new(format!("the URI \"{text}\" names something hidden"), help));
                }
                name => relative.push(name),
            }
        }
        match (folder.join(&relative).canonicalize(), folder.canonicalize()) {
            (Ok(real), Ok(real_folder)) if !real.starts_with(&real_folder) => Err(escapes()),
            _ => Ok(Self::SideFile(relative)),
        }
    }

    pub fn read(&self, folder: &Path) -> Result<Vec<u8>, GltfError> {
        match self {
            Self::Embedded(data) => {
                let (_, text) =
                    data.split_once(";base64,").ok_or_else(|| GltfError::malformed("its data URI is not base64"))?;
                BASE64.decode(text).map_err(|error| GltfError::malformed(format!("its data URI is damaged ({error})")))
            }
            Self::SideFile(relative) => read_regular_file(&folder.join(relative)).map_err(|error| {
                let help = "Put that file back beside the model, or export a single .glb";
                match error.kind() {
                    io::ErrorKind::NotFound => GltfError::new(format!("\"{}\" is missing", relative.display()), help),
                    _ => GltfError::new(format!("\"{}\" cannot be read ({error})", relative.display()), help),
                }
            }),
        }
    }
}

/// Reads a regular file. Pipes and devices are refused, because reading one might never end.
pub(super) fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > LARGEST_FILE {
        return Err(io::Error::other("it is larger than 4 GiB"));
    }
    fs::read(path)
}
