//! The file format that caches a model's meshlets between runs.
//!
//! A header holds a signature, a key for the inputs that the meshlets were built from, and a checksum of the rest. Each
//! part follows: its counts, then its arrays in their in-memory layout. The reader validates everything, because
//! these numbers index GPU buffers.
//!
//! Only the renderer reads and writes the cache. The format is in this crate because its fuzzer links only this crate.

use std::io::Read;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::content::geometry::{Meshlet, MeshletMesh, Vertex};

/// "JVCLUST" and a version. It is stored as a number, so a file of the other byte order is not recognised.
const SIGNATURE: u64 = u64::from_le_bytes(*b"JVCLUST1");

// These types are written as they are in memory, so a change to one needs a new version in `SIGNATURE`.
const _: () = assert!(size_of::<Header>() == 32 && size_of::<PartHeader>() == 44);
const _: () = assert!(size_of::<Vertex>() == 32 && size_of::<Meshlet>() == 68);

// A part's flags.
const TWO_SIDED: u32 = 1;
const SECOND_UVS: u32 = 2;

/// The part of a model that uses one material.
#[derive(Clone, Debug, PartialEq)]
pub struct CachedPart {
    /// An index into the model's materials.
    pub material: u32,
    /// Its triangles.
    pub mesh: MeshletMesh,
}

/// Why a cache cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum CacheError {
    /// The file is not a cache, or has another version or byte order.
    #[error("it is not in this version's format")]
    Foreign,
    /// The model or the meshlet builder has changed since the file was written.
    #[error("it was built from another version of the model")]
    Stale,
    /// The content does not match its checksum.
    #[error("its checksum is wrong")]
    Checksum,
    /// The file is truncated, or reading it failed.
    #[error("it is cut off")]
    CutOff,
    /// A number in the file is out of range.
    #[error("it contradicts itself")]
    Inconsistent,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    signature: u64,
    key: [u8; 16],
    checksum: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PartHeader {
    material: u32,
    flags: u32,
    bounds: [Vec3; 2],
    vertices: u32,
    triangles: u32,
    meshlets: u32,
}

/// Encodes a whole cache file. `key` is a hash of everything that the parts were built from.
pub fn encode(parts: &[CachedPart], key: u128) -> Vec<u8> {
    let mut bytes = vec![0; size_of::<Header>()];
    append_parts(&mut bytes, parts);
    let (header, body) = bytes.split_at_mut(size_of::<Header>());
    header.copy_from_slice(bytemuck::bytes_of(&Header {
        signature: SIGNATURE,
        key: key.to_le_bytes(),
        checksum: xxh3_64(body),
    }));
    bytes
}

/// Decodes a whole cache file from memory, as [`read`] does from a stream.
pub fn decode(bytes: &[u8], key: u128) -> Result<Vec<CachedPart>, CacheError> {
    read(bytes, bytes.len() as u64, key)
}

/// Reads a whole file of `length` bytes, which must have been written with `key`, straight into its arrays.
pub fn read(source: impl Read, length: u64, key: u128) -> Result<Vec<CachedPart>, CacheError> {
    let mut reader = CacheReader { source, bytes_left: length, hasher: Xxh3::new() };
    let header = reader.take::<Header>(1)?[0];
    if header.signature != SIGNATURE {
        return Err(CacheError::Foreign);
    }
    if header.key != key.to_le_bytes() {
        return Err(CacheError::Stale);
    }
    reader.hasher.reset();
    let parts = reader.parts()?;
    if reader.hasher.digest() == header.checksum { Ok(parts) } else { Err(CacheError::Checksum) }
}

/// Encodes the parts alone, without the file's header.
pub fn encode_parts(parts: &[CachedPart]) -> Vec<u8> {
    let mut bytes = Vec::new();
    append_parts(&mut bytes, parts);
    bytes
}

/// Decodes the parts alone, without the file's header. The fuzzer starts here, since it cannot guess a checksum.
pub fn decode_parts(bytes: &[u8]) -> Result<Vec<CachedPart>, CacheError> {
    CacheReader { source: bytes, bytes_left: bytes.len() as u64, hasher: Xxh3::new() }.parts()
}

fn append_parts(bytes: &mut Vec<u8>, parts: &[CachedPart]) {
    for CachedPart { material, mesh } in parts {
        let header = PartHeader {
            material: *material,
            flags: (u32::from(mesh.two_sided) * TWO_SIDED) | (u32::from(!mesh.second_uvs.is_empty()) * SECOND_UVS),
            bounds: [mesh.bounds_min, mesh.bounds_max],
            vertices: mesh.vertices.len() as u32,
            triangles: mesh.triangles.len() as u32,
            meshlets: mesh.meshlets.len() as u32,
        };
        bytes.extend_from_slice(bytemuck::bytes_of(&header));
        bytes.extend_from_slice(bytemuck::cast_slice(&mesh.vertices));
        bytes.extend_from_slice(bytemuck::cast_slice(&mesh.second_uvs));
        bytes.extend_from_slice(bytemuck::cast_slice(&mesh.triangles));
        bytes.extend_from_slice(bytemuck::cast_slice(&mesh.meshlets));
    }
}

struct CacheReader<R> {
    source: R,
    bytes_left: u64,
    hasher: Xxh3,
}

impl<R: Read> CacheReader<R> {
    fn parts(&mut self) -> Result<Vec<CachedPart>, CacheError> {
        let mut parts = Vec::new();
        while self.bytes_left > 0 {
            let header = self.take::<PartHeader>(1)?[0];
            let mesh = MeshletMesh {
                vertices: self.take(header.vertices)?,
                second_uvs: self.take(if header.flags & SECOND_UVS == 0 { 0 } else { header.vertices })?,
                triangles: self.take(header.triangles)?,
                meshlets: self.take(header.meshlets)?,
                bounds_min: header.bounds[0],
                bounds_max: header.bounds[1],
                two_sided: header.flags & TWO_SIDED != 0,
            };
            if header.flags & !(TWO_SIDED | SECOND_UVS) != 0 || !is_valid_mesh(&mesh) {
                return Err(CacheError::Inconsistent);
            }
            parts.push(CachedPart { material: header.material, mesh });
        }
        Ok(parts)
    }

    /// Reads `count` values. The count is checked against the remaining length before anything is allocated.
    fn take<T: Pod>(&mut self, count: u32) -> Result<Vec<T>, CacheError> {
        let length = u64::from(count) * size_of::<T>() as u64;
        self.bytes_left = self.bytes_left.checked_sub(length).ok_or(CacheError::CutOff)?;
        let mut values = vec![T::zeroed(); count as usize];
        self.source.read_exact(bytemuck::cast_slice_mut(&mut values)).map_err(|_| CacheError::CutOff)?;
        self.hasher.update(bytemuck::cast_slice(&values));
        Ok(values)
    }
}

fn is_valid_mesh(mesh: &MeshletMesh) -> bool {
    let is_valid_vertex = |vertex: &Vertex| {
        let position = Vec3::from(vertex.position);
        let in_bounds = (position.cmpge(mesh.bounds_min) & position.cmple(mesh.bounds_max)).all();
        in_bounds && vertex.uv.iter().all(|part| part.is_finite())
    };
    let highest_index = mesh.triangles.as_flattened().iter().max();
    mesh.bounds_min.is_finite()
        && mesh.bounds_max.is_finite()
        && mesh.vertices.iter().all(is_valid_vertex)
        && mesh.second_uvs.as_flattened().iter().all(|part| part.is_finite())
        && highest_index.is_some_and(|&index| (index as usize) < mesh.vertices.len())
        && mesh.meshlets.iter().all(is_valid_meshlet)
        && meshlets_cover_triangles(&mesh.meshlets, mesh.triangles.len())
}

/// Whether the meshlets cover the triangles in order with no gaps, and their LOD levels start at 0 and skip none.
fn meshlets_cover_triangles(meshlets: &[Meshlet], triangle_count: usize) -> bool {
    let (Some(first), Some(last)) = (meshlets.first(), meshlets.last()) else {
        // Only a mesh that would fit in one meshlet may have none.
        return triangle_count <= Meshlet::MAX_TRIANGLES;
    };
    let follows = |(before, after): (&Meshlet, &Meshlet)| {
        before.triangles().end == after.triangles().start
            && after.level.checked_sub(before.level).is_some_and(|step| step <= 1)
    };
    first.first_triangle == 0
        && first.level == 0
        && meshlets.iter().zip(&meshlets[1..]).all(follows)
        && last.triangles().end == triangle_count
}

fn is_valid_meshlet(meshlet: &Meshlet) -> bool {
    let spheres = [meshlet.bounds, meshlet.lod_bounds, meshlet.parent_bounds];
    spheres.iter().all(|sphere| sphere.iter().all(|part| part.is_finite()) && sphere[3] >= 0.0)
        && (0.0..f32::INFINITY).contains(&meshlet.error)
        && meshlet.parent_error >= meshlet.error
        && (1..=Meshlet::MAX_TRIANGLES).contains(&(meshlet.triangle_count as usize))
}
