// How a probe's results are stored; the sizes are also in lighting/probes/bake.rs.

// Irradiance is stored at NODES^3 points of a box, as an ambient cube of six directions. The directions are stacked
// along y of one 3D image, and the probes along z.
const int NODES = 8;
// A row of `probe_boxes` holds two boxes, relative to the probe: that of the nodes, then that which reflections are
// projected on. Each is two texels: its low corner and its high one.
const int BOX_NODES = 0;
const int BOX_REFLECTION = 1;
// Roughness halves every so many mips, from 1 in the last.
const float LEVELS_PER_HALVING = 1.4;
const float MIRROR_ROUGHNESS = 0.045;

struct Box {
    vec3 low;
    vec3 high;
};

float level_roughness(float level, float last_level) {
    return exp2((level - last_level) / LEVELS_PER_HALVING);
}

// How far a ray from `start` goes before it leaves the box.
float leaves_box(Box box, vec3 start, vec3 direction) {
    vec3 room = mix(start - box.low, box.high - start, greaterThan(direction, vec3(0.0)));
    vec3 distances = room / max(abs(direction), 1e-6);
    return min(distances.x, min(distances.y, distances.z));
}
