// Gathers the patches' light at each node, for six facings. Dividing by the solid angle that was found fills in for
// surfaces that the probe could not see.
#include "probes/capture.glsl"
#include "probes/lookup.glsl"

layout(local_size_x = 8, local_size_y = 4) in;

layout(binding = auto) uniform samplerBuffer patches;
layout(binding = auto, rgba16f) uniform writeonly image3D irradiance_out;

void main() {
    ivec3 node = ivec3(gl_GlobalInvocationID);
    Box box = probe_box(settings.cube, BOX_NODES);
    vec3 cell = (box.high - box.low) / NODES;
    vec3 position = box.low + (vec3(node) + 0.5) * cell;
    // A node stands for its whole cell, so no patch may count as nearer than a part of that.
    float nearest_squared = 0.02 * dot(cell, cell);

    vec4 sums[6] = vec4[](vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0), vec4(0.0));
    int i = 0;
    do {
        vec4 sender = texelFetch(patches, SENDER_POSITION + i);
        vec4 normal = texelFetch(patches, SENDER_NORMAL + i);
        vec3 offset = sender.xyz - position;
        float distance_squared = max(dot(offset, offset), 1e-8);
        vec3 direction = offset * inversesqrt(distance_squared);
        float solid_angle = sender.w * max(-dot(normal.xyz, direction), 0.0)
                          / (distance_squared + sender.w / PI + nearest_squared);
        // A node that faces no patch at all, inside a wall, falls back on the probe's own view.
        vec3 fallback = normalize(sender.xyz) * (normal.w * 0.01);
        vec3 positive = max(direction, 0.0) * solid_angle + max(fallback, 0.0);
        vec3 negative = max(-direction, 0.0) * solid_angle + max(-fallback, 0.0);
        vec4 light = vec4(texelFetch(patches, SENDER_RADIANCE + i).rgb, 1.0);
        [[unroll]] for (int axis = 0; axis < 3; axis++) {
            sums[2 * axis] += light * positive[axis];
            sums[2 * axis + 1] += light * negative[axis];
        }
    } while (++i < PATCHES);

    [[unroll]] for (int facing = 0; facing < 6; facing++) {
        vec4 mean = min(sums[facing] / sums[facing].a, 65000.0);
        imageStore(irradiance_out, node + ivec3(0, facing, settings.cube) * NODES, mean);
    }
}
