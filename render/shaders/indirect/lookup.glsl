// Reading the cells' light at a pixel.
#include "sky/sky.glsl"
#include "indirect/cells.glsl"

layout(binding = auto) uniform utexture2DArray cell_guides;
layout(binding = auto) uniform utexture2DArray cell_estimates;

// The twelve cells around the four nearest, two bits for each coordinate.
const uint RING_X = 0xcce4e4u;
const uint RING_Y = 0xa5ff00u;

// A bilateral upsample from the four nearest cells, or from sixteen if none of those lies on the same surface.
// `doubt` goes from 0, for a good match, to 1, for none.
Estimate estimate_at(int layer, ivec2 pixel, vec3 position, vec3 normal, out float doubt) {
    const float GOOD = 0.05;
    vec2 at = vec2(pixel - GRID.stride / 2) / float(GRID.stride);
    float per_offset = 2.0 / cell_size_at(position);
    Estimate sum = NO_ESTIMATE;
    float total = 0.0, best = 0.0;
    int tap = 0;
    divergent_do {
        uint shift = uint(2 * max(tap - 4, 0));
        ivec2 corner = tap < 4 ? ivec2(tap & 1, tap >> 1) : ivec2(uvec2(RING_X, RING_Y) >> shift & 3u) - 1;
        ivec3 cell = ivec3(clamp(ivec2(floor(at)) + corner, ivec2(0), GRID.cells - 1), layer);
        Guide guide = unpack_guide(texelFetch(cell_guides, cell, 0));
        Estimate other = unpack_estimate(texelFetch(cell_estimates, cell, 0));
        vec2 shares = max(1.0 - abs(fract(at) - vec2(corner)), 0.0);
        float off_plane = dot(guide.position - position, normal) * per_offset;
        float mismatch = 1.0 + off_plane * off_plane + 40.0 * (1.0 - dot(guide.normal, normal));
        float match = other.trust > 0.0 ? 1.0 / (mismatch * mismatch) : 0.0;
        float weight = match * (shares.x * shares.y + 0.02);
        sum.radiance += weight * other.radiance;
        sum.lean += weight * other.lean;
        sum.open += weight * other.open;
        total += weight;
        best = max(best, match);
    } while (++tap < (best > GOOD ? 4 : 16));
    doubt = 1.0 - min(best / (0.1 * GOOD), 1.0);
    float share = 1.0 / max(total, 1e-30);
    return Estimate(sum.radiance * share, 0.0, sum.lean * share, sum.open * share, float(total > 1e-30));
}

// The mean radiance over another lobe than the diffuse one around `normal`, if the light varied linearly with
// direction. `lobe` is the mean of its directions.
vec3 leaned(Estimate estimate, vec3 normal, vec3 lobe) {
    // The diffuse lobe's variance is 1/4 across the normal, and 1/18 along it.
    vec3 gradient = 4.0 * estimate.lean + 14.0 * dot(estimate.lean, normal) * normal;
    return estimate.radiance * clamp(1.0 + dot(gradient, lobe - normal * (2.0 / 3.0)), 0.15, 3.0);
}

// The cells may have missed a small surface. The light of another layer, at `other_position`, is then the best guess.
// If that has none either, there is only sky around.
Estimate estimate_or_other(ivec2 layers, ivec2 pixel, vec3 position, vec3 normal, vec3 other_position,
                           vec3 other_normal) {
    Estimate estimate = NO_ESTIMATE;
    int turn = 0;
    divergent_do {
        float doubt;
        estimate = estimate_at(layers[turn], pixel, turn == 0 ? position : other_position,
                               turn == 0 ? normal : other_normal, doubt);
    } while (++turn < 2 && estimate.trust == 0.0 && layers.x != layers.y);
    return estimate.trust == 0.0 ? Estimate(sky_diffuse(normal), 0.0, vec3(0.0), 1.0, 0.0) : estimate;
}
