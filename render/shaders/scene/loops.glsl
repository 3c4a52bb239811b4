// Lavapipe 22.3 goes on computing for lanes that have left a loop, and protects only the values that it keeps in
// registers. So a vector that a `do` loop sums may get its last term twice. Inside a branch that the compiler cannot
// remove, every result of the loop is in a register. Use this for `do` where lanes leave at different turns, and give
// each variable that outlives the loop a value before it. Every dispatch has a Z of 0.
#ifdef GL_COMPUTE_SHADER
#define divergent_do if (gl_GlobalInvocationID.z < uint(__LINE__)) do
#else
#define divergent_do do
#endif
