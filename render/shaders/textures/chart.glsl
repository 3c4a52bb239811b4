// Texture coordinates by the metre, from where a point is and which way it faces. textures/projection.rs writes the
// rows. A flat face is projected along its own normal, with its courses level. A round shape is wrapped about its axis.
#include "scene/scene.glsl"
#include "textures/maps.glsl"

const float FULL_TURN = 6.28318531;
// Directions are rounded to this many steps in 45 degrees. Faces that are parallel but for rounding errors then get
// exactly the same axes, and line up however far they are from the origin.
const float DIRECTION_STEPS = 480.0;
// A texture is fitted round a shape with no seam if that changes its width by no more than this.
const float MOST_FITTING = 0.12;

// A point on the front of a surface, in world axes.
struct ChartPoint {
    // From the instance's origin.
    vec3 offset;
    vec3 normal;
    vec3 geometric_normal;
    bool is_curved;
};

// The place of a point on the unrolled surface.
struct Chart {
    // In metres to the right and up, from the instance's origin.
    vec2 at;
    // The gradients of those two.
    mat2x3 axes;
    // What the instance's position in the world adds to them.
    mat2x3 world_axes;
};

// A unit vector. It is exact along the axes. The odd offset keeps round slopes away from the edge of a step.
vec2 rounded_direction(vec2 direction) {
    vec2 size = abs(direction);
    vec2 steps = floor(size / max(max(size.x, size.y), 1e-20) * DIRECTION_STEPS + 0.43);
    vec2 unit = min(steps.x, steps.y) == 0.0 ? sign(steps) : normalize(steps);
    return unit * sign(direction);
}

// The directions to the right and up on a plane, as seen from in front of it. A level plane has neither, and takes
// `level_right`, as X and Z.
mat2x3 plane_axes(vec3 normal, vec2 level_right) {
    vec2 tilt = rounded_direction(vec2(length(normal.xz), normal.y));
    vec2 right = rounded_direction(tilt.x == 0.0 ? level_right : vec2(normal.z, -normal.x));
    vec2 outward = vec2(-right.y, right.x);
    return mat2x3(vec3(right.x, 0.0, right.y), vec3(-outward.x * tilt.y, tilt.x, -outward.y * tilt.y));
}

// Whichever of the instance's level edges is nearest to the world's X. So floorboards follow the walls of a turned
// building, and its blocks agree even if some are turned by right angles.
vec2 level_edge(vec4 rotation) {
    vec3 x = rotated(rotation, vec3(1.0, 0.0, 0.0));
    vec2 edge = abs(x.y) < 0.7 ? x.xz : rotated(rotation, vec3(0.0, 0.0, 1.0)).xz;
    edge = abs(edge.y) > 1.013 * abs(edge.x) ? vec2(edge.y, -edge.x) : edge;
    return edge.x < 0.0 ? -edge : edge;
}

vec3 nearest_axis(vec3 direction) {
    vec3 size = abs(direction);
    bool is_x = size.x >= max(size.y, size.z), is_z = !is_x && size.z >= size.y;
    return sign(direction) * vec3(is_x, !is_x && !is_z, is_z);
}

// `reach` is how far the mesh extends along each of its axes.
Chart flat_chart(ChartPoint p, vec4 rotation, vec3 reach, bool in_world) {
    // On a curve each facet would start the texture anew, so it is laid as on the nearest side of a box.
    vec3 normal = unrotated(rotation, p.is_curved ? p.normal : p.geometric_normal);
    normal = p.is_curved ? nearest_axis(normal) : normal;
    vec3 world_normal = p.is_curved ? rotated(rotation, normal) : p.geometric_normal;
    mat2x3 axes = plane_axes(in_world ? world_normal : normal, in_world ? level_edge(rotation) : vec2(1.0, 0.0));
    if (in_world) return Chart(p.offset * axes, axes, axes);

    // The texture starts in the lower left corner of each side, so that one copy can fit a door or a crate.
    vec2 corner = reach * mat2x3(abs(axes[0]), abs(axes[1]));
    axes = mat2x3(rotated(rotation, axes[0]), rotated(rotation, axes[1]));
    return Chart(p.offset * axes + corner, axes, mat2x3(0.0));
}

// Whether the point is on the side of a shape that is round about its Y, or of a bore along that axis.
bool is_on_round_side(vec3 point, vec3 normal, vec3 reach) {
    vec2 across = point.xz / reach.xz;
    vec2 outward = across / reach.xz;
    return length(across) < 0.15 || abs(dot(outward, normal.xz)) > 0.8 * length(outward) * length(normal.xz);
}

// `point` and `normal` are in the instance's axes. `period` is the length after which the texture repeats.
Chart round_chart(vec4 rotation, vec3 point, vec3 normal, vec3 reach, float period, uint flags) {
    bool in_world = (flags & FLAG_IN_WORLD) != 0u;
    vec3 axis = rotated(rotation, vec3(0.0, 1.0, 0.0));
    float upright = in_world && axis.y < -0.1 ? -1.0 : 1.0;
    vec2 across = point.xz / reach.xz;
    float facing = dot(across, normal.xz) < 0.0 ? -1.0 : 1.0;

    // The length along an ellipse, to the first harmonic. The seam is at the back.
    float radius = 0.5 * (reach.x + reach.z);
    float angle = atan(across.x, across.y == 0.0 ? 1e-20 : across.y);
    float around = radius * angle + 0.25 * (reach.x - reach.z) * sin(2.0 * angle);
    float copies = FULL_TURN * radius / period;
    float fit = round(copies) / copies;
    fit = abs(fit - 1.0) <= MOST_FITTING ? fit : 1.0;

    // The length up a cone's slant, or up the straight part of a capsule and over its ends.
    float latitude = asin(clamp(normal.y, -1.0, 1.0));
    float slant = length(vec2(1.0, 0.5 * radius / reach.y));
    float up = (flags & FLAG_CONE) != 0u ? point.y * slant : point.y + radius * (latitude - normal.y);

    vec3 right = unit_or(vec3(normal.z, 0.0, -normal.x), vec3(1.0, 0.0, 0.0)) * upright;
    mat2x3 axes = mat2x3(rotated(rotation, right) * fit / max(length(across), 0.05),
                         rotated(rotation, cross(normal, right)));
    vec2 at = vec2(around * fit * facing, up) * upright;
    // Only an upright shape's courses can line up with those of a wall.
    vec3 world_up = vec3(0.0, in_world && abs(axis.y) > 0.9999 ? 1.0 : 0.0, 0.0);
    return Chart(at + vec2(0.0, in_world ? 0.0 : reach.y), axes, mat2x3(vec3(0.0), world_up));
}

// Integers of 64 bits, low word first, that wrap around.

uvec2 wide_sum(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

uvec2 wide_product(uvec2 a, uvec2 b) {
    uint high, low;
    umulExtended(a.x, b.x, high, low);
    return uvec2(low, high + a.x * b.y + a.y * b.x);
}

uvec2 to_wide(float value) {
    float high = floor(abs(value) * exp2(-32.0));
    uvec2 size = uvec2(abs(value) - high * exp2(32.0), high);
    return value < 0.0 ? wide_sum(~size, uvec2(1u, 0u)) : size;
}

// The fractional part of dot(the instance's position, gradient). In fixed point the whole part overflows and is lost,
// and nothing is rounded, so it is as exact far from the origin as near it.
float world_phase(Instance instance, vec3 gradient) {
    uvec2 sum = uvec2(0u);
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        uvec2 position = wide_sum(to_wide(instance.position_high[axis] * exp2(16.0)),
                                  to_wide(instance.position_low[axis] * exp2(16.0)));
        sum = wide_sum(sum, wide_product(position, to_wide(gradient[axis] * exp2(48.0))));
    }
    return float(sum.y >> 8) * exp2(-24.0);
}

// `first_map_row` follows the projection's two rows. `gradients` are those of the result, in world axes.
vec2 uv_by_the_metre(Instance instance, ChartPoint p, uint flags, int first_map_row, out mat2x3 gradients) {
    vec4 row = texelFetch(material_table, first_map_row - 2);
    mat2 to_uv = mat2(row.xy, row.zw);
    // The offset in UVs, and the period along the chart's X.
    vec3 placing = texelFetch(material_table, first_map_row - 1).xyz;

    vec3 reach = abs(geometry_floats(instance.mesh).xyz) + geometry_floats(instance.mesh + 1u).xyz;
    reach = max(reach * abs(instance.scale), 1e-6);
    Chart chart = flat_chart(p, instance.rotation, reach, (flags & FLAG_IN_WORLD) != 0u);
    if ((flags & (FLAG_ROUND | FLAG_CONE)) != 0u && p.is_curved) {
        vec3 point = unrotated(instance.rotation, p.offset);
        vec3 normal = unrotated(instance.rotation, p.normal);
        if (is_on_round_side(point, normal, reach)) {
            chart = round_chart(instance.rotation, point, normal, reach, placing.z, flags);
        }
    }

    gradients = chart.axes * to_uv;
    mat2x3 in_world = chart.world_axes * to_uv;
    return chart.at * to_uv + placing.xy + vec2(world_phase(instance, in_world[0]), world_phase(instance, in_world[1]));
}
