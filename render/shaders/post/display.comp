// Exposure, bloom, anti-aliasing, the tone curve and dithering.
//
// While anything changes, edges are smoothed from this frame alone, so nothing can leave a ghost. At rest, jittered
// frames are averaged.
#include "post/color.glsl"
#include "post/exposure.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

const uint SOURCE_FRAME = 0u;
const uint SOURCE_FRAME_AND_AVERAGE = 1u;
const uint SOURCE_AVERAGE = 2u;

layout(constant_id = 0) const uint SOURCE = 0u;
layout(constant_id = 1) const bool EXPOSED = false;
layout(constant_id = 2) const bool BLOOM = false;

layout(binding = auto) uniform sampler2D radiance;
layout(binding = auto) uniform sampler2D bloom;
layout(binding = auto, rgba32f) uniform image2D average;
layout(binding = auto, rgba8) uniform writeonly image2D display;

layout(push_constant) uniform Settings {
    ivec2 size;
    float share;      // of this frame in the average
    uint tone_mapped; // 0 for views that show numbers
    float bloom_amount;
} settings;

// Colours are averaged in this compressed form, so that the edge of a very bright surface is smooth too.
vec3 compressed(vec3 color) {
    return color / (1.0 + 0.5 * color);
}

vec3 expanded(vec3 color) {
    return color / max(1.0 - 0.5 * color, 0.01);
}

float brightness(vec3 color) {
    return sqrt(dot(color, vec3(0.3, 0.55, 0.15)));
}

vec3 exposed(vec3 color) {
    return EXPOSED ? color * exp2(exposure.target) : color;
}

vec3 pixel_at(ivec2 pixel) {
    return compressed(exposed(texelFetch(radiance, clamp(pixel, ivec2(0), settings.size - 1), 0).rgb));
}

// Morphological anti-aliasing. Finds the stair step of the edge that the pixel is on, and walks to both of its ends.
// Then mixes in the pixel across the edge, by the coverage of a straight line between those ends.
vec3 smoothed(ivec2 pixel) {
    vec3 color = pixel_at(pixel);
    vec3 left = pixel_at(pixel - ivec2(1, 0)), right = pixel_at(pixel + ivec2(1, 0));
    vec3 above = pixel_at(pixel - ivec2(0, 1)), below = pixel_at(pixel + ivec2(0, 1));
    float own = brightness(color);
    vec4 steps = vec4(brightness(left), brightness(right), brightness(above), brightness(below)) - own;
    vec4 sizes = abs(steps);
    bool level = max(sizes.z, sizes.w) >= max(sizes.x, sizes.y);
    vec2 crossing = level ? steps.zw : steps.xy;
    bool forwards = abs(crossing.y) > abs(crossing.x);
    float contrast = forwards ? crossing.y : crossing.x;
    if (abs(contrast) < max(0.025, 0.1 * own)) return color;

    ivec2 along = level ? ivec2(1, 0) : ivec2(0, 1);
    ivec2 across = along.yx * (forwards ? 1 : -1);
    // The step goes on while the mean of the two rows stays at `middle`. It "ends" on a side where the pixel's own row
    // takes the other's colour: the pixels nearer that end are the ones that the true edge covers in part.
    vec2 beside = (level ? steps.xy : steps.zw) / contrast;
    bool ends_behind = beside.x > 0.5, ends_ahead = beside.y > 0.5;
    const int LONGEST = 6;
    int behind = 0, ahead = 0;
    bool seek_behind = !ends_behind, seek_ahead = !ends_ahead;
    vec2 texel = 1.0 / vec2(settings.size);
    vec2 edge = vec2(pixel) + 0.5 + 0.5 * vec2(across);
    vec3 other = level ? (forwards ? below : above) : (forwards ? right : left);
    float middle = brightness(compressed(0.5 * (expanded(color) + expanded(other))));
    do {
        bool back = seek_behind;
        int walked = (back ? behind : ahead) + 1;
        vec2 at = edge + vec2(along) * float(back ? -walked : walked);
        vec3 both_rows = exposed(textureLod(radiance, at * texel, 0.0).rgb);
        float drift = (brightness(compressed(both_rows)) - middle) / contrast;
        bool goes_on = abs(drift) < 0.2;
        if (back) {
            behind += int(goes_on);
            ends_behind = drift >= 0.2;
            seek_behind = goes_on && behind < LONGEST;
        } else if (seek_ahead) {
            ahead += int(goes_on);
            ends_ahead = drift >= 0.2;
            seek_ahead = goes_on && ahead < LONGEST;
        }
    } while (seek_behind || seek_ahead);

    float span = float(behind + ahead + 1);
    float cover = max(ends_behind ? 0.5 - (float(behind) + 0.5) / span : 0.0,
                      ends_ahead ? 0.5 - (float(ahead) + 0.5) / span : 0.0);
    // A step of one pixel, as on a diagonal, has no length to measure.
    if (span == 1.0 && (ends_behind || ends_ahead)) cover = 0.25;
    return mix(color, other, max(cover, 0.0));
}

vec3 with_bloom(vec3 color, ivec2 pixel) {
    if (!BLOOM) return color;
    vec3 blurred = textureLod(bloom, (vec2(pixel) + 0.5) / vec2(2 * textureSize(bloom, 0)), 0.0).rgb;
    return compressed(mix(expanded(color), exposed(blurred), settings.bloom_amount));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, settings.size))) return;

    vec3 color = SOURCE == SOURCE_FRAME ? with_bloom(smoothed(pixel), pixel) : imageLoad(average, pixel).rgb;
    if (SOURCE == SOURCE_FRAME_AND_AVERAGE) color = mix(color, with_bloom(pixel_at(pixel), pixel), settings.share);
    if (SOURCE != SOURCE_AVERAGE) imageStore(average, pixel, vec4(color, 1.0));
    color = expanded(color);
    if (EXPOSED) color *= exp2(exposure.shown - exposure.target);
    color = linear_to_srgb(settings.tone_mapped != 0u ? tone_curve(color) : min(color, 1.0));

    // Interleaved gradient noise, just under one code wide, so that a colour that is exactly a code stays that code.
    float noise = fract(52.9829189 * fract(dot(vec2(pixel), vec2(0.06711056, 0.00583715))));
    imageStore(display, pixel, vec4(color + (noise - 0.5) * (0.98 / 255.0), 1.0));
}
