import pytest

from hippo.shim import redact

# Put together here so that no scanner takes this file for a leak.
NOISE = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("postgres://app:hunter2@db/shop", "postgres://app:[redacted]@db/shop"),
        ("redis://:p@ss@cache:6379", "redis://:[redacted]@cache:6379"),
        (f"https://{NOISE}@example.com/a.git", "https://[redacted]@example.com/a.git"),
        (
            "https://example.com/?a=1&access_token=abc&b=2",
            "https://example.com/?a=1&access_token=[redacted]&b=2",
        ),
        (f"use sk-ant-{NOISE} here", "use [redacted] here"),
        ("postgres://u:p/ss@host/db", "postgres://u:[redacted]@host/db"),
        ("PGPASSWORD=horse psql --password Tr0ub4dor33", "PGPASSWORD=[redacted] psql --password [redacted]"),
        ("**password:** Tr0ub4dor33", "**password:** [redacted]"),
        (f"ghp_{NOISE}", "[redacted]"),
        ("AKIA" + "A1B2C3D4E5F6G7H8", "[redacted]"),
        (f"xoxb-{NOISE}", "[redacted]"),
        (f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", "[redacted]"),
        (f"Authorization: Bearer {NOISE}", "Authorization: Bearer [redacted]"),
        (f"hippo_{'0f' * 24}", "[redacted]"),
        ("DB_PASSWORD=correct9horse next", "DB_PASSWORD=[redacted] next"),
        (f'{{"api_key": "{NOISE}"}}', '{"api_key": "[redacted]"}'),
        (
            f"-----BEGIN RSA PRIVATE KEY-----\n{NOISE}\n-----END RSA PRIVATE KEY----- done",
            "-----BEGIN RSA PRIVATE KEY-----[redacted]-----END RSA PRIVATE KEY----- done",
        ),
    ],
)
def test_a_secret_is_taken_out_and_the_rest_stays(text, left):
    assert redact(text) == left
    assert redact(left) == left


@pytest.mark.parametrize(
    "text",
    [
        "ssh://git@example.com:22/a.git and http://localhost:8080/@me",
        "http://localhost:3000?email=a@example.com",
        "it begins -----BEGIN RSA PRIVATE KEY-----\n\nNote to self: keys go in the vault",
        "the token: expires hourly",
        "password = os.environ['DB_PASSWORD']",
        "token=$GITHUB_TOKEN",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "sk-learn-is-a-library-not-a-secret",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text
