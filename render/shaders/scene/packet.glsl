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

// A depth key is the depth without the last three bits of its mantissa, above five bits that say how far off that may
// be: by less than 2 to their power, in steps of the key's depth.
uint depth_key(float depth, float relative_error) {
    uint steps = uint(min(relative_error, 0.03) * exp2(21.0));
    return floatBitsToUint(depth) >> 3 << 5 | uint(findMSB(steps) + 1);
}

// Whether either may be the nearer. Nothing is tied with an empty pixel.
bool are_tied(uint key, uint other) {
    return uint(abs(int(key >> 5) - int(other >> 5))) <= 1u << max(key & 31u, other & 31u);
}

float key_depth(uint key) {
    return uintBitsToFloat(key >> 5 << 3);
}
