import re

import pytest

from hippo.hook_shims.common.redaction import REDACTED, redact, redact_field
from hippo.text import storable_json
from tests.hook_shims.common.secret_samples import LOOK_ALIKES, SECRETS, filled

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
        (f"API_KEY_MAPS={NOISE} API_KEYS={NOISE}", "API_KEY_MAPS=[redacted] API_KEYS=[redacted]"),
        ("DB_PASSWORD_PROD_EU=Xk29fjq7zP", "DB_PASSWORD_PROD_EU=[redacted]"),
        (f'process.env.API_KEY || "{NOISE}"', 'process.env.API_KEY || "[redacted]"'),
        ("the staging password is:\nXk29fjq7zP", "the staging password is:\n[redacted]"),
        ("password:\n```\nXk29fjq7zP\n```", "password:\n```\n[redacted]\n```"),
        ("the password we use for the box is Tr0ub4dor&3", "the password we use for the box is [redacted]"),
        ("set the password to Xk29fjq7zP", "set the password to [redacted]"),
        ("mysql -pS3cr3tPw9", "mysql -p[redacted]"),
        ("mysqldump -u root -p'two words' shop", "mysqldump -u root -p'[redacted]' shop"),
        ("mysql -h mysql -D mysql_db -phorse", "mysql -h mysql -D mysql_db -p[redacted]"),
        ("curl -u admin:Tr0ub4dor3", "curl -u admin:[redacted]"),
        ("curl -s \\\n  --user 'admin:horse' localhost", "curl -s \\\n  --user 'admin:[redacted]' localhost"),
        ("sshpass -p horse ssh -p 22 pi", "sshpass -p [redacted] ssh -p 22 pi"),
        ("redis-cli -h cache -a horse ping", "redis-cli -h cache -a [redacted] ping"),
        ("password: correcthorse", "password: [redacted]"),
        ("Password: hunter2\r\nuser: ada", "Password: [redacted]\r\nuser: ada"),
        ('{"password": "correcthorse"}', '{"password": "[redacted]"}'),
        ("MYSQL_PWD=abc123xyz", "MYSQL_PWD=[redacted]"),
        ("DB_PASSWORD=4096", "DB_PASSWORD=[redacted]"),
        (f"AccountName=a;AccountKey={NOISE}+/==;Suffix=b", "AccountName=a;AccountKey=[redacted];Suffix=b"),
        ("the password is hunter2secret99", "the password is [redacted]"),
        ("The password for the db is hunter2.", "The password for the db is [redacted]."),
        ('my password is "banana"', 'my password is "[redacted]"'),
        ("my password is banana", "my password is [redacted]"),
        ("The wifi password is Marmalade.", "The wifi password is [redacted]."),
        ("my password is banana and it never works", "my password is [redacted] and it never works"),
        ("my password was reset to tulip99 yesterday", "my password was reset to [redacted] yesterday"),
        ("log in to grafana with admin and Winter2026!", "log in to grafana with admin and [redacted]"),
        ("the wifi password is correct horse battery staple", "the wifi password is [redacted]"),
        ("password banana", "password [redacted]"),
        ("Note to self: wifi password sunflower", "Note to self: wifi password [redacted]"),
        ("pin 4821", "pin [redacted]"),
        ("password policy", "password policy"),
        ("add password meter", "add password meter"),
        ("changing the password is painful", "changing the password is painful"),
        ("db pw: tiger", "db pw: [redacted]"),
        ("password = tiger", "password = [redacted]"),
        ("my password is cat", "my password is [redacted]"),
        ("my password is blue elephant", "my password is [redacted]"),
        ("the password is banana on staging", "the password is [redacted] on staging"),
        ("log in with password banana", "log in with password [redacted]"),
        ("user admin, password tiger", "user admin, password [redacted]"),
        ("Banana is my password.", "[redacted] is my password."),
        (
            "the passphrase for the vault is correct horse battery",
            "the passphrase for the vault is [redacted]",
        ),
        ("I changed the password to banana", "I changed the password to [redacted]"),
        ("the passphrase is correct horse battery staple", "the passphrase is [redacted]"),
        (f"/maps?key={NOISE}&q=1", "/maps?key=[redacted]&q=1"),
        (f"token: live-{NOISE}", "token: [redacted]"),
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
        "Add the secret to k8s-prod-eu1 before Friday",
        "The password is out-of-date",
        "Forgot password: SHOP-4821",
        "pass: 1532, fail: 3",
        '"showPassword": "Show"',
        "MAX_TOKENS=10000000 API_KEY_ID=a1b2c3d4e5f6 TOKEN_FILE_PATH=/run/k8s/t0k3n",
        "ssh://git@example.com:22/a.git and http://localhost:8080/@me",
        "http://localhost:3000?email=a@example.com",
        "it begins -----BEGIN RSA PRIVATE KEY-----\n\nNote to self: keys go in the vault",
        "the token: expires hourly",
        "MAX_TOKEN=4096 USE_TOKEN=true",
        "design token: color-primary-500",
        "/search?key=title&auth=none&max_token=4096",
        "PWD=/home/ada OLD_PWD=/tmp",
        "mysql -u root -p shop, or mysql -p$PASS",
        "docker run --name mysql -p3306:3306 -u 1000:1000 mysql",
        "curl -u $USER:$PASS localhost",
        "the password is stored in the vault, and the password is required",
        "the password is base64-encoded, the old password was 12-character",
        "the password is in 1Password",
        "my password is wrong, and the old password was weak",
        "never give the password to support",
        "the passphrase is kept in the vault",
        "the password is `DB_PASSWORD` in .env",
        "About the password: rotate it monthly",
        "password: required",
        "the password is set in .env, and the old password is still in git",
        "the password is only for staging",
        "my password is pretty weak",
        "the password is case sensitive",
        "log in with password authentication",
        "password = input",
        "password: string;",
        "connect(password=password, user=user)",
        "password = settings.db_password",
        "password = os.environ['DB_PASSWORD']",
        "token=$GITHUB_TOKEN",
        "commit 3f786850e387550fdab836ed7e6dc881de23001b",
        "sk-learn-is-a-library-not-a-secret",
    ],
)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize("seed", range(3))
def test_each_sample_loses_its_secret_and_nothing_else(seed):
    marked = [filled(it, seed) for it in SECRETS]
    left = [re.sub("«.*?»", REDACTED, it, flags=re.S) for it in marked]
    assert [redact(re.sub("[«»]", "", it)) for it in marked] == left
    assert list(map(redact, left)) == left


@pytest.mark.parametrize("seed", range(3))
def test_look_alikes_stay_whole(seed):
    texts = [filled(it, seed) for it in LOOK_ALIKES]
    assert list(map(redact, texts)) == texts


def test_a_field_is_judged_by_its_name():
    assert storable_json({"extra": [{"password": "marmalade"}]}) == {"extra": [{"password": REDACTED}]}
    for name in ("password", "Password", "db_password", "apiKey", "client secret"):
        assert redact_field(name, "marmalade") == REDACTED
    assert redact_field("token", NOISE) == REDACTED
    for name, value in [("key", NOISE), ("text", "marmalade"), ("password_hint", "jam"), ("token", "comma")]:
        assert redact_field(name, value) == value
