// Aiming rays at the brightest emissive instances. A ray is aimed at an instance's bounds, which serves any mesh.
// lighting/indirect/emitters.rs writes the rows.
#include "indirect/cells.glsl"
#include "rays/trace.glsl"

layout(binding = auto) uniform samplerBuffer emitter_rows;

struct Emitter {
    vec3 center;
    vec3 half_size;
    vec4 rotation;
    uint instance;
};

Emitter emitter_at(int index) {
    vec4 size = texelFetch(emitter_rows, 3 * index + 1);
    return Emitter(texelFetch(emitter_rows, 3 * index).xyz, size.xyz, texelFetch(emitter_rows, 3 * index + 2),
                   uint(size.w));
}

// Roughly the light that an emitter gives a point if nothing is in the way.
float emitter_weight(int index, vec3 position, vec3 normal) {
    vec4 place = texelFetch(emitter_rows, 3 * index); // w: its power
    vec4 size = texelFetch(emitter_rows, 3 * index + 1);
    vec3 offset = place.xyz - position;
    float radius = length(size.xyz);
    float apart = max(length(offset), radius);
    return place.w * clamp((dot(normal, offset) + radius) / apart, 0.0, 1.0) / (apart * apart);
}

// Takes an item in place of the one so far, by its share of the weights. What is left of `random` is uniform again.
bool is_picked(float weight, inout float total, inout float random) {
    total += weight;
    float share = weight / max(total, 1e-30);
    bool picked = random < share;
    random = min(picked ? random / share : (random - share) / (1.0 - share), 0.99999);
    return picked;
}

struct EmitterChoice {
    int index;
    float chance;
    float total_weight;
};

EmitterChoice choose_emitter(vec3 position, vec3 normal, float random) {
    EmitterChoice choice = EmitterChoice(0, 0.0, 0.0);
    int index = 0;
    do {
        float weight = emitter_weight(index, position, normal);
        if (is_picked(weight, choice.total_weight, random)) {
            choice.index = index;
            choice.chance = weight;
        }
    } while (uint(++index) < non_uniform(frame.tracing.emitter_count));
    choice.chance /= max(choice.total_weight, 1e-30);
    return choice;
}

// For each axis, the area of the face that looks at a point, times the point's height above it.
vec3 face_weights(Emitter emitter, vec3 local) {
    return 4.0 * emitter.half_size.yzx * emitter.half_size.zxy * max(abs(local) - emitter.half_size, 0.0);
}

// A direction to the emitter's bounds, and its density. That is 0 from inside them.
vec4 aim_at(Emitter emitter, vec3 position, vec3 random) {
    vec3 local = unrotated(emitter.rotation, position - emitter.center);
    vec3 weights = face_weights(emitter, local);
    float total = weights.x + weights.y + weights.z;
    vec2 spot = 2.0 * random.xy - 1.0;
    float pick = random.z * total;
    vec3 corner = pick < weights.x ? vec3(sign(local.x), spot)
                : pick < weights.x + weights.y ? vec3(spot.x, sign(local.y), spot.y) : vec3(spot, sign(local.z));
    vec3 offset = corner * emitter.half_size - local;
    float apart = max(length(offset), 1e-9);
    return vec4(rotated(emitter.rotation, offset / apart), total > 0.0 ? apart * apart * apart / total : 0.0);
}

// The density with which a choice at this point and `aim_at` give a direction, if that leads to this instance.
float aimed_density(uint instance, vec3 position, vec3 normal, vec3 direction, float total_weight) {
    int index = -1, next = 0;
    do {
        if (emitter_at(next).instance == instance) index = next;
    } while (uint(++next) < non_uniform(frame.tracing.emitter_count) && index < 0);
    if (index < 0) return 0.0;

    float weight = emitter_weight(index, position, normal);
    Emitter emitter = emitter_at(index);
    vec3 local = unrotated(emitter.rotation, position - emitter.center);
    float total = dot(face_weights(emitter, local), vec3(1.0));
    uint axis;
    bool from_inside;
    vec3 per_metre = reciprocal(unrotated(emitter.rotation, direction));
    float apart = max(meet_box(local, per_metre, emitter.half_size, axis, from_inside), 0.0);
    return total > 0.0 ? weight / max(total_weight, 1e-30) * apart * apart * apart / total : 0.0;
}
