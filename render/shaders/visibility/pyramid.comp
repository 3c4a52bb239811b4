// One level of the depth pyramid: the farthest depth of 4 by 4 pixels, or of 2 by 2 texels of the level below.
#include "scene/pixels.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

layout(constant_id = 0) const bool FROM_PIXELS = false;

layout(binding = auto, r32f) uniform readonly image2D pyramid_below;
layout(binding = auto, r32f) uniform writeonly image2D pyramid_level;
// The parts of this level and of the one below that the picture covers.
layout(push_constant) uniform Push { ivec2 size; ivec2 size_below; };

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, size))) {
        return;
    }
    float farthest = 1.0;
    if (FROM_PIXELS) {
        [[unroll]] for (int i = 0; i < 16; i++) {
            farthest = min(farthest, depth_at(4 * texel + ivec2(i & 3, i >> 2)));
        }
    } else {
        [[unroll]] for (int i = 0; i < 4; i++) {
            farthest = min(farthest, imageLoad(pyramid_below, min(2 * texel + ivec2(i & 1, i >> 1), size_below - 1)).x);
        }
    }
    imageStore(pyramid_level, texel, vec4(farthest));
}
