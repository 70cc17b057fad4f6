//! Makes glibc's allocator give memory back.

/// Frames are made on one thread and dropped on another. With a heap for each thread, and with large blocks kept once
/// one has been freed, a third of the server's memory under motion is held in reserve.
#[expect(unsafe_code, reason = "the C library has no other way to be told")]
pub fn tune() {
    let settings = [(libc::M_ARENA_MAX, 1), (libc::M_MMAP_THRESHOLD, 4 << 20), (libc::M_TRIM_THRESHOLD, 8 << 20)];
    for (name, value) in settings {
        // SAFETY: it takes two integers, and no other thread has been started.
        unsafe { libc::mallopt(name, value) };
    }
}

/// The room of the frames that a verify decoded is otherwise kept for the next one, which may be minutes away.
#[expect(unsafe_code, reason = "the C library has no other way to be told")]
pub async fn keep_trimming() {
    loop {
        tokio::time::sleep(std::time::Duration::from_secs(5)).await;
        // SAFETY: it takes an integer, and may be called from any thread.
        unsafe { libc::malloc_trim(0) };
    }
}
