// Writing a sample. The nearest wins by an atomic maximum, so the order of writes does not matter.
#include "visibility/triangle.glsl"

layout(binding = auto, std430) buffer VisibilityPixels { uint64_t target_pixels[]; };
layout(binding = auto, r32ui) uniform uimage2D depth_target;
// For settle_ties.comp: a pixel's x and y, and the triangle that lost it.
layout(binding = auto, std430) writeonly buffer Ties { uvec2 ties[]; };

uvec2 visibility_word(float depth, uint entity_slot, uint triangle) {
    return uvec2(triangle, depth_key(depth, entity_slot));
}

// What lies before the near plane is clipped, except by a sun's map, which must still hold its shadow.
float nearest_kept_depth(uint view) {
    return DEPTH_ONLY && is_orthographic(view) ? 1e30 : 1.0;
}

// Returns what the pixel held, or 0 if the sample is clipped.
uvec2 write_sample(ivec2 pixel, float depth, float nearest_kept, uvec2 word) {
    uvec2 found = uvec2(0u);
    if (depth > 1e-30 && depth <= nearest_kept) {
        if (DEPTH_ONLY) {
            imageAtomicMax(depth_target, pixel, floatBitsToUint(min(depth, 1.0)));
        } else {
            found = unpackUint2x32(atomicMax(target_pixels[pixel.y * batch.target_size.x + pixel.x], packUint2x32(word)));
        }
    }
    return found;
}

// By how much the depths of two faces in one plane may differ: by rounding, and by `slope` for each pixel that
// snapping has moved their vertices.
float tie_margin(uint view, float depth, vec2 slope) {
    return depth * (is_orthographic(view) ? 8e-6 : 2e-4) + (abs(slope.x) + abs(slope.y)) / 32.0;
}

bool is_tied(uvec2 word, uvec2 found, float margin) {
    return found.y != 0u && abs(key_depth(word.y) - key_depth(found.y)) <= margin;
}

// Every sample but the nearest loses once, to one that lies between it and the nearest. So all that are within the
// margin of the nearest get listed, in whatever order they come.
void list_if_tied(ivec2 pixel, uvec2 word, uvec2 found, float margin) {
    if (!DEPTH_ONLY && is_tied(word, found, margin)) {
        uint index = atomicAdd(counters.ties, 1u);
        if (index < batch.tie_capacity) {
            bool has_won = word.y != found.y ? word.y > found.y : word.x > found.x;
            ties[index] = uvec2(pixel.x | pixel.y << 16, has_won ? found.x : word.x);
        }
    }
}
