//! The core's tests, in one binary so that it is linked once.

mod samples;
