// The material table, and sampling from the texture pools. Records are written by textures/resolved.rs.
#include "scene/loops.glsl"

layout(binding = auto) uniform samplerBuffer material_table;
layout(binding = auto) uniform sampler2DArray color_pool_0;
layout(binding = auto) uniform sampler2DArray color_pool_1;
layout(binding = auto) uniform sampler2DArray color_pool_2;
layout(binding = auto) uniform sampler2DArray color_pool_3;
layout(binding = auto) uniform sampler2DArray data_pool_0;
layout(binding = auto) uniform sampler2DArray data_pool_1;
layout(binding = auto) uniform sampler2DArray data_pool_2;
layout(binding = auto) uniform sampler2DArray data_pool_3;

const int ROW_BASE_COLOR = 0;
const int ROW_EMISSIVE = 1; // w: flags
const int ROW_FACTORS = 2;  // metallic, roughness, alpha cutoff, first row of the maps
const uint FLAG_COLOR_MAPS = 3u; // how many; these come first
const uint FLAG_DATA_MAPS = 12u;
const uint FLAG_VERTEX_COLORS = 16u;
const uint FLAG_UNLIT = 32u;
const uint FLAG_GLASS = 64u;
// The textures are laid by the metre, and wrapped round one of two kinds of shape.
const uint FLAG_IN_WORLD = 128u;
const uint FLAG_IN_OBJECT = 256u;
const uint FLAG_ROUND = 512u;
const uint FLAG_CONE = 1024u;

const uint COLOR_POOLS = 0x0fu;
const uint DATA_POOLS = 0xf0u;

const uint ROLE_COLOR = 1u;
const uint ROLE_ROUGH_METAL = 2u;
const uint ROLE_OCCLUSION = 4u;
const uint ROLE_NORMAL = 8u;
const uint ROLE_EMISSIVE = 16u;

const uint WRAP_REPEAT = 0u;
const uint WRAP_MIRROR = 1u;

vec4 material_row(uint material, int row) {
    return texelFetch(material_table, int(material) * 3 + row);
}

struct Map {
    mat2 transform;
    vec2 offset;
    vec2 strength;
    float layer;
    float side;
    uint pool;
    uint roles;
    uvec2 wrap;
    bool nearest;
    // Its mips' alpha is solid or empty.
    bool is_cutout;
    // The image's own size. If that is less than `side`, the first mip holds each of its texels as a block.
    vec2 size;
    // It is laid by the mesh's second UVs.
    bool second_uvs;
};

Map map_at(int row) {
    vec4 transform = texelFetch(material_table, row);
    vec4 placing = texelFetch(material_table, row + 1);
    vec4 source = texelFetch(material_table, row + 2);
    uint bits = uint(source.w);
    uint side = uint(source.y) & 4095u;
    vec2 size = vec2(side - uvec2(uint(source.z) >> 3, uint(source.y) >> 12));
    return Map(mat2(transform.xy, transform.zw), placing.xy, placing.zw, source.x, float(side), uint(source.z) & 7u,
               bits & 31u, uvec2(bits >> 5, bits >> 7) & 3u, (bits & 512u) != 0u, (bits & 2048u) != 0u, size,
               (bits & 1024u) != 0u);
}

// `pools` has a bit for each pool that `pool` may name. If it is a constant, the other pools are compiled out.
vec4 pool_texel(uint pools, uint pool, vec3 at, float lod) {
    vec4 texel = vec4(1.0);
    if ((pools & 1u) != 0u && pool == 0u) texel = textureLod(color_pool_0, at, lod);
    if ((pools & 2u) != 0u && pool == 1u) texel = textureLod(color_pool_1, at, lod);
    if ((pools & 4u) != 0u && pool == 2u) texel = textureLod(color_pool_2, at, lod);
    if ((pools & 8u) != 0u && pool == 3u) texel = textureLod(color_pool_3, at, lod);
    if ((pools & 16u) != 0u && pool == 4u) texel = textureLod(data_pool_0, at, lod);
    if ((pools & 32u) != 0u && pool == 5u) texel = textureLod(data_pool_1, at, lod);
    if ((pools & 64u) != 0u && pool == 6u) texel = textureLod(data_pool_2, at, lod);
    if ((pools & 128u) != 0u && pool == 7u) texel = textureLod(data_pool_3, at, lod);
    return texel;
}

// The one repeating sampler serves every wrap mode. `margin` is half a texel.
vec2 wrapped(Map map, vec2 at, vec2 margin) {
    vec2 folded = mix(at, 1.0 - abs(mod(at, 2.0) - 1.0), equal(map.wrap, uvec2(WRAP_MIRROR)));
    return mix(clamp(folded, margin, 1.0 - margin), fract(at), equal(map.wrap, uvec2(WRAP_REPEAT)));
}

// Where to read the first mip, so as to filter the image's own texels: across the edge at which two blocks meet.
vec2 exact_place(Map map, vec2 at) {
    vec2 texels = wrapped(map, at, 0.5 / map.size) * map.size + 0.5;
    vec2 edge = floor(floor(texels) * map.side / map.size + 0.5);
    vec2 share = map.nearest ? step(0.5, fract(texels)) : fract(texels);
    return (edge - 0.5 + share) / map.side;
}

// A pixel's footprint on a map.
struct MapFootprint {
    // Its longer axis, in UVs.
    vec2 major;
    // Its length and width, in the first mip's texels.
    float long_texels;
    float short_texels;
    // The width of one of the image's own texels, in the same unit.
    float block;
    // Whether it is smaller than one of those.
    bool is_magnified;
};

MapFootprint footprint_on_map(Map map, vec2 uv_dx, vec2 uv_dy) {
    vec2 dx = map.transform * uv_dx;
    vec2 dy = map.transform * uv_dy;
    vec2 major = dot(dx, dx) > dot(dy, dy) ? dx : dy;
    float long_texels = max(length(major) * map.side, 1e-6);
    float short_texels = abs(dx.x * dy.y - dx.y * dy.x) * map.side * map.side / long_texels;
    bool is_magnified = max(length(dx * map.size), length(dy * map.size)) <= 1.0;
    return MapFootprint(major, long_texels, short_texels, map.side / max(map.size.x, map.size.y), is_magnified);
}

// Trilinear taps along the pixel's footprint. Anisotropy is done here and not by the sampler because lavapipe's
// ignores explicit gradients.
vec4 sample_map(uint pools, Map map, vec2 uv, vec2 uv_dx, vec2 uv_dy, float max_taps) {
    MapFootprint pixel = footprint_on_map(map, uv_dx, uv_dy);
    float tap_texels = max(max(pixel.short_texels, pixel.long_texels / max_taps), pixel.block);
    float taps = pixel.is_magnified ? 1.0 : clamp(round(pixel.long_texels / tap_texels), 1.0, max_taps);
    float lod = pixel.is_magnified || tap_texels == pixel.block ? 0.0 : log2(tap_texels);
    float margin = min(exp2(ceil(lod)) / map.side * 0.5, 0.5);
    // A first mip of blocks is read at another place than the second, so between them each tap takes two turns.
    bool reads_blocks = lod == 0.0 || (lod < 1.0 && map.size != vec2(map.side));

    uv = map.transform * uv + map.offset;
    vec4 sum = vec4(0.0);
    float tap = 0.5;
    bool is_second_turn = false;
    divergent_do {
        vec2 at = uv + pixel.major * (tap / taps - 0.5);
        bool is_exact = reads_blocks && !is_second_turn;
        at = is_exact ? exact_place(map, at) : wrapped(map, at, vec2(margin));
        float level = reads_blocks ? float(is_second_turn) : lod;
        sum += pool_texel(pools, map.pool, vec3(at, map.layer), level) * (1.0 - abs(level - lod));
        is_second_turn = is_exact && lod > 0.0;
        tap += float(!is_second_turn);
    } while (tap < taps);
    return sum / taps;
}
