// Reading one probe's boxes and bounced light.
#include "probes/layout.glsl"

layout(binding = auto) uniform samplerBuffer probe_boxes;
layout(binding = auto) uniform sampler3D probe_irradiance;

Box probe_box(uint cube, int which) {
    int first = int(cube) * 4 + which * 2;
    return Box(texelFetch(probe_boxes, first).xyz, texelFetch(probe_boxes, first + 1).xyz);
}

// The cosine-weighted mean of the radiance around `normal`, at `offset` from the probe.
vec3 probe_diffuse(uint cube, vec3 offset, vec3 normal) {
    Box box = probe_box(cube, BOX_NODES);
    vec3 node = clamp((offset - box.low) / (box.high - box.low) * NODES, 0.5, NODES - 0.5);
    node.z += float(cube) * NODES;
    vec3 texel = 1.0 / vec3(textureSize(probe_irradiance, 0));
    vec3 rows = (vec3(0.0, 2.0, 4.0) + vec3(lessThan(normal, vec3(0.0)))) * NODES + node.y;
    vec3 shares = normal * normal;
    return shares.x * textureLod(probe_irradiance, vec3(node.x, rows.x, node.z) * texel, 0.0).rgb
         + shares.y * textureLod(probe_irradiance, vec3(node.x, rows.y, node.z) * texel, 0.0).rgb
         + shares.z * textureLod(probe_irradiance, vec3(node.x, rows.z, node.z) * texel, 0.0).rgb;
}
