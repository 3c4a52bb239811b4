// Fits the probe's two boxes to what it saw. Each invocation finds one side of one box by bisection.
#include "probes/capture.glsl"

layout(local_size_x = 12) in;

layout(binding = auto) uniform samplerBuffer patches;
layout(binding = auto, std430) writeonly buffer Boxes { float boxes[]; };

const float SMALLEST_M = 0.25;
// On each side, the nodes' box leaves out this fraction of all patches. They are outliers, such as a view through a
// door.
const float OUTLIERS = 0.03;

void main() {
    int which = int(gl_LocalInvocationID.x) / 6;
    int face = int(gl_LocalInvocationID.x) % 6;
    vec3 outward = cube_point(face, vec2(0.5));
    // The box for reflections has each side at the median of what that face shows, sky included.
    int first = which == BOX_NODES ? 0 : face * (PATCHES / 6);
    int count = which == BOX_NODES ? PATCHES : PATCHES / 6;
    float allowed = float(count) * (which == BOX_NODES ? OUTLIERS : 0.5);

    float low = SMALLEST_M;
    float high = max(which == BOX_NODES ? settings.radius : 1e3, SMALLEST_M);
    for (int halving = 0; halving < 10; halving++) {
        float middle = sqrt(low * high);
        float beyond = 0.0;
        for (int i = first; i < first + count; i++) {
            vec4 position = texelFetch(patches, PATCH_POSITION + i);
            if (dot(position.xyz, outward) > middle) beyond += which == BOX_NODES ? position.w : 1.0;
        }
        if (beyond > allowed) low = middle; else high = middle;
    }
    bool positive = (face & 1) == 0;
    boxes[(int(settings.cube) * 4 + which * 2 + int(positive)) * 4 + face / 2] = positive ? high : -high;
}
