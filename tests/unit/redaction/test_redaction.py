"""Secrets are put together at run time, so that no scanner takes this file for a leak."""

import base64
import json
import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_ops.text.redaction import REDACTED, redact, redact_json, redact_name


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


def pem(edge, kind="RSA "):
    return f"-----{edge} {kind}PRIVATE" + " KEY-----"


PASSWORD = "hunter" + "2!x"
WORD = "sword" + "fish"
TOKEN = noise(32)
KEY = "sk" + "-proj-" + noise(48)
KEY_LINES = [noise(64), noise(65)[1:], noise(10) + "=="]
SHAPES = [
    KEY,
    "sk" + "-ant-api03-" + noise(80),
    "sk" + "-" + noise(32, "0123456789abcdef"),
    "sk" + "_live_" + noise(24),
    "gh" + "p_" + noise(36),
    "github" + "_pat_" + noise(70),
    "gl" + "pat-" + noise(20),
    "xo" + "xb-1234567890-" + noise(24),
    "AK" + "IA" + noise(16, string.ascii_uppercase),
    "AI" + "za" + noise(35),
    "hf" + "_" + noise(34),
    "123456789:" + "AA" + noise(33),
    ".".join(["ey" + "J" + noise(20), "ey" + "J" + noise(40), noise(43)]),
]
PASSWORD_PLACES = [
    "DB_PASSWORD=§\nDB_HOST=db",
    "export PGPASSWORD='§'",
    "db_pass = §",
    "Passwort: §",
    "Пароль: §",
    '{"contraseña": "§"}',
    'echo "§" | docker login -u ann --password-stdin',
    '{"user": "ann", "password": "§"}',
    "{'newPassword': '§'}",
    '{"passwords": ["§", "§"]}',
    '{"name": "DB_PASSWORD", "value": "§"}',
    "- name: DB_PASSWORD\n  value: §\n",
    "db:\n  password: §\n  port: 5432",
    "password: |\n  §\nport: 1",
    'password: str = "§"',
    'config["password"] = "§"',
    'login(user="ann", password="§")',
    'get(url, auth=("ann", "§"))',
    "<password>§</password>",
    "**Password:** §",
    "tool --password § --verbose",
    "tool --db-password=§ --verbose",
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh host",
    "redis-cli -h cache -a § ping",
    "curl -u ann:§ https://example.com",
    "postgresql://ann:§@db:5432/shop",
    "redis://:§@cache/0",
    "ann:§@tcp(db:3306)/shop",
    "https://example.com/login?password=§&next=home",
    "Server=db;Uid=ann;Pwd=§;Database=shop",
    "CREATE USER ann WITH PASSWORD '§';",
    "ALTER USER ann IDENTIFIED BY '§';",
    "My password is §.",
    "the password for the admin account is §, thanks",
    'the password is "§" today',
    "我的密码是§，请登录",
    "密码：§",
    "把密码改成§吧",
    "İİİ password=§ ok",
]
TOKEN_PLACES = [
    "PASSWORD_DB=§",
    'login(user="ann", pw="§")',
    "export API_KEY_OPENAI=§\n",
    '{"TOKEN_GITHUB": "§"}',
    "Authorization: Bearer §",
    "curl -H 'authorization: token §' https://example.com",
    '{"Authorization": "Bearer §"}',
    "send bearer § with it",
    "X-Api-Key: §",
    'headers.set("Authorization", "§")',
    "GITHUB_TOKEN=§",
    "STRIPE_KEY=§",
    "aws_secret_access_key = §",
    '{"token": "§"}',
    "https://example.com/v1?key=§&q=1",
    "https://example.com/file?sv=1&sig=§",
    "https://§@example.com/repo.git",
    "AccountName=a;AccountKey=§;EndpointSuffix=b",
    "Your API key is §.",
    "令牌：§",
]
ORDINARY = [
    "SECRET_NAME=billing-db-2 TOKEN_TTL=3600000ms API_KEY_ID=k81723a TOKEN_BUDGET=100000",
    "echo $PASS | docker login --password-stdin",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "id 2569061b-8503-4e51-b2f1-d406c8877c68, order #W2378156, call_oIHazX6yQrB8hUwl4cRilFKj",
    "password = get_password()",
    "password = os.environ['DB_PASSWORD']",
    "connect(user=user, password=password)",
    "connect(password=args.password, token=token)",
    "def login(password: str, api_key: str | None = None):",
    'password = input("Password: ")',
    'print("password: " + password + "!")',
    "def connect(password=None):",
    "credential: TokenCredential\nsecret = options.oauth2_secret",
    "if password == confirmation:",
    "the password is incorrect",
    "The password is incorrect.",
    "Your password was changed.",
    "my password is not working",
    "Error: password: must be at least 8 characters",
    "The password is 12 characters long",
    'password authentication failed for user "ann"',
    "use --password to set it, or --token TOKEN",
    "密码是错误的，密码为8位",
    "DB_PASSWORD=${DB_PASSWORD}\nAPI_KEY=<your key>\nSECRET=\nPORT=1",
    "Authorization: Bearer $TOKEN",
    "Bearer authentication and Basic Economy",
    "postgresql://ann:${PASSWORD}@db/shop and http://host:8080/a@b",
    "PWD=/home/ann",
    "Reset your password: https://example.com/reset",
    '["username", "password", "preferred_language"]',
    "connect(PASSWORD=get_password())",
    '{"max_tokens": 4096, "token": "Hello", "has_password": true, "password": null}',
    f"next_page_token={TOKEN} idempotency_key: {TOKEN}",
    "boarding_pass: AB12345, passengers: 2",
    "task-management-system-overview, sk-folding-cube-grid-item",
    "mysql --port 3306 -p shop",
    f"the file must start with {pem('BEGIN')} and end with {pem('END')}",
]


@pytest.mark.parametrize("secret", SHAPES, ids=range(len(SHAPES)))
@pytest.mark.parametrize("place", ["§", "用§吧", "I used §. It failed", r"line\n§\nline"])
def test_a_key_of_a_known_shape_goes_wherever_it_is(secret, place):
    assert redact(place.replace("§", secret)) == place.replace("§", REDACTED)


@pytest.mark.parametrize(
    ("place", "secret"),
    [(place, secret) for place in PASSWORD_PLACES for secret in (PASSWORD, WORD)]
    + [(place, TOKEN) for place in TOKEN_PLACES],
)
def test_only_the_secret_goes_however_deeply_it_is_escaped(place, secret):
    text, expected = place.replace("§", secret), place.replace("§", REDACTED)
    for _ in range(3):
        assert redact(text) == expected
        text, expected = (json.dumps({"out": t}, ensure_ascii=False) for t in (text, expected))


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize("secret", ["two words", 'a"b\\', "p@ss;w,rd&1", " x ", "z" * 5000])
def test_a_quoted_password_goes_whole_and_the_json_still_parses(secret):
    inner = json.dumps({"password": secret, "passcode": 1234, "user": "ann"})
    outer = json.loads(redact(json.dumps({"body": inner})))
    assert json.loads(outer["body"]) == {"password": REDACTED, "passcode": REDACTED, "user": "ann"}


@pytest.mark.parametrize(
    "secret", ["p@ss:w0rd", "a/b+c9", "a&b;c,9", "two.words", "Pa(ss1", "x9" * 200]
)
@pytest.mark.parametrize("place", ["amqp://ann:§@mq/", "PASSWORD=§ next"])
def test_a_bare_password_goes_whole(place, secret):
    assert redact(place.replace("§", secret)) == place.replace("§", REDACTED)


def test_a_passphrase_in_yaml_goes_whole():
    assert redact("a:\n  passphrase: plum horse staple\nb: 1") == (
        f"a:\n  passphrase: {REDACTED}\nb: 1"
    )


def test_basic_credentials_and_cookies_go():
    basic = base64.b64encode(b"ann:" + WORD.encode()).decode()
    headers = f"Authorization: Basic {basic}\nCookie: a=1; sid={TOKEN}\nHost: x"
    assert redact(headers) == f"Authorization: Basic {REDACTED}\nCookie: {REDACTED}\nHost: x"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", "\\\\n", "\n    "])
@pytest.mark.parametrize(
    "lines",
    [
        [pem("BEGIN"), *KEY_LINES, pem("END")],
        [pem("BEGIN", "OPENSSH "), *KEY_LINES],
        [*KEY_LINES, pem("END", "")],
    ],
    ids=["whole", "no end", "no beginning"],
)
def test_a_private_key_goes_even_when_cut_off(lines, newline):
    assert redact(f"key: '{newline.join(lines)}' and more") == f"key: '{REDACTED}' and more"


def test_a_private_key_in_base64_goes_and_a_certificate_stays():
    key, certificate = (
        base64.b64encode("\n".join([first, *KEY_LINES]).encode()).decode()
        for first in (pem("BEGIN"), "-----BEGIN CERTIFICATE-----")
    )
    assert redact(f"a: {key}\nb: {certificate}") == f"a: {REDACTED}\nb: {certificate}"


def test_in_json_a_variable_is_known_by_a_word_before_its_last():
    variables = {"API_KEY_OPENAI": TOKEN, "API_KEY_ID": TOKEN}
    assert redact_json(variables) == variables | {"API_KEY_OPENAI": REDACTED}


def test_in_json_a_secret_key_takes_its_value_whatever_it_looks_like():
    keys = ["password", "api_key", "Authorization", "clientSecret", "密码", "X-API-Key", "DB_PASS"]
    for value in ("plain", 1234):
        assert redact_json(dict.fromkeys(keys, value)) == dict.fromkeys(keys, REDACTED)
    assert redact_json({"credentials": {"pin": [1, "a"]}}) == {
        "credentials": {"pin": [REDACTED] * 2}
    }


def test_in_json_a_neighbour_can_name_the_secret():
    def sample(secret):
        return [{"name": "DB_PASSWORD", "value": secret}, ["tool", "--password", secret, "run"]]

    assert redact_json(sample(WORD)) == sample(REDACTED)


def test_in_json_counters_cursors_flags_and_schemas_stay():
    value = {
        **{"max_tokens": 5, "token_count": 7, "tokens": 9, "token": "Hello", "key": "name"},
        **{"next_page_token": TOKEN, "nextToken": TOKEN, "cache_key": TOKEN, "session_id": TOKEN},
        **{"has_password": "yes", "secret": False, "api_key": None, "cookie": "oatmeal"},
        "password": {"type": "string", "description": "The account's password"},
    }
    assert redact_json(value) == value


def test_secrets_used_as_keys_go_and_stay_distinct():
    value = {SHAPES[0]: 1, SHAPES[1]: [f"use {KEY}"]}
    cleaned = redact_json(value)
    assert list(cleaned.values()) == [1, [f"use {REDACTED}"]]
    assert not cleaned.keys() & value.keys()
    assert value[SHAPES[1]] == [f"use {KEY}"]


def test_a_name_changes_only_if_it_holds_a_secret_and_then_stays_distinct():
    assert redact_name("ann/张三@example.com") == "ann/张三@example.com"
    names = [redact_name(f"run\ud800 {secret}") for secret in SHAPES]
    assert len(set(names)) == len(SHAPES)
    assert all(name.startswith("redacted-") and redact_name(name) == name for name in names)
    assert redact_name(f"run\ud800 {KEY}") == names[0]


PIECES = [
    *("password", "token", "Cookie", "密码", "api_key", "--", " is ", "Bearer ", "://", "mysql -p"),
    *"=:\"'\\ \n@[],;<>",
    *(PASSWORD, WORD, TOKEN, KEY, REDACTED, pem("BEGIN"), pem("END")),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    once = redact(text)
    assert redact(once) == once
    cleaned = redact_json({text: text, "list": [text, text]})
    assert redact_json(cleaned) == cleaned


@pytest.mark.parametrize(
    "piece", ["token=", 'password="', "-eyJ", "://a:", "\\", "a", " ", "curl ", pem("BEGIN")]
)
def test_a_secret_is_found_after_a_long_hostile_run(piece):
    """A search that backtracks badly would not finish this."""
    text = 'token="' + piece * (100_000 // len(piece)) + f"!\n. {KEY}"
    assert redact(text).endswith(f"\n. {REDACTED}")


@pytest.mark.parametrize("folder", ["tau-bench-airline", "tau2-telecom"])
def test_public_runs_come_through_unchanged(public_data, folder):
    files = list((public_data / folder).glob("*.jsonl"))
    assert files
    for file in files:
        with file.open(encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                assert redact_json(record) == record
