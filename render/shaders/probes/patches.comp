// Reduces the capture to patches.
#include "probes/captured.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, rgba32f) uniform writeonly imageBuffer patches_out;

void main() {
    ivec3 id = ivec3(gl_GlobalInvocationID);
    int texels = settings.resolution / PATCHES_ACROSS;
    vec3 direct = vec3(0.0), albedo = vec3(0.0), direction;
    for (int i = 0; i < texels * texels; i++) {
        Shaded shaded = captured(id.z, id.xy * texels + ivec2(i % texels, i / texels), direction);
        direct += shaded.direct;
        albedo += shaded.indirect;
    }
    Shaded middle = captured(id.z, id.xy * texels + texels / 2, direction);
    float from_center = length(cube_point(id.z, (vec2(id.xy) + 0.5) / PATCHES_ACROSS));
    float solid_angle = 4.0 / (PATCHES_ACROSS * PATCHES_ACROSS) / (from_center * from_center * from_center);

    int index = (id.z * PATCHES_ACROSS + id.y) * PATCHES_ACROSS + id.x;
    imageStore(patches_out, PATCH_POSITION + index, vec4(direction * min(middle.depth, 1e5), middle.depth < SKY_DEPTH));
    imageStore(patches_out, PATCH_NORMAL + index, vec4(middle.normal, solid_angle));
    imageStore(patches_out, PATCH_DIRECT + index, vec4(direct / float(texels * texels), 0.0));
    imageStore(patches_out, PATCH_ALBEDO + index, vec4(albedo / float(texels * texels), 0.0));
}
