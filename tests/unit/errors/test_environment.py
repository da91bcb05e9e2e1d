"""Facts about a coding environment."""

import pytest

from tests.support.runs import call, failing, session, shell, user


@pytest.mark.parametrize(
    ("command", "fact"),
    [
        ("uv run pytest tests/test_a.py -q 2>&1 | tail", "tests with `uv run pytest <path> -q`"),
        ("python -m pytest -k dates -p no:warnings", "`python -m pytest -k <name> -p no:warnings`"),
        ("./tests/runtests.py a.b c.d", "`./tests/runtests.py <dotted.name>` (1 run). For example"),
        ("source .venv/bin/activate && pytest", "`source .venv/bin/activate && pytest`"),
        ("cd web && CI=1 pnpm run test:unit", "`cd web && CI=1 pnpm run test:unit`"),
        ("cd /srv/shop && go test ./...", "`go test ./...` (1 run). It was run in `/srv/shop`."),
        ("cargo test --workspace", "tests with `cargo test --workspace`"),
        ("./mvnw -q test -Dtest=DateTest", "`./mvnw -q test -Dtest=<name>`"),
        (
            "docker compose exec app bundle exec rspec spec/a.rb",
            "exec app bundle exec rspec <path>`",
        ),
        ("timeout 60 mix test", "tests with `mix test`"),
        ("cmake --build out", "Build with `cmake --build"),
        ("npm run build", "Build with `npm run build`"),
        ("npx eslint .", "Check the code with `npx eslint .`"),
    ],
)
def test_the_command_that_worked_is_given_exactly(facts, command, fact):
    assert fact in facts(session(shell(command)))


def test_a_command_may_come_as_a_list_or_under_another_name(facts):
    listed = call("shell", {"command": ["bash", "-lc", "make test"]})
    assert "`make test` (2 runs)" in facts(
        session(listed), session(call("x", {"cmd": "make test"}))
    )


@pytest.mark.parametrize(
    "steps",
    [
        [shell("ls tests"), shell("cat pytest.ini"), shell("grep -r jest ."), shell("git status")],
        [shell("npx jest -u"), shell("ruff format .")],
        [shell("pip install pytest"), shell("pytest --version")],
        [shell("echo 'x = 1' > test.py"), shell("python test.py")],
        [failing("pytest", "ImportError: cannot import name 'x'")],
        [shell("pytest; echo done", "bash: pytest: command not found\ndone"), shell("pytest -h")],
        [failing("gti log", "bash: gti: command not found"), shell("git log")],
        [failing("frobnicate", "bash: frobnicate: command not found")],
    ],
)
def test_where_nothing_useful_shows_there_are_no_facts(facts, steps):
    assert facts(session(*steps)) == ""


def test_tests_that_ran_and_failed_show_how_tests_are_run(facts):
    assert "`yarn test`" in facts(
        session(failing("yarn test", "expect(1).toBe(2)\nTests: 1 failed"))
    )


def test_a_runner_that_is_not_there_is_named_beside_the_one_that_is(facts):
    lacking = failing("python -m pytest", "/usr/bin/python: No module named pytest")
    assert "`tox` (1 run). `python -m pytest` does not work." in facts(
        session(lacking, shell("tox"))
    )


def test_what_must_come_first_is_a_fact_until_runs_do_without_it(facts):
    first = session(failing("npm test", "Error: no database"), shell("make db"), shell("npm test"))
    careful, without = session(shell("make db"), shell("npm test")), session(shell("npm test"))
    assert "`npm test` failed until `make db` had been run" in facts(first, *[careful] * 3, without)
    assert "make db" not in facts(first, *[without] * 3)


def test_a_missing_command_is_a_fact_until_it_works(facts):
    absent = failing("python a.py", "sh: 1: python: not found", 127)
    lacking = session(absent, shell("python3 a.py"))
    assert "There is no `python` command (1 run). Use `python3`." in facts(lacking)
    assert facts(lacking, session(shell("python a.py"))) == ""
    assert "There is no" not in facts(session(absent, shell("apt install x"), shell("python a.py")))


def test_a_test_command_goes_when_newer_runs_cannot_start_it(facts):
    old = session(shell("make test"))
    new = session(
        failing("make test", "make: *** No rule to make target 'test'."), shell("just test")
    )
    assert "tests with `make test`" not in facts(old, old, old, new, new)


@pytest.mark.parametrize(
    "said", ["no, use pnpm here", "We use pnpm, not npm.", "别用 npm，用 pnpm", "Nein, nimm pnpm."]
)
def test_a_correction_is_kept_and_ends_the_command_that_it_corrects(facts, said):
    found = facts(
        session(shell("npm test")), session(shell("npm test"), user(said), shell("pnpm test"))
    )
    assert "`pnpm test`" in found and "`npm test`" not in found
    assert said in found and ("Use `pnpm`, not `npm`" in found or "不要用 `npm`" in found)


def test_a_later_correction_replaces_an_earlier_one(facts):
    def told(old, new):
        return session(shell(f"{old} install"), user(f"no, use {new}"), shell(f"{new} install"))

    found = facts(told("npm", "yarn"), told("yarn", "bun"))
    assert "Use `bun`, not `yarn`" in found and "Use `yarn`" not in found


def test_a_standing_rule_about_a_command_is_kept_in_the_users_words(facts):
    rule = "Never run terraform apply in this repo."
    assert f'- "{rule}" (1 run)' in facts(session(shell("terraform apply"), user(f"Stop! {rule}")))


@pytest.mark.parametrize(
    ("said", "then"),
    [
        ("Use yarn for now, npm is down.", "yarn install"),
        ("No, the bug is in the other file. Now commit it with git.", "git commit -am x"),
        ("Should we always use yarn?", "ls"),
        ("<system-reminder>Always use yarn, not npm.</system-reminder>", "yarn install"),
        ("No, just go on and make it shorter.", "make docs"),
    ],
)
def test_other_words_of_a_user_or_a_harness_are_no_correction(facts, said, then):
    assert facts(session(shell("npm install"), user(said), shell(then))) == ""
