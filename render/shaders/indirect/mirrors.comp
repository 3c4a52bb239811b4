// Lights what each smooth pixel shows in the mirror direction. Shading then blurs that by the pixel's roughness.
#define SINGLE_VIEW
#define EXACT_HITS
#include "indirect/mirror.glsl"
#include "indirect/checked_shadows.glsl"
#include "indirect/shading.glsl"
#include "lighting/rows.glsl"

layout(binding = auto, rg32ui) uniform writeonly uimage2DArray mirror_pixels_out;

// 0 for the opaque surface, and 1 for the nearest blended one.
layout(push_constant) uniform Push { int blended; } push;

vec3 shown_radiance(Reflection r, ivec2 pixel, SurfacePoint first) {
    int layer = push.blended == 0 ? MIRRORED : BLENDED_MIRRORED;
    ivec2 layers = ivec2(layer, r.sees_sky ? layer : DIFFUSE);
    Estimate estimate = estimate_or_other(layers, pixel, r.guide_position, r.guide_normal, first.position,
                                          first.normal);
    checks_shadows = !is_outdoors(openness(estimate));

    MaterialPoint material = r.material;
    Brdf brdf = make_brdf(material.normal, r.surface.to_eye, material.base_color, material.metallic,
                          material.roughness);
    vec4 table = specular_row(brdf.n_dot_v, material.roughness);
    vec3 albedo = brdf.diffuse * material.occlusion + brdf.f0 * table.x + table.y;
    from_receiver = ray_leaving(r.surface, r.surface.normal);
    Receiver receiver = make_receiver(r.surface);
    receiver.shadowed = receiver.shadowed && !r.sees_sky;
    vec3 radiance = material.emissive + direct_light(brdf, receiver) + albedo * estimate.radiance;
    radiance = r.sees_sky ? sky_seen(r.ray.direction) : material.unlit ? material.base_color : radiance;
    if (FOG) {
        float reach = r.sees_sky ? ENDLESS : distance(r.ray.start, r.surface.position);
        Fog fog = fog_along(r.ray.start, r.ray.direction, reach, r.sees_sky ? 1.0 : openness(estimate));
        radiance = radiance * fog.transmission + fog.light;
    }
    return radiance * r.tint;
}

uvec2 visible_in(ivec2 pixel) {
    return push.blended == 0 ? visible_at(pixel) : blended_at(pixel, 0u);
}

void main() {
    ivec2 pixel = first_pixel();
    int end = min(pixel.y + ROWS, GRID.picture.y);
    if (pixel.x >= GRID.picture.x || pixel.y >= end) return;
    // Lavapipe skips no branch, but it does leave loops. So rough pixels are passed over in a loop of their own.
    do {
        uvec2 visible = uvec2(0u);
        divergent_do {
            visible = visible_in(pixel);
            if (may_be_smooth(visible)) break;
            imageStore(mirror_pixels_out, ivec3(pixel, push.blended), uvec4(0u));
        } while (++pixel.y < end);
        if (pixel.y >= end) break;

        SurfacePoint first = decode_surface(pixel, visible);
        Reflection r = reflection_in(first);
        uvec2 bits = uvec2(0u);
        if (r.exists) {
            float travelled = r.sees_sky ? 1e6 : r.travelled;
            float spread = travelled / pixel_size_at(first.position - first.to_eye * travelled);
            bits = pack_mirrored(shown_radiance(r, pixel, first) * frame.exposure, r.first_normal, spread);
        }
        imageStore(mirror_pixels_out, ivec3(pixel, push.blended), uvec4(bits, 0u, 0u));
    } while (++pixel.y < end);
}
