// A sun and its shadow maps; lighting/shadows/uniforms.rs. Positions are relative to the view's origin.

// Also in lighting/shadows/cascades.rs. Those that a sun does not use have a radius of 0.
const uint MAX_CASCADES = 10u;

struct Cascade {
    vec4 sphere;        // the region that it covers
    vec4 map;           // the map's centre along the sun's right and up, its far end along the light, texels per metre
    vec4 tile;          // the tile's centre in the atlas, depth per metre, the share of light that counts as none
};

struct Sun {
    vec3 to_light;
    uint cascade_count;
    vec4 color;
    vec4 right;
    vec4 up;
    vec4 shadow_params; // depth, slope and normal bias; filter radius
    Cascade cascades[MAX_CASCADES];
};

// The colours of the `cascades` view: red, green, blue and yellow, and then violet, cyan and orange in turn.
vec3 cascade_tint(uint cascade) {
    const vec3 TINTS[7] = vec3[](vec3(0.9, 0.15, 0.12), vec3(0.15, 0.75, 0.2), vec3(0.12, 0.3, 0.95),
                                 vec3(0.9, 0.75, 0.1), vec3(0.75, 0.15, 0.85), vec3(0.1, 0.75, 0.8),
                                 vec3(0.95, 0.3, 0.03));
    return TINTS[cascade < 7u ? cascade : cascade - 3u];
}
