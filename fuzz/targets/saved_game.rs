#![no_main]

#[path = "../../core/tests/game/fixtures.rs"]
mod fixtures;
#[path = "../../core/tests/game/fuzz_check.rs"]
mod fuzz_check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    fuzz_check::saved_game(bytes);
});
