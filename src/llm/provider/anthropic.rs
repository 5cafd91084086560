//! Anthropic's Messages API. Its OpenAI-compatible layer has no schemas and no prompt cache.

use serde_json::{Value, json};

use super::{Attempt, Dialect, count, text_of, turns};
use crate::llm::failure::{Cause, Trouble};
use crate::llm::model::Model;
use crate::llm::price::Usage;
use crate::llm::rejection;
use crate::llm::request::Request;

const CACHE_READ: f64 = 0.1;

pub(in crate::llm) fn body(model: &Model, request: &Request, dialect: &Dialect) -> Value {
    let mut body = json!({
        "model": model.name,
        "max_tokens": dialect.output_limit(request),
        "system": dialect.system_text(request),
        "messages": turns(request, true),
    });
    if dialect.enforce_schema {
        body["output_config"]["format"] = json!({"type": "json_schema", "schema": request.portable_schema()});
    }
    if dialect.low_effort {
        body["output_config"]["effort"] = "low".into();
    }
    body
}

pub(in crate::llm) fn read(body: &Value) -> Attempt {
    if let Some(trouble) = rejection::inside(body) {
        return trouble.into();
    }
    let reply = match body["stop_reason"].as_str() {
        Some("end_turn") => text_of(&body["content"]),
        Some("max_tokens") => Err(Trouble::new(Cause::CutOff, "")),
        Some("refusal") => {
            Err(Trouble::new(Cause::Refused, body["stop_details"]["category"].as_str().unwrap_or("")))
        }
        Some("model_context_window_exceeded") => {
            Err(Trouble::new(Cause::TooLong, "no room was left to answer"))
        }
        Some(reason) => Err(Trouble::new(Cause::Lost, format!("it stopped with {reason}"))),
        None => Err(Trouble::new(Cause::Lost, "the response is not a finished message")),
    };
    Attempt { reply, usage: usage(&body["usage"]) }
}

pub(super) fn usage(usage: &Value) -> Option<Usage> {
    let written = count(&usage["cache_creation_input_tokens"]);
    let read = count(&usage["cache_read_input_tokens"]);
    let input = count(&usage["input_tokens"]) + written + read;
    (input > 0).then(|| Usage::cached(input, count(&usage["output_tokens"]), written, read, CACHE_READ))
}
