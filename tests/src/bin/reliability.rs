//! Replays the flows of the real sites many times, one run at a time, and counts those that pass.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs, hint, thread};

use refrain_tests::real::tasks::{self, Task};

const USAGE: &str = "usage: reliability [--times N] [--minutes N] [--busy] [NAME…]
  --times N    runs of each flow; 1 by default
  --minutes N  begin no new round of runs after this long
  --busy       keep every core busy with a spinning thread
  NAME         django, todomvc, gitea or jupyterlab; all by default";

/// Above this load average the machine is already busy, so the busy loops get the lowest priority.
const CONTENDED: f64 = 3.0;
const LOWEST_PRIORITY: i32 = 19;

struct Options {
    times: usize,
    limit: Duration,
    is_busy: bool,
    tasks: Vec<&'static Task>,
}

#[derive(Default)]
struct Totals {
    passes: usize,
    seconds: Vec<f64>,
    loads: Vec<f64>,
}

fn main() -> ExitCode {
    let options = match Options::read() {
        Ok(options) => options,
        Err(problem) => {
            eprintln!("{problem}\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    // Build the binary now, so that the first run is not timed with it.
    refrain_tests::binary();
    let mut series: Vec<_> =
        options.tasks.iter().map(|task| (task.name, (task.start)(), Totals::default())).collect();
    if options.is_busy {
        start_spinners();
    }
    let start = Instant::now();
    for run in (0..options.times).take_while(|_| start.elapsed() < options.limit) {
        for (name, replay, totals) in &mut series {
            let began = Instant::now();
            let has_passed = catch_unwind(AssertUnwindSafe(|| replay(run))).is_ok();
            let (seconds, load) = (began.elapsed().as_secs_f64(), load_average());
            let verdict = if has_passed { "passed" } else { "FAILED" };
            eprintln!("{name} {}: {verdict} in {seconds:.1} s, at load {load:.1}", run + 1);
            totals.passes += usize::from(has_passed);
            totals.seconds.push(seconds);
            totals.loads.push(load);
        }
    }
    let mut status = ExitCode::SUCCESS;
    for (name, _, Totals { passes, seconds, loads }) in series {
        let tries = seconds.len();
        println!(
            "{name:<11}{passes} of {tries}; seconds {}; load {}",
            spread(seconds),
            spread(loads)
        );
        if passes < tries {
            status = ExitCode::FAILURE;
        }
    }
    status
}

impl Options {
    fn read() -> Result<Self, String> {
        let mut options =
            Self { times: 1, limit: Duration::MAX, is_busy: false, tasks: Vec::new() };
        let mut arguments = env::args().skip(1);
        while let Some(argument) = arguments.next() {
            let mut count = || {
                let count = arguments.next().and_then(|text| text.parse::<u16>().ok());
                count.filter(|count| *count > 0).ok_or(format!("{argument} takes a number from 1"))
            };
            match argument.as_str() {
                "--times" => options.times = count()?.into(),
                "--minutes" => options.limit = Duration::from_mins(count()?.into()),
                "--busy" => options.is_busy = true,
                name => {
                    let task = tasks::ALL.iter().find(|task| task.name == name);
                    options.tasks.push(task.ok_or(format!("{name} is no option or flow"))?);
                }
            }
        }
        if options.tasks.is_empty() {
            options.tasks.extend(&tasks::ALL);
        }
        Ok(options)
    }
}

/// Starts busy loops, which run until the process ends.
fn start_spinners() {
    let (cores, load) = (thread::available_parallelism().unwrap().get(), load_average());
    let is_contended = load > CONTENDED;
    let priority = if is_contended { "the lowest" } else { "normal" };
    println!("{cores} spinning threads at {priority} priority, as the load average is {load:.1}");
    for _ in 0..cores {
        thread::spawn(move || {
            if is_contended {
                // On Linux, a priority belongs to one thread.
                rustix::process::setpriority_process(None, LOWEST_PRIORITY).unwrap();
            }
            loop {
                hint::black_box(());
            }
        });
    }
}

fn load_average() -> f64 {
    let averages = fs::read_to_string("/proc/loadavg").unwrap();
    averages.split(' ').next().unwrap().parse().unwrap()
}

/// The median, then the range.
fn spread(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    let [least, median, most] = [0, values.len() / 2, values.len() - 1].map(|index| values[index]);
    format!("{median:.1} ({least:.1} to {most:.1})")
}
