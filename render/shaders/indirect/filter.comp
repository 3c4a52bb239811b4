// One pass of an à-trous filter over the cells. A neighbour counts if it lies on the same surface, and if its light
// differs by no more than the noise of the two explains.
#include "indirect/cells.glsl"
#include "indirect/origin.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = auto) uniform utexture2DArray cell_origins;
layout(binding = auto) uniform utexture2DArray cell_guides;
layout(binding = auto) uniform utexture2DArray cell_estimates;
layout(binding = auto, rgba32ui) uniform writeonly uimage2DArray cell_estimates_out;

layout(push_constant) uniform Pass {
    int spacing;
    // How many variances a squared difference may span. The first pass, which knows the variance least, sets no limit.
    float tolerated;
} pass;

// A neighbour, and how surely it lies on the same surface as the cell.
struct Neighbour {
    Estimate estimate;
    float match;
};

Neighbour neighbour_at(ivec3 cell, ivec2 offset, Guide guide, float per_metre, float sharpness) {
    ivec2 wanted = cell.xy + offset;
    ivec3 inside = ivec3(clamp(wanted, ivec2(0), GRID.cells - 1), cell.z);
    Guide other = unpack_guide(texelFetch(cell_guides, inside, 0));
    Estimate estimate = unpack_estimate(texelFetch(cell_estimates, inside, 0));
    float off_plane = dot(other.position - guide.position, guide.normal + other.normal) * 0.5;
    float mismatch = abs(off_plane) * per_metre + sharpness * (1.0 - dot(guide.normal, other.normal));
    bool counts = estimate.trust > 0.0 && wanted == inside.xy && mismatch < 8.0;
    return Neighbour(estimate, counts ? exp(-mismatch) : 0.0);
}

// How likely it is that some light differs from the cell's own only by noise.
float agreement(Estimate own, vec3 radiance, float variance) {
    vec3 gap = radiance - own.radiance;
    float excess = dot(gap, gap) / (pass.tolerated * (own.variance + variance) + 1e-30);
    return own.trust > 0.0 ? exp(-min(excess, 30.0)) : 1.0;
}

struct Sum {
    vec4 light; // w: the weight
    vec4 lean;  // it is a direction, so it counts by the light that comes from there
    float variance;
    float open;
    float trust;
};

// A cell that has just come into view counts for little beside those that have many paths.
void add(inout Sum sum, Estimate estimate, float weight) {
    weight *= estimate.trust;
    sum.open += weight * estimate.open;
    sum.trust += weight * estimate.trust;
    sum.light += weight * vec4(estimate.radiance, 1.0);
    sum.lean += weight * dot(estimate.radiance, vec3(1.0)) * vec4(estimate.lean, 1.0);
    sum.variance += weight * weight * estimate.variance;
}

void main() {
    ivec3 cell;
    if (!own_cell(cell)) return;
    Guide guide = unpack_guide(texelFetch(cell_guides, cell, 0));
    Estimate own = unpack_estimate(texelFetch(cell_estimates, cell, 0));
    if (guide.exists) {
        float alpha = cell.z == GLOSSY ? origin_roughness(texelFetch(cell_origins, origin_texel(cell, 0), 0)) : 1.0;
        alpha *= alpha;
        float sharpness = 12.0 + 1.0 / (alpha * alpha + 0.004);
        float per_metre = 1.0 / (cell_size_at(guide.position) * (0.3 + 0.2 * float(pass.spacing)));

        Sum sum = Sum(vec4(0.0), vec4(0.0), 0.0, 0.0, 0.0);
        add(sum, own, 1.0);
        int pair = 0;
        do {
            ivec2 offset = pair == 3 ? ivec2(1, 0) : ivec2(pair - 1, 1);
            Neighbour a = neighbour_at(cell, offset * pass.spacing, guide, per_metre, sharpness);
            Neighbour b = neighbour_at(cell, -offset * pass.spacing, guide, per_metre, sharpness);
            // Opposite neighbours are judged by their mean, so that an even slope of light does not stop the filter.
            float both = min(a.match, b.match);
            float together = both * agreement(own, 0.5 * (a.estimate.radiance + b.estimate.radiance),
                                              0.25 * (a.estimate.variance + b.estimate.variance));
            bool is_a = a.match > b.match;
            float alone = (max(a.match, b.match) - both)
                        * agreement(own, is_a ? a.estimate.radiance : b.estimate.radiance,
                                    is_a ? a.estimate.variance : b.estimate.variance);
            float kernel = (pair & 1) == 1 ? 0.5 : 0.25;
            add(sum, a.estimate, kernel * (together + (is_a ? alone : 0.0)));
            add(sum, b.estimate, kernel * (together + (is_a ? 0.0 : alone)));
        } while (++pair < 4);
        float share = 1.0 / max(sum.light.w, 1e-12);
        own = Estimate(sum.light.rgb * share, sum.variance * share * share, sum.lean.xyz / max(sum.lean.w, 1e-30),
                       sum.open * share, sum.trust * share);
    }
    imageStore(cell_estimates_out, cell, pack_estimate(own));
}
