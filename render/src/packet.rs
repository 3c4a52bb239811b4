//! The limits of a packet: a run of triangles of one instance in one view. Culling writes packets and the rasterisers
//! read them. `shaders/scene/packet.glsl` has the encoding.

/// The most triangles in one packet.
pub(crate) const PACKET_TRIANGLES: u32 = 16;
/// A packet has 24 bits for its instance.
pub(crate) const MAX_INSTANCES: usize = 1 << 24;
/// A packet has 28 bits for the address of its first triangle.
pub(crate) const ADDRESSABLE_TEXELS: u32 = 1 << 28;
