// Copies each view's rectangle from the atlas of still casters. A thread takes a column of 16 texels.
#include "scene/view.glsl"
layout(local_size_x = 64) in;

layout(binding = auto, r32ui) uniform readonly uimage2D still_depth;
layout(binding = auto, r32ui) uniform writeonly uimage2D depth_target;

void main() {
    ivec4 rect = views[gl_WorkGroupID.z].rect;
    ivec2 first = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, 16);
    if (any(greaterThanEqual(first, rect.zw))) {
        return;
    }
    // All are read before any is written, so that a GPU waits for memory only once.
    uint depths[16];
    [[unroll]] for (int row = 0; row < 16; row++) {
        depths[row] = imageLoad(still_depth, rect.xy + ivec2(first.x, min(first.y + row, rect.w - 1))).x;
    }
    [[unroll]] for (int row = 0; row < 16; row++) {
        if (first.y + row < rect.w) {
            imageStore(depth_target, rect.xy + first + ivec2(0, row), uvec4(depths[row]));
        }
    }
}
