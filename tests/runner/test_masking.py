import pytest

from approvals.runner.masking import MASK, holds_secret, mask

# What stands between « and » must be masked, and nothing else.
SECRETS = [
    *(f"echo «{start}{'aB3x' * 9}» ok" for start in ("ghp_", "sk-ant-", "glpat-", "xoxb-", "hf_")),
    f"aws «AKIA{'A2' * 8}»",
    "«eyJhbGciOiJI.eyJzdWIiOiIx.c2lnbmF0dXJl»",
    "git clone https://me:«hunter2»@example.com/a@b",
    "psql postgresql://me:«p@ss%20w»@db:5432/x",
    "redis://:«hunter2»@cache",
    "curl -H 'Authorization: Bearer «abc.def»' -H \"X-Api-Key: «abc»\" x",
    'curl -H "authorization: Basic «dTpw==»" -H "Cookie: «a=1; b=2»" x',
    '{"Authorization": "token «abc»"}',
    "curl -s -u me:«hunter2» 'https://x/?a=1&api_key=«abc»&sig=«def»&b=2'",
    "API_KEY=«abc» CI=1 PGPASSWORD='«a b»' DB_PASS=\"«a&b»\" make",
    "export AWS_SECRET_ACCESS_KEY=«a/b+c»; KEY=«v» ls",
    "docker run -e GITHUB_TOKEN=«abc» --env=MYSQL_PWD=«pa$s» image",
    "tool --password «hunter» --token=«abc» --api-key '«abc»' -v",
    "mysql -u root -p«hunter2» db; sshpass -p '«x y»' ssh h",
    "docker login -u me -p «hunter2»",
    '{"clientSecret": "«abc»", "name": "x"}',
    r'curl -d "{\"password\":\"«abc»\"}" x',
    "password: «hunter2»\naws_secret_access_key = «wJal7rX»\n",
    "//registry.example.com/:_authToken=«abc»",
    "TOKEN='«cut»",
    rf"printf 'A=1\nSTRIPE_KEY=«abc»\n«ghp_{'aB3x' * 9}»'",
    "-----BEGIN RSA PRIVATE KEY-----\n«MIIE\nab+/==»\n-----END RSA PRIVATE KEY-----\nls",
    r'"-----BEGIN PRIVATE KEY-----\n«MIIE\nabcd»\n-----END PRIVATE KEY-----\n"',
    "TOKEN=«abc»;rm -r x",
    "TOKEN=«abc»$(rm -r x)",
]
HARMLESS = [
    "CI=1 LC_ALL=C make --limit=5",
    "MAX_TOKENS=4096 TOKEN_FILE=/a SSH_AUTH_SOCK=/b PWD=/c GIT_AUTHOR_NAME=me KEYBOARD=us x",
    "sort --key=2 a; docker run -u 1000:1000 -p 80:80 x; mkdir -p a",
    'TOKEN=$(gh auth token) API_KEY="$KEY" SECRET=${X} PASSWORD=`cat f` make',
    'curl -H "Authorization: Bearer $TOKEN" https://me:$PASS@host:8080/a',
    "docker login --password-stdin host; psql --no-password db",
    "git clone ssh://git@example.com:22/a; npm i @scope/a@1",
    "git commit -m 'Fix the bearer authentication and token refresh'",
    "def f(password: str, token=None):\n    token = read(key=len, secret=secret)\n",
    "if password == other: self.api_key = api_key",
    "git checkout task-0123456789abcdefghijklmnop",
    'echo "password=" ; rm -r x; echo ""',
    "echo '-----BEGIN PRIVATE KEY-----'\nrm -r x\necho '-----END PRIVATE KEY-----'",
]


@pytest.mark.parametrize("marked", SECRETS)
def test_secrets_are_masked_and_nothing_else(marked):
    text = marked.replace("«", "").replace("»", "")
    expected = MASK.join(part.rpartition("»")[2] for part in marked.split("«"))
    assert (mask(text), holds_secret(text), holds_secret(expected)) == (expected, True, False)


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_kept(text):
    assert (mask(text), holds_secret(text)) == (text, False)
