// Which materials make up a point of a layered terrain, and how their textures lie there.
//
// A *coat* is one layer, projected along one of the terrain's axes, at one shift of its textures. Most points have one
// or two coats. material.glsl evaluates each as an ordinary material, and blends them.
#include "scene/surface.glsl"
#include "textures/layer_weights.glsl"

// Shares are raised to this power, which narrows a blend that would otherwise be a cell wide.
const float EDGE_SHARPNESS = 3.0;
// In a blend, a texel that is twice as bright as its texture's mean counts 2 to this power times as much. So stones
// show before the gaps between them.
const float RELIEF_STOPS = 7.0;
// A projection fades out as the ground comes to face it this much less than the best one.
const float PLANE_BLEND = 0.2;
// The most by which the normal that picks the projections leaves its triangle's.
const float MOST_NORMAL_LEAN = 0.25;
// The share of each band of one shift that is blended with the next band.
const float SHIFT_BLEND = 0.3;

struct Coats {
    LayerGrid grid;
    vec4 rotation;
    // In metres along the terrain's axes, so that textures move and turn with it, and its scale does not stretch them.
    vec3 position;
    mat2x3 footprint;
    vec3 normal;
    // The three strongest layers, and their shares.
    uvec3 layers;
    vec3 layer_shares;
    vec3 plane_shares;
    // Bit 3 * rank + axis for each layer and projection that is still to come.
    uint left;
    bool is_at_second_shift;
};

struct Coat {
    float weight;
    // Multiplies its colour.
    float tone;
};

// Four smooth noises from 0 to 1.
vec4 layer_noise(vec2 at) {
    uvec2 low = uvec2(ivec2(floor(at)));
    vec2 high = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(layer_hash(low), layer_hash(low + uvec2(1u, 0u)), high.x),
               mix(layer_hash(low + uvec2(0u, 1u)), layer_hash(low + 1u), high.x), high.y);
}

// Turns and shrinks the lattice of a second noise, so that it never lines up with the first.
vec2 next_octave(vec2 at) {
    return mat2(2.19, 1.63, -1.63, 2.19) * at + 0.37;
}

// Sets the three strongest layers. Each gives up the weight of the fourth, so that none appears with a jump.
void rank_layers(inout Coats coats, mat2x4 weights) {
    uvec4 best = uvec4(0u);
    [[unroll]] for (int layer = 0; layer < 8; layer++) {
        uint key = uint(weights[layer >> 2][layer & 3] * 65536.0) << 3 | uint(layer);
        best = max(best, min(uvec4(key), uvec4(key, best.xyz)));
    }
    coats.layers = best.xyz & 7u;
    vec3 shares = vec3((best.xyz >> 3) - (best.w >> 3)) + vec3(1.0, 0.0, 0.0);
    coats.layer_shares = shares / shares.x;
}

Coats coats_at(SurfacePoint p) {
    Coats coats;
    Instance instance = load_instance(p.instance);
    coats.grid = layer_grid(p.material);
    coats.rotation = instance.rotation;
    coats.position = unrotated(instance.rotation, p.position - p.origin);
    coats.footprint = mat2x3(unrotated(coats.rotation, p.footprint[0]), unrotated(coats.rotation, p.footprint[1]));
    // Beside a sheer cliff the smooth normals of level ground lean far over.
    vec3 lean = p.normal - p.geometric_normal;
    lean *= MOST_NORMAL_LEAN / max(length(lean), MOST_NORMAL_LEAN);
    coats.normal = unrotated(instance.rotation, p.geometric_normal + lean);
    vec3 facing = abs(coats.normal);
    facing /= max(max(facing.x, facing.y), facing.z);
    coats.plane_shares = max(1.0 + (facing - 1.0) / PLANE_BLEND, 0.0);

    // The mip follows the pixel's area, and not its length, or ground that is seen at a low angle would be a blur.
    vec3 per_scale = 1.0 / mix(instance.scale, vec3(1.0), equal(instance.scale, vec3(0.0)));
    vec3 to_cells = per_scale * coats.grid.cells_per_metre;
    float area = abs(determinant(mat2((coats.footprint[0] * to_cells).xz, (coats.footprint[1] * to_cells).xz)));
    float lod = 0.5 * log2(max(area, 1e-12));
    vec2 position = grid_position(coats.grid, coats.position * per_scale);
    mat2x4 weights = trilinear_weights(coats.grid, position, lod);

    // Noise frays the edges, which would show the grid. Where a pixel covers cells, weights are plain coverage.
    float nearness = 1.0 - smoothstep(-1.5, 0.5, lod);
    vec2 at = mat2(0.83, 0.41, -0.41, 0.83) * (position + coats.position.y * to_cells.y * vec2(0.5, 0.3));
    vec4 fray = (layer_noise(at) + 0.6 * layer_noise(next_octave(at)) - 0.8) * 1.5 * nearness;
    rank_layers(coats, mat2x4(weights[0] * exp2(fray), weights[1] * exp2(-fray.yzwx)));
    coats.layer_shares = pow(max(coats.layer_shares, 1e-6), vec3(mix(1.0, EDGE_SHARPNESS, nearness)));
    coats.layer_shares = max(coats.layer_shares - 0.001, 0.0);

    uvec3 planes = uvec3(greaterThan(coats.plane_shares, vec3(0.0))) << uvec3(0u, 1u, 2u);
    uvec3 ranks = uvec3(greaterThan(coats.layer_shares, vec3(0.0))) << uvec3(0u, 3u, 6u);
    coats.left = (planes.x | planes.y | planes.z) * (ranks.x | ranks.y | ranks.z);
    coats.is_at_second_shift = false;
    return coats;
}

// Takes the next coat, and gives `p` its material, texture coordinates and tangent.
Coat next_coat(inout Coats coats, inout SurfacePoint p) {
    uint bit = uint(max(findLSB(coats.left), 0));
    uint rank = bit / 3u, axis = bit % 3u;
    p.material = layer_material(coats.grid, coats.layers[rank]);

    float side = coats.normal[axis] < 0.0 ? -1.0 : 1.0;
    vec3 right = axis == 0u ? vec3(0.0, 0.0, -side) : vec3(side, 0.0, 0.0);
    vec3 up = axis == 1u ? vec3(0.0, 0.0, -1.0) : vec3(0.0, 1.0, 0.0);
    int first_map_row = int(material_row(p.material, ROW_FACTORS).w);
    vec4 row = texelFetch(material_table, first_map_row - 2);
    vec4 placing = texelFetch(material_table, first_map_row - 1);
    mat2x3 gradients = mat2x3(right, up) * mat2(row.xy, row.zw);
    p.uv = coats.position * gradients + placing.xy;
    p.uv_dx = coats.footprint[0] * gradients;
    p.uv_dy = coats.footprint[1] * gradients;
    vec3 tangent = rotated(coats.rotation, gradients[0]);
    p.tangent = vec4(unit_or(tangent - p.normal * dot(tangent, p.normal), p.tangent.xyz), 1.0);

    // Noise divides the ground into winding bands, about a tile wide, and each band shifts the textures its own way.
    // So no feature repeats on a grid. A wider noise varies the tone, which is all that shows from afar.
    bool is_varied = (uint(material_row(p.material, ROW_EMISSIVE).w) & FLAG_VARIED) != 0u;
    vec2 at = mat2(0.052, 0.03, -0.03, 0.052) * p.uv;
    vec4 wide = layer_noise(at), narrow = layer_noise(next_octave(at) * 1.7);
    float band = 9.0 * wide.x + 5.0 * narrow.x;
    float second = is_varied ? clamp((fract(band) - 0.5) / SHIFT_BLEND + 0.5, 0.0, 1.0) : 0.0;
    bool is_second = coats.is_at_second_shift || second == 1.0;
    coats.is_at_second_shift = !is_second && second > 0.0;
    if (!coats.is_at_second_shift) coats.left &= coats.left - 1u;
    if (is_varied) p.uv += fract((floor(band) + float(is_second)) * vec2(0.7548777, 0.5698403));

    float share = coats.plane_shares[axis] * (is_second ? second : 1.0 - second);
    float tone = is_varied ? 1.0 + 0.36 * (wide.y - 0.5) + 0.2 * (narrow.y - 0.5) : 1.0;
    return Coat(coats.layer_shares[rank] * share * share, tone);
}

// How much more a coat counts where it has this colour.
float relief_gain(uint material, vec3 color, uint pools) {
    Map map = map_at(int(material_row(material, ROW_FACTORS).w));
    bool has_map = (uint(material_row(material, ROW_EMISSIVE).w) & FLAG_COLOR_MAPS) != 0u && map.roles == ROLE_COLOR;
    vec3 mean = pool_texel(pools & COLOR_POOLS, map.pool, vec3(0.5, 0.5, map.layer), 16.0).rgb;
    mean *= material_row(material, ROW_BASE_COLOR).rgb;
    float ratio = (color.r + color.g + color.b + 1e-4) / (mean.r + mean.g + mean.b + 1e-4);
    return has_map && (pools & COLOR_POOLS) != 0u ? pow(clamp(ratio, 0.6, 1.6), RELIEF_STOPS) : 1.0;
}
