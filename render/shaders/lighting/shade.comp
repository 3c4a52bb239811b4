// Shades each pixel of the visibility buffer once, for the camera or for faces of a probe.
#include "lighting/shading.glsl"

layout(binding = auto, rgba32ui) uniform writeonly uimage2D shaded_out;

layout(push_constant) uniform Region {
    vec3 forward; // zero for a probe
    int first_column;
    ivec2 size;
} region;

void store_sky(ivec2 pixel) {
    Shaded shaded = Shaded(SKY_DEPTH, vec3(0.0, 1.0, 0.0), vec3(MODE == MODE_OCCLUSION), vec3(0.0), vec3(0.0));
    if (MODE == MODE_LIT) {
        Ray ray = pixel_ray(0u, vec2(pixel) + 0.5);
        vec3 direction = normalize(ray.direction);
        Fog fog = fog_before_sky(ray.start, direction, 1.0);
        shaded.direct = (sky_background(direction) * fog.transmission + fog.light) * frame.exposure;
    }
    imageStore(shaded_out, pixel, pack_shaded(shaded));
}

void add_fog(inout Shaded shaded, Fog fog) {
    shaded.direct = shaded.direct * fog.transmission + fog.light * frame.exposure;
    shaded.indirect *= fog.transmission;
    shaded.albedo *= fog.transmission;
}

void main() {
    if (int(gl_GlobalInvocationID.x) >= region.size.x) return;
    ivec2 pixel = first_pixel() + ivec2(region.first_column, 0);
    int end = min(pixel.y + ROWS, region.size.y);
    if (pixel.y >= end) return;

    // Lavapipe skips no branch, but it does leave loops. So the sky is passed over in a loop of its own.
    do {
        uvec2 visible;
        do {
            visible = visible_at(pixel);
            if (visible.y != 0u) break;
            store_sky(pixel);
        } while (++pixel.y < end);

        SurfacePoint p;
        if (surface_from(pixel, visible, p)) {
            Shaded shaded = shade(p, material_at(p, POOLS, VERTEX_COLORS, BY_THE_METRE));
            if (FOG) add_fog(shaded, fog_before(p.position, 1.0));
            shaded.depth = dot(p.position, region.forward) + length(p.position) * float(frame.capturing);
            imageStore(shaded_out, pixel, pack_shaded(shaded));
        }
    } while (++pixel.y < end);
}
