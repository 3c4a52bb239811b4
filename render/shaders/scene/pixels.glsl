// Reading the visibility buffer.
#include "scene/packet.glsl"

layout(binding = auto) uniform usamplerBuffer visibility_pixels;
layout(binding = auto) uniform usamplerBuffer visibility_layers;
layout(binding = auto) uniform usamplerBuffer visibility_packets;
// Not a uniform block, since a shader may have only three; see gpu/pipeline.rs.
layout(binding = auto, std430) readonly restrict buffer VisibilityTarget {
    ivec2 size;
    // How many of the blended layers exist; 0 if the world has nothing blended.
    uint layers;
} visibility_target;
// Read once, before any loop. Inside one, lavapipe gives 0 to the threads that have left it, and recomputes from that
// the values that they took with them.
ivec2 target_size = visibility_target.size;
uint target_layer_count = visibility_target.layers;

const uint BLEND_LAYERS = 4u;

int pixel_index(ivec2 pixel) {
    ivec2 inside = clamp(pixel, ivec2(0), target_size - 1);
    return inside.y * target_size.x + inside.x;
}

// x is the triangle and y the depth key, which is 0 for the sky.
uvec2 visible_at(ivec2 pixel) {
    return texelFetch(visibility_pixels, pixel_index(pixel)).xy;
}

uvec2 blended_at(ivec2 pixel, uint layer) {
    uint layers = target_layer_count;
    bool exists = layer < layers;
    uvec2 found = texelFetch(visibility_layers, exists ? pixel_index(pixel) * int(layers) + int(layer) : 0).xy;
    return exists ? found : uvec2(0u);
}

// The nearest surface, blended or not.
uvec2 nearest_at(ivec2 pixel) {
    uvec2 blended = blended_at(pixel, 0u);
    return blended.y != 0u ? blended : visible_at(pixel);
}

Packet packet_of(uvec2 visible) {
    return decode_packet(texelFetch(visibility_packets, int(visible.x / PACKET_TRIANGLES)).xy);
}

uint triangle_of(uvec2 visible) {
    return packet_of(visible).first_triangle + visible.x % PACKET_TRIANGLES;
}

float depth_at(ivec2 pixel) {
    return key_depth(visible_at(pixel).y);
}
