// How much of each material layer covers a point of a terrain. textures/layers.rs writes the rows, and
// terrain/weights.rs the weights: eight bytes for each sample, with mips, among the scene's geometry.
#include "scene/scene.glsl"
#include "textures/maps.glsl"

layout(constant_id = 17) const bool TERRAIN_LAYERS = false;

const uint FLAG_LAYERED = 65536u;
// On the material of a layer, and on one whose textures are shifted about so that their tiling does not show.
const uint FLAG_LAYER = 131072u;
const uint FLAG_VARIED = 262144u;
const int ROW_LAYER_MATERIALS = 1;
const int ROW_LAYER_MIPS = 3;

struct LayerGrid {
    int first_row;
    vec2 cells;
    float cells_per_metre;
    float last_mip;
};

bool is_layered(uint material) {
    return TERRAIN_LAYERS && (uint(material_row(material, ROW_EMISSIVE).w) & FLAG_LAYERED) != 0u;
}

LayerGrid layer_grid(uint material) {
    int first_row = int(material_row(material, ROW_FACTORS).w);
    vec4 row = texelFetch(material_table, first_row);
    return LayerGrid(first_row, row.xy, row.z, row.w);
}

uint layer_material(LayerGrid grid, uint layer) {
    return uint(texelFetch(material_table, grid.first_row + ROW_LAYER_MATERIALS + int(layer >> 2))[layer & 3u]);
}

// `local` is in the terrain's own space, before its scale.
vec2 grid_position(LayerGrid grid, vec3 local) {
    return clamp(local.xz * grid.cells_per_metre + 0.5 * grid.cells, vec2(0.0), grid.cells);
}

// The address in two halves, since a float holds only 24 bits, and then the number of columns and of rows.
uvec4 weight_mip(LayerGrid grid, float mip) {
    return uvec4(texelFetch(material_table, grid.first_row + ROW_LAYER_MIPS + int(mip)));
}

// The weights of layers 0 to 3, and of layers 4 to 7.
mat2x4 sample_weights(uvec4 mip, uvec2 at) {
    at = min(at, mip.zw - 1u);
    uint index = at.y * mip.z + at.x;
    uvec4 two = geometry_words((mip.x << 16 | mip.y) + (index >> 1));
    uvec2 one = (index & 1u) == 0u ? two.xy : two.zw;
    return mat2x4(unpackUnorm4x8(one.x), unpackUnorm4x8(one.y));
}

mat2x4 bilinear_weights(LayerGrid grid, vec2 position, float level) {
    uvec4 mip = weight_mip(grid, level);
    position *= exp2(-level);
    uvec2 low = uvec2(position);
    vec2 high = fract(position);
    return sample_weights(mip, low) * ((1.0 - high.x) * (1.0 - high.y))
         + sample_weights(mip, low + uvec2(1u, 0u)) * (high.x * (1.0 - high.y))
         + sample_weights(mip, low + uvec2(0u, 1u)) * ((1.0 - high.x) * high.y)
         + sample_weights(mip, low + 1u) * (high.x * high.y);
}

mat2x4 trilinear_weights(LayerGrid grid, vec2 position, float lod) {
    lod = clamp(lod, 0.0, grid.last_mip);
    return bilinear_weights(grid, position, floor(lod)) * (1.0 - fract(lod))
         + bilinear_weights(grid, position, ceil(lod)) * fract(lod);
}

// Four numbers from 0 to 1.
vec4 layer_hash(uvec2 key) {
    uint bits = key.x * 0x9e3779b1u ^ key.y * 0x85ebca77u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13) * 0x297a2d39u;
    return unpackUnorm4x8(bits ^ bits >> 16);
}

// One layer, picked at random by its weight. Over many paths that is the blend, for the price of one material.
uint random_layer_material(uint material, vec3 local) {
    LayerGrid grid = layer_grid(material);
    vec4 chance = layer_hash(floatBitsToUint(local.xz));
    mat2x4 weights = sample_weights(weight_mip(grid, 0.0), uvec2(grid_position(grid, local) + chance.xy));
    float left = mix(0.002, 0.998, chance.z) * dot(weights[0] + weights[1], vec4(1.0));
    uint layer = 0u;
    [[unroll]] for (int index = 0; index < 7; index++) {
        left -= weights[index >> 2][index & 3];
        layer += uint(left > 0.0);
    }
    return layer_material(grid, layer);
}
