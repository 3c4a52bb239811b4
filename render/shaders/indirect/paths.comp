// Follows one path from each cell, and adds it to what earlier frames found at the same place.
//
// A cell keeps two sums. New paths go into the recent one. When the light may have changed, that becomes the older one,
// which fades to exactly nothing. So no old light lingers, as it would in a running mean. See `Schedule` in
// lighting/indirect/schedule.rs.
#include "indirect/path.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto) uniform utexture2DArray cell_origins;
layout(binding = auto) uniform utexture2DArray cell_guides;
// Six texels to a cell: two for each sum, one that they share, and the guide.
layout(binding = auto) uniform utexture2DArray cell_history;
layout(binding = auto, rgba32ui) uniform writeonly uimage2DArray cell_history_out;
layout(binding = auto, rgba32ui) uniform writeonly uimage2DArray cell_estimates_out;

// `Step` in lighting/indirect/schedule.rs.
layout(push_constant) uniform Step {
    uint frame_number;
    uint history;        // one of the three below
    uint retires_recent;
    float older_kept;
    float most_samples;
    uint skipped_rows;   // a mask; a row is traced where it has none of these bits
} step_of;

const uint NO_HISTORY = 0u;
const uint IN_PLACE = 1u;
const uint REPROJECTED = 2u;
// In one frame, for a surface that is to keep its history.
const float LONGEST_MOVE_M = 0.3;

struct Sum {
    vec4 light;   // w: the count
    vec4 moments; // the heading, and the square of the radiance
    float open;   // how many first rays reached the sky
};

const Sum NO_SUM = Sum(vec4(0.0), vec4(0.0), 0.0);

uvec4 load_history(ivec3 cell, int which) {
    return texelFetch(cell_history, ivec3(cell.x + which * frame.tracing.previous_grid.cells.x, cell.yz), 0);
}

void store_history(ivec3 cell, int which, uvec4 bits) {
    imageStore(cell_history_out, ivec3(cell.x + which * GRID.cells.x, cell.yz), bits);
}

// `which` is 0 for the recent sum, and 1 for the older.
Sum load_sum(ivec3 cell, int which) {
    return Sum(uintBitsToFloat(load_history(cell, 2 * which)), uintBitsToFloat(load_history(cell, 2 * which + 1)),
               uintBitsToFloat(load_history(cell, 4)[which]));
}

Sum scaled(Sum sum, float factor) {
    return Sum(sum.light * factor, sum.moments * factor, sum.open * factor);
}

Sum added(Sum a, Sum b) {
    return Sum(a.light + b.light, a.moments + b.moments, a.open + b.open);
}

// The factor that leaves no more than `most` samples.
float limited(float count, float most) {
    return count > most ? most / count : 1.0;
}

// The sums of the place where the surface was in the last frame. Returns how much of them still holds.
float recall(ivec3 cell, Guide guide, bool may_have_moved, out Sum recent, out Sum older) {
    recent = older = NO_SUM;
    Grid previous = frame.tracing.previous_grid;
    vec4 clip = frame.tracing.previous_clip * vec4(guide.position, 1.0);
    vec2 pixel = (clip.xy / max(clip.w, 1e-9) * 0.5 + 0.5) * vec2(previous.picture) - 0.5;
    bool is_in_place = non_uniform(step_of.history) == IN_PLACE;
    vec2 at = is_in_place ? vec2(cell.xy) : (pixel - float(previous.stride / 2)) / float(previous.stride);
    at = clamp(at, vec2(-2.0), vec2(previous.cells + 1));
    if (non_uniform(step_of.history) == NO_HISTORY || clip.w <= 0.0 || cell.z >= previous.layers) return 0.0;

    float tolerance = 0.5 * cell_size_at(guide.position);
    float total = 0.0, in_place = 0.0;
    int tap = 0;
    do {
        ivec2 corner = ivec2(tap & 1, tap >> 1);
        ivec2 wanted = ivec2(floor(at)) + corner;
        ivec3 other_cell = ivec3(clamp(wanted, ivec2(0), previous.cells - 1), cell.z);
        Guide other = unpack_guide(load_history(other_cell, 5));
        vec2 shares = mix(1.0 - fract(at), fract(at), vec2(corner));
        vec3 offset = other.position - frame.tracing.eye_shift - guide.position;
        bool is_same_place = abs(dot(offset, guide.normal)) < tolerance;
        // A surface that has moved still has roughly the light that it had.
        bool is_same_thing = may_have_moved && other.tag == guide.tag && length(offset) < LONGEST_MOVE_M + tolerance;
        bool fits = other.exists && wanted == other_cell.xy && dot(other.normal, guide.normal) > 0.85;
        float weight = fits && (is_same_place || is_same_thing) ? shares.x * shares.y : 0.0;
        recent = added(recent, scaled(load_sum(other_cell, 0), weight));
        older = added(older, scaled(load_sum(other_cell, 1), weight));
        total += weight;
        in_place += is_same_place ? weight : 0.0;
    } while (++tap < 4 && !is_in_place);
    // A sliver of a neighbour counts for few samples.
    float factor = 1.0 / max(total, 0.1);
    recent = scaled(recent, factor);
    older = scaled(older, factor);
    return mix(0.8, 1.0, min(in_place / max(total, 1e-9), 1.0));
}

// The share of a point's light that this frame's changes have made wrong.
float disturbance_at(vec3 position) {
    float sum = 0.0;
    uint index = 0u;
    do {
        vec4 sphere = frame.tracing.disturbances[index].sphere;
        float nearness = min(sphere.w / max(distance(position, sphere.xyz), 1e-6), 1.0);
        sum += frame.tracing.disturbances[index].amount * nearness * nearness;
    } while (++index < non_uniform(frame.tracing.disturbance_count));
    return min(sum, 1.0);
}

void main() {
    ivec3 cell;
    if (!own_cell(cell)) return;
    uvec4 guide_bits = texelFetch(cell_guides, cell, 0);
    Guide guide = unpack_guide(guide_bits);
    Sum recent = NO_SUM, older = recent;
    Estimate estimate = NO_ESTIMATE;
    if (guide.exists) {
        PathOrigin origin = unpack_origin(texelFetch(cell_origins, origin_texel(cell, 0), 0),
                                          texelFetch(cell_origins, origin_texel(cell, 1), 0));
        PathSample found = PathSample(vec3(0.0), vec3(0.0), 0.0, false);
        if ((uint(cell.y) + step_of.frame_number & step_of.skipped_rows) == 0u) {
            found = follow_path(origin, cell, step_of.frame_number / (step_of.skipped_rows + 1u));
        }

        float disturbed = disturbance_at(origin.start);
        float kept = recall(cell, guide, disturbed > 0.005, recent, older);
        // A glossy reflection slides over its surface as the eye moves.
        float parallax = length(cross(origin.to_eye, frame.tracing.eye_shift)) / max(length(guide.position), 1e-6);
        if (cell.z == GLOSSY) kept /= 1.0 + parallax / (origin.roughness * origin.roughness);
        float count = recent.light.w + older.light.w;
        kept = limited(count, max(count * kept * (1.0 - disturbed), mix(8.0, 1.0, disturbed)));
        if (non_uniform(step_of.retires_recent) != 0u) {
            older = added(older, recent);
            recent = NO_SUM;
        }
        kept = kept <= 1.0 ? kept : 0.0;
        older = scaled(older, kept * step_of.older_kept);
        recent = scaled(recent, kept * limited(recent.light.w, step_of.most_samples - 1.0));
        Sum path = Sum(vec4(found.radiance, 1.0), vec4(found.heading, dot(found.radiance, found.radiance)),
                       float(found.sees_sky));
        path = scaled(path, found.weight);
        // What is not a number would stay for ever, and spread.
        if (dot(abs(path.light) + abs(path.moments), vec4(1.0)) < 1e30) recent = added(recent, path);

        Sum sum = added(recent, older);
        count = max(sum.light.w, 1e-6);
        vec3 mean = sum.light.rgb / count;
        float square = dot(mean, mean);
        // A few samples say little about their own spread, so it starts out as large as their mean.
        float variance = (max(sum.moments.w / count - square, 0.0) + square / max(count, 1.0)) / max(count, 1.0);
        vec3 lean = sum.moments.xyz / max(brightness(sum.light.rgb), 1e-30) - origin.normal * (2.0 / 3.0);
        estimate = Estimate(mean, variance, square > 0.0 ? lean : vec3(0.0), sum.open / count,
                            sum.light.w / TRUSTED_PATHS);
    }
    store_history(cell, 0, floatBitsToUint(recent.light));
    store_history(cell, 1, floatBitsToUint(recent.moments));
    store_history(cell, 2, floatBitsToUint(older.light));
    store_history(cell, 3, floatBitsToUint(older.moments));
    store_history(cell, 4, floatBitsToUint(vec4(recent.open, older.open, 0.0, 0.0)));
    store_history(cell, 5, guide_bits);
    imageStore(cell_estimates_out, cell, pack_estimate(estimate));
}
