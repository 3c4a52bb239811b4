//! Each way that background work can end gives its owner a result.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use super::*;

#[test]
fn a_panic_becomes_a_printable_error_and_still_wakes_the_owner() {
    let (woken, waking) = channel();
    let task = Task::<()>::spawn_and_wake("counting", || panic!("sheep {}\x1b[2J", 7), move || woken.send(()).unwrap());
    waking.recv().unwrap();
    let error = Task::take_finished(&mut Some(task)).unwrap().unwrap_err();
    assert_eq!(error.to_string(), r"internal error while counting: sheep 7\u{1b}[2J");
}

#[test]
fn an_unfinished_task_stays_in_its_place() {
    let (go, gate) = channel();
    let mut task = Some(Task::spawn("waiting", move || gate.recv().unwrap()));
    assert_eq!(Task::take_finished(&mut task), None);
    go.send(7).unwrap();
    assert_eq!(task.unwrap().wait(), Ok(7));
}

#[test]
fn a_job_that_gets_no_thread_says_so() {
    let (sender, results) = channel();
    drop(job("counting", || 7, move |result| sender.send(result).unwrap()));
    assert_eq!(results.iter().collect::<Vec<_>>(), [Err(TaskError::NoThread { activity: "counting" })]);
}

#[test]
fn a_panic_in_a_set_is_one_result_among_the_others() {
    let mut set = TaskSet::new(Pool::new("dividing", 1));
    for divisor in [1, 0, 2] {
        set.spawn(divisor, move || 6 / divisor);
    }
    let results: Vec<_> = std::iter::from_fn(|| set.wait_next(None)).map(|(key, it)| (key, it.ok())).collect();
    assert_eq!(results, [(1, Some(6)), (0, None), (2, Some(3))]);
}

#[test]
fn cancelled_and_replaced_tasks_give_no_result_and_do_not_start() {
    let mut set = TaskSet::new(Pool::new("counting", 1));
    let (go, gate) = channel();
    let (began, beginning) = channel();
    set.spawn("running", move || {
        began.send(()).unwrap();
        gate.recv().unwrap()
    });
    beginning.recv().unwrap();

    let runs = Arc::new(AtomicUsize::new(0));
    for (key, value) in [("cancelled", 1), ("replaced", 2), ("replaced", 3)] {
        let runs = runs.clone();
        set.spawn(key, move || runs.fetch_add(1, Ordering::Relaxed) * 10 + value);
    }
    set.cancel(&"cancelled");
    set.cancel(&"running");
    go.send(0).unwrap();

    assert_eq!(set.wait_next(None), Some(("replaced", Ok(3))));
    assert_eq!(set.wait_next(None), None);
}

#[test]
fn a_pool_never_runs_more_than_its_limit() {
    let mut set = TaskSet::new(Pool::new("counting", 2));
    let running = Arc::new(AtomicUsize::new(0));
    for key in 0..200 {
        let running = running.clone();
        set.spawn(key, move || {
            let at_once = running.fetch_add(1, Ordering::SeqCst) + 1;
            std::thread::yield_now();
            running.fetch_sub(1, Ordering::SeqCst);
            at_once
        });
    }
    let counts: Vec<usize> = std::iter::from_fn(|| set.wait_next(None)).map(|(_, it)| it.unwrap()).collect();
    assert_eq!(counts.len(), 200);
    assert!(counts.iter().all(|&at_once| at_once <= 2));
}
