// Finds what a ray meets, by walking the BVHs that src/bvh builds: first that of the instances, then a mesh's own.
// Define EXACT_HITS first if a hit must have its triangle. Otherwise boxes and spheres are met as such.
#include "scene/entity_set.glsl"
#include "scene/faces.glsl"
#include "textures/alpha.glsl"
#include "lighting/frame.glsl"
#include "indirect/features.glsl"

layout(binding = auto) uniform usamplerBuffer bvh_nodes;
layout(binding = auto) uniform usamplerBuffer hidden_entities;

const uint LEAF = 1u << 31;
const uint PROXY_BOX = 1u;
const uint PROXY_ELLIPSOID = 2u;
const uint NOTHING = ~0u;
// In a hit's `triangle`, above the axis of a box's face or ROUND_SIDE.
const uint ON_PROXY = 1u << 31;
const uint ROUND_SIDE = 3u;
const float FARTHEST = 1e12;

// Two BVHs of `MAX_DEPTH`.
const int STACK_SIZE = 36;
// A ray that takes more steps counts as lost in the dark, so that no level can make a frame endless.
const int MAX_STEPS = 1500;
// Boxes are this much larger, so that no ray passes between two that touch.
const float SEAM_M = 1e-5;

struct TracedRay {
    vec3 start;
    vec3 direction; // of unit length
    float reach;
    // The entity that it leaves, its normal there, and how far under its surface the ray may start, since the picture
    // shows another LOD than rays meet.
    uint own_slot;
    vec3 own_normal;
    float own_depth;
    // Only shadow casters count, and any of them will do.
    bool is_shadow;
};

struct Hit {
    float distance;
    uint instance; // NOTHING if the ray escaped or was lost
    uint triangle;
};

bool is_lost(Hit hit) {
    return hit.distance < 0.0;
}

bool has_escaped(Hit hit) {
    return hit.instance == NOTHING && !is_lost(hit);
}

vec3 origin_of(Instance instance) {
    return (instance.position_high - frame.rays.eye_high) + (instance.position_low - frame.rays.eye_low);
}

vec3 reciprocal(vec3 v) {
    return 1.0 / mix(v, vec3(1e-18), lessThan(abs(v), vec3(1e-18)));
}

// How far off a surface a ray must start, for the rounding errors of a point and of its instance's origin.
float clearance(vec3 position, vec3 origin) {
    return 1e-4 + 1.5e-6 * (length(position) + distance(position, origin));
}

vec4 bytes_of(uint word) {
    return vec4(ivec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u));
}

// The children that a ray enters, nearest first: two bits for each, below a bit that ends the list.
uint children_entered(uint node, vec3 start, vec3 per_metre, float reach) {
    uvec4 first = texelFetch(bvh_nodes, int(4u * node));
    uvec4 second = texelFetch(bvh_nodes, int(4u * node + 1u));
    uvec4 third = texelFetch(bvh_nodes, int(4u * node + 2u));
    vec3 corner = (uintBitsToFloat(first.xyz) - start) * per_metre;
    vec3 per_step = uintBitsToFloat(uvec3(first.w, third.zw)) * per_metre;
    bvec3 backwards = lessThan(per_metre, vec3(0.0));
    uvec3 low = second.xyz, high = uvec3(second.w, third.xy);
    uvec3 near = mix(low, high, backwards), far = mix(high, low, backwards);
    vec4 enter = max(max(bytes_of(near.x) * per_step.x + corner.x, bytes_of(near.y) * per_step.y + corner.y),
                     max(bytes_of(near.z) * per_step.z + corner.z, 0.0));
    vec4 leave = min(min(bytes_of(far.x) * per_step.x + corner.x, bytes_of(far.y) * per_step.y + corner.y),
                     min(bytes_of(far.z) * per_step.z + corner.z, reach));
    bvec4 entered = lessThanEqual(enter, leave * 1.000001);

    // A sorting network. Distances order as their bits do.
    uvec4 keys = mix(uvec4(NOTHING), floatBitsToUint(enter) & 0x7ffffffcu | uvec4(0, 1, 2, 3), entered);
    keys = uvec4(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
    keys = uvec4(min(keys.xz, keys.yw), max(keys.xz, keys.yw));
    keys.yz = uvec2(min(keys.y, keys.z), max(keys.y, keys.z));
    uvec4 slots = (keys & 3u) << uvec4(0, 2, 4, 6);
    uvec4 counts = uvec4(entered);
    uint end = 1u << 2u * (counts.x + counts.y + counts.z + counts.w);
    return end | (slots.x | slots.y | slots.z | slots.w) & (end - 1u);
}

// Each of these takes a ray in the proxy's own space, and returns the distance to its surface, or a negative number.
// From inside, that is the way out.

float meet_box(vec3 start, vec3 per_metre, vec3 half_size, out uint axis, out bool from_inside) {
    vec3 middle = -start * per_metre, spread = half_size * abs(per_metre);
    vec3 near = middle - spread, far = middle + spread;
    float enter = max(max(near.x, near.y), near.z), leave = min(min(far.x, far.y), far.z);
    from_inside = enter <= 0.0;
    float met = from_inside ? leave : enter;
    vec3 sides = from_inside ? far : near;
    axis = sides.x == met ? 0u : sides.y == met ? 1u : 2u;
    return enter <= leave ? met : -1.0;
}

// `steepness` is the cosine with which the ray crosses the surface.
float meet_unit_sphere(vec3 start, vec3 direction, out float steepness, out bool from_inside) {
    float per_unit = 1.0 / dot(direction, direction);
    float middle = -dot(start, direction) * per_unit;
    vec3 nearest = start + middle * direction;
    float inside = 1.0 - dot(nearest, nearest);
    steepness = sqrt(max(inside, 0.0));
    float spread = steepness * sqrt(per_unit);
    from_inside = middle <= spread;
    return inside > 0.0 ? (from_inside ? middle + spread : middle - spread) : -1.0;
}

// The distance, and the weights of the second and third corners. `area` points out of the front.
vec3 meet_plane(uint triangle, vec3 start, vec3 direction, out vec3 area) {
    uvec3 corners = geometry_words(triangle).xyz;
    vec3 a = geometry_floats(corners.x).xyz;
    vec3 to_b = geometry_floats(corners.y).xyz - a, to_c = geometry_floats(corners.z).xyz - a;
    area = cross(to_b, to_c);
    vec3 swept = cross(a - start, direction);
    return vec3(dot(area, a - start), dot(swept, to_c), -dot(swept, to_b)) / dot(area, direction);
}

void attributes_at(uint triangle, vec2 weights, out vec2 uv, out vec4 color) {
    uvec3 corners = geometry_words(triangle).xyz;
    uvec4 a = geometry_words(corners.x + 1u), b = geometry_words(corners.y + 1u), c = geometry_words(corners.z + 1u);
    vec3 shares = vec3(1.0 - weights.x - weights.y, weights);
    uv = mat3x2(uintBitsToFloat(a.xy), uintBitsToFloat(b.xy), uintBitsToFloat(c.xy)) * shares;
    color = mat3x4(unpackUnorm4x8(a.w), unpackUnorm4x8(b.w), unpackUnorm4x8(c.w)) * shares;
    color.rgb *= color.rgb;
}

// `point` is in the mesh's own space.
bool is_solid_at(Instance instance, uint triangle, vec2 weights, vec3 point) {
    bool is_solid = !PAINTED_FACES || instance.faces == 0u || !is_left_out(instance, triangle);
    if (ALPHA_TESTED && has_flag(instance, MASKED | BLENDED)) {
        vec2 uv;
        vec4 color;
        attributes_at(triangle, weights, uv, color);
        if (ALPHA_TESTS == 2u && has_flag(instance, CUT_BY_THE_METRE)) {
            mat2x3 gradients;
            uv = cutout_uv(instance, triangle, point, gradients);
        }
        is_solid = is_solid && material_covers(instance.material, uv, vec2(0.0), vec2(0.0), color.a);
    }
    return is_solid;
}

// Of surfaces that coincide, that of the higher slot is met, whichever is found first.
float tie_margin(float distance) {
    return 4.0 * SEAM_M + 1e-5 * distance;
}

bool is_nearer(float distance, uint slot, Hit hit, uint hit_slot) {
    float favour = hit.instance == NOTHING ? 0.0 : float(sign(int(slot) - int(hit_slot)));
    return distance > 0.0 && distance < hit.distance + favour * tie_margin(hit.distance);
}

Hit trace(TracedRay ray) {
    // An entry is a node, above the list of its children that are still to be visited.
    const uint LIST_BITS = 9u, LIST = 511u;
    uint stack[STACK_SIZE];
    int depth = 0;
    uint waiting = 1u;
    uint next = frame.rays.root;

    Hit hit = Hit(ray.reach, NOTHING, 0u);
    uint hit_slot = 0u;
    vec3 start = ray.start + frame.rays.from_anchor, direction = ray.direction, per_metre = reciprocal(direction);
    // Inside a mesh: its instance, and the depth of the stack when it was entered.
    uint entered = NOTHING;
    int floor_depth = 0;
    Instance instance;
    int steps = 0;
    do {
        // Every lane goes on to its next leaf before any tests one.
        do {
            if (next != 0u && next < LEAF) {
                uint list = children_entered(next, start, per_metre, hit.distance + tie_margin(hit.distance));
                if (list != 1u) {
                    if ((waiting & LIST) != 1u) stack[depth++] = waiting;
                    waiting = next << LIST_BITS | list;
                }
            }
            if ((waiting & LIST) == 1u && depth > floor_depth) waiting = stack[--depth];
            next = NOTHING;
            if ((waiting & LIST) != 1u) {
                uvec4 children = texelFetch(bvh_nodes, int(4u * (waiting >> LIST_BITS) + 3u));
                uvec2 pair = (waiting & 2u) == 0u ? children.xy : children.zw;
                next = (waiting & 1u) == 0u ? pair.x : pair.y;
                waiting = waiting & ~LIST | (waiting & LIST) >> 2;
            }
        } while (++steps < MAX_STEPS && next < LEAF);

        if (steps >= MAX_STEPS) return Hit(-1.0, NOTHING, 0u);
        if (next == NOTHING) {
            if (entered == NOTHING) break;
            next = 0u;
            entered = NOTHING;
            floor_depth = 0;
            start = ray.start + frame.rays.from_anchor;
            direction = ray.direction;
            per_metre = reciprocal(direction);
        } else if (entered != NOTHING) {
            uint triangle = next & 0xfffffffu;
            uint last = triangle + (next >> 28 & 3u);
            do {
                vec3 area;
                vec3 met = meet_plane(triangle, start, direction, area);
                float per_area = inversesqrt(dot(area, area)), speed = length(direction);
                // Triangles overlap by their rounding errors, so that no ray passes between two.
                float overlap = min(2e-6 + 5e-7 * met.x * speed * sqrt(per_area), 0.1);
                bool is_met = min(min(met.y, met.z), 1.0 - met.y - met.z) > -overlap;
                float rising = dot(area, direction) * per_area / speed;
                bool is_own = instance.entity_slot == ray.own_slot && met.x * abs(rising) < ray.own_depth
                           && (rising > 0.0 || has_flag(instance, TWO_SIDED));
                if (is_own) {
                    // A wall of the same mesh is no part of the floor that the ray leaves.
                    vec3 normal = normalize(area * per_area * reciprocal(instance.scale));
                    is_own = abs(dot(rotated(instance.rotation, normal), ray.own_normal)) > 0.6;
                }
                if (is_met && !is_own && is_nearer(met.x, instance.entity_slot, hit, hit_slot)
                    && is_solid_at(instance, triangle, met.yz, start + direction * met.x)) {
                    hit = Hit(met.x, entered, triangle);
                    hit_slot = instance.entity_slot;
                }
            } while (++triangle <= last);
            next = 0u;
        } else {
            uint index = next - LEAF;
            next = 0u;
            instance = load_instance(index);
            uvec4 bounds = geometry_words(instance.mesh + 1u);
            vec3 per_scale = reciprocal(instance.scale);
            vec3 local_start = unrotated(instance.rotation, ray.start - origin_of(instance)) * per_scale;
            vec3 local_direction = unrotated(instance.rotation, ray.direction) * per_scale;
#ifdef EXACT_HITS
            const uint proxy = 0u;
#else
            uint proxy = has_flag(instance, MASKED | BLENDED) ? 0u : bounds.w & 3u;
#endif
            bool counts = !is_in_set(hidden_entities, instance.entity_slot)
                       && (!ray.is_shadow || has_flag(instance, CASTS_SHADOWS));
            if (counts && proxy == 0u) {
                if ((waiting & LIST) != 1u) stack[depth++] = waiting;
                waiting = 1u;
                floor_depth = depth;
                entered = index;
                next = bounds.w >> 2;
                start = local_start;
                direction = local_direction;
                per_metre = reciprocal(direction);
            } else if (counts) {
                vec3 centered = local_start - geometry_floats(instance.mesh).xyz;
                vec3 half_size = uintBitsToFloat(bounds.xyz);
                uint side = ROUND_SIDE;
                bool from_inside;
                float met;
                if (proxy == PROXY_BOX) {
                    vec3 grown = half_size + SEAM_M * abs(per_scale);
                    met = meet_box(centered, reciprocal(local_direction), grown, side, from_inside);
                    uint face = 2u * side + uint((local_direction[side] < 0.0) == from_inside);
                    if (PAINTED_FACES && (instance.faces >> face & 1u) != 0u) met = -1.0;
                } else {
                    float steepness;
                    met = meet_unit_sphere(centered / half_size, local_direction / half_size, steepness, from_inside);
                    bool is_own = from_inside && instance.entity_slot == ray.own_slot;
                    if (is_own && met * steepness < 2.0 * ray.own_depth) met = -1.0;
                }
                if (is_nearer(met, instance.entity_slot, hit, hit_slot)) {
                    hit = Hit(met, index, ON_PROXY | side);
                    hit_slot = instance.entity_slot;
                }
            }
        }
    } while (!ray.is_shadow || hit.instance == NOTHING);
    return hit;
}
