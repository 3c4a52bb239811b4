// How a surface that a path has reached reflects light.
#include "rays/bounce.glsl"
#include "rays/leaving.glsl"
#include "lighting/specular_table.glsl"
#include "indirect/lights.glsl"
#include "indirect/sampling.glsl"

// Lights are seen in a bounce's metal at no less than this roughness. Sharp caustics would show only as sparks.
const float CAUSTIC_ROUGHNESS = 0.5;

// It is either diffuse or metal.
struct Vertex {
    TracedRay ray; // its `own_normal` is the geometric one
    vec3 normal;
    vec3 to_eye;
    vec3 color;
    float roughness; // 0 if it is diffuse
    bool receives_shadows;
};

// A dielectric's faint specular lobe is counted as diffuse.
Vertex vertex_at(Bounce bounce, vec3 to_eye, float random) {
    vec4 table = specular_row(dot(bounce.normal, to_eye), bounce.roughness);
    bool is_metal = random < bounce.metallic;
    vec3 color = is_metal ? bounce.base_color : min(bounce.base_color + 0.04 * table.x + table.y, 1.0);
    TracedRay ray = TracedRay(bounce.position, to_eye, FARTHEST, bounce.slot, bounce.normal, 0.0, false);
    return Vertex(ray, bounce.normal, to_eye, color, is_metal ? bounce.roughness : 0.0, bounce.receives_shadows);
}

vec3 reflected_by(Vertex vertex, LightChoice light) {
    Brdf metal = make_brdf(vertex.normal, vertex.to_eye, vertex.color, 1.0, max(vertex.roughness, CAUSTIC_ROUGHNESS));
    vec3 from_metal = reflected(metal, light.to_light) / max(dot(vertex.normal, light.to_light), 1e-3);
    return light.illuminance * (vertex.roughness == 0.0 ? vertex.color / PI : from_metal);
}

// The next direction. What comes from there is multiplied by `tint` and by `unmasked`.
vec3 scatter(Vertex vertex, vec2 random, out vec3 tint, out float unmasked) {
    vec3 direction;
    if (vertex.roughness == 0.0) {
        direction = diffuse_direction(vertex.normal, random);
        tint = vertex.color;
        unmasked = 1.0;
    } else {
        vec3 facet = facet_normal(vertex.normal, vertex.to_eye, vertex.roughness, random);
        direction = reflect(-vertex.to_eye, facet);
        float cosine = max(dot(direction, vertex.normal), 0.0);
        float alpha = vertex.roughness * vertex.roughness;
        tint = fresnel(vertex.color, dot(vertex.to_eye, facet));
        unmasked = 2.0 * cosine * masking(cosine, alpha * alpha);
    }
    return kept_above(direction, vertex.ray.own_normal);
}
