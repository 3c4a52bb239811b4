//! Key files and token files.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jarvig_core::internal::network::{Access, Key, Token};

pub const FROZEN_KEY: &str = include_str!("../../frozen/version1.key");
/// For 127.0.0.1:7777, until 2100. It was made with libsodium, from the layout in `docs/tokens.md`.
pub const FROZEN_TOKEN: &str = include_str!("../../frozen/version1.token");

fn key_digits() -> &'static str {
    FROZEN_KEY.lines().last().unwrap()
}

fn written(key: &Key) -> String {
    let folder = tempfile::tempdir().unwrap();
    key.write_new(&folder.path().join("key")).unwrap();
    std::fs::read_to_string(folder.path().join("key")).unwrap()
}

fn as_people_save(secret: &str) -> Vec<Vec<u8>> {
    let wrapped = secret.as_bytes().chunks(20).map(|line| str::from_utf8(line).unwrap()).collect::<Vec<_>>();
    let texts = [
        secret.to_owned(),
        format!("\u{feff}{secret}\r\n"),
        format!("\n\n  \t{secret} \u{a0}\n\n"),
        format!("# für Anna\r\"{secret}\" # of Monday"),
        wrapped.join("\r\n"),
    ];
    let utf16 = format!("\u{feff}{secret}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

#[test]
fn the_frozen_files_come_back_byte_for_byte() {
    assert_eq!(written(&Key::parse(FROZEN_KEY.as_bytes()).unwrap()), FROZEN_KEY);
    let token = Token::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/version1.token")).unwrap();
    assert_eq!(token.to_text() + "\n", FROZEN_TOKEN);
    assert_eq!((token.server().to_string().as_str(), token.expiry().as_secs()), ("127.0.0.1:7777", 4_102_444_800));
}

#[test]
fn they_are_read_however_they_were_saved() {
    for bytes in as_people_save(key_digits()).into_iter().chain([key_digits().to_uppercase().into_bytes()]) {
        assert_eq!(written(&Key::parse(&bytes).unwrap()), FROZEN_KEY);
    }
    let bytes = STANDARD.decode(FROZEN_TOKEN.trim()).unwrap();
    let padded = [bytes.clone(), vec![0; 2048 - bytes.len()]].concat();
    let with_id = [vec![9; 8], bytes.clone()].concat();
    let others = [URL_SAFE_NO_PAD.encode(&bytes), STANDARD.encode(padded), STANDARD.encode(with_id)];
    for text in as_people_save(FROZEN_TOKEN.trim()).into_iter().chain(others.map(String::into_bytes)) {
        assert_eq!(Token::parse(&text).unwrap().to_bytes(), bytes);
    }
}

#[test]
fn a_bad_key_is_refused_with_its_cause_and_is_never_shown() {
    let digits = key_digits();
    for (text, cause) in [
        (String::new(), "holds no key"),
        (digits[1..].to_owned(), "this has 63"),
        (digits.repeat(2), "this has 128"),
        (format!("# mine\r\n{}g", &digits[..63]), "line 2, column 64 is not a hexadecimal digit"),
        ("0".repeat(64), "would let anyone in"),
        (digits.repeat(2000), "larger than 64 KiB"),
    ] {
        let problems = Key::parse(text.as_bytes()).unwrap_err();
        let shown = format!("{problems} {problems:?}");
        assert!(shown.contains(cause) && !shown.contains(&digits[8..16]), "{shown}");
    }
    assert_eq!(format!("{:?}", Access::Key(Key::random())), "Key(Key(..))");
}

#[test]
fn a_bad_token_is_refused_with_its_cause_and_is_never_shown() {
    let bytes = STANDARD.decode(FROZEN_TOKEN.trim()).unwrap();
    let with = |at: usize, new: &[u8]| STANDARD.encode([&bytes[..at], new, &bytes[at + new.len()..]].concat());
    let no_address = STANDARD.encode([&bytes[..1089], &[0; 4], &bytes[1100..]].concat());
    for (text, cause) in [
        ("# nothing".to_owned(), "holds no token"),
        (FROZEN_KEY.to_owned(), "a server's key"),
        (FROZEN_TOKEN[..800].to_owned(), "cut off"),
        (FROZEN_TOKEN[..801].to_owned(), "not one whole token"),
        (FROZEN_TOKEN.repeat(2), "something follows"),
        (format!("{{\"token\": \"{FROZEN_TOKEN}\"}}"), "line 1, column 1 is not Base64"),
        (with(0, b"X"), "netcode 1.02"),
        (with(13, b"X"), "another protocol id"),
        (with(21, &[0xff; 8]), "expires before it was made"),
        (no_address, "names no server"),
    ] {
        let problems = Token::parse(text.as_bytes()).unwrap_err();
        let shown = format!("{problems} {problems:?}");
        assert!(shown.contains(cause) && !shown.contains(&FROZEN_TOKEN[80..90]), "{shown}");
    }
    assert_eq!(format!("{:?}", Token::from_bytes(&bytes).unwrap()), "Token(..)");
}

#[cfg(unix)]
#[test]
fn a_key_file_is_private_and_replaces_nothing() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [path, link, target] = ["key", "link", "target"].map(|name| folder.path().join(name));
    Key::random().write_new(&path).unwrap();
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let before = std::fs::read(&path).unwrap();
    symlink(&target, &link).unwrap();
    for taken in [&path, &link] {
        assert!(Key::random().write_new(taken).unwrap_err().to_string().contains("never replaces"));
    }
    assert!(std::fs::read(&path).unwrap() == before && !target.exists());

    // Kubernetes mounts a secret as a link, and `fsGroup` makes it 0440.
    symlink(&path, &target).unwrap();
    for (mode, is_exposed) in [(0o600, false), (0o440, false), (0o644, true), (0o602, true)] {
        std::fs::set_permissions(&path, PermissionsExt::from_mode(mode)).unwrap();
        assert_eq!(Key::exposure(&link).is_some(), is_exposed, "{mode:o}");
        assert!(Key::read(&link).is_ok());
    }
}
