// Finds the exposure that suits a picture, from a histogram of a grid of its pixels, and adapts toward it.

const uint BINS = 128u;

layout(local_size_x = 128) in;

layout(constant_id = 0) const bool METERING = true;

layout(binding = auto) uniform sampler2D radiance;
layout(binding = auto, std430) buffer ExposureOut {
    float target;
    float shown;
} exposure;

// `MeterSettings` in post/exposure.rs.
layout(push_constant) uniform Settings {
    float view_exposure; // the factor that the radiance has in it
    float lowest;        // the limits, in stops
    float highest;
    float compensation;
    float lag;           // the share of the way to the target that is left after this frame
} settings;

const float MIDDLE_GREY = 0.2;
const int ROWS = 72;
// Pixels darker than this are an empty background, or have no light at all. Neither says how bright the rest is.
const float BLACK = 1e-6;
// These shares of the pixels are left out, so that neither shadows nor lamps set the exposure.
const float DARKEST_SHARE = 0.35, BRIGHTEST_SHARE = 0.04;
// A sample is divided between two bins in this many parts. Sums of integers do not depend on their order.
const float PARTS = 256.0;
// The bins cover the stops from here to its negative, by which a pixel must be brightened to be middle grey.
const float FIRST_STOP = -20.0;
const float BINS_PER_STOP = float(BINS - 1u) / (-2.0 * FIRST_STOP);

shared uint histogram[BINS];

void count(vec2 at) {
    float luminance = dot(textureLod(radiance, at, 0.0).rgb, vec3(0.2126, 0.7152, 0.0722)) / settings.view_exposure;
    if (!(luminance > BLACK)) return;
    float place = clamp((log2(MIDDLE_GREY / luminance) - FIRST_STOP) * BINS_PER_STOP, 0.0, float(BINS) - 1.001);
    // The middle of the picture counts three times as much as its corners.
    float weight = PARTS * (3.0 - 4.0 * dot(at - 0.5, at - 0.5));
    atomicAdd(histogram[uint(place)], uint(weight * (1.0 - fract(place))));
    atomicAdd(histogram[uint(place) + 1u], uint(weight * fract(place)));
}

float trimmed_mean() {
    float total = 0.0;
    for (uint bin = 0u; bin < BINS; bin++) total += float(histogram[bin]);
    vec2 kept = total * vec2(BRIGHTEST_SHARE, 1.0 - DARKEST_SHARE);
    float passed = 0.0, sum = 0.0;
    for (uint bin = 0u; bin < BINS; bin++) {
        float next = passed + float(histogram[bin]);
        sum += (clamp(next, kept.x, kept.y) - clamp(passed, kept.x, kept.y)) * float(bin);
        passed = next;
    }
    return total > 0.0 ? FIRST_STOP + sum / (kept.y - kept.x) / BINS_PER_STOP : 0.0;
}

void main() {
    uint column = gl_LocalInvocationIndex;
    if (METERING) {
        histogram[column] = 0u;
        barrier();
        // Each row is shifted, so that the grid does not line up with an edge.
        for (int row = 0; row < ROWS; row++) {
            count((vec2(column, row) + vec2(fract(0.618 * row), 0.5)) / vec2(BINS, ROWS));
        }
        barrier();
    }
    if (column != 0u) return;
    if (METERING) exposure.target = clamp(trimmed_mean(), settings.lowest, settings.highest) + settings.compensation;
    exposure.shown = exposure.target + (exposure.shown - exposure.target) * settings.lag;
}
