// Shades each pixel of the camera's visibility buffer once, with traced light.
#define SINGLE_VIEW
#include "lighting/mapped_shadows.glsl"
#include "indirect/shading.glsl"
#include "lighting/rows.glsl"

// An alpha of 0 marks a pixel for penumbras.comp.
layout(binding = auto, rgba16f) uniform writeonly image2D radiance_out;

void main() {
    ivec2 pixel = first_pixel();
    int end = min(pixel.y + ROWS, GRID.picture.y);
    if (pixel.x >= GRID.picture.x || pixel.y >= end) return;

    // Lavapipe skips no branch, but it does leave loops. So the sky is passed over in a loop of its own.
    do {
        uvec2 visible = uvec2(0u);
        divergent_do {
            visible = visible_at(pixel);
            if (visible.y != 0u) break;
            Ray ray = pixel_ray(0u, vec2(pixel) + 0.5);
            vec3 direction = normalize(ray.direction);
            Fog fog = fog_before_sky(ray.start, direction, 1.0);
            imageStore(radiance_out, pixel, vec4(through_fog(sky_background(direction) * frame.exposure, fog), 1.0));
        } while (++pixel.y < end);

        SurfacePoint p;
        if (surface_from(pixel, visible, p)) {
            is_in_penumbra = false;
            float open;
            vec3 radiance = opaque_radiance(p, pixel, open);
            imageStore(radiance_out, pixel, vec4(radiance, !is_in_penumbra || is_outdoors(open)));
        }
    } while (++pixel.y < end);
}
