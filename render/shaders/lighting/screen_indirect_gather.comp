// Ground-truth ambient occlusion (GTAO) with indirect light. Each pixel marches along one line across the screen, and
// adds up the samples that rise above its horizon. Each such sample also adds the light of its own surface.
#include "lighting/screen_indirect.glsl"

layout(binding = auto) uniform usampler2D shaded_pixels;
layout(binding = auto, rgba32ui) uniform writeonly uimage2D screen_indirect_out;

const float PI = 3.14159265;
const float STEPS = 7.0;
// The longest line, as a share of the picture's height.
const float LINE = 0.7;
// The distance up to which a surface that faces away still occludes. A surface that faces the point occludes from any
// distance, since the point certainly sees it.
const float THICKNESS_M = 1.5;
// The clamp on a sample's radiance. A highlight that one sample hits would otherwise show as a blotch.
const float BRIGHTEST = 1.5;

// A fit that is good to 0.01 radians.
float rough_acos(float x) {
    float angle = (PI / 2.0 - 0.1565 * abs(x)) * sqrt(max(1.0 - abs(x), 0.0));
    return x >= 0.0 ? angle : PI - angle;
}

// The cosine-weighted share of a slice between the eye and a horizon. `tilt` is the normal in that slice: along the
// line to the eye, and towards the horizon.
float open_share(float horizon_cosine, vec2 tilt) {
    float sine_squared = max(1.0 - horizon_cosine * horizon_cosine, 0.0);
    return 0.5 * (tilt.x * sine_squared + tilt.y * (rough_acos(horizon_cosine) - horizon_cosine * sqrt(sine_squared)));
}

// Each 4 by 4 block holds all 16 values, so the blur that follows removes the pattern.
float bayer(ivec2 at) {
    int mixed = at.x ^ at.y;
    return float((mixed & 1) << 3 | (at.y & 1) << 2 | (mixed & 2) | (at.y & 2) >> 1) / 16.0;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at * 2, push.size))) return;
    Shaded center = unpack_shaded(texelFetch(shaded_pixels, at * 2, 0));
    vec4 light = vec4(0.0);
    if (center.depth < SKY_DEPTH) {
        vec3 position = position_of(vec2(at * 2), center.depth);
        vec3 to_eye = push.perspective != 0.0 ? -normalize(position) : -push.forward;
        float thickness = max(THICKNESS_M, 0.02 * float(push.size.y) * push.pixel_size * depth_scale(center.depth));

        float pattern = fract(bayer(at) + push.noise * 5.0);
        float angle = (pattern + push.noise / 16.0) * PI;
        float stagger = fract(pattern * 7.0 + push.noise * 6.0 + 1.0 / 32.0);
        vec2 heading = vec2(cos(angle), sin(angle));
        vec3 sideways = push.across * heading.x + push.down * heading.y;
        sideways = normalize(sideways - to_eye * dot(sideways, to_eye));
        vec2 tilt = vec2(max(dot(center.normal, to_eye), 1e-3), dot(center.normal, sideways));

        int side = 0;
        do {
            float lowest = -tilt.y / length(tilt);
            float open = open_share(lowest, tilt);
            vec2 room = mix(vec2(at * 2), vec2(push.size - 1 - at * 2), greaterThan(heading, vec2(0.0)));
            room /= max(abs(heading), 1e-6);
            float line = min(min(room.x, room.y), LINE * float(push.size.y)) - 1.5;
            float step = 0.0;
            do {
                float along = (step + stagger) / STEPS;
                ivec2 pixel = at * 2 + ivec2(round(heading * (1.5 + along * along * along * line)));
                pixel = clamp(pixel, ivec2(0), push.size - 1);
                Shaded other = unpack_shaded(texelFetch(shaded_pixels, pixel, 0));
                vec3 offset = position_of(vec2(pixel), min(other.depth, 1e9)) - position;
                float apart = max(length(offset), 1e-6);
                offset /= apart;
                float faces = clamp(-16.0 * dot(other.normal, offset), 0.0, 1.0);
                float near = clamp(2.0 - 2.0 * apart / thickness, 0.0, 1.0);
                float counts = other.depth < SKY_DEPTH ? max(faces, near) : 0.0;
                // Rounding to pixels and to 8-bit normals lifts a flat surface a little above its own horizon.
                counts *= clamp(dot(offset, center.normal) * 12.0 - 0.6, 0.0, 1.0);
                float blocked = max(open - open_share(dot(offset, to_eye), tilt), 0.0) * counts;
                // The light that leaves an occluder's hidden side is unknown, so its ambient light is used.
                light += blocked * vec4(min(other.indirect + other.direct * faces, BRIGHTEST), 1.0);
                open -= blocked;
            } while (++step < STEPS);
            heading = -heading;
            tilt.y = -tilt.y;
        } while (++side < 2);
    }
    imageStore(screen_indirect_out, at, pack_screen_indirect(ScreenIndirect(center.depth, center.normal, light)));
}
