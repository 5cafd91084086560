//! Ollama's native API. Its `/v1` cannot set the context, and silently drops the start of a long prompt.

use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;

use super::{Attempt, Dialect, count, messages, text_of};
use crate::llm::endpoint::Endpoint;
use crate::llm::failure::{Cause, Trouble};
use crate::llm::model::Model;
use crate::llm::price::Usage;
use crate::llm::request::Request;
use crate::llm::{http, rejection};

const CONTEXT_STEP: u64 = 8_192;

pub(super) struct Chat {
    client: reqwest::Client,
    /// Only grows, and in steps: each change makes the server load the model again.
    context: AtomicU64,
}

impl Chat {
    pub(super) fn new(client: reqwest::Client) -> Self {
        Self { client, context: AtomicU64::new(0) }
    }

    pub(super) async fn send(
        &self,
        endpoint: &Endpoint,
        model: &Model,
        request: &Request,
        dialect: &Dialect,
    ) -> Result<Attempt, Trouble> {
        let output_limit = dialect.output_limit(request);
        let needed = (request.most_input_tokens() + u64::from(output_limit)).next_multiple_of(CONTEXT_STEP);
        let context = self.context.fetch_max(needed, Ordering::Relaxed).max(needed);
        let mut body = json!({
            "model": model.name,
            "messages": messages(request, dialect, false),
            "stream": false,
            "truncate": false,
            "shift": false,
            "options": {"num_ctx": context, "num_predict": output_limit},
        });
        if dialect.enforce_schema {
            body["format"] = request.portable_schema();
        }

        let body = http::post(&self.client, endpoint, "/api/chat", &body).await?;
        let reply = match rejection::inside(&body) {
            Some(trouble) => Err(trouble),
            None if body["done_reason"] == "length" => Err(Trouble::new(Cause::CutOff, "")),
            None if body["done"] == false => Err(Trouble::new(Cause::Lost, "the reply is unfinished")),
            None => text_of(&body["message"]["content"]),
        };
        let input = count(&body["prompt_eval_count"]);
        Ok(Attempt { reply, usage: (input > 0).then(|| Usage::uncached(input, count(&body["eval_count"]))) })
    }
}
