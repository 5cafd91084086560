//! What each provider is sent.

use super::server::Seen;
use super::*;

async fn sent(name: &str, request: &Request) -> Seen {
    let server = always(Reply::Answer(answer()));
    let client = client(&server, name);
    assert_eq!(client.ask(request).await, Ok(answer().to_string()));
    let [seen] = &server.seen()[..] else { panic!("expected one request") };
    assert_eq!(client.spend().input_tokens, seen.prompt().len().div_ceil(4) as u64);
    assert!(seen.body.get("temperature").is_none());
    seen.clone()
}

#[tokio::test]
async fn anthropic_gets_a_schema_low_effort_and_a_cached_prefix() {
    let seen = sent("anthropic/claude-haiku-5-5", &request()).await;
    assert_eq!(seen.path, "/v1/messages");
    assert_eq!(seen.headers["anthropic-version"], "2023-06-01");
    assert_eq!(seen.body["max_tokens"], 4_196);
    assert_eq!(
        seen.body["output_config"],
        json!({"format": {"type": "json_schema", "schema": request().schema}, "effort": "low"})
    );
    assert_eq!(
        seen.body["messages"],
        json!([{"role": "user", "content": [
            {"type": "text", "text": "The house rules.", "cache_control": {"type": "ephemeral"}},
            {"type": "text", "text": "A and B."},
        ]}])
    );

    let older = sent("anthropic/claude-haiku-4-5", &request()).await;
    assert!(older.body["output_config"].get("effort").is_none());
    assert_eq!(older.body["max_tokens"], 100);
}

#[tokio::test]
async fn openai_gets_a_strict_schema_and_is_told_not_to_store() {
    let seen = sent("openai/gpt-6-luna", &request()).await;
    assert_eq!(seen.path, "/v1/chat/completions");
    assert_eq!(
        seen.body["response_format"],
        json!({"type": "json_schema", "json_schema": {"name": "pair", "strict": true, "schema": request().schema}})
    );
    assert_eq!((&seen.body["store"], &seen.body["reasoning_effort"]), (&json!(false), &json!("low")));
    assert_eq!(seen.body["max_completion_tokens"], 4_196);
    assert_eq!(seen.body["messages"][1], json!({"role": "user", "content": "The house rules.\n\nA and B."}));
}

#[tokio::test]
async fn a_compatible_server_needs_no_key_and_gets_no_extras() {
    let server = always(Reply::Answer(answer()));
    let variables =
        variables(&[("OPENAI_BASE_URL", &server.url()), ("OPENAI_ADMIN_KEY", KEY), ("OPENAI_ORG_ID", "o")]);
    Client::new(model("openai/qwen3"), &variables, limits()).unwrap().ask(&request()).await.unwrap();
    let seen = &server.seen()[0];
    assert!(!seen.headers.contains_key("authorization") && !seen.headers.contains_key("openai-organization"));
    let fields: Vec<&String> = seen.body.as_object().unwrap().keys().collect();
    assert_eq!(fields, ["model", "messages", "max_tokens", "response_format"]);
    assert!(seen.prompt().contains(&request().schema.to_string()));
}

#[tokio::test]
async fn ollama_gets_a_context_that_fits_and_may_not_truncate() {
    let seen = sent("ollama/qwen3:8b", &Request { input: "word ".repeat(20_000), ..request() }).await;
    assert_eq!(seen.path, "/api/chat");
    assert_eq!((&seen.body["truncate"], &seen.body["stream"]), (&json!(false), &json!(false)));
    assert!(seen.body["options"]["num_ctx"].as_u64().unwrap() > 25_000 + 4_196);
    assert_eq!(seen.schema(), &request().schema);
}

#[tokio::test]
async fn each_provider_gets_its_own_key_and_the_name_stays_out_of_the_url() {
    for (provider, path, has_key) in [
        ("anthropic", "/v1/messages", true),
        ("openai", "/v1/chat/completions", true),
        ("openrouter", "/v1/chat/completions", true),
        ("gemini", "/v1/chat/completions", true),
        ("azure", "/openai/v1/chat/completions", true),
        ("ollama", "/api/chat", false),
    ] {
        let seen = sent(&format!("{provider}/../../x:y"), &request()).await;
        assert_eq!((seen.path.as_str(), &seen.body["model"]), (path, &json!("../../x:y")));
        let keys: Vec<&String> = seen.headers.values().filter(|value| value.contains(KEY)).collect();
        assert_eq!(keys.len(), usize::from(has_key));
        assert!(keys.iter().all(|key| key.ends_with(provider)), "{keys:?}");
    }
}

#[tokio::test]
async fn a_repair_follows_the_bad_reply() {
    let repair = Some(Repair { reply: "{}".into(), problem: "no verdict".into() });
    for name in HTTP_MODELS {
        let seen = sent(name, &Request { repair: repair.clone(), ..request() }).await;
        let [.., bad, correction] = &seen.body["messages"].as_array().unwrap()[..] else {
            panic!("too few turns")
        };
        assert_eq!(bad, &json!({"role": "assistant", "content": "{}"}));
        assert!(correction["content"].as_str().unwrap().contains("no verdict"));
    }
}

#[tokio::test]
async fn keywords_that_servers_reject_are_dropped_but_not_fields_of_that_name() {
    let schema = json!({"type": "object", "properties": {
        "minimum": {"type": "array", "maxItems": 3, "items": {"type": "integer", "format": "uint32", "minimum": 0}},
    }});
    assert_eq!(
        sent("anthropic/claude-haiku-5-5", &Request { schema, ..request() }).await.schema(),
        &json!({"type": "object", "properties": {"minimum": {"type": "array", "items": {"type": "integer"}}},
                "required": ["minimum"], "additionalProperties": false})
    );
}

#[tokio::test]
async fn a_parameter_that_the_server_rejects_is_dropped_for_the_run() {
    for field in ["reasoning_effort", "store", "max_completion_tokens", "response_format"] {
        let server = ModelServer::start(move |seen| match seen.body.get(field) {
            Some(_) => Reply::Status(
                400,
                json!({"error": {"message": format!("Unknown parameter: '{field}'.")}}).to_string(),
            ),
            None => Reply::Answer(answer()),
        });
        let client = client(&server, "openai/gpt-6-luna");
        client.ask(&request()).await.unwrap();
        client.ask(&request()).await.unwrap();
        assert_eq!((server.seen().len(), client.spend().calls), (3, 3), "{field}");
    }
}

#[test]
fn batch_lines_hold_the_same_bodies() {
    let line = batch_request(BatchFormat::OpenAi, &model("openai/gpt-6-luna"), "q1", &request());
    assert_eq!((&line["custom_id"], &line["method"]), (&json!("q1"), &json!("POST")));
    assert_eq!(
        (&line["url"], &line["body"]["model"]),
        (&json!("/v1/chat/completions"), &json!("gpt-6-luna"))
    );
    assert_eq!(line["body"]["response_format"]["json_schema"]["schema"], request().schema);

    let line = batch_request(BatchFormat::Anthropic, &model("anthropic/claude-haiku-5-5"), "q1", &request());
    assert_eq!((&line["custom_id"], &line["params"]["system"]), (&json!("q1"), &json!("Judge the pair.")));
    assert_eq!(line["params"]["output_config"]["format"]["schema"], request().schema);
}
