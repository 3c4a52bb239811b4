// Shades the blended surfaces in front of each pixel, and lays them over it.
#define SINGLE_VIEW
#include "lighting/shading.glsl"

layout(binding = auto, rgba16f) uniform image2D radiance_out;

void blend(ivec2 pixel) {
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
    if (layer == 0u) return;
    imageStore(radiance_out, pixel, vec4(layers + imageLoad(radiance_out, pixel).rgb * transmitted, 1.0));
}

void main() {
    ivec2 pixel = first_pixel();
    ivec2 size = imageSize(radiance_out);
    int end = min(pixel.y + ROWS, size.y);
    if (pixel.x >= size.x || pixel.y >= end) return;
    // As in shade.comp, the pixels with nothing to do are passed over in a loop of their own.
    do {
        while (blended_at(pixel, 0u).y == 0u && pixel.y + 1 < end) pixel.y++;
        blend(pixel);
    } while (++pixel.y < end);
}
