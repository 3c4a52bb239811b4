//! The size limits of files and levels. A file or an edit that exceeds one is refused with an error.

/// The largest file that is read, in bytes.
pub const FILE_BYTES: u64 = 2 << 30;
/// The most entities in one level or world.
pub const ENTITIES: usize = 2_000_000;
/// The deepest nesting of JSON arrays and objects.
pub const JSON_DEPTH: u32 = 64;
/// The most segments, and the most rings, of a builtin sphere.
pub const SPHERE_DIVISIONS: u32 = 1024;
/// The most cells along one side of a terrain.
pub const TERRAIN_CELLS: u32 = 2048;
