//! The console that Windows opens behind a program which was started with a double click.
//!
//! The programs stay console programs, so that a shell waits for them and shows what they print. A game's own program
//! then needs no attribute either.

use std::fmt::Display;

/// Remembers whether anyone can still read standard error.
pub struct Console {
    was_closed: bool,
}

impl Console {
    /// Closes the console if it was opened for this process alone. Only Windows does that.
    pub fn close_if_own() -> Self {
        Self { was_closed: platform::close_if_own() }
    }

    /// Shows why the program ends in a message box, if the console was closed. It waits until the box is dismissed.
    pub fn show_failure(&self, title: &str, failure: &dyn Display) {
        if self.was_closed {
            platform::message_box(title, &failure.to_string());
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::ffi::c_void;
    use std::io::{IsTerminal, stderr, stdin, stdout};
    use std::ptr::null_mut;

    /// Those of input, output and error.
    const STANDARD_HANDLES: [u32; 3] =
        [(-10_i32).cast_unsigned(), (-11_i32).cast_unsigned(), (-12_i32).cast_unsigned()];
    const MB_ICONERROR: u32 = 0x10;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetConsoleProcessList(list: *mut u32, count: u32) -> u32;
        fn FreeConsole() -> i32;
        fn SetStdHandle(which: u32, handle: *mut c_void) -> i32;
    }

    #[link(name = "user32")]
    unsafe extern "system" {
        fn MessageBoxW(owner: *mut c_void, text: *const u16, title: *const u16, kind: u32) -> i32;
    }

    pub fn close_if_own() -> bool {
        let on_console = [stdin().is_terminal(), stdout().is_terminal(), stderr().is_terminal()];
        let mut processes = [0; 2];
        // SAFETY: the list has room for the two ids that are asked for.
        let is_alone = unsafe { GetConsoleProcessList(processes.as_mut_ptr(), 2) } == 1;
        // Whoever redirected a stream is a script, which a message box would stall.
        if !is_alone || on_console.contains(&false) {
            return false;
        }
        // SAFETY: neither call takes memory. std asks for a standard handle at each use, and drops what is written to
        // a null one. So nothing writes to a handle that was closed with the console, and may have been reused.
        unsafe {
            for which in STANDARD_HANDLES {
                SetStdHandle(which, null_mut());
            }
            FreeConsole();
        }
        true
    }

    pub fn message_box(title: &str, text: &str) {
        let [title, text] = [title, text].map(|it| it.encode_utf16().chain([0]).collect::<Vec<_>>());
        // SAFETY: both strings end with a zero and outlive the call. A box needs no owner.
        unsafe { MessageBoxW(null_mut(), text.as_ptr(), title.as_ptr(), MB_ICONERROR) };
    }
}

#[cfg(not(windows))]
mod platform {
    pub fn close_if_own() -> bool {
        false
    }

    /// Never called, since no console is closed.
    pub fn message_box(_title: &str, _text: &str) {}
}
