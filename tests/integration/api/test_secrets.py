import logging

from tests.support import runs
from tests.support.scripted_llm import prompt_of

TOKEN = "zq8" + "Xv41LmT0pRw7" + "Kd93HsYb26Nc"
PASSWORD = "plum" + "-Orbit-77"


def leaky_run():
    return runs.run(
        runs.user(f"Fetch the sales report. My password is {PASSWORD}"),
        runs.call("fetch", {"headers": {"Authorization": f"Bearer {TOKEN}"}}, "Error: 401"),
        runs.call("log_in", {"password": PASSWORD}, {"access_token": TOKEN}),
        runs.call("fetch", {"url": f"https://me:{PASSWORD}@example.test/report"}, "the report"),
        metadata={"api_key": TOKEN},
    )


def test_a_secret_is_never_stored_logged_or_sent_to_a_model(
    make_rig, llm_server, llm_settings, caplog
):
    caplog.set_level(logging.DEBUG)
    rig = make_rig(llm=llm_settings, embedding={"model": "m", "base_url": llm_server.base_url})

    job = rig.learn(leaky_run())
    [note] = rig.note(
        "Calling the report API", f"Send Authorization: Bearer {TOKEN}"
    ).result.created
    rig.client.edit_memory("w", note, content=f"password={PASSWORD}", reason=f"token={TOKEN}")
    found = rig.client.retrieve("w", f"fetch the sales report with Bearer {TOKEN}")
    refusal = rig.http.post("/v1/workspaces/w/trajectories", json={"trajectories": [TOKEN]})
    rig.close()

    assert (job.status, refusal.status_code) == ("succeeded", 422)
    assert "log_in" in prompt_of(next(body for body in llm_server.requests if "messages" in body))
    ledger = b"".join(file.read_bytes() for file in rig.engine.settings.data_dir.glob("ledger*"))
    assert b"sales report" in ledger
    seen = f"{ledger!r} {llm_server.requests} {caplog.text} {found} {refusal.text}"
    assert TOKEN not in seen and PASSWORD not in seen
    assert "sales report" not in "".join(
        record.getMessage() for record in caplog.records if record.name.startswith("memory_ops")
    )
