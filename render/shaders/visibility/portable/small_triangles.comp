// With no 64-bit integers; see visibility/target.glsl.
#define PORTABLE
#include "visibility/small_triangles.comp"
