// What reflection probes do to traced light: their intensity multiplies it, as far as they can be seen.
#include "rays/leaving.glsl"
#include "indirect/sampling.glsl"

// Probes come highest priority first. Those of one priority share what the higher ones left. A point also counts as
// seeing a probe if one random bounce does, so that furniture casts little shadow in a probe's influence.
float probe_gain(TracedRay leaving, vec3 normal, vec2 random) {
    vec3 position = leaving.start;
    uint near = 0u;
    for (uint probe = 0u; probe < non_uniform(frame.probe_count); probe++) {
        if (probe_weight(probe, position) > 0.0) near |= 1u << probe;
    }
    uint unseen = near, untested = near;
    bool has_bounced = false;
    while (untested != 0u || (unseen != 0u && !has_bounced)) {
        TracedRay ray = leaving;
        int probe = findLSB(untested);
        vec3 offset = frame.probes[max(probe, 0)].center - ray.start;
        ray.is_shadow = probe >= 0;
        ray.reach = ray.is_shadow ? length(offset) : FARTHEST;
        ray.direction = ray.is_shadow ? unit_or(offset, normal) : diffuse_direction(normal, random);
        Hit hit = trace(ray);
        if (ray.is_shadow) {
            untested &= untested - 1u;
            if (has_escaped(hit)) unseen &= ~(1u << probe);
        } else {
            // Halfway to the next surface is in the open, and still on this side of any wall.
            has_bounced = true;
            untested = unseen;
            leaving.start += ray.direction * clamp(0.5 * hit.distance, 0.0, 2.0);
        }
    }

    float gain = 0.0, remaining = 1.0, rank_gain = 0.0, rank_weight = 0.0, rank_leaves = 1.0;
    uint seen = near & ~unseen;
    while (seen != 0u) {
        uint probe = uint(findLSB(seen));
        seen &= seen - 1u;
        float weight = probe_weight(probe, position);
        rank_gain += weight * max(frame.probes[probe].intensity, 0.0);
        rank_weight += weight;
        rank_leaves *= 1.0 - weight;
        if (seen == 0u || frame.probes[max(findLSB(seen), 0)].rank != frame.probes[probe].rank) {
            gain += rank_gain * remaining * (1.0 - rank_leaves) / max(rank_weight, 1e-20);
            remaining *= rank_leaves;
            rank_gain = rank_weight = 0.0;
            rank_leaves = 1.0;
        }
    }
    return gain + remaining;
}
