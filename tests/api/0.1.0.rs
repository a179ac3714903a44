//! Names each public path of the 0.1.0 crates, with its signature, fields or variants. It is
//! compiled and never run: if it stops building, so do programs written against that release.
//!
//! It was generated from the release's source. Add a re-export to the crate; do not edit this.

#![allow(unused, deprecated, clippy::all)]
#![cfg_attr(rustfmt, rustfmt::skip)]

use {refrain_browser as browser, refrain_compiler as compiler, refrain_flow as flow};
use {refrain_guest as guest, refrain_host as host, refrain_temporal as temporal};

fn any<T>() -> T { unreachable!() }

macro_rules! implements {
    ($type:ty: $($bounds:tt)*) => {{ fn check<T: $($bounds)*>() {} check::<$type>(); }};
}

const _: () = { use refrain_host::{Action, Answer, Approver, Batch, BatchEnd, BatchRows, BatchSettings, Browser,
    CancellationToken, Code, Config, Courier, Delivery, Dialog, Environment, Error, Finished, Flow, Handover, Host,
    Input, Keychain, LaunchOptions, LibraryEntry, Live, LiveSettings, Macro, Manifest, Masker, Modal, Nobody, Operation,
    Page, PageOptions, Policy, Profile, ProfileEntry, Profiles, Progress, Proxies, Question, Reading, Replayed,
    Requests, ReservedPort, Result, Row, RowOutcome, RowStatus, Rule, RunOptions, RunStatus, RunSummary, Scene,
    SceneField, Secret, SecretEntry, SecretSource, Sent, SitePattern, Sources, StandingEntry, Station, Step,
    StepOptions, Store, Stored, Subject, TabInfo, Target, Url, Value, Viewer, Waiting, Watching, Witness, WriteOutcome,
    WritePattern, Writes, async_trait, check_name, flow, missing_secret, parse_base, quote, requests, timestamp}; };
const _: () = { use refrain_host::flow::{Action, Body, Capability, Code, Condition, Dialog, Error, Escape,
    ExpectedWrite, Expression, Fingerprint, Flow, FlowStep, Input, Manifest, Match, Operand, Operation, Param,
    ParamType, Params, Pick, Reading, Request, Result, SecretRequest, SecretUse, SitePattern, Statement, Step,
    StepOptions, Target, Template, Ticket, Value, WritePattern, action, address, closest, did_you_mean, draft, error,
    fetch, fields, fingerprint, format, graphql, import, key, manifest, operation, params, pattern, printable,
    printable_json, request, selector, shorten, site, snapshot, statement, storage, target, template, value}; };
const _: () = { use refrain_host::flow::action::{Action, Dialog, Input, Operand, Reading, Step, StepOptions, Ticket}; };
const _: () = { use refrain_host::flow::address::{AddressPattern, parts, without_credentials}; };
const _: () = { use refrain_host::flow::draft::{Cause, Choice, Draft, FieldNote, Millis, Observed, ObservedStep,
    ObservedWrite, Proposal, Secrets, TypedValue}; };
const _: () = { use refrain_host::flow::error::{Code, Error, Result}; };
const _: () = { use refrain_host::flow::fetch::{METHODS, Outgoing}; };
const _: () = { use refrain_host::flow::fields::{Field, FieldValue, Fields, is_password_name}; };
const _: () = { use refrain_host::flow::fingerprint::{Fingerprint}; };
const _: () = { use refrain_host::flow::format::{Flow, FlowStep, Learned, Problem, Problems, limits, lint, parse_header,
    schema, update}; };
const _: () = { use refrain_host::flow::format::limits::{MAX_ALIASES, MAX_BYTES, MAX_ITEMS, MAX_NESTING, MAX_PROBLEMS,
    MAX_ROUNDS, MAX_STEPS, MAX_TIMEOUT_MS}; };
const _: () = { use refrain_host::flow::graphql::{is_query}; };
const _: () = { use refrain_host::flow::import::{Imported, Note, import, is_recording}; };
const _: () = { use refrain_host::flow::key::{Chord, Key}; };
const _: () = { use refrain_host::flow::manifest::{Capability, ExpectedWrite, FORMAT, MAX_BYTES, Manifest, SECTION,
    SecretRequest, SecretUse, secret_variable}; };
const _: () = { use refrain_host::flow::operation::{Area, Button, ConsoleMessage, Exchange, Operation, Picture, Route};
    };
const _: () = { use refrain_host::flow::params::{Param, ParamType, Params, resolve}; };
const _: () = { use refrain_host::flow::pattern::{Match, Scope, Standing, WritePattern, generalize}; };
const _: () = { use refrain_host::flow::request::{Body, Request}; };
const _: () = { use refrain_host::flow::selector::{REF, parse, to_locator}; };
const _: () = { use refrain_host::flow::site::{SitePattern, parse_base}; };
const _: () = { use refrain_host::flow::snapshot::{Node, changes, digest, interactive, query, search, tables, to_depth,
    to_json, to_yaml}; };
const _: () = { use refrain_host::flow::statement::{Condition, Each, End, Expression, Items, Repeat, Statement,
    flatten}; };
const _: () = { use refrain_host::flow::storage::{Cookie, Item, OriginState, SameSite, StorageState}; };
const _: () = { use refrain_host::flow::target::{ELEMENT, MAX_DEPTH, OTHER_KINDS, Pick, ROLES, Target, parse_point,
    quote}; };
const _: () = { use refrain_host::flow::template::{Escape, Template, is_name, percent_encode, split_path, text_of}; };
const _: () = { use refrain_host::flow::value::{OPERATORS, compare, find, is_true}; };
const _: () = { use refrain_flow::{Action, Body, Capability, Code, Condition, Dialog, Error, Escape, ExpectedWrite,
    Expression, Fingerprint, Flow, FlowStep, Input, Manifest, Match, Operand, Operation, Param, ParamType, Params, Pick,
    Reading, Request, Result, SecretRequest, SecretUse, SitePattern, Statement, Step, StepOptions, Target, Template,
    Ticket, Value, WritePattern, action, address, closest, did_you_mean, draft, error, fetch, fields, fingerprint,
    format, graphql, import, key, manifest, operation, params, pattern, printable, printable_json, request, selector,
    shorten, site, snapshot, statement, storage, target, template, value}; };
const _: () = { use refrain_flow::action::{Action, Dialog, Input, Operand, Reading, Step, StepOptions, Ticket}; };
const _: () = { use refrain_flow::address::{AddressPattern, parts, without_credentials}; };
const _: () = { use refrain_flow::draft::{Cause, Choice, Draft, FieldNote, Millis, Observed, ObservedStep,
    ObservedWrite, Proposal, Secrets, TypedValue}; };
const _: () = { use refrain_flow::error::{Code, Error, Result}; };
const _: () = { use refrain_flow::fetch::{METHODS, Outgoing}; };
const _: () = { use refrain_flow::fields::{Field, FieldValue, Fields, is_password_name}; };
const _: () = { use refrain_flow::fingerprint::{Fingerprint}; };
const _: () = { use refrain_flow::format::{Flow, FlowStep, Learned, Problem, Problems, limits, lint, parse_header,
    schema, update}; };
const _: () = { use refrain_flow::format::limits::{MAX_ALIASES, MAX_BYTES, MAX_ITEMS, MAX_NESTING, MAX_PROBLEMS,
    MAX_ROUNDS, MAX_STEPS, MAX_TIMEOUT_MS}; };
const _: () = { use refrain_flow::graphql::{is_query}; };
const _: () = { use refrain_flow::import::{Imported, Note, import, is_recording}; };
const _: () = { use refrain_flow::key::{Chord, Key}; };
const _: () = { use refrain_flow::manifest::{Capability, ExpectedWrite, FORMAT, MAX_BYTES, Manifest, SECTION,
    SecretRequest, SecretUse, secret_variable}; };
const _: () = { use refrain_flow::operation::{Area, Button, ConsoleMessage, Exchange, Operation, Picture, Route}; };
const _: () = { use refrain_flow::params::{Param, ParamType, Params, resolve}; };
const _: () = { use refrain_flow::pattern::{Match, Scope, Standing, WritePattern, generalize}; };
const _: () = { use refrain_flow::request::{Body, Request}; };
const _: () = { use refrain_flow::selector::{REF, parse, to_locator}; };
const _: () = { use refrain_flow::site::{SitePattern, parse_base}; };
const _: () = { use refrain_flow::snapshot::{Node, changes, digest, interactive, query, search, tables, to_depth,
    to_json, to_yaml}; };
const _: () = { use refrain_flow::statement::{Condition, Each, End, Expression, Items, Repeat, Statement, flatten}; };
const _: () = { use refrain_flow::storage::{Cookie, Item, OriginState, SameSite, StorageState}; };
const _: () = { use refrain_flow::target::{ELEMENT, MAX_DEPTH, OTHER_KINDS, Pick, ROLES, Target, parse_point, quote}; };
const _: () = { use refrain_flow::template::{Escape, Template, is_name, percent_encode, split_path, text_of}; };
const _: () = { use refrain_flow::value::{OPERATORS, compare, find, is_true}; };
const _: () = { use refrain_browser::{Aim, Browser, Checkpoint, Clearance, Context, ContextOptions, Deadline, Done,
    Download, Element, Happening, LaunchOptions, LiveOptions, Modal, Outcome, Overseer, Pause, Paused, Profile,
    Progress, Proxies, Purpose, Recording, Release, Repair, ReservedPort, Response, Scene, SceneField, TabInfo, Verdict,
    Viewer, Warden, Watcher, find_browser, without_secrets}; };
const _: () = { use refrain_compiler::{Built, Parts, Script, WIT, attach_callee, attach_manifest, build_flow,
    build_script, build_wasm, compile, has_manifest, is_script, read_manifest, unpack}; };
const _: () = { use refrain_temporal::{Server, Submitter, Worker}; };
const _: () = { use refrain_guest::{Error, File, Locator, Param, Result, Secret, Value, any, call, choice, css, define,
    label, log, output, page, placeholder, raw, role, set_up_done, skip, test_id, text, xpath}; };
const _: () = { use refrain_guest::page::{back, expect_url, fetch, goto, press, reload, response, title, url}; };

struct Stub;

#[host::async_trait]
impl host::Approver for Stub {
    async fn ask(&self, _: &host::Question) -> flow::Result<host::Answer> { any() }
}

#[host::async_trait]
impl host::Courier for Stub {
    async fn carry(&self, _: &host::Handover<'_>) -> flow::Result<host::Delivery> { any() }
}

#[host::async_trait]
impl host::Witness for Stub {
    async fn intend(&self, _: &str, _: &str) -> flow::Result<()> { any() }
}

#[host::async_trait]
impl host::SecretSource for Stub {
    async fn get(&self, _: &str) -> flow::Result<Option<host::Secret>> { any() }
}

#[host::async_trait]
impl browser::Overseer for Stub {
    async fn before_input(&self, _: &browser::Aim<'_>) -> flow::Result<browser::Clearance> { any() }
    async fn secret(&self, _: &str) -> flow::Result<String> { any() }
    fn mask(&self, _: &str) -> String { any() }
    fn secret_forms(&self) -> Vec<regex::bytes::Regex> { any() }
    fn wants_scene(&self) -> bool { any() }
    fn wants_fingerprints(&self) -> bool { any() }
}

#[host::async_trait]
impl browser::Warden for Stub {
    async fn admits(&self, _: &str, _: u16, _: bool) -> bool { any() }
    async fn judge(&self, _: browser::Paused) -> browser::Verdict { any() }
}

impl browser::Watcher for Stub {
    fn leaving(&mut self) -> bool { any() }
    fn wants_body(&self) -> bool { any() }
    fn settled(self: Box<Self>, _: &browser::Outcome) { any() }
}

async fn host_items() {
    let _: &host::Store = &any::<host::Host>().store;
    let _: &host::Config = &any::<host::Host>().config;
    let _: flow::Result<host::Batch<'_>> = host::Host::prepare_batch(any::<&host::Host>(), any::<&host::Macro>(), any::<Vec<host::Row>>(), any::<&host::RunOptions>(), any::<host::BatchSettings>()).await;
    let _: flow::Result<host::Host> = host::Host::open_default();
    let _: flow::Result<()> = host::Host::request_grants(any::<&host::Host>(), any::<&host::Macro>(), any::<&host::RunOptions>()).await;
    let _: flow::Result<host::Page> = host::Host::open_page(any::<&host::Host>(), any::<&host::PageOptions>()).await;
    let _: flow::Result<()> = host::Host::prepare_code(any::<&host::Host>(), any::<&str>());
    let _: flow::Result<host::Live> = host::Host::open_live(any::<&host::Host>(), any::<&browser::Browser>(), any::<&host::LiveSettings>()).await;
    let _: flow::Result<String> = host::Host::report(any::<&host::Host>(), any::<&str>());
    let _: flow::Result<host::Replayed> = host::Host::replay(any::<&host::Host>(), any::<&str>(), any::<Option<&host::Macro>>(), any::<&dyn host::SecretSource>()).await;
    let _: flow::Result<host::Finished> = host::Host::resume(any::<&host::Host>(), any::<&str>(), any::<&host::RunOptions>()).await;
    let _: flow::Result<host::Finished> = host::Host::run(any::<&host::Host>(), any::<&host::Macro>(), any::<&host::RunOptions>()).await;
    let _: flow::Result<host::Host> = host::Host::open(any::<&std::path::Path>());
    let _: flow::Result<std::path::PathBuf> = host::Host::default_home();
    let _: String = host::timestamp(any::<u64>());
    implements!(host::Answer: Clone + std::fmt::Debug + Eq);
    if let host::Answer::Yes { 0: f0, .. } = any::<host::Answer>() { let _: String = f0; }
    if let host::Answer::No { 0: f0, .. } = any::<host::Answer>() { let _: String = f0; }
    if let host::Answer::Absent { .. } = any::<host::Answer>() {}
    implements!(host::Question: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<host::Question>().id;
    let _: &String = &any::<host::Question>().run;
    let _: &String = &any::<host::Question>().macro_name;
    let _: &u32 = &any::<host::Question>().step;
    let _: &String = &any::<host::Question>().page;
    let _: &host::Subject = &any::<host::Question>().subject;
    let _: &Option<std::path::PathBuf> = &any::<host::Question>().screenshot;
    let _: &String = &any::<host::Question>().expires_at;
    let _: &Option<host::BatchRows> = &any::<host::Question>().batch;
    implements!(host::Subject: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    if let host::Subject::Step { gate, action, site, scene, writes, is_repaired, is_repeat, .. } = any::<host::Subject>() { let _: Option<String> = gate; let _: String = action; let _: String = site; let _: Option<browser::Scene> = scene; let _: Vec<String> = writes; let _: bool = is_repaired; let _: bool = is_repeat; }
    if let host::Subject::Write { method, url, body, reason, headers, scene, always, .. } = any::<host::Subject>() { let _: String = method; let _: String = url; let _: String = body; let _: String = reason; let _: Vec<String> = headers; let _: Option<browser::Scene> = scene; let _: Vec<flow::pattern::Standing> = always; }
    if let host::Subject::Site { site, .. } = any::<host::Subject>() { let _: String = site; }
    if let host::Subject::Outcome { method, url, body, known, .. } = any::<host::Subject>() { let _: String = method; let _: String = url; let _: String = body; let _: String = known; }
    if let host::Subject::Command { command, scene, .. } = any::<host::Subject>() { let _: String = command; let _: Option<browser::Scene> = scene; }
    if let host::Subject::Grant { name, digest, requests, .. } = any::<host::Subject>() { let _: String = name; let _: String = digest; let _: Vec<(String, Vec<String>)> = requests; }
    let _: &[flow::pattern::Standing] = host::Subject::offers(any::<&host::Subject>());
    let _: String = host::Subject::summary(any::<&host::Subject>());
    let _: host::Waiting = host::Waiting::new(any::<&host::Host>());
    let _: host::Waiting = host::Waiting::with_outcomes(any::<host::Waiting>());
    let _: &host::Masker = host::Batch::masker(any::<&host::Batch<'_>>());
    let _: flow::Result<host::BatchEnd> = host::Batch::run(any::<&host::Batch<'_>>(), any::<&(dyn Fn(usize, host::RowOutcome) -> flow::Result<()> + Sync)>()).await;
    implements!(host::BatchEnd: std::fmt::Debug + Default);
    let _: &Option<flow::Error> = &any::<host::BatchEnd>().stop;
    let _: &Option<host::Question> = &any::<host::BatchEnd>().preview;
    let _: &Option<flow::format::Learned> = &any::<host::BatchEnd>().learned;
    let _: &Vec<String> = &any::<host::BatchEnd>().strays;
    implements!(host::BatchRows: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &u32 = &any::<host::BatchRows>().row;
    let _: &Vec<(u32, Vec<(String, String)>)> = &any::<host::BatchRows>().rows;
    implements!(host::BatchSettings: Clone + std::fmt::Debug + Default);
    let _: &usize = &any::<host::BatchSettings>().jobs;
    let _: &std::time::Duration = &any::<host::BatchSettings>().interval;
    let _: &u32 = &any::<host::BatchSettings>().max_failures;
    let _: &bool = &any::<host::BatchSettings>().asks_once;
    let _: &Option<String> = &any::<host::BatchSettings>().round;
    let _: &std::path::PathBuf = &any::<host::BatchSettings>().files_from;
    implements!(host::Delivery: Clone + std::fmt::Debug + Default + serde::Serialize + serde::de::DeserializeOwned);
    let _: &host::RowOutcome = &any::<host::Delivery>().outcome;
    let _: &bool = &any::<host::Delivery>().has_written;
    let _: &bool = &any::<host::Delivery>().is_partly_done;
    let _: &bool = &any::<host::Delivery>().is_rehearsal;
    let _: &Option<host::Question> = &any::<host::Delivery>().preview;
    let _: bool = host::Delivery::is_finished(any::<&host::Delivery>());
    let _: &&host::Macro = &any::<host::Handover>().code;
    let _: &&host::RunOptions = &any::<host::Handover>().options;
    let _: &String = &any::<host::Handover>().key;
    let _: &Option<u32> = &any::<host::Handover>().row;
    let _: flow::Result<()> = host::Handover::note(any::<&host::Handover<'_>>(), any::<&str>(), any::<bool>());
    let _: flow::Result<Option<String>> = host::Handover::lost_at(any::<&host::Handover<'_>>(), any::<&str>(), any::<bool>());
    let _: flow::Result<Vec<(String, std::path::PathBuf)>> = host::Handover::files(any::<&host::Handover<'_>>());
    let _: flow::Result<host::Answer> = host::Handover::ask(any::<&host::Handover<'_>>(), any::<host::Question>(), any::<bool>(), any::<&dyn host::Approver>()).await;
    implements!(host::Row: Clone + std::fmt::Debug + Default);
    let _: &u32 = &any::<host::Row>().number;
    let _: &Vec<(String, String)> = &any::<host::Row>().params;
    let _: &String = &any::<host::Row>().rest;
    implements!(host::RowOutcome: Clone + std::fmt::Debug + serde::Serialize + serde::de::DeserializeOwned + Default);
    let _: &host::RowStatus = &any::<host::RowOutcome>().status;
    let _: &Option<String> = &any::<host::RowOutcome>().run;
    let _: &serde_json::Map<String, flow::Value> = &any::<host::RowOutcome>().outputs;
    let _: &Option<String> = &any::<host::RowOutcome>().skipped;
    let _: &Option<flow::Error> = &any::<host::RowOutcome>().error;
    let _: &Option<u32> = &any::<host::RowOutcome>().step;
    let _: &Vec<host::Sent> = &any::<host::RowOutcome>().sent;
    let _: &bool = &any::<host::RowOutcome>().is_earlier;
    let _: &bool = &any::<host::RowOutcome>().was_different;
    let _: host::RowOutcome = host::RowOutcome::failed(any::<Option<String>>(), any::<flow::Error>());
    implements!(host::RowStatus: Copy + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let host::RowStatus::Done { .. } = any::<host::RowStatus>() {}
    if let host::RowStatus::Skipped { .. } = any::<host::RowStatus>() {}
    if let host::RowStatus::Failed { .. } = any::<host::RowStatus>() {}
    if let host::RowStatus::InDoubt { .. } = any::<host::RowStatus>() {}
    if let host::RowStatus::NotRun { .. } = any::<host::RowStatus>() {}
    let _: flow::Result<host::Station> = host::Station::open(any::<std::sync::Arc<host::Host>>(), any::<&host::RunOptions>()).await;
    let _: host::Delivery = host::Station::run(any::<&host::Station>(), any::<&host::Macro>(), any::<&str>(), any::<u32>(), any::<host::RunOptions>(), any::<std::sync::Arc<dyn host::Witness>>()).await;
    let _: () = host::Station::close(any::<&host::Station>()).await;
    implements!(host::Config: Clone + std::fmt::Debug + serde::de::DeserializeOwned + Default);
    let _: &Vec<String> = &any::<host::Config>().notify;
    let _: &std::time::Duration = &any::<host::Config>().approval_expiry;
    let _: &std::path::PathBuf = &any::<host::Live>().folder;
    let _: Vec<host::Question> = host::Live::questions(any::<&host::Live>());
    let _: flow::Result<()> = host::Live::require_yes(any::<&mut host::Live>(), any::<&str>(), any::<String>(), any::<Option<browser::Scene>>()).await;
    let _: flow::Result<()> = host::Live::catch_up(any::<&mut host::Live>()).await;
    let _: flow::Result<()> = host::Live::come_to_rest(any::<&mut host::Live>(), any::<std::time::Duration>()).await;
    let _: Vec<String> = host::Live::events(any::<&mut host::Live>(), any::<&std::path::Path>()).await;
    let _: flow::Result<flow::Value> = host::Live::run_code(any::<&mut host::Live>(), any::<&str>(), any::<&std::path::Path>(), any::<&(dyn Fn(&str) -> host::Rule + Sync)>()).await;
    let _: &str = host::Live::run(any::<&host::Live>());
    let _: flow::Result<flow::Value> = host::Live::act(any::<&mut host::Live>(), any::<flow::Step>()).await;
    let _: Option<Vec<u8>> = host::Live::take_file(any::<&mut host::Live>());
    let _: flow::Result<Vec<flow::operation::Exchange>> = host::Live::requests(any::<&mut host::Live>(), any::<bool>()).await;
    let _: flow::Result<()> = host::Live::lend_secret(any::<&host::Live>(), any::<&str>(), any::<host::Secret>(), any::<bool>());
    let _: flow::Result<()> = host::Live::lend_secret_to(any::<&host::Live>(), any::<&str>(), any::<host::Secret>(), any::<&[flow::SitePattern]>());
    let _: bool = host::Live::is_in_doubt(any::<&host::Live>());
    let _: flow::Result<()> = host::Live::take_over(any::<&host::Live>(), any::<&host::Live>()).await;
    let _: browser::Viewer = host::Live::viewer(any::<&host::Live>());
    let _: Vec<flow::operation::Route> = host::Live::routes(any::<&host::Live>());
    let _: Vec<browser::Modal> = host::Live::modals(any::<&host::Live>());
    let _: Vec<browser::TabInfo> = host::Live::tabs(any::<&host::Live>(), any::<bool>()).await;
    let _: String = host::Live::mask_body(any::<&host::Live>(), any::<&str>());
    let _: String = host::Live::mask(any::<&host::Live>(), any::<&str>());
    let _: bool = host::Live::is_recording(any::<&host::Live>());
    let _: flow::Result<()> = host::Live::start_recording(any::<&mut host::Live>()).await;
    let _: flow::Result<flow::draft::Draft> = host::Live::stop_recording(any::<&mut host::Live>()).await;
    let _: () = host::Live::lost(any::<&host::Live>()).await;
    let _: Option<flow::Error> = host::Live::close(any::<host::Live>(), any::<Option<flow::Error>>()).await;
    implements!(host::LiveSettings: Clone + Default);
    let _: &String = &any::<host::LiveSettings>().name;
    let _: &Vec<flow::SitePattern> = &any::<host::LiveSettings>().sites;
    let _: &host::Writes = &any::<host::LiveSettings>().writes;
    let _: &bool = &any::<host::LiveSettings>().is_mobile;
    let _: &browser::Proxies = &any::<host::LiveSettings>().proxies;
    let _: &bool = &any::<host::LiveSettings>().hides_questions;
    let _: flow::Result<()> = host::Page::goto(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::click(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::hover(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::fill(any::<&mut host::Page>(), any::<&str>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::fill_secret(any::<&mut host::Page>(), any::<&str>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::select(any::<&mut host::Page>(), any::<&str>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::check(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::uncheck(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::press(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<()> = host::Page::answer_dialog(any::<&mut host::Page>(), any::<flow::Dialog>()).await;
    let _: flow::Result<()> = host::Page::expect(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<bool> = host::Page::is_visible(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<String> = host::Page::text(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<String> = host::Page::title(any::<&mut host::Page>()).await;
    let _: flow::Result<String> = host::Page::url(any::<&mut host::Page>()).await;
    let _: flow::Result<String> = host::Page::snapshot(any::<&mut host::Page>()).await;
    let _: flow::Result<Vec<u8>> = host::Page::screenshot(any::<&mut host::Page>()).await;
    let _: flow::Result<flow::Value> = host::Page::command(any::<&mut host::Page>(), any::<&str>()).await;
    let _: flow::Result<flow::Value> = host::Page::act(any::<&mut host::Page>(), any::<flow::Step>()).await;
    let _: &str = host::Page::run(any::<&host::Page>());
    let _: &mut host::Live = host::Page::live(any::<&mut host::Page>());
    let _: flow::Result<()> = host::Page::close(any::<host::Page>()).await;
    implements!(host::PageOptions: Clone + Default);
    let _: &Vec<flow::SitePattern> = &any::<host::PageOptions>().sites;
    let _: &host::Writes = &any::<host::PageOptions>().writes;
    let _: &std::sync::Arc<dyn host::Approver> = &any::<host::PageOptions>().approver;
    let _: &std::sync::Arc<dyn host::SecretSource> = &any::<host::PageOptions>().secrets;
    let _: &browser::LaunchOptions = &any::<host::PageOptions>().launch;
    let _: &browser::Proxies = &any::<host::PageOptions>().proxies;
    implements!(host::Policy: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: flow::Result<host::Policy> = host::Policy::of_home(any::<&std::path::Path>(), any::<fn() -> &'static [String]>());
    let _: flow::Result<host::Policy> = host::Policy::read(any::<&std::path::Path>(), any::<&[String]>());
    let _: host::Rule = host::Policy::rule_for(any::<&host::Policy>(), any::<&str>());
    implements!(host::Rule: Copy + std::fmt::Debug + Default + Ord + serde::Serialize + serde::de::DeserializeOwned);
    if let host::Rule::Allow { .. } = any::<host::Rule>() {}
    if let host::Rule::Ask { .. } = any::<host::Rule>() {}
    if let host::Rule::Deny { .. } = any::<host::Rule>() {}
    implements!(host::Writes: Copy + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let host::Writes::Allow { .. } = any::<host::Writes>() {}
    if let host::Writes::Ask { .. } = any::<host::Writes>() {}
    if let host::Writes::Deny { .. } = any::<host::Writes>() {}
    implements!(host::Macro: Clone + std::fmt::Debug);
    let _: flow::Result<host::Macro> = host::Macro::from_own_yaml(any::<&str>());
    let _: &u64 = &host::Macro::MAX_BYTES;
    let _: &usize = &host::Macro::MAX_DEPTH;
    let _: flow::Result<host::Macro> = host::Macro::from_component(any::<Vec<u8>>());
    let _: flow::Result<host::Macro> = host::Macro::from_built(any::<compiler::Built>(), any::<fn(&str) -> flow::Result<host::Macro>>());
    let _: host::Macro = host::Macro::own(any::<host::Macro>());
    let _: flow::Result<host::Macro> = host::Macro::from_own_flow(any::<&flow::Flow>());
    let _: &[u8] = host::Macro::bytes(any::<&host::Macro>());
    let _: &str = host::Macro::digest(any::<&host::Macro>());
    let _: &flow::Manifest = host::Macro::manifest(any::<&host::Macro>());
    let _: Option<&host::Macro> = host::Macro::callee(any::<&host::Macro>(), any::<&str>());
    let _: host::Requests = host::requests(any::<&flow::Manifest>());
    implements!(host::ProfileEntry: Clone + std::fmt::Debug + serde::Serialize);
    let _: &String = &any::<host::ProfileEntry>().name;
    let _: &std::path::PathBuf = &any::<host::ProfileEntry>().folder;
    let _: &bool = &any::<host::ProfileEntry>().in_use;
    let _: host::Profiles = host::Profiles::new(any::<&std::path::Path>());
    let _: flow::Result<Vec<host::ProfileEntry>> = host::Profiles::list(any::<&host::Profiles>());
    let _: bool = host::Profiles::has(any::<&host::Profiles>(), any::<&str>());
    let _: flow::Result<()> = host::Profiles::add(any::<&host::Profiles>(), any::<&str>());
    let _: flow::Result<()> = host::Profiles::import(any::<&host::Profiles>(), any::<&str>(), any::<&std::path::Path>());
    let _: flow::Result<()> = host::Profiles::copy(any::<&host::Profiles>(), any::<&str>(), any::<&str>());
    let _: flow::Result<()> = host::Profiles::remove(any::<&host::Profiles>(), any::<&str>());
    let _: flow::Result<browser::Profile> = host::Profiles::hold(any::<&host::Profiles>(), any::<&str>());
    let _: flow::Result<Vec<std::path::PathBuf>> = host::Profiles::find(any::<&host::Profiles>(), any::<&str>());
    let _: flow::Result<()> = host::check_name(any::<&str>(), any::<&str>());
    implements!(host::Finished: std::fmt::Debug);
    let _: &String = &any::<host::Finished>().run;
    let _: &Option<flow::Error> = &any::<host::Finished>().error;
    let _: &serde_json::Map<String, flow::Value> = &any::<host::Finished>().outputs;
    let _: &Option<String> = &any::<host::Finished>().skipped;
    let _: &Option<u32> = &any::<host::Finished>().step;
    let _: &Vec<host::Sent> = &any::<host::Finished>().sent;
    let _: &Option<host::Question> = &any::<host::Finished>().preview;
    let _: &Option<std::path::PathBuf> = &any::<host::Finished>().screenshot;
    let _: &bool = &any::<host::Finished>().needs_resume;
    let _: &flow::format::Learned = &any::<host::Finished>().learned;
    implements!(host::Progress: Clone + std::fmt::Debug);
    if let host::Progress::Began { run, .. } = any::<host::Progress>() { let _: String = run; }
    if let host::Progress::Step { number, action, .. } = any::<host::Progress>() { let _: u32 = number; let _: String = action; }
    if let host::Progress::Sent { write, status, .. } = any::<host::Progress>() { let _: String = write; let _: u16 = status; }
    if let host::Progress::Note { 0: f0, .. } = any::<host::Progress>() { let _: String = f0; }
    if let host::Progress::Log { 0: f0, .. } = any::<host::Progress>() { let _: String = f0; }
    implements!(host::Replayed: std::fmt::Debug);
    let _: &u32 = &any::<host::Replayed>().calls;
    let _: &serde_json::Map<String, flow::Value> = &any::<host::Replayed>().outputs;
    let _: &host::RunStatus = &any::<host::Replayed>().status;
    implements!(host::RunOptions: Clone + Default);
    let _: &Vec<(String, String)> = &any::<host::RunOptions>().params;
    let _: &Option<host::Url> = &any::<host::RunOptions>().base;
    let _: &Vec<String> = &any::<host::RunOptions>().approve;
    let _: &bool = &any::<host::RunOptions>().approve_all;
    let _: &Vec<flow::WritePattern> = &any::<host::RunOptions>().allow;
    let _: &bool = &any::<host::RunOptions>().dry_run;
    let _: &bool = &any::<host::RunOptions>().again;
    let _: &Option<bool> = &any::<host::RunOptions>().happened;
    let _: &bool = &any::<host::RunOptions>().learn;
    let _: &std::path::PathBuf = &any::<host::RunOptions>().files_from;
    let _: &Option<std::path::PathBuf> = &any::<host::RunOptions>().downloads;
    let _: &Option<std::path::PathBuf> = &any::<host::RunOptions>().save_har;
    let _: &Option<std::path::PathBuf> = &any::<host::RunOptions>().from_har;
    let _: &browser::LaunchOptions = &any::<host::RunOptions>().launch;
    let _: &browser::Proxies = &any::<host::RunOptions>().proxies;
    let _: &std::sync::Arc<dyn host::Approver> = &any::<host::RunOptions>().approver;
    let _: &std::sync::Arc<dyn host::SecretSource> = &any::<host::RunOptions>().secrets;
    let _: &std::sync::Arc<dyn Fn(host::Progress) + Send + Sync> = &any::<host::RunOptions>().progress;
    let _: &host::CancellationToken = &any::<host::RunOptions>().cancel;
    let _: &Option<std::sync::Arc<dyn host::Courier>> = &any::<host::RunOptions>().courier;
    let _: flow::Result<Option<host::Secret>> = host::Keychain::get(any::<&str>()).await;
    let _: flow::Result<()> = host::Keychain::set(any::<&str>(), any::<host::Secret>()).await;
    let _: flow::Result<()> = host::Keychain::remove(any::<&str>()).await;
    implements!(host::Masker: Default);
    let _: flow::Result<()> = host::Masker::add(any::<&host::Masker>(), any::<&str>(), any::<&str>());
    let _: String = host::Masker::mask(any::<&host::Masker>(), any::<&str>());
    let _: Vec<u8> = host::Masker::mask_bytes(any::<&host::Masker>(), any::<&[u8]>());
    let _: flow::Value = host::Masker::mask_value(any::<&host::Masker>(), any::<flow::Value>());
    let _: flow::Error = host::Masker::mask_error(any::<&host::Masker>(), any::<flow::Error>());
    let _: &Vec<std::sync::Arc<dyn host::SecretSource>> = &any::<host::Sources>().0;
    let _: &host::Store = &any::<host::Stored>().0;
    let _: flow::Error = host::missing_secret(any::<&str>());
    implements!(host::LibraryEntry: Clone + std::fmt::Debug + serde::Serialize);
    let _: &String = &any::<host::LibraryEntry>().name;
    let _: &String = &any::<host::LibraryEntry>().digest;
    let _: &String = &any::<host::LibraryEntry>().origin;
    let _: &u64 = &any::<host::LibraryEntry>().added_ms;
    let _: &u32 = &any::<host::LibraryEntry>().runs;
    let _: &u32 = &any::<host::LibraryEntry>().succeeded;
    let _: &Option<u64> = &any::<host::LibraryEntry>().mean_ms;
    let _: &Option<u64> = &any::<host::LibraryEntry>().last_run_ms;
    implements!(host::RunStatus: Copy + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned + std::fmt::Display);
    if let host::RunStatus::Running { .. } = any::<host::RunStatus>() {}
    if let host::RunStatus::Done { .. } = any::<host::RunStatus>() {}
    if let host::RunStatus::Skipped { .. } = any::<host::RunStatus>() {}
    if let host::RunStatus::DryRun { .. } = any::<host::RunStatus>() {}
    if let host::RunStatus::Failed { .. } = any::<host::RunStatus>() {}
    if let host::RunStatus::Interrupted { .. } = any::<host::RunStatus>() {}
    if let host::RunStatus::InDoubt { .. } = any::<host::RunStatus>() {}
    implements!(host::RunSummary: Clone + std::fmt::Debug + serde::Serialize);
    let _: &String = &any::<host::RunSummary>().id;
    let _: &String = &any::<host::RunSummary>().name;
    let _: &String = &any::<host::RunSummary>().digest;
    let _: &host::RunStatus = &any::<host::RunSummary>().status;
    let _: &u64 = &any::<host::RunSummary>().started_ms;
    let _: &Option<u64> = &any::<host::RunSummary>().ended_ms;
    let _: &Option<flow::Error> = &any::<host::RunSummary>().error;
    let _: &Option<std::path::PathBuf> = &any::<host::RunSummary>().screenshot;
    let _: &bool = &any::<host::RunSummary>().is_simulated;
    let _: &bool = &any::<host::RunSummary>().is_live;
    let _: &bool = &any::<host::RunSummary>().needs_resume;
    let _: &Vec<host::Sent> = &any::<host::RunSummary>().writes;
    implements!(host::SecretEntry: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<host::SecretEntry>().name;
    let _: &Vec<String> = &any::<host::SecretEntry>().command;
    let _: &Vec<flow::SitePattern> = &any::<host::SecretEntry>().sites;
    let _: host::SecretEntry = host::SecretEntry::new(any::<String>(), any::<Vec<String>>(), any::<Vec<flow::SitePattern>>());
    implements!(host::Sent: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &u32 = &any::<host::Sent>().step;
    let _: &String = &any::<host::Sent>().method;
    let _: &String = &any::<host::Sent>().url;
    let _: &host::WriteOutcome = &any::<host::Sent>().outcome;
    let _: &Option<u16> = &any::<host::Sent>().status;
    let _: &Option<bool> = &any::<host::Sent>().took_effect;
    implements!(host::StandingEntry: Clone + std::fmt::Debug + serde::Serialize);
    let _: &String = &any::<host::StandingEntry>().id;
    let _: &flow::pattern::Standing = &any::<host::StandingEntry>().rule;
    let _: &String = &any::<host::StandingEntry>().given_by;
    let _: &u64 = &any::<host::StandingEntry>().given_ms;
    implements!(host::Store: Clone);
    let _: flow::Result<()> = host::Store::add_to_library(any::<&host::Store>(), any::<&str>(), any::<&str>(), any::<&host::Macro>());
    let _: flow::Result<()> = host::Store::remove_from_library(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<Vec<host::LibraryEntry>> = host::Store::library(any::<&host::Store>());
    let _: flow::Result<host::LibraryEntry> = host::Store::library_entry(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<host::Macro> = host::Store::library_macro(any::<&host::Store>(), any::<&host::LibraryEntry>());
    let _: flow::Result<host::Watching> = host::Store::watch(any::<&host::Store>());
    let _: Option<(u64, std::path::PathBuf)> = host::Store::latest_picture(any::<&host::Store>(), any::<&host::RunSummary>());
    let _: flow::Result<Vec<host::Question>> = host::Store::open_questions(any::<&host::Store>());
    let _: flow::Result<host::Question> = host::Store::answer(any::<&host::Store>(), any::<&str>(), any::<&host::Answer>());
    let _: flow::Result<Option<host::Answer>> = host::Store::answer_to(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<Vec<host::RunSummary>> = host::Store::runs(any::<&host::Store>(), any::<u32>());
    let _: flow::Result<host::RunSummary> = host::Store::run(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<host::Macro> = host::Store::macro_of(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<(usize, usize)> = host::Store::prune(any::<&host::Store>(), any::<std::time::Duration>(), any::<bool>());
    let _: flow::Result<(host::Question, flow::pattern::Standing)> = host::Store::approve_always(any::<&host::Store>(), any::<&str>(), any::<usize>(), any::<&str>());
    let _: flow::Result<Vec<host::StandingEntry>> = host::Store::standing(any::<&host::Store>());
    let _: flow::Result<()> = host::Store::remove_standing(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<()> = host::Store::grant(any::<&host::Store>(), any::<&host::Macro>());
    let _: flow::Result<Vec<&host::Macro>> = host::Store::ungranted(any::<&host::Store>(), any::<&host::Macro>());
    let _: flow::Result<Option<flow::Manifest>> = host::Store::last_granted(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<()> = host::Store::add_secret(any::<&host::Store>(), any::<&host::SecretEntry>());
    let _: flow::Result<()> = host::Store::remove_secret(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<Option<host::SecretEntry>> = host::Store::secret(any::<&host::Store>(), any::<&str>());
    let _: flow::Result<Vec<host::SecretEntry>> = host::Store::secrets(any::<&host::Store>());
    let _: flow::Result<host::Store> = host::Store::open(any::<&std::path::Path>());
    implements!(host::WriteOutcome: Copy + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let host::WriteOutcome::Answered { .. } = any::<host::WriteOutcome>() {}
    if let host::WriteOutcome::Unknown { .. } = any::<host::WriteOutcome>() {}
    if let host::WriteOutcome::NotSent { .. } = any::<host::WriteOutcome>() {}
}

async fn browser_items() {
    let _: flow::Result<browser::Browser> = browser::Browser::launch(any::<&browser::LaunchOptions>()).await;
    let _: flow::Result<browser::Context> = browser::Browser::open(any::<&browser::Browser>(), any::<browser::ContextOptions>()).await;
    let _: bool = browser::Browser::has_ended(any::<&browser::Browser>());
    let _: () = browser::Browser::close(any::<browser::Browser>()).await;
    let _: flow::Result<flow::draft::Observed> = browser::Browser::record(any::<&browser::Browser>(), any::<&host::Url>(), any::<browser::Proxies>(), any::<std::future::Ready<()>>(), any::<&mut (dyn FnMut(browser::Progress) + Send)>()).await;
    implements!(browser::LaunchOptions: Clone + std::fmt::Debug + Default);
    let _: &bool = &any::<browser::LaunchOptions>().headed;
    let _: &Option<std::path::PathBuf> = &any::<browser::LaunchOptions>().executable;
    let _: &Vec<String> = &any::<browser::LaunchOptions>().trusted_keys;
    let _: &Option<browser::Profile> = &any::<browser::LaunchOptions>().profile;
    let _: &Option<host::Url> = &any::<browser::LaunchOptions>().cdp;
    implements!(browser::Modal: Clone + std::fmt::Debug + Eq);
    if let browser::Modal::Dialog { kind, message, .. } = any::<browser::Modal>() { let _: String = kind; let _: String = message; }
    if let browser::Modal::FileChooser { .. } = any::<browser::Modal>() {}
    if let browser::Modal::HeldNavigation { .. } = any::<browser::Modal>() {}
    implements!(browser::Profile: Clone + std::fmt::Debug);
    let _: std::io::Result<Option<browser::Profile>> = browser::Profile::hold(any::<&std::path::Path>(), any::<bool>());
    let _: &std::path::Path = browser::Profile::folder(any::<&browser::Profile>());
    let _: flow::Result<()> = browser::Profile::open_plainly(any::<&browser::Profile>(), any::<Option<&host::Url>>());
    implements!(browser::Proxies: Clone + Default);
    let _: flow::Result<browser::Proxies> = browser::Proxies::single(any::<&str>());
    let _: flow::Result<browser::Proxies> = browser::Proxies::from_environment();
    let _: std::io::Result<browser::ReservedPort> = browser::ReservedPort::new(any::<u16>());
    implements!(browser::Scene: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<browser::Scene>().element;
    let _: &String = &any::<browser::Scene>().context;
    let _: &Vec<browser::SceneField> = &any::<browser::Scene>().fields;
    let _: &usize = &any::<browser::Scene>().more_fields;
    let _: &u32 = &any::<browser::Scene>().digest;
    let _: &Option<String> = &any::<browser::Scene>().shown;
    implements!(browser::SceneField: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<browser::SceneField>().label;
    let _: &String = &any::<browser::SceneField>().value;
    let _: &bool = &any::<browser::SceneField>().is_hidden;
    implements!(browser::TabInfo: Clone + std::fmt::Debug + Default + Eq);
    let _: &String = &any::<browser::TabInfo>().id;
    let _: &String = &any::<browser::TabInfo>().url;
    let _: &String = &any::<browser::TabInfo>().title;
    let _: &bool = &any::<browser::TabInfo>().is_current;
    let _: &bool = &any::<browser::TabInfo>().has_crashed;
    let _: &Option<u16> = &any::<browser::TabInfo>().status;
    let _: &usize = &any::<browser::TabInfo>().errors;
    let _: &usize = &any::<browser::TabInfo>().warnings;
    implements!(browser::Viewer: Clone);
    let _: Option<(u64, Vec<u8>)> = browser::Viewer::frame(any::<&browser::Viewer>(), any::<u64>());
    implements!(browser::Checkpoint: Clone + Default + serde::Serialize + serde::de::DeserializeOwned);
    let _: &Option<host::Url> = &any::<browser::Checkpoint>().url;
    let _: &bool = &any::<browser::Checkpoint>().was_posted;
    let _: &usize = &any::<browser::Checkpoint>().tabs;
    let _: () = browser::Checkpoint::follow(any::<&mut browser::Checkpoint>(), any::<host::Url>());
    let _: flow::Result<browser::Checkpoint> = browser::Context::checkpoint(any::<&browser::Context>()).await;
    let _: flow::Result<()> = browser::Context::restore(any::<&browser::Context>(), any::<&browser::Checkpoint>(), any::<&browser::Deadline>()).await;
    let _: String = browser::Context::url(any::<&browser::Context>());
    let _: flow::Result<()> = browser::Context::url_changes(any::<&browser::Context>(), any::<&str>()).await;
    let _: Vec<String> = browser::Context::frame_sites(any::<&browser::Context>());
    let _: flow::Error = browser::Context::explain(any::<&browser::Context>(), any::<flow::Error>()).await;
    let _: browser::Viewer = browser::Context::viewer(any::<&browser::Context>());
    let _: Vec<browser::Modal> = browser::Context::modals(any::<&browser::Context>());
    let _: Vec<browser::Happening> = browser::Context::happenings(any::<&browser::Context>()).await;
    let _: () = browser::Context::closed(any::<&browser::Context>()).await;
    let _: Vec<browser::TabInfo> = browser::Context::tabs(any::<&browser::Context>());
    let _: () = browser::Context::add_titles(any::<&browser::Context>(), any::<&mut [browser::TabInfo]>()).await;
    let _: flow::Result<browser::Recording> = browser::Context::start_recording(any::<&browser::Context>()).await;
    let _: Option<Vec<u8>> = browser::Context::screenshot(any::<&browser::Context>(), any::<&[regex::bytes::Regex]>()).await;
    let _: flow::Result<()> = browser::Context::settle(any::<&browser::Context>(), any::<&browser::Deadline>()).await;
    let _: flow::Result<browser::Done> = browser::Context::perform(any::<&browser::Context>(), any::<&flow::Step>(), any::<&browser::Deadline>(), any::<&dyn browser::Overseer>()).await;
    let _: &std::sync::Arc<dyn browser::Warden> = &any::<browser::ContextOptions>().warden;
    let _: &browser::Proxies = &any::<browser::ContextOptions>().proxies;
    let _: &bool = &any::<browser::ContextOptions>().allows_downloads;
    let _: &Option<browser::LiveOptions> = &any::<browser::ContextOptions>().live;
    let _: browser::ContextOptions = browser::ContextOptions::new(any::<std::sync::Arc<dyn browser::Warden>>());
    implements!(browser::Deadline: Clone + std::fmt::Debug);
    let _: browser::Deadline = browser::Deadline::after(any::<std::time::Duration>());
    let _: std::time::Duration = browser::Deadline::limit(any::<&browser::Deadline>());
    let _: std::time::Duration = browser::Deadline::elapsed(any::<&browser::Deadline>());
    let _: bool = browser::Deadline::has_passed(any::<&browser::Deadline>());
    let _: () = browser::Deadline::passed(any::<&browser::Deadline>()).await;
    let _: () = browser::Deadline::reaches(any::<&browser::Deadline>(), any::<std::time::Duration>()).await;
    let _: browser::Pause = browser::Deadline::pause(any::<&browser::Deadline>());
    let _: flow::Result<std::path::PathBuf> = browser::find_browser(any::<&browser::LaunchOptions>());
    let _: &mut std::process::Command = browser::without_secrets(any::<&mut std::process::Command>());
    implements!(browser::Happening: Clone + std::fmt::Debug + Eq);
    if let browser::Happening::Dialog { kind, message, .. } = any::<browser::Happening>() { let _: String = kind; let _: String = message; }
    if let browser::Happening::Popup { 0: f0, .. } = any::<browser::Happening>() { let _: String = f0; }
    if let browser::Happening::Downloading { name, .. } = any::<browser::Happening>() { let _: String = name; }
    if let browser::Happening::Downloaded { name, path, .. } = any::<browser::Happening>() { let _: String = name; let _: Option<std::path::PathBuf> = path; }
    if let browser::Happening::ConsoleError { 0: f0, .. } = any::<browser::Happening>() { let _: String = f0; }
    if let browser::Happening::Crashed { .. } = any::<browser::Happening>() {}
    implements!(browser::LiveOptions: Copy + std::fmt::Debug + Default);
    let _: &bool = &any::<browser::LiveOptions>().is_mobile;
    implements!(browser::Progress: Clone + std::fmt::Debug + Eq);
    if let browser::Progress::Step { number, text, .. } = any::<browser::Progress>() { let _: usize = number; let _: String = text; }
    if let browser::Progress::Notice { 0: f0, .. } = any::<browser::Progress>() { let _: String = f0; }
    let _: () = browser::Recording::add(any::<&browser::Recording>(), any::<flow::Action>());
    let _: Vec<String> = browser::Recording::notices(any::<&browser::Recording>());
    let _: flow::Result<(flow::draft::Observed, Vec<String>)> = browser::Recording::finish(any::<browser::Recording>()).await;
    let _: &Option<&browser::Element> = &any::<browser::Aim>().element;
    let _: &Option<&browser::Repair> = &any::<browser::Aim>().repair;
    let _: &Option<browser::Scene> = &any::<browser::Aim>().scene;
    let _: Option<Vec<u8>> = browser::Aim::screenshot(any::<&browser::Aim<'_>>(), any::<&[regex::bytes::Regex]>()).await;
    implements!(browser::Clearance: Copy + std::fmt::Debug + Eq);
    if let browser::Clearance::Go { .. } = any::<browser::Clearance>() {}
    if let browser::Clearance::LookAgain { .. } = any::<browser::Clearance>() {}
    implements!(browser::Done: std::fmt::Debug + Default);
    let _: &Option<flow::Value> = &any::<browser::Done>().value;
    let _: &Option<browser::Download> = &any::<browser::Done>().download;
    let _: &Option<Vec<u8>> = &any::<browser::Done>().file;
    let _: &Option<flow::Fingerprint> = &any::<browser::Done>().fingerprint;
    let _: &Option<browser::Repair> = &any::<browser::Done>().repair;
    let _: &Vec<String> = &any::<browser::Done>().dialogs;
    let _: &bool = &any::<browser::Done>().is_skipped;
    implements!(browser::Download: std::fmt::Debug);
    let _: &String = &any::<browser::Download>().name;
    let _: &std::path::PathBuf = &any::<browser::Download>().path;
    implements!(browser::Element: Clone + std::fmt::Debug + serde::de::DeserializeOwned);
    let _: &String = &any::<browser::Element>().origin;
    let _: &String = &any::<browser::Element>().description;
    let _: &bool = &any::<browser::Element>().is_meant_for_secrets;
    let _: &Vec<String> = &any::<browser::Element>().lost_input;
    implements!(browser::Repair: Clone + std::fmt::Debug + PartialEq);
    let _: &String = &any::<browser::Repair>().description;
    let _: &Option<flow::Target> = &any::<browser::Repair>().target;
    implements!(browser::Outcome: Clone + std::fmt::Debug + Eq);
    if let browser::Outcome::Answered { 0: f0, .. } = any::<browser::Outcome>() { let _: browser::Response = f0; }
    if let browser::Outcome::NotSent { 0: f0, .. } = any::<browser::Outcome>() { let _: String = f0; }
    if let browser::Outcome::Unknown { 0: f0, .. } = any::<browser::Outcome>() { let _: String = f0; }
    implements!(browser::Paused: Clone + std::fmt::Debug);
    let _: &String = &any::<browser::Paused>().id;
    let _: &flow::Request = &any::<browser::Paused>().request;
    let _: &browser::Purpose = &any::<browser::Paused>().purpose;
    let _: &Option<String> = &any::<browser::Paused>().redirected_from;
    implements!(browser::Purpose: Copy + std::fmt::Debug + Eq);
    if let browser::Purpose::Navigation { .. } = any::<browser::Purpose>() {}
    if let browser::Purpose::Frame { .. } = any::<browser::Purpose>() {}
    if let browser::Purpose::Beacon { .. } = any::<browser::Purpose>() {}
    if let browser::Purpose::Other { .. } = any::<browser::Purpose>() {}
    implements!(browser::Release: Default);
    let _: &Vec<(String, String)> = &any::<browser::Release>().headers;
    let _: &Vec<String> = &any::<browser::Release>().removed_headers;
    let _: &Option<std::time::Duration> = &any::<browser::Release>().once;
    let _: &Vec<Box<dyn browser::Watcher>> = &any::<browser::Release>().watchers;
    implements!(browser::Response: Clone + std::fmt::Debug + Default + Eq);
    let _: &u16 = &any::<browser::Response>().status;
    let _: &Vec<(String, String)> = &any::<browser::Response>().headers;
    let _: &Vec<u8> = &any::<browser::Response>().body;
    let _: Option<&str> = browser::Response::header(any::<&browser::Response>(), any::<&str>());
    if let browser::Verdict::Refuse { .. } = any::<browser::Verdict>() {}
    if let browser::Verdict::Answer { 0: f0, .. } = any::<browser::Verdict>() { let _: browser::Response = f0; }
    if let browser::Verdict::Send { 0: f0, .. } = any::<browser::Verdict>() { let _: browser::Release = f0; }
    if let browser::Verdict::Later { 0: f0, .. } = any::<browser::Verdict>() { let _: std::pin::Pin<Box<dyn Future<Output = browser::Verdict> + Send>> = f0; }
}

async fn flow_items() {
    let _: flow::Result<host::Url> = flow::site::parse_base(any::<&str>());
    let _: String = flow::target::quote(any::<&str>());
    implements!(flow::Action: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned + std::fmt::Display);
    if let flow::Action::Goto { url, .. } = any::<flow::Action>() { let _: String = url; }
    if let flow::Action::Back { .. } = any::<flow::Action>() {}
    if let flow::Action::Forward { .. } = any::<flow::Action>() {}
    if let flow::Action::Reload { .. } = any::<flow::Action>() {}
    if let flow::Action::Click { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::DoubleClick { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::RightClick { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::Hover { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::Drag { target, to, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: flow::Target<String> = to; }
    if let flow::Action::Scroll { target, to, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: String = to; }
    if let flow::Action::Fill { target, input, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: flow::Input<String> = input; }
    if let flow::Action::Type { target, input, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: flow::Input<String> = input; }
    if let flow::Action::Select { target, choices, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: Vec<String> = choices; }
    if let flow::Action::Check { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::Uncheck { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::Press { target, key, .. } = any::<flow::Action>() { let _: Option<flow::Target<String>> = target; let _: String = key; }
    if let flow::Action::Upload { target, files, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: Vec<String> = files; }
    if let flow::Action::Expect { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::Read { target, what, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: flow::Reading = what; }
    if let flow::Action::SwitchTab { position, .. } = any::<flow::Action>() { let _: u32 = position; }
    if let flow::Action::CloseTab { .. } = any::<flow::Action>() {}
    if let flow::Action::Resize { width, height, .. } = any::<flow::Action>() { let _: u32 = width; let _: u32 = height; }
    if let flow::Action::Pause { milliseconds, .. } = any::<flow::Action>() { let _: u32 = milliseconds; }
    if let flow::Action::ExpectGone { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::ExpectUrl { pattern, .. } = any::<flow::Action>() { let _: String = pattern; }
    if let flow::Action::IsVisible { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::IsAt { pattern, .. } = any::<flow::Action>() { let _: String = pattern; }
    if let flow::Action::FindAll { target, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; }
    if let flow::Action::ReadAttribute { target, name, .. } = any::<flow::Action>() { let _: flow::Target<String> = target; let _: String = name; }
    if let flow::Action::ReadTitle { .. } = any::<flow::Action>() {}
    if let flow::Action::ReadUrl { .. } = any::<flow::Action>() {}
    if let flow::Action::ReadUrlParts { .. } = any::<flow::Action>() {}
    if let flow::Action::ReadResponse { pattern, .. } = any::<flow::Action>() { let _: String = pattern; }
    if let flow::Action::Screenshot { .. } = any::<flow::Action>() {}
    if let flow::Action::Evaluate { script, argument, .. } = any::<flow::Action>() { let _: String = script; let _: flow::Value = argument; }
    if let flow::Action::Fetch { method, url, with, .. } = any::<flow::Action>() { let _: String = method; let _: String = url; let _: flow::Value = with; }
    if let flow::Action::Operate { 0: f0, .. } = any::<flow::Action>() { let _: flow::Operation = f0; }
    let _: (&'static str, Vec<flow::Operand<'_, String>>) = flow::Action::call(any::<&flow::Action>());
    let _: Option<&flow::Target<String>> = flow::Action::target(any::<&flow::Action>());
    let _: Option<&mut flow::Target<String>> = flow::Action::target_mut(any::<&mut flow::Action>());
    let _: Option<&str> = flow::Action::secret(any::<&flow::Action>());
    let _: bool = flow::Action::is_observation(any::<&flow::Action>());
    let _: bool = flow::Action::is_probe(any::<&flow::Action>());
    let _: Option<&flow::Target> = flow::Action::subject(any::<&flow::Action>());
    let _: String = flow::Action::outline(any::<&flow::Action>());
    implements!(flow::Input: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::Input::Text { 0: f0, .. } = any::<flow::Input>() { let _: String = f0; }
    if let flow::Input::Secret { 0: f0, .. } = any::<flow::Input>() { let _: String = f0; }
    implements!(flow::Reading: Copy + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::Reading::Text { .. } = any::<flow::Reading>() {}
    if let flow::Reading::Value { .. } = any::<flow::Reading>() {}
    if let flow::Reading::Table { .. } = any::<flow::Reading>() {}
    if let flow::Reading::Html { .. } = any::<flow::Reading>() {}
    if let flow::Reading::Markdown { .. } = any::<flow::Reading>() {}
    if let flow::Reading::Count { .. } = any::<flow::Reading>() {}
    let _: &&[flow::Reading] = &flow::Reading::ALL;
    let _: &'static str = flow::Reading::as_str(any::<flow::Reading>());
    implements!(flow::Operand<'_, String>: std::fmt::Debug);
    if let flow::Operand::Target { 0: f0, .. } = any::<flow::Operand<'_, String>>() { let _: &flow::Target<String> = f0; }
    if let flow::Operand::Text { 0: f0, 1: f1, .. } = any::<flow::Operand<'_, String>>() { let _: &String = f0; let _: flow::Escape = f1; }
    if let flow::Operand::Texts { 0: f0, .. } = any::<flow::Operand<'_, String>>() { let _: &[String] = f0; }
    if let flow::Operand::Secret { 0: f0, .. } = any::<flow::Operand<'_, String>>() { let _: &str = f0; }
    if let flow::Operand::Number { 0: f0, .. } = any::<flow::Operand<'_, String>>() { let _: u32 = f0; }
    if let flow::Operand::Fixed { 0: f0, .. } = any::<flow::Operand<'_, String>>() { let _: &str = f0; }
    if let flow::Operand::Data { 0: f0, .. } = any::<flow::Operand<'_, String>>() { let _: &flow::Value = f0; }
    implements!(flow::Step: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &flow::Action = &any::<flow::Step>().action;
    let _: &flow::StepOptions = &any::<flow::Step>().options;
    implements!(flow::StepOptions: Clone + std::fmt::Debug + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &Option<u32> = &any::<flow::StepOptions>().number;
    let _: &Option<u32> = &any::<flow::StepOptions>().timeout_ms;
    let _: &Option<flow::Ticket> = &any::<flow::StepOptions>().ticket;
    let _: &std::collections::BTreeMap<String, flow::Value> = &any::<flow::StepOptions>().bindings;
    let _: &Option<flow::Target> = &any::<flow::StepOptions>().show;
    let _: &Option<flow::Dialog> = &any::<flow::StepOptions>().dialog;
    let _: &bool = &any::<flow::StepOptions>().opens_tab;
    let _: &bool = &any::<flow::StepOptions>().downloads;
    let _: &bool = &any::<flow::StepOptions>().is_optional;
    implements!(flow::Ticket: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::Ticket::Gate { 0: f0, .. } = any::<flow::Ticket>() { let _: String = f0; }
    if let flow::Ticket::Pass { 0: f0, .. } = any::<flow::Ticket>() { let _: String = f0; }
    implements!(flow::Dialog: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::Dialog::Accept { 0: f0, .. } = any::<flow::Dialog>() { let _: Option<String> = f0; }
    if let flow::Dialog::Dismiss { .. } = any::<flow::Dialog>() {}
    implements!(flow::address::AddressPattern: std::str::FromStr);
    let _: bool = flow::address::AddressPattern::matches(any::<&flow::address::AddressPattern>(), any::<&host::Url>(), any::<Option<&host::Url>>());
    let _: String = flow::address::without_credentials(any::<&str>());
    let _: flow::Value = flow::address::parts(any::<&host::Url>());
    let _: &Vec<flow::draft::Proposal> = &any::<flow::draft::Draft>().proposals;
    let _: &Vec<flow::draft::TypedValue> = &any::<flow::draft::Draft>().values;
    let _: flow::draft::Draft = flow::draft::Draft::propose(any::<flow::draft::Observed>());
    let _: flow::Result<()> = flow::draft::Draft::name_value(any::<&mut flow::draft::Draft>(), any::<&str>(), any::<&str>());
    let _: () = flow::draft::Draft::rename(any::<&mut flow::draft::Draft>(), any::<usize>(), any::<&str>());
    let _: String = flow::draft::Draft::describe_step(any::<&flow::draft::Draft>(), any::<usize>());
    let _: flow::Flow = flow::draft::Draft::to_flow(any::<&flow::draft::Draft>(), any::<&str>());
    implements!(flow::draft::Proposal: Clone + std::fmt::Debug);
    let _: &flow::draft::Choice = &any::<flow::draft::Proposal>().choice;
    let _: &flow::draft::Cause = &any::<flow::draft::Proposal>().cause;
    let _: &Option<usize> = &any::<flow::draft::Proposal>().step;
    let _: String = flow::draft::Proposal::describe(any::<&flow::draft::Proposal>());
    let _: &'static [flow::draft::Choice] = flow::draft::Proposal::choices(any::<&flow::draft::Proposal>());
    implements!(flow::draft::Choice: Copy + std::fmt::Debug + Eq);
    if let flow::draft::Choice::Ask { .. } = any::<flow::draft::Choice>() {}
    if let flow::draft::Choice::Pass { .. } = any::<flow::draft::Choice>() {}
    if let flow::draft::Choice::Drop { .. } = any::<flow::draft::Choice>() {}
    implements!(flow::draft::Cause: Copy + std::fmt::Debug + Eq);
    if let flow::draft::Cause::Step { .. } = any::<flow::draft::Cause>() {}
    if let flow::draft::Cause::SignIn { .. } = any::<flow::draft::Cause>() {}
    if let flow::draft::Cause::FollowUp { .. } = any::<flow::draft::Cause>() {}
    if let flow::draft::Cause::Background { .. } = any::<flow::draft::Cause>() {}
    if let flow::draft::Cause::Analytics { .. } = any::<flow::draft::Cause>() {}
    implements!(flow::draft::FieldNote: Clone + Default + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::draft::FieldNote>().name;
    let _: &bool = &any::<flow::draft::FieldNote>().is_secret;
    let _: &bool = &any::<flow::draft::FieldNote>().is_new;
    let _: &bool = &any::<flow::draft::FieldNote>().is_plain;
    let _: &host::Url = &any::<flow::draft::Observed>().start;
    let _: &Vec<flow::draft::ObservedStep> = &any::<flow::draft::Observed>().steps;
    let _: &Vec<flow::draft::ObservedWrite> = &any::<flow::draft::Observed>().writes;
    let _: &Vec<flow::draft::Millis> = &any::<flow::draft::Observed>().messages;
    let _: &Vec<(flow::draft::Millis, host::Url)> = &any::<flow::draft::Observed>().pages;
    let _: &Vec<flow::SitePattern> = &any::<flow::draft::Observed>().sites;
    let _: &bool = &any::<flow::draft::Observed>().uses_websocket;
    let _: &flow::draft::Secrets = &any::<flow::draft::Observed>().secrets;
    let _: flow::draft::Observed = flow::draft::Observed::new(any::<host::Url>());
    implements!(flow::draft::ObservedStep: Clone);
    let _: &flow::draft::Millis = &any::<flow::draft::ObservedStep>().at;
    let _: &flow::draft::Millis = &any::<flow::draft::ObservedStep>().until;
    let _: &flow::Action = &any::<flow::draft::ObservedStep>().action;
    let _: &Vec<flow::Target> = &any::<flow::draft::ObservedStep>().spares;
    let _: &Vec<flow::Target> = &any::<flow::draft::ObservedStep>().spare_ends;
    let _: &flow::draft::FieldNote = &any::<flow::draft::ObservedStep>().field;
    let _: &Option<flow::SitePattern> = &any::<flow::draft::ObservedStep>().site;
    let _: &Option<flow::Dialog> = &any::<flow::draft::ObservedStep>().dialog;
    let _: &bool = &any::<flow::draft::ObservedStep>().opens_tab;
    let _: &Option<String> = &any::<flow::draft::ObservedStep>().download;
    let _: &bool = &any::<flow::draft::ObservedStep>().is_marked;
    let _: flow::draft::ObservedStep = flow::draft::ObservedStep::new(any::<flow::Action>(), any::<flow::draft::Millis>());
    let _: Option<&str> = flow::draft::ObservedStep::typed(any::<&flow::draft::ObservedStep>());
    let _: &flow::draft::Millis = &any::<flow::draft::ObservedWrite>().at;
    let _: &flow::Request = &any::<flow::draft::ObservedWrite>().request;
    let _: &Option<(u16, flow::draft::Millis)> = &any::<flow::draft::ObservedWrite>().answer;
    let _: &bool = &any::<flow::draft::ObservedWrite>().is_beacon;
    let _: &bool = &any::<flow::draft::ObservedWrite>().is_hop;
    implements!(flow::draft::Secrets: Default);
    let _: () = flow::draft::Secrets::add(any::<&mut flow::draft::Secrets>(), any::<&str>(), any::<&str>());
    let _: bool = flow::draft::Secrets::are_in(any::<&flow::draft::Secrets>(), any::<&str>());
    let _: Option<flow::draft::ObservedStep> = flow::draft::Secrets::clean(any::<&flow::draft::Secrets>(), any::<&flow::draft::ObservedStep>());
    implements!(flow::draft::TypedValue: Clone + std::fmt::Debug);
    let _: &String = &any::<flow::draft::TypedValue>().text;
    let _: &String = &any::<flow::draft::TypedValue>().field;
    let _: &String = &any::<flow::draft::TypedValue>().name;
    let _: &bool = &any::<flow::draft::TypedValue>().is_parameter;
    let _: &bool = &any::<flow::draft::TypedValue>().is_file;
    implements!(flow::Error: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &flow::Code = &any::<flow::Error>().code;
    let _: &String = &any::<flow::Error>().message;
    let _: &Option<String> = &any::<flow::Error>().hint;
    let _: flow::Error = flow::Error::new(any::<flow::Code>(), any::<String>());
    let _: flow::Error = flow::Error::input(any::<String>());
    let _: flow::Error = flow::Error::hint(any::<flow::Error>(), any::<String>());
    let _: flow::Error = flow::Error::and(any::<flow::Error>(), any::<String>());
    implements!(flow::Code: Copy + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned + std::fmt::Display);
    if let flow::Code::NotFound { .. } = any::<flow::Code>() {}
    if let flow::Code::Ambiguous { .. } = any::<flow::Code>() {}
    if let flow::Code::NotActionable { .. } = any::<flow::Code>() {}
    if let flow::Code::Stale { .. } = any::<flow::Code>() {}
    if let flow::Code::Expect { .. } = any::<flow::Code>() {}
    if let flow::Code::Value { .. } = any::<flow::Code>() {}
    if let flow::Code::Dialog { .. } = any::<flow::Code>() {}
    if let flow::Code::Navigation { .. } = any::<flow::Code>() {}
    if let flow::Code::Timeout { .. } = any::<flow::Code>() {}
    if let flow::Code::WriteMissing { .. } = any::<flow::Code>() {}
    if let flow::Code::WriteFailed { .. } = any::<flow::Code>() {}
    if let flow::Code::Browser { .. } = any::<flow::Code>() {}
    if let flow::Code::Macro { .. } = any::<flow::Code>() {}
    if let flow::Code::Store { .. } = any::<flow::Code>() {}
    if let flow::Code::Resume { .. } = any::<flow::Code>() {}
    if let flow::Code::Diverged { .. } = any::<flow::Code>() {}
    if let flow::Code::Interrupted { .. } = any::<flow::Code>() {}
    if let flow::Code::Input { .. } = any::<flow::Code>() {}
    if let flow::Code::Flow { .. } = any::<flow::Code>() {}
    if let flow::Code::NotAMacro { .. } = any::<flow::Code>() {}
    if let flow::Code::Param { .. } = any::<flow::Code>() {}
    if let flow::Code::Secret { .. } = any::<flow::Code>() {}
    if let flow::Code::NoBrowser { .. } = any::<flow::Code>() {}
    if let flow::Code::NeedsResume { .. } = any::<flow::Code>() {}
    if let flow::Code::ApprovalRequired { .. } = any::<flow::Code>() {}
    if let flow::Code::Denied { .. } = any::<flow::Code>() {}
    if let flow::Code::GrantRequired { .. } = any::<flow::Code>() {}
    if let flow::Code::InDoubt { .. } = any::<flow::Code>() {}
    if let flow::Code::SiteDenied { .. } = any::<flow::Code>() {}
    if let flow::Code::Sandbox { .. } = any::<flow::Code>() {}
    if let flow::Code::Limit { .. } = any::<flow::Code>() {}
    if let flow::Code::ProfileBusy { .. } = any::<flow::Code>() {}
    if let flow::Code::NotOpen { .. } = any::<flow::Code>() {}
    if let flow::Code::ObserveFirst { .. } = any::<flow::Code>() {}
    let _: bool = flow::Code::is_catchable(any::<flow::Code>());
    let _: &&[flow::Code] = &flow::Code::ALL;
    let _: &'static str = flow::Code::as_str(any::<flow::Code>());
    let _: u8 = flow::Code::exit_status(any::<flow::Code>());
    let _: &&[&str] = &flow::fetch::METHODS;
    implements!(flow::fetch::Outgoing: Clone + std::fmt::Debug + Default + Eq + serde::Serialize);
    let _: &String = &any::<flow::fetch::Outgoing>().method;
    let _: &Vec<(String, String)> = &any::<flow::fetch::Outgoing>().headers;
    let _: &Option<String> = &any::<flow::fetch::Outgoing>().body;
    let _: flow::Result<flow::fetch::Outgoing> = flow::fetch::Outgoing::new(any::<&str>(), any::<&flow::Value>());
    implements!(flow::fields::Fields: Clone + std::fmt::Debug + Default + Eq);
    let _: &Vec<flow::fields::Field> = &any::<flow::fields::Fields>().0;
    let _: _ = flow::fields::Fields::get(any::<&flow::fields::Fields>(), any::<&str>());
    implements!(flow::fields::Field: Clone + std::fmt::Debug + Eq);
    let _: &String = &any::<flow::fields::Field>().name;
    let _: &flow::fields::FieldValue = &any::<flow::fields::Field>().value;
    implements!(flow::fields::FieldValue: Clone + std::fmt::Debug + Eq);
    if let flow::fields::FieldValue::Text { 0: f0, .. } = any::<flow::fields::FieldValue>() { let _: String = f0; }
    if let flow::fields::FieldValue::File { 0: f0, .. } = any::<flow::fields::FieldValue>() { let _: String = f0; }
    if let flow::fields::FieldValue::Json { 0: f0, .. } = any::<flow::fields::FieldValue>() { let _: String = f0; }
    let _: Option<&str> = flow::fields::FieldValue::text(any::<&flow::fields::FieldValue>());
    let _: bool = flow::fields::is_password_name(any::<&str>());
    implements!(flow::Fingerprint: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::Fingerprint>().tag;
    let _: &String = &any::<flow::Fingerprint>().role;
    let _: &String = &any::<flow::Fingerprint>().words;
    let _: &String = &any::<flow::Fingerprint>().id;
    let _: &String = &any::<flow::Fingerprint>().name;
    let _: &String = &any::<flow::Fingerprint>().input_type;
    let _: &String = &any::<flow::Fingerprint>().testid;
    let _: &String = &any::<flow::Fingerprint>().href;
    let _: &String = &any::<flow::Fingerprint>().near;
    let _: &String = &any::<flow::Fingerprint>().place;
    let _: _ = flow::Fingerprint::properties(any::<&flow::Fingerprint>());
    let _: flow::Result<()> = flow::Fingerprint::set(any::<&mut flow::Fingerprint>(), any::<&str>(), any::<String>());
    let _: &usize = &flow::format::limits::MAX_BYTES;
    let _: &usize = &flow::format::limits::MAX_NESTING;
    let _: &usize = &flow::format::limits::MAX_ALIASES;
    let _: &usize = &flow::format::limits::MAX_STEPS;
    let _: &u32 = &flow::format::limits::MAX_ROUNDS;
    let _: &usize = &flow::format::limits::MAX_ITEMS;
    let _: &u32 = &flow::format::limits::MAX_TIMEOUT_MS;
    let _: &usize = &flow::format::limits::MAX_PROBLEMS;
    implements!(flow::Flow: Clone + std::fmt::Debug + PartialEq);
    let _: &flow::Manifest = &any::<flow::Flow>().header;
    let _: &Vec<flow::Statement> = &any::<flow::Flow>().steps;
    let _: &Vec<flow::Statement> = &any::<flow::Flow>().cleanup;
    let _: String = flow::Flow::to_yaml(any::<&flow::Flow>());
    let _: Result<flow::Flow, flow::format::Problems> = flow::Flow::parse(any::<&str>());
    let _: Vec<&flow::Statement> = flow::Flow::statements(any::<&flow::Flow>());
    let _: Vec<(u32, &flow::FlowStep)> = flow::Flow::numbered_acts(any::<&flow::Flow>());
    let _: Vec<&flow::FlowStep> = flow::Flow::acts(any::<&flow::Flow>());
    let _: Vec<&mut flow::FlowStep> = flow::Flow::acts_mut(any::<&mut flow::Flow>());
    let _: flow::Manifest = flow::Flow::manifest(any::<&flow::Flow>());
    implements!(flow::FlowStep: Clone + std::fmt::Debug + PartialEq);
    let _: &flow::Action<flow::Template> = &any::<flow::FlowStep>().action;
    let _: &Option<u32> = &any::<flow::FlowStep>().timeout_ms;
    let _: &Option<String> = &any::<flow::FlowStep>().gate;
    let _: &Vec<flow::ExpectedWrite> = &any::<flow::FlowStep>().writes;
    let _: &Option<flow::Target<flow::Template>> = &any::<flow::FlowStep>().show;
    let _: &Option<flow::Dialog<flow::Template>> = &any::<flow::FlowStep>().dialog;
    let _: &bool = &any::<flow::FlowStep>().opens_tab;
    let _: &Option<String> = &any::<flow::FlowStep>().download;
    let _: &Option<String> = &any::<flow::FlowStep>().store_as;
    let _: &bool = &any::<flow::FlowStep>().is_optional;
    let _: &Option<flow::Expression> = &any::<flow::FlowStep>().with;
    let _: Option<flow::Ticket> = flow::FlowStep::ticket(any::<&flow::FlowStep>(), any::<u32>());
    let _: flow::FlowStep = flow::FlowStep::new(any::<flow::Action<flow::Template>>());
    let _: Result<flow::Manifest, flow::format::Problems> = flow::format::parse_header(any::<&str>());
    let _: flow::format::Problems = flow::format::lint(any::<&str>());
    implements!(flow::format::Learned: Clone + std::fmt::Debug + Default + PartialEq);
    let _: &std::collections::BTreeMap<u32, flow::Fingerprint> = &any::<flow::format::Learned>().fingerprints;
    let _: &std::collections::BTreeMap<u32, flow::Target> = &any::<flow::format::Learned>().repairs;
    let _: &Vec<flow::SitePattern> = &any::<flow::format::Learned>().sites;
    let _: &std::collections::BTreeMap<u32, Vec<flow::WritePattern>> = &any::<flow::format::Learned>().writes;
    implements!(flow::format::Problem: Clone + std::fmt::Debug + Eq);
    let _: &String = &any::<flow::format::Problem>().message;
    let _: &Option<String> = &any::<flow::format::Problem>().hint;
    let _: &usize = &any::<flow::format::Problem>().line;
    let _: &usize = &any::<flow::format::Problem>().column;
    let _: &bool = &any::<flow::format::Problem>().is_warning;
    let _: &std::ops::Range<usize> = &any::<flow::format::Problem>().span;
    implements!(flow::format::Problems: Clone + std::fmt::Debug + Default + Eq);
    let _: &Vec<flow::format::Problem> = &any::<flow::format::Problems>().items;
    let _: bool = flow::format::Problems::has_errors(any::<&flow::format::Problems>());
    let _: String = flow::format::Problems::render(any::<&flow::format::Problems>(), any::<&str>(), any::<&str>());
    let _: flow::Error = flow::format::Problems::to_error(any::<&flow::format::Problems>(), any::<&str>());
    let _: flow::Value = flow::format::schema();
    let _: flow::Result<String> = flow::format::update(any::<&str>(), any::<&flow::format::Learned>());
    let _: bool = flow::graphql::is_query(any::<&flow::Request>(), any::<&[String]>());
    implements!(flow::import::Imported: std::fmt::Debug);
    let _: &flow::Flow = &any::<flow::import::Imported>().flow;
    let _: &Vec<flow::import::Note> = &any::<flow::import::Imported>().notes;
    implements!(flow::import::Note: Clone + std::fmt::Debug + serde::Serialize);
    let _: &String = &any::<flow::import::Note>().step;
    let _: &String = &any::<flow::import::Note>().reason;
    let _: &bool = &any::<flow::import::Note>().is_unsupported;
    let _: bool = flow::import::is_recording(any::<&str>());
    let _: flow::Result<flow::import::Imported> = flow::import::import(any::<&str>(), any::<Option<&str>>());
    implements!(flow::key::Chord: Clone + std::fmt::Debug + Eq + std::str::FromStr);
    let _: &Vec<flow::key::Key> = &any::<flow::key::Chord>().modifiers;
    let _: &flow::key::Key = &any::<flow::key::Chord>().key;
    implements!(flow::key::Key: Clone + std::fmt::Debug + Eq);
    let _: &String = &any::<flow::key::Key>().name;
    let _: &String = &any::<flow::key::Key>().code;
    let _: &u8 = &any::<flow::key::Key>().key_code;
    let _: &Option<char> = &any::<flow::key::Key>().text;
    let _: &bool = &any::<flow::key::Key>().is_shifted;
    let _: flow::key::Key = flow::key::Key::typing(any::<char>());
    let _: &&str = &flow::manifest::SECTION;
    let _: &u32 = &flow::manifest::FORMAT;
    let _: &usize = &flow::manifest::MAX_BYTES;
    implements!(flow::Manifest: Clone + std::fmt::Debug + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &u32 = &any::<flow::Manifest>().refrain;
    let _: &String = &any::<flow::Manifest>().name;
    let _: &Option<String> = &any::<flow::Manifest>().description;
    let _: &Option<host::Url> = &any::<flow::Manifest>().base;
    let _: &Vec<flow::SitePattern> = &any::<flow::Manifest>().sites;
    let _: &_ = &any::<flow::Manifest>().params;
    let _: &Vec<String> = &any::<flow::Manifest>().outputs;
    let _: &Vec<flow::SecretRequest> = &any::<flow::Manifest>().secrets;
    let _: &Vec<flow::WritePattern> = &any::<flow::Manifest>().allow;
    let _: &Vec<flow::WritePattern> = &any::<flow::Manifest>().drop;
    let _: &_ = &any::<flow::Manifest>().gates;
    let _: &_ = &any::<flow::Manifest>().passes;
    let _: &Vec<flow::Capability> = &any::<flow::Manifest>().capabilities;
    let _: &Vec<String> = &any::<flow::Manifest>().files;
    let _: &Vec<String> = &any::<flow::Manifest>().graphql;
    let _: &Vec<flow::WritePattern> = &any::<flow::Manifest>().responses;
    let _: &_ = &any::<flow::Manifest>().macros;
    let _: flow::Manifest = flow::Manifest::new(any::<String>());
    let _: flow::Result<flow::Manifest> = flow::Manifest::from_json(any::<&[u8]>());
    let _: flow::Result<Vec<u8>> = flow::Manifest::to_json(any::<&flow::Manifest>());
    let _: flow::Result<()> = flow::Manifest::validate(any::<&flow::Manifest>());
    let _: bool = flow::Manifest::can(any::<&flow::Manifest>(), any::<flow::Capability>());
    let _: Option<&flow::SecretRequest> = flow::Manifest::secret(any::<&flow::Manifest>(), any::<&str>());
    let _: Option<&[flow::ExpectedWrite]> = flow::Manifest::writes(any::<&flow::Manifest>(), any::<&flow::Ticket>());
    implements!(flow::ExpectedWrite: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &flow::WritePattern = &any::<flow::ExpectedWrite>().write;
    let _: &u32 = &any::<flow::ExpectedWrite>().min;
    let _: &u32 = &any::<flow::ExpectedWrite>().max;
    let _: flow::ExpectedWrite = flow::ExpectedWrite::once(any::<flow::WritePattern>());
    implements!(flow::SecretRequest: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::SecretRequest>().name;
    let _: &Vec<flow::SitePattern> = &any::<flow::SecretRequest>().sites;
    let _: &Vec<flow::SecretUse> = &any::<flow::SecretRequest>().into;
    let _: &bool = &any::<flow::SecretRequest>().totp;
    let _: &Option<String> = &any::<flow::SecretRequest>().basic;
    let _: flow::SecretRequest = flow::SecretRequest::named(any::<String>());
    let _: String = flow::manifest::secret_variable(any::<&str>());
    implements!(flow::SecretUse: Copy + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::SecretUse::Password { .. } = any::<flow::SecretUse>() {}
    if let flow::SecretUse::Field { .. } = any::<flow::SecretUse>() {}
    implements!(flow::Capability: Copy + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::Capability::Websocket { .. } = any::<flow::Capability>() {}
    if let flow::Capability::Upload { .. } = any::<flow::Capability>() {}
    if let flow::Capability::Download { .. } = any::<flow::Capability>() {}
    if let flow::Capability::Eval { .. } = any::<flow::Capability>() {}
    if let flow::Capability::Fetch { .. } = any::<flow::Capability>() {}
    let _: &&[flow::Capability] = &flow::Capability::ALL;
    let _: &'static str = flow::Capability::as_str(any::<flow::Capability>());
    implements!(flow::Operation: Clone + std::fmt::Debug + PartialEq);
    if let flow::Operation::Snapshot { target, has_boxes, .. } = any::<flow::Operation>() { let _: Option<flow::Target> = target; let _: bool = has_boxes; }
    if let flow::Operation::Describe { target, .. } = any::<flow::Operation>() { let _: flow::Target = target; }
    if let flow::Operation::Name { target, .. } = any::<flow::Operation>() { let _: flow::Target = target; }
    if let flow::Operation::Picture { 0: f0, .. } = any::<flow::Operation>() { let _: flow::operation::Picture = f0; }
    if let flow::Operation::Pdf { .. } = any::<flow::Operation>() {}
    if let flow::Operation::Highlight { target, style, .. } = any::<flow::Operation>() { let _: flow::Target = target; let _: Option<String> = style; }
    if let flow::Operation::Unhighlight { target, .. } = any::<flow::Operation>() { let _: Option<flow::Target> = target; }
    if let flow::Operation::Evaluate { script, target, .. } = any::<flow::Operation>() { let _: String = script; let _: Option<flow::Target> = target; }
    if let flow::Operation::Click { target, button, count, modifiers, .. } = any::<flow::Operation>() { let _: flow::Target = target; let _: flow::operation::Button = button; let _: u8 = count; let _: Vec<String> = modifiers; }
    if let flow::Operation::Drop { target, files, data, .. } = any::<flow::Operation>() { let _: flow::Target = target; let _: Vec<String> = files; let _: Vec<(String, String)> = data; }
    if let flow::Operation::TypeKeys { text, .. } = any::<flow::Operation>() { let _: String = text; }
    if let flow::Operation::Key { key, is_down, .. } = any::<flow::Operation>() { let _: String = key; let _: bool = is_down; }
    if let flow::Operation::MouseMove { x, y, .. } = any::<flow::Operation>() { let _: f64 = x; let _: f64 = y; }
    if let flow::Operation::MouseButton { button, is_down, .. } = any::<flow::Operation>() { let _: flow::operation::Button = button; let _: bool = is_down; }
    if let flow::Operation::Wheel { x, y, .. } = any::<flow::Operation>() { let _: f64 = x; let _: f64 = y; }
    if let flow::Operation::AnswerDialog { 0: f0, .. } = any::<flow::Operation>() { let _: flow::Dialog = f0; }
    if let flow::Operation::ChooseFiles { files, .. } = any::<flow::Operation>() { let _: Vec<String> = files; }
    if let flow::Operation::OpenTab { .. } = any::<flow::Operation>() {}
    if let flow::Operation::CloseTab { index, .. } = any::<flow::Operation>() { let _: Option<usize> = index; }
    if let flow::Operation::Settle { .. } = any::<flow::Operation>() {}
    if let flow::Operation::Cookies { .. } = any::<flow::Operation>() {}
    if let flow::Operation::SetCookie { 0: f0, .. } = any::<flow::Operation>() { let _: flow::storage::Cookie = f0; }
    if let flow::Operation::DeleteCookies { name, .. } = any::<flow::Operation>() { let _: Option<String> = name; }
    if let flow::Operation::ReadStorage { area, .. } = any::<flow::Operation>() { let _: flow::operation::Area = area; }
    if let flow::Operation::WriteStorage { area, key, value, .. } = any::<flow::Operation>() { let _: flow::operation::Area = area; let _: Option<String> = key; let _: Option<String> = value; }
    if let flow::Operation::SaveState { .. } = any::<flow::Operation>() {}
    if let flow::Operation::LoadState { 0: f0, .. } = any::<flow::Operation>() { let _: flow::storage::StorageState = f0; }
    if let flow::Operation::Emulate { feature, value, .. } = any::<flow::Operation>() { let _: String = feature; let _: Option<String> = value; }
    if let flow::Operation::SetOffline { 0: f0, .. } = any::<flow::Operation>() { let _: bool = f0; }
    if let flow::Operation::Console { clears, .. } = any::<flow::Operation>() { let _: bool = clears; }
    if let flow::Operation::Requests { clears, .. } = any::<flow::Operation>() { let _: bool = clears; }
    if let flow::Operation::ResponseBody { number, .. } = any::<flow::Operation>() { let _: usize = number; }
    if let flow::Operation::AddRoute { 0: f0, .. } = any::<flow::Operation>() { let _: flow::operation::Route = f0; }
    if let flow::Operation::RemoveRoutes { pattern, .. } = any::<flow::Operation>() { let _: Option<String> = pattern; }
    let _: &'static str = flow::Operation::name(any::<&flow::Operation>());
    let _: Option<&flow::Target> = flow::Operation::target(any::<&flow::Operation>());
    let _: bool = flow::Operation::is_raw_input(any::<&flow::Operation>());
    let _: bool = flow::Operation::is_observation(any::<&flow::Operation>());
    implements!(flow::operation::Button: Copy + std::fmt::Debug + Default + Eq);
    if let flow::operation::Button::Left { .. } = any::<flow::operation::Button>() {}
    if let flow::operation::Button::Middle { .. } = any::<flow::operation::Button>() {}
    if let flow::operation::Button::Right { .. } = any::<flow::operation::Button>() {}
    implements!(flow::operation::Area: Copy + std::fmt::Debug + Eq + serde::Serialize);
    if let flow::operation::Area::LocalStorage { .. } = any::<flow::operation::Area>() {}
    if let flow::operation::Area::SessionStorage { .. } = any::<flow::operation::Area>() {}
    implements!(flow::operation::Picture: Clone + std::fmt::Debug + Default + PartialEq);
    let _: &Option<flow::Target> = &any::<flow::operation::Picture>().target;
    let _: &String = &any::<flow::operation::Picture>().format;
    let _: &bool = &any::<flow::operation::Picture>().is_full_page;
    let _: &bool = &any::<flow::operation::Picture>().is_sharp;
    let _: &Vec<String> = &any::<flow::operation::Picture>().labels;
    implements!(flow::operation::Route: Clone + std::fmt::Debug + Default + Eq);
    let _: &String = &any::<flow::operation::Route>().pattern;
    let _: &Option<u16> = &any::<flow::operation::Route>().status;
    let _: &Option<String> = &any::<flow::operation::Route>().body;
    let _: &Option<String> = &any::<flow::operation::Route>().content_type;
    let _: &Vec<(String, String)> = &any::<flow::operation::Route>().added_headers;
    let _: &Vec<String> = &any::<flow::operation::Route>().removed_headers;
    implements!(flow::operation::ConsoleMessage: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::operation::ConsoleMessage>().level;
    let _: &String = &any::<flow::operation::ConsoleMessage>().text;
    let _: &String = &any::<flow::operation::ConsoleMessage>().place;
    let _: u8 = flow::operation::ConsoleMessage::severity(any::<&str>());
    implements!(flow::operation::Exchange: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &usize = &any::<flow::operation::Exchange>().number;
    let _: &String = &any::<flow::operation::Exchange>().method;
    let _: &String = &any::<flow::operation::Exchange>().url;
    let _: &String = &any::<flow::operation::Exchange>().kind;
    let _: &Vec<(String, String)> = &any::<flow::operation::Exchange>().request_headers;
    let _: &Option<String> = &any::<flow::operation::Exchange>().request_body;
    let _: &Option<u16> = &any::<flow::operation::Exchange>().status;
    let _: &String = &any::<flow::operation::Exchange>().status_text;
    let _: &String = &any::<flow::operation::Exchange>().media_type;
    let _: &Vec<(String, String)> = &any::<flow::operation::Exchange>().response_headers;
    let _: &Option<String> = &any::<flow::operation::Exchange>().failure;
    let _: &Option<u64> = &any::<flow::operation::Exchange>().milliseconds;
    implements!(flow::Param: Clone + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &flow::ParamType = &any::<flow::Param>().kind;
    let _: &Option<String> = &any::<flow::Param>().help;
    let _: &Option<String> = &any::<flow::Param>().default;
    let _: &Vec<String> = &any::<flow::Param>().values;
    let _: flow::Result<flow::Value, String> = flow::Param::parse(any::<&flow::Param>(), any::<&str>());
    implements!(flow::ParamType: Copy + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::ParamType::String { .. } = any::<flow::ParamType>() {}
    if let flow::ParamType::Number { .. } = any::<flow::ParamType>() {}
    if let flow::ParamType::Boolean { .. } = any::<flow::ParamType>() {}
    if let flow::ParamType::File { .. } = any::<flow::ParamType>() {}
    if let flow::ParamType::Enum { .. } = any::<flow::ParamType>() {}
    if let flow::ParamType::List { .. } = any::<flow::ParamType>() {}
    let _: &&[flow::ParamType] = &flow::ParamType::ALL;
    let _: &'static str = flow::ParamType::as_str(any::<flow::ParamType>());
    let _: flow::Result<flow::Value, &'static str> = flow::ParamType::parse(any::<flow::ParamType>(), any::<&str>());
    let _: flow::Result<flow::Params> = flow::params::resolve(any::<&_>(), any::<&[(String, String)]>());
    implements!(flow::WritePattern: Clone + std::fmt::Debug + Eq + std::str::FromStr + std::fmt::Display);
    let _: flow::Match = flow::WritePattern::matches(any::<&flow::WritePattern>(), any::<&flow::Request>(), any::<flow::pattern::Scope<'_>>());
    let _: String = flow::WritePattern::display_with(any::<&flow::WritePattern>(), any::<&flow::Params>());
    let _: bool = flow::WritePattern::accepts(any::<&flow::WritePattern>(), any::<u16>());
    let _: _ = flow::WritePattern::variables(any::<&flow::WritePattern>());
    let _: flow::WritePattern = flow::pattern::generalize(any::<&flow::Request>(), any::<&host::Url>(), any::<Option<u16>>(), any::<Option<&str>>());
    implements!(flow::Match: Copy + std::fmt::Debug + Ord);
    if let flow::Match::No { .. } = any::<flow::Match>() {}
    if let flow::Match::Unsure { .. } = any::<flow::Match>() {}
    if let flow::Match::Yes { .. } = any::<flow::Match>() {}
    implements!(flow::pattern::Scope: Copy);
    let _: &Option<&host::Url> = &any::<flow::pattern::Scope>().base;
    let _: &&flow::Params = &any::<flow::pattern::Scope>().variables;
    implements!(flow::pattern::Standing: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &flow::WritePattern = &any::<flow::pattern::Standing>().pattern;
    let _: &std::collections::BTreeSet<String> = &any::<flow::pattern::Standing>().names;
    let _: Vec<flow::pattern::Standing> = flow::pattern::Standing::offers(any::<&flow::Request>(), any::<fn(&str, &str) -> bool>());
    let _: bool = flow::pattern::Standing::covers(any::<&flow::pattern::Standing>(), any::<&flow::Request>());
    implements!(flow::Request: Clone + std::fmt::Debug);
    let _: &String = &any::<flow::Request>().method;
    let _: &host::Url = &any::<flow::Request>().url;
    let _: &Vec<(String, String)> = &any::<flow::Request>().headers;
    let _: flow::Request = flow::Request::new(any::<String>(), any::<host::Url>(), any::<Vec<(String, String)>>(), any::<flow::Body>());
    let _: Option<&str> = flow::Request::header(any::<&flow::Request>(), any::<&str>());
    let _: Vec<String> = flow::Request::own_headers(any::<&flow::Request>());
    let _: &flow::Body = flow::Request::body(any::<&flow::Request>());
    let _: Option<&flow::fields::Fields> = flow::Request::fields(any::<&flow::Request>());
    let _: bool = flow::Request::has_safe_method(any::<&flow::Request>());
    let _: bool = flow::Request::has_method_field(any::<&flow::Request>(), any::<&str>());
    let _: Option<&str> = flow::Request::method_override(any::<&flow::Request>());
    implements!(flow::Body: Clone + std::fmt::Debug + Default + Eq);
    let _: &Vec<u8> = &any::<flow::Body>().bytes;
    let _: &bool = &any::<flow::Body>().is_partial;
    let _: &&str = &flow::selector::REF;
    let _: flow::Result<flow::Target> = flow::selector::parse(any::<&str>());
    let _: Option<String> = flow::selector::to_locator(any::<&flow::Target>());
    implements!(flow::SitePattern: Clone + std::fmt::Debug + Eq + std::str::FromStr + std::fmt::Display);
    let _: Option<flow::SitePattern> = flow::SitePattern::of(any::<&host::Url>());
    let _: bool = flow::SitePattern::matches(any::<&flow::SitePattern>(), any::<&host::Url>());
    let _: bool = flow::SitePattern::covers(any::<&flow::SitePattern>(), any::<&flow::SitePattern>());
    let _: bool = flow::SitePattern::matches_address(any::<&flow::SitePattern>(), any::<&str>(), any::<u16>());
    implements!(flow::snapshot::Node: Clone + std::fmt::Debug + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &usize = &any::<flow::snapshot::Node>().depth;
    let _: &String = &any::<flow::snapshot::Node>().role;
    let _: &Option<String> = &any::<flow::snapshot::Node>().name;
    let _: &Option<String> = &any::<flow::snapshot::Node>().spelled_name;
    let _: &Vec<(String, flow::Value)> = &any::<flow::snapshot::Node>().states;
    let _: &Option<String> = &any::<flow::snapshot::Node>().reference;
    let _: &Option<String> = &any::<flow::snapshot::Node>().cursor;
    let _: &Option<[i64; 4]> = &any::<flow::snapshot::Node>().area;
    let _: &Option<String> = &any::<flow::snapshot::Node>().url;
    let _: &Option<String> = &any::<flow::snapshot::Node>().placeholder;
    let _: &Option<String> = &any::<flow::snapshot::Node>().text;
    let _: &Option<String> = &any::<flow::snapshot::Node>().frame;
    let _: bool = flow::snapshot::Node::is_interactive(any::<&flow::snapshot::Node>());
    let _: Vec<flow::snapshot::Node> = flow::snapshot::to_depth(any::<Vec<flow::snapshot::Node>>(), any::<usize>());
    let _: Vec<flow::snapshot::Node> = flow::snapshot::interactive(any::<Vec<flow::snapshot::Node>>());
    let _: String = flow::snapshot::to_yaml(any::<&[flow::snapshot::Node]>());
    let _: flow::Value = flow::snapshot::to_json(any::<&[flow::snapshot::Node]>());
    let _: Vec<String> = flow::snapshot::digest(any::<&[flow::snapshot::Node]>(), any::<&[flow::snapshot::Node]>(), any::<usize>());
    let _: Vec<String> = flow::snapshot::query(any::<&[flow::snapshot::Node]>(), any::<&str>());
    let _: Vec<String> = flow::snapshot::tables(any::<&[flow::snapshot::Node]>());
    let _: String = flow::snapshot::changes(any::<&str>(), any::<&str>());
    let _: (usize, Vec<String>) = flow::snapshot::search(any::<&str>(), any::<fn(&str) -> bool>());
    implements!(flow::Statement: Clone + std::fmt::Debug + PartialEq);
    if let flow::Statement::Act { 0: f0, .. } = any::<flow::Statement>() { let _: Box<flow::FlowStep> = f0; }
    if let flow::Statement::If { condition, timeout_ms, then, otherwise, .. } = any::<flow::Statement>() { let _: flow::Condition = condition; let _: Option<u32> = timeout_ms; let _: Vec<flow::Statement> = then; let _: Vec<flow::Statement> = otherwise; }
    if let flow::Statement::Each { 0: f0, .. } = any::<flow::Statement>() { let _: Box<flow::statement::Each> = f0; }
    if let flow::Statement::Repeat { 0: f0, .. } = any::<flow::Statement>() { let _: Box<flow::statement::Repeat> = f0; }
    if let flow::Statement::Check { 0: f0, .. } = any::<flow::Statement>() { let _: flow::Condition = f0; }
    if let flow::Statement::Set { name, value, .. } = any::<flow::Statement>() { let _: String = name; let _: flow::Expression = value; }
    if let flow::Statement::Append { name, value, is_all, .. } = any::<flow::Statement>() { let _: String = name; let _: flow::Expression = value; let _: bool = is_all; }
    if let flow::Statement::Call { name, with, store_as, .. } = any::<flow::Statement>() { let _: String = name; let _: Vec<(String, flow::Expression)> = with; let _: Option<String> = store_as; }
    if let flow::Statement::Log { 0: f0, .. } = any::<flow::Statement>() { let _: flow::Template = f0; }
    if let flow::Statement::Skip { 0: f0, .. } = any::<flow::Statement>() { let _: flow::Template = f0; }
    if let flow::Statement::Fail { 0: f0, .. } = any::<flow::Statement>() { let _: flow::Template = f0; }
    if let flow::Statement::SetUpDone { .. } = any::<flow::Statement>() {}
    let _: [&[flow::Statement]; 2] = flow::Statement::blocks(any::<&flow::Statement>());
    let _: Option<&flow::FlowStep> = flow::Statement::as_act(any::<&flow::Statement>());
    implements!(flow::statement::Each: Clone + std::fmt::Debug + PartialEq);
    let _: &flow::statement::Items = &any::<flow::statement::Each>().items;
    let _: &String = &any::<flow::statement::Each>().name;
    let _: &Option<String> = &any::<flow::statement::Each>().index;
    let _: &Option<u32> = &any::<flow::statement::Each>().timeout_ms;
    let _: &Vec<flow::Statement> = &any::<flow::statement::Each>().steps;
    implements!(flow::statement::Items: Clone + std::fmt::Debug + PartialEq);
    if let flow::statement::Items::List { 0: f0, .. } = any::<flow::statement::Items>() { let _: flow::Expression = f0; }
    if let flow::statement::Items::Elements { 0: f0, .. } = any::<flow::statement::Items>() { let _: Box<flow::Target<flow::Template>> = f0; }
    implements!(flow::statement::Repeat: Clone + std::fmt::Debug + PartialEq);
    let _: &u32 = &any::<flow::statement::Repeat>().times;
    let _: &Option<flow::statement::End> = &any::<flow::statement::Repeat>().end;
    let _: &Option<String> = &any::<flow::statement::Repeat>().index;
    let _: &Option<u32> = &any::<flow::statement::Repeat>().timeout_ms;
    let _: &Vec<flow::Statement> = &any::<flow::statement::Repeat>().steps;
    let _: &Vec<flow::Statement> = &any::<flow::statement::Repeat>().between;
    implements!(flow::statement::End: Clone + std::fmt::Debug + PartialEq);
    if let flow::statement::End::While { 0: f0, .. } = any::<flow::statement::End>() { let _: flow::Condition = f0; }
    if let flow::statement::End::Until { 0: f0, .. } = any::<flow::statement::End>() { let _: flow::Condition = f0; }
    implements!(flow::Condition: Clone + std::fmt::Debug + PartialEq + std::fmt::Display);
    if let flow::Condition::Visible { 0: f0, .. } = any::<flow::Condition>() { let _: Box<flow::Target<flow::Template>> = f0; }
    if let flow::Condition::At { 0: f0, .. } = any::<flow::Condition>() { let _: flow::Template = f0; }
    if let flow::Condition::True { 0: f0, .. } = any::<flow::Condition>() { let _: String = f0; }
    if let flow::Condition::Compare { 0: f0, 1: f1, 2: f2, .. } = any::<flow::Condition>() { let _: flow::Expression = f0; let _: &'static str = f1; let _: flow::Expression = f2; }
    if let flow::Condition::Not { 0: f0, .. } = any::<flow::Condition>() { let _: Box<flow::Condition> = f0; }
    if let flow::Condition::All { 0: f0, .. } = any::<flow::Condition>() { let _: Vec<flow::Condition> = f0; }
    if let flow::Condition::Any { 0: f0, .. } = any::<flow::Condition>() { let _: Vec<flow::Condition> = f0; }
    let _: bool = flow::Condition::is_one_line(any::<&flow::Condition>());
    implements!(flow::Expression: Clone + std::fmt::Debug + PartialEq);
    if let flow::Expression::Text { 0: f0, .. } = any::<flow::Expression>() { let _: flow::Template = f0; }
    if let flow::Expression::Number { 0: f0, .. } = any::<flow::Expression>() { let _: f64 = f0; }
    if let flow::Expression::List { 0: f0, .. } = any::<flow::Expression>() { let _: Vec<flow::Expression> = f0; }
    if let flow::Expression::Record { 0: f0, .. } = any::<flow::Expression>() { let _: Vec<(String, flow::Expression)> = f0; }
    let _: Vec<&flow::Statement> = flow::statement::flatten(any::<&[flow::Statement]>());
    implements!(flow::storage::StorageState: Clone + std::fmt::Debug + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &Vec<flow::storage::Cookie> = &any::<flow::storage::StorageState>().cookies;
    let _: &Vec<flow::storage::OriginState> = &any::<flow::storage::StorageState>().origins;
    let _: &usize = &flow::storage::StorageState::MAX_BYTES;
    let _: flow::Result<flow::storage::StorageState> = flow::storage::StorageState::parse(any::<&str>());
    implements!(flow::storage::Cookie: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::storage::Cookie>().name;
    let _: &String = &any::<flow::storage::Cookie>().value;
    let _: &String = &any::<flow::storage::Cookie>().domain;
    let _: &String = &any::<flow::storage::Cookie>().path;
    let _: &f64 = &any::<flow::storage::Cookie>().expires;
    let _: &bool = &any::<flow::storage::Cookie>().http_only;
    let _: &bool = &any::<flow::storage::Cookie>().secure;
    let _: &flow::storage::SameSite = &any::<flow::storage::Cookie>().same_site;
    let _: &Option<String> = &any::<flow::storage::Cookie>().partition_key;
    let _: &Option<bool> = &any::<flow::storage::Cookie>().has_cross_site_ancestor;
    let _: &Option<host::Url> = &any::<flow::storage::Cookie>().url;
    let _: flow::storage::Cookie = flow::storage::Cookie::new(any::<String>(), any::<String>());
    implements!(flow::storage::SameSite: Copy + std::fmt::Debug + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);
    if let flow::storage::SameSite::Strict { .. } = any::<flow::storage::SameSite>() {}
    if let flow::storage::SameSite::Lax { .. } = any::<flow::storage::SameSite>() {}
    if let flow::storage::SameSite::None { .. } = any::<flow::storage::SameSite>() {}
    implements!(flow::storage::OriginState: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::storage::OriginState>().origin;
    let _: &Vec<flow::storage::Item> = &any::<flow::storage::OriginState>().local_storage;
    let _: &Vec<flow::Value> = &any::<flow::storage::OriginState>().databases;
    let _: flow::storage::OriginState = flow::storage::OriginState::new(any::<String>(), any::<Vec<flow::storage::Item>>());
    implements!(flow::storage::Item: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::storage::Item>().name;
    let _: &String = &any::<flow::storage::Item>().value;
    let _: &usize = &flow::target::MAX_DEPTH;
    let _: &&[&str] = &flow::target::OTHER_KINDS;
    let _: &&str = &flow::target::ELEMENT;
    let _: &&[&str] = &flow::target::ROLES;
    implements!(flow::Target: Clone + std::fmt::Debug + PartialEq + serde::Serialize + serde::de::DeserializeOwned + std::fmt::Display + std::str::FromStr);
    let _: &String = &any::<flow::Target>().kind;
    let _: &Option<String> = &any::<flow::Target>().text;
    let _: &Option<u32> = &any::<flow::Target>().nth;
    let _: &Option<String> = &any::<flow::Target>().under;
    let _: &Option<(i32, i32)> = &any::<flow::Target>().at;
    let _: &Option<Box<flow::Target<String>>> = &any::<flow::Target>().within;
    let _: &Option<flow::Fingerprint> = &any::<flow::Target>().fingerprint;
    let _: &Option<flow::Pick> = &any::<flow::Target>().pick;
    let _: bool = flow::Target::is_repairable(any::<&flow::Target<flow::Template>>());
    let _: flow::Target = flow::Target::new(any::<String>(), any::<Option<String>>());
    let _: _ = flow::Target::chain(any::<&flow::Target>());
    let _: flow::Escape = flow::Target::escape(any::<&flow::Target>());
    let _: flow::Result<flow::Target<String>, flow::Error> = flow::Target::try_map(any::<&flow::Target>(), any::<&mut fn(&String, flow::Escape) -> flow::Result<String, flow::Error>>());
    let _: flow::Result<()> = flow::Target::validate(any::<&flow::Target>());
    implements!(flow::Pick: Clone + std::fmt::Debug + Eq + serde::Serialize + serde::de::DeserializeOwned);
    let _: &String = &any::<flow::Pick>().label;
    let _: &String = &any::<flow::Pick>().digest;
    let _: &u32 = &any::<flow::Pick>().twin;
    let _: &u32 = &any::<flow::Pick>().twins;
    let _: flow::Result<(i32, i32)> = flow::target::parse_point(any::<&str>());
    implements!(flow::Template: Clone + std::fmt::Debug + Eq + std::str::FromStr + std::fmt::Display);
    let _: flow::Template = flow::Template::literal(any::<String>());
    let _: flow::Template = flow::Template::variable(any::<String>());
    let _: &[String] = flow::Template::literals(any::<&flow::Template>());
    let _: &[String] = flow::Template::names(any::<&flow::Template>());
    let _: Option<&str> = flow::Template::as_literal(any::<&flow::Template>());
    let _: Option<&str> = flow::Template::as_variable(any::<&flow::Template>());
    let _: Option<flow::Result<String>> = flow::Template::render(any::<&flow::Template>(), any::<flow::Escape>(), any::<fn(&str) -> Option<String>>());
    implements!(flow::Escape: Copy + std::fmt::Debug + Eq);
    if let flow::Escape::Text { .. } = any::<flow::Escape>() {}
    if let flow::Escape::Url { .. } = any::<flow::Escape>() {}
    if let flow::Escape::Css { .. } = any::<flow::Escape>() {}
    if let flow::Escape::Xpath { .. } = any::<flow::Escape>() {}
    let _: flow::Result<String> = flow::Escape::join(any::<flow::Escape>(), any::<&[String]>(), any::<&[String]>());
    let _: bool = flow::template::is_name(any::<&str>());
    let _: (&str, &str) = flow::template::split_path(any::<&str>());
    let _: String = flow::template::text_of(any::<&flow::Value>());
    let _: String = flow::template::percent_encode(any::<&str>());
    let _: &&[&str] = &flow::value::OPERATORS;
    let _: &flow::Value = flow::value::find(any::<&flow::Value>(), any::<&str>());
    let _: bool = flow::value::is_true(any::<&flow::Value>());
    let _: flow::Result<bool> = flow::value::compare(any::<&flow::Value>(), any::<&str>(), any::<&flow::Value>());
    let _: Option<&str> = flow::closest(any::<&str>(), any::<Vec<&str>>());
    let _: Option<String> = flow::did_you_mean(any::<&str>(), any::<Vec<&str>>());
    let _: String = flow::printable(any::<&str>());
    let _: String = flow::printable_json(any::<&flow::Value>());
    let _: String = flow::shorten(any::<&str>(), any::<usize>());
}

async fn compiler_items() {
    let _: &&str = &compiler::WIT;
    let _: &Vec<u8> = &any::<compiler::Built>().component;
    let _: &flow::Manifest = &any::<compiler::Built>().manifest;
    let _: flow::Result<compiler::Built> = compiler::build_flow(any::<&flow::Flow>());
    let _: flow::Result<Vec<u8>> = compiler::compile(any::<&flow::Flow>());
    let _: flow::Result<compiler::Built> = compiler::build_wasm(any::<&[u8]>(), any::<Option<flow::Manifest>>());
    implements!(compiler::Script: Clone + std::fmt::Debug + Default + serde::Serialize + serde::de::DeserializeOwned);
    let _: Option<String> = compiler::Script::resolve(any::<&compiler::Script>(), any::<&str>(), any::<&str>());
    let _: Option<&str> = compiler::Script::load(any::<&compiler::Script>(), any::<&str>());
    let _: flow::Result<compiler::Built> = compiler::build_script(any::<&str>(), any::<fn(&str) -> flow::Result<Option<String>>>());
    let _: bool = compiler::is_script(any::<&str>());
    let _: &flow::Manifest = &any::<compiler::Parts>().manifest;
    let _: &Option<compiler::Script> = &any::<compiler::Parts>().script;
    let _: &Vec<(&str, &[u8])> = &any::<compiler::Parts>().callees;
    let _: &&[u8] = &any::<compiler::Parts>().code;
    let _: () = compiler::attach_callee(any::<&mut Vec<u8>>(), any::<&str>(), any::<&[u8]>());
    let _: flow::Result<Vec<u8>> = compiler::attach_manifest(any::<Vec<u8>>(), any::<&flow::Manifest>());
    let _: bool = compiler::has_manifest(any::<&[u8]>());
    let _: flow::Result<flow::Manifest> = compiler::read_manifest(any::<&[u8]>());
    let _: flow::Result<compiler::Parts<'_>> = compiler::unpack(any::<&[u8]>());
}

async fn temporal_items() {
    implements!(temporal::Server: Clone);
    let _: flow::Result<Vec<host::Question>> = temporal::Server::questions(any::<&temporal::Server>()).await;
    let _: flow::Result<host::Question> = temporal::Server::answer(any::<&temporal::Server>(), any::<&str>(), any::<host::Answer>()).await;
    let _: flow::Result<()> = temporal::Server::settle(any::<&temporal::Server>(), any::<&str>(), any::<bool>(), any::<String>()).await;
    let _: flow::Result<temporal::Server> = temporal::Server::connect(any::<&str>()).await;
    let _: temporal::Submitter = temporal::Submitter::new(any::<temporal::Server>(), any::<&str>());
    implements!(temporal::Worker: Clone);
    let _: &temporal::Server = &any::<temporal::Worker>().server;
    let _: &std::sync::Arc<host::Host> = &any::<temporal::Worker>().host;
    let _: &host::RunOptions = &any::<temporal::Worker>().options;
    let _: &String = &any::<temporal::Worker>().queue;
    let _: &usize = &any::<temporal::Worker>().jobs;
    let _: &bool = &any::<temporal::Worker>().trusts_all;
    let _: &Vec<host::Url> = &any::<temporal::Worker>().bases;
    let _: &std::sync::Arc<dyn Fn(&host::RowOutcome) + Send + Sync> = &any::<temporal::Worker>().tell;
    let _: temporal::Worker = temporal::Worker::new(any::<temporal::Server>(), any::<&str>(), any::<std::sync::Arc<host::Host>>(), any::<host::RunOptions>());
    let _: flow::Result<()> = temporal::Worker::run(any::<temporal::Worker>(), any::<fn(&str)>()).await;
}

async fn guest_items() {
    let _: guest::Result = guest::page::goto(any::<&str>());
    let _: guest::Result = guest::page::back();
    let _: guest::Result = guest::page::reload();
    let _: guest::Result = guest::page::press(any::<&str>());
    let _: guest::Result = guest::page::expect_url(any::<&str>());
    let _: guest::Result<String> = guest::page::url();
    let _: guest::Result<String> = guest::page::title();
    let _: guest::Result<guest::Value> = guest::page::response(any::<&str>());
    let _: guest::Result<guest::Value> = guest::page::fetch(any::<&str>(), any::<&str>(), any::<&guest::Value>());
    let _: () = guest::output(any::<&str>(), any::<guest::Value>());
    let _: () = guest::log(any::<&str>());
    let _: () = guest::set_up_done();
    let _ = || guest::skip(any::<&str>());
    let _: guest::Result<guest::Value> = guest::call(any::<&str>(), any::<&[(&str, guest::Value)]>());
    implements!(guest::File: Clone + std::fmt::Debug + Eq);
    let _: &String = &any::<guest::File>().0;
    let _: guest::Locator = guest::Locator::within(any::<guest::Locator>(), any::<&guest::Locator>());
    let _: guest::Locator = guest::Locator::under(any::<guest::Locator>(), any::<&str>());
    let _: guest::Locator = guest::Locator::nth(any::<guest::Locator>(), any::<u32>());
    let _: guest::Locator = guest::Locator::timeout(any::<guest::Locator>(), any::<std::time::Duration>());
    let _: guest::Locator = guest::Locator::optional(any::<guest::Locator>());
    let _: guest::Locator = guest::Locator::gate(any::<guest::Locator>(), any::<&str>());
    let _: guest::Locator = guest::Locator::pass(any::<guest::Locator>(), any::<&str>());
    let _: guest::Locator = guest::Locator::bind(any::<guest::Locator>(), any::<&str>(), any::<guest::Value>());
    let _: guest::Locator = guest::Locator::show(any::<guest::Locator>(), any::<&guest::Locator>());
    let _: guest::Locator = guest::Locator::with(any::<guest::Locator>(), any::<fn(&_)>());
    let _: guest::Result = guest::Locator::click(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::double_click(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::right_click(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::hover(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::check(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::uncheck(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::expect(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::expect_gone(any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::fill(any::<&guest::Locator>(), any::<&str>());
    let _: guest::Result = guest::Locator::fill_secret(any::<&guest::Locator>(), any::<&str>());
    let _: guest::Result = guest::Locator::type_text(any::<&guest::Locator>(), any::<&str>());
    let _: guest::Result = guest::Locator::press(any::<&guest::Locator>(), any::<&str>());
    let _: guest::Result = guest::Locator::select(any::<&guest::Locator>(), any::<&str>());
    let _: guest::Result = guest::Locator::drag_to(any::<&guest::Locator>(), any::<&guest::Locator>());
    let _: guest::Result = guest::Locator::upload(any::<&guest::Locator>(), any::<&guest::File>());
    let _: guest::Result<bool> = guest::Locator::is_visible(any::<&guest::Locator>());
    let _: guest::Result<Vec<guest::Locator>> = guest::Locator::all(any::<&guest::Locator>());
    let _: guest::Result<String> = guest::Locator::text(any::<&guest::Locator>());
    let _: guest::Result<String> = guest::Locator::value(any::<&guest::Locator>());
    let _: guest::Result<String> = guest::Locator::html(any::<&guest::Locator>());
    let _: guest::Result<String> = guest::Locator::markdown(any::<&guest::Locator>());
    let _: guest::Result<Option<String>> = guest::Locator::attribute(any::<&guest::Locator>(), any::<&str>());
    let _: guest::Result<guest::Value> = guest::Locator::table(any::<&guest::Locator>());
    let _: guest::Locator = guest::any(any::<&str>());
    let _: guest::Locator = guest::css(any::<&str>());
    let _: guest::Locator = guest::label(any::<&str>());
    let _: guest::Locator = guest::placeholder(any::<&str>());
    let _: guest::Locator = guest::role(any::<&str>(), any::<&str>());
    let _: guest::Locator = guest::test_id(any::<&str>());
    let _: guest::Locator = guest::text(any::<&str>());
    let _: guest::Locator = guest::xpath(any::<&str>());
    implements!(guest::Value: Clone + std::fmt::Debug + Default + PartialEq);
    if let guest::Value::Nothing { .. } = any::<guest::Value>() {}
    if let guest::Value::Boolean { 0: f0, .. } = any::<guest::Value>() { let _: bool = f0; }
    if let guest::Value::Number { 0: f0, .. } = any::<guest::Value>() { let _: f64 = f0; }
    if let guest::Value::Text { 0: f0, .. } = any::<guest::Value>() { let _: String = f0; }
    if let guest::Value::List { 0: f0, .. } = any::<guest::Value>() { let _: Vec<guest::Value> = f0; }
    if let guest::Value::Record { 0: f0, .. } = any::<guest::Value>() { let _: Vec<(String, guest::Value)> = f0; }
    let _: &guest::Value = guest::Value::field(any::<&guest::Value>(), any::<&str>());
    let _: &[guest::Value] = guest::Value::items(any::<&guest::Value>());
    let _: Option<&str> = guest::Value::as_text(any::<&guest::Value>());
    let _: Option<f64> = guest::Value::as_number(any::<&guest::Value>());
    let _: guest::Value = guest::Value::from_host(any::<_>());
    let _: _ = guest::Value::to_host(any::<&guest::Value>());
}
