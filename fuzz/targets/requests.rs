#![no_main]

#[path = "../game_types.rs"]
mod game_types;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    jarvig_fuzz::requests(bytes);
});
