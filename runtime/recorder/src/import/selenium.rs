//! Selenium IDE's `.side` projects: their tests, and the control flow in those.

mod commands;
mod scripts;

use std::collections::{HashMap, HashSet};
use std::iter::Peekable;

use refrain_language::format::limits::{MAX_ROUNDS, MAX_STEPS};
use refrain_language::statement::{Each, End, Items, Repeat};
use refrain_language::template::is_name;
use refrain_language::{
    Condition, Dialog, Error, Expression, Result, Statement, Target, Template, Value, shorten,
};
use url::Url;

use super::builder::{Builder, Converted, Skipped, unsupported};
use super::{Imported, field, items, unreadable};

/// Selenium IDE's own limit on a loop.
const ROUNDS: u32 = 1000;
/// Blocks, and tests that run tests. A flow can nest about as deep.
const MAX_DEPTH: usize = 12;

struct Command<'a> {
    /// Its place in the file.
    name: String,
    verb: String,
    target: String,
    value: String,
    whole: &'a Value,
}

type Commands<'a> = Peekable<std::vec::IntoIter<Command<'a>>>;

struct Importer<'a> {
    builder: Builder,
    tests: &'a [Value],
    base: Option<Url>,
    variables: HashSet<String>,
    /// The text that `store` gave a variable, by which a password is followed to its field.
    stored: HashMap<String, String>,
    windows: HashMap<String, usize>,
    frames: Vec<Target>,
    /// The answer that has been chosen for the next dialog.
    dialog: Option<Dialog<Template>>,
    count: usize,
}

pub(super) fn import(file: Value, only: Option<&str>) -> Result<Imported> {
    let tests = items(&file, "tests");
    let mut importer = Importer {
        builder: Builder::new(&only.map_or_else(|| field(&file, "name"), str::to_owned)),
        tests,
        base: field(&file, "url").parse().ok(),
        variables: HashSet::new(),
        stored: HashMap::new(),
        windows: HashMap::new(),
        frames: Vec::new(),
        dialog: None,
        count: 0,
    };
    let all: Vec<_> = tests.iter().flat_map(commands_of).collect();
    let are_run: HashSet<_> = all
        .iter()
        .filter(|command| command.verb == "run")
        .map(|command| command.target.as_str())
        .collect();
    let is_chosen = |test: &&Value| {
        only.map_or(!are_run.contains(&*field(test, "name")), |only| test["name"] == only)
    };
    let chosen: Vec<_> = tests.iter().filter(is_chosen).collect();
    if let Some(only) = only.filter(|_| chosen.is_empty()) {
        let names: Vec<_> = tests.iter().map(|test| field(test, "name")).collect();
        return Err(Error::input(format!("the project has no test `{}`", shorten(only, 60)))
            .hint(format!("It has {}.", shorten(&names.join(", "), 400))));
    }
    all.iter().for_each(|command| importer.spot_password(command));
    let mut steps = Vec::new();
    for test in &chosen {
        let title = Statement::Log(Template::literal(format!("test {}", field(test, "name"))));
        steps.extend((chosen.len() > 1).then_some(title));
        importer.frames.clear();
        steps.extend(importer.test(test, 0)?);
    }
    let mut imported = importer.builder.finish(steps);
    // Drop the secrets of tests that were not imported, so that no run asks for them.
    let used: HashSet<_> = imported
        .flow
        .acts()
        .iter()
        .filter_map(|step| step.action.secret().map(str::to_owned))
        .collect();
    imported.flow.header.secrets.retain(|secret| used.contains(&secret.name));
    Ok(imported)
}

/// A command without a verb is a blank line or a comment.
fn commands_of(test: &Value) -> Vec<Command<'_>> {
    let command = |(number, whole): (u32, _)| {
        let [verb, target, value] = ["command", "target", "value"].map(|key| field(whole, key));
        let name = format!(
            "command {number} ({}) of “{}”",
            shorten(&verb, 40),
            shorten(&field(test, "name"), 40)
        );
        Command { name, verb, target, value, whole }
    };
    (1..)
        .zip(items(test, "commands"))
        .map(command)
        .filter(|command| !command.verb.is_empty())
        .collect()
}

impl<'a> Importer<'a> {
    fn test(&mut self, test: &'a Value, depth: usize) -> Result<Vec<Statement>> {
        let mut commands = commands_of(test).into_iter().peekable();
        let steps = self.block(&mut commands, depth)?;
        match commands.next() {
            Some(stray) => Err(unreadable(&format!("{} closes no block", stray.name))),
            None => Ok(steps),
        }
    }

    /// Converts commands up to the one that closes their block.
    fn block(&mut self, commands: &mut Commands<'a>, depth: usize) -> Result<Vec<Statement>> {
        if depth > MAX_DEPTH {
            return Err(unreadable(&format!(
                "its blocks, or its tests that run tests, nest more than {MAX_DEPTH} deep"
            )));
        }
        let mut steps = Vec::new();
        while let Some(command) =
            commands.next_if(|next| !matches!(&*next.verb, "end" | "else" | "elseIf" | "repeatIf"))
        {
            self.count += 1;
            if self.count > MAX_STEPS {
                return Err(unreadable(&format!("it has more than {MAX_STEPS} commands"))
                    .hint("Import one test at a time, with --test."));
            }
            let converted = match command.verb.as_str() {
                "if" => self.branch(&command, commands, depth)?,
                "times" | "while" | "do" | "forEach" => {
                    self.repetition(&command, commands, depth)?
                }
                "run" => match self.tests.iter().find(|test| test["name"] == command.target) {
                    Some(test) => Ok(self.test(test, depth + 1)?),
                    None => unsupported("the project has no such test"),
                },
                _ => self.command(&command, &mut steps),
            };
            steps.extend(self.builder.keep(&command.name, converted));
        }
        Ok(steps)
    }

    /// A block's steps, of which a flow needs at least one, and the command that closes it.
    fn body(
        &mut self,
        opener: &Command<'_>,
        commands: &mut Commands<'a>,
        depth: usize,
        closers: &[&str],
    ) -> Result<(Vec<Statement>, Command<'a>)> {
        let mut steps = self.block(commands, depth + 1)?;
        if steps.is_empty() {
            steps.push(Statement::Log(Template::literal("nothing to do")));
        }
        let closer = commands.next().filter(|closer| closers.contains(&closer.verb.as_str()));
        Ok((steps, closer.ok_or_else(|| unreadable(&format!("{} is never closed", opener.name)))?))
    }

    fn branch(
        &mut self,
        opener: &Command<'_>,
        commands: &mut Commands<'a>,
        depth: usize,
    ) -> Result<Converted> {
        let test = self.condition(&opener.target);
        let (then, closer) = self.body(opener, commands, depth, &["end", "else", "elseIf"])?;
        let otherwise = match closer.verb.as_str() {
            "else" => self.body(&closer, commands, depth, &["end"])?.0,
            "elseIf" => {
                let converted = self.branch(&closer, commands, depth + 1)?;
                self.builder.keep(&closer.name, converted)
            }
            _ => Vec::new(),
        };
        Ok(Ok(match test {
            Ok((before, condition)) => {
                [before, vec![Statement::If { condition, timeout_ms: None, then, otherwise }]]
                    .concat()
            }
            Err(why) => [self.builder.keep(&opener.name, Err(why)), then, otherwise].concat(),
        }))
    }

    fn repetition(
        &mut self,
        opener: &Command<'_>,
        commands: &mut Commands<'a>,
        depth: usize,
    ) -> Result<Converted> {
        let verb = opener.verb.as_str();
        let list = (verb == "forEach").then(|| {
            Ok((self.template(&format!("${{{}}}", opener.target)), self.define(&opener.value)?))
        });
        let first_test = (verb == "while").then(|| self.condition(&opener.target));
        let (steps, closer) =
            self.body(opener, commands, depth, &[if verb == "do" { "repeatIf" } else { "end" }])?;
        let repeat = |times, end, after: &[Statement]| {
            let (steps, between) = ([&steps, after].concat(), Vec::new());
            let repeat = Repeat { times, end, index: None, timeout_ms: None, steps, between };
            Statement::Repeat(Box::new(repeat))
        };
        let converted = match (list, first_test) {
            (Some(list), _) => list.map(|(list, name)| {
                let items = Items::List(Expression::Text(list));
                let each =
                    Each { items, name, index: None, timeout_ms: None, steps: steps.clone() };
                vec![Statement::Each(Box::new(each))]
            }),
            (_, Some(test)) => test.map(|(before, test)| {
                [before.clone(), vec![repeat(ROUNDS, Some(End::While(test)), &before)]].concat()
            }),
            _ if verb == "do" => self.condition(&closer.target).map(|(before, test)| {
                vec![repeat(ROUNDS, Some(End::Until(Condition::Not(Box::new(test)))), &before)]
            }),
            _ => match opener.target.trim().parse() {
                Ok(times @ 1..=MAX_ROUNDS) => Ok(vec![repeat(times, None, &[])]),
                _ => unsupported("`repeat` takes a fixed number of rounds"),
            },
        };
        // The steps of a block that is lost stay in the flow, after the `fail` that says so.
        Ok(converted.or_else(|why| Ok([self.builder.keep(&opener.name, Err(why)), steps].concat())))
    }

    fn define(&mut self, name: &str) -> Result<String, Skipped> {
        if !is_name(name) || self.builder.header.params.contains_key(name) {
            return unsupported("its variable has no plain name, or was used before it was set");
        }
        self.variables.insert(name.to_owned());
        Ok(name.to_owned())
    }

    /// A variable that no command has set becomes a parameter.
    fn template(&mut self, text: &str) -> Template {
        let template = text.parse().unwrap_or_else(|_| Template::literal(text));
        for path in template.names() {
            let name = refrain_language::template::split_path(path).0;
            if !self.variables.contains(name) {
                self.builder.header.params.entry(name.to_owned()).or_default();
            }
        }
        template
    }
}
