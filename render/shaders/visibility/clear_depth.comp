// Clears each view's rectangle of a shadow atlas. A thread takes a column of 16 texels.
#include "scene/view.glsl"
layout(local_size_x = 64) in;

layout(binding = auto, r32ui) uniform writeonly uimage2D depth_target;

void main() {
    ivec4 rect = views[gl_WorkGroupID.z].rect;
    ivec2 at = ivec2(gl_GlobalInvocationID.xy) * ivec2(1, 16);
    for (int end = at.x < rect.z ? min(at.y + 16, rect.w) : 0; at.y < end; at.y++) {
        imageStore(depth_target, rect.xy + at, uvec4(0u));
    }
}
