// Writing a sample. The nearest wins by an atomic maximum, so the order of writes does not matter.
#include "visibility/triangle.glsl"

layout(binding = auto, std430) buffer VisibilityPixels { uint64_t target_pixels[]; };
layout(binding = auto, r32ui) uniform uimage2D depth_target;
// For settle_ties.comp: a pixel's x and y below a bit for equal keys, and the triangle that lost it.
layout(binding = auto, std430) writeonly buffer Ties { uvec2 ties[]; };

// The relative error of a depth: from rounding, and from `slope` for each pixel that snapping has moved the vertices.
float depth_error(uint view, float depth, vec2 slope) {
    return mix(1e-4, 4e-6, is_orthographic(view)) + (abs(slope.x) + abs(slope.y)) / (128.0 * depth);
}

uvec2 visibility_word(float depth, float error, uint triangle) {
    return uvec2(triangle, depth_key(depth, error));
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
            int index = pixel.y * batch.target_size.x + pixel.x;
            found = unpackUint2x32(atomicMax(target_pixels[index], packUint2x32(word)));
        }
    }
    return found;
}

// Every sample but the nearest loses once, to one that lies between it and the nearest. So all that are tied with the
// nearest get listed, in whatever order they come.
void list_if_tied(ivec2 pixel, uvec2 word, uvec2 found) {
    if (!DEPTH_ONLY && found.y != 0u && are_tied(word.y, found.y)) {
        uint index = atomicAdd(counters.ties, 1u);
        if (index < batch.tie_capacity) {
            bool is_exact = word.y == found.y;
            bool has_won = is_exact ? word.x > found.x : word.y > found.y;
            ties[index] = uvec2(uint(pixel.x | pixel.y << 16) | uint(is_exact) << 31, has_won ? found.x : word.x);
        }
    }
}
