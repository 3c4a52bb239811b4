// Computes the light that each patch emits: its direct light, plus one more bounce of the nodes' irradiance.
#include "probes/capture.glsl"
#include "probes/lookup.glsl"

layout(local_size_x = 64) in;

layout(binding = auto, rgba32f) uniform imageBuffer patches_out;

void main() {
    int index = int(gl_GlobalInvocationID.x);
    vec3 position = imageLoad(patches_out, PATCH_POSITION + index).xyz;
    vec4 normal = imageLoad(patches_out, PATCH_NORMAL + index);
    vec3 radiance = imageLoad(patches_out, PATCH_DIRECT + index).rgb;
    if (settings.bounced != 0u) {
        vec3 albedo = min(imageLoad(patches_out, PATCH_ALBEDO + index).rgb, 1.0);
        radiance += albedo * probe_diffuse(settings.cube, position, normal.xyz);
    }

    // The sky and far things are pulled in to the nodes' box, so that a door or a window shines from where it is.
    Box box = probe_box(settings.cube, BOX_NODES);
    float range = max(length(position), 1e-3);
    vec3 direction = position / range;
    float to_box = leaves_box(box, vec3(0.0), direction);
    if (range > to_box * 1.05) {
        range = to_box;
        position = direction * range;
        vec3 reached = max(position / box.low, position / box.high);
        normal.xyz = -normalize(step(0.999, reached) * sign(direction));
    }
    float area = normal.w * range * range / max(-dot(normal.xyz, direction), 0.15);
    imageStore(patches_out, SENDER_POSITION + index, vec4(position, area));
    imageStore(patches_out, SENDER_NORMAL + index, normal);
    imageStore(patches_out, SENDER_RADIANCE + index, vec4(radiance, 0.0));
}
