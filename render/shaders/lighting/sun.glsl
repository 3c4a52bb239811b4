// A sun and its shadow maps; lighting/shadows/uniforms.rs. Positions are relative to the view's origin.

struct Cascade {
    vec4 sphere;        // the region that it covers
    vec4 map;           // the map's centre along the sun's right and up, its far end along the light, texels per metre
    vec4 tile;          // the tile's centre in the atlas, depth per metre
};

struct Sun {
    vec3 to_light;
    uint cascade_count;
    vec4 color;
    vec4 right;
    vec4 up;
    vec4 shadow_params; // depth, slope and normal bias; filter radius
    Cascade cascades[4];
};
