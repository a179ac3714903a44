//! The long soak: `cargo run --bin soak -- --kills 200 --seed 1 --jobs 3`.

use std::process::ExitCode;

fn main() -> ExitCode {
    let Some((kills, seed, jobs)) = arguments() else {
        eprintln!("usage: soak [--kills N] [--seed N] [--jobs N]");
        return ExitCode::from(2);
    };
    let report = refrain_tests::soak(kills, seed, jobs);
    println!("seed {seed}: {report:#?}");
    ExitCode::from(u8::from(!report.is_clean()))
}

fn arguments() -> Option<(u32, u64, u32)> {
    let (mut kills, mut seed, mut jobs, mut words) = (200, 1, 1, std::env::args().skip(1));
    while let Some(flag) = words.next() {
        match flag.as_str() {
            "--kills" => kills = words.next()?.parse().ok()?,
            "--seed" => seed = words.next()?.parse().ok()?,
            "--jobs" => jobs = words.next()?.parse().ok().filter(|jobs| *jobs > 0)?,
            _ => return None,
        }
    }
    Some((kills, seed, jobs))
}
