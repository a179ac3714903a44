//! Listeners outlast a time in which they cannot accept.
#![cfg(target_os = "linux")]

use std::os::unix::net::UnixStream;
use std::time::Duration;

use refrain_tests::{Case, Reply, wait_until};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};

#[test]
fn a_session_goes_on_after_it_ran_out_of_file_descriptors() {
    let case = Case::new("<script>setInterval(() => note('tick').catch(() => {}), 50)</script>");
    case.site.reply("/note", Reply::status(200).closing());
    let case = case.open("");
    let daemon = Pid::from_raw(case.refrain.pids("--session-daemon")[0]);
    let usual = getrlimit(Resource::Nofile);
    prlimit(daemon, Resource::Nofile, Rlimit { current: Some(0), ..usual }).unwrap();

    let folder = std::fs::read_dir(case.refrain.home().join("sessions")).unwrap();
    let sockets: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    let connect_all = || sockets.iter().filter_map(|path| UnixStream::connect(path).ok()).count();
    assert_eq!(connect_all(), 2, "the daemon has a socket for commands and one for its screencast");
    // Time for each listener to fail. The test passes however short this is.
    std::thread::sleep(Duration::from_secs(1));
    prlimit(daemon, Resource::Nofile, usual).unwrap();

    case.site.forget();
    wait_until("the relay to carry new connections", || case.site.seen().len() > 10);
    assert_eq!(connect_all(), 2);
    case.ok("reload\nclose");
}
