// How the passes that shade pixels divide the picture.

layout(local_size_x = 16, local_size_y = 4) in;

// Each invocation shades this many pixels, one below the other; `shading_groups` in lighting/screen.rs.
const int ROWS = 4;

ivec2 first_pixel() {
    return ivec2(gl_GlobalInvocationID.xy) * ivec2(1, ROWS);
}
