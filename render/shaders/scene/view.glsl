// The views of one batch. src/visibility/view.rs writes this layout.
#include "scene/scene.glsl"

const uint MAX_VIEWS = 64u;

struct View {
    // Into clip space, but x / w and y / w count pixels from the centre of the view's middle pixel.
    mat4 sample_from_relative;
    vec3 origin_high;
    // The error that LOD selection allows, in metres for each metre of depth. In an orthographic view, in metres.
    float allowed_error;
    vec3 origin_low;
    // The sign of a front face's area in sample space.
    float front_sign;
    // x, y, width and height in the target.
    ivec4 rect;
    // The middle pixel's ray, or where it starts if the view is orthographic, and its change per pixel.
    vec3 ray_middle;
    // 0 if the view is orthographic.
    float near;
    vec3 ray_dx;
    // The draw distance divided by the near distance. Geometry whose depth is all below 1 / this is culled.
    float far_over_near;
    vec3 ray_dy;
    // From the near plane to the far one, in an orthographic view.
    vec3 near_to_far;
};

layout(binding = auto, std140) uniform Views { View views[MAX_VIEWS]; };

bool is_orthographic(uint view) {
    return views[view].near == 0.0;
}

ivec2 middle_pixel(uint view) {
    return views[view].rect.xy + views[view].rect.zw / 2;
}

// The view's first and last pixel, in sample space.
ivec4 sample_bounds(uint view) {
    ivec2 size = views[view].rect.zw;
    return ivec4(-(size / 2), size - size / 2 - 1);
}

// A point of an instance's mesh, relative to the view's origin.
vec3 relative_point(Instance instance, uint view, vec3 local) {
    precise vec3 origin = (instance.position_high - views[view].origin_high)
                        + (instance.position_low - views[view].origin_low);
    precise vec3 point = origin + scale_and_rotate(instance, local);
    return point;
}

vec4 to_sample_space(uint view, vec3 point) {
    mat4 m = views[view].sample_from_relative;
    precise vec4 result = m[0] * point.x + m[1] * point.y + m[2] * point.z + m[3];
    return result;
}

struct Ray {
    vec3 start;
    // Not of unit length.
    vec3 direction;
};

Ray pixel_ray(uint view, vec2 pixel_centre) {
    vec2 offset = pixel_centre - 0.5 - vec2(middle_pixel(view));
    vec3 across = views[view].ray_middle + offset.x * views[view].ray_dx + offset.y * views[view].ray_dy;
    bool orthographic = is_orthographic(view);
    return Ray(orthographic ? across : vec3(0.0), orthographic ? views[view].near_to_far : across);
}

vec3 view_ray(uint view, vec2 pixel_centre) {
    return normalize(pixel_ray(view, pixel_centre).direction);
}

vec3 position_at(uint view, vec2 pixel_centre, float depth) {
    Ray ray = pixel_ray(view, pixel_centre);
    return ray.start + ray.direction * (is_orthographic(view) ? 1.0 - depth : views[view].near / depth);
}

// Slides the offsets to two neighbouring rays along those rays, into a plane.
mat2x3 footprint_on(mat2x3 offsets, vec3 direction, vec3 plane_normal) {
    float slope = dot(direction, plane_normal);
    vec3 slide = direction / (abs(slope) > 1e-12 ? slope : 1e-12);
    return offsets - outerProduct(slide, plane_normal * offsets);
}

// How far the point where `ray` meets a plane, `along` its direction, moves from one pixel to the next in x and in y.
mat2x3 pixel_footprint(uint view, Ray ray, float along, vec3 plane_normal) {
    mat2x3 steps = mat2x3(views[view].ray_dx, views[view].ray_dy);
    return footprint_on(steps * (is_orthographic(view) ? 1.0 : along), ray.direction, plane_normal);
}
