// Writes one mip of a probe: the relit cube map seen through the GGX lobe of that mip's roughness. Each sample reads
// the mip whose texels are as large as the solid angle that it stands for.
#include "probes/capture.glsl"

layout(local_size_x = 4, local_size_y = 4) in;

layout(binding = auto) uniform samplerCubeArray relit;
layout(binding = auto, rgba16f) uniform writeonly image2DArray faces_out;

void main() {
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    int side = imageSize(faces_out).x;
    vec3 normal = normalize(cube_point(texel.z, (vec2(texel.xy) + 0.5) / float(side)));
    vec3 tangent = normalize(cross(abs(normal.y) < 0.99 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0), normal));
    mat3 axes = mat3(tangent, cross(normal, tangent), normal);

    // The largest mip is a plain copy. Narrow lobes cover few texels, and need few samples.
    bool mirror = side == settings.resolution;
    float samples = mirror ? 1.0 : clamp(1024.0 / float(side), 16.0, 128.0);
    float alpha = mirror ? 1e-4 : pow(level_roughness(settings.level, settings.last_level), 2.0);
    float texel_angle = 4.0 * PI / (6.0 * float(settings.resolution * settings.resolution));

    vec4 sum = vec4(0.0);
    float i = 0.0;
    do {
        float share = (i + 0.5) / samples;
        float cos_squared = (1.0 - share) / (1.0 - share + alpha * alpha * share);
        float turn = i * 2.39996323;
        vec3 halfway = vec3(sqrt(max(1.0 - cos_squared, 0.0)) * vec2(cos(turn), sin(turn)), sqrt(cos_squared));
        vec3 direction = 2.0 * halfway.z * halfway - vec3(0.0, 0.0, 1.0);
        float spread = alpha / (1.0 - share + alpha * alpha * share);
        float sample_angle = 4.0 * PI * spread * spread / samples;
        float level = max(0.5 * log2(sample_angle / texel_angle) + 0.5, 0.0);
        sum += vec4(textureLod(relit, vec4(axes * direction, 0.0), level).rgb, 1.0) * max(direction.z, 0.0);
    } while (++i < samples);
    imageStore(faces_out, texel + ivec3(0, 0, 6 * settings.cube), sum / sum.a);
}
