// Shades the blended surfaces in front of each pixel, and lays them over it.
#define SINGLE_VIEW
#include "lighting/shading.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto, rgba16f) uniform image2D radiance_out;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(radiance_out)))) return;

    vec3 layers = vec3(0.0);
    float transmitted = 1.0;
    uint layer = 0u;
    do {
        SurfacePoint p;
        if (!blended_surface_at(pixel, layer, p)) break;
        MaterialPoint material = material_at(p, POOLS, VERTEX_COLORS);
        Shaded shaded = shade(p, material);
        layers += clamp(shaded.direct + shaded.indirect, 0.0, 65000.0) * material.alpha * transmitted;
        transmitted *= 1.0 - material.alpha;
    } while (++layer < BLEND_LAYERS);
    if (layer != 0u) imageStore(radiance_out, pixel, vec4(layers + imageLoad(radiance_out, pixel).rgb * transmitted, 1.0));
}
