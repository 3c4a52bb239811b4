// The levels of the depth pyramid above the first four. They are so small that one workgroup builds them all.
#include "visibility/pyramid.glsl"
layout(local_size_x = 128) in;

layout(binding = auto, std430) coherent buffer Pyramid { float pyramid[]; };
layout(push_constant) uniform Push { ivec2 size; int levels; };

void main() {
    for (int level = 4; level < levels; level++) {
        ivec2 own = level_size(size, level), last_below = level_size(size, level - 1) - 1;
        for (int index = int(gl_LocalInvocationIndex); index < own.x * own.y; index += int(gl_WorkGroupSize.x)) {
            ivec2 texel = ivec2(index % own.x, index / own.x);
            float farthest = 1.0;
            [[unroll]] for (int i = 0; i < 4; i++) {
                ivec2 below = min(2 * texel + ivec2(i & 1, i >> 1), last_below);
                farthest = min(farthest, pyramid[pyramid_index(size, level - 1, below)]);
            }
            pyramid[pyramid_index(size, level, texel)] = farthest;
        }
        memoryBarrierBuffer();
        barrier();
    }
}
