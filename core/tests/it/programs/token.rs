//! `jarvig token`.

use jarvig_core::internal::network::{Token, WallClock};

use super::Sandbox;

#[test]
fn it_makes_a_key_and_prints_tokens_of_it() {
    let sandbox = Sandbox::new();
    let made = sandbox.jarvig(&["token", "--new-key", "server.key", "--json"]).exits(0);
    assert_eq!(made.json()["key_file"], "server.key");
    let key = String::from_utf8(sandbox.read("server.key")).unwrap();
    assert!(!(made.out + &made.err).contains(key.lines().last().unwrap()));
    sandbox.jarvig(&["token", "--new-key", "server.key"]).exits(1).says("never replaces");
    assert_eq!(sandbox.read("server.key"), key.as_bytes());

    let issue = ["token", "--key", "server.key", "--server", "[::1]:7777"];
    let printed = sandbox.jarvig(&issue).exits(0);
    assert_eq!(printed.err, "");
    assert_eq!(Token::parse(printed.out.as_bytes()).unwrap().server().to_string(), "[::1]:7777");

    let before = WallClock::new().now().as_secs();
    let result = sandbox.jarvig(&[&issue[..], &["--lifetime", "5000", "--json"]].concat()).exits(0).json();
    let expiry = Token::parse(result["token"].as_str().unwrap().as_bytes()).unwrap().expiry().as_secs();
    assert_eq!(result["expires"], expiry);
    assert!((before..=WallClock::new().now().as_secs() + 1).contains(&(expiry - 5000)));
}

#[test]
fn wrong_usage_and_bad_keys_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("short.key", "abc");
    for (arguments, status, message) in [
        ("", 2, "--new-key"),
        ("--new-key a --key b", 2, "cannot be used with"),
        ("--key short.key --server 127.0.0.1", 2, "needs a host and a port"),
        ("--key short.key --server 127.0.0.1:0", 2, "port 0"),
        ("--key short.key --server 127.0.0.1:7 --lifetime 0", 2, "--lifetime"),
        ("--key short.key --server 127.0.0.1:7", 1, "this has 3"),
        ("--key absent.key --server 127.0.0.1:7", 1, "absent.key"),
    ] {
        let arguments: Vec<_> = ["token"].into_iter().chain(arguments.split_whitespace()).collect();
        assert_eq!(sandbox.jarvig(&arguments).exits(status).says(message).out, "");
    }
}

#[cfg(unix)]
#[test]
fn a_key_that_everyone_can_read_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.jarvig_after("umask 0", &["token", "--new-key", "key"], "").exits(0);
    let issue = ["token", "--key", "key", "--server", "127.0.0.1:7"];
    assert_eq!(sandbox.jarvig(&issue).exits(0).err, "");
    sandbox.jarvig_after("chmod 644 key", &issue, "").exits(0).says("chmod 600");
}
