//! What this machine has to spare, and what a process has used of it.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// In bytes, within any container's limit.
pub fn free_memory() -> u64 {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    system.map_or(u64::MAX, |system| {
        let in_container =
            system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
        system.available_memory().min(in_container)
    })
}

/// The most memory that this process has held, in bytes. `getrusage` would count what its parent held, too.
pub fn own_peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kibibytes.parse::<u64>().ok()? * 1024)
}

/// The same for the largest of the processes that it has started and waited for.
pub fn peak_memory_of_children() -> Option<u64> {
    #[cfg(unix)]
    {
        // SAFETY: a plain system call, which fills in a struct of numbers.
        let (status, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
        };
        (status == 0).then_some(usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 })
    }
    #[cfg(not(unix))]
    None
}

/// By `steps` of niceness, for this thread and whatever it starts later.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn lower_own_priority(steps: i32) {
    #[cfg(unix)]
    // SAFETY: a plain system call.
    unsafe {
        libc::nice(steps);
    }
}

/// glibc gives threads heaps of their own, and keeps the end of each. So a window would grow with every worker and scene.
pub fn use_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a number.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

pub fn give_back_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches no memory that is in use.
    unsafe {
        libc::malloc_trim(0);
    }
}
