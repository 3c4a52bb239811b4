// Shades the blended surfaces in front of each pixel, and lays them over it. Define `layer_radiance` first.
#include "lighting/rows.glsl"

layout(binding = auto, rgba16f) uniform image2D radiance_out;

// What a surface's own light is multiplied by, and what the light from behind it is.
struct Layer {
    float weight;
    vec3 transmission;
};

// Glass reflects in full however clear it is, so only its diffuse colour is faded by alpha. A pane has two surfaces, of
// which one is drawn: together they reflect 2F / (1 + F).
Layer glass_layer(SurfacePoint p, inout MaterialPoint material) {
    float reflectance = fresnel(vec3(0.04), clamp(dot(material.normal, p.to_eye), 0.0, 1.0)).x;
    float weight = 2.0 / (1.0 + reflectance);
    vec3 transmission = min(material.base_color, 1.0) * (1.0 - material.alpha) * (1.0 - reflectance * weight);
    material.base_color *= material.alpha / weight;
    material.emissive /= weight;
    material.metallic = 0.0;
    return Layer(weight, transmission);
}

void blend(ivec2 pixel) {
    vec3 layers = vec3(0.0);
    vec3 transmitted = vec3(1.0);
    uint layer = 0u;
    do {
        SurfacePoint p;
        if (!blended_surface_at(pixel, layer, p)) break;
        MaterialPoint material = material_at(p, POOLS, VERTEX_COLORS, BY_THE_METRE);
        Layer mixing = Layer(material.alpha, vec3(1.0 - material.alpha));
        if (material.glass && (MODE == MODE_LIT || MODE == MODE_DIRECT)) mixing = glass_layer(p, material);
        float open;
        vec3 own = clamp(layer_radiance(p, material, pixel, layer, open), 0.0, 65000.0) * mixing.weight;
        if (FOG) {
            // What shows through the surface has this fog on it already.
            Fog fog = fog_before(p.position, open);
            own = own * fog.transmission + min(fog.light * frame.exposure, 65000.0) * (1.0 - mixing.transmission);
        }
        layers += own * transmitted;
        transmitted *= mixing.transmission;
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
