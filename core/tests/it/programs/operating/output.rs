//! Output that is read late, or never.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use jarvig_core::internal::task::Task;
use jarvig_core::limits::ANSWER_BACKLOG_BYTES;

use super::{ANY_PORT, Sandbox, json_lines, metric, until};

#[test]
fn unread_or_closed_output_holds_up_neither_the_steps_nor_the_ending() {
    let sandbox = Sandbox::new();
    let servers = [false, true].map(|is_closed| {
        let mut server = sandbox.served_with("", &[".", "--ticks", "60"], |command| {
            command.stdout(Stdio::piped()).stderr(Stdio::piped());
        });
        if is_closed {
            drop((server.child.stdout.take(), server.child.stderr.take()));
        }
        server.tell(&"pause\nresume\n".repeat(1000));
        server
    });
    for mut server in servers {
        server.exits(0);
    }
}

#[test]
fn the_console_waits_for_a_late_reader_who_then_loses_no_answer() {
    let sandbox = Sandbox::new();
    // A long name makes each answer long, so that few of them fill the backlog.
    let name = "n".repeat(50_000);
    let lines = 2 * ANSWER_BACKLOG_BYTES / name.len();
    let mut server = sandbox.served_with("", &[".", "--watch", &name, "--metrics", ANY_PORT], |command| {
        command.stdout(Stdio::piped());
    });
    let metrics = server.address_in_log("serving /metrics");
    server.tell(&("status\n".repeat(lines) + "pause\nquit"));
    // The `pause` is not reached while the answers before it are unread.
    until("the steps to go on", || metric(metrics, "jarvig_ticks_total").filter(|&ticks| ticks >= 120.0));

    let mut answers = String::new();
    server.child.stdout.take().unwrap().read_to_string(&mut answers).unwrap();
    let answers = json_lines(&answers);
    assert_eq!(answers.len(), lines + 2);
    assert_eq!(answers[lines + 1]["phase"], "Paused");
    server.exits(0);
}

#[test]
fn a_signal_ends_a_server_whose_console_is_held_up() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served_with("", &[".", "--watch", &"n".repeat(50_000)], |command| {
        command.stdout(Stdio::piped());
    });
    let mut input = server.child.stdin.take().unwrap();
    let flood = Task::spawn("typing", move || (0..1_000_000).try_for_each(|_| input.write_all(b"status\n")));
    server.child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    server.terminate();
    server.exits(0);
    assert!(flood.wait().unwrap().is_err(), "the server took every line");
}

#[test]
fn log_lines_that_nobody_reads_are_dropped_and_counted() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served_with("unruly", &["."], |command| _ = command.stderr(Stdio::piped()));
    server.ask("chat");
    until("lines to be dropped", || server.ask("status")["dropped_log_lines"].as_u64());
    let dropped = server.ask("chat")["dropped_log_lines"].as_u64().unwrap();

    let mut log = BufReader::new(server.child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let reading = Task::spawn("reading", move || log.find(|line| line.contains("log lines were dropped")));
    until("the count to be logged", || reading.is_finished().then_some(()));
    let reported = json_lines(&(reading.wait().unwrap().unwrap() + "\n"))[0]["lines"].as_u64().unwrap();
    assert!(reported >= dropped, "{reported} of {dropped}");
    assert_eq!(server.ask("status")["dropped_log_lines"], reported);
}

#[test]
fn a_panic_is_not_held_up_by_an_unread_log() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served_with("unruly", &["."], |command| _ = command.stderr(Stdio::piped()));
    server.tell("chat\nchat\ncrash");
    assert_eq!(server.exits(101)["ending"]["kind"], "panicked");
}

#[test]
fn on_one_pipe_the_lines_are_whole_and_the_status_is_last() {
    let sandbox = Sandbox::new();
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut server = sandbox.served_with("", &[".", "--watch", &"n".repeat(9000)], |command| {
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
    });
    server.tell(&("pause\nresume\n".repeat(50) + "quit"));
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    server.exits(0);
    let lines = json_lines(&text);
    assert_eq!(lines.len(), text.lines().count());
    assert_eq!(lines[lines.len() - 2]["message"], "shutting down");
    assert_eq!(lines.iter().filter(|line| line["watched"].is_object()).count(), 101);
}

#[test]
fn a_game_that_logs_and_exits_the_process_is_heard() {
    let sandbox = Sandbox::new();
    let is_heard = || sandbox.serve("unruly", &["."], "bolt\n").exits(7).err.contains("last words");
    // The wait for a line is short, so a busy machine can still lose one.
    until("five in a row to be heard", || (0..5).all(|_| is_heard()).then_some(()));
}

#[test]
fn answers_that_are_left_unread_at_the_end_are_logged_as_lost() {
    let sandbox = Sandbox::new();
    let mut server = sandbox.served_with("", &[".", "--watch", &"n".repeat(50_000)], |command| {
        command.stdout(Stdio::piped());
    });
    server.tell(&("status\n".repeat(30) + "quit"));
    server.exits(0);
    assert_eq!(server.logs("answers are lost")["level"], "WARN");
}
