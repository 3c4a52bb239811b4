// Culling leaves packets: runs of up to 16 triangles of one instance in one view. A pixel of the visibility buffer
// is 64 bits: a depth key above the number of a packet and of a triangle in it. An empty pixel is 0.

const uint PACKET_TRIANGLES = 16u;

struct Packet {
    uint instance;
    uint view;
    uint first_triangle;
    uint triangle_count;
};

uvec2 encode_packet(Packet packet) {
    return uvec2(packet.instance | packet.view << 24, packet.first_triangle | (packet.triangle_count - 1u) << 28);
}

Packet decode_packet(uvec2 words) {
    return Packet(words.x & 0xffffffu, words.x >> 24, words.y & 0xfffffffu, (words.y >> 28) + 1u);
}

// Packet numbers depend on thread timing, so they must not break a tie in depth, or the line where two faces cross
// would flicker. Five bits of the entity's slot break it, at the cost of three bits of the depth's mantissa. Parallel
// faces are decided afterwards, by visibility/settle_ties.comp.
uint depth_key(float depth, uint entity_slot) {
    return floatBitsToUint(depth) >> 3 << 5 | (entity_slot & 31u);
}

float key_depth(uint key) {
    return uintBitsToFloat(key >> 5 << 3);
}
