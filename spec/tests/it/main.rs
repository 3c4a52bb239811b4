//! Checks of the models, and of the core against them.

mod models;
