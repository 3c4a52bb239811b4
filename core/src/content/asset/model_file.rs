//! A glTF file in memory, with its buffers.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use foldhash::HashMap;
use glam::DAffine3;
use gltf::json::root::Get;
use gltf::json::{Buffer, Index, Root, buffer};
use xxhash_rust::xxh3::Xxh3;

use super::budget::ModelLimits;
use super::error::{AssetError, GltfError};
use super::expansions::Expansions;
use super::meshopt::Compression;
use super::uri::{Uri, read_regular_file};
use super::{ModelMaterials, ModelPart, container, material_reader};
use crate::save::path::folder_of;

/// A `.gltf` or `.glb` whose buffers have been read. Its geometry and materials are decoded on request.
///
/// The gltf crate parses the document. Every reference in it is checked here as it is followed,
/// because that crate's validation and readers panic on some damaged files.
pub struct ModelFile {
    path: PathBuf,
    pub(super) bytes: Vec<u8>,
    pub(super) root: Root,
    buffers: Vec<BufferData>,
    /// The buffers and images that are files of their own, relative to the model's folder.
    pub(super) side_files: BTreeSet<PathBuf>,
    pub(super) limits: ModelLimits,
    pub(super) expansions: Expansions,
}

enum BufferData {
    InFile(Range<usize>),
    Separate(Vec<u8>),
    /// The same file as the earlier buffer with this index.
    SameAs(usize),
}

impl ModelFile {
    /// Reads the file and its buffers.
    pub fn open(path: &Path) -> Result<Self, AssetError> {
        let bytes = read_regular_file(path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => AssetError::new(path, "the file is missing", "Check the path"),
            _ => AssetError::new(
                path,
                format!("the file cannot be read ({error})"),
                "Give a readable .glb or .gltf file",
            ),
        })?;
        Self::from_bytes(path, bytes)
    }

    /// Reads `bytes` as the content of the file at `path`.
    pub fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self, AssetError> {
        let (root, binary) = container::parse(&bytes).map_err(|error| error.in_file(path))?;
        let limits = ModelLimits::default();
        let mut file = Self {
            path: path.to_owned(),
            bytes,
            expansions: Expansions::new(&root, limits.decoded_bytes),
            root,
            buffers: Vec::new(),
            side_files: BTreeSet::new(),
            limits,
        };
        file.load_buffers(binary).map_err(|error| error.in_file(path))?;
        Ok(file)
    }

    /// The same file, to be read under other limits.
    pub fn with_limits(self, limits: ModelLimits) -> Self {
        Self { limits, expansions: Expansions::new(&self.root, limits.decoded_bytes), ..self }
    }

    /// The triangles of the default scene, with node transforms applied: one part for each material in use.
    pub fn parts(&self) -> Result<Vec<ModelPart>, AssetError> {
        self.parts_of(None, DAffine3::IDENTITY)
    }

    /// The materials and their images. A texture that cannot be used gives a warning, not an error.
    pub fn materials(&self) -> ModelMaterials {
        material_reader::read(self)
    }

    /// A hash of everything that [`Self::parts`] depends on.
    pub fn geometry_hash(&self) -> u128 {
        let mut hasher = Xxh3::new();
        hasher.update(&self.bytes);
        for buffer in &self.buffers {
            if let BufferData::Separate(bytes) = buffer {
                hasher.update(bytes);
            }
        }
        hasher.digest128()
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// The object that `index` refers to; `kind` names its type in the error.
    pub(super) fn get<T>(&self, index: Index<T>, kind: impl fmt::Display) -> Result<&T, GltfError>
    where
        Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| GltfError::malformed(format!("{kind} {index} does not exist")))
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub(super) fn view(&self, index: Index<buffer::View>) -> Result<(&[u8], Option<usize>), GltfError> {
        let view = self.get(index, "buffer view")?;
        let stored = |buffer: Index<Buffer>, start, length| {
            self.get(buffer, "buffer")?;
            slice(self.content(&self.buffers[buffer.value()]), start, length)
                .ok_or_else(|| GltfError::malformed(format!("buffer view {index} reaches past the end of its buffer")))
        };
        let within = |error: GltfError| error.within(format_args!("buffer view {index}"));
        let bytes = match Compression::of(view).map_err(within)? {
            Some(packed) => {
                let stream = stored(packed.buffer, packed.byte_offset, packed.byte_length)?;
                self.expansions.view(index, |budget| packed.expand(stream, budget)).map_err(within)?
            }
            None => stored(view.buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)?,
        };
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// The size of all buffers together.
    pub(super) fn buffer_bytes(&self) -> usize {
        let distinct = self.buffers.iter().filter(|buffer| !matches!(buffer, BufferData::SameAs(_)));
        distinct.map(|buffer| self.content(buffer).len()).sum()
    }

    fn content<'a>(&'a self, buffer: &'a BufferData) -> &'a [u8] {
        match buffer {
            BufferData::InFile(range) => &self.bytes[range.clone()],
            BufferData::Separate(bytes) => bytes,
            BufferData::SameAs(first) => self.content(&self.buffers[*first]),
        }
    }

    /// Checks every URI, lists the side files and reads the buffers. `binary` is a `.glb`'s chunk, for buffer 0 only.
    fn load_buffers(&mut self, mut binary: Option<Range<usize>>) -> Result<(), GltfError> {
        let buffer_uris = self.root.buffers.iter().enumerate().map(|(index, buffer)| ("buffer", index, &buffer.uri));
        let image_uris = self.root.images.iter().enumerate().map(|(index, image)| ("image", index, &image.uri));
        for (kind, index, uri) in buffer_uris.chain(image_uris) {
            let Some(uri) = uri else { continue };
            let uri = Uri::parse(uri, self.folder()).map_err(|error| error.within(format_args!("{kind} {index}")))?;
            if let Uri::SideFile(relative) = uri {
                self.side_files.insert(relative);
            }
        }
        let mut files = HashMap::default();
        for (index, buffer) in self.root.buffers.iter().enumerate() {
            let data = self.read_buffer(buffer, binary.take(), &mut files);
            self.buffers.push(data.map_err(|error| error.within(format_args!("buffer {index}")))?);
        }
        Ok(())
    }

    /// Reads the next buffer. `files` has the index of the first buffer that named each file.
    fn read_buffer(
        &self,
        buffer: &Buffer,
        binary: Option<Range<usize>>,
        files: &mut HashMap<PathBuf, usize>,
    ) -> Result<BufferData, GltfError> {
        let (data, what) = match (&buffer.uri, binary) {
            (Some(text), _) => match &Uri::parse(text, self.folder())? {
                uri @ Uri::Embedded(_) => (BufferData::Separate(uri.read(self.folder())?), "its data".to_owned()),
                uri @ Uri::SideFile(path) => match *files.entry(path.clone()).or_insert(self.buffers.len()) {
                    first if first < self.buffers.len() => (BufferData::SameAs(first), format!("\"{text}\"")),
                    _ => (BufferData::Separate(uri.read(self.folder())?), format!("\"{text}\"")),
                },
            },
            (None, Some(range)) => (BufferData::InFile(range), "the binary chunk".to_owned()),
            // An optional extension's placeholder; a view into it is refused when it is used.
            (None, None) if buffer.extensions.is_some() => return Ok(BufferData::InFile(0..0)),
            (None, None) => return Err(GltfError::malformed("its data is missing: it has no URI and no binary chunk")),
        };
        match self.content(&data).len() {
            length if (length as u64) < buffer.byte_length.0 => {
                Err(GltfError::cut_off(&what, length, buffer.byte_length.0))
            }
            _ => Ok(data),
        }
    }
}

/// `length` bytes from `start`, if they are all there.
pub(super) fn slice(bytes: &[u8], start: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(start).ok()?..)?.get(..usize::try_from(length).ok()?)
}
