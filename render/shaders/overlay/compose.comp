// Draws the geometry views and the editor's overlays over the lit picture. Colours here are sRGB-encoded.
// View 0 is the camera as the visibility buffer was drawn, which may be jittered; view 1 is the camera without jitter.
#define SINGLE_VIEW
#include "scene/surface.glsl"
layout(local_size_x = 8, local_size_y = 8) in;

const uint MESHLET_COLORS = 1u;
const uint LOD_COLORS = 2u;
layout(constant_id = 0) const uint GEOMETRY_COLORS = 0u;
layout(constant_id = 1) const bool GROUND_GRID = false;
layout(constant_id = 2) const bool TERRAIN_MARKS = false;
layout(constant_id = 3) const bool OUTLINE = false;
layout(constant_id = 4) const bool DEPTH_CUES = false;

layout(binding = auto) uniform texture2D lit_picture;
layout(binding = auto) uniform utexture2D selection_marks;
layout(binding = auto, rgba8) uniform writeonly image2D final_picture;

layout(push_constant) uniform Push {
    // The camera's position, with x and z also reduced by a multiple of the widest grid's spacing.
    vec3 eye;
    float terrain_grid_opacity;
    vec2 eye_in_grid;
    // Where the camera's rectangle begins in the final picture.
    ivec2 corner;
    // Its centre relative to the camera, and its radius, which is 0 if there is none.
    vec4 brush;
    vec3 selection_color;
    int outline_width;
    vec2 eye_in_ground_grid;
    // The spacing of the ground grid's finest lines, and of its stronger ones.
    float grid_step;
    float grid_unit;
};

const vec3 UP = vec3(0.0, 1.0, 0.0);
const vec3 LUMA = vec3(0.299, 0.587, 0.114);
const vec3 DARK = vec3(0.04);
const vec3 LIGHT = vec3(0.8);
const vec3 X_AXIS_COLOR = vec3(0.9, 0.3, 0.3);
const vec3 Z_AXIS_COLOR = vec3(0.3, 0.5, 0.95);

vec3 hue(float turn) {
    return clamp(abs(fract(turn + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
}

// Meshes without meshlets are grey. LODs run from red, the finest, through green to blue.
vec3 geometry_color(uvec2 visible, SurfacePoint p) {
    uint meshlet = geometry_words(triangle_of(visible)).w;
    uint scrambled = ((meshlet >> 5) + 31u * load_instance(p.instance).entity_slot) * 2654435769u;
    vec3 by_meshlet = mix(vec3(0.9), hue(float(scrambled >> 16) / 65536.0), 0.45 + float(scrambled >> 8 & 3u) * 0.15);
    vec3 by_level = mix(vec3(0.9), hue(float(meshlet & 31u) * 0.09), 0.8);
    vec3 color = meshlet == NO_MESHLET ? vec3(0.6) : GEOMETRY_COLORS == MESHLET_COLORS ? by_meshlet : by_level;
    return color * (0.45 + 0.55 * abs(dot(p.normal, p.to_eye)));
}

// How much of a pixel a line covers, if it is `width` pixels wide and `away` pixels from the centre.
float line_coverage(float away, float width) {
    return clamp(0.5 * width + 0.5 - abs(away), 0.0, 1.0);
}

// Lines fade out before they crowd close enough to shimmer.
float grid_coverage(vec2 at, vec2 pixel_size, float spacing) {
    vec2 away = (fract(at / spacing + 0.5) - 0.5) * spacing / pixel_size;
    float room = smoothstep(3.0, 14.0, spacing / max(pixel_size.x, pixel_size.y));
    return max(line_coverage(away.x, 1.0), line_coverage(away.y, 1.0)) * room;
}

// Where the unjittered camera's ray meets a plane, and the metres of x and z that the pixel spans there.
bool meet_plane(vec2 pixel_centre, vec3 point, vec3 normal, out vec3 hit, out vec2 pixel_size) {
    Ray ray = pixel_ray(1u, pixel_centre);
    float along = dot(point - ray.start, normal) / dot(ray.direction, normal);
    mat2x3 footprint = pixel_footprint(1u, ray, along, normal);
    hit = ray.start + along * ray.direction;
    pixel_size = max(sqrt(footprint[0].xz * footprint[0].xz + footprint[1].xz * footprint[1].xz), 1e-9);
    return along > 0.0 && along < 1e9;
}

vec3 with_ground_grid(vec3 color, vec2 pixel_centre, float depth) {
    vec3 hit;
    vec2 pixel_size;
    if (!meet_plane(pixel_centre, vec3(0.0, -eye.y, 0.0), UP, hit, pixel_size)) {
        return color;
    }
    // A floor in the grid's plane must show the grid, so a surface hides it only if it is clearly on the camera's side.
    vec3 surface = position_at(0u, pixel_centre, max(depth, 1e-20));
    float clearance = (surface.y + eye.y) * (pixel_ray(1u, pixel_centre).direction.y < 0.0 ? 1.0 : -1.0);
    if (depth > 0.0 && clearance > 0.002 + 0.02 * min(pixel_size.x, pixel_size.y)) {
        return color;
    }
    vec2 at = hit.xz + eye_in_ground_grid;
    float fine = max(0.24 * grid_coverage(at, pixel_size, grid_step), 0.5 * grid_coverage(at, pixel_size, grid_unit));
    float coarse = max(grid_coverage(at, pixel_size, 10.0 * grid_unit), grid_coverage(at, pixel_size, 100.0 * grid_unit));
    float lines = max(fine, 0.75 * coarse);
    vec2 from_axes = (hit.xz + eye.xz) / pixel_size;
    float horizon = smoothstep(0.0, 0.06, abs(view_ray(1u, pixel_centre).y));
    // No one colour shows on every ground, so the lines are dark on a bright one and light on a dark one.
    color = mix(color, dot(color, LUMA) > 0.41 ? DARK : LIGHT, lines * horizon);
    color = mix(color, X_AXIS_COLOR, 0.8 * horizon * line_coverage(from_axes.y, 1.5));
    return mix(color, Z_AXIS_COLOR, 0.8 * horizon * line_coverage(from_axes.x, 1.5));
}

vec3 with_terrain_marks(vec3 color, vec2 pixel_centre, SurfacePoint p) {
    vec3 hit;
    vec2 pixel_size;
    if (!has_flag(load_instance(p.instance), TERRAIN) || !meet_plane(pixel_centre, p.position, p.geometric_normal, hit, pixel_size)) {
        return color;
    }
    vec2 at = hit.xz + eye_in_grid;
    float lines = max(0.25 * grid_coverage(at, pixel_size, 1.0), 0.55 * grid_coverage(at, pixel_size, 10.0));
    color = mix(color, vec3(0.08), lines * terrain_grid_opacity);
    if (brush.w > 0.0) {
        vec2 outward = hit.xz - brush.xz;
        float radius = max(length(outward), 1e-6);
        float away = (radius - brush.w) / max(length(outward / radius * pixel_size), 1e-9);
        color = mix(color, selection_color, max(line_coverage(away, float(outline_width)), away < 0.0 ? 0.1 : 0.0));
    }
    return color;
}

// In an orthographic view. The sky is at the far plane.
float metres_from_near_plane(ivec2 pixel) {
    return (1.0 - depth_at(pixel)) * length(views[0].near_to_far);
}

// A step is where the depth's second difference is large, so that a ramp has no lines on it.
vec3 with_depth_cues(vec3 color, ivec2 pixel) {
    const float STOREY_M = 3.0;
    const float LEAST_STEP_M = 0.04;
    float own = metres_from_near_plane(pixel);
    float across = metres_from_near_plane(pixel + ivec2(1, 0)) + metres_from_near_plane(pixel - ivec2(1, 0));
    float down = metres_from_near_plane(pixel + ivec2(0, 1)) + metres_from_near_plane(pixel - ivec2(0, 1));
    color *= mix(1.1, 0.6, min(own / (2.0 * STOREY_M), 1.0));
    return max(across, down) - 2.0 * own > LEAST_STEP_M ? mix(color, DARK, 0.8) : color;
}

uint selection_at(ivec2 pixel) {
    return texelFetch(selection_marks, clamp(pixel, ivec2(0), visibility_target.size - 1), 0).x;
}

// How much of this pixel lies in a band, `far` pixels wide, that runs outside a selected entity, and along one side
// where two of them meet.
float near_selection(ivec2 pixel, uint own, int far) {
    int diagonal = (7 * far + 5) / 10;
    float taps = 0.0;
    [[unroll]] for (int side = -1; side <= 1; side += 2) {
        uvec4 around = uvec4(selection_at(pixel + ivec2(side * far, 0)), selection_at(pixel + ivec2(0, side * far)),
                             selection_at(pixel + side * diagonal), selection_at(pixel + ivec2(side, -side) * diagonal));
        taps += dot(vec4(greaterThan(around, uvec4(own))), vec4(1.0));
    }
    return min(taps * 0.6, 1.0);
}

// A dark rim outside the line keeps it visible on a bright or an orange background.
vec3 with_outline(vec3 color, ivec2 pixel) {
    uint own = selection_at(pixel);
    color = mix(color, DARK, 0.8 * near_selection(pixel, own, outline_width + (outline_width + 1) / 2));
    return mix(color, selection_color, near_selection(pixel, own, outline_width));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, visibility_target.size))) {
        return;
    }
    vec2 pixel_centre = vec2(pixel) + 0.5;
    vec3 color = GEOMETRY_COLORS != 0u ? vec3(0.1) : texelFetch(lit_picture, pixel, 0).rgb;
    if (GEOMETRY_COLORS != 0u || TERRAIN_MARKS) {
        uvec2 visible = nearest_at(pixel);
        SurfacePoint p;
        if (surface_from(pixel, visible, p)) {
            color = GEOMETRY_COLORS != 0u ? geometry_color(visible, p) : color;
            color = TERRAIN_MARKS ? with_terrain_marks(color, pixel_centre, p) : color;
        }
    }
    if (DEPTH_CUES) {
        color = with_depth_cues(color, pixel);
    }
    if (GROUND_GRID) {
        color = with_ground_grid(color, pixel_centre, depth_at(pixel));
    }
    if (OUTLINE) {
        color = with_outline(color, pixel);
    }
    imageStore(final_picture, corner + pixel, vec4(color, 1.0));
}
