#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    jarvig_fuzz::token(bytes);
});
