//! Starting the running program again, as a child process in which games' code runs.

use std::{env, io, path::PathBuf, process::Command};

/// The variables that are kept from games' code. The URLs are among them, since a URL may hold a password.
const SECRETS: [&str; 6] = [
    "CROUPIER_CLUSTER_SECRET",
    "CROUPIER_DATABASE",
    "CROUPIER_KEY",
    "CROUPIER_WEBHOOK_SECRET",
    "CROUPIER_WEBHOOK_URL",
    "PGPASSWORD",
];

/// The running program, without the secrets in its environment.
///
/// It gets a process group of its own. Ctrl-C reaches a whole group, and a server that is stopping
/// needs its children until it has handed over.
pub fn command() -> io::Result<Command> {
    let mut command = Command::new(this_program()?);
    for name in SECRETS {
        command.env_remove(name);
    }
    #[cfg(unix)]
    {
        use std::os::unix::process::CommandExt;
        command.process_group(0).arg0("croupier");
    }
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
    Ok(command)
}

#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Has the child give way to every other process. On Unix, the child does that itself.
#[cfg(windows)]
pub fn lower_priority(command: &mut Command) {
    const IDLE_PRIORITY_CLASS: u32 = 0x40;
    let flags = CREATE_NEW_PROCESS_GROUP | IDLE_PRIORITY_CLASS;
    std::os::windows::process::CommandExt::creation_flags(command, flags);
}

fn this_program() -> io::Result<PathBuf> {
    // On Linux, this path names the running program even after a deploy has replaced its file.
    match cfg!(target_os = "linux") {
        true => Ok("/proc/self/exe".into()),
        false => env::current_exe(),
    }
}
