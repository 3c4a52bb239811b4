// The first four levels of the depth pyramid. A thread takes 4 by 4 pixels, and a workgroup the levels above its own.
#include "scene/pixels.glsl"
#include "visibility/pyramid.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, std430) writeonly buffer Pyramid { float pyramid[]; };

shared float depths[8][8];

void main() {
    ivec2 size = pyramid_size(target_size), texel = ivec2(gl_GlobalInvocationID.xy), own = ivec2(gl_LocalInvocationID.xy);
    // Beyond the picture this reads its edge again, which changes no minimum.
    float farthest = 1.0;
    [[unroll]] for (int i = 0; i < 16; i++) {
        farthest = min(farthest, depth_at(4 * texel + ivec2(i & 3, i >> 2)));
    }
    [[unroll]] for (int level = 0; level < 4; level++) {
        int step = 1 << level >> 1;
        if (((own.x | own.y) & ((1 << level) - 1)) == 0) {
            if (level > 0) {
                float below = min(depths[own.y + step][own.x], depths[own.y + step][own.x + step]);
                farthest = min(min(farthest, depths[own.y][own.x + step]), below);
            }
            depths[own.y][own.x] = farthest;
            if (all(lessThan(texel, size))) pyramid[pyramid_index(size, level, texel >> level)] = farthest;
        }
        barrier();
    }
}
