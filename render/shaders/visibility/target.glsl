// Writing a sample. The nearest wins by an atomic maximum, so the order of writes does not matter.
//
// With PORTABLE defined, no atomic is wider than 32 bits and everything is drawn twice. The first round finds each
// pixel's depth key. In the second, the triangles that have that key write their numbers.
#include "visibility/ties.glsl"
#include "visibility/triangle.glsl"

#ifdef PORTABLE
// Two words to a pixel, the triangle first.
layout(binding = auto, std430) buffer VisibilityPixels { uint target_words[]; };
#else
layout(binding = auto, std430) buffer VisibilityPixels { uint64_t target_pixels[]; };
#endif
layout(binding = auto, r32ui) uniform uimage2D depth_target;

// The relative error of a depth: from rounding, and from `slope` for each pixel that snapping has moved the vertices.
float depth_error(uint view, float depth, vec2 slope) {
    precise float snapping = (abs(slope.x) + abs(slope.y)) * (1.0 / 128.0) * (1.0 / depth);
    precise float error = mix(1e-4, 4e-6, is_orthographic(view)) + snapping;
    return error;
}

uvec2 visibility_word(float depth, float error, uint triangle) {
    return uvec2(triangle, depth_key(depth, error));
}

// What lies before the near plane is clipped, except by a sun's map, which must still hold its shadow.
float nearest_kept_depth(uint view) {
    return DEPTH_ONLY && is_orthographic(view) ? 1e30 : 1.0;
}

#ifdef PORTABLE
uvec2 read_pixel(int index) {
    return uvec2(target_words[2 * index], target_words[2 * index + 1]);
}

// Returns the key that the sample has lost to, or a sample that shares the nearest key with it, or else 0.
uvec2 keep_nearest(int index, uvec2 word) {
    uvec2 found = uvec2(0u);
    if (!names_triangles) {
        atomicMax(target_words[2 * index + 1], word.y);
    } else {
        found.y = target_words[2 * index + 1];
        if (found.y == word.y) {
            found.x = atomicMax(target_words[2 * index], word.x);
            found.y = found.x == 0u ? 0u : found.y;
        }
    }
    return found;
}
#else
uvec2 read_pixel(int index) {
    return unpackUint2x32(target_pixels[index]);
}

// Returns what the pixel held.
uvec2 keep_nearest(int index, uvec2 word) {
    return unpackUint2x32(atomicMax(target_pixels[index], packUint2x32(word)));
}
#endif

// Returns what `list_if_tied` compares the sample with, or 0 if the sample is clipped.
uvec2 write_sample(ivec2 pixel, float depth, float nearest_kept, uvec2 word) {
    uvec2 found = uvec2(0u);
    if (depth > 1e-30 && depth <= nearest_kept) {
        if (DEPTH_ONLY) {
            imageAtomicMax(depth_target, pixel, floatBitsToUint(min(depth, 1.0)));
        } else {
            found = keep_nearest(pixel.y * batch.target_size.x + pixel.x, word);
        }
    }
    return found;
}

// Every sample but the nearest loses once, to one that lies between it and the nearest. So all that are within their
// own error of the nearest get listed, in whatever order they come. Another is missed only if it is clearly behind a third.
void list_if_tied(ivec2 pixel, uvec2 word, uvec2 found) {
    if (!DEPTH_ONLY && found.y != 0u && are_tied(word.y, found.y)) {
        uint index = atomicAdd(counts[TIE_COUNT], 1u);
        if (index < batch.tie_capacity) {
            bool has_won = word.y == found.y ? word.x > found.x : word.y > found.y;
            uvec2 loser = has_won ? found : word;
            ties[index] = Tie(uint(pixel.x | pixel.y << 16), loser.x, loser.y);
        }
    }
}
