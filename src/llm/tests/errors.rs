//! What becomes of each kind of bad response.

use std::time::Instant;

use reqwest::header::HeaderMap;

use super::*;
use crate::llm::failure::Cause;

fn status(code: u16, body: Value) -> Reply {
    Reply::Status(code, body.to_string())
}

#[test]
fn errors_are_classed_by_status_and_body() {
    for (code, body, cause) in [
        (400, json!([{"error": {"code": 400, "message": "API key not valid."}}]), Cause::BadKey),
        (403, json!({"error": {"message": "Country not supported"}}), Cause::BadKey),
        (429, json!({"error": {"type": "insufficient_quota", "message": "Pay."}}), Cause::NoQuota),
        (429, json!({"error": {"code": "project_spend_limit_exceeded", "message": "No."}}), Cause::NoQuota),
        (429, json!({"error": {"details": {"error_code": "enforced_spend_limit_reached"}}}), Cause::NoQuota),
        (400, json!({"error": {"message": "Your credit balance is too low."}}), Cause::NoQuota),
        (402, json!({"error": {"code": 402, "message": "No credit."}}), Cause::NoQuota),
        (429, json!([{"error": {"code": 429, "message": "You exceeded your current quota."}}]), Cause::Busy),
        (529, json!({"error": {"type": "overloaded_error", "message": "Overloaded"}}), Cause::Busy),
        (404, json!({"error": "model 'x' not found"}), Cause::NotFound),
        (
            400,
            json!({"error": {"code": 400, "type": "exceed_context_size_error", "message": "No."}}),
            Cause::TooLong,
        ),
        (400, json!({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}), Cause::TooLong),
        (429, json!({"error": {"message": "Request too large for gpt on tokens per min"}}), Cause::TooLong),
        (400, json!({"error": {"code": "content_filter", "message": "Filtered."}}), Cause::Refused),
        (403, json!({"error": {"code": 403, "message": "Your input was flagged."}}), Cause::Refused),
        (
            400,
            json!({"error": {"message": "Bad.", "input": "a skill on insufficient_quota"}}),
            Cause::Rejected,
        ),
        (502, json!("<html>Bad gateway</html>"), Cause::Faulty),
    ] {
        let trouble = rejection::of_response(code, &HeaderMap::new(), body.to_string().as_bytes());
        assert_eq!(trouble.cause, cause, "{code} {body}");
    }
}

#[test]
fn retry_after_is_read_in_every_form() {
    let wait = |name: &'static str, value: &str, body: &str| {
        let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
        rejection::of_response(429, &headers, body.as_bytes()).retry_after.map(|wait| wait.as_millis())
    };
    assert_eq!(wait("retry-after", "1.5", ""), Some(1_500));
    assert_eq!(wait("retry-after-ms", "250", ""), Some(250));
    assert_eq!(wait("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT", ""), Some(0));
    assert_eq!(wait("retry-after", "-1", ""), None);
    assert_eq!(
        wait("retry-after", "NaN", r#"[{"error": {"details": [{"retryDelay": "7s"}]}}]"#),
        Some(7_000)
    );
}

#[tokio::test]
async fn a_fatal_error_stops_every_later_request() {
    let quota = json!({"error": {"type": "insufficient_quota", "message": "Pay."}});
    for name in HTTP_MODELS {
        for reply in [
            status(401, json!({"error": {"code": 401, "message": "No."}})),
            status(429, quota.clone()),
            status(404, json!({})),
            status(307, json!({})),
            Reply::RateLimited { retry_after: 86_400 },
        ] {
            let server = once(reply);
            let client = client(&server, name);
            let first = client.ask(&request()).await;
            assert!(matches!(first, Err(Failure::Fatal(_))), "{first:?}");
            assert_eq!(client.ask(&request()).await, first);
            assert_eq!(server.seen().len(), 1);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_fatal_error_releases_requests_that_wait_for_the_rate() {
    let server = always(status(401, json!({})));
    let client = client_at(&server.url(), "openai/gpt-6-luna", Limits { rpm: 1, ..limits() });
    let results = ask_many(&client, &request(), 4).await;
    assert!(results.iter().all(|result| matches!(result, Err(Failure::Fatal(_)))));
    assert_eq!((server.seen().len(), client.spend().calls), (1, 1));
}

#[tokio::test]
async fn refused_cut_off_and_rejected_requests_are_not_retried_and_block_nothing() {
    for name in &HTTP_MODELS[..2] {
        for reply in [Reply::Refusal, Reply::CutOff, status(413, json!({})), status(400, json!({}))] {
            let server = once(reply.clone());
            let client = client(&server, name);
            match (&reply, client.ask(&request()).await) {
                (Reply::Refusal, Err(Failure::Refused(_))) | (Reply::CutOff, Err(Failure::CutOff)) => {
                    assert!(client.spend().output_tokens > 0);
                }
                (Reply::Status(413, _), Err(Failure::TooLong(_)))
                | (Reply::Status(400, _), Err(Failure::Failed(_))) => {
                    assert_eq!(client.spend().input_tokens, 0);
                }
                other => panic!("{other:?}"),
            }
            assert!(client.ask(&request()).await.is_ok());
            assert_eq!(server.seen().len(), 2);
        }
    }
    assert_eq!(client(&always(Reply::CutOff), "ollama/x").ask(&request()).await, Err(Failure::CutOff));
}

#[tokio::test]
async fn a_passing_fault_is_retried() {
    for reply in [
        status(500, json!({})),
        status(200, json!({"error": {"code": 502, "message": "Upstream died."}})),
        status(200, json!({"choices": [{"finish_reason": "error", "message": {"content": "{"}}]})),
        Reply::Status(200, "<html>".into()),
        Reply::Text(String::new()),
        Reply::Text("x".repeat(5 << 20)),
    ] {
        let server = once(reply);
        assert_eq!(client(&server, "openai/x").ask(&request()).await, Ok(answer().to_string()));
        assert_eq!(server.seen().len(), 2);
    }
}

#[tokio::test]
async fn a_question_gets_three_attempts() {
    let server = always(Reply::RateLimited { retry_after: 0 });
    assert!(matches!(client(&server, "openai/x").ask(&request()).await, Err(Failure::Failed(_))));
    assert_eq!(server.seen().len(), 3);
}

#[tokio::test]
async fn retry_after_holds_back_other_requests() {
    let server = ModelServer::start(|seen| match seen.index {
        0 | 1 => Reply::RateLimited { retry_after: 0 },
        2 => Reply::RateLimited { retry_after: 1 },
        _ => Reply::Answer(answer()),
    });
    let (client, start) = (client(&server, "openai/x"), Instant::now());
    client.ask(&request()).await.unwrap_err();
    client.ask(&request()).await.unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_server_that_is_down_is_fatal_after_its_attempts() {
    // Bound but not listening, so connections are refused and nothing else can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let client = client_at(&format!("http://{}", socket.local_addr().unwrap()), "ollama/x", limits());
    let Err(Failure::Fatal(message)) = client.ask(&request()).await else { panic!("not fatal") };
    assert!(message.contains("could not be reached") && message.contains("OLLAMA_HOST"), "{message}");
    assert_eq!((client.spend().calls, client.spend().input_tokens), (3, 0));
}

#[tokio::test]
async fn a_message_holds_no_key_and_no_control_character() {
    let said = format!("Bad key {KEY}-openai\u{1b}[2J\n::error::\u{202e}{}", "x".repeat(9_000));
    let server = always(status(401, json!({"error": {"message": said}})));
    let message = client(&server, "openai/x").ask(&request()).await.unwrap_err().to_string();
    assert!(
        message.contains("Bad key [key] [2J ::error:: x") && message.ends_with("OPENAI_API_KEY"),
        "{message}"
    );
    assert!(message.len() < 500);
}

#[tokio::test]
async fn a_prompt_that_the_server_silently_cut_is_too_long() {
    let body = json!({"choices": [{"message": {"content": "{}"}}], "usage": {"prompt_tokens": 2_051}});
    let server = always(status(200, body));
    let client = client(&server, "openai/x");
    let long = client.ask(&Request { input: "word ".repeat(5_000), ..request() }).await;
    assert!(matches!(long, Err(Failure::TooLong(_))), "{long:?}");
    assert!(client.ask(&Request { input: "word ".repeat(2_000), ..request() }).await.is_ok());
}
