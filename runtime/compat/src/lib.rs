//! Keeps programs that use `refrain_flow` building. New code uses `refrain_language` and
//! `refrain_recorder`.

#[doc(hidden)]
pub use refrain_language::{
    Action, Body, Capability, Code, Condition, Dialog, Error, Escape, ExpectedWrite, Expression,
    Fingerprint, Flow, FlowStep, Handler, Input, Manifest, Match, Operand, Operation, OptionKey,
    Param, ParamType, Params, Pick, Presentation, Reading, Request, Result, SecretRequest,
    SecretUse, SitePattern, SiteRules, Statement, Step, StepOptions, Target, Template, Ticket,
    Value, WritePattern, action, closest, did_you_mean, error, fingerprint, format, handler,
    http::{address, fetch, fields, graphql, pattern, request, site, site_rules},
    key, manifest, params, printable, printable_json,
    session::{operation, selector, snapshot, storage},
    shorten, statement, target, template, value,
};
#[doc(hidden)]
pub use refrain_recorder::{draft, import};
