// Writing a sample. The nearest wins by an atomic maximum, so the order of writes does not matter.
#include "visibility/triangle.glsl"

layout(binding = auto, std430) buffer VisibilityPixels { uint64_t target_pixels[]; };
layout(binding = auto, r32ui) uniform uimage2D depth_target;

uint64_t visibility_word(float depth, uint entity_slot, uint triangle) {
    return packUint2x32(uvec2(triangle, depth_key(depth, entity_slot)));
}

// What lies before the near plane is clipped, except by a sun's map, which must still hold its shadow.
float nearest_kept_depth(uint view) {
    return DEPTH_ONLY && is_orthographic(view) ? 1e30 : 1.0;
}

void write_sample(ivec2 pixel, float depth, float nearest_kept, uint entity_slot, uint triangle) {
    if (depth > 1e-30 && depth <= nearest_kept) {
        if (DEPTH_ONLY) {
            imageAtomicMax(depth_target, pixel, floatBitsToUint(min(depth, 1.0)));
        } else {
            atomicMax(target_pixels[pixel.y * batch.target_size.x + pixel.x], visibility_word(depth, entity_slot, triangle));
        }
    }
}
