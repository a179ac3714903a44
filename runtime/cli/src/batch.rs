//! `batch`: runs a macro for each row of a sheet.

mod progress;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use refrain_host::sheet::{self, DecimalMark, ReadOptions, Results};
use refrain_host::{BatchEnd, BatchSettings, RowOutcome, RowStatus};
use refrain_language::{Code, Error, Result};
use serde_json::json;

use crate::output::{Output, Tone, say};
use crate::run::flags::{JobFlags, cancel_on_signals};
use crate::source::Source;
use crate::{notify, prompt, temporal, trust};

const MAX_LISTED: usize = 50;
const MAX_LOCAL_JOBS: u16 = 64;

#[derive(clap::Args)]
pub struct Arguments {
    /// A macro (.wasm), its name in the library, or its source
    #[arg(value_name = "MACRO")]
    path: PathBuf,
    /// CSV, TSV, xlsx, xls, ods or JSON Lines, with a column for each parameter
    rows: PathBuf,
    /// Where to write the results, as .csv, .tsv, .xlsx or .jsonl [default: ROWS, with .results before its ending]
    #[arg(short, long, value_name = "RESULTS")]
    output: Option<PathBuf>,
    /// How many rows run at once: up to 64, or with --temporal up to 10,000 over all workers
    #[arg(short, long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    jobs: u16,
    /// Ask at each row's gate, or once with the table of all the rows that are left
    #[arg(long, value_name = "WHEN", default_value = "each", value_parser = ["each", "once"])]
    ask: String,
    /// The most rows that begin on one site, as in `30/m` or `2/s`
    #[arg(long, value_name = "ROWS/TIME", value_parser = interval)]
    rate: Option<Duration>,
    /// Stop after this many rows in a row have failed; 0 never does
    #[arg(long, value_name = "N", default_value_t = 5)]
    max_failures: u32,
    /// Do rows again that were finished before, under a name such as `2027-01`
    #[arg(long, value_name = "NAME")]
    round: Option<String>,
    /// Know a row by this column, so that correcting a finished one makes no new row (repeatable)
    #[arg(long, value_name = "COLUMN")]
    key: Vec<String>,
    /// Run the valid rows, and mark the others as invalid
    #[arg(long)]
    skip_invalid: bool,
    /// Run only this row, by the number that a spreadsheet shows (repeatable)
    #[arg(long, value_name = "N", value_delimiter = ',')]
    row: Vec<u32>,
    /// Do the rows of --row again though they are finished, and send their writes again
    #[arg(long, requires = "row")]
    again: bool,
    /// The workbook's sheet [default: the one that has the parameters' columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The row that has the columns' names [default: the one that names the parameters]
    #[arg(long, value_name = "ROW")]
    header: Option<u32>,
    /// The decimal mark of the sheet's numbers [default: refuse any that could be read in two ways]
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// The encoding of a text file, such as windows-1252 for Excel's plain CSV [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Only check that it could start: its rows, grant, secrets and browser
    #[arg(long, conflicts_with = "temporal")]
    check: bool,
    #[command(flatten)]
    submit: temporal::Submit,
    #[command(flatten, next_help_heading = "For every row, as for `run`")]
    flags: JobFlags,
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let read = |(count, time): (&str, &str)| {
        let time = time.trim();
        let time = humantime::parse_duration(time)
            .or_else(|_| humantime::parse_duration(&format!("1{time}")));
        time.ok().filter(|time| time.as_secs() <= 86_400)?.checked_div(count.trim().parse().ok()?)
    };
    text.split_once('/')
        .and_then(read)
        .ok_or("write rows and a time of up to a day, as in `30/m` or `1/5s`")
}

impl Arguments {
    pub async fn execute(self, output: Output) -> Result<ExitCode> {
        let (path, is_real) = (self.path.clone(), !self.check && !self.flags.dry_run);
        let result = self.run(output).await;
        if let (Err(error), true) = (&result, is_real) {
            notify::refused(&path.to_string_lossy(), None, error).await;
        }
        result
    }

    async fn run(self, output: Output) -> Result<ExitCode> {
        let (source, host) = (Source::read(&self.path, output)?, crate::open_host()?);
        let mut options = self.flags.fit(&source, self.flags.options(&host)?)?;
        if options.save_har.is_some() {
            return Err(Error::input("a batch cannot use a single HAR file")
                .hint("Save one with `refrain run`."));
        }
        if self.jobs > MAX_LOCAL_JOBS && self.submit.temporal.is_none() {
            return Err(Error::input(format!(
                "one machine runs at most {MAX_LOCAL_JOBS} rows at once"
            ))
            .hint("Lower --jobs, or spread the rows over workers with --temporal."));
        }
        let manifest = source.code.manifest();
        let mut reading = ReadOptions::default();
        (reading.sheet, reading.header) = (self.sheet, self.header);
        (reading.decimal, reading.encoding) = (self.decimal, self.encoding);
        let mut settings = BatchSettings::default();
        (settings.key, settings.skips_invalid) = (self.key, self.skip_invalid);
        (settings.rows, settings.again) = (self.row.into_iter().collect(), self.again);
        let (sheet, rows) =
            sheet::read_packed(&mut settings, &self.rows, &reading, manifest, &options.params)?;
        let mut results =
            Results::new(self.output.as_deref(), &self.rows, Some(&self.path), sheet, manifest)?;
        self.submit.apply(&self.flags, &mut options).await?;
        if !self.check {
            trust::obtain_grants(&host, &source.code, &self.flags).await?;
        }

        (settings.jobs, settings.interval) = (self.jobs.into(), self.rate.unwrap_or_default());
        (settings.max_failures, settings.asks_once) = (self.max_failures, self.ask == "once");
        (settings.round, settings.files_from) =
            (self.round, crate::files::folder_of(&self.rows).into());
        let bar = Arc::new(progress::Bar::new(rows.len(), options.approver.clone()));
        (options.approver, options.progress) = (bar.clone(), Arc::new(drop));
        let batch = host.prepare_packed_batch(&source.code, rows, &options, settings).await?;
        if self.check {
            return Ok(output.succeed(json!({}), ["It can start.".into()]));
        }
        results.mask(batch.masker());
        cancel_on_signals(&options.cancel);

        let (results, is_kept) = (Mutex::new(results), !options.dry_run);
        let tell = |index: usize, outcome: RowOutcome| {
            let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
            bar.tell(results.number(index), &outcome);
            let is_news = !outcome.is_earlier && outcome.status != RowStatus::Invalid;
            results.outcomes[index] = outcome;
            if is_kept && is_news { results.save_if_due() } else { Ok(()) }
        };
        let mut end = batch.run(&tell).await?;
        bar.clear();
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(Err(error)) = is_kept.then(|| results.save()) {
            end.stop = Some(
                error.and("The rows' outcomes are kept, and the same command writes them again."),
            );
        }
        if let Some(learned) = end.learned.take().filter(|_| self.flags.update) {
            crate::run::update(&source, &learned);
        }
        let (status, summary, error) =
            report(&results, end, is_kept, self.submit.temporal.as_deref(), output);
        if is_kept {
            host.config.notify_end(&manifest.name, None, &summary, error.as_ref()).await;
        }
        Ok(status)
    }
}

/// Also returns the counts of the rows and the error, for a notification.
fn report(
    results: &Results,
    end: BatchEnd,
    is_kept: bool,
    temporal: Option<&str>,
    output: Output,
) -> (ExitCode, String, Option<Error>) {
    use RowStatus::{Done, Failed, InDoubt, Invalid, NotRun, Skipped};
    let with =
        |status| results.outcomes.iter().enumerate().filter(move |(_, own)| own.status == status);
    let counts = [Done, Skipped, Failed, InDoubt, NotRun, Invalid]
        .map(|status| (status.as_str(), with(status).count()));
    let earlier = with(Done).chain(with(Skipped)).filter(|(_, own)| own.is_earlier).count();
    let listed = |status| {
        let each = |(index, own): (usize, &RowOutcome)| {
            let Error { code, message, .. } = own.error.clone()?;
            let sent = (!own.is_sent_unknown).then_some(&own.sent);
            Some(
                json!({ "row": results.number(index), "run": own.run, "code": code, "message": message, "sent": sent }),
            )
        };
        with(status).filter_map(each).collect::<Vec<_>>()
    };
    let incomplete =
        results.outcomes.iter().enumerate().filter(|(_, own)| !own.lost_outputs.is_empty());
    let lost: Vec<_> = incomplete
        .map(|(index, own)| json!({ "row": results.number(index), "run": own.run, "outputs": own.lost_outputs }))
        .collect();
    let changed = results.outcomes.iter().enumerate().filter(|(_, own)| own.is_changed);
    let changed: Vec<_> = changed.map(|(index, _)| results.number(index)).collect();
    let mut fields = json!({
        "results": is_kept.then(|| results.path.to_string_lossy()),
        "rows": results.outcomes.len(),
        "counts": counts.iter().map(|(word, count)| (word.replace(' ', "_"), *count)).collect::<serde_json::Value>(),
        "earlier": earlier,
        "strays": end.strays,
        "in_doubt": listed(InDoubt),
        "failed": listed(Failed),
        "invalid": listed(Invalid),
        "changed": changed,
        "lost_outputs": lost,
    });
    let counted = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(word, count)| format!("{count} {word}"));
    let summary = format!("Rows: {}.", counted.collect::<Vec<_>>().join(", "));
    let mut lines = vec![summary.clone()];
    lines.extend((earlier > 0).then(|| {
        format!("{earlier} had been finished before. `--row N --again` does one again, and `--round NAME` all.")
    }));
    lines.extend((!lost.is_empty()).then(|| {
        format!("{} of the rows have lost outputs, which their messages name.", lost.len())
    }));
    lines.extend(is_kept.then(|| format!("The results are in {}.", results.path.display())));
    if let count @ 1.. =
        results.outcomes.iter().filter(|own| own.was_different && !own.is_changed).count()
    {
        say(
            Tone::Notable,
            &format!(
                "{count} of the rows count as finished, though their other cells have changed."
            ),
        );
    }
    if !changed.is_empty() {
        let rows: Vec<_> = changed.iter().map(u32::to_string).collect();
        let rows = refrain_language::shorten(&rows.join(", "), 600);
        say(
            Tone::Notable,
            &format!(
                "These rows were finished with other values, and the new ones were not sent: {rows}. `--row N --again` sends them."
            ),
        );
    }
    if !end.strays.is_empty() {
        let runs = refrain_language::shorten(&end.strays.join(", "), 600);
        say(
            Tone::Notable,
            &format!(
                "These runs stopped after a write, and belong to no row of this sheet and round: {runs}. See `refrain report RUN`."
            ),
        );
    }
    if let Some(question) = &end.preview {
        fields["question"] = json!(question);
        prompt::show(question);
        say(Tone::Notable, "The dry run stopped here, before this question.");
    }
    let first_error = |status| with(status).find_map(|(_, own)| own.error.clone());
    let settling = temporal.map_or("`refrain resume RUN` with --happened".into(), |address| {
        format!("`refrain settle RUN --temporal {address}` with --done")
    });
    let doubt = first_error(InDoubt).map(|_| {
        Error::new(
            Code::InDoubt,
            format!(
                "it is not known whether the writes of {} of the rows took effect",
                with(InDoubt).count()
            ),
        )
        .hint(format!(
            "They were not sent again. Look on the site, then run {settling} or --not-happened."
        ))
    });
    let failure = first_error(Failed).map(|error| {
        Error::new(error.code, format!("{} of the rows failed", with(Failed).count()))
            .hint(match temporal {
                None => "The same command tries them again and repeats no write. A row whose write was refused waits for `refrain resume`.",
                Some(_) => "The same command tries them again and repeats no write. A row that stopped after a write waits for `refrain settle`.",
            })
    });
    let invalid = first_error(Invalid).map(|error| {
        Error::new(
            error.code,
            format!("{} of the rows are invalid, and were not run", with(Invalid).count()),
        )
        .hint("Fix them, and give the command again.")
    });
    let stop = end.stop.map(|stop| Error { message: format!("the batch stopped: {stop}"), ..stop });
    if let (Some(_), Some(stop)) = (&doubt, &stop) {
        say(Tone::Bad, &stop.message);
    }
    let Some(error) = doubt.or(stop).or(failure).or(invalid) else {
        return (output.succeed(fields, lines), summary, None);
    };
    if !output.is_json {
        output.succeed(json!({}), lines);
        for (index, own) in with(InDoubt).take(MAX_LISTED) {
            let (run, why) =
                (own.run.as_deref().unwrap_or_default(), own.error.as_ref().map(Error::to_string));
            say(
                Tone::Notable,
                &format!(
                    "In doubt: row {}, run {run}: {}",
                    results.number(index),
                    why.unwrap_or_default()
                ),
            );
        }
    }
    (output.fail_with(&error, fields), summary, Some(error))
}
