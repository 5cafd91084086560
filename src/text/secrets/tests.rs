use super::*;

/// Joined to its prefix at run time, so that no scanner takes this file for a leak.
const RANDOM: &str = "k9Zq2wLx7Tb4Rm1Vc8Hd3Nf6Gy5Js0PaQe2Ui7Wo";

fn only(text: &str) -> (&str, &'static str, bool) {
    let found = find(text);
    assert_eq!(found.len(), 1, "{text}");
    let masked = mask(text);
    assert_eq!((masked.len(), masked.lines().count()), (text.len(), text.lines().count()));
    assert_eq!(find(&masked), [], "{masked}");
    (&text[found[0].range.clone()], found[0].kind, found[0].certain)
}

#[test]
fn provider_formats_are_certain_wherever_they_stand() {
    let tokens = [
        (format!("ghp_{RANDOM}"), "a GitHub token"),
        (format!("sk-ant-api03-{RANDOM}"), "an Anthropic API key"),
        (format!("sk-proj-{RANDOM}"), "an OpenAI API key"),
        (format!("SG.{RANDOM}.{RANDOM}"), "a SendGrid key"),
        (format!("AKIA{}", RANDOM[..16].to_uppercase()), "an AWS access key"),
    ];
    for (token, kind) in tokens {
        for context in ["用@。", "API_KEY=@", "Bearer @.", "${KEY:-@}", "https://bot:@\u{0}host/"] {
            let text = context.replace('@', &token).replace('\0', "@");
            assert_eq!(only(&text), (token.as_str(), kind, true));
        }
    }
}

#[test]
fn context_gives_other_secrets_away() {
    let contexts = [
        "\"apiKey\": \"@\"",
        "export ACME_KEY=@",
        "Authorization: Bearer @",
        "run --token @ now",
        "?token=@&page=2",
    ];
    for context in contexts {
        let text = context.replace('@', RANDOM);
        let (value, _, certain) = only(&text);
        assert_eq!((value, certain), (RANDOM, false));
    }
    assert_eq!(only("password: hunter2go!").0, "hunter2go!");
    assert_eq!(only("postgres://app:p@ss9word@db:5432/app").0, "p@ss9word");
    assert_eq!(only(&format!("eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}")).1, "a JSON web token");
}

#[test]
fn a_private_key_is_masked_with_or_without_its_footer() {
    let body = format!("{RANDOM}+/\n{RANDOM}==");
    for footer in ["-----END RSA PRIVATE KEY-----", "And so on."] {
        let text = format!("-----BEGIN RSA {}-----\n{body}\n{footer}\n", "PRIVATE KEY");
        assert_eq!(only(&text), (body.as_str(), "a private key", true));
    }
}

#[test]
fn placeholders_references_and_words_are_left_alone() {
    let harmless = [
        "API_KEY=your-api-key-here",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "password = os.environ[\"DB_PASSWORD_2\"]",
        "const token = await getOAuth2AccessTokenV2(user)",
        "secret: process.env.AUTH0_CLIENT_SECRET",
        "Authorization: Bearer $ACCESS_TOKEN",
        "Bearer authentication-is-required",
        "postgres://user:password@localhost:5432/db postgres://postgres:postgres@db",
        "https://localhost:3000/@scope/package",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "AKIAIOSFODNN7EXAMPLE ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "sk-learn-pipeline-for-2024-models hf_hub_download_with_retries_and_cache",
        "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        "max_tokens: 4096, password: required",
    ];
    for text in harmless {
        assert!(matches!(mask(text), Cow::Borrowed(_)), "{text}");
    }
}

#[test]
fn masking_any_mixture_is_idempotent() {
    let pieces = [
        RANDOM, "ghp_", "token", "password", "=", ": ", "://", "@", "a:", "é", "\n", " ", "\"", ".", "&",
        "eyJ", "Bearer ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let text: String = (0..10).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let masked = mask(&text);
        assert_eq!(masked.len(), text.len());
        assert_eq!(mask(&masked), masked, "{text}");
    }
}
